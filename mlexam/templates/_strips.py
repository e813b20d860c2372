"""Tables of a few short fields, which save space by running across the page."""

from collections.abc import Iterable, Sequence
from typing import Any

from mlexam.authoring import Grid, table


def strip(header: Sequence[Any], rows: Iterable[Sequence[Any]], most: int) -> Grid:
    """One column for each of `rows` or, if there are more than `most`, an ordinary table."""
    records = list(rows)
    if len(records) > most:
        return table(records, header)
    return table(zip(header, *records, strict=True), row_headers=True)
