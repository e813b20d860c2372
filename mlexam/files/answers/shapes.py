"""Telling the shape of an answer file from its content, since Excel saves grids as `.txt` too."""

from dataclasses import replace

from mlexam.files.answers.forms import form_start, has_loose_parts, read_forms
from mlexam.files.answers.grids import read_table
from mlexam.files.answers.header import Header, find_headers, with_joined_headers
from mlexam.files.answers.json_scripts import is_json, read_json
from mlexam.files.answers.labels import Labels
from mlexam.files.answers.moodle_quiz import Report
from mlexam.files.answers.script import Script
from mlexam.files.answers.transposed import count_student_columns, turned_upright
from mlexam.files.headings import role_of
from mlexam.files.tables import (
    HEADER_SEARCH_ROWS,
    Table,
    delimited_table,
    possible_tops,
    split_table,
    stacked,
    tables_or_text,
    visible,
)


def scripts_in(
    data: bytes, source: str, labels: Labels, encoding: str | None, notices: list[str]
) -> list[Script] | None:
    """None if the file has none of the known shapes; empty if it has one but nothing is filled in."""
    tables, text = tables_or_text(data, source, encoding)
    tables = visible(tables or [], notices)
    # On a page, a student may type some answers in a table and the rest around it.
    if text and not any(Report.of(table) or _is_class_table(table, labels) for table in tables):
        return _in_text(text, source, labels, notices)
    found = _in_tables(tables, labels, notices)
    used = [table for table in tables if table.rows]
    if found is None and len(used) == 1 and all(row.filled <= 2 for row in used[0].rows):
        return _in_text(used[0].as_lines(), source, labels, notices)  # a form or CSV that was pasted into a sheet
    return found


def _in_text(text: str, source: str, labels: Labels, notices: list[str]) -> list[Script] | None:
    if is_json(text):
        return read_json(text, source, labels, notices)
    if report := Report.in_text(text, source):
        return report.scripts(notices)
    start = form_start(text, labels)
    # Below a header, a line such as "1a: 0.5" is part of a long cell, whose opening quotation mark is cut off here.
    is_form = start is not None and not _headers(_table(text[:start].replace('"', ""), source, labels), labels)
    for top in possible_tops(text, source):
        # A form with tabs after its colons looks like one student's column.
        if top.delimiter and count_student_columns(top, labels) > is_form:
            return _in_tables([split_table(text, source, top.delimiter)], labels, notices)
    if is_form:
        return read_forms(text, source, labels, notices)
    table = _table(text, source, labels)
    if not _headers(table, labels):
        if has_loose_parts(text, labels):
            return read_forms(text, source, labels, notices)
        if table.is_packed:
            table = _table(table.as_lines(), source, labels)
    return _in_tables([table], labels, notices)


def _table(text: str, source: str, labels: Labels) -> Table:
    def is_heading(cell: str) -> object:
        return labels.heading(cell) or role_of(cell) or (cell[:1].isalpha() and labels.question(cell))

    return delimited_table(text, source, is_heading)


def _headers(table: Table, labels: Labels) -> list[Header]:
    top = replace(table, rows=table.rows[:HEADER_SEARCH_ROWS])
    return find_headers(with_joined_headers(top, labels), labels)


def _is_class_table(table: Table, labels: Labels) -> bool:
    return any(each.owner is not None for each in _headers(table, labels)) or count_student_columns(table, labels) > 1


def _in_tables(tables: list[Table], labels: Labels, notices: list[str]) -> list[Script] | None:
    found, unread = [], []
    for table in tables:
        if report := Report.of(table):
            found.append(report.scripts(notices))
            continue
        is_turned = count_student_columns(table, labels)
        grid = turned_upright(table, labels, notices) if is_turned else stacked(with_joined_headers(table, labels))
        if headers := find_headers(grid, labels):
            found.append(read_table(grid, headers, labels, notices))
        elif any(row.filled > 1 for row in table.rows):
            unread.append(f"{table.source} has no header such as 'student, {labels.examples}', and was not read.")
    if found:
        notices += unread
    return [script for scripts in found for script in scripts] if found else None
