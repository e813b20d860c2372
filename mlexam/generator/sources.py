"""Where each question of an exam file comes from: a family, a Python file, the theory bank or its own table."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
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
from mlexam.templates.own import Earlier, read_question, template_from_definition, with_additions, with_first_values
from mlexam.templates.theory import Bank

Definition = dict[str, Any]
MAX_LINKS = 5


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
    earlier: "Sourced | None" = None

    @property
    def additions(self) -> Definition | None:
        return as_json(self.settings.additions)

    @property
    def written(self) -> Definition | None:
        return with_additions(self.definition, self.additions, self.settings.text)


def sourced_questions(exam: ExamFile, seed: str, avoided: Collection[str] = ()) -> list[Sourced]:
    questions: list[Sourced] = []
    occurrences: Counter[str] = Counter()
    for question in _unnamed(exam, seed, questions, avoided):
        settings, template = question.settings, question.template
        occurrences[template.id] += 1
        id = f"{template.id}-{occurrences[template.id]}"
        if settings.id:
            id = settings.id if settings.topic is None else f"{settings.id}-{template.id}"
        elif question.definition and "id" in question.definition:
            id = template.id
        if question.definition is None:
            with exam.source.at("text", question.table):
                _check_data_is_printed(settings, template, question.written)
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


def _unnamed(exam: ExamFile, seed: str, before: Sequence[Sourced], avoided: Collection[str]) -> Iterator[Sourced]:
    """The caller adds each question to those `before` the next."""
    own = _own_templates(exam)
    bank = cache(lambda: Bank.load(map(exam.beside, exam.settings.question_files)))
    if exam.settings.question_files:
        with exam.source.at("question_files"):
            bank()
    taken = set(avoided)
    for table, settings in enumerate(exam.questions):
        if settings.bank is not None:
            with exam.source.at("bank", table):
                taken.add(bank().question(settings.bank)["id"])
    for table, written in enumerate(exam.questions):
        wording = WordingReader(exam, table)
        settings = wording.settings(written)
        key = next((key for key in ("template", "bank", "topic") if getattr(settings, key) is not None), "kind")
        with exam.source.at("data_from", table):
            earlier = None if settings.data_from is None else _earlier(settings.data_from, before)
        if settings.template is not None:
            with exam.source.at(key, table):
                template, file = _family(settings.template, own)
                if file:
                    wording.check(template, file)
            question = Sourced("", table, settings, template, file, wording=wording, earlier=earlier)
            with exam.source.at("steps", table):
                yield (
                    replace(question, template=template_from_definition(added, template))
                    if (added := question.written)
                    else question
                )
            continue
        with exam.source.at(key, table):
            if settings.topic is not None:
                drawn = _drawn(settings, bank().on_topic(settings.topic, settings.kinds or None), taken, seed)
                taken.update(definition["id"] for definition in drawn)
            else:
                drawn = [settings.definition or bank().question(settings.bank or "")]
        for each in drawn:
            home = None if settings.definition else bank().file_of(each["id"])
            definition = wording.read(each, home) if home else each
            with exam.source.at(key, table):
                yield replace(_defined(table, settings, definition, earlier), wording=wording)


def _earlier(name: str, before: Sequence[Sourced]) -> Sourced:
    named = {str(number): each for number, each in enumerate(before, 1)} | {each.id: each for each in before}
    if name not in named:
        remedy = suggestion(name, [each.id for each in before]) if before else "Move this question below it."
        raise MlexamError(f"'data_from': no earlier question has the id or number '{name}'. {remedy}")
    link: Sourced | None = named[name]
    for _ in range(MAX_LINKS):
        link = link and link.earlier
    if link:
        raise MlexamError(f"data is handed on at most {MAX_LINKS} times. Name the question that draws it.")
    return named[name]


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


def _check_data_is_printed(settings: QuestionSettings, template: Template, own: Definition | None) -> None:
    prompts = [step.prompt for step in read_question(own).steps] if own else []
    wording = " ".join([settings.text, *(part.text for part in settings.part.values()), *prompts])
    if settings.text and (settings.given is None or settings.data_from) and not expressions(wording):
        raise MlexamError(
            "'text' replaces the whole question, and this one prints none of the student's data. Add << displays >> "
            f"for the tables and figures, and << name >> for any of: {', '.join(template.stated_data.model_fields)}."
        )


def _drawn(settings: QuestionSettings, on_topic: list[Definition], taken: set[str], seed: str) -> list[Definition]:
    if settings.text:
        raise MlexamError("'text' cannot reword questions that are drawn by topic. Name one with 'bank'.")
    pool = [each for each in on_topic if each["id"] not in taken]
    count = settings.count or 1
    if count > len(pool):
        raise MlexamError(f"'{settings.topic}' has only {len(pool)} such questions left, not {count}. Ask for fewer.")
    # Ranking each by its own number keeps the choice when the bank gains other questions.
    return sorted(pool, key=lambda each: Rng(seed, "theory", each["id"]).integer(0, 2**60))[:count]


def _defined(table: int, settings: QuestionSettings, written: Definition, earlier: Sourced | None) -> Sourced:
    if settings.given is not None:
        raise MlexamError("'given' goes with 'template'. To fix a number, write it under 'variables'.")
    definition = definition_in_exam(settings, written)
    source = Earlier(earlier.template, earlier.settings.text) if earlier else None
    template = template_from_definition(with_additions(definition, as_json(settings.additions)) or {}, earlier=source)
    return Sourced(
        "", table, settings.model_copy(update={"text": ""}), template, definition=definition, earlier=earlier
    )


def definition_in_exam(settings: QuestionSettings, written: Definition) -> Definition:
    """The exam's own `text` and `points` go into the definition, which prints the options and the rubric."""
    own_text = {"text": settings.text} if settings.text else {}
    if settings.bank and own_text and not expressions(settings.text):
        # The lecturer has typed the numbers in, so the options must keep to them.
        written = with_first_values(written)
    definition: Definition = as_json(written | own_text)
    points = next((part.points for part in settings.part.values() if part.points), settings.points)
    if points and "rubric" in definition and not (settings.additions or "steps" in definition):
        rubric = getattr(read_question(definition).steps[0], "rubric", ())
        for criterion, each in zip(definition["rubric"], rubric, strict=True):
            criterion["points"] = str(each.points * points / sum(other.points for other in rubric))
    return definition


def as_json(written: Any) -> Any:
    return json.loads(json.dumps(written, default=_plain))


def _plain(value: Any) -> Any:
    """TOML's exact decimals as JSON numbers, and its dates as text."""
    return float(value) if isinstance(value, Decimal) else str(value)
