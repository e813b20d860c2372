"""Joining PDFs for the printer.

pikepdf reads each file, but its own merging holds the whole result in memory and slows down with every page. So the
objects are renumbered and written out here, one file at a time.
"""

import re
from array import array
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, BinaryIO

from mlexam.errors import MlexamError

if TYPE_CHECKING:
    from pikepdf import Pdf

# Strings are matched only to be passed over. pikepdf escapes every bracket inside one.
_STRING_OR_REFERENCE = re.compile(rb"\((?:\\.|[^\\()])*\)| ([0-9]+) ([0-9]+) R", re.DOTALL)
_CATALOGUE, _PAGE_TREE = 1, 2


def merge_pdfs(paths: Iterable[Path], out: Path, duplex: bool = True) -> None:
    """Write all the pages to `out`, atomically. With `duplex`, blank pages make each file start on a fresh sheet."""
    import pikepdf

    with TemporaryDirectory(prefix=".merge-", dir=out.parent) as folder:
        unfinished = Path(folder, out.name)
        with unfinished.open("wb") as file:
            writer = _Writer(file)
            for path in paths:
                try:
                    source = pikepdf.open(BytesIO(path.read_bytes()))
                except (OSError, pikepdf.PdfError):
                    raise MlexamError(f"{path} cannot be read as a PDF. Generate it again.") from None
                with source:
                    writer.add_pages(source)
                    if duplex and len(source.pages) % 2:
                        writer.add_blank_page(source.pages[-1].mediabox.unparse(resolved=True))
            writer.finish()
        unfinished.replace(out)


class _Writer:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets = array("q", [0] * (_PAGE_TREE + 1))
        self._kids: list[int] = []
        self._pages = 0
        file.write(b"%PDF-1.7\n%\x80\x80\x80\x80\n")

    def add_pages(self, source: "Pdf") -> None:
        """Copy the source's page tree, and all that it refers to, as one branch of the new tree."""
        root = source.Root.Pages
        numbers = {root.objgen: self._reserve()}
        waiting = [root.objgen]

        def renumbered(found: re.Match[bytes]) -> bytes:
            if not found[1]:
                return found[0]
            if (old := (int(found[1]), int(found[2]))) not in numbers:
                numbers[old] = self._reserve()
                waiting.append(old)
            return b" %d 0 R" % numbers[old]

        while waiting:
            old = waiting.pop()
            entries, stream = _serialised(source, old)
            entries = _STRING_OR_REFERENCE.sub(renumbered, entries)
            if old == root.objgen:
                entries = b"<< /Parent %d 0 R" % _PAGE_TREE + entries.removeprefix(b"<<")
            self._write(numbers[old], entries + stream)
        self._kids.append(numbers[root.objgen])
        self._pages += len(source.pages)

    def add_blank_page(self, media_box: bytes) -> None:
        self._kids.append(number := self._reserve())
        self._write(number, b"<< /Type /Page /Parent %d 0 R /Resources << >> /MediaBox %s >>" % (_PAGE_TREE, media_box))
        self._pages += 1

    def finish(self) -> None:
        kids = b"\n".join(b"%d 0 R" % number for number in self._kids)
        self._write(_PAGE_TREE, b"<< /Type /Pages /Count %d /Kids [%s] >>" % (self._pages, kids))
        self._write(_CATALOGUE, b"<< /Type /Catalog /Pages %d 0 R >>" % _PAGE_TREE)
        start, size = self._file.tell(), len(self._offsets)
        self._file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        self._file.writelines(b"%010d 00000 n \n" % offset for offset in self._offsets[1:])
        self._file.write(b"trailer\n<< /Size %d /Root %d 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, _CATALOGUE, start))

    def _reserve(self) -> int:
        self._offsets.append(0)
        return len(self._offsets) - 1

    def _write(self, number: int, body: bytes) -> None:
        self._offsets[number] = self._file.tell()
        self._file.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))


def _serialised(source: "Pdf", reference: tuple[int, int]) -> tuple[bytes, bytes]:
    """An object's syntax, and its stream if it has one, still compressed."""
    import pikepdf

    value = source.get_object(reference)
    if isinstance(value, pikepdf.Stream):
        return value.stream_dict.unparse(resolved=True), b"\nstream\n%s\nendstream" % value.read_raw_bytes()
    if isinstance(value, pikepdf.Object):
        return value.unparse(resolved=True), b""
    # Numbers and the like arrive as Python's own values.
    return pikepdf.Array([value]).unparse()[1:-1], b""
