"""What the README, the manual and the midterm example show must work."""

import re
from pathlib import Path

import pytest

import mlexam
from mlexam.grader.amendments import read_amendments
from tests.support import HEAD, SCREENING, write

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("text", examples("README.md", "toml") + examples("docs/exam-file.md", "toml"))
def test_exam_files(text, tmp_path):
    mlexam.generate(write(tmp_path / "exam.toml", text), tmp_path / "exam", count=1, pdf=False)
    (student,) = mlexam.grade(tmp_path / "exam", tmp_path / "exam/key.csv", reports=False).students
    assert student.points == student.max_points > 0


def test_the_marking_file(tmp_path):
    write(tmp_path / "marking.toml", examples("docs/marking.md", "toml")[0])
    assert read_amendments(tmp_path).part["1c"].full_marks


def test_the_python_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "exam.toml", HEAD + SCREENING)
    exec(examples("docs/python.md", "python")[0], {})
    assert "003 correct" in capsys.readouterr().out


@pytest.mark.parametrize("name", mlexam.__all__)
def test_every_public_name_is_there_and_documented(name):
    assert callable(getattr(mlexam, name))
    assert f"`{name}" in (ROOT / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    path = ROOT / page
    prose = re.sub(r"(`+).*?\1", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_midterms_answers_belong_to_its_papers(tmp_path):
    example = ROOT / "examples/midterm"
    mlexam.generate(example / "midterm.toml", tmp_path, roster=example / "roster.csv", order_by=["seat"], pdf=False)
    marks = mlexam.grade(tmp_path, example / "answers.csv", reports=False)
    statuses = [part.status for student in marks.students for part in student.parts.values()]
    assert len(marks.students) == 6
    assert statuses.count("correct") > 0.4 * len(statuses)
    assert {"follow_through", "wrong", "review"} <= set(statuses)
    assert not [notice for notice in marks.notices if "another exam" in notice]
