"""A letter that stands for a calculated value is marked as that value, so that the working can be followed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mlexam.core.kinds.remarks import AnswerReader
from mlexam.core.options import as_calculation, key_of, letter_of, value_of
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.words import Language
from mlexam.errors import Unreadable
from mlexam.grader.marking.evidence import Circumstances
from mlexam.grader.marking.verdict import Verdict


class Ticks:
    """One student's answers to a question. A part in which no letter can be read is left as it is."""

    def __init__(
        self,
        problem: Problem,
        parts: Sequence[Part],
        typed: Mapping[str, str],
        decimal_mark: str | None,
        known: Circumstances,
    ) -> None:
        self._problem, self._typed, self._language = problem, typed, Language(decimal_mark=decimal_mark or ".")
        self._parts, self._known = {part.id: part for part in parts}, known
        self._letters: dict[str, str] = {}
        for part in parts:
            with suppress(Unreadable):
                if part.calculation:
                    self._letters[part.id] = self._read(part, typed.get(part.id, ""), decimal_mark)

    @property
    def parts(self) -> list[Part]:
        return [as_calculation(part) if id in self._letters else part for id, part in self._parts.items()]

    @property
    def typed(self) -> dict[str, str]:
        return {**self._typed, **{id: self._written(self._parts[id], letter) for id, letter in self._letters.items()}}

    def keys(self, keys: Mapping[str, Any]) -> dict[str, Any]:
        return {id: self._value(id, key) for id, key in keys.items()}

    @property
    def circumstances(self) -> Circumstances:
        known = self._known
        accepted = {id: [self._value(id, each) for each in others] for id, others in known.also_accepted.items()}
        return replace(known, also_accepted=accepted)

    def in_letters(self, id: str, verdict: Verdict) -> Verdict:
        verdict = replace(verdict, carried={each: self._letter(each, value) for each, value in verdict.carried.items()})
        if id not in self._letters:
            return verdict
        own = verdict.own_working
        return replace(
            verdict,
            typed=self._typed[id],
            value=None if verdict.value is None else self._letters[id],
            expected=self._letter(id, verdict.expected),
            own_working=own and own._replace(value=self._letter(id, own.value)),
        )

    def _read(self, part: Part, text: str, decimal_mark: str | None) -> str:
        """A student may also copy the option itself, by itself or after its letter."""
        assert part.calculation is not None
        options = self._problem.options[part.id]
        for letter, option in zip(part.kind.alternatives, options, strict=True):
            with suppress(Unreadable):
                rest = text.strip().removeprefix(letter).removeprefix(letter.lower()).lstrip(".):= ")
                if part.calculation.read(rest, decimal_mark).value == option:
                    return letter
        known = self._known
        return AnswerReader(part.kind, part.id, known.prompts.get(part.id, ""), known.statement).read(text).value

    def _written(self, part: Part, letter: str) -> str:
        value = value_of(self._problem, part, letter)
        return as_calculation(part).kind.write(value, part.accuracy.precision, self._language)

    def _value(self, id: str, letter: Any) -> Any:
        if id not in self._letters:
            return letter
        problem, part = self._problem, self._parts[id]
        return problem.key(problem.nodes[id]) if letter == key_of(problem, part) else value_of(problem, part, letter)

    def _letter(self, id: str, value: Any) -> Any:
        return letter_of(self._problem, self._parts[id], value) if id in self._letters else value
