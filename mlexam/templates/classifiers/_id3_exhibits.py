"""The gain table and the drawn tree of a decision-tree solution."""

from collections.abc import Mapping, Sequence

from mlexam.authoring import Figure, Grid, drawing, rounded, table
from mlexam.solvers.id3 import Examples, Leaf, leaf_reached
from mlexam.templates.classifiers._id3_data import TrainingSet


def root_scores(given: TrainingSet) -> Grid:
    return _score_table(given, [given.examples])


def lower_scores(given: TrainingSet, root: str | None) -> Grid | str:
    below = [node for node, _ in given.inner_nodes(root)[1:]]
    return _score_table(given, below) if below else "Here there is no such branch."


def diagram(rules: Sequence[Leaf]) -> Figure:
    spoken = "; ".join(" and ".join(map(" is ".join, tests)) + f" gives {label}" for tests, label in rules)
    return drawing.tree_diagram(_subtree(rules), f"The decision tree: {spoken}.")


def route(rules: Sequence[Leaf], query: Mapping[str, str]) -> str:
    return ", then ".join(map(" = ".join, leaf_reached(rules, query)[0])) or "the root is itself a leaf"


def _score_table(given: TrainingSet, nodes: Sequence[Examples]) -> Grid:
    """For each node, the class counts and the score of every attribute that can split it."""
    rows = [
        (_path(node), column, _counts(node, column), rounded(score))
        for node in nodes
        for column, score in node.scores(given.criterion).items()
    ]
    counts = f"Examples ({' : '.join(given.examples.classes)})"
    return table(rows, header=("Node", "Attribute", counts, given.measure[0].upper() + given.measure[1:]))


def _path(node: Examples) -> str:
    return ", ".join(map(" = ".join, node.tests)) or "root"


def _counts(node: Examples, column: str) -> str:
    branches = zip(node.values[column], node.branches(column), strict=True)
    return ", ".join(f"{value} {':'.join(map(str, counts))}" for value, counts in branches)


def _subtree(rules: Sequence[Leaf]) -> drawing.Node:
    tests, label = rules[0]
    if not tests:
        return drawing.Node(label)
    branches: dict[str, list[Leaf]] = {}
    for ((_, value), *rest), outcome in rules:
        branches.setdefault(value, []).append((tuple(rest), outcome))
    return drawing.Node(tests[0][0], [(value, _subtree(branch)) for value, branch in branches.items()])
