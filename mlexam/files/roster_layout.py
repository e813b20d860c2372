"""Finding the header of a class list, and its columns of ids and names."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlexam.errors import MlexamError, suggestion
from mlexam.files.headings import IDENTIFYING, NAMING, Role, squeezed
from mlexam.files.identity import is_code, is_email, is_long_code
from mlexam.files.roster_header import split_header
from mlexam.files.tables import Column, Row, Table, columns_of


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
        header, rows = split_header(table, {squeezed(heading) for heading in chosen if not heading.isdecimal()})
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
