"""Theory steps that letter their options in another order for each student."""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from string import ascii_uppercase
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, create_model, model_validator

from mlexam.core.dealer import Unfair
from mlexam.core.document import Block, Bullets, Line, Paragraph, Text
from mlexam.core.given import Given, require
from mlexam.core.kinds import Choice, Kind, Labels, Members, Ordering
from mlexam.core.rng import Rng
from mlexam.core.steps import Mistake, Rule
from mlexam.core.wording.expressions import expressions
from mlexam.core.wording.pieces import Fill
from mlexam.templates.own.definition import Entry, MarkupLine, as_option, line_of, plain
from mlexam.templates.own.step import Draft
from mlexam.templates.own.written import TheoryStep, Truth, as_blocks, together

MAX_OPTIONS = 16

Order = tuple[int, ...]
_ORDER_OF = "order_of_"
_A_FEW = Field(min_length=2, max_length=MAX_OPTIONS)
_ABOUT_OTHERS = re.compile(
    r"\b(?:the|options?|answers?|statements?|choices?) (?:above|below)\W*$|^(?:all|none|both|neither)\W*$"
    r"|\b(?:all|none|both|neither|any|each|either|some|one|two) (?:of )?(?:the )?"
    r"(?:above|below|(?:these|them|others?|previous|preceding|following)(?: options| answers| statements)?\W*$)"
    r"|^(?:all|none|both) (?:are|is) (?:right|correct|true|wrong|false)\W*$"
    r"|^(?:alle|keine|tod[ao]s|ningun[ao]|nenhuma?|toutes|aucune?|tutte|nessuna)\b.{0,25}"
    r"\b(?:obigen|genannten|davon|anteriores|ci-dessus|ces réponses|précédentes|precedenti)\b",
    re.IGNORECASE,
)
_ABOUT_LETTERS = re.compile(
    r"(?i:(?:both|only|neither|either|options?|answers?) )*\(?[A-P]\)?"
    r"(?:(?:,|,? (?:and|or|nor|&|but not|und|oder|et|ou|y)) \(?[A-P]\)?)+"
    r"(?: only| are (?:both )?(?:right|correct|true))?\.?"
    r"|(?:only )?the (?:first|last) (?:two|three)(?: only| options| answers)?\.?",
    re.IGNORECASE,
)


class Shuffle:
    """In an order, the letter A goes to the first entry's option, counting the options as written from 0."""

    def __init__(self, step: "Shuffled") -> None:
        self._step, self._as_written, pinned = step, tuple(range(len(step.lettered()))), step.pinned()
        runs = groupby(self._as_written, key=lambda option: option + 1 if option in pinned else 0)
        self._runs = [tuple(run) for _, run in runs]
        fields: dict[str, Any] = {step.field: (Annotated[Order, AfterValidator(self._checked)], ...)}
        self.given: type[Given] = create_model("Shuffle", __base__=Given, **fields)

    def draw(self, rng: Rng, data: Given) -> Given:
        order = tuple(option for run in self._runs for option in rng.shuffled(run))
        # Of two options, the other order would be every student's key.
        if self._step.written_in_order and order == self._as_written and len(order) > 2:
            raise Unfair("the options are not already in order")
        return self.given(**{self._step.field: order})

    def _checked(self, order: Order) -> Order:
        last = self._as_written[-1]
        require(tuple(sorted(order)) == self._as_written, f"'{self._step.field}' must hold 0 to {last} once each")
        return order


class Shuffled(TheoryStep):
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
    def explained(self, fill: Fill, order: Order) -> Bullets: ...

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

    @property
    def field(self) -> str:
        """Where a student's data has the order of the options."""
        return _ORDER_OF + self.name if self.prompt else "order"

    def drawn(self) -> Shuffle:
        return Shuffle(self)

    def on_paper(self) -> Iterable[str]:
        return *self.numbered(), *self.lettered()

    def add_to(self, draft: Draft) -> None:
        texts = self.lettered()

        def items(fill: Fill) -> Bullets:
            return _listed((as_option(fill(text)) for text in self.numbered()), range(1, MAX_OPTIONS + 1))

        def options(order: Order, fill: Fill) -> Bullets:
            return _listed((as_option(fill(texts[option])) for option in order), ascii_uppercase)

        below = self.listing(draft, "options", Rule(lambda order: partial(options, order), (self.field,)))
        if self.numbered():
            below = f"{self.listing(draft, 'items', Rule(lambda: items, ()))}\n\n{below}"
        explained = self.rule(draft, lambda step, order: partial(step.explained, order=order), self.field)
        kind = self.answer_kind(tuple(ascii_uppercase[: len(texts)]))
        key = self.rule(draft, lambda step, order: step.key(order), self.field)
        self.ask(draft, kind, key, below, self.listing(draft, "explanations", explained))
        if any(map(expressions, texts)):
            draft.template.conditions[f"the options of '{self.name}' differ"] = _differing(texts, draft)


def without_orders(data: Mapping[str, Any]) -> dict[str, Any]:
    """A question's data, apart from how the options of its steps are shuffled."""
    return {name: value for name, value in data.items() if not name.startswith(_ORDER_OF)}


def _differing(texts: Sequence[str], draft: Draft) -> Rule:
    options = together([as_blocks(text, draft) for text in texts])

    def differ(*values: Any) -> bool:
        printed = options.function(*values)
        return all(printed.count(option) == 1 for option in printed)

    return Rule(differ, options.needs)


class Option(Entry):
    text: MarkupLine
    right: Truth = False
    pinned: bool | None = None
    why: MarkupLine = ""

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

    def conditions(self) -> Sequence[str]:
        return [option.right for option in self.options if isinstance(option.right, str)]

    def decided(self, truths: Mapping[str, bool]) -> Self:
        options = [each.model_copy(update={"right": truths.get(str(each.right), each.right)}) for each in self.options]
        require(any(option.right for option in options), f"no option of '{self.name}' is right")
        return self.model_copy(update={"options": options})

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

    def explained(self, fill: Fill, order: Order) -> Bullets:
        return _listed((_explained(fill, self.options[option]) for option in order), ascii_uppercase)

    def in_solution(self) -> Iterable[str]:
        return [option.why for option in self.options]


class SingleChoice(MultipleSelect):
    @model_validator(mode="after")
    def _has_one_key(self) -> Self:
        if (right := sum(option.right is True for option in self.options)) > 1:
            raise ValueError(f'{right} options are right. Keep one, or set kind = "multiple"')
        return self

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Choice(letters)

    def key(self, order: Order) -> Any:
        first, *others = super().key(order)
        require(not others, f"several options of '{self.name}' are right")
        return first

    def add_to(self, draft: Draft) -> None:
        """Each distractor is a named mistake, so that feedback can explain it whatever its letter was."""
        super().add_to(draft)
        for position, option in enumerate(self.options):
            if not option.right:
                # A mistake has one name for the whole class, so it cannot quote a student's values.
                chosen = "a wrong option" if expressions(option.text) else f"“{plain(option.text)}”"
                reason = f" ({plain(option.why).removesuffix('.')})" * bool(option.why and not expressions(option.why))
                mistake = Mistake(f"{self.name}.option_{position + 1}", f"choosing {chosen}{reason}")
                draft.template.steps[self.name].wrong_formula(
                    mistake, Rule(partial(_letter, option=position), (self.field,))
                )


class Pair(Entry):
    left: MarkupLine
    right: MarkupLine
    why: MarkupLine = ""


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

    def in_solution(self) -> Iterable[str]:
        return [pair.why for pair in self.pairs]

    def lettered(self) -> Sequence[str]:
        return list(dict.fromkeys(pair.right for pair in self.pairs))

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Labels(letters)

    def key(self, order: Order) -> Any:
        return [_letter(order, self.lettered().index(pair.right)) for pair in self.pairs]

    def explained(self, fill: Fill, order: Order) -> Bullets:
        lines = (
            (
                *line_of(fill(pair.left)),
                Text(": "),
                Text(f"{letter}. ", bold=True),
                *_with_reason(fill, pair.right, pair.why, True),
            )
            for pair, letter in zip(self.pairs, self.key(order), strict=True)
        )
        return _listed(([Paragraph(line)] for line in lines), range(1, MAX_OPTIONS + 1))


class Ranking(Shuffled):
    items: Annotated[tuple[MarkupLine, ...], _A_FEW]

    written_in_order: ClassVar[bool] = True

    def lettered(self) -> Sequence[str]:
        return self.items

    def answer_kind(self, letters: tuple[str, ...]) -> Kind:
        return Ordering(letters)

    def key(self, order: Order) -> Any:
        return [_letter(order, item) for item in range(len(self.items))]

    def explained(self, fill: Fill, order: Order) -> Bullets:
        return _listed((as_option(fill(item)) for item in self.items), self.key(order))


def _letter(order: Order, option: int) -> str:
    return ascii_uppercase[order.index(option)]


def _listed(entries: Iterable[Sequence[Block]], labels: Sequence[object]) -> Bullets:
    items = tuple(entries)
    return Bullets.of(items, tuple(f"{label}." for label in labels[: len(items)]))


def _explained(fill: Fill, option: Option) -> Sequence[Block]:
    blocks = as_option(fill(option.text))
    if all(isinstance(block, Paragraph) for block in blocks):
        return [Paragraph(_with_reason(fill, option.text, option.why, bool(option.right)))]
    return [*blocks, Paragraph(line_of(fill(option.why)))] if option.why else blocks


def _with_reason(fill: Fill, text: str, why: str, right: bool) -> Line:
    line = tuple(replace(each, bold=True) if right and isinstance(each, Text) else each for each in line_of(fill(text)))
    return (*line, Text(" — "), *line_of(fill(why))) if why else line
