"""Who sat which paper, and what they wrote."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mlexam.errors import MlexamError, suggestion
from mlexam.files.answers import Script, match_students
from mlexam.files.answers.labels import Labels
from mlexam.files.identity import Directory, is_e_notation
from mlexam.frozen.model import FrozenExam, Paper
from mlexam.frozen.store import MARKING_FILE, REPLACED, SCANNED_FILE
from mlexam.grader.overrides import Override
from mlexam.grader.rubric import awarded
from mlexam.grader.scheme import Scheme


@dataclass(frozen=True)
class Submission:
    """`variants` names the variant of each question. `answers` is by label, and `rows` are from `overrides.csv`.

    `confirmed`: the lecturer has said which paper this is, so it is not compared with the others.
    Without `has_script`, only the overrides are known. The scans show no working for the `unworked` labels.
    """

    student: str
    name: str
    paper: str
    variants: tuple[str, ...]
    answers: Mapping[str, str]
    scanned: bool = False
    confirmed: bool = False
    rows: tuple[Override, ...] = ()
    has_script: bool = True
    late: bool = False
    unworked: frozenset[str] = frozenset()

    @cached_property
    def overrides(self) -> dict[str, Override]:
        """The decision in force, by label. Later points keep an earlier corrected reading."""
        decided: dict[str, Override] = {}
        for row in self.rows:
            earlier = None if row.reading else decided.get(row.part)
            decided[row.part] = replace(row, reading=earlier.reading) if earlier else row
        return decided

    def has_points(self, label: str) -> bool:
        return label in self.overrides and self.overrides[label].gives_points

    def reading(self, label: str) -> str | None:
        """What the lecturer says was written, if that was decided."""
        return self.overrides[label].reading if label in self.overrides else None


def paper_submissions(
    scheme: Scheme, scripts: Sequence[Script], overrides: Sequence[Override], notices: list[str]
) -> list[Submission]:
    """One for each student who handed in, or whose answers were entered as overrides."""
    exam = scheme.exam
    papers = {paper.id: paper for paper in exam.papers}
    directory = Directory({paper.id: paper.aliases for paper in exam.papers})
    fingerprints = exam.fingerprints
    recorded, scripts = recorded_papers(scheme), _for_these_papers(fingerprints, scripts, notices)
    known: dict[str, Iterable[str]] = {paper.id: paper.aliases for paper in exam.papers}
    known |= {student: () for student in recorded if student not in known}
    known |= {student: () for student in _newcomers(exam, scripts, directory, notices) if student not in known}
    # A script under the number of a spare belongs to the student who is recorded as having sat it.
    sitters = {paper: student for student, paper in recorded.items() if papers[paper].numbered}
    named = (
        replace(s, student=sitters.get(directory.find(s.student).student or "", s.student)) if sitters else s
        for s in scripts
    )
    matched = match_students(named, known)
    notices += (*matched.notices, *_split_points(overrides))
    decided = decisions(scheme, overrides, Directory(known), _stated_sitters(matched.scripts, papers) | sitters)
    submissions = []
    for student in (student for student in known if student in matched.scripts or student in decided):
        script = matched.scripts.get(student, Script(student, {}, ""))
        stated = script.paper and directory.find(script.paper).student
        paper = recorded.get(student) or stated or (None if script.paper else student)
        if paper not in papers:
            notices.append(f"{script.where}: there is no paper '{script.paper}', so '{student}' was not marked.")
            continue
        if script.fingerprint not in ("", fingerprints[paper]) and student not in recorded:
            other = next(id for id, each in fingerprints.items() if each == script.fingerprint)
            notices.append(
                f"{script.where} is for paper {other}, not for the paper of '{student}', so it was not marked. Say in "
                f'{MARKING_FILE} which paper they sat: [papers] "{student}" = "{other}"'
            )
            continue
        name = papers[student].name if student in papers else script.name
        variants = (papers[paper].variant,) * len(exam.questions)
        scanned = SCANNED_FILE in script.source
        rows, has_script = decided.get(student, ()), student in matched.scripts
        submissions.append(
            Submission(
                student,
                name,
                paper,
                variants,
                script.answers,
                scanned,
                student in recorded,
                rows,
                has_script,
                script.late,
            )
        )
    return submissions


def decisions(
    scheme: Scheme, overrides: Iterable[Override], students: Directory, sitters: Mapping[str, str] | None = None
) -> dict[str, tuple[Override, ...]]:
    """Each student's rows. A row under the number of a paper counts for its student in `sitters`."""
    decided: dict[str, tuple[Override, ...]] = defaultdict(tuple)
    labels = Labels(scheme.parts)
    for row in overrides:
        if (student := students.find(row.student).student) is None:
            raise MlexamError(f"{row.place}: '{row.student}' is not one student of this exam. Correct the id.")
        label = row.part if row.part in scheme.parts else labels.exactly(row.part)
        decided[(sitters or {}).get(student, student)] += (replace(row, part=label or row.part),)
    return decided


def check_decision(scheme: Scheme, row: Override) -> None:
    if (part := scheme.parts.get(row.part)) is None:
        raise MlexamError(f"{row.place}: there is no part '{row.part}'. {suggestion(row.part, scheme.parts)}")
    if row.ticks and not 0 <= row.ticks[0] <= row.ticks[-1] < len(part.rubric):
        raise MlexamError(f"{row.place}: the rubric of {row.part} has {len(part.rubric)} items.")
    if (points := awarded(row, part)) is not None and not part.dropped and not 0 <= points <= part.points + 1e-9:
        raise MlexamError(f"{row.place}: {row.part} takes from 0 to {float(part.points):g} points.")


def absent_students(exam: FrozenExam, submissions: Sequence[Submission]) -> list[str]:
    """An unused spare is nobody, and a numbered paper that somebody sat is not absent."""
    present, sat = {submission.student for submission in submissions}, {submission.paper for submission in submissions}
    return [p.id for p in exam.papers if p.id not in present and not p.spare and not (p.numbered and p.id in sat)]


def _split_points(overrides: Iterable[Override]) -> Iterator[str]:
    """An unquoted `0,5` in the column of points spills its decimals into the next."""
    for override in overrides:
        after = override.reading or override.reason
        if override.points is not None and override.points.denominator == 1 and after in ("5", "50", "25", "75"):
            yield (
                f"{override.place}: the points were read as {override.points}, and '{after}' as the next cell. "
                f"If you meant one number, write {override.points}.{after}."
            )


def _for_these_papers(fingerprints: Mapping[str, str], scripts: Sequence[Script], notices: list[str]) -> list[Script]:
    present = {"", *fingerprints.values()}
    if others := [script for script in scripts if script.fingerprint not in present]:
        notices.append(
            f"{len(others)} of the scripts, such as {others[0].where}, are for papers that have since been replaced, "
            f"or for another exam. They were not marked. `generate --force` keeps the exam that it replaces in "
            f"{REPLACED}/, where its answers can be marked."
        )
    return [script for script in scripts if script.fingerprint in present]


def recorded_papers(scheme: Scheme) -> dict[str, str]:
    """By student, the paper that `marking.toml` says they sat."""
    recorded, directory = {}, Directory({paper.id: paper.aliases for paper in scheme.exam.papers})
    numbered = {paper.id for paper in scheme.exam.papers if paper.numbered}
    for written, paper_id in scheme.amendments.papers.items():
        student, paper = directory.find(written).student, directory.find(paper_id).student
        if paper is None:
            raise MlexamError(f"{MARKING_FILE}, [papers]: there is no paper '{paper_id}'.")
        if student is None and paper not in numbered:
            raise MlexamError(f"{MARKING_FILE}, [papers]: '{written}' is not a student of this exam.")
        recorded[student or written] = paper
    return recorded


def _stated_sitters(scripts: Mapping[str, Script], papers: Mapping[str, Paper]) -> dict[str, str]:
    """By numbered paper, the one student whose script claims it, unless a script stands under its number."""
    claims = Counter(script.paper for script in scripts.values())
    return {
        paper.id: student
        for student, script in scripts.items()
        if (paper := papers.get(script.paper or "")) and paper.numbered
        if claims[paper.id] == 1 and paper.id not in scripts
    }


def _newcomers(exam: FrozenExam, scripts: Iterable[Script], directory: Directory, notices: list[str]) -> list[str]:
    """Students who are on no list, but say which numbered paper they sat."""
    numbered = {paper.id for paper in exam.papers if paper.numbered}
    newcomers = []
    for script in scripts:
        unknown = script.paper and script.student and not directory.find(script.student).student
        if unknown and directory.find(script.paper or "").student in numbered and not is_e_notation(script.student):
            newcomers.append(script.student)
            if len(numbered) < len(exam.papers):
                notices.append(
                    f"{script.where}: '{script.student}' is not on the roster, but sat paper {script.paper}."
                )
    return newcomers
