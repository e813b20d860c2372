"""Answers as students type them."""

import pytest

from mlexam.core.kinds import (
    Choice,
    Count,
    Groups,
    Implications,
    Labels,
    Matrix,
    Members,
    Number,
    NumberSet,
    Ordering,
    PointSet,
    Tree,
    Vector,
    YesNo,
)
from mlexam.errors import Unreadable

PAIR, SQUARE, POINTS = Vector(2), Matrix(2, 2), PointSet(2)
ROOT = Choice(["Outlook", "Wind", "credit_rating"])
CLUSTERS, LETTERS, ROWS = Labels([1, 2], 4), Members(list("ABCD")), Members(range(1, 13))
ITEMSETS, RULES = Groups(list("ABC")), Implications(list("ABC"))
TREE = Tree({"Outlook": ["Sunny", "Rain"], "Age": [">60", "0-10"], "Student": ["yes", "no"]}, ["Yes", "No"])

# A kind, a value as plain JSON, and ways to type it.
SPELLINGS = [
    (Number(), "undefined", ["undefined", "Not defined.", "0/0", "N/A", "NaN", "precision = 0/0", "0/0 = undefined"]),
    (Count(), 7, ["7", "7.0", "14/2"]),
    (
        PAIR,
        [2, 1.83],
        [
            "(2.00, 1.83)",
            "[2 1.83]",
            "2.00; 1.83",
            "2,1.83",
            "2\n1.83",
            "2\t1.83",
            "<2, 1.83>",
            "⟨2, 1.83⟩",
            "(2,00; 1,83)",
            "2,00 1,83",
            "(2,00, 1,83)",
            "（２，１．８３）",
            "w = (2, 1.83)",
            "c1: (2, 1.83).",
            "(2, 1.83)^T",
            "[2; 1.83]'",
            "(2, 1.83)ᵀ",
            "[[2], [1.83]]",
            "np.array([2., 1.83])",
            "array([2.  , 1.83], dtype=float32)",
            "c(2, 1.83)",
            "[1] 2.00 1.83",
            r"$\begin{pmatrix} 2 \\ 1.83 \end{pmatrix}$",
            r"\left(2,\ 1{,}83\right)",
            "x = 2, y = 1.83",
            "w1=2 w2=1.83",
            "(4/2, 183/100) = (2, 1.83)",
            "(4 / 2, 1 + 0.83)",
            "(sqrt(4), (1+0.83))",
            "2 and 1.83",
            "(2 | 1,83)",
            "(4/2 = 2, 1.83)",
            r"(\frac{4}{2}, 1.83)",
        ],
    ),
    (PAIR, [2, 5], ["2,5", "(2,5)", "2 5"]),
    (PAIR, [1, -2], ["1 -2", "1,-2", "(1, − 2)"]),
    (PAIR, [1.5, 2], ["1 1/2, 2", "1½ 2", "150 %, 2"]),
    (PAIR, [0.5, 1.234], ["0,500; 1,234"]),
    (PAIR, [1234.5, 2], ["1,234.5; 2"]),
    (PAIR, [2, 1.83, 1], ["(2.00, 1.83, 1.00)", "2.00,1.83,1.00"]),
    (Vector(1), [2.5], ["2,5", "(2.5)"]),
    (Vector(3, whole=True), [55, 55, 96], ["55x55x96", "55 × 55 × 96", "55,55,96"]),
    (Vector(open=True), [1, 2, 3], ["1,2,3", "1 2 3"]),
    (Vector(open=True), [1.5, 2.5], ["1,5 2,5", "1,5; 2,5", "1.5,2.5"]),
    (Vector(open=True, whole=True), [4, 1], ["4,1"]),
    (
        SQUARE,
        [[1, 2], [3, 4]],
        [
            "[[1, 2], [3, 4]]",
            "[1 2; 3 4]",
            "1,2;3,4",
            "1 2\n3 4",
            "1\t2\r\n3\t4",
            "1, 2, 3, 4",
            "1,2,3,4",
            "(1,2)(3,4)",
            "1; 2; 3; 4",
            "[[1 2]\n [3 4]]",
            "K = [1 3; 2 4]^T",
            r"\begin{bmatrix}1&2\\3&4\end{bmatrix}",
            "1; 2\n3; 4",
            r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}",
            "1 2 | 3 4",
            "1, 2,\n3, 4",
        ],
    ),
    (SQUARE, [[1.5, 2.5], [3.5, 4.5]], ["1,5 2,5; 3,5 4,5", "1,5; 2,5; 3,5; 4,5", "((1,5; 2,5); (3,5; 4,5))"]),
    (Matrix(2, 3), [[1, 2], [3, 4], [5, 6]], ["1 2; 3 4; 5 6"]),
    (
        Matrix(columns=2, open=True),
        [[0, 0], [0, 1], [1, 1]],
        ["(0,0), (0,1), (1,1)", "0,0; 0,1; 1,1", "(0,0) -> (0,1) → (1,1)"],
    ),
    (
        NumberSet(),
        [],
        ["none", "None.", "{}", "[ ]", "∅", "no outliers", "There are no outliers.", "outliers: none", "no"],
    ),
    (NumberSet(), [3, 70, 70], ["70, 3, 70", "{3; 70; 70}", "70, 70 and 3", "outliers = 3,70,70"]),
    (
        POINTS,
        [[0, 0], [2, 2], [4, 0]],
        [
            "(4, 0), (0, 0), (2, 2)",
            "{(2, 2); (0, 0); (4, 0)}",
            "(0,0)(2,2)(4,0)(4,0)",
            "0 0\n2 2\n4 0",
            "A(0,0), B(2,2) and C(4,0)",
            "x1 = (0,0), x2 = (2,2), x3 = (4,0)",
            "SV = {(0,0), (2,2), (4,0)}",
            "(0,0)^T, (2,2)^T, (4,0)^T",
        ],
    ),
    (POINTS, [[1.5, 2.5]], ["(1,5; 2,5)", "1.5, 2.5"]),
    (PointSet(1), [[1], [3]], ["3, 1", "(1), (3)", "{1; 3}", "1 3"]),
    (
        ROOT,
        "credit_rating",
        [" Credit Rating ", "credit-rating", "creditrating", "'credit_rating'", "root = credit rating."],
    ),
    (Choice([1, -1]), 1, ["1", "+1", "1.0", "class +1", "y = +1"]),
    (Choice([1, -1]), -1, ["−1", "- 1", "(-1)", "class -1"]),
    (Choice(["spam", "not_spam"]), "not_spam", ["not spam", "Class: Not-Spam", "“not spam”"]),
    (Choice(["a", "A"]), "A", ["A", "(A)"]),
    (Choice(list("ABCD")), "B", ["b", "(b)", "B)", "b.", "option B"]),
    (YesNo(), True, ["yes", "Y", "TRUE", "t", "converged = True."]),
    (YesNo("ya", "tidak"), False, ["Tidak", "t", "no"]),
    (
        CLUSTERS,
        [1, 2, 2, 1],
        [
            "1, 2, 2, 1",
            "1221",
            "[1 2 2 1]",
            "1,2,2,1",
            "C1 C2 C2 C1",
            "1-2-2-1",
            "P1:1, P2:2, P3:2, P4:1",
            "[1. 2. 2. 1.]",
            "P4 -> C1; P2 -> C2; P3 -> C2; P1 -> C1",
            "cluster 1, cluster 2, cluster 2, cluster 1",
            "z = (1, 2, 2, 1)",
            "A:1 B:2 C:2 D:1",
            "1) 1\n2) 2\n3) 2\n4) 1",
            "np.array([1, 2, 2, 1])",
            "c(1, 2, 2, 1)",
            "[1] 1 2 2 1",
        ],
    ),
    (Labels([1, -1], 3), [1, -1, 1], ["+1 -1 +1", "1,-1,1"]),
    (Labels(list("ABC"), 3), ["B", "A", "C"], ["bac", "1-B, 2-A, 3-C", "3c 1b 2a", "1. B 2. A 3. C", "B; A; C"]),
    (Ordering(list("ABC")), ["C", "A", "B"], ["CAB", "c > a > b", "C -> A -> B", "C-A-B", "1. C\n2. A\n3. B"]),
    (
        LETTERS,
        ["A", "C"],
        ["AC", "a and c", "{C, A}", "c; a; a", "A & C", "core = {A, C}", "['A', 'C']", "(a), (c)", r"$\{A, C\}$"],
    ),
    (LETTERS, [], ["none", "{}", "∅", "no noise points", "none of the above"]),
    (LETTERS, list("ABCD"), ["all"]),
    (Members(list("KNOE")), ["N", "O"], ["NO"]),
    (ROWS, [1, 2], ["2,1", "1 2", "rows 1 and 2", "P1, P2"]),
    (ROWS, [12], ["12"]),
    (Members(["X1", "X10", "X2"]), ["X1", "X10"], ["x10 x1", "X1X10"]),
    (Members(["New York", "York"]), ["New York", "York"], ["york, new york"]),
    (
        ITEMSETS,
        [["A", "B"], ["A", "C"]],
        ["AB, AC", "ca ba", "{AB, AC}", "{A,B},{A,C}", "[[A, B], [A, C]]", "A, B; A, C", "A B, A C"],
    ),
    (ITEMSETS, [["A"], ["B"]], ["A, B", "{A} {B}", "A; B"]),
    (ITEMSETS, [["A", "B", "C"]], ["ABC", "{A, B, C}", "{{A, B, C}}"]),
    (
        Groups(list("ABC"), partition=True),
        [["A", "B"], ["C"]],
        [
            "{A, B}, C",
            "AB | C",
            "C1 = {A, B}, C2 = {C}",
            "Cluster 1: A, B\nCluster 2: C",
            "{A, B} and {C}",
        ],
    ),
    (
        RULES,
        [[["A", "B"], ["C"]], [["C"], ["A"]]],
        [
            "A, B -> C; C -> A",
            "c→a, ba→c",
            "{A,B} => {C}, {C} => {A}",
            "if A and B then C\nif C then A",
            "(AB -> C), (C -> A)",
        ],
    ),
    (
        TREE,
        ["Outlook=Rain -> No", "Outlook=Sunny & Age=>60 -> Yes"],
        [
            "Outlook=Sunny & Age=>60 -> Yes; Outlook=Rain -> No",
            "IF outlook = sunny AND age > 60 THEN yes\nif outlook is rain then play = no.",
            "Outlook=Sunny, Age>60: Yes, Outlook=Rain: No",
            "1. Outlook == 'Sunny' ∧ Age = >60 → Yes\n2. Outlook=Rain => No",
            "(Outlook=Sunny) and (Age=>60) -> Yes;\n(Outlook=Rain) -> No;",
            "['Outlook=Rain -> No', 'Outlook=Sunny & Age=>60 -> Yes']",
        ],
    ),
    (TREE, ["Student=no & Age=0-10 -> Yes"], ["student=NO&age=0-10->yes"]),
    (TREE, ["-> Yes"], ["-> Yes", "yes", "always yes", "Play = Yes"]),
]

REFUSALS = [
    (Number(), "0.8 or 0.9", ""),
    (PAIR, "(1, 2", "never closed"),
    (PAIR, "(" * 50 + "1" + ")" * 50, "nested"),
    (PAIR, "1,2,3", "decimal mark"),
    (PAIR, "2,5,1,5", "decimal mark"),
    (PAIR, "1,234; 2,345", "1,234"),
    (PAIR, "(1, 2) or (2, 1)", "beside it"),
    (PAIR, "(1,2)/5 + 1", "factor"),
    (PAIR, "2 + (1,1)", "factor"),
    (PAIR, "(1, 2), (2, 1)", "several lists"),
    (PAIR, "y = 1, x = 2", "order"),
    (PAIR, "(1, two)", "two"),
    (PAIR, "(7,-6,1)", "decimal mark"),
    (POINTS, "(5,4,+1), (7,6,-1)", "decimal mark"),
    (Groups(list("ABCDE")), "A,D and B,C,E", "braces"),
    (PAIR, "(1, 2) = (3, 4) or so", ""),
    (NumberSet(), "45,70", "decimal mark"),
    (NumberSet(), "no idea", ""),
    (NumberSet(), "nan", "not a number"),
    (POINTS, "1,5; 2,5", "brackets"),
    (POINTS, "(0,0), (2,2) or (4,0)", ""),
    (ROOT, "Wind or Outlook", "'or'"),
    (ROOT, "Wind, Outlook", "more than one"),
    (ROOT, "Wind: Outlook", ""),
    (ROOT, "not Wind", "'not'"),
    (ROOT, "root != Wind", ""),
    (ROOT, "Wind?", ""),
    (ROOT, "Humidity", "Outlook, Wind"),
    (Choice(["ab", "AB"]), "Ab", "letter case"),
    (Choice([0, 1]), "-1", ""),
    (Choice([0, 1]), "0.1", ""),
    (YesNo(), "yes/no", "neither"),
    (CLUSTERS, "1, 2, 3, 1", "'3'"),
    (CLUSTERS, "P1:1, P1:2, P3:1, P4:1", ""),
    (Labels([0, 1], 2), "0 -1", ""),
    (Labels([1, 2, 12], 3), "121", ""),
    (Members(list("AORB")), "A or B", "'or'"),
    (LETTERS, "core: A; border: B", ""),
    (ROWS, "123", "'123'"),
    (ROWS, "1-3", ""),
    (RULES, "A, B -> C, A -> B, C", "semicolon"),
    (TREE, "Outlook=Cloudy -> Yes", "a value of Outlook"),
    (TREE, "Student = yes", "a class"),
    (TREE, "Outlook=Rain -> Yes or No", "semicolon"),
]


@pytest.mark.parametrize(
    ("kind", "text", "plain"), [(kind, text, plain) for kind, plain, texts in SPELLINGS for text in texts]
)
def test_spellings(kind, text, plain):
    assert kind.plain(kind.read(text).value) == plain


@pytest.mark.parametrize(("kind", "text", "cause"), REFUSALS)
def test_doubtful_text_is_unreadable(kind, text, cause):
    with pytest.raises(Unreadable) as refusal:
        kind.read(text)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("kind", "text", "mark", "plain"),
    [
        (NumberSet(), "45,70", ".", [45, 70]),
        (NumberSet(), "45,70", ",", [45.7]),
        (PAIR, "1,234; 2,345", ",", [1.234, 2.345]),
        (PAIR, "2,5", ",", [2, 5]),
        (PAIR, "1,2,3", ".", [1, 2, 3]),
        (POINTS, "1,5; 2,5", ".", [[1, 5], [2, 5]]),
    ],
)
def test_a_known_decimal_mark_settles_commas(kind, text, mark, plain):
    assert kind.plain(kind.read(text, mark).value) == plain
