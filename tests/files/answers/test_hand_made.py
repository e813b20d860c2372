"""Files put together by hand or by a script, which must not lose or change an answer in silence."""

import io
from pathlib import Path

import openpyxl
import pytest

from mlexam.errors import MlexamError


def workbook(*sheets, merged=(), names=(), hidden=None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Room {number}") if number else book.active
        for row in rows:
            sheet.append(row)
    for sheet, name in zip(book, names, strict=False):
        sheet.title = name
    if hidden:
        book.worksheets[hidden].sheet_state = "hidden"
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(output := io.BytesIO())
    return output.getvalue()


def answers(found):
    return {script.student: script.answers for script in found.scripts}


@pytest.mark.parametrize(
    ("line", "typed"),
    [
        ("1a - 0.5", "0.5"),
        ("1a – spam", "spam"),
        ("1a- 0.5", "0.5"),
        ("1a - -0.5", "-0.5"),
        ("1a -0.5", "-0.5"),
        ("1a) - 0.5", "- 0.5"),
        ("1a: - 0.5", "- 0.5"),
        ("1a-0.5", "-0.5 or 0.5"),
        ("1a -", ""),
    ],
)
def test_a_dash_after_a_label_is_not_taken_for_a_sign(read, line, typed):
    assert answers(read(f"student: 007\n{line}\n1b) 2\n")) == {"007": {"1a": typed, "1b": "2"}}


def test_the_word_absent_is_no_script(read):
    found = read("student,1a,1b\n007,Absent,\n008,ABS,abs\n009,absent,0.5\n")
    assert list(answers(found)) == ["009"]
    assert ["absent" in notice for notice in found.notices] == [True, True]


def test_a_formula_without_a_result_is_read_as_typed(read):
    found = read(workbook([["student", "1a", "1b"], ["007", "=8/9", "=IF(1<2,3,4)"]]))
    assert answers(found) == {"007": {"1a": "=8/9", "1b": "=IF(1<2,3,4)"}}


def test_error_cells_in_xls_are_not_blanks(read):
    found = read((Path(__file__).parents[2] / "data" / "error-cells.xls").read_bytes())
    assert answers(found) == {"007": {"1a": "#NAME?", "1b": "0.5", "2a": "#DIV/0!"}}


def test_an_id_merged_down_covers_its_rows(read):
    rows = [["student", "part", "answer"], ["007", "1a", 1], [None, "1b", 2], ["008", "1a", 3], [None, "1b", 4]]
    found = read(workbook(rows, merged=["A2:A3", "A4:A9"]))
    assert (answers(found), found.notices) == ({"007": {"1a": "1", "1b": "2"}, "008": {"1a": "3", "1b": "4"}}, [])


def test_a_sheet_without_a_header_is_named(read):
    found = read(workbook([["student", "1a"], ["007", 1]], [["008", 0.5]], [["A note"]]))
    assert ["'Room 1'" in notice for notice in found.notices] == [True]


@pytest.mark.parametrize(
    ("text", "reported"),
    [
        ("student,1a,1b,2a,2b\n007,0,665,0,571\n", True),
        ("student,1a,1b,2a\n007,(8,7)\n", True),
        ("student,part,answer,name\n007,1a,0,665\n", True),
        ("student,1a,1b,2a\n007,0,665,0.5\n", False),
        ('student,1a,1b,2a\n007,"(8,7)",0,20\n', False),
        ("student;1a;1b\n007;0;665\n", False),
    ],
)
def test_an_unquoted_comma_in_a_short_row_is_reported(read, text, reported):
    assert any("two cells" in notice for notice in read(text).notices) == reported


def test_a_hidden_sheet_is_named_and_not_read(read):
    found = read(workbook([["student", "1a"], ["007", 1]], [["student", "1a"], ["007", 2]], hidden=1))
    assert [script.answers for script in found.scripts] == [{"1a": "1"}]
    assert ["'Room 1' is hidden" in notice for notice in found.notices] == [True]
    with pytest.raises(MlexamError, match="is hidden"):
        read(workbook([], [["student", "1a"], ["007", 2]], hidden=1))
