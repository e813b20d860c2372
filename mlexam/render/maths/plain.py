"""Mathematics as one would type it, for terminals."""

import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element

from mlexam.core.mathml import APPLY_FUNCTION, NO_DELIMITER, tree
from mlexam.render.maths.measure import OPERATORS, RELATIONS, ems

_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_RAISED = dict(zip("0123456789+−()in⊤T′″∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱⁿᵀᵀ′″*", strict=True))
_ACCENTS = {"¯": "\u0304", "\u0332": "\u0305", "ˆ": "\u0302", "˜": "\u0303", "˙": "\u0307", "¨": "\u0308"}
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\|[^|]*\||‖[^‖]*‖")
_ENDS_OPERAND = frozenset(")]}|‖⌋⌉!′")


@lru_cache(maxsize=4096)
def plain_math(latex: str) -> str:
    """One line, or one for each row of an `aligned` environment."""
    lines = _plain(tree(latex, True)).replace("\u00a0", " ").split("\n")
    return "\n".join(re.sub(r"(?<=\S) +", " ", line).rstrip() for line in lines).strip(" " if len(lines) == 1 else "")


def _plain(node: Element) -> str:
    match node.tag:
        case "mi":
            return unicodedata.normalize("NFKC", node.text or "").rstrip("\ufe00\ufe01")
        case "mn" | "mtext" | "mo":
            return "".join(node.itertext()).replace(NO_DELIMITER, "")
        case "mspace":
            return " " if ems(node.get("width", "")) else ""
        case "mphantom":
            return ""
        case "mfrac" if node.get("linethickness") == "0":
            return f"{_plain(node[0])} choose {_plain(node[1])}"
        case "mfrac":
            return f"{_operand(node[0])}/{_operand(node[1], divisor=True)}"
        case "msqrt":
            return "√" + _bracketed(_row(node), divisor=True)
        case "mroot":
            return f"{_operand(node[0], divisor=True)}^(1/{_operand(node[1], divisor=True)})"
        case "mover" if node.get("accent") == "true":
            mark = _plain(node[1])
            return "".join(letter + _ACCENTS.get(mark, mark) for letter in _plain(node[0]))
        case "msub" | "munder" | "msup" | "mover" | "msubsup" | "munderover":
            return _scripted(node)
        case "mtable":
            return _table(node)
    return _row(node)


def _row(row: Element) -> str:
    text = ""
    for index, node in enumerate(row):
        piece = _plain(node)
        before, after = row[index - 1] if index else None, row[index + 1] if index + 1 < len(row) else None
        if node.tag == "mo":
            if piece == APPLY_FUNCTION:
                piece = "" if after is None or _plain(after).startswith("(") else " "
            elif piece in RELATIONS or (piece in OPERATORS and before is not None and _is_operand(before, node)):
                piece = f" {piece} "
            elif piece in ",;" and piece and node.get("rspace") != "0":
                piece += " "
        elif node.tag == "mfrac" and len(row) > 1 and "choose" not in piece and _crowded(before, after):
            piece = f"({piece})"
        text += piece
    return text


def _is_operand(before: Element, operator: Element) -> bool:
    if before.tag == "mo":
        return before.text in _ENDS_OPERAND
    return bool(_plain(before).strip()) or operator.get("rspace") != "0"


def _crowded(before: Element | None, after: Element | None) -> bool:
    """Whether a fraction between these needs brackets: (1/2)x is not 1/2x."""

    def joins(node: Element | None, marks: str) -> bool:
        return node is not None and (node.tag != "mo" or (node.text or " ") in marks)

    return joins(before, "/÷)" + APPLY_FUNCTION) or joins(after, "/([|‖∑!")


def _operand(node: Element, divisor: bool = False) -> str:
    return _bracketed(_plain(node), divisor)


def _bracketed(text: str, divisor: bool) -> str:
    text = outline = text.strip()
    while _BRACKETED.search(outline):
        outline = _BRACKETED.sub("□", outline)
    factor = r"([0-9]+([.,][0-9]+)?|[^\W0-9]+□?|□)[₀-ₜ⁰-⁹²³¹\u0300-\u036f]*"
    whole = re.fullmatch(rf"√?{factor}", outline) if divisor else not re.search(r"[ /]|.[+−]", outline)
    return text if whole else f"({text})"


def _scripted(node: Element) -> str:
    text = _operand(node[0]) if node[0].tag in ("mfrac", "msqrt") else _plain(node[0])
    sides = {"msup": "^", "mover": "^", "msub": "_", "munder": "_"}.get(node.tag, "_^")
    open_ended = node[0].text in ("∑", "∏", "∫")
    for side, script in zip(sides, node[1:], strict=True):
        small, written = _RAISED if side == "^" else _LOWERED, _plain(script).strip()
        if all(character in small for character in written.replace(" ", "")):
            text += "".join(small.get(character, "") for character in written)
        else:
            text += side + (written if written.isalnum() else f"({written})")
            open_ended |= written.isalnum() and node[0].text == "∇"
    return text + " " * open_ended


def _table(table: Element) -> str:
    rows = [[_row(cell).strip() for cell in row] for row in table]
    if table.get("displaystyle") == "true":
        return "\n".join(" ".join(row) for row in rows)
    return "; ".join(", ".join(cell.rstrip(",") for cell in row) for row in rows)
