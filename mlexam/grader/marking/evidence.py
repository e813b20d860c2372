"""What the marking rules look at: a student's answers to one question, and how well each fits the working."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from mlexam.core.exact import UNDEFINED
from mlexam.core.kinds import Comparison, Reading
from mlexam.core.kinds.remarks import AnswerReader
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.routes import Earlier, Route, further_routes, is_zero, needs_no_work, routes
from mlexam.core.steps import Mistake, Node
from mlexam.grader.marking.verdict import Reason, Status, Verdict

MarkingRule = Callable[["StudentAnswer"], Verdict | None]

_NOTHING = Comparison(Fraction(0))


@dataclass(frozen=True)
class Circumstances:
    """What is known beside the typed answers. The collections hold part ids."""

    doubtful: Collection[str] = ()
    """The scanner could not read these with confidence."""
    unchecked: Collection[str] = ()
    """These may be misread, so nothing is concluded from their values. Unless doubtful, they earn nothing."""
    missing: Collection[str] = ()
    """Nobody has typed these in yet."""
    amended: Collection[str] = ()
    """The lecturer has widened what is right since these were scanned."""
    rekeyed: Collection[str] = ()
    """These have the lecturer's key in place of the template's, so its working earns nothing."""
    also_accepted: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    template_trusted: bool = False
    """The template is at hand and should give this student's keys."""
    on_hold: bool = False
    """The script fits the key of another paper."""
    statement: str = ""
    prompts: Mapping[str, str] = field(default_factory=dict)
    """With the `statement`, these hold the words and units that may stand round an answer."""


ORDINARY = Circumstances()


class Fit(NamedTuple):
    """An answer held against a route, which would earn `status`. A `trivial` route leaves no work to do."""

    status: Status
    route: Route
    match: Comparison
    mistake: Mistake | None = None
    trivial: bool = False


class AnsweredQuestion:
    """All `answers`, by part id. `marked` are those that have a verdict so far, each after the ones that it needs."""

    def __init__(
        self,
        parts: Sequence[Part],
        keys: Mapping[str, Any],
        typed: Mapping[str, str],
        problem: Callable[[], Problem | None],
        decimal_mark: str | None,
        circumstances: Circumstances,
        rules: Sequence[MarkingRule],
    ) -> None:
        self._load, self.decimal_mark, self.circumstances = problem, decimal_mark, circumstances
        self.answers = {p.id: StudentAnswer(self, p, typed.get(p.id, ""), keys[p.id], iter(rules)) for p in parts}
        self.marked: list[StudentAnswer] = []

    @cached_property
    def problem(self) -> Problem | None:
        return self._load()

    @property
    def charged(self) -> list[Mistake]:
        """The mistakes that have cost marks so far."""
        return list(dict.fromkeys(answer.own.mistake for answer in self.marked if answer.own.mistake))

    def verdicts(self) -> dict[str, Verdict]:
        verdicts = {id: self._verdict(answer) for id, answer in self.answers.items()}
        # Each answer points back here, which would keep the whole problem alive until the collector runs.
        self.answers, self.marked = {}, []
        return verdicts

    def _verdict(self, answer: "StudentAnswer") -> Verdict:
        if answer not in self.marked:
            for earlier in answer.part.needs:
                self._verdict(self.answers[earlier])
            answer.by_later_rules()
            self.marked.append(answer)
        return answer.by_later_rules()


class StudentAnswer:
    """One answer. `tried` are the routes that rules have held it against, and `unrounded` is what a mistake gave."""

    own: Verdict
    """The verdict before any rule overruled it. Later parts carry on from this one."""

    def __init__(
        self, question: AnsweredQuestion, part: Part, typed: str, key: Any, rules: Iterator[MarkingRule]
    ) -> None:
        self.question, self.part, self.typed, self.key = question, part, typed, key
        self.id, self.circumstances = part.id, question.circumstances
        self.tried: list[Fit] = []
        self.unrounded: Any = None
        self._rules = rules
        self._verdict: Verdict | None = None
        self._compared: list[tuple[Any, Comparison]] = []

    def by_later_rules(self) -> Verdict:
        """The verdict of the first rule that speaks, of those not yet asked. A rule calls this to overrule them."""
        while self._verdict is None:
            rule = next(self._rules)
            if verdict := rule(self):
                verdict = replace(verdict, rule=rule.__name__)
                if self._verdict is None:
                    self.own = verdict
                self._verdict = verdict
        return self._verdict

    @cached_property
    def reading(self) -> Reading:
        """Raises Unreadable."""
        known = self.circumstances
        reader = AnswerReader(self.part.kind, self.id, known.prompts.get(self.id, ""), known.statement)
        return reader.read(self.typed, self.question.decimal_mark)

    @property
    def problem(self) -> Problem | None:
        """None if this part's working cannot be redone."""
        return None if self.id in self.circumstances.rekeyed else self.question.problem

    @property
    def rests_on_unchecked(self) -> bool:
        return any(earlier in self.circumstances.unchecked for earlier in self.part.needs)

    def against(self, expected: Any) -> Comparison:
        # Most routes end in the very same value as another.
        for value, match in self._compared:
            if value is expected:
                return match
        match = self.part.kind.compare(self.reading, expected, self.part.accuracy)
        self._compared.append((expected, match))
        return match

    def along(self, route: Route) -> Comparison:
        return _NOTHING if route.value is UNDEFINED else self.against(route.value)

    def routes_from_right_answers(self) -> Iterable[Route]:
        if not self.problem:
            return ()
        right = {source: answer for source, answer in self._earlier.items() if answer.right}
        return chain(self._routes(right), further_routes(self._live, self._node, right, self.part.accuracy.precision))

    def further_routes(self) -> Iterable[Route]:
        if not self.problem or all(answer.right for answer in self._earlier.values()):
            return ()
        return further_routes(self._live, self._node, self._earlier, self.part.accuracy.precision)

    @property
    def is_possible(self) -> bool:
        return not self.problem or self._live.is_possible(self._node, self.reading.value)

    def routes_from_all_answers(self) -> Iterable[Route]:
        """None unless this part rests on a wrong answer."""
        if not (self.problem and self._rests_on(source for source, a in self._earlier.items() if not a.right)):
            return ()
        return self._routes(self._earlier)

    def routes_with(self, mistakes: Sequence[Mistake]) -> Iterator[Route]:
        # The mistake may run through all the working. A choice, though, has to fit the student's own numbers.
        if self.part.kind.is_quantity:
            yield from self._routes({}, mistakes)
        if not self.part.kind.is_quantity or self._rests_on(self._earlier):
            yield from self._routes(self._earlier, mistakes)

    def possible_mistakes(self) -> list[Mistake]:
        """Those declared on this part and on what it rests on, nearest first."""
        problem = self.problem
        return [each for each in problem.mistakes_behind(self._node) if problem.wrong_rules(each)] if problem else []

    def first_fit(self, status: Status, ways: Iterable[Route], mistake: Mistake | None = None) -> Fit | None:
        """The first of `ways` that gives this answer by real work."""
        for route in ways:
            match = self.along(route)
            # A repeated mistake may well repeat an input, as when a score is reported as the posterior.
            trivial = bool(match.share or match.coarse) and (
                is_zero(route.value) if mistake and not route.carried else needs_no_work(self._live, self._node, route)
            )
            self.tried.append(fit := Fit(status, route, match, mistake, trivial))
            if match.right and not trivial:
                return fit
        return None

    def closest(self) -> Fit:
        """The key or the route tried that is worth most, with the status that it earns short of full marks."""
        key = Fit(Status.CORRECT, Route(self.key, {}, {}, False), self.against(self.key))
        best = max([key, *(fit for fit in self.tried if not fit.trivial)], key=_worth)
        status = Status.IMPRECISE if _is_imprecise(best) else Status.PARTIAL if best.match.share else Status.WRONG
        return best._replace(status=status)

    def verdict(self, fit: Fit, reason: str) -> Verdict:
        carried = {source.id: value for source, value in fit.route.carried.items()}
        value, share = self.reading.value, fit.match.share
        return Verdict(
            fit.status,
            Reason(reason),
            self.typed,
            value,
            fit.route.value,
            share,
            carried,
            fit.mistake,
            tally=fit.match.tally,
        )

    def full_marks(self) -> Verdict:
        return Verdict(Status.CORRECT, Reason("reason_correct"), self.typed, self.reading.value, self.key, Fraction(1))

    def for_review(self, cause: str, /, **fields: str) -> Verdict:
        return Verdict(Status.REVIEW, Reason(cause, fields), self.typed, self.reading.value, self.key)

    def without_value(self, status: Status, reason: str, **fields: str) -> Verdict:
        """A verdict that gives later parts nothing to carry."""
        return Verdict(status, Reason(reason, fields), self.typed, None, self.key)

    @property
    def _live(self) -> Problem:
        assert self.problem is not None
        return self.problem

    @cached_property
    def _node(self) -> Node:
        return self._live.nodes[self.id]

    @cached_property
    def _earlier(self) -> dict[Node, Earlier]:
        return {self._live.nodes[answer.id]: answer._carried for answer in self.question.marked if answer._carried}

    @cached_property
    def _carried(self) -> Earlier | None:
        """This answer as later parts can use it."""
        own = self.own
        if own.value is None or not self.part.kind.possible(own.value):
            return None
        reached = own.share == 1 or (own.status is Status.IMPRECISE and not self.rests_on_unchecked)
        unrounded = own.expected if reached else own.value if self.unrounded is None else self.unrounded
        followed = own.status is Status.FOLLOW_THROUGH and not own.mistake
        return Earlier(own.value, unrounded, own.status is Status.CORRECT, followed)

    def _rests_on(self, sources: Iterable[Node]) -> bool:
        ancestors = self._live.ancestors(self._node)
        return any(source.bit & ancestors for source in sources)

    def _routes(self, earlier: Mapping[Node, Earlier], mistakes: Sequence[Mistake] = ()) -> Iterator[Route]:
        return routes(self._live, self._node, earlier, self.part.accuracy.precision, mistakes)


def _is_imprecise(fit: Fit) -> bool:
    return fit.match.coarse and fit.match.share <= Fraction(1, 2)


def _worth(fit: Fit) -> Fraction:
    return Fraction(1, 2) if _is_imprecise(fit) else fit.match.share
