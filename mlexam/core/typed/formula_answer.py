"""Reads a student's formula. Unlike a lecturer's it has implied products, and so some texts have two readings."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from mlexam.core.typed.answer import MAX_DIGITS, outline, within_length
from mlexam.core.typed.characters import tidy
from mlexam.core.typed.damage import refuse_damage
from mlexam.core.typed.formula_latex import GREEK, greek_name
from mlexam.core.typed.formula_syntax import Expression, walk
from mlexam.core.typed.literals import read_literal, with_point
from mlexam.core.typed.notation import plain_notation
from mlexam.core.typed.operations import CONSTANTS
from mlexam.core.typed.symbolic import FUNCTIONS, Algebra, leaf, node
from mlexam.errors import Unreadable

MAX_OPERATIONS = 200
"""The most numbers, symbols and operations in a typed formula, on all sides of its equals signs."""
MAX_FUNCTIONS = 20
MAX_NESTING = 40

_CLOSING = {"(": ")", "[": "]", "{": "}"}
_LETTERS = {name: char for char in map(chr, range(0x391, 0x3CA)) if (name := greek_name(char)) in GREEK}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304\u0305"}
_SPELLINGS = [
    (re.compile(r"\\(?:var)?(" + "|".join(_LETTERS) + ")(?![a-zA-Z])"), lambda found: _LETTERS[found[1]]),
    (re.compile(r"\\(?:wide|over)?(hat|bar|line) ?(?:\{ ?(\w) ?\}|(\w))"), r"\2\3_{\1}"),
    (re.compile(r"_\{line\}"), "_{bar}"),
    (
        re.compile(r"[⁺⁻]?[⁰¹²³⁴-⁹]*[ʰʲʳʷʸˡˢˣᵃ-ᵛᶜᶠᶻⁱⁿ]+"),
        lambda found: f"^{{{unicodedata.normalize('NFKC', found[0])}}}",
    ),
    (re.compile(r"\\(sin|cos|tan)(?![a-z])"), r" \1"),
    (re.compile(r"·"), "*"),
    (re.compile(r"−"), "-"),
    (re.compile(r"←|<-|\\leftarrow|\\gets"), "="),
]
_HEDGE = re.compile(r"\b(?:or|and|not|either|maybe|if|oder|und|ou|vs)\b|[±?]|\+ ?-(?= )|!=|[<>]", re.IGNORECASE)
_LABEL = re.compile(r"(?!\d)(?:[\w\\∂∇'′^*/|\u0300-\u036f ]|[({\[]_*[)}\]]){1,60}")
_NAME_WITH_ARGUMENTS = re.compile(r"\w'?(?:\((?!\d)[\w,;| ]+\))?")
_OTHER_READING = "it could be read in two ways"


class _Token(NamedTuple):
    """`kind` is number, name, function, or the sign itself. A `joined` token has no space before it."""

    kind: str
    text: str
    joined: bool


def read_formula(text: str, symbols: tuple[str, ...], decimal_mark: str | None = None) -> list[Algebra]:
    """The sides of its equals signs, without a leading label. Raises Unreadable.

    Where the first is a lone symbol, it may be a label or one side of an equation, and it is kept.
    """
    text = tidy(within_length(text)).strip('"`')
    refuse_damage(text)
    text = _plain(text)
    if _HEDGE.search(text):
        raise Unreadable("it gives more than one answer, or a bound")
    *earlier, last = (side.strip() for side in re.split(r"[=≈:]", text.rstrip(". ").lstrip("= ")))
    sides: list[Expression] = []
    for side in earlier:
        try:
            tree = _Reader(side, symbols, decimal_mark).formula()
        except Unreadable:
            if sides or not _LABEL.fullmatch(outline(side)):
                raise
        else:
            if sides or not (tree.operands and _NAME_WITH_ARGUMENTS.fullmatch(side)):
                sides.append(tree)
    sides.append(_Reader(last, symbols, decimal_mark).formula())
    if sum(side.size for side in sides) > MAX_OPERATIONS:
        raise Unreadable(f"it has more than {MAX_OPERATIONS} numbers, symbols and operations")
    if sum(each.operation in FUNCTIONS for side in sides for each in walk(side)) > MAX_FUNCTIONS:
        raise Unreadable(f"it has more than {MAX_FUNCTIONS} functions")
    try:
        return list(map(Algebra.of, sides))
    except OverflowError as error:
        raise Unreadable(str(error)) from None


def _plain(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    # Word processors have letters of their own for mathematics, and µ and ϵ have doubles.
    letters = (
        unicodedata.normalize("NFKD", char) if unicodedata.category(char) in ("Ll", "Lu") else char for char in text
    )
    return within_length(re.sub(r"_\{ *(\w+) *\}", r"_{\1}", plain_notation("".join(letters))))


def spellings(symbol: str) -> set[str]:
    """`mu1` is also `μ_1` and `mu_{1}`, and `y_hat` is also `ŷ`."""
    base = re.sub(r"(?<=.)(?:_.+|\d+)$", "", symbol)
    index = symbol.removeprefix(base).removeprefix("_")
    name = greek_name(base) if len(base) == 1 and not base.isascii() else base
    ends = [index, f"_{index}", f"_{{{index}}}", *_ACCENTS.get(index, "")] if index else [""]
    return {start + end for start in (base, name, _LETTERS.get(name, name)) for end in ends}


@lru_cache(maxsize=256)
def _vocabulary(symbols: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, tuple[str, str]]]:
    """A run of letters is split into these words, the longest first."""
    # A Greek letter that is no symbol here must not be split into some that are.
    words = {spelling: ("unknown", name) for name in (*GREEK, "log", "lg") for spelling in spellings(name)}
    functions = {name: name for name in (*FUNCTIONS, "frac", "relu")} | {"sgn": "sign", "ReLU": "relu", "log_": "log"}
    for spelling, name in functions.items():
        words |= dict.fromkeys((spelling, spelling.capitalize(), spelling.upper()), ("function", name))
    words |= dict.fromkeys(spellings("sigma"), ("function", "sigmoid")) | {"Φ": ("function", "normal_cdf")}
    words |= {"Phi": words["Φ"], "Sigma": ("unknown", "Sigma")}
    words |= {spelling: ("name", name) for name in (*CONSTANTS, *symbols) for spelling in spellings(name)}
    return re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True)))), words


def _tokens(text: str, symbols: tuple[str, ...], decimal_mark: str | None) -> list[_Token]:
    pattern, words = _vocabulary(symbols)
    # Between the arguments of max and min a comma parts them, unless semicolons do.
    marks = "." if re.search("max|min", text, re.IGNORECASE) and ";" not in text else ".,"
    exponent = "" if "e" in symbols or "E" in symbols else r"(?:[eE][-+]?\d+(?![.,\d]))?"
    number = re.compile(rf"(?:\d+(?:[{marks}]\d+)*\.?|\.\d+){exponent}")
    tokens, at = [], 0
    while at < len(text):
        joined, at = text[at] != " ", at + (text[at] == " ")
        if found := number.match(text, at):
            kind, word = "number", with_point(found[0].rstrip("."), decimal_mark)
            if len(word) > MAX_DIGITS:
                raise Unreadable(f"a number is too long (the limit is {MAX_DIGITS} digits)")
            read_literal(word)
        elif found := pattern.match(text, at):
            kind, word = words[found[0]]
        elif found := re.compile(r"[-+*/^()\[\]{}|,;]").match(text, at):
            kind = word = found[0]
        if not found or kind == "unknown":
            unknown = found[0] if found else re.split(r"(?<=.)\W", text[at:])[0][:20]
            if unknown in ("log", "lg"):
                raise Unreadable("the logarithm has no base, so it could be to base 2, e or 10")
            raise Unreadable(f"'{unknown}' is not one of the symbols: {', '.join(symbols)}")
        tokens.append(_Token(kind, word, joined))
        at = found.end()
    return [*tokens, _Token("end", "", False)]


class _Reader:
    """Each method reads one rule of the grammar."""

    def __init__(self, text: str, symbols: tuple[str, ...], decimal_mark: str | None) -> None:
        self._source = text, symbols, decimal_mark
        self._tokens: list[_Token] = []
        self._nesting = 0
        self._in_bars = False

    def formula(self) -> Expression:
        try:
            self._tokens = _tokens(*self._source)[::-1]
            tree = self._sum()
        except OverflowError as error:
            raise Unreadable(str(error)) from None
        self._expect("end")
        return tree

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _take(self, *kinds: str) -> _Token | None:
        return self._tokens.pop() if self._next.kind in kinds else None

    def _expect(self, *kinds: str) -> _Token:
        if token := self._take(*kinds):
            return token
        if self._next.kind == "number":
            raise Unreadable(f"the {self._next.text} could be a factor, a power or a subscript")
        is_bracket = set(kinds) <= {*")]}|"} or self._next.kind in ")]}"
        raise Unreadable("its brackets do not pair up" if is_bracket else "it is not a complete formula")

    @property
    def _factor_follows(self) -> bool:
        return self._next.kind in ("name", "function", *_CLOSING) or (self._next.kind == "|" and not self._in_bars)

    def _sum(self) -> Expression:
        tree = self._product()
        while sign := self._take("+", "-"):
            tree = node("add" if sign.kind == "+" else "subtract", tree, self._product())
        return tree

    def _product(self) -> Expression:
        tree = self._signed()
        while (sign := self._take("*", "/")) or self._factor_follows:
            if sign and sign.kind == "/":
                tree = node("divide", tree, self._signed())
                if self._factor_follows:
                    raise Unreadable(f"{_OTHER_READING}: it is not clear where the denominator ends")
            else:
                is_fraction, factor = not sign and self._next.text == "frac", self._signed()
                if is_fraction and all(each.text.isdigit() for each in (tree, *factor.operands)):
                    raise Unreadable("it could hold a mixed number or a product")
                tree = node("multiply", tree, factor)
        return tree

    def _signed(self) -> Expression:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise Unreadable(f"it is nested more than {MAX_NESTING} deep")
        sign = self._take("+", "-")
        tree = self._signed() if sign else self._raised(self._atom())
        self._nesting -= 1
        return node("negate", tree) if sign and sign.kind == "-" else tree

    def _raised(self, base: Expression) -> Expression:
        if not self._take("^"):
            return base
        first = next(token for token in reversed(self._tokens) if token.kind not in ("+", "-"))
        tree = node("power", base, self._signed())
        # In p^y(1-p) and x^2 y the exponent has plainly ended, but in x^2n and e^2(x+1) it may go on.
        runs_on = self._next.joined and self._next.kind in ("name", "function")
        is_scaled = base.text == "e" and first.kind == "number" and self._factor_follows
        if first.kind in ("name", "number") and (runs_on or is_scaled):
            raise Unreadable(f"{_OTHER_READING}: it is not clear where the exponent ends")
        return tree

    def _atom(self) -> Expression:
        token = self._expect("number", "name", "function", "|", *_CLOSING)
        if token.kind in ("number", "name"):
            return leaf(token.kind, token.text)
        if token.kind == "function":
            return self._call(token.text)
        first, *others = self._inside(token.kind)
        if others:
            raise Unreadable("it gives more than one answer")
        return node("abs", first) if token.kind == "|" else first

    def _inside(self, opening: str) -> list[Expression]:
        outer, self._in_bars = self._in_bars, opening == "|"
        items = [self._sum()]
        while self._take(",", ";"):
            items.append(self._sum())
        self._expect(_CLOSING.get(opening, "|"))
        self._in_bars = outer
        return items

    def _call(self, name: str) -> Expression:
        if name == "frac":
            return node("divide", self._argument(), self._argument())
        if name in ("max", "min"):
            arguments = self._inside(self._expect(*_CLOSING).kind)
            text, _, decimal_mark = self._source
            if len(arguments) < 2 or (len(arguments) > 2 and decimal_mark != "." and re.search(r"\d,\d[^;]*$", text)):
                raise Unreadable(f"{_OTHER_READING}: a comma could part two numbers or be a decimal mark")
            return node(name, *arguments)
        base = self._argument() if name == "log" else None
        power = self._argument() if self._take("^") else None
        if power and not power.text.isdigit():
            raise Unreadable(f"{_OTHER_READING}: the power could mean the inverse function")
        is_bare = self._next.kind not in (*_CLOSING, "|")
        if is_bare and name == "sigmoid":
            raise Unreadable(f"'σ' is not one of the symbols: {', '.join(self._source[1])}")
        argument = self._signed() if is_bare else self._atom()
        if is_bare and (self._factor_follows or self._next.kind == "/"):
            raise Unreadable(f"{_OTHER_READING}: it is not clear where the argument of {name} ends")
        if base:
            tree = node("divide", node("ln", argument), node("ln", base))
        else:
            tree = node("max", leaf("number", "0"), argument) if name == "relu" else node(name, argument)
        return node("power", tree, power) if power else tree

    def _argument(self) -> Expression:
        """What LaTeX takes as one argument."""
        if self._next.kind == "function":
            raise Unreadable("it is not a complete formula")
        return self._atom()
