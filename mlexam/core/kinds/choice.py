"""Answers that pick one option."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Text
from mlexam.core.kinds.base import Box, Match, Reading
from mlexam.core.kinds.lists import clean, excerpt, without_label
from mlexam.core.kinds.named import Named
from mlexam.core.kinds.names import cell_safe, names_of
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import RIGHT, WRONG
from mlexam.core.kinds.values import Option, following
from mlexam.core.numerals import with_minus_sign
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable

_TRUTHS = {**dict.fromkeys(("yes", "y", "true", "t"), True), **dict.fromkeys(("no", "n", "false", "f"), False)}


@dataclass(frozen=True)
class Choice(Named):
    """One of `options`."""

    name: ClassVar[str] = "choice"
    guessable: ClassVar[bool] = True

    options: tuple[Option, ...]

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        names, text = names_of(self.options), clean(text)
        if (option := names.whole(text)) is not None:
            return Reading(option)
        rest = without_label(text)
        option = names.whole(rest)
        first, *others = names.decode(names.encode(text)) if option is None else [option]
        if others or names.whole(text.removesuffix(rest).rstrip(":= ")) not in (None, first):
            raise Unreadable("the answer names more than one option")
        return Reading(first)

    def possible(self, value: Option) -> bool:
        return value in self.options

    def compare(self, reading: Reading, expected: Option, accuracy: Accuracy) -> Match:
        return RIGHT if reading.value == expected else WRONG

    def write(self, value: Option, precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(str(value))

    def show(self, value: Option, precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(with_minus_sign(str(value))),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_choice")

    def box(self) -> Box:
        return Box("one", options=tuple(map(str, self.options)))

    def slip(self, value: Option, accuracy: Accuracy) -> Option:
        return following(self.options, value)


@dataclass(frozen=True)
class YesNo(Named):
    """True or False. The fields are the two words printed; the English ones are read as well."""

    name: ClassVar[str] = "yes_no"
    guessable: ClassVar[bool] = True

    yes: str = "yes"
    no: str = "no"

    def worded(self, language: Language) -> Self:
        """Other words, which a question chose itself, stay."""
        fixed = (self.yes, self.no) in (("yes", "no"), ("true", "false"))
        return replace(self, yes=say(language, self.yes), no=say(language, self.no)) if fixed else self

    def normal(self, value: Any) -> bool:
        return bool(value)

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        word = without_label(clean(text)).strip("\"'.!() ").casefold()
        yes, no = clean(self.yes).casefold(), clean(self.no).casefold()
        # The printed words come last, to win: in Polish, `t` is tak, and in Indonesian it is tidak.
        initials = {yes[:1]: True, no[:1]: False} if yes[:1] != no[:1] else {}
        truths = {**_TRUTHS, **initials, yes: True, no: False}
        if word not in truths:
            raise Unreadable(f"{excerpt(text)} is neither {self.yes} nor {self.no}")
        return Reading(truths[word])

    def possible(self, value: bool) -> bool:
        return isinstance(value, bool)

    def compare(self, reading: Reading, expected: bool, accuracy: Accuracy) -> Match:
        return RIGHT if reading.value == expected else WRONG

    def write(self, value: bool, precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(self.yes if value else self.no)

    def show(self, value: bool, precision: Precision, language: Language = ENGLISH) -> Line:
        printed = self.worded(language)
        return (Text(printed.yes if value else printed.no),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        printed = self.worded(language)
        return say(language, "request_yes_no", yes=printed.yes, no=printed.no)

    def box(self) -> Box:
        return Box("one", options=(self.yes, self.no))

    def slip(self, value: bool, accuracy: Accuracy) -> bool:
        return not value
