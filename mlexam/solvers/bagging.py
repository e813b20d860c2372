"""Out-of-bag rows and majority votes. Rows count from 1."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from mlexam.core.exact import highest


def out_of_bag(sample: Collection[int], size: int) -> list[int]:
    return sorted(set(range(1, size + 1)).difference(sample))


def ballots(row: int, left_out: Iterable[Collection[int]], predictions: Sequence[Sequence[str]]) -> dict[int, str]:
    """What each model that never drew `row` predicts for it, by model number."""
    models = enumerate(zip(left_out, predictions, strict=True), 1)
    return {model: predicted[row - 1] for model, (rows, predicted) in models if row in rows}


def majority(votes: Iterable[str], subject: str) -> str:
    return highest(Counter(votes), tie=f"the vote on {subject} is tied")
