from mlexam import generate, grade
from mlexam.frozen.store import load_exam
from mlexam.grader import class_answers
from mlexam.grader.simulation import simulated_class
from tests.support import HEAD, questions, write, write_grid


def test_the_same_marks_for_any_number_of_jobs(tmp_path, monkeypatch):
    monkeypatch.setattr(class_answers, "ANSWERS_PER_JOB", 1)
    monkeypatch.setattr(class_answers, "BATCH_SIZE", 3)
    exam_file = write(tmp_path / "exam.toml", HEAD + questions("confusion-matrix", "least-squares"))
    folder = generate(exam_file, tmp_path / "out", count=8, pdf=False).folder
    write(folder / "marking.toml", "[part.1a]\npoints = 3\n")
    answers = write_grid(tmp_path / "answers.csv", dict(simulated_class(load_exam(folder))))
    alone, shared = (grade(folder, answers, reports=False, jobs=jobs).students for jobs in (1, 2))
    assert shared == alone
    assert len({student.points for student in alone}) > 2
