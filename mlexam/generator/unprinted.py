"""Find data that an answer rests on, but that a lecturer's own `text` leaves out."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mlexam.core.dealer import Dealer
from mlexam.core.problem import Problem
from mlexam.core.wording.expressions import printed_names
from mlexam.frozen.model import Question

DRAWS_COMPARED = 4


def unprinted_data(question: Question, dealer: Dealer) -> Iterator[str]:
    """A warning for each such field. One that changes a key when it is taken from another draw is needed."""
    template = dealer.template
    if not question.text or dealer.stated or question.data_from:
        return
    prompts = (passage.text for step in template.steps.values() for passage in step.prompt)
    printed = printed_names(" ".join([question.text, *(part.text for part in question.parts)]))
    if printed - {*template.given.model_fields, *template.indexes}:
        return  # A table, a figure or a total may show any of the data.
    printed.update(*map(printed_names, prompts))
    others = [dealer.deal("unprinted", number).given for number in range(DRAWS_COMPARED)]
    for name in [name for name in template.stated_data.model_fields if name not in printed]:
        changed = {id for other in others for id in _changed_parts(dealer, name, getattr(other, name))}
        if labels := [part.label for part in question.parts if part.id in changed and part.kind.automatic]:
            yield (
                f"{', '.join(labels)}: the answer depends on '{name}', which your 'text' does not print. "
                f"Unless students can work it out, add << {name} >> or << displays >>."
            )


def _changed_parts(dealer: Dealer, name: str, value: Any) -> Iterator[str]:
    sample = dealer.sample
    fields = {field: getattr(sample.given, field) for field in type(sample.given).model_fields}
    with suppress(Exception):  # Data that is mixed from two draws can fail in any way.
        other = Problem(sample.template, sample.given.model_construct(**fields | {name: value}))
        for part in dealer.parts:
            node = sample.nodes[part.id]
            if not node.step.options and other.key(other.nodes[part.id]) != sample.key(node):
                yield part.id
