"""Answers among the words that students put round them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlexam.core.dealer import Dealer
from mlexam.core.document import Equation, Math, Text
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
    PointSet,
    Vector,
    YesNo,
)
from mlexam.core.kinds.remarks import AnswerReader
from mlexam.core.parts import Demands
from mlexam.core.words import ENGLISH
from mlexam.errors import Unreadable
from mlexam.practice.drills import Variants
from mlexam.render import line_text
from mlexam.templates.catalogue import find_template, template_ids
from tests.own.lecturing import SatExam

STATEMENT = "Deliveries take x minutes, use 3 kWh per parcel at 20 °C, and do not cost a thousand. Van A, Van B: 5 m/s."


def asked(kind, prompt="The median delivery time"):
    return AnswerReader(kind, "part", prompt, STATEMENT)


NUMBER, PAIR, SQUARE = asked(Number()), asked(Vector(2)), asked(Matrix(2, 2))
THRESHOLD, PERCENTAGE = asked(Number(), "The best threshold"), asked(Number(), "The error, in percent")
MODEL, TRUTH, LETTERS = asked(Choice(list("ABC")), "The cheapest route"), asked(YesNo()), asked(Members(list("ABCDE")))
CLUSTERS = asked(Groups(list("ABCDEF"), partition=True))

# A part, a value as plain JSON, ways to type it, and texts that a person must judge.
CASES = [
    (
        NUMBER,
        24,
        [
            *("24 min²", "24 min^2", "24 min^-1", "24 kWh**2"),
            *("24 min", "24mins", "24 kWh", "24kWh", "24 deliveries", "24 °C"),
            *("24 m/s", "€24", "24 pp", "24 percentage points", "median 24", "The median time is 24 kWh."),
            *("24 (unchanged)", "24, no update", "24, unchanged", "24 because 12 lie below", "24 (12 of 25)"),
            *("12 lie below, so 24", "48/2 (24)", "24 (parcel 3)", "24 - the middle value"),
        ],
        [
            *("24 thousand", "24 (thousand)", "24 (squared)", "24 x", "24 k", "24 bananas", "not 24", "half of 24"),
            *("24 (25)", "24 (or 25)", "24 (25 minutes)", "24, maybe", "24 (not sure)", "24?", "24 min 30", "x <= 24"),
            *(
                "24, R = 25",
                "24 (median 25)",
                "24 or 25 because of ties",
                "log 24",
                "24 (20 to 30)",
                "24 (negative)",
                "parcel 24",
            ),
        ],
    ),
    (
        asked(Count(), "The last epoch"),
        13,
        ["epoch 13", "after Epoch 13", "the 13th epoch", "13 of 20"],
        ["before epoch 13"],
    ),
    (THRESHOLD, 45, ["x <= 45", "Age ≤ 45", r"x \le 45", "wait time > 45", "<=45"], ["40 < x <= 45", "not x < 45"]),
    (asked(Number(), "The TPR at this threshold"), 0.5, ["0.5"], ["TPR > 0.5"]),
    (PERCENTAGE, 85, ["85", "85%", "85 percent", "error = 85 %"], []),
    (
        PAIR,
        [1, 2.5],
        [
            *("(1, 2.5) (no update)", "(1, 2.5), as before", "1 kWh, 2.5 kWh", "1/2 (2, 5)", "(2, 5)/2", "-(-1, -2.5)"),
            *("0.5 * [2; 5]", "w = (1/2)(2, 5)^T", "(2; 5) · 0,5", "2 (0,5; 1,25)", "(2, 5)/√4", "(1) (2,5)"),
            *(r"w = w + \eta x = (0, 1) + (1, 1.5) \approx (1, 2.5)", "(2 ⋅ 0.5, 2.5)"),
        ],
        ["2.5 (mean), 1 (median)", "time 2.5, median 1", "1 + (2, 5)", "(2, 5)/2/3", "(1, 2.5) or (2, 5)"],
    ),
    (
        SQUARE,
        [[0.2, 0.2], [0.2, 1.2]],
        [
            *("1/5 [[1,1],[1,6]]", "(1/5)(1, 1; 1, 6)", "[[1, 1], [1, 6]] / 5", "0.2 x [1 1; 1 6]", "⅕ [1 1; 1 6]"),
            r"\Sigma^{-1} = \frac{1}{5} \begin{pmatrix}1 & 1 \\ 1 & 6\end{pmatrix}",
        ],
        ["[[1,1],[1,6]] + [[1,1],[1,6]]", "[[1,1],[1,6]]^-1"],
    ),
    (asked(NumberSet()), [70], ["only 70", "70 kWh", "70 (1 outlier)", "70 (above the fence)"], ["70 or 71"]),
    (
        MODEL,
        "A",
        [
            *(
                "Model A",
                "van A",
                "route A",
                "A is the cheapest",
                "A (0.383)",
                "A with risk 0.3",
                "A, both others cost more",
                "A (2 votes to 1)",
                "A: 0.383",
            ),
            *("A, because B costs more", "A, it has the lowest risk", "B costs more, so A"),
        ],
        [
            "not A",
            "A (B)",
            "A, then B",
            "A or B",
            "Model A, Model B",
            "all but A",
            "A is worse",
            "A (maybe)",
            "A (both)",
            "A with B",
            "bus A",
        ],
    ),
    (asked(Members(range(1, 7))), [3, 5], ["3, 5 (2 examples)"], []),
    (asked(PointSet(2)), [[3, 6]], ["(3, 6) (1 point)"], ["(3, 6) (model -1)"]),
    (asked(Choice([0, 1])), 1, ["1 (2 votes to 1)", "class 1 (0.83)"], ["1 (0)"]),
    (TRUTH, False, ["No, the cost rises", "no (35 > 32)", "No. It is not lower.", "the answer is no"], ["No, yes"]),
    (
        LETTERS,
        ["A", "E"],
        ["E (5.831), A (6.083)", "A, E (2 points)", "vans A and E", "A, E because they are near", "{A}, {E}"],
        ["{A, B}, {E}", "{A, E} {B, C}", "A, E, Z", "A, E, point Z", "A, E (and perhaps B)"],
    ),
    (
        CLUSTERS,
        [["A", "B"], ["C", "D"]],
        [
            *("{A,B}, {C,D}, noise: E, F", "Cluster 1: A,B; Cluster 2: C,D; Noise: E,F", "{A,B} {C,D} (2 clusters)"),
            *(
                "{A,B}, {C,D} (noise E, F)",
                "{A,B} {C,D};",
                "{A,B} and {C,D}; E is noise",
                "{A,B}, {C,D}; noise = {}",
                "{{A,B}, {C,D}}",
            ),
        ],
        [
            "noise: E, F; {A,B}, {C,D}",
            "{A,B}, {C,D}, rest: E",
            "C1: A,B; C2: C,D; Rauschen: E",
            "{A,B} C, D",
            "{A,B}, {C,D}, {E} noise",
        ],
    ),
    (asked(Groups(list("ABC"))), [["A"], ["A", "B"], ["B"]], ["{A} {B}; {A,B}", "L1: {A}, {B}; L2: {A,B}"], []),
    (asked(Implications(list("ABCD"))), [[["A", "B"], ["C"]]], [r"{A, B} $\to$ {C}"], ["{A, B}, {D} -> {C}"]),
    (asked(Labels([1, 2, 3], 3)), [1, 2, 3], ["(1, 2, 3)"], ["{P1, P2}, {P3}"]),
]


def plainly(reader, text):
    try:
        return reader.kind.plain(reader.read(text).value)
    except Unreadable:
        return None


@pytest.mark.parametrize(("reader", "value", "readable", "doubtful"), CASES)
def test_what_is_read_and_what_is_not(reader, value, readable, doubtful):
    expected = dict.fromkeys(readable, value) | dict.fromkeys(doubtful)
    assert {text: plainly(reader, text) for text in expected} == expected


PIECES = [*"12AB(){}[],;:.-/%<= \n?²", ", ", " because ", " so ", "noise", "kWh", "no", "0.5", " (", "van "]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join))
def test_no_text_crashes_it(text):
    for reader, *_ in CASES:
        value = plainly(reader, text)
        assert value is None or reader.kind.write(reader.read(text).value, Demands().usual)


def printed_forms(part, answer, step):
    """The answer and the equation that ends in it, each as LaTeX and as text copied from the page."""
    yield from (line_text(answer), "".join(i.text if isinstance(i, Text) else f"${i.latex}$" for i in answer))
    equations = [block.latex for block in step.blocks if isinstance(block, Equation)]
    if equations and part.kind.arithmetic:
        # A list may be worked out entry by entry. Then no equation gives all of it.
        last_side = re.split(r"=|\\approx", equations[-1])[-1]
        if part.kind.widget().shape == () == getattr(part.kind.widget(), "example", ()) or re.search("[,&]", last_side):
            yield from (equations[-1], line_text((Math(equations[-1]),)))


@pytest.mark.parametrize("family", template_ids())
def test_every_form_that_a_solution_prints(family):
    dealer = Dealer(find_template(family), demands=Demands(("*",)))
    exercise = next(Variants.of(family, dealer, ENGLISH).exercises("1", set()))
    solved, problem = exercise.solved, exercise.problem
    steps = {step.label: step for step in solved.steps}
    faults = []
    for part, printed, answer in zip(exercise.presentation.parts, solved.question.parts, solved.answers, strict=True):
        reader, key = AnswerReader(part.kind, part.id, line_text(printed.prompt)), problem.key(problem.nodes[part.id])
        for form in printed_forms(part, answer, steps[printed.label]):
            try:
                is_right = part.kind.compare(reader.read(form, "."), key, part.accuracy).right
            except Unreadable as cause:
                # A formula in words, such as "wrong predictions / rows", is left to a person.
                is_right = "the words do not give" in str(cause)
            faults += [] if is_right else [(part.id, form)]
    assert faults == []


def test_the_grader_knows_the_words_of_the_paper(tmp_path):
    question = """
[[question]]
kind = "numeric"
text = "A kiln uses << a >> megajoules a day."
variables.a = 12
steps = [{ name = "r", formula = "2 * a", prompt = "The use in two days" }]

[[question]]
template = "lda"
given = { classes = { P = [[4, 7], [6, 6], [2, 9], [4, 10]], Q = [[5, 5], [8, 7], [4, 4], [7, 4]] }, query = [8, 4] }
parts = ["within_scatter"]
"""
    typed = [("24 megajoules", "18, -1; 16"), ("25 megajoules", "18; -1, 16"), ("24 furlongs", "7, 3")]
    exam = SatExam.of(tmp_path, question, count=len(typed))
    marked = exam.grade({f"00{n}": {"1a": first, "2a": second} for n, (first, second) in enumerate(typed, 1)})
    statuses = [[mark.status for mark in student.parts.values()] for student in marked]
    assert statuses == [["correct", "review"], ["wrong", "review"], ["review", "wrong"]]
