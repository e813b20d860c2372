"""The reason for a verdict, in words for the student."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isclose
from typing import Any

from mlexam.core.accuracy import Precision, unit
from mlexam.core.kinds.base import Tally
from mlexam.core.kinds.widgets import Pick
from mlexam.core.problem import Problem
from mlexam.core.wording.writer import prompt
from mlexam.core.words import Language
from mlexam.grader.formulas import mistake_name
from mlexam.grader.marking.verdict import Reason, Slip, Status, Verdict
from mlexam.grader.scheme import PartScheme
from mlexam.render.feedback_words import REASON_WORDS
from mlexam.render.text import line_text

_CLOSE = 0.02
_FACTORS = tuple(map(Fraction, ("2", "1/2", "10", "1/10", "100", "1/100")))


def cause_text(reason: Reason, language: Language, **fields: str) -> str:
    """Why a person must look, as part of a sentence."""
    return language.say(REASON_WORDS, reason.id, **reason.fields, **fields).rstrip(".")


def relation(value: Any, key: Any, other_keys: Mapping[str, Any], precision: Precision, language: Language) -> str:
    """What a wrong number is in terms of the right one, if anything. All are plain JSON, and `other_keys` by label."""
    if not (_is_number(value) and _is_number(key) and key):
        return ""
    guesses: list[tuple[Any, str, object]] = [
        *((other, "other_part", label) for label, other in other_keys.items() if other and other != key),
        (-key, "opposite", ""),
        *((key * float(factor), "multiple", factor) for factor in _FACTORS),
        (1 - key, "complement", ""),
        (1 / key, "reciprocal", ""),
        (key * key, "square", ""),
        (abs(key) ** 0.5, "root", ""),
    ]
    for guess, id, detail in guesses:
        is_close = _is_number(guess) and isclose(value, guess, rel_tol=_CLOSE)
        if is_close and abs(value - guess) < unit(precision.places(Fraction(guess))):
            return language.say(REASON_WORDS, f"relation_{id}", part=detail, factor=detail)
    return ""


@dataclass(frozen=True)
class Reasons:
    """For one student's answers to a question. `parts`, `keys` and `verdicts` are by part id."""

    parts: Mapping[str, PartScheme]
    keys: Mapping[str, Any]
    verdicts: Mapping[str, Verdict]
    problem: Callable[[], Problem | None]
    language: Language

    def of(self, part: PartScheme) -> str:
        verdict = self.verdicts[part.id]
        charged_in = self._labels(filter(None, [verdict.charged_in]))
        if part.is_fixed:
            return self._say("dropped" if part.dropped else "full_marks")
        if verdict.status is Status.REVIEW:
            return self._say("review", cause=cause_text(verdict.reason, self.language, charged_in=charged_in))
        fields = {"share": verdict.share, "parts": self._labels(verdict.carried), "charged_in": charged_in}
        if verdict.mistake:
            fields["mistake"] = mistake_name(verdict.mistake, self.language)
        if verdict.status is Status.FOLLOW_THROUGH:
            fields["expected"] = self._written(part, verdict.expected)
        opening = self.language.say(REASON_WORDS, verdict.reason.id, **fields | dict(verdict.reason.fields))
        if verdict.status in (Status.CORRECT, Status.BLANK) and not charged_in:
            return opening
        return " ".join(
            (opening, *self._error(part, verdict), *self._comparison(part, verdict), *self._cost(part, verdict))
        )

    def _comparison(self, part: PartScheme, verdict: Verdict) -> Iterator[str]:
        """What the answer was marked against, and where it differs."""
        if verdict.status in (Status.PARTIAL, Status.IMPRECISE) and self._differs_from_key(part, verdict.expected):
            expected, parts = self._written(part, verdict.expected), self._labels(verdict.carried)
            yield self._say("against" if parts else "against_working", expected=expected, parts=parts)
        if verdict.tally and verdict.status in (Status.PARTIAL, Status.WRONG) and not verdict.own_working:
            yield from self._tally(part, verdict, verdict.tally)

    def _tally(self, part: PartScheme, verdict: Verdict, tally: Tally) -> Iterator[str]:
        yield self._say(f"tally_{tally.rule}", right=tally.right, total=tally.total, free=tally.free)
        if tally.rule == "members":
            for id, members, places in (
                ("missing", verdict.expected, tally.missing),
                ("extra", verdict.value, tally.wrong),
            ):
                if places:
                    yield self._say(id, members=self._written(part, tuple(members[place] for place in places)))
            if tally.right and tally.wrong:
                yield self._say("cancels")
        elif tally.wrong:
            first = verdict.expected[0]
            width = len(first) if isinstance(first, tuple) and not isinstance(part.kind.widget(), Pick) else 0
            entries = (self._place(divmod(place, width) if width else (place,)) for place in tally.wrong)
            yield self._say("wrong_entries", entries=("; " if width else ", ").join(entries))

    def _error(self, part: PartScheme, verdict: Verdict) -> Iterator[str]:
        """What seems to have gone wrong. A later part with the same error names it in its opening."""
        if verdict.charged_in and verdict.status is not Status.PARTIAL:
            return
        if verdict.mistake:
            yield self._say("mistake", mistake=mistake_name(verdict.mistake, self.language))
        elif verdict.slip:
            yield self._slip(part, verdict.slip)
        elif (own := verdict.own_working) and self._differs_from_key(part, own.value):
            parts = self._labels(source.id for source in own.carried)
            yield self._say("own_working", parts=parts, expected=self._written(part, own.value))
        elif verdict.status is Status.WRONG and verdict.value is not None and part.kind.is_quantity:
            keys = {each.label: each.kind.plain(self.keys[id]) for id, each in self.parts.items()}
            if found := relation(
                part.kind.plain(verdict.value), keys[part.label], keys, part.accuracy.precision, self.language
            ):
                yield self._say("relation", relation=found)
            elif part.needs and all(self.verdicts[id].status is Status.CORRECT for id in part.needs):
                yield self._say("after", parts=self._labels(part.needs))

    def _cost(self, part: PartScheme, verdict: Verdict) -> Iterator[str]:
        earned = part.earned(verdict)
        if earned < 0:
            yield self._say("penalty", share=part.penalty)
        elif verdict.status is Status.PARTIAL and part.credits.partial < 1:
            yield self._say("partial_credit", credit=part.credits.partial)
        elif verdict.status in (Status.FOLLOW_THROUGH, Status.IMPRECISE) and earned < part.points:
            yield self._say("credit", share=earned / part.points)
        elif verdict.charged_in and earned == part.points:
            yield self._say("free" if self.parts[verdict.charged_in].is_fixed else "charged_once")
        if earned < part.points and (spared := self._labels(self._spared(part))):
            yield self._say("spared", parts=spared)

    def _spared(self, part: PartScheme) -> Iterator[str]:
        """The later parts that keep all their points although they carry the error in `part`."""
        for id, verdict in self.verdicts.items():
            later = self.parts[id]
            follows = verdict.status is Status.FOLLOW_THROUGH and not verdict.charged_in and part.id in verdict.carried
            if (
                (follows or verdict.charged_in == part.id)
                and not later.is_fixed
                and later.earned(verdict) == later.points
            ):
                yield id

    def _slip(self, part: PartScheme, slip: Slip) -> str:
        problem = self.problem()
        name = line_text(prompt(problem, slip.step, self.language)) if problem else ""
        name = (
            re.sub("^The ", "the ", name) if name.startswith("The ") else f"“{name}”" if name else self._say("unnamed")
        )
        name += f" ({self._place(slip.entry)})" if slip.entry else ""
        return self._say("slip", name=name, taken=self._plain_text(slip.taken), true=self._plain_text(slip.true))

    def _plain_text(self, value: Any) -> str:
        if isinstance(value, list):
            return f"({self.language.separator.join(map(self._plain_text, value))})"
        if not isinstance(value, float):
            return str(value)
        text = f"{value:.3g}" if abs(value) < 0.1 else f"{round(value, 3):.12g}"
        return text.replace(".", self.language.decimal_mark)

    def _place(self, place: Sequence[int]) -> str:
        return self._say("cell" if len(place) > 1 else "entry", row=place[0] + 1, number=place[-1] + 1)

    def _differs_from_key(self, part: PartScheme, value: Any) -> bool:
        return self._written(part, value) != self._written(part, self.keys[part.id])

    def _written(self, part: PartScheme, value: Any) -> str:
        return part.kind.write(value, part.accuracy.precision, self.language)

    def _labels(self, ids: Iterable[str]) -> str:
        wanted = set(ids)
        return ", ".join(part.label for id, part in self.parts.items() if id in wanted)

    def _say(self, id: str, /, **fields: object) -> str:
        return self.language.say(REASON_WORDS, f"reason_{id}", **fields)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
