"""Deal fair variants of one question, all of the same shape."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from mlexam.core.exact import UNDEFINED
from mlexam.core.fairness import costs_marks, mistakes_reaching, vanishing_keys
from mlexam.core.parts import Demands, Part
from mlexam.core.problem import Problem
from mlexam.core.rng import Rng
from mlexam.core.steps import Mistake
from mlexam.core.template import Template
from mlexam.core.wording.writer import check_wording
from mlexam.errors import IllPosed, MlexamError

MAX_ATTEMPTS = 2000
TRIAL_DRAWS = 40


class Unfair(Exception):
    """Raised by a draw function to start again. The message is the condition that was not met."""


class Dealer:
    """Deals `given` if there is one, and otherwise draws with `options`.

    `sample` and `parts` come from a trial that ignores the exam's seed, so they tell nothing about any paper.
    To add to papers that were made, pass one of their problems as `like`: it is then the sample.
    """

    def __init__(
        self,
        template: Template,
        options: Mapping[str, Any] | None = None,
        demands: Demands | None = None,
        given: Mapping[str, Any] | None = None,
        like: Problem | None = None,
    ) -> None:
        check_wording(template)
        self.template = template
        self.demands = demands or Demands()
        self.fixed = given is not None
        self.rejections: Counter[str] = Counter()
        self.options = template.read_options(options or {})
        self.parts: tuple[Part, ...] = ()
        self._guarded: list[Mistake] = []
        self._vanishing: set[str] = set()
        if given is not None:
            self.sample = Problem(template, template.given.from_data(given))
            self.demands = self.demands.significant_for(vanishing_keys(self.sample, self.demands.parts(self.sample)))
            self.parts = self.demands.parts(self.sample)
        elif template.drawer is None:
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
        return self.sample if self.fixed else next(self._fair_draws(Rng(*seed)))

    @property
    def unguarded(self) -> list[Mistake]:
        """The mistakes that may earn full marks on what is dealt."""
        return [mistake for mistake in self.template.mistakes.values() if mistake not in self._guarded]

    def _run_trial(self, like: Problem | None) -> None:
        """Fix the shape, and stop guarding mistakes that the asked parts cannot show, such as FP for FN in F1."""
        draws = self._fair_draws(Rng("trial"))
        self.sample = like or next(draws)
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

    def _fair_draws(self, rng: Rng) -> Iterator[Problem]:
        assert self.template.drawer is not None
        failures: Counter[str] = Counter()
        while failures.total() < MAX_ATTEMPTS:
            try:
                problem = Problem(self.template, self.template.drawer(rng, **self.options))
                self._examine(problem)
            except (Unfair, IllPosed) as rejection:
                reason = str(rejection) if isinstance(rejection, Unfair) else f"the problem is well posed ({rejection})"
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

    def _examine(self, problem: Problem) -> None:
        for condition, rule in self.template.conditions.items():
            if not problem.call(rule, {}):
                raise Unfair(condition)
        if self.parts and not self._has_the_shape(problem):
            raise Unfair("every student has the same parts")
        parts = self.parts or self.demands.parts(problem)
        for part in parts:
            if problem.key(problem.nodes[part.id]) is UNDEFINED:
                raise Unfair(f"'{part.id}' is defined")
        if vanishing := list(vanishing_keys(problem, parts)):
            self._vanishing.update(vanishing)
            raise Unfair(f"'{vanishing[0]}' can be told from 0 at the precision and tolerance asked")
        for mistake, asked in mistakes_reaching(problem, parts, self._guarded):
            if not costs_marks(mistake, asked):
                raise Unfair(f"an answer changes visibly through {mistake.name}")

    def _has_the_shape(self, problem: Problem) -> bool:
        if any(part.id not in problem.nodes for part in self.parts):
            return False
        shape = [(node.id, problem.answer_kind(node)) for node in self.demands.nodes(problem)]
        return shape == [(part.id, part.kind) for part in self.parts]
