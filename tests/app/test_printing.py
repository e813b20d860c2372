import io
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from mlexam import generate, grade
from mlexam.app import jobs
from mlexam.frozen.store import load_exam
from tests.support import HEAD, SCREENING, digests, read_grid, write

PRINT, COLLECT, RETURN = (f"exams/quiz/{stage}" for stage in ("print", "collect", "return"))
CLASS = "id,name,email,room\n01,Ada,ada@example.org,B\n02,<b>Ben</b>,ben@example.org,A\n"


@pytest.fixture(autouse=True)
def jobs_in_this_process(monkeypatch):
    def start(self, exam, job):
        self.last[exam] = job
        jobs._work(job.task, SimpleNamespace(send=vars(job).update))
        job.running = False

    monkeypatch.setattr(jobs.Jobs, "start", start)


@pytest.fixture
def quiz(tmp_path):
    """Made at the command line, with options that the app was never told."""
    exam, roster = write(tmp_path / "quiz.toml", HEAD + SCREENING), write(tmp_path / "class.csv", CLASS)
    generate(exam, tmp_path / "quiz", roster=roster, order_by=["room"], names=False, large_print=["01"], pdf=False)
    return tmp_path / "quiz"


def upload(text, name):
    return io.BytesIO(text.encode()), name


def test_a_late_student_and_a_spare_leave_the_other_papers_alone(quiz, open_page):
    before = load_exam(quiz).papers
    page = open_page(PRINT, {"late_id": "03", "late_name": "Cy", "late_large": "on", "spares": "1"})
    assert page.text("#job") == "The papers and solutions are ready."
    papers = {paper.id: paper for paper in load_exam(quiz).papers}
    kept = {"id", "name", "aliases", "details", "variant", "large_print"}
    assert [papers[old.id].model_dump(include=kept) for old in before] == [
        old.model_dump(include=kept) for old in before
    ]
    assert papers["03"].large_print and papers["spare-1"].spare
    assert "<b>Ben</b>" in page.text("#papers")
    assert "has a paper already" in open_page(PRINT, {"late_id": "03", "late_name": ""}).text("#refusal")


def test_a_change_to_printed_papers_is_asked_about_first(quiz, tmp_path, open_page):
    write(tmp_path / "quiz.toml", HEAD.replace("Quiz", "Test") + SCREENING)
    before = digests(quiz)
    assert "the setting 'title'" in open_page(PRINT).text("form.notice")
    asked = open_page(PRINT, {})
    assert "would change papers" in asked.text("#job")

    write(tmp_path / "quiz.toml", HEAD + SCREENING.replace("8", "9"))
    asked = asked.send(form="#job form", do="change")
    assert "points" in asked.text("#job")
    assert digests(quiz) == before

    asked.send(form="#job form", do="change")
    assert (load_exam(quiz).max_points, load_exam(quiz / "replaced/1").max_points) == (9, 8)


def test_a_class_list_is_shown_as_it_was_read(tmp_path, open_page):
    write(tmp_path / "quiz.toml", HEAD + SCREENING)
    page = open_page("exams/quiz/class-list", {"file": upload(CLASS, "class.csv")})
    assert "2 students, ids from 'id'" in page.text("main")
    assert "ada@example.org" in open_page(f"{PRINT}?list=class.csv&id_column=email").text("table")
    assert "'mail'" in open_page(f"{PRINT}?list=class.csv&id_column=mail").text(".notice.bad")


def test_answers_are_added_and_the_gradebook_is_filled(quiz, client, open_page):
    page = open_page(COLLECT, {"files": upload("student,1a,1b\n01,0.85,0.8\n", "answers.csv")})
    assert page.text("#missing tbody") == "02 <b>Ben</b>"
    assert "No script of this exam" in open_page(COLLECT, {"files": upload("torn", "scan.pdf")}).text("#job")
    page = open_page(COLLECT, {"files": upload("student,1a\n02,0.85\n", "answers.csv")})
    assert "Nobody is missing" in page.text("main")

    export = upload("ID number,Email address,Assignment: Quiz (Real)\n01,ada@example.org,-\n", "grades.csv")
    page = open_page(RETURN, {"feedback": "html", "gradebook": export})
    assert [row["points"] for row in read_grid(quiz / "results/marks.csv").values()] == ["2", "4"]
    assert client.get(page.soup.find("a", string="Filled gradebook")["href"]).text.split()[-1].endswith(",4")
    archive = client.get(page.soup.find("a", string="Download all")["href"])
    assert ZipFile(io.BytesIO(archive.data)).namelist() == ["01.html", "02.html"]

    write(quiz / "marking.toml", "[part.1c]\nfull_marks = true")
    page = open_page(RETURN)
    assert "Marking has gone on" in page.text("main") and "Download all" not in page.text("main")


def test_scans_are_read_and_marked(tmp_path, open_page):
    exam, roster = write(tmp_path / "quiz.toml", HEAD + SCREENING), write(tmp_path / "class.csv", CLASS)
    generate(exam, tmp_path / "quiz", roster=roster, solutions=False)
    page = open_page(COLLECT, {"files": (io.BytesIO((tmp_path / "quiz/papers/02.pdf").read_bytes()), "Scan.PDF")})
    assert "No answer is written" in page.text("#job")
    assert page.text("#missing tbody") == "01 Ada"


def test_totals_follow_the_address(quiz, tmp_path, open_page):
    grade(quiz, write(tmp_path / "answers.csv", "student,1a\n01,0.85\n"), reports=False)
    page = open_page("totals?weight.quiz=40&boundaries=Pass+25%0AFail%3D0")
    assert page.text("#students tbody") == "01 Ada 2 10 / 40 25 Pass marked 02 <b>Ben</b> absent 0 / 40 0 absent"
    assert "01,Ada,marked,10,40" in open_page("totals?weight.quiz=40&download=csv").response.text
    assert "should be a number" in open_page("totals?weight.quiz=much").text(".notice.bad")


def test_only_files_of_the_course_are_served(quiz, tmp_path, tmp_path_factory, client):
    (quiz / "link.csv").symlink_to(write(tmp_path_factory.mktemp("elsewhere") / "private.csv", "private"))
    files = "/token/exams/quiz/files"
    assert client.get(f"{files}/key.csv").status_code == 200
    assert [client.get(f"{files}/{name}").status_code for name in ("link.csv", "../quiz.toml")] == [409, 404]
    assert client.get("/other/exams/quiz/files/key.csv").status_code == 403
