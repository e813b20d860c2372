"""The commonest question on what a result means: which way would it move?"""

from mlexam.authoring import Exact, compare

__all__ = ["TRENDS", "trend"]

TRENDS = {"rises": "It increases.", "falls": "It decreases.", "stays": "It stays the same."}
"""Options for `Template.meaning`."""


def trend(before: Exact, after: Exact) -> str:
    """The id of the option in `TRENDS` that describes this change."""
    return {1: "rises", -1: "falls", 0: "stays"}[compare(after, before)]
