"""Kinds of answer. Each knows how to read, check, compare, print and store its values, and has a widget."""

from operator import methodcaller

from mlexam.core.kinds.arrays import Matrix, Vector
from mlexam.core.kinds.base import Comparison, Kind, Reading
from mlexam.core.kinds.choice import Choice, YesNo
from mlexam.core.kinds.drawing import Drawing
from mlexam.core.kinds.formula import Formula
from mlexam.core.kinds.number import Count, Number, Probability
from mlexam.core.kinds.number_sets import NumberSet, PointSet
from mlexam.core.kinds.phrases import REQUEST_WORDS
from mlexam.core.kinds.sequences import Labels, Ordering
from mlexam.core.kinds.sets import Groups, Implications, Members
from mlexam.core.kinds.storage import load_kind
from mlexam.core.kinds.text import Open, ShortText
from mlexam.core.kinds.tree import Tree

__all__ = [
    "REQUEST_WORDS",
    "Choice",
    "Comparison",
    "Count",
    "Drawing",
    "Formula",
    "Groups",
    "Implications",
    "Kind",
    "Labels",
    "Matrix",
    "Members",
    "Number",
    "NumberSet",
    "Open",
    "Ordering",
    "PointSet",
    "Probability",
    "Reading",
    "ShortText",
    "Tree",
    "Vector",
    "YesNo",
    "load_kind",
]

# Their names in the first release.
Match, store_kind = Comparison, methodcaller("record")
