"""What an exam file would print, even while some of its questions have faults."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from threading import RLock
from typing import Any

from mlexam.app.exam_text import ExamText
from mlexam.core.words import Language
from mlexam.errors import MlexamError
from mlexam.frozen.model import Question, digest
from mlexam.generator.exam_file import ExamFile, SettingError, read_exam_file
from mlexam.generator.minutes import duration_minutes, paper_minutes
from mlexam.generator.plan import Plan, plan_exam
from mlexam.generator.previewing import PREVIEW_SEED, variant_name
from mlexam.generator.questions import PlannedQuestion, plan_question
from mlexam.generator.sources import Sourced
from mlexam.render import SolvedQuestion

SOLVING = RLock()
"""The solvers set mpmath's precision, which all threads share."""

_STAND_IN = '[[question]]\nkind = "true-false"\ntext = "?"\nanswer = true\n'
_MOST_REMEMBERED = 500
_remembered: dict[Hashable, Any] = {}


@dataclass(frozen=True)
class Draft:
    """`tables` has the questions that each `[[question]]` table gives, and none if it has a fault.

    `faults` are by table. That of the whole exam is at None, and then there is no `plan`.
    """

    plan: Plan | None
    tables: Sequence[Sequence[PlannedQuestion]]
    faults: Mapping[int | None, MlexamError]

    @classmethod
    def of(cls, text: ExamText, seed: str | None = None) -> "Draft":
        """`seed` is for a file that has none."""
        faults: dict[int | None, MlexamError] = {}
        while None not in faults:
            tables = [_stand_in(text, at) if at in faults else each for at, each in enumerate(text.questions)]
            try:
                with SOLVING:
                    file = read_exam_file(text.path, text.with_questions(tables or [_STAND_IN]).text)
                    plan = plan_exam(file, file.settings.seed or seed or PREVIEW_SEED, planner=_planned)
            except MlexamError as error:
                at = error.question if isinstance(error, SettingError) and tables else None
                faults[None if at in faults else at] = error
                continue
            left = iter(plan.questions)
            given = [[next(left) for _ in range(table.count or 1)] for table in file.questions[: len(tables)]]
            return cls(plan, [[] if at in faults else each for at, each in enumerate(given)], faults)
        return cls(None, [[] for _ in text.questions], faults)

    @property
    def questions(self) -> tuple[Question, ...]:
        """Those without a fault."""
        return tuple(each.frozen for table in self.tables for each in table)

    @property
    def points(self) -> Fraction:
        return (
            self.plan.frozen().model_copy(update={"questions": self.questions}).max_points if self.plan else Fraction(0)
        )

    @property
    def minutes(self) -> float:
        return paper_minutes(self.questions, self.plan.file.settings.section) if self.plan else 0

    @property
    def duration(self) -> float | None:
        return duration_minutes(self.plan.file.settings.duration) if self.plan else None

    def solved(self, question: PlannedQuestion, variant: int) -> SolvedQuestion:
        assert self.plan
        sharing = [each.dealer for each in self.plan.questions if each.frozen.first.id == question.frozen.first.id]
        key = (question.dealer, *sharing, self.plan.seed, variant)
        with SOLVING:
            if key not in _remembered:
                _remember(key, question.worked_out(self.plan.seed, variant_name(variant), on_paper=True)[1])
            return _remembered[key]


def cause_of(fault: MlexamError | str) -> str:
    """Without the file and the line, which mean nothing in a form."""
    cause = fault.cause if isinstance(fault, SettingError) else str(fault)
    return cause[:1].upper() + cause[1:] if re.match(r"[a-z]+ ", cause) else cause


def _stand_in(text: ExamText, at: int) -> str:
    """It keeps the faulty question's number and section, so that the fault does not spread."""
    section = {key: value for key, value in text.values(at).items() if key == "section"}
    return text.with_questions([_STAND_IN]).changed(0, {}, section).questions[0]


def _planned(
    exam: ExamFile, sourced: Sourced, number: int, language: Language, earlier: PlannedQuestion | None
) -> PlannedQuestion:
    """Finding what a question asks takes trial draws, which is most of the work."""
    settings = exam.settings.model_dump(exclude={"title", "institution", "course", "date", "duration", "instructions"})
    written = repr((settings, replace(sourced, table=0, template=None, wording=None, earlier=None), number))  # type: ignore[arg-type]
    key = digest(written, 26), sourced.template, earlier and earlier.dealer
    if key not in _remembered:
        _remember(key, plan_question(exam, sourced, number, language, earlier))
    return _remembered[key]


def _remember(key: Hashable, value: object) -> None:
    if len(_remembered) >= _MOST_REMEMBERED:
        del _remembered[next(iter(_remembered))]
    _remembered[key] = value
