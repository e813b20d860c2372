"""Choose the wrong options of calculations that are asked as multiple choice.

The keys of other draws look just like this draw's key, so no guess tells them apart. They are the starting point.
Values that teach more then take their places, but only in a way that leaves every guess as good or as bad as it was:
those of named mistakes, and those that follow from the wrong options of earlier parts.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import chain
from math import dist
from typing import Any

from mlexam.core.accuracy import Precision, magnitude, unit
from mlexam.core.dealer import Dealer
from mlexam.core.earnings import Earnings, earnings_of
from mlexam.core.exact import UNDEFINED, approximate, exact
from mlexam.core.guessing import best_strategy, chances
from mlexam.core.kinds.values import leaves, mapped
from mlexam.core.options import as_calculation, distance, floats, offering
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.rng import Rng
from mlexam.core.steps import Node
from mlexam.errors import NO_RESULT, MlexamError, StepFault

OTHER_DRAWS = 48
GIVEAWAY = 0.15
"""If a guess beats chance by more than this in a part, it starts from other keys alone, even impossible ones."""

_SPARE_VALUES = 14
_ONE = Fraction(1)
_TRIES = 20
_BETTER = 1.4
_HALVINGS = 4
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
        """The parts whose key would stand out, as a least squared error does, or the minimum among possible values."""
        revealing = set()
        papers = [_Paper(problem, self._parts, draws, rng) for problem in draws]
        for part in self._lettered:
            for paper in papers:
                paper.add(part, may_reveal=False)
            _, chance = best_strategy([chances(paper.printed(part), part.accuracy.precision) for paper in papers])
            if chance > 1 / len(part.kind.alternatives) + GIVEAWAY:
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
        choosing = _Choosing(earnings, count, self._rng, in_range=not may_reveal)
        followed = list(self._followed(earnings.node, count))
        plausible = choosing.plausible(other.key(other.nodes[part.id]) for other in self._others[:_SPARE_VALUES])
        if len(plausible) < count:
            raise MlexamError(f"no {count + 1} different options were found for '{part.id}'. Ask for fewer 'choices'.")
        # A mistake that gives another part's key would show that key twice, and so give it away.
        keys = [other.key for other in self._earnings.values()]
        mistaken = self._rng.shuffled(choosing.usable(value for value in earnings.mistaken if value not in keys))
        following = choosing.usable(followed)
        own = [value for value in mistaken if earnings.mistaken[value] in earnings.node.step.mistakes]
        # A line of working that ends here can be ruled out by working backwards, so only one makes way for a mistake.
        wanted = [*own[: count > 1], *following, *mistaken] if following else [*own, *mistaken]
        wanted += choosing.usable(self._shared(earnings, [earnings.key, *wanted]))
        start = plausible if may_reveal else choosing.apart([*following, *plausible])
        chosen = choosing.improved(start[:count], wanted, plausible)
        if mistaken and not following and not set(mistaken) & set(chosen) and self._rng.chance():
            # The key was to be the smallest, say, and the mistake is smaller. To insist would give that away.
            chosen = choosing.improved(list(self._rng.sample(plausible, count)), wanted, plausible)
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
    """Picks `count` wrong options for one part. Those `in_range` also keep to the limits that the data sets."""

    def __init__(self, earnings: Earnings, count: int, rng: Rng, in_range: bool) -> None:
        self._earnings, self._count, self._rng, self._in_range = earnings, count, rng, in_range
        self._rounded = cache(partial(_rounded, earnings))
        self._key, part = self._rounded(earnings.key), earnings.part
        tolerances = (part.accuracy.tolerance(Fraction(number)) for number in floats(self._key))
        self._least_gap = 1.5 * float(min(tolerances, default=0)) if part.kind.numeric else 0

    def usable(self, values: Iterable[Any]) -> list[Any]:
        return [value for value in values if value is not None and self._is_possible(value) and self._is_wrong(value)]

    def plausible(self, other_keys: Iterable[Any]) -> list[Any]:
        """Where other draws give too few values, as with fixed data, numbers of the key's own form make up the rest."""
        found = self.apart(self.usable(other_keys))
        if len(found) >= 2 * self._count:
            return found
        position = Fraction(self._rng.integer(0, 100), 100)
        for halvings in range(_HALVINGS):
            # Near the end of its range, the key would have all its neighbours on one side.
            made = self._like_the_key(position, Fraction(1, 2**halvings))
            if all(self._is_possible(value) and _signs(value) <= _signs(self._key) for value in made):
                break
        found = self.apart([*found, *self.usable(made)])
        if len(found) < self._count:  # A count from 0 to 2 has too few possible values.
            wide = self._like_the_key(Fraction(1, 2), Fraction(2))
            found = self.apart([*found, *self.usable(wide), *filter(self._is_wrong, wide)])[: self._count]
        return found

    def apart(self, values: Iterable[Any]) -> list[Any]:
        """`values` without those that would pass for an earlier one."""
        kept: dict[tuple[float, ...], Any] = {}
        for value in values:
            numbers = floats(self._rounded(value))
            if all(dist(numbers, other) > self._least_gap for other in kept):
                kept[numbers] = value
        return list(kept.values())

    def improved(self, start: list[Any], wanted: Sequence[Any], spare: Sequence[Any]) -> list[Any]:
        """Options with as many of `wanted` as can be had while no guess does better than it does on `start`."""
        chosen, target, kept = start, self._good_guesses(start), list[Any]()
        for value in wanted:
            if len(kept) == self._count or len(self.apart([*kept, value])) == len(kept):
                continue
            others = [each for each in chosen if each not in (*kept, value)]
            near = ([*others[:at], *others[at + 1 :]] for at in reversed(range(len(others))))
            free = min(self._count - len(kept) - 1, len(spare))
            far = (self._rng.sample(spare, free) for _ in range(_TRIES if free else 0))
            tries = ([*kept, value, *fill] for fill in chain([others] * (value in chosen), near, far))
            found = None
            for tried in (each for each in tries if len(each) == self._count):
                if (guesses := self._good_guesses(tried)) <= target and self.apart(tried) == tried:
                    found = tried if guesses == target else found or tried
                    if guesses == target:
                        break
            if found:
                chosen, kept = found, [*kept, value]
        return chosen

    def _good_guesses(self, wrong: Sequence[Any]) -> set[str]:
        """Those that do better than chance. One of them is always the key's rank by size."""
        options = [self._key, *map(self._rounded, wrong)]
        found = chances(options, self._earnings.part.accuracy.precision)
        return {name for name, chance in found.items() if chance > _BETTER / len(options)}

    def _is_possible(self, value: Any) -> bool:
        problem, node, kind = self._earnings.problem, self._earnings.node, self._earnings.part.kind
        with suppress(*NO_RESULT, StepFault):
            if len(leaves(value)) == len(leaves(self._key)) and UNDEFINED not in leaves(value):
                return problem.is_possible(node, value) if self._in_range else kind.possible(value)
        return False

    def _is_wrong(self, value: Any) -> bool:
        """However the student rounds on the way, the key is the closest option."""
        shown, right = self._rounded(value), self._earnings.right
        is_farther = all(distance(shown, each) > distance(self._key, each) for each in right)
        return is_farther and not self._earnings.accepts(value)

    def _like_the_key(self, position: Fraction, scale: Fraction) -> list[Any]:
        """Whole numbers for a whole number, and sevenths for sevenths, from a range with the key at `position`."""
        key, part = self._earnings.key, self._earnings.part
        columns = []
        for number in (Fraction(0) if each is UNDEFINED else approximate(each) for each in leaves(key)):
            step = _step(number, part.accuracy.precision) * (min(_ONE, 2 * scale) if part.kind.numeric else 1)
            least = 2 * self._count * max(step, 2 * part.accuracy.tolerance(number))
            width = round(max(abs(number) * scale, least * max(_ONE, scale)) / step)
            below = round(position * width)
            column = [number + step * each for each in self._rng.integers(-below, width - below, 2 * _SPARE_VALUES)]
            alike = [each for each in column if each.denominator == number.denominator]
            columns.append(alike + [each for each in column if each not in alike])
        rows = (list(map(exact, row)) for row in zip(*columns, strict=True))
        return [mapped(key, lambda _, row=row: row.pop(0)) for row in rows]  # type: ignore[misc]


def _step(number: Fraction, precision: Precision) -> Fraction:
    """100 for 1200, 1/7 for 3/7, and the last place asked for 0.4142..."""
    if number.denominator > _SIMPLE_DENOMINATOR:
        return unit(precision.places(number))
    zeros = max((power for power in range(magnitude(number)) if number % 10**power == 0), default=0)
    return Fraction(10**zeros, number.denominator)


def _signs(value: Any) -> set[bool]:
    """Whether it has negative numbers, and whether it has others. 0 has both."""
    return {is_negative for number in floats(value) for is_negative in (number < 0, number <= 0)}


def _rounded(earnings: Earnings, value: Any) -> Any:
    return earnings.part.kind.rounded(value, earnings.part.accuracy.precision)
