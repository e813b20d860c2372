"""What every kind promises, checked on ordinary and awkward keys."""

import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Math, Text
from mlexam.core.exact import UNDEFINED, exact, exp
from mlexam.core.kinds import (
    Choice,
    Count,
    Drawing,
    Formula,
    Groups,
    Implications,
    Labels,
    Matrix,
    Members,
    Number,
    NumberSet,
    Open,
    Ordering,
    PointSet,
    Probability,
    ShortText,
    Tree,
    Vector,
    YesNo,
    load_kind,
)
from mlexam.core.kinds.base import KINDS
from mlexam.core.kinds.lists import MAX_LIST_LENGTH
from mlexam.core.typed import is_blank
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import MlexamError, Unreadable

GERMAN = Language({"yes": "ja", "no": "nein", "none": "keine", "undefined": "nicht definiert"}, ",")
ACCURACIES = [
    Accuracy(),
    Accuracy(Precision(1)),
    Accuracy(Precision(3, significant=True)),
    Accuracy(Precision(2), absolute=Fraction(1, 10)),
]
AWKWARD = [
    "$",
    "$$",
    ">60",
    "0-10",
    "+",
    "-",
    "a, b",
    "(1, 2]",
    "R&D",
    "none",
    "or",
    "=x",
    "@home",
    "a",
    "A",
    "İz",
    "5",
]
TREE = Tree({"Price": ["$", "$$"], "Wait time": [">60", "0-10"]}, ["Yes", "No"])
RULES = [([("Price", "$$"), ("Wait time", w)], c) for w, c in ((">60", "No"), ("0-10", "Yes"))] + [
    ([("Price", "$")], "No")
]

# A kind, what a step returns, and the same as plain JSON.
CASES = [
    (Number(), Fraction(-11, 8), -1.375),
    (Number(), 0, 0),
    (Number(), sympy.sqrt(2), 2**0.5),
    (Number(), exp(exact(-60)), 8.75651076269652e-27),
    (Number(), 12345678, 12345678),
    (Probability(), 1, 1),
    (Probability(), 0.5, 0.5),
    (Probability(), UNDEFINED, "undefined"),
    (Count(), 34944, 34944),
    (Count(1, 3), 3, 3),
    (Vector(), [2, 1.125], [2, 1.125]),
    (Vector(), [-1.234], [-1.234]),
    (Vector(low=0, high=1), [1, 0], [1, 0]),
    (Vector(whole=True), [55, 55, 96], [55, 55, 96]),
    (Vector(open=True), [44.5], [44.5]),
    (Vector(open=True), [44.5, 54], [44.5, 54]),
    (Vector(whole=True, open=True), [4, 1], [4, 1]),
    (Matrix(), [[1, 0.5], [-2, 3]], [[1, 0.5], [-2, 3]]),
    (Matrix(), [[1.5, 2.5]], [[1.5, 2.5]]),
    (Matrix(), [[1.5], [2.5]], [[1.5], [2.5]]),
    (Matrix(whole=True), [[4, 3], [2, 4]], [[4, 3], [2, 4]]),
    (Matrix(open=True), [[0, 0], [0.5, 1], [1, 1]], [[0, 0], [0.5, 1], [1, 1]]),
    (NumberSet(), [], []),
    (NumberSet(), [2.5], [2.5]),
    (NumberSet(), [70, -3.125, 70], [-3.125, 70, 70]),
    (PointSet(2), [[4, 0], [0.5, 0], [2, 2]], [[0.5, 0], [2, 2], [4, 0]]),
    (PointSet(2), [[1.5, 2.5]], [[1.5, 2.5]]),
    (PointSet(2), [[1, 2]], [[1, 2]]),
    (PointSet(1), [[3], [-1.5]], [[-1.5], [3]]),
    (Choice([1, -1]), exact(-1), -1),
    (Choice([0, 1]), 0, 0),
    (Choice([0.1, 1, 10]), exact("1/10"), 0.1),
    *((Choice(AWKWARD), option, option) for option in AWKWARD),
    (YesNo(), sympy.true, True),
    (YesNo("true", "false"), False, False),
    (Labels([1, 2]), [1, 2, 1], [1, 2, 1]),
    (Labels([1, -1]), [-1, 1, -1], [-1, 1, -1]),
    (Labels(AWKWARD), AWKWARD, AWKWARD),
    (Ordering(["A", "B", "C"]), ["C", "A", "B"], ["C", "A", "B"]),
    (Members(range(1, 13)), {10, 2}, [2, 10]),
    (Members(["X5", "X10"]), ["X5", "X10"], ["X10", "X5"]),
    (Members(["A", "B"]), [], []),
    (Members(AWKWARD), [], []),
    *((Members(AWKWARD), [option], [option]) for option in AWKWARD),
    (Groups(list("ABCD"), partition=True), [["D", "C"], ["A"]], [["A"], ["C", "D"]]),
    (Groups(list("AB"), partition=True), [["A", "B"]], [["A", "B"]]),
    (Groups(list("ABC")), [["A", "B", "C"]], [["A", "B", "C"]]),
    (Groups(list("ABC")), [["B"], ["A"]], [["A"], ["B"]]),
    (Groups(list("ABC")), [], []),
    (Groups(AWKWARD), [["a, b", "(1, 2]"], ["-"]], [["(1, 2]", "a, b"], ["-"]]),
    (Implications(list("ABC")), [("C", ["B", "A"]), (["A"], ["B"])], [[["A"], ["B"]], [["C"], ["A", "B"]]]),
    (Implications(list("ABC")), [], []),
    (TREE, RULES, ["Price=$ -> No", "Price=$$ & Wait time=0-10 -> Yes", "Price=$$ & Wait time=>60 -> No"]),
    (TREE, [([], "Yes")], ["-> Yes"]),
    (Tree({"=x": AWKWARD}, ["+", "-"]), [([("=x", v)], "-") for v in AWKWARD], sorted(f"=x={v} -> -" for v in AWKWARD)),
    (ShortText(), ["overfitting", "high variance"], ["overfitting", "high variance"]),
    (Formula({"w": (-3, 3)}), "-2.5*w + max(0, w)", "-2.5*w + max(0, w)"),
    (Formula({"x": (0, 1), "y": (0, 1)}, equation=True), "y - 1/3*x", "y - 1/3*x"),
    (Formula({"w": (-3, 3)}, exact=True), -2, -2),
    (ShortText(), "+", ["+"]),
    (Open(), "= first line\nsecond line", "= first line\nsecond line"),
    (Drawing(height=40), "A line through (0, 1).", "A line through (0, 1)."),
]
KEYS = [(kind.fitted(kind.normal(value)), kind.normal(value)) for kind, value, _ in CASES]
every_key = pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind.name for kind, _ in KEYS])


def marked(kind, value, key, accuracy, language=ENGLISH):
    text = kind.write(value, accuracy.precision, language)
    assert not is_blank(text)
    assert "\n" not in text
    assert text[0] not in "=+@"
    return kind.compare(kind.read(text, language.decimal_mark), key, accuracy)


def test_every_kind_has_a_case():
    assert {kind.name for kind, _ in KEYS} == {
        name for name, kind in KINDS.items() if kind.__module__.startswith("mlexam.")
    }


@pytest.mark.parametrize(("kind", "value", "plain"), CASES)
def test_plain_is_ordinary_json(kind, value, plain):
    assert json.dumps(kind.plain(kind.normal(value))) == json.dumps(plain)


@every_key
def test_the_written_key_is_right_and_a_slip_is_not(kind, key):
    assert kind.possible(key) == (key is not UNDEFINED)
    for language in (ENGLISH, GERMAN):
        worded = kind.worded(language)
        for accuracy in ACCURACIES:
            slip = worded.slip(key, accuracy)
            assert worded.possible(slip)
            assert worded.normal(slip) == slip
            assert marked(worded, key, key, accuracy, language).right
            assert marked(worded, worded.rounded(key, accuracy.precision), key, accuracy, language).right
            match = marked(worded, slip, key, accuracy, language)
            assert not match.right
            assert not match.coarse


@every_key
def test_kinds_and_values_survive_json(kind, key):
    kind = kind.worded(GERMAN)
    restored = load_kind(json.loads(json.dumps(kind.record())))
    loaded = restored.load(json.loads(json.dumps(kind.store(key))))
    assert {restored} == {kind}
    assert {loaded} == {restored.normal(loaded)}
    assert restored.store(loaded) == kind.store(key)
    assert restored.plain(loaded) == kind.plain(key)


@every_key
def test_every_key_can_be_printed(kind, key):
    assert {type(piece) for piece in kind.show(key, Precision(), GERMAN)} in ({Text}, {Math}, {Text, Math})
    request = kind.request(Precision(), GERMAN)
    assert "None" not in request
    assert not any(f"{{{field}}}" in request for field in ("precision", "length", "rows", "none", "options"))
    assert kind.widget().lines >= 1


@pytest.mark.parametrize(
    ("kind", "small", "large"),
    [(Vector(open=True), (1,), (1, 2)), (Matrix(open=True), ((0, 0),), ((0, 0), (1, 1))), (PointSet(2), (), ((1, 2),))],
)
def test_an_open_size_stays_off_the_paper(kind, small, large):
    assert kind.fitted(small) == kind.fitted(large)


@pytest.mark.parametrize("stored", [{}, {"kind": "essay"}, {"kind": "number", "colour": 1}])
def test_an_unknown_kind_is_refused(stored):
    with pytest.raises(MlexamError, match="answer kind"):
        load_kind(stored)


PIECES = [
    *"0125ABCab()[]{},;.-+/=:&$ \n'\"\\<>½²−\0\U000f0000",
    *("->", "0,5", "1,234", "none", "nan", "^T", " and ", "Price=$", "Yes", r"\begin{pmatrix}", r"\end{pmatrix}", "e9"),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join) | st.text(min_size=1, max_size=20))
def test_any_text_is_marked_or_unreadable(text):
    for kind, key in dict(KEYS).items():
        try:
            reading = kind.read(text)
        except Unreadable:
            continue
        assert 0 <= kind.compare(reading, key, Accuracy()).share <= 1
        assert {kind.possible(reading.value), kind.doubtful(reading, key)} <= {True, False}
        assert kind.load(kind.store(reading.value)) == reading.value
        assert kind.show(reading.value, Precision())
        json.dumps(kind.plain(reading.value), allow_nan=False)


@pytest.mark.parametrize("kind", [kind for kind in dict(KEYS) if kind.automatic])
def test_an_endless_answer_is_refused(kind):
    with pytest.raises(Unreadable):
        kind.read("1, " * MAX_LIST_LENGTH)
