"""Give each part of a question the best status that applies."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.fairness import is_quantity
from mlexam.core.kinds import Match, Reading
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.routes import Earlier, Route, is_zero, needs_no_work, routes
from mlexam.core.steps import Mistake, Node
from mlexam.core.typed import is_blank
from mlexam.errors import Unreadable
from mlexam.grader.marking.misreadings import possible_misreading
from mlexam.grader.marking.verdict import Status, Verdict

# Without the template, an answer this many tolerances from the key may still come from honest rounding.
NEAR_MISS = 20

_FULL = Fraction(1)
_NOTHING = Match(Fraction(0))


def mark_question(
    parts: Sequence[Part],
    keys: Mapping[str, Any],
    typed: Mapping[str, str],
    problem: Callable[[], Problem | None],
    decimal_mark: str | None = None,
    unchecked: Collection[str] = (),
    rekeyed: Collection[str] = (),
) -> dict[str, Verdict]:
    """A verdict for each of `parts`. `keys` and `typed` are by part id.

    `problem` is called only if an answer misses its key, and returns None where the template cannot be trusted.
    `unchecked` parts are known to earn nothing but may be misread, so nothing is concluded from their values.
    `rekeyed` parts have a lecturer's key in place of the template's, so its rule for them earns nothing.
    """
    examiner = _Examiner({part.id: part for part in parts}, keys, typed, problem, decimal_mark, unchecked, rekeyed)
    return {part.id: examiner.verdict(part) for part in parts}


@dataclass(frozen=True, slots=True)
class _Answer:
    part: Part
    typed: str
    reading: Reading
    _compared: list[tuple[Any, Match]] = field(default_factory=list)

    def against(self, expected: Any) -> Match:
        # Most routes end in the very same value as another.
        for value, match in self._compared:
            if value is expected:
                return match
        match = self.part.kind.compare(self.reading, expected, self.part.accuracy)
        self._compared.append((expected, match))
        return match

    def along(self, route: Route) -> Match:
        return _NOTHING if route.value is UNDEFINED else self.against(route.value)

    def verdict(self, status: Status, expected: Any, share: Fraction = Fraction(0), cause: str = "") -> Verdict:
        return Verdict(status, self.typed, self.reading.value, expected, share, cause=cause)

    def reached(self, status: Status, route: Route, share: Fraction = _FULL, mistake: Mistake | None = None) -> Verdict:
        carried = {source.id: value for source, value in route.carried.items()}
        return Verdict(status, self.typed, self.reading.value, route.value, share, carried, mistake)


class _Examiner:
    def __init__(
        self,
        parts: Mapping[str, Part],
        keys: Mapping[str, Any],
        typed: Mapping[str, str],
        problem: Callable[[], Problem | None],
        decimal_mark: str | None,
        unchecked: Collection[str],
        rekeyed: Collection[str],
    ) -> None:
        self._parts, self._keys, self._typed, self._rekeyed = parts, keys, typed, rekeyed
        self._load, self._decimal_mark, self._unchecked = problem, decimal_mark, unchecked
        self._problem: Problem | None = None
        self._verdicts: dict[str, Verdict] = {}
        self._unrounded: dict[str, Any] = {}
        self._charged: list[Mistake] = []

    def verdict(self, part: Part) -> Verdict:
        if part.id not in self._verdicts:
            for earlier in part.needs:
                self.verdict(self._parts[earlier])
            self._verdicts[part.id] = self._mark(part)
        return self._verdicts[part.id]

    def _mark(self, part: Part) -> Verdict:
        typed, key = self._typed.get(part.id, ""), self._keys[part.id]
        if is_blank(typed):
            return Verdict(Status.BLANK, typed, None, key)
        if part.id in self._unchecked:
            return Verdict(Status.WRONG, typed, None, key)
        try:
            answer = _Answer(part, typed, part.kind.read(typed, self._decimal_mark))
        except Unreadable as cause:
            return Verdict(Status.REVIEW, typed, None, key, cause=str(cause))
        match = answer.against(key)
        if match.right:
            return answer.verdict(Status.CORRECT, key, _FULL)
        if not part.kind.automatic:
            return answer.verdict(Status.REVIEW, key, cause="an open answer, for a person to mark")
        if answer.reading.value is UNDEFINED:
            return Verdict(Status.REVIEW, typed, None, key, cause="it says that there is no value, but there is one")
        if part.kind.doubtful(answer.reading, key):
            return answer.verdict(Status.REVIEW, key, cause="close to an accepted answer, but not the same")
        self._problem = self._problem or self._load()
        problem = None if part.id in self._rekeyed else self._problem
        verdict = self._mark_working(answer, match, problem) if problem else self._mark_blind(answer, match)
        if verdict.share < 1 and any(earlier in self._unchecked for earlier in part.needs):
            return answer.verdict(Status.REVIEW, key, cause="it may follow from an earlier answer of unchecked reading")
        unexplained = verdict.status is Status.WRONG and not verdict.mistake
        if unexplained and (misreading := possible_misreading(part, typed, answer.reading, key)):
            return answer.verdict(Status.REVIEW, key, cause=misreading)
        return verdict

    def _mark_working(self, answer: _Answer, match: Match, problem: Problem) -> Verdict:
        node, key = problem.nodes[answer.part.id], self._keys[answer.part.id]
        best = answer.verdict(_status_of(match), key, match.share)
        doubt = ""
        for status, route, mistake in self._creditable_routes(answer.part, problem, node):
            found = answer.along(route)
            # A repeated mistake may well repeat an input, as when a score is reported as the posterior.
            trivial = (found.share or found.coarse) and (
                is_zero(route.value) if mistake and not route.carried else needs_no_work(problem, node, route)
            )
            if trivial:
                if found.right and status is Status.FOLLOW_THROUGH:
                    doubt = "it follows from earlier wrong answers, but they leave no work to do"
            elif found.right:
                return answer.reached(status, route, mistake=mistake)
            elif route.value is UNDEFINED:
                if status is Status.FOLLOW_THROUGH and not (mistake or route.rounded):
                    doubt = doubt or "the step has no result with the student's own earlier answers"
            elif _worth(candidate := answer.reached(_status_of(found), route, found.share, mistake)) > _worth(best):
                best = candidate
        if doubt:
            return answer.verdict(Status.REVIEW, key, cause=doubt)
        return best if best.status is Status.IMPRECISE else self._diagnosed(answer, best, problem, node)

    def _creditable_routes(
        self, part: Part, problem: Problem, node: Node
    ) -> Iterator[tuple[Status, Route, Mistake | None]]:
        earlier, precision = self._earlier(problem), part.accuracy.precision
        right = {source: answer for source, answer in earlier.items() if answer.right}
        if problem.inputs(node):
            yield from ((Status.CORRECT, route, None) for route in routes(problem, node, right, precision))
        if any(source.bit & problem.ancestors(node) for source in earlier.keys() - right.keys()):
            yield from ((Status.FOLLOW_THROUGH, route, None) for route in routes(problem, node, earlier, precision))
        repeated = [name for name in self._charged if name in problem.mistakes_behind(node)]
        for names in [[name] for name in repeated] + ([repeated] if len(repeated) > 1 else []):
            for route in self._mistaken_routes(part, problem, node, earlier, names):
                yield Status.FOLLOW_THROUGH, route, names[0]

    def _diagnosed(self, answer: _Answer, verdict: Verdict, problem: Problem, node: Node) -> Verdict:
        earlier = self._earlier(problem)
        for name in problem.mistakes_behind(node):
            if name in self._charged or not problem.wrong_rules(name):
                continue
            for route in self._mistaken_routes(answer.part, problem, node, earlier, [name]):
                if answer.along(route).right and not is_zero(route.value):
                    self._charged.append(name)
                    self._unrounded[node.id] = route.value
                    return replace(verdict, mistake=name)
        return verdict

    @staticmethod
    def _mistaken_routes(
        part: Part, problem: Problem, node: Node, earlier: Mapping[Node, Earlier], names: Sequence[Mistake]
    ) -> Iterator[Route]:
        # The mistake may run through all the working. A choice, though, has to fit the student's own numbers.
        if is_quantity(part.kind):
            yield from routes(problem, node, {}, part.accuracy.precision, names)
        if not is_quantity(part.kind) or any(source.bit & problem.ancestors(node) for source in earlier):
            yield from routes(problem, node, earlier, part.accuracy.precision, names)

    def _earlier(self, problem: Problem) -> dict[Node, Earlier]:
        """The answers marked so far that can be carried."""
        earlier = {}
        for part_id, verdict in self._verdicts.items():
            if verdict.value is not None and self._parts[part_id].kind.possible(verdict.value):
                reached = verdict.share == 1 or verdict.status is Status.IMPRECISE
                unrounded = verdict.expected if reached else self._unrounded.get(part_id, verdict.value)
                right = verdict.status is Status.CORRECT
                followed = verdict.status is Status.FOLLOW_THROUGH and not verdict.mistake
                earlier[problem.nodes[part_id]] = Earlier(verdict.value, unrounded, right, followed)
        return earlier

    def _mark_blind(self, answer: _Answer, match: Match) -> Verdict:
        """Mark against the stored key alone, and leave to a person whatever the working might change."""
        part, key = answer.part, self._keys[answer.part.id]
        slips = (verdict for verdict in self._verdicts.values() if verdict.status not in (Status.CORRECT, Status.BLANK))
        if any(slips) or _is_near(answer.reading.value, key, part):
            return answer.verdict(
                Status.REVIEW, key, cause="it may follow from earlier working, which cannot be redone"
            )
        return answer.verdict(_status_of(match), key, match.share)


def _status_of(match: Match) -> Status:
    if match.coarse and match.share <= Fraction(1, 2):
        return Status.IMPRECISE
    return Status.PARTIAL if match.share else Status.WRONG


def _worth(verdict: Verdict) -> Fraction:
    return Fraction(1, 2) if verdict.status is Status.IMPRECISE else verdict.share


def _is_near(value: Any, key: Any, part: Part) -> bool:
    if isinstance(value, tuple) and isinstance(key, tuple):
        return len(value) == len(key) and all(_is_near(*pair, part) for pair in zip(value, key, strict=True))
    if not (part.kind.numeric and is_number(value) and is_number(key)) or key is UNDEFINED or value is UNDEFINED:
        return False
    return abs(approximate(value) - approximate(key)) <= NEAR_MISS * part.accuracy.tolerance(approximate(key))
