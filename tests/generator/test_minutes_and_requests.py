"""What every family gets without asking: minutes, whole numbers, like points, and a tidy solution."""

import json
from fractions import Fraction

import pytest

from mlexam import generate
from mlexam.authoring import Given, Num, Number, Template
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import check_wording, statement
from mlexam.core.words import ENGLISH
from mlexam.errors import TemplateError
from mlexam.generator.minutes import duration_minutes, part_minutes
from mlexam.generator.points import share_points
from mlexam.render import blocks_text
from mlexam.render.problems import Presentation


class Side(Given):
    side: Num


def square():
    family = Template("square", "Square", Side, "The side is << side >>.")
    family.passage("area", "Give areas in square metres.", about=["area"])
    family.formula("perimeter = 4 * side", "The perimeter")
    family.formula("area = side^2", "The area", minutes=7)
    family.formula("cost = area / 2", "The cost")
    family.formula("diagonal = sqrt(2 * area)", "The diagonal")
    family.formula("twice = diagonal + 1", "One more")
    family.formula("fence = 1000 * diagonal", "In millimetres")
    family.draw(lambda rng: Side(side=rng.integer(2, 60)))
    return family


def solution(*parts):
    problem = Problem(square(), Side(side=3))
    return [blocks_text(step.blocks) for step in worked_solution(problem, Demands(parts).parts(problem))]


@pytest.mark.parametrize(("asked", "printed"), [("perimeter", False), ("area", True), ("cost", True)])
def test_a_convention_is_printed_only_for_parts_that_need_it(asked, printed):
    assert ("square metres" in blocks_text(statement(Problem(square(), Side(side=3)), asked=[asked]))) == printed


def test_a_passage_about_no_step_is_refused():
    family = square()
    family.passage("other", "Text.", about=["aera"])
    with pytest.raises(TemplateError, match="area"):
        check_wording(family)


def test_numbers_that_are_always_whole_are_asked_so_but_marked_as_before():
    dealer = Dealer(square())
    perimeter, _, cost, *_ = dealer.parts
    assert (perimeter.request(ENGLISH), cost.request(ENGLISH)) == ("a whole number", "a number, to 3 decimal places")
    assert perimeter.kind.write(Number().normal(24), perimeter.accuracy.precision) == "24"
    assert not perimeter.accuracy.accepts(Fraction(23), Fraction(24))
    assert "decimal" in Dealer(square(), given={"side": 3}).parts[0].request(ENGLISH)


@pytest.mark.parametrize("total", [1, 5, 7, 8, 10, 13])
def test_like_parts_get_like_points(total):
    sorts = dict(zip("abcdefgh", [0, 0, 0, 0, 0, 2, 3, 3], strict=True))
    points = share_points(dict.fromkeys(sorts, Fraction(1)), {}, Fraction(total), sorts)
    assert sum(points.values()) == total
    assert len({(sorts[part], points[part]) for part in sorts}) == 3
    assert all((100 * each).denominator == 1 for each in points.values())


def test_a_result_comes_back_with_more_digits_only_where_they_matter():
    assert "4.243 + 1" in solution("diagonal", "twice")[-1]
    assert "more digits" in solution("diagonal", "fence")[-1]


def test_a_template_may_state_its_minutes():
    dealer = Dealer(square())
    minutes = part_minutes(dealer.sample, dealer.parts, Presentation(1, dealer.parts).solved(dealer.sample))
    assert minutes[1] == 7
    assert 0.5 < minutes[0] < 1


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("90", 90), ("90 minutes", 90), ("1.5 hours", 90), ("1 h 30", 90), ("2 hours and 5 min", 125), ("3 days", None)],
)
def test_durations_are_read(text, minutes):
    assert duration_minutes(text) == minutes


@pytest.mark.parametrize(("duration", "warned"), [(3, True), (30, False)])
def test_generate_warns_of_a_paper_that_is_too_long(tmp_path, duration, warned):
    (tmp_path / "exam.toml").write_text(f'title = "T"\nduration = {duration}\n[[question]]\ntemplate = "least-squares"')
    made = generate(tmp_path / "exam.toml", tmp_path / "out", count=1, pdf=False)
    [question] = json.loads((tmp_path / "out" / "exam.json").read_text())["questions"]
    assert len(question["minutes"]) == len(question["parts"])
    assert any("minutes by hand" in notice for notice in made.notices) == warned
