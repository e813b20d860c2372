"""What each answer to a part earns, worked out before anybody has answered."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

from mlexam.core.accuracy import magnitude, round_half_up
from mlexam.core.exact import UNDEFINED
from mlexam.core.kinds import Reading
from mlexam.core.options import as_calculation, key_of, letter_of, value_of
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.routes import Earlier, Route, further_routes, is_zero, needs_no_work, routes
from mlexam.core.steps import Mistake, Node
from mlexam.errors import NO_RESULT, StepFault


@dataclass(frozen=True, eq=False)
class Earnings:
    """The values that are right, and those of each mistake, for a student who may carry on from `earlier` answers."""

    problem: Problem
    part: Part
    earlier: Mapping[Node, Earlier] = field(default_factory=dict)

    @property
    def node(self) -> Node:
        return self.problem.nodes[self.part.id]

    @property
    def key(self) -> Any:
        return self.problem.key(self.node)

    @cached_property
    def right(self) -> tuple[Any, ...]:
        """The key, then what else right working gives, with or without rounding on the way."""
        values = {self.key: None}
        for carried in (self.earlier, {}) if self.earlier else ({},):
            for route in chain(self._routes(carried), self._further_routes(carried)):
                is_new = route.value not in values and self._can_be_given(route.value)
                if is_new and not needs_no_work(self.problem, self.node, route):
                    values[route.value] = None
        return tuple(values)

    def accepts(self, value: Any) -> bool:
        """Whether `value`, rounded as asked, earns full marks."""
        kind, accuracy = self.part.kind, self.part.accuracy
        reading = Reading(kind.rounded(value, accuracy.precision))
        return any(kind.compare(reading, right, accuracy).right for right in self.right)

    def rewards(self, mistake: Mistake) -> bool:
        """Whether a student who makes `mistake`, and rounds nothing on the way, earns full marks all the same."""
        return (value := self.plainest(mistake)) is not UNDEFINED and self.accepts(value)

    def plainest(self, mistake: Mistake) -> Any:
        """What `mistake` gives from the data, with nothing rounded."""
        return next((route.value for route in self._routes({}, mistake)), UNDEFINED)

    @property
    def mistakes(self) -> list[Mistake]:
        """Those that can reach this part, in the order in which the grader tries them."""
        return list(filter(self.problem.wrong_rules, self.problem.mistakes_behind(self.node)))

    def values_of(self, mistake: Mistake) -> Iterator[Any]:
        """The answers that are put down to `mistake`, the plainest first. Zero is none: it comes about in many ways."""
        # The mistake may run through all the working. A choice, though, has to fit the student's own numbers.
        for carried in ({}, self.earlier) if self.earlier and self.part.kind.is_quantity else (self.earlier,):
            for route in self._routes(carried, mistake):
                if self._can_be_given(route.value) and not is_zero(route.value):
                    yield route.value

    @cached_property
    def mistaken(self) -> dict[Any, Mistake]:
        """The plainest value of each mistake, where that earns nothing."""
        mistaken: dict[Any, Mistake] = {}
        for mistake in self.mistakes:
            if (value := next(self.values_of(mistake), None)) is not None and not self.accepts(value):
                mistaken.setdefault(value, mistake)
        return mistaken

    def ranges(self, number: Fraction) -> list[tuple[Fraction, Fraction]]:
        """What passes for one `number` of a value: all within the tolerance and, however tight that is, it rounded."""
        if not self.part.kind.numeric:
            return [(number, number)]
        tolerance, roundings = self.part.accuracy.tolerance(number), self.part.accuracy.roundings(number)
        return [(number - tolerance, number + tolerance), *((rounded, rounded) for rounded in roundings)]

    def too_short(self, number: Fraction) -> dict[int, Fraction]:
        """The roundings of `number` that are imprecise but not wrong, by their decimal places."""
        accuracy = self.part.accuracy
        places = range(-magnitude(number), accuracy.precision.places(number)) if self.part.kind.numeric else ()
        return {at: short for at in places if accuracy.is_coarse(short := round_half_up(number, at), at, number)}

    def _can_be_given(self, value: Any) -> bool:
        """A wrong rule may give a name that no field offers, or a number that is not real."""
        kind = self.part.kind
        with suppress(*NO_RESULT):
            kind.plain(value)
            return value is not UNDEFINED and (kind.is_quantity or kind.possible(value))
        return False

    def _routes(self, carried: Mapping[Node, Earlier], *mistakes: Mistake) -> Iterator[Route]:
        # A fault in a template must not stop an exam. It only costs a value here, and `mlexam check` reports it.
        with suppress(StepFault):
            yield from routes(self.problem, self.node, carried, self.part.accuracy.precision, mistakes)

    def _further_routes(self, carried: Mapping[Node, Earlier]) -> Iterator[Route]:
        with suppress(StepFault):
            yield from further_routes(self.problem, self.node, carried, self.part.accuracy.precision)


class _EarningsOfLetters(Earnings):
    """For a part with choices. `earlier` has the values behind any letters."""

    @cached_property
    def _of_values(self) -> Earnings:
        return Earnings(self.problem, as_calculation(self.part), self.earlier)

    @property
    def key(self) -> Any:
        return key_of(self.problem, self.part)

    @cached_property
    def right(self) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(letter_of(self.problem, self.part, value) for value in self._of_values.right))

    def values_of(self, mistake: Mistake) -> Iterator[Any]:
        kind = self._of_values.part.kind
        for value in self._of_values.values_of(mistake):
            letter = letter_of(self.problem, self.part, value)
            if kind.compare(Reading(value_of(self.problem, self.part, letter)), value, self.part.accuracy).right:
                yield letter


def part_earnings(problem: Problem, part: Part, earlier: Mapping[Node, Earlier]) -> Earnings:
    return (_EarningsOfLetters if part.calculation else Earnings)(problem, part, earlier)


def earnings_of(problem: Problem, parts: Sequence[Part]) -> dict[str, Earnings]:
    """By part id, for a student whose earlier answers are right, and rounded as asked."""
    asked = {problem.nodes[part.id]: part for part in parts}
    earlier: dict[Node, Earlier] = {}
    earnings = {}
    for node in filter(asked.__contains__, problem.in_working_order(asked)):
        part, key = as_calculation(asked[node]), problem.key(node)
        earnings[part.id] = part_earnings(problem, asked[node], earlier)
        if part.kind.possible(key):
            earlier = earlier | {node: Earlier(part.kind.rounded(key, part.accuracy.precision), key, right=True)}
    return earnings
