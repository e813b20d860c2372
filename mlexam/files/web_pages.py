"""The cells of the tables in a web page, which is what many registries send under the name `.xls`."""

import re
from collections import defaultdict

from bs4 import BeautifulSoup, Tag

from mlexam.files.workbooks import check_cells

_TABLE = re.compile(r"\s*<.*?(?<=<)tr\b", re.IGNORECASE | re.DOTALL)
_CELLS = ["th", "td"]


def has_tables(text: str) -> bool:
    return bool(_TABLE.match(text))


def read_page(html: str, source: str) -> dict[str, list[list[str]]]:
    """The rows of each table, by its number. A merged cell stands in the first column of each of its rows."""
    # The parser raises on a section such as `<![x]>`, which a browser skips as a comment.
    page = BeautifulSoup(html.replace("<![", "<! [").replace("<?xml", "<!xml"), "html.parser")
    for struck in page.find_all(["s", "del", "strike", "script", "style"]):
        struck.extract()
    for raised in page.find_all("sup"):
        raised.insert(0, "^(")
        raised.append(")")
    for line in page.find_all(["br", "p", "div", "li"]):
        line.append("\n")
    # End tags may be left out, and the parser then puts the later cells inside the first.
    texts: dict[int, list[str]] = defaultdict(list)
    for piece in page.strings:
        texts[id(piece.find_parent(_CELLS))].append(piece.replace("\xa0", " "))
    check_cells(sum(_span(cell, "colspan") * _span(cell, "rowspan") for cell in page.find_all(_CELLS)), source)
    # Outer tables only lay the page out.
    tables = (table for table in page.find_all("table") if not table.find("table"))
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
        for text in ("".join(texts[id(tag)]), *[""] * (_span(tag, "colspan") - 1)):
            merged |= {(len(rows) + below, len(row)): text for below in range(1, _span(tag, "rowspan"))}
            row.append(text)
    return rows


def _span(cell: Tag, attribute: str) -> int:
    written = str(cell.get(attribute, ""))
    return int(written) if re.fullmatch(r"[1-9]\d{0,3}", written) else 1
