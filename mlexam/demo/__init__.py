"""A whole exam from file to feedback, sat by simulated students."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from mlexam.errors import MlexamError
from mlexam.files.storage import write_atomically
from mlexam.files.tables import csv_text
from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import MARKING_FILE, OVERRIDES_FILE, load_exam
from mlexam.generator.generate import generate
from mlexam.grader.grade import grade
from mlexam.grader.marks import Marks
from mlexam.grader.overrides import COLUMNS
from mlexam.grader.simulation import simulated_class
from mlexam.progress import Progress, silent

EXAM_FILE = "demo.toml"
STUDENTS = [f"{number:07}" for number in range(4101, 4125)]
UNREADABLE, OVERRIDDEN, SOURCE, COPIER, ABSENT = (STUDENTS[position] for position in (2, 5, 10, 11, -1))
COPIED_QUESTIONS = (1, 2, 5)

_MARKING = """\
# Changes after the exam. Edit this file and run `mlexam grade` on this folder again.
boundaries = { A = 85, B = 70, C = 55, D = 40, F = 0 }

# [part.1a]
# full_marks = true
"""


def run_demo(out: Path, jobs: int = 1, progress: Progress = silent) -> Marks:
    """Files of an earlier demo in `out` are kept, with whatever has been changed in them."""
    if out.is_dir() and any(out.iterdir()) and not (out / EXAM_FILE).exists():
        raise MlexamError(f"{out} is not empty. Choose another folder with --out.")
    exam_file = _provide(out / EXAM_FILE, files(__name__).joinpath(EXAM_FILE).read_text(encoding="utf-8"))
    names = ([id, f"Simulated Student {number}"] for number, id in enumerate(STUDENTS, 1))
    roster = _provide(out / "roster.csv", csv_text([["id", "name"], *names]))
    generate(exam_file, out, roster=roster, jobs=jobs, progress=progress)
    exam = load_exam(out)
    rows = ([id, *(script[label] for label in exam.labels)] for id, script in _scripts(exam).items())
    answers = _provide(out / "simulated-answers.csv", csv_text([["student", *exam.labels], *rows]))
    _provide(out / MARKING_FILE, _MARKING)
    _provide(out / OVERRIDES_FILE, csv_text([COLUMNS, [OVERRIDDEN, "1b", "1", "", "The method is shown on paper."]]))
    return grade(out, answers, jobs=jobs, progress=progress)


def _scripts(exam: FrozenExam) -> Mapping[str, Mapping[str, str]]:
    """Honest scripts, and what every class has besides: an absence, stray words and a copier."""
    scripts = {id: script for id, script in simulated_class(exam) if id != ABSENT}
    scripts[UNREADABLE]["1a"] = "0.7 or 0.8"
    scripts[OVERRIDDEN]["1b"] = "see my working"
    for question, instance in zip(exam.questions, exam.variants[SOURCE], strict=True):
        if question.number in COPIED_QUESTIONS:
            scripts[COPIER] |= instance.written_keys(question, exam.front.language)
    return scripts


def _provide(path: Path, text: str) -> Path:
    if not path.exists():
        write_atomically(path, text)
    return path
