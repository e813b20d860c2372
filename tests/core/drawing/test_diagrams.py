import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.cluster import hierarchy

from mlexam.core.drawing import TreeNode, dendrogram, directed_graph, grid_diagram, network, tree_diagram
from mlexam.core.drawing.marks import bounds
from mlexam.core.figure import Circle, Label, Polygon, Polyline
from mlexam.errors import IllPosed


def places(figure):
    return {shape.text: shape.at for shape in figure.shapes if isinstance(shape, Label)}


def lines(figure):
    return [shape for shape in figure.shapes if isinstance(shape, Polyline)]


def nearest(point, named):
    return min(named, key=lambda name: math.dist(point, named[name]))


def test_a_tree_centres_parents_and_puts_each_edge_label_over_its_child():
    at = places(tree_diagram(TreeNode("R", [("l", TreeNode("A", [("m", TreeNode("C"))])), ("r", TreeNode("B"))]), ""))
    assert at["R"][0] == pytest.approx((at["A"][0] + at["B"][0]) / 2)
    assert at["l"][0] == at["A"][0] == at["m"][0] == at["C"][0] < at["r"][0] == at["B"][0]
    assert at["R"][1] > at["l"][1] > at["A"][1] > at["m"][1] > at["C"][1]


def test_a_tree_too_wide_for_the_page_becomes_an_outline_at_full_size():
    figure = tree_diagram(TreeNode("R", [(f"Branch {n}", TreeNode(f"Leaf {n}")) for n in range(20)]), "")
    at = places(figure)
    assert all(at[f"Branch {n}"][1] == pytest.approx(at[f"Leaf {n}"][1]) for n in range(20))
    assert min(shape.size for shape in figure.shapes if isinstance(shape, Label)) == 7


@pytest.mark.parametrize("seed", range(5))
def test_a_dendrogram_shows_scipys_merge_heights(seed):
    linkage = hierarchy.linkage(np.random.default_rng(seed).random((7, 2)), "average")
    members, merges = [[leaf] for leaf in range(7)], []
    for left, right, height, _ in linkage:
        merges.append((members[int(left)], members[int(right)], height))
        members.append(members[int(left)] + members[int(right)])
    figure = dendrogram("ABCDEFG", merges, "")
    at = places(figure)
    order = sorted(range(7), key=lambda leaf: at["ABCDEFG"[leaf]])
    for cluster in members:
        assert np.ptp([order.index(leaf) for leaf in cluster]) == len(cluster) - 1
    heights = np.array([line.points[1][1] - at["0"][1] for line in lines(figure) if line.colour == "blue"])
    assert heights / (at["0.2"][1] - at["0"][1]) * 0.2 == pytest.approx(linkage[:, 2])


def test_each_weight_sits_on_its_own_edge():
    at = places(network(["abc", "de"], "", [[["ad", "bd", "cd"], ["ae", "be", "ce"]]]))
    for source, target in (name for name in at if len(name) == 2):
        way = math.dist(at[source], at[source + target]) + math.dist(at[source + target], at[target])
        assert way == pytest.approx(math.dist(at[source], at[target]))


@pytest.mark.parametrize("seed", range(30))
def test_arrows_join_the_right_nodes_and_pass_through_none(seed):
    rng = np.random.default_rng(seed)
    names = [letter * rng.choice([1, 9]) for letter in "abcdefg"]
    parents = {name: [other for other in names[:n] if rng.random() < 0.4] for n, name in enumerate(names)}
    figure = directed_graph(parents, "")
    ovals = [bounds([s]) for s in figure.shapes if isinstance(s, Circle | Polygon) and s.fill == "pale"]
    nodes = {nearest(box.centre, places(figure)): box for box in ovals}
    drawn = []
    for line in lines(figure):
        ends = [name for end in (0, -1) for name, box in nodes.items() if box.grown(2.1).holds(line.points[end])]
        drawn.append(tuple(ends))
        assert not [name for name, box in nodes.items() if name not in ends and box.crossed_by(pairwise(line.points))]
    assert sorted(drawn) == sorted((parent, name) for name in names for parent in parents[name])


def test_a_graph_does_not_depend_on_the_order_of_parents():
    assert directed_graph({"C": "AB"}, "") == directed_graph({"C": "BA"}, "")


def test_a_cycle_is_refused():
    with pytest.raises(IllPosed, match="cycle: A → B → A"):
        directed_graph({"A": "B", "B": "A"}, "")


def test_a_grid_shades_by_row_and_column():
    figure = grid_diagram(["abc", "def"], "", {(0, 2), (1, 0)})
    at = places(figure)
    assert [nearest(bounds([s]).centre, at) for s in figure.shapes if isinstance(s, Polygon)] == ["c", "d"]
    assert at["a"][1] > at["d"][1]
