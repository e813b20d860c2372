"""What users stored with a release must open and mark alike in every later one. Never regenerate these samples."""

import shutil
from pathlib import Path

import pytest

from mlexam import generate, grade, scan_sheets
from mlexam.frozen.model import FORMAT
from mlexam.frozen.store import load_exam
from mlexam.grader.results import load_marks
from tests.support import read_grid

RELEASED = Path(__file__).parents[1] / "data/released"


@pytest.fixture(params=range(1, FORMAT + 1))
def sample(request, tmp_path):
    return shutil.copytree(RELEASED / f"format-{request.param}", tmp_path / "exam")


def outcome(marks):
    return marks.absent, [
        (student.id, student.points, student.grade, [(p.status, p.points, p.mistake) for p in student.parts.values()])
        for student in marks.students
    ]


@pytest.mark.parametrize("files", [[], ["answers.csv"]], ids=["stored scripts", "answer file"])
def test_it_marks_alike(sample, files):
    stored = load_marks(sample)
    marks = grade(sample, [sample / name for name in files], reports=False)
    assert outcome(marks) == outcome(stored)
    assert marks.notices == marks.changes == ()


def test_a_late_student_can_be_added(sample):
    before = load_exam(sample).variants
    with (sample / "roster.csv").open("a", encoding="utf-8") as roster:
        roster.write("0004,Late Example\n")
    assert generate(sample / "exam.toml", sample, roster=sample / "roster.csv", pdf=False).new == ("0004",)
    assert all(load_exam(sample).variants[name] == variant for name, variant in before.items())


def test_a_printed_sheet_is_read(sample):
    scan_sheets(sample / "printed", [sample / "printed/sheet.png"])
    read = {label: text.lstrip("?!") for label, text in read_grid(sample / "printed/scanned.csv")["0001"].items()}
    assert read == {"1a": "0.850", "1b": "0.800", "1c": "0.700", "1d": "0.747"}
