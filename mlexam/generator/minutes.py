"""How long a paper takes by hand. docs/exam-file.md states the method."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from mlexam.core.document import Block, Paragraph, Picture
from mlexam.core.figure import Figure
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.frozen.model import Question, Section
from mlexam.generator.settings import ExamSettings
from mlexam.render import SolvedQuestion, blocks_text

WORDS_READ_PER_MINUTE = 120
MINUTES_TO_START_A_PART = 0.5
NUMBERS_WORKED_PER_MINUTE = 20
MINUTES_PER_WRITTEN_LINE = 0.5

# Not the digits of a name, a subscript or a power.
_NUMBER = re.compile(r"(?<![\w^.,])(?<![_^][{(])[0-9]+(?:[.,][0-9]+)?")
_DURATION = re.compile(r"(?:(\d+(?:\.\d+)?) ?h(?:ours?|rs?)?)?(?:,| |and)*(?:(\d+) ?(?:m|mins?|minutes)?)?")


def part_minutes(problem: Problem, parts: Sequence[Part], solved: SolvedQuestion) -> tuple[float, ...]:
    """Reading the statement counts towards the first part, and a step without a box towards the next part."""
    working: dict[str, list[Block]] = {}
    pending: list[Block] = []
    for step in solved.steps:
        pending += step.blocks
        if step.label:
            working[step.label], pending = pending, []
    minutes: list[float] = []
    for part, printed in zip(parts, solved.question.parts, strict=True):
        read = [*(() if minutes else solved.question.statement), Paragraph(printed.prompt), *printed.below]
        estimate = MINUTES_TO_START_A_PART + len(re.findall(r"\w[\w.]*", _text(read))) / WORDS_READ_PER_MINUTE
        if part.kind.automatic:
            estimate += len(_NUMBER.findall(_text(working[printed.label]))) / NUMBERS_WORKED_PER_MINUTE
        else:
            estimate += printed.widget.lines * MINUTES_PER_WRITTEN_LINE
        stated = problem.nodes[part.id].step.minutes
        minutes.append(round(estimate, 1) if stated is None else stated)
    return tuple(minutes)


def paper_minutes(questions: Sequence[Question], sections: Sequence[Section] = ()) -> float:
    """Where students choose among questions, each one that they answer counts with the section's mean."""
    chosen = {section.title: section.choose for section in sections}
    total = 0.0
    for title, members in groupby(questions, key=lambda question: question.section):
        times = [sum(question.minutes) for question in members]
        total += sum(times) * (chosen.get(title or "") or len(times)) / len(times)
    return total


def duration_minutes(duration: str) -> float | None:
    """The minutes in `90`, `90 minutes`, `1.5 hours` or `1 h 30`. None for other text."""
    found = _DURATION.fullmatch(duration.strip().lower())
    return (found and 60 * float(found[1] or 0) + int(found[2] or 0)) or None


def duration_notices(questions: Sequence[Question], settings: ExamSettings) -> Iterator[str]:
    allowed, needed = duration_minutes(settings.duration), round(paper_minutes(questions, settings.section))
    if allowed and needed > allowed:
        longest = sorted(questions, key=lambda question: -sum(question.minutes))[:3]
        listing = ", ".join(f"question {each.number} ({sum(each.minutes):.0f} minutes)" for each in longest)
        yield (
            f"the paper takes about {needed} minutes by hand, but its duration is {allowed:g} minutes. "
            f"Most time goes to {listing}. Ask fewer parts, or allow more time."
        )


def _text(blocks: Sequence[Block]) -> str:
    return blocks_text([block for block in blocks if not isinstance(block, Figure | Picture)])
