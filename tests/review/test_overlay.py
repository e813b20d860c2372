"""Where the right drawing lies on what a student drew on."""

import pytest

from mlexam.core.dealer import Dealer
from mlexam.core.document import Beside, Picture, paragraphs
from mlexam.core.drawing import Dots, TreeNode, dendrogram, empty_frame, height_axis, plot, tree_diagram
from mlexam.core.figure import Circle, Label, Polyline
from mlexam.core.parts import Demands
from mlexam.core.wording.solution import model_drawing
from mlexam.core.wording.writer import prompt_and_below
from mlexam.core.words import ENGLISH
from mlexam.review.overlay import overlay
from mlexam.templates.catalogue import find_template


def labels(figure):
    return {shape.text: shape.at for shape in figure.shapes if isinstance(shape, Label)}


@pytest.mark.parametrize(
    ("family", "free"),
    [
        ("five-number-summary", "y"),
        ("id3", "xy"),
        ("svm", ""),
        ("least-squares", ""),
        ("hierarchical-clustering", "x"),
        ("roc-auc", ""),
    ],
)
def test_every_family_lays_its_drawing_over_its_canvas(family, free):
    dealer = Dealer(find_template(family), demands=Demands(also=("drawing",)))
    for problem in map(dealer.deal, range(3)):
        (canvas,) = prompt_and_below(problem, "drawing")[1]
        laid = overlay(canvas, model_drawing(problem, "drawing", ENGLISH, {}))
        assert laid.free == free and laid.shown.shapes
        assert not set(laid.shown.shapes) & set(canvas.shapes)


@pytest.mark.parametrize("ranges", [{"x_range": (0, 10), "y_range": (20, 30)}, {"width": 50}])
def test_a_plot_takes_the_scales_of_the_printed_axes_and_leaves_its_own_behind(ranges):
    axes = plot(x_range=(0, 10), y_range=(20, 30), description="")
    model = plot(Dots([(2, 24), (8, 28)], name="data"), x_label="hours", description="", **ranges)
    at = labels(axes)
    dots = overlay(axes, (Beside((model,)),)).shown.shapes
    assert all(isinstance(dot, Circle) for dot in dots)
    assert [dot.centre for dot in dots] == [pytest.approx((at[x][0], at[y][1])) for x, y in (("2", "24"), ("8", "28"))]


@pytest.mark.parametrize("names", ["ABC", "123"])
def test_a_dendrogram_has_its_merges_at_the_printed_heights_and_names_its_leaves(names):
    axis = height_axis(10)
    laid = overlay(axis, (dendrogram(names, [([0], [1], 2), ([0, 1], [2], 8)], ""),)).shown
    heights = [shape.points[1][1] for shape in laid.shapes if isinstance(shape, Polyline)]
    assert heights == pytest.approx([labels(axis)[height][1] for height in "28"])
    assert list(labels(laid)) == list(names)


def test_a_tree_is_centred_and_keeps_its_shape():
    frame, tree = empty_frame(70), tree_diagram(TreeNode("Wind", [("1", TreeNode("Yes")), ("2", TreeNode("No"))]), "")
    place = overlay(frame, (tree,)).place
    assert place.centre == pytest.approx((0.5, 0.5)) and 0.9 < max(place.width, place.height) < 1.05
    assert place.width * frame.width / (place.height * frame.height) == pytest.approx(tree.width / tree.height, 0.05)


def test_a_picture_covers_one_of_its_shape_and_words_cover_nothing():
    printed = Picture(b"", 80, "A map", 40)
    assert overlay(printed, (Picture(b"", 50, "The route", 25),)).place == (0, 0, 1, 1)
    assert overlay(printed, paragraphs(())) is None
