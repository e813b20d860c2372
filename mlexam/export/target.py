"""What a platform says about itself, and warnings of what it cannot express of an exam."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from mlexam.core.kinds import Kind
from mlexam.export.variant import QuizVariant
from mlexam.frozen.model import FrozenExam, Question
from mlexam.generator.plan import Plan


@dataclass(frozen=True)
class Target:
    """`write_pools` gets, for each question, what `write_variant` returned. `next_steps` may name the `{folder}`."""

    extension: str
    write_variant: Callable[[QuizVariant], Any]
    write_pools: Callable[[BinaryIO, FrozenExam, Iterable[Sequence[Any]]], None]
    losses: Callable[[Sequence[Question]], Iterator[str]]
    next_steps: str


def exam_losses(plan: Plan) -> Iterator[str]:
    settings, questions = plan.file.settings, [question.frozen for question in plan.questions]
    if left := [
        name for name in ("instructions", "duration", "date", "logo", "cover", "appendix") if getattr(settings, name)
    ]:
        yield f"the export holds only questions. Set these in the quiz yourself: {', '.join(left)}."
    for question in questions:
        if question.data_from:
            yield (
                f"{named([question])}: the platform draws each question by itself, so a student's data here is not "
                f"that of their question {question.data_from.number}. The question repeats all that it needs."
            )
    sections = {section.title: section for section in settings.section}
    for title in dict.fromkeys(question.section for question in questions if question.section):
        members = named([question for question in questions if question.section == title])
        if title in sections and (choose := sections[title].choose):
            yield f"{members}: the platform counts them all, not the best {choose} of section '{title}'."
        else:
            yield f"{members}: the heading of section '{title}' is not exported. Add it to the quiz yourself."


def about_parts(question: Question, applies: Callable[[Kind], bool], warning: str) -> Iterator[str]:
    if labels := [part.label for part in question.parts if applies(part.kind)]:
        yield f"{named([question])}, {', '.join(labels)}: {warning}"


def named(questions: Sequence[Question]) -> str:
    if len(questions) == 1:
        return f"question {questions[0].number} ({questions[0].id})"
    return f"questions {', '.join(str(question.number) for question in questions)}"
