import json
import re
import shutil

import pypdfium2
import pytest

from mlexam import generate, grade
from mlexam.practice.personal import personal_sets
from tests.support import HEAD, digests, read_grid, run, write, write_grid

EXAM = f"""{HEAD}
[[question]]
template = "confusion-matrix"
title = "Metrics"
parts = ["recall", "precision"]

[[question]]
template = "least-squares"
title = "Line"
parts = ["slope"]

[[question]]
kind = "true-false"
text = "The secret claim."
answer = true
"""
CHANGES = {
    "perfect": {},
    "one": {"1a": "77"},
    "a/b": {"1a": "-", "2a": "77"},
    "unclear": {"2a": "1 or 2"},
    "written": {"3a": "false"},
}


def mark(folder, changes):
    keys = read_grid(folder / "key.csv")
    grade(folder, write_grid(folder / "in.csv", {id: keys[id] | changes[id] for id in changes}), reports=False)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    home = tmp_path_factory.mktemp("personal")
    roster = write(home / "class.csv", "\n".join(["id", *CHANGES, "late"]))
    generate(write(home / "exam.toml", EXAM), home / "exam", roster=roster, pdf=False)
    mark(home / "exam", CHANGES)
    return home / "exam"


@pytest.fixture
def graded(original, tmp_path):
    return shutil.copytree(original, tmp_path / "exam")


def topics_in(path):
    data = json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])
    return [(topic["title"], len(topic["exercises"])) for topic in data["topics"]]


def test_each_student_practises_where_they_lost_marks_worst_first(graded):
    result = run("practice", "--from", graded, "--count", 2)
    assert "Wrote 2 personal sets" in result.stdout
    assert {path.name: topics_in(path) for path in (graded / "practice").iterdir()} == {
        "one.html": [("Metrics", 2)],
        "a=2Fb.html": [("Line", 2), ("Metrics", 2)],
    }
    assert "left out: written." in result.stderr and "do not count as lost: unclear." in result.stderr


def test_as_pdfs_in_another_folder(graded, tmp_path):
    made = personal_sets(graded, tmp_path / "sets", format="pdf", count=1)
    text = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(made.paths["one"]))
    assert made.paths["one"].parent == tmp_path / "sets" and "Metrics" in text and "Line" not in text


def test_a_late_script_adds_a_set_and_changes_no_other(graded):
    personal_sets(graded, count=1)
    before = digests(graded / "practice")
    mark(graded, CHANGES | {"late": {"2a": "77"}})
    personal_sets(graded, count=1)
    after = digests(graded / "practice")
    assert after.pop("late.html") and after == before


def test_one_file_in_the_way_stops_everything_unless_forced(graded):
    write(graded / "practice" / "a=2Fb.html", "mine")
    assert "--force" in run("practice", "--from", graded, "--count", 1).stderr
    assert [path.read_text() for path in (graded / "practice").iterdir()] == ["mine"]
    assert run("practice", "--from", graded, "--count", 1, "--force").exit_code == 0
    assert topics_in(graded / "practice" / "a=2Fb.html")


def test_a_set_that_is_no_longer_needed_is_pointed_out(graded):
    personal_sets(graded, count=1)
    mark(graded, CHANGES | {"one": {}})
    made = personal_sets(graded, count=1)
    assert "one" not in made.paths and any("earlier run: one." in notice for notice in made.notices)


def test_refusals(graded, tmp_path):
    assert "name a folder" in run("practice", "--from", graded, "--out", tmp_path / "set.pdf").stderr
    assert "holds no exam.json" in run("practice", "--from", tmp_path).stderr
    marks = graded / "results" / "marks.json"
    write(marks, json.dumps(json.loads(marks.read_bytes()) | {"exam": "another"}))
    assert "earlier exam" in run("practice", "--from", graded).stderr
    marks.unlink()
    assert "Run `mlexam grade" in run("practice", "--from", graded).stderr
