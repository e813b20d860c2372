import json
from pathlib import Path

import pytest

from mlexam import generate
from mlexam.errors import MlexamError
from mlexam.frozen.store import load_exam
from mlexam.practice.output import practice_set
from mlexam.practice.selection import select
from mlexam.templates.theory import Bank
from tests.support import HEAD, SCREENING, questions, write

CASES = Path(__file__).parents[1] / "data" / "cases"
FEW_VARIANTS = """
[[question]]
kind = "numeric"
text = "Double << n >>."
variables = { n = { from = 1, to = 12 } }
steps = [{ name = "twice", formula = "2 * n", prompt = "The double" }]
"""
THEORY = '\n[[question]]\ntopic = "trees"\ncount = 3\n'
WRITTEN = '\n[[question]]\nkind = "true-false"\ntext = "The secret claim."\nanswer = true\n'


def test_a_mock_asks_the_exams_parts_with_its_precision_and_wording(tmp_path):
    settings = 'parts = ["f1", "recall"]\ndecimals = 2\ntitle = "Screening"\n'
    syllabus = select([write(tmp_path / "exam.toml", HEAD + questions("confusion-matrix") + settings)])
    (exercise,) = syllabus.exercises("1", 1)
    assert (syllabus.front.title, exercise.topic) == ("Practice: Quiz", "Screening")
    assert [(s.part.id, s.part.accuracy.precision.digits) for s in exercise.stages] == [("recall", 2), ("f1", 2)]
    assert "no papers were found" in syllabus.notices[0]


@pytest.mark.parametrize("name", ["exam.toml", "out", "out/exam.json"])
def test_no_paper_is_repeated_even_when_few_variants_are_left(tmp_path, name):
    generate(write(tmp_path / "exam.toml", HEAD + FEW_VARIANTS), tmp_path / "out", count=8, pdf=False)
    on_papers = {str(instance.given) for (instance,) in load_exam(tmp_path / "out").variants.values()}
    practised = [str(each.problem.given.to_data()) for each in select([str(tmp_path / name)]).exercises("1", 50)]
    assert on_papers.isdisjoint(practised) and len(on_papers) + len(practised) == 12


def test_few_variants_are_not_risked_before_the_papers_exist(tmp_path):
    with pytest.raises(MlexamError, match="so few variants"):
        select([write(tmp_path / "exam.toml", HEAD + FEW_VARIANTS)])


def test_nothing_that_is_the_same_on_every_paper_is_given_away(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + SCREENING + 'text = "The secret data."\n' + WRITTEN)
    made = practice_set(exam, tmp_path / "mock.html", count=3)
    page = made.path.read_text(encoding="utf-8")
    assert made.exercises == 3 and "question 2 is left out" in made.notices[0]
    assert "The secret" not in page and "830174655209113" not in page
    assert {part.id for part in select([exam]).drills[0].dealer.parts} == {"accuracy", "recall", "precision", "f1"}


def test_the_exams_theory_questions_are_neither_asked_nor_singled_out(tmp_path):
    exam = write(tmp_path / "exam.toml", HEAD + THEORY)
    generate(exam, tmp_path / "out", count=1, pdf=False)
    asked = {question.template for question in load_exam(tmp_path / "out").questions}
    everything = {question["id"] for question in Bank.load().on_topic("trees")}

    def practised(*ids):
        return {each.problem.template.id for seed in "123" for each in select(ids).exercises(seed, 50)}

    assert set() < practised(exam) < everything - asked
    assert practised(exam, "trees", min(asked)) == everything - asked


def test_an_exam_with_no_seed_could_ask_anything_on_its_topics(tmp_path):
    with pytest.raises(MlexamError, match="Give the exam a seed"):
        select([write(tmp_path / "exam.toml", THEORY)])


def test_two_questions_of_one_family_stay_apart(tmp_path):
    first, second = select([write(tmp_path / "exam.toml", HEAD + questions(*["confusion-matrix"] * 2))]).drills
    assert second.topic == f"{first.topic} (Question 2)"


def fixed_case(tmp_path, family, name, extra=""):
    given = json.loads((CASES / family / f"{name}.json").read_text(encoding="utf-8"))["given"]
    lines = "".join(f"given.{key} = {json.dumps(value)}\n" for key, value in given.items())
    return select([write(tmp_path / "exam.toml", HEAD + questions(family) + extra + lines)])


def test_fixed_data_passes_on_its_conventions_and_how_many_parts_are_asked(tmp_path):
    syllabus = fixed_case(tmp_path, "id3", "play-tennis-gini", 'parts = ["weighted_gini.Temperature", "root"]\n')
    assert [part.id.split(".")[0] for part in syllabus.drills[0].dealer.parts] == ["weighted_gini", "root"]


def test_fixed_data_of_a_form_that_is_not_drawn_gets_the_usual_parts_and_a_warning(tmp_path):
    syllabus = fixed_case(tmp_path, "confusion-matrix", "jurafsky-martin-email")
    assert "usual parts" in syllabus.notices[0]
    assert syllabus.drills[0].dealer.parts == select(["confusion-matrix"]).drills[0].dealer.parts
