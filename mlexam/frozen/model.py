"""What `exam.json` holds. Released exams must always open: add only optional fields, or raise FORMAT and migrate."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, model_validator

from mlexam.core.accuracy import Accuracy, Precision
from mlexam.core.exact import approximate
from mlexam.core.given import to_number
from mlexam.core.kinds import load_kind
from mlexam.core.parts import Part
from mlexam.core.words import Language, Phrasebook
from mlexam.frozen.sheet import Layout, SheetLayout
from mlexam.languages import language_of

FORMAT = 2
MAX_DIGITS_ASKED = 12


def digest(text: str, length: int) -> str:
    return base64.b32encode(hashlib.sha256(text.encode()).digest()).decode()[:length]


def _to_amount(value: Any) -> Fraction:
    amount = value if isinstance(value, Fraction) else approximate(to_number(value))
    if amount < 0:
        raise ValueError("cannot be negative")
    return amount


Amount = Annotated[Fraction, PlainValidator(_to_amount), PlainSerializer(str, when_used="json")]
"""Points, a credit or a tolerance: exact and not negative."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Credits(Record):
    """The share of a part's points that each status earns. `partial` scales the share of entries that are right."""

    follow_through: Amount = Fraction(1)
    imprecise: Amount = Fraction(1, 2)
    partial: Amount = Fraction(1)

    @model_validator(mode="after")
    def _at_most_full(self) -> Self:
        if max(self.follow_through, self.imprecise, self.partial) > 1:
            raise ValueError("a credit is a share from 0 to 1")
        return self


class _PartRecord(Record):
    """A Part as JSON. The fields from `digits` to `relative` make its Accuracy."""

    label: str
    id: str
    kind: dict[str, Any]
    points: Amount
    digits: Annotated[int, Field(ge=0, le=MAX_DIGITS_ASKED)]
    significant: bool
    whole: bool | None = None
    units: Annotated[int, Field(ge=0)]
    absolute: Amount | None = None
    relative: Amount | None = None
    needs: tuple[str, ...] = ()
    text: str = ""
    rubric: tuple[tuple[Amount, str], ...] = ()
    calculation: dict[str, Any] | None = None
    penalty: Amount | None = None


def _load_part(value: Any) -> Part:
    if isinstance(value, Part):
        return value
    record = _PartRecord.model_validate(value)
    precision = Precision(record.digits, record.significant, bool(record.whole))
    accuracy = Accuracy(precision, record.units, record.absolute, record.relative)
    kind = load_kind(record.kind)
    part = Part(record.id, kind, accuracy, record.needs, record.points, record.rubric, record.label, record.text)
    calculation = load_kind(record.calculation) if record.calculation else None
    return replace(part, calculation=calculation, penalty=record.penalty or Fraction(0))


def _store_part(part: Part) -> _PartRecord:
    kind, accuracy = part.kind, part.accuracy
    return _PartRecord(
        label=part.label,
        id=part.id,
        kind=kind.record(),
        points=part.points,
        digits=accuracy.precision.digits,
        significant=accuracy.precision.significant,
        whole=accuracy.precision.whole or None,
        units=accuracy.units,
        absolute=accuracy.absolute,
        relative=accuracy.relative,
        needs=part.needs,
        text=part.text,
        rubric=part.rubric,
        calculation=part.calculation.record() if part.calculation else None,
        penalty=part.penalty or None,
    )


StoredPart = Annotated[Part, PlainValidator(_load_part), PlainSerializer(_store_part)]
StoredLayout = Annotated[SheetLayout, PlainSerializer(lambda layout: layout.model_dump(exclude_defaults=True))]


class Question(Record):
    """`template` is built in or a plug-in, unless it came from a Python `file` or is rebuilt from a `definition`.

    `additions` are the steps, variables and conditions that follow a family or a question of the bank. `data_from` is
    the earlier question whose data it uses, whole, so that this one can be reopened by itself.
    `options` and `given` are the lecturer's. `stated` names the other settings that the exam file gave it.
    `minutes` has the estimated time of each part.
    """

    id: str
    number: int
    title: str
    template: str
    file: str | None = None
    definition: dict[str, Any] | None = None
    additions: dict[str, Any] | None = None
    data_from: "Question | None" = None
    options: dict[str, Any] = {}
    given: dict[str, Any] | None = None
    text: str = ""
    working: float = 0
    section: str | None = None
    credits: Credits = Credits()
    parts: Annotated[tuple[StoredPart, ...], Field(min_length=1)]
    stated: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    minutes: tuple[float, ...] = ()

    @property
    def points(self) -> Fraction:
        return sum((part.points for part in self.parts), Fraction(0))

    def language(self, language: Language) -> Language:
        """The exam's `language` in this question."""
        return language_in(language, self.template, self.definition, self.data_from)

    @property
    def first(self) -> "Question":
        """The question that draws or states the data."""
        return self.data_from.first if self.data_from else self

    @model_validator(mode="after")
    def _needs_are_parts(self) -> Self:
        needs = {part.id: part.needs for part in self.parts}
        if any(earlier not in needs or part in needs[earlier] for part in needs for earlier in needs[part]):
            raise ValueError("a part rests on one that is missing, or on itself")
        return self


def language_in(language: Language, template: str, definition: object, data_from: Question | None) -> Language:
    """An own question has no phrases, unless it prints the data of a family."""
    families = [] if definition else [template]
    while data_from:
        families, data_from = families + [data_from.template] * (not data_from.definition), data_from.data_from
    return language.for_families(reversed(families)) if families else language.without_phrases()


class Section(Record):
    """With `choose`, only that many of the section's questions count: a student's best."""

    title: str
    choose: Annotated[int, Field(ge=1)] | None = None
    note: str = ""


class Instance(Record):
    """One question of one variant. `keys` and `prompts` line up with the parts; the wording is plain text.

    `options` has, by id, the values behind the letters of each part with choices.
    """

    given: dict[str, Any]
    keys: tuple[Any, ...]
    text: str
    prompts: tuple[str, ...]
    options: dict[str, list[Any]] | None = None

    @property
    def data(self) -> dict[str, Any]:
        """All that makes it another task for a student."""
        return {"given": self.given, "options": self.options} if self.options else self.given

    def option_values(self, question: Question) -> dict[str, tuple[Any, ...]]:
        stored = self.options or {}
        return {p.id: tuple(map(p.calculation.load, stored[p.id])) for p in question.parts if p.calculation}

    def key_values(self, question: Question) -> dict[str, Any]:
        return {part.id: part.kind.load(key) for part, key in zip(question.parts, self.keys, strict=True)}

    def written_keys(self, question: Question, language: Language) -> dict[str, str]:
        """By label, as a student would type them."""
        keys = self.key_values(question)
        return {
            part.label: part.kind.write(keys[part.id], part.accuracy.precision, language) for part in question.parts
        }


class Paper(Record):
    """A student's paper, or a `numbered` one that anybody may sit. `aliases` are other names for the student.

    `former_ids` are those that it had before a correction, the oldest first. `coded_by_id`: its sheets may have been
    printed with format 1, whose codes have no fingerprint. `sheet` is the fingerprint of its layout.
    """

    id: str
    variant: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    details: tuple[tuple[str, str], ...] = ()
    numbered: bool = False
    spare: bool = False
    large_print: bool = False
    former_ids: tuple[str, ...] = ()
    coded_by_id: bool = False
    sheet: str | None = None


class Front(Record):
    """What is printed on every paper, apart from the questions. `logo`, `cover` and `appendix` are digests.

    `stated` has "instructions" if those are the lecturer's own. `catalogue` is the text of their own translation.
    """

    title: str
    institution: str = ""
    course: str = ""
    date: str = ""
    duration: str = ""
    instructions: tuple[str, ...] = ()
    logo: str = ""
    cover: str = ""
    appendix: str = ""
    paper: Literal["a4", "letter"] = "a4"
    layout: Layout = "write-on"
    decimal_mark: Literal[".", ","] = "."
    language_code: str = "en"
    catalogue: str = ""
    words: dict[str, str] = {}
    phrases: dict[str, str] | None = None
    macros: str = ""
    names: bool = True
    below_zero: bool = False
    avoid: tuple[str, ...] = ()
    stated: tuple[str, ...] = ()

    @cached_property
    def language(self) -> Language:
        phrases = None if self.phrases is None else Phrasebook(self.phrases)
        base = language_of(self.language_code, self.catalogue)
        words = {**base.words, **self.words}
        return replace(base, words=words, decimal_mark=self.decimal_mark, phrases=phrases, macros=self.macros)


def fingerprint(seed: str, questions: Sequence[Question], instances: Sequence[Instance]) -> str:
    """A digest of the data and parts of a paper, or of some of its questions, but not of wording or points.

    It is printed, so it must never change. A family's id says what is asked, so correcting its key leaves the papers
    valid. An own question is known by its keys, and the seed keeps a student from trying keys against the digest.
    """
    content = [
        [
            [(part.label, part.id) for part in each.parts],
            data.data,
            data.keys if each.definition or each.additions else each.template,
        ]
        for each, data in zip(questions, instances, strict=True)
    ]
    return digest(json.dumps([seed, content], sort_keys=True), 10)


class FrozenExam(Record):
    """`variants` has an Instance for each question. Papers that share a version name the same variant.

    An exam exported to a learning platform has `pools`: each student drew each question from any variant.
    `sheets` has every layout that was printed with this data, by fingerprint. Format 1 had one `sheet` for all.
    """

    format: int
    id: str
    seed: str
    front: Front
    sections: tuple[Section, ...] = ()
    questions: tuple[Question, ...]
    sheet: StoredLayout | None = None
    sheets: dict[str, StoredLayout] = {}
    pools: bool = False
    papers: tuple[Paper, ...]
    variants: dict[str, tuple[Instance, ...]]

    @property
    def parts(self) -> Iterator[tuple[Question, Part]]:
        return ((question, part) for question in self.questions for part in question.parts)

    @property
    def labels(self) -> list[str]:
        return [part.label for _, part in self.parts]

    @property
    def layouts(self) -> list[SheetLayout]:
        return [*filter(None, [self.sheet]), *self.sheets.values()]

    @property
    def most_pages(self) -> int:
        return max((layout.pages for layout in self.layouts), default=0)

    def sheet_of(self, paper: Paper | str) -> SheetLayout | None:
        """Where the answers stand on a paper, which may be given by its id. None if it cannot be scanned."""
        own = next((each for each in self.papers if each.id == paper), None) if isinstance(paper, str) else paper
        return self.sheets.get(own.sheet, self.sheet) if own and own.sheet is not None else self.sheet

    def fingerprint(self, variant: str) -> str:
        return fingerprint(self.seed, self.questions, self.variants[variant])

    @property
    def fingerprints(self) -> dict[str, str]:
        """By the id of each paper."""
        by_variant = {variant: self.fingerprint(variant) for variant in self.variants}
        return {paper.id: by_variant[paper.variant] for paper in self.papers}

    def counted(self, points: dict[str, Fraction]) -> set[str]:
        """The ids of the questions that count, given the `points` for each: the best k where there is a choice."""
        counted = set(points)
        for section in self.sections:
            offered = [question.id for question in self.questions if question.section == section.title]
            counted -= set(sorted(offered, key=lambda id: -points[id])[section.choose or len(offered) :])
        return counted

    @property
    def max_points(self) -> Fraction:
        points = {question.id: question.points for question in self.questions}
        return sum((points[id] for id in self.counted(points)), Fraction(0))

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, data: Any) -> Any:
        with suppress(KeyError, TypeError, AttributeError):  # Validation says what is wrong with such a file.
            if data["format"] == 1:
                gone = ("revision", "probes", "probe_given")
                questions = [{key: each[key] for key in each if key not in gone} for each in data["questions"]]
                papers = [paper | {"coded_by_id": True} for paper in data["papers"]]
                front = data["front"] | {"layout": "sheet" if data.get("sheet") else "write-on"}
                return data | {"format": FORMAT, "front": front, "questions": questions, "papers": papers}
        return data

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if [question.number for question in self.questions] != list(range(1, len(self.questions) + 1)):
            raise ValueError("the questions are not numbered in order")
        for names in ([each.id for each in self.questions], self.labels, [each.id for each in self.papers]):
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"'{twice[0]}' occurs twice")
        sizes = [len(question.parts) for question in self.questions]
        for name, instances in self.variants.items():
            if [len(each.keys) for each in instances] != sizes or [len(each.prompts) for each in instances] != sizes:
                raise ValueError(f"the variant '{name}' does not have one key for each part")
        if lost := [paper.id for paper in self.papers if paper.variant not in self.variants]:
            raise ValueError(f"the data of paper '{lost[0]}' is missing")
        return self
