"""Checks that honest work earns its marks and that anything else does not."""

from collections import Counter
from statistics import fmean

from mlexam.checks.trial import AVERAGED_DRAWS, Failed, Trial, evidence
from mlexam.core.problem import Problem
from mlexam.core.steps import Mistake
from mlexam.core.words import Language
from mlexam.grader.marking.verdict import Status
from mlexam.grader.simulation import filled_with, given_numbers, marked, worked_answers

LAZY_LIMIT = 0.15
REVIEW_LIMIT = 0.25
NAMED_AT_LEAST = 0.75
ODD_INPUTS = (
    "abc",
    "1e300",
    "-1e-300",
    "()",
    "1, 2, 3, 4, 5, 6, 7",
    "[[1, 2], [3]]",
    "none",
    "-7",
    "undefined",
    "A -> B",
)


def key_earns_full_marks(trial: Trial) -> str:
    for problem in trial.problems:
        for mark in ".,":
            typed = worked_answers(problem, trial.parts, language=Language(decimal_mark=mark))
            verdicts = marked(problem, trial.parts, typed, mark)
            if any(verdicts[part.id].status is not Status.CORRECT for part in trial.parts if part.kind.automatic):
                raise Failed(evidence(problem, verdicts))
    return "with either decimal mark"


def rounding_earns_full_marks(trial: Trial) -> str:
    for problem, key in zip(trial.problems, trial.keys, strict=True):
        typed = worked_answers(problem, trial.parts, rounding=True)
        verdicts = trial.mark(problem, typed)
        for part in trial.parts:
            if part.kind.automatic and verdicts[part.id].status is not Status.CORRECT:
                raise Failed(evidence(problem, verdicts))
            if not part.kind.numeric and typed[part.id] != key[part.id]:
                raise Failed(f"rounding changes '{part.id}', a near-tie: {evidence(problem, verdicts)}")
    return ""


def one_slip_costs_one_part(trial: Trial) -> str:
    reviewed = 0
    automatic = [part for part in trial.parts if part.kind.automatic]
    for number, problem in enumerate(trial.problems if automatic else ()):
        slipped = automatic[number % len(automatic)].id
        verdicts = trial.mark(problem, worked_answers(problem, automatic, slips=[slipped]))
        later = [verdict for part_id, verdict in verdicts.items() if part_id != slipped]
        others = [verdict for verdict in later if verdict.reason.id != "reason_impossible"]
        lost = any(verdict.status in (Status.WRONG, Status.PARTIAL, Status.IMPRECISE) for verdict in others)
        if lost or verdicts[slipped].share == 1:
            raise Failed(f"after a slip in '{slipped}': {evidence(problem, verdicts)}")
        reviewed += others != later or any(verdict.status in (Status.REVIEW, Status.BLANK) for verdict in others)
    remark = f"{reviewed / len(trial.problems):.0%} of slips leave a later part to review, or without a result"
    if reviewed > REVIEW_LIMIT * len(trial.problems) + 2:
        raise Failed(remark)
    return remark


def mistakes_are_diagnosed(trial: Trial) -> str:
    declared = trial.dealer.template.mistakes.values()
    seen: Counter[Mistake] = Counter()
    for name in declared:
        missed = []
        for problem in trial.problems:
            verdicts = trial.mark(problem, typed := worked_answers(problem, trial.parts, mistakes=[name]))
            if any(verdict.status in (Status.WRONG, Status.PARTIAL) for verdict in verdicts.values()):
                seen[name] += 1
                # Two mistakes may give the very same script, and then either name is right.
                named = {verdict.mistake for verdict in verdicts.values() if verdict.mistake}
                if name not in named and typed not in (
                    worked_answers(problem, trial.parts, mistakes=[m]) for m in named
                ):
                    missed.append(evidence(problem, verdicts))
        if len(missed) > (1 - NAMED_AT_LEAST) * seen[name] + 1:
            raise Failed(f"'{name.name}' is not named in {len(missed)} of {seen[name]} scripts, such as: {missed[0]}")
    unseen = "; ".join(name.name for name in declared if name not in seen)
    return f"{len(seen)} of {len(declared)} cost marks in these parts" + (f" (not: {unseen})" if unseen else "")


def blanks_earn_nothing(trial: Trial) -> str:
    for blank in ("", " ", "-"):
        problem = trial.problems[0]
        verdicts = trial.mark(problem, {part.id: blank for part in trial.parts})
        if any(verdict.status is not Status.BLANK for verdict in verdicts.values()):
            raise Failed(evidence(problem, verdicts))
    for problem, key in zip(trial.problems, trial.keys, strict=True):
        if blank_keys := [part_id for part_id, v in trial.mark(problem, key).items() if v.status is Status.BLANK]:
            raise Failed(f"the key of '{blank_keys[0]}' is itself a blank; given {problem.given.to_data()}")
    return ""


def lazy_scripts_earn_little(trial: Trial) -> str:
    if not any(part.kind.is_quantity for part in trial.parts):
        return "not a calculation"

    def givens(problem: Problem) -> list[str]:
        return given_numbers(problem, trial.parts[0]) or ["3"]

    scripts = {"zeros": ["0"], "ones": ["1"], "0.5 everywhere": ["0.5"], "2 everywhere": ["2"], "the givens": []}
    averages = {
        name: fmean(
            trial.score(trial.mark(problem, filled_with(trial.parts, numbers or givens(problem))))
            for problem in trial.problems[:AVERAGED_DRAWS]
        )
        for name, numbers in scripts.items()
    }
    for word in ("none", "all"):
        script = dict.fromkeys((part.id for part in trial.parts), word)
        averages[word] = fmean(trial.score(trial.mark(problem, script)) for problem in trial.problems[:AVERAGED_DRAWS])
    remark = ", ".join(f"{name} {average:.0%}" for name, average in averages.items())
    # Few draws measure a coin-flip part roughly.
    if max(averages.values()) >= LAZY_LIMIT + (0.15 if len(trial.problems) < 100 else 0) / len(trial.problems) ** 0.5:
        raise Failed(f"{remark}; the limit is {LAZY_LIMIT:.0%}")
    return remark


def no_input_crashes(trial: Trial) -> str:
    for number, problem in enumerate(trial.problems):
        odd = ODD_INPUTS[number % len(ODD_INPUTS)]
        trial.mark(problem, {part.id: odd for part in trial.parts})
        # One odd answer among another student's plausible ones is carried furthest.
        trial.mark(problem, trial.keys[number - 1] | {trial.parts[number % len(trial.parts)].id: odd})
    return ""
