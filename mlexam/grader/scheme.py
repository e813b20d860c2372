"""The marking scheme in force: the frozen exam's, as `marking.toml` amends it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

from mlexam.core.fairness import leniencies
from mlexam.core.options import key_of
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.steps import Rubric
from mlexam.errors import MlexamError, Unreadable, suggestion
from mlexam.frozen.model import Credits, FrozenExam, Instance, Question
from mlexam.frozen.reopen import Reopened, template_of, written
from mlexam.frozen.store import MARKING_FILE, ExamFolder
from mlexam.grader.amendments import Amendments, PartChange, QuestionChange, RubricItem, read_amendments
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.templates.catalogue import run_template_files
from mlexam.templates.own import corrected_template, has_one_key, option_letter

Value = TypeVar("Value")

_PAPERS_TRIED = 30


@dataclass(frozen=True, kw_only=True)
class PartScheme(Part):
    """A part as it is marked. `key`, unless None, replaces the stored one. `amended`: more answers may be right now.

    Each of `also_accepted` gives a right answer for a student's data. `reason` is the lecturer's for a change.
    """

    printed_points: Fraction
    printed_rubric: Rubric
    credits: Credits
    dropped: bool
    full_marks: bool
    method_marks: bool
    key: Any
    also_accepted: tuple[Callable[[Mapping[str, Any]], Any], ...]
    amended: bool
    reason: str

    @property
    def is_fixed(self) -> bool:
        """Whether everyone gets the same points."""
        return self.dropped or self.full_marks

    def earned(self, verdict: Verdict) -> Fraction:
        if self.full_marks or verdict.status is Status.CORRECT:
            return self.points
        if verdict.status is Status.FOLLOW_THROUGH:
            return self.points * self.credits.follow_through
        if verdict.status is Status.WRONG and self.penalty and verdict.value is not None:
            return -self.points * self.penalty
        if verdict.status is Status.IMPRECISE:
            return self.points * self.credits.imprecise
        return self.points * self.credits.partial * verdict.share if verdict.share else Fraction(0)


@dataclass(frozen=True)
class QuestionScheme:
    """`terms` is all in the scheme that can move a mark, as plain values. Stored marks rest on it."""

    question: Question
    parts: tuple[PartScheme, ...]
    reopened: Reopened
    recompute: bool
    terms: tuple[object, ...]

    @cached_property
    def points(self) -> Fraction:
        return sum((part.points for part in self.parts), Fraction(0))

    def problem(self, instance: Instance) -> Problem | None:
        """The live problem behind an instance, if it can be trusted."""
        return self.reopened.as_installed(instance) if self.recompute else self.reopened.problem(instance)

    def keys(self, instance: Instance) -> dict[str, Any]:
        """By part id."""
        if not self.recompute:
            keys = self._stored_keys(instance)
        elif problem := self.problem(instance):
            keys = {part.id: key_of(problem, part) for part in self.parts}
            if lost := [part.label for part in self.parts if keys[part.id] is None and not part.is_fixed]:
                raise MlexamError(
                    f"{MARKING_FILE}: on some papers the corrected key of {lost[0]} is not among the printed options. "
                    f"Set 'drop' or 'full_marks' under [part.{lost[0]}]."
                )
            keys = self._stored_keys(instance) | {id: key for id, key in keys.items() if key is not None}
        else:
            raise MlexamError(
                f"{MARKING_FILE}: question {self.question.number} cannot be solved again with its parts and data."
            )
        return keys | {part.id: part.key for part in self.parts if part.key is not None}

    def _stored_keys(self, instance: Instance) -> dict[str, Any]:
        try:
            return instance.key_values(self.question)
        except (ArithmeticError, AttributeError, TypeError, ValueError):
            raise MlexamError(
                f"exam.json is damaged: a key of question {self.question.number} cannot be read."
            ) from None


@dataclass(frozen=True)
class Scheme:
    exam: FrozenExam
    amendments: Amendments
    questions: tuple[QuestionScheme, ...]
    template_files: Sequence[Path]

    @classmethod
    def read(cls, folder: ExamFolder, template_files: Sequence[Path], amendments: Amendments | None = None) -> Self:
        run_template_files(template_files)  # They may define a kind of answer that the exam has.
        return cls.of(folder.exam(), amendments or read_amendments(folder.path), template_files)

    @classmethod
    def of(cls, exam: FrozenExam, amendments: Amendments, template_files: Sequence[Path] = ()) -> Self:
        numbers = {str(question.number): question.id for question in exam.questions}
        questions = _by_name(amendments.question, numbers | {id: id for id in numbers.values()}, "question")
        parts = _by_name(amendments.part, {label: label for label in exam.labels}, "part")
        schemes = tuple(
            _question(exam, question, amendments, questions.get(question.id, QuestionChange()), parts, template_files)
            for question in exam.questions
        )
        _require_even_choices(exam, schemes)
        return cls(exam, amendments, schemes, template_files)

    @cached_property
    def parts(self) -> dict[str, PartScheme]:
        """By label."""
        return {part.label: part for question in self.questions for part in question.parts}

    @cached_property
    def question_of(self) -> dict[str, QuestionScheme]:
        """By label."""
        return {part.label: question for question in self.questions for part in question.parts}

    def instance(self, question: QuestionScheme, variants: Sequence[str]) -> Instance:
        """`question` as it was put to the student who sat `variants`."""
        position = question.question.number - 1
        return self.exam.variants[variants[position]][position]

    @cached_property
    def max_points(self) -> Fraction:
        points = {scheme.question.id: scheme.points for scheme in self.questions}
        return sum((points[id] for id in self.exam.counted(points)), Fraction(0))

    @property
    def notices(self) -> list[str]:
        doubts = [
            f"question {scheme.question.number}: {scheme.reopened.doubt}. It is marked against the stored keys, and "
            "answers that follow-through might change go to review."
            for scheme in self.questions
            if scheme.reopened.doubt and not scheme.recompute
        ]
        if 0 < max(self.amendments.boundaries.values(), default=0) <= 1:
            doubts.append(f"{MARKING_FILE}: boundaries are percentages, so 0.85 is less than 1%. Write 85 for 85%.")
        return [*doubts, *(notice for question in self.questions for notice in self._leniencies(question))]

    def _leniencies(self, question: QuestionScheme) -> Iterator[str]:
        """The wrong answers that an amended tolerance lets pass, on the first few papers."""
        printed, found = question.question.parts, set[str]()
        if any(old.accuracy != new.accuracy for old, new in zip(printed, question.parts, strict=True)):
            for instances in islice(self.exam.variants.values(), _PAPERS_TRIED):
                if problem := question.problem(instances[question.question.number - 1]):
                    mistakes = problem.template.mistakes.values()
                    if now := set(leniencies(problem, question.parts, mistakes)) - found:
                        found |= now.difference(leniencies(problem, printed, mistakes))
        for fault in sorted(found):
            yield f"{MARKING_FILE}, {fault} on some papers. If you did not mean that, tighten the tolerance."

    def grade(self, points: Fraction) -> str | None:
        return grade_for(points, self.max_points, self.amendments.boundaries)


def grade_for(points: Fraction, most: Fraction, boundaries: Mapping[str, Fraction]) -> str | None:
    """The highest grade whose boundary, in percent, is reached."""
    reached = [grade for grade in boundaries if 100 * points >= boundaries[grade] * most]
    return max(reached, key=boundaries.__getitem__, default=None)


def _by_name(changes: Mapping[str, Value], names: Mapping[str, str], what: str) -> dict[str, Value]:
    folded = {name.casefold(): target for name, target in names.items()}
    for name in changes:
        if name.casefold() not in folded:
            raise MlexamError(f"{MARKING_FILE}: the exam has no {what} '{name}'. {suggestion(name, names)}")
    return {folded[name.casefold()]: change for name, change in changes.items()}


def _question(
    exam: FrozenExam,
    question: Question,
    amendments: Amendments,
    change: QuestionChange,
    part_changes: Mapping[str, PartChange],
    template_files: Sequence[Path],
) -> QuestionScheme:
    reopened = (
        Reopened.of(question, template_files)
        if change.corrected is None
        else _corrected(question, change.corrected, template_files)
    )
    recompute = change.recompute or change.corrected is not None
    if recompute and reopened.template is None:
        raise MlexamError(f"{MARKING_FILE}: question {question.number} cannot be recomputed: {reopened.doubt}")
    scale = change.points / question.points if change.points is not None and question.points else Fraction(1)
    kept = sum(part.points for part in question.parts if not part_changes.get(part.label, PartChange()).drop)
    if kept and question.section in choice_sections(exam):
        # Whoever chose this question could reach the section's points, and still must.
        scale *= question.points / kept
    parts = []
    for position, part in enumerate(question.parts):
        own = part_changes.get(part.label, PartChange())
        if limits := own.tolerance or change.tolerance or amendments.tolerance:
            part = replace(part, accuracy=replace(part.accuracy, absolute=limits.abs, relative=limits.rel))
        credits = question.credits
        for amended in filter(None, (amendments.credits, change.credits, own.credits)):
            credits = credits.model_copy(update={name: getattr(amended, name) for name in amended.model_fields_set})
        dropped = own.drop or change.drop
        points = Fraction(0) if dropped else part.points * scale if own.points is None else own.points
        if own.rubric is not None:
            part = _with_rubric(part, own.rubric)
        key = None if own.key is None else _typed_key(exam, question, position, own.key)
        others = [_accepted(exam, question, position, text) for text in own.also_accept]
        wider = bool(limits or others or recompute) or key is not None
        is_changed = own.model_fields_set or change.model_fields_set or amendments.tolerance or amendments.credits
        # An option that is ticked has no working, unless it stands for a calculation.
        is_worked = part.kind.automatic and bool(part.calculation or not part.kind.alternatives)
        parts.append(
            PartScheme(
                **vars(part.worth(points)),
                printed_points=part.points,
                printed_rubric=question.parts[position].rubric,
                credits=credits,
                dropped=dropped,
                full_marks=own.full_marks or change.full_marks,
                method_marks=any(each.method_marks for each in (own, change, amendments)) and is_worked,
                key=key,
                also_accepted=tuple(others),
                amended=wider,
                reason=own.reason or change.reason or (amendments.reason if is_changed else ""),
            )
        )
    keys = [(own.key, own.also_accept) for part in parts for own in [part_changes.get(part.label, PartChange())]]
    terms = (recompute, change.corrected, keys, *map(_terms, parts))
    return QuestionScheme(question, tuple(parts), reopened, recompute, terms)


def _with_rubric(part: Part, items: Sequence[RubricItem]) -> Part:
    """Marks name the items by position, so none can be taken out."""
    if len(items) < len(part.rubric):
        raise MlexamError(
            f"{MARKING_FILE}, part {part.label}: the rubric has {len(part.rubric)} items. List them all in their "
            "order, with new ones last. Give 0 points to one that should no longer count."
        )
    return replace(part, rubric=tuple((item.worth, item.text) for item in items))


def _terms(part: PartScheme) -> tuple[object, ...]:
    """A new setting may be added only where it is not at its default, or every stored mark would be given again."""
    accuracy, precision = part.accuracy, part.accuracy.precision
    limits = precision.digits, precision.significant, accuracy.units, accuracy.absolute, accuracy.relative
    return (
        str(part.points),
        part.credits.model_dump(exclude_defaults=True, mode="json"),
        part.dropped,
        part.full_marks,
        *map(str, limits),
        *[f"penalty {part.penalty}"] * bool(part.penalty),
    )


def choice_sections(exam: FrozenExam) -> list[str]:
    """The titles of the sections in which students leave some questions out."""
    sizes = Counter(question.section for question in exam.questions)
    return [section.title for section in exam.sections if 0 < (section.choose or 0) < sizes[section.title]]


def _require_even_choices(exam: FrozenExam, schemes: Sequence[QuestionScheme]) -> None:
    for title in choice_sections(exam):
        offered = [scheme for scheme in schemes if scheme.question.section == title]
        least, most = (pick(offered, key=lambda scheme: scheme.points) for pick in (min, max))
        if least.points != most.points:
            raise MlexamError(
                f"{MARKING_FILE}: section '{title}' offers a choice, and question {least.question.number} would be "
                f"worth less than question {most.question.number} to those who chose it. Keep their points equal, "
                "or use 'full_marks' for what cannot be marked."
            )


def _corrected(question: Question, corrections: Mapping[str, Any], template_files: Sequence[Path]) -> Reopened:
    place = f"{MARKING_FILE}, question {question.number}"
    if (own := written(question)) is None:
        raise MlexamError(f"{place}: 'corrected' is for theory questions and your own problems. Use 'recompute'.")
    try:
        return Reopened(question, corrected_template(own, corrections, partial(template_of, question, template_files)))
    except MlexamError as error:
        raise MlexamError(f"{place}: {error}") from None


def _accepted(exam: FrozenExam, question: Question, position: int, text: str) -> Callable[[Mapping[str, Any]], Any]:
    try:
        letter = option_letter(written(question), question.parts[position].id, text)
    except MlexamError as error:
        if not _is_shared(exam, question):
            raise MlexamError(f"{MARKING_FILE}, part {question.parts[position].label}: {error}") from None
        letter = None
    if letter:
        return letter
    value = _typed_key(exam, question, position, text)
    return lambda given: value


def _is_shared(exam: FrozenExam, question: Question) -> bool:
    first, *others = (variant[question.number - 1].data for variant in exam.variants.values())
    return all(other == first for other in others)


def _typed_key(exam: FrozenExam, question: Question, position: int, text: str) -> Any:
    part = question.parts[position]
    if not (_is_shared(exam, question) or has_one_key(written(question), part.id)):
        raise MlexamError(
            f"{MARKING_FILE}, part {part.label}: students have different data or options, so one key cannot fit all. "
            f"Use 'recompute' or 'corrected' under [question.{question.number}], or overrides.csv for one student."
        )
    try:
        value = part.kind.read(text, exam.front.decimal_mark).value
    except Unreadable as cause:
        raise MlexamError(f"{MARKING_FILE}, part {part.label}: the key '{text}' cannot be read: {cause}") from None
    return value
