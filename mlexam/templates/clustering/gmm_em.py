"""Take one step of expectation-maximisation for a Gaussian mixture in one dimension."""

from mlexam.authoring import (
    Each,
    Exact,
    Figure,
    Grid,
    Number,
    Point,
    Rows,
    Template,
    Tex,
    Vector,
    compare,
    drawing,
    exact,
    ln,
    ratio,
    require,
    table,
    terms,
    tex,
    total,
)
from mlexam.authoring.densities import density_plot, mixture_curve
from mlexam.solvers import gaussian
from mlexam.solvers import gmm as solver
from mlexam.solvers.linear_algebra import transpose
from mlexam.templates.clustering._mixture_data import Mixture, draw

# A variance this small beside the squared data is lost in the 30 digits of the mean.
COLLAPSED = exact("1e-40")


def weighted_bells(x: Exact, weights: Point, means: Point, variances: Point) -> Tex:
    return terms(r"@ \cdot N(@ \mid @, @)", weights, x, means, variances)


em = Template(
    "gmm-em",
    "EM for a Gaussian mixture",
    Mixture,
    r"""
    Take one step of the EM algorithm on the data << listed(data) >>, starting from this mixture of normal
    distributions. << component_table >>
    The new variances are taken about the new means, and divide by the component's effective count, which is the sum
    of its responsibilities. Logarithms are natural. List values in the order of the components.
    """,
    parts=["responsibility.*", "new.weights", "new.means", "new.variances"],
    closing="<< mixture_plot >>",
    helpers=[weighted_bells],
)
em.draw(draw)


@em.index
def point(n: int) -> range:
    return range(1, n + 1)


@em.step(
    "The weighted densities at $x_<< point >> = << data[point - 1] >>$",
    Vector(low=0),
    id="weighted.{point}",
    formula=r"""<% if point == 1 %>a_k = \pi_k N(x \mid \mu_k, \sigma_k^2) =
        \frac{\pi_k}{\sqrt{2\pi\sigma_k^2}} \exp\left(-\frac{(x - \mu_k)^2}{2\sigma_k^2}\right)<% endif %>""",
    entry=r"""a_<< i + 1 >> = \frac{<< mixing[i] >>}{\sqrt{2\pi \cdot << variances[i] >>}}
        \exp\left(-\frac{(<< data[point - 1] >> - << means[i] >>)^2}{2 \cdot << variances[i] >>}\right)""",
    small=True,
)
def weighted(given: Mixture, point: int) -> Point:
    heights = solver.weighted_densities(given.data[point - 1], given.mixing, given.means, given.variances)
    require(compare(total(heights), gaussian.SMALLEST_SUM) > 0, f"data value {point} is too far from every component")
    return heights


@em.part(
    "The log-likelihood of the data before the step",
    Number(),
    formula=r"\ell = \sum_i \ln \sum_k \pi_k N(x_i \mid \mu_k, \sigma_k^2)",
    work=r"""<% for heights in weighted.values() %><% if not loop.first %> + <% endif %>
        \ln(<< terms('@', heights) >>)<% endfor %>""",
    units=3,
)
def log_likelihood(weighted: Each[Point]) -> Exact:
    return total(ln(total(heights)) for heights in weighted.values())


@em.part(
    "The responsibilities of the components for $x_<< point >> = << data[point - 1] >>$",
    Vector(low=0, high=1),
    id="responsibility.{point}",
    hint="Multiply each component's density at the point by its weight, then divide by the sum of these products.",
    formula=r"<% if point == 1 %>r_{i,k} = \frac{a_k}{\sum_j a_j}<% endif %>",
    entry=r"r_{<< point >>,<< i + 1 >>} = \frac{<< weighted[i] >>}{<< terms('@', weighted) >>}",
    units=2,
)
def responsibility(weighted: Point) -> Point:
    return solver.normalised(weighted)


@responsibility.mistake("leaving the weights out of the responsibilities", when=lambda mixing: len(set(mixing)) > 1)
def unweighted(weighted: Point, mixing: Point) -> Point:
    return solver.normalised(tuple(map(ratio, weighted, mixing)))


@em.step()
def shares(responsibility: Each[Point]) -> Rows:
    return transpose(list(responsibility.values()))


@em.part(
    "The effective counts $N_k$",
    Vector(low=0),
    formula=r"N_k = \sum_i r_{i,k}",
    entry="N_<< i + 1 >> = << terms('@', shares[i]) >>",
    units=2,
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
    formula=r"\pi_k = \frac{N_k}{n}",
    entry=r"\pi_<< i + 1 >> = \frac{<< effective_counts[i] >>}{<< n >>}",
)
def new_weights(effective_counts: Point, n: int) -> Point:
    return tuple(count / n for count in effective_counts)


@em.part(
    "The new means",
    Vector(),
    id="new.means",
    formula=r"\mu_k = \frac{1}{N_k} \sum_i r_{i,k}\, x_i",
    entry=r"\mu_<< i + 1 >> = \frac{<< terms('@ \cdot @', shares[i], data) >>}{<< effective_counts[i] >>}",
    units=2,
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
    units=3,
    points=2,
)
def new_variances(data: Point, shares: Rows, effective_counts: Point, new_means: Point) -> Point:
    return solver.weighted_variances(data, shares, effective_counts, new_means)


@new_variances.mistake("taking the variance about the old mean")
def about_old_means(data: Point, shares: Rows, effective_counts: Point, means: Point) -> Point:
    return solver.weighted_variances(data, shares, effective_counts, means)


BY_N = "dividing by n instead of the effective count"


@new_means.mistake(BY_N)
def means_by_n(data: Point, shares: Rows, n: int) -> Point:
    return solver.weighted_means(data, shares, [n] * len(shares))


@new_variances.mistake(BY_N)
def variances_by_n(data: Point, shares: Rows, new_means: Point, n: int) -> Point:
    return solver.weighted_variances(data, shares, [n] * len(shares), new_means)


def _has_collapsed(data: Point, variances: Point) -> bool:
    least = COLLAPSED * max(x**2 for x in data)
    return any(compare(variance, least) <= 0 for variance in variances)


@em.step(
    "The density of the new mixture at each data value",
    Vector(low=0),
    entry="p(x_<< i + 1 >>) = << weighted_bells(data[i], new_weights, new_means, new_variances) >>",
    small=True,
)
def new_densities(data: Point, new_weights: Point, new_means: Point, new_variances: Point) -> Point:
    require(not _has_collapsed(data, new_variances), "a component collapses onto one value, so its variance vanishes")
    return tuple(total(solver.weighted_densities(x, new_weights, new_means, new_variances)) for x in data)


@em.part(
    "The log-likelihood of the data after the step",
    Number(),
    id="new.log_likelihood",
    formula=r"\ell = \sum_i \ln p(x_i)",
    work=r"<< terms('\ln(@)', new_densities) >>",
    hint="Find the new mixture's density at each data value, and add the logarithms.",
    units=3,
)
def new_log_likelihood(new_densities: Point) -> Exact:
    return total(map(ln, new_densities))


@em.exhibit
def component_table(mixing: Point, means: Point, variances: Point) -> Grid:
    header = ("Component", tex(r"\text{Weight } \pi"), tex(r"\text{Mean } \mu"), tex(r"\text{Variance } \sigma^2"))
    return table(zip(range(1, len(means) + 1), mixing, means, variances, strict=True), header)


@em.exhibit
def mixture_plot(given: Mixture, new_weights: Point, new_means: Point, new_variances: Point) -> Figure:
    curves = [drawing.Curve(mixture_curve(given.mixing, given.means, given.variances), 1, dashed=True, name="before")]
    if not _has_collapsed(given.data, new_variances):
        curves.append(drawing.Curve(mixture_curve(new_weights, new_means, new_variances), name="after"))
    return density_plot(*curves, data=given.data, description="The mixture's density before and after the step.")
