"""Add up the marks of several sheets and exams."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import xlsxwriter

from mlexam.errors import MlexamError, suggestion
from mlexam.files.identity import Directory
from mlexam.files.remembered import remembered
from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text
from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import EXAM_FILE, ExamFolder, load_exam
from mlexam.grader.marks import Marks, Points, exact_points, plain_points
from mlexam.grader.reports.workbook import CREATED, HEADING, WAITING, write_text
from mlexam.grader.results import MARKS_FILE, are_outdated, load_marks
from mlexam.grader.scheme import grade_for

Folder = Path | str


@dataclass(frozen=True)
class StudentTotal:
    """`exams` has the points in each folder, resits too, and None where the student was absent.

    `absent`, `provisional`, `dropped` and `resits` name folders: those with no script, those that count and have
    answers still in review, those left out as the lowest, and the resits that count.
    """

    id: str
    name: str
    points: Points
    max_points: Points
    percent: float
    grade: str | None
    exams: Mapping[str, Points | None]
    absent: tuple[str, ...]
    provisional: tuple[str, ...]
    dropped: tuple[str, ...]
    resits: tuple[str, ...]

    @property
    def status(self) -> str:
        return "provisional" if self.provisional else "absent" if {*self.exams.values()} == {None} else "marked"


@dataclass(frozen=True)
class Totals:
    """`exams` are the names of the folders."""

    exams: tuple[str, ...]
    students: tuple[StudentTotal, ...]
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _Result:
    """One student's script in the folder called `exam`."""

    exam: str
    points: Points
    share: Fraction
    provisional: bool


@dataclass
class _Exam:
    name: str
    weight: Fraction = Fraction(0)
    results: dict[str, _Result] = field(default_factory=dict)


def totals(
    folders: Iterable[Folder],
    out: Path | str | None = None,
    *,
    weights: Mapping[Any, float | str] | None = None,
    drop_lowest: int = 0,
    among: Iterable[Folder] = (),
    resits: Mapping[Any, Folder] | None = None,
    keep_better: bool = False,
    boundaries: Mapping[str, float | str] | None = None,
    force: bool = False,
) -> Totals:
    """Add up the last marks in `folders`, and write them to `out`, a .csv or .xlsx file, if it is given.

    `weights` says what each folder is worth, and `resits` which folder takes the place of which. `drop_lowest` leaves
    out a student's lowest percentages `among` some folders, or all. `boundaries` has each grade's least percentage.
    """
    listed = [Path(folder) for folder in folders]
    if not listed or len({path.resolve() for path in listed}) < len(listed):
        raise MlexamError("name each exam's folder once.")
    second = {_one_of(exam, listed): Path(resit) for exam, resit in (resits or {}).items()}
    counted = [path for path in listed if not any(path.resolve() == resit.resolve() for resit in second.values())]
    if second.keys() - set(counted):
        raise MlexamError("a folder cannot be a resit and also have one.")
    group = list(dict.fromkeys(_one_of(folder, counted) for folder in among)) or counted
    if not 0 <= drop_lowest < len(group):
        raise MlexamError(f"of {len(group)} folders, from 0 to {len(group) - 1} can be dropped, not {drop_lowest}.")
    limits = {grade: _amount(least, f"the boundary of {grade}") for grade, least in (boundaries or {}).items()}
    notices = ["boundaries are percentages. Write 85 for 85%, not 0.85."] * (0 < max(limits.values(), default=0) <= 1)
    names: dict[str, str] = {}
    exams = {path: _read(path, name, names, notices) for path, name in _named([*counted, *second.values()]).items()}
    if weights:
        given = {_one_of(name, counted): _amount(each, f"the weight of {name}") for name, each in weights.items()}
        if lacking := [path for path in counted if path not in given]:
            raise MlexamError(f"{lacking[0]} has no weight. Give one to every folder, or to none.")
        for path, weight in given.items():
            exams[path].weight = weight
    rules = _Rules(exams, counted, second, keep_better, group, drop_lowest, bool(weights), limits)
    students = tuple(rules.total(id, name) for id, name in names.items())
    result = Totals(tuple(exam.name for exam in exams.values()), students, tuple(notices))
    if out is not None:
        path, content = Path(out), totals_file(result, Path(out))
        if path.exists() and not (force or (path.is_file() and path.read_bytes() == content)):
            raise MlexamError(f"{path} already exists, and these totals differ. Choose another name, or use --force.")
        write_atomically(path, content)
    return result


@dataclass(frozen=True)
class _Rules:
    exams: Mapping[Path, _Exam]
    counted: Sequence[Path]
    resits: Mapping[Path, Path]
    keep_better: bool
    group: Sequence[Path]
    drop_lowest: int
    weighted: bool
    boundaries: Mapping[str, Fraction]

    def total(self, student: str, name: str) -> StudentTotal:
        exams = self.exams
        results = {path: self._result(path, student) for path in self.counted}
        shares = {path: result.share if result else Fraction(0) for path, result in results.items()}
        dropped = sorted(self.group, key=lambda path: (shares[path], -exams[path].weight))[: self.drop_lowest]
        weights = {path: exams[path].weight for path in self.counted if path not in dropped}
        kept = [path for path in self.group if path not in dropped]
        if self.weighted and (left := sum(weights[path] for path in kept)):  # The group keeps its whole weight.
            weights |= {path: weights[path] * sum(exams[each].weight for each in self.group) / left for path in kept}
        points = sum((shares[path] * weight for path, weight in weights.items()), Fraction(0))
        most = sum(weights.values(), Fraction(0))
        own = {exam.name: exam.results.get(student) for exam in exams.values()}
        return StudentTotal(
            id=student,
            name=name,
            points=plain_points(points),
            max_points=plain_points(most),
            # Rounded down, so that it never shows a boundary that was not reached.
            percent=10_000 * points // most / 100 if most else 0,
            grade=grade_for(points, most, self.boundaries) if any(results.values()) else None,
            exams={name: result.points if result else None for name, result in own.items()},
            absent=tuple(exams[path].name for path, result in results.items() if result is None),
            # A dropped one too, since the answers in review may yet lift it.
            provisional=tuple(result.exam for result in results.values() if result and result.provisional),
            dropped=tuple(exams[path].name for path in dropped),
            resits=tuple(each.exam for path, each in results.items() if each and each.exam != exams[path].name),
        )

    def _result(self, path: Path, student: str) -> _Result | None:
        first = self.exams[path].results.get(student)
        second = self.exams[self.resits[path]].results.get(student) if path in self.resits else None
        if first and second and self.keep_better:
            better = max(first, second, key=lambda each: each.share)
            return replace(better, provisional=first.provisional or second.provisional)
        return second or first


def _one_of(name: Folder, folders: Sequence[Path]) -> Path:
    found = [path for path in folders if path.resolve() == Path(name).resolve()]
    found = found or [path for path in folders if path.name == str(name)]
    if len(found) != 1:
        raise MlexamError(f"'{name}' is not one of the folders that count. {suggestion(str(name), map(str, folders))}")
    return found[0]


def _named(folders: Sequence[Path]) -> dict[Path, str]:
    """By their last names, if those differ."""
    short = {path: path.resolve().name for path in folders}
    return short if len({*short.values()}) == len(short) else {path: path.as_posix() for path in folders}


def _amount(value: float | str, what: str) -> Fraction:
    try:
        if 0 <= (number := float(str(value).strip().removesuffix("%").replace(",", "."))) < 10**9:
            return exact_points(number)
    except ValueError:
        pass
    raise MlexamError(f"{what} should be a number from 0 upwards, not '{value}'.")


def _without_parts(folder: Path) -> tuple[FrozenExam, Marks]:
    """Only the totals are kept, since a whole course would take much memory."""
    exam, marks = load_exam(folder), load_marks(folder)
    if marks.exam != exam.id:
        raise MlexamError(f"the marks in {folder} are of an earlier exam. Run `mlexam grade {folder}` again.")
    students = tuple(replace(each, parts={}) for each in marks.students)
    return exam.model_copy(update={"variants": {}}), replace(marks, students=students)


def _read(path: Path, name: str, names: dict[str, str], notices: list[str]) -> _Exam:
    """Adds its students to the `names` so far, which are by id."""
    folder = ExamFolder.open(path)
    exam, marks = remembered(_without_parts, path, folder / EXAM_FILE, folder / MARKS_FILE)
    if are_outdated(folder):
        notices.append(f"{path} has decisions or scans that are newer than its marks. Run `mlexam grade {path}`.")
    papers = {paper.id: paper for paper in exam.papers}
    numbered = {id for id, paper in papers.items() if paper.numbered}
    here = {each.id: each.name for each in marks.students}
    if unknown := sorted(numbered.intersection(here)):
        notices.append(f"{path}: paper {unknown[0]} has no student id, so its number is taken for one.")
    here |= {id: papers[id].name for id in marks.absent if id in papers.keys() - numbered}
    # A spreadsheet may have taken the zeros off an id, or a later class list may have corrected it.
    others = Directory({id: () for id in names if id not in here})
    same = {}
    for id in here.keys() - names.keys() - numbered:
        spellings = (id, *(papers[id].former_ids if id in papers else ()))
        if found := next(filter(None, (others.find(each).student for each in spellings)), None):
            same[id] = found
    same = {id: found for id, found in sorted(same.items()) if [*same.values()].count(found) == 1}
    notices += (f"{path}: '{id}' is taken to be the student '{found}'." for id, found in same.items())
    for id, student in here.items():
        names[same.get(id, id)] = names.get(same.get(id, id)) or student
    most = exact_points(marks.students[0].max_points) if marks.students else exam.max_points
    results = {
        same.get(each.id, each.id): _Result(
            name, each.points, exact_points(each.points) / (most or 1), each.provisional
        )
        for each in marks.students
    }
    return _Exam(name, most, results)


def totals_file(result: Totals, path: Path) -> bytes:
    """What a file of this name should hold."""
    if path.suffix.lower() == ".csv":
        return csv_text(_rows(result)).encode("utf-8")
    if path.suffix.lower() != ".xlsx":
        raise MlexamError(f"{path}: end the name with .csv or .xlsx.")
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"created": CREATED})
        sheet, (header, *rows) = book.add_worksheet("Totals"), _rows(result)
        heading, waiting = book.add_format(HEADING), book.add_format(WAITING)
        for number, row in enumerate([header, *rows]):
            look = heading if row is header else waiting if result.students[number - 1].provisional else None
            for column, value in enumerate(row):
                if isinstance(value, str):
                    write_text(sheet, number, column, value, look)
                else:
                    sheet.write_number(number, column, value, look)
        sheet.autofit()
        sheet.freeze_panes(1, 2)
        sheet.ignore_errors({"number_stored_as_text": "A:A"})
    return output.getvalue()


def _rows(result: Totals) -> Iterator[list[Any]]:
    graded = any(student.grade for student in result.students)
    first = ["student", "name", "status", "points", "max_points", "percent", *["grade"] * graded]
    last = ["absent", "provisional", "dropped", "resits"]
    yield [*first, *(f"{name} (exam)" if name in first + last else name for name in result.exams), *last]
    for each in result.students:
        yield [
            *(each.id, each.name, each.status, each.points, each.max_points, each.percent),
            *[each.grade or ""] * graded,
            *("" if points is None else points for points in each.exams.values()),
            *("; ".join(getattr(each, column)) for column in last),
        ]
