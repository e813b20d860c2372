"""Turns the contents of a slot's cells into an answer as it would be typed."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mlexam.core.kinds.names import cell_safe
from mlexam.core.words import Language
from mlexam.frozen.sheet import Entry, Slot
from mlexam.scan.transcript import CROSSED_OUT, GAP, TICK, Chances, runs

BLANK = "-"
_NUMBER = re.compile(r"(-?)(?:(\d+/\d+)\.?|(?=\.?\d)(\d*)\.?(\d*))")
_POWER = re.compile(r"(-?\d+)?")


class Spelling(NamedTuple):
    """`complete` is false where the cells do not make one whole answer, so that `text` is at best a proposal.

    What is crossed out is no part of `text`.
    """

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


def near_misses(spelling: str) -> set[str]:
    """What no reader can rule out: a 1 may be a slash or a slip of the pen, and a point may be a speck or be lost."""
    others = {spelling.replace("/", "1"), spelling.replace(".", "")}
    for index, symbol in enumerate(spelling):
        before, after = spelling[:index], spelling[index + 1 :]
        if symbol == "1":
            others |= {before + after, f"{before}/{after}".replace(".", "")}
        if "." not in spelling and symbol.isdigit():
            others.add(f"{before}.{symbol}{after}")
    return others - {spelling}


def _number(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    remaining = iter(symbols)
    number, power, *_ = (*(_written(run, list(islice(remaining, len(run)))) for run in runs(entry)), "")
    found = _NUMBER.fullmatch(re.sub(r"[^-\d./]", "", number))
    if not found:
        return Spelling("_", complete=False)
    sign, fraction, whole, decimals = found.groups()
    text = sign + (fraction or (whole.lstrip("0") or "0") + (language.decimal_mark + decimals if decimals else ""))
    if not _POWER.fullmatch(power):
        return Spelling(text, complete=False)
    return Spelling(text + (f"e{int(power)}" if power else ""), found[0] == number and not (fraction and power))


def _written(run: Entry, symbols: Sequence[str]) -> str:
    text = symbols[0]
    if any(symbols[1:]):
        # A character in each cell. The point is printed, and whole digits may stand at either end of their cells.
        point = next((index for index, cell in enumerate(run) if cell.role == "decimal"), len(run))
        spaced = "".join(symbol or GAP for symbol in symbols)
        text = f"{text}{spaced[1:point].strip()}.{spaced[point:]}".rstrip(". ")
    return text.replace(CROSSED_OUT, "").strip()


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
    agrees = none in ("", CROSSED_OUT) if members else none == TICK
    complete = agrees and all(number.complete for member in members for number in member)
    return Spelling(f"{{{text}}}", complete)


def _digits(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    text = "".join(symbols).replace(CROSSED_OUT, "")
    return Spelling(re.sub(r"\D", "", text) or "_", text.isdigit() and len(text) <= len(entry))


def _ticked(entry: Entry, symbols: Sequence[str]) -> tuple[list[str], bool]:
    """The options that are marked and not crossed out, and whether there are some and all are clearly chosen."""
    marks = {
        cell.option: symbol for cell, symbol in zip(entry, symbols, strict=True) if symbol not in ("", CROSSED_OUT)
    }
    return list(marks), set(marks.values()) == {TICK}


def _choice(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    options, clear = _ticked(entry, symbols)
    return Spelling(" or ".join(options) or "_", clear and len(options) == 1)


def _set(entry: Entry, symbols: Sequence[str], language: Language) -> Spelling:
    options, clear = _ticked(entry, symbols)
    text = "{" + ", ".join(filter(None, options)) + "}" if options else "_"
    return Spelling(text, clear and (options == [""] or "" not in options))
