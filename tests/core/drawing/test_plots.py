"""Plots are read back as a student would read them: from the numbers on their axes."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy

from mlexam.core.drawing import Area, Bars, Curve, Disc, Dots, Straight, bar_chart, box_plot, number_line, plot
from mlexam.core.drawing.marks import bounds
from mlexam.core.figure import Circle, Label, Polygon, Polyline


def shapes(figure, kind, **style):
    return [s for s in figure.shapes if isinstance(s, kind) and all(getattr(s, k) == v for k, v in style.items())]


def numbers(figure, axis):
    """(place, text) along an axis."""
    labels = shapes(figure, Label, anchor=("middle", "end")[axis], size=7)
    return [(label.at[axis], label.text) for label in labels if label.text[-1].isdigit()]


def reading(figure, axis):
    places, texts = zip(*numbers(figure, axis), strict=True)
    return np.polynomial.Polynomial.fit(places, [float(text.replace("−", "-")) for text in texts], 1)


def read(figure, points):
    x, y = reading(figure, 0), reading(figure, 1)
    return np.array([(x(across), y(up)) for across, up in points])


@pytest.mark.parametrize("equal", [False, True])
@pytest.mark.parametrize(
    "points",
    [
        [(1, 2), (7, -3)],
        [(sympy.sqrt(2), sympy.Rational(1, 3)), (Fraction(5, 2), np.int64(4))],
        [(-2e-9, 1e-9), (3e-9, 8e-9)],
        [(1e12, 3e12), (5e12, -1e12)],
        [(2001, 5), (2001, 5)],
    ],
)
def test_dots_stand_at_their_coordinates(points, equal):
    figure = plot(Dots(points), description="", equal=equal)
    found = read(figure, [dot.centre for dot in shapes(figure, Circle)])
    np.testing.assert_allclose(found, np.array(points, float))


@pytest.mark.parametrize(
    ("values", "limits", "expected"),
    [
        ([0, 1, 2], None, "0 1 2"),
        ([-3, 4], None, "−3 −2 −1 0 1 2 3 4"),
        ([3, 97], None, "0 20 40 60 80 100"),
        ([0, 1], (0, 1), "0 0.2 0.4 0.6 0.8 1.0"),
        ([0.1, 0.7], None, "0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
    ],
)
def test_ticks_are_round_numbers(values, limits, expected):
    figure = plot(Dots([(value, 0) for value in values]), description="", x_range=limits)
    assert " ".join(text for _, text in numbers(figure, 0)) == expected


@pytest.mark.parametrize(
    ("normal", "offset", "ends"),
    [
        ((1, 1), -2, [(0, 2), (2, 0)]),
        ((2, 0), -3, [(1.5, 0), (1.5, 4)]),
        ((0, -1), 4, [(0, 4), (4, 4)]),
        ((3, -1), -2, [(2 / 3, 0), (2, 4)]),
    ],
)
def test_a_straight_line_runs_from_edge_to_edge(normal, offset, ends):
    figure = plot(Straight(normal, offset), description="", x_range=(0, 4), y_range=(0, 4))
    (line,) = shapes(figure, Polyline, colour="blue")
    np.testing.assert_allclose(sorted(read(figure, line.points).round(5).tolist()), ends, atol=1e-5)


@pytest.mark.parametrize("line", [Straight((1, 1), -100), Straight((0, 0), 1), Curve([(1, 1)])])
def test_a_line_with_nothing_to_show_is_left_out(line):
    assert shapes(plot(Dots([(0, 0), (2, 2)]), line, description=""), Polyline, colour="blue") == []


def test_a_curve_that_leaves_the_range_is_broken_there():
    figure = plot(Curve([(0, 0), (2, 8), (4, 0)]), description="", y_range=(0, 4))
    found = [read(figure, line.points) for line in shapes(figure, Polyline, colour="blue")]
    np.testing.assert_allclose(found, [[(0, 0), (1, 4)], [(3, 4), (4, 0)]], atol=1e-5)


def test_an_area_is_cut_to_the_range():
    figure = plot(Area([(0, 0), (6, 0), (0, 6)]), description="", x_range=(0, 4), y_range=(0, 4))
    (area,) = shapes(figure, Polygon)
    np.testing.assert_allclose(read(figure, area.points), [(0, 0), (4, 0), (4, 2), (2, 4), (0, 4)], atol=1e-5)


def test_a_disc_is_round_on_equal_axes():
    figure = plot(Dots([(0, 0), (20, 6)]), Disc((5, 3), 2), description="", equal=True)
    (outline,) = shapes(figure, Polyline, dashed=True)
    assert bounds([outline]).width == pytest.approx(bounds([outline]).height)
    assert [math.dist(point, (5, 3)) for point in read(figure, outline.points)] == pytest.approx([2] * 49)


def test_histogram_bars_span_their_bins():
    figure = plot(Bars([0, 5, 10, 20], [2, 0, 7]), description="")
    found = [read(figure, bar.points[::2]) for bar in shapes(figure, Polygon)]
    np.testing.assert_allclose(found, [[(0, 0), (5, 2)], [(10, 0), (20, 7)]], atol=1e-5)


@pytest.mark.parametrize(("dashed", "marked"), [(False, True), (True, False)])
def test_named_lines_that_differ_only_in_colour_get_markers(dashed, marked):
    figure = plot(Curve([(0, 0), (1, 1)], name="a"), Curve([(0, 1), (1, 0)], 1, dashed, "b"), description="")
    assert (len(shapes(figure, Circle)) > 1) == (len(shapes(figure, Polygon)) > 1) == marked


def test_a_centroid_does_not_hide_the_point_under_it():
    large, small = shapes(plot(Dots([(1, 1)]), Dots([(1, 1)], emphasis=True), description=""), Circle)
    assert large.radius > small.radius


@pytest.mark.parametrize("value", [math.inf, math.nan, sympy.nan, sympy.I])
def test_what_is_not_a_real_number_is_refused(value):
    with pytest.raises(ArithmeticError):
        plot(Dots([(0, value)]), description="")


def test_a_number_line_stacks_equal_values():
    figure = number_line(Dots([-4, (7,), 7]), description="")
    xs, ys = np.transpose([dot.centre for dot in shapes(figure, Circle)])
    assert reading(figure, 0)(xs) == pytest.approx([-4, 7, 7])
    assert ys[0] == ys[1] < ys[2] - 1.8


def test_a_box_plot_shows_its_summary():
    figure = box_plot(12, 18, 21, 26, 35, [48], (6, 38), "", "")
    x = reading(figure, 0)

    def places(kind, **style):
        return sorted({round(x(point[0]), 6) for shape in shapes(figure, kind, **style) for point in shape.points})

    assert places(Polyline, colour="black") == [12, 35]
    assert places(Polygon) == [18, 26]
    assert places(Polyline, colour="blue") == [21]
    assert places(Polyline, dashed=True) == [6, 38]
    assert [x(circle.centre[0]) for circle in shapes(figure, Circle)] == pytest.approx([48])


def test_bars_reach_their_values_and_print_them_rounded_half_up():
    values = [0.3125, -1234.5, 2000, 0, 100, 2e-7]
    figure = bar_chart("abcdef", values, "")
    ends = [reading(figure, 0)(bar.points[1][0]) for bar in shapes(figure, Polygon)]
    assert ends == pytest.approx([value for value in values if value], abs=1e-9)
    texts = [label.text for label in shapes(figure, Label, anchor="start")]
    assert texts == ["0.313", "−1235", "2000", "0", "100", "2e−7"]
