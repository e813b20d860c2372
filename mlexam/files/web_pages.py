"""Web pages: the tables that registries send under the name `.xls`, and what a student typed into a platform."""

import re
from collections import defaultdict

from bs4 import BeautifulSoup, Tag

from mlexam.files.workbooks import check_cells

_MARKUP = re.compile(
    r"\s*<((!doctype|\?xml|html|head|meta|body|div|p|pre|span|table|h\d|ul|ol)\b|(?s:.*?)<tr\b)|[^\n]*<br\s*/?>",
    re.IGNORECASE,
)
_LINES = ["p", "div", "br", "li", "tr", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"]
_CELLS = ["th", "td"]


def is_page(text: str) -> bool:
    return bool(_MARKUP.match(text))


class Page:
    """What is struck through is left out, and a raised exponent reads `10^(-3)`."""

    def __init__(self, html: str) -> None:
        # The parser raises on a section such as `<![x]>`, which a browser skips as a comment.
        self._page = BeautifulSoup(html.replace("<![", "<! [").replace("<?xml", "<!xml"), "html.parser")
        for unread in self._page.find_all(["s", "del", "strike", "title", "script", "style"]):
            unread.extract()
        for names, before, after in ((["sup"], "^(", ")"), (_LINES, "\n", "\n"), (_CELLS, "", "\t")):
            for tag in self._page.find_all(names):
                tag.insert(0, before)
                tag.append(after)

    def text(self) -> str:
        """A line for each paragraph, with tabs between the cells of a table."""
        return "\n".join(filter(str.strip, self._page.get_text().replace("\xa0", " ").split("\n")))

    def tables(self, source: str) -> dict[str, list[list[str]]]:
        """The rows of each table, by its number. A merged cell stands in the first column of each of its rows."""
        # End tags may be left out, and the parser then puts the later cells inside the first.
        texts: dict[int, list[str]] = defaultdict(list)
        for piece in self._page.strings:
            texts[id(piece.find_parent(_CELLS))].append(piece.replace("\xa0", " "))
        check_cells(sum(_span(cell, "col") * _span(cell, "row") for cell in self._page.find_all(_CELLS)), source)
        # Outer tables only lay the page out.
        tables = (table for table in self._page.find_all("table") if not table.find("table"))
        return {str(number): _rows(table, texts) for number, table in enumerate(tables, 1)}


def _rows(table: Tag, texts: dict[int, list[str]]) -> list[list[str]]:
    rows: list[list[str]] = []
    merged: dict[tuple[int, int], str] = {}
    for tag in table.find_all(["tr", *_CELLS]):
        if tag.name == "tr" or not rows:
            rows.append([])
        if tag.name == "tr":
            continue
        row = rows[-1]
        while (len(rows), len(row)) in merged:
            row.append(merged.pop((len(rows), len(row))))
        for text in ("".join(texts[id(tag)]), *[""] * (_span(tag, "col") - 1)):
            merged |= {(len(rows) + below, len(row)): text for below in range(1, _span(tag, "row"))}
            row.append(text)
    return rows


def _span(cell: Tag, direction: str) -> int:
    written = str(cell.get(f"{direction}span", ""))
    return int(written) if re.fullmatch(r"[1-9]\d{0,3}", written) else 1
