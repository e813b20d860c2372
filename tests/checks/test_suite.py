"""A sound template passes every check, and each check fails on a template with that one fault."""

import itertools
from dataclasses import dataclass

import pytest

from mlexam.authoring import UNDEFINED, Choice, Given, Num, Number, Template, exact, require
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


def twin_mistakes():
    built = template()

    @built.steps["speed"].mistake("multiplying the other way round")
    def twin(distance, time):
        return time * distance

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


@dataclass(frozen=True)
class Brittle(Number):
    def compare(self, reading, expected, accuracy):
        assert reading.value is not UNDEFINED
        return super().compare(reading, expected, accuracy)


BROKEN = {
    "draws repeat": unseeded,
    "JSON round-trips": lambda: template(kind=Lossy()),
    "variants differ": lambda: template(draw=lambda rng: Trip(distance=rng.integer(101, 105), time=7)),
    "neighbours differ": constant_parts,
    "choices are balanced": lambda: with_choice(lambda speed: "fast" if speed > 1 else "slow"),
    "the key earns full marks": lambda: template(kind=Miswritten()),
    "rounding earns full marks": lambda: with_choice(lambda speed: "fast" if speed.q in (3, 7, 9) else "slow"),
    "one slip costs one part": lambda: template(then=only_the_true_speed),
    "mistakes are diagnosed": twin_mistakes,
    "blanks earn nothing": lambda: template(kind=Dashed()),
    "lazy scripts earn little": always_one,
    "no input crashes": lambda: template(kind=Brittle()),
    "it renders": lambda: template(text=r"Go $\nosuchcommand$ km."),
    "the arithmetic adds up": lambda: template(work=r"\frac{<< time >>}{<< distance >>}"),
}


def failures(report):
    return {finding.check: finding.remark for finding in report.findings if not finding.passed}


def test_a_sound_template_passes():
    assert failures(check(template(), draws=40)) == {}


@pytest.mark.parametrize("name", CHECKS)
def test_each_check_can_fail(name):
    assert failures(check(BROKEN[name](), draws=40))[name]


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
