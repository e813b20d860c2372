"""Checks that honest work earns its marks and that anything else does not."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import cycle, product
from statistics import fmean

from mlexam.checks.trial import AVERAGED_DRAWS, Failed, NothingToTest, Trial, evidence
from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.exact import UNDEFINED
from mlexam.core.kinds import Reading
from mlexam.core.kinds.values import leaves
from mlexam.core.problem import Problem
from mlexam.core.rng import Rng
from mlexam.core.steps import Mistake
from mlexam.core.typed import is_blank
from mlexam.core.words import Language
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.simulation import filled_with, given_numbers, random_answers, worked_answers

LAZY_LIMIT = 0.15
REVIEW_LIMIT = 0.25
NAMED_AT_LEAST = 0.75
LEAK_LIMIT = 0.01
LAZY_NUMBERS = ("0", "0.001", "0.5", "1", "2")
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


_LOSING = (Status.WRONG, Status.PARTIAL, Status.IMPRECISE)
_KIND_RULES = ("value_stays", "further_route", "repeated_rounding", "unwritten_digits", "shared_error")
# Where a part rests on an earlier answer alone, no rule can tell a copy from a slip. That has no limit.
_AS_ONE_SLIP = "a neighbour's answers that are exactly those of one slip"
_SAME = Accuracy(Precision(9))


def ranges_and_routes_hold(trial: Trial) -> str:
    for problem in trial.problems:
        for node in problem.in_working_order(problem.nodes[part.id] for part in trial.parts):
            key = problem.key(node)
            if UNDEFINED not in leaves(key) and not problem.is_possible(node, key):
                raise Failed(f"the key of '{node.id}' is outside its own range; given {problem.given.to_data()}")
            for rule in problem.further_rules(node):
                value, kind = problem.evaluate(node, rule, problem.key)[0], problem.kind(node)
                if not (kind.fitted(key).compare(Reading(value), key, _SAME).right if kind else value == key):
                    raise Failed(f"a route of '{node.id}' gives {value}, not {key}; given {problem.given.to_data()}")
    return ""


def key_earns_full_marks(trial: Trial) -> str:
    for problem, mark in product(trial.problems, ".,"):
        typed = worked_answers(problem, trial.parts, language=Language(decimal_mark=mark))
        _require_correct(trial, problem, trial.mark(problem, typed, mark))
    return "with either decimal mark"


def rounding_earns_full_marks(trial: Trial) -> str:
    for problem, key in zip(trial.problems, trial.keys, strict=True):
        typed = worked_answers(problem, trial.parts, rounding=True)
        _require_correct(trial, problem, trial.mark(problem, typed))
        for part in trial.automatic_parts:
            if not (part.kind.numeric or part.kind.symbol_names) and typed[part.id] != key[part.id]:
                raise Failed(f"rounding changes '{part.id}', a near-tie; given {problem.given.to_data()}")
    return ""


def one_slip_costs_one_part(trial: Trial) -> str:
    reviewed: Counter[str] = Counter()
    for problem, part in zip(trial.problems, cycle(trial.automatic_parts)):
        verdicts = trial.mark(problem, worked_answers(problem, trial.automatic_parts, slips=[part.id]))
        others = {other.id: verdicts[other.id] for other in trial.automatic_parts if other is not part}
        lost = [part_id for part_id, v in others.items() if v.status in _LOSING and v.rule != "impossible"]
        if lost or verdicts[part.id].share == 1:
            raise Failed(f"after a slip in '{part.id}', {evidence(problem, verdicts, (*lost, part.id)[0])}")
        reviewed[part.id] += any(verdict.share < 1 for verdict in others.values())
    remark = f"{reviewed.total() / len(trial.problems):.0%} of slips leave a later part to review, or without a result"
    if reviewed.total() > REVIEW_LIMIT * len(trial.problems) + 2:
        raise Failed(f"{remark}, most often a slip in '{reviewed.most_common(1)[0][0]}'")
    return remark


def mistakes_are_diagnosed(trial: Trial) -> str:
    declared = trial.dealer.template.mistakes.values()
    seen: Counter[Mistake] = Counter()
    for mistake in declared:
        missed = []
        for problem, key in zip(trial.problems, trial.keys, strict=True):
            typed = worked_answers(problem, trial.parts, mistakes=[mistake]) if problem.wrong_rules(mistake) else key
            verdicts = trial.mark(problem, typed) if typed != key else {}
            if lost := [part_id for part_id, v in verdicts.items() if v.status in (Status.WRONG, Status.PARTIAL)]:
                seen[mistake] += 1
                # Two mistakes may give the very same script, and then either name is right.
                named = {verdict.mistake for verdict in verdicts.values() if verdict.mistake}
                twins = (worked_answers(problem, trial.parts, mistakes=[each]) for each in named)
                if mistake not in named and typed not in twins:
                    missed.append(evidence(problem, verdicts, lost[0]))
        if len(missed) > (1 - NAMED_AT_LEAST) * seen[mistake] + 1:
            raise Failed(f"'{mistake.name}' is not named in {len(missed)} of {seen[mistake]} scripts: {missed[0]}")
    if not seen:
        raise NothingToTest("no named mistake costs marks in these parts")
    unseen = "; ".join(mistake.name for mistake in declared if mistake not in seen)
    return f"{len(seen)} of {len(declared)} cost marks in these parts" + (f" (not: {unseen})" if unseen else "")


def blanks_earn_nothing(trial: Trial) -> str:
    for blank in ("", " ", "-"):
        verdicts = trial.mark(trial.problems[0], {part.id: blank for part in trial.parts})
        for part_id, verdict in verdicts.items():
            if verdict.status is not Status.BLANK and verdict.rule != "on_paper":
                raise Failed(evidence(trial.problems[0], verdicts, part_id))
    for problem, key in zip(trial.problems, trial.keys, strict=True):
        if blank_keys := [part_id for part_id, typed in key.items() if is_blank(typed)]:
            raise Failed(f"the key of '{blank_keys[0]}' is itself a blank; given {problem.given.to_data()}")
    return ""


def lazy_scripts_earn_little(trial: Trial) -> str:
    if not any(part.kind.is_quantity for part in trial.parts):
        raise NothingToTest("no part is calculated")
    scripts: dict[str, list[dict[str, Verdict]]] = defaultdict(list)
    for problem in trial.problems[:AVERAGED_DRAWS]:
        lazy = {f"{number} everywhere": filled_with(trial.parts, [number]) for number in LAZY_NUMBERS}
        lazy["the givens"] = filled_with(trial.parts, given_numbers(problem, trial.parts[0]) or ["3"])
        lazy |= {word: {part.id: word for part in trial.parts} for word in ("none", "all")}
        for name, typed in lazy.items():
            scripts[name].append(trial.mark(problem, typed))
    averages = {name: fmean(map(trial.score, each)) for name, each in scripts.items()}
    remark = ", ".join(f"{name} {average:.0%}" for name, average in averages.items())
    best = max(averages, key=averages.__getitem__)
    # Few draws measure a coin-flip part roughly.
    if averages[best] >= LAZY_LIMIT + (0.15 if len(trial.problems) < 100 else 0) / len(trial.problems) ** 0.5:
        raise Failed(f"{remark}; the limit is {LAZY_LIMIT:.0%}, and '{trial.best_part(scripts[best])}' earns most")
    return remark


def kindness_does_not_leak(trial: Trial) -> str:
    """Scripts that have more than one error must seldom gain from the rules that charge one error once."""
    gains, draws = leaks(trial), len(trial.problems[:AVERAGED_DRAWS])
    remark = ", ".join(f"{name} gain in {len(found)} of {draws}" for name, found in gains.items())
    expected, most = LEAK_LIMIT * draws, max((gains[name] for name in gains if name != _AS_ONE_SLIP), key=len)
    if len(most) > expected + 3 * expected**0.5 + 1:  # Room for chance.
        raise Failed(f"{remark}; the limit is {LEAK_LIMIT:.0%}. For example, {most[0]}")
    return remark


def leaks(trial: Trial) -> dict[str, list[str]]:
    """By sort of script, the evidence for each draw in which it gains."""
    parts = trial.automatic_parts
    if len(parts) < 2:
        raise NothingToTest("only one part is marked automatically")
    gains: dict[str, list[str]] = defaultdict(list)
    for number, problem in enumerate(trial.problems[:AVERAGED_DRAWS]):
        rng = Rng("leak", number)
        slips = rng.sample([part.id for part in parts], 2)
        scripts = {
            "random answers": trial.mark(problem, random_answers(problem, parts, rng)),
            "a neighbour's answers": trial.copied[number],
            "two slips": trial.mark(problem, worked_answers(problem, parts, slips=slips, rng=rng)),
        }
        for name, verdicts in scripts.items():
            gains.setdefault(name, [])
            gained = [part_id for part_id, verdict in verdicts.items() if is_kindness(verdict, problem)]
            for part_id in gained[:1]:
                is_one_slip = verdicts is trial.copied[number] and verdicts[part_id].rule == "unwritten_digits"
                gains[_AS_ONE_SLIP if is_one_slip else name].append(evidence(problem, verdicts, part_id))
    return gains


def is_kindness(verdict: Verdict, problem: Problem) -> bool:
    """Whether the marks are given by more than plain follow-through or a mistake that a step declares."""
    by_convention = verdict.rule == "repeated_mistake" and verdict.mistake in (None, *problem.template.conventions)
    return verdict.share == 1 and (verdict.rule in _KIND_RULES or by_convention)


def no_input_crashes(trial: Trial) -> str:
    for number, (problem, odd, part) in enumerate(zip(trial.problems, cycle(ODD_INPUTS), cycle(trial.parts))):
        # One odd answer among another student's plausible ones is carried furthest.
        for typed in dict.fromkeys(trial.keys[0], odd), trial.keys[number - 1] | {part.id: odd}:
            trial.mark(problem, typed)
    return ""


def _require_correct(trial: Trial, problem: Problem, verdicts: Mapping[str, Verdict]) -> None:
    for part in trial.automatic_parts:
        if verdicts[part.id].status is not Status.CORRECT:
            raise Failed(evidence(problem, verdicts, part.id))
