from pypdf import PdfReader

from mlexam import preview
from tests.support import HEAD, SCREENING, questions, run, write

ESSAY = """
[[question]]
kind = "open"
text = "Why hold data out?"
model_answer = "To estimate the error on new data."
rubric = [{ points = 2, text = "Names new data." }]
"""


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_one_question_with_its_solution_and_nothing_stored(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + ESSAY + SCREENING)
    assert run("preview", exam, "--question", 2, "--out", tmp_path / "look.pdf").exit_code == 0
    text = text_of(tmp_path / "look.pdf")
    assert "2a" in text and "0.850" in text and "hold data out" not in text
    assert {path.name for path in tmp_path.iterdir()} == {"exam.toml", "look.pdf"}
    assert "questions 1 to 2" in run("preview", exam, "--question", 3, "--out", tmp_path / "look.pdf").stderr


def test_a_preview_replaces_only_a_preview(tmp_path):
    first = text_of(preview("confusion-matrix", tmp_path / "look.pdf").path)
    second = text_of(preview("confusion-matrix", tmp_path / "look.pdf", variant=2).path)
    assert first != second.replace("preview 2", "preview 1")
    notes = write(tmp_path / "notes.pdf", "%PDF my notes")
    assert "--force" in run("preview", "id3", "--out", notes).stderr
    assert notes.read_text() == "%PDF my notes"
    assert "Did you mean 'k-means'" in run("preview", "kmeans", "--out", tmp_path / "look.pdf").stderr


def test_moderation_shows_variants_and_how_they_are_marked(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + questions("confusion-matrix") + "tolerance = { rel = 0.02 }\n" + ESSAY)
    text = text_of(preview(exam, tmp_path / "second.pdf", moderation=True, variants=2).path)
    assert [text.count(f"Variant {number}") for number in (1, 2, 3)] == [1, 1, 0]
    assert all(words in text for words in ("±2%", "evaluation", "Rubric for 2a", "Names new data."))


def test_questions_by_topic_need_a_seed(tmp_path):
    exam = write(tmp_path / "exam.toml", '[[question]]\ntopic = "trees"')
    assert any("no seed" in notice for notice in preview(exam, tmp_path / "look.pdf", moderation=True).notices)
