"""Turns the contents of a slot's cells into an answer as it would be typed."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mlexam.core.kinds.names import cell_safe
from mlexam.core.words import Language
from mlexam.frozen.sheet import Entry, Role, Slot
from mlexam.scan.transcript import Chances

BLANK = "-"
# A space is an empty cell. Whole digits may stand at either end of their cells, but no number has a gap.
_NUMBER = re.compile(r" *\d* *\.\d* *e( *|-? *\d+ *)")


class Spelling(NamedTuple):
    """`complete` is false where the cells do not make one whole answer, so that `text` is at best a proposal."""

    text: str
    complete: bool = True


def spell(slot: Slot, symbols: Sequence[str], language: Language) -> Spelling:
    """`symbols` has the content of each cell."""
    if not any(symbols):
        return Spelling(BLANK)
    remaining = iter(symbols)
    contents = [list(islice(remaining, len(entry))) for entry in slot.entries]
    if slot.form == "members":
        return _members(slot, contents, language)
    spell_entry = {"numbers": _number, "digits": _digits, "one": _choice, "many": _set}[slot.form]
    entries = [spell_entry(entry, content, language) for entry, content in zip(slot.entries, contents, strict=True)]
    texts = [entry.text for entry in entries]
    complete = all(entry.complete for entry in entries)
    if len(texts) == 1:
        return Spelling(cell_safe(texts[0]) if slot.form == "one" else texts[0], complete)
    rows = [
        language.separator.join(texts[start : start + slot.columns]) for start in range(0, len(texts), slot.columns)
    ]
    text = language.separator.join(f"({row})" for row in rows)
    return Spelling(f"[{text}]" if len(rows) > 1 else text, complete)


def possibilities(cells: Sequence[Chances], least: float) -> list[tuple[tuple[str, ...], float]]:
    """Every way to read the cells that has a chance of at least `least`, with that chance."""
    ways: list[tuple[tuple[str, ...], float]] = [((), 1.0)]
    for chances in cells:
        ways = [
            ((*symbols, symbol), so_far * chance)
            for symbols, so_far in ways
            for symbol, chance in chances.items()
            if so_far * chance >= least
        ]
    return ways


def _number(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    def written(role: Role, empty: str = "") -> str:
        return "".join(symbol or empty for cell, symbol in zip(entry, symbols, strict=True) if cell.role == role)

    sign, whole, decimals, power = written("sign"), written("whole"), written("decimal"), written("power")
    if not (whole or decimals):
        return Spelling("_", complete=False)
    text = sign + (whole.lstrip("0") or "0") + (language.decimal_mark + decimals if decimals else "")
    text += f"e{written('power_sign')}{int(power)}" if power else ""
    cells = f"{written('whole', ' ')}.{written('decimal', ' ')}e{written('power_sign')}{written('power', ' ')}"
    return Spelling(text, bool(_NUMBER.fullmatch(cells)))


def _members(slot: Slot, contents: Sequence[Sequence[str]], language: Language) -> Spelling:
    """Any of the places may be left empty, but a point needs all its coordinates."""
    *numbers, (none,) = contents
    rows = [range(start, start + slot.columns) for start in range(0, len(numbers), slot.columns)]
    members = [
        [_number(slot.entries[index], numbers[index], language) for index in row]
        for row in rows
        if any(any(numbers[index]) for index in row)
    ]
    texts = [language.separator.join(number.text for number in member) for member in members]
    text = language.separator.join(f"({text})" if slot.columns > 1 else text for text in texts)
    complete = all(number.complete for member in members for number in member) and not (none and members)
    return Spelling(f"{{{text}}}", complete)


def _digits(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    text = "".join(symbols)
    return Spelling(text or "_", bool(text))


def _ticked(entry: Entry, symbols: Sequence[str]) -> list[str]:
    return [cell.option for cell, symbol in zip(entry, symbols, strict=True) if symbol]


def _choice(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    options = _ticked(entry, symbols)
    return Spelling(" or ".join(options) or "_", len(options) == 1)


def _set(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    options = _ticked(entry, symbols)
    return Spelling("{" + ", ".join(filter(None, options)) + "}", options == [""] or "" not in options)
