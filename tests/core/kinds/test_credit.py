"""What a readable answer earns, whether it can be carried, and when a person should look."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.exact import UNDEFINED
from mlexam.core.kinds import (
    Count,
    Groups,
    Labels,
    Matrix,
    Members,
    Number,
    NumberSet,
    Ordering,
    PointSet,
    Probability,
    ShortText,
    Tree,
    Vector,
)

SHORT_TEXTS = json.loads((Path(__file__).parents[2] / "data" / "short-texts.json").read_text(encoding="utf-8"))
LETTERS, CLUSTERS = Members(list("ABCDE")), Labels([1, 2], 4)
TREE = Tree({"A": ["x", "y"], "B": ["x", "y"]}, ["P", "N"])
RULES = [([("A", "x")], "P"), ([("A", "y"), ("B", "x")], "P"), ([("A", "y"), ("B", "y")], "N")]
SUPPORT = [[0, 0], [2, 2], [4, 0]]


@pytest.mark.parametrize(
    ("kind", "key", "text", "share", "coarse"),
    [
        (Number(), 0.88, "0.881", 1, False),
        (Number(), 0.88, "0.8811", 0, False),
        (Number(), "8/9", "0.89", 0, True),
        (Number(), "8/9", "0.9", 0, False),
        (Number(), 0, "undefined", 0, False),
        (Number(), UNDEFINED, "0", 0, False),
        (Count(), 7, "7.001", 0, False),
        (Vector(2), [2, "11/6"], "2, 2.533", "1/2", False),
        (Vector(2), [2, "11/6"], "2, 1.83", "1/2", True),
        (Vector(2), [2, "11/6"], "3, 1.83", 0, False),
        (Vector(2), [2, 1], "2, 1, 1", 0, False),
        (Vector(open=True), [1, 2, 3, 4], "2, 3, 4", "3/4", False),
        (Vector(open=True), [1, 2, 3, 4], "3, 4", "0", False),
        (Matrix(columns=2, open=True), [[0, 0], [0, 1], [1, 2], [3, 3]], "(0, 1), (1, 2), (3, 3)", "3/4", False),
        (Matrix(columns=2, open=True), [[0, 0], [0, 2], [3, 3]], "(0, 0), (0, 1), (0, 2), (3, 3)", "2/3", False),
        (Vector(open=True), [2, 1], "2, 1, 1", "2/3", False),
        (Vector(2, whole=True), [2, 1], "2, 1.001", "1/2", False),
        (Matrix(2, 2), [[1, 2], [3, 4]], "1 3; 2 4", "1/2", False),
        (Matrix(2, 3), [[1, 2, 3], [4, 5, 6]], "1 2; 3 4; 5 6", 0, False),
        (Matrix(2, 2), [[1, 2], [3, 4]], "1 2", 0, False),
        (Matrix(columns=2, open=True), SUPPORT, "(0, 0), (2, 2)", "2/3", False),
        (NumberSet(), [70, 70], "70", "1/2", False),
        (NumberSet(), [70], "70, 52", 0, False),
        (NumberSet(), [], "70", 0, False),
        (NumberSet(), [1, 1.001], "1.002, 1.001", 1, False),
        (NumberSet(), [70.25, 3], "70.3, 3", "1/2", True),
        (PointSet(2), SUPPORT, "(4, 0), (0, 0), (2, 2), (4, 4)", "2/3", False),
        (PointSet(2), SUPPORT, "(0, 0, 0), (2, 2, 2)", 0, False),
        (CLUSTERS, [1, 2, 1, 2], "1 2 1 1", "1/2", False),
        (CLUSTERS, [1, 2, 1, 1], "1 1 1 1", 0, False),
        (CLUSTERS, [1, 1, 1, 1], "1 1 1 2", 0, False),
        (CLUSTERS, [1, 2, 1, 2], "1 2 1", 0, False),
        (Ordering(list("ABCD")), list("ABCD"), "BACD", "2/3", False),
        (Ordering(list("ABCD")), list("ABCD"), "DCBA", 0, False),
        (Ordering(list("ABCD")), list("ABCD"), "ABCC", 0, False),
        (LETTERS, ["A", "B"], "A", "1/2", False),
        (LETTERS, ["A", "B"], "ABC", "1/2", False),
        (LETTERS, ["A", "B"], "AC", 0, False),
        (LETTERS, list("ABCD"), "ABCDE", 0, False),
        (LETTERS, list("ABCDE"), "ABCDE", 1, False),
        (Groups(list("ABC")), [["A", "B"], ["A", "C"]], "AB, AC, BC", "1/2", False),
        (TREE, RULES, "B=y & A=y -> N; A=x -> P; B=x & A=y -> P", 1, False),
        (TREE, RULES, "B=y & A=y -> P; A=x -> P; B=x & A=y -> P", "1/3", False),
        (ShortText(), ["naive Bayes"], "The Naïve-Bayes.", 1, False),
        (ShortText(), ["Apriori"], "a priori", 1, False),
        (ShortText(), ["ridge", "L2"], "l 2", 1, False),
        (ShortText(), ["1.5"], "15", 0, False),
        (ShortText(), ["-1"], "1", 0, False),
    ],
)
def test_share(kind, key, text, share, coarse):
    match = kind.compare(kind.read(text), kind.normal(key), Accuracy())
    assert (match.share, match.coarse) == (Fraction(share), coarse)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (Probability(), "1.75"),
        (Number(), "undefined"),
        (Count(), "7.5"),
        (Count(), "-1"),
        (Vector(2), "1 2 3"),
        (Vector(2, low=0), "1 -2"),
        (Matrix(2, 2), "1 2; 3"),
        (PointSet(2), "(1, 2, 3)"),
        (CLUSTERS, "1 2 1"),
        (Ordering(list("ABC")), "ABB"),
        (Groups(list("ABC"), partition=True), "AB, AC"),
        (TREE, "A=x -> P; B=x -> N"),
        (TREE, "A=x & A=y -> P"),
    ],
)
def test_readable_but_not_carried(kind, text):
    assert not kind.possible(kind.read(text).value)


@pytest.mark.parametrize(
    ("kind", "key", "text", "doubtful"),
    [
        (ShortText(), "overfitting", "overfiting", True),
        (ShortText(), "bias", "bais", True),
        (ShortText(), "overfitting", "it is over-fitting, I think", True),
        (ShortText(), "overfitting", "Overfitting", False),
        (ShortText(), "overfitting", "underfitting", False),
        (ShortText(), "L2", "L1", False),
        (ShortText(), "k", "kernel", False),
        (Groups(list("ABC")), [["A"], ["B"]], "{A, B}", True),
        (Groups(list("ABC")), [["A"], ["B"]], "{A, C}", False),
        (Number(), 1, "1.002", False),
    ],
)
def test_near_misses_go_to_a_person(kind, key, text, doubtful):
    assert kind.doubtful(kind.read(text), kind.normal(key)) == doubtful


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        (PointSet(2), [[2, 2], [0.125, 0]], "{(0.125, 0), (2, 2)}"),
        (NumberSet(), [], "none"),
        (Vector(2), [2, "11/6"], "(2.00, 1.83)"),
        (Count(), 7, "7"),
        (Count(), 7.5, "7.50"),
    ],
)
def test_written_form(kind, value, text):
    assert kind.write(kind.normal(value), Precision(2)) == text


@pytest.mark.parametrize(("key", "by_status"), SHORT_TEXTS)
def test_the_symbols_of_short_text_count(key, by_status):
    def status(text):
        kind = ShortText()
        reading = kind.read(text)
        is_right = kind.compare(reading, (key,), Accuracy()).right
        return "correct" if is_right else "review" if kind.doubtful(reading, (key,)) else "wrong"

    expected = {text: name for name, texts in by_status.items() for text in texts}
    assert {text: status(text) for text in expected} == expected
