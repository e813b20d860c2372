import pypdfium2
import pytest

from mlexam import languages
from mlexam.core.dealer import Dealer
from mlexam.core.kinds.widgets import PickOne
from mlexam.core.wording.hints import hints
from mlexam.errors import MlexamError
from mlexam.practice.output import practice_set
from mlexam.practice.selection import select
from mlexam.render import blocks_text, line_text
from mlexam.templates.catalogue import find_template, topics
from mlexam.templates.own import template_from_definition
from mlexam.templates.theory import Bank
from tests.support import run, write


def pdf_text(path):
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)).split())


def test_a_pdf_has_exercises_then_answers_then_worked_solutions(tmp_path):
    result = run("practice", "id3", "k-means", "--count", 5, "--seed", 1, "--out", tmp_path / "set.pdf")
    assert "Wrote 10 exercises" in result.stdout
    front, back = pdf_text(tmp_path / "set.pdf").split("Answers", 1)
    answers, solutions = back.split("Worked solutions", 1)
    for number, exercise in enumerate(select(["id3", "k-means"]).exercises("1", 5), 1):
        assert all(f"Exercise {number}: {exercise.topic}" in section for section in (front, answers, solutions))
        if number % 2:
            gain = line_text(exercise.solved.answers[1])
            assert gain in answers and gain not in front


def test_a_pdf_lists_the_options_of_a_choice(tmp_path):
    practice_set("fit-diagnosis", tmp_path / "set.pdf", count=1, seed=1)
    (exercise,) = select(["fit-diagnosis"]).exercises("1", 1)
    options = next(part.widget.options for part in exercise.solved.question.parts if isinstance(part.widget, PickOne))
    assert " / ".join(options) in pdf_text(tmp_path / "set.pdf").split("Answers")[0]


@pytest.mark.parametrize("name", ["set.pdf", "set.HTML"])
def test_the_seed_that_is_reported_makes_the_same_bytes(tmp_path, name):
    first = practice_set("confusion-matrix", tmp_path / "a" / name, count=2)
    again = practice_set("confusion-matrix", tmp_path / "b" / name, count=2, seed=first.seed)
    fresh = practice_set("confusion-matrix", tmp_path / "c" / name, count=2)
    assert first.path.read_bytes() == again.path.read_bytes() != fresh.path.read_bytes()


@pytest.mark.parametrize("seed", [(), ("--seed", 1)])
def test_a_different_file_is_replaced_only_by_force(tmp_path, seed):
    out = write(tmp_path / "set.html", "mine")
    assert "--force" in run("practice", "confusion-matrix", "--out", out, *seed).stderr
    assert out.read_text() == "mine"
    assert run("practice", "confusion-matrix", "--out", out, "--force", *seed).exit_code == 0
    assert out.read_text(encoding="utf-8").startswith("<!doctype html>")


def chosen(*ids):
    return [drill.topic for drill in select(ids).drills]


def test_a_topic_brings_its_families_and_its_theory_once():
    families = [find_template(name).title for name in topics()["clustering"]]
    assert chosen("Clustering", "k-means") == [*families, "Theory: clustering"]


def test_a_name_that_is_a_family_and_a_theory_topic_means_the_family():
    assert chosen("SVM") == [find_template("svm").title]
    assert chosen("theory:svm") == ["Theory: svm"]
    assert chosen("theory:clustering") == ["Theory: clustering"]


def test_a_theory_question_is_asked_once_and_the_shortfall_is_reported(tmp_path):
    offered = len(Bank.load().on_topic("trees"))
    made = practice_set("trees", tmp_path / "set.html", count=offered + 3)
    assert made.exercises == offered
    assert f"only {offered} different exercises" in made.notices[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "name a family"),
        (("kmeans",), "k-means"),
        (("missing.toml",), "missing.toml"),
        (("id3", "--out", "set.docx"), ".pdf or an .html"),
        (("id3", "--count", 2001, "--out", "set.pdf"), "at most 2000"),
        (("id3", "--count", 0), "--count"),
        (("id3", "--from", "exam"), "give no ID"),
        (("id3", "--format", "pdf"), "goes with --from"),
        ((".",), "holds no exam.json"),
    ],
)
def test_refusals_say_why_and_write_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = run("practice", *arguments)
    assert result.exit_code and message in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_function_refuses_a_count_of_zero(tmp_path):
    with pytest.raises(MlexamError, match="at least 1"):
        practice_set("id3", tmp_path / "set.pdf", count=0)


def test_a_bank_question_is_not_repeated_with_its_options_shuffled():
    name = Bank.load().on_topic("trees", ["single"])[0]["id"]
    assert [exercise.problem.template.id for exercise in select([name]).exercises("1", 5)] == [name]


def test_any_form_of_a_family_is_practised_by_name():
    names = ["naive-bayes:table,laplace=1", "naive-bayes", "attention:causal"]
    smoothed, usual, causal = select(names).exercises("1", 1)
    assert smoothed.problem.given.laplace == 1 and causal.problem.given.causal
    assert smoothed.topic == f"{usual.topic} (table, laplace=1)"
    with pytest.raises(MlexamError, match=r"has no form 'tabel'\. Its forms are: probabilities, table"):
        select(["naive-bayes:tabel"])
    with pytest.raises(MlexamError, match="laplace"):
        select(["naive-bayes:table,laplace=much"])


def test_no_hint_prints_the_answer_of_a_step():
    steps = [{"name": "area", "formula": "side^2", "prompt": "Area", "why": "So it is 169."}]
    dealer = Dealer(template_from_definition({"text": "<< side >>", "variables": {"side": 13}, "steps": steps}))
    told = {name: blocks_text(blocks) for name, blocks in hints(dealer.sample, "area").items()}
    assert list(told) == ["formula", "numbers"] and "13" in told["numbers"] and "169" not in str(told)


def test_a_set_in_another_language(tmp_path, monkeypatch):
    (title,) = (exercise.topic for exercise in select(["softmax"]).exercises("1", 1))
    entries = [("word:practice_check", "Check", "Vérifier"), ("softmax", title, "Le softmax")]
    catalogue = 'msgid ""\nmsgstr "Language: fr\\n"\n' + "".join(
        f'\nmsgctxt "{context}"\nmsgid "{english}"\nmsgstr "{own}"\n' for context, english, own in entries
    )
    (tmp_path / "fr.po").write_text(catalogue, encoding="utf-8")
    monkeypatch.setitem(languages.SHIPPED, "fr", tmp_path / "fr.po")
    try:
        page = practice_set("softmax", tmp_path / "a.html", count=1, language="fr").path.read_text(encoding="utf-8")
    finally:
        languages.language_of.cache_clear()
    assert all(text in page for text in ('<html lang="fr">', "Vérifier", '"title":"Le softmax"', '"decimalMark":","'))
    with pytest.raises(MlexamError, match="there is no language 'xx'"):
        select(["softmax"], language="xx")
