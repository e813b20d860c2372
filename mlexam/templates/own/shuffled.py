"""Theory questions that letter their options in another order for each student."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from string import ascii_uppercase
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from mlexam.core.dealer import Unfair
from mlexam.core.document import Block, Bullets, Line, Paragraph, Text
from mlexam.core.given import Given, require
from mlexam.core.kinds import Choice, Kind, Labels, Members, Ordering
from mlexam.core.rng import Rng
from mlexam.core.template import Template
from mlexam.core.words import OwnText
from mlexam.templates.own.definition import Definition, Entry, Fixed, FixedLine, line_of, option_blocks, plain

MAX_OPTIONS = 16

Order = tuple[int, ...]
_A_FEW = Field(min_length=2, max_length=MAX_OPTIONS)
_ABOUT_OTHERS = re.compile(
    r"\b(?:the|options?|answers?|statements?|choices?) (?:above|below)\W*$|^(?:all|none|both|neither)\W*$"
    r"|\b(?:all|none|both|neither|any|each|either|some|one|two) (?:of )?(?:the )?"
    r"(?:above|below|(?:these|them|others?|previous|preceding|following)(?: options| answers| statements)?\W*$)",
    re.IGNORECASE,
)
_ABOUT_LETTERS = re.compile(
    r"(?i:(?:both|only|neither|either|options?|answers?) )*\(?[A-P]\)?"
    r"(?:(?:,|,? (?:and|or|nor|&|but not)) \(?[A-P]\)?)+(?: only| are (?:both )?(?:right|correct|true))?\.?",
    re.IGNORECASE,
)


class Shuffled(Definition):
    """In an `order`, the letter A goes to the first entry's option, counting the options as written from 0."""

    text: Fixed
    why: Fixed = ""

    written_in_order: ClassVar[bool] = False
    """Whether the options as written are the answer, so that no student may get them in that order."""

    @abstractmethod
    def lettered(self) -> Sequence[str]:
        """The options, as written."""

    @abstractmethod
    def answer_kind(self, letters: tuple[str, ...]) -> Kind: ...

    @abstractmethod
    def key(self, order: Order) -> Any: ...

    @abstractmethod
    def explained(self, order: Order) -> Bullets: ...

    def numbered(self) -> Sequence[str]:
        """What is listed above the options."""
        return ()

    def pinned(self) -> Collection[int]:
        """The options that keep their place. No other moves past them."""
        return ()

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        for entries in (self.numbered(), self.lettered()):
            if repeated := [entry for position, entry in enumerate(entries) if entry in entries[:position]]:
                raise ValueError(f"'{repeated[0][:200]}' is listed twice")
        return self

    def template(self) -> Template:
        texts = self.lettered()
        as_written, pinned = tuple(range(len(texts))), self.pinned()
        runs = [tuple(run) for _, run in groupby(as_written, key=lambda option: option + 1 if option in pinned else 0)]

        class Shuffle(Given):
            order: Order

            def check(self) -> None:
                require(tuple(sorted(self.order)) == as_written, f"'order' must hold 0 to {len(texts) - 1} once each")

        template = self._blank(Shuffle, "<< items >>\n\n<< options >>" if self.numbered() else "<< options >>")

        @template.draw
        def draw(rng: Rng) -> Shuffle:
            order = tuple(option for run in runs for option in rng.shuffled(run))
            # Of two options, the other order would be every student's key.
            if self.written_in_order and order == as_written and len(order) > 2:
                raise Unfair("the options are not already in order")
            return Shuffle(order=order)

        @template.exhibit
        def items() -> Bullets:
            return _listed(map(option_blocks, self.numbered()), range(1, MAX_OPTIONS + 1))

        @template.exhibit
        def options(order: Order) -> Bullets:
            return _listed((option_blocks(texts[option]) for option in order), ascii_uppercase)

        @template.exhibit
        def explanations(order: Order) -> Bullets:
            return self.explained(order)

        kind = self.answer_kind(tuple(ascii_uppercase[: len(texts)]))

        @template.part("", kind, note=OwnText(f"<< explanations >>\n\n{self.why}"))
        def answer(order: Order) -> Any:
            return self.key(order)

        return template


class Option(Entry):
    text: FixedLine
    right: bool = False
    pinned: bool | None = None
    why: FixedLine = ""

    @model_validator(mode="before")
    @classmethod
    def _bare_text_is_wrong(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"text": data}


class MultipleSelect(Shuffled):
    options: Annotated[tuple[Option, ...], _A_FEW]

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if not any(option.right for option in self.options):
            raise ValueError('no option is right. Write one as { text = "...", right = true }')
        return self

    def lettered(self) -> Sequence[str]:
        return [option.text for option in self.options]

    def pinned(self) -> Collection[int]:
        """Unless the lecturer decides, "All of the above" stays put, and "Both A and B" keeps all options in place."""
        if any(option.pinned is None and _ABOUT_LETTERS.fullmatch(option.text) for option in self.options):
            return range(len(self.options))
        return [
            place
            for place, option in enumerate(self.options)
            if option.pinned or (option.pinned is None and _ABOUT_OTHERS.search(plain(option.text)))
        ]

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Members(letters)

    def key(self, order: Order) -> Any:
        return [_letter(order, option) for option in order if self.options[option].right]

    def explained(self, order: Order) -> Bullets:
        options = [self.options[option] for option in order]
        return _listed(map(_explained, options), ascii_uppercase)


class SingleChoice(MultipleSelect):
    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        if (right := sum(option.right for option in self.options)) > 1:
            raise ValueError(f'{right} options are right. Keep one, or set kind = "multiple"')
        return self

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Choice(letters)

    def key(self, order: Order) -> Any:
        return super().key(order)[0]

    def template(self) -> Template:
        """Each distractor is a named mistake, so that feedback can explain it whatever its letter was."""
        template = super().template()
        for position, option in enumerate(self.options):
            if not option.right:
                reason = f" ({plain(option.why).removesuffix('.')})" if option.why else ""
                template.steps["answer"].mistake(f"choosing “{plain(option.text)}”{reason}")(_choosing(position))
        return template


class Pair(Entry):
    left: FixedLine
    right: FixedLine
    why: FixedLine = ""


class Matching(Shuffled):
    """Several pairs may share their right side, which is then listed once."""

    pairs: Annotated[tuple[Pair, ...], _A_FEW]

    written_in_order: ClassVar[bool] = True

    @model_validator(mode="after")
    def _leaves_a_choice(self) -> Self:
        if len(self.lettered()) < 2:
            raise ValueError("every pair has the same 'right', which leaves nothing to match")
        return self

    def numbered(self) -> Sequence[str]:
        return [pair.left for pair in self.pairs]

    def lettered(self) -> Sequence[str]:
        return list(dict.fromkeys(pair.right for pair in self.pairs))

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Labels(letters)

    def key(self, order: Order) -> Any:
        return [_letter(order, self.lettered().index(pair.right)) for pair in self.pairs]

    def explained(self, order: Order) -> Bullets:
        lines = (
            (*line_of(pair.left), Text(": "), Text(f"{letter}. ", bold=True), *_with_reason(pair.right, pair.why, True))
            for pair, letter in zip(self.pairs, self.key(order), strict=True)
        )
        return _listed(([Paragraph(line)] for line in lines), range(1, MAX_OPTIONS + 1))


class Ranking(Shuffled):
    items: Annotated[tuple[FixedLine, ...], _A_FEW]

    written_in_order: ClassVar[bool] = True

    def lettered(self) -> Sequence[str]:
        return self.items

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Ordering(letters)

    def key(self, order: Order) -> Any:
        return [_letter(order, item) for item in range(len(self.items))]

    def explained(self, order: Order) -> Bullets:
        return _listed(map(option_blocks, self.items), self.key(order))


def _letter(order: Order, option: int) -> str:
    return ascii_uppercase[order.index(option)]


def _choosing(option: int) -> Any:
    return lambda order: _letter(order, option)


def _listed(entries: Iterable[Sequence[Block]], labels: Sequence[object]) -> Bullets:
    items = tuple(entries)
    return Bullets.of(items, tuple(f"{label}." for label in labels[: len(items)]))


def _explained(option: Option) -> Sequence[Block]:
    blocks = option_blocks(option.text)
    if all(isinstance(block, Paragraph) for block in blocks):
        return [Paragraph(_with_reason(option.text, option.why, option.right))]
    return [*blocks, Paragraph(line_of(option.why))] if option.why else blocks


def _with_reason(text: str, why: str, right: bool) -> Line:
    line = tuple(replace(item, bold=True) if right and isinstance(item, Text) else item for item in line_of(text))
    return (*line, Text(" — "), *line_of(why)) if why else line
