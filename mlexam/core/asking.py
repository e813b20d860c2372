"""Which parts of a problem are asked, and how precisely."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.kinds import Kind
from mlexam.core.problem import Problem, fits
from mlexam.core.replay import precision_for
from mlexam.core.steps import Node


@dataclass(frozen=True, slots=True)
class Ask:
    """One asked part. It is the same for every student and holds no key. `needs` are the asked parts it rests on."""

    id: str
    kind: Kind
    accuracy: Accuracy
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tolerance:
    """With both limits, the wider wins."""

    absolute: Fraction | None = None
    relative: Fraction | None = None


@dataclass(frozen=True)
class Demands:
    """What a lecturer asks of a question. `precisions` and `tolerances` are by part pattern; the last that fits wins.

    `usual` is the exam's precision. Unlike `precisions`, it leaves significant figures to parts that need them.
    """

    parts: tuple[str, ...] = ()
    usual: Precision = field(default_factory=Precision)
    precisions: Mapping[str, Precision] = field(default_factory=dict)
    tolerances: Mapping[str, Tolerance] = field(default_factory=dict)

    def precision(self, node: Node) -> Precision:
        chosen = [precision for pattern, precision in self.precisions.items() if fits(node.id, pattern)]
        return chosen[-1] if chosen else precision_for(node, self.usual)

    def accuracy(self, node: Node) -> Accuracy:
        chosen = [tolerance for pattern, tolerance in self.tolerances.items() if fits(node.id, pattern)]
        tolerance = chosen[-1] if chosen else Tolerance()
        return Accuracy(self.precision(node), node.step.units, tolerance.absolute, tolerance.relative)

    def asks(self, problem: Problem) -> tuple[Ask, ...]:
        """Raises IllPosed if an asked part has no answer."""
        parts = problem.select(self.parts)
        return tuple(
            Ask(
                node.id,
                problem.answer_kind(node),
                self.accuracy(node),
                tuple(other.id for other in parts if other.bit & problem.ancestors(node)),
            )
            for node in parts
        )
