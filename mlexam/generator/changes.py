"""Whether an exam file and a roster still ask for the papers that were made.

Only what the lecturer wrote is compared. Families, the bank and the built-in words may have changed since.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from pydantic_core import to_jsonable_python

from mlexam.core.problem import fits
from mlexam.errors import MlexamError
from mlexam.frozen.model import FrozenExam, Paper, Question
from mlexam.frozen.reopen import Reopened
from mlexam.generator.choices import as_asked
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.plan import front_page, read_logo
from mlexam.generator.questions import demands_of
from mlexam.generator.settings import QuestionSettings
from mlexam.generator.sources import as_json, definition_in_exam
from mlexam.generator.wording import WordingReader
from mlexam.templates.own import read_question
from mlexam.templates.theory import Bank, folded

_AS_WRITTEN = {"language_code": "language", "catalogue": "language"}
_PAPER_FIELDS = {"name": "name", "variant": "version", "details": "room or seat", "large_print": "large print"}


def setting_changes(made: FrozenExam, file: ExamFile, names: bool) -> Iterator[str]:
    settings, front = file.settings, front_page(file, read_logo(file), names, made)
    if settings.seed not in (None, made.seed):
        yield "the seed"
    built_in = {"stated", *{"instructions"}.difference(front.stated, made.front.stated)}
    before, after = made.front.model_dump(), front.model_dump(exclude=built_in)
    yield from (f"the setting '{_AS_WRITTEN.get(name, name)}'" for name in after if before[name] != after[name])
    if settings.section != made.sections:
        yield "the sections"
    printed = {layout.id_digits for paper in made.papers if paper.numbered and (layout := made.sheet_of(paper))}
    if printed - {settings.id_digits}:
        yield "the setting 'id_digits'"


def paper_changes(made: FrozenExam, papers: Sequence[Paper]) -> Iterator[str]:
    """New papers are no change."""
    earlier = {paper.id: paper for paper in made.papers}
    for paper in papers:
        old = earlier.get(paper.id, paper)
        if found := [words for name, words in _PAPER_FIELDS.items() if getattr(old, name) != getattr(paper, name)]:
            yield f"paper {paper.id} ({', '.join(found)})"


def question_changes(made: FrozenExam, file: ExamFile) -> Iterator[str]:
    tables = [(number, table) for number, table in enumerate(file.questions) for _ in range(table.count or 1)]
    if len(tables) != len(made.questions):
        yield "the number of questions"
    own_bank = cache(lambda: Bank.load(map(file.beside, file.settings.question_files)))
    for question, (number, table) in zip(made.questions, tables, strict=False):
        written, home = table.definition or question.definition, None
        if (table.bank or table.topic) and file.settings.question_files:
            written = own_bank().own_question(question.template) or written
            home = own_bank().file_of(question.template)
        # Wording is stored as it was read, with its pictures inside it. Format 1 stored it as it was written.
        if _differences(question, table, written, file):
            wording = WordingReader(file, number)
            table = wording.settings(table)
            written = wording.read(written, home) if home else table.definition or written
            if found := _differences(question, table, written, file):
                yield f"question {question.number} ({', '.join(found)})"


def _differences(
    question: Question, table: QuestionSettings, written: dict[str, Any] | None, file: ExamFile
) -> list[str]:
    if source := _other_source(question, table, written):
        return [source]
    return [name for name, holds in _settings_that_hold(question, table, file).items() if not holds]


def _other_source(question: Question, table: QuestionSettings, written: dict[str, Any] | None) -> str:
    """The setting that names another question than the stored one, if any."""
    stored = question.definition or {}
    if table.template is not None:
        return "template" * (table.template != question.template or bool(stored))
    if table.bank is not None and folded(table.bank) != folded(question.template):
        return "bank"
    if table.topic is not None and folded(table.topic) != folded(stored.get("topic")):
        return "topic"
    if table.kinds and stored.get("kind") not in table.kinds:
        return "kinds"
    with suppress(MlexamError):
        if written and definition_in_exam(table, written) == stored:
            return ""
    return "definition"


def _settings_that_hold(question: Question, table: QuestionSettings, file: ExamFile) -> dict[str, bool]:
    demands, parts = demands_of(file.settings, table), question.parts
    # A setting that is left out has the family's value, which may have changed. So it only must not have been there.
    holds = {name: name in table.model_fields_set for name in question.stated}
    for name in ("title", "points", "working"):
        if (value := getattr(table, name)) is not None:
            holds[name] = value == getattr(question, name)
    if table.id:
        holds["id"] = question.id in (table.id, f"{table.id}-{question.template}")
    if table.parts:
        added = () if question.definition else read_question({"steps": [], **(question.additions or {})}).steps
        closing = {*question.also, *(step.name for step in added)}
        named = [part for part in parts if part.id in table.parts or part.id not in closing]
        ranks = [[rank for rank, pattern in enumerate(table.parts) if fits(part.id, pattern)] for part in named]
        each_is_used = len(set().union(*ranks)) == len(table.parts)
        holds["parts"] = all(ranks) and each_is_used and sorted(ranks, key=min) == ranks
    own = {part.id: [each for pattern, each in table.part.items() if fits(part.id, pattern)] for part in parts}
    return holds | {
        "options": to_jsonable_python(table.options) == question.options,
        "given": _has_given(question, table, file),
        "steps": as_json(table.additions) == question.additions,
        "data_from": table.data_from
        in ((source.id, str(source.number)) if (source := question.data_from) else (None,)),
        "text": question.definition is not None or table.text == question.text,
        "also": demands.also == question.also,
        "section": table.section == question.section,
        "credits": (table.credits or file.settings.credits) == question.credits,
        "choices or penalty": all(as_asked(part, file.settings, table) == part for part in parts),
        "decimals or tolerance": all(demands.allows(part.id, part.accuracy) for part in parts),
        "part": holds.get("part", True)
        and all(
            part.text == next((each.text for each in reversed(own[part.id]) if each.text), "")
            and part.points == next((e.points for e in reversed(own[part.id]) if e.points is not None), part.points)
            for part in parts
        ),
    }


def _has_given(question: Question, table: QuestionSettings, file: ExamFile) -> bool:
    if table.given is None or question.given is None or question.data_from:
        return bool(as_json(table.given) == question.given)
    with suppress(MlexamError):
        if template := Reopened.of(question, file.template_files).template:
            return (
                template.stated_data.from_data(table.given).to_data()
                == template.stated_data.from_data(question.given).to_data()
            )
    return False
