"""Where each question of an exam file comes from: a family, a Python file, the theory bank or its own table."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Any

from mlexam.core.rng import Rng
from mlexam.core.template import Template
from mlexam.core.wording.expressions import expressions
from mlexam.errors import MlexamError, suggestion
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.settings import MAX_QUESTIONS, QuestionSettings
from mlexam.generator.wording import WordingReader
from mlexam.templates.catalogue import find_template, template_ids, templates_in_file
from mlexam.templates.own import template_from_definition
from mlexam.templates.theory import Bank

Definition = dict[str, Any]


@dataclass(frozen=True)
class Sourced:
    """`table` counts the exam file's `[[question]]` tables, one of which can draw several theory questions."""

    id: str
    table: int
    settings: QuestionSettings
    template: Template
    file: str | None = None
    definition: Definition | None = None
    wording: WordingReader | None = None


def sourced_questions(exam: ExamFile, seed: str) -> list[Sourced]:
    questions: list[Sourced] = []
    occurrences: Counter[str] = Counter()
    for question in _unnamed(exam, seed):
        settings, template = question.settings, question.template
        occurrences[template.id] += 1
        id = f"{template.id}-{occurrences[template.id]}"
        if settings.id:
            id = settings.id if settings.topic is None else f"{settings.id}-{template.id}"
        elif question.definition and "id" in question.definition:
            id = template.id
        if question.definition is None:
            with exam.source.at("text", question.table):
                _check_data_is_printed(settings, template)
        with exam.source.at("id", question.table):
            if any(earlier.id == id for earlier in questions):
                raise MlexamError(f"two questions have the id '{id}'. Give one of them another 'id'.")
            if len(questions) == MAX_QUESTIONS:
                raise MlexamError(f"an exam has at most {MAX_QUESTIONS} questions.")
        questions.append(replace(question, id=id))
    numbered = {str(number): question for number, question in enumerate(questions, 1)}
    for question in questions:
        if numbered.get(question.id, question) is not question:
            with exam.source.at("id", question.table):
                raise MlexamError(f"the id '{question.id}' is the number of another question. Use a name.")
    return questions


def _unnamed(exam: ExamFile, seed: str) -> Iterator[Sourced]:
    own = _own_templates(exam)
    bank = cache(lambda: Bank.load(map(exam.beside, exam.settings.question_files)))
    if exam.settings.question_files:
        with exam.source.at("question_files"):
            bank()
    taken: set[str] = set()
    for table, settings in enumerate(exam.questions):
        if settings.bank is not None:
            with exam.source.at("bank", table):
                taken.add(bank().question(settings.bank)["id"])
    for table, written in enumerate(exam.questions):
        wording = WordingReader(exam, table)
        settings = wording.settings(written)
        key = next((key for key in ("template", "bank", "topic") if getattr(settings, key) is not None), "kind")
        with exam.source.at(key, table):
            if settings.template is not None:
                template, file = _family(settings.template, own)
                if file:
                    wording.check(template, file)
                yield Sourced("", table, settings, template, file, wording=wording)
                continue
            if settings.topic is not None:
                drawn = _drawn(settings, bank().on_topic(settings.topic, settings.kinds or None), taken, seed)
                taken.update(definition["id"] for definition in drawn)
            else:
                drawn = [settings.definition or bank().question(settings.bank or "")]
        for each in drawn:
            home = None if settings.definition else bank().file_of(each["id"])
            definition = wording.read(each, home) if home else each
            with exam.source.at(key, table):
                yield replace(_defined(table, settings, definition), wording=wording)


def _own_templates(exam: ExamFile) -> dict[str, tuple[Template, str]]:
    own: dict[str, tuple[Template, str]] = {}
    with exam.source.at("template_files"):
        for name in exam.settings.template_files:
            for template in templates_in_file(exam.beside(name)):
                first, home = own.setdefault(template.id, (template, name))
                if first is not template:
                    raise MlexamError(f"{home} and {name} both define a template '{template.id}'. Rename one.")
    return own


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


def _check_data_is_printed(settings: QuestionSettings, template: Template) -> None:
    wording = " ".join([settings.text, *(part.text for part in settings.part.values())])
    if settings.text and settings.given is None and not expressions(wording):
        raise MlexamError(
            "'text' replaces the whole question, and this one prints none of the student's data. Add << displays >> "
            f"for the tables and figures, and << name >> for any of: {', '.join(template.given.model_fields)}."
        )


def _drawn(settings: QuestionSettings, on_topic: list[Definition], taken: set[str], seed: str) -> list[Definition]:
    if settings.text:
        raise MlexamError("'text' cannot reword questions that are drawn by topic. Name one with 'bank'.")
    pool = [each for each in on_topic if each["id"] not in taken]
    count = settings.count or 1
    if count > len(pool):
        raise MlexamError(f"'{settings.topic}' has only {len(pool)} such questions left, not {count}.")
    # Ranking each by its own number keeps the choice when the bank gains other questions.
    return sorted(pool, key=lambda each: Rng(seed, "theory", each["id"]).integer(0, 2**60))[:count]


def _defined(table: int, settings: QuestionSettings, written: Definition) -> Sourced:
    if settings.given is not None:
        raise MlexamError("'given' goes with 'template'. To fix a number, write it under 'variables'.")
    definition = definition_in_exam(settings, written)
    template = template_from_definition(definition)
    return Sourced("", table, settings.model_copy(update={"text": ""}), template, definition=definition)


def definition_in_exam(settings: QuestionSettings, written: Definition) -> Definition:
    """The exam's own `text` and `points` go into the definition, which prints the options and the rubric."""
    own_text = {"text": settings.text} if settings.text else {}
    definition: Definition = json.loads(json.dumps(written | own_text, default=_plain))
    points = next((part.points for part in settings.part.values() if part.points), settings.points)
    if points and "rubric" in definition:
        step = template_from_definition(definition).steps["answer"]
        for criterion, (worth, _) in zip(definition["rubric"], step.rubric, strict=True):
            criterion["points"] = str(worth * points / step.points)
    return definition


def _plain(value: Any) -> Any:
    """TOML's exact decimals as JSON numbers, and its dates as text."""
    return float(value) if isinstance(value, Decimal) else str(value)
