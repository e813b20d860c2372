"""Where a student would write an answer on the sheet: the reverse of `mlexam.scan.spelling`, for simulations."""

import re
from decimal import Decimal

from mlexam.scan.transcript import TICK


def symbols_for(slot, kind, text):
    """What goes in each cell for the answer `text`, or None if it belongs in the box."""
    if slot.form == "free":
        return None
    numbers = re.findall(r"-?\d[-+\d./e]*", text)
    if slot.form == "numbers":
        return _numbers(slot.entries, numbers)
    if slot.form == "members":
        if not numbers:
            return [""] * (len(slot.cells) - 1) + [TICK]
        symbols = _numbers(slot.entries[:-1][: len(numbers)], numbers)
        return symbols and symbols + [""] * (len(slot.cells) - len(symbols))
    value = kind.as_entered(kind.read(text).value)
    if slot.form == "digits":
        return list(map(str, value))
    if slot.form == "many":
        chosen = [list(map(str, value)) or [""]]
    else:
        chosen = [[str(label)] for label in value] if isinstance(value, tuple) else [[str(value)]]
    return [
        TICK * (cell.option in options) for entry, options in zip(slot.entries, chosen, strict=True) for cell in entry
    ]


def _numbers(entries, numbers):
    filled = [_number(entry, number) for entry, number in zip(entries, numbers, strict=False)]
    fits = len(numbers) == len(entries) and None not in filled
    return [symbol for entry in filled for symbol in entry] if fits else None


def _number(entry, number):
    roles = [cell.role for cell in entry]
    if roles == ["number"]:
        number = f"{Decimal(number):f}" if "e" in number else number
        return [number] if len(number) <= len(entry[0].spaces) else None
    sign, whole, decimals, power = re.match(r"(-?)([\d/]+)\.?(\d*)e?(.*)", number).groups()
    if "/" in whole:
        whole, decimals = whole[: roles.count("whole")], whole[roles.count("whole") :]
    places, power = roles.count("decimal"), int(power or 0)
    if "power" in roles and len(decimals) > places:
        digits = (whole + decimals).lstrip("0")
        power += len(digits) - len(decimals) - 1
        whole, decimals = digits[0], digits[1:]
    text = sign.ljust(1) + whole.rjust(roles.count("whole")) + decimals.ljust(places)
    if "power" in roles or power:
        text += ("-" if power < 0 else " ") + str(abs(power) or "").rjust(2)
    return [symbol.strip() for symbol in text] if len(text) == len(entry) else None
