import re
from collections import Counter

import pytest

from mlexam import MlexamError
from mlexam.core.dealer import Dealer
from mlexam.core.wording.writer import statement
from mlexam.templates.own import template_from_definition
from mlexam.templates.own.definition import plain
from tests.own.lecturing import SatExam, example, planned
from tests.support import write

EVERY_KIND = example("own-questions.md", 'kind = "single"')


@pytest.fixture(scope="module")
def sat(tmp_path_factory):
    return SatExam.of(tmp_path_factory.mktemp("theory"), EVERY_KIND, count=12)


def letters(sat, *texts, student="001"):
    """The letters that the options have on the student's printed paper."""
    paper = sat.source("papers", student)
    return [re.findall(r"\b([A-P])\.", paper[: paper.rindex(text)])[-1] for text in texts]


def test_a_student_who_reads_the_paper_earns_every_automatic_point(sat):
    rows = {
        student: {
            "1a": letters(sat, "A smaller", student=student)[0].lower(),
            "2a": " and ".join(letters(sat, "LDA", "NN", student=student)),
            "3a": "F",
            "4a": "".join(letters(sat, "Regression", "Clustering", "Classification", student=student)),
            "5a": " > ".join(letters(sat, "Split the", "Fit the", "Score the", student=student)),
            "6a": "Over-fitting.",
        }
        for student in sat.keys
    }
    assert {(student.points, student.max_points) for student in sat.grade(rows)} == {(6, 9)}
    assert all(len({row[part] for row in rows.values()}) > 2 for part in ("1a", "2a", "4a", "5a"))


@pytest.mark.parametrize(
    ("part", "chosen", "points"),
    [
        ("2a", ["LDA"], 0.5),
        ("2a", ["LDA", "PCA"], 0),
        ("2a", ["LDA", "NN", "PCA"], 0.5),
        ("4a", ["Regression"] * 3, 0),
        ("4a", ["Regression", "Clustering", "Clustering"], 0.5),
        ("5a", ["Fit the", "Split the", "Score the"], 1 / 3),
        ("5a", ["Score the", "Fit the", "Split the"], 0),
    ],
)
def test_part_credit(sat, part, chosen, points):
    assert sat.mark({part: ", ".join(letters(sat, *chosen))}).points == pytest.approx(points, abs=0.01)


def test_ticking_everything_earns_nothing_even_when_most_options_are_right(tmp_path):
    assert SatExam.of(tmp_path, '[[question]]\nbank = "em-facts"').mark({"1a": "A, B, C, D, E"}).points == 0


def test_a_distractor_is_explained(sat):
    mark = sat.mark({"1a": letters(sat, "More steps")[0]}).parts["1a"]
    assert (mark.status, mark.mistake) == ("wrong", "choosing “More steps” (A diverging run goes on diverging)")


@pytest.mark.parametrize(("typed", "status"), [("overfiting", "review"), ("drift", "wrong"), ("-", "blank")])
def test_short_answers_that_are_not_accepted(sat, typed, status):
    assert sat.mark({"6a": typed, "3a": "false"}).parts["6a"].status == status


def test_an_open_answer_waits_for_a_person_and_then_joins_the_total(tmp_path):
    sat, answers = SatExam.of(tmp_path, EVERY_KIND), {"3a": "false", "7a": "To be fair."}
    waiting = sat.mark(answers)
    assert (waiting.parts["7a"].status, waiting.points, waiting.provisional) == ("review", 1, True)
    write(sat.folder / "overrides.csv", "student,part,points,reading,reason\n001,7a,2,,Half there\n")
    decided = sat.mark(answers)
    assert (decided.points, decided.provisional) == (3, False)


@pytest.mark.parametrize("secret", ["overshoot", "local optimum", "hold classes", "overfitting", "no part in any"])
def test_explanations_are_once_in_the_solution_and_never_on_the_paper(sat, secret):
    assert sat.source("solutions").count(secret) == 1
    assert secret not in sat.source("papers") + (sat.folder / "papers/001.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("setting", ["points = 6", "part.answer.points = 6"])
def test_the_printed_rubric_adds_up_to_the_points_set(tmp_path, setting):
    question = planned(tmp_path, f'[[question]]\nbank = "choosing-k"\n{setting}').questions[0]
    assert question.presentation.solved(question.dealer.sample).steps[0].blocks[-1].labels == ("[1.5]",) * 4
    assert [points for points, _ in question.frozen.parts[0].rubric] == [1.5] * 4


@pytest.mark.parametrize(
    ("definition", "orders"),
    [
        ({"kind": "single", "options": [{"text": "a", "right": True}, "b", "c"]}, 6),
        ({"kind": "ordering", "items": ["a", "b", "c"]}, 5),
        ({"kind": "ordering", "items": ["a", "b"]}, 2),
        ({"kind": "matching", "pairs": [{"left": "x", "right": "a"}, {"left": "y", "right": "b"}]}, 2),
    ],
)
def test_orders_are_evenly_spread(definition, orders):
    dealer = Dealer(template_from_definition(definition | {"text": "?"}))
    counts = Counter(statement(dealer.deal(student)) for student in range(300))
    assert len(counts) == orders
    assert min(counts.values()) > 0.6 * 300 / orders


def test_markup_is_dropped_where_it_cannot_be_typeset():
    assert plain("**Big** $k$, $\\eta$ and \\$5\n\n- one\n- two") == "Big k, $\\eta$ and $5 one two"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('kind = "singel"', "Did you mean 'single'"),
        ('kind = "single"\noptions = ["a", "b"]', "no option is right"),
        ('kind = "single"\noptions = [{text = "a", right = true}, {text = "b", right = true}]', "2 options are right"),
        ('kind = "single"\noptions = [{text = "a", rigth = true}, "b"]', "Did you mean 'right'"),
        ('kind = "single"\noptions = [{text = "a", right = true}, "a"]', "'a' is listed twice"),
        ('kind = "ordering"\nitems = ["a", "$\\theta$"]', "Put LaTeX in single quotes"),
        (f'kind = "ordering"\nitems = {list(range(17))}', "at most 16"),
        ('kind = "matching"\npairs = [{left = "a", right = "x"}, {left = "b", right = "x"}]', "nothing to match"),
        ('kind = "true-false"', "'answer' is missing"),
        ('kind = "true-false"\nanswer = true\nid = [1]', "'id'"),
        ('kind = "true-false"\nanswer = true\nwhy = "<< x >>"', "cannot print << x >>"),
        ("kind = 'true-false'\nanswer = true\nwhy = '$\\fraq{1}{2}$'", "cannot be typeset"),
        ('kind = "open"\nmodel_answer = "a"\nrubric = [{text = "b", points = 0}]', "more than 0"),
    ],
)
def test_a_fault_is_refused_with_its_place(tmp_path, table, message):
    with pytest.raises(MlexamError, match=rf"exam.toml, line \d+, question 1: .*{message}"):
        planned(tmp_path, f'[[question]]\ntext = "?"\n{table}')
