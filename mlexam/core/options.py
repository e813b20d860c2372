"""Calculations that are asked as multiple choice. The answer is a letter, and each paper has its own options."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

from mlexam.core.exact import UNDEFINED, approximate
from mlexam.core.kinds import Choice, Reading
from mlexam.core.kinds.values import leaves
from mlexam.core.parts import Part
from mlexam.core.problem import Problem

_FAR_AWAY = Fraction(10**100)


def with_choices(part: Part, count: int) -> Part:
    """`part`, whose kind is `arithmetic`, answered with one of `count` letters."""
    return replace(part, kind=Choice(tuple(ascii_uppercase[:count])), calculation=part.kind)


def as_calculation(part: Part) -> Part:
    """`part` as it is without choices."""
    return replace(part, kind=part.calculation, calculation=None) if part.calculation else part


def offering(problem: Problem, options: Mapping[str, tuple[Any, ...]]) -> Problem:
    """A copy, since papers with the same data may have different options."""
    offered = copy(problem)
    offered.options = options
    return offered


def key_of(problem: Problem, part: Part) -> Any:
    """What a student should answer. None if the key has changed since the options were printed, and is not there."""
    key = problem.key(problem.nodes[part.id])
    if part.calculation is None:
        return key
    letter = letter_of(problem, part, key)
    is_offered = part.calculation.compare(Reading(value_of(problem, part, letter)), key, part.accuracy).right
    return letter if is_offered else None


def value_of(problem: Problem, part: Part, answer: Any) -> Any:
    """The option behind a letter. Any other part's answer is its own value."""
    return problem.options[part.id][part.kind.alternatives.index(answer)] if part.calculation else answer


def letter_of(problem: Problem, part: Part, value: Any) -> Any:
    """The letter of the option that is closest to `value`. Any other part's value is its own answer."""
    if part.calculation is None:
        return value
    options = problem.options[part.id]
    return part.kind.alternatives[options.index(closest(options, value))]


def closest(options: Sequence[Any], value: Any) -> Any:
    return min(options, key=lambda option: distance(option, value))


def distance(first: Any, second: Any) -> float:
    return sum(abs(a - b) for a, b in zip(floats(first), floats(second), strict=False))


@lru_cache(maxsize=4096)
def floats(value: Any) -> tuple[float, ...]:
    numbers = (_FAR_AWAY if number is UNDEFINED else approximate(number) for number in leaves(value))
    return tuple(float(max(-_FAR_AWAY, min(_FAR_AWAY, number))) for number in numbers)
