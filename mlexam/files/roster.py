"""Class lists, as learning platforms export them and as people type them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.headings import IDENTIFYING, NAMING, STAFF, Role, squeezed, words
from mlexam.files.identity import E_NOTATION_REMEDY, is_code, is_e_notation, is_email, without_text_mark
from mlexam.files.roster_layout import Layout
from mlexam.files.roster_text import class_tables
from mlexam.files.tables import Column, Row, Table

MAX_STUDENTS = 100_000
MAX_ID_LENGTH = 200

_SUMMARY = re.compile(r"(grand )?(total|sum|count|average|mean|summe|gesamt|anzahl|mittelwert|end)( .*)?")
_TEST_STUDENTS = {"studenttest", "teststudent"}
# What Windows-1252 shows for letters of other code pages: a symbol, a capital within a word, or only accents.
_MISREAD_LETTER = re.compile("[¡-©«¬®-³µ¶¸¹¼-¿×÷†‡•…‰‹›™ƒˆ˜€‚]|[a-z][À-ÞŠŽŒŸ]|[A-Z][ŠŽŒŸ][a-z]|[À-ÿ]{4}")
_LEFT = re.compile(
    r"(withdr(awn?|ew|awal)|drop(ped)?|inactive|suspended|cancell?ed|unenroll?ed|not enroll?ed|deregistered"
    r"|abgemeldet|exmatrikuliert|désinscrite?|baja)( |$)",
    re.IGNORECASE,
)
_NO_ID = {"-", "–", "?", "n/a", "#n/a", "none", "null", "nan", "tbd", "#ref!", "#value!"}


@dataclass(frozen=True)
class Student:
    """`aliases` are what else a file may call this student: e-mail address, user name, Canvas's id, the name."""

    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Roster:
    """`summary` is a sentence that says which columns were taken."""

    students: tuple[Student, ...]
    notices: tuple[str, ...]
    summary: str


def read_roster(
    path: Path | str,
    id_column: str | None = None,
    name_columns: Sequence[str] | None = None,
    encoding: str | None = None,
) -> Roster:
    """Columns are chosen by heading or by number from 1, and found by heading or content otherwise."""
    chosen = [heading for heading in (id_column, *(name_columns or ())) if heading]
    notices: list[str] = []
    layout = _class_sheet(class_tables(path, encoding, notices), chosen, str(path), notices)
    source = layout.table.source
    ids = [layout.named(id_column)] if id_column else layout.id_columns()
    names = [layout.named(heading) for heading in name_columns] if name_columns else layout.name_columns(ids)
    students = _students(layout, ids, names, notices)
    if not students:
        raise MlexamError(f"{source} has no student ids in {_titles(ids)}. Choose with --id-column.")
    if layout.header is None:
        notices.append(f"{source} has no header, so row {layout.rows[0].number} is the first student.")
    if ids[0].heading and sum(squeezed(column.heading) == squeezed(ids[0].heading) for column in layout.columns) > 1:
        notices.append(
            f"{source}: several columns are headed {_titles(ids)}, and only one was read. "
            "If the others list students too, put them all in one."
        )
    if not name_columns and [column.role for column in names] in ([Role.FIRST_NAME], [Role.LAST_NAME]):
        notices.append(f"{source}: names are from {_titles(names)} alone. For whole ones, give --name-column twice.")
    notices += (*_leavers(students, [*ids, *names], source), *_damage(students, source))
    naming = f"names from {_titles(names)}" if names else "no names"
    count = f"{len(students)} student{'s' * (len(students) != 1)}"
    return Roster(tuple(students), tuple(notices), f"{source}: {count}, ids from {_titles(ids)}, {naming}.")


def _titles(columns: list[Column]) -> str:
    return " and ".join(f"'{column.title}'" for column in columns)


def _class_sheet(tables: list[Table], chosen: list[str], source: str, notices: list[str]) -> Layout:
    """The sheet that is most like a class list, and a notice for each other one that could be."""
    layouts = [layout for table in tables if (layout := Layout.of(table, chosen)).rows]
    if not layouts:
        raise MlexamError(f"{source} lists no students. It needs a row for each, with a column of ids.")
    if any(len(layout.rows) > MAX_STUDENTS for layout in layouts):
        raise MlexamError(f"{source} lists more than {MAX_STUDENTS:,} students. Split the class.")
    headed = [layout for layout in layouts if layout.with_role(*IDENTIFYING)]
    taken = max(headed or layouts, key=lambda layout: (bool(layout.with_role(*NAMING)), len(layout.rows)))
    notices += (
        f"{layout.table.source} also looks like a class list, and was not read. Put all students on one sheet."
        for layout in headed
        if layout is not taken
    )
    return taken


def _students(layout: Layout, id_columns: list[Column], names: list[Column], notices: list[str]) -> list[Student]:
    ids = id_columns[0]
    aliases = [
        column
        for column in layout.columns
        if column not in (ids, *names) or column.role is Role.CANVAS_ID
        if column.role in IDENTIFYING or column.mostly(is_email)
    ]
    enrolments = layout.with_role(Role.ENROLMENT)
    coded = ids.mostly(is_code) or ids.mostly(is_email)
    found: dict[str, tuple[Row, Student]] = {}
    for row in layout.rows:
        if _is_platform_row(row):
            continue
        place = layout.table.place(row)
        name = row.joined(names)
        others = filter(None, (*(row.cell(column.index) for column in aliases), name))
        cells = {column.title: row.cell(column.index) for column in layout.columns if column.heading or column.values}
        student = Student(_id(row.joined(id_columns), place), name, tuple(dict.fromkeys(others)), cells)
        if reason := _why_left_out(student, row.joined(enrolments), ids, coded, bool(names)):
            shown = ", ".join(filter(None, row.cells))[:80]
            notices.append(f"{place} ({shown}) was left out: {reason}")
            continue
        student = _with_whole_name(student, row, layout, ids, names)
        first_row, first = found.setdefault(student.id.casefold(), (row, student))
        if first is student:
            continue
        if (first.id, first.name) != (student.id, student.name):
            raise MlexamError(
                f"{place}: the id '{student.id}' is a duplicate of '{first.id}' in row {first_row.number}. "
                "Give each student an id that differs by more than letter case, or choose with --id-column."
            )
        notices.append(f"{place}: '{student.id}' is a duplicate of row {first_row.number}, and is counted once.")
    return [student for _, student in found.values()]


def _id(cell: str, place: str) -> str:
    if is_e_notation(cell):
        raise MlexamError(f"{place}: '{cell}' {E_NOTATION_REMEDY}")
    if len(cell) > MAX_ID_LENGTH:
        raise MlexamError(f"{place}: the id is longer than {MAX_ID_LENGTH} characters. Choose with --id-column.")
    return re.sub(r"^(\d+)[.,]0$", r"\1", without_text_mark(cell))


def _is_platform_row(row: Row) -> bool:
    """Whether `row` is one of Canvas's rows of settings, or the test student of Canvas or Blackboard."""
    filled = [cell.casefold() for cell in row.cells if cell]
    if filled[0] in ("manual posting", "muted") or "points possible" in filled or "student, test" in filled:
        return True
    if any(re.fullmatch(r"[0-9a-f]{40}", cell) for cell in filled):
        return not _TEST_STUDENTS.isdisjoint(map(squeezed, (filled[0], "".join(filled[:2]))))
    return any(cell.endswith("_previewuser") for cell in filled)


def _why_left_out(student: Student, enrolment: str, ids: Column, coded: bool, has_names: bool) -> str | None:
    """`coded` says that the ids of this list are numbers or addresses, so that other text stands out."""
    if STAFF.search(enrolment.casefold()) and "student" not in enrolment.casefold():
        return "the role is not a student's."
    if not student.id or (coded and student.id.casefold() in _NO_ID):
        return f"it has no id under '{ids.title}'. If this is a student, fill it in or choose with --id-column."
    if is_code(student.id) or is_email(student.id):
        return None
    is_named = any(map(str.isalpha, student.name))
    is_total = _SUMMARY.fullmatch(" ".join(words(student.id))) and (coded or not is_named)
    is_remark = coded and not is_named and (has_names or " " in student.id)
    return "it is not a student." if is_total or is_remark else None


def _with_whole_name(student: Student, row: Row, layout: Layout, ids: Column, names: list[Column]) -> Student:
    """Mend "Müller, Zoë" typed without quotation marks in the last column. Other surplus cells shift the row."""
    if layout.header is None or not any(row.cells[len(layout.header.cells) :]):
        return student
    last = len(layout.header.cells) - 1
    if ids.index < last and [column.index for column in names] == [last]:
        name = f"{layout.table.delimiter} ".join(filter(None, row.cells[last:]))
        return replace(student, name=name, aliases=(*student.aliases, name))
    if ids.index == 0:
        return student
    raise MlexamError(
        f"{layout.table.place(row)} has more cells than the header, so its id may be in the wrong column. "
        f"Put quotation marks around text that holds a '{layout.table.delimiter}'."
    )


def _leavers(students: list[Student], taken: list[Column], source: str) -> list[str]:
    """Only the lecturer knows whether they may still sit the exam, so they are named and not left out."""
    skipped = {column.title for column in taken}
    found = [
        f"{student.id} ({', '.join(filter(None, (student.name, cell if _LEFT.match(cell) else title)))})"
        for student in students
        for title, cell in student.columns.items()
        if title not in skipped and (_LEFT.match(cell) or f"{title}: {cell}" in ("Suspended: Yes", "Availability: No"))
    ]
    notice = f"{source}: these students seem to have left, and still get papers: {', '.join(found)}."
    return [f"{notice} Delete their rows if they will not sit the exam."] if found else []


def _damage(students: list[Student], source: str) -> list[str]:
    """Notices of what a spreadsheet seems to have done to ids and names."""
    notices = []
    numbers = [student.id for student in students if student.id.isdecimal()]
    lengths = Counter(map(len, numbers))
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    short = [number for number in numbers if len(number) < usual]
    if short and usual > 4 and not any(number.startswith("0") for number in numbers):
        notices.append(
            f"{source}: some ids are shorter than the rest ({', '.join(short[:5])}). "
            "If they lost leading zeros, format the column as text and enter them again."
        )
    if garbled := [student.id for student in students if "??" in student.name or "\ufffd" in student.name]:
        notices.append(
            f"{source}: letters are missing from the name of {', '.join(garbled[:5])}. "
            "Save the list as 'CSV UTF-8' or XLSX."
        )
    elif odd := next((student.name for student in students if _MISREAD_LETTER.search(student.name)), None):
        notices.append(
            f"{source}: the name '{odd}' looks misread. Save the list as 'CSV UTF-8' or XLSX, "
            "or name its encoding, such as --encoding cp1250 or mac-roman."
        )
    return notices
