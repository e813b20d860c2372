"""Tables of distributions, for the appendix of a paper."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from mlexam.core import distributions
from mlexam.core.accuracy import Precision
from mlexam.core.document import Blocks, Line, Math, Paragraph, Table, Text
from mlexam.core.exact import Exact, exact
from mlexam.core.numerals import number_text
from mlexam.core.words import Language

TABLE_WORDS = {
    "appendix": "Appendix",
    "table_normal": "The standard normal distribution",
    "table_normal_use": "The probability of a value below z. The row and the column add up to z.",
    "table_t": "Student's t distribution",
    "table_chi2": "The chi-squared distribution",
    "table_quantile_use": "The value that has the column's probability below it. Rows are degrees of freedom.",
    "table_f": "The F distribution",
    "table_f_use": "The value that has 95% below it. Columns are the numerator's degrees of freedom, and rows the "
    "denominator's.",
}

_FREEDOM = (*range(1, 31), 40, 60, 120)


def statistical_table(name: str, language: Language) -> tuple[str, Blocks]:
    """The title and the content of one of `TABLES`."""
    use, corner, columns, rows, places, entry = TABLES[name]

    def cell(value: Any, places: int | None = None) -> Line:
        places = len(str(value).partition(".")[2]) if places is None else places
        return (Text(number_text(exact(value), Precision(places), language)),)

    body = tuple((cell(row), *(cell(_entry(entry, row, column), places) for column in columns)) for row in rows)
    table = Table(((Math(corner),), *map(cell, columns)), body, row_headers=True)
    return language.say(TABLE_WORDS, f"table_{name}"), (Paragraph((Text(language.say(TABLE_WORDS, use)),)), table)


@cache
def _entry(entry: Callable[[Exact, Exact], Exact], row: str | int, column: str | int) -> Exact:
    return entry(exact(row), exact(column))


# The words that say how to read it, its corner, columns, rows and decimal places, and the entry of a row and a column.
TABLES: dict[str, tuple[str, str, Sequence[Any], Sequence[Any], int, Callable[[Exact, Exact], Exact]]] = {
    "normal": (
        "table_normal_use",
        "z",
        [f"0.0{digit}" for digit in range(10)],
        [f"{tenths / 10:.1f}" for tenths in range(35)],
        4,
        lambda row, column: distributions.normal_cdf(row + column),
    ),
    "t": (
        "table_quantile_use",
        r"\nu",
        ("0.90", "0.95", "0.975", "0.99", "0.995", "0.999"),
        _FREEDOM,
        3,
        lambda freedom, p: distributions.t_quantile(p, freedom),
    ),
    "chi2": (
        "table_quantile_use",
        r"\nu",
        ("0.01", "0.025", "0.05", "0.90", "0.95", "0.975", "0.99", "0.995"),
        _FREEDOM,
        3,
        lambda freedom, p: distributions.chi2_quantile(p, freedom),
    ),
    "f": (
        "table_f_use",
        r"\nu_2",
        (1, 2, 3, 4, 5, 6, 8, 10, 20),
        _FREEDOM,
        2,
        lambda below, above: distributions.f_quantile(exact("0.95"), above, below),
    ),
}
