"""The data of a Bayesian network, its picture, and its probabilities written out."""

from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product

from pydantic import Field

from mlexam.authoring import (
    Figure,
    Given,
    Grid,
    IllPosed,
    Name,
    Names,
    Num,
    Tex,
    approximate,
    drawing,
    exact,
    factors,
    listed,
    require,
    table,
    terms,
    tex,
)
from mlexam.solvers.bayes_net import Network, Values, Variable, with_ancestors

MAX_NODES = 60
MAX_PARENTS = 12


def row_keys(parents: int) -> list[str]:
    """TT, TF, FT, FF for two parents."""
    return ["".join(letters) for letters in product("TF", repeat=parents)]


class Node(Given):
    """`p` is the chance of true: a number for a root, and otherwise keyed by the parents' values, as in `TF`."""

    parents: Names = ()
    p: Num | dict[str, Num]

    @property
    def variable(self) -> Variable:
        rows = self.p if isinstance(self.p, dict) else {"": self.p}
        if_true = {
            tuple(letter == "T" for letter in key): approximate(rows[key]) for key in row_keys(len(self.parents))
        }
        return Variable(self.parents, if_true, {row: 1 - chance for row, chance in if_true.items()})


class BeliefNetwork(Given):
    nodes: dict[Name, Node]
    joint: dict[Name, bool] | None = None
    query: Name | None = None
    evidence: dict[Name, bool] = Field(default_factory=dict)

    def check(self) -> None:
        require(1 <= len(self.nodes) <= MAX_NODES, f"a network needs 1 to {MAX_NODES} nodes")
        for name, node in self.nodes.items():
            _check_node(name, node)
        parents = [parent for node in self.nodes.values() for parent in node.parents]
        for name in (*parents, *(self.joint or ()), *self.evidence, *filter(None, [self.query])):
            require(name in self.nodes, f"there is no node called '{name}'")
        require(self.joint is None or len(self.joint) == len(self.nodes), "'joint' must give a value to every node")
        require(self.query or not self.evidence, "'evidence' needs a 'query'")
        try:
            TopologicalSorter({name: node.parents for name, node in self.nodes.items()}).prepare()
        except CycleError as error:
            raise IllPosed(f"the arrows form a cycle, {' → '.join(error.args[1])}: remove one of them") from None

    @cached_property
    def network(self) -> Network:
        return {name: node.variable for name, node in self.nodes.items()}

    @cached_property
    def hidden(self) -> list[str]:
        """The nodes that have to be summed out."""
        known = self.case("true")
        return [name for name in with_ancestors(self.network, known) if name not in known]

    def case(self, value: str) -> dict[str, bool]:
        """The evidence, with the query node at `value` unless it is itself observed."""
        return {str(self.query): value == "true", **self.evidence}

    def contradicts(self, value: str) -> bool:
        return self.case(value)[str(self.query)] != (value == "true")


def _check_node(name: str, node: Node) -> None:
    count = len(node.parents)
    require(len(set(node.parents)) == count <= MAX_PARENTS, f"'{name}' needs different parents, {MAX_PARENTS} at most")
    rows = node.p if isinstance(node.p, dict) else {"": node.p}
    wanted = f"a table with the {2**count} keys {'T' * count} to {'F' * count}" if count else "one number"
    require(set(rows) == set(row_keys(count)), f"p of '{name}' should be {wanted}")
    require(all(0 <= chance <= 1 for chance in rows.values()), f"p of '{name}' must lie from 0 to 1")


def events(values: Values, names: Names | None = None) -> Tex:
    """`A = T, B = F`. A name without a value stands alone."""
    shown = (
        tex("@{=}@", name, "T" if values[name] else "F") if name in values else name
        for name in (values if names is None else names)
    )
    return tex("@", listed(shown))


def conditional(network: Network, name: str, values: Values) -> Tex:
    own, parents = events(values, (name,)), network[name].parents
    return tex(r"P(@ \mid @)", own, events(values, parents)) if parents else tex("P(@)", own)


def factorisation(network: Network, values: Values) -> Tex:
    return factors("@", [conditional(network, name, values) for name in with_ancestors(network, values)])


def enumeration(network: Network, values: Values) -> Tex:
    """A product of table entries for each way to fill in the hidden nodes."""
    order = with_ancestors(network, values)
    hidden = [name for name in order if name not in values]
    cases = ({**values, **dict(zip(hidden, rest, strict=True))} for rest in product((True, False), repeat=len(hidden)))
    return terms("@", [factors("@", [exact(network[n].chance(case[n], case)) for n in order]) for case in cases])


def graph(network: Network) -> Figure:
    parents = {name: variable.parents for name, variable in network.items()}
    arrows = "; ".join(f"{parent} to {name}" for name in parents for parent in parents[name])
    return drawing.directed_graph(
        parents, f"A Bayesian network with {f'arrows from {arrows}' if arrows else 'no arrows'}."
    )


def entries(network: Network) -> Grid:
    return table(
        (conditional(network, name, {name: True, **dict(zip(variable.parents, row, strict=True))}), exact(chance))
        for name, variable in network.items()
        for row, chance in variable.if_true.items()
    )
