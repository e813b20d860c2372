"""Answers that are sets of names, or sets of such sets."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeAlias

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Math, Text
from mlexam.core.kinds.base import Comparison, Kind, Reading, Tally
from mlexam.core.kinds.lists import bracketed, clean, says_none, split, unbracketed
from mlexam.core.kinds.named import Named
from mlexam.core.kinds.names import CODE, Names, names_of
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import WRONG, match_sets
from mlexam.core.kinds.values import Option, freeze, in_order
from mlexam.core.kinds.widgets import PickMany, SetList, Widget, Writing
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable

Group: TypeAlias = tuple[Option, ...]
Implication: TypeAlias = tuple[Group, Group]

_MOST_TICK_BOXES = 16
_AND = re.compile(r" (?:and|&) ", re.IGNORECASE)
_GROUP_NAME = re.compile(r"(?<![^\s,;{])(?:[Cc]luster |[Gg]roup )?\w{1,20} ?[:=](?!>)")
_NOISE = re.compile(r"\b(?:noise|outliers?)\b", re.IGNORECASE)
_NOISE_AT_END = re.compile(
    rf"(?<=[\w}}])[,;.\s]+(?:and |with )?\(?{_NOISE.pattern}(?: points?)? ?[:=]? ?"
    rf"(?:\{{[^{{}}]*\}}|\w[^;{{}}\n:=]*)\)?\.?$"
    rf"|(?<=\}})[,;.\s]+\(?[\w, ]+ (?:is|are) {_NOISE.pattern}\)?\.?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _NameSet(Named):
    """A set, perhaps empty, built from the public `options`. Wrong members cancel right ones."""

    options: tuple[Option, ...]
    none: str = field(default="none", kw_only=True)

    def worded(self, language: Language) -> Kind:
        return Named.worded(replace(self, none=say(language, "none")), language)

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        names, text = names_of(self.options), clean(text)
        if says_none(text, self.none) and names.whole(text.strip("()[]{}")) is None:
            return Reading(())
        return Reading(self.normal(self._members(text, names)))

    def compare(self, reading: Reading, expected: tuple[Any, ...], accuracy: Accuracy) -> Comparison:
        return match_sets(reading.value, expected)

    def write(self, value: tuple[Any, ...], precision: Precision, language: Language = ENGLISH) -> str:
        if value:
            return self._text(value)
        return self.none if names_of(self.options).whole(self.none) is None else "{}"

    def show(self, value: tuple[Any, ...], precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(self._text(value) if value else say(language, "none")),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, f"request_{self.name}", none=say(language, "none"))

    @abstractmethod
    def _members(self, text: str, names: Names) -> Iterable[Any]: ...

    @abstractmethod
    def _text(self, value: tuple[Any, ...]) -> str: ...


@dataclass(frozen=True)
class Members(_NameSet):
    """Some of `options`: names, row numbers, or the letters of a multiple-select question.

    With `never_empty`, the request does not offer "none".
    """

    name: ClassVar[str] = "members"

    never_empty: bool = field(default=False, kw_only=True)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_some_members") if self.never_empty else super().request(precision, language)

    def normal(self, value: Iterable[Option]) -> Group:
        return in_order(freeze(value))

    def possible(self, value: Group) -> bool:
        return set(value) <= set(self.options)

    def compare(self, reading: Reading, expected: Group, accuracy: Accuracy) -> Comparison:
        if set(reading.value) == set(self.options) != set(expected):
            return replace(WRONG, tally=Tally("everything"))
        return match_sets(reading.value, expected)

    def widget(self) -> Widget:
        ticks = PickMany(tuple(map(str, self.options)))
        return ticks if len(self.options) <= _MOST_TICK_BOXES else Writing(2, "…, …, …", ordered=False, on_screen=ticks)

    def is_all_or_none(self, value: Group) -> bool:
        return not value or set(value) == set(self.options)

    def slip(self, value: Group, accuracy: Accuracy) -> Group:
        return _another_group(value, self.options)

    def _members(self, text: str, names: Names) -> Iterable[Option]:
        if text.casefold() in ("all", "all of them", "all of the above") and names.whole(text) is None:
            return self.options
        return names.members(names.encode(text))

    def _text(self, value: Group) -> str:
        return _braced(value)


@dataclass(frozen=True)
class Groups(_NameSet):
    """A set of sets of `options`. In a `partition`, such as clusters, no name is in two; some may be in none."""

    name: ClassVar[str] = "groups"

    partition: bool = False

    def normal(self, value: Iterable[Iterable[Option]]) -> tuple[Group, ...]:
        return in_order(in_order(group) for group in freeze(value) if group)

    def possible(self, value: tuple[Group, ...]) -> bool:
        members = [member for group in value for member in group]
        overlaps = len(set(members)) < len(members)
        return set(members) <= set(self.options) and not (self.partition and overlaps)

    def doubtful(self, reading: Reading, expected: tuple[Group, ...]) -> bool:
        """`A, B, C` may mean one set of three or three sets of one."""
        members = in_order(member for group in expected for member in group)
        return len(members) > 1 and {reading.value, expected} == {(members,), tuple((member,) for member in members)}

    def widget(self) -> Widget:
        return SetList(3, ordered=False, options=tuple(map(str, self.options)))

    def slip(self, value: tuple[Group, ...], accuracy: Accuracy) -> tuple[Group, ...]:
        if len(value) < 2:
            return self.normal([_another_group(value[0] if value else (), self.options)])
        if not self.partition:
            return value[:-1]
        largest, second, *others = sorted(value, key=len, reverse=True)
        return self.normal([largest[:-1], (*second, largest[-1]), *others])

    def _members(self, text: str, names: Names) -> Iterable[Iterable[Option]]:
        if not _NOISE.search(" ".join(map(str, self.options))):
            text = _NOISE_AT_END.sub("", text) if self.partition else text
            if _NOISE.search(text):
                raise Unreadable("it is not clear which names are noise")
        try:
            coded = names.encode(text)
        except Unreadable:
            # "Cluster 1" and "Cluster 2" name groups. Beside those, or beside groups without a name, "Rest" may not.
            stems = {re.sub(r"\d|\b\w\b|\W", "", name.casefold()) for name in _GROUP_NAME.findall(text)}
            if len(stems) > 1 or not _GROUP_NAME.match(text.lstrip("{")):
                raise
            coded = names.encode(_GROUP_NAME.sub(";", text))
        if "," in coded and _AND.search(text) and not re.search(rf"[;|\n(\[{{]|{CODE}{CODE}", coded):
            raise Unreadable("'and' may join two names or two sets; braces would tell")
        pieces = [group for piece in self._groups(coded.strip("; ")) for group in bracketed(piece) or [piece]]
        if any(re.search(r"[(\[{]", unbracketed(piece)) for piece in pieces):
            raise Unreadable("some sets are in brackets and some are not")
        return map(names.decode, pieces)

    def _groups(self, coded: str) -> list[str]:
        body = unbracketed(coded)
        if enclosed := bracketed(body):
            return enclosed
        if len(lines := split(body, r"[;|\n]")) > 1:
            return lines
        if re.search(r"[(\[{]", body):
            return split(body, ",")
        pieces = split(body, "[, ]" if re.search(CODE * 2, body) else ",")
        is_plain_list = all(len(piece) == 1 for piece in pieces)
        return [body] if is_plain_list and (self.partition or body != coded) else pieces

    def _text(self, value: tuple[Group, ...]) -> str:
        return ", ".join(map(_braced, value))


@dataclass(frozen=True)
class Implications(_NameSet):
    """A set of rules, each a pair of sets of `options`: if these, then those."""

    name: ClassVar[str] = "implications"

    def normal(self, value: Iterable[Iterable[Iterable[Option]]]) -> tuple[Implication, ...]:
        return in_order(tuple(map(in_order, rule)) for rule in freeze(value))

    def possible(self, value: tuple[Implication, ...]) -> bool:
        return all(
            given and implied and set(given).isdisjoint(implied) and {*given, *implied} <= set(self.options)
            for given, implied in value
        )

    def show(self, value: tuple[Implication, ...], precision: Precision, language: Language = ENGLISH) -> Line:
        line = [
            piece
            for given, implied in value
            for piece in (Text("; "), Text(f"{_braced(given)} "), Math(r"\to"), Text(f" {_braced(implied)}"))
        ]
        return tuple(line[1:]) or super().show(value, precision, language)

    def widget(self) -> Widget:
        return SetList(3, ordered=False, options=tuple(map(str, self.options)), pairs=True)

    def slip(self, value: tuple[Implication, ...], accuracy: Accuracy) -> tuple[Implication, ...]:
        return value[:-1] if value else ((self.options[:1], self.options[1:2]),)

    def _members(self, text: str, names: Names) -> Iterable[Iterable[Iterable[Option]]]:
        coded = unbracketed(names.encode(re.sub(r"(?i)(?<![^\s;,])if (?![-=→])", "", text), "→"))
        lines = bracketed(coded) or split(coded, r"[;|\n]")
        rules = [rule for line in lines for rule in (split(line, ",") if line.count("→") > 1 else [line])]
        sides = [[names.members(side) for side in rule.split("→")] for rule in rules]
        if not all(len(rule) == 2 and all(rule) for rule in sides):
            raise Unreadable("each rule needs one arrow between two sets, and a semicolon before the next rule")
        return sides

    def _text(self, value: tuple[Implication, ...]) -> str:
        return "; ".join(f"{_braced(given)} -> {_braced(implied)}" for given, implied in value)


def _braced(group: Group) -> str:
    return "{" + ", ".join(map(str, group)) + "}"


def _another_group(group: Group, options: Group) -> Group:
    """`group` with one member fewer or, if that would leave none, one more."""
    outside = [option for option in options if option not in group]
    return in_order([*group, outside[0]]) if len(group) < 2 and outside else group[:-1]
