"""The scores and labels behind an ROC curve, and how they are drawn."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Given,
    Num,
    Nums,
    Rng,
    Unfair,
    compare,
    exact,
    require,
)
from mlexam.solvers import roc as solver
from mlexam.solvers.roc import Cut

Story = Literal["plain", "spam", "screening", "fraud"]
STORIES: dict[Story, str] = {
    "plain": "A classifier gives these scores to a test set. Label 1 is positive and label 0 is negative.",
    "spam": "A spam filter gives these scores to some emails. Label 1 (positive) is spam and label 0 is not.",
    "screening": "A screening test gives these scores to some patients. Label 1 (positive) is ill and label 0 is well.",
    "fraud": "A model gives these scores to some payments. Label 1 (positive) is fraud and label 0 is not.",
}


class Scores(Given):
    scores: Nums
    labels: tuple[Annotated[int, Field(ge=0, le=1)], ...]
    threshold: Num | None = None
    story: Story = "plain"

    def check(self) -> None:
        counts = f"there are {len(self.scores)} scores and {len(self.labels)} labels"
        require(len(self.scores) == len(self.labels), f"{counts}: they must pair up")
        require(set(self.labels) == {0, 1}, "an ROC curve needs both classes: a label 1 and a label 0")

    @property
    def setting(self) -> str:
        return STORIES[self.story]

    @property
    def cuts(self) -> tuple[Cut, ...]:
        return solver.sweep(self.scores, self.labels)

    def reaching(self, label: int, strictly: bool = False) -> int:
        """How many examples with `label` have a score that reaches the threshold."""
        scores = (score for score, own in zip(self.scores, self.labels, strict=True) if own == label)
        return sum(compare(score, self.threshold) >= strictly for score in scores)


def draw(rng: Rng, size: Annotated[int, Field(ge=10, le=14)] = 10, ties: bool = True, story: Story = "plain") -> Scores:
    positives = size // 2 + rng.integer(size % 2 - 1, 1)
    # Positives tend to rank higher, as they do for any classifier worth a curve.
    merit = [(rng.integer(0, 99) + 20 * label, label) for label in [1] * positives + [0] * (size - positives)]
    labels = [label for _, label in sorted(merit, reverse=True)]
    wins = sum(labels[rank:].count(0) for rank in range(size) if labels[rank])
    if not 0.58 <= wins / (positives * (size - positives)) <= 0.92:
        raise Unfair("the classifier beats chance but is far from perfect")
    scores = sorted(rng.sample(range(5, 100, 5), size), reverse=True)
    if ties:
        second = rng.choice([rank for rank in range(1, size) if labels[rank] != labels[rank - 1]])
        scores[second] = scores[second - 1]
    threshold = rng.choice(scores[2:-2])
    called = sum(score >= threshold for score in scores)
    if len(set(labels[:called])) < 2 or len(set(labels[called:])) < 2:
        raise Unfair("neither rate at the threshold is 0 or 1")
    order = rng.shuffled(range(size))
    return Scores(
        scores=tuple(exact(scores[rank]) / 100 for rank in order),
        labels=tuple(labels[rank] for rank in order),
        threshold=exact(threshold) / 100,
        story=story,
    )
