"""Moodle's quiz Responses report: a row for each attempt, and a whole cloze question in one cell."""

import re
from dataclasses import replace

from bs4 import BeautifulSoup

from mlexam.errors import MlexamError
from mlexam.files.answers.script import Draft, Script
from mlexam.files.answers.times import times_of
from mlexam.files.headings import IDENTIFYING, NAMING, Role, role_of, squeezed
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table

_HEADER_CHARACTERS = 1000
_HTML_HEADING = re.compile(r"<th>([^<]*)</th>")
_NUMBERED = re.compile(r"(\D{2,40}?)[\s_]?(\d{1,3})")
# The word for "part" follows the language of whoever exported the report.
_FIRST_FIELD = re.compile(r"([^\d:;]{1,20})1 ?:")
_QUESTION = {"question", "frage", "pregunta", "domanda", "vraag", "questao"}
_RESPONSE = {"response", "antwort", "reponse", "respuesta", "risposta", "antwoord", "resposta"}
_UNFINISHED = {"inprogress", "overdue", "neversubmitted", "inbearbeitung", "nieabgegeben", "encours", "encurso"}


def starts_as_report(text: str) -> bool:
    return any(map(is_response_heading, re.split(r'[,;|"\t\n]', text[:_HEADER_CHARACTERS])))


def is_response_heading(cell: str) -> bool:
    found = _NUMBERED.fullmatch(cell)
    return bool(found and squeezed(found[1]) in _RESPONSE)


def report_in_html(html: str, source: str) -> Table | None:
    """The report as an HTML table, the only download from which Moodle does not strip what follows a `<`."""
    if not any(map(is_response_heading, _HTML_HEADING.findall(html))):
        return None
    rows = BeautifulSoup(html, "html.parser").find_all("tr")
    cells = (tuple(cell.get_text().strip() for cell in row.find_all(["th", "td"])) for row in rows)
    return Table(source, tuple(Row(number, row) for number, row in enumerate(cells, 1) if any(row)))


def find_quiz_header(table: Table) -> Row | None:
    for row in table.rows[:HEADER_SEARCH_ROWS]:
        if _numbered(row, _RESPONSE) and (_numbered(row, _QUESTION) or Role.STATE in map(role_of, row.cells)):
            return row
    return None


def read_quiz(table: Table, header: Row, notices: list[str]) -> list[Script]:
    questions, responses = _numbered(header, _QUESTION), _numbered(header, _RESPONSE)
    if responses.keys() - questions.keys():
        raise MlexamError(
            f"{table.source} is a Moodle Responses report without the text of the questions, which tells each "
            "student's variant. Tick 'question text' under the display options, and download it again."
        )
    roles = {column: role for column, heading in enumerate(header.cells) if (role := role_of(heading))}
    drafts, given = [], []
    for row in table.below(header):
        draft = Draft(table.source, f"row {row.number}", notices)
        for column, role in roles.items():
            draft.note(role, row.cell(column))
        asked = [(row.cell(questions[number]), row.cell(column)) for number, column in responses.items()]
        if _UNFINISHED.intersection(map(squeezed, draft.values(Role.STATE))):
            who = draft.values(*IDENTIFYING, *NAMING)[:1]
            draft.report(f"the attempt of '{''.join(who)}' was never submitted, and was not marked.")
        elif any(text not in ("", "-") for text, _ in asked):
            drafts.append(draft)
            given.append(tuple(asked))
    return [
        replace(draft.script(time), quiz_responses=asked)
        for draft, time, asked in zip(drafts, times_of(drafts), given, strict=True)
    ]


def _numbered(header: Row, words: set[str]) -> dict[int, int]:
    """The column of each of "Response 1", "Response 2" and so on, by its number."""
    headings = ((_NUMBERED.fullmatch(heading), column) for column, heading in enumerate(header.cells))
    return {int(found[2]): column for found, column in headings if found and squeezed(found[1]) in words}


def cloze_fields(cell: str) -> tuple[str, ...]:
    """Split `part 1: 0.5; part 2: 1; 2`. Responses are not escaped, so only the next number in turn ends one."""
    first = _FIRST_FIELD.match(cell)
    if not first:
        return ()
    fields: list[str] = []
    start = first.end()
    for marker in re.finditer(rf"; ?{re.escape(first[1])}(\d{{1,3}}) ?:", cell):
        if int(marker[1]) == len(fields) + 2:
            fields.append(cell[start : marker.start()])
            start = marker.end()
    return tuple(map(str.strip, (*fields, cell[start:])))
