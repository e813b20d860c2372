"""Classify a point by naive Bayes with a normal density for each feature."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Given,
    Mistake,
    Name,
    Number,
    Nums,
    Point,
    Probability,
    Rng,
    Rows,
    Template,
    Vector,
    approximate,
    compare,
    highest,
    lead,
    ratio,
    real,
    require,
    sqrt,
    total,
)
from mlexam.authoring.densities import WRONG_DENSITIES
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.samples import DivisorField, average, check_classes, class_table, cloud, products
from mlexam.solvers import gaussian, moments
from mlexam.solvers.geometry import centre, dot
from mlexam.solvers.moments import Divisor

Classes = dict[str, Rows]
Story = Literal["plain", "fruit", "birds"]
CLASSES: dict[Story, tuple[str, ...]] = {
    "plain": ("A", "B", "C"),
    "fruit": ("A", "B", "C"),  # Exam files name the parts of the default story by these.
    "birds": ("finch", "robin", "warbler"),
}


class Training(Given):
    classes: dict[Name, tuple[Nums, ...]]
    divisor: DivisorField = "n"
    query: Nums
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.classes) > 1, "a classifier needs at least two classes")
        check_classes(self.classes, self.query)
        for name, points in self.classes.items():
            for number, values in enumerate(zip(*points, strict=True), 1):
                require(len(set(values)) > 1, f"feature {number} has zero variance in class '{name}', so no density")

    @property
    def first(self) -> str:
        return next(iter(self.classes))

    @property
    def examples(self) -> int:
        return sum(map(len, self.classes.values()))


bayes = Template(
    "gaussian-naive-bayes",
    "Gaussian naive Bayes",
    Training,
    r"""
    Classify the new point $x = << query >>$ by Gaussian naive Bayes.
    << class_table(classes) >>
    """,
    parts=["variance.*", "density.*", "posterior.*", "prediction"],
    helpers=[average, class_table, moments.denominator, products],
)
bayes.stories(
    {
        "plain": "The table gives the training examples.",
        "fruit": "The table gives measurements of fruit from an orchard.",
        "birds": "The table gives measurements of birds at a ringing station.",
    }
)
bayes.passage("priors", "The priors are the class frequencies.", about=["prior"])
bayes.passage(
    "variance",
    """A variance divides by $<< tex(divisor) >>$, where $n$ is the number of examples in the class, and is not
    smoothed.""",
    about=["variance"],
)


@bayes.form
def several_features(query: Point) -> bool:
    return len(query) > 1


@bayes.index
def c(classes: Classes) -> list[str]:
    return list(classes)


@bayes.form
def first_class(c: str, first: str) -> bool:
    return c == first


@bayes.part(
    "The prior of class << c >>",
    Probability(),
    id="prior.{c}",
    hint="Divide the number of examples in the class by the number of all examples.",
    formula="P(<< c >>)",
    work=r"\frac{<< len(classes[c]) >>}{<< examples >>}",
)
def prior(c: str, classes: Classes, examples: int) -> Exact:
    return ratio(len(classes[c]), examples)


@bayes.part(
    "The mean of each feature in class << c >>",
    Vector(),
    id="mean.{c}",
    hint="Average each feature over the examples of the class.",
    entry=r"\mu_<< i + 1 >> = << average(classes[c], i) >>",
    note={first_class: "Each feature gets its own normal curve in each class, fitted to that class alone."},
)
def mean(c: str, classes: Classes) -> Point:
    return centre(classes[c])


@bayes.part(
    "The variance of each feature in class << c >>",
    Vector(low=0),
    id="variance.{c}",
    formula=r"\sigma_j^2 = \frac{\sum (x_j - \mu_j)^2}{<< tex(divisor) >>}",
    entry=r"""\sigma_<< i + 1 >>^2 =
        \frac{<< products(classes[c], mean, i, i) >>}{<< denominator(len(classes[c]), divisor) >>}""",
)
def variance(c: str, classes: Classes, mean: Point, divisor: Divisor) -> Point:
    return moments.variances(classes[c], mean, divisor)


@bayes.part(
    r"The density $p(x_j \mid << c >>)$ of each feature of the new point",
    Vector(low=0),
    id="density.{c}",
    formula=r"""p(x_j \mid << c >>) =
        \frac{1}{\sqrt{2\pi\sigma_j^2}} \exp\left(-\frac{(x_j - \mu_j)^2}{2\sigma_j^2}\right)""",
    entry=r"""p(x_<< i + 1 >> \mid << c >>) = \frac{1}{\sqrt{2\pi \cdot << variance[i] >>}}
        \exp\left(-\frac{(<< query[i] >> - << mean[i] >>)^2}{2 \cdot << variance[i] >>}\right)""",
    small=True,
    tolerance_units=2,
    note={first_class: "A high density means that the new value is typical of the class."},
)
def density(query: Point, mean: Point, variance: Point) -> Point:
    return tuple(map(gaussian.density, query, mean, variance))


@density.mistake("using the standard deviation as the variance")
def deviation_as_variance(query: Point, mean: Point, variance: Point) -> Point:
    return tuple(map(gaussian.density, query, mean, (real(sqrt(value)) for value in variance)))


def _by(wrong: Callable[..., Exact]) -> Callable[..., Point]:
    return lambda query, mean, variance: tuple(map(wrong, query, mean, variance))


for mistake, wrong in WRONG_DENSITIES.items():
    density.mistake(mistake)(_by(wrong))


@bayes.part(
    "The score of class << c >>: its prior times the likelihood of the new point",
    Number(low=0),
    id="score.{c}",
    formula=r"s_<< c >> = P(<< c >>) \prod_j p(x_j \mid << c >>)",
    work=r"<< prior >> \cdot << factors('@', density) >>",
    small=True,
    tolerance_units=2,
    note={first_class: "Naive Bayes takes the features as independent within a class, so their densities multiply."},
)
def score(prior: Exact, density: Point) -> Exact:
    return gaussian.product((prior, *density))


score.wrong_formula(Mistake("without_prior", "leaving out the prior"), "product(density)")
score.wrong_formula(
    Mistake("densities_added", "adding the densities instead of multiplying them"),
    "prior * sum(density)",
    when=several_features,
)


@bayes.step()
def evidence(score: Each[Exact]) -> Exact:
    whole = total(score.values())
    require(compare(whole, gaussian.SMALLEST_SUM) > 0, "the query is too far from every class: all scores vanish")
    return whole


bayes.formula(
    "posterior = score / evidence",
    r"The posterior $P(<< c >> \mid x)$",
    Probability(),
    id="posterior.{c}",
    formula=r"P(<< c >> \mid x) = \frac{s_<< c >>}{\sum_k s_k}",
    work=r"\frac{<< score >>}{<< terms('@', every('score')) >>}",
    hint="Multiply each class's prior by its densities, then divide this class's product by the sum of them all.",
    tolerance_units=2,
    note={first_class: "By Bayes' rule, dividing each score by their sum gives probabilities that add up to 1."},
)


@bayes.part(
    "The predicted class",
    lambda classes: Choice(tuple(classes)),
    hint="Compare the posteriors.",
    note="Class << prediction >> has the highest posterior, $<< rounded(posterior[prediction]) >>$.",
)
def prediction(posterior: Each[Exact]) -> str:
    return highest(posterior, tie="two classes tie for the highest posterior")


mean.within(lambda classes, c: classes[c])


@variance.route
def from_the_squares(c: str, classes: Classes, mean: Point, divisor: Divisor) -> Point:
    size, columns = len(classes[c]), zip(*classes[c], mean, strict=True)
    return tuple(
        (dot(values, values) - size * middle**2) / moments.denominator(size, divisor) for *values, middle in columns
    )


@bayes.step()
def posterior_without_first(first: str, prior: Each[Exact], density: Each[Point]) -> Exact:
    scores = {c: gaussian.product((prior[c], *density[c][1:])) for c in prior}
    return ratio(scores[first], total(scores.values()))


@bayes.meaning(
    """Feature 1 of the new point turns out to be unknown, so it is left out. What happens to the posterior of
    class << first >>?""",
    TRENDS,
    hint="Compare the classes' densities for feature 1. Which class did that feature support?",
    note="""Leave the density of feature 1 out of every score, and normalise again. The posterior of << first >>
    goes from $<< rounded(posterior[first]) >>$ to $<< rounded(posterior_without_first) >>$. A class loses when a
    feature that supported it is left out.""",
)
def without_first(first: str, posterior: Each[Exact], posterior_without_first: Exact) -> str:
    return trend(posterior[first], posterior_without_first)


@bayes.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=3, le=5)] = 3,
    classes: Literal[2, 3] = 2,
    features: Literal[1, 2, 3] = 2,
    divisor: Divisor = "n-1",
    story: Story = "fruit",
) -> Training:
    """One class, chosen at random, has two examples more than `size`, so that the priors matter."""
    query = rng.integers(8, 15, features)
    sizes = rng.shuffled([size + 2, *[size] * (classes - 1)])
    offsets = zip(*(rng.sample([-3, -2, -1, 1, 2, 3], classes) for _ in query), strict=True)
    middles = [[at + step for at, step in zip(query, offset, strict=True)] for offset in offsets]
    clouds = [cloud(rng, count, 4, middle) for count, middle in zip(sizes, middles, strict=True)]
    return Training(classes=dict(zip(CLASSES[story], clouds, strict=False)), divisor=divisor, query=query, story=story)


@bayes.fair("one class leads clearly, and none is ruled out")
def clear_but_open(posterior: Each[Exact]) -> bool:
    return lead(posterior.values()) >= 0.1 and min(map(approximate, posterior.values())) >= 0.04


@bayes.fair("the first feature clearly moves the posterior")
def telling_feature(first: str, posterior: Each[Exact], posterior_without_first: Exact) -> bool:
    return abs(approximate(posterior[first]) - approximate(posterior_without_first)) >= 0.02
