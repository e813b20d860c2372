"""Read an exam file, naming the place of any fault."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from mlexam.core.validation import complaint, main_fault
from mlexam.core.wording.macros import read_macros
from mlexam.errors import MlexamError
from mlexam.files.toml import line_of, read_toml, with_known_keys
from mlexam.frozen.model import Credits, Section
from mlexam.frozen.settings import Limits
from mlexam.generator.settings import MAX_QUESTIONS, AppendixSettings, ExamSettings, PartSettings, QuestionSettings
from mlexam.templates.catalogue import find_template, run_template_files, template_ids
from mlexam.templates.own import ADDITIONS, DEFINITION_KEYS

Model = TypeVar("Model", bound=BaseModel)

_INNER_TABLES: dict[str, type[BaseModel]] = {
    "tolerance": Limits,
    "credits": Credits,
    "part": PartSettings,
    "section": Section,
    "appendix": AppendixSettings,
}


class SettingError(MlexamError):
    """A fault at the `key` of the exam, or of the `[[question]]` table with this number from 0."""

    def __init__(self, place: str, cause: str, key: str, question: int | None) -> None:
        super().__init__(place, cause, key, question)
        self.place, self.cause, self.key, self.question = place, cause, key, question

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


@dataclass(frozen=True)
class TomlFile:
    path: Path
    lines: list[str]

    @contextmanager
    def at(self, key: str = "", question: int | None = None, among: Iterable[str] = ()) -> Iterator[None]:
        """Put the place before any refusal from the block. `question` counts the `[[question]]` tables from 0.

        If the refusal quotes one of the keys `among`, that key is the place.
        """
        try:
            yield
        except MlexamError as error:
            key = next((name for name in among if f"'{name}'" in str(error)), key)
            raise SettingError(self.place(key, question), str(error), key, question) from None

    def place(self, key: str, question: int | None = None) -> str:
        line = line_of(self.lines, key, "" if question is None else "question", question or 0)
        place = f"{self.path}, line {line}" if line else str(self.path)
        return place if question is None else f"{place}, question {question + 1}"


@dataclass(frozen=True)
class ExamFile:
    source: TomlFile
    settings: ExamSettings
    questions: tuple[QuestionSettings, ...]

    @property
    def template_files(self) -> tuple[Path, ...]:
        return tuple(map(self.beside, self.settings.template_files))

    def beside(self, name: str) -> Path:
        """A file that the exam file names."""
        return self.source.path.parent / name


def read_exam_file(path: Path | str, text: str | None = None) -> ExamFile:
    """With `text`, the file is taken to hold that."""
    values, lines = read_toml(Path(path), text)
    source = TomlFile(Path(path), lines)
    values = with_known_keys(values, ["question"])
    tables = values.pop("question", [])
    settings = _validated(ExamSettings, values, source, None)
    with source.at("macros"):
        read_macros(settings.macros)
    tables = [tables] if isinstance(tables, dict) else tables
    with source.at("question"):
        if not (tables and isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise MlexamError('there are no questions. Add a line [[question]], and under it template = "id3".')
        if len(tables) > MAX_QUESTIONS:
            raise MlexamError(f"an exam has at most {MAX_QUESTIONS} questions, not {len(tables)}.")
    questions = (_validated(QuestionSettings, _gathered(table), source, n) for n, table in enumerate(tables))
    file = ExamFile(source, settings, tuple(questions))
    with source.at("template_files"):  # They may define answer kinds, without which the exam's folder cannot be read.
        run_template_files(map(file.beside, settings.template_files))
    return file


def _gathered(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table with an inline question under `definition`, steps that follow another under `additions`, and a
    template's loose options under `options`."""
    table = with_known_keys(table, {*QuestionSettings.model_fields, *DEFINITION_KEYS})
    has_source = table.keys() & {"template", "bank"} or ("topic" in table and "text" not in table)
    if "kind" in table or ("steps" in table and not has_source):
        definition = {"kind": "numeric"} | {key: value for key, value in table.items() if key in DEFINITION_KEYS}
        return {key: value for key, value in table.items() if key not in definition} | {"definition": definition}
    # A family may have an option of the same name, as in `steps = 2`.
    names = _option_names(table)
    if additions := {
        key: table[key]
        for key in ADDITIONS
        if key in table and (key not in names or isinstance(table[key], list | dict))
    }:
        table = {key: value for key, value in table.items() if key not in additions} | {"additions": additions}
    options = table.get("options", {})
    if not isinstance(options, dict):
        return table
    loose = {key: value for key, value in table.items() if key in _option_names(table)}
    return {key: value for key, value in table.items() if key not in loose} | {"options": options | loose}


def _option_names(table: Mapping[str, Any]) -> set[str]:
    known = table.get("template") in template_ids()
    names = find_template(table["template"]).options.model_fields if known else {}
    return names.keys() - QuestionSettings.model_fields.keys()


def _validated(model: type[Model], values: Mapping[str, Any], source: TomlFile, question: int | None) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        path = [item for item in main_fault(error)["loc"] if isinstance(item, str)]
        inner = next((_INNER_TABLES[key] for key in reversed(path[:-1]) if key in _INNER_TABLES), None)
        extra = (
            ["question"]
            if question is None
            else DEFINITION_KEYS
            if "definition" in values
            else [*_option_names(values), *ADDITIONS]
        )
        keys = inner.model_fields if inner else [*model.model_fields.keys() - {"definition", "additions"}, *extra]
        message = complaint(error, sorted(keys))
        if question is not None and len(path) == 1 and path[0] in ExamSettings.model_fields.keys() - set(keys):
            message = f"'{path[0]}' is a setting of the whole exam. Move it above the first [[question]]."
        with source.at(path[-1] if path else "", question):
            raise MlexamError(message) from None
