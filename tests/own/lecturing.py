"""Set a small exam and mark it, as a lecturer does."""

import re
from dataclasses import dataclass
from pathlib import Path

import mlexam
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.plan import plan_exam
from tests.support import HEAD, read_grid, write, write_grid

ROOT = Path(__file__).parents[2]


@dataclass
class SatExam:
    folder: Path

    @classmethod
    def of(cls, home, text, count=1, head=HEAD, **options):
        mlexam.generate(write(home / "exam.toml", head + text), home / "out", count=count, **{"pdf": False} | options)
        return cls(home / "out")

    @property
    def keys(self):
        return read_grid(self.folder / "key.csv")

    def source(self, kind, student="001"):
        return (self.folder / kind / f"{student}.tex").read_text(encoding="utf-8")

    def grade(self, rows, **options):
        answers = write_grid(self.folder.parent / "answers.csv", rows)
        return mlexam.grade(self.folder, [answers], reports=False, **options).students

    def mark(self, answers, **options):
        return self.grade({"001": answers}, **options)[0]

    def key_totals(self, **options):
        return {(student.points, student.max_points) for student in self.grade(self.keys, **options)}


def planned(home, text, seed="830174655209113"):
    return plan_exam(read_exam_file(write(home / "exam.toml", text)), seed)


def examples(page, language):
    """The code blocks of a page under docs/."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def example(page, holding):
    return next(block for block in examples(page, "toml") if holding in block)
