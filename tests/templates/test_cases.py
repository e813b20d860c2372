"""Every family gives the values of its worked cases, and refuses the ill-posed ones."""

import json
from pathlib import Path

import pytest

from mlexam.core.parts import Demands
from mlexam.core.problem import Problem
from mlexam.core.wording.solution import worked_solution
from mlexam.core.wording.writer import statement
from mlexam.errors import IllPosed
from mlexam.templates.catalogue import find_template, template_ids

CASES = {
    f"{path.parent.name}/{path.stem}": json.loads(path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parents[1] / "data" / "cases").glob("*/*.json"))
}


def solved(case):
    template = find_template(case["template"])
    problem = Problem(template, template.given.from_data(case["given"]))
    return problem, {node.id: problem.answer_kind(node).plain(problem.key(node)) for node in problem.parts}


def close(expected):
    if isinstance(expected, list):
        return [close(item) for item in expected]
    return expected if isinstance(expected, str | bool) else pytest.approx(expected, rel=1e-8, abs=1e-30)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "expect" in case])
def test_values(name):
    problem, answers = solved(CASES[name])
    expected = CASES[name]["expect"]
    assert {part: answers.get(part) for part in expected} == {part: close(value) for part, value in expected.items()}
    assert statement(problem)
    assert {step.part for step in worked_solution(problem, Demands(("*",)).parts(problem))} >= set(expected)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "refuse" in case])
def test_refusals(name):
    case = CASES[name]
    find_template(case["template"])
    with pytest.raises(IllPosed):
        solved(case)


def test_every_family_has_a_case():
    assert {case["template"] for case in CASES.values()} == set(template_ids())
