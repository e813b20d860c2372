"""Find scripts whose wrong answers fit another paper's key. A match is a lead for a person, never a verdict."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from mlexam.core.accuracy import unit
from mlexam.core.exact import UNDEFINED, approximate, is_number
from mlexam.core.kinds import Reading
from mlexam.core.parts import Part
from mlexam.grader.marking.verdict import Verdict
from mlexam.grader.scheme import QuestionScheme, Scheme

FALSE_LEADS_PER_CLASS = 0.02
# A question fits another key when this share of the answers that tell the two keys apart are the other's.
FITTING_SHARE = 2 / 3
# The parts of one question hang together, so their coincidences cannot be multiplied without end.
LEAST_CHANCE = 1e-5
# A small class says little about how common a value is: it counts as if this many more papers had been seen.
PRIOR_PAPERS = 20
PRIOR_CHANCE = 0.02


@dataclass(frozen=True, slots=True)
class Lead:
    """`chance` estimates how often an honest script would fit some other paper this well."""

    paper: str
    chance: float


@dataclass(frozen=True, slots=True)
class Missed:
    """The answers to one question that are not the student's own key, by part id, and the parts that are."""

    question: int
    variant: str
    values: Mapping[str, Any]
    own: tuple[str, ...]
    diagnosed: bool


def missed_answers(
    position: int, variant: str, keys: Mapping[str, Any], verdicts: Mapping[str, Verdict]
) -> Missed | None:
    """None unless most of the question misses the key, as a copied one does."""
    read = {part: verdict for part, verdict in verdicts.items() if verdict.value is not None}
    own = tuple(part for part, verdict in read.items() if verdict.share == 1 and verdict.expected is keys[part])
    values = {part: verdict.value for part, verdict in read.items() if part not in own}
    if not values or 2 * len(values) < len(own):
        return None
    return Missed(position, variant, values, own, any(verdict.mistake for verdict in read.values()))


class KeyIndex:
    """Every variant's keys, by their rounded values."""

    def __init__(self, scheme: Scheme, scripts: int) -> None:
        self._questions = [_QuestionIndex(scheme, question) for question in scheme.questions]
        self._papers = {paper.variant: paper.id for paper in reversed(scheme.exam.papers)}
        self._threshold = FALSE_LEADS_PER_CLASS / max(scripts, PRIOR_PAPERS)

    def lead(self, missed: Sequence[Missed]) -> Lead | None:
        fits: dict[str, list[tuple[Missed, float]]] = defaultdict(list)
        for question in missed:
            for variant, chance in self._questions[question.question].fits(question):
                fits[variant].append((question, chance))
        leads = [
            Lead(self._papers[variant], self._chance([chance for _, chance in found], len(missed)))
            for variant, found in fits.items()
            # One known mistake can turn a whole question into somebody else's.
            if variant in self._papers and (len(found) > 1 or not found[0][0].diagnosed)
        ]
        best = min(leads, key=lambda lead: (lead.chance, lead.paper), default=None)
        return best if best and best.chance < self._threshold else None

    def _chance(self, chances: Sequence[float], missed: int) -> float:
        ways = max(len(self._papers) - 1, 1) * math.comb(missed, len(chances))
        return float(f"{min(1, ways * math.prod(chances)):.1e}")


class _QuestionIndex:
    def __init__(self, scheme: Scheme, question: QuestionScheme) -> None:
        self._scheme, self._question = scheme, question
        self._parts = {part.id: part for part in question.parts if part.kind.automatic}

    def fits(self, missed: Missed) -> Iterator[tuple[str, float]]:
        """The other variants that these answers fit, each with the chance of that for any one variant."""
        values = {part_id: value for part_id, value in missed.values.items() if part_id in self._parts}
        holders = {part_id: self._holders(part_id, value) for part_id, value in values.items()}
        needed = math.ceil(FITTING_SHARE * len(values))
        # A variant that fits `needed` of the parts must hold one of the rarest few.
        rarest = sorted(holders.values(), key=lambda buckets: sum(map(len, buckets)))[: len(values) - needed + 1]
        for variant in {variant for buckets in rarest for bucket in buckets for variant in bucket} - {missed.variant}:
            near = [part_id for part_id in values if any(variant in bucket for bucket in holders[part_id])]
            if len(near) < needed:
                continue
            keys, own_keys = self._keys(variant), self._keys(missed.variant)
            fitting = [part_id for part_id in near if self._same(part_id, values[part_id], keys[part_id])]
            own = (part_id for part_id in missed.own if part_id in self._parts)
            against = sum(not self._same(part_id, own_keys[part_id], keys[part_id]) for part_id in own)
            if fitting and len(fitting) >= FITTING_SHARE * (len(values) + against):
                chances = (self._chance(part_id, sum(map(len, holders[part_id]))) for part_id in fitting)
                yield variant, max(math.prod(chances), LEAST_CHANCE, self._share_of_twins(variant))

    def _keys(self, variant: str) -> dict[str, Any]:
        return self._question.keys(self._scheme.exam.variants[variant][self._question.question.number - 1])

    @cached_property
    def _rounded_keys(self) -> dict[str, tuple[Hashable, ...]]:
        all_keys = ((variant, self._keys(variant)) for variant in self._scheme.exam.variants)
        return {
            variant: tuple(_bucket(part, keys[part.id]) for part in self._parts.values()) for variant, keys in all_keys
        }

    @cached_property
    def _buckets(self) -> dict[tuple[str, Hashable], set[str]]:
        buckets = defaultdict(set)
        for variant, rounded in self._rounded_keys.items():
            for part, bucket in zip(self._parts, rounded, strict=True):
                buckets[part, bucket].add(variant)
        return dict(buckets)

    @cached_property
    def _twins(self) -> Counter[tuple[Hashable, ...]]:
        return Counter(self._rounded_keys.values())

    def _share_of_twins(self, variant: str) -> float:
        # One pair of twins is what a large class shows by chance, even where keys hardly repeat.
        return max(self._twins[self._rounded_keys[variant]] - 2, 0) / len(self._rounded_keys)

    def _holders(self, part_id: str, value: Any) -> list[set[str]]:
        part = self._parts[part_id]
        near = [value]
        if part.kind.numeric and is_number(value) and value is not UNDEFINED:
            number = approximate(value)
            step = unit(part.accuracy.precision.places(number))
            near = [number - step, number, number + step]
        return [self._buckets.get((part_id, _bucket(part, each)), set()) for each in near]

    def _same(self, part_id: str, value: Any, key: Any) -> bool:
        part = self._parts[part_id]
        return part.kind.compare(Reading(value), key, part.accuracy).right

    def _chance(self, part_id: str, holders: int) -> float:
        kind = self._parts[part_id].kind
        prior = 1 / len(kind.alternatives) if kind.alternatives else PRIOR_CHANCE
        return (holders - 1 + PRIOR_PAPERS * prior) / (len(self._rounded_keys) - 1 + PRIOR_PAPERS)


def _bucket(part: Part, value: Any) -> Hashable:
    if isinstance(value, tuple):
        return tuple(_bucket(part, item) for item in value)
    if value is UNDEFINED or not (is_number(value) or isinstance(value, Fraction)):
        return value
    return part.accuracy.precision.round(value).as_integer_ratio()
