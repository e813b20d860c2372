"""Work through a problem again as a student did: with their values, their rounding or their mistakes."""

from collections.abc import Iterable, Mapping
from typing import Any

from mlexam.core.accuracy import Precision
from mlexam.core.exact import UNDEFINED, compare, is_number
from mlexam.core.problem import Problem
from mlexam.core.steps import Mistake, Node, Rule

_EVERY_STEP = -1


class Replay:
    """`carried` replaces the values of some steps, and `mistakes` or `rules` their rules. `rounding` rounds others."""

    def __init__(
        self,
        problem: Problem,
        carried: Mapping[Node, Any] | None = None,
        mistakes: Iterable[Mistake] = (),
        rounding: Precision | None = None,
        rules: Mapping[Node, Rule] | None = None,
    ) -> None:
        self._problem = problem
        self._values = dict(carried or {})
        self._rounding = rounding
        self._rules = {node: rule for each in mistakes for node, rule in problem.wrong_rules(each).items()}
        self._rules.update(rules or {})
        self._changed = _EVERY_STEP if rounding else sum(node.bit for node in {*self._values, *self._rules})

    def work_out(self, node: Node) -> tuple[Any, dict[Node, Any]]:
        """The unrounded result of one step, and the inputs that it used."""
        return self._problem.evaluate(node, self._rules.get(node, node.step.rule), self.value)

    def value(self, node: Node) -> Any:
        """What later steps receive from `node`."""
        if node not in self._values:
            untouched = node not in self._rules and not self._problem.ancestors(node) & self._changed
            value = self._problem.key(node) if untouched else self.work_out(node)[0]
            self._values[node] = self._rounded(node, value, self._rounding) if self._rounding else value
        return self._values[node]

    def _rounded(self, node: Node, value: Any, rounding: Precision) -> Any:
        kind = self._problem.kind(node)
        if not (kind and kind.numeric) or value is UNDEFINED:
            return value
        rounded = kind.rounded(value, precision_for(node, rounding))
        if rounded == value:
            return value
        # Nobody carries on with a small number that they have rounded away.
        return value if is_number(rounded) and compare(rounded, 0) == 0 else rounded


def precision_for(node: Node, usual: Precision) -> Precision:
    """A step whose values can be small keeps significant figures where the others have decimal places."""
    return Precision(max(3, usual.digits), significant=True) if node.step.small and not usual.significant else usual
