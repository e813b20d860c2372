"""What the marking rules look at: a student's answers to one question, and how well each fits the working."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.kinds import Comparison, Reading
from mlexam.core.kinds.entries import is_within
from mlexam.core.kinds.remarks import AnswerReader
from mlexam.core.kinds.values import leaves
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.routes import (
    Earlier,
    Route,
    further_routes,
    is_zero,
    nearest_to,
    needs_no_work,
    removes_work,
    rightly_stays,
    routes,
    unanswered_working,
)
from mlexam.core.steps import Mistake, Node, Rule
from mlexam.core.typed import is_blank
from mlexam.errors import Unreadable
from mlexam.grader.marking.shared_errors import ErrorSearch, Explanation
from mlexam.grader.marking.verdict import Reason, Status, Verdict

MarkingRule = Callable[["StudentAnswer"], Verdict | None]
FinalRule = Callable[["StudentAnswer", Verdict], Verdict | None]

MAX_LOSSES = 3
"""After more wrong answers than this in a question, no new shared error is looked for."""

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
        self.search = ErrorSearch()

    @cached_property
    def problem(self) -> Problem | None:
        return self._load()

    @property
    def charged(self) -> dict[Mistake, str]:
        """The mistakes that have cost marks so far, each with the part where it did. Several may fit one answer."""
        return {mistake: answer.id for answer in self.marked for mistake in answer.mistaken}

    @property
    def losses(self) -> list["StudentAnswer"]:
        """The answers so far that were read, and lost marks for an error of their own."""
        losing = (Status.WRONG, Status.PARTIAL, Status.IMPRECISE)
        return [answer for answer in self.marked if answer.own.status in losing and answer.own.value is not None]

    @cached_property
    def is_one_number(self) -> bool:
        """Whether several calculated answers have the same number throughout. Two large ones may be honest."""
        values = []
        for answer in self.answers.values():
            if answer.part.kind.is_quantity and not is_blank(answer.typed):
                with suppress(Unreadable):
                    values.append(answer.reading.value)
        numbers = leaves(values)
        if len(values) < 2 or len(set(numbers)) > 1 or not is_number(numbers[0]):
            return False
        return len(numbers) > 2 or is_within(numbers[0], -1, 1)

    def verdicts(self, final_rules: Sequence[FinalRule]) -> dict[str, Verdict]:
        verdicts = {id: self._verdict(answer) for id, answer in self.answers.items()}
        for rule, answer in product(final_rules, self.marked):
            if verdict := rule(answer, verdicts[answer.id]):
                verdicts[answer.id] = replace(verdict, rule=rule.__name__)
        return verdicts

    def close(self) -> None:
        """Each answer points back here, which would keep the whole problem alive until the collector runs."""
        for answer in self.marked:
            vars(answer).clear()
        vars(self).clear()

    def _verdict(self, answer: "StudentAnswer") -> Verdict:
        if answer not in self.marked:
            for earlier in answer.part.needs:
                self._verdict(self.answers[earlier])
            answer.by_later_rules()
            self.marked.append(answer)
        return answer.by_later_rules()


class StudentAnswer:
    """One answer. `tried` are the routes that rules have held it against, and `mistaken` the mistakes that give it."""

    own: Verdict
    """The verdict before any rule overruled it. Later parts carry on from this one."""

    def __init__(
        self, question: AnsweredQuestion, part: Part, typed: str, key: Any, rules: Iterator[MarkingRule]
    ) -> None:
        self.question, self.part, self.typed, self.key = question, part, typed, key
        self.id, self.circumstances = part.id, question.circumstances
        self.tried: list[Fit] = []
        self.mistaken: dict[Mistake, Any] = {}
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
        right = {source: answer for source, answer in self.earlier.items() if answer.right}
        return chain(self._routes(right), further_routes(self.live, self.node, right, self.part.accuracy.precision))

    def further_routes(self) -> Iterable[Route]:
        if not self.problem or all(answer.right for answer in self.earlier.values()):
            return ()
        return further_routes(self.live, self.node, self.earlier, self.part.accuracy.precision)

    @property
    def is_possible(self) -> bool:
        return not self.problem or self.live.is_possible(self.node, self.reading.value)

    def routes_from_all_answers(self) -> Iterable[Route]:
        """None unless this part rests on a wrong answer."""
        if not (self.problem and self._rests_on(source for source, a in self.earlier.items() if not a.right)):
            return ()
        return self._routes(self.earlier)

    def routes_from_unwritten_digits(self) -> Iterator[Route]:
        """A wrong answer is rounded on the paper, but the calculator may have kept more of it."""
        kind, precision = self.part.kind, self.part.accuracy.precision
        if kind.numeric and (plain := next(iter(self.routes_from_all_answers()), None)):
            answers = {source: self.question.answers[source.id] for source in plain.carried}
            rounded = {source: each.part.accuracy.precision for source, each in answers.items() if each._is_rounded}
            route = nearest_to(self.reading.value, self.live, self.node, plain, rounded)
            # The unwritten digits take the place of the tolerance.
            fits = route is not plain and kind.rounded(route.value, precision) == kind.rounded(
                self.reading.value, precision
            )
            if fits and not self._is_trivial(plain):
                yield route

    def routes_by(self, rules: Mapping[Node, Rule]) -> Iterator[Route]:
        return routes(self.live, self.node, self.earlier, self.part.accuracy.precision, rules=rules)

    def routes_with(self, mistakes: Sequence[Mistake]) -> Iterator[Route]:
        # The mistake may run through all the working. A choice, though, has to fit the student's own numbers.
        if self.part.kind.is_quantity:
            yield from self._routes({}, mistakes)
        if not self.part.kind.is_quantity or self._rests_on(self.earlier):
            yield from self._routes(self.earlier, mistakes)

    def possible_mistakes(self) -> list[Mistake]:
        """Those declared on this part and on what it rests on, nearest first."""
        problem = self.problem
        return [each for each in problem.mistakes_behind(self.node) if problem.wrong_rules(each)] if problem else []

    def first_fit(self, status: Status, ways: Iterable[Route], mistake: Mistake | None = None) -> Fit | None:
        """The first of `ways` that gives this answer by real work."""
        for route in ways:
            match = self.along(route)
            # A repeated mistake may well repeat an input, as when a score is reported as the posterior.
            trivial = bool(match.share or match.coarse) and (
                is_zero(route.value) if mistake and not route.carried else self._is_trivial(route)
            )
            self.tried.append(fit := Fit(status, route, match, mistake, trivial))
            if match.right and not trivial:
                return fit
        return None

    def is_copied(self, route: Route) -> bool:
        return needs_no_work(self.live, self.node, route)

    def rightly_stays(self, route: Route) -> bool:
        slips = self._slips_in(route)
        stays = self.part.kind.numeric and rightly_stays(route, slips.values())
        return stays and not removes_work(self.live, self.node, slips)

    @cached_property
    def shared_error(self) -> Explanation | None:
        """One error that gives both this answer and one that has lost marks."""
        losses = [other for other in self.question.losses if other.problem and other.own.status is not Status.IMPRECISE]
        if not (self.problem and losses) or self.question.is_one_number or not self.is_possible:
            return None
        return self.question.search.explain(self, losses if len(losses) <= MAX_LOSSES else ())

    @cached_property
    def short_rounding(self) -> Fit | None:
        """The key or the route tried of which this answer is a right rounding, but too short a one."""
        if (closest := self.closest()).match.coarse:
            return closest
        # A single digit earns nothing in itself, but it shows the same habit.
        kind, asked = self.part.kind, self.part.accuracy.precision
        written = zip(leaves(self.reading.value), self.reading.places, strict=False) if kind.numeric else ()
        is_short = [at is not None and at < asked.places(approximate(n)) for n, at in written if n is not UNDEFINED]
        if not (is_short and all(is_short)) or is_zero(self.reading.value):
            return None
        shorter = [replace(asked, digits=digits) for digits in range(1, asked.digits)]
        fits = (fit for fit in self._honest_fits() if fit.route.value is not UNDEFINED)
        rounds = (fit for fit in fits for to in shorter if kind.rounded(fit.route.value, to) == self.reading.value)
        return next(rounds, None)

    def closest(self) -> Fit:
        """The key or the route tried that is worth most, with the status that it earns short of full marks."""
        best = max(self._honest_fits(), key=_worth)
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
    def live(self) -> Problem:
        assert self.problem is not None
        return self.problem

    @cached_property
    def node(self) -> Node:
        return self.live.nodes[self.id]

    @cached_property
    def earlier(self) -> dict[Node, Earlier]:
        return {self.live.nodes[answer.id]: answer._carried for answer in self.question.marked if answer._carried}

    @cached_property
    def working(self) -> list[Node]:
        """This step, and those behind it for which the student has given no value."""
        return unanswered_working(self.live, self.node, self.earlier)

    @property
    def _is_rounded(self) -> bool:
        """Whether this answer may have had more digits: it uses the last place asked, or its key goes on beyond it."""
        kind, asked = self.part.kind, self.part.accuracy.precision
        shorter = replace(asked, digits=max(asked.digits - 1, int(asked.significant)))
        value = self.own.value
        return kind.numeric and (kind.rounded(value, shorter) != value or kind.rounded(self.key, asked) != self.key)

    @property
    def _without_credit(self) -> list["StudentAnswer"]:
        return [other for other in self.question.marked if other.own.value is not None and other.own.share < 1]

    def _honest_fits(self) -> list[Fit]:
        key = Fit(Status.CORRECT, Route(self.key, {}, {}, False), self.against(self.key))
        return [key, *(fit for fit in self.tried if not fit.trivial)]

    def _slips_in(self, route: Route) -> dict[Node, Any]:
        return {other.node: other.own.value for other in self._without_credit if other.node in route.carried}

    def _is_trivial(self, route: Route) -> bool:
        """Whether the student's errors leave no work in `route`."""
        slips = self._slips_in(route)
        if self.is_copied(route) or (self.part.kind.is_quantity and removes_work(self.live, self.node, slips)):
            return True
        # Where nothing has moved, the next step gives an earlier result again.
        stood_still = any(other.own.rule == "no_work_left" and other.node in slips for other in self._without_credit)
        return stood_still and any(other.own.value == self.reading.value for other in self.question.marked)

    @cached_property
    def _carried(self) -> Earlier | None:
        """This answer as later parts can use it."""
        own = self.own
        if own.value is None or not self.part.kind.possible(own.value):
            return None
        reached = own.share == 1 or (own.status is Status.IMPRECISE and not self.rests_on_unchecked)
        unrounded = own.expected if reached else next(iter(self.mistaken.values()), own.value)
        followed = own.status is Status.FOLLOW_THROUGH and not own.charged_in
        return Earlier(own.value, unrounded, own.status is Status.CORRECT, followed)

    def _rests_on(self, sources: Iterable[Node]) -> bool:
        ancestors = self.live.ancestors(self.node)
        return any(source.bit & ancestors for source in sources)

    def _routes(self, earlier: Mapping[Node, Earlier], mistakes: Sequence[Mistake] = ()) -> Iterator[Route]:
        return routes(self.live, self.node, earlier, self.part.accuracy.precision, mistakes)


def _is_imprecise(fit: Fit) -> bool:
    return fit.match.coarse and fit.match.share <= Fraction(1, 2)


def _worth(fit: Fit) -> Fraction:
    return Fraction(1, 2) if _is_imprecise(fit) else fit.match.share
