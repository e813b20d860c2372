"""A header in two rows, with "Question 1" over "a", "b" and "c"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest

from mlexam.files.answers.header import Header
from mlexam.files.answers.labels import Labels
from mlexam.files.headings import IDENTIFYING, NAMING, role_of
from mlexam.files.tables import HEADER_SEARCH_ROWS, Row, Table

_WHOSE = (*IDENTIFYING, *NAMING)
_LETTER = re.compile(r"(?:part ?)?[(\[]?([a-z]{1,2})((?:[)\].:]| [-–(\[]).*)?", re.IGNORECASE | re.DOTALL)
_MARKS = re.compile(r"^\D*\d+\W*(?:points?|pts|marks?|scores?|grades?)\W*$", re.IGNORECASE)


def with_joined_headers(table: Table, labels: Labels) -> Table:
    """`table` with one row, of headings such as "1a", in place of each such pair."""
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
    return all(role_of(cell) in _WHOSE for cell in cells if cell) and any(cells)


def _joined(upper: Row, lower: Row, labels: Labels) -> Row | None:
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    if upper.is_comment or any(role_of(above) in _WHOSE and below and not role_of(below) for above, below in pairs):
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
    questions: dict[int, str] = {}
    roles: dict[int, str] = {}
    last = ""
    for column, (above, below) in enumerate(pairs):
        question, letter = labels.question(above), None if role_of(below) else _LETTER.fullmatch(below)
        if labels.heading(below) and not below.isdecimal():
            yield column, below
        elif question or letter:
            order = letter[1].lower().rjust(2) if letter else ""
            is_other = question and question != questions.get(len(runs), question)
            if (
                not runs
                or is_other
                or (_MARKS.search(above) and len(runs) not in roles)
                or (order <= last and question != questions.get(len(runs), ""))
            ):
                runs.append({})
            if question:
                questions[len(runs)] = question
                # "Q1 points" stands over marks, and "Q1 (4 points)" over answers.
                if _MARKS.search(above):
                    roles[len(runs)] = " points"
            if letter:
                runs[-1][column] = letter[1] + (letter[2] or "")
            last = order
    for count, run in enumerate(runs, 1):
        if count in questions:
            yield from ((column, questions[count] + letter + roles.get(count, "")) for column, letter in run.items())
