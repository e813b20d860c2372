"""Dropout on a layer that feeds one linear unit, in training and at test time."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Exact,
    Given,
    Grid,
    Mistake,
    Num,
    Nums,
    Point,
    Probability,
    Rng,
    Template,
    Vector,
    compare,
    exact,
    require,
    table,
    tex,
)
from mlexam.authoring.weights import NO_BIAS, signed

Scaling = Literal["inverted", "classic"]
Story = Literal["plain", "prices"]


class Layer(Given):
    activations: Nums
    mask: Nums
    drop_rate: Num
    scaling: Annotated[
        Scaling,
        Convention("classic", Mistake("classic", "using classic dropout, which scales at test time", guarded=False)),
        Convention("inverted", Mistake("inverted", "using inverted dropout, which scales in training", guarded=False)),
    ] = "inverted"
    weights: Nums
    bias: Annotated[Num, Convention(0, NO_BIAS)] = exact(0)
    story: Story = "plain"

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

    @property
    def masked(self) -> Point:
        return tuple(bit * value for bit, value in zip(self.mask, self.activations, strict=True))

    @property
    def at_test(self) -> Point:
        return tuple(value if self.inverted else self.keep_rate * value for value in self.activations)


dropout = Template(
    "dropout",
    "Dropout",
    Layer,
    r"""
    A layer with activations $a$ feeds one linear output unit with weights $w$ and bias $b = << bias >>$.
    In training, dropout removes each unit of the layer independently with probability $p = << drop_rate >>$.
    One training pass draws the mask $m$, in which 1 keeps a unit.
    << units >>
    """,
    parts=["train.*", "test.output", "mask_probability"],
    symbols={
        "weights": "w",
        "bias": "b",
        "drop_rate": "p",
        "keep_rate": "(1 - p)",
        "kept": r"\text{kept}",
        "dropped": r"\text{dropped}",
    },
)
dropout.stories({"prices": "A network that predicts changes in house prices overfits, so it is trained with dropout."})
inverted, drops = dropout.has("inverted"), ~dropout.has("drop_rate", 0)

dropout.passage(
    "inverted",
    "Use inverted dropout, which rescales the activations in training so that their expected values are unchanged.",
    when=inverted,
    about=["in_training", "in_testing"],
)
dropout.passage(
    "classic",
    "Use classic dropout, which rescales the activations at test time to their expected values in training.",
    when=~inverted,
    about=["in_training", "in_testing"],
)
dropout.passage("bias", "The bias is never scaled.", about=["training_output", "test_output"])

WRONG_RATE = Mistake("wrong_rate", "scaling with p instead of 1 − p")
NEVER_SCALED = Mistake("never_scaled", "not scaling the activations at all", guarded=False)
BOTH_PHASES = Mistake("both_phases", "scaling both in training and at test time")


@dropout.part(
    "The activations that the output unit receives in this training pass",
    Vector(),
    id="train.activations",
    note={
        inverted: """The mask sets the dropped units to 0, and the rest are scaled up. A unit is kept with probability
        $1 - p$, so dividing by $1 - p$ leaves its expected value unchanged.""",
        ~inverted: "The mask sets the dropped units to 0.",
    },
    symbol=r"\tilde a",
    formula={inverted: r"\frac{1}{1 - p} (m_i a_i)", ~inverted: "(m_i a_i)"},
    work={inverted: r"\frac{1}{<< keep_rate >>} << masked >>"},
)
def in_training(masked: Point, keep_rate: Exact, inverted: bool) -> Point:
    return tuple(value / keep_rate for value in masked) if inverted else masked


in_training.wrong_formula(WRONG_RATE, "masked / drop_rate", when=inverted & drops)
in_training.wrong_formula(NEVER_SCALED, "masked", when=inverted)
in_training.wrong_formula(BOTH_PHASES, "masked / keep_rate", when=~inverted)

dropout.formula(
    "training_output = sum(weights * in_training) + bias",
    "The output in this training pass",
    id="train.output",
    symbol="y",
    note="Each mask gives another output, so the network cannot rely on any one unit.",
)


@dropout.part(
    "The activations that the output unit receives at test time",
    Vector(),
    id="test.activations",
    note={
        inverted: "No unit is dropped at test time, and the scaling was done in training.",
        ~inverted: """No unit is dropped at test time. In training each was present with probability $1 - p$, so it is
        multiplied by that.""",
    },
    symbol=r"\bar a",
    formula={inverted: "a", ~inverted: "(1 - p) a"},
    work={~inverted: r"<< keep_rate >> \cdot << activations >>"},
)
def in_testing(at_test: Point) -> Point:
    return at_test


in_testing.wrong_formula(WRONG_RATE, "drop_rate * activations", when=~inverted)
in_testing.wrong_formula(NEVER_SCALED, "activations", when=~inverted)
in_testing.wrong_formula(BOTH_PHASES, "keep_rate * activations", when=inverted)
in_testing.wrong_formula(Mistake("divided_at_test", "dividing by 1 − p at test time"), "activations / keep_rate")
in_testing.wrong_formula(Mistake("masked_at_test", "applying the mask at test time"), "mask * at_test")

dropout.formula(
    "test_output = sum(weights * in_testing) + bias",
    "The output at test time",
    id="test.output",
    symbol="y",
    note="The output unit is linear, so this is also the expected output in training.",
)
dropout.formula(
    "mask_probability = keep_rate^kept * drop_rate^dropped",
    "The probability of drawing exactly this mask",
    Probability(),
    symbol="P(m)",
    small=True,
    note="The units are dropped independently, so their probabilities multiply.",
)


@dropout.exhibit
def units(activations: Point, mask: Point, weights: Point) -> Grid:
    numbers = range(1, len(mask) + 1)
    rows = [("Unit", *numbers), (tex("a"), *activations), (tex("m"), *mask), (tex("w"), *weights)]
    return table(rows, row_headers=True)


@dropout.meaning(
    """The same input is passed through very many times in training, with new masks but the same weights. How
    does the mean output compare with the output in this pass?""",
    {"higher": "It is higher.", "lower": "It is lower.", "same": "It is the same."},
    hint="What is the scaling meant to achieve?",
    note="""The scaling makes the output at test time, $<< test_output >>$, equal to the mean over all masks. This
    pass gave $<< training_output >>$. So one pass at test time does the work of averaging many thinned networks.""",
)
def mean_over_masks(training_output: Exact, test_output: Exact) -> str:
    return {1: "higher", -1: "lower", 0: "same"}[compare(test_output, training_output)]


@dropout.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=4, le=8)] = 6, scaling: Scaling = "inverted", story: Story = "prices"
) -> Layer:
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
        story=story,
    )


@dropout.fair("the two outputs differ, and neither is 0")
def distinct_outputs(training_output: Exact, test_output: Exact) -> bool:
    return len({training_output, test_output, exact(0)}) == 3
