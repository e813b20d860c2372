"""TOML files that people type: exact decimals, keys in any letter case, and errors that name the line."""

import re
import tomllib
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from mlexam.errors import MlexamError
from mlexam.files.text import read_text

MAX_TOML_CHARACTERS = 2_000_000

# Text pasted from a web page or a word processor has no-break spaces, which TOML allows only inside strings.
_STRING_OR_SPACE = re.compile(r"""(?s:("{3}|'{3}).*?(?:\1|\Z))|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*|\xa0""")
_HINTS = {
    r"^```": "Delete this line, which came along with the pasted text.",
    r"[“”„‘’]": 'Use straight quotes ("), not curly ones.',
    r'"[^"]*\\': "Put text with backslashes in single quotes: '$\\alpha$'.",
    r"=\s*\d+,\d+\s*$": "Write numbers with a decimal point here.",
    r"^\s*\[\w+\]": "A table that repeats needs double brackets, as in [[question]].",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"=\s*[^\s\d\"'\[{+-]": 'Put text in quotes: title = "Midterm".',
    r"^[^=\[]*$": "Write settings as name = value, and start a comment with #.",
}


def read_toml(path: Path, text: str | None = None) -> tuple[dict[str, Any], list[str]]:
    """The file's values, and its lines for `line_of`. With `text`, the file is taken to hold that."""
    text = read_text(path) if text is None else text
    if len(text) > MAX_TOML_CHARACTERS:
        raise MlexamError(f"{path} is longer than {MAX_TOML_CHARACTERS:,} characters.")
    text = _STRING_OR_SPACE.sub(lambda found: " " if found[0] == "\xa0" else found[0], re.sub(r"\r\n?", "\n", text))
    lines = text.split("\n")
    try:
        return tomllib.loads(text, parse_float=Decimal), lines
    except (RecursionError, ValueError) as error:
        found = re.fullmatch(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        if not found:
            raise MlexamError(f"{path}: a value is nested too deeply, or a number is too long.") from None
        number = int(found[2] or len(lines))
        hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, lines[number - 1])), "")
        raise MlexamError(
            f"{path}, line {number}: {found[1]}: {lines[number - 1].strip()[:80]}\n{hint}".strip()
        ) from None


def with_known_keys(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """`table` with keys such as `Title` or `decimal-mark` respelt as the known ones."""
    respelt = {key: key.lower().replace("-", "_") for key in table}
    return {respelt[key] if respelt[key] in known and respelt[key] not in table else key: table[key] for key in table}


def line_of(lines: list[str], key: str = "", table: str = "", occurrence: int = 0) -> int | None:
    """The line that sets `key` in the given occurrence of `[[table]]`, else that table's first line."""
    starts = [n for n, line in enumerate(lines) if re.match(rf"\s*\[\[\s*{table}\s*\]\]", line, re.I)] if table else [0]
    if occurrence >= len(starts):
        return None
    for number in range(starts[occurrence], [*starts, len(lines)][occurrence + 1]):
        if key and re.search(rf"(^|[\[{{,.])\s*[\"']?{re.escape(key)}[\"']?\s*[=\].]", lines[number], re.I):
            return number + 1
    return starts[occurrence] + 1 if table else None
