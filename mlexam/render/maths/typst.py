"""MathML to Typst mathematics. All punctuation is escaped, so Typst's own shorthands never apply."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from xml.etree.ElementTree import Element

from mlexam.core.mathml import APPLY_FUNCTION, NO_DELIMITER, check_math, is_formula, tree
from mlexam.render.maths.measure import ems
from mlexam.render.typst.literals import string

_NUMBER = re.compile(r"(?<![_^0-9])([0-9]+(?:\.[0-9]+)?)(?![0-9.]|\s*(?:e[mx]|pt|mu|[cm]m))")
_FIRST_MARKER = 987_000_000
_MARKER = re.compile(r"987([0-9]{6})")
_ACCENTS = {"¯": "\u0304", "ˆ": "\u0302", "˜": "\u0303", "˙": "\u0307", "¨": "\u0308", "ˇ": "\u030c", "˘": "\u0306"}
_OVER = {"\u0332": "overline", "‾": "overline", "⏞": "overbrace"}
_UNDER = {"\u0332": "underline", "_": "underline", "⏟": "underbrace"}
_OPENING = frozenset("([{|‖⌊⌈⟨" + NO_DELIMITER)
_CLOSING = frozenset(")]}|‖⌋⌉⟩" + NO_DELIMITER)
_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
_TEXT_STYLES = {"b": "bold", "i": "italic", "code": "mono"}


def typst_math(latex: str, display: bool) -> str:
    """What goes between dollar signs. Formulas that differ only in their numbers are converted once."""
    check_math(latex)
    parts = _NUMBER.split(latex)
    pattern = _pattern(tuple(parts[::2]), display)
    return _convert(latex, display) if pattern is None else pattern.format(*parts[1::2])


@lru_cache(maxsize=8192)
def _pattern(around_numbers: tuple[str, ...], display: bool) -> str | None:
    r"""A format string for the numbers, or None where one is not read as a whole, as in `\frac12`."""
    markers = count(_FIRST_MARKER)
    marked = around_numbers[0] + "".join(f"{next(markers)}{part}" for part in around_numbers[1:])
    if not is_formula(marked):
        return None
    source = _convert(marked, display)
    if sorted(map(int, _MARKER.findall(source))) != list(range(len(around_numbers) - 1)):
        return None
    return _MARKER.sub(lambda found: f"{{{int(found[1])}}}", source.replace("{", "{{").replace("}", "}}"))


def _convert(latex: str, display: bool) -> str:
    source = _emit(tree(latex, display))
    return f"display({source})" if display else source


def _emit(node: Element) -> str:
    source = _plain(node)
    if node.tag != "mtable" and (style := node.get("displaystyle")):
        return f"{'display' if style == 'true' else 'inline'}({source})"
    return source


def _plain(node: Element) -> str:
    text = node.text or ""
    match node.tag:
        case "mn":
            return text if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else string(text)
        case "mi":
            text = text.rstrip("\ufe00\ufe01")
            if len(text) != 1:
                return string(text)
            return f"upright({_symbol(text)})" if node.get("mathvariant") == "normal" else _symbol(text)
        case "mo":
            return _operator(node)
        case "mtext":
            words = string("".join(node.itertext()))
            return f"{_TEXT_STYLES[node[0].tag]}({words})" if len(node) and node[0].tag in _TEXT_STYLES else words
        case "mspace":
            return _space(node.get("width") or node.get("style", "").partition("margin-left:")[2])
        case "mfrac" if node.get("linethickness") == "0":
            return f"vec(delim:#none,{_argument(node[0])},{_argument(node[1])})"
        case "mfrac":
            return f"frac({_argument(node[0])},{_argument(node[1])})"
        case "msqrt":
            return f"sqrt({_row(node)})"
        case "mroot":
            return f"root({_argument(node[1])},{_argument(node[0])})"
        case "mtable":
            return _matrix(node)
        case "mphantom":
            return f"#hide(${_row(node)}$);"
        case "menclose":
            return f"#boxed($display({_row(node)})$);"
        case tag if tag in _SCRIPTS:
            return _scripted(node)
    if len(node) > 1 and _stretches(node[0], _OPENING) and _stretches(node[-1], _CLOSING):
        return f"lr({_row(node)})"
    return _row(node)


def _row(nodes: Iterable[Element]) -> str:
    """Typst prints a space that stands next to a string, so one is put only where two names would run together."""
    source = ""
    for piece in filter(None, map(_emit, nodes)):
        if source[-1:].isalnum() and piece[0].isalnum():
            # It prints one next to a bar too.
            source += "#h(0em);" if piece.startswith(("attach(\\‖", "attach(\\|")) else " "
        source += piece
    return source or 'class("normal",zws)'


def _argument(node: Element) -> str:
    return _emit(node) or "zws"


def _symbol(character: str) -> str:
    return character if character.isalnum() else f"\\{character}"


def _space(length: str) -> str:
    return f"#h({ems(length):.3f}em);" if length else ""


def _stretches(node: Element, delimiters: frozenset[str]) -> bool:
    return node.tag == "mo" and node.text in delimiters and node.get("stretchy") != "false" and not node.get("minsize")


def _operator(node: Element) -> str:
    text = node.text or ""
    if text in ("", APPLY_FUNCTION, NO_DELIMITER):
        return _space(node.get("lspace", ""))
    symbol = "".join(map(_symbol, text)) if not text.isalpha() else string(text)
    if size := node.get("minsize"):
        return f"stretch({symbol},size:#{ems(size)}em)"
    if text == "," and node.get("rspace") == "0":
        return f'class("normal",{symbol})'
    return symbol


def _scripted(node: Element) -> str:
    base, mark = _argument(node[0]), node[1].text or ""
    if node.get("accent") == "true":
        if mark in _OVER:
            return f"{_OVER[mark]}({base})"
        return f"accent({base},{_symbol(_ACCENTS.get(mark, mark))})"
    if node.tag == "munder" and mark in _UNDER:
        return f"{_UNDER[mark]}({base})"
    if node.tag.startswith(("munder", "mover")) and node[0].text not in ("∑", "∏", "⋃", "⋂"):
        base = f"limits({base})"
    scripts = (f"{side}:{_argument(script)}" for side, script in zip(_SCRIPTS[node.tag], node[1:], strict=True))
    return f"attach({base},{','.join(scripts)})"


def _matrix(table: Element) -> str:
    size = "display" if table.get("displaystyle") == "true" else "inline"
    rows = [[f"{size}({_row(cell)})" for cell in row] for row in table]
    styles = [cell.get("style", "") for row in table[:1] for cell in row]
    if size == "display" and any("right;" in style for style in styles):
        return f"mat(delim:#none,row-gap:#.5em,{';'.join('&'.join(row) for row in rows)})"
    align = "left" if any("left;" in style for style in styles) else "center"
    down = "".join(f"{index}," for index, style in enumerate(styles[:-1], 1) if "border-right" in style)
    across = "".join(
        f"{index}," for index, row in enumerate(table) if index and len(row) and "border-top" in row[0].get("style", "")
    )
    rules = f"augment:#(vline:({down}),hline:({across}))," if down or across else ""
    return f"mat(delim:#none,align:#{align},{rules}{';'.join(','.join(row) for row in rows)})"
