"""The draws that the checks examine, and what a check finds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from mlexam.core.dealer import Dealer
from mlexam.core.parts import Part
from mlexam.core.problem import Problem
from mlexam.errors import StepFault
from mlexam.grader.marking.verdict import Status, Verdict
from mlexam.grader.simulation import Typed, marked, worked_answers

AVERAGED_DRAWS = 500
"""Enough to know an average score to a point or two. The other checks look for single bad draws, and take all."""


class Failed(Exception):
    """Raised by a check, with the evidence."""


class NothingToTest(Exception):
    """Raised by a check that does not apply, with the reason."""


@dataclass(frozen=True)
class Trial:
    dealer: Dealer
    problems: Sequence[Problem]
    choices: int | None = 0
    fixed: Collection[str] = ()
    """The ids of the parts that are meant to be the same for every student."""

    @property
    def parts(self) -> Sequence[Part]:
        return self.dealer.parts

    @cached_property
    def keys(self) -> list[Typed]:
        return [worked_answers(problem, self.parts) for problem in self.problems]

    @cached_property
    def copied(self) -> list[dict[str, Verdict]]:
        """The verdicts on each draw for the key of the one before it."""
        return [self.mark(problem, self.keys[at - 1]) for at, problem in enumerate(self.problems[:AVERAGED_DRAWS])]

    @property
    def automatic_parts(self) -> Sequence[Part]:
        if not (parts := [part for part in self.parts if part.kind.automatic]):
            raise NothingToTest("a person marks every part")
        return parts

    @property
    def varying_parts(self) -> Sequence[Part]:
        if self.dealer.stated or not (parts := [part for part in self.parts if part.id not in self.fixed]):
            raise NothingToTest("every student has the same question")
        return parts

    def mark(self, problem: Problem, typed: Typed, decimal_mark: str = ".") -> dict[str, Verdict]:
        verdicts = marked(problem, self.parts, typed, decimal_mark)
        for verdict in verdicts.values():
            if verdict.rule == "faulty_step":
                raise StepFault(f"{verdict.reason.fields['fault']} after the answers {typed}")
        return verdicts

    def best_part(self, scripts: Sequence[Mapping[str, Verdict]]) -> str:
        """The id of the part that earns most over `scripts`."""
        return max((part.id for part in self.parts), key=lambda id: sum(verdicts[id].share for verdicts in scripts))

    def score(self, verdicts: Mapping[str, Verdict]) -> float:
        """The share of the default points that `verdicts` earn, where the data matters."""
        counted = [part for part in self.parts if part.id not in self.fixed] or self.parts
        weights = {part.id: self.dealer.sample.nodes[part.id].step.points for part in counted}
        credits = {
            part_id: Fraction(1, 2) if v.status is Status.IMPRECISE else v.share for part_id, v in verdicts.items()
        }
        return float(
            sum(weights.get(part_id, 0) * credit for part_id, credit in credits.items()) / sum(weights.values())
        )


def evidence(problem: Problem, verdicts: Mapping[str, Verdict], part_id: str) -> str:
    marks = ", ".join(f"{part} '{v.typed}' {v.status} ({v.rule})" for part, v in verdicts.items())
    return f"'{part_id}' is marked {verdicts[part_id].status} in the script {marks}; given {problem.given.to_data()}"
