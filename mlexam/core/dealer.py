"""Deal fair variants of one question, all of the same shape."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, repeat, tee
from typing import Any

from mlexam.core.exact import UNDEFINED
from mlexam.core.fairness import costs_marks, mistakes_reaching, vanishing_keys
from mlexam.core.given import Given
from mlexam.core.kinds.entries import is_within
from mlexam.core.kinds.values import leaves
from mlexam.core.parts import Demands, Part
from mlexam.core.problem import Problem
from mlexam.core.rng import Rng
from mlexam.core.shared_data import inherited
from mlexam.core.steps import Mistake, Node
from mlexam.core.template import Template
from mlexam.core.wording.writer import check_wording
from mlexam.errors import IllPosed, MlexamError

MAX_ATTEMPTS = 2000
TRIAL_DRAWS = 40
DRAWS_FOR_WHOLE_NUMBERS = 20
ATTEMPTS_ON_SHARED_DATA = 20


class Unfair(Exception):
    """Raised by a draw function to start again. The message is the condition that was not met."""


class Dealer:
    """Deals `given` if there is one, and otherwise draws with `options`.

    With the dealer of an `earlier` question, the data is that question's, and `given` has what it lacks.

    `sample` and `parts` come from a trial that ignores the exam's seed, so they tell nothing about any paper.
    To add to papers that were made, pass one of their problems as `like`: it is then the sample. With `only_like`,
    it is all that is dealt.
    """

    def __init__(
        self,
        template: Template,
        options: Mapping[str, Any] | None = None,
        demands: Demands | None = None,
        given: Mapping[str, Any] | None = None,
        like: Problem | None = None,
        earlier: "Dealer | None" = None,
        only_like: bool = False,
    ) -> None:
        check_wording(template)
        self.template = template
        self.demands = demands or Demands()
        self._given, self._earlier = given, earlier
        self.stated: bool = earlier.stated if earlier else given is not None or only_like
        """Whether the data is the lecturer's own, apart from what the steps of an exam file draw."""
        self.fixed: bool = only_like or ((earlier.fixed if earlier else self.stated) and not template.complete)
        self.rejections: Counter[str] = Counter()
        self.options = template.read_options(options or {})
        self.parts: tuple[Part, ...] = ()
        self._guarded: list[Mistake] = []
        self._vanishing: set[str] = set()
        if self.fixed:
            self.sample: Problem = like or self._problem(Rng(), earlier.sample.given if earlier else None)
            self.demands = self.demands.significant_for(vanishing_keys(self.sample, self.demands.parts(self.sample)))
            self.parts = self.demands.parts(self.sample)
        elif template.drawer is None and given is None and earlier is None:
            raise MlexamError(f"{template.id} cannot draw its own data: set 'given'.")
        else:
            try:
                self._run_trial(like)
            except MlexamError:
                if not self._vanishing:
                    raise
                self.demands, self.parts = self.demands.significant_for(self._vanishing), ()
                self._run_trial(like)

    def deal(self, *seed: str | int) -> Problem:
        """The variant for `seed`. Raises MlexamError, naming the condition, when no fair draw can be found."""
        return next(self.draws(Rng(*seed)))

    def draws(self, rng: Rng) -> Iterator[Problem]:
        return repeat(self.sample) if self.fixed else self._fair_draws(rng)

    def deal_on(self, earlier: Given, rng: Rng) -> Problem:
        """The variant that goes with the data of the earlier question. Raises Unfair if that data does not suit."""
        if self.fixed:
            return self.sample
        for _ in range(ATTEMPTS_ON_SHARED_DATA if self.template.complete else 1):
            try:
                return self._examined(self._problem(rng, earlier))
            except (Unfair, IllPosed) as rejection:
                reason = _reason(rejection)
        raise Unfair(reason)

    @property
    def unguarded(self) -> list[Mistake]:
        """The mistakes that may earn full marks on what is dealt."""
        return [mistake for mistake in self.template.mistakes.values() if mistake not in self._guarded]

    def _run_trial(self, like: Problem | None) -> None:
        """Fix the shape, and stop guarding mistakes that the asked parts cannot show, such as FP for FN in F1."""
        draws = self._fair_draws(Rng("trial"))
        self.sample = like or next(draws)
        self.parts = self.demands.parts(self.sample)
        draws, again = tee(draws)
        if not (self.stated or like):
            self.demands = self.demands.whole_for(self._always_whole(again))
            self.parts = self.demands.parts(self.sample)
        mistakes = [mistake for mistake in self.template.mistakes.values() if mistake.guarded]
        shown: set[Mistake] = set()
        hidden: set[Mistake] = set()
        for problem in islice(draws, TRIAL_DRAWS):
            for mistake, asked in mistakes_reaching(problem, self.parts, [m for m in mistakes if m not in shown]):
                (shown if costs_marks(mistake, asked) else hidden).add(mistake)
            if hidden <= shown:
                break
        self._guarded = [mistake for mistake in mistakes if mistake in shown or mistake not in hidden]
        self.rejections.clear()

    def _always_whole(self, draws: Iterator[Problem]) -> list[Node]:
        """The parts whose keys are whole in a trial. Later draws must keep to that."""
        nodes = self.sample.nodes
        keys = {
            part.id: {self.sample.key(nodes[part.id])}
            for part in self.parts
            if part.kind.numeric and part.kind.arithmetic and self.demands.may_be_whole(nodes[part.id])
            if _is_whole(self.sample, part.id)
        }
        for _ in range(DRAWS_FOR_WHOLE_NUMBERS):
            if keys:
                drawn = next(draws)
                keys = {id: seen | {drawn.key(drawn.nodes[id])} for id, seen in keys.items() if _is_whole(drawn, id)}
        # If the key never changes, the request may give it away: a probability that is whole is 0 or 1.
        return [nodes[id] for id, seen in keys.items() if len(seen) > 1]

    def _fair_draws(self, rng: Rng) -> Iterator[Problem]:
        earlier = self._earlier.draws(rng) if self._earlier else None
        failures: Counter[str] = Counter()
        while failures.total() < MAX_ATTEMPTS:
            try:
                problem = self._examined(self._problem(rng, next(earlier).given if earlier else None))
            except (Unfair, IllPosed) as rejection:
                reason = _reason(rejection)
                failures[reason] += 1
                self.rejections[reason] += 1
            else:
                failures.clear()
                yield problem
        unmet = "; ".join(f"{reason} (failed {count} times)" for reason, count in failures.most_common(3))
        raise MlexamError(
            f"no fair draw of {self.template.id} in {MAX_ATTEMPTS} attempts. These conditions could not be met: "
            f"{unmet}. Change the options, ask for more digits or a tighter tolerance, or fix the data with 'given'."
        )

    def _problem(self, rng: Rng, earlier: Given | None) -> Problem:
        template = self.template
        if earlier is not None:
            given = inherited(template.stated_data, earlier, self._given or {})
        elif self._given is not None:
            given = template.stated_data.from_data(self._given)
        else:
            assert template.drawer is not None
            given = template.drawer(rng, **self.options)
        return Problem(template, template.complete(rng, given) if template.complete else given)

    def _examined(self, problem: Problem) -> Problem:
        # A family's conditions choose among its draws, so they cannot refuse a lecturer's own data.
        waived = (self.template.base or self.template).conditions if self.stated else {}
        for condition, rule in self.template.conditions.items():
            if condition not in waived and not problem.call(rule, {}):
                raise Unfair(condition)
        if self.parts and not self._has_the_shape(problem):
            raise Unfair("every student has the same parts")
        parts = self.parts or self.demands.parts(problem)
        for part in parts:
            if problem.key(problem.nodes[part.id]) is UNDEFINED and not self.stated:
                raise Unfair(f"'{part.id}' is defined")
            if part.accuracy.precision.whole and not _is_whole(problem, part.id):
                raise Unfair(f"'{part.id}' is a whole number, as in nearly every draw")
        if vanishing := list(vanishing_keys(problem, parts)):
            self._vanishing.update(vanishing)
            raise Unfair(f"'{vanishing[0]}' can be told from 0 at the precision and tolerance asked")
        for mistake, asked in mistakes_reaching(problem, parts, self._guarded):
            if not costs_marks(mistake, asked):
                raise Unfair(f"an answer changes visibly through {mistake.name}")
        return problem

    def _has_the_shape(self, problem: Problem) -> bool:
        if any(part.id not in problem.nodes for part in self.parts):
            return False
        shape = [(node.id, problem.answer_kind(node)) for node in self.demands.nodes(problem)]
        return shape == [(part.id, part.kind) for part in self.parts]


def _is_whole(problem: Problem, part_id: str) -> bool:
    return all(is_within(number, whole=True) for number in leaves(problem.key(problem.nodes[part_id])))


def _reason(rejection: Unfair | IllPosed) -> str:
    return str(rejection) if isinstance(rejection, Unfair) else f"the problem is well posed ({rejection})"
