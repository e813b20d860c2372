"""From the names that a user gives to what is practised."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from mlexam.core.dealer import Dealer
from mlexam.core.template import Template
from mlexam.core.words import Language
from mlexam.errors import MlexamError, suggestion
from mlexam.frozen.model import Front
from mlexam.frozen.store import EXAM_FILE
from mlexam.languages import shipped_language
from mlexam.practice.drills import Drill, Syllabus, Theory, Variants, theory_topic
from mlexam.practice.mock import MockExam
from mlexam.render.practice_words import say
from mlexam.templates.catalogue import find_template, template_ids, topics
from mlexam.templates.theory import Bank, folded

_THEORY = "theory:"


def select(ids: Sequence[str | Path], template_files: Sequence[Path] = (), language: str | None = None) -> Syllabus:
    """Each of `ids` is a family or a form of one, a topic, a bank question, an exam file or an exam's folder.

    The first exam sets the title and the language, and nothing in the whole set gives any of the exams away.
    """
    if not ids:
        raise MlexamError("name a family, a topic or an exam file to practise. `mlexam templates` lists the families.")
    exams = {name: _exam(name, template_files) for name in ids}
    mocks = [exam for exam in exams.values() if exam]
    chosen = shipped_language(language or "en")
    plain = {"title": say(chosen, "practice"), "language_code": chosen.code, "decimal_mark": chosen.decimal_mark}
    front = mocks[0].front if mocks else Front.model_validate(plain)
    if language and front.language.code != chosen.code:
        raise MlexamError(f"a mock exam is in the language of {mocks[0].name}, so leave out --language.")
    reserved = frozenset(id for mock in mocks for id in mock.reserved)
    notices: list[str] = []
    drills: list[Drill] = []
    named: set[str] = set()
    for name, exam in exams.items():
        if exam:
            drills += exam.drills(reserved, notices).values()
            continue
        for key, drill in _named(str(name), front.language, reserved, notices):
            drills += [drill] * (key not in named)
            named.add(key)
    if not drills:
        raise MlexamError(f"there is nothing to practise. {' '.join(notices)}")
    return Syllabus(
        front, tuple(drills), frozenset(data for mock in mocks for data in mock.barred()), tuple(notices), bool(mocks)
    )


def _exam(name: str | Path, template_files: Sequence[Path]) -> MockExam | None:
    path = Path(name)
    if path.name == EXAM_FILE:
        return MockExam.of_folder(path.parent, template_files)
    if isinstance(name, str) and (name.partition(":")[0] in template_ids() or folded(name) in _names(Bank.load())):
        return None
    if path.is_dir():
        return MockExam.of_folder(path, template_files)
    if path.suffix.lower() == ".toml" or path.is_file():
        return MockExam.of_file(path)
    nearest = suggestion(str(name), _names(Bank.load()))
    raise MlexamError(f"'{name}' is not a family, a topic, a bank question or an exam file. {nearest}")


def _names(bank: Bank) -> list[str]:
    questions = [question["id"] for topic in bank.topics() for question in bank.on_topic(topic)]
    return [*topics(), *template_ids(), *bank.topics(), *(_THEORY + topic for topic in bank.topics()), *questions]


def _named(name: str, language: Language, reserved: frozenset[str], notices: list[str]) -> Iterator[tuple[str, Drill]]:
    """The drills for one name, each after a key that is the same for whichever name brings it."""
    family, _, form = name.partition(":")
    if family in template_ids():
        template, words = find_template(family), [word.strip() for word in form.split(",") if word.strip()]
        title = language.translated_whole(template.title) + (f" ({', '.join(words)})" if words else "")
        dealer = Dealer(template, dict(_option(template, word) for word in words))
        yield ":".join([family, *words]), Variants.of(title, dealer, language)
        return
    bank = Bank.load()
    name = folded(name)
    # `svm` is a family and a topic of the bank. It means the family, and `theory:svm` the topic.
    families = [name] if name in template_ids() else topics().get(name, [])
    for template in map(find_template, families):
        yield template.id, Variants.of(language.translated_whole(template.title), Dealer(template), language)
    topic = name.removeprefix(_THEORY)
    if topic in bank.topics() and name not in template_ids():
        questions = [question for question in bank.on_topic(topic) if question["id"] not in reserved]
        yield _THEORY + topic, Theory(theory_topic(topic, language), questions, language)
    elif name in reserved and not families:
        notices.append(f"'{name}' is left out, since the exam may ask it.")
    elif not families:
        question = bank.question(name)
        yield name, Theory(theory_topic(question["topic"], language), [question], language)


def _option(template: Template, word: str) -> tuple[str, Any]:
    """`laplace=1`, or a word alone: `table` for `form=table`, and `causal` for `causal=true`."""
    name, equals, value = map(str.strip, word.partition("="))
    if equals:
        try:
            return name, json.loads(value)
        except ValueError:
            return name, value
    forms: dict[str, tuple[str, Any]] = {}
    for option, field in template.options.model_fields.items():
        if field.annotation in (bool, bool | None):
            forms[option] = option, True
        for choice in get_args(field.annotation) if get_origin(field.annotation) is Literal else ():
            if isinstance(choice, str):
                forms.setdefault(choice, (option, choice))
    if word not in forms:
        known = f"Its forms are: {', '.join(forms)}. " if forms else ""
        raise MlexamError(
            f"{template.id} has no form '{word}'. {known}"
            f"Write other options as NAME=VALUE; `mlexam templates {template.id}` lists them."
        )
    return forms[word]
