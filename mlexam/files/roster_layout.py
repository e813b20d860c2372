"""Finding the header of a class list, and its columns of ids and names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, zip_longest

from mlexam.errors import MlexamError, suggestion
from mlexam.files.headings import IDENTIFYING, NAMING, WHOSE, Role, named_role, role_of, squeezed
from mlexam.files.identity import is_code, is_email, is_long_code
from mlexam.files.tables import HEADER_SEARCH_ROWS, MAX_COLUMNS, Column, Row, Table, columns_of


def _is_text(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not any(letter.isdigit() or letter == "@" for letter in cell)


@dataclass(frozen=True)
class Layout:
    table: Table
    header: Row | None
    rows: tuple[Row, ...]
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, table: Table, chosen: Sequence[str] = ()) -> "Layout":
        """`chosen` are the headings that the user named, which mark the header as known ones do."""
        header, rows = _split_header(table, {squeezed(heading) for heading in chosen if not heading.isdecimal()})
        return cls(table, header, tuple(rows), tuple(columns_of(header, rows)))

    def with_role(self, *roles: Role) -> list[Column]:
        return [column for role in roles for column in self.columns if column.role is role and column.values]

    def named(self, wanted: str) -> Column:
        """The column with this heading, or with this number."""
        for column in self.columns:
            if column.heading and squeezed(column.heading) == squeezed(wanted):
                return column
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        headings = [column.heading or str(column.index + 1) for column in self.columns]
        raise MlexamError(f"{self.table.source} has no column '{wanted}'. {suggestion(wanted, headings)}")

    def id_columns(self) -> list[Column]:
        """One column, or a first and a last name where the list has nothing else."""
        usable = [column for column in self.columns if 2 * len(column.values) >= self._people and column.values]
        headed = [column for column in self.with_role(*IDENTIFYING) if column in usable]
        unheaded = [column for column in usable if column.role is None and column.is_varied]
        preferences = (
            [column for column in headed if column.role is Role.STUDENT_ID][:1],
            [column for column in headed if column.role is Role.STUDENT and column.mostly(is_code)][:1],
            [column for column in headed if column.role is Role.ID][:1],
            [column for column in headed if column.role is Role.LOGIN][:1],
            [column for column in headed if column.role is Role.CANVAS_ID],
            [column for column in unheaded if column.mostly(is_long_code)],
            [column for column in usable if column.mostly(is_email)][:1],
            headed[:1],
            [column for column in usable[:1] if column.is_varied and column.role not in NAMING],
            [column for column in usable if column.role is Role.NAME] if len(self.with_role(*NAMING)) == 1 else [],
        )
        candidates = next(filter(None, preferences), [])
        halves = self.with_role(Role.FIRST_NAME)[:1] + self.with_role(Role.NAME, Role.LAST_NAME)[:2]
        if not candidates and len(halves) == 2:
            return halves
        if len(candidates) != 1:
            titles = ", ".join(f"'{column.title}'" for column in candidates or self.columns[:20])
            raise MlexamError(
                f"{self.table.source}: it is not clear which column holds the student ids ({titles}). "
                "Choose one with --id-column, or head it 'id'."
            )
        return candidates

    def name_columns(self, ids: list[Column]) -> list[Column]:
        """In the order in which a name is printed."""
        id_column, *rest_of_name = ids
        if rest_of_name:
            return []
        first, last = self.with_role(Role.FIRST_NAME)[:1], self.with_role(Role.LAST_NAME)[:1]
        whole = [column for column in self.with_role(Role.NAME, Role.STUDENT) if column is not id_column][:1]
        if first and last:
            return first + last
        # Beside "Vorname", "Name" is the surname; beside "Apellidos", "Nombre" is the first name.
        if headed := first + whole + last:
            return headed
        if id_column.role is Role.NAME:
            return []
        texts = [
            column
            for column in self.columns
            if column is not id_column and column.role is None and column.mostly(_is_text) and column.is_varied
        ]
        # A name is split over two neighbouring columns at most, and not at all if the first holds whole names.
        if len(texts) > 1 and texts[1].index == texts[0].index + 1 and not texts[0].mostly(lambda name: " " in name):
            return texts[:2]
        return texts[:1]

    @property
    def _people(self) -> int:
        """About how many rows are people. Canvas's two rows of settings would outweigh a tiny class."""
        return max((len(column.values) for column in self.with_role(*IDENTIFYING)), default=len(self.rows)) - 1


def _split_header(table: Table, chosen: set[str]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows below it. What stands above is a title."""
    top = table.rows[:HEADER_SEARCH_ROWS]
    is_list = sum(row.filled > 1 for row in top) <= 1 and any(row.filled == 1 for row in top[-1:])
    full = [row for row in top if (row.filled == 1) == is_list and not row.is_comment]

    def known(row: Row) -> int:
        count = sum(role_of(cell) in WHOSE or squeezed(cell) in chosen for cell in row.cells if cell)
        # "Name:" beside the lecturer's is a line of the title.
        return 0 if count == 1 and (_is_personal(row) or _is_caption(row)) else count

    header = max(full, key=lambda row: (known(row), row.filled), default=None)
    if header and known(header):
        return _with_later_headers(table, header)
    full = list(dropwhile(_is_caption, full))
    usual = Counter(row.filled for row in full).most_common(1)[0][0] if full else 0
    body = [row for row in full if 2 * row.filled > usual]
    first = next((row for row in body if _is_personal(row)), body[0] if body else None)
    if first is None:
        return None, []
    above = [row for row in body if row.number < first.number and row.filled >= first.filled]
    if above and not any(cell.isdecimal() for cell in above[-1].cells):
        return above[-1], table.below(above[-1])
    start = above[0] if above else first
    return None, [row for row in table.rows if row.number >= start.number]


def _is_personal(row: Row) -> bool:
    """Whether `row` holds something that only a student's row would."""
    return any(is_email(cell) or (is_long_code(cell) and sum(map(str.isdigit, cell)) > 2) for cell in row.cells)


def _is_caption(row: Row) -> bool:
    return row.filled == 2 and row.cells[0].endswith(":") and not (row.cell(1).endswith(":") or role_of(row.cell(1)))


def _is_header(row: Row) -> bool:
    """A student may be called Nome or Last, but has an id too."""
    return sum(named_role(cell) in WHOSE for cell in row.cells) > 1 and not _is_personal(row)


def _with_later_headers(table: Table, header: Row) -> tuple[Row, list[Row]]:
    """A header may have two rows, and each group below may repeat it, with the columns in another order."""
    for other in table.rows[: HEADER_SEARCH_ROWS + 1]:
        if abs(other.number - header.number) == 1 and _is_header(other):
            upper, lower = sorted((other, header), key=lambda row: row.number)
            cells = zip_longest(upper.cells, lower.cells, fillvalue="")
            header = Row(lower.number, tuple(below or above for above, below in cells))
            break
    wanted = [role_of(cell) or squeezed(cell) for cell in header.cells]
    order, students = None, []
    for row in table.below(header):
        if (named_role(row.cells[0]) or named_role(row.cell(1))) and _is_header(row):
            own = [role_of(cell) or squeezed(cell) for cell in row.cells]
            is_moved = any(each in wanted and each != usual for each, usual in zip(own, wanted, strict=False))
            order = [own.index(each) if each in own else MAX_COLUMNS for each in wanted] if is_moved else None
        else:
            students.append(Row(row.number, tuple(map(row.cell, order))) if order else row)
    return header, [row for row in students if row.filled]
