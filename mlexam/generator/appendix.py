"""The pages round the questions: the faculty's own cover, and the appendix."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlexam.core.document import Text
from mlexam.core.wording.writer import own_blocks
from mlexam.core.words import Language
from mlexam.errors import MlexamError, suggestion
from mlexam.generator.exam_file import ExamFile
from mlexam.generator.settings import AppendixSettings
from mlexam.generator.wording import WordingReader
from mlexam.render import Heading, PageBlock, PageBreak, blocks_html
from mlexam.render.page import PdfPage
from mlexam.render.pdf_pages import read_pdf_pages
from mlexam.render.statistical_tables import TABLE_WORDS, TABLES, statistical_table


@dataclass
class ExtraPages:
    """`given` is what the lecturer gave, by setting."""

    cover: tuple[PdfPage, ...] = ()
    appendix: list[PageBlock] = field(default_factory=list)
    given: dict[str, bytes] = field(default_factory=lambda: {"cover": b"", "appendix": b""})
    warnings: list[str] = field(default_factory=list)

    @property
    def digests(self) -> dict[str, str]:
        return {name: hashlib.sha256(data).hexdigest() if data else "" for name, data in self.given.items()}

    def pages(self, setting: str, path: Path) -> tuple[PdfPage, ...]:
        pages = read_pdf_pages(path, self.warnings)
        self.given[setting] += path.read_bytes()
        return pages


def read_extra_pages(exam: ExamFile, language: Language) -> ExtraPages:
    extra = ExtraPages()
    if exam.settings.cover is not None:
        with exam.source.at("cover"):
            extra.cover = extra.pages("cover", exam.beside(exam.settings.cover))
    for entry in exam.settings.appendix:
        extra.appendix += _blocks(exam, entry, language, extra)
    return extra


def _blocks(exam: ExamFile, entry: AppendixSettings, language: Language, extra: ExtraPages) -> Iterator[PageBlock]:
    def heading(title: str) -> list[PageBlock]:
        text = ": ".join(filter(None, (language.say(TABLE_WORDS, "appendix"), title)))
        return [PageBreak(), Heading((Text(text),), 1)]

    wording = WordingReader(exam, None)
    text = wording.read(entry.text, path="appendix.text")
    extra.warnings += wording.warnings
    extra.given["appendix"] += json.dumps([entry.title, text, entry.tables]).encode()
    with exam.source.at("appendix"):
        if text:
            blocks = own_blocks(text, language)
            blocks_html(blocks)  # Malformed mathematics is refused while its place is known.
            yield from (*heading(entry.title), *blocks)
        for name in entry.tables:
            if name.lower() not in TABLES:
                raise MlexamError(f"there is no table '{name}'. {suggestion(name, TABLES)}")
            title, blocks = statistical_table(name.lower(), language)
            yield from (*heading(title), *blocks)
        if entry.pdf is not None:
            yield from extra.pages("appendix", exam.beside(entry.pdf))
