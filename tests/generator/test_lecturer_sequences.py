"""Random sequences of what a lecturer does, with kills and failing renames, lose nothing and mark nothing wrongly.

Every student answers rightly on the paper that they saw, and keys are large random numbers. So an answer that is not
correct was marked against other data. Only the reading of pictures is simulated.
"""

import random
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unittest.mock import patch

import openpyxl
import pytest
from PIL import Image

from mlexam import MlexamError, generate, grade, scan_sheets
from mlexam.files.storage import move
from mlexam.frozen.model import FrozenExam
from mlexam.frozen.store import ExamFolder, load_exam
from mlexam.scan.locating import Located
from mlexam.scan.store import PageReading
from mlexam.scan.transcript import Transcript
from mlexam.sheets.code import PageCode, exam_tag, paper_tag
from tests.support import read_grid, write
from training.filling import symbols_for

QUESTION = """
[[question]]
kind = "numeric"
text = "Multiply << k >>."
points = {points}
variables.k = {{ from = 100000, to = 999999 }}
steps = [{{ name = "r", formula = "{factor} * k", prompt = "{factor} times" }}]
"""
EDITS = {"seed": (830174655209113, 930174655209113), "points": (1, 2), "decimals": (1, 2), "order": (1, -1)}
SEEDS = range(8)


@dataclass(frozen=True)
class HandedIn:
    """`cells` are a scanned sheet's, and `row` a grid's."""

    person: int
    answers: dict
    file: Path
    row: int = 0
    code: PageCode | None = None
    cells: PageReading | None = None


def person_of(student):
    return int(student[-1])


def keys_in(folder):
    return {person_of(id): row for id, row in read_grid(folder / "key.csv").items()}


def numbers(answers):
    return [float(text) for text in answers.values()]


class Lecturer:
    def __init__(self, home):
        self.home, self.out = home, home / "out"
        self.roster = {0: "1000", 1: "1001", 2: "1002"}
        self.edited = dict.fromkeys(EDITS, False)
        self.versions = None
        self.prints, self.handed_in, self.decisions, self.marked = [], [], [], {}
        self.generate(False, None)

    def attempt(self, fault, command, *arguments, **options):
        """The command's result, or None if it refused or was cut short."""
        replace, calls = Path.replace, count()

        def failing(path, target):
            if fault and next(calls) == fault[1]:
                raise fault[0]
            return replace(path, target)

        with patch.object(Path, "replace", failing), suppress(MlexamError, KeyboardInterrupt):
            return command(*arguments, **options)

    def generate(self, force, fault):
        now = {name: values[self.edited[name]] for name, values in EDITS.items()}
        questions = [QUESTION.format(factor=factor, **now) for factor in (2, 3)][:: now["order"]]
        exam = write(
            self.home / "exam.toml", "seed = {seed}\ndecimals = {decimals}\n".format(**now) + "".join(questions)
        )
        roster = write(self.home / "class.csv", "id,name\n" + "".join(f"{id},P{p}\n" for p, id in self.roster.items()))
        options = {"roster": roster, "versions": self.versions, "pdf": False, "force": force}
        if self.attempt(fault, generate, exam, self.out, **options):
            self.prints.append((load_exam(self.out), read_grid(self.out / "key.csv")))

    def change_the_exam(self, change, force, fault):
        if change == "versions":
            self.versions = None if self.versions else 2
        else:
            self.edited[change] ^= True
        self.generate(force, fault)

    def change_the_roster(self, person, id, force, fault):
        if id:
            self.roster[person] = id.format(person)
        elif len(self.roster) > 1:
            self.roster.pop(person, None)
        self.generate(force, fault)

    def sit(self, person, edition=-1):
        """A person sits once."""
        exam, keys = self.prints[edition]
        paper = next((paper.id for paper in exam.papers if person_of(paper.id) == person), None)
        if paper is None or any(each.person == person for each in self.handed_in):
            return None, None, None
        return paper, exam.fingerprints[paper], keys[paper]

    def fill_the_grid(self, person):
        paper, fingerprint, answers = self.sit(person)
        for path in sorted(self.out.glob("answers*.xlsx")) if paper else ():
            book = openpyxl.load_workbook(path)
            if any(each.value.endswith(f"{fingerprint} {paper}") for each in book.custom_doc_props):
                row = next(cell.row for cell in book.active["A"] if cell.value == paper)
                for column, text in enumerate(answers.values(), 2):
                    book.active.cell(row, column, text)
                book.save(path)
                self.handed_in.append(HandedIn(person, answers, path, row))
                return

    def fill_a_form(self, person):
        paper, fingerprint, answers = self.sit(person)
        path = self.out / f"papers/{paper}.txt"
        if path.exists() and fingerprint in (form := path.read_text(encoding="utf-8")):
            for label, text in answers.items():
                form = form.replace(f"{label}: ", f"{label}: {text}")
            self.handed_in.append(HandedIn(person, answers, write(path, form)))

    def scan(self, person, edition, fault):
        paper, fingerprint, answers = self.sit(person, edition)
        if paper:
            exam, path = self.prints[edition][0], self.home / f"{person}.png"
            Image.new("L", (400, 400 + person), 255).save(path)
            cells = {
                slot.label: Transcript(cells=[{each: 1} for each in symbols_for(slot, part.kind, answers[slot.label])])
                for slot, (_, part) in zip(exam.sheet_of(paper).slots, exam.parts, strict=True)
            }
            code = PageCode(exam_tag(exam.sheet_of(paper), exam.id), paper_tag(paper, fingerprint), 1)
            reading = PageReading(transcripts=cells, crops=dict.fromkeys(cells, b""))
            self.handed_in.append(sheet := HandedIn(person, answers, path, code=code, cells=reading))
            self.attempt(fault, self.scan_into, self.out, sheet)

    def scan_into(self, folder, sheet):
        with (
            patch("mlexam.scan.intake.locate", lambda picture, *_: Located(4, picture, sheet.code)),
            patch("mlexam.scan.intake._read", lambda *_: sheet.cells),
        ):
            scan_sheets(folder, sheet.file)

    def decide(self, rng):
        if self.marked:
            person, student = rng.choice(list(self.marked.items()))
            path = self.out / "overrides.csv"
            rows = path.read_text(encoding="utf-8") if path.exists() else "student,part,points,reason\n"
            row = f"{student.id},1a,0.25,decision {len(self.decisions)}\n"
            write(path, rows + row)
            self.decisions.append((person, float(student.parts["1a"].key), row))

    def grade(self, fault):
        forms = [each.file for each in self.handed_in if each.file.suffix == ".txt"]
        marks = self.attempt(fault, grade, self.out, forms, add=True, reports=False)
        if marks:
            self.marked = {person_of(student.id): student for student in marks.students}
            for person, student in self.marked.items():
                decided = (person, float(student.parts["1a"].key)) in {each[:2] for each in self.decisions}
                assert student.parts["1a"].decided == decided
                assert all(
                    part.status == "correct" or part.decided or not part.typed for part in student.parts.values()
                )
        if marks or not fault:
            keys = keys_in(self.out)
            for each in self.handed_in:
                if not each.code and numbers(each.answers) == numbers(keys.get(each.person, {})):
                    assert marks and self.marked[each.person].parts["2a"].typed == each.answers["2a"]

    def nothing_typed_is_lost(self):
        for each in self.handed_in:
            if each.row:
                cells = openpyxl.load_workbook(each.file).active[each.row][1:]
                assert [cell.value for cell in cells] == list(each.answers.values())
            elif not each.code:
                assert each.answers["2a"] in each.file.read_text(encoding="utf-8")
        assert all(row in (self.out / "overrides.csv").read_text(encoding="utf-8") for *_, row in self.decisions)

    def every_script_can_be_marked(self):
        """In the folder, or in one that it replaced."""
        for each in self.handed_in:
            assert any(self.is_right_in(folder, each) for folder in [self.out, *self.out.glob("replaced/*")])

    def is_right_in(self, folder, script):
        if script.code:
            self.scan_into(folder, script)
        marks = self.attempt(None, grade, folder, [script.file] * (not script.code), add=True, reports=False)
        mine = (student for student in (marks.students if marks else ()) if person_of(student.id) == script.person)
        return any(student.parts["2a"].status == "correct" for student in mine)


def live_through(home, seed, steps=16):
    rng, lecturer = random.Random(seed), Lecturer(home)

    def person():
        return rng.randrange(4)

    def force():
        return rng.random() < 0.7

    def fault():
        """How a command is cut short, and at which of its renames."""
        return rng.choice([None, (rng.choice([PermissionError, KeyboardInterrupt]), rng.randrange(16))])

    actions = [
        lambda: lecturer.generate(force(), fault()),
        lambda: lecturer.change_the_exam(rng.choice([*EDITS, "versions"]), force(), fault()),
        lambda: lecturer.change_the_roster(person(), rng.choice([None, "100{}", "0100{}"]), force(), fault()),
        lambda: lecturer.fill_the_grid(person()),
        lambda: lecturer.fill_a_form(person()),
        lambda: lecturer.scan(person(), rng.choice([-1, 0]), fault()),
        lambda: lecturer.decide(rng),
        lambda: lecturer.grade(fault()),
    ]
    for action in rng.choices(actions, weights=[1, 3, 2, 2, 1, 1, 2, 3], k=steps):
        action()
        lecturer.nothing_typed_is_lost()
    lecturer.grade(None)
    lecturer.every_script_can_be_marked()


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost_or_marked_against_other_data(tmp_path, seed):
    live_through(tmp_path, seed)


@pytest.mark.parametrize(
    "without_a_guard",
    [
        patch.object(ExamFolder, "_move_in", lambda _, source, target: move(source, target)),
        patch.object(FrozenExam, "fingerprints", property(lambda exam: {paper.id: "A" * 10 for paper in exam.papers})),
        patch("mlexam.files.answers.sources.with_fingerprints", lambda scripts, _: scripts),
        patch.object(ExamFolder, "keep_exam", lambda folder, *_, **__: folder.path),
    ],
    ids=["grids are replaced", "all papers look alike", "grids name no paper", "no exam is kept"],
)
def test_the_sequences_find_a_missing_guard(tmp_path_factory, without_a_guard):
    with without_a_guard, pytest.raises(AssertionError):
        for seed in SEEDS:
            live_through(tmp_path_factory.mktemp("lecturer"), seed)
