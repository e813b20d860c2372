"""Dropout on a layer that feeds one linear unit, in training and at test time."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Given,
    Grid,
    Num,
    Number,
    Nums,
    Point,
    Probability,
    Rng,
    Template,
    Vector,
    exact,
    require,
    table,
    tex,
)
from mlexam.authoring.weights import signed, weighted_sum
from mlexam.solvers.geometry import dot

Scaling = Literal["inverted", "classic"]


class Layer(Given):
    activations: Nums
    mask: Nums
    drop_rate: Num
    scaling: Scaling = "inverted"
    weights: Nums
    bias: Num = exact(0)

    def check(self) -> None:
        units = len(self.activations)
        require(units, "'activations' is empty")
        require(len(self.mask) == len(self.weights) == units, f"'mask' and 'weights' each need {units} values")
        require(all(bit in (0, 1) for bit in self.mask), "the mask holds 1 for a kept unit and 0 for a dropped one")
        require(0 <= self.drop_rate < 1, "'drop_rate' must be at least 0 and below 1")

    @property
    def inverted(self) -> bool:
        return self.scaling == "inverted"

    @property
    def keep_rate(self) -> Exact:
        return 1 - self.drop_rate

    @property
    def kept(self) -> int:
        return self.mask.count(1)

    @property
    def dropped(self) -> int:
        return self.mask.count(0)

    def masked(self, values: Point) -> Point:
        return tuple(bit * value for bit, value in zip(self.mask, values, strict=True))

    def scaled(self, factor: Exact) -> Point:
        return tuple(factor * value for value in self.activations)

    @property
    def at_test(self) -> Point:
        return self.scaled(1 if self.inverted else self.keep_rate)


dropout = Template(
    "dropout",
    "Dropout",
    Layer,
    r"""
    A layer with activations $a$ feeds one linear output unit with weights $w$ and bias $b = << bias >>$.
    In training, dropout removes each unit of the layer independently with probability $p = << drop_rate >>$.
    One training pass draws the mask $m$, in which 1 keeps a unit.
    << units >>
    <% if inverted %>Use inverted dropout, which rescales the activations in training so that their expected values
    are unchanged.<% else %>Use classic dropout, which rescales the activations at test time to their expected values
    in training.<% endif %> The bias is never scaled.
    """,
    parts=["train.*", "test.output", "mask_probability"],
    helpers=[weighted_sum],
)


@dropout.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=4, le=8)] = 6, scaling: Scaling = "inverted") -> Layer:
    # At a rate of 0.5, confusing p with 1 - p would go unnoticed.
    drop_rate = exact(rng.choice(("0.2", "0.25", "0.3", "0.4", "0.6")))
    dropped = rng.sample(range(size), rng.integer(size // 2 - 1, size // 2))
    factor = 1 - drop_rate if scaling == "inverted" else 1
    return Layer(
        activations=tuple(factor * value for value in rng.sample(range(1, 11), size)),
        mask=tuple(int(unit not in dropped) for unit in range(size)),
        drop_rate=drop_rate,
        scaling=scaling,
        weights=signed(rng, size, 1, 4, per=2),
        bias=signed(rng, 1, 1, 9, per=10)[0],
    )


@dropout.part(
    "The activations that the output unit receives in this training pass",
    Vector(),
    id="train.activations",
    note="The mask sets the dropped units to 0<% if inverted %>, and the rest are scaled up<% endif %>.",
    formula=r"\tilde a = <% if inverted %>\frac{1}{1 - p}<% endif %> (m_i a_i)",
    work=r"<% if inverted %>\frac{1}{<< keep_rate >>} << given.masked(activations) >><% endif %>",
)
def in_training(given: Layer) -> Point:
    return given.masked(given.scaled(1 / given.keep_rate if given.inverted else 1))


@dropout.part(
    "The output in this training pass",
    Number(),
    id="train.output",
    formula=r"y = w \cdot \tilde a + b",
    work="<< weighted_sum(weights, in_training, bias) >>",
)
def training_output(weights: Point, in_training: Point, bias: Exact) -> Exact:
    return dot(weights, in_training) + bias


@dropout.part(
    "The activations that the output unit receives at test time",
    Vector(),
    id="test.activations",
    note="No unit is dropped at test time<% if inverted %>, and the scaling was done in training<% endif %>.",
    formula=r"\bar a = <% if not inverted %>(1 - p)<% endif %> a",
    work=r"<% if not inverted %><< keep_rate >> \cdot << activations >><% endif %>",
)
def in_testing(given: Layer) -> Point:
    return given.at_test


@dropout.part(
    "The output at test time",
    Number(),
    id="test.output",
    formula=r"y = w \cdot \bar a + b",
    work="<< weighted_sum(weights, in_testing, bias) >>",
)
def test_output(weights: Point, in_testing: Point, bias: Exact) -> Exact:
    return dot(weights, in_testing) + bias


@dropout.part(
    "The probability of drawing exactly this mask",
    Probability(),
    formula=r"(1 - p)^{\text{kept}} \, p^{\text{dropped}}",
    work=r"<< keep_rate >>^<< kept >> \cdot << drop_rate >>^<< dropped >>",
    small=True,
)
def mask_probability(keep_rate: Exact, kept: int, drop_rate: Exact, dropped: int) -> Exact:
    return keep_rate**kept * drop_rate**dropped


WRONG_RATE = "scaling with p instead of 1 − p"
BOTH_PHASES = "scaling both in training and at test time"


@in_training.mistake(WRONG_RATE, when=lambda inverted, drop_rate: inverted and drop_rate > 0)
def divided_by_drop_rate(given: Layer) -> Point:
    return given.masked(given.scaled(1 / given.drop_rate))


@in_testing.mistake(WRONG_RATE, when=lambda inverted: not inverted)
def times_drop_rate(given: Layer) -> Point:
    return given.scaled(given.drop_rate)


@in_training.mistake(BOTH_PHASES, when=lambda inverted: not inverted)
def also_in_training(given: Layer) -> Point:
    return given.masked(given.scaled(1 / given.keep_rate))


@in_testing.mistake(BOTH_PHASES, when=lambda inverted: inverted)
def also_at_test(given: Layer) -> Point:
    return given.scaled(given.keep_rate)


@in_testing.mistake("dividing by 1 − p at test time")
def divided_at_test(given: Layer) -> Point:
    return given.scaled(1 / given.keep_rate)


@in_testing.mistake("applying the mask at test time")
def masked_at_test(given: Layer) -> Point:
    return given.masked(given.at_test)


@dropout.exhibit
def units(activations: Point, mask: Point, weights: Point) -> Grid:
    numbers = range(1, len(mask) + 1)
    rows = [("Unit", *numbers), (tex("a"), *activations), (tex("m"), *mask), (tex("w"), *weights)]
    return table(rows, row_headers=True)


@dropout.fair("the two outputs differ, and neither is 0")
def distinct_outputs(training_output: Exact, test_output: Exact) -> bool:
    return len({training_output, test_output, exact(0)}) == 3
