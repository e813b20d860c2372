"""Turn logits into probabilities, and find the cross-entropy loss and its gradient."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Name,
    Num,
    Number,
    Probability,
    Rng,
    Template,
    Unfair,
    compare,
    drawing,
    exact,
    exp,
    highest,
    ln,
    ratio,
    real,
    require,
    table,
    tex,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend

# The exponential of a larger logit does not fit in a spreadsheet's or a JSON file's numbers.
MAX_LOGIT = 700

Story = Literal["plain", "animals", "topics"]
CLASSES: dict[Story, tuple[str, ...]] = {
    "plain": ("A", "B", "C", "D", "E"),
    "animals": ("A", "B", "C", "D", "E"),  # Exam files name the parts of the default story by these.
    "topics": ("sport", "politics", "science", "business", "arts"),
}
Logits = dict[str, Exact]


class Scores(Given):
    logits: dict[Name, Num]
    target: Name
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.logits) >= 2, "'logits' needs two classes or more")
        require(self.target in self.logits, f"the target '{self.target}' is not one of the classes in 'logits'")
        require(
            all(abs(logit) <= MAX_LOGIT for logit in self.logits.values()),
            f"logits must lie within ±{MAX_LOGIT}: subtracting one number from all leaves the probabilities alone",
        )


softmax = Template(
    "softmax",
    "Softmax and cross-entropy",
    Scores,
    r"""
    A classifier gives these logits for an example whose true class is *<< target >>*.
    << logit_table >>
    """,
    parts=["exp_sum", "probability.*", "prediction", "loss"],
    closing="Softmax keeps the order of the logits, and only their differences matter. << chart >>",
)
softmax.stories(
    {"animals": "A farm camera names the animal in each picture.", "topics": "A news site sorts its articles by topic."}
)
softmax.passage(
    "softmax",
    """Softmax turns them into probabilities $p$; take the exponentials of the logits as they stand, without shifting
    them.""",
)
softmax.passage("loss", "The loss $L$ is the cross-entropy, with the natural logarithm.", about=["loss", "gradient"])


@softmax.index
def c(logits: Logits) -> list[str]:
    return list(logits)


@softmax.form
def first_class(c: str, logits: Logits) -> bool:
    return c == next(iter(logits))


@softmax.part(
    "The exponential of the logit of class << c >>",
    Number(low=0),
    id="exp.{c}",
    symbol="e^{z_<< c >>}",
    work="e^{<< logits[c] >>}",
    quiet=True,
)
def exponential(logits: Logits, c: str) -> Exact:
    return exp(logits[c])


exp_sum = softmax.formula(
    "exp_sum = sum(exponential)",
    "The sum $S$ of the exponentials of the logits",
    Number(low=0),
    hint=r"$S = \sum_c e^{z_c}$",
    symbol="S",
    formula="<< terms('e^{@}', logits) >>",
    tolerance_units=2,
    note="Logits can be negative, but their exponentials are all positive.",
)
probability = softmax.formula(
    "probability = exponential / exp_sum",
    "The probability of class << c >>",
    Probability(),
    id="probability.{c}",
    symbol="p_<< c >>",
    small=True,
    note={first_class: "Dividing by $S$ makes the probabilities add up to 1."},
)

BARE_LOGITS = Mistake("bare_logits", "normalising the logits themselves, without exponentials")


@exp_sum.mistake(BARE_LOGITS)
def logit_sum(logits: Logits) -> Exact:
    return total(logits.values())


@probability.mistake(BARE_LOGITS)
def logit_share(logits: Logits, c: str) -> Exact:
    return ratio(logits[c], logit_sum(logits))


@softmax.part(
    "The predicted class",
    lambda logits: Choice(tuple(logits)),
    hint="Compare the probabilities.",
    note="The prediction is the class with the highest probability.",
)
def prediction(probability: Each[Exact]) -> str:
    return highest(probability, tie="two classes share the largest logit, so there is no single prediction")


@softmax.part(
    "The cross-entropy loss $L$",
    Number(low=0),
    formula=r"L = -\ln p_<< target >>",
    work=r"-\ln << probability[target] >>",
    tolerance_units=3,
    note="Only the true class counts. The loss is 0 if its probability is 1, and grows as that probability falls.",
)
def loss(target: str, probability: Each[Exact]) -> Exact:
    return -ln(probability[target])


@loss.route
def from_the_sum(logits: Logits, target: str, exp_sum: Exact) -> Exact:
    return ln(exp_sum) - logits[target]


@loss.mistake("taking the logarithm to base 10")
def base_ten(target: str, probability: Each[Exact]) -> Exact:
    return -ln(probability[target]) / ln(10)


@softmax.form
def mispredicts(logits: Logits, target: str) -> bool:
    return logits[target] != logits[highest(logits)]


@loss.mistake("taking the loss of the predicted class instead of the true one", when=mispredicts)
def predicted_class(probability: Each[Exact]) -> Exact:
    return -ln(probability[highest(probability)])


@softmax.part(
    r"The gradient $\partial L / \partial z$ for the logit of class << c >>",
    Number(-1, 1),
    id="gradient.{c}",
    hint="The gradient is the probability minus 1 for the true class, and minus 0 for any other.",
    formula=r"\frac{\partial L}{\partial z_<< c >>} = p_<< c >> - << 1 if c == target else 0 >>",
    work="<< probability >> - << 1 if c == target else 0 >>",
    small=True,
    points=Fraction(1, 2),
    note={first_class: r"Differentiate $L = \ln S - z_<< target >>$. Only the true class has a negative gradient."},
)
def gradient(c: str, target: str, probability: Each[Exact]) -> Exact:
    if c != target:
        return probability[c]
    if compare(probability[c], 1):
        return probability[c] - 1
    # The probability is 1 in all its digits, so only the others still hold the difference.
    return -total(probability[other] for other in probability if other != c)


@softmax.exhibit
def logit_table(logits: Logits) -> Grid:
    return table([("Class", *logits), (tex(r"\text{Logit } z"), *logits.values())], row_headers=True)


@softmax.exhibit
def chart(probability: Each[Exact]) -> Figure:
    return drawing.bar_chart(
        list(probability), list(probability.values()), "The probability of each class.", "probability", (0, 1)
    )


@softmax.step()
def sharpened(target: str, probability: Each[Exact]) -> Exact:
    """The probability of the true class when the logits are doubled."""
    return ratio(real(probability[target]) ** 2, total(real(each) ** 2 for each in probability.values()))


@softmax.meaning(
    "Every logit is doubled. What happens to the cross-entropy loss?",
    TRENDS,
    hint="Doubling the logits squares their exponentials. Which classes gain from that?",
    note="""Doubling the logits squares the probabilities before they are normalised again, so the classifier
    becomes more confident. The probability of the true class goes from $<< rounded(probability[target]) >>$ to
    $<< rounded(sharpened) >>$, and the loss moves the opposite way.""",
)
def when_doubled(target: str, probability: Each[Exact], sharpened: Exact) -> str:
    return trend(sharpened, real(probability[target]))


@softmax.draw
def draw(rng: Rng, classes: Annotated[int, Field(ge=3, le=5)] = 4, story: Story = "animals") -> Scores:
    tenths = rng.sample([value for value in range(-10, 26) if value], classes)
    *_, second, first = sorted(tenths)
    if first - second < 3:
        raise Unfair("one logit is clearly the largest")
    names = CLASSES[story][:classes]
    logits = {name: exact(value) / 10 for name, value in zip(names, tenths, strict=True)}
    others = [name for name in names if name != highest(logits)]
    return Scores(logits=logits, target=highest(logits) if rng.chance(0.45) else rng.choice(others), story=story)
