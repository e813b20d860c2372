"""Decides which readings can be marked without a person, by asking what a misreading could change."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import islice, product
from typing import Any, TypeAlias

from mlexam.core.earnings import part_earnings
from mlexam.core.exact import UNDEFINED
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
"""A reading with this chance may feed follow-through and diagnosis. Strict mode accepts no other."""
RISK = 1e-4
"""A reading that loses marks stands only if the chance that the ink spells something better is below this,"""
LIKELY = 0.7
"""and only if it has this chance itself, with nothing crossed out. It counts as sure if it is borne out."""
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

    # A part rests on all that its own sources rest on, so this order puts the sources first.
    for part in sorted(question.parts, key=lambda part: len(part.needs)):
        if part.id in answers:
            continue
        (slot, transcript), verdict = seen[part.label], verdicts[part.id]
        chance = math.prod(cell[text] * (CROSSED_OUT not in text) for cell, text in readings[part.id])
        sure = chance >= SURE or (chance >= LIKELY and not strict and _is_borne_out(part, verdicts))
        if _is_full(verdict, question):
            plausible = all(text in _plausible(cell) for cell, text in readings[part.id])
            flag = "" if sure or (plausible and not strict) else DOUBTFUL
        elif (
            strict
            or chance < LIKELY
            or _could_earn_more(
                transcript,
                partial(_worth, part, slot, _targets(part, question.parts, keys, verdicts, problem), language),
            )
        ):
            flag = DOUBTFUL
        elif sure:
            flag = ""
        else:
            settled = not any(answers.get(source, DOUBTFUL).startswith((DOUBTFUL, WORTHLESS)) for source in part.needs)
            flag = WORTHLESS if verdict.status is Status.WRONG and settled and not part.penalty else DOUBTFUL
        answers[part.id] = flag + proposed[part.id]
    return {part.label: answers[part.id] for part in question.parts}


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


def _is_borne_out(part: Part, verdicts: Mapping[str, Verdict]) -> bool:
    """A misreading is seldom the value of a known mistake, or one from which a later answer follows."""
    followed = (verdict for verdict in verdicts.values() if verdict.status is Status.FOLLOW_THROUGH)
    return verdicts[part.id].mistake is not None or any(part.id in verdict.carried for verdict in followed)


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


def _worth(part: Part, slot: Slot, targets: set[Any], language: Language, symbols: Sequence[str]) -> float:
    """The share of the marks that the cells would earn with these contents."""
    text, complete = spell(slot, symbols, language)
    if not complete:
        return 0
    try:
        reading = part.kind.read(text, language.decimal_mark)
    except Unreadable:
        return 0
    matches = [part.kind.compare(reading, target, part.accuracy) for target in targets]
    return max((float(match.share) + match.coarse / 1000 for match in matches), default=0)


def _could_earn_more(transcript: Transcript, worth: Worth) -> bool:
    ways, read = possibilities(transcript.cells, RISK / 10), transcript.likeliest
    if len(ways) > MAX_POSSIBILITIES:
        return True
    as_read = worth(read)
    better = sum(chance for symbols, chance in ways if worth(symbols) > as_read)
    misses = (
        (*read[:index], other, *read[index + 1 :]) for index, text in enumerate(read) for other in near_misses(text)
    )
    return better >= RISK or any(worth(symbols) > as_read for symbols in misses)
