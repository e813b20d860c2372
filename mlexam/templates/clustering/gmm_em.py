"""Take one step of expectation-maximisation for a Gaussian mixture in one dimension."""

import math
from collections.abc import Callable
from itertools import pairwise
from statistics import NormalDist
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    compare,
    drawing,
    exact,
    highest,
    lead,
    ln,
    ratio,
    require,
    table,
    terms,
    tex,
    total,
)
from mlexam.authoring.densities import WRONG_DENSITIES, density_plot, mixture_curve
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers import gaussian
from mlexam.solvers import gmm as solver
from mlexam.solvers.linear_algebra import transpose

MAX_COMPONENTS = 20
MAX_POINTS = 500
# A variance this small beside the squared data is lost in the 30 digits of the mean.
COLLAPSED = exact("1e-40")

Story = Literal["plain", "queues"]


class Mixture(Given):
    data: Nums
    means: Nums
    variances: Nums
    weights: Nums | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(len(set(self.data)) > 1, "a mixture needs two different data values")
        require(len(self.data) <= MAX_POINTS, f"there are more than {MAX_POINTS} data values")
        require(1 <= len(self.means) <= MAX_COMPONENTS, f"a mixture needs 1 to {MAX_COMPONENTS} components")
        sizes = {len(self.means), len(self.variances), len(self.mixing)}
        require(len(sizes) == 1, "'means', 'variances' and 'weights' need one entry for each component")
        require(min(self.variances) > 0, "every variance must be positive")
        require(min(self.mixing) > 0, "every weight must be positive")
        require(total(self.mixing) == 1, 'the weights must add up to 1; write a third as "1/3"')

    @property
    def mixing(self) -> Point:
        return (ratio(1, len(self.means)),) * len(self.means) if self.weights is None else self.weights

    @property
    def n(self) -> int:
        return len(self.data)


def weighted_bells(x: Exact, weights: Point, means: Point, variances: Point) -> Tex:
    return terms(r"@ \cdot N(@ \mid @, @)", weights, x, means, variances)


em = Template(
    "gmm-em",
    "EM for a Gaussian mixture",
    Mixture,
    """
    Take one step of the EM algorithm on the data << listed(data) >>, starting from this mixture of normal
    distributions. << component_table >>
    """,
    parts=["responsibility.*", "new.weights", "new.means", "new.variances"],
    closing="A step of EM never lowers the likelihood of the data. << mixture_plot >>",
    helpers=[weighted_bells],
)
em.stories(
    {"queues": "A help desk has timed some calls, in minutes. They are of different kinds, which nobody recorded."}
)
em.passage(
    "variances",
    """The new variances are taken about the new means, and divide by the component's effective count, which is the sum
    of its responsibilities.""",
    about=["new_variances"],
)
em.passage("logarithms", "Logarithms are natural.", about=["log_likelihood", "new_log_likelihood"])
em.passage("order", "List values in the order of the components.")


@em.index
def point(n: int) -> range:
    return range(1, n + 1)


first_point = em.has("point", 1)


@em.form
def uneven(mixing: Point) -> bool:
    return len(set(mixing)) > 1


@em.step(
    "The weighted densities at $x_<< point >> = << data[point - 1] >>$",
    Vector(low=0),
    id="weighted.{point}",
    quiet=True,
    small=True,
)
def weighted(given: Mixture, point: int) -> Point:
    heights = solver.weighted_densities(given.data[point - 1], given.mixing, given.means, given.variances)
    require(compare(total(heights), gaussian.SMALLEST_SUM) > 0, f"data value {point} is too far from every component")
    return heights


def _by(wrong: Callable[..., Exact]) -> Callable[..., Point]:
    def heights(given: Mixture, point: int) -> Point:
        components = zip(given.mixing, given.means, given.variances, strict=True)
        return tuple(weight * wrong(given.data[point - 1], mean, variance) for weight, mean, variance in components)

    return heights


for mistake, wrong in WRONG_DENSITIES.items():
    weighted.mistake(mistake)(_by(wrong))


@em.part(
    "The log-likelihood of the data before the step",
    Number(),
    note=r"""The mixture's density at a value is the sum of its weighted densities
    $a_k = w_k N(x \mid \mu_k, \sigma_k^2)$. << density_table >>""",
    formula=r"\ell = \sum_i \ln \sum_k w_k N(x_i \mid \mu_k, \sigma_k^2)",
    work="<< logarithms_of_sums >>",
    tolerance_units=3,
)
def log_likelihood(weighted: Each[Point]) -> Exact:
    return total(ln(total(heights)) for heights in weighted.values())


@em.part(
    "The responsibilities of the components for $x_<< point >> = << data[point - 1] >>$",
    Vector(low=0, high=1),
    id="responsibility.{point}",
    hint="Multiply each component's density at the point by its weight, then divide by the sum of these products.",
    note={
        first_point: r"""The E-step asks how likely each component is to have produced a value. By Bayes' rule, that is
            the component's share of the weighted densities
            $$a_k = \frac{w_k}{\sqrt{2\pi\sigma_k^2}} \exp\left(-\frac{(x - \mu_k)^2}{2\sigma_k^2}\right)$$
            For the first value and the first component, this is
            $$\frac{<< mixing[0] >>}{\sqrt{2\pi \cdot << variances[0] >>}}
            \exp\left(-\frac{(<< data[0] >> - << means[0] >>)^2}{2 \cdot << variances[0] >>}\right)
            \approx << weighted[0] >>$$ << density_table >>"""
    },
    formula=r"r_<< point >> = \frac{a}{\sum_k a_k}",
    work=r"\frac{<< weighted >>}{<< terms('@', weighted) >>}",
    tolerance_units=2,
)
def responsibility(weighted: Point) -> Point:
    return solver.normalised(weighted)


@responsibility.mistake("leaving the weights out of the responsibilities", when=uneven)
def unweighted(weighted: Point, mixing: Point) -> Point:
    return solver.normalised(tuple(map(ratio, weighted, mixing)))


@em.step()
def shares(responsibility: Each[Point]) -> Rows:
    return transpose(list(responsibility.values()))


@em.part(
    "The effective counts $N_k$",
    Vector(low=0),
    note="The M-step fits each component to its shares of the data. Together, these shares count as $N_k$ values.",
    formula=r"N_k = \sum_i r_{i,k}",
    entry="N_<< i + 1 >> = << terms('@', shares[i]) >>",
    tolerance_units=2,
)
def effective_counts(shares: Rows) -> Point:
    counts = tuple(map(total, shares))
    visible = all(compare(count, gaussian.SMALLEST_SUM) > 0 for count in counts)
    require(visible, "a component is too far from all the data to take any share of it")
    return counts


@em.part(
    "The new weights",
    Vector(low=0, high=1),
    id="new.weights",
    formula=r"w_k = \frac{N_k}{n}",
    entry=r"w_<< i + 1 >> = \frac{<< effective_counts[i] >>}{<< n >>}",
)
def new_weights(effective_counts: Point, n: int) -> Point:
    return tuple(count / n for count in effective_counts)


@em.part(
    "The new means",
    Vector(),
    id="new.means",
    note="Each value counts by its responsibility, so a mean moves towards the values that its component explains.",
    formula=r"\mu_k = \frac{1}{N_k} \sum_i r_{i,k}\, x_i",
    entry=r"\mu_<< i + 1 >> = \frac{<< terms('@ \cdot @', shares[i], data) >>}{<< effective_counts[i] >>}",
    tolerance_units=2,
    points=2,
)
def new_means(data: Point, shares: Rows, effective_counts: Point) -> Point:
    return solver.weighted_means(data, shares, effective_counts)


@em.part(
    "The new variances",
    Vector(low=0),
    id="new.variances",
    formula=r"\sigma_k^2 = \frac{1}{N_k} \sum_i r_{i,k} (x_i - \mu_k)^2",
    entry=r"""\sigma_<< i + 1 >>^2 = \frac{1}{<< effective_counts[i] >>}
        (<< terms('@ (@ - @)^2', shares[i], data, new_means[i]) >>)""",
    tolerance_units=3,
    points=2,
)
def new_variances(data: Point, shares: Rows, effective_counts: Point, new_means: Point) -> Point:
    return solver.weighted_variances(data, shares, effective_counts, new_means)


@new_variances.mistake("taking the variance about the old mean")
def about_old_means(data: Point, shares: Rows, effective_counts: Point, means: Point) -> Point:
    return solver.weighted_variances(data, shares, effective_counts, means)


BY_N = Mistake("divided_by_n", "dividing by n instead of the effective count")


@new_means.mistake(BY_N)
def means_by_n(data: Point, shares: Rows, n: int) -> Point:
    return solver.weighted_means(data, shares, [n] * len(shares))


@new_variances.mistake(BY_N)
def variances_by_n(data: Point, shares: Rows, new_means: Point, n: int) -> Point:
    return solver.weighted_variances(data, shares, [n] * len(shares), new_means)


effective_counts.within(0, "n")
new_means.within("data")


@new_means.route
def means_from_weights(data: Point, shares: Rows, new_weights: Point, n: int) -> Point:
    return solver.weighted_means(data, shares, [n * weight for weight in new_weights])


@new_variances.route
def variances_from_weights(data: Point, shares: Rows, new_weights: Point, new_means: Point, n: int) -> Point:
    return solver.weighted_variances(data, shares, [n * weight for weight in new_weights], new_means)


@new_variances.route
def from_mean_squares(data: Point, shares: Rows, effective_counts: Point, new_means: Point) -> Point:
    squares = solver.weighted_means(tuple(x**2 for x in data), shares, effective_counts)
    return tuple(square - mean**2 for square, mean in zip(squares, new_means, strict=True))


def _has_collapsed(data: Point, variances: Point) -> bool:
    least = COLLAPSED * max(x**2 for x in data)
    return any(compare(variance, least) <= 0 for variance in variances)


@em.step(
    "The density of the new mixture at each data value",
    Vector(low=0),
    symbol="p(x_@)",
    entry="p(x_<< i + 1 >>) = << weighted_bells(data[i], new_weights, new_means, new_variances) >>",
    small=True,
)
def new_densities(data: Point, new_weights: Point, new_means: Point, new_variances: Point) -> Point:
    require(not _has_collapsed(data, new_variances), "a component collapses onto one value, so its variance vanishes")
    return tuple(total(solver.weighted_densities(x, new_weights, new_means, new_variances)) for x in data)


em.formula(
    "new_log_likelihood = sum(ln(new_densities))",
    "The log-likelihood of the data after the step",
    id="new.log_likelihood",
    symbol=r"\ell",
    hint="Find the new mixture's density at each data value, and add the logarithms.",
    tolerance_units=3,
)


@em.step()
def won(responsibility: Each[Point]) -> int:
    """The number of values for which the first component has the largest responsibility."""
    return sum(highest(dict(enumerate(shares))) == 0 for shares in responsibility.values())


@em.meaning(
    """Suppose that each value went wholly to the component with the largest responsibility for it, as in k-means.
    What would happen to the new weight of component 1?""",
    TRENDS,
    hint="Count the values for which component 1 has the largest responsibility.",
    note="""Component 1 would get << won >> of the << n >> values, and that share would be its weight. EM gives it
    << new_weights[0] >>, since it also counts the parts of values that a hard choice rounds away.""",
)
def hard_weight(won: int, n: int, new_weights: Point) -> str:
    return trend(new_weights[0], ratio(won, n))


@em.exhibit
def density_table(data: Point, weighted: Each[Point]) -> Grid:
    rows = [(x, *heights) for x, heights in zip(data, weighted.values(), strict=True)]
    return table(rows, (tex("x"), *(tex("a_@", k) for k in range(1, len(rows[0])))))


@em.exhibit
def logarithms_of_sums(weighted: Each[Point]) -> Tex:
    return terms(r"\ln(@)", [terms("@", heights) for heights in weighted.values()])


@em.exhibit
def component_table(mixing: Point, means: Point, variances: Point) -> Grid:
    header = ("Component", tex(r"\text{Weight } w"), tex(r"\text{Mean } \mu"), tex(r"\text{Variance } \sigma^2"))
    return table(zip(range(1, len(means) + 1), mixing, means, variances, strict=True), header)


@em.exhibit
def mixture_plot(given: Mixture, new_weights: Point, new_means: Point, new_variances: Point) -> Figure:
    curves = [drawing.Curve(mixture_curve(given.mixing, given.means, given.variances), 1, dashed=True, name="before")]
    if not _has_collapsed(given.data, new_variances):
        curves.append(drawing.Curve(mixture_curve(new_weights, new_means, new_variances), name="after"))
    return density_plot(*curves, data=given.data, description="The mixture's density before and after the step.")


@em.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=3, le=6)] = 4, components: Literal[2, 3] = 2, story: Story = "queues"
) -> Mixture:
    """The values lie in a group for each component, and a mean starts near each group."""
    # Large values would magnify the rounding of the responsibilities.
    groups, edge = [], rng.integer(1, 3)
    for count in rng.shuffled((size + k) // components for k in range(components)):
        groups.append(sorted(rng.sample(range(edge, edge + count + 1), count)))
        edge = groups[-1][-1] + rng.integer(4, 5)
    data = [x for group in groups for x in group]
    means = rng.shuffled(rng.integer(group[0] - 1, group[-1] + 1) for group in groups)
    variances = [rng.choice([2, 4, 5, 6, 8, 10]) for _ in means]
    cuts = [0, *sorted(rng.sample(range(2, 9), components - 1)), 10]
    tenths = [high - low for low, high in pairwise(cuts)]
    if len(set(tenths)) == 1:
        raise Unfair("the weights differ")
    for x in data:
        heights = [w * NormalDist(m, math.sqrt(v)).pdf(x) for w, m, v in zip(tenths, means, variances, strict=True)]
        *_, second, first = sorted(heights)
        if not 0.02 * sum(heights) <= second <= 0.3 * sum(heights) <= first / 2:
            raise Unfair("every value clearly leans to one component, but is visibly shared")
    weights = tuple(exact(tenth) / 10 for tenth in tenths)
    return Mixture(data=tuple(data), means=means, variances=tuple(variances), weights=weights, story=story)


@em.fair("a hard choice would clearly change the first weight")
def soft_differs(won: int, n: int, new_weights: Point) -> bool:
    return lead([new_weights[0], ratio(won, n)]) >= 0.005
