"""Where each question of an exam file comes from: a family, a Python file, the theory bank or its own table."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from mlexam.core.rng import Rng
from mlexam.core.template import Template
from mlexam.errors import MlexamError, suggestion
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.settings import MAX_QUESTIONS, QuestionSettings
from mlexam.templates.catalogue import find_template, template_ids, templates_in_file
from mlexam.templates.own import template_from_definition
from mlexam.templates.theory import Bank


@dataclass(frozen=True)
class Sourced:
    """`table` counts the exam file's `[[question]]` tables, one of which can draw several theory questions."""

    id: str
    table: int
    settings: QuestionSettings
    template: Template
    file: str | None = None
    definition: dict[str, Any] | None = None


def sourced_questions(exam: ExamFile, seed: str) -> list[Sourced]:
    questions: list[Sourced] = []
    occurrences: Counter[str] = Counter()
    for table, template, file, definition in _templates(exam, seed):
        settings = exam.questions[table]
        occurrences[template.id] += 1
        id = f"{template.id}-{occurrences[template.id]}"
        if settings.id:
            id = settings.id if settings.topic is None else f"{settings.id}-{template.id}"
        elif definition and "id" in definition:
            id = template.id
        with exam.source.at("id", table):
            if any(question.id == id for question in questions):
                raise MlexamError(f"two questions have the id '{id}'. Give one of them another 'id'.")
            if len(questions) == MAX_QUESTIONS:
                raise MlexamError(f"an exam has at most {MAX_QUESTIONS} questions.")
        questions.append(Sourced(id, table, settings, template, file, definition))
    return questions


def _templates(exam: ExamFile, seed: str) -> Iterator[tuple[int, Template, str | None, dict[str, Any] | None]]:
    with exam.source.at("template_files"):
        own = {t.id: (t, name) for name in exam.settings.template_files for t in templates_in_file(exam.beside(name))}
    uses_bank = any(question.bank or question.topic for question in exam.questions)
    bank = Bank.load([exam.beside(name) for name in exam.settings.question_files]) if uses_bank else None
    taken = {question.bank for question in exam.questions}
    for table, settings in enumerate(exam.questions):
        key = next((key for key in ("template", "bank", "topic") if getattr(settings, key) is not None), "kind")
        with exam.source.at(key, table):
            if settings.template is not None:
                yield table, *_family(settings.template, own), None
                continue
            for definition in _definitions(settings, bank, taken, seed):
                taken.add(definition.get("id"))
                plain = json.loads(json.dumps(definition, default=_plain))
                yield table, template_from_definition(plain), None, plain


def _family(template_id: str, own: dict[str, tuple[Template, str]]) -> tuple[Template, str | None]:
    if template_id in own:
        return own[template_id]
    try:
        return find_template(template_id), None
    except MlexamError:
        if not own or template_id in template_ids():
            raise
        nearest = suggestion(template_id, [*own, *template_ids()])
        raise MlexamError(f"there is no template '{template_id}'. {nearest}") from None


def _definitions(settings: QuestionSettings, bank: Bank | None, taken: set[Any], seed: str) -> list[Any]:
    if settings.definition is not None:
        return [settings.definition]
    if bank is None:
        raise MlexamError("'bank' and 'topic' cannot be empty.")
    if settings.topic is None:
        return [bank.question(settings.bank or "")]
    pool = [each for each in bank.on_topic(settings.topic, settings.kinds or None) if each["id"] not in taken]
    count = settings.count or 1
    if count > len(pool):
        raise MlexamError(f"'{settings.topic}' has only {len(pool)} such questions left, not {count}.")
    # Ranking each by its own number keeps the choice when the bank gains other questions.
    return sorted(pool, key=lambda each: Rng(seed, "theory", each["id"]).integer(0, 2**60))[:count]


def _plain(value: Any) -> Any:
    """TOML's exact decimals as JSON numbers, and its dates as text."""
    return float(value) if isinstance(value, Decimal) else str(value)
