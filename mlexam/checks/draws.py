"""Checks that draws repeat, vary, can be stored, and give nothing away."""

import json
from collections import Counter
from statistics import fmean

from mlexam.checks.trial import Failed, NothingToTest, Trial
from mlexam.core.kinds import load_kind
from mlexam.core.problem import Problem
from mlexam.grader.marking.verdict import Status
from mlexam.grader.simulation import worked_answers

CLASS_SIZE = 100
DISTINCT_AT_LEAST = 0.9
NEIGHBOUR_LIMIT = 0.25
FAVOURITE_MEANING = 0.6
REDRAWN = 5


def draws_repeat(trial: Trial) -> str:
    for number, problem in enumerate(trial.problems[:REDRAWN]):
        again = trial.dealer.deal("check", number)
        if again.given.to_data() != problem.given.to_data() or worked_answers(again, trial.parts) != trial.keys[number]:
            raise Failed("the same seed gave another problem or key")
    return ""


def json_round_trips(trial: Trial) -> str:
    template = trial.dealer.template
    for problem in trial.problems:
        restored = Problem(template, template.given.from_data(json.loads(json.dumps(problem.given.to_data()))))
        for part in trial.parts:
            kind = load_kind(json.loads(json.dumps(part.kind.record())))
            key = kind.load(json.loads(json.dumps(kind.store(problem.key(problem.nodes[part.id])))))
            again = restored.key(restored.nodes[part.id])
            if kind != part.kind or kind.store(key) != kind.store(again):
                raise Failed(f"'{part.id}' changes when stored; given {problem.given.to_data()}")
    return ""


def variants_differ(trial: Trial) -> str:
    keys = [{part.id: key[part.id] for part in trial.varying_parts} for key in trial.keys[:CLASS_SIZE]]
    distinct = len({tuple(key.items()) for key in keys})
    remark = f"{distinct} distinct keys in {len(keys)}"
    if distinct < int(DISTINCT_AT_LEAST * len(keys)):
        dullest = min(keys[0], key=lambda part_id: len({key[part_id] for key in keys}))
        raise Failed(f"{remark}, and '{dullest}' varies least")
    return remark


def neighbours_differ(trial: Trial) -> str:
    scripts = trial.copied
    right = fmean(verdicts[part.id].status is Status.CORRECT for verdicts in scripts for part in trial.varying_parts)
    earned = fmean(map(trial.score, scripts))
    remark = f"a neighbour's key is right in {right:.0%} of parts, and earns {earned:.0%} with follow-through"
    if right >= NEIGHBOUR_LIMIT + _slack(len(scripts)) / 4:
        raise Failed(f"{remark}, most often in '{trial.best_part(scripts)}'")
    return remark


def choices_are_balanced(trial: Trial) -> str:
    remarks = []
    for part in trial.varying_parts:
        if part.kind.alternatives:
            counts = Counter(key[part.id] for key in trial.keys)
            ((favourite, count),) = counts.most_common(1)
            share, even = count / len(trial.keys), 1 / len(part.kind.alternatives)
            remarks.append(f"'{part.id}' is '{favourite}' in {share:.0%}")
            if share > even + 0.05 + 1.5 / len(trial.keys) ** 0.5:
                raise Failed(remarks[-1])
    if not remarks:
        raise NothingToTest("no part is a choice")
    return ", ".join(remarks)


def meaning_varies(trial: Trial) -> str:
    """The letters are shuffled, so it is the option behind them that a student could learn by heart."""
    right = [
        node.step.lettered(problem.seed)[problem.key(node)]
        for problem in trial.problems
        for node in problem.closing_parts(["meaning"])
        if node.step.options
    ]
    if not right:
        raise NothingToTest("there is no meaning part")
    ((favourite, count),) = Counter(right).most_common(1)
    remark = f"'{favourite}' is right in {count / len(right):.0%}"
    if len(right) < len(trial.problems):
        raise Failed("only some draws have the meaning part")
    if count / len(right) > FAVOURITE_MEANING + 1 / len(right) ** 0.5:
        raise Failed(remark)
    return remark


def _slack(draws: int) -> float:
    """Room for chance when there are fewer draws than students in a class."""
    return 1 / draws**0.5 if draws < CLASS_SIZE else 0
