"""Find one error that explains two wrong answers, where no template has named it.

It may be a slip in a value that has no box, or one wrong rule used twice. The search is bounded by a count, so that
the same script always gets the same marks.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, islice, product
from operator import add, mul, sub
from typing import TYPE_CHECKING, Any, NamedTuple

from mlexam.core.accuracy import magnitude, round_half_up, unit
from mlexam.core.exact import UNDEFINED, Exact, approximate, exact, is_number, sqrt
from mlexam.core.given import to_number, with_numbers
from mlexam.core.kinds.values import leaves, mapped, plain_entry, thaw
from mlexam.core.kinds.widgets import PickMany
from mlexam.core.replay import Replay
from mlexam.core.routes import Route, is_zero, real_numbers
from mlexam.core.steps import Each, Node, Rule
from mlexam.errors import NO_RESULT, StepFault
from mlexam.grader.marking.verdict import Slip

if TYPE_CHECKING:
    from mlexam.grader.marking.evidence import StudentAnswer

MAX_TRIALS = 200
"""How often the working of one question may be done again in the search."""
FAIR_ODDS, STRONG_ODDS = 30, 150
"""Unrelated slips fit an error about once in so many scripts."""

# A term or factor left out, a sign, and a variance for a standard deviation or the other way round.
_CHANGES: tuple[Callable[[Exact], Exact], ...] = (
    lambda _: exact(0),
    lambda _: exact(1),
    lambda number: -number,
    lambda number: number**2,
    sqrt,
)
# A sign, a half, a decimal point, the base of a logarithm, and the constants of the normal density.
_CONSTANTS = (-1, 2, 10, 100, math.log(2), math.log(10), math.log10(2), 2 * math.pi, math.sqrt(2 * math.pi))
_NATURAL_RIVALS = 10
_SECANT_STEPS = 6
_MAX_ENTRIES = 12
_MAX_SETS = 50
_SIMPLEST = 10
_LARGEST = 1e15


@dataclass(frozen=True)
class SharedError:
    """`rules` replace those of some steps, and `then` is done to each number in the result.

    `rivals` counts the errors of its sort that are as simple: the more there are, the less it means that one fits.
    """

    rules: Mapping[Node, Rule] = field(default_factory=dict)
    then: Callable[[Exact], Exact] | None = None
    slip: Slip | None = None
    rivals: float | Fraction = 1
    miscount: bool = False
    """A wrong count or datum has few values, and so have the answers that rest on it."""

    def result(self, value: Any) -> Any:
        return with_numbers(value, self.then) if self.then and value is not UNDEFINED else value


class Evidence(IntEnum):
    WEAK = 0
    FAIR = 1
    STRONG = 2


class Explanation(NamedTuple):
    """`error` gives the `first` answer, and a later one by `route`."""

    first: "StudentAnswer"
    error: SharedError
    route: Route
    evidence: Evidence


class _Unknown(NamedTuple):
    """A sort of error with one number in it, which is `true` where there is no error."""

    true: Fraction
    error: Callable[[Fraction, float], SharedError]
    whole: bool = False


class _SearchOver(Exception):
    pass


class ErrorSearch:
    """The search in one question, and what it has `found` so far."""

    def __init__(self) -> None:
        self.found: list[Explanation] = []
        self.trials = 0

    def explain(self, later: "StudentAnswer", charged: Sequence["StudentAnswer"]) -> Explanation | None:
        """An error that is already known, or a new one that gives one of the `charged` answers too."""
        for known in self.found:
            if again := _Pair(self, known.first, later).confirm(known.error):
                return again._replace(evidence=max(again.evidence, known.evidence))
        best = None
        with suppress(_SearchOver):
            for pair in (_Pair(self, first, later) for first in charged):
                for explanation in filter(None, map(pair.confirm, pair.suspects())):
                    if best is None or explanation.evidence > best.evidence:
                        best = explanation
                    if best.evidence > Evidence.WEAK or not pair.later.wrong:
                        raise _SearchOver
        self.found += [best] if best else []
        return best


class _Miss:
    """A wrong answer in numbers: as `typed`, and as it would be if it were `due` to the earlier answers alone."""

    def __init__(self, search: ErrorSearch, answer: "StudentAnswer") -> None:
        self._search, self.answer = search, answer
        self.written = {source: earlier.written for source, earlier in answer.earlier.items()}
        unrounded = {source: earlier.unrounded for source, earlier in answer.earlier.items()}
        self.starts = [self.written, unrounded] if unrounded != self.written else [self.written]
        self.typed = real_numbers(answer.reading.value) if answer.part.kind.is_quantity else []
        self.due = self.under(SharedError())
        accuracy, numeric = answer.part.accuracy, answer.part.kind.numeric
        self.units = [unit(accuracy.precision.places(number)) if numeric else Fraction(1) for number in self.typed]
        self.room = [accuracy.tolerance(number) if numeric else Fraction(0) for number in self.typed]
        self.wrong = [at for at, due in enumerate(self.due) if abs(self.typed[at] - due) > self.room[at]]

    def value(self, error: SharedError, carried: Mapping[Node, Any] | None = None) -> Any:
        self._search.trials += bool(error.rules)
        if error.rules and self._search.trials > MAX_TRIALS:
            raise _SearchOver
        # These values are ours, not the student's, so a step that cannot take them is not at fault.
        with suppress(*NO_RESULT, StepFault):
            replay = Replay(self.answer.live, self.written if carried is None else carried, rules=error.rules)
            return error.result(replay.work_out(self.answer.node)[0])
        return UNDEFINED

    def under(self, error: SharedError, carried: Mapping[Node, Any] | None = None) -> list[Fraction]:
        """The numbers that `error` gives. Empty unless they line up with those typed."""
        numbers = real_numbers(self.value(error, carried)) if self.typed else []
        return numbers if len(numbers) == len(self.typed) else []

    def is_near(self, error: SharedError) -> bool:
        """A quick test, with room for rounding on the way and for a number that is only roughly fitted."""
        if not self.wrong:
            return (value := self.value(error)) is not UNDEFINED and self.answer.against(value).right
        numbers = self.under(error)
        return bool(numbers) and all(
            abs(number - typed) <= max(2 * room, abs(typed - due) / 8)
            for number, typed, due, room in zip(numbers, self.typed, self.due, self.room, strict=False)
        )

    def route(self, error: SharedError) -> Route | None:
        with suppress(*NO_RESULT, StepFault):
            for route in self.answer.routes_by(error.rules):
                route = route._replace(value=error.result(route.value))
                if self.answer.along(route).right:
                    return route
        return None

    def solve(self, unknown: _Unknown, near: Fraction | None = None) -> Iterator[Fraction]:
        """Values of `unknown` that give the entry which is furthest out. A square, as in a variance, has two."""
        at = self.worst

        def gap(value: float) -> float:
            numbers = self.under(unknown.error(_short(value), 1)) if abs(value) < _LARGEST else []
            return float((numbers[at] - self.typed[at]) / self.units[at]) if numbers else math.nan

        true = float(unknown.true)
        at_true = float((self.due[at] - self.typed[at]) / self.units[at])
        step = 1 if unknown.whole else abs(true) / 8 or 0.125
        if near is not None:
            guesses = [float(near)]
        elif (above := gap(true + step)) == at_true:
            return
        else:
            guesses = [true + step * root for root in _roots(gap(true - step), at_true, above)]
        for value in guesses:
            before, at_before = true, at_true
            for _ in range(_SECANT_STEPS):
                value = round(value, 0) if unknown.whole else value
                if abs(missed := gap(value)) < (1 if unknown.whole else 0.05):
                    yield _short(value)
                    break
                if math.isnan(missed) or missed == at_before:
                    break
                before, at_before, value = value, missed, value - missed * (value - before) / (missed - at_before)

    def surprise(self, value: Any, is_slip: bool = False) -> Fraction:
        """Roughly how many other wrong answers were as likely as this one, which `value` explains."""
        surprise, numbers = Fraction(1), real_numbers(value)
        # Whole numbers have few values, however many places are asked. A wrong rule fits tenths and sixths as easily.
        grid = math.lcm(*(_denominator(*pair) for pair in zip(self.typed + self.due, self.units * 2, strict=False)))
        spacing = Fraction(grid == 1 or not is_slip, 2 * grid)
        for at in self.wrong if len(numbers) == len(self.typed) else ():
            closeness = max(spacing, self.units[at] * (grid > 1), 2 * abs(self.typed[at] - numbers[at]))
            surprise *= max(Fraction(1), abs(self.typed[at] - self.due[at]) / closeness)
        return surprise

    @cached_property
    def worst(self) -> int:
        """The entry that is furthest out."""
        return max(self.wrong, key=lambda at: abs(self.typed[at] - self.due[at]) / self.units[at])

    def is_roughly(self, change: Callable[[Fraction], Fraction]) -> bool:
        """Whether every wrong entry is what `change` makes of the one that was due."""
        return all(abs(self.typed[at] - change(self.due[at])) <= self.units[at] for at in self.wrong)


class _Pair:
    """Two wrong answers, and the errors that might give both."""

    def __init__(self, search: ErrorSearch, first: "StudentAnswer", later: "StudentAnswer") -> None:
        self.first, self.later, self.problem = _Miss(search, first), _Miss(search, later), later.live
        self.both = self.first, self.later

    def confirm(self, error: SharedError) -> Explanation | None:
        if error.then and not self.are_siblings:
            return None
        if not ((later := self.later.route(error)) and (first := self.first.route(error))):
            return None
        if is_zero(later.value) or self._are_copies or (not error.slip and self.later.answer.is_copied(later)):
            return None
        if not self.later.wrong:  # A choice fits by chance too often.
            return Explanation(self.first.answer, error, later, Evidence.WEAK)
        is_slip = bool(error.slip) or error.miscount
        odds = self.first.surprise(first.value, is_slip) * self.later.surprise(later.value, is_slip) / error.rivals
        if odds < FAIR_ODDS or self._are_alike_slips:
            return Explanation(self.first.answer, error, later, Evidence.WEAK) if odds >= 1 else None
        is_strong = odds >= STRONG_ODDS and self.later.surprise(later.value) >= FAIR_ODDS and not error.miscount
        return Explanation(self.first.answer, error, later, Evidence.STRONG if is_strong else Evidence.FAIR)

    def suspects(self) -> Iterator[SharedError]:
        """Errors that come near both answers, those with a value to name first."""
        if not self.first.wrong or self._are_copies:
            return
        hidden = [node for node in self.later.answer.working[1:] if node in self.first.answer.working[1:]]
        for node in sorted(hidden, key=lambda node: self.problem.kind(node) is None):
            yield from self._slips(node)
        if self.later.wrong:
            yield from self._wrong_results() if self.are_siblings else ()
            yield from filter(self._is_near, self._changed_inputs())
            yield from filter(self._is_near, self._changed_terms())
            yield from self._misread_data()

    @property
    def are_siblings(self) -> bool:
        """Whether one wrong rule can serve for both: neither rests on the other, unless a step is repeated."""
        first, later = self.first.answer.node, self.later.answer.node
        return bool(self.later.wrong) and (first.step is later.step or not first.bit & self.problem.ancestors(later))

    @property
    def _are_copies(self) -> bool:
        return bool(self.later.typed) and self.first.typed == self.later.typed and self.first.due != self.later.due

    @property
    def _are_alike_slips(self) -> bool:
        """Whether both answers are out by the same digit, or by a round percentage that the data does not explain."""
        typed, due = self.first.typed[self.first.worst], self.first.due[self.first.worst]
        digit = round_half_up(typed - due, -magnitude(typed - due))
        if all(miss.is_roughly(partial(add, digit)) or miss.is_roughly(partial(add, -digit)) for miss in self.both):
            return len(self.first.wrong) == len(self.later.wrong) == 1
        factor = Fraction(round(20 * typed / due), 20) if due else due
        is_percentage = 0.5 < factor < 2 and all(miss.is_roughly(partial(mul, factor)) for miss in self.both)
        return is_percentage and not any(map(self._is_exact, self._natural_results(mul, factor)))

    @cached_property
    def _natural_numbers(self) -> dict[Any, list[Fraction]]:
        """What a wrong rule may multiply the result by, add to it, or take it from."""
        data = self.problem.given.to_data()
        steps = [self.problem.key(node) for miss in self.both for node in miss.answer.working[1:]]
        steps += [*self.later.written.values()]
        own = [approximate(number) for number in leaves(steps) if _is_calculated(number)]
        for entry in leaves(data):
            with suppress(ValueError, TypeError):
                own.append(approximate(to_number(entry)))
        sizes = [len(each) for each in data.values() if isinstance(each, list | dict) and len(each) > 1]
        factors = [*own, *(1 - x for x in own), *(Fraction(n, n - 1) for n in sizes)]
        factors += (Fraction(number) for number in (*sizes, *_CONSTANTS))
        factors = [each for factor in factors if factor for each in (factor, 1 / factor)]
        return {mul: factors, add: [*own, *(-x for x in own)], sub: [Fraction(1), *own]}

    def _natural_results(self, operation: Callable[[Any, Any], Any], near: Fraction) -> Iterator[SharedError]:
        numbers = (each for each in self._natural_numbers[operation] if abs(each - near) <= abs(near) / 20)
        return (_on_result(operation, number, _NATURAL_RIVALS) for number in dict.fromkeys(numbers))

    def _wrong_results(self) -> Iterator[SharedError]:
        """The result is multiplied by a number, has one added, or is taken from one. Best if the problem has it."""
        typed, due = self.first.typed[self.first.worst], self.first.due[self.first.worst]
        for operation, number in (mul, typed / due if due else due), (add, typed - due), (sub, typed + due):
            if self._is_near(_on_result(operation, number, 1)):
                yield from filter(self._is_exact, self._natural_results(operation, number))
                if operation is not sub:
                    rivals = max(miss.surprise(miss.answer.reading.value) for miss in self.both) * _NATURAL_RIVALS
                    yield _on_result(operation, number, rivals)

    def _is_near(self, error: SharedError) -> bool:
        return self.first.is_near(error) and self.later.is_near(error)

    def _fitted(self, unknown: _Unknown) -> Iterator[SharedError]:
        """Fit the number to the first answer. If the later one comes near, it may fix the number more closely."""
        for root in self.first.solve(unknown):
            if self.later.is_near(unknown.error(root, 1)):
                roots = [root, *(self.later.solve(unknown, root) if self.later.wrong else ())]
                spellings = sorted({each for root in roots for each in _roundings(root, unknown)})
                errors = (unknown.error(short, rivals) for rivals, short in spellings)
                yield from filter(self._is_exact, errors)

    def _is_exact(self, error: SharedError) -> bool:
        """Whether `error` gives either answer to its last digit, from the written values or from the calculator's."""
        return any(
            numbers and all(2 * abs(numbers[at] - miss.typed[at]) <= miss.units[at] for at in miss.wrong)
            for miss in self.both
            if miss.wrong
            for carried in miss.starts
            for numbers in [miss.under(error, carried)]
        )

    def _slips(self, node: Node) -> Iterator[SharedError]:
        try:
            true = Replay(self.problem, self.first.written).value(node)
        except NO_RESULT:
            return
        kind = self.problem.kind(node)
        whole = bool(kind and not kind.numeric)

        def slipped(entry: tuple[int, ...], taken: Any, rivals: float) -> SharedError:
            value = _with_entry(true, entry, exact(taken) if isinstance(taken, Fraction) else taken)
            slip = Slip(node.id, entry, _plain(_entry(value, entry)), _plain(_entry(true, entry)))
            return SharedError({node: Rule(lambda: value, ())}, slip=slip, rivals=rivals, miscount=whole)

        def is_possible(error: SharedError) -> bool:
            return kind is None or kind.fitted(true).possible(error.rules[node].function())

        if kind and not kind.is_quantity:
            others = islice((value for value in self._other_choices(node, true) if value != true), _MAX_SETS)
            yield from filter(self._is_near, (slipped((), value, 1) for value in others))
            return
        for entry in islice(_entries(true), _MAX_ENTRIES):
            unknown = _Unknown(approximate(_entry(true, entry)), partial(slipped, entry), whole)
            yield from filter(is_possible, self._fitted(unknown))

    def _other_choices(self, node: Node, true: Any) -> Iterable[Any]:
        """For a set: one member more or fewer, or any two members or earlier sets joined, as clusters are."""
        kind = self.problem.answer_kind(node)
        if kind.alternatives or not isinstance(kind.widget(), PickMany):
            return kind.alternatives
        single = [{option} for option in getattr(kind, "options", ())]
        working = self.problem.in_working_order([node])[:-1]
        earlier = [set(self.problem.key(other)) for other in working if other.step is node.step]
        joined = [one | two for one, two in combinations([*reversed(earlier), *single], 2)]
        return dict.fromkeys(map(kind.normal, [*(member ^ set(true) for member in single), *joined]))

    def _changed_inputs(self) -> Iterator[SharedError]:
        """One input is changed wherever it is read: in each step that both answers use, or else in all their steps."""
        first, later = ({node.step: None for node in miss.answer.working} for miss in self.both)
        names = [name for step in first for name in step.rule.needs if any(name in other.rule.needs for other in later)]
        template, given = self.problem.template, self.problem.given
        for name in dict.fromkeys(names):
            if name not in template.steps and not (name in template.data_names and real_numbers(getattr(given, name))):
                continue
            readers = [step for step in {**first, **later} if name in step.rule.needs]
            for steps, change in product([[s] for s in readers if s in first and s in later] or [readers], _CHANGES):
                rules = {step: _with_changed(step.rule, name, change) for step in steps}
                changed = {node: rules[node.step] for node in self.problem.nodes.values() if node.step in rules}
                yield SharedError(changed, rivals=len(_CHANGES))

    def _changed_terms(self) -> Iterator[SharedError]:
        """Two formulas differ only in their names, as `w1 - g1` and `w2 - g2` do, and one place is changed in both."""
        nodes = self.first.answer.node, self.later.answer.node
        (shape, names), (other_shape, other_names) = (_shape_of(node.step.rule) for node in nodes)
        pairs = dict.fromkeys(zip(names, other_names, strict=True)) if shape == other_shape else {}
        for pair, change in product([pair for pair in pairs if pair[0] != pair[1]], _CHANGES):
            rules = {node: _with_changed(node.step.rule, name, change) for node, name in zip(nodes, pair, strict=True)}
            yield SharedError(rules, rivals=len(_CHANGES) * len(pairs))

    def _misread_data(self) -> Iterator[SharedError]:
        """One number of the question is copied wrongly, or left out. Such a slip changes two digits at most."""

        def misread(name: str, taken: Fraction, rivals: float) -> SharedError:
            return SharedError(self.problem.rules_on_other_data({name: exact(taken)}), rivals=rivals, miscount=True)

        for name, true in self.problem.given:
            if is_number(true):
                unknown = _Unknown(approximate(true), partial(misread, name), approximate(true).denominator == 1)
                yield from (error for error in self._fitted(unknown) if error.rivals < 100)


def _on_result(operation: Callable[[Any, Any], Any], number: Fraction, rivals: float | Fraction) -> SharedError:
    return SharedError(then=partial(operation, exact(number)), rivals=rivals)


def _roots(below: float, middle: float, above: float) -> list[float]:
    """Where the parabola through these values at -1, 0 and 1 is zero, or else the line through the last two."""
    bend, slope = (above + below) / 2 - middle, (above - below) / 2
    if abs(bend) > abs(slope) / 1e6 and (square := slope * slope - 4 * bend * middle) >= 0:
        roots = sorted(((-slope + sign * math.sqrt(square)) / (2 * bend) for sign in (-1, 1)), key=abs)
        return roots if abs(roots[1]) < 50 else roots[:1]
    return [] if math.isnan(above) else [middle / (middle - above)]


def _roundings(number: Fraction, unknown: _Unknown) -> Iterator[tuple[float, Fraction]]:
    """Short numbers near `number`, each after a count of those as short that lie between it and the true one."""
    size = abs(number - unknown.true)
    for places in [0] if unknown.whole else range(-magnitude(size), 7 - magnitude(size)):
        if abs((short := round_half_up(number, places)) - number) <= size / 20:
            yield max(1, float(size / unit(places))), short
            if short == number:
                return


def _denominator(number: Fraction, last_place: Fraction) -> int:
    """That of a simple fraction of which `number` is the rounding, or else its own."""
    simple = number.limit_denominator(_SIMPLEST)
    return (simple if simple and 2 * abs(simple - number) <= last_place < 0.01 else number).denominator


def _short(number: float) -> Fraction:
    return Fraction(f"{number:.9g}")


def _is_calculated(value: Any) -> bool:
    """Labels and row numbers are Python's ints."""
    return is_number(value) and not isinstance(value, int) and value is not UNDEFINED


def _shape_of(rule: Rule) -> tuple[list[str], list[str]]:
    """A formula without its names, and the names in order."""
    tokens = re.findall(r"\w+|\S", rule.formula.text) if rule.formula else []
    return ["" if token in rule.needs else token for token in tokens], [t for t in tokens if t in rule.needs]


def _with_changed(rule: Rule, name: str, change: Callable[[Exact], Exact]) -> Rule:
    return rule.with_arguments({name: partial(_changed, change=change)})


def _changed(value: Any, change: Callable[[Exact], Exact]) -> Any:
    if isinstance(value, Each):
        return value.mapped(partial(_changed, change=change))
    return with_numbers(value, lambda number: change(number) if _is_calculated(number) else number)


def _entries(value: Any) -> Iterator[tuple[int, ...]]:
    if type(value) is tuple:
        yield from ((at, *rest) for at, item in enumerate(value) for rest in _entries(item))
    elif _is_calculated(value):
        yield ()


def _entry(value: Any, entry: tuple[int, ...]) -> Any:
    return _entry(value[entry[0]], entry[1:]) if entry else value


def _with_entry(value: Any, entry: tuple[int, ...], new: Any) -> Any:
    if not entry:
        return new
    return tuple(_with_entry(item, entry[1:], new) if at == entry[0] else item for at, item in enumerate(value))


def _plain(value: Any) -> Any:
    return thaw(mapped(value, lambda entry: plain_entry(entry) if _is_calculated(entry) else entry))
