"""Turn a definition of any kind into a template, or say what is wrong with it."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from mlexam.core.template import Template
from mlexam.core.validation import complaint
from mlexam.errors import MlexamError, suggestion
from mlexam.templates.own.definition import Definition, Entry
from mlexam.templates.own.numeric import FormulaStep, NumericProblem
from mlexam.templates.own.shuffled import Matching, MultipleSelect, Option, Pair, Ranking, SingleChoice
from mlexam.templates.own.variables import Range
from mlexam.templates.own.written import Criterion, OpenQuestion, ShortAnswer, TrueOrFalse

MAX_DEFINITION_CHARACTERS = 100_000

KINDS: Mapping[str, type[Definition]] = {
    "single": SingleChoice,
    "multiple": MultipleSelect,
    "true-false": TrueOrFalse,
    "matching": Matching,
    "ordering": Ranking,
    "short": ShortAnswer,
    "open": OpenQuestion,
    "numeric": NumericProblem,
}
DEFINITION_KEYS = frozenset(key for model in KINDS.values() for key in model.model_fields)
"""The keys that a definition of some kind may have."""

_INNER_TABLES: Mapping[object, type[Entry]] = {
    "options": Option,
    "pairs": Pair,
    "rubric": Criterion,
    "steps": FormulaStep,
    "variables": Range,
}


def template_from_definition(definition: Mapping[str, Any]) -> Template:
    """Equal definitions give the same template, whatever the order of their keys. Raises MlexamError."""
    content = json.dumps(dict(definition), sort_keys=True, ensure_ascii=False, default=str)
    if len(re.sub(r"base64,[\w+/]+", "", content)) > MAX_DEFINITION_CHARACTERS:  # Pictures have their own limit.
        raise MlexamError(f"the question is longer than {MAX_DEFINITION_CHARACTERS:,} characters. Split it.")
    return _build(content)


@lru_cache(maxsize=1024)
def _build(content: str) -> Template:
    definition = json.loads(content)
    if "kind" not in definition:
        raise MlexamError(f"'kind' is missing. Choose from: {', '.join(KINDS)}.")
    kind = str(definition["kind"])
    if kind not in KINDS:
        raise MlexamError(f"'kind' cannot be '{kind}'. {suggestion(kind, KINDS)}")
    try:
        return KINDS[kind].model_validate(definition).template()
    except ValidationError as error:
        raise MlexamError(complaint(error, _valid_keys(KINDS[kind], error))) from None
    except ValueError as error:
        raise MlexamError(str(error) if str(error).endswith((".", "?")) else f"{error}.") from None


def _valid_keys(model: type[Entry], error: ValidationError) -> list[str]:
    """The keys of the table in which the first unknown key stands."""
    place = next((fault["loc"] for fault in error.errors() if fault["type"] == "extra_forbidden"), ())
    table = _INNER_TABLES[place[0]] if len(place) > 1 else model
    return [field.alias or name for name, field in table.model_fields.items()]
