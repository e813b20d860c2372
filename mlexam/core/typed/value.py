"""Reads one value: a number or arithmetic, perhaps with a unit. Forms with two readings are refused here."""

import re

from mlexam.core.typed.arithmetic import calculate
from mlexam.core.typed.literals import LITERAL, TypedNumber, with_point
from mlexam.errors import Unreadable

# Only words that are known to leave the value alone: "5 thousand" and "3 halves" are not 5 and 3.
_UNITS = """
    bit nat shannon byte epoch iteration step update pass round fold run trial time mistake error misclassification
    point sample example instance observation item case record row column feature dimension component attribute
    parameter param weight bias neuron unit node leaf leave layer filter channel pixel px cluster class split level tree
    model vector neighbour neighbor rule itemset transaction outlier prediction positives negatives vote value entry
    entrie word token email message document patient people person student customer mark degree sd std deviation
    mm cm km kg ms sec second min hr hour minute day week month year metre meter gram dollar euro usd eur
    dof df punkt punkte epoche epochen schritte fehler iterationen
"""
_QUALIFIERS = "support|data|training|test|trainable|learnable|hidden|standard|true|false|core|noise|square|weight"
_UNIT = (
    rf"(?:(?:{_QUALIFIERS}) ?)?(?:{'|'.join(_UNITS.split())})(?:e?s|\(s\))?(?:(?: per |/)(?:symbol|sample))?"
    r"|degrees? of freedom|percentage points?|p\.?p\.?|pts?|[€£]"
)
_ROUNDING = r"(?:to )?\d ?(?:d\.? ?p|s\.? ?f|decimals?(?: places?)?|sig\.? figs?|significant figures?)\.?|rounded"
_REMARK = rf"(?:{_UNIT}|{_ROUNDING}|approx\.?|approximately)"
_TRAILING_REMARK = re.compile(rf"(?:\({_REMARK}\)| (?:{_ROUNDING})|(?<=[\d )}}])(?:{_UNIT}))$", re.IGNORECASE)

_N = r"(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?"
_SIMPLE = rf"{_N}(?: ?/ ?{_N})? ?%?"
_PAIR = re.compile(r"[(\[{]+ ?[-+]?\d+,\d+ ?[)\]}]+")
_MIXED = re.compile(r"([-+]?) ?(\d+)(?: ([1-9]\d{0,2})/(\d+)| ?frac\{(\d+)\}\{(\d+)\})( ?%)?")
_SCIENTIFIC = re.compile(r"([-+]? ?\d*[.,]?\d+)(?: ?[*·xX] ?10 ?\^ ?[({]?| [eE] ?)([-+]?\d+)[)}]?")
_DASHED = re.compile(rf"(-?{_SIMPLE}) ?- ?({_SIMPLE})")
_SPACED_GROUPS = re.compile(r"-?[1-9]\d{0,2}(?: [1-9]\d\d)+ ?%?")
_BARS = re.compile(r"\|([^|]+)\|")

_DOUBTS = [
    (re.compile(pattern, re.IGNORECASE), cause)
    for pattern, cause in [
        (r"(?<![a-z])(?:nan|inf|infty|infinity)\b|∞", "it is not a finite number"),
        (r"(?<![a-z])(?:log|lg) ?[\d({]", "the logarithm has no base, so it could be to base 2, e or 10"),
        (rf"^-?{_SIMPLE}(?: ?[,;] ?-?| -?){_SIMPLE}$", "it gives two answers"),
        (rf"^-?{_SIMPLE} \(.*\)$|^-?\d*\.\d+%?\(\d+(?:/\d+|[.\d]*%)?\)$", "the bracket could be a factor or a remark"),
        (r"^-?\d+/\d+/\d+$", "two slashes could be a date or a division"),
        (r"^-?[\d.]+ ?[*·x] ?10 ?- ?\d\d?$", "the minus could be a subtraction or an exponent that lost its place"),
        (r"^- ?-", "it has two minus signs"),
        (r"\.\d+e\^[-+]?\d+$", "the e could be a constant or stand for a power of ten"),
        (r"^\d+(?: ?x ?\d+)+$", "it could be a shape or a product"),
        (r"^-?\d+·\d+$|(?<![\d.])0·\d", "the raised dot could be a decimal point or a product"),
        (r"\d ?e(?![a-z^\d]| \^|[-+]\d)|\d e[-+]", "the e could be a constant or the start of an exponent"),
        (r"\d ?frac\{\d+\}\{\d+\}", "it could hold a mixed number or a product"),
        (rf"^[^%]*/ ?{_N} ?%", "the percent sign could cover the fraction or its denominator"),
        (rf"(?:ln|log_\{{\w+\}}|exp|tanh) ?{_N} ?/ ?\d", "it is not clear where the function's argument ends"),
        (rf"(?:ln|log_\{{\w+\}}|exp|tanh|sqrt|e\^-?) ?{_N} ?(?:\(|pi)", "it is not clear where the argument ends"),
    ]
]

_SPELLINGS = [
    (re.compile(r"·|(?<=[\d)]) ?[xX] ?(?=\d)"), "*"),
    # In "9/14 log2(9/14)" the space ends the denominator.
    (re.compile(r"(?<=\d) (?=log|ln)"), "*"),
    (re.compile(r"(?<=\d)\.(?=[ )\]*/]|$)"), ""),
]


def read_value(text: str, decimal_mark: str | None) -> TypedNumber:
    """`text` is in plain notation, and has no label or equals sign."""
    text = _without_remarks(text)
    if _PAIR.fullmatch(text) and decimal_mark != ",":
        raise Unreadable("it could be a pair of numbers or one number with a decimal comma")
    if _SPACED_GROUPS.fullmatch(text):
        raise Unreadable("it could be several answers, or one number with spaces between its thousands")
    if mixed := _MIXED.fullmatch(text):
        return _read_mixed(mixed)
    if scientific := _SCIENTIFIC.fullmatch(text):
        text = scientific.expand(r"\1e\2")
    text = LITERAL.sub(lambda literal: with_point(literal[0], decimal_mark), text)
    _refuse_doubts(text)
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    while _BARS.search(text):
        text = _BARS.sub(r" abs(\1)", text)
    return calculate(text)


def is_unit(word: str) -> bool:
    return bool(re.fullmatch(_UNIT, word, re.IGNORECASE))


def _without_remarks(text: str) -> str:
    for _ in ("rounding", "unit"):
        text = _TRAILING_REMARK.sub("", text).rstrip()
    return text


def _read_mixed(mixed: re.Match[str]) -> TypedNumber:
    sign, whole, *fraction, percent = mixed.groups("")
    numerator, denominator = filter(None, fraction)
    # Three digits after a space could be thousands.
    if int(numerator) >= int(denominator) or len(numerator) == 3:
        raise Unreadable("it could be one fraction, a mixed number or a product")
    return calculate(f"{sign}({whole}+{numerator}/{denominator}){percent}")


def _refuse_doubts(text: str) -> None:
    for pattern, cause in _DOUBTS:
        if pattern.search(text):
            raise Unreadable(cause)
    if dashed := _DASHED.fullmatch(text):
        low, high = (calculate(end.rstrip(" %") if "%" not in dashed[1] else end) for end in dashed.groups())
        if low.value < high.value and "/" not in text:
            raise Unreadable("it could be a range or a subtraction")
