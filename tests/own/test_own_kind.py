"""The answer kind in the docs, through every command."""

import sys
import tomllib

import pytest

import mlexam
from mlexam.core.kinds.base import KINDS
from mlexam.practice.page.writer import exercise_data
from mlexam.practice.selection import select
from mlexam.templates import catalogue
from tests.export.exams import exported
from tests.export.platforms import canvas_groups, moodle_pools
from tests.own.lecturing import SatExam, example, examples
from tests.support import HEAD, run, write

(CODE,) = examples("answer-kinds.md", "python")
HEADING = HEAD + 'template_files = ["odds_question.py"]\n'
QUESTION = '[[question]]\ntemplate = "odds"\ngiven = { spam = 6, genuine = 20 }\n'


def forget():
    """As in a new process."""
    catalogue.unchecked_templates_in_file.cache_clear()
    KINDS.pop("odds", None)
    sys.modules.pop("odds_question", None)


@pytest.fixture
def file(tmp_path):
    yield write(tmp_path / "odds_question.py", CODE)
    forget()


def test_it_passes_the_checks(file):
    assert run("check", file).exit_code == 0


def test_it_is_printed_and_marked(file, tmp_path):
    exam = SatExam.of(tmp_path, QUESTION, count=3, head=HEADING, pdf=True)
    assert exam.keys["001"] == {"1a": "3 to 10"}
    forget()
    assert len(SatExam.of(tmp_path, QUESTION, count=4, head=HEADING).keys) == 4
    forget()
    rows = {"001": {"1a": "6 : 20"}, "002": {"1a": "10:3"}, "003": {"1a": "0.3"}}
    marks = [student.parts["1a"] for student in exam.grade(rows, template_files=[file])]
    assert [mark.status for mark in marks] == ["correct", "wrong", "review"]
    assert marks[1].mistake == "giving the odds against"


def test_it_is_found_by_its_entry_point_or_asked_for(file, tmp_path, monkeypatch):
    exam = SatExam.of(tmp_path, QUESTION, head=HEADING)
    forget()
    with pytest.raises(mlexam.MlexamError, match="--templates"):
        exam.key_totals()
    ((group, entries),) = tomllib.loads(example("answer-kinds.md", "entry-points"))["project"]["entry-points"].items()
    write(tmp_path / "odds-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: odds\nVersion: 1\n")
    write(tmp_path / "odds-1.dist-info/entry_points.txt", f"[{group}]\nodds = {entries['odds']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert exam.key_totals() == {(1, 1)}


def test_it_is_practised(file, tmp_path):
    exam = SatExam.of(tmp_path, '[[question]]\ntemplate = "odds"\n', head=HEADING)
    forget()
    exercise = next(iter(select([exam.folder], [file]).exercises("1", 1)))
    (part,), given = exercise_data(exercise)["parts"], exercise.problem.given
    [[right]], [[_, [[wrong]]]] = part["right"], part["mistakes"]
    spam, genuine = map(int, right.split(" to "))
    assert (spam * given.genuine, wrong) == (genuine * given.spam, f"{genuine} to {spam}")


def test_it_is_exported(file, tmp_path):
    [[question]] = moodle_pools(exported(tmp_path, QUESTION, head=HEADING).file).values()
    assert (question.share(["3 to 10"]), question.share(["10 to 3"])) == (1, 0)
    made = exported(tmp_path, QUESTION, to="canvas", head=HEADING)
    assert [item.type for _, [item] in canvas_groups(made.file)] == ["essay_question"]
    assert any("a person must mark" in notice for notice in made.notices)
