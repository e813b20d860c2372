"""The ways in which a student may have reached an answer from their own earlier ones."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import compress, product
from typing import Any, NamedTuple

from mlexam.core.accuracy import Precision, magnitude, unit
from mlexam.core.exact import UNDEFINED, approximate, compare, exact, is_number, total
from mlexam.core.kinds.values import leaves, refilled
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.steps import Mistake, Node, Rule
from mlexam.core.typed.symbolic import Algebra
from mlexam.errors import NO_RESULT

# With more earlier answers than this, the student is taken to have rounded all of them or none.
MAX_MIXED = 3
# Digits that were never written may explain a difference of this share of a result, or of 1.
MAX_DRIFT = Fraction(1, 100)


@dataclass(frozen=True)
class Earlier:
    """An answer that later parts can carry: as `written`, or `unrounded` as it stood in the calculator.

    A `followed` answer was worked out rightly from wrong ones.
    """

    written: Any
    unrounded: Any
    right: bool
    followed: bool = False

    @cached_property
    def rounded_off(self) -> bool:
        return self.written is not self.unrounded and self.written != self.unrounded


class Route(NamedTuple):
    """One result for a part. `value` is UNDEFINED if the working failed, and `rounded` if it rounded on the way."""

    value: Any
    inputs: Mapping[Node, Any]
    carried: Mapping[Node, Any]
    rounded: bool


def routes(
    problem: Problem,
    node: Node,
    earlier: Mapping[Node, Earlier],
    precision: Precision,
    mistakes: Sequence[Mistake] = (),
    rules: Mapping[Node, Rule] | None = None,
) -> Iterator[Route]:
    """Results for `node` from the answers in `earlier`, the plainest first: every answer as it was written.

    `rules` replace the rules of some steps. Raises StepFault.
    """
    nearest, unanswered = _nearest_answers(problem, node, earlier, rules or {})
    written = {source: answer.written for source, answer in earlier.items()}
    rounded_off = [source for source in nearest if earlier[source].rounded_off]
    named = {source: written[source] for source in nearest}

    def route(carried: Mapping[Node, Any], rounding: Precision | None) -> Route:
        try:
            value, inputs = Replay(problem, carried, mistakes, rounding, rules).work_out(node)
        except NO_RESULT:
            value, inputs = UNDEFINED, {}
        return Route(value, inputs, named, rounding is not None)

    for rounding in (None, precision) if unanswered else (None,):
        for unrounded in _mixtures(rounded_off):
            yield route(written | {source: earlier[source].unrounded for source in unrounded}, rounding)
    if any(earlier[source].followed for source in nearest):
        # The student may have rounded nothing since their slip.
        yield route({source: answer.unrounded for source, answer in earlier.items() if not answer.followed}, None)
    slips = sum(source.bit for source, answer in earlier.items() if not answer.right)
    lucky = [source for source in rounded_off if earlier[source].right and slips & problem.ancestors(source)]
    if lucky and not mistakes:
        # Working from a slip can land within tolerance of the key, and then the calculator holds another value.
        kept = (source for source, answer in earlier.items() if not answer.followed and source not in lucky)
        yield route({source: earlier[source].unrounded for source in kept}, None)


def further_routes(
    problem: Problem, node: Node, earlier: Mapping[Node, Earlier], precision: Precision
) -> Iterator[Route]:
    """Results for `node` by other right methods: those that steps declare, and 1 minus the other shares of a whole."""
    for step in unanswered_working(problem, node, earlier):
        for rule in problem.further_rules(step):
            # A route that starts from a later step would go round in a circle.
            if not any(source is step or step.bit & problem.ancestors(source) for source in _read(problem, step, rule)):
                yield from routes(problem, node, earlier, precision, rules={step: rule})
    shares = [source for source in earlier if _is_share(problem.key(source))] if _is_share(problem.key(node)) else []
    siblings = [source for source in shares if source.step is node.step]
    for rest in [[source] for source in shares] + [siblings] * (len(siblings) > 1):
        if compare(total(map(problem.key, [node, *rest])), 1) == 0:
            written = {source: earlier[source].written for source in rest}
            for shares in [earlier[source].unrounded for source in rest], list(written.values()):
                yield Route(1 - total(shares), written, written, rounded=False)


def nearest_to(typed: Any, problem: Problem, node: Node, route: Route, precisions: Mapping[Node, Precision]) -> Route:
    """`route`, moved as near to `typed` as the digits that were rounded off its carried answers could move it."""
    plain, wanted = real_numbers(route.value), real_numbers(typed)
    if len(plain) != len(wanted) or not plain:
        return route
    gaps = [want - number for want, number in zip(wanted, plain, strict=True)]
    size = max(abs(number) for number in (*plain, Fraction(1)))
    if any(abs(gap) > size * MAX_DRIFT for gap in gaps):
        return route
    room = [Fraction(0)] * len(plain)
    for source, precision in precisions.items():
        numbers = real_numbers(route.carried[source])
        for at, number in enumerate(numbers):
            nudged = [*numbers[:at], number + unit(precision.places(number)) / 2, *numbers[at + 1 :]]
            carried = {**route.carried, source: refilled(route.carried[source], map(exact, nudged))}
            with suppress(*NO_RESULT):
                if len(moved := real_numbers(Replay(problem, carried).work_out(node)[0])) == len(plain):
                    room = [sofar + abs(new - old) for sofar, new, old in zip(room, moved, plain, strict=True)]
    nearest = (number + max(-most, min(most, gap)) for number, gap, most in zip(plain, gaps, room, strict=True))
    return route._replace(value=refilled(route.value, map(exact, nearest)))


def real_numbers(value: Any) -> list[Fraction]:
    """All of `value`, if it is made of real numbers that floats can work with."""
    entries = leaves(value)
    with suppress(ArithmeticError):
        if all(is_number(entry) and entry is not UNDEFINED for entry in entries):
            numbers = list(map(approximate, entries))
            return numbers if all(not n or abs(magnitude(n)) < 50 for n in numbers) else []
    return []


def unanswered_working(problem: Problem, node: Node, earlier: Container[Node]) -> list[Node]:
    """`node`, and the steps that lead to it from the `earlier` answers or the data, the nearest first."""
    steps = [node]
    for step in steps:
        steps += [source for source in problem.inputs(step) if source not in earlier and source not in steps]
    return steps


def needs_no_work(problem: Problem, node: Node, route: Route) -> bool:
    """Whether the student's values make this part trivial, as the true ones do not."""
    key = problem.key(node)
    true_inputs = [problem.key(source) for source in problem.inputs(node)]
    if _numbers(key):
        data = [
            problem.look_up(name, {}, problem.key)
            for name in node.step.rule.needs
            if name in problem.template.data_names
        ]
        return (is_zero(route.value) and not is_zero(key)) or (
            _among(route.value, [*route.inputs.values(), *data]) and not _among(key, [*true_inputs, *data])
        )
    if isinstance(key, Algebra) and is_number(route.value):  # No symbol is left.
        return True
    if _is_all_or_none(problem, node, route.value) and route.value != key:
        return any(_is_all_or_none(problem, source, value) for source, value in route.carried.items())
    return _all_equal(list(route.inputs.values())) and not _all_equal(true_inputs)


def rightly_stays(route: Route, slips: Iterable[Any]) -> bool:
    """Whether a step passes a value on because its method says so, as ReLU does, and not because of a 0 or a 1."""
    inputs = list(route.inputs.values())
    is_neutral = any(is_zero(value) or _same(value, 1) for value in slips)
    return bool(_numbers(route.value)) and _among(route.value, inputs) and not is_neutral and not _all_equal(inputs)


def removes_work(problem: Problem, node: Node, slips: Mapping[Node, Any]) -> bool:
    """Whether wrong answers are so bare that little is left to do in `node`.

    They may be a list of zeros, zeros and ones, one number throughout, or a 1 that is only multiplied or divided by.
    """
    slips = {source: value for source, value in slips.items() if problem.answer_kind(source).numeric}
    for source, value in slips.items():
        for group in [source], [other for other in slips if other.step is source.step]:
            if _is_bare(tuple(map(slips.get, group))) and not _is_bare(tuple(map(problem.key, group))):
                return True
        if _same(value, 1) and _is_factor(problem, source, node):
            return True
    return False


def is_zero(value: Any) -> bool:
    numbers = _numbers(value)
    return bool(numbers) and all(number is UNDEFINED or compare(number, 0) == 0 for number in numbers)


def _is_all_or_none(problem: Problem, node: Node, value: Any) -> bool:
    kind = problem.kind(node)
    return kind is not None and kind.is_all_or_none(value)


def _is_bare(value: Any) -> bool:
    numbers = _numbers(value)
    if len(numbers) < 3:
        return len(numbers) == 2 and is_zero(value)
    return _all_equal(numbers) or all(_same(number, 0) or _same(number, 1) for number in numbers)


def _is_factor(problem: Problem, source: Node, node: Node) -> bool:
    """Whether the result of `node` goes with a power of `source`."""
    with suppress(*NO_RESULT):
        one, two, four = (_numbers(Replay(problem, {source: exact(n)}).work_out(node)[0]) for n in (1, 2, 4))
        return one != two and all(_same(b * b, a * c) for a, b, c in zip(one, two, four, strict=False))
    return False


def _is_share(value: Any) -> bool:
    return is_number(value) and value is not UNDEFINED and compare(value, 0) > 0 > compare(value, 1)


def _read(problem: Problem, node: Node, rule: Rule | None) -> Sequence[Node]:
    """The steps that `rule`, or else the usual rule, reads."""
    if rule is None or rule.needs == node.step.rule.needs:
        return problem.inputs(node)
    try:
        return list(problem.evaluate(node, rule, problem.key)[1])
    except NO_RESULT:
        return ()


def _nearest_answers(
    problem: Problem, node: Node, earlier: Mapping[Node, Earlier], rules: Mapping[Node, Rule]
) -> tuple[list[Node], bool]:
    """The answers that feed `node` with none between, and whether a number that could be rounded lies between."""
    nearest: list[Node] = []
    unanswered = False
    queue = list(_read(problem, node, rules.get(node)))
    seen = set(queue)
    for source in queue:
        if source in earlier:
            nearest.append(source)
            continue
        kind = problem.kind(source)
        unanswered |= kind is not None and kind.numeric
        further = [step for step in _read(problem, source, rules.get(source)) if step not in seen]
        seen.update(further)
        queue += further
    return nearest, unanswered


def _mixtures(sources: Sequence[Node]) -> Sequence[Sequence[Node]]:
    if len(sources) > MAX_MIXED:
        return (), sources
    return [list(compress(sources, picks)) for picks in product((False, True), repeat=len(sources))]


def _numbers(value: Any) -> list[Any]:
    """The numbers in a calculated value. Labels and row numbers are Python ints, and are left out."""
    return [leaf for leaf in leaves(value) if is_number(leaf) and not isinstance(leaf, int)]


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    if first is UNDEFINED or second is UNDEFINED:
        return first is second
    return is_number(first) and is_number(second) and compare(first, second) == 0


def _among(value: Any, inputs: Sequence[Any]) -> bool:
    """Whether `value` is one of the inputs, or the number that fills a whole list."""
    lists = [other for other in inputs if isinstance(other, tuple) and len(other) > 1]
    fills = any(all(_same(value, entry) for entry in entries) for entries in lists)
    return fills or any(_same(value, other) for other in inputs)


def _all_equal(inputs: Sequence[Any]) -> bool:
    """Whether there is nothing to choose between: all the numbers are the same, or all the lists of them."""
    return any(
        len(items) > 1 and all(_same(items[0], item) for item in items[1:])
        for items in (_numbers(tuple(inputs)), [item for item in inputs if _numbers(item)])
    )
