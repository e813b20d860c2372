"""Settle everything about a question that is the same for all students."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from pydantic_core import to_jsonable_python

from mlexam.core.accuracy import Precision
from mlexam.core.dealer import Dealer
from mlexam.core.distractors import OptionDealer
from mlexam.core.fairness import leniencies
from mlexam.core.options import as_calculation, key_of
from mlexam.core.parts import Demands, Part
from mlexam.core.problem import Problem, fits
from mlexam.core.steps import CLOSING_PARTS
from mlexam.core.template import Template
from mlexam.core.words import Language
from mlexam.errors import MlexamError, suggestion
from mlexam.frozen.model import FrozenExam, Instance, Question, language_in
from mlexam.frozen.reopen import Reopened, dealer_for
from mlexam.generator.avoided import Avoided
from mlexam.generator.choices import as_asked, check_choices
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.minutes import part_minutes
from mlexam.generator.points import share_points
from mlexam.generator.settings import MAX_PARTS, ExamSettings, QuestionSettings
from mlexam.generator.shared_data import SharedData
from mlexam.generator.sources import Sourced, as_json
from mlexam.generator.unprinted import unprinted_data
from mlexam.render import SolvedQuestion, blocks_html, blocks_text, line_html, line_text
from mlexam.render.problems import Presentation, part_label
from mlexam.templates.own import read_question

# What a family or the bank decides unless the exam file does.
_OPTIONAL = {"id", "title", "text", "points", "parts", "part", "working"}

_DRAWS_TRIED = 20
_NEW_DATA_TRIED = 200


@dataclass(frozen=True)
class PlannedQuestion:
    """`made` has the data that is on papers already, by the name of the variant."""

    frozen: Question
    dealer: Dealer
    presentation: Presentation
    made: Mapping[str, Instance] = field(default_factory=dict)
    shared: SharedData | None = None
    avoided: Avoided | None = None

    @cached_property
    def _options(self) -> OptionDealer:
        return OptionDealer(self.dealer, self.frozen.parts)

    def deal(self, seed: str, variant: str) -> Problem:
        """New data depends on nothing but the seed, the variant's name and the questions that have this data."""
        if variant not in self.made:
            return self._options.offer(self._drawn(seed, variant), seed, variant, self.frozen.id)
        if problem := Reopened(self.frozen, self.dealer.template).problem(self.made[variant]):
            return problem
        raise _other_key(self.frozen)

    def _drawn(self, seed: str, variant: str) -> Problem:
        id, first = self.frozen.id, self.frozen.first
        for attempt in range(_NEW_DATA_TRIED):
            name = f"{variant}\n{attempt}" if attempt else variant
            drawn = self.shared.deal(seed, name) if self.shared else {id: self.dealer.deal(seed, name, id)}
            if not (self.avoided and self.avoided.asked_in(first, drawn[first.id].given.to_data())):
                return drawn[id]
        raise MlexamError(
            f"question {first.number} draws no data that the exams in 'avoid' have not had. Draw from wider ranges."
        )

    def notices(self) -> Iterator[str]:
        """What a lecturer should know of new variants, such as wrong answers that would earn full marks."""
        if self.dealer.stated and self.frozen.given is None and not self.frozen.data_from:
            yield (
                f"question {self.frozen.number}: this version of mlexam draws no data that fits its parts, so "
                f"new papers have the same data in it as '{next(iter(self.made))}'."
            )
        yield from unprinted_data(self.frozen, self.dealer)
        dealer, is_own = self.dealer, self.frozen.definition is not None
        parts = list(map(as_calculation, self.frozen.parts))
        faults = dict.fromkeys(leniencies(dealer.sample, parts, dealer.unguarded, equal_too=is_own), "")
        is_wide = any(p.accuracy.absolute or p.accuracy.relative or p.accuracy.precision.digits < 3 for p in parts)
        for number in range(_DRAWS_TRIED if is_wide and dealer.unguarded and not dealer.fixed else 0):
            for fault in leniencies(dealer.deal("leniency", number), parts, dealer.unguarded):
                faults.setdefault(fault, " on some papers")
        for fault, where in faults.items():
            yield f"{fault}{where}. Ask for more digits, set a tighter tolerance, or change the data."

    def worked_out(
        self, seed: str, variant: str, on_paper: bool = False, solution: bool = True
    ) -> tuple[Problem, SolvedQuestion, Instance]:
        problem = self.deal(seed, variant)
        earlier = self.frozen.data_from.number if on_paper and self.frozen.data_from else None
        shown = replace(self.presentation, earlier=earlier)
        solved = shown.solved(problem) if solution else SolvedQuestion(shown.question(problem), (), ())
        kinds = {part.id: part.calculation for part in self.frozen.parts if part.calculation}
        options = {id: list(map(kind.store, problem.options[id])) for id, kind in kinds.items()}
        instance = self.made.get(variant) or Instance(
            given=problem.given.to_data(),
            keys=tuple(part.kind.store(key_of(problem, part)) for part in self.frozen.parts),
            options=options or None,
            text=blocks_text(self.presentation.statement(problem) if earlier else solved.question.statement),
            prompts=tuple(
                f"{line_text(part.prompt)}\n{blocks_text(part.below_once_answered)}".strip()
                for part in solved.question.parts
            ),
        )
        return problem, solved, instance


def resume_question(
    exam: ExamFile, made: FrozenExam, question: Question, earlier: PlannedQuestion | None
) -> PlannedQuestion:
    """Today's family draws data for the stored parts. If it no longer can, new papers share data with an old one."""
    instances = {name: variant[question.number - 1] for name, variant in made.variants.items()}
    reopened = Reopened.of(question, exam.template_files)
    if reopened.template is None:
        raise MlexamError(f"{exam.source.path}, question {question.number}: {reopened.doubt}")
    if (sample := reopened.as_installed(next(iter(instances.values())))) is None:
        raise _other_key(question)
    demands = Demands.like({part.id: part for part in question.parts})
    try:
        dealer = dealer_for(question, exam.template_files, sample, earlier.dealer if earlier else None)
    except MlexamError:
        if earlier:
            raise
        dealer = Dealer(reopened.template, demands=demands, like=sample, only_like=True)
    return PlannedQuestion(question, dealer, Presentation.of(question, made.front.language), instances)


def _other_key(question: Question) -> MlexamError:
    return MlexamError(
        f"question {question.number} now has another key than when its papers were made. "
        "Use the version of mlexam that made them, or start again with --force."
    )


def plan_question(
    exam: ExamFile, sourced: Sourced, number: int, language: Language, earlier: PlannedQuestion | None = None
) -> PlannedQuestion:
    settings, template = sourced.settings, sourced.template
    language = language_in(language, template.id, sourced.definition, earlier.frozen if earlier else None)
    with exam.source.at("options", sourced.table, among=settings.options):
        template.read_options(settings.options)
    with exam.source.at("data_from" if earlier else "parts" if settings.given is None else "given", sourced.table):
        demands = demands_of(exam.settings, settings)
        dealer = Dealer(
            template, settings.options, demands, settings.given, earlier=earlier.dealer if earlier else None
        )
        if not 0 < len(dealer.parts) <= MAX_PARTS:
            raise MlexamError(f"a question asks 1 to {MAX_PARTS} parts, not {len(dealer.parts)}. Choose with 'parts'.")
    with exam.source.at("also", None if settings.also is None else sourced.table):
        _check_also(dealer, stated=settings.also is not None)
    with exam.source.at("part", sourced.table):
        labelled = tuple(as_asked(part, exam.settings, settings) for part in _parts(dealer, settings, number, language))
    with exam.source.at("part", sourced.table, among=("penalty", "choices")):
        check_choices(labelled, settings)
    calculation = sourced.definition is None or any(
        step.is_calculation for step in read_question(sourced.written or {}).steps
    )
    frozen = Question(
        id=sourced.id,
        number=number,
        title=language.translated_whole(template.title) if settings.title is None else settings.title,
        template=template.id,
        file=sourced.file,
        definition=sourced.definition,
        additions=sourced.additions,
        data_from=earlier.frozen if earlier else None,
        options=to_jsonable_python(settings.options),
        given=stored_given(settings, template),
        text=settings.text,
        working=settings.working or 0,
        section=settings.section,
        credits=settings.credits or exam.settings.credits,
        parts=labelled,
        stated=tuple(sorted(_OPTIONAL & settings.model_fields_set)),
        also=dealer.demands.also,
    )
    shown = Presentation.of(frozen, language)
    with exam.source.at("text", sourced.table):
        solved = replace(shown, parts=list(map(as_calculation, labelled))).solved(dealer.sample)
        _try_wording(solved)
    minutes = part_minutes(dealer.sample, labelled, solved)
    working = _working_space(sum(minutes)) if calculation and settings.working is None else frozen.working
    frozen = frozen.model_copy(update={"minutes": minutes, "working": working})
    return PlannedQuestion(frozen, dealer, replace(shown, working=working))


def _working_space(minutes: float) -> float:
    """The least height to work in, in millimetres. What a page has left is shared out in the same proportions."""
    return float(min(max(round(1.5 * minutes), 15), 60))


def stored_given(settings: QuestionSettings, template: Template) -> dict[str, Any] | None:
    """With `data_from` it is only some of the data, and so stays as it was written."""
    if settings.given is None or settings.data_from:
        return as_json(settings.given)
    return template.stated_data.from_data(settings.given).to_data()


def demands_of(exam: ExamSettings, question: QuestionSettings) -> Demands:
    also = exam.also if question.also is None else question.also
    demands = Demands(question.parts, exam.precision or Precision(), also=also)
    # `**` fits every part as `*` does, and cannot be displaced by a lecturer's own `*`.
    levels: list[tuple[str, Any]] = [("**", question), *question.part.items()]
    return replace(
        demands,
        precisions={pattern: level.precision for pattern, level in levels if level.precision},
        tolerances={
            pattern: level.tolerance.tolerance for pattern, level in [("**", exam), *levels] if level.tolerance
        },
    )


def _check_also(dealer: Dealer, stated: bool) -> None:
    """A name at the top of the file may be for other families. One that is `stated` on the question is not."""
    for name in dealer.demands.also:
        if name not in CLOSING_PARTS:
            raise MlexamError(f"'also' cannot be '{name}'. {suggestion(name, CLOSING_PARTS)}")
        if stated and not dealer.sample.closing_parts([name]):
            raise MlexamError(f"this question has no {name} to add, with its options and data. Take it out of 'also'.")


def _parts(dealer: Dealer, settings: QuestionSettings, number: int, language: Language) -> Iterator[Part]:
    weights = {part.id: part.points for part in dealer.parts}
    fixed: dict[str, Fraction] = {}
    texts: dict[str, str] = {}
    for pattern, own in settings.part.items():
        if not (fitting := [id for id in weights if fits(id, pattern)]):
            raise MlexamError(f"'{pattern}' is not among the parts asked. {suggestion(pattern, weights)}")
        fixed |= {} if own.points is None else dict.fromkeys(fitting, own.points)
        texts |= dict.fromkeys(fitting, own.text) if own.text else {}
    # Parts are alike if they repeat one step, or if their steps rest on equally many earlier answers.
    steps = {part.id: dealer.sample.nodes[part.id].step for part in dealer.parts}
    depths = {steps[part.id]: len(part.needs) for part in reversed(dealer.parts)}
    points = share_points(weights, fixed, settings.points, {id: depths[step] for id, step in steps.items()})
    for position, part in enumerate(dealer.parts):
        yield replace(
            part.worth(points[part.id]),
            kind=part.kind.worded(language),
            label=part_label(number, position),
            text=texts.get(part.id, ""),
        )


def _try_wording(solved: SolvedQuestion) -> None:
    """Malformed mathematics is refused here, where its place in the exam file is known."""
    for blocks in (solved.question.statement, *(step.blocks for step in solved.steps)):
        blocks_html(blocks)
    for part in solved.question.parts:
        line_html(part.prompt)
        blocks_html(part.below)
