"""Edit an exam file, and keep its comments and all that was not changed."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Self

import tomlkit
from tomlkit.items import AoT

from mlexam.errors import MlexamError
from mlexam.files.storage import writing
from mlexam.files.text import read_text
from mlexam.files.toml import read_toml
from mlexam.frozen.model import digest

Values = dict[str, Any]

_QUESTION = re.compile(r"\s*\[\[?\s*question\s*(\]|\.)", re.IGNORECASE)


@dataclass(frozen=True)
class ExamText:
    """The exam's settings in `head`, and each question with the comments above it. `saved` is what was read."""

    path: Path
    saved: str
    head: str
    questions: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> Self:
        saved = read_text(path)
        head, questions = "", list[str]()
        for header, table in _tables(read_toml(path, saved)[1]):
            if not (found := _QUESTION.match(header)) or (found[1] == "." and not questions):
                head += table
            elif found[1] == ".":
                questions[-1] += table
            else:
                questions.append(re.sub(r"(?im)^\s*\[\[?\s*question\s*\]\]?", _as_usual, table, count=1))
        if "question" in tomllib.loads(head):
            raise MlexamError(f"{path}: to edit the questions here, start each with the line [[question]].")
        return cls(path, saved, head, tuple(questions))

    @property
    def version(self) -> str:
        return digest(self.saved, 12)

    @property
    def text(self) -> str:
        return "\n\n".join(piece.strip("\n") for piece in (self.head, *self.questions) if piece.strip()) + "\n"

    def values(self, index: int | None) -> Values:
        """Those of a question or, for None, of the exam."""
        return tomllib.loads(self.head) if index is None else tomllib.loads(self.questions[index])["question"][0]

    def with_questions(self, questions: Sequence[str]) -> Self:
        return replace(self, questions=tuple(questions))

    def added(self, values: Values) -> Self:
        return self.with_questions([*self.questions, "[[question]]"]).changed(len(self.questions), {}, values)

    def changed(self, index: int | None, before: Values, after: Values) -> Self:
        """With the differences between `before` and `after` made in a question, or in the exam's settings."""
        document = tomlkit.parse((self.head if index is None else self.questions[index]).rstrip("\n") + "\n")
        _change(lambda: document if index is None else document["question"][0], before, after, top=True)
        if index is None:
            return replace(self, head=document.as_string())
        return self.with_questions([*self.questions[:index], document.as_string(), *self.questions[index + 1 :]])

    def save(self) -> None:
        def is_untouched() -> None:
            if read_text(self.path) != self.saved:
                raise MlexamError(f"{self.path.name} was just changed elsewhere, so nothing was saved. Try again.")

        read_toml(self.path, self.text)
        with writing(self.path, is_untouched) as stream:
            stream.write(self.text.replace("\n", "\r\n" if b"\r\n" in self.path.read_bytes() else "\n").encode())


def literal(value: Any) -> str:
    """As it is written after the equals sign."""
    return _item(value, one_line=True).as_string()


def from_literal(text: str) -> Any:
    """What is not a value in TOML is text."""
    with suppress(ValueError, RecursionError):
        (value,) = tomllib.loads(f"value = {text}").values()
        return value
    return text


def _as_usual(header: re.Match[str]) -> str:
    return header[0].partition("[")[0] + "[[question]]"


def _tables(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The line that opens each table, and its text. A line inside a long text or a list opens nothing."""
    start, header = 0, ""
    for number, line in enumerate(lines):
        if line.lstrip().startswith("[") and _is_whole(lines[start:number]):
            cut = number
            while cut > start and lines[cut - 1].lstrip().startswith("#") and _is_whole(lines[start : cut - 1]):
                cut -= 1
            yield header, "".join(f"{each}\n" for each in lines[start:cut])
            start, header = cut, line
    yield header, "".join(f"{each}\n" for each in lines[start:])


def _is_whole(lines: Sequence[str]) -> bool:
    try:
        tomllib.loads("\n".join(lines))
    except ValueError:
        return False
    return True


def _change(table: Callable[[], Any], before: Mapping[str, Any], after: Mapping[str, Any], top: bool = False) -> None:
    """The `table` is looked up for each change, since tomlkit's view of dotted keys is good for only one."""
    for key in before.keys() - after.keys():
        table().pop(key, None)
    for key, value in after.items():
        if repr(value) != repr(before.get(key)) and not _changed_in_place(table, key, before.get(key), value):
            is_long = top and isinstance(value, list) and key in ("steps", "section", "appendix")
            if isinstance(table().get(key), dict):
                del table()[key]
            table()[key] = AoT(list(map(_table, value))) if is_long else _item(value)


def _changed_in_place(parent: Callable[[], Any], key: str | int, before: Any, after: Any) -> bool:
    written = parent()[key] if isinstance(key, int) else parent().get(key)
    if all(isinstance(each, dict) for each in (written, before, after)):
        _change(lambda: parent()[key], before, after)
        return True
    if not (all(isinstance(each, list) for each in (written, before, after)) and len(written) == len(before)):
        return False
    make = _table if isinstance(written, AoT) else _item
    matcher = SequenceMatcher(None, list(map(repr, before)), list(map(repr, after)), autojunk=False)
    for _, start, end, first, last in reversed(matcher.get_opcodes()):
        if end - start == last - first:
            for at, new in enumerate(after[first:last], start):
                if repr(new) != repr(before[at]) and not _changed_in_place(lambda: written, at, before[at], new):
                    written[at] = make(new)
            continue
        for at in reversed(range(start, end)):
            del written[at]
        for at, new in enumerate(after[first:last], start):
            written.insert(at, make(new))
    return True


def _table(values: Values) -> Any:
    table = tomlkit.table()
    table.update({key: _item(value) for key, value in values.items()})
    return table


def _item(value: Any, one_line: bool = False) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(each, one_line=True) for key, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_item(each, one_line=True) for each in value)
        return array.multiline(not one_line and any(isinstance(each, dict) for each in value))
    if isinstance(value, str):
        multiline = "\n" in value and not one_line
        # LaTeX is easier to read between single quotes.
        is_raw = "\\" in value and "'" not in value and value.replace("\n", "" if multiline else "\n").isprintable()
        return tomlkit.string(value, literal=is_raw, multiline=multiline)
    return tomlkit.item(value)
