"""Which parts of a problem are asked, and how precisely."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.kinds import Kind
from mlexam.core.problem import Problem, fits
from mlexam.core.replay import precision_for
from mlexam.core.steps import Node, Rubric


@dataclass(frozen=True)
class Part:
    """A step that is asked. It is the same for every student and holds no key.

    `needs` are the ids of the parts that it rests on, and `text` is the lecturer's own prompt, if any.
    """

    id: str
    kind: Kind
    accuracy: Accuracy
    needs: tuple[str, ...] = ()
    points: Fraction = Fraction(1)
    rubric: Rubric = ()
    label: str = ""
    text: str = ""

    def worth(self, points: Fraction) -> Self:
        """This part with other points, and its rubric in proportion."""
        scale = points / self.points if self.points else 0
        return replace(self, points=points, rubric=tuple((worth * scale, text) for worth, text in self.rubric))


@dataclass(frozen=True)
class Tolerance:
    """With both limits, the wider wins."""

    absolute: Fraction | None = None
    relative: Fraction | None = None


@dataclass(frozen=True)
class Demands:
    """What a lecturer asks of a question. `patterns` name the parts.

    `precisions` and `tolerances` are by pattern, and the last that fits wins.
    `usual` is the exam's precision. Unlike `precisions`, it leaves significant figures to parts that need them.
    """

    patterns: tuple[str, ...] = ()
    usual: Precision = field(default_factory=Precision)
    precisions: Mapping[str, Precision] = field(default_factory=dict)
    tolerances: Mapping[str, Tolerance] = field(default_factory=dict)

    def precision(self, node: Node) -> Precision:
        chosen = [precision for pattern, precision in self.precisions.items() if fits(node.id, pattern)]
        return chosen[-1] if chosen else precision_for(node, self.usual)

    def significant_for(self, ids: Iterable[str]) -> Self:
        """Ask these parts to significant figures, unless their question sets a precision."""
        figures = Precision(max(3, self.usual.digits), significant=True)
        return replace(self, precisions={**dict.fromkeys(sorted(ids), figures), **self.precisions})

    def accuracy(self, node: Node) -> Accuracy:
        chosen = [tolerance for pattern, tolerance in self.tolerances.items() if fits(node.id, pattern)]
        tolerance = chosen[-1] if chosen else Tolerance()
        return Accuracy(self.precision(node), node.step.tolerance_units, tolerance.absolute, tolerance.relative)

    def parts(self, problem: Problem) -> tuple[Part, ...]:
        """Raises IllPosed if an asked part has no answer."""
        nodes = problem.select(self.patterns)
        return tuple(
            Part(
                node.id,
                problem.answer_kind(node),
                self.accuracy(node),
                tuple(other.id for other in nodes if other.bit & problem.ancestors(node)),
                Fraction(node.step.points),
                node.step.rubric,
            )
            for node in nodes
        )
