"""Read a lecturer's wording: expand its macros, put its pictures inside it, and warn of what is doubtful.

So the wording that is stored with an exam needs no other file.
"""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mlexam.authoring.pictures import read_picture
from mlexam.core.template import Template
from mlexam.core.wording.doubts import doubts, has_markup
from mlexam.core.wording.macros import read_macros
from mlexam.core.wording.markdown import embedded
from mlexam.core.wording.spans import Span, spans, with_macros
from mlexam.errors import MlexamError
from mlexam.generator.exam_file import ExamFile, SettingError
from mlexam.generator.settings import QuestionSettings

_PLAIN = "'{}' is printed as typed. Write it without markup or formulas."
# The keys of a question that hold markup. Some of them cannot hold more than a line.
_MARKUP = {"text", "why", "model_answer", "prompt", "options", "items", "left", "right", "on"}
_ONE_LINE = ("rubric.text", "options.why", "pairs.why")


@dataclass
class WordingReader:
    """Reads the wording of the `[[question]]` table with this number, and collects its warnings."""

    exam: ExamFile
    table: int | None
    warnings: list[str] = field(default_factory=list)

    def settings(self, settings: QuestionSettings) -> QuestionSettings:
        self.read(settings.title, path="title")
        parts = {
            pattern: part.model_copy(update={"text": self.read(part.text, path="part.text")})
            for pattern, part in settings.part.items()
        }
        text, definition = self.read(settings.text, path="text"), self.read(settings.definition)
        additions = self.read(settings.additions)
        return settings.model_copy(
            update={"text": text, "part": parts, "definition": definition, "additions": additions}
        )

    def check(self, template: Template, file: str) -> None:
        """A template in Python is not changed."""
        for text, _ in template.wording:
            if not text.is_formula:
                markup = textwrap.dedent(re.sub(r"<<.*?>>|<%.*?%>|<#.*?#>", "□", text, flags=re.DOTALL))
                found = doubts(markup) + ["in a template, an exhibit prints a picture with `read_picture`."] * (
                    "![" in markup
                )
                self.warnings += (f"{file}, {text.id}: {doubt}" for doubt in found)

    def read(self, value: Any, home: Path | None = None, path: str = "") -> Any:
        """`value` is a definition, or what stands at `path` in one. `home` is its question file, if it has one."""
        key = path.rpartition(".")[2]
        if isinstance(value, list):
            return [self.read(item, home, path) for item in value]
        if isinstance(value, dict) and key not in ("variables", "mistakes"):
            return {name: self.read(item, home, f"{path}.{name}".lstrip(".")) for name, item in value.items()}
        if not (value and isinstance(value, str) and key in {*_MARKUP, "title"}):
            return value
        place = self.exam.source.place(path.partition(".")[0], self.table) + (f" (from {home})" if home else "")
        if key == "title":
            self.warnings += [f"{place}: {_PLAIN.format(key)}"] * has_markup(value)
            return value
        folder = (home or self.exam.source.path).parent
        try:
            markup = with_macros(value, read_macros(self.exam.settings.macros))
            markup = "".join(self._embedded(span, folder) for span in spans(markup))
            self.warnings += (f"{place}: {doubt}" for doubt in doubts(markup, one_line=path.endswith(_ONE_LINE)))
        except MlexamError as error:
            raise SettingError(place, str(error), key, self.table) from None
        return markup

    def _embedded(self, span: Span, folder: Path) -> str:
        if span.form != "picture":
            return span.source
        name = span.content.partition(' "')[0].strip().strip("<>")
        if name.startswith(("http:", "https:", "data:")):
            raise MlexamError(f"the picture '{name[:60]}' is not a file. Save it as one, and write that file's name.")
        return embedded(read_picture(folder / unquote(name).replace("\\", "/"), span.description, span.size))


def front_warnings(exam: ExamFile) -> list[str]:
    settings = exam.settings
    texts = [(key, getattr(settings, key)) for key in ("title", "institution", "course")]
    texts += (("instructions", text) for text in settings.instructions or ())
    texts += (("section", text) for section in settings.section for text in (section.title, section.note))
    return [f"{exam.source.place(key)}: {_PLAIN.format(key)}" for key, text in texts if has_markup(text)]
