"""How the marks of this run differ from those of the last one, and why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mlexam.grader.log import Entry
from mlexam.grader.marker import NEW_RULES, NEW_SCHEME
from mlexam.grader.marks import MarkChange, PartMark, StudentMarks
from mlexam.grader.scheme import Scheme


def with_earlier_points(student: StudentMarks, old: StudentMarks | None) -> StudentMarks:
    if old is None:
        return student
    # A total that was still being marked is no earlier result, and a student may never have seen it.
    is_new = old.points != student.points and not old.provisional
    return replace(student, earlier_points=old.points if is_new else old.earlier_points)


def changes_since(
    scheme: Scheme,
    earlier: Mapping[str, StudentMarks],
    students: Sequence[StudentMarks],
    causes: Mapping[str, Mapping[str, str]],
) -> Iterator[tuple[MarkChange, list[Entry]]]:
    """Each with its entries for the log. `causes` says why a question was marked again, by student and question id."""
    for student in students:
        if (old := earlier.get(student.id)) is None:
            entry = Entry("changed", student.id, "", points=student.points, why="a script was added")
            yield MarkChange(student.id, None, student.points, ()), [entry]
        elif entries := list(_changed_parts(scheme, old, student, causes.get(student.id, {}))):
            parts, reasons = zip(*((entry.part, entry.why) for entry in entries), strict=True)
            yield MarkChange(student.id, old.points, student.points, parts, reasons), entries
    present = {student.id for student in students}
    for old in (old for id, old in earlier.items() if id not in present):
        entry = Entry("changed", old.id, "", before=old.points, why="the script was left out")
        yield MarkChange(old.id, old.points, None, ()), [entry]


def _changed_parts(scheme: Scheme, old: StudentMarks, new: StudentMarks, causes: Mapping[str, str]) -> Iterator[Entry]:
    for label, mark in new.parts.items():
        before, cause = old.parts.get(label), causes.get(scheme.question_of[label].question.id, "")
        is_remarked = cause == NEW_RULES and before and before.status != mark.status
        if not before or before.points != mark.points or is_remarked:
            why = _why(before, mark, cause, scheme.parts[label].reason) if before else cause
            points = before.points if before else None
            yield Entry("changed", new.id, label, mark.typed, mark.reading, points, mark.points, why)


def _why(old: PartMark, new: PartMark, cause: str, amended_because: str) -> str:
    if new.decided and (not cause or not old.decided or old.reading != new.reading):
        return "a decision"
    if cause == NEW_RULES:
        return f"under {cause} it is {new.status}, not {old.status}. {new.reason}".replace("follow_", "follow-")
    if cause == NEW_SCHEME and amended_because:
        return f"{cause}: {amended_because}"
    return cause or ("a decision no longer applies" if old.decided else "marked in a run that was cut short")
