"""The gate that every formula passes: LaTeX in, MathML out, or a refusal."""

import re
from functools import cache, lru_cache
from html import escape
from itertools import accumulate
from xml.etree.ElementTree import Element, fromstring

from math_core import LatexError, LatexToMathML

from mlexam.core.document import tidy
from mlexam.errors import MlexamError, suggestion

MAX_FORMULA_LENGTH = 20_000
MAX_FORMULA_DEPTH = 20
APPLY_FUNCTION = "\u2061"
NO_DELIMITER = "\u2063"

_NAMED = {r"\textbackslash{}": "\\", r"\textasciitilde{}": "~", r"\textasciicircum{}": "^"}
_ESCAPE = re.compile(r"\\[_&%$#{}]|" + "|".join(map(re.escape, _NAMED)))
WORDS = re.compile(rf"(\\text(?:bf|it|tt|rm|sf)?)\{{((?:[^{{}}\\$&#%_^~]|{_ESCAPE.pattern})*)\}}")
r"""A `\text` command and its argument, where that is nothing but literal words."""

# math-core drops the space after an escape and restyles quotes, so punctuation passes it as private characters.
_PRIVATE = 0xF0000
_HIDE = {ord(mark): _PRIVATE + ord(mark) for mark in "\\{}$&#%_^~'`\"-"}
_HIDDEN = re.compile(f"[{''.join(map(chr, _HIDE.values()))}]")
_CONTROL_SPACE = re.compile(r"(\\\\)|\\ ")
NESTING = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}
_GROUP = re.compile(r"[{}]|\\(?:left|right|begin|end)(?![a-z])")
_ZEROS = str.maketrans("123456789", "0" * 9)
_TOKEN = re.compile(r"\\begin\s*\{(?:align|alignat|darray|equation|gather|multline)\*?\}|\\[a-zA-Z]+|\\.|%|\^\^")
# math-core takes these, but in TeX they would act beyond the formula, or fail.
_FORBIDDEN = re.compile(
    r"\\([egx]?def|let|global|(new|renew|provide)command|Declare\w+|label|tag|(eq)?ref|[bx]?cancel|sout|begin.+"
    r"|[bB]ra(ket)?|[kK]et|[sS]et|Overrightarrow|angln?|hdashline|(over|under)(group|paren)|over(left|right)harpoon"
    r"|phase|sixptsize|slashed|symbf|vertoverlay|xlongequal|xtofrom|xtwohead(left|right)arrow)"
)
_DEFINE = "Check its spelling, or define it in the exam's setting 'macros'."
_REMEDIES = dict.fromkeys((r"\ref", r"\eqref"), r"Number the formula with \tag{1}, and write (1) here.")
# The colours that pdflatex knows by name without another package.
_COLOURS = ("black", "white", "red", "green", "blue", "cyan", "magenta", "yellow")
_COLOUR = re.compile(r"\\(?:text)?color\s*\{([^}]*)\}")
_CONVERTER = LatexToMathML(fancy_error=False, unicode_substitution="never")


def check_math(latex: str) -> None:
    """Raise MlexamError unless `latex` is a formula that is fit to hand to any renderer."""
    if not is_formula(shape(latex)):
        mathml(latex, False)


@lru_cache(maxsize=8192)
def is_formula(latex: str) -> bool:
    try:
        mathml(latex, False)
    except MlexamError:
        return False
    return True


def shape(latex: str) -> str:
    """The formula with every digit zero: as valid and as wide as the original, and shared by many students."""
    return latex.translate(_ZEROS)


def unescape(words: str) -> str:
    return _ESCAPE.sub(lambda found: _NAMED.get(found[0], found[0][1]), words)


@lru_cache(maxsize=4096)
def mathml(latex: str, display: bool) -> str:
    """The content of a `<math>` element."""
    if len(latex) > MAX_FORMULA_LENGTH:
        raise _refusal(latex, f"It is longer than {MAX_FORMULA_LENGTH} characters.")
    source = WORDS.sub(lambda found: f"{found[1]}{{{unescape(found[2]).translate(_HIDE)}}}", tidy(latex))
    for token in sorted(set(_TOKEN.findall(source))):
        if token == "%":
            raise _refusal(latex, r"Write a percent sign as \%.")
        if not _allowed(token):
            raise _refusal(latex, f"{token} is not a command that a formula can use. {_REMEDIES.get(token, _DEFINE)}")
    if unknown := [name for name in _COLOUR.findall(source) if name not in _COLOURS]:
        raise _refusal(latex, f"There is no colour '{unknown[0]}'. {suggestion(unknown[0], _COLOURS)}")
    if max(accumulate(map(NESTING.__getitem__, _GROUP.findall(source))), default=0) > MAX_FORMULA_DEPTH:
        raise _refusal(latex, f"It is nested more than {MAX_FORMULA_DEPTH} deep.")
    # math-core reads a backslash and a space as a word, after which a minus sign would be a subtraction.
    source = _CONTROL_SPACE.sub(lambda found: found[1] or r"\;", source)
    try:
        markup = _CONVERTER.convert_with_local_state(source, displaystyle=display)
    except LatexError as error:
        raise _refusal(latex, str(error).partition(": ")[2]) from None
    content = markup[markup.index(">") + 1 : -len("</math>")].replace("&ApplyFunction;", APPLY_FUNCTION)
    return _HIDDEN.sub(lambda found: escape(chr(ord(found[0]) - _PRIVATE), quote=False), content)


def tree(latex: str, display: bool) -> Element:
    return fromstring(f"<mrow>{mathml(latex, display)}</mrow>")


@cache
def _allowed(token: str) -> bool:
    """Each command is tried alone, since math-core skips some arguments unread."""
    if token == "^^" or _FORBIDDEN.fullmatch(token):
        return False
    try:
        _CONVERTER.convert_with_local_state(token, displaystyle=False)
    except LatexError as error:
        return "Unknown command" not in str(error)
    return True


def _refusal(latex: str, reason: str) -> MlexamError:
    return MlexamError(f"The formula '{latex[:200]}' cannot be typeset. {reason}")
