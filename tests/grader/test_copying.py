import random

import pytest

from mlexam import generate, grade
from mlexam.frozen.reopen import Reopened
from mlexam.frozen.store import load_exam
from mlexam.grader.simulation import simulated_answers
from tests.support import HEAD, questions, read_grid, write, write_grid

EXAM = (
    HEAD
    + "answer_sheet = false\n"
    + questions("confusion-matrix", "naive-bayes", "least-squares", "five-number-summary")
)


def honest_class(folder, seed):
    exam = load_exam(folder)
    reopened = [Reopened.of(question) for question in exam.questions]
    return {
        paper.id: simulated_answers(reopened, exam.variants[paper.variant], seed, paper.id) for paper in exam.papers
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("copying")
    return generate(write(root / "exam.toml", EXAM), root / "out", count=100, pdf=False).folder


def test_finds_two_copied_questions_and_accuses_nobody_else(folder):
    keys, answers, rng = read_grid(folder / "key.csv"), honest_class(folder, 1), random.Random(1)
    people = rng.sample(sorted(keys), 24)
    copiers = dict(zip(people[:12], people[12:], strict=True))
    for copier, source in copiers.items():
        copied = rng.sample("1234", 2)
        answers[copier] |= {label: key for label, key in keys[source].items() if label[0] in copied}
    marks = grade(folder, write_grid(folder.parent / "a.csv", answers), reports=False)
    flagged = [student for student in marks.students if student.matches_paper_of]
    assert {student.id: student.matches_paper_of for student in flagged} == copiers
    assert max(student.chance_of_match for student in flagged) < 1e-4
    assert "follow_through" not in {part.status for student in flagged for part in student.parts.values()}


def test_shared_versions_trigger_nothing_and_the_lecturer_can_dismiss_a_lead(tmp_path):
    out = generate(write(tmp_path / "exam.toml", EXAM), tmp_path / "out", count=30, versions=3, pdf=False).folder
    answers = honest_class(out, 2) | {"001": read_grid(out / "key.csv")["002"]}
    marks = grade(out, write_grid(tmp_path / "a.csv", answers), reports=False)
    assert {s.id: s.matches_paper_of for s in marks.students if s.matches_paper_of} == {"001": "002"}
    write(out / "marking.toml", '[papers]\n"001" = "001"')
    assert grade(out, reports=False).students[0].matches_paper_of is None
