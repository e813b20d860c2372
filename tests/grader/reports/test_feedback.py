import json

import pypdfium2
import pytest
from playwright.sync_api import sync_playwright

from mlexam import MlexamError, generate, grade
from mlexam.grader.reports import feedback_files
from tests.grader.reports.pages import feedback_file, page, words
from tests.support import HEAD, SCREENING, digests, questions, read_grid, write, write_grid

FORMATS = pytest.mark.parametrize("ending", ["html", "pdf"])


def drawn_exam(tmp_path, text):
    roster = write(tmp_path / "class.csv", "id,name\ns101,Ada\ns202,Bo\nML/3,Cy\n")
    return generate(write(tmp_path / "exam.toml", text), tmp_path / "out", roster=roster, pdf=False).folder


@FORMATS
def test_it_gives_the_answer_key_mark_reason_and_working(folder, answers, ending):
    grade(folder, answers, feedback=ending)
    assert sorted(path.name for path in (folder / "results" / "feedback").iterdir()) == [
        f"{student}.{ending}" for student in ("s101", "s202", "s303")
    ]
    text = words(feedback_file(folder, "s202", ending))
    assert "Your total: 6 of 8 points" in text
    assert "0 of 2 Your answer 0.7 Key 0.800 Marking Not right." in text
    assert "2 of 2 Your answer 0.783 Key 0.842 Marking The method is right: 0.783 follows from your own" in text
    assert "The four counts" in text.partition("Worked solution")[2]
    assert "provisional" not in text.lower()


def test_a_provisional_total_says_so_and_shows_no_zero_for_the_waiting_part(folder, answers):
    grade(folder, answers)
    text = words(feedback_file(folder, "s303"))
    assert "Your total: 1 of 8 points · 12.5% PROVISIONAL" in text
    assert "to be checked Your answer 0.8 or 0.9" in text


def test_a_swapped_paper_is_solved_with_its_data_and_its_owner_is_not_named(tmp_path):
    folder = drawn_exam(tmp_path, HEAD + questions("confusion-matrix"))
    keys = read_grid(folder / "key.csv")
    write(folder / "marking.toml", '[papers]\ns101 = "s202"\n')
    grade(folder, write_grid(tmp_path / "a.csv", {"s101": keys["s202"], "s202": keys["s202"], "ML/3": keys["ML/3"]}))
    first, second, third = (words(feedback_file(folder, name)) for name in ("s101", "s202", "ML=2F3"))
    assert first == second.replace("s202", "s101").replace("· Bo", "· Ada")
    assert first.partition("Worked solution")[2] != third.partition("Worked solution")[2]


@FORMATS
def test_students_text_stays_text(folder, tmp_path, ending):
    typed = ['<script>alert("x")</script>', '#read("exam.json") $x$ \\input', "a\U0010fffdb", "9" * 300 + "x"]
    rows = {"s101": dict(zip(("1a", "1b", "1c", "1d"), typed, strict=True))}
    grade(folder, write_grid(tmp_path / "a.csv", rows), feedback=ending)
    text = words(feedback_file(folder, "s101", ending))
    assert typed[0] in text and typed[1] in text
    assert ("a[U+10FFFD]b" if ending == "pdf" else typed[2]) in text
    assert ending == "pdf" or not page(feedback_file(folder, "s101")).script
    assert typed[3] in text.replace(" ", "")


def test_a_long_essay_runs_on_over_pages(tmp_path):
    question = (
        '[[question]]\nkind = "open"\ntext = "Why?"\nmodel_answer = "Because."\nrubric = [{ text = "A reason" }]\n'
    )
    folder = drawn_exam(tmp_path, HEAD + question)
    essay = " ".join(f"word{number}" for number in range(1000))
    grade(folder, write_grid(tmp_path / "a.csv", {"s101": {"1a": essay}}), feedback="pdf")
    text = words(feedback_file(folder, "s101", "pdf"))
    assert "Page" in text[text.index("word0") : text.index("word999")]


def test_a_corrected_key_is_shown_and_the_old_working_is_flagged(folder, answers):
    write(folder / "marking.toml", 'boundaries = { Pass = 50 }\n[part.1b]\nkey = "0.7"\n')
    grade(folder, answers)
    text = words(feedback_file(folder, "s202"))
    assert "Your answer 0.7 Key 0.700 Marking Correct." in text
    assert "The key of 1b was corrected" in text
    assert "Grade: Pass" in text


def test_no_working_comes_from_a_template_that_is_gone(folder, answers):
    exam = json.loads((folder / "exam.json").read_bytes())
    exam["questions"][0]["template"] = "uninstalled"
    write(folder / "exam.json", json.dumps(exam))
    grade(folder, answers)
    text = words(feedback_file(folder, "s101"))
    assert "Your answer 4/5 Key 0.800" in text and "There is no worked solution" in text
    assert "40" in text.partition("Worked solution")[2]


def test_fixed_words_follow_the_exam_s_language(tmp_path, answers):
    head = 'decimal_mark = ","\nwords = { feedback_total = "Summe: {points} von {max_points}" }\n'
    folder = drawn_exam(tmp_path, HEAD + head + SCREENING.replace("points = 8", "points = 5"))
    grade(folder, answers)
    assert "Summe: 3,75 von 5" in page(feedback_file(folder, "s202")).text


@FORMATS
def test_any_number_of_jobs_gives_the_same_bytes(tmp_path, monkeypatch, ending):
    folder = drawn_exam(tmp_path, HEAD + SCREENING + questions("least-squares"))
    write(folder / "marking.toml", '[part.1b]\nkey = "0.7"\n[question.2]\npoints = 3\n')
    monkeypatch.setattr(feedback_files, "STUDENTS_PER_JOB", 1)
    monkeypatch.setattr(feedback_files, "BATCH_SIZE", 2)
    grade(folder, folder / "key.csv", feedback=ending)
    serial = digests(folder / "results")
    grade(folder, folder / "key.csv", feedback=ending, jobs=2)
    assert digests(folder / "results") == serial


def test_it_opens_with_the_result_and_links_to_each_loss_and_its_worked_step(folder, answers):
    write(folder / "marking.toml", "boundaries = { B = 75, A = 87.5 }")
    grade(folder, answers)
    assert "Your total: 6 of 8 points · 75% · Grade: B Grades: A from 87.5%, B from 75%." in words(
        feedback_file(folder, "s202")
    )
    shown = page(feedback_file(folder, "s202"))
    (loss,) = shown.select("#lost td a")
    part = shown.select_one(loss["href"])
    assert loss.text == "1b\xa0(−2)" and part.h4.text.startswith("✗\xa01b")
    assert shown.select_one("#part-1d h4").text.startswith("✓")
    assert "=0.8" in shown.select_one(part.a["href"]).text
    assert all(shown.select_one(link["href"]) for link in shown.select("a"))


def test_a_regrade_is_explained_with_the_lecturer_s_reason(folder, answers):
    grade(folder, answers)
    write(folder / "marking.toml", '[part.1a]\ndrop = true\nreason = "It was not <taught>."\n[part.1c]\npoints = 1\n')
    grade(folder)
    opening = words(feedback_file(folder, "s202")).partition("Where you lost")[0]
    assert "1a: This part was dropped for everyone. Your lecturer's reason: It was not <taught>." in opening
    assert "1c: The points were changed." in opening
    assert "Your total: 3 of 5 points" in opening and "your total was 6." in opening


def test_the_short_form_has_no_working_and_the_id_on_every_page(tmp_path, chromium):
    folder = drawn_exam(tmp_path, HEAD + SCREENING * 8)
    answers = write(tmp_path / "a.csv", "student,1a\ns101,0.3\n")
    grade(folder, answers, feedback="short")
    typeset = feedback_file(folder, "s101", "pdf").read_bytes()
    grade(folder, answers)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.goto(feedback_file(folder, "s101").as_uri())
        printed = tab.pdf()
    for content in (typeset, printed):
        with pypdfium2.PdfDocument(content) as document:
            pages = ["".join(each.get_textpage().get_text_range().split()) for each in document]
        assert len(pages) > 1 and all("s101" in text and "Workedsolution" not in text for text in pages)
        assert "8d" in pages[-1]


def test_an_unknown_format_is_refused(folder, answers):
    with pytest.raises(MlexamError, match="Did you mean 'pdf'"):
        grade(folder, answers, feedback="PDF")
