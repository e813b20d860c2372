"""Mark answer files against a generated exam."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.answers.moodle_quiz import WHAT_TO_TICK
from mlexam.frozen.store import ExamFolder, write_stored
from mlexam.grader.changes import changes_since, with_earlier_points
from mlexam.grader.class_answers import ClassAnswers
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import MarkChange, Marks, StudentMarks
from mlexam.grader.reports import FeedbackFormat, Reports
from mlexam.grader.results import MARKS_FILE
from mlexam.grader.scheme import Scheme
from mlexam.grader.scripts import DOUBTFUL
from mlexam.grader.submissions import absent_students
from mlexam.grader.totals import student_marks
from mlexam.progress import Progress, silent

# Answers to other data are right only by chance. Honest ones are right less often than this only in a tiny sample.
CHANCE_LEVEL = 0.2
FEWEST_ANSWERS = 4
FEWEST_FAULTLESS = 5
FEWEST_ANSWERS_TO_A_QUESTION = 8


def grade(
    folder: Path | str,
    files: Path | str | Iterable[Path | str] = (),
    *,
    add: bool = False,
    remark: bool = False,
    reports: bool = True,
    feedback: FeedbackFormat = "html",
    gradebook: Path | str | None = None,
    gradebook_item: str | None = None,
    moodle_worksheet: Path | str | None = None,
    encoding: str | None = None,
    template_files: Iterable[Path | str] = (),
    jobs: int = 1,
    progress: Progress = silent,
) -> Marks:
    """Mark `files`, or without any the scripts of the last run, and write `results/` in the exam's `folder`.

    `add` keeps the earlier scripts beside `files`. A mark stays as it was given until its answer, its paper or the
    scheme changes; `remark` gives every mark again under today's rules. The other keywords are also options of
    `mlexam grade`. `marking.toml` and `overrides.csv` in `folder` are applied.
    """
    home = ExamFolder.open(folder)
    paths = [Path(file) for file in ([files] if isinstance(files, Path | str) else files)]
    export, worksheet = (Path(file) if file else None for file in (gradebook, moodle_worksheet))
    wanted = Reports(home, reports, feedback, export, gradebook_item, worksheet)
    with home.locked():
        work = ClassAnswers(home, paths, add, encoding, [Path(file) for file in template_files])
        scheme, last = work.scheme, work.last_marks
        if not work.submissions:
            _refuse_to_wipe(work, bool(paths))
        causes, disputed = {}, {}
        for done, (submission, update) in enumerate(work.updates(remark, jobs), 1):
            causes[submission.student] = update.causes
            disputed[submission.student] = sum(not submission.has_points(label) for label in update.disputed)
            progress("Marking", done, len(work.submissions))
        progress("Marking", len(work.submissions), len(work.submissions))
        earlier = (
            {work.present_id(each.id): each for each in last.students} if last and last.exam == scheme.exam.id else {}
        )
        students = tuple(
            with_earlier_points(student_marks(scheme, each, script.parts, script.lead), earlier.get(each.student))
            for each in work.submissions
            if (script := work.stored[each.student])
        )
        changed = list(changes_since(scheme, earlier, students, causes)) if earlier else []
        changes = tuple(change for change, _ in changed)
        newcomers = [each for each in students if _typed(each) != _typed(earlier.get(each.id))]
        doubts = _other_exam(scheme, newcomers or (students if paths else ()))
        notices = [*work.notices, *doubts, *_disputed(home, disputed), *_leads(students), *_faults(students)]
        notices += _no_responses(students) if scheme.exam.pools else ()
        marks = Marks(scheme.exam.id, students, tuple(absent_students(scheme.exam, work.submissions)), changes)
        with wanted.renewed(work, marks, jobs, progress) as report_notices:
            copy = work.save([entry for _, entries in changed for entry in entries])
            marks = replace(marks, notices=(*notices, *_left_out(home, changes, copy, paths)))
            # Last, so that a run that is cut short lists the same changes when it is repeated.
            write_stored(home / MARKS_FILE, marks)
    return replace(marks, notices=(*marks.notices, *report_notices))


def _refuse_to_wipe(work: ClassAnswers, named: bool) -> None:
    causes = " ".join(work.notices[:3])
    if work.last_marks and (named or (work.last_marks.students and work.scripts)):
        where = "these files hold no script of this exam" if named else "no stored script is for the present papers"
        raise MlexamError(f"{where}, so the last marks were kept. {causes}".strip())
    if not (named or work.scripts):
        raise MlexamError(f"there are no answers yet. Name the files: mlexam grade {work.folder} FILE...")


def _typed(student: StudentMarks | None) -> list[str]:
    return [mark.typed for mark in student.parts.values() if mark.typed] if student else []


def _other_exam(scheme: Scheme, students: Sequence[StudentMarks]) -> Iterator[str]:
    """Few right answers over the whole exam or, as when two questions have changed places, to some questions."""
    by_question = {
        question.question.number: [
            mark.status in (Status.CORRECT, Status.IMPRECISE)
            for part in question.parts
            if part.kind.automatic and not (part.kind.alternatives or part.is_fixed)
            for mark in (student.parts[part.label] for student in students)
            if mark.typed and not (mark.decided or mark.typed.startswith(DOUBTFUL))
        ]
        for question in scheme.questions
    }
    missed = [
        number
        for number, rights in by_question.items()
        if len(students) > 1 and len(rights) >= FEWEST_ANSWERS_TO_A_QUESTION
        if sum(rights) < CHANCE_LEVEL / 2 * len(rights)
    ]
    rights, which = [right for rights in by_question.values() for right in rights], ""
    if len(rights) < FEWEST_ANSWERS or sum(rights) >= CHANCE_LEVEL * len(rights):
        rights = [right for number in missed for right in by_question[number]]
        which = f" to question{'s' * (len(missed) > 1)} {', '.join(map(str, missed))}"
    if rights:
        yield (
            f"only {sum(rights)} of {len(rights)} answers{which} are right, so these answers seem to be for another "
            "exam. Check that the file and the folder belong together, and that the seed and the order of the "
            "questions are those of the papers that were sat."
        )


def _disputed(folder: ExamFolder, counts: Mapping[str, int]) -> Iterator[str]:
    if total := sum(counts.values()):
        yield (
            f"mlexam or a template has changed. Today's rules would move {total} mark{'s' * (total > 1)}, of "
            f"{sum(map(bool, counts.values()))} of the students. Every mark stays as it was given. "
            f"To move them and see why: mlexam grade {folder} --remark"
        )


def _left_out(
    folder: ExamFolder, changes: Sequence[MarkChange], copy: Path | None, files: Sequence[Path]
) -> Iterator[str]:
    if copy and (gone := [change.student for change in changes if change.after is None]):
        yield (
            f"{len(gone)} of the students marked last time, such as {gone[0]}, are in none of these files and now "
            f"count as absent. Their scripts are kept. To bring them back: mlexam grade {folder} {copy} "
            + (f"{' '.join(map(str, files))} (and next time, use --add for a late file)" if files else "--add")
        )


def _faults(students: Sequence[StudentMarks]) -> Iterator[str]:
    faulty = {label: mark for each in students for label, mark in each.parts.items() if mark.rule == "faulty_step"}
    for label, mark in faulty.items():
        if mark.status == "review":
            yield f"part {label}: {mark.reason} Mend the template and run grade --remark, or decide these in review."


def _leads(students: Sequence[StudentMarks]) -> Iterator[str]:
    for student in students:
        if student.matches_paper_of:
            yield (
                f"the wrong answers of {student.id} fit the key of paper {student.matches_paper_of} "
                f"(chance by accident: about {student.chance_of_match:.0e}). Their follow-through is held for review. "
                "To settle it, say in marking.toml which paper they sat, that one or their own: "
                f'[papers] "{student.id}" = "{student.matches_paper_of}"'
            )


def _no_responses(students: Sequence[StudentMarks]) -> Iterator[str]:
    """In a translated report, Moodle's column of right answers looks just like that of responses."""
    statuses = {part.status for student in students for part in student.parts.values()}
    if len(students) >= FEWEST_FAULTLESS and statuses <= {"correct", "blank"}:
        yield f"nobody has a wrong answer. Does the report hold the right answers, not the responses? {WHAT_TO_TICK}"
