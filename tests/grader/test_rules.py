"""Each marking rule decides some answer, and the documented order is the real one."""

import re
from pathlib import Path
from typing import Annotated

import pytest

from mlexam.authoring import Convention, Given, Mistake, Num, Number, Template, Vector, YesNo
from mlexam.core.accuracy import Accuracy
from mlexam.core.kinds import Drawing, Open, ShortText
from mlexam.core.parts import Demands, Part
from mlexam.core.problem import Problem
from mlexam.grader.marking.evidence import Circumstances
from mlexam.grader.marking.examiner import mark_question
from mlexam.grader.marking.rules import FINAL_RULES, RULES
from mlexam.grader.simulation import keys_of
from mlexam.render.feedback_words import REASON_WORDS


class Trip(Given):
    distance: Num
    time: Annotated[Num, Convention(1, Mistake("no_time", "leaving out the time"))]


trip = Template("trip", "A trip", given=Trip, text="")


@trip.part("Speed", Number())
def speed(distance, time):
    return distance / time


@trip.part("Hours for 1000 km", Number())
def hours(speed):
    return 1000 / speed


@trip.part("Kilometres in 2 and 3 hours", Vector(2))
def reach(speed):
    return 2 * speed, 3 * speed


@trip.part("Hours for 1 km", Number(low=0))
def pace(speed):
    return 1 / speed if speed != 13 else misspelt  # noqa: F821


@trip.part("Kilometres in a day", Number())
def daily(distance, time):
    return 24 * distance / time


@trip.part("The legal speed", Number())
def legal(speed):
    return min(speed, 1)


@trip.part("Kilometres in a night", Number())
def nightly(distance, time):
    return 8 * distance / time


@trip.part("Is it fast?", YesNo())
def fast(distance, time):
    return distance > 5 * time


@trip.part("Is it long?", YesNo())
def long(time):
    return time > 2


daily.route("24 * speed")
hours.possible("hours < 10000")


@speed.mistake("multiplying")
def multiplied(distance, time):
    return distance * time


PROBLEM = Problem(trip, Trip(distance=10, time=7))
PARTS = [*Demands().parts(PROBLEM), Part("why", Open(), Accuracy()), Part("word", ShortText(), Accuracy())]
PARTS.append(Part("sketch", Drawing(), Accuracy()))
KEYS = keys_of(PROBLEM, PARTS[:-3]) | {"sketch": "A line.", "why": "Because.", "word": ("velocity",)}

# The rule that decides the last answer: the status, the answers and the circumstances.
CASES = {
    "not_typed_in": ("review", {"speed": ""}, {"missing": ["speed"]}),
    "doubtful_scan": ("review", {"speed": "!3"}, {"unchecked": ["speed"], "amended": ["speed"]}),
    "follow_through_on_hold": ("review", {"speed": "4", "hours": "250"}, {"on_hold": True}),
    "also_accepted": ("correct", {"speed": "4"}, {"also_accepted": {"speed": [Number().normal(4)]}}),
    "key_in_doubt": ("review", {"speed": "4"}, {"template_trusted": True}),
    "blank": ("blank", {"speed": "-"}, {}),
    "unchecked_scan": ("wrong", {"speed": "!1.429"}, {"unchecked": ["speed"]}),
    "unreadable": ("review", {"speed": "1 or 2"}, {}),
    "key": ("correct", {"speed": "10/7"}, {}),
    "on_paper": ("review", {"sketch": ""}, {}),
    "open_answer": ("review", {"why": "It is far."}, {}),
    "said_to_be_undefined": ("review", {"speed": "undefined"}, {}),
    "nearly_the_key": ("review", {"word": "velocitty"}, {}),
    "faulty_step": ("review", {"speed": "13", "pace": "5"}, {}),
    "impossible": ("wrong", {"speed": "0.05", "hours": "20000"}, {}),
    "further_route": ("follow_through", {"speed": "4", "daily": "96"}, {}),
    "one_number_everywhere": ("wrong", {"speed": "2.857", "reach": "2.857; 2.857"}, {}),
    "value_stays": ("follow_through", {"speed": "0.8", "daily": "34.286", "legal": "0.8"}, {}),
    "repeated_rounding": ("follow_through", {"speed": "1.43", "daily": "34.3"}, {}),
    "shared_error": ("follow_through", {"daily": "-34.286", "nightly": "-11.429"}, {}),
    "unwritten_digits": ("follow_through", {"speed": "1.234", "hours": "810.110"}, {}),
    "only_choices": ("review", {"fast": "yes", "long": "no"}, {}),
    "weak_evidence": ("review", {"daily": "35.286", "nightly": "12.429"}, {}),
    "too_many_errors": ("review", {"speed": "4", "hours": "9", "daily": "96"}, {}),
    "rounded_working": ("correct", {"speed": "1.429", "hours": "699.790"}, {}),
    "follow_through": ("follow_through", {"speed": "4", "hours": "250"}, {}),
    "repeated_mistake": ("follow_through", {"hours": "14.286", "reach": "140; 210"}, {}),
    "after_unchecked_scan": ("review", {"speed": "!4", "hours": "250"}, {"unchecked": ["speed"]}),
    "no_work_left": ("review", {"speed": "0", "reach": "0; 0"}, {}),
    "no_result": ("review", {"speed": "0", "hours": "5"}, {}),
    "working_unknown": ("review", {"speed": "4", "hours": "250"}, {"rekeyed": ["hours"]}),
    "imprecise": ("imprecise", {"speed": "1.4"}, {}),
    "named_mistake": ("wrong", {"speed": "70"}, {}),
    "partly_right": ("partial", {"reach": "2.857; 9"}, {}),
    "possibly_misread": ("review", {"speed": "142.9"}, {}),
    "wrong": ("wrong", {"speed": "4"}, {}),
}


def last_verdict(name):
    _, typed, known = CASES[name]
    problem = None if name == "key_in_doubt" else PROBLEM
    return mark_question(PARTS, KEYS, typed, lambda: problem, ".", Circumstances(**known))[list(typed)[-1]]


# Options have tests of their own.
@pytest.mark.parametrize("name", [rule.__name__ for rule in RULES + FINAL_RULES if rule.__name__ != "ticked_option"])
def test_each_rule_decides_an_answer_and_its_reason_has_words(name):
    verdict = last_verdict(name)
    assert (verdict.rule, verdict.status) == (name, CASES[name][0])
    assert verdict.reason.id in REASON_WORDS


def test_later_parts_carry_on_from_an_answer_that_is_on_hold():
    typed = {"hours": "14.286", "reach": "140; 210"}
    verdicts = mark_question(PARTS, KEYS, typed, lambda: PROBLEM, ".", Circumstances(on_hold=True))
    assert (verdicts["reach"].rule, verdicts["reach"].mistake.id) == ("follow_through_on_hold", "multiplied")


def test_the_manual_lists_the_rules_in_order():
    page = (Path(__file__).parents[2] / "docs" / "marking.md").read_text(encoding="utf-8")
    section = page.partition("## The rules")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `(\w+)`", section, re.MULTILINE) == [rule.__name__ for rule in RULES + FINAL_RULES]
