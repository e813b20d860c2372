"""Item analysis of a class's marks. A statistic that is not defined is None."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mlexam.grader.marking.verdict import Status
from mlexam.grader.marks import StudentMarks
from mlexam.grader.scheme import QuestionScheme, Scheme

Scores = NDArray[np.float64]

# Two scores always lie on a line, so their correlation says nothing.
FEWEST_STUDENTS = 3
# Marks are kept to nine decimals, so a smaller spread is only rounding.
_NO_SPREAD = 1e-7


@dataclass(frozen=True)
class Item:
    """`difficulty` is the mean share of the points, and `discrimination` the correlation with the rest of the total."""

    students: int
    difficulty: float | None
    discrimination: float | None


@dataclass(frozen=True)
class Analysis:
    scheme: Scheme
    students: Sequence[StudentMarks]

    @cached_property
    def items(self) -> dict[str, Item]:
        """By label, over the students whose answer is decided and counts."""
        items = {}
        for question in self.scheme.questions:
            counted = [student for student in self.students if question.question.id not in student.not_counted]
            for label in _contested(question):
                decided = [student for student in counted if student.parts[label].status != Status.REVIEW]
                points = np.array([student.parts[label].points for student in decided], float)
                rest = np.array([student.points for student in decided], float) - points
                difficulty = float(points.mean()) / float(self.scheme.parts[label].points) if decided else None
                items[label] = Item(len(decided), difficulty, _correlation(points, rest))
        return items

    @property
    def alpha_of_parts(self) -> float | None:
        return self._alpha([[label] for labels in self._compulsory for label in labels])

    @property
    def alpha_of_questions(self) -> float | None:
        return self._alpha(self._compulsory)

    @property
    def mistakes(self) -> list[tuple[int, str, int]]:
        """The question's number, the mistake and how many students made it, the most common first."""
        counts: Counter[tuple[int, str]] = Counter()
        for student in self.students:
            made = ((question.number, student.parts[part.label].mistake) for question, part in self.scheme.exam.parts)
            counts.update({(number, mistake) for number, mistake in made if mistake})
        return [(*key, counts[key]) for key in sorted(counts, key=lambda key: (-counts[key], key))]

    @cached_property
    def _compulsory(self) -> list[list[str]]:
        """The labels of each question that counts for everyone."""
        optional = {id for student in self.students for id in student.not_counted}
        questions = (question for question in self.scheme.questions if question.question.id not in optional)
        return [labels for question in questions if (labels := _contested(question))]

    def _alpha(self, items: Sequence[Sequence[str]]) -> float | None:
        """Cronbach's alpha, where an item is the sum of some parts."""
        if len(items) < 2 or len(self.students) < FEWEST_STUDENTS:
            return None
        scores = np.empty((len(self.students), len(items)))
        for row, student in zip(scores, self.students, strict=True):
            row[:] = [sum(student.parts[label].points for label in labels) for labels in items]
        totals = scores.sum(axis=1)
        if np.ptp(totals) < _NO_SPREAD:
            return None
        return float(len(items) / (len(items) - 1) * (1 - scores.var(axis=0).sum() / totals.var()))


def _contested(question: QuestionScheme) -> list[str]:
    """The parts on which students can differ."""
    return [part.label for part in question.parts if part.points and not part.full_marks]


def _correlation(first: Scores, second: Scores) -> float | None:
    if len(first) < FEWEST_STUDENTS or min(np.ptp(first), np.ptp(second)) < _NO_SPREAD:
        return None
    return float(np.corrcoef(first, second)[0, 1])
