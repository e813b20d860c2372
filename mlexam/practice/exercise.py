"""One variant of a question, as it is printed and as it is worked through part by part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mlexam.core.document import Block, Blocks, Bullets, Inline, Line, Paragraph, Text
from mlexam.core.kinds.widgets import PickMany, PickOne
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.wording.hints import hints
from mlexam.render import PaperPart, SolvedQuestion
from mlexam.render.problems import Presentation, part_label

MAX_TRIES = 2


@dataclass(frozen=True)
class Stage:
    """One part, asked when the parts `settled` have had their answers shown. `working` ends with its own step."""

    part: Part
    printed: PaperPart
    settled: tuple[Part, ...]
    hints: Mapping[str, Blocks]
    answer: Line
    working: Blocks

    @property
    def tries(self) -> int:
        """After this many misses the answer is shown. Of two options, a second try could only be right."""
        return 1 if len(self.part.kind.alternatives) in (1, 2) else MAX_TRIES


@dataclass(frozen=True, eq=False)
class Exercise:
    topic: str
    problem: Problem
    presentation: Presentation

    @cached_property
    def solved(self) -> SolvedQuestion:
        solved = self.presentation.solved(self.problem)
        return replace(solved, question=replace(solved.question, title=self.topic))

    def numbered(self, number: int) -> SolvedQuestion:
        question = self.solved.question
        labels = {part.label: part_label(number, position) for position, part in enumerate(question.parts)}
        parts = tuple(replace(part, label=labels[part.label], request=self.request(part)) for part in question.parts)
        steps = tuple(replace(step, label=labels.get(step.label, "")) for step in self.solved.steps)
        return replace(self.solved, question=replace(question, number=number, parts=parts), steps=steps)

    def request(self, part: PaperPart) -> str:
        """What is wanted where there are no tick boxes to show the options."""
        options = part.widget.options if isinstance(part.widget, PickOne | PickMany) else ()
        if lettered_options(self.solved.question.statement, options):
            return part.request
        # "yes or no" names its options already.
        named = set(options) <= set(part.request.split())
        return part.request if named else f"{part.request}: {' / '.join(options)}"

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        """The parts in working order, so that no worked step gives away a part that is still to come."""
        printed = self.solved.question.parts
        positions = {part.label: position for position, part in enumerate(printed)}
        stages: list[Stage] = []
        working: list[Block] = []
        for step in self.solved.steps:
            # The step of an asked part needs no title under its own prompt, unless other steps come between.
            if step.title and (working or not step.label):
                working.append(Paragraph(tuple(map(_bold, step.title))))
            working += step.blocks
            if step.label:
                position = positions[step.label]
                part, settled = self.presentation.parts[position], tuple(stage.part for stage in stages)
                nudges = hints(self.problem, part.id, self.presentation.language, part.accuracy.precision)
                answer = self.solved.answers[position]
                stages.append(Stage(part, printed[position], settled, nudges, answer, _without_answer(working, answer)))
                working.clear()
        return tuple(stages)

    @property
    def closing(self) -> Blocks:
        """What the worked solution ends with, often a figure."""
        last = self.solved.steps[-1]
        return () if last.label else last.blocks


def lettered_options(statement: Blocks, options: Sequence[str]) -> Bullets | None:
    """The list that a theory question ends with, if it spells out `options`."""
    last = statement[-1] if statement else None
    return last if isinstance(last, Bullets) and last.labels == tuple(f"{option}." for option in options) else None


def _bold(inline: Inline) -> Inline:
    return replace(inline, bold=True) if isinstance(inline, Text) else inline


def _without_answer(working: list[Block], answer: Line) -> Blocks:
    """A step that is not a calculation ends by stating its answer, which a drill has shown already."""
    repeats = working and isinstance(working[-1], Paragraph) and working[-1].line[1:] == answer
    return tuple(working[:-1] if repeats else working)
