"""Which papers a form or a grid was made for. A form says so in a comment, and a grid in its document properties."""

import html
import io
import re
import zipfile
from contextlib import suppress
from dataclasses import replace

from mlexam.files.answers.script import Script
from mlexam.files.text import ZIP_ERRORS, is_zip, unpack

STAMP = "mlexam paper "

_IN_FORM = re.compile(rf"# {STAMP}([A-Z2-7]{{10}})\b".encode())
_IN_GRID = re.compile(rf">{STAMP}([A-Z2-7]{{10}}) ([^<]+)<")


def with_fingerprints(scripts: list[Script], data: bytes) -> list[Script]:
    """`data` is the file that the scripts were read from, whose size has been checked."""
    if is_zip(data):
        by_paper = {}
        with suppress(KeyError, *ZIP_ERRORS), zipfile.ZipFile(io.BytesIO(data)) as book:
            properties = unpack(book, book.getinfo("docProps/custom.xml")).decode(errors="replace")
            by_paper = {html.unescape(paper): found for found, paper in _IN_GRID.findall(properties)}
        return [replace(script, fingerprint=by_paper.get(script.paper or script.student, "")) for script in scripts]
    # Without the zero bytes, a form saved as UTF-16 has the same comment.
    found = _IN_FORM.findall(data.replace(b"\0", b""))
    if len(found) != len(scripts):
        return scripts
    return [replace(script, fingerprint=each.decode()) for script, each in zip(scripts, found, strict=True)]
