"""A template with its data: the step graph and the key."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from typing import Any

from mlexam.core.given import Given, changed_data, require
from mlexam.core.kinds import Kind
from mlexam.core.steps import PREVIOUS, SEED, Each, Mistake, Node, OtherRule, Rule, Step
from mlexam.core.template import Template
from mlexam.errors import NO_RESULT, IllPosed, MlexamError, StepFault, TemplateError, described, suggestion

MAX_STEPS = 3000
REMEMBERED_RESULTS = 12

Reader = Callable[[Node], Any]
Result = tuple[Any, dict[Node, Any]]
"""A step's value, and the values of other steps that it read, in that order."""


class Problem:
    """Steps are evaluated when first needed, and each records which others it read."""

    def __init__(self, template: Template, given: Given) -> None:
        self.template = template
        self.given = given
        self.nodes: dict[str, Node] = {}
        self.options: Mapping[str, tuple[Any, ...]] = {}
        """For each part that is asked as multiple choice, the values behind its letters."""
        self._by_step: dict[str, dict[Any, Node]] = {}
        self._keys: dict[Node, Any] = {}
        self._inputs: dict[Node, tuple[Node, ...]] = {}
        self._ancestors: dict[Node, int] = {}
        self._kinds: dict[Node, Kind | None] = {}
        self._results: dict[tuple[Node, Callable[..., Any]], deque[Result]] = {}
        self._wrong_rules: dict[Mistake, dict[Node, Rule]] = {}
        self._mistakes_behind: dict[Node, list[Mistake]] = {}
        for step in template.steps.values():
            self._add_nodes(step)

    @property
    def parts(self) -> list[Node]:
        """All but the closing parts, which are asked by name."""
        return [node for node in self.nodes.values() if node.step.askable and not node.step.also]

    @cached_property
    def seed(self) -> str:
        """Shuffles this student's options. Stored keys rest on it, so a new field with a default must not change it."""
        data = self.given.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude_none=True)
        return json.dumps(data, sort_keys=True)

    def closing_parts(self, also: Iterable[str]) -> list[Node]:
        """Those that are declared under the names in `also`, in that order."""
        return [node for name in also for node in self.nodes.values() if node.step.also == name]

    def select(self, patterns: Iterable[str] = ()) -> list[Node]:
        """The parts that `patterns` name, in that order; without any, the template's choice in working order."""
        chosen: list[Node] = []
        parts = self.parts
        for pattern in patterns:
            named = self.nodes.get(pattern)
            found = [named] if named and named.step.askable else [node for node in parts if fits(node.id, pattern)]
            if not found:
                nearest = suggestion(pattern, [node.id for node in parts])
                raise MlexamError(f"{self.template.id} has no part '{pattern}' with these options or data. {nearest}")
            chosen += found
        if chosen:
            return list(dict.fromkeys(chosen))
        default = (self.template.parts_for and self.template.parts_for(self.given)) or self.template.parts
        usual = [node for pattern in default for node in parts if fits(node.id, pattern)]
        return [node for node in self.in_working_order(usual) if node in usual]

    def key(self, node: Node) -> Any:
        if node not in self._keys:
            try:
                value, inputs = self.evaluate(node, node.step.rule, self.key)
            except (ArithmeticError, RecursionError) as error:
                cause = "too many steps lead to it" if isinstance(error, RecursionError) else error
                raise IllPosed(f"'{node.id}' has no value: {cause}") from error
            ancestors = 0
            for source in inputs:
                ancestors |= source.bit | self._ancestors[source]
            self._keys[node], self._inputs[node], self._ancestors[node] = value, tuple(inputs), ancestors
        return self._keys[node]

    def inputs(self, node: Node) -> tuple[Node, ...]:
        if node not in self._inputs:
            self.key(node)
        return self._inputs[node]

    def ancestors(self, node: Node) -> int:
        """The bits of every step that the key of `node` rests on."""
        if node not in self._ancestors:
            self.key(node)
        return self._ancestors[node]

    def in_working_order(self, nodes: Iterable[Node]) -> list[Node]:
        """`nodes` and all that they rest on, each after its inputs."""
        return list(self._extended({}, nodes))

    def kind(self, node: Node) -> Kind | None:
        """The declared kind, whose sizes may still be open."""
        if node not in self._kinds:
            kind = node.step.kind
            self._kinds[node] = self.call(kind, node.bindings) if isinstance(kind, Rule) else kind
        return self._kinds[node]

    def answer_kind(self, part: Node) -> Kind:
        key, kind = self.key(part), self.kind(part)
        assert kind is not None, "every part has a kind"
        return kind.fitted(key)

    def evaluate(self, node: Node, rule: Rule, read: Reader) -> Result:
        """Do one step by `rule`, taking other steps from `read`."""
        # Marking tries many ways through the working, which differ in few steps. Rules are pure, so the rest is reused.
        remembered = self._results.get((node, rule.function))
        if remembered is None:
            remembered = self._results[node, rule.function] = deque(maxlen=REMEMBERED_RESULTS)
        for result in remembered:
            for source, value in result[1].items():
                if read(source) is not value:
                    break
            else:
                return result
        inputs: dict[Node, Any] = {}

        def record(source: Node) -> Any:
            inputs[source] = value = read(source)
            return value

        kind = self.kind(node)
        with _as_fault(self.template, node):
            value = self.call(rule, node.bindings, record)
            value = kind.normal(value) if kind else value
        if kind:
            # Equal values become one object, so that later steps see at a glance that nothing has changed.
            for earlier, _ in remembered:
                if earlier is value or earlier == value:
                    value = earlier
                    break
        remembered.append((value, inputs))
        return value, inputs

    def wrong_rules(self, mistake: Mistake) -> dict[Node, Rule]:
        """The steps that `mistake` does wrongly on this data, and how."""
        if mistake not in self._wrong_rules:
            self._wrong_rules[mistake] = self.rules_on_other_data(self.template.conventions.get(mistake, {})) | {
                node: wrong.rule
                for step in self.template.steps.values()
                if (wrong := step.mistakes.get(mistake))
                for node in self._by_step[step.name].values()
                if self._applies(wrong, node)
            }
        return self._wrong_rules[mistake]

    def rules_on_other_data(self, changes: Mapping[str, Any]) -> dict[Node, Rule]:
        """The steps that may go otherwise if some fields of the data are taken to have other values, and how."""
        try:
            other = changed_data(self.given, changes) if changes else self.given
        except NO_RESULT:
            return {}
        fields = type(other).model_fields
        differing = {name for name in changes if getattr(other, name) != getattr(self.given, name)}
        names = {"given", *differing, *(self.template.data_names - fields.keys())} if differing else set()
        reads = {name: lambda _, name=name: other if name == "given" else getattr(other, name) for name in names}
        return {
            node: rule
            for step in self.template.steps.values()
            if names.intersection(step.rule.needs)
            for rule in [step.rule.with_arguments(reads)]
            for node in self._by_step[step.name].values()
        }

    def further_rules(self, node: Node) -> list[Rule]:
        """The other right ways to do `node` on this data."""
        return [route.rule for route in node.step.routes if self._applies(route, node)]

    def is_possible(self, node: Node, value: Any) -> bool:
        """Whether `value` lies in the step's range, whatever the earlier steps were."""
        kind, at = self.kind(node), {**node.bindings, node.step.name: value}
        if kind and not kind.fitted(self.key(node)).possible(value):
            return False
        with suppress(*NO_RESULT), _as_fault(self.template, node):
            return all(rule.function(*[self.look_up(n, at, self.key) for n in rule.needs]) for rule in node.step.limits)
        return False

    def mistakes_behind(self, node: Node) -> list[Mistake]:
        """The mistakes declared on `node` and on what it rests on, nearest first, and then the other conventions."""
        if node not in self._mistakes_behind:
            working = self.in_working_order([node])
            declared = [each for source in reversed(working) for each in source.step.mistakes]
            others = [each for each in self.template.conventions if self.wrong_rules(each).keys() & working]
            self._mistakes_behind[node] = list(dict.fromkeys(declared + others))
        return self._mistakes_behind[node]

    def call(self, rule: Rule, bindings: Mapping[str, Any], read: Reader | None = None) -> Any:
        read = read or self.key
        if rule.formula:
            return rule.function(*self.formula_inputs(rule, bindings, read).values())
        return rule.function(*[self.look_up(name, bindings, read, name in rule.whole) for name in rule.needs])

    def formula_inputs(self, rule: Rule, bindings: Mapping[str, Any], read: Reader) -> dict[str, Any]:
        """In a formula, a step with an index that `bindings` leave open is the list of its values."""
        steps = self.template.steps
        return {
            name: self._values(steps[name], bindings, read) if name in steps else self.look_up(name, bindings, read)
            for name in rule.needs
        }

    def look_up(self, name: str, bindings: Mapping[str, Any], read: Reader, whole: bool = False) -> Any:
        """What an argument called `name` receives. A step that this data does not have is None."""
        if name in bindings:
            return bindings[name]
        if name in self.template.data_names:
            return getattr(self.given, name)
        if name == "given":
            return self.given
        if name == SEED:
            return self.seed
        if name in self.template.named_parts:
            if name not in self.nodes:
                raise IllPosed(f"there is no part '{name}'. {suggestion(name, [node.id for node in self.parts])}")
            return read(self.nodes[name])
        if (step := self.template.steps.get(name)) is None:
            if repeated := self.template.steps.get(name.removeprefix(PREVIOUS)):
                return self._previous(repeated, bindings, read, whole)
            known = [*bindings, *self.template.data_names, *self.template.steps, *self.template.exhibits]
            raise TemplateError(f"{self.template.id} has nothing called '{name}'. {suggestion(name, sorted(known))}")
        nodes = self._by_step[name]
        if whole or not all(map(bindings.__contains__, step.indexes)):
            return Each(nodes, read)
        node = nodes.get(_index_of(step.indexes, bindings))
        return read(node) if node else None

    def iteration_before(self, step: Step, bindings: Mapping[str, Any]) -> dict[str, Any] | None:
        """`bindings` with the step's first index one value back. None in the first iteration."""
        if not step.indexes or step.indexes[0] not in bindings:
            raise TemplateError(f"{self.template.id}: '{PREVIOUS}{step.name}' needs the index that repeats that step.")
        index = step.indexes[0]
        values = list(self.call(self.template.indexes[index], {}))
        position = values.index(bindings[index])
        return {**bindings, index: values[position - 1]} if position else None

    def _applies(self, other: OtherRule, node: Node) -> bool:
        return not other.when or self.call(other.when, node.bindings)

    def _previous(self, step: Step, bindings: Mapping[str, Any], read: Reader, whole: bool) -> Any:
        before, start = self.iteration_before(step, bindings), self.template.starts.get(step.name)
        first, *others = step.indexes
        at = before or bindings

        def value(node: Node) -> Any:
            return read(node) if before else self.call(start, node.bindings, read) if start else None

        if whole and others:
            nodes = self._fitting(step, {first: at[first]})
            return Each({_index_of(tuple(others), node.bindings): node for node in nodes}, value)
        values = tuple(map(value, self._fitting(step, at)))
        return next(iter(values), None) if bindings.keys() >= set(others) else values

    def _values(self, step: Step, bindings: Mapping[str, Any], read: Reader) -> Any:
        if all(map(bindings.__contains__, step.indexes)):
            return self.look_up(step.name, bindings, read)
        return tuple(map(read, self._fitting(step, bindings)))

    def _fitting(self, step: Step, bindings: Mapping[str, Any]) -> list[Node]:
        nodes = self._by_step[step.name].values()
        return [node for node in nodes if all(bindings.get(index, at) == at for index, at in node.bindings.items())]

    def _extended(self, order: dict[Node, None], nodes: Iterable[Node]) -> dict[Node, None]:
        # Not a closure: one that calls itself would keep the whole problem alive until the collector runs.
        for node in nodes:
            if node not in order:
                self._extended(order, self.inputs(node))[node] = None
        return order

    def _add_nodes(self, step: Step) -> None:
        nodes = self._by_step[step.name] = {}
        if step.when and not set(step.when.needs) & set(step.indexes) and not self.call(step.when, {}):
            return
        for bindings in self._all_bindings(step.indexes, {}):
            if step.when and bindings and not self.call(step.when, bindings):
                continue
            node = Node(step, step.pattern.format_map(bindings), bindings, 1 << len(self.nodes))
            require(node.id not in self.nodes, f"two steps are called '{node.id}': make the names in the data differ")
            require(len(self.nodes) < MAX_STEPS, f"the problem has more than {MAX_STEPS} steps")
            self.nodes[node.id] = nodes[_index_of(step.indexes, bindings)] = node

    def _all_bindings(self, indexes: tuple[str, ...], bound: dict[str, Any]) -> Iterator[dict[str, Any]]:
        if not indexes:
            yield bound
            return
        for value in self.call(self.template.indexes[indexes[0]], bound):
            yield from self._all_bindings(indexes[1:], {**bound, indexes[0]: value})


@contextmanager
def _as_fault(template: Template, node: Node) -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, RecursionError, MemoryError, MlexamError):
        raise
    except Exception as error:
        raise StepFault(f"{template.id}: the step '{node.id}' fails with {described(error)}") from error


def _index_of(indexes: tuple[str, ...], bindings: Mapping[str, Any]) -> Any:
    return bindings[indexes[0]] if len(indexes) == 1 else tuple(map(bindings.__getitem__, indexes))


def fits(part_id: str, pattern: str) -> bool:
    """Only `*` is special in a pattern, since ids hold names from the data."""
    if "*" not in pattern:
        return part_id == pattern
    return _wildcard(pattern).fullmatch(part_id) is not None


@lru_cache(maxsize=1024)
def _wildcard(pattern: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern))))
