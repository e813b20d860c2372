"""Turn a definition of any kind into a template, or say what is wrong with it."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import ValidationError

from mlexam.core.template import Template
from mlexam.core.validation import complaint, main_fault
from mlexam.errors import MlexamError, suggestion
from mlexam.templates.own.definition import Entry, as_list
from mlexam.templates.own.drawn import Axes, DrawingQuestion
from mlexam.templates.own.numeric import FormulaStep, SymbolicStep
from mlexam.templates.own.question import Earlier, OwnQuestion
from mlexam.templates.own.shuffled import Matching, MultipleSelect, Option, Pair, Ranking, SingleChoice
from mlexam.templates.own.step import OwnStep
from mlexam.templates.own.variables import Range
from mlexam.templates.own.written import Criterion, OpenQuestion, ShortAnswer, TheoryStep, TrueOrFalse

MAX_DEFINITION_CHARACTERS = 100_000

Model = TypeVar("Model", bound=Entry)

STEP_KINDS: Mapping[str, type[OwnStep]] = {
    "single": SingleChoice,
    "multiple": MultipleSelect,
    "true-false": TrueOrFalse,
    "matching": Matching,
    "ordering": Ranking,
    "short": ShortAnswer,
    "open": OpenQuestion,
    "drawing": DrawingQuestion,
    "numeric": FormulaStep,
    "formula": SymbolicStep,
}
_THEORY = {kind: model for kind, model in STEP_KINDS.items() if issubclass(model, TheoryStep)}
KINDS = (*_THEORY, "numeric")
"""The kinds of a whole question. A theory kind stands for a first step of that kind, which the text asks."""
_STEP_ONLY = {"name", "prompt", "points"}
DEFINITION_KEYS = (
    frozenset(OwnQuestion.model_fields).union(*(each.model_fields for each in _THEORY.values())) - _STEP_ONLY
)
"""The keys that a definition of some kind may have."""
ADDITIONS = ("steps", "variables", "conditions")
"""Those that can also follow a family or a question of the bank."""

_INNER_TABLES: Mapping[object, type[Entry]] = {
    "options": Option,
    "pairs": Pair,
    "rubric": Criterion,
    "axes": Axes,
    "variables": Range,
}


def template_from_definition(
    definition: Mapping[str, Any], family: Template | None = None, earlier: Earlier | None = None
) -> Template:
    """The question follows the parts of `family`, or uses the data of an `earlier` one, or stands alone.

    Equal definitions give the same template, whatever the order of their keys. Raises MlexamError.
    """
    content = json.dumps(dict(definition), sort_keys=True, ensure_ascii=False, default=str)
    if len(re.sub(r"base64,[\w+/]+", "", content)) > MAX_DEFINITION_CHARACTERS:  # Pictures have their own limit.
        raise MlexamError(f"the question is longer than {MAX_DEFINITION_CHARACTERS:,} characters. Split it.")
    return _build(content, family, None if family else earlier)


@lru_cache(maxsize=1024)
def _build(content: str, family: Template | None, earlier: Earlier | None) -> Template:
    try:
        question = read_question(json.loads(content))
        return question.after(family) if family else question.alone(earlier)
    except ValueError as error:
        raise MlexamError(str(error) if str(error).endswith((".", "?")) else f"{error}.") from None


def with_additions(
    definition: Mapping[str, Any] | None, additions: Mapping[str, Any] | None, text: str = ""
) -> dict[str, Any] | None:
    """All that a lecturer wrote for a question, as one definition. Without a `definition`, it follows a family."""
    if additions is None:
        return None if definition is None else dict(definition)
    first = definition or {"kind": "numeric", **({"text": text} if text else {})}
    return {**first, **{key: _joined(first.get(key), value) for key, value in additions.items()}}


def with_first_values(definition: Mapping[str, Any]) -> dict[str, Any]:
    """A theory question in which each variable that is drawn from a list has the first value of that list."""
    variables = definition.get("variables")
    if not isinstance(variables, dict) or definition.get("kind") not in _THEORY:
        return dict(definition)
    first = {name: each[:1] for name, each in variables.items() if isinstance(each, list)}
    return {**definition, "variables": variables | first}


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | second
    return second if first is None else [*as_list(first), *as_list(second)]


def read_question(definition: Mapping[str, Any]) -> OwnQuestion:
    if not definition.keys() & {"kind", "steps"}:
        raise MlexamError(f"'kind' is missing. Choose from: {', '.join(KINDS)}.")
    kind = str(definition.get("kind", "numeric"))
    if kind not in KINDS:
        raise MlexamError(f"'kind' cannot be '{kind}'. {suggestion(kind, KINDS)}")
    question = dict(definition)
    steps = [_step(table, number) for number, table in enumerate(as_list(definition.get("steps", [])), 1)]
    if model := _THEORY.get(kind):
        own = {key: question.pop(key) for key in definition if key not in {*OwnQuestion.model_fields, *_STEP_ONLY}}
        keys = (OwnQuestion.model_fields.keys() | model.model_fields) - _STEP_ONLY
        steps.insert(0, _validated(model, own | {"kind": kind, "name": "answer"}, sorted(keys)))
    return _validated(OwnQuestion, question | {"steps": steps})


def _step(table: Any, number: int) -> OwnStep:
    try:
        kind = str(table.get("kind", "numeric")) if isinstance(table, dict) else "numeric"
        if kind not in STEP_KINDS:
            raise MlexamError(f"'kind' cannot be '{kind}'. {suggestion(kind, STEP_KINDS)}")
        step = _validated(STEP_KINDS[kind], table)
        if kind in _THEORY and not step.prompt:
            raise MlexamError("'prompt' is missing.")
    except MlexamError as error:
        raise MlexamError(f"'steps', item {number}: {error}") from None
    return step


def _validated(model: type[Model], table: Any, keys: Iterable[str] = ()) -> Model:
    """`keys` are offered in place of an unknown one, if they are not just the model's."""
    try:
        return model.model_validate(table)
    except ValidationError as error:
        place = main_fault(error)["loc"]
        inner = _INNER_TABLES.get(place[0]) if len(place) > 1 else None
        own = [field.alias or name for name, field in (inner or model).model_fields.items()]
        raise MlexamError(complaint(error, own if inner else keys or own)) from None
