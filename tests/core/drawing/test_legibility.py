"""What must hold for every figure, on ordinary and on awkward data."""

import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from sympy import Rational, sqrt

from mlexam.core.drawing import (
    Area,
    Arrow,
    Bars,
    Curve,
    Disc,
    Dots,
    Node,
    Rings,
    Segments,
    Straight,
    bar_chart,
    box_plot,
    dendrogram,
    directed_graph,
    grid_diagram,
    network,
    number_line,
    plot,
    tree_diagram,
)
from mlexam.core.drawing.geometry import Box
from mlexam.core.drawing.marks import bounds
from mlexam.core.figure import Label

LONG = "Average monthly spending on telecommunications (thousands)"
X1, X2 = ("x", "1"), ("x", "2")
YES, NO = Node("Yes"), Node("No")
MERGES = [("A", "D", 1), ("B", "E", sqrt(2)), ("AD", "C", 3), ("ACD", "BE", Rational(13, 2))]


def full_tree(depth, branches, text):
    children = [(f"{text} {branch}", full_tree(depth - 1, branches, text)) for branch in range(branches * (depth > 0))]
    return Node(text, tuple(children))


def chain(names):
    return [(range(count), [count], count * 1e-7) for count in range(1, len(names))]


FIGURES = {
    "clusters": lambda: plot(
        Dots([(1, 1), (2, 1), (1, 3)], 0, "ABC", "Cluster 1"),
        Dots([(6, 5), (7, 7), (8, 5)], 1, "DEF", "Cluster 2"),
        Dots([(2, 7), (3, 8)], 2, "GH", "Cluster 3"),
        Dots([(1, 1)], 0, [("μ", 1)], emphasis=True),
        Dots([(7, Rational(17, 3))], 1, [("μ", 2)], emphasis=True),
        Dots([(2.5, 7.5)], 2, [("μ", 3)], emphasis=True),
        description="d",
        x_label=X1,
        y_label=X2,
        equal=True,
    ),
    "margin": lambda: plot(
        Dots([(1, 1), (-1, 0), (0, -2)], 0, "ABC", "Class −1"),
        Dots([(3, 3), (5, 2), (4, 5)], 1, "DEF", "Class +1"),
        Rings([(1, 1), (3, 3)], "Support vectors"),
        Straight((1, 1), -4, series=3, name="Boundary"),
        Straight((1, 1), -2, True, 3, "Margin"),
        Straight((1, 1), -6, True, 3, "Margin"),
        Arrow((2, 2), (2.6, 2.6), "w"),
        description="d",
        x_label=X1,
        y_label=X2,
        equal=True,
    ),
    "fit": lambda: plot(
        Dots([(1, 52), (2, 61), (4, 64), (5, 78), (8, 85)]),
        Straight((5, -1), 48, series=1),
        Segments([((x, y), (x, 48 + 5 * x)) for x, y in [(1, 52), (2, 61), (4, 64), (5, 78), (8, 85)]]),
        description="d",
        x_label="Hours of study",
        y_label="Score",
    ),
    "roc": lambda: plot(
        Area([(0, 0), (0, 0.5), (0.25, 0.5), (0.25, 1), (1, 1), (1, 0)]),
        Curve([(0, 0), (0, 0.5), (0.25, 0.5), (0.25, 1), (1, 1)]),
        Dots([(0, 0.5), (0.25, 1), (1, 1)], labels=["0.9", "0.6", "0.1"]),
        Straight((1, -1), 0, True, 4),
        description="d",
        x_label="False positive rate",
        y_label="True positive rate",
        equal=True,
        x_range=(0, 1),
        y_range=(0, 1),
    ),
    "losses": lambda: plot(
        Curve([(epoch, 2 / epoch) for epoch in range(1, 31)], name="Training"),
        Curve([(epoch, 2 / epoch + epoch / 40) for epoch in range(1, 31)], 1, name="Validation"),
        description="d",
        x_label="Epoch",
        y_label="Loss",
    ),
    "histogram": lambda: plot(
        Bars(range(0, 101, 10), [0, 1, 0, 2, 3, 4, 4, 3, 1, 1]),
        description="d",
        x_label="Score (%)",
        y_label="Students",
    ),
    "neighbours": lambda: plot(
        *(Dots([(series, 2 * series % 5)], series, ["P"]) for series in range(5)),
        Disc((1, 2), sqrt(5)),
        Arrow((1, 2), (1, 2)),
        description="d",
        equal=True,
    ),
    "coincident": lambda: plot(Dots([(2, 2)] * 9, labels="ABCDEFGHI"), description="d"),
    "tiny and huge": lambda: plot(Dots([(-1e-9, 3e12), (Fraction(4, 10**9), -2e12)], labels="AB"), description="d"),
    "close together": lambda: plot(Dots([(1000000.01, -250000), (1000000.04, 120000)]), description="d", y_label=LONG),
    "long names": lambda: plot(
        Dots([(0, 0), (1, 1)], labels=[LONG[:30], "王小明"], name=LONG), description="d", x_label=LONG, y_label=LONG
    ),
    "flat": lambda: plot(Dots([(0, 1), (40, 1)]), Straight((0, 0), 1), description="d", equal=True),
    "empty": lambda: plot(description="d"),
    "cut off": lambda: plot(
        Curve([(x / 4, (x / 4) ** 3) for x in range(-12, 13)]),
        Area([(-9, -9), (9, -9), (0, 1)]),
        Dots([(0, 0), (7, 7)], labels="AB"),
        Bars([1, 5], [9]),
        Arrow((0, 0), (-9, 9), "v"),
        description="d",
        x_range=(-2, 2),
        y_range=(-3, 3),
    ),
    "number line": lambda: number_line(
        Dots([2, 3, 4, 4], 0, "ABCD", "Cluster 1"),
        Dots([(10,), (12,), (25,)], 1, "EFG", "Cluster 2"),
        Dots([3], 0, [("μ", 1)], emphasis=True),
        Dots([Rational(47, 3)], 1, [("μ", 2)], emphasis=True),
        description="d",
        label="x",
    ),
    "one number": lambda: number_line(Dots([-0.002] * 3), description="d"),
    "box": lambda: box_plot(12, 18, 21, Rational(53, 2), 35, [48, 48, 2], (5.25, 39.25), "d", "Minutes"),
    "flat box": lambda: box_plot(-5, -5, -5, -5, -5, [], (-5, -5), "d", LONG * 2),
    "tree": lambda: tree_diagram(
        Node(
            "Outlook",
            (
                ("Sunny", Node("Humidity", (("High", NO), ("Normal", YES)))),
                ("Overcast", YES),
                ("Rain", Node("Wind\n3 yes, 2 no", (("Strong", NO), ("Weak", YES)))),
            ),
        ),
        "d",
    ),
    "leaf": lambda: tree_diagram(YES, "d"),
    "wordy tree": lambda: tree_diagram(full_tree(1, 3, LONG), "d"),
    "bushy tree": lambda: tree_diagram(full_tree(2, 4, "Income"), "d"),
    "bars": lambda: bar_chart(["1a", "1b", "2a", X1], [0.92, Fraction(2, 3), 0, 1], "d", "Mean credit", (0, 1)),
    "signed bars": lambda: bar_chart([LONG, "b", ""], [-1234.5, 30000, 1e-7], "d"),
    "no bars": lambda: bar_chart([], [], "d"),
    "dendrogram": lambda: dendrogram("ABCDE", MERGES, "d", cut=4),
    "wordy dendrogram": lambda: dendrogram([f"Customer number {n}" for n in range(12)], chain(range(12)), "d"),
    "network": lambda: network(
        [[X1, X2], [("h", 1), ("h", 2)], ["y"]], "d", [[["0.5", "−0.3"], ["0.8", "1"]], [["−1.25", ("v", 2)]]]
    ),
    "dense network": lambda: network(
        [["Age", "Blood pressure", "1"], "abc", "de"], "d", [[["−0.25"] * 3] * 3, [["0.1"] * 3] * 2]
    ),
    "plain network": lambda: network(["abcd", "efghi", "jk"], "d"),
    "alarm": lambda: directed_graph(
        {"Alarm": ["Burglary", "Earthquake"], "John calls": ["Alarm"], "Mary calls": ["Alarm"]}, "d"
    ),
    "complete graph": lambda: directed_graph({"B": "A", "C": "AB", "D": "ABC", "E": ""}, "d"),
    "wordy graph": lambda: directed_graph(
        {LONG: ["A", "Season"], "Wet": [LONG, "Rain", "Season"], "Rain": ["Season"]}, "d"
    ),
    "feature map": lambda: grid_diagram([["1", "−2", "0", "3"]] * 4, "d", {(0, 0), (0, 1), (1, 0), (1, 1)}, "Input"),
    "grid world": lambda: grid_diagram([["Start", "", "+1\ngoal"], ["", "wall", ("s", 5)]], "d", {(0, 2)}, LONG),
    "wide grid": lambda: grid_diagram([["−100.25"] * 14], "d"),
}


def assert_legible(figure):
    page = Box(0, 0, figure.width, figure.height).grown(1e-6)
    assert figure.description == "d"
    assert figure.width <= 160
    assert math.isfinite(figure.height)
    assert [shape for shape in figure.shapes if not all(map(page.holds, bounds([shape]).corners))] == []
    labels = [shape for shape in figure.shapes if isinstance(shape, Label) and shape.text]
    assert [(a.text, b.text) for a, b in combinations(labels, 2) if bounds([a]).overlapping([bounds([b])])] == []


@pytest.mark.parametrize("name", FIGURES)
def test_shapes_stay_inside_and_labels_stay_apart(name):
    assert_legible(FIGURES[name]())


@pytest.mark.parametrize("equal", [False, True])
def test_scatter_plots_of_any_magnitude_keep_every_label(equal):
    rng = np.random.default_rng(1)
    for _ in range(100):
        points = (rng.integers(-5, 6, (10, 2)) + rng.choice([0, 0, 1000])) * 10.0 ** rng.integers(-9, 10, 2)
        figure = plot(Dots(points, labels="ABCDEFGHIJ"), description="d", x_label="x", y_label="Income", equal=equal)
        assert_legible(figure)
        assert {shape.text for shape in figure.shapes if isinstance(shape, Label)} >= set("ABCDEFGHIJ")


def test_trees_of_any_shape_are_legible():
    rng = np.random.default_rng(2)

    def grow(depth):
        branches = rng.integers(0, 4) if depth else 0
        return Node(
            LONG[: rng.integers(1, 30)], [(LONG[: rng.integers(0, 20)], grow(depth - 1)) for _ in range(branches)]
        )

    for _ in range(40):
        assert_legible(tree_diagram(grow(3), "d"))
