"""Answers that are formulas, such as a derivative or the equation of a line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from mlexam.core.accuracy import Accuracy, Precision, magnitude, round_half_up, unit
from mlexam.core.document import Line, Math
from mlexam.core.exact import exact
from mlexam.core.kinds.base import Comparison, Kind, Reading
from mlexam.core.kinds.names import cell_safe
from mlexam.core.kinds.phrases import precision_phrase, say
from mlexam.core.kinds.shares import COARSE, RIGHT, WRONG
from mlexam.core.kinds.widgets import FormulaLine, Widget
from mlexam.core.mathml import is_formula
from mlexam.core.numerals import marked_latex
from mlexam.core.typed.formula_answer import read_formula
from mlexam.core.typed.formula_latex import Symbols, typeset
from mlexam.core.typed.formula_syntax import Expression
from mlexam.core.typed.sampling import Samples, agree, agrees_within, sampled
from mlexam.core.typed.symbolic import Algebra, combined, constants, node, number_of, tree_of, with_constants
from mlexam.core.words import ENGLISH, Language
from mlexam.errors import Unreadable

_AS_GOOD_AS_EXACT = Accuracy(Precision(7, significant=True))
_NEARLY_A_THOUSANDTH = Fraction(9, 10_000)
# The rounding of all its numbers may move a formula by this many tolerances, for each unit of its size.
_REACH = 5


@dataclass(frozen=True)
class Formula(Kind):
    """A formula in `symbols`, such as `{"x": (-3, 3)}`. It is right if it has the key's value all over those ranges.

    Unless it must be `exact`, its numbers may be rounded as asked. An `equation` says that the key is 0, and any
    multiple of it will do. A value is an Algebra, or a number where no symbol is left.
    """

    name: ClassVar[str] = "formula"

    symbols: Any
    exact: bool = False
    equation: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "symbols", tuple(sorted(self.symbols)))

    @property
    def symbol_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.symbols)

    @property
    def is_quantity(self) -> bool:
        return True

    def normal(self, value: Any) -> Any:
        if not isinstance(value, str):
            return exact(value)
        formula = value if isinstance(value, Algebra) else Algebra(value)
        return exact(Fraction(formula)) if re.fullmatch(r"-?[\d.]+", formula) else formula

    def read(self, text: str, decimal_mark: str | None = None) -> Reading:
        *earlier, last = read_formula(text, self.symbol_names, decimal_mark)
        if not self.equation:
            working = (side for at, side in enumerate(earlier) if at or side not in self.symbol_names)
            if not all(agree(self._sampled(side), self._sampled(last)) for side in working):
                raise Unreadable("the formulas on the two sides of an equals sign differ")
        elif len(earlier) > 1 or (not earlier and "=" in text):
            raise Unreadable(f"it is not one equation in {', '.join(self.symbol_names)}")
        elif earlier:
            try:
                last = earlier[0] if last == "0" else Algebra.of(node("subtract", earlier[0].tree, last.tree))
            except OverflowError as error:
                raise Unreadable(str(error)) from None
        return Reading(self.normal(last))

    def compare(self, reading: Reading, expected: Any, accuracy: Accuracy) -> Comparison:
        typed = reading.value
        if typed == expected or self._agrees(typed, expected):
            return RIGHT
        accuracy = _AS_GOOD_AS_EXACT if self.exact else accuracy
        if self._agrees(typed, self.rounded(expected, accuracy.precision)) or self._fits(typed, expected, accuracy):
            return RIGHT
        return COARSE if not self.exact and self._fits(typed, expected, accuracy, short=True) else WRONG

    def misreading(self, typed: str, reading: Reading, key: Any, accuracy: Accuracy) -> str:
        is_rounded = self.exact and self._fits(reading.value, key, _AS_GOOD_AS_EXACT, short=True)
        return "it may be the right formula, but with rounded numbers" if is_rounded else ""

    def possible(self, value: Any) -> bool:
        return None not in self._sampled(value)

    def rounded(self, value: Any, precision: Precision) -> Any:
        def round_one(tree: Expression) -> Expression:
            number = number_of(tree) or Fraction(0)
            # A small factor keeps two digits, or its whole term would be lost.
            rounded = round_half_up(number, max(precision.places(number), 1 - magnitude(number)))
            return tree if (self.exact if tree.operands else rounded == number) else tree_of(exact(rounded))

        precision = _AS_GOOD_AS_EXACT.precision if self.exact else precision
        try:
            return self.normal(Algebra.of(with_constants(tree_of(value), round_one)))
        except ArithmeticError:  # It has no value, or its numbers are too long to write out.
            return value

    def slip(self, value: Any, accuracy: Accuracy) -> Any:
        return self.normal(combined("add", value, Algebra(self.symbol_names[0])))

    def widget(self) -> Widget:
        return FormulaLine(ranges=self.symbols, equation=self.equation)

    def request(self, precision: Precision, language: Language = ENGLISH) -> str:
        key = f"request_{'exact_' * self.exact}{'equation' if self.equation else 'formula'}"
        symbols = ", ".join(self.symbol_names)
        return say(language, key, symbols=symbols, precision=precision_phrase(precision, language))

    def write(self, value: Any, precision: Precision, language: Language = ENGLISH) -> str:
        text = " = ".join(map(Algebra.of, self._sides(value, precision)))
        if language.decimal_mark == ",":
            text = text.replace(",", ";").replace(".", ",")
        return cell_safe(text)

    def spellings(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Iterable[str]:
        text = self.write(value, precision, language).strip('"')
        implied = re.sub(r"(?<=[\d)])\*(?=[^\W\d]|\()", "", text)
        return dict.fromkeys(form for each in (text, implied) for form in (each, each.replace(" ", "")))

    def show(self, value: Any, precision: Precision, language: Language = ENGLISH) -> Line:
        latex = " = ".join(typeset(side, Symbols({}, {})) for side in self._sides(value, precision))
        if not is_formula(latex):  # A student's own may be nested too deep to typeset.
            return super().show(value, precision, language)
        return (Math(marked_latex(latex.replace(", ", language.separator), language)),)

    def load(self, stored: Any) -> Any:
        return self.normal(super().load(stored))

    def _sides(self, value: Any, precision: Precision) -> list[Expression]:
        tree = tree_of(self.rounded(value, precision))
        if not self.equation:
            return [tree]
        sides = tree.operands if tree.operation == "subtract" else (tree, tree_of(exact(0)))
        return [side.operands[0] if side.operation == "group" else side for side in sides]

    def _sampled(self, value: Any) -> Samples:
        return sampled(tree_of(value), self.symbols)

    def _agrees(self, typed: Any, expected: Any) -> bool:
        return agree(self._sampled(typed), self._sampled(expected), self.equation)

    def _fits(self, typed: Any, expected: Any, accuracy: Accuracy, short: bool = False) -> bool:
        """Whether the decimals of `typed` are right ones, rounded as asked or, if `short`, to two digits or more."""
        tree, slack = tree_of(typed), dict[int, Fraction]()
        for each in constants(tree):
            if "." in each.text and "e" not in each.text and (number := Fraction(each.text)):
                places, tolerance = len(each.text.partition(".")[2]), accuracy.tolerance(number)
                if short and places < accuracy.precision.places(number) and magnitude(number) + places >= 1:
                    tolerance = max(tolerance, unit(places) * Fraction(501, 1000))
                elif accuracy.absolute is accuracy.relative is None:
                    tolerance = min(tolerance, max(unit(places), number * _NEARLY_A_THOUSANDTH))
                slack[id(each)] = tolerance
        reach = _REACH * float(max(slack.values(), default=0))
        if self.equation:  # Scaled down far enough, any equation would be within the tolerance of any other.
            reach = min(reach, _REACH * float(accuracy.tolerance(Fraction(1))) * (50 if short else 1))
        return agrees_within(tree, self._sampled(expected), self.symbols, slack, reach, self.equation)
