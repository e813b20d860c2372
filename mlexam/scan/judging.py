"""Decides which readings can be marked without a person, by asking what a misreading could change."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, partial
from itertools import islice, product
from typing import Any, TypeAlias

from mlexam.core.earnings import part_earnings
from mlexam.core.exact import UNDEFINED
from mlexam.core.kinds.base import Reading
from mlexam.core.options import value_of
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.routes import Earlier
from mlexam.core.words import Language
from mlexam.errors import Unreadable
from mlexam.frozen.model import Instance, Question
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.sheet import Slot
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.scan.spelling import BLANK, near_misses, possibilities, spell
from mlexam.scan.transcript import CROSSED_OUT, DOUBTFUL, ILLEGIBLE, WORTHLESS, Chances, Transcript

PLAUSIBLE = 0.2
"""A reading that earns full marks stands if each of its numbers has this chance: misreadings seldom hit the key."""
WEAK_RIVAL = 0.1
"""The weight against it of a reading that is illegible."""
SURE = 0.95
"""A wrong answer is diagnosed, and strict mode accepts a right one, only if its reading has this chance."""
RISK = 1e-5
"""A reading that loses marks stands only if the chance that the ink spells something better is below this,"""
LIKELY = 0.7
"""and only if it has this chance itself, with nothing crossed out."""
RIVAL = 1e-4
"""No reading stands if a later answer that loses marks would follow from another that has this chance."""
MAX_POSSIBILITIES = 300

Worth: TypeAlias = Callable[[Sequence[str]], float]


def judge(
    reopened: Reopened,
    instance: Instance,
    seen: Mapping[str, tuple[Slot, Transcript]],
    language: Language,
    strict: bool,
) -> dict[str, str]:
    """What goes in `scanned.csv` for each part of a question. `seen` is by label, and lacks parts on missing pages."""
    question = reopened.question
    problem = cache(lambda: reopened.problem(instance))
    keys = instance.key_values(question)
    proposed, answers, readings = {}, {}, {}
    for part in question.parts:
        text, clear = "", False
        if part.label in seen:
            slot, transcript = seen[part.label]
            symbols = _settled(transcript, partial(_worth, part, slot, {keys[part.id]}, language))
            readings[part.id] = list(zip(transcript.cells, symbols, strict=True))
            text, clear = _proposal(slot, transcript, symbols, language)
        proposed[part.id] = text
        if not clear or text == BLANK:
            answers[part.id] = text if clear else DOUBTFUL + text
    verdicts = mark_question(question.parts, keys, proposed, problem, language.decimal_mark)
    stakes = _Stakes(question, seen, keys, verdicts, problem, language)

    # A part rests on all that its own sources rest on, so this order puts the sources first.
    for part in sorted(question.parts, key=lambda part: len(part.needs)):
        if part.id in answers:
            continue
        verdict = verdicts[part.id]
        chance = math.prod(cell[text] * (CROSSED_OUT not in text) for cell, text in readings[part.id])
        sure = chance >= SURE
        if _is_full(verdict, question):
            stands = sure or (not strict and all(text in _plausible(cell) for cell, text in readings[part.id]))
        else:
            settled = not any(answers.get(source, DOUBTFUL).startswith(DOUBTFUL) for source in part.needs)
            likely = sure or (chance >= LIKELY and settled and not part.penalty)
            stands = likely and not strict and not _could_earn_more(seen[part.label][1], stakes.worth(part, verdicts))
        if not stands or stakes.could_explain_later(part):
            flag = DOUBTFUL
        elif sure or verdict.status is not Status.WRONG or stakes.bears_on_others(part):
            flag = ""
        else:
            flag = WORTHLESS
        answers[part.id] = flag + proposed[part.id]
    return {part.label: answers[part.id] for part in question.parts}


@dataclass(frozen=True)
class _Stakes:
    """What other readings would earn, in a question whose proposed readings got the `verdicts`."""

    question: Question
    seen: Mapping[str, tuple[Slot, Transcript]]
    keys: Mapping[str, Any]
    verdicts: Mapping[str, Verdict]
    problem: Callable[[], Problem | None]
    language: Language

    def worth(self, part: Part, verdicts: Mapping[str, Verdict]) -> Worth:
        targets = _targets(part, self.question.parts, self.keys, verdicts, self.problem)
        return partial(_worth, part, self.seen[part.label][0], targets, self.language)

    def bears_on_others(self, part: Part) -> bool:
        """Whether another answer may follow from this one, or repeat its error."""
        shared = any(verdict.charged_in == part.id for verdict in self.verdicts.values())
        return shared or bool(self.verdicts[part.id].mistake or self._later(part))

    def could_explain_later(self, part: Part) -> bool:
        """Whether a later answer that loses marks would follow from another reading of `part`."""
        losing = [each for each in self._later(part) if not self._follows(each, self.verdicts)]
        if not losing:
            return False
        slot, transcript = self.seen[part.label]
        # A minus may be a slip of the pen. Wrong signs are too common for that alone to be a near miss.
        unsigned = [text.removeprefix("-") for text in transcript.likeliest]
        for symbols in (*dict(possibilities(transcript.cells, RIVAL)), *_near_misses(transcript.likeliest), unsigned):
            if other := _read(part, slot, self.language, symbols):
                supposed = replace(self.verdicts[part.id], value=other.value, share=Fraction(0))
                if any(self._follows(each, {**self.verdicts, part.id: supposed}) for each in losing):
                    return True
        return False

    def _later(self, part: Part) -> list[Part]:
        resting = ((each, self.verdicts[each.id]) for each in self.question.parts if part.id in each.needs)
        return [each for each, found in resting if found.value is not None and found.status is not Status.CORRECT]

    def _follows(self, part: Part, verdicts: Mapping[str, Verdict]) -> bool:
        if _is_full(verdicts[part.id], self.question):
            return True
        # A person will read past a slip of the pen.
        legible = [text.replace(ILLEGIBLE, "") for text in self.seen[part.label][1].likeliest]
        return self.worth(part, verdicts)(legible) >= 1


def _settled(transcript: Transcript, worth: Worth) -> tuple[str, ...]:
    """The likeliest reading, unless only another plausible one is the key."""
    ways = list(islice(product(*map(_plausible, transcript.cells)), MAX_POSSIBILITIES))
    if ways == [transcript.likeliest]:
        return transcript.likeliest
    return next((symbols for symbols in ways if worth(symbols) >= 1), transcript.likeliest)


def _plausible(cell: Chances) -> list[str]:
    """What looks illegible is most often a badly written number."""
    rivals = sum(chance * (WEAK_RIVAL if ILLEGIBLE in text else 1) for text, chance in cell.items())
    return [text for text, chance in cell.items() if chance >= PLAUSIBLE * rivals]


def _proposal(slot: Slot, transcript: Transcript, symbols: Sequence[str], language: Language) -> tuple[str, bool]:
    """The reading, and whether the sheet leaves it clear that this is the student's answer."""
    text, complete = spell(slot, symbols, language)
    if text == BLANK and not transcript.doubts:
        # So much as a chance of writing keeps a place from being blank.
        return (text, True) if all(cell[""] >= SURE for cell in transcript.cells) else ("", False)
    if not transcript.doubts:
        return text, complete
    # One key accepts a proposal, so what was corrected or could not be seen must not be proposed.
    withdrawn = text == BLANK or "writing in the box" in transcript.doubts
    return "" if withdrawn else text, False


def _is_full(verdict: Verdict, question: Question) -> bool:
    followed = verdict.status is Status.FOLLOW_THROUGH and question.credits.follow_through == 1
    return followed or verdict.status is Status.CORRECT


def _targets(
    part: Part,
    parts: Sequence[Part],
    keys: Mapping[str, Any],
    verdicts: Mapping[str, Verdict],
    load: Callable[[], Problem | None],
) -> set[Any]:
    """The values that would earn marks: the key, and what follows from the student's own answers and mistakes."""
    targets = {keys[part.id]}
    if problem := load():
        earlier = {
            problem.nodes[source.id]: Earlier(
                value_of(problem, source, found.value), value_of(problem, source, held), False
            )
            for source in parts
            if source.id in part.needs and (found := verdicts[source.id]).value is not None
            for held in [found.expected if found.share == 1 else found.value]
        }
        mistakes = {verdict.mistake for part_id, verdict in verdicts.items() if verdict.mistake and part_id != part.id}
        earnings = part_earnings(problem, part, earlier)
        targets.update(earnings.right, *map(earnings.values_of, mistakes))
    return {value for value in targets if value is not UNDEFINED}


def _read(part: Part, slot: Slot, language: Language, symbols: Sequence[str]) -> Reading | None:
    text, complete = spell(slot, symbols, language)
    try:
        return part.kind.read(text, language.decimal_mark) if complete else None
    except Unreadable:
        return None


def _worth(part: Part, slot: Slot, targets: set[Any], language: Language, symbols: Sequence[str]) -> float:
    """The share of the marks that the cells would earn with these contents."""
    if (reading := _read(part, slot, language, symbols)) is None:
        return 0
    matches = [part.kind.compare(reading, target, part.accuracy) for target in targets]
    return max((float(match.share) + match.coarse / 1000 for match in matches), default=0)


def _could_earn_more(transcript: Transcript, worth: Worth) -> bool:
    ways, read = possibilities(transcript.cells, RISK / 10), transcript.likeliest
    if len(ways) > MAX_POSSIBILITIES:
        return True
    as_read = worth(read)
    better = sum(chance for symbols, chance in ways if worth(symbols) > as_read)
    return better >= RISK or any(worth(symbols) > as_read for symbols in _near_misses(read))


def _near_misses(read: Sequence[str]) -> list[tuple[str, ...]]:
    return [(*read[:at], other, *read[at + 1 :]) for at, text in enumerate(read) for other in near_misses(text)]
