"""The gain table and the drawn tree of a decision-tree solution."""

from collections.abc import Sequence

from mlexam.authoring import Figure, Grid, drawing, rounded, table
from mlexam.solvers.id3 import Criterion, Examples, Leaf

MEASURES = {"entropy": "information gain", "gain_ratio": "gain ratio", "gini": "weighted Gini impurity"}


def score_table(nodes: Sequence[Examples], criterion: Criterion) -> Grid:
    """For each node, the class counts and the score of every attribute that can split it."""
    rows = [
        (_path(node), column, _counts(node, column), rounded(score))
        for node in nodes
        for column, score in node.scores(criterion).items()
    ]
    counts = f"Examples ({' : '.join(nodes[0].classes)})"
    return table(rows, header=("Node", "Attribute", counts, MEASURES[criterion].capitalize().replace("gini", "Gini")))


def rule_tree(rules: Sequence[Leaf]) -> Figure:
    spoken = "; ".join(" and ".join(map(" is ".join, tests)) + f" gives {label}" for tests, label in rules)
    return drawing.tree_diagram(_subtree(rules), f"The decision tree: {spoken}.")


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
