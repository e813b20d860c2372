"""Choose the wrong options of calculations that are asked as multiple choice.

The keys of other draws look just like this draw's key, so no guess tells them apart. They are the starting point.
Values that teach more then take their places, but only in a way that leaves every guess as good or as bad as it was:
those of named mistakes, and those that follow from the wrong options of earlier parts.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from mlexam.core.accuracy import magnitude, unit
from mlexam.core.dealer import Dealer
from mlexam.core.earnings import Earnings, earnings_of
from mlexam.core.exact import UNDEFINED, approximate, exact
from mlexam.core.guessing import best_strategy, chances
from mlexam.core.kinds import Reading
from mlexam.core.kinds.values import leaves, mapped
from mlexam.core.options import as_calculation, distance, offering
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.rng import Rng
from mlexam.core.steps import Node
from mlexam.errors import NO_RESULT, MlexamError, StepFault

OTHER_DRAWS = 48
GIVEAWAY = 0.15
"""Options that follow from earlier ones are not taken as they come if a guess beats chance by more than this."""

_SPARE_VALUES = 16
_TRIES = 40
_WIDENINGS = 8
_SIMPLE_DENOMINATOR = 100


class OptionDealer:
    """Gives the problems of `dealer` options for those of the `parts` that have choices."""

    def __init__(self, dealer: Dealer, parts: Sequence[Part], draws: int = OTHER_DRAWS) -> None:
        self._dealer, self._parts, self._draws = dealer, parts, draws
        self._trials: dict[str, tuple[list[Problem], set[str]]] = {}
        by_node = {dealer.sample.nodes[part.id]: part for part in parts if part.calculation}
        self._lettered = [by_node[node] for node in dealer.sample.in_working_order(by_node) if node in by_node]

    def offer(self, problem: Problem, secret: str, *seed: str | int) -> Problem:
        """The `secret` is the same for a class. It decides the other draws, so nobody can know the wrong options."""
        if not self._lettered:
            return problem
        if secret not in self._trials:
            others = [self._dealer.deal("other", secret, number, "options") for number in range(self._draws)]
            self._trials[secret] = others, self._revealing(others, Rng("trial", secret))
        (others, revealing), rng = self._trials[secret], Rng("options", secret, *seed)
        paper = _Paper(problem, self._parts, others, rng)
        for part in self._lettered:
            paper.add(part, part.id in revealing)
        return offering(problem, {part.id: rng.shuffled(paper.printed(part)) for part in self._lettered})

    def _revealing(self, draws: Sequence[Problem], rng: Rng) -> set[str]:
        """The parts whose key would stand out among what follows from wrong options. A least squared error does."""
        lettered, revealing = {part.id for part in self._lettered}, set[str]()
        if not any(lettered.intersection(part.needs) for part in self._lettered):
            return revealing
        papers = [_Paper(problem, self._parts, draws, rng) for problem in draws]
        for part in self._lettered:
            for paper in papers:
                paper.add(part, may_reveal=False)
            _, chance = best_strategy([chances(paper.printed(part), part.accuracy.precision) for paper in papers])
            if lettered.intersection(part.needs) and chance > 1 / len(part.kind.alternatives) + GIVEAWAY:
                revealing.add(part.id)
                for paper in papers:
                    paper.add(part, may_reveal=True)
        return revealing


class _Paper:
    """The wrong options of one problem. Those at the same place in each part make one line of working."""

    def __init__(self, problem: Problem, parts: Sequence[Part], others: Sequence[Problem], rng: Rng) -> None:
        self._problem, self._rng = problem, rng
        self._others = rng.shuffled(other for other in others if other.given != problem.given)
        self._earnings = earnings_of(problem, [as_calculation(part) for part in parts])
        self._wrong: dict[Node, list[Any]] = {}

    def printed(self, part: Part) -> list[Any]:
        """The key first."""
        earnings = self._earnings[part.id]
        return [_rounded(earnings, value) for value in (earnings.key, *self._wrong[earnings.node])]

    def add(self, part: Part, may_reveal: bool) -> None:
        earnings, count = self._earnings[part.id], len(part.kind.alternatives) - 1
        choosing = _Choosing(earnings, count, self._rng)
        followed = list(self._followed(earnings.node, count))
        plausible = choosing.plausible(other.key(other.nodes[part.id]) for other in self._others)
        if len(plausible) < count:
            raise MlexamError(f"no {count + 1} different options were found for '{part.id}'. Ask for fewer 'choices'.")
        following, mistaken = choosing.usable(followed), self._rng.shuffled(choosing.usable(earnings.mistaken))
        own = [value for value in mistaken if earnings.mistaken[value] in earnings.node.step.mistakes]
        # A line of working that ends here can be ruled out by working backwards, so only one makes way for a mistake.
        wanted = [*own[: count > 1], *following, *mistaken] if following else [*own, *mistaken]
        wanted += choosing.usable(self._shared(earnings, [earnings.key, *wanted]))
        start = plausible if may_reveal else choosing.apart([*following, *plausible])
        chosen = choosing.improved(start[:count], wanted, plausible)
        # A value stays in the line of working that it came from.
        lines = [value if any(value is each for each in chosen) else None for value in followed or start[:count]]
        lines = [None if value in lines[:at] else value for at, value in enumerate(lines)]
        rest = [value for value in chosen if value not in lines]
        self._wrong[earnings.node] = [rest.pop() if value is None else value for value in lines]

    def _shared(self, earnings: Earnings, values: Sequence[Any]) -> Iterator[Any]:
        """The options of earlier parts that offer one of `values`. If only keys came twice, they would stand out."""
        for node, wrong in self._wrong.items():
            options = [self._problem.key(node), *wrong]
            if self._earnings[node.id].part.kind == earnings.part.kind and any(each in options for each in values):
                yield from options

    def _followed(self, node: Node, count: int) -> Iterator[Any]:
        """What each line of wrong options leads to. None where it has no result."""
        earlier = {source: wrong for source, wrong in self._wrong.items() if source.bit & self._problem.ancestors(node)}
        for line in range(count if earlier else 0):
            carried = {source: wrong[line] for source, wrong in earlier.items() if line < len(wrong)}
            try:
                yield Replay(self._problem, carried).work_out(node)[0]
            except (*NO_RESULT, StepFault):
                yield None


class _Choosing:
    """Picks `count` wrong options for one part."""

    def __init__(self, earnings: Earnings, count: int, rng: Rng) -> None:
        self._earnings, self._count, self._rng = earnings, count, rng
        self._key = _rounded(earnings, earnings.key)

    def usable(self, values: Iterable[Any]) -> list[Any]:
        return [value for value in values if value is not None and self._is_possible(value) and self._is_wrong(value)]

    def plausible(self, other_keys: Iterable[Any]) -> list[Any]:
        """Where other draws give too few values, as with fixed data, numbers of the key's own form make up the rest."""
        found = self.apart(self.usable(islice(other_keys, _SPARE_VALUES)))
        found = found if len(found) > self._count else self.apart([*found, *self.usable(other_keys)])
        for widening in range(_WIDENINGS):
            if len(found) >= self._count:
                break
            made = self._like_the_key(widening)
            # A count from 0 to 2 has too few possible values.
            is_last = widening >= _WIDENINGS - 2
            found = self.apart([*found, *(filter(self._is_wrong, made) if is_last else self.usable(made))])
        return found

    def apart(self, values: Iterable[Any]) -> list[Any]:
        """`values` without those that would pass for an earlier one."""
        kept: dict[Any, Any] = {}
        for value in values:
            shown = _rounded(self._earnings, value)
            if not any(self._passes(shown, other) for other in kept):
                kept[shown] = value
        return list(kept.values())

    def improved(self, start: list[Any], wanted: Sequence[Any], spare: Sequence[Any]) -> list[Any]:
        """Options with as many of `wanted` as can be had while each guess does as well as it does on `start`."""
        chosen, target, kept = start, self._chances(start), list[Any]()
        for value in wanted:
            if len(kept) == self._count or len(self.apart([*kept, value])) == len(kept):
                continue
            others = [each for each in chosen if each not in (*kept, value)]
            near = ([*others[:at], *others[at + 1 :]] for at in reversed(range(len(others))))
            free = min(self._count - len(kept) - 1, len(spare))
            far = (self._rng.sample(spare, free) for _ in range(_TRIES if free else 0))
            for fill in chain([others] * (value in chosen), near, far):
                tried = [*kept, value, *fill]
                if len(tried) == self._count and self._chances(tried) == target and self.apart(tried) == tried:
                    chosen, kept = tried, [*kept, value]
                    break
        return chosen

    def _chances(self, wrong: Sequence[Any]) -> list[bool]:
        """Which guesses do better than chance."""
        options = [self._key, *(_rounded(self._earnings, value) for value in wrong)]
        found = chances(options, self._earnings.part.accuracy.precision)
        return [chance > 1.4 / len(options) for chance in found.values()]

    def _is_possible(self, value: Any) -> bool:
        with suppress(*NO_RESULT, StepFault):
            return UNDEFINED not in leaves(value) and self._earnings.problem.is_possible(self._earnings.node, value)
        return False

    def _is_wrong(self, value: Any) -> bool:
        """However the student rounds on the way, the key is the closest option."""
        shown, right = _rounded(self._earnings, value), self._earnings.right
        is_farther = all(distance(shown, each) > distance(self._key, each) for each in right)
        return is_farther and not self._earnings.accepts(value)

    def _passes(self, value: Any, other: Any) -> bool:
        part = self._earnings.part
        return part.kind.compare(Reading(value), other, part.accuracy).right

    def _like_the_key(self, widening: int) -> list[Any]:
        """Whole numbers for a whole number, and sevenths for sevenths, from a range that has the key anywhere in it."""
        key, part = self._earnings.key, self._earnings.part
        numbers = [Fraction(0) if number is UNDEFINED else approximate(number) for number in leaves(key)]
        columns = []
        for number in numbers:
            if number.denominator > _SIMPLE_DENOMINATOR:
                step = unit(part.accuracy.precision.places(number))
            else:
                zeros = len(str(number)) - len(str(number).rstrip("0")) if number and number.denominator == 1 else 0
                step = Fraction(10 ** min(zeros, magnitude(number) - 1) if zeros > 1 else 1, number.denominator)
            finer = 2 ** (widening // 2) if part.kind.numeric and widening < _WIDENINGS - 2 else 1
            reach = max(abs(number), 2 * self._count * step, 4 * self._count * part.accuracy.tolerance(number))
            width = round(reach / step * finer) * (1 + widening)
            below = self._rng.integer(0, width)
            steps = self._rng.integers(-below, width - below, 2 * _SPARE_VALUES)
            column = [number + each * step / finer for each in steps]
            columns.append(sorted(column, key=lambda each, own=number: each.denominator != own.denominator))  # type: ignore[misc]
        rows = (list(map(exact, row)) for row in zip(*columns, strict=True))
        return [mapped(key, lambda _, row=row: row.pop(0)) for row in rows]  # type: ignore[misc]


def _rounded(earnings: Earnings, value: Any) -> Any:
    return earnings.part.kind.rounded(value, earnings.part.accuracy.precision)
