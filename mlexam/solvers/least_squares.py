"""The least-squares line through points."""

from collections.abc import Sequence

from mlexam.core.exact import Exact, total


def cross_sum(
    first: Sequence[Exact], second: Sequence[Exact], about_first: Exact = 0, about_second: Exact = 0
) -> Exact:
    """The sum of products of deviations, not divided by n."""
    return total((a - about_first) * (b - about_second) for a, b in zip(first, second, strict=True))
