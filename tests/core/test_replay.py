"""The step graph, worked through with other values, rules and rounding."""

import pytest

from mlexam.authoring import Each, Given, Number, Nums, Template, exact, total
from mlexam.core.accuracy import Precision
from mlexam.core.parts import Demands
from mlexam.core.problem import REMEMBERED_RESULTS, Problem
from mlexam.core.replay import Replay
from mlexam.errors import MlexamError, TemplateError


class Sample(Given):
    x: Nums


thirds = Template("thirds", "Thirds", given=Sample, text="Divide.")


@thirds.index
def i(x):
    return range(1, len(x) + 1)


@thirds.part("A third", Number(), id="third.{i}")
def third(x, i):
    return x[i - 1] / 3


@third.mistake("halving", when=lambda i: i > 1)
def halved(x, i):
    return x[i - 1] / 2


@thirds.part("The sum", Number())
def added(third: Each):
    return total(third.values())


@thirds.part("The first third if the sum is small, else the last", Number())
def picked(added, third: Each):
    return third[1] if added < 5 else third[2]


@pytest.fixture
def problem():
    return Problem(thirds, Sample(x=(1, 4)))


def value(problem, part, carried=None, **how):
    own = {problem.nodes[id]: exact(number) for id, number in (carried or {}).items()}
    return Replay(problem, own, **how).work_out(problem.nodes[part])[0]


def test_a_part_needs_only_what_it_read(problem):
    parts = Demands(("third.*", "added")).parts(problem)
    assert {part.id: part.needs for part in parts} == {"third.1": (), "third.2": (), "added": ("third.1", "third.2")}
    assert [node.id for node in problem.inputs(problem.nodes["picked"])] == ["added", "third.1"]


def test_ways_through_one_problem_do_not_disturb_each_other(problem):
    for carried in range(2 * REMEMBERED_RESULTS):
        assert value(problem, "added", {"third.1": carried}) == carried + exact("4/3")
        assert value(problem, "picked", {"third.2": carried}) == (exact("1/3") if carried < 5 else carried)
        assert value(problem, "added", mistakes=problem.template.mistakes.values()) == exact("7/3")
        assert value(problem, "added", rounding=Precision(2)) == exact("1.66")
        assert value(problem, "added") == exact("5/3")


def test_an_unknown_part_gets_a_suggestion(problem):
    with pytest.raises(MlexamError, match="added"):
        problem.select(["addde"])


def test_a_wrong_argument_fails_at_declaration_with_a_suggestion():
    with pytest.raises(TemplateError, match=r"addde.*added"):

        @thirds.part("Double", Number())
        def double(addde):
            return 2 * addde
