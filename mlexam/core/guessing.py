"""Ways to pick an option without doing the calculation. The dealer guards against them, and `check` measures them."""

from collections.abc import Sequence
from functools import lru_cache
from math import dist
from statistics import fmean
from typing import Any

from mlexam.core.accuracy import Precision, round_half_up
from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds.values import leaves
from mlexam.core.options import floats

LARGEST_DENOMINATOR = 12
"""A student sees that 0.667 is 2/3, but not that 0.706 is 12/17."""


def guesses(options: Sequence[Any], precision: Precision) -> dict[str, list[int]]:
    """For each strategy, the places of the options between which it leaves the guesser."""
    numbers, digits, fractions = zip(*(_looks(option, precision) for option in options), strict=True)
    middle = [fmean(entries) for entries in zip(*numbers, strict=False)]
    away = [float(f"{dist(option, middle):.9g}") for option in numbers]
    by_size = sorted(range(len(options)), key=numbers.__getitem__)
    ranks = ["the smallest", *(f"number {rank} by size" for rank in range(2, len(options))), "the largest"]
    return {name: [place] for name, place in zip(ranks, by_size, strict=True)} | {
        "the nearest to the mean": _places(away, min(away)),
        "the farthest from the mean": _places(away, max(away)),
        "the fewest digits": _places(digits, min(digits)),
        "the most digits": _places(digits, max(digits)),
        "the simplest fraction": _places(fractions, min(fractions)),
    }


def chances(options: Sequence[Any], precision: Precision, key: int = 0) -> dict[str, float]:
    """The chance that each strategy picks the option at the place `key`."""
    return {name: (key in places) / len(places) for name, places in guesses(options, precision).items()}


def best_strategy(results: Sequence[dict[str, float]]) -> tuple[str, float]:
    """The strategy with the best mean chance, and that mean."""
    means = {name: fmean(result[name] for result in results) for name in results[0]}
    return max(means.items(), key=lambda pair: pair[1])


def _places(scores: Sequence[float], best: float) -> list[int]:
    return [place for place, score in enumerate(scores) if score == best]


@lru_cache(maxsize=4096)
def _looks(option: Any, precision: Precision) -> tuple[tuple[float, ...], int, int]:
    """Its numbers as they are printed, their digits without zeros at either end, and their denominators."""
    numbers = [precision.round(number) for number in leaves(option) if number is not UNDEFINED]
    digits = sum(len(precision.text(number).replace(".", "").strip("-0")) for number in numbers)
    denominators = 0
    for number in numbers:
        simple = approximate(number).limit_denominator(LARGEST_DENOMINATOR)
        is_simple = round_half_up(simple, precision.places(number)) == number
        denominators += simple.denominator if is_simple else LARGEST_DENOMINATOR + 1
    return floats(option), digits, denominators
