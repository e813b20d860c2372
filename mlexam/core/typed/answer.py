"""Finds the one number in a student's answer, past labels and shown working."""

import re
from fractions import Fraction
from itertools import accumulate

from mlexam.core.accuracy import unit
from mlexam.core.typed.characters import MAX_LENGTH, tidy
from mlexam.core.typed.damage import refuse_damage
from mlexam.core.typed.literals import LITERAL, TypedNumber, mark_of, read_literal
from mlexam.core.typed.notation import plain_notation
from mlexam.core.typed.value import read_value
from mlexam.errors import Unreadable

MAX_DIGITS = 100
"""The most digits in a row."""
_TOO_MANY_DIGITS = re.compile(rf"\d{{{MAX_DIGITS + 1}}}")

# Nearly every answer is one of these, and needs no grammar.
_DECIMAL = re.compile(r"(-?(?:\d+(?:\.\d+)?|\.\d+|0,\d+|\d+,\d\d?))( ?%)?")
_FRACTION = re.compile(r"(-?[1-9]\d*)/([1-9]\d*)")

# A thin or no-break space groups thousands beyond doubt, as an apostrophe does. A plain one may part two answers.
_THOUSANDS_SPACE = re.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f]|\\,)(?=\d{3}(?![\d/]))")
_POINTS_IN_LIST = re.compile(r"(?<![\d.])\d+\.\d+,\d+\.\d")
_ABOUT = r"approx(?:imately|\.)?|about|around|roughly|circa|ca\.?|etwa|ungefähr|environ"
_RELATION = re.compile(rf"(?:(?:[=≈~:]|\b(?:is|equals|ist|{_ABOUT})(?![^\W\d]))\s*)+", re.IGNORECASE)
_ENDING = re.compile(r"(?<=\d)(?:\.\.\.|…)|[.,;]$")
_LEAD_IN = re.compile(
    r"(?:\(?\d{0,2}[a-z]\)|\d{1,2}[a-z]:|(?i:answer|ans\.?|result|accuracy|precision|recall|entropy|gain)(?= \d)) "
)
_NAME_AT_END = re.compile(r"(?<![^\W\d])(?:[^\W\d]+ )*\\?[^\W\d][\w'^]*(?:[({]_*[)}][_^]?)*$")
_FUNCTION = re.compile(r"(?:ln|log|exp|sqrt|frac|\\end)(?![a-z])")
_TWO_ANSWERS = "it gives more than one answer"
_HEDGES = [
    (re.compile(pattern, re.IGNORECASE), cause)
    for pattern, cause in [
        (
            r"[<>]|\d%? ?(?:to|bis|~|\.\.) ?-?\d*[.,]?\d(?! ?(?:d\.? ?p|s\.? ?f|dec|sig))"
            r"|\b(?:between|than|least|most|above|below|under|over)\W*\d",
            "it gives a range or a bound, not a value",
        ),
        (r"±|\d ?\+-|\b(?:or|and|either|oder|und|ou|vs)\b", _TWO_ANSWERS),
        (
            r"!=|n't\b|\b(?:not|never|nicht|if|unless|wrong|see|page)\b",
            "the words do not give the number as the answer",
        ),
    ]
]

# Working with rounded intermediate values may miss its result by this share, and by one unit in the last place.
_WORKING_SLACK = Fraction(1, 50)


def read_number(text: str, decimal_mark: str | None = None) -> TypedNumber:
    """The number that `text` gives, or Unreadable with the cause. `decimal_mark` settles only the likes of 1,234."""
    text = tidy(_THOUSANDS_SPACE.sub("'", within_length(text)))
    if _TOO_MANY_DIGITS.search(text):
        raise Unreadable(f"a number is too large or too long (the limit is {MAX_DIGITS} digits)")
    if decimal := _DECIMAL.fullmatch(text):
        number = decimal[1].replace(",", ".")
        return read_literal(f"{number}e-2" if decimal[2] else number)
    if fraction := _FRACTION.fullmatch(text):
        return TypedNumber(Fraction(int(fraction[1]), int(fraction[2])), None)
    refuse_damage(text)
    # Spelling out √ and ½ makes the text longer, so it is measured again.
    text = within_length(plain_notation(text.strip("'\"`")))
    return _read_working(_ENDING.sub("", text), decimal_mark)


def decimal_mark_in(text: str) -> str | None:
    """The decimal mark that `text` shows beyond doubt. A comma counts only in one number, since lists have them too."""
    if len(text) > MAX_LENGTH or not ("." in text or "," in text or not text.isascii()):
        return None
    text = tidy(text).replace("{,}", ",")
    marks = {mark_of(literal) for literal in LITERAL.findall(text)} - {None}
    if not marks and _POINTS_IN_LIST.search(text):
        return "."
    if len(marks) != 1:
        return None
    if "," in marks:
        try:
            read_number(text)
        except Unreadable:
            return None
    return marks.pop()


def within_length(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH} characters")
    return text


def _read_working(text: str, decimal_mark: str | None) -> TypedNumber:
    if not re.search(r"\d|\b(?:pi|e|nan|inf)\b|∞", text, re.IGNORECASE):
        raise Unreadable("it holds no number")
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    blanked = outline(text)
    for pattern, cause in _HEDGES:
        if pattern.search(blanked):
            raise Unreadable(cause)
    steps, start = [], 0
    for relation in _RELATION.finditer(blanked):
        step = text[start : relation.start()].strip()
        if relation[0].startswith(":") and not any(map(str.isalpha, step)):
            raise Unreadable("the colon could mean a ratio, a division or a time")
        steps.append(step)
        start = relation.end()
    answer = read_value(text[start:].strip(), decimal_mark)
    for position, step in enumerate(filter(None, steps)):
        if step in ("e", "pi"):  # Before an equals sign, these name an error or a weight.
            continue
        try:
            working = read_value(step, decimal_mark)
        except Unreadable:
            _check_label(step, position == 0)
        else:
            if not _agrees(working, answer, text.endswith("%")):
                raise Unreadable("the values on the two sides of an equals sign differ")
    return answer


def outline(text: str) -> str:
    """`text` with what is in brackets blanked out, so that the signs in P(X = 1, Y > 2) are not seen."""
    depths = accumulate((character in "([{") - (character in ")]}") for character in text)
    return "".join(
        "_" if depth - (character in "([{") > 0 else character for character, depth in zip(text, depths, strict=True)
    )


def _check_label(step: str, first: bool) -> None:
    """Refuses a step that is not a name or a formula in symbols, such as the "0.8, R" of "P = 0.8, R = 0.9"."""
    blanked = outline(step)
    if not any(map(str.isalpha, step)) and not (first and re.search(r"[|‖#]", step)):
        # Working that cannot be checked is let through, but another value is not.
        if not re.search(r"[*/+^]|\d ?-|\(", blanked) or re.search(r"[,;] |[\n\t]", blanked):
            raise Unreadable(_TWO_ANSWERS)
        return
    name = _NAME_AT_END.search(blanked)
    # In "3n(d + 1)" and "(1/2) ln(x)" the number is a factor, not an earlier answer.
    is_label = name and not _FUNCTION.match(name[0]) and not (first and step[: name.start()].isdigit())
    before = step[: name.start()].strip() if name and is_label else ""
    if re.search(r"[;\n\t]|,(?!\d)|[\d%] [/|&] [^\W\d]+$", blanked) or _ends_with_value(before, first):
        raise Unreadable(_TWO_ANSWERS)


def _ends_with_value(text: str, first: bool) -> bool:
    if first and text[:1].isalpha():  # "Class 1 recall"
        return False
    return bool(re.search(r"(?:(?<![\w^])[\d.]*\d[.%]?|(?<![_^])[({][^a-zA-Z]*[)}])$", text))


def _agrees(working: TypedNumber, answer: TypedNumber, in_percent: bool) -> bool:
    """Whether `answer` is `working`, give or take rounding."""
    gap = abs(working.value - answer.value)
    last_place = unit(answer.places) if answer.places else Fraction(0)
    if answer.places == 0 and gap <= Fraction(1, 2):
        return True
    if working.places is not None:
        rounded = working.places > 0 and 2 * gap <= unit(working.places) and answer.places is None
        return not gap or gap < last_place or rounded
    slack = last_place + _WORKING_SLACK * abs(answer.value)
    return gap <= slack or (in_percent and abs(working.value / 100 - answer.value) <= slack)
