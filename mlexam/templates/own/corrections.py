"""A question as the lecturer corrects it after the exam, when its options are already printed and lettered."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from string import ascii_uppercase
from typing import Any

from pydantic import field_validator

from mlexam.core.given import Given
from mlexam.core.template import Template
from mlexam.errors import MlexamError, suggestion
from mlexam.templates.own.definition import plain
from mlexam.templates.own.kinds import KINDS, template_from_definition
from mlexam.templates.own.shuffled import Order, Shuffled, SingleChoice

Table = Mapping[str, Any]


def corrected_template(definition: Table, corrections: Table) -> Template:
    """Each letter keeps the option that was printed beside it, in whatever order the corrections list them."""
    if corrections.get("kind", definition["kind"]) != definition["kind"]:
        raise MlexamError(
            f"the students answered a '{definition['kind']}' question, so its kind cannot change. "
            "To accept another answer too, use 'also_accept' under its part."
        )
    amended = {**definition, **corrections}
    try:
        template = template_from_definition(amended)
    except MlexamError as error:
        if definition["kind"] == "single" and "options are right" in str(error):
            raise MlexamError(
                'a single choice has one key. Name a second right option under its part: also_accept = ["its text"].'
            ) from None
        raise
    printed, corrected = (KINDS[definition["kind"]].model_validate(table) for table in (definition, amended))
    if not (isinstance(printed, Shuffled) and isinstance(corrected, Shuffled)):
        return template
    if _places(printed.numbered(), corrected.numbered()) != tuple(range(len(printed.numbered()))):
        raise MlexamError("the left sides were numbered on the papers, so keep the pairs in that order.")
    template = copy(template)
    template.given = _reordered(template.given, _places(printed.lettered(), corrected.lettered()))
    return template


def option_letter(definition: Table | None, text: str) -> Callable[[Table], str] | None:
    """For a single choice: the letter that the option with this `text` has in a student's data."""
    if definition is None or KINDS[definition["kind"]] is not SingleChoice:
        return None
    options = list(map(plain, SingleChoice.model_validate(definition).lettered()))
    if plain(text) not in options:
        raise MlexamError(f"letters differ between papers, so name an option by its text. {suggestion(text, options)}")
    position = options.index(plain(text))
    return lambda given: ascii_uppercase[given["order"].index(position)]


def _places(printed: Sequence[str], corrected: Sequence[str]) -> Order:
    """Where each printed entry stands in the corrected list. One may be reworded, if none has moved."""
    if len(printed) != len(corrected):
        raise MlexamError(f"the papers list {len(printed)} entries, but the correction has {len(corrected)}.")
    places = tuple(corrected.index(text) if text in corrected else place for place, text in enumerate(printed))
    lost = [text for text in printed if text not in corrected]
    if len(lost) > 1 or (lost and places != tuple(range(len(printed)))):
        raise MlexamError(f"'{lost[0]}' was printed, but is not in the correction. Copy the entries word for word.")
    return places


def _reordered(given: type[Given], places: Order) -> type[Given]:
    class Reordered(given):  # type: ignore[misc, valid-type]
        @field_validator("order")
        @classmethod
        def _moved(cls, order: Order) -> Order:
            return tuple(places[option] for option in order)

    return Reordered
