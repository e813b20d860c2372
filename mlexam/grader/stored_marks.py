"""The marks that the rules gave, each with what it rests on. They stay until that changes, or until `--remark`."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from mlexam.frozen.model import fingerprint
from mlexam.grader.copying import Lead
from mlexam.grader.marks import PartMark
from mlexam.grader.scheme import QuestionScheme, Scheme
from mlexam.grader.scripts import missing_parts
from mlexam.grader.submissions import Submission

STORED_MARKS_FILE = "results/stored-marks.json"


@dataclass(frozen=True, slots=True)
class Basis:
    """Digests of a question's data, its answers, and its scheme and keys. Every release must compute them alike."""

    data: str
    answers: str
    scheme: str


@dataclass(frozen=True, slots=True)
class StoredQuestion:
    """`parts` is by label, and `rules` the version that gave them.

    `blind`: the template was not at hand. `missed`: most answers may miss the key, as copied ones do.
    """

    basis: Basis
    rules: str
    parts: Mapping[str, PartMark]
    blind: bool = False
    missed: bool = True


@dataclass(frozen=True, slots=True)
class StoredScript:
    """`questions` is by id. `compared` is the latest version of the rules that these marks were held against."""

    questions: Mapping[str, StoredQuestion]
    variants: tuple[str, ...]
    decimal_mark: str | None
    lead: Lead | None
    confirmed: bool
    compared: str

    @property
    def parts(self) -> dict[str, PartMark]:
        return {label: mark for question in self.questions.values() for label, mark in question.parts.items()}


@dataclass(frozen=True)
class StoredMarks:
    """By student. One whose script is taken away stays, so that the same marks come back with it."""

    students: Mapping[str, StoredScript]


def basis_of(scheme: Scheme, question: QuestionScheme, submission: Submission) -> Basis:
    answers = [(submission.answers.get(part.label, ""), submission.reading(part.label)) for part in question.parts]
    instance = scheme.instance(question, submission.variants)
    keys = instance.keys
    if question.recompute:
        solved = question.keys(instance)
        keys = tuple(part.kind.plain(solved[part.id]) for part in question.parts)
    return Basis(
        data_digest(scheme, question, submission.variants[question.question.number - 1]),
        digest_of(answers, missing_parts(scheme, submission, question)),
        digest_of(question.terms, keys),
    )


def data_digest(scheme: Scheme, question: QuestionScheme, variant: str) -> str:
    """Empty if the exam has no such variant."""
    instances = scheme.exam.variants.get(variant, ())[question.question.number - 1 : question.question.number]
    return fingerprint(scheme.exam.seed, [question.question], instances) if instances else ""


def rules_version(scheme: Scheme) -> str:
    """Changes by itself with any of mlexam's files, a template's file, or the words in which reasons are given."""
    front = scheme.exam.front
    templates = filter(None, (question.reopened.template for question in scheme.questions))
    # A rule can be any callable, and only a function tells where it was written.
    codes = (getattr(step.rule.function, "__code__", None) for each in templates for step in each.steps.values())
    files = {*scheme.template_files, *(Path(code.co_filename) for code in codes if code)}
    return digest_of(_installed_version(), files_digest(filter(Path.is_file, files)), front.words, front.phrases)


def digest_of(*values: Any) -> str:
    return hashlib.sha256(to_json(values, bytes_mode="base64")).hexdigest()[:16]


def files_digest(paths: Iterable[Path]) -> str:
    return digest_of([(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in sorted(paths)])


@cache
def _installed_version() -> str:
    files = Path(__file__).parents[1].rglob("*.*")
    return files_digest(path for path in files if path.suffix != ".pyc" and path.is_file())
