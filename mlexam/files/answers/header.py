"""Finding the header of a table of answers, and what each of its columns holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from mlexam.files.answers.labels import Labels
from mlexam.files.headings import IDENTIFYING, WHOSE, Role, named_role, role_of, roles_of
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table

# The columns that Google and Microsoft Forms add beside each question of a quiz.
_MARKING = re.compile(
    r"^(points|feedback|punkte|puntos|comentarios) [-–] |\[(score|feedback|punktzahl|puntuación|comentarios)\]$",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(r"(?=.*[a-zA-Z])[^:=]+")
_ABOUT_A_PART = re.compile(r"[\W_]*(points?|marks?|score|feedback|comments?|status|key)\W*", re.IGNORECASE)
_LETTER = re.compile(r"(?:part ?)?[(\[]?([a-z]{1,2})((?:[)\].:]| [-–(\[]).*)?", re.IGNORECASE | re.DOTALL)
_MARKS = re.compile(r"^\D*\d+\W*(?:points?|pts|marks?|scores?|grades?)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """What each column holds, by its index."""

    row: Row
    parts: dict[int, str]
    roles: dict[int, Role]

    @classmethod
    def of(cls, row: Row, labels: Labels) -> "Header":
        parts, roles = {}, {}
        exact = set(map(labels.exactly, row.cells))
        for column, (heading, role) in enumerate(zip(row.cells, roles_of(row.cells), strict=True)):
            mention, label = labels.mention(heading), labels.heading(heading)
            if _MARKING.search(heading) or (mention and label and _ABOUT_A_PART.fullmatch(mention.rest)):
                roles[column] = Role.OTHER
            elif label:
                # Beside "1a", a column "1a working" is something else.
                if label not in exact or labels.exactly(heading):
                    parts[column] = label
            elif role:
                roles[column] = role
        return cls(row, parts, roles)

    def column(self, *roles: Role) -> int | None:
        return next((column for role in roles for column, held in self.roles.items() if held is role), None)

    @property
    def lists_answers(self) -> bool:
        """Whether each row holds one answer."""
        return not self.parts and None not in (self.column(Role.PART), self.column(Role.ANSWER))

    @property
    def owner(self) -> int | None:
        """The column that best says whose row it is."""
        return self.column(*WHOSE)

    @property
    def evidence(self) -> int:
        """How sure it is that this is a header."""
        if self.lists_answers:
            return 2 + (self.owner is not None)
        if self.owner is not None and self.parts:
            return len(self.parts) + 1
        # Without a column of students, it takes two plain labels: bare numbers are as likely to be answers.
        plain = sum(bool(_PLAIN_LABEL.fullmatch(self.row.cells[column])) for column in self.parts)
        return len(self.parts) if plain > 1 else 0


def find_headers(table: Table, labels: Labels) -> list[Header]:
    """The header, or several in order where tables with different columns stand below one another."""
    candidates = (Header.of(row, labels) for row in table.rows[:HEADER_SEARCH_ROWS] if not row.is_comment)
    best = max(candidates, key=lambda header: header.evidence, default=None)
    if best is None or not best.evidence:
        return []
    columns = {0, best.owner or 0}
    rows = (row for row in table.rows if any(named_role(row.cell(column)) in IDENTIFYING for column in columns))
    others = (Header.of(row, labels) for row in rows if row is not best.row)
    return sorted([best, *(header for header in others if header.evidence)], key=lambda header: header.row.number)


def with_joined_headers(table: Table, labels: Labels) -> Table:
    """`table` with headings such as "1a" in place of two rows that have "Question 1" over "a", "b" and "c"."""
    joined: dict[int, Row | None] = {}
    is_top = True
    for index, (upper, lower) in enumerate(pairwise(table.rows)):
        # Among the students' rows, a 1 over an "a" is two answers.
        may_head = is_top or _heads_students(upper.cells[0], lower.cells[0])
        if may_head and index not in joined and (header := _joined(upper, lower, labels)):
            joined |= {index: header, index + 1: None}
        is_top = is_top and not joined and index < HEADER_SEARCH_ROWS and not Header.of(upper, labels).evidence
    rows = (joined.get(index, row) for index, row in enumerate(table.rows))
    return replace(table, rows=tuple(filter(None, rows))) if joined else table


def _heads_students(*cells: str) -> bool:
    return all(role_of(cell) in WHOSE for cell in cells if cell) and any(cells)


def _joined(upper: Row, lower: Row, labels: Labels) -> Row | None:
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    if upper.is_comment or any(role_of(above) in WHOSE and below and not role_of(below) for above, below in pairs):
        return None
    parts = dict(_parts(pairs, labels))
    row = Row(upper.number, tuple(parts.get(column) or _heading(*pair, labels) for column, pair in enumerate(pairs)))
    together, *apart = (Header.of(each, labels).evidence for each in (row, upper, lower))
    return row if parts and together > max(apart) else None


def _heading(above: str, below: str, labels: Labels) -> str:
    """Of "3" over "Slope" the upper counts, and of "Student" over "ID" the lower."""
    if labels.heading(above) and below != above:
        return f"{above} {below}" if role_of(below) else above
    return below or above


def _parts(pairs: list[tuple[str, str]], labels: Labels) -> Iterator[tuple[int, str]]:
    """A question's name stands over the first of its letters, over all of them, or over one in the middle."""
    runs: list[dict[int, str]] = []
    headings: dict[int, str] = {}
    last = ""
    for column, (above, below) in enumerate(pairs):
        question, letter = labels.question(above), None if role_of(below) else _LETTER.fullmatch(below)
        if labels.heading(below) and not below.isdecimal():
            yield column, below
        elif question or letter:
            order = letter[1].lower().rjust(2) if letter else ""
            # "Q1 points" stands over marks, and "Q1 (4 points)" over answers.
            heading = question and question + "{}" + " points" * bool(_MARKS.search(above))
            present = headings.get(len(runs))
            if not runs or (heading != present if heading and present else order <= last):
                runs.append({})
            headings |= {len(runs): heading} if heading else {}
            runs[-1] |= {column: letter[1] + (letter[2] or "")} if letter else {}
            last = order
    for count, heading in headings.items():
        yield from ((column, heading.format(letter)) for column, letter in runs[count - 1].items())
