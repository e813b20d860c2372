"""A sound template passes every check, and each check fails on a template with that one fault."""

import itertools
import re
from dataclasses import dataclass
from typing import Annotated

import pytest

from mlexam.authoring import Choice, Convention, Count, Given, Mistake, Num, Number, Template, exact, require
from mlexam.checks.suite import CHECKS, check
from tests.support import run, write


class Trip(Given):
    distance: Num
    time: Num


def trip(rng):
    return Trip(distance=rng.integer(101, 999), time=rng.choice([3, 7, 9, 11, 13]))


def template(draw=trip, kind=None, text="Go << distance >> km.", work=r"\frac{<< distance >>}{<< time >>}", then=None):
    built = Template("trip", "A trip", given=Trip, text=text)
    built.draw(draw)

    @built.part("The speed", kind or Number(), formula="v", work=work)
    def speed(distance, time):
        return distance / time

    @speed.mistake("multiplying")
    def multiplied(distance, time):
        return distance * time

    @built.part("The distance in 17 hours", Number(), formula="s")
    def further(speed):
        return then(speed) if then else 17 * speed

    return built


def with_choice(rule):
    built = template()
    rule.__name__ = "verdict"
    built.part("Fast or slow?", Choice(("fast", "slow")))(rule)
    return built


def one_meaning():
    built = template()

    @built.meaning("Is that fast?", {"fast": "It is.", "slow": "It is not."})
    def verdict(speed):
        return "fast" if speed > 1 else "slow"

    return built


def unseeded():
    counter = itertools.count(101)
    return template(draw=lambda rng: Trip(distance=next(counter), time=7))


def constant_parts():
    built = template()

    @built.part("Minutes in an hour", Number(), points=5)
    def minutes():
        return exact(60)

    return built


def always_one():
    built = template()

    @built.part("The share of the trip", Number(), points=2)
    def share(distance):
        return distance / distance

    return built


def mistake_of_zero():
    built = template()

    @built.steps["speed"].mistake("standing still")
    def still(distance):
        return 0 * distance

    return built


def only_the_true_speed(speed):
    require(speed.q <= 13, "the speed is not the true one")
    return 17 * speed


@dataclass(frozen=True)
class Lossy(Number):
    def load(self, stored):
        return super().load(stored) + 1


@dataclass(frozen=True)
class Miswritten(Number):
    def write(self, value, *rest):
        return super().write(-value, *rest)


@dataclass(frozen=True)
class Dashed(Number):
    def write(self, value, *rest):
        return "-"


def wrong_route():
    built = template()
    built.steps["further"].route("16 * speed")
    return built


class Coin(Given):
    side: Annotated[Num, Convention(lambda side: 3 - side, Mistake("turned", "turning the coin"))]


def few_values():
    built = Template("coin", "A coin", given=Coin, text="Toss.")
    built.draw(lambda rng: Coin(side=rng.integer(1, 2)))
    for name in "abcd":
        built.formula(f"{name} = side", "The side", Count(1, 2))
    return built


def misspelt(speed):
    return 17 * speed if speed.q in (1, 3, 7, 9, 11, 13) and 7 < speed < 334 else sped  # noqa: F821


def always_the_least():
    built = Template("least", "Least", given=Trip, text="Go.")
    built.draw(trip)
    built.formula("rest = 0 * distance", "The rest", Number(low=0))
    return built


BROKEN = {
    "options give nothing away": always_the_least,
    "ranges and routes hold": wrong_route,
    "kindness does not leak": few_values,
    "draws repeat": unseeded,
    "JSON round-trips": lambda: template(kind=Lossy()),
    "variants differ": lambda: template(draw=lambda rng: Trip(distance=rng.integer(101, 105), time=7)),
    "neighbours differ": constant_parts,
    "choices are balanced": lambda: with_choice(lambda speed: "fast" if speed > 1 else "slow"),
    "the meaning varies": one_meaning,
    "the key earns full marks": lambda: template(kind=Miswritten()),
    "rounding earns full marks": lambda: with_choice(lambda speed: "fast" if speed.q in (3, 7, 9) else "slow"),
    "one slip costs one part": lambda: template(then=only_the_true_speed),
    "mistakes are diagnosed": mistake_of_zero,
    "blanks earn nothing": lambda: template(kind=Dashed()),
    "lazy scripts earn little": always_one,
    "no input crashes": lambda: template(then=misspelt),
    "it renders": lambda: template(text=r"Go $\nosuchcommand$ km."),
    "the arithmetic adds up": lambda: template(work=r"\frac{<< time >>}{<< distance >>}"),
}


def failures(report):
    return {finding.check: finding.remark for finding in report.findings if not finding.passed}


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_can_fail(name, monkeypatch):
    monkeypatch.setattr("mlexam.checks.suite.CHECKS", {name: CHECKS[name]})
    assert failures(check(BROKEN[name](), draws=40, choices=4))[name].endswith((CHECKS[name][1], "`require`."))


def test_a_fault_that_only_wrong_answers_reach_is_reported_with_its_step_and_line():
    remark = failures(check(template(then=misspelt), draws=20))["no input crashes"]
    assert re.search(r"the step 'further' fails with NameError: .* \(test_suite.py, line \d+\)", remark)


def test_the_wording_of_a_closing_part_is_checked():
    built = template()
    built.meaning("Is << speed >> fast?", {"fast": "It is.", "slow": "It is not."})(lambda speed: "fast")
    assert "which is a key" in failures(check(built, draws=3))["it renders"]


def test_a_check_with_nothing_to_test_says_so_and_passes():
    report = check(template(), draws=40)
    assert failures(report) == {}
    assert [each.check for each in report.findings if not each.tested] == ["choices are balanced", "the meaning varies"]
    built = Template("plain", "Plain", given=Trip, text="Go.")
    built.draw(trip)
    built.part("The speed", Number())(lambda distance, time: distance / time)
    untested = {each.check: each.remark for each in check(built, draws=5).findings if not each.tested}
    assert untested["the arithmetic adds up"] == "nothing to test, since the solution prints no sum in numbers"


def test_rejected_draws_are_counted_by_reason():
    built = template()
    built.fair("the trip is long")(lambda distance: distance > 800)
    assert check(built, draws=10).rejections["the trip is long"] > 10


def test_an_impossible_condition_is_named():
    built = template()
    built.fair("the trip is endless")(lambda distance: distance > 1000)
    assert "the trip is endless" in failures(check(built))["it draws"]


def test_the_command_fails_on_a_broken_file(tmp_path):
    path = write(tmp_path / "broken.py", f"from {__name__} import always_one\n\ntemplate = always_one()\n")
    result = run("check", path, "--draws", 20)
    assert result.exit_code == 1
    assert "FAIL lazy scripts earn little" in result.stdout
