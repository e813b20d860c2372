"""Making one script of the several that a student may have."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce

from mlexam.files.answers.script import Script


def merge(scripts: Sequence[Script], notices: list[str]) -> tuple[Script, list[Script]]:
    """The script that counts, and the attempts that do not.

    Scripts that hold different parts are joined. Of those that overlap, one counts whole: the latest if all have
    a time, else the last given. A copy is no new attempt, and is late only if every copy is.
    """
    is_timed = all(script.time for script in scripts)
    ordered = sorted(scripts, key=lambda script: script.time or datetime.min) if is_timed else scripts
    latest, *earlier = reversed(ordered)
    kept, superseded = [latest], []
    for script in earlier:
        if copy := next((later for later in kept if _is_copy(later, script)), None):
            first, second = (script, copy) if copy.late and not script.late else (copy, script)
            kept[kept.index(copy)] = first
            superseded.append(second)
        elif counted := next((later for later in kept if _overlap(later, script)), None):
            superseded.append(script)
            notices.append(
                f"'{script.student}' has more than one attempt. The {'latest' if is_timed else 'last given'} counts: "
                f"{_described(counted)}. Not marked: {_described(script)}."
            )
        else:
            kept.append(script)
    return reduce(_joined, kept), superseded


def _is_copy(first: Script, second: Script) -> bool:
    return (first.answers, first.quiz_responses, first.paper) == (second.answers, second.quiz_responses, second.paper)


def _overlap(first: Script, second: Script) -> bool:
    if first.quiz_responses or second.quiz_responses or len({first.paper, second.paper} - {None}) > 1:
        return True
    shared = first.answers.keys() & second.answers.keys()
    if first.source == second.source or (first.time and second.time):
        return bool(shared)
    # Two markers may each fill in their own columns of a copy of the whole grid.
    return any(first.answers[label] and second.answers[label] for label in shared)


def _joined(later: Script, earlier: Script) -> Script:
    answers = {**later.answers, **earlier.answers} | {label: typed for label, typed in later.answers.items() if typed}
    return replace(
        later,
        answers=answers,
        source=f"{earlier.where} and {later.where}",
        place="",
        paper=later.paper or earlier.paper,
        late=later.late or earlier.late,
    )


def _described(script: Script) -> str:
    typed = [*script.answers.values(), *(response for _, response in script.quiz_responses if response != "-")]
    count = sum(map(bool, typed))
    return f"{script.where} ({count} answer{'s' * (count != 1)}{', late' * script.late})"
