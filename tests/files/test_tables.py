import zipfile
from datetime import date, datetime

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from mlexam.errors import MlexamError
from mlexam.files.tables import csv_text, delimited_table, read_tables


def cells(table):
    return [list(row.cells) for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        'id,x\n1,"0,5"\n',
        "id;x\n1;0,5",
        "id\tx\n1\t0,5\n\n\t\n",
        "id | x\n1 | 0,5\n",
        "sep=;\nid;x\n1;0,5\n",
        '"id", "x" \n="1", "0,5"\n',
    ],
)
def test_delimited_text(text):
    assert cells(delimited_table(text, "f")) == [["id", "x"], ["1", "0,5"]]


def test_known_headings_settle_the_delimiter():
    text = "Midterm, 2026\nRoom 4, Monday\nid;x\n1;0,5\n"
    assert delimited_table(text, "f", {"id", "x"}.__contains__).delimiter == ";"


def test_rows_are_numbered_by_their_lines():
    assert [row.number for row in delimited_table('sep=,\n\na,"b\nc"\nd,e\n', "f").rows] == [3, 5]


@pytest.mark.parametrize("text", ['a,b\n1,"x\n2,y\n', 'a,b\n1,"x\n2,"y\n3,z\n', 'a,b\n1,"x,y'])
def test_a_stray_quotation_mark_swallows_nothing(text):
    with pytest.raises(MlexamError, match=r"row 2: a quotation mark"):
        delimited_table(text, "f")


def test_workbook_cells_become_faithful_text(tmp_path):
    expected = {
        "12345": (12345.0, "General"),
        "240000031907": (240000031907, "0.0E+00"),
        "1.23456789012346E+17": (123456789012345678, "0"),
        "0.3": (0.1 + 0.2, "General"),
        "0.00001": (1e-5, "General"),
        "0.889": (0.889, "0.0%"),
        "2026-04-03": (date(2026, 4, 3), "d-mmm"),
        "2026-04-03 10:15:00": (datetime(2026, 4, 3, 10, 15), "yyyy-mm-dd hh:mm"),
        "0012345": ("0012345", "@"),
        "TRUE": (True, "General"),
    }
    with xlsxwriter.Workbook(tmp_path / "misnamed.csv") as book:
        book.add_worksheet("Cover").write(0, 0, "Midterm")
        sheet = book.add_worksheet("Data")
        for column, (value, style) in enumerate(expected.values()):
            sheet.write(2, column, value, book.add_format({"num_format": style}))
        sheet.write_formula(2, len(expected), "=-x", None, "#NAME?")
    _, table = read_tables(tmp_path / "misnamed.csv")
    assert cells(table) == [[*expected, "#NAME?"]]
    assert table.place(table.rows[0]).endswith("sheet 'Data', row 3")


def ods(path, repeats=1):
    content = f"""<office:document-content><office:body><office:spreadsheet><table:table table:name="A">
    <table:table-row table:number-rows-repeated="{repeats}">
    <table:table-cell office:value-type="percentage" office:value="0.85" table:number-columns-repeated="{repeats}">
    <text:p>85%</text:p></table:table-cell>
    <table:table-cell office:value-type="string" office:string-value=""><text:p>#DIV/0!</text:p></table:table-cell>
    <table:table-cell table:number-columns-repeated="16000"/></table:table-row>
    <table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>
    </table:table></office:spreadsheet></office:body></office:document-content>"""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", content.replace("\n    ", ""))
    return path


def test_ods_with_its_empty_padding(tmp_path):
    assert cells(read_tables(ods(tmp_path / "a.ods"))[0]) == [["0.85", "#DIV/0!"]]


def test_an_ods_that_repeats_a_value_without_end_is_refused(tmp_path):
    with pytest.raises(MlexamError, match="spans more than"):
        read_tables(ods(tmp_path / "a.ods", repeats=4000))


def test_a_stray_cell_in_the_far_corner_is_refused_before_loading(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD2000", 1)
    with pytest.raises(MlexamError, match="stray cells"):
        read_tables(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF-1.7", "neither plain text"), (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"), (b"a," * 6000, "columns")],
    ids=["pdf", "broken xls", "wide"],
)
def test_other_files_are_refused(tmp_path, data, cause):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(MlexamError, match=cause):
        read_tables(tmp_path / "a")


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        *((same, same) for same in ["-0.5", "-", "+1e-3", "-12%", "0012345", "'tis"]),
        *((formula, f"'{formula}") for formula in ["=1+1", "@SUM(A1)", "-1+cmd|x!A1", "+x", "\t=1", "'=1", "-1/2"]),
    ],
)
def test_text_does_not_become_a_formula(cell, written):
    assert csv_text([[cell, None]]) == f"{written},\r\n"


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text("='\"+-@,;\n 1a", max_size=6).map(str.strip), min_size=1, max_size=4))
def test_what_is_written_is_read_back(row):
    assert cells(delimited_table("sep=,\n" + csv_text([["id", *row]]), "f")) == [["id", *row]]
