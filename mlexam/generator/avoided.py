"""What the exams named in `avoid` have asked, so that a resit does not ask it again."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from mlexam.errors import MlexamError
from mlexam.frozen.model import Question
from mlexam.frozen.store import load_exam
from mlexam.generator.exam_file import ExamFile
from mlexam.templates.own import without_orders


class Avoided:
    """`ids` are those of the questions from a bank."""

    def __init__(self, exam: ExamFile) -> None:
        self.ids: set[str] = set()
        self._data: dict[str, list[tuple[str, Mapping[str, Any]]]] = defaultdict(list)
        for name in exam.settings.avoid:
            with exam.source.at("avoid"):
                earlier = load_exam(exam.beside(name))
            self.ids.update(question.template for question in earlier.questions if question.definition)
            for question in earlier.questions:
                instances = (variant[question.number - 1] for variant in earlier.variants.values())
                self._data[_source(question)] += ((name, _data(question, each.given)) for each in instances)

    def asked_in(self, question: Question, given: Mapping[str, Any]) -> str | None:
        """The exam that had this question with this data. Variables that only one of them adds do not count."""
        if not (earlier := self._data.get(_source(question))):
            return None
        new = _data(question, given)
        return next((name for name, old in earlier if all(old[key] == new[key] for key in old.keys() & new)), None)

    def refuse_repeat(self, question: Question, given: Mapping[str, Any], is_fixed: bool) -> None:
        """For theory and fixed data, which no other draw would change."""
        if (is_fixed or not _data(question, given)) and (name := self.asked_in(question, given)):
            raise MlexamError(
                f"this question was asked in '{name}', which 'avoid' names. Ask another, or change its data."
            )


def _source(question: Question) -> str:
    """The same for two questions that can have the same data."""
    own = question.definition or {}
    return json.dumps([question.template, own.get("id") or own.get("variables") or own.get("text")], sort_keys=True)


def _data(question: Question, given: Mapping[str, Any]) -> dict[str, Any]:
    """A theory question has none: its options in another order are the same question."""
    is_theory = question.definition and "variables" not in question.definition and not question.data_from
    return {} if is_theory else json.loads(json.dumps(without_orders(given)))
