import re
import tomllib

import pypdfium2
import pytest

import mlexam
from mlexam.core.dealer import Dealer
from mlexam.core.wording.writer import statement
from mlexam.core.words import OwnText
from mlexam.render import blocks_text
from mlexam.templates.catalogue import find_template
from tests.own.lecturing import SatExam, example, planned
from tests.support import run

GERMAN = example("languages.md", "[words]")


def printed(plan):
    question = plan.questions[0]
    return blocks_text(question.presentation.question(question.dealer.sample).statement)


def test_an_exam_in_german_is_printed_and_marked_in_german(tmp_path):
    sat = SatExam.of(tmp_path, GERMAN, head="seed = 830174655209113\n")
    paper, key = sat.source("papers"), sat.keys["001"]
    for words in ("Aufgabe 1: Ausgleichsgerade", "Die Steigung", "eine Zahl, auf 3 Nachkommastellen", "falsch"):
        assert words in paper
    assert re.fullmatch(r"-?\d+,\d{3}", key["1a"])
    assert key["2a"] == "wahr"
    assert sat.mark(key | {"2a": "W"}).points == 3
    assert sat.mark({"2a": "falsch"}).parts["2a"].status == "wrong"


def test_with_every_word_replaced_no_english_is_left(tmp_path):
    words = tomllib.loads(run("templates", "--words").stdout)["words"]
    table = "".join(f'{key} = "w{number}"\n' for number, key in enumerate(words))
    questions = example("own-questions.md", 'kind = "single"') + example("own-questions.md", 'kind = "numeric"')
    sat = SatExam.of(tmp_path, f"duration = 60\n[words]\n{table}{questions}", pdf=True)
    for kind in ("papers", "solutions"):
        pages = pypdfium2.PdfDocument((sat.folder / kind / "001.pdf").read_bytes())
        text = " ".join(page.get_textpage().get_text_range() for page in pages)
        assert set(re.findall("[A-Za-z]{3,}", text)) - set(re.findall("[A-Za-z]+", questions)) == {"Quiz"}


def test_the_decimal_comma_reaches_mathematics_in_options(tmp_path):
    text = printed(planned(tmp_path, 'decimal_mark = ","\n[[question]]\nbank = "scatter-patterns"'))
    assert "0,95" in text
    assert "0.95" not in text


def test_a_reworded_bank_question_keeps_its_options(tmp_path):
    text = printed(planned(tmp_path, '[[question]]\nbank = "knn-small-k"\ntext = "Was passiert?"'))
    assert text.startswith("Was passiert?")
    assert "Bias and variance both rise" in text


@pytest.mark.parametrize("family", mlexam.template_ids())
def test_own_wording_can_print_all_the_data_of_every_family(family):
    dealer = Dealer(find_template(family))

    def numbers(problem, wording=""):
        return set(re.findall(r"\d+(?:\.\d+)?", blocks_text(statement(problem, wording=wording))))

    problem = dealer.deal("one")
    varying = numbers(problem) - numbers(dealer.deal("two"))
    for name in ("displays", *dealer.template.given.model_fields):
        try:
            varying -= numbers(problem, OwnText(f"<< {name} >>"))
        except mlexam.MlexamError as error:
            assert name != "displays", error
    assert not varying


def test_jinja_in_own_wording_stays_text(tmp_path):
    text = printed(planned(tmp_path, "[[question]]\ntemplate = 'id3'\ntext = '<< 6 + 1 >> <% if x %> << displays >>'"))
    assert text.startswith("<< 6 + 1 >> <% if x %>")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[question]]\ntemplate = "id3"\ntext = "Baum"', "prints none of the student's data"),
        ('[[question]]\ntemplate = "id3"\ntext = "<< examples >>"', "cannot print << examples >>"),
        ('[[question]]\ntemplate = "id3"\ntext = "<< row >>"', "Did you mean 'rows'"),
        ('[[question]]\ntemplate = "least-squares"\ntext = "<< slope >>"', "is a key"),
        ('words.qestion = "x"\n[[question]]\ntemplate = "id3"', "Did you mean 'question'"),
        ('words.question = "Aufgabe {nummer}"\n[[question]]\ntemplate = "id3"', "no field {nummer}"),
    ],
)
def test_wording_that_would_spoil_the_paper_is_refused(tmp_path, text, message):
    with pytest.raises(mlexam.MlexamError, match=rf"exam.toml, line \d+.*{message}"):
        planned(tmp_path, text)
