"""What the numeric kinds do with each single number in an answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, repeat

from mlexam.core.accuracy import Accuracy, Precision, unit
from mlexam.core.document import Inline, Line, Math, Text
from mlexam.core.exact import UNDEFINED, Exact, approximate, exact
from mlexam.core.kinds.base import Comparison, Reading, Tally
from mlexam.core.kinds.lists import clean, excerpt, without_label
from mlexam.core.kinds.phrases import say
from mlexam.core.kinds.shares import COARSE, RIGHT, WRONG
from mlexam.core.numerals import number_latex
from mlexam.core.typed import read_number
from mlexam.core.words import Language
from mlexam.errors import Unreadable

_UNDEFINED = re.compile(
    r"(?:0 ?/ ?0[ =,]*)?\(?(?:undefined|undef|not defined|indeterminate|does not exist|dne|n/?a|nan|not a number)\)?"
    r"(?: \(0 ?/ ?0\))?|0 ?/ ?0|#div/0!"
)
# A comma that cannot group thousands.
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))(?![\d.,])")


@lru_cache(maxsize=1 << 13)
def read_entry(text: str, decimal_mark: str | None, undefined: str = "undefined") -> tuple[Exact, int | None]:
    """A number and the decimal places that it was written to, or UNDEFINED for a word that says so."""
    try:
        number = read_number(text, decimal_mark)
    except Unreadable:
        word = without_label(clean(text)).strip("\"'. ").casefold()
        if word == undefined.casefold() or _UNDEFINED.fullmatch(word):
            return UNDEFINED, None
        raise
    return exact(number.value), number.places


def read_rows(rows: Sequence[Sequence[str]], decimal_mark: str | None) -> Reading:
    """Rows of numbers. One clear decimal comma among them settles the others."""
    if decimal_mark is None and any(_DECIMAL_COMMA.search(entry) for row in rows for entry in row):
        decimal_mark = ","
    entries = [[_read_listed(entry, decimal_mark) for entry in row] for row in rows]
    return Reading(
        tuple(tuple(value for value, _ in row) for row in entries),
        tuple(places for row in entries for _, places in row),
    )


def _read_listed(text: str, decimal_mark: str | None) -> tuple[Exact, int | None]:
    try:
        return read_entry(text, decimal_mark)
    except Unreadable as error:
        raise Unreadable(f"the entry {excerpt(text)}: {error}") from None


def places_of(reading: Reading) -> Iterator[int | None]:
    """The places of each number in turn. A reading that was computed, not typed, has none."""
    return chain(reading.places, repeat(None))


def match_entry(typed: Exact, places: int | None, expected: Exact, accuracy: Accuracy | None) -> Comparison:
    """Without `accuracy`, the numbers must be equal."""
    if typed is UNDEFINED or expected is UNDEFINED:
        return RIGHT if typed is expected else WRONG
    given, wanted = approximate(typed), approximate(expected)
    if accuracy is None:
        return RIGHT if given == wanted else WRONG
    if accuracy.accepts(given, wanted):
        return RIGHT
    return COARSE if accuracy.is_coarse(given, places, wanted) else WRONG


def match_all(matches: Sequence[Comparison], count: int) -> Comparison:
    """The share of `count` entries that are right, given their results from `match_entry`."""
    right = sum(match is RIGHT for match in matches)
    if right == count:
        return RIGHT
    coarse = sum(match.coarse for match in matches)
    if not (right or coarse):
        return WRONG
    wrong = tuple(place for place, match in enumerate(matches) if match is not RIGHT)
    return Comparison(Fraction(right, count), right + coarse == count, Tally("entries", right, count, wrong))


def is_within(value: Exact, low: int | None = None, high: int | None = None, whole: bool = False) -> bool:
    if value is UNDEFINED:
        return False
    top, bottom = approximate(value).as_integer_ratio()
    return (
        (low is None or top >= low * bottom) and (high is None or top <= high * bottom) and (bottom == 1 or not whole)
    )


def round_entry(value: Exact, precision: Precision) -> Exact:
    short = value.is_Rational and not precision.significant and not 10**precision.digits % value.q
    return value if short or value is UNDEFINED else exact(precision.round(value))


def slip_entry(value: Exact, accuracy: Accuracy | None, low: int | None = None, high: int | None = None) -> Exact:
    """A number within the bounds and well outside the tolerance. Without `accuracy`, a neighbouring whole number."""
    number = Fraction(low or 0) if value is UNDEFINED else approximate(value)
    if accuracy is None:
        return exact(number + 1 if high is None or number + 1 <= high else number - 1)
    precision = accuracy.precision
    # Uneven steps, so that a slip seldom lands on a round number or on a named mistake.
    gap = max(abs(number) * Fraction(23, 100), 7 * accuracy.tolerance(number), 7 * unit(precision.places(number)))
    nearby = [exact(precision.round(number + step)) for step in (gap, -gap, gap / 3, -gap / 3)]
    for candidate in (*nearby, *(exact(bound) for bound in (high, low) if bound is not None)):
        if is_within(candidate, low, high) and not match_entry(candidate, None, value, accuracy).right:
            return candidate
    return nearby[0]


def show_entry(value: Exact, precision: Precision, language: Language) -> Inline:
    return Text(say(language, "undefined")) if value is UNDEFINED else Math(number_latex(value, precision, language))


def show_list(items: Iterable[Line], brackets: str, language: Language) -> Line:
    """Separators are text, so that a long list can break across lines."""
    line = [piece for item in items for piece in (Text(language.separator), *item)][1:]
    return (Text(brackets[0]), *line, Text(brackets[1])) if brackets else tuple(line)


def write_list(items: Sequence[str], language: Language) -> str:
    # A spreadsheet would take (5) for minus five.
    return f"[{items[0]}]" if len(items) == 1 else f"({language.separator.join(items)})"
