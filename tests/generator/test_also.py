"""Closing parts, which the setting `also` adds to a family."""

import numpy as np
import pytest

from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.wording.writer import prompt_and_below
from mlexam.errors import MlexamError
from mlexam.generator.changes import question_changes
from mlexam.generator.exam_file import read_exam_file
from mlexam.generator.plan import plan_exam
from mlexam.grader.simulation import marked
from mlexam.render import blocks_text
from mlexam.templates.regression.least_squares import Points, line
from tests.support import write

LINE = '[[question]]\ntemplate = "least-squares"\n'
OPEN = '[[question]]\nkind = "true-false"\ntext = "Is it?"\nanswer = true\n'
MEANING = 'also = ["meaning"]\n'


def planned(folder, text):
    return plan_exam(read_exam_file(write(folder / "exam.toml", text)), "1")


def closing(folder, text):
    return [question.frozen.parts[-1].id for question in planned(folder, text).questions]


def options(problem):
    """The letter of each option, by its last word."""
    rows = blocks_text(prompt_and_below(problem, "meaning")[1]).splitlines()
    return {row.split()[-1].rstrip("."): row.split()[0].rstrip(".") for row in rows}


def test_the_top_of_the_file_is_for_every_family_that_has_the_part(tmp_path):
    assert closing(tmp_path, f"{MEANING}{LINE}{OPEN}{LINE}also = []\n") == ["meaning", "answer", "prediction"]


def test_patterns_never_match_it(tmp_path):
    assert closing(tmp_path, f'{LINE}parts = ["*"]\n{LINE}parts = ["m*"]\n') == ["r_squared", "mean_y"]


@pytest.mark.parametrize(
    ("text", "message"),
    [(f'also = ["meening"]\n{LINE}', "line 1: .*'meaning'"), (OPEN + MEANING, "line 5, question 1: .* no meaning")],
)
def test_a_part_that_cannot_be_added_is_refused(tmp_path, text, message):
    with pytest.raises(MlexamError, match=message):
        planned(tmp_path, text)


def test_only_another_also_is_a_change(tmp_path):
    question = f'{LINE}parts = ["slope"]\n'
    plan = planned(tmp_path, MEANING + question)
    assert list(question_changes(plan.frozen(), plan.file)) == []
    assert "also" in next(question_changes(plan.frozen(), planned(tmp_path, question).file))


def test_the_key_is_what_a_second_fit_shows_under_any_letter():
    dealer, letters = Dealer(line, demands=Demands(also=("meaning",))), set()
    for problem in map(dealer.deal, range(40)):
        x, y = np.array(problem.given.x, float), np.array(problem.given.y, float)
        change = round(np.polyfit(x[:-1], y[:-1], 1)[0] - np.polyfit(x, y, 1)[0], 9)
        right = "increases" if change > 0 else "decreases" if change else "same"
        assert problem.key(problem.nodes["meaning"]) == options(problem)[right]
        letters.add(options(problem)["increases"])
    assert letters == set("ABC")


def test_the_choice_follows_through_from_the_students_own_line():
    problem = Problem(line, Points(x=(1, 2, 3, 6), y=(2, 6, 7, 13)))
    parts, letter = Demands(("slope", "intercept"), also=("meaning",)).parts(problem), options(problem)
    # Stored keys rest on this order.
    assert letter == {"same": "A", "decreases": "B", "increases": "C"}

    def status(slope, intercept, option):
        return marked(problem, parts, {"slope": slope, "intercept": intercept, "meaning": letter[option]})[
            "meaning"
        ].status

    assert status("2.071", "0.786", "increases") == "correct"
    assert status("2.071", "0.786", "decreases") == "wrong"
    assert status("1.5", "2.5", "decreases") == "follow_through"
