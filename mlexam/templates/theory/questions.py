"""Read question files, and find their questions by id or by topic."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from mlexam.errors import MlexamError, suggestion
from mlexam.files.toml import read_toml, with_known_keys
from mlexam.templates.own import DEFINITION_KEYS, KINDS, template_from_definition

Question = dict[str, Any]
"""A definition that has its `id` and `topic`."""


@dataclass(frozen=True)
class Bank:
    """Letter case, spaces and underscores in an id or a topic do not matter."""

    _by_id: Mapping[str, Question]
    _homes: Mapping[str, Path]

    @classmethod
    def load(cls, files: Iterable[Path | str] = ()) -> Self:
        """The built-in questions and those in `files`, which replace any built-in one that has the same id."""
        own: dict[str, Question] = {}
        homes: dict[str, Path] = {}
        for path in dict.fromkeys(map(Path, files)):
            for question in _read(path):
                name = folded(question["id"])
                try:
                    if name in own:
                        raise MlexamError(f"a question in {homes[name]} already has this id. Change one.")
                    template_from_definition(question)
                except MlexamError as error:
                    raise MlexamError(f"{path}, question '{question['id']}': {error}") from None
                own[name], homes[name] = question, path
        return cls(dict(sorted((_built_in() | own).items())), homes)

    def question(self, question_id: str) -> Question:
        if folded(question_id) not in self._by_id:
            nearest = suggestion(question_id, [question["id"] for question in self._by_id.values()])
            raise MlexamError(f"the bank has no question '{question_id}'. {nearest}")
        return deepcopy(self._by_id[folded(question_id)])

    def own_question(self, question_id: str) -> Question | None:
        """The question with this id in the lecturer's files."""
        question = self._by_id.get(folded(question_id))
        return None if question is _built_in().get(folded(question_id)) else deepcopy(question)

    def file_of(self, question_id: str) -> Path | None:
        """None for a built-in question."""
        return self._homes.get(folded(question_id))

    def has_topic(self, topic: str) -> bool:
        return folded(topic) in self.topics()

    def topics(self) -> list[str]:
        return sorted({folded(question["topic"]) for question in self._by_id.values()})

    def on_topic(self, topic: str, kinds: Collection[str] | None = None) -> list[Question]:
        """The questions on `topic`, of `kinds` if any are named, in order of id."""
        if not self.has_topic(topic):
            raise MlexamError(f"the bank has no topic '{topic}'. {suggestion(topic, self.topics())}")
        for kind in kinds or ():
            if kind not in KINDS:
                raise MlexamError(f"there is no kind of question '{kind}'. {suggestion(kind, KINDS)}")
        return [
            deepcopy(question)
            for question in self._by_id.values()
            if folded(question["topic"]) == folded(topic) and question["kind"] in (kinds or KINDS)
        ]


@cache
def _built_in() -> dict[str, Question]:
    files = sorted(Path(__file__).with_name("bank").glob("*.toml"))
    return {question["id"]: question for path in files for question in _read(path)}


def _read(path: Path) -> Iterator[Question]:
    content = with_known_keys(read_toml(path)[0], ["question"])
    questions = content.pop("question", None)
    if content:
        raise MlexamError(f"{path}: unknown key '{next(iter(content))}'. A question file holds only [[question]].")
    if not isinstance(questions, list) or not all(isinstance(question, dict) for question in questions):
        raise MlexamError(f"{path} has no questions. Start each with the line [[question]].")
    for number, table in enumerate(questions, 1):
        question = with_known_keys(table, DEFINITION_KEYS)
        question_id = str(question.get("id", "")).strip()
        if not question_id:
            raise MlexamError(f"{path}, question {number}: 'id' is missing. An exam picks a question by its id.")
        question = {"kind": "numeric"} | question if "steps" in question else question
        yield question | {"id": question_id, "topic": question.get("topic") or path.stem}


def folded(name: object) -> str:
    """An id or a topic as the catalogue and the bank spell it."""
    return re.sub(r"[\s_]+", "-", str(name).strip().casefold())
