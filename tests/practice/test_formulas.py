"""The page reads fewer formulas than the grader, but never judges one otherwise."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path

from mlexam.core.dealer import Dealer
from mlexam.core.words import ENGLISH
from mlexam.practice.drills import Variants
from mlexam.templates.own import template_from_definition

HERE = Path(__file__).parent
CASES = json.loads((HERE.parent / "data" / "typed-formulas.json").read_text(encoding="utf-8"))


def told(opened, steps, attempts):
    """The status and the mistake for each attempt, which is a step's position and a text."""
    steps = [{"name": f"s{at}", "kind": "formula", "prompt": "F", **step} for at, step in enumerate(steps)]
    dealer = Dealer(template_from_definition({"text": "Formulas", "steps": steps}))
    page = opened([next(Variants.of("own", dealer, ENGLISH).exercises("1", set()))])
    answering = (HERE / "answering.js").read_text(encoding="utf-8")
    return page.evaluate(answering, [[0, at, [typed]] for at, typed in attempts])


def test_typed_formulas(opened):
    groups = [list(cases) for _, cases in groupby(CASES, key=lambda case: case["key"])]
    steps = [{"formula": cases[0]["key"], "symbols": cases[0]["variables"]} for cases in groups]
    found = told(opened, steps, [(at, case["typed"]) for at, cases in enumerate(groups) for case in cases])
    judged = [(case, status) for case, (status, _) in zip(CASES, found, strict=True) if status in ("correct", "wrong")]
    assert [case["typed"] for case, status in judged if status not in case["outcome"]] == []
    assert min(Counter(status for _, status in judged).values()) >= 15


def test_an_equation_with_rounded_numbers_and_a_mistake(opened):
    step = {"formula": "y = 1/3*x + 2", "symbols": {"x": [-3, 3], "y": [-3, 3]}, "exact": False}
    typed = ["x - 3y + 6 = 0", "y = 0.333x + 2", "y = 2x + 1/3", "0 = 0", "y = 0.3333x + 2"]
    found = told(opened, [step | {"mistakes": {"swapping": "y = 2*x + 1/3"}}], [(0, text) for text in typed])
    assert found[:4] == [["correct", None], ["correct", None], ["wrong", "swapping"], ["wrong", None]]
    assert found[4][0] not in ("correct", "wrong")
