"""Which parts of a problem are asked, and how precisely."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self, TypeVar

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.kinds import Kind
from mlexam.core.kinds.phrases import say
from mlexam.core.problem import Problem, fits
from mlexam.core.replay import precision_for
from mlexam.core.steps import OWN_STEPS, Node, Rubric
from mlexam.core.words import Language

Setting = TypeVar("Setting")


@dataclass(frozen=True)
class Part:
    """A step that is asked. It is the same for every student and holds no key.

    `needs` are the ids of the parts that it rests on, and `text` is the lecturer's own prompt, if any.
    A part with choices has the kind of its options in `calculation`. A wrong choice loses `penalty` times the points.
    """

    id: str
    kind: Kind
    accuracy: Accuracy
    needs: tuple[str, ...] = ()
    points: Fraction = Fraction(1)
    rubric: Rubric = ()
    label: str = ""
    text: str = ""
    calculation: Kind | None = None
    penalty: Fraction = Fraction(0)

    def request(self, language: Language) -> str:
        """What is wanted, as it is printed by the box."""
        request = self.kind.request(self.accuracy.precision, language)
        request = say(language, "request_closest") if self.calculation and self.needs else request
        if not self.penalty:
            return request
        lost = f"{round(float(self.penalty * self.points), 2):g}".replace(".", language.decimal_mark)
        return say(language, "request_penalty", request=request, points=lost)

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
    """What a lecturer asks of a question. `patterns` name the parts, and `also` the closing parts that follow them.

    `precisions` and `tolerances` are by pattern, and the last that fits wins.
    `usual` is the exam's precision. Unlike `precisions`, it leaves significant figures to parts that need them.
    """

    patterns: tuple[str, ...] = ()
    usual: Precision = field(default_factory=Precision)
    precisions: Mapping[str, Precision] = field(default_factory=dict)
    tolerances: Mapping[str, Tolerance] = field(default_factory=dict)
    also: tuple[str, ...] = ()
    own_steps: bool = True

    @classmethod
    def like(cls, parts: Mapping[str, Part]) -> Self:
        """Asks for each part, by id, as precisely as the one that it stands for."""
        accuracies = {part_id: part.accuracy for part_id, part in parts.items()}
        return cls(
            tuple(parts),
            own_steps=False,
            precisions={part_id: each.precision for part_id, each in accuracies.items()},
            tolerances={part_id: Tolerance(each.absolute, each.relative) for part_id, each in accuracies.items()},
        )

    def allows(self, part_id: str, accuracy: Accuracy) -> bool:
        """Whether these demands give `accuracy`, for a step that needs significant figures or for one that does not."""
        own, precision = _last_fitting(self.precisions, part_id), replace(accuracy.precision, whole=False)
        usual = precision == self.usual or (precision.significant and not self.usual.significant)
        tolerance = _last_fitting(self.tolerances, part_id) or Tolerance()
        return (precision == own if own else usual) and tolerance == Tolerance(accuracy.absolute, accuracy.relative)

    def precision(self, node: Node) -> Precision:
        return _last_fitting(self.precisions, node.id) or precision_for(node, self.usual)

    def significant_for(self, ids: Iterable[str]) -> Self:
        """Ask these parts to significant figures, unless their question sets a precision."""
        figures = Precision(max(3, self.usual.digits), significant=True)
        return replace(self, precisions={**dict.fromkeys(sorted(ids), figures), **self.precisions})

    def whole_for(self, nodes: Iterable[Node]) -> Self:
        """Ask for whole numbers in these parts."""
        whole = {node.id: replace(self.precision(node), whole=True) for node in nodes}
        return replace(self, precisions={**self.precisions, **whole})

    def may_be_whole(self, node: Node) -> bool:
        """Not if its question sets a precision, or if the lecturer wrote the step: those are asked as they say."""
        formula = node.step.rule.formula
        return not (_last_fitting(self.precisions, node.id) or (formula and formula.limited))

    def accuracy(self, node: Node) -> Accuracy:
        tolerance = _last_fitting(self.tolerances, node.id) or Tolerance()
        return Accuracy(self.precision(node), node.step.tolerance_units, tolerance.absolute, tolerance.relative)

    def nodes(self, problem: Problem) -> list[Node]:
        own = (node for node in problem.closing_parts([OWN_STEPS] * self.own_steps) if node.step.askable)
        return list(dict.fromkeys([*problem.select(self.patterns), *problem.closing_parts(self.also), *own]))

    def parts(self, problem: Problem) -> tuple[Part, ...]:
        """Raises IllPosed if an asked part has no answer."""
        nodes = self.nodes(problem)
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


def _last_fitting(by_pattern: Mapping[str, Setting], part_id: str) -> Setting | None:
    return next((by_pattern[pattern] for pattern in reversed(list(by_pattern)) if fits(part_id, pattern)), None)
