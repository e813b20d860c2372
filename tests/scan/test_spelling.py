import pytest

from mlexam.core.accuracy import Precision
from mlexam.core.exact import exact
from mlexam.core.kinds import Choice, Count, Labels, Matrix, Members, Number, NumberSet, PointSet, Vector
from mlexam.core.kinds.widgets import NumberGrid
from mlexam.core.words import ENGLISH, Language
from mlexam.frozen.sheet import Cell
from mlexam.scan.spelling import possibilities, spell
from mlexam.sheets import Field
from tests.sheets.printing import answer_sheets

PLACES, FIGURES = Precision(3), Precision(3, significant=True)


def as_in_format_1(entry, widget, precision):
    """A cell for each character of a number."""
    if entry[0].role != "number":
        return entry
    roles = ["sign", "whole", "whole"]
    if not getattr(widget, "whole", False):
        roles += ["decimal"] * (precision.digits + 2 * (precision.significant and widget == NumberGrid()))
        roles += ["power_sign", "power", "power"] * precision.significant
    return tuple(Cell(role, entry[0].rect) for role in roles)


def spelled(kind, precision, cells, language=ENGLISH):
    (slot,) = answer_sheets([Field("1a", kind.widget(), precision)])[1].slots
    slot = slot.model_copy(update={"entries": [as_in_format_1(one, kind.widget(), precision) for one in slot.entries]})
    if slot.form == "members":
        cells = cells.removesuffix("x").ljust(len(slot.cells) - 1) + ("x" if cells.endswith("x") else " ")
    return spell(slot, [symbol.strip() for symbol in cells], language)


def numbers(*texts):
    return tuple(map(exact, texts))


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    ("kind", "precision", "cells", "value"),
    [
        (Number(), PLACES, "- 1234", exact("-1.234")),
        (Number(), PLACES, " 1 5  ", exact("1.5")),
        (Number(), PLACES, "   05 ", exact("0.05")),
        (Number(), PLACES, " 07   ", 7),
        (Number(), FIGURES, "  123   - 4", exact("0.000123")),
        (Number(), FIGURES, "  000123   ", exact("0.00123")),
        (Count(), PLACES, " 40", 40),
        (Vector(length=1), PLACES, "- 25  ", numbers("-2.5")),
        (Vector(length=2), PLACES, "  1234 12   ", numbers("1.234", "12")),
        (Vector(length=2, whole=True), PLACES, "  1 23", numbers("1", "23")),
        (Matrix(rows=2, columns=2, whole=True), PLACES, "  1- 2  3  4", (numbers("1", "-2"), numbers("3", "4"))),
        (Matrix(rows=2, columns=1, whole=True), PLACES, "  1- 2", (numbers("1"), numbers("-2"))),
        (Matrix(rows=1, columns=2, whole=True), PLACES, "  1- 2", (numbers("1", "-2"),)),
        (NumberSet(), PLACES, "x", ()),
        (NumberSet(), PLACES, "  15  ", numbers("1.5")),
        (NumberSet(), PLACES, "  1234", numbers("1.234")),
        (NumberSet(), PLACES, " 12         - 35   12   ", numbers("-3.5", "12", "12")),
        (NumberSet(), PLACES, "  1    234  ", numbers("1", "23.4")),
        (NumberSet(), FIGURES, "  123 - 4", numbers("0.000123")),
        (PointSet(2), PLACES, "x", ()),
        (PointSet(2), PLACES, "  15  - 2   ", (numbers("1.5", "-2"),)),
        (PointSet(2), PLACES, "  3     4   " + " " * 12 + "  1     2   ", (numbers("1", "2"), numbers("3", "4"))),
        (PointSet(1), PLACES, "  15  ", (numbers("1.5"),)),
        (PointSet(1), PLACES, "  1     2   ", (numbers("1"), numbers("2"))),
        (PointSet(3), PLACES, "  1     2     3   ", (numbers("1", "2", "3"),)),
        (Choice(("+", "-")), PLACES, " x", "-"),
        (Members(("a, b", "c")), PLACES, "xx ", ("a, b", "c")),
        (Members((1, 2, 3)), PLACES, "x x ", (1, 3)),
        (Members((1, 2)), PLACES, "  x", ()),
        (Labels((1, 2), 3), PLACES, "212", (2, 1, 2)),
        (Labels((-1, 1), 2), PLACES, " xx ", (1, -1)),
        (Labels(("core", "noise"), 2), PLACES, " xx ", ("noise", "core")),
    ],
)
def test_the_kind_reads_what_the_cells_spell(kind, precision, cells, value, mark):
    text, complete = spelled(kind, precision, cells, Language(decimal_mark=mark))
    assert complete
    assert kind.read(text, mark).value == value


@pytest.mark.parametrize(
    ("kind", "precision", "cells"),
    [
        (Number(), PLACES, "  0 5 "),
        (Number(), PLACES, "-     "),
        (Number(), FIGURES, "  123   -  "),
        (Vector(length=2), PLACES, "  1234      "),
        (NumberSet(), PLACES, "  1   x"),
        (NumberSet(), PLACES, "  1   -"),
        (PointSet(2), PLACES, "  1     2     3"),
        (Choice(("a", "b")), PLACES, "xx"),
        (Members(("a", "b")), PLACES, "x x"),
        (Labels((1, 2), 3), PLACES, "2 2"),
    ],
)
def test_gaps_and_contradictions_are_incomplete(kind, precision, cells):
    assert not spelled(kind, precision, cells).complete


def test_empty_cells_are_a_blank():
    assert spelled(Number(), PLACES, "      ") == ("-", True)


def test_unlikely_readings_are_left_out():
    cells = [{"1": 0.75, "7": 0.25}, {"4": 0.75, "9": 0.25}]
    assert possibilities(cells, 0.1) == [(("1", "4"), 9 / 16), (("1", "9"), 3 / 16), (("7", "4"), 3 / 16)]
