"""A grid with a row for each part and a column for each student."""

from dataclasses import replace

from mlexam.errors import MlexamError
from mlexam.files.answers.grids import report_split_answer
from mlexam.files.answers.header import Header, find_headers, with_joined_headers
from mlexam.files.answers.labels import Labels
from mlexam.files.headings import WHOSE, Role, named_role, words
from mlexam.files.identity import is_code, is_email
from mlexam.files.tables import HEADER_SEARCH_ROWS, MAX_COLUMNS, Row, Table, is_shifted
from mlexam.files.workbooks import MAX_CELLS

# The parts may stand after a column or two of numbers or topics.
_LABEL_COLUMNS = 3
# The columns of one student's own table.
_NO_STUDENT = frozenset(("solution", "working", "workings", "method", "notes", "comment", "unit"))


def count_student_columns(table: Table, labels: Labels) -> int:
    """None are counted unless the top of `table` is that of such a grid."""
    top = replace(table, rows=table.rows[:HEADER_SEARCH_ROWS])
    first = next((row for row in top.rows if any(row.cells[1:]) and not row.is_comment), None)
    if first is None or labels.heading(first.cells[0]):  # as in a form: no ids stand above the parts
        return 0
    turned = _turned(top, labels)
    if turned is None or any(_is_ordinary(header, turned.rows[0]) for header in find_headers(top, labels)):
        return 0
    return len(turned.rows) - 1


def turned_upright(table: Table, labels: Labels, notices: list[str]) -> Table:
    """The ordinary grid that `table` stands for, once it has been counted."""
    turned = _turned(table, labels)
    if turned is None or table.delimiter is None:
        return turned or table
    header = Header.of(turned.rows[0], labels)
    width = max((len(row.cells) for row in table.rows if row.number - 1 == header.owner), default=0)
    rows = [row for row in table.rows if row.number - 1 in header.parts]
    if [student.number for student in turned.rows[1:] if student.cell(header.owner or 0)] == [width]:
        # With one student, all the rest of a line is the answer.
        rejoined = tuple(_rejoined(row, width - 1, table.delimiter) for row in table.rows)
        return _turned(replace(table, rows=rejoined), labels) or table
    is_ragged = table.delimiter == "," and len({len(row.cells) for row in rows}) > 1
    if shifted := next((row for row in rows if is_shifted(row, width, is_ragged)), None):
        raise MlexamError(
            f"{table.place(shifted)} has more cells than the row of students, so it is not clear whose each answer is. "
            f"Put quotation marks around answers that hold a '{table.delimiter}', such as decimal commas or lists."
        )
    for row in rows:
        report_split_answer(table, row, row.cells[1:], notices)
    return turned


def _rejoined(row: Row, last: int, delimiter: str) -> Row:
    return Row(row.number, (*row.cells[:last], delimiter.join(filter(None, row.cells[last:]))))


def _is_ordinary(header: Header, parts: Row) -> bool:
    """Only a header of bare numbers may really be a row of ids, and then only above the column of parts."""
    return (
        header.lists_answers
        or not all(header.row.cells[column].isdecimal() for column in header.parts)
        or header.owner != parts.number - 1
    )


def _turned(table: Table, labels: Labels) -> Table | None:
    """The header first, then a row for each student. A cell's index is its former row's number from 0."""
    # Titles, and parts that nobody answered, have nothing beyond their first cell.
    rows = {row.number: row for row in table.rows if any(row.cells[1:]) and not row.is_comment}
    if not rows or max(rows) > MAX_COLUMNS or max(rows) * max(len(row.cells) for row in rows.values()) > MAX_CELLS:
        return None
    lines = [rows.get(number, Row(number, ())) for number in range(1, max(rows) + 1)]
    width = max(len(row.cells) for row in lines)
    columns = (Row(column + 1, tuple(row.cell(column) for row in lines)) for column in range(width))
    turned = replace(table, rows=tuple(column for column in columns if column.filled), delimiter=None, is_turned=True)
    turned = with_joined_headers(turned, labels)
    headers = (Header.of(row, labels) for row in turned.rows[:_LABEL_COLUMNS])
    header = max(headers, key=lambda header: len(set(header.parts.values())))
    students = turned.below(header.row)
    ids = _place_of_ids(header, students, labels) if min(header.parts, default=0) else None
    if ids is None:
        return None
    cells = list(header.row.cells)
    cells[ids] = cells[ids] if header.roles.get(ids) in WHOSE else "student"
    students = [student for student in students if not named_role(student.cell(ids))]  # such as the parts' points
    return replace(turned, rows=(Row(header.row.number, tuple(cells)), *students))


def _place_of_ids(header: Header, students: list[Row], labels: Labels) -> int | None:
    """The row of ids is above the parts. Its first cell says so, or heads the parts, or else its ids must show."""
    above = range(min(header.parts))
    corners = header.row.cells
    headed = [place for role in WHOSE for place in above if named_role(corners[place]) is role]
    codes = {place: sum(is_code(row.cell(place)) or is_email(row.cell(place)) for row in students) for place in above}
    filled = {place: sum(bool(row.cell(place)) for row in students) for place in above}
    place = max(above, key=lambda place: (place in headed[:1] and codes[place] > 0, codes[place], filled[place]))
    heads_parts = any(named_role(word) is Role.PART for word in words(corners[place])) and ":" not in corners[place]
    written = [corners[column] for column in header.parts]
    if not any(map(str.isalpha, "".join(written))):
        # Rows numbered 1, 2, 3 are as likely to be papers.
        return place if heads_parts and not any(labels.exactly(row.cell(place)) for row in students) else None
    if any(_NO_STUDENT.intersection(words(row.cell(place))) for row in students) and not codes[place]:
        return None
    if place in headed or ((heads_parts or not corners[place]) and (codes[place] or filled[place] > 1)):
        return place
    return place if codes[place] > 1 and all(map(labels.exactly, written)) else None
