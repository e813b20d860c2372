"""Moodle's quiz Responses report, read by its structure, since its headings, states and months are translated.

A row is an attempt: last name, first name, identity fields, state, started, completed, duration, grade. Then each
question has its text, which holds the code of a variant, and the whole response in the next cell.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from mlexam.errors import MlexamError
from mlexam.files.answers.script import Draft, Script
from mlexam.files.answers.times import finish
from mlexam.files.headings import IDENTIFYING, WHOSE, Role, roles_of
from mlexam.files.identity import is_code, is_email
from mlexam.files.tables import DELIMITERS, Column, Row, Table, columns_of, split_table

CODE = re.compile(r"\b[0-9A-F]{4}-[0-9A-F]{4}-[0-9A-F]{4}\b")
NOTHING = ("", "-")
WHAT_TO_TICK = "Download Moodle's Responses report with both 'question text' and 'response' ticked."

_WANTED = (*WHOSE, Role.FINISHED)
_GRADE = re.compile(r"/ ?\d+([.,]\d+)?$")
_FIRST_FIELD = re.compile(r"([^\d:;]{0,20})1([^\d:;]{0,20}[:：])")


@dataclass(frozen=True)
class Report:
    table: Table
    header: Row
    columns: list[Column]
    first_question: int

    @classmethod
    def of(cls, table: Table) -> "Report | None":
        first = next((row for row in table.rows if any(map(_is_question, row.cells[1:]))), None)
        above = [row for row in table.rows if first and row.number < first.number]
        if not above:
            return None
        header = max(above, key=lambda row: row.filled)
        columns = columns_of(header, table.below(header))
        coded = [column.index for column in columns[1:] if column.heading and any(map(_is_question, column.values))]
        return cls(table, header, columns, coded[0]) if coded else None

    @classmethod
    def in_text(cls, text: str, source: str) -> "Report | None":
        """Only the start tells the delimiter, since a response such as `part 1: 5; part 2: 3` is full of them."""
        with suppress(MlexamError):
            if code := CODE.search(text):
                return cls.of(split_table(text, source, max(DELIMITERS, key=text[: min(code.start(), 500)].count)))
        return None

    def scripts(self, notices: list[str]) -> list[Script]:
        questions = self._questions()
        grade = next((column.index for column in self.columns[: questions[0]] if _GRADE.search(column.heading)), None)
        end = grade or questions[0]
        roles = self._roles(end)
        drafts = []
        for row in self.table.below(self.header):
            draft = Draft(self.table.source, f"row {row.number}", notices)
            for column, role in roles.items():
                draft.note(role, row.cell(column))
            asked = tuple((row.cell(column), row.cell(column + 1)) for column in questions)
            if all(text in NOTHING for text, _ in asked):
                continue
            # Until it is submitted, an attempt has no time of completion and no duration.
            if "-" in row.cells[max(end - 3, 0) : end]:
                draft.report(f"the attempt of '{draft.script(None).student}' was never submitted, and was not marked.")
            else:
                drafts.append(replace(draft, quiz_responses=asked))
        return finish(drafts)

    def _questions(self) -> list[int]:
        """The columns that hold codes, and those of other questions, whose headings have the same word."""
        question, response = (_words(self.header.cell(self.first_question + step)) for step in (0, 1))
        found: list[int] = []
        for column in self.columns[1:]:
            is_headed_alike = bool(question - response) and all(word in column.heading for word in question - response)
            if column.index - 1 not in found and (is_headed_alike or any(map(_is_question, column.values))):
                found.append(column.index)
        if (
            not response
            or response >= {"Right", "answer"}
            or self.columns[self.first_question + 1].mostly(_is_question)
        ):
            raise MlexamError(f"{self.table.source} has the questions, but not the responses. {WHAT_TO_TICK}")
        return found

    def _roles(self, end: int) -> dict[int, Role]:
        """Where a heading is unknown, its place tells. The ID number, or else the user name, is before the address."""
        known = {column: role for column, role in enumerate(roles_of(self.header.cells[:end])) if role}
        by_place = {} if Role.FINISHED in known.values() else {end - 2: Role.FINISHED}
        if not any(known.get(column) in IDENTIFYING for column in (0, 1)):
            by_place |= {0: Role.LAST_NAME, 1: Role.FIRST_NAME}
        fields = self.columns[2 : max(end - 4, 0)]
        address = next((column.index for column in fields if column.mostly(is_email)), None)
        if address:
            by_place = {address - 2: Role.LOGIN, address - 1: Role.STUDENT_ID, address: Role.EMAIL} | by_place
        elif fields and fields[0].mostly(is_code):
            by_place[2] = Role.STUDENT_ID
        return {column: role for column, role in (by_place | known).items() if role in _WANTED and column >= 0}


def _is_question(cell: str) -> bool:
    """A code alone could be a student number."""
    return bool(CODE.search(cell)) and " " in cell


def _words(heading: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", heading))


def cloze_fields(cell: str) -> tuple[str, ...]:
    """Split `part 1: 0.5; part 2: 1; 2`. Responses are not escaped, so only the next number in turn ends one."""
    first = _FIRST_FIELD.match(cell)
    if not first:
        return ()
    fields: list[str] = []
    start = first.end()
    for marker in re.finditer(rf"; ?{re.escape(first[1])}(\d{{1,3}}){re.escape(first[2])}", cell):
        if int(marker[1]) == len(fields) + 2:
            fields.append(cell[start : marker.start()])
            start = marker.end()
    return tuple(map(str.strip, (*fields, cell[start:])))
