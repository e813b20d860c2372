"""Answers in a table: a row for each student, as in a grid or a Forms export, or a row for each answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from mlexam.errors import MlexamError
from mlexam.files.answers.header import Header
from mlexam.files.answers.labels import Labels
from mlexam.files.answers.script import Draft, Script
from mlexam.files.answers.times import finish
from mlexam.files.headings import Role
from mlexam.files.identity import is_long_code
from mlexam.files.tables import Row, Table, is_shifted


def read_table(table: Table, headers: list[Header], labels: Labels, notices: list[str]) -> list[Script]:
    drafts = []
    for header, rows in zip(headers, _sections(table, headers), strict=True):
        if header.owner is None and not header.lists_answers:
            header = _with_unnamed_ids(table, header, rows, notices)
        _report_columns(table, header, rows, labels, notices)
        if header.lists_answers:
            drafts += _answer_rows(table, header, rows, labels, notices)
        else:
            drafts += _student_rows(table, header, rows, notices)
    return finish(drafts)


def _sections(table: Table, headers: list[Header]) -> list[list[Row]]:
    """The rows under each header."""
    starts = {header.row.number for header in headers}
    sections: list[list[Row]] = []
    for row in table.rows:
        if row.number in starts:
            sections.append([])
        elif sections and not row.is_comment:
            sections[-1].append(row)
    return sections


def _draft(table: Table, header: Header, row: Row, notices: list[str]) -> Draft:
    # A table that names no students is one student's, as a form is.
    draft = Draft(table.source, "" if header.owner is None else table.position(row), notices)
    if header.owner is None and is_long_code(table.sheet):
        draft.note(Role.STUDENT, table.sheet)
    for column, role in header.roles.items():
        draft.note(role, row.cell(column))
    return draft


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
    place, line = table.place(header.row), "row" if table.is_turned else "column"
    unknown = [
        f"'{heading[:60]}'" if heading else f"{column + 1} (no heading)"
        for column, heading in enumerate(header.row.cells)
        if column not in header.parts and column not in header.roles
        if heading or any(row.cell(column) for row in rows)
    ]
    if unknown:
        notices.append(
            f"{place}: unknown {line}{'s' * (len(unknown) > 1)} {', '.join(unknown)} not read. "
            f"A heading for answers starts with a part of this exam ({labels.examples})."
        )
    for label, count in Counter(header.parts.values()).items():
        if count > 1:
            notices.append(f"{place}: {count} {line}s are headed {label}. The last one that is filled in counts.")


def _student_rows(table: Table, header: Header, rows: list[Row], notices: list[str]) -> list[Draft]:
    drafts = []
    is_ragged = len({len(row.cells) for row in rows}) > 1
    for row in rows:
        draft = _draft(table, header, row, notices)
        if is_shifted(row, len(header.row.cells), is_ragged and table.delimiter == ","):
            draft.report(
                f"the row of '{draft.script(None).student}' has {len(row.cells)} cells and the header "
                f"{len(header.row.cells)}, so it was not marked. Put quotation marks around answers that hold a "
                f"'{table.delimiter}', such as decimal commas or lists."
            )
            continue
        report_split_answer(table, row, row.cells[min(header.parts) :], notices)
        for column, label in header.parts.items():
            draft.answer(label, row.cell(column))
        drafts.append(draft)
    return drafts


def report_split_answer(table: Table, row: Row, cells: Sequence[str], notices: list[str]) -> None:
    """A row that leaves out its last cells can hide an unquoted comma within the header's width."""
    if table.delimiter != ",":
        return
    for first, second in pairwise(cells):
        is_decimal = first in ("0", "-0") and len(second) > 2 and second.isdecimal() and "." not in "".join(cells)
        if is_decimal or (first.startswith(tuple("([{")) and not any(bracket in first for bracket in ")]},")):
            notices.append(
                f"{table.place(row)}: '{first[:30]},{second[:30]}' was read as two cells. "
                "If it is one answer, put quotation marks around it."
            )
            return


def _answer_rows(table: Table, header: Header, rows: list[Row], labels: Labels, notices: list[str]) -> list[Draft]:
    naming = [column for column, role in header.roles.items() if role is Role.PART]
    # Beside an answer, a result is its mark.
    answers = (column for column, role in header.roles.items() if role is Role.ANSWER)
    answer = min(answers, key=lambda column: "result" in header.row.cell(column).casefold())
    width = len(header.row.cells)
    drafts: dict[tuple[str, ...], Draft] = {}
    unknown: dict[str, Row] = {}
    whose = [column for column in (header.owner, header.column(Role.ATTEMPT)) if column is not None]
    for row in _filled_down(rows, [*whose, *naming[:-1]], naming, header.owner):
        named = [row.cell(column) for column in naming]
        label = _label(named, labels)
        typed = row.cell(answer)
        if any(row.cells[width:]):
            if answer != width - 1:
                notices.append(
                    f"{table.place(row)} has more cells than the header, and was not read. Quote the answer."
                )
                continue
            typed = (table.delimiter or "").join(row.cells[answer:]).rstrip(table.delimiter)
        else:
            report_split_answer(table, row, row.cells[answer:width], notices)
        if label is None:
            if typed:
                unknown.setdefault(" ".join(named), row)
            continue
        key = tuple(row.cell(column) for column in whose)
        if key not in drafts:
            drafts[key] = _draft(table, header, row, notices)
        drafts[key].answer(label, typed)
    notices += (
        f"{table.place(row)}: '{written[:60]}' is not a part of this exam ({labels.examples}). Its rows were not read."
        for written, row in unknown.items()
    )
    return list(drafts.values())


def _filled_down(rows: list[Row], columns: list[int], naming: list[int], owner: int | None) -> list[Row]:
    """An id or a question's number may be written only in the first of its rows.

    That is taken to be so if no row repeats the one above it, no id stands twice, and no part is then answered twice.
    """
    filled = rows
    for column in columns:
        cells = [row.cell(column) for row in rows]
        neighbours = pairwise(sorted(cells) if column == owner else cells)
        if not all(cells) and not any(above and above == below for above, below in neighbours):
            carried: Iterable[str] = accumulate(cells, lambda above, cell: cell or above)
            filled = [
                Row(row.number, (*row.cells[:column], cell, *row.cells[column + 1 :])) if row.cells[column:] else row
                for row, cell in zip(filled, carried, strict=True)
            ]
    answered = [tuple(map(row.cell, (*columns, *naming))) for row in filled if row.cell(naming[-1])]
    return filled if len(set(answered)) == len(answered) else rows


def _label(cells: list[str], labels: Labels) -> str | None:
    """The question and the part may have a column each, as "1" and "a" or as "1" and "1a"."""
    if len(cells) == 1:
        return labels.heading(cells[0])
    return labels.exactly(" ".join(cells)) or next((cell.lower() for cell in cells if cell.lower() in labels.all), None)
