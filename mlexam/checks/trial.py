"""The draws that the checks examine, and what a check finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from mlexam.core.dealer import Dealer
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.simulation import Typed, marked, worked_answers

AVERAGED_DRAWS = 500
"""Enough to know an average score to a point or two. The other checks look for single bad draws, and take all."""


class Failed(Exception):
    """Raised by a check, with the evidence."""


@dataclass(frozen=True)
class Trial:
    dealer: Dealer
    problems: Sequence[Problem]

    @property
    def parts(self) -> Sequence[Part]:
        return self.dealer.parts

    @cached_property
    def keys(self) -> list[Typed]:
        return [worked_answers(problem, self.parts) for problem in self.problems]

    def mark(self, problem: Problem, typed: Typed) -> dict[str, Verdict]:
        return marked(problem, self.parts, typed)

    def score(self, verdicts: Mapping[str, Verdict]) -> float:
        """The share of the default points that `verdicts` earn."""
        weights = {part.id: self.dealer.sample.nodes[part.id].step.points for part in self.parts}
        credits = {
            part_id: Fraction(1, 2) if v.status is Status.IMPRECISE else v.share for part_id, v in verdicts.items()
        }
        return float(sum(weights[part_id] * credit for part_id, credit in credits.items()) / sum(weights.values()))


def evidence(problem: Problem, verdicts: Mapping[str, Verdict]) -> str:
    marks = ", ".join(f"{part} '{v.typed}' {v.status} ({v.rule})" for part, v in verdicts.items())
    return f"{marks}; given {problem.given.to_data()}"
