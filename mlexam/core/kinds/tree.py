"""A decision tree, given as one rule for each leaf or as an indented outline."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar, TypeAlias

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Math, Text
from mlexam.core.kinds.base import Comparison, Reading
from mlexam.core.kinds.lists import clean, excerpt
from mlexam.core.kinds.named import Named
from mlexam.core.kinds.names import ARROW, Names, cell_safe, names_of
from mlexam.core.kinds.outlines import outline_readings
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import match_sets
from mlexam.core.kinds.values import Option, following, freeze, mapped
from mlexam.core.kinds.widgets import RuleList, Widget
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable

Branch: TypeAlias = tuple[str, Option]
Leaf: TypeAlias = tuple[tuple[Branch, ...], Option]

_FEWEST_LINES, _MOST_LINES = 4, 10
# What may stand before each piece of a rule, tried in order.
_BEFORE_RULE = ("", r"(?i)(?:(?:rules?|tree) ?[:=]\s*)?[{\[(\"']*(?:(?:r|rule )?\d+[.):] ?|[-*•] ?)?(?:if\b ?)?\(?")
_BEFORE_VALUE = (" ?= ?", " ?== ?", r"(?i) is ", " ?: ?", " ?")
_BEFORE_TEST = (r"(?i)\)?\s?(?:,? ?and\b|&&?|[∧^,])\s?\(?",)
_THEN = rf"\)?,?\s?(?:{ARROW}|:)\s?"
_CLASS_NAME = r"(?:\w+ ?(?:=|:| is ) ?|(?i:predict|class) )"
_BEFORE_CLASS = (_THEN + _CLASS_NAME, _THEN)
_BEFORE_LEAF = ("", rf"(?:{ARROW}|(?i:always))? ?{_CLASS_NAME}?")
# The same for the pieces of an outline.
_WORDS = r"(?i:(?:if|elif|else if|root|split on|test)\b:? ?)?[(\[]?"
_LINK = rf"[)\]]?\??(?:\s?(?:{ARROW}|:|-+(?= [^\W\d]))\s?|\n(?:{ARROW})? ?)"
_BEFORE_ROOT = ("", _WORDS)
_BEFORE_BRANCH = (r"[)\]]?[?:]?\n", rf"[)\]]?[?:]?\n(?:= ?|{_WORDS})")
_BEFORE_NODE = (_LINK, _LINK + _WORDS, *_BEFORE_TEST)
_BEFORE_END = (_LINK + _CLASS_NAME, _LINK, rf"{_LINK}(?:[(\[]|return )")
_AFTER_END = re.compile(r"[)\]]?(?: ?\([\d./]+\))?[.;,]?")  # Weka counts a leaf's examples
_AFTER_RULE = re.compile(r"[ .)}\]\"']*(?:[;,|\n][\s;,]*|$)")


@dataclass(frozen=True)
class Tree(Named):
    """Rules `(((column, value), ...), label)`. `attributes` pairs each column with its values."""

    name: ClassVar[str] = "tree"
    name_fields: ClassVar[tuple[str, ...]] = ("attributes", "classes")

    attributes: tuple[tuple[str, tuple[Option, ...]], ...]
    classes: tuple[Option, ...]

    def normal(self, value: Iterable[Any]) -> tuple[Leaf, ...]:
        return tuple(sorted(set(freeze(value)), key=_rule_text))

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        typed, text = text, clean(text).replace(r"$\to$", "->")
        for paths in outline_readings(typed):
            with suppress(Unreadable):
                return Reading(self.normal(_as_tree(map(self._read_path, paths))))
        leaf = _Cursor(text)
        label = leaf.take(names_of(self.classes), _BEFORE_LEAF)
        if label is not None and leaf.end_rule() and leaf.finished and not self._starts_with_test(text):
            return Reading((((), label),))
        cursor = _Cursor(text)
        rules = [self._read_rule(cursor)]
        while not cursor.finished:
            rules.append(self._read_rule(cursor))
        return Reading(self.normal(rules))

    def _starts_with_test(self, text: str) -> bool:
        """`Student = yes` is half a rule, not a leaf with a named class."""
        column = self._columns.at(text, 0)
        return column is not None and column[1] < len(text)

    @property
    def _columns(self) -> Names:
        return names_of(tuple(column for column, _ in self.attributes))

    def _read_rule(self, cursor: "_Cursor") -> Leaf:
        tests, columns, values = [], self._columns, dict(self.attributes)
        column = cursor.take(columns, _BEFORE_RULE)
        if column is None:
            raise cursor.expected(f"an attribute ({columns.listing()})")
        while column is not None:
            value = cursor.take(names_of(values[str(column)]), _BEFORE_VALUE)
            if value is None:
                raise cursor.expected(f"a value of {column}")
            tests.append((str(column), value))
            column = cursor.take(columns, _BEFORE_TEST)
        label = cursor.take(names_of(self.classes), _BEFORE_CLASS)
        if label is None:
            raise cursor.expected("another test, or an arrow and a class,")
        if not cursor.end_rule():
            raise cursor.expected("a semicolon or a new line")
        return tuple(tests), label

    def _read_path(self, path: str) -> Leaf:
        """The lines of an outline from its root to a leaf. An attribute may stand alone, above its values."""
        cursor, tests, values = _Cursor(path), [], dict(self.attributes)
        column = cursor.take(self._columns, _BEFORE_ROOT)
        while column is not None:
            cursor.take(names_of((column,)), _BEFORE_BRANCH)
            value = cursor.take(names_of(values[str(column)]), (*_BEFORE_VALUE, *_BEFORE_BRANCH))
            if value is None:
                raise cursor.expected(f"a value of {column}")
            tests.append((str(column), value))
            column = cursor.take(self._columns, _BEFORE_NODE)
        label = cursor.take(names_of(self.classes), _BEFORE_END)
        if label is None or not tests or not cursor.ends_with(_AFTER_END):
            raise cursor.expected("a class at the end of each branch")
        return tuple(tests), label

    def possible(self, value: tuple[Leaf, ...]) -> bool:
        """Known names, each column tested once on a path, and no case with two classes."""
        known = {(column, each) for column, values in self.attributes for each in values}
        paths = [(dict(tests), label) for tests, label in value]
        return (
            bool(value)
            and all(label in self.classes and len(dict(tests)) == len(tests) for tests, label in value)
            and all(known.issuperset(tests) for tests, _ in value)
            and all(
                label == other_label or any(other.get(column, each) != each for column, each in path.items())
                for (path, label), (other, other_label) in combinations(paths, 2)
            )
        )

    def compare(self, reading: Reading, expected: tuple[Leaf, ...], accuracy: Accuracy) -> Comparison:
        return match_sets(_unordered(reading.value), _unordered(expected))

    def write(self, value: tuple[Leaf, ...], precision: Precision, language: Language = ENGLISH) -> str:
        tests, label = value[0]
        if not tests:
            return cell_safe(str(label))
        text = " ".join("; ".join(map(_rule_text, value)).split())
        return text if cell_safe(text) == text else f"if {text}"

    def show(self, value: tuple[Leaf, ...], precision: Precision, language: Language = ENGLISH) -> Line:
        line = [
            piece
            for tests, label in value
            for piece in (Text("; "), Text(f"{_tests_text(tests)} "), Math(r"\to"), Text(f" {label}"))
        ]
        return tuple(line[1:])

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_tree")

    def widget(self) -> Widget:
        branches = sum(len(values) for _, values in self.attributes)
        lines = min(max(branches, _FEWEST_LINES), _MOST_LINES)
        attributes, classes = mapped((self.attributes, self.classes), str)
        return RuleList(lines, ordered=False, attributes=attributes, classes=classes)

    def slip(self, value: tuple[Leaf, ...], accuracy: Accuracy) -> tuple[Leaf, ...]:
        (tests, label), *others = value
        return self.normal([(tests, following(self.classes, label)), *others])

    def plain(self, value: tuple[Leaf, ...]) -> list[str]:
        return list(map(_rule_text, value))


class _Cursor:
    """A place in typed rules. Each name is looked for among those that can come next, so any may hold `>` or `&`."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0

    @property
    def finished(self) -> bool:
        return self._position == len(self._text)

    def take(self, names: Names, leads: Iterable[str]) -> Option | None:
        """The name that follows one of the patterns `leads`."""
        for pattern in leads:
            lead = re.compile(pattern).match(self._text, self._position)
            if lead and (found := names.at(self._text, lead.end())):
                option, self._position = found
                return option
        return None

    def end_rule(self) -> bool:
        if found := _AFTER_RULE.match(self._text, self._position):
            self._position = found.end()
        return bool(found)

    def ends_with(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.fullmatch(self._text, self._position))

    def expected(self, what: str) -> Unreadable:
        place = "the end" if self.finished else excerpt(self._text[self._position :])
        return Unreadable(f"{what} was expected at {place}")


def _as_tree(rules: Iterable[Leaf]) -> list[Leaf]:
    """`rules`, if all the branches of each node test one attribute. Otherwise the indentation has misled."""
    nodes: dict[tuple[Branch, ...], str | Leaf] = {}
    for rule in (rules := list(rules)):
        tests = rule[0]
        held: list[str | Leaf] = [*(column for column, _ in tests), rule]
        if len(dict(tests)) < len(tests) or any(
            nodes.setdefault(tests[:depth], content) != content for depth, content in enumerate(held)
        ):
            raise Unreadable("the outline is not a tree")
    return rules


def _tests_text(tests: tuple[Branch, ...]) -> str:
    return " & ".join(f"{column}={value}" for column, value in tests)


def _rule_text(rule: Leaf) -> str:
    tests, label = rule
    return f"{_tests_text(tests)} -> {label}" if tests else f"-> {label}"


def _unordered(rules: tuple[Leaf, ...]) -> list[tuple[frozenset[Branch], Option]]:
    return [(frozenset(tests), label) for tests, label in rules]
