"""Typed vectors and matrices, cut into the text of each number.

Only the public size of the answer and the decimal mark settle what a comma means. The key never does.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice, pairwise

from mlexam.core.kinds.lists import bracketed, clean, excerpt, outline, split, unbracketed, without_wrapping
from mlexam.errors import Unreadable

_ENVIRONMENT = re.compile(r"\\begin\{(?:[pbB]?matrix|array\} ?\{[lcr]+)\}(.*?)\\end\{\w+\}", re.DOTALL)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\$|\\[()\[\]]", ""),
        (r"\\[,;! ]|\\q?quad", " "),
        (r"\{,\}", ","),
        (r"\\approx", "≈"),
        (r"[⋅∙]", "*"),
        (r"-?->|→", ","),
        (r"<([^<>]*)>", r"(\1)"),
        (r",? (?:and|&) ", ", "),
        (r"(?<=[)\]}])\.$", ""),
    )
]
_TRANSPOSE = re.compile(r"(?<=[)\]}]) ?(?:\^ ?\{?(?:[Tt⊤]|\\top|\\intercal)\}?|\.?T|[ᵀ⊤'])(?![^\s,;}])")
_POINT_NAME = re.compile(r"(?<![^\s,;{\[(])(?:[^\W\d]\w{0,20} ?[=:] ?|[A-Z]\d{0,3} ?)(?=[(\[])")
_OPERATOR = re.compile(r" ?([*/^×·÷=≈:]|\\times|\\cdot) ?| (?=%)")
_SPACED_SIGN = re.compile(r"(?<=[\w)]) ([-+]) ")
_SURE = r"[;|\n]|(?<!\d),|,(?!\d)"
_DIGIT_COMMA = re.compile(r"\d,\d")
_NOT_DECIMAL_COMMA = re.compile(r",\d+[,.]\d|\.\d+,\d")
_SAME_COMMAS = re.compile(r"\d,\d+,[-+]|\d,[-+]\d+,\d")
_GROUPED = re.compile(r"[-+]?\d{1,3}(?:(?:,\d{3})+\.|(?:\.\d{3})+,)\d+")
_MIXED_NUMBER = re.compile(r"[-+]?\d+ \d+/\d+")
_INNER_LIST = re.compile(r"(?<![^\W\d])[(\[][-+]?\d[\d.]*[,;] ?[-+]?\d[\d.]*[)\],;]")
_NAMED_NEXT = r"^ ?(?:[(\[{]\0*[)\]}]|[-\d.]+) [^\W\d]\w*(?: [A-Z\d]\d*)? ?$"
_TIMES = r"[*·×x]|\\cdot|\\times"
_TIMES_AT_END = re.compile(rf" ?(?:{_TIMES})$")
_SCALING = re.compile(rf"([/÷]|{_TIMES}) ?(.+)")
_FACTOR = re.compile(r"(?:[.,]?\d++|[/√¼-¾⅐-⅞]|\\?sqrt|\\[dt]?frac|[({]\0*[)}]| (?=/)|(?<=/) )+")
_ENTRY_NAME = re.compile(r"([^\W\d]+)_?(\d{0,6})[=:]")


def vector_entries(text: str, length: int | None, decimal_mark: str | None) -> list[str]:
    """The numbers of a row or a column. `length` is None when it is not public."""
    body = _prepared(text)[0]
    if (
        length
        and length > 1
        and (scaled := _scaled(body, lambda inner: [vector_entries(inner, length, decimal_mark)], length))
    ):
        return scaled[0]
    body = unbracketed(body)
    if cells := bracketed(body):
        entries = [_entries(cell, 1, decimal_mark) for cell in cells]
        if any(len(cell) != 1 for cell in entries):
            raise Unreadable("there are several lists where one is wanted")
        return [cell[0] for cell in entries]
    return _entries(body, length, decimal_mark)


def matrix_entries(text: str, rows: int | None, columns: int | None, decimal_mark: str | None) -> list[list[str]]:
    """The numbers of each row. `rows` is None when their count is not public."""
    body, transposed = _prepared(text)
    if rows and columns:
        mark = "^T" * transposed
        if scaled := _scaled(
            body, lambda inner: matrix_entries(inner + mark, rows, columns, decimal_mark), rows * columns
        ):
            return scaled
    if not (transposed and rows):  # Points are the same written as rows or as columns.
        return _rows(body, rows, columns, decimal_mark)
    table = _rows(body, columns, rows, decimal_mark)
    if len({len(row) for row in table}) > 1:
        raise Unreadable("the rows of a transposed matrix differ in length")
    return [list(column) for column in zip(*table, strict=True)]


def _prepared(text: str) -> tuple[str, bool]:
    """`text` without its name or the wrapping of LaTeX and consoles, and whether it ends in a transpose."""
    text = without_wrapping(clean(text))
    text = _ENVIRONMENT.sub(_environment_rows, text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text, transposes = _TRANSPOSE.subn("", _last_step(clean(text)))
    return _POINT_NAME.sub("", text), bool(transposes)


def _scaled(text: str, cut: Callable[[str], list[list[str]]], size: int) -> list[list[str]]:
    """The entries of `1/5 (1, 2)` or `(1, 2)/√5`, each with that factor. Nothing if `text` has another form."""
    for bracket in islice(re.finditer(r"[(\[]\0+[)\]]", outline(text)), 3):
        before, inner, after = (text[a:b].strip() for a, b in pairwise((0, *bracket.span(), len(text))))
        factor, scaling = _TIMES_AT_END.sub("", before), _SCALING.fullmatch(after)
        if (before or after) and (factor in ("", "-") or _is_factor(factor.removeprefix("-"))):
            start = f"({factor})*" if factor.strip("-") else factor
            end = f"{'/' if scaling[1] in '/÷' else '*'}({scaling[2]})" if scaling else ""
            if re.search("[,; \n]", inner) and (not after or (scaling and _is_factor(scaling[2], divisor=True))):
                with suppress(Unreadable):
                    if sum(map(len, table := cut(inner))) == size > 1:
                        # Alone in brackets, 1,5 would look like a pair.
                        return [[f"{start}({entry}*1){end}" for entry in row] for row in table]
    return []


def _is_factor(text: str, divisor: bool = False) -> bool:
    """One number, fraction or root. Before a list, "1." may be its number, and "(1)" one more entry."""
    shown = outline(text)
    is_entries = re.search(r"[;\n]|, |^\([-\d., ]*\)$", text)
    return bool(_FACTOR.fullmatch(shown)) and not is_entries and not (divisor and "/" in shown)


def _environment_rows(found: re.Match[str]) -> str:
    rows = [row.replace("&", ";") for row in found[1].split("\\\\") if row.strip()]
    return "[" + ";".join(f"[{row}]" for row in rows) + "]"


def _last_step(text: str) -> str:
    """The end of `w = (1/2, 1) = (0.5, 1)`. Entries with names of their own, as in `x = 1, y = 2`, stay."""
    *earlier, last = re.split("[=≈:]", outline(text))
    # Working may lead to a list in brackets. Before a bare number, a space is taken to part two named entries.
    parted = _NAMED_NEXT if re.search(r"\0[)\]}]", last) else r"\S \S"
    if not earlier or re.search(r"[,;\n]", "".join(earlier)) or any(re.search(parted, s) for s in earlier[1:]):
        return text
    return text[len(text) - len(last) :].strip()


def _rows(text: str, rows: int | None, columns: int | None, mark: str | None) -> list[list[str]]:
    body = unbracketed(text)
    if enclosed := bracketed(body):
        table = [_entries(row, columns, mark) for row in enclosed]
        return _reshaped(table, rows, columns) if rows else table
    lines = split(body, r"\n" if "\n" in outline(body) else "[;|]")
    size = rows * columns if rows and columns else None
    if columns == 1 or len(lines) <= 1:
        return _reshaped([_entries(body, size or (None if columns == 1 else columns), mark)], rows, columns)
    if size and len(lines) == size != rows:
        return _reshaped([_entries(line, 1, mark) for line in lines], rows, columns)
    if not rows and columns and len(lines) % columns == 0 and all(map(_could_be_one_number, lines)):
        if len(lines) == columns and text.strip("{[ ").startswith("("):
            return [lines]
        if mark != "." and any("," in line for line in lines):
            raise Unreadable("a comma may be a decimal mark or part two coordinates; brackets would tell")
    return _reshaped([_entries(line, columns, mark) for line in lines], rows, columns)


def _could_be_one_number(text: str) -> bool:
    return len(split(text, rf"{_SURE}| ")) == 1 and not _NOT_DECIMAL_COMMA.search(text)


def _reshaped(table: list[list[str]], rows: int | None, columns: int | None) -> list[list[str]]:
    """A flat list of the right size is taken row by row. A table of another shape stays as it is."""
    flat = [entry for row in table for entry in row]
    is_flat = len(table) == 1 or all(len(row) == 1 for row in table)
    if not (columns and is_flat) or (len(flat) != rows * columns if rows else len(flat) % columns):
        return table
    return [flat[start : start + columns] for start in range(0, len(flat), columns)]


def _entries(text: str, length: int | None, mark: str | None) -> list[str]:
    text = _OPERATOR.sub(lambda found: found[1] or "", _SPACED_SIGN.sub(r"\1", unbracketed(text)))
    text = re.sub(r"(?<![\w)])([-+]) ", r"\1", text)
    if _INNER_LIST.search(text):  # Or else (1,2)/5 would be read as 1.2/5.
        raise Unreadable("a list in brackets has more than a plain factor beside it")
    joined, parted = _pieces(text, _SURE, length), _pieces(text, r"[;|\n,]", length)
    entries = joined if joined == parted else _settle_commas(text, joined, parted, length, mark)
    if not entries:
        raise Unreadable("the list holds no number")
    names = [(found[1], int(found[2] or 0)) for entry in entries if (found := _ENTRY_NAME.match(entry))]
    if names != sorted(names):
        raise Unreadable("the entries have names, and may not be in the order asked")
    return entries


def _pieces(text: str, separator: str, length: int | None) -> list[str]:
    """Spaces part numbers too, unless the other separators already give the right count."""
    pieces = split(text, separator)
    if len(pieces) == length:
        return pieces
    return [
        word
        for piece in pieces
        for word in ([piece] if len(pieces) > 1 and _MIXED_NUMBER.fullmatch(piece) else split(piece, " "))
    ]


def _settle_commas(text: str, joined: list[str], parted: list[str], length: int | None, mark: str | None) -> list[str]:
    """Choose between taking each comma between digits as a decimal mark (`joined`) or as a separator (`parted`)."""
    can_join = all(_GROUPED.fullmatch(entry) or not _NOT_DECIMAL_COMMA.search(entry) for entry in joined)
    can_part = not any(re.match(r"0\d", entry) for entry in parted)
    # In (5,4,-1), nothing sets the comma that parts numbers off from one that would be a decimal mark.
    if can_part and can_join and mark != "," and len(joined) == length and _SAME_COMMAS.search(text):
        can_part = can_join = False
    readings = [entries for entries, valid in ((parted, can_part), (joined, can_join)) if valid]
    if fitting := [entries for entries in readings if len(entries) == length]:
        return fitting[0]
    writes_points = mark == "." or bool(re.search(r"\d\.\d", text))
    some_are_decimal = length is not None and len(joined) < length < len(parted) and not writes_points
    if readings and not some_are_decimal:
        if length is not None or len(readings) == 1:
            return readings[0]
        if ";" in text or (len(joined) > 1 and all(map(_DIGIT_COMMA.search, joined))):
            return joined
        if writes_points or mark:
            return parted if writes_points else joined
    raise Unreadable(f"in {excerpt(text)}, a comma may be a decimal mark or part two numbers")
