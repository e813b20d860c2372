"""Answers that pick one option."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.document import Line, Text
from mlexam.core.kinds.base import Kind, Reading
from mlexam.core.kinds.lists import clean, excerpt, without_label
from mlexam.core.kinds.named import Named
from mlexam.core.kinds.names import cell_safe, names_of
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.values import Option, following
from mlexam.core.kinds.widgets import PickOne, Widget
from mlexam.core.numerals import with_minus_sign
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable

_TRUTHS = {**dict.fromkeys(("yes", "y", "true", "t"), True), **dict.fromkeys(("no", "n", "false", "f"), False)}


@dataclass(frozen=True)
class Choice(Named):
    """One of `options`."""

    name: ClassVar[str] = "choice"

    options: tuple[Option, ...]

    @property
    def alternatives(self) -> tuple[Option, ...]:
        return self.options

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

    def write(self, value: Option, precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(str(value))

    def show(self, value: Option, precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(with_minus_sign(str(value))),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        return say(language, "request_choice")

    def widget(self) -> Widget:
        return PickOne(tuple(map(str, self.options)))

    def slip(self, value: Option, accuracy: Accuracy) -> Option:
        return following(self.options, value)


@dataclass(frozen=True)
class YesNo(Kind):
    """True or False. The fields are the two words printed; the English ones are read as well."""

    name: ClassVar[str] = "yes_no"

    yes: str = "yes"
    no: str = "no"

    @property
    def alternatives(self) -> tuple[bool, ...]:
        return True, False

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

    def write(self, value: bool, precision: Precision, language: Language = ENGLISH) -> str:
        return cell_safe(self.as_entered(value))

    def show(self, value: bool, precision: Precision, language: Language = ENGLISH) -> Line:
        return (Text(self.worded(language).as_entered(value)),)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        printed = self.worded(language)
        return say(language, "request_yes_no", yes=printed.yes, no=printed.no)

    def widget(self) -> Widget:
        return PickOne((self.yes, self.no))

    def as_entered(self, value: bool) -> str:
        return self.yes if value else self.no
