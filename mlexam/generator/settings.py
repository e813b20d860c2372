"""Every setting of the exam file."""

from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mlexam.core.accuracy import Precision
from mlexam.core.wording.macros import definition
from mlexam.frozen.model import MAX_DIGITS_ASKED, Amount, Credits, Section
from mlexam.frozen.settings import Limits, Settings, Text, Texts
from mlexam.frozen.sheet import Layout

MAX_QUESTIONS = 200
MAX_PARTS = 100
MAX_CHOICES = 8
MAX_ID_DIGITS = 16
MAX_APPENDICES = 20
MAX_WORKING_SPACE = 220


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_preamble(macros: Any) -> Any:
    """Definitions as LaTeX has them, from a list of those, or from a table of names and what they stand for."""
    if isinstance(macros, dict) and all(isinstance(body, str) for body in macros.values()):
        macros = [definition(name, body) for name, body in macros.items()]
    return "\n".join(map(str, macros)) if isinstance(macros, list) else macros


def _as_appendix(entries: Any) -> Any:
    """A text by itself is the name of a PDF file, or else wording."""
    listed = entries if isinstance(entries, list) else [entries]
    return [{"pdf" if e.lower().endswith(".pdf") else "text": e} if isinstance(e, str) else e for e in listed]


def _choices(count: Any) -> Any:
    if count is True or count not in (0, *range(2, MAX_CHOICES + 1)):
        raise ValueError(f"should be a number of options from 2 to {MAX_CHOICES}, or 0 for none")
    return count


def _penalty(share: Fraction) -> Fraction:
    if share > 1:
        raise ValueError("is a share of the points from 0 to 1, such as 0.25")
    return share


class AccuracySettings(Settings):
    """What the exam, a question and a part can each set."""

    decimals: Annotated[int, Field(ge=0, le=MAX_DIGITS_ASKED)] | None = None
    significant: Annotated[int, Field(ge=1, le=MAX_DIGITS_ASKED)] | None = None
    tolerance: Limits | None = None
    choices: Annotated[int, BeforeValidator(_choices)] | None = None
    penalty: Annotated[Amount, AfterValidator(_penalty)] | None = None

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
    additions: dict[str, Any] | None = None
    data_from: Text | None = None
    count: Annotated[int, Field(ge=1, le=MAX_QUESTIONS)] | None = None
    kinds: Texts = ()
    id: Text | None = None
    title: Text | None = None
    text: Text = ""
    points: Amount | None = None
    parts: Texts = ()
    also: Texts | None = None
    part: dict[str, PartSettings] = {}
    options: dict[str, Any] = {}
    given: dict[str, Any] | None = None
    credits: Credits | None = None
    section: Text | None = None
    working: Annotated[int, Field(ge=0, le=MAX_WORKING_SPACE)] | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.template, self.bank, self.topic, self.definition)) != 1:
            raise ValueError(
                "a question needs exactly one of 'template', 'bank', 'topic' and 'kind', or its own 'steps'"
            )
        if self.topic is None and (self.count or self.kinds):
            raise ValueError("'count' and 'kinds' go with 'topic'")
        if self.given is not None and self.options:
            raise ValueError("options shape drawn data, so they cannot go with 'given'")
        if self.data_from is not None and (self.options or self.topic):
            raise ValueError("'data_from' cannot go with options or a 'topic', which draw other data")
        return self


class AppendixSettings(Settings):
    title: Text = ""
    text: Text = ""
    tables: Texts = ()
    pdf: str | None = None

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if not (self.text or self.tables or self.pdf):
            raise ValueError("needs 'text', 'tables' or 'pdf'")
        if self.title and not self.text:
            raise ValueError("'title' goes with 'text'. Tables have their own, and a PDF file is printed as it is")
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
    cover: str | None = None
    appendix: Annotated[
        tuple[AppendixSettings, ...], BeforeValidator(_as_appendix), Field(max_length=MAX_APPENDICES)
    ] = ()
    paper: Annotated[Literal["a4", "letter"], BeforeValidator(_lower)] = "a4"
    language: Text = "en"
    decimal_mark: Literal[".", ","] = "."
    words: dict[str, Text] = {}
    phrases: dict[str, Text] | None = None
    macros: Annotated[Text, BeforeValidator(_as_preamble)] = ""
    credits: Credits = Credits()
    also: Texts = ()
    below_zero: bool = False
    avoid: Texts = ()
    layout: Annotated[Layout | None, BeforeValidator(_lower)] = None
    answer_sheet: bool | None = None
    id_digits: Annotated[int, Field(ge=0, le=MAX_ID_DIGITS)] = 10
    template_files: Texts = ()
    question_files: Texts = ()
    section: tuple[Section, ...] = ()

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if self.layout and self.answer_sheet is not None and self.answer_sheet != (self.layout == "sheet"):
            raise ValueError(f"'answer_sheet' contradicts the layout '{self.layout}'. Remove 'answer_sheet'")
        return self
