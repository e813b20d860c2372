"""Finding the header of a table of answers, and what each of its columns holds."""

import re
from dataclasses import dataclass

from mlexam.files.answers.labels import Labels
from mlexam.files.headings import IDENTIFYING, NAMING, Role, named_role, roles_of
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table

# The columns that Google and Microsoft Forms add beside each question of a quiz.
_MARKING = re.compile(
    r"^(points|feedback|punkte|puntos|comentarios) [-–] |\[(score|feedback|punktzahl|puntuación|comentarios)\]$",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(r"(?=.*[a-zA-Z])[^:=]+")
_ABOUT_A_PART = re.compile(r"[\W_]*(points?|marks?|score|feedback|comments?|status|key)\W*", re.IGNORECASE)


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
        return self.column(*IDENTIFYING, *NAMING)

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
