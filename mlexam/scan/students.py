"""Tells who sat a numbered paper from the id written on it, checked against the roster."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from mlexam.scan.spelling import possibilities
from mlexam.scan.transcript import GAP, Transcript

LEAST_CHANCE = 0.5
LEAD = 1000
"""How many times likelier the best id on the roster must be than the next."""
# A name is meant to be written in the box, and often overflows it.
_HARMLESS = {"writing in the box", "stray ink", "faint"}


def identify(written: Mapping[str, Transcript], roster: Sequence[str], decided: Mapping[str, str]) -> dict[str, str]:
    """The student of each paper where that is beyond doubt. Two papers that claim one student both go without."""
    by_digits = defaultdict(list)
    for student in roster:
        by_digits[re.sub("[^0-9]", "", student).lstrip("0")].append(student)
    claims = defaultdict(list)
    for paper, transcript in written.items():
        if paper not in decided and (claimed := _writer(transcript, by_digits)) and claimed not in decided.values():
            claims[claimed].append(paper)
    return {papers[0]: student for student, papers in claims.items() if len(papers) == 1} | dict(decided)


def _writer(transcript: Transcript, by_digits: Mapping[str, Sequence[str]]) -> str | None:
    chances: dict[str, float] = defaultdict(float)
    for symbols, chance in possibilities(transcript.cells, LEAST_CHANCE / LEAD / 10):
        chances[_digits(symbols)] += chance
    digits = _digits(transcript.likeliest)
    if set(transcript.doubts) - _HARMLESS or not digits or len(by_digits.get(digits, ())) != 1:
        return None
    rival = max((chance for other, chance in chances.items() if other != digits and other in by_digits), default=0)
    return by_digits[digits][0] if chances[digits] >= max(LEAST_CHANCE, LEAD * rival) else None


def _digits(symbols: Sequence[str]) -> str:
    return "".join(symbols).replace(GAP, "").lstrip("0")
