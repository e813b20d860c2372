"""Figures for papers, solutions and reports, legible in black and white.

Every function returns a `Figure` and takes SymPy numbers, fractions or floats. Text is literal; a pair such as
`("x", "1")` is text with a subscript.
"""

from mlexam.core.drawing.bars import bar_chart
from mlexam.core.drawing.canvases import empty_frame, round_range
from mlexam.core.drawing.dendrograms import dendrogram, height_axis
from mlexam.core.drawing.graphs import directed_graph
from mlexam.core.drawing.grids import grid_diagram
from mlexam.core.drawing.layers import Area, Arrow, Bars, Curve, Disc, Dots, Layer, Rings, Segments, Straight
from mlexam.core.drawing.networks import network
from mlexam.core.drawing.one_axis import box_plot, number_line, value_axis
from mlexam.core.drawing.plots import plot
from mlexam.core.drawing.text import Text, in_words
from mlexam.core.drawing.trees import TreeNode, tree_diagram

__all__ = [
    "Area",
    "Arrow",
    "Bars",
    "Curve",
    "Disc",
    "Dots",
    "Layer",
    "Rings",
    "Segments",
    "Straight",
    "Text",
    "TreeNode",
    "bar_chart",
    "box_plot",
    "dendrogram",
    "directed_graph",
    "empty_frame",
    "grid_diagram",
    "height_axis",
    "in_words",
    "network",
    "number_line",
    "plot",
    "round_range",
    "tree_diagram",
    "value_axis",
]

Node = TreeNode  # Its name in the first release.
