"""Answers in a table: a row for each student, as in a grid or a Forms export, or a row for each answer."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from mlexam.errors import MlexamError
from mlexam.files.answers.labels import Labels
from mlexam.files.answers.script import Draft, Script
from mlexam.files.answers.times import finish
from mlexam.files.headings import IDENTIFYING, NAMING, Role, role_of
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table

# The columns that Google and Microsoft Forms add beside each question of a quiz.
_MARKING = re.compile(
    r"^(points|feedback|punkte|puntos|comentarios) [-–] |\[(score|feedback|punktzahl|puntuación|comentarios)\]$",
    re.IGNORECASE,
)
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
        for column, heading in enumerate(row.cells):
            mention, label = labels.mention(heading), labels.heading(heading)
            if _MARKING.search(heading) or (mention and label and _ABOUT_A_PART.fullmatch(mention.rest)):
                roles[column] = Role.OTHER
            elif label:
                # Beside "1a", a column "1a working" is something else.
                if label not in exact or labels.exactly(heading):
                    parts[column] = label
            elif role := role_of(heading):
                roles[column] = role
        if roles.get(0) is Role.ID and Role.STARTED in roles.values():
            roles[0] = Role.OTHER  # Microsoft Forms numbers its rows
        return cls(row, parts, roles)

    def column(self, *roles: Role) -> int | None:
        return next((column for role in roles for column, held in self.roles.items() if held is role), None)

    @property
    def lists_answers(self) -> bool:
        """Whether each row holds one answer."""
        return not self.parts and None not in (self.column(Role.PART), self.column(Role.ANSWER))

    @property
    def evidence(self) -> int:
        """How sure it is that this is a header. Bare numbers alone are as likely to be answers."""
        identified = self.column(*IDENTIFYING, *NAMING) is not None
        if self.lists_answers:
            return 2 + identified
        if not identified and all(self.row.cells[column].isdecimal() for column in self.parts):
            return 0
        return len(self.parts) + identified if self.parts and self.row.filled > 1 else 0

    def draft(self, table: Table, row: Row, notices: list[str]) -> Draft:
        draft = Draft(table.source, f"row {row.number}", notices)
        for column, role in self.roles.items():
            draft.note(role, row.cell(column))
        return draft


def find_header(table: Table, labels: Labels) -> Header | None:
    candidates = (Header.of(row, labels) for row in table.rows[:HEADER_SEARCH_ROWS])
    best = max(candidates, key=lambda header: header.evidence, default=None)
    return best if best and best.evidence else None


def read_table(table: Table, header: Header, labels: Labels, notices: list[str]) -> list[Script]:
    rows = table.below(header.row)
    if header.column(*IDENTIFYING, *NAMING) is None and not header.lists_answers:
        header = _with_unnamed_ids(table, header, rows, notices)
    _report_columns(table, header, rows, labels, notices)
    read = _answer_rows if header.lists_answers else _student_rows
    scripts = finish(read(table, header, rows, labels, notices))
    if header.column(*IDENTIFYING, *NAMING) is not None:
        notices += (
            f"{script.where} has answers but no student id, and was not marked. Fill in the id."
            for script in scripts
            if not script.student
        )
    return scripts


def _with_unnamed_ids(table: Table, header: Header, rows: list[Row], notices: list[str]) -> Header:
    """Where no heading says whose answers these are, the one column before them that could is taken."""
    columns = [
        column
        for column in range(min(header.parts))
        if column not in header.roles and any(row.cell(column) for row in rows)
    ]
    if len(columns) == 1:
        title = header.row.cells[columns[0]] or f"column {columns[0] + 1}"
        notices.append(f"{table.source}: no column is headed 'student', so the ids were taken from '{title}'.")
        return Header(header.row, header.parts, header.roles | {columns[0]: Role.STUDENT})
    if len(rows) > 1:
        raise MlexamError(f"{table.place(header.row)}: no column says whose answers these are. Head one 'student'.")
    return header


def _report_columns(table: Table, header: Header, rows: list[Row], labels: Labels, notices: list[str]) -> None:
    place = table.place(header.row)
    unknown = [
        f"'{heading[:60]}'" if heading else f"{column + 1} (no heading)"
        for column, heading in enumerate(header.row.cells)
        if column not in header.parts and column not in header.roles
        if heading or any(row.cell(column) for row in rows)
    ]
    if unknown:
        notices.append(
            f"{place}: unknown column{'s' * (len(unknown) > 1)} {', '.join(unknown)} not read. "
            f"A heading for answers starts with a part of this exam ({labels.examples})."
        )
    for label, count in Counter(header.parts.values()).items():
        if count > 1:
            notices.append(f"{place}: {count} columns are headed {label}. The last one that is filled in counts.")


def _student_rows(table: Table, header: Header, rows: list[Row], labels: Labels, notices: list[str]) -> list[Draft]:
    drafts = []
    is_ragged = len({len(row.cells) for row in rows}) > 1
    for row in rows:
        draft = header.draft(table, row, notices)
        if _is_shifted(row, len(header.row.cells), is_ragged and table.delimiter == ","):
            draft.report(
                f"the row of '{draft.script(None).student}' has {len(row.cells)} cells and the header "
                f"{len(header.row.cells)}, so it was not marked. Put quotation marks around answers that hold a "
                f"'{table.delimiter}', such as decimal commas or lists."
            )
            continue
        for column, label in header.parts.items():
            draft.answer(label, row.cell(column))
        drafts.append(draft)
    return drafts


def _is_shifted(row: Row, width: int, may_split_numbers: bool) -> bool:
    surplus = row.cells[width:]
    if any(surplus):
        return True
    # Empty cells past the end are harmless, unless a decimal comma has pushed them there.
    return bool(surplus and may_split_numbers) and any(
        whole.lstrip("-").isdecimal() and decimals.isdecimal() for whole, decimals in pairwise(row.cells[1:])
    )


def _answer_rows(table: Table, header: Header, rows: list[Row], labels: Labels, notices: list[str]) -> list[Draft]:
    part, answer = header.column(Role.PART) or 0, header.column(Role.ANSWER) or 0
    width = len(header.row.cells)
    drafts: dict[tuple[str, ...], Draft] = {}
    unknown: dict[str, Row] = {}
    whose = [
        column for column in (header.column(*IDENTIFYING, *NAMING), header.column(Role.ATTEMPT)) if column is not None
    ]
    for row in rows:
        written = row.cell(part)
        # The question and the part may have a column each.
        joined = "".join(row.cell(column) for column, role in header.roles.items() if role is Role.PART)
        label = labels.exactly(joined) or labels.heading(written)
        typed = row.cell(answer)
        if any(row.cells[width:]):
            if answer != width - 1:
                notices.append(
                    f"{table.place(row)} has more cells than the header, and was not read. Quote the answer."
                )
                continue
            typed = (table.delimiter or "").join(row.cells[answer:]).rstrip(table.delimiter)
        if label is None:
            if typed:
                unknown.setdefault(written, row)
            continue
        key = tuple(row.cell(column) for column in whose)
        if key not in drafts:
            drafts[key] = header.draft(table, row, notices)
        drafts[key].answer(label, typed)
    notices += (
        f"{table.place(row)}: '{written[:60]}' is not a part of this exam ({labels.examples}). Its rows were not read."
        for written, row in unknown.items()
    )
    return list(drafts.values())
