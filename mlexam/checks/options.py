"""Checks that the options give nothing away when the calculations are asked as multiple choice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from mlexam.checks.trial import AVERAGED_DRAWS, Failed, NothingToTest, Trial
from mlexam.core.distractors import OTHER_DRAWS, OptionDealer
from mlexam.core.guessing import best_strategy, chances
from mlexam.core.kinds import Reading
from mlexam.core.options import as_calculation, closest, key_of, value_of, with_choices
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.core.replay import Replay
from mlexam.core.routes import unanswered_working
from mlexam.core.steps import Node
from mlexam.errors import NO_RESULT

USUAL_CHOICES = 4
GUESS_LIMIT = 0.15
BACKWARDS_LIMIT = 0.25
"""These two are how far a strategy may beat chance."""
MAX_SOURCES = 3
"""Nobody tries every mixture of the options of more parts than this."""


def options_give_nothing_away(trial: Trial) -> str:
    if trial.choices == 0:
        raise NothingToTest("no choices were asked for")
    count = trial.choices or USUAL_CHOICES
    parts = [with_choices(part, count) if part.kind.arithmetic else part for part in trial.parts]
    if not (lettered := [part for part in parts if part.calculation]):
        raise NothingToTest("no part is a number, vector or matrix")
    dealer = OptionDealer(trial.dealer, parts, min(OTHER_DRAWS, len(trial.problems)))
    papers = [dealer.offer(problem, "check", number) for number, problem in enumerate(trial.problems[:AVERAGED_DRAWS])]
    results = {part.id: [guessing_results(paper, part) for paper in papers] for part in lettered}
    name, chance = best_strategy([each for by_paper in results.values() for each in by_paper])
    by_part = {id: best_strategy(by_paper) for id, by_paper in results.items()}
    worst = max(by_part, key=lambda id: by_part[id][1])
    remark = (
        f"of {count} options, the best guess ({name}) is the key in {chance:.0%} of parts, "
        f"and at most in {by_part[worst][1]:.0%} of one part ('{worst}', {by_part[worst][0]})"
    )
    backwards = [chance for paper in papers for chance in worked_backwards(paper, lettered)]
    leak = sum(backwards) / max(1, len(backwards))
    remark += f"; working back from later options finds it in {leak:.0%}" * bool(backwards)
    by_luck = 1 / count + 1 / len(papers) ** 0.5
    if chance > by_luck + GUESS_LIMIT or leak > by_luck + BACKWARDS_LIMIT:
        if trial.choices:
            raise Failed(remark)
        raise NothingToTest(f"no choices were asked for. As multiple choice it would FAIL: {remark}")
    return remark


def guessing_results(paper: Problem, part: Part) -> dict[str, float]:
    key = part.kind.alternatives.index(key_of(paper, part))
    results = {f"the letter {letter}": float(at == key) for at, letter in enumerate(part.kind.alternatives)}
    elsewhere = {option for id, options in paper.options.items() if id != part.id for option in options}
    twice = [option in elsewhere for option in paper.options[part.id]]
    results["an option of another part"] = twice[key] / sum(twice) if any(twice) else 1 / len(twice)
    return results | chances(paper.options[part.id], part.accuracy.precision, key)


def worked_backwards(paper: Problem, lettered: Sequence[Part]) -> Iterator[float]:
    """For each part that others rest on, the chance that its key is the option that leads to most of theirs."""
    parts = {paper.nodes[part.id]: part for part in lettered}
    scores: dict[Node, Counter[Any]] = defaultdict(Counter)
    for node, part in parts.items():
        working = unanswered_working(paper, node, parts)
        sources = [source for source in parts if any(source in paper.inputs(step) for step in working)]
        leading: set[tuple[Node, Any]] = set()
        for values in product(*(paper.options[source.id] for source in sources)) if len(sources) <= MAX_SOURCES else ():
            with suppress(*NO_RESULT):
                result = Replay(paper, dict(zip(sources, values, strict=True))).work_out(node)[0]
                option = Reading(closest(paper.options[part.id], result))
                if as_calculation(part).kind.compare(option, result, part.accuracy).right:
                    leading.update(zip(sources, values, strict=True))
        for source, value in leading:
            scores[source][value] += 1
    for node, score in scores.items():
        best = [value for value in score if score[value] == max(score.values())]
        yield (value_of(paper, parts[node], key_of(paper, parts[node])) in best) / len(best)
