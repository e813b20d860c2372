"""Settle everything about a question that is the same for all students."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from pydantic_core import to_jsonable_python

from mlexam.core.accuracy import Precision
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands, Part
from mlexam.core.problem import Problem, fits
from mlexam.core.words import Language
from mlexam.errors import MlexamError, suggestion
from mlexam.frozen.model import Instance, Question
from mlexam.frozen.probes import make_probes
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.points import share_points
from mlexam.generator.settings import MAX_PARTS, ExamSettings, QuestionSettings
from mlexam.generator.sources import Sourced
from mlexam.render import PaperQuestion, SolvedQuestion, blocks_html, blocks_text, line_html, line_text
from mlexam.render.problems import WORKING_SPACE, Presentation, part_label


@dataclass(frozen=True)
class PlannedQuestion:
    frozen: Question
    dealer: Dealer
    presentation: Presentation

    def deal(self, seed: str, variant: str) -> Problem:
        """Depends on nothing but the seed, the variant's name and this question."""
        return self.dealer.deal(seed, variant, self.frozen.id)

    def leniencies(self) -> Iterator[str]:
        """Warnings of wrong answers that would earn full marks."""
        labels = {part.id: part.label for part in self.frozen.parts}
        remedy = "Ask for more digits, set a tighter tolerance, or change the data."
        for part, mistake in self.dealer.leniencies(equal_too=self.frozen.definition is not None):
            what = f"the mistake '{mistake.name}'" if mistake else "the answer 0"
            yield f"{labels[part.id]} ({part.id}): {what} is so near the key that it earns full marks. {remedy}"

    def instance(self, problem: Problem, printed: PaperQuestion) -> Instance:
        return Instance(
            given=problem.given.to_data(),
            keys=tuple(part.kind.store(problem.key(problem.nodes[part.id])) for part in self.frozen.parts),
            text=blocks_text(printed.statement),
            prompts=tuple(line_text(part.prompt) for part in printed.parts),
        )


def plan_question(exam: ExamFile, sourced: Sourced, number: int, language: Language) -> PlannedQuestion:
    settings, template = sourced.settings, sourced.template
    language = replace(language, phrases=None) if sourced.definition else language
    with exam.source.at("options", sourced.table, among=settings.options):
        template.read_options(settings.options)
    with exam.source.at("parts" if settings.given is None else "given", sourced.table):
        dealer = Dealer(template, settings.options, _demands(exam.settings, settings), settings.given)
        if not 0 < len(dealer.parts) <= MAX_PARTS:
            raise MlexamError(f"a question asks 1 to {MAX_PARTS} parts, not {len(dealer.parts)}. Choose with 'parts'.")
    with exam.source.at("part", sourced.table):
        labelled = tuple(_parts(dealer, settings, number, language))
    calculation = sourced.definition is None or sourced.definition.get("kind") == "numeric"
    frozen = Question(
        id=sourced.id,
        number=number,
        title=language.translated_whole(template.title) if settings.title is None else settings.title,
        template=template.id,
        revision=template.revision,
        file=sourced.file,
        definition=sourced.definition,
        options=to_jsonable_python(settings.options),
        given=dealer.sample.given.to_data() if dealer.fixed else None,
        text=settings.text,
        working=WORKING_SPACE * calculation if settings.working is None else settings.working,
        section=settings.section,
        credits=settings.credits or exam.settings.credits,
        parts=labelled,
        probe_given=dealer.sample.given.to_data(),
        probes=tuple(make_probes(dealer.sample, dealer.parts)),
    )
    planned = PlannedQuestion(frozen, dealer, Presentation.of(frozen, language))
    with exam.source.at("text", sourced.table):
        _try_wording(planned.presentation.solved(dealer.sample))
    return planned


def _demands(exam: ExamSettings, question: QuestionSettings) -> Demands:
    demands = Demands(question.parts, exam.precision or Precision())
    # `**` fits every part as `*` does, and cannot be displaced by a lecturer's own `*`.
    levels: list[tuple[str, Any]] = [("**", question), *question.part.items()]
    return replace(
        demands,
        precisions={pattern: level.precision for pattern, level in levels if level.precision},
        tolerances={
            pattern: level.tolerance.tolerance for pattern, level in [("**", exam), *levels] if level.tolerance
        },
    )


def _parts(dealer: Dealer, settings: QuestionSettings, number: int, language: Language) -> Iterator[Part]:
    weights = {part.id: part.points for part in dealer.parts}
    fixed: dict[str, Fraction] = {}
    texts: dict[str, str] = {}
    for pattern, own in settings.part.items():
        if not (fitting := [id for id in weights if fits(id, pattern)]):
            raise MlexamError(f"'{pattern}' is not among the parts asked. {suggestion(pattern, weights)}")
        fixed |= {} if own.points is None else dict.fromkeys(fitting, own.points)
        texts |= dict.fromkeys(fitting, own.text) if own.text else {}
    points = share_points(weights, fixed, settings.points)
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
