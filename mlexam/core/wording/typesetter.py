"""Set values as text, mathematics or blocks, the way a person would write them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mlexam.core.accuracy import Precision, magnitude
from mlexam.core.document import (
    Beside,
    Block,
    Blocks,
    Bullets,
    Code,
    Equation,
    Inline,
    Line,
    Math,
    Picture,
    Table,
    Text,
)
from mlexam.core.exact import UNDEFINED, Exact, approximate, exact, is_number
from mlexam.core.figure import Figure, Label, Shape
from mlexam.core.given import MAX_DIGITS
from mlexam.core.numerals import number_latex, short_decimal
from mlexam.core.typed.formula_latex import Symbols, typeset
from mlexam.core.typed.formula_syntax import Expression
from mlexam.core.typed.symbolic import Algebra, number_of, tree_of, with_constants
from mlexam.core.wording.macros import expanded, read_macros
from mlexam.core.wording.phrasebook import in_figure, in_formula
from mlexam.core.wording.pieces import Equations, Finished, Grid, Listed, Rounded, SideBySide, Tex
from mlexam.core.words import Language

WORKING_WORDS = {
    "working_undefined": "undefined",
    "working_none": "none",
    "working_answer": "Answer",
    "working_result": "This gives",
    "working_likewise": "The others are worked out in the same way.",
    "working_digits": "Earlier results are used with more digits where rounding them would change the answer.",
}
SLOT = "\ue000"
"""Marks the place of a value in wording."""
GUARD_DIGITS = 2
LARGEST_DENOMINATOR = 99

_TEXT_ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {special: "\\" + special for special in "_&%$#{}"}
)
_AFTER_OPERATOR = re.compile(r"([-+/]|\\cdot|\\times|\\pm)\s*$")
_DECIMAL = re.compile(r"-?\d+(\.|\{,\})\d{3,}")
_PLAIN_NUMBER = re.compile(r"\d+((\.|\{,\})\d+)?")


class Typesetter:
    """A number that is long prints with `guard` digits beyond `precision`, and then `approximated` is set.
    It is also added to `shortened`.

    The `data` of a question is never rounded, however long.
    """

    def __init__(self, language: Language, precision: Precision, guard: int = GUARD_DIGITS, data: bool = False) -> None:
        self.data = data
        self.language = language
        self.precision = precision
        self.guard = guard
        self.approximated = False
        self.shortened: set[Exact] = set()

    def blocks(self, value: Any) -> Blocks | None:
        """`value` as blocks, or None if it belongs in a line."""
        if isinstance(value, Equations):
            return tuple(Equation(self.latex(item)) for item in value.items)
        return (block,) if (block := self._block(value)) else None

    def _block(self, value: Any) -> Block | None:
        if isinstance(value, Grid):
            rows = tuple(tuple(map(self.line, row)) for row in value.rows)
            return Table(tuple(map(self.line, value.header)), rows, value.row_headers)
        if isinstance(value, SideBySide):
            blocks = map(self._block, value.items)
            return Beside(tuple(block for block in blocks if isinstance(block, Table | Figure)))
        if isinstance(value, Finished):
            return value.block
        if isinstance(value, Figure) and self.language.phrases:
            value = in_figure(value, self.language.phrases)
        if isinstance(value, Figure) and self.language.decimal_mark == ",":
            return replace(value, shapes=tuple(map(_with_decimal_comma, value.shapes)))
        if isinstance(value, Bullets):
            return replace(value, items=tuple(tuple(map(self._marked, item)) for item in value.items))
        return value if isinstance(value, Figure | Table | Beside | Equation | Picture | Code) else None

    def line(self, value: Any) -> Line:
        if isinstance(value, str) and not isinstance(value, Algebra):
            return (Text(self.language.translated(value)),)
        if isinstance(value, Text | Math):
            return (value,)
        if isinstance(value, Listed):
            comma = Text(self.language.separator)
            inlines: list[Inline] = [inline for item in value.items for inline in (comma, *self.line(item))]
            return tuple(inlines[1:]) or (Text(self._word("working_none")),)
        latex = self.latex(value)
        # Plain text is far quicker to typeset, and looks the same.
        return (Text(latex.replace("{,}", ",")),) if _PLAIN_NUMBER.fullmatch(latex) else (Math(latex),)

    def code(self, value: Any) -> str:
        """`value` as a program has it."""
        if isinstance(value, tuple | list):
            return f"[{', '.join(map(self.code, value))}]"
        if not is_number(value) or value is UNDEFINED:
            return "".join(one.text if isinstance(one, Text) else one.latex for one in self.line(value))
        return re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"(\1/\2)", self.latex(value).replace("{,}", "."))

    def latex(self, value: Any) -> str:
        if value is UNDEFINED:
            return _as_text(self._word("working_undefined"))
        if is_number(value) or isinstance(value, Fraction | float):
            return self._number(exact(value))
        match value:
            case Algebra():
                return self._with_mark(typeset(with_constants(value.tree, self._shortened), Symbols({}, {})))
            case str():
                return _as_text(self.language.translated(value))
            case bool():
                return self.latex(str(value).lower())
            case Tex(fragments, values):
                if self.language.phrases:
                    fragments = tuple(self.translated(SLOT.join(fragments)).split(SLOT))
                return self.fill(fragments, values)
            case Rounded(inner):
                return self.latex(self._round(inner))
            case Listed(items):
                return self._joined(items) or _as_text(self._word("working_none"))
            case [[*_], *_]:
                rows = (" & ".join(map(self.latex, row)) for row in value)
                return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"
            case [*_]:
                return _bracketed(self._joined(value))
        raise TypeError(f"cannot print a {type(value).__name__} in wording")

    def fill(self, fragments: Sequence[str], values: Sequence[Any]) -> str:
        """LaTeX with `values` between `fragments`, in brackets where a sign or a power calls for them."""
        latex = self._with_mark(fragments[0])
        for value, following in zip(values, fragments[1:], strict=True):
            piece = self.latex(value)
            if is_number(value) or isinstance(value, Rounded | Fraction):
                powered = following.lstrip().startswith("^") and not _PLAIN_NUMBER.fullmatch(piece)
                if powered or (piece.startswith("-") and _AFTER_OPERATOR.search(latex[-12:])):
                    piece = _bracketed(piece)
            latex += (f"{{{piece}}}" if latex.endswith(("_", "^")) else piece) + self._with_mark(following)
        return expanded(latex, read_macros(self.language.macros))

    def translated(self, latex: str) -> str:
        """A family's formula with the lecturer's words in it."""
        return in_formula(latex, self.language.phrases, _as_text) if self.language.phrases else latex

    def printed(self, value: Any) -> Any:
        """The number or list that a reader takes from the page."""
        if isinstance(value, tuple):
            return tuple(map(self.printed, value))
        if not is_number(value) or value is UNDEFINED or exact_latex(exact(value)):
            return value
        return exact(self._guarded(value).round(value))

    def _number(self, value: Exact) -> str:
        if latex := exact_latex(value, self.data):
            return self._with_mark(latex)
        self.approximated = True
        self.shortened.add(value)
        latex = number_latex(value, self._guarded(value), self.language)
        # Guard digits that are 0 add nothing.
        return (
            re.sub(rf"0{{0,{self.guard}}}$", "", latex, count=1)
            if self.precision.digits > 0 and _DECIMAL.fullmatch(latex)
            else latex
        )

    def _shortened(self, constant: Expression) -> Expression:
        return tree_of(self.printed(exact(number_of(constant) or 0)))

    def _guarded(self, value: Exact) -> Precision:
        digits = self.precision.digits + self.guard
        return Precision(digits, self.precision.significant or magnitude(approximate(value)) < -2)

    def _round(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self._round, value))
        if value is UNDEFINED:
            return value
        self.approximated |= self.precision.round(value) != approximate(value)
        return Tex((number_latex(value, self.precision, self.language),), ())

    def _joined(self, items: Sequence[Any]) -> str:
        return (self.language.separator.strip() + r"\ ").join(map(self.latex, items))

    def _with_mark(self, latex: str) -> str:
        return latex if self.language.decimal_mark == "." else re.sub(r"(?<=\d)\.(?=\d)", "{,}", latex)

    def _marked(self, inline: Inline) -> Inline:
        return Math(self._with_mark(inline.latex)) if isinstance(inline, Math) else inline

    def _word(self, key: str) -> str:
        return self.language.say(WORKING_WORDS, key)


@lru_cache(maxsize=4096, typed=True)
def exact_latex(value: Exact, any_length: bool = False) -> str | None:
    """A short decimal or a simple fraction, if `value` is one."""
    if not value.is_Rational:
        return None
    if value.q == 1:
        return str(value.p)
    if decimal := short_decimal(value, MAX_DIGITS) if any_length else short_decimal(value):
        return decimal
    if value.q > LARGEST_DENOMINATOR and not any_length:
        return None
    return rf"{'-' if value.p < 0 else ''}\frac{{{abs(value.p)}}}{{{value.q}}}"


def _as_text(text: str) -> str:
    return rf"\text{{{text.translate(_TEXT_ESCAPES)}}}"


def _with_decimal_comma(shape: Shape) -> Shape:
    return replace(shape, text=re.sub(r"(?<=\d)\.(?=\d)", ",", shape.text)) if isinstance(shape, Label) else shape


def _bracketed(latex: str) -> str:
    return rf"\left({latex}\right)" if r"\frac" in latex else f"({latex})"
