"""Finding each marked student in a table that a learning platform exported."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.headings import Role, role_of
from mlexam.files.identity import Directory, as_identifier, is_e_notation, is_email
from mlexam.files.roster_layout import Layout
from mlexam.files.tables import Row, read_tables, visible

# "Participant 4711", with the word translated.
_PARTICIPANT = re.compile(r"(\D{2,})(\d+)")


def read_export(path: Path | str, encoding: str | None, notices: list[str]) -> Layout:
    for table in visible(read_tables(path, encoding, role_of), notices):
        layout = Layout.of(table)
        if layout.header and layout.rows:
            return layout
    raise MlexamError(f"{path} is not an export of your course: it needs a header, and a row for each student.")


def rows_of_students(
    layout: Layout, students: Collection[str], aliases: Mapping[str, Iterable[str]], notices: list[str]
) -> dict[str, Row]:
    """The one row of each of `students`. `aliases` may cover the whole class, so that no absentee's row is taken.

    Names alone never count: a mark must not go to a namesake.
    """
    directory = Directory(dict.fromkeys(students, ()) | dict(aliases))
    columns = layout.with_role(Role.STUDENT_ID, Role.LOGIN, Role.EMAIL, Role.ID, Role.CANVAS_ID)
    columns += (column for column in layout.columns if column.role is None and column.mostly(is_email))
    claims: dict[str, dict[Row, list[bool]]] = defaultdict(dict)
    # A table without any identifier may be the very class list whose names are the ids.
    groups = [[column] for column in columns] or [layout.id_columns()]
    for row in layout.rows:
        matches = [directory.find(as_identifier(row.joined(group), group[0].role, row.cells[0])) for group in groups]
        sure = [None if match.repaired or match.by_name else match.student for match in matches]
        # Only the most telling column may have lost its zeros: the others merely resemble a student number.
        if student := next(filter(None, sure), matches[0].student if matches[0].repaired else None):
            claims[student][row] = [each == student for each in sure]
    rows = {}
    for student in filter(claims.__contains__, students):
        best, *rivals = sorted(claims[student], key=claims[student].__getitem__, reverse=True)
        if not rivals or claims[student][rivals[0]] != claims[student][best]:
            rows[student] = best
            match = directory.find(id := best.joined(groups[0]))
            if is_e_notation(id) or (match.repaired and match.student == student):
                notices.append(
                    f"{layout.table.place(best)}: a spreadsheet has altered the id '{id}', so the import may not find "
                    "this student. Export the file again, and use it without saving it."
                )
    missing = [student for student in students if student not in rows]
    if missing and not rows:
        raise MlexamError(
            f"{layout.table.source} lists none of the marked students, such as '{missing[0]}'. "
            "Export it from this course, with the ids or e-mail addresses that the roster has."
        )
    for problem, concerned in (("no row", False), ("several rows", True)):
        if listed := ", ".join(student for student in missing if (student in claims) == concerned):
            notices.append(f"{layout.table.source} has {problem} for {listed}. Deal with those students by hand.")
    return rows


def participant_numbers(
    worksheet: Path | str, students: Collection[str], aliases: Mapping[str, Iterable[str]], notices: list[str]
) -> dict[str, str]:
    """Each student's number in one Moodle assignment, from the first column of its grading worksheet."""
    layout = read_export(worksheet, None, notices)
    found = {row: _PARTICIPANT.fullmatch(row.cells[0]) for row in layout.rows}
    words = {match and match[1] for match in found.values()}
    word = words.pop()
    # In a class list, "stu101" has the same shape.
    is_class_list = word and not word[-1].isspace() and any(row.cells[0] in students for row in found)
    if words or not word or is_class_list:
        raise MlexamError(
            f"{worksheet} is not a grading worksheet, whose rows start with 'Participant 123'. In the Moodle "
            "assignment, turn on 'Offline grading worksheet' and 'Feedback files', then download the worksheet."
        )
    rows = rows_of_students(layout, students, aliases, notices)
    return {student: row.cells[0].removeprefix(word) for student, row in rows.items()}
