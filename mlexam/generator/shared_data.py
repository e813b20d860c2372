"""Deal the questions that share a data set together, so that the data is fair in every one of them."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from mlexam.core.dealer import MAX_ATTEMPTS, Dealer, Unfair
from mlexam.core.problem import Problem
from mlexam.core.rng import Rng
from mlexam.errors import MlexamError
from mlexam.frozen.model import Question


class SharedData:
    """`members` are a question, and then those that take its data, directly or through one another."""

    def __init__(self, members: Sequence[tuple[Question, Dealer]]) -> None:
        self._members = members
        self.deal = lru_cache(1)(self._deal)

    def _deal(self, seed: str, variant: str) -> dict[str, Problem]:
        """By the id of each question."""
        (first, dealer), *later = self._members
        draws, failures = dealer.draws(Rng(seed, variant, first.id)), Counter[str]()
        for attempt in range(MAX_ATTEMPTS):
            problems = {first.id: next(draws)}
            try:
                for question, dealer in later:
                    assert question.data_from
                    earlier = problems[question.data_from.id].given
                    problems[question.id] = dealer.deal_on(earlier, Rng(seed, variant, question.id, attempt))
            except Unfair as condition:
                failures[f"question {question.number}: {condition}"] += 1
            else:
                return problems
        unmet = "; ".join(f"{reason} (failed {count} times)" for reason, count in failures.most_common(3))
        raise MlexamError(
            f"no data of question {first.number} is fair in all the questions that use it. These conditions could not "
            f"be met: {unmet}. Loosen them, or give one of the questions its own data."
        )
