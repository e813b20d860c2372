"""Scripts with known statuses, marked through the real parser."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from mlexam.core.accuracy import Precision
from mlexam.core.dealer import Dealer
from mlexam.core.parts import Demands, Tolerance
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.simulation import keys_of
from mlexam.templates.catalogue import find_template

SCRIPTS = {
    f"{path.parent.name}-{path.stem}-{number}": (case, student)
    for path in sorted((Path(__file__).parents[1] / "data" / "marking").rglob("*.json"))
    for case in [json.loads(path.read_text(encoding="utf-8"))]
    for number, student in enumerate(case["students"], 1)
}


def demands(case):
    settings = case["settings"]
    precision = Precision(settings.get("significant", settings.get("decimals", 3)), "significant" in settings)
    limits = {name: Fraction(str(limit)) for name, limit in settings.get("tolerance", {}).items()}
    tolerance = Tolerance(limits.get("abs"), limits.get("rel"))
    own = {part: Precision(each["significant"], True) for part, each in settings.get("part", {}).items()}
    return Demands(tuple(case["parts"]), precisions={"*": precision, **own}, tolerances={"*": tolerance})


@pytest.mark.parametrize("name", SCRIPTS)
def test_statuses(name):
    case, student = SCRIPTS[name]
    dealer = Dealer(find_template(case["template"]), demands=demands(case), given=case["given"])
    typed = dict(zip(case["parts"], student["typed"], strict=True))
    verdicts = mark_question(dealer.parts, keys_of(dealer.sample, dealer.parts), typed, lambda: dealer.sample)
    for (part, verdict), allowed in zip(verdicts.items(), student["status"], strict=True):
        got = {verdict.status.value, f"{verdict.status}+mistake" if verdict.mistake else None}
        assert got & set(allowed.split("|")), (student["why"], part, verdict)
