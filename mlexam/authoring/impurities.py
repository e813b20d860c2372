"""The working and the mistakes that families on entropy and Gini impurity share."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

from mlexam.authoring import Exact, Form, Mistake, Step, Tex, ln, real, terms, tex

__all__ = ["ENTROPY_FOR_GINI", "GINI_FOR_ENTROPY", "add_wrong_logarithms", "entropy_sum", "gini_sum", "weighted_sum"]

NATURAL_LOGARITHM = Mistake("natural_logarithm", "taking natural logarithms instead of base 2")
COMMON_LOGARITHM = Mistake("common_logarithm", "taking base-10 logarithms instead of base 2")
GINI_FOR_ENTROPY = Mistake("gini_for_entropy", "using the Gini impurity instead of the entropy", guarded=False)
ENTROPY_FOR_GINI = Mistake("entropy_for_gini", "using the entropy instead of the Gini impurity", guarded=False)


def entropy_sum(counts: Sequence[int]) -> Tex:
    present, size = [count for count in counts if count], sum(counts)
    return tex("-@", terms(r"\frac{@}{@} \log_2 \frac{@}{@}", present, size, present, size, between=" - "))


def gini_sum(counts: Sequence[int]) -> Tex:
    return tex("1 - @", terms(r"\left(\frac{@}{@}\right)^2", counts, sum(counts), between=" - "))


def weighted_sum(values: Iterable[Exact], sizes: Sequence[int], between: str = " + ") -> Tex:
    return terms(r"\frac{@}{@} \cdot @", sizes, sum(sizes), values, between=between)


def add_wrong_logarithms(*steps: Step, when: Form | Callable[..., bool] | None = None) -> None:
    """Declare the wrong bases on steps that are entropies in bits, or lists of them."""
    for step in steps:
        step.mistake(NATURAL_LOGARITHM, when)(_scaled(step, ln(2)))
        step.mistake(COMMON_LOGARITHM, when)(_scaled(step, ln(2) / ln(10)))


def _scaled(step: Step, factor: Exact) -> Callable[..., Any]:
    def scale(bits: Any) -> Any:
        return tuple(map(scale, bits)) if isinstance(bits, tuple) else real(bits) * factor

    @wraps(step.rule.function)
    def in_other_units(*inputs: Any) -> Any:
        return scale(step.rule.function(*inputs))

    return in_other_units
