"""Estimate a density at one point with a kernel."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    Vector,
    drawing,
    exact,
    mean,
    require,
    strip,
    tex,
)
from mlexam.authoring.densities import density_plot, height_marker
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers import kde as solver
from mlexam.solvers.kde import Kernel

Story = Literal["plain", "waiting", "seedlings"]
STORIES: dict[Story, str] = {
    "plain": "A sample has the values: << listed(data) >>.",
    "waiting": "Some patients waited these numbers of minutes: << listed(data) >>.",
    "seedlings": "Some seedlings have these heights, in centimetres: << listed(data) >>.",
}
TASKS: dict[Kernel, str] = {
    "gaussian": r"""Estimate the density at $x = << x >>$ with bandwidth $h = << bandwidth >>$ and the Gaussian kernel
    $K(u) = \frac{1}{\sqrt{2\pi}} e^{-u^2/2}$.""",
    "epanechnikov": r"""Estimate the density at $x = << x >>$ with bandwidth $h = << bandwidth >>$ and the Epanechnikov
    kernel: $K(u) = \frac{3}{4}(1 - u^2)$ for $-1 \le u \le 1$, and 0 elsewhere.""",
    "box": r"""Estimate the density at $x = << x >>$ with bandwidth $h = << bandwidth >>$ and the box kernel: $K(u) = 1$
    for $-\frac{1}{2} \le u \le \frac{1}{2}$, and 0 elsewhere.""",
}
BANDWIDTHS: dict[Kernel, list[float]] = {
    "gaussian": [2, 2.5, 4, 5],
    "epanechnikov": [4, 5, 10],
    "box": [4, 5, 8, 10, 20],
}
MAX_PLOTTED = 30
# Where a curve is sampled, in bandwidths from each data point.
OFFSETS: dict[Kernel, list[float]] = {
    "gaussian": [step / 8 for step in range(-24, 25)],
    "epanechnikov": [step / 8 for step in range(-8, 9)],
    "box": [-0.501, -0.499, 0.499, 0.501],
}


class Sample(Given):
    data: Nums
    kernel: Kernel = "gaussian"
    bandwidth: Num
    x: Num
    story: Story = "plain"

    def check(self) -> None:
        require(self.data, "there are no data")
        require(self.bandwidth > 0, "the bandwidth must be positive")

    @property
    def n(self) -> int:
        return len(self.data)


def kernel_at(kernel: Kernel, u: Exact) -> Tex:
    if kernel == "gaussian":
        return tex(r"K(@) = \frac{1}{\sqrt{2\pi}} \exp\left(-\frac{@^2}{2}\right)", u, u)
    if kernel == "epanechnikov" and abs(u) <= 1:
        return tex(r"K(@) = \frac{3}{4} (1 - @^2)", u, u)
    return tex("K(@)", u)


parzen = Template(
    "kde",
    "Kernel density estimation",
    Sample,
    # A box's values are 0 or 1, so guessing would get half of them.
    parts_for=lambda given: ["scaled_distances", "density"] if given.kernel == "box" else [],
    helpers=[kernel_at, mean],
    symbols={"data": "x", "bandwidth": "h"},
)


@parzen.form
def can_plot(n: int) -> bool:
    return n <= MAX_PLOTTED


parzen.stories(STORIES)
for name, task in TASKS.items():
    parzen.passage(name, task, when=parzen.has("kernel", name))
parzen.passage("distance", "The scaled distance from a data point $x_i$ is $u_i = (x - x_i)/h$, with its sign.")
parzen.closing_passage(
    "plot",
    """The estimate is the sum of one bump for each point. A larger bandwidth makes the bumps wider and lower, so the
    curve is smoother. << bumps >>""",
    when=can_plot,
)

scaled_distances = parzen.formula(
    "scaled_distances = (x - data) / bandwidth",
    "The scaled distances $u_i$, in the order of the data",
    Vector(),
    symbol="u",
    note="Measure how many bandwidths $x$ lies from each data point.",
    work=r"\frac{<< x >> - << data >>}{<< bandwidth >>}",
)
scaled_distances.wrong_formula(
    Mistake("reversed_sign", "subtracting x from the data point instead of the reverse"), "(data - x) / bandwidth"
)


@parzen.part(
    "The kernel values $K(u_i)$, in the order of the data",
    Vector(low=0),
    hint="Put each scaled distance into the kernel.",
    symbol="K(u_@)",
    note="""The kernel gives weight to the points that are near $x$. For the first point it is
    $<< kernel_at(kernel, scaled_distances[0]) >>$, and the table has them all. << contributions >>""",
)
def kernel_values(scaled_distances: Point, kernel: Kernel) -> Point:
    return tuple(solver.height(kernel, u) for u in scaled_distances)


@kernel_values.mistake("letting the box reach a whole bandwidth to each side", when=parzen.has("kernel", "box"))
def double_width(scaled_distances: Point) -> Point:
    return tuple(solver.height("box", u / 2) for u in scaled_distances)


density = parzen.formula(
    "density = sum(kernel_values) / (n * bandwidth)",
    r"The estimated density $\hat p(<< x >>)$",
    Number(low=0),
    symbol=r"\hat p(x)",
    small=True,
    note="Dividing by $n$ and by $h$ makes the area under the whole estimate equal to 1.",
)
density.wrong_formula(
    Mistake("without_bandwidth", "not dividing by the bandwidth"),
    "sum(kernel_values) / n",
    when=~parzen.has("bandwidth", 1),
)
density.wrong_formula(
    Mistake("without_count", "not dividing by the number of points"),
    "sum(kernel_values) / bandwidth",
    when=~parzen.has("n", 1),
)


kernel_values.within(0, 1)


@parzen.exhibit
def contributions(data: Point, scaled_distances: Point, kernel_values: Point) -> Grid:
    return strip([tex("x_i"), tex("u_i"), tex("K(u_i)")], zip(data, scaled_distances, kernel_values, strict=True), 7)


@parzen.exhibit
def bumps(given: Sample, density: Exact) -> Figure:
    centres, h = list(map(float, given.data)), float(given.bandwidth)

    def curve(around: list[float]) -> list[tuple[float, float]]:
        spots = sorted({at + h * offset for at in around for offset in OFFSETS[given.kernel]})
        heights = (sum(solver.rough_height(given.kernel, (x - at) / h) for at in around) for x in spots)
        return [(x, height / (given.n * h)) for x, height in zip(spots, heights, strict=True)]

    return density_plot(
        *(drawing.Curve(curve([at]), 1, dashed=True) for at in centres),
        drawing.Curve(curve(centres), name="estimate"),
        *height_marker(given.x, density),
        data=given.data,
        description="The kernel around each data point, and their sum, which is the estimated density.",
    )


@parzen.meaning(
    "The first value, << data[0] >>, is removed from the data. What happens to the estimate at $x = << x >>$?",
    TRENDS,
    when=~parzen.has("n", 1),
    hint="Both the sum and $n$ change. Compare this point's kernel value with the mean kernel value.",
    note="""The estimate is the mean kernel value, $<< rounded(mean(kernel_values)) >>$, divided by $h$. The first
    point has the kernel value $<< rounded(kernel_values[0]) >>$. Removing a value that is below the mean raises the
    mean, and removing one above it lowers the mean.""",
)
def without_first(kernel_values: Point) -> str:
    return trend(mean(kernel_values), mean(kernel_values[1:]))


@parzen.draw
def draw(
    rng: Rng, size: Annotated[int, Field(ge=4, le=10)] = 6, kernel: Kernel = "gaussian", story: Story = "waiting"
) -> Sample:
    # With h = n, leaving out one divisor could not be told from leaving out the other.
    bandwidth = rng.choice([h for h in BANDWIDTHS[kernel] if h != size])
    reach = max(size - 2, int(bandwidth * (2.6 if kernel == "gaussian" else 1.4)))
    gaps = rng.sample([gap for gap in range(-reach, reach + 1) if gap], size)
    inside = sum(solver.rough_height(kernel, gap / bandwidth) > 0 for gap in gaps)
    if kernel != "gaussian" and not size / 2 <= inside < size:
        raise Unfair("at least half of the points are inside the window, and one is outside")
    x = reach + rng.integer(1, 12)
    return Sample(data=tuple(x + gap for gap in gaps), kernel=kernel, bandwidth=exact(bandwidth), x=x, story=story)
