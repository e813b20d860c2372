"""Edits `marking.toml` without losing its comments or its other settings."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import tomlkit

from mlexam.errors import MlexamError
from mlexam.files.toml import read_toml
from mlexam.frozen.store import MARKING_FILE
from mlexam.grader.overrides import read_points

_BOUNDARY = re.compile(r"\s*(\S.*?)[\s=:]+(\d+(?:[.,]\d+)?)\s*%?\s*(?:[,;]|$)")


def marking_text(folder: Path) -> str:
    path = folder / MARKING_FILE
    return "\n".join(read_toml(path)[1]) if path.exists() else ""


def edited(text: str, table: Sequence[Sequence[str]], settings: Mapping[tuple[str, ...], Any]) -> str:
    """`table` has the names by which each of its keys may be written. A setting that is None is taken out."""
    document = tomlkit.parse(text)
    for keys, value in settings.items():
        _put(document, [*table, *([key] for key in keys)], value, len(table))
    # Among dotted keys, tomlkit can put a new heading where it takes in the settings that follow.
    with suppress(ValueError):
        if tomllib.loads(new := tomlkit.dumps(document)) == document.unwrap():
            return new
    raise MlexamError(
        f"Not saved: {MARKING_FILE} cannot be edited safely. Give its tables headings, such as [part.1a]."
    )


def _put(table: Any, keys: Sequence[Sequence[str]], value: Any, headed: int) -> None:
    """The first `headed` of `keys` are tables with a heading. The others fit on one line."""
    names, *inner = keys
    key = next((key for key in table if _folded(key) in map(_folded, names)), names[0])
    if inner:
        if key not in table:
            is_headed = headed > 0 and not isinstance(table, tomlkit.items.InlineTable)
            table[key] = tomlkit.table(headed > 1) if is_headed else tomlkit.inline_table()
        _put(table[key], inner, value, headed - 1)
    if (not table[key]) if inner else value is None:
        table.pop(key, None)
    elif not inner:
        table[key] = toml_value(value)


def _folded(key: str) -> str:
    return key.casefold().replace("-", "_")


def toml_value(value: Any) -> Any:
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update({key: toml_value(each) for key, each in value.items()})
        return table
    if isinstance(value, list | tuple):
        (array := tomlkit.array()).extend(map(toml_value, value))
        return array.multiline(any(isinstance(each, Mapping) for each in value))
    if isinstance(value, Fraction):
        is_decimal = Fraction(str(float(value))) == value
        return value.numerator if value.denominator == 1 else float(value) if is_decimal else str(value)
    return value


def read_boundaries(text: str) -> dict[str, Fraction]:
    if _BOUNDARY.sub("", text).strip():
        raise MlexamError("Not saved: write each grade with its lowest percentage, as in A 85, B 70, F 0.")
    return {grade: read_points(percent, "Not saved") for grade, percent in _BOUNDARY.findall(text)}
