"""Every setting of the exam file."""

import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from mlexam.core.accuracy import Precision
from mlexam.core.asking import Tolerance
from mlexam.files.toml import with_known_keys
from mlexam.frozen.model import MAX_DIGITS_ASKED, Amount, Credits, Record, Section

MAX_QUESTIONS = 200
MAX_PARTS = 100
MAX_WORKING_SPACE = 220


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.strftime("%Y-%m-%d %H:%M")
    return str(value) if isinstance(value, datetime.date | int) and not isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(_as_text), Field(max_length=20_000)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_as_list)]


class Settings(Record):
    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, data: Any) -> Any:
        return with_known_keys(data, cls.model_fields) if isinstance(data, dict) else data


class Limits(Settings):
    abs: Amount | None = None
    rel: Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, data: Any) -> Any:
        if not (data and isinstance(data, dict)):
            raise ValueError("write it as { abs = 0.01 }, or as { rel = 0.01 } for 1% of the key")
        return data

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.abs, self.rel)


class AccuracySettings(Settings):
    """What the exam, a question and a part can each set."""

    decimals: Annotated[int, Field(ge=0, le=MAX_DIGITS_ASKED)] | None = None
    significant: Annotated[int, Field(ge=1, le=MAX_DIGITS_ASKED)] | None = None
    tolerance: Limits | None = None

    @model_validator(mode="after")
    def _one_precision(self) -> Self:
        if self.decimals is not None and self.significant is not None:
            raise ValueError("set 'decimals' or 'significant', not both")
        return self

    @property
    def precision(self) -> Precision | None:
        if self.significant is not None:
            return Precision(self.significant, significant=True)
        return None if self.decimals is None else Precision(self.decimals)


class PartSettings(AccuracySettings):
    points: Amount | None = None
    text: Text = ""


class QuestionSettings(AccuracySettings):
    """One of `template`, `bank`, `topic` and `definition` says where the question comes from."""

    template: str | None = None
    bank: str | None = None
    topic: str | None = None
    definition: dict[str, Any] | None = None
    count: Annotated[int, Field(ge=1, le=MAX_QUESTIONS)] | None = None
    kinds: Texts = ()
    id: Text | None = None
    title: Text | None = None
    text: Text = ""
    points: Amount | None = None
    parts: Texts = ()
    part: dict[str, PartSettings] = {}
    options: dict[str, Any] = {}
    given: dict[str, Any] | None = None
    credits: Credits | None = None
    section: Text | None = None
    working: Annotated[int, Field(ge=0, le=MAX_WORKING_SPACE)] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.template, self.bank, self.topic, self.definition)) != 1:
            raise ValueError("a question needs exactly one of 'template', 'bank', 'topic' and 'kind'")
        if self.topic is None and (self.count or self.kinds):
            raise ValueError("'count' and 'kinds' go with 'topic'")
        if self.given is not None and self.options:
            raise ValueError("options shape drawn data, so they cannot go with 'given'")
        return self


class ExamSettings(AccuracySettings):
    title: Text = "Exam"
    seed: Text | None = None
    institution: Text = ""
    course: Text = ""
    date: Text = ""
    duration: Text = ""
    instructions: Texts | None = None
    logo: str | None = None
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(_lower)] = "a4"
    decimal_mark: Literal[".", ","] = "."
    words: dict[str, Text] = {}
    credits: Credits = Credits()
    answer_sheet: bool = True
    id_digits: Annotated[int, Field(ge=0)] = 10
    template_files: Texts = ()
    question_files: Texts = ()
    section: tuple[Section, ...] = ()
