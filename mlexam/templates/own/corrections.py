"""A question as the lecturer corrects it after the exam, when its options are already printed and lettered."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from string import ascii_uppercase
from typing import Any

from pydantic import create_model, field_validator

from mlexam.core.given import Given
from mlexam.core.template import Template
from mlexam.errors import MlexamError, suggestion
from mlexam.templates.own.definition import plain
from mlexam.templates.own.kinds import read_question
from mlexam.templates.own.shuffled import Order, Shuffled, SingleChoice
from mlexam.templates.own.step import OwnStep

Table = Mapping[str, Any]


def corrected_template(definition: Table, corrections: Table, build: Callable[[Table], Template]) -> Template:
    """Each letter keeps the option that was printed beside it, in whatever order the corrections list them."""
    kind = definition.get("kind", "numeric")
    if corrections.get("kind", kind) != kind:
        raise _other_kind(kind)
    amended = {**definition, **corrections}
    try:
        template = build(amended)
    except MlexamError as error:
        if "options are right" in str(error):
            raise MlexamError(
                'a single choice has one key. Name a second right option under its part: also_accept = ["its text"].'
            ) from None
        raise
    steps = {step.name: step for step in read_question(amended).steps}
    for printed in read_question(definition).steps:
        corrected = steps.get(printed.name, printed)
        if corrected.kind != printed.kind:
            raise _other_kind(printed.kind)
        if isinstance(printed, Shuffled) and isinstance(corrected, Shuffled):
            if _places(printed.numbered(), corrected.numbered()) != tuple(range(len(printed.numbered()))):
                raise MlexamError("the left sides were numbered on the papers, so keep the pairs in that order.")
            template = copy(template)
            places = _places(printed.lettered(), corrected.lettered())
            template.given = _reordered(template.given, printed.field, places)
    return template


def option_letter(definition: Table | None, part_id: str, text: str) -> Callable[[Table], str] | None:
    """For a single choice: the letter that the option with this `text` has in a student's data."""
    step = _step(definition, part_id)
    if not isinstance(step, SingleChoice):
        return None
    options = list(step.lettered())
    if text not in options:
        options, text = list(map(plain, options)), plain(text)
    if options.count(text) != 1:
        raise MlexamError(f"letters differ between papers, so name an option by its text. {suggestion(text, options)}")
    position = options.index(text)
    return lambda given: ascii_uppercase[given[step.field].index(position)]


def has_one_key(definition: Table | None, part_id: str) -> bool:
    """Whether the part has the same key for all students, whatever their data."""
    step = _step(definition, part_id)
    return bool(step and step.is_fixed and not step.drawn())


def _step(definition: Table | None, name: str) -> OwnStep | None:
    return next((step for step in read_question(definition).steps if step.name == name), None) if definition else None


def _other_kind(kind: str) -> MlexamError:
    return MlexamError(
        f"the students answered a '{kind}' question, so its kind cannot change. "
        "To accept another answer too, use 'also_accept' under its part."
    )


def _places(printed: Sequence[str], corrected: Sequence[str]) -> Order:
    """Where each printed entry stands in the corrected list. One may be reworded, if none has moved."""
    if len(printed) != len(corrected):
        raise MlexamError(f"the papers list {len(printed)} entries, but the correction has {len(corrected)}.")
    places = tuple(corrected.index(text) if text in corrected else place for place, text in enumerate(printed))
    lost = [text for text in printed if text not in corrected]
    if len(lost) > 1 or (lost and places != tuple(range(len(printed)))):
        raise MlexamError(f"'{lost[0]}' was printed, but is not in the correction. Copy the entries word for word.")
    return places


def _reordered(given: type[Given], field: str, places: Order) -> type[Given]:
    moved: Any = field_validator(field)(lambda order: tuple(places[option] for option in order))
    return create_model("Reordered", __base__=given, __validators__={f"moved_{field}": moved})
