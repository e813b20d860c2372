"""What a platform cannot express of an exam, as warnings that name the question."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from mlexam.core.kinds import Kind
from mlexam.core.kinds.widgets import NumberGrid, Phrase, PickEach, PickMany
from mlexam.core.parts import Part
from mlexam.export.canvas import MAX_PLACES, Items
from mlexam.export.cloze import weights
from mlexam.export.fields import is_notation
from mlexam.frozen.model import Question
from mlexam.frozen.quiz import is_essay
from mlexam.generator.plan import Plan

_REGRADE = "`mlexam grade` on the Responses report"


def exam_losses(plan: Plan) -> Iterator[str]:
    settings, questions = plan.file.settings, [question.frozen for question in plan.questions]
    if left := [name for name in ("instructions", "duration", "date", "logo") if getattr(settings, name)]:
        yield f"the export holds only questions. Set these in the quiz yourself: {', '.join(left)}."
    sections = {section.title: section for section in settings.section}
    for title in dict.fromkeys(question.section for question in questions if question.section):
        members = _named([question for question in questions if question.section == title])
        if title in sections and (choose := sections[title].choose):
            yield f"{members}: the platform counts them all, not the best {choose} of section '{title}'."
        else:
            yield f"{members}: the heading of section '{title}' is not exported. Add it to the quiz yourself."


def moodle_losses(questions: Sequence[Question]) -> Iterator[str]:
    if chained := [question for question in questions if any(part.needs for part in question.parts)]:
        yield f"{_named(chained)}: Moodle's own marks have no follow-through. {_REGRADE} gives it."
    for question in questions:
        yield from _about(
            question,
            lambda kind: is_notation(kind) or isinstance(kind.widget(), Phrase),
            f"Moodle compares the text with a list of spellings, so it can reject a right answer. Use {_REGRADE}.",
        )
        yield from _about(
            question,
            partial(_credit_differs, question),
            f"Moodle gives part credit by its own rule. {_REGRADE} applies the exam's.",
        )
        yield from _about(
            question,
            lambda kind: not kind.automatic,
            "it is an essay, which a person must mark."
            if is_essay(question)
            else f"Moodle gives an open answer one line, and marks it as wrong. {_REGRADE} sends it to review.",
        )
        if not weights(question)[1]:
            yield f"{_named([question])}: Moodle's weights are whole numbers, so the parts' shares are rounded."


def canvas_losses(questions: Sequence[Question], scaled_labels: Sequence[set[str]]) -> Iterator[str]:
    """`scaled_labels` has the `scaled_parts` of each question."""
    if split := [question for question in questions if len(question.parts) > 1 and not question.given]:
        yield (
            f"{_named(split)}: Canvas draws each part by itself, so a student gets other data in each, "
            "and no follow-through. That takes longer than on paper: consider fewer 'parts'."
        )
    if rounded := [q for q in questions if q.credits.imprecise and any(map(_is_rounded, q.parts))]:
        yield f"{_named(rounded)}: Canvas gives no part credit for a number that is rounded too short."
    for question, scaled in zip(questions, scaled_labels, strict=True):
        yield from _about(
            question,
            lambda kind: isinstance(kind.widget(), NumberGrid) and kind.widget().size > 1,
            "a Canvas item takes one number, so each entry is an item that is drawn by itself.",
        )
        yield from _about(
            question,
            lambda kind: is_notation(kind) or not kind.automatic,
            "Canvas cannot mark such an answer, so it is an essay, which a person must mark.",
        )
        yield from _about(
            question,
            lambda kind: isinstance(kind.widget(), Phrase),
            "Canvas compares the text with a list of spellings, so check the answers that it rejects.",
        )
        yield from _about(
            question,
            lambda kind: isinstance(kind.widget(), PickEach | PickMany),
            "Canvas gives part credit by its own rule.",
        )
        if scaled:
            yield (
                f"{_named([question])}, {', '.join(sorted(scaled))}: Canvas keeps {MAX_PLACES} decimal places, "
                "so students are asked to multiply smaller results by a power of ten."
            )


def scaled_parts(pool: Sequence[Items]) -> set[str]:
    return {item.label for variant in pool for item in variant.items if item.scaled}


def _is_rounded(part: Part) -> bool:
    return part.kind.numeric and isinstance(part.kind.widget(), NumberGrid)


def _credit_differs(question: Question, kind: Kind) -> bool:
    """Moodle pays for each right label, even by chance, and for ticking nearly everything."""
    return isinstance(kind.widget(), PickEach | PickMany) or (question.credits.partial != 1 and kind.widget().size > 1)


def _about(question: Question, applies: Callable[[Kind], bool], warning: str) -> Iterator[str]:
    if labels := [part.label for part in question.parts if applies(part.kind)]:
        yield f"{_named([question])}, {', '.join(labels)}: {warning}"


def _named(questions: Sequence[Question]) -> str:
    if len(questions) == 1:
        return f"question {questions[0].number} ({questions[0].id})"
    return f"questions {', '.join(str(question.number) for question in questions)}"
