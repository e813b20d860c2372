"""What a class's marks say about each question and part."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil, log
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from mlexam.core.kinds.widgets import Pick, PickMany, PickOne
from mlexam.core.words import ENGLISH
from mlexam.frozen.model import Instance
from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import PartMark, StudentMarks
from mlexam.grader.reasons import relation
from mlexam.grader.reports.statistics import alpha, chance_of_at_most, chance_of_so_low, correlation
from mlexam.grader.scheme import PartScheme, QuestionScheme, Scheme

LEVEL = 0.05
"""The chance that one kind of test flags anything in the whole exam by accident."""
RIVAL_ALLOWANCE = 10
"""A wrong answer is rarely as popular as the key, so that test can be this much more lenient."""
EASY, HARD = 0.9, 0.3
SMALLEST_GROUP = 5
MOST_GROUPS = 8
ANSWERS_SHOWN = 4

_WORD = re.compile(r"[−-]?\d[\d./]*|\w+|\W")
_LETTERED_OPTION = re.compile(r"^ +([A-Z])\. +(.+)$", re.MULTILINE)
_RIGHT = (Status.CORRECT, Status.FOLLOW_THROUGH)
_WRONG = (Status.WRONG, Status.PARTIAL)
_UNNAMED: dict[str, str] = {
    Status.BLANK: "no answer",
    Status.IMPRECISE: "rounding too short",
    Status.FOLLOW_THROUGH: "an earlier error, carried on",
}


class Answer(NamedTuple):
    """An answer that some `students` gave, named so that it means the same on all papers.

    It was the right one for `right` of them.
    """

    name: str
    students: list[StudentMarks]
    right: int = 0


class Cause(NamedTuple):
    """Why points were lost. `lost` is the sum over `students`, in the parts with these `labels`."""

    name: str
    labels: list[str]
    lost: float
    students: list[StudentMarks]


class Variant(NamedTuple):
    """Papers with something in common. The means are shares of the points, and `chance` is two-sided."""

    name: str
    scope: str
    students: int
    mean: float
    others: float
    chance: float


class PartAnalysis:
    """The figures leave out answers in review. `level` is what a test's chance must fall below."""

    def __init__(self, part: PartScheme, question: "QuestionAnalysis", level: float) -> None:
        self.part, self._question, self._level = part, question, level
        self.statuses = Counter(student.parts[part.label].status for student in question.students)
        self.students = [each for each in question.students if each.parts[part.label].status != Status.REVIEW]
        self._marks = [student.parts[part.label] for student in self.students]
        points = np.array([mark.points for mark in self._marks], float)
        self._rest = np.array([student.points for student in self.students], float) - points
        self._widget = part.kind.widget()
        self.shares = points / float(part.points)
        self.lost = float(sum(question.losses[student.id][part.label] for student in self.students))
        self.mean = float(self.shares.mean()) if self.students else None
        self.discrimination = correlation(points, self._rest)

    @property
    def prompt(self) -> str:
        return self._question.prompt(self.part)

    @cached_property
    def answers(self) -> list[Answer]:
        """Each option with those who picked it, or else the commonest wrong answers."""
        if self.part.calculation or not isinstance(self._widget, PickOne | PickMany):
            return self._wrong_answers[:ANSWERS_SHOWN]
        groups: dict[str, list[StudentMarks]] = defaultdict(list)
        right = Counter[str]()
        for student, mark in zip(self.students, self._marks, strict=True):
            for name in self._option_names(student, mark.value):
                groups[name].append(student)
                right[name] += mark.status in _RIGHT or name in self._option_names(student, mark.expected)
        unpicked = {name for student in self.students[:1] for name in self._letters(student).values()} - set(groups)
        return _ranked(
            [*(Answer(name, groups[name], right[name]) for name in groups), *(Answer(n, []) for n in unpicked)]
        )

    @cached_property
    def _wrong_answers(self) -> list[Answer]:
        """Those that several students share."""
        groups: defaultdict[str, list[StudentMarks]] = defaultdict(list)
        spellings: dict[str, str] = {}
        for student, mark in zip(self.students, self._marks, strict=True):
            if mark.status in _WRONG and mark.value is not None and self.part.kind.automatic:
                typed = spellings.setdefault(repr(mark.value), mark.reading or mark.typed)
                groups[self._name(student, mark, typed)].append(student)
        return _ranked(Answer(name, group) for name, group in groups.items() if len(group) > 1)

    def _name(self, student: StudentMarks, mark: PartMark, typed: str) -> str:
        if kind := self.part.calculation:
            options = self._question.instance(student).option_values(self._question.question)[self.part.id]
            picked, key = (options[self.part.kind.alternatives.index(each)] for each in (mark.value, mark.key))
            precision = self.part.accuracy.precision
            return mark.mistake or f"{kind.write(picked, precision)} in place of {kind.write(key, precision)}"
        if isinstance(self._widget, PickOne) or (isinstance(self._widget, Pick) and self._letters(student)):
            names = self._option_names(student, mark.value)
            return "; ".join(sorted(names) if isinstance(self._widget, PickMany) else names)
        if self._question.is_shared or mark.value == 0:
            return typed
        keys = {part.label: student.parts[part.label].expected for part in self._question.scheme.parts}
        found = relation(mark.value, mark.expected, keys, self.part.accuracy.precision, ENGLISH)
        return found or f"{typed} in place of {mark.key}"

    def _letters(self, student: StudentMarks) -> dict[str, str]:
        """The option behind each letter, since every paper has them in another order."""
        return _lettered(self._question.instance(student).text)

    def _option_names(self, student: StudentMarks, value: Any) -> list[str]:
        if isinstance(value, bool):
            return [self.part.kind.write(value, self.part.accuracy.precision)]
        letters, picked = self._letters(student), [] if value is None else value if isinstance(value, list) else [value]
        return [letters.get(option, option) for option in map(str, picked)]

    @cached_property
    def suspicion(self) -> str:
        """Why the key should be checked, if it should."""
        tried = np.array([mark.status != Status.BLANK for mark in self._marks], bool)
        right = np.array([mark.status in (*_RIGHT, Status.IMPRECISE) for mark in self._marks], bool)[tried]
        rest, count = self._rest[tried], int(right.sum())
        if chance_of_so_low(rest, right) < self._level:
            return "Students who gave the key did worse in the rest of the exam than those who did not."
        # A part that is only hard is still solved by the stronger students.
        if not self.part.kind.automatic or chance_of_so_low(rest, ~right) < LEVEL:
            return ""
        agreed = f"Of the {len(right)} students who answered, {count or 'none'} gave the key"
        if rivals := self._wrong_answers:
            name, students, _ = rivals[0]
            if len(rivals) * chance_of_at_most(count, count + len(students), 0.5) < RIVAL_ALLOWANCE * self._level:
                return f"{agreed}, and {len(students)} gave one other answer: {name}."
        return f"{agreed}." if chance_of_at_most(count, len(right), HARD) < self._level else ""

    @cached_property
    def flag(self) -> str:
        if self.suspicion:
            return "suspect"
        if chance_of_at_most(int((self.shares >= 0.5).sum()), len(self.students), HARD) < self._level:
            return "hard"
        missed = int((self.shares.round(6) < 1).sum())
        return "easy" if chance_of_at_most(missed, len(self.students), 1 - EASY) < self._level else ""


class QuestionAnalysis:
    """`students` are those for whom the question counts, and `parts` those on which students can differ."""

    def __init__(self, scheme: QuestionScheme, analysis: "Analysis") -> None:
        self.scheme, self.question, self._exam = scheme, scheme.question, analysis.scheme.exam
        self.students = [student for student in analysis.students if self.question.id not in student.not_counted]
        labels = [part.label for part in scheme.parts]
        self.losses = {student.id: student.lost(self.question.id, labels) for student in self.students}
        self.parts = [PartAnalysis(part, self, analysis.level) for part in scheme.parts if _is_contested(part)]
        self.lost = sum(part.lost for part in self.parts)
        self.lost_per_student = self.lost / max(len(self.students), 1)

    def instance(self, student: StudentMarks) -> Instance:
        position = self.question.number - 1
        return self._exam.variants[student.variants[position]][position]

    @cached_property
    def is_shared(self) -> bool:
        """Whether everyone had the same data."""
        return all(self.instance(each).given == self.instance(self.students[0]).given for each in self.students)

    @property
    def title(self) -> str:
        return self.question.title or self.prompt(self.scheme.parts[0])

    @property
    def mean(self) -> float | None:
        return fmean(student.questions[self.question.id] for student in self.students) if self.students else None

    @property
    def left_blank(self) -> int:
        labels = [each.part.label for each in self.parts]
        return sum(all(each.parts[label].status == Status.BLANK for label in labels) for each in self.students)

    def prompt(self, part: PartScheme) -> str:
        """With dots for the words that differ between papers. A theory question has only its text."""
        position = self.scheme.parts.index(part)
        instances = map(self.instance, self.students)
        texts = {(instance.prompts[position] or instance.text).partition("\n")[0] for instance in instances}
        first, *others = [_WORD.findall(text) for text in sorted(texts)] or [[]]
        shared = set(first).intersection(*others)
        return "".join(word if word in shared else "…" for word in first)

    @cached_property
    def causes(self) -> list[Cause]:
        """They account for all the points lost, the most costly first. A student counts once for each."""
        found: defaultdict[str, list[tuple[str, float, StudentMarks]]] = defaultdict(list)
        names: dict[str, str] = {}
        for each in self.parts:
            for student in each.students:
                if (mark := student.parts[each.part.label]).points < mark.max_points:
                    name = mark.mistake or _UNNAMED.get(mark.status, "other wrong answers")
                    # Marks that were kept over an upgrade may word the same mistake in another way.
                    name = names.setdefault(mark.mistake_id or name, name)
                    label = each.part.label
                    found[name[0].upper() + name[1:]].append((label, self.losses[student.id][label], student))
        causes = []
        for name, cases in found.items():
            labels, lost, students = zip(*cases, strict=True)
            distinct = {student.id: student for student in students}
            causes.append(Cause(name, list(dict.fromkeys(labels)), sum(lost), list(distinct.values())))
        return sorted(causes, key=lambda cause: (-cause.lost, cause.name))

    def variants(self) -> Iterator[Variant]:
        """Its versions or, where papers are too many for that, each setting in which they differ."""
        decided = [each for each in self.students if not _is_waiting(each, self.scheme.parts)]
        scope = f"Question {self.question.number}"
        shares = [each.questions[self.question.id] / float(self.scheme.points) for each in decided]
        versions = [each.variants[self.question.number - 1] for each in decided]
        if not decided or self.is_shared:
            return
        if found := list(_compared(versions, shares, scope)):
            yield from found
            return
        data = [self.instance(student).given for student in decided]
        for field, value in data[0].items():
            if isinstance(value, str | int | float):
                settings = [f"papers with {field} = {each.get(field)}" for each in data]
                yield from _compared(settings, shares, scope) if len(set(settings)) <= MOST_GROUPS else ()


@dataclass(frozen=True)
class Analysis:
    scheme: Scheme
    students: Sequence[StudentMarks]

    @cached_property
    def level(self) -> float:
        """Bonferroni's correction for the number of parts."""
        return LEVEL / max(1, sum(map(_is_contested, self.scheme.parts.values())))

    @property
    def fewest_for_easy(self) -> int:
        """The smallest class in which full marks for everyone would pass the test."""
        return ceil(log(self.level, EASY))

    @cached_property
    def questions(self) -> list[QuestionAnalysis]:
        """The most points lost per student first, without those that are dropped or given to everyone."""
        questions = (QuestionAnalysis(scheme, self) for scheme in self.scheme.questions)
        return sorted((each for each in questions if each.parts), key=lambda each: -round(each.lost_per_student, 6))

    @property
    def parts(self) -> list[PartAnalysis]:
        """In the order of the paper."""
        return [part for each in sorted(self.questions, key=lambda each: each.question.number) for part in each.parts]

    @property
    def alphas(self) -> tuple[float | None, float | None]:
        """Over questions and over parts, of the questions that count for everyone."""
        compulsory = [question for question in self.questions if len(question.students) == len(self.students)]
        points = [
            np.array([[each.parts[part.part.label].points for each in self.students] for part in question.parts], float)
            for question in compulsory
        ]
        return alpha(np.array([each.sum(axis=0) for each in points])), alpha(np.vstack(points)) if points else None

    @cached_property
    def variants(self) -> list[Variant]:
        decided = [each for each in self.students if not each.provisional and len(set(each.variants)) == 1]
        shares = [each.points / each.max_points for each in decided]
        whole = _compared([each.variants[0] for each in decided], shares, "Whole exam")
        return [*whole, *(variant for question in self.questions for variant in question.variants())]

    @property
    def uneven_variants(self) -> list[Variant]:
        return [variant for variant in self.variants if variant.chance * len(self.variants) < LEVEL]


@lru_cache(maxsize=1024)
def _lettered(text: str) -> dict[str, str]:
    return dict(_LETTERED_OPTION.findall(text))


def _ranked(answers: Iterable[Answer]) -> list[Answer]:
    return sorted(answers, key=lambda answer: (-len(answer.students), answer.name))


def _is_contested(part: PartScheme) -> bool:
    return bool(part.points) and not part.full_marks


def _is_waiting(student: StudentMarks, parts: Iterable[PartScheme]) -> bool:
    return student.provisional and any(student.parts[part.label].status == Status.REVIEW for part in parts)


def _compared(names: Sequence[str], shares: Sequence[float], scope: str) -> Iterator[Variant]:
    """Each group of students with the same name against all the others."""
    scores, groups = np.array(shares), np.array(names)
    for name, size in sorted(Counter(names).items()):
        if SMALLEST_GROUP <= size <= len(names) - SMALLEST_GROUP:
            group = groups == name
            chance = 2 * min(chance_of_so_low(scores, group), chance_of_so_low(scores, ~group))
            yield Variant(name, scope, size, float(scores[group].mean()), float(scores[~group].mean()), chance)
