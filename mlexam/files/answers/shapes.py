"""Telling the shape of an answer file from its content, since Excel saves grids as `.txt` too."""

from mlexam.files.answers.forms import form_start, has_loose_parts, read_forms
from mlexam.files.answers.grids import read_table
from mlexam.files.answers.header import find_headers
from mlexam.files.answers.html_text import is_html, text_of_html
from mlexam.files.answers.json_scripts import is_json, read_json
from mlexam.files.answers.labels import Labels
from mlexam.files.answers.moodle_quiz import (
    find_quiz_header,
    is_response_heading,
    read_quiz,
    report_in_html,
    starts_as_report,
)
from mlexam.files.answers.script import Script
from mlexam.files.headings import role_of
from mlexam.files.tables import Table, delimited_table, plain_text, workbook_tables
from mlexam.files.workbooks import is_workbook


def scripts_in(
    data: bytes, source: str, labels: Labels, encoding: str | None, notices: list[str]
) -> list[Script] | None:
    """None if the file has none of the known shapes; empty if it has one but nothing is filled in."""
    if is_workbook(data):
        return _in_tables(workbook_tables(data, source), labels, notices)
    text = plain_text(data, source, encoding)
    if is_json(text):
        return read_json(text, source, labels, notices)
    if is_html(text):
        if report := report_in_html(text, source):
            return _in_tables([report], labels, notices)
        text = text_of_html(text)
    start = form_start(text, labels)
    # Below a header, a line such as "1a: 0.5" is part of a long cell, whose opening quotation mark is cut off here.
    if start is not None and not _has_header(_table(text[:start].replace('"', ""), source, labels), labels):
        return read_forms(text, source, labels, notices)
    table = _table(text, source, labels)
    if not _has_header(table, labels) and has_loose_parts(text, labels):
        return read_forms(text, source, labels, notices)
    return _in_tables([table], labels, notices)


def _table(text: str, source: str, labels: Labels) -> Table:
    if starts_as_report(text):  # Split at its semicolons, `part 1: ...; part 2: ...` would look like a row of headings.
        return delimited_table(text, source, is_response_heading)
    return delimited_table(text, source, lambda cell: labels.heading(cell) or role_of(cell))


def _has_header(table: Table, labels: Labels) -> bool:
    return bool(find_quiz_header(table) or find_headers(table, labels))


def _in_tables(tables: list[Table], labels: Labels, notices: list[str]) -> list[Script] | None:
    found, unread = [], []
    for table in tables:
        if quiz_header := find_quiz_header(table):
            found.append(read_quiz(table, quiz_header, notices))
        elif headers := find_headers(table, labels):
            found.append(read_table(table, headers, labels, notices))
        elif any(row.filled > 1 for row in table.rows):
            unread.append(f"{table.source} has no header such as 'student, {labels.examples}', and was not read.")
    if found:
        notices += unread
    return [script for scripts in found for script in scripts] if found else None
