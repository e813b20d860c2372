"""Fit a straight line by least squares, and use it."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Formula,
    Given,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    Unfair,
    Vector,
    approximate,
    drawing,
    ratio,
    require,
    sqrt,
)
from mlexam.authoring.linear_forms import linear_form
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.samples import plane_scatter

SAMPLES_TRIED = 200
# A drawn slope is a whole number of twentieths, so nothing that follows from it needs rounding.
SLOPE_DENOMINATOR = 20

Story = Literal["plain", "study", "advertising", "fertiliser"]


class Points(Given):
    x: Nums
    y: Nums
    predict_at: Num | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.x) == len(self.y), f"x has {len(self.x)} values and y has {len(self.y)}: they must pair up")
        require(
            len(set(self.x)) > 1, "a line needs two different x: when all are equal, Sxx is 0 and there is no slope"
        )

    @property
    def n(self) -> int:
        return len(self.x)

    @property
    def rightmost(self) -> Point:
        return max(zip(self.x, self.y, strict=True))


line = Template(
    "least-squares",
    "Least-squares line",
    Points,
    r"""
    Fit the line $\hat y = a + bx$ by least squares.
    << table([(tex("x"),) + x, (tex("y"),) + y], row_headers=True) >>
    """,
    parts=["sxy", "sxx", "slope", "intercept", "prediction"],
    closing=r"""The fitted line is $\hat y = << linear_form([intercept, slope], [None, tex("x")]) >>$.
    No other line has a smaller sum of squared vertical distances to the points. << fitted_line >>""",
    helpers=[linear_form],
    symbols={"predict_at": "x"},
)
line.stories(
    {
        "plain": "In the table, $x$ is the input and $y$ is the observed output.",
        "study": "In the table, $x$ is the number of hours that a student revised and $y$ is their score in a test.",
        "advertising": """In the table, $x$ is a shop's weekly spending on advertising and $y$ is its sales, both in
        thousands.""",
        "fertiliser": "In the table, $x$ is the fertiliser spread on a plot and $y$ is its yield, both in kilograms.",
    }
)
line.passage(
    "sums", "$S_{xy}$ and $S_{xx}$ are sums of products about the means, not divided by $n$.", about=["sxy", "sxx"]
)
line.passage("residual", "A residual is the observed value minus the fitted one.", about=["residuals"])


mean_x = line.formula("mean_x = mean(x)", r"The mean $\bar x$", symbol=r"\bar x")
mean_y = line.formula("mean_y = mean(y)", r"The mean $\bar y$", symbol=r"\bar y")

sxy = line.formula(
    "sxy = sum((x - mean_x) * (y - mean_y))",
    "The sum of products $S_{xy}$",
    symbol="S_{xy}",
    note="This sum is positive if $y$ tends to be above its mean where $x$ is above its mean.",
)
sxx = line.formula(
    "sxx = sum((x - mean_x)^2)",
    "The sum of squares $S_{xx}$",
    Number(low=0),
    symbol="S_{xx}",
    note="This sum measures how widely $x$ is spread.",
)
line.formula("syy = sum((y - mean_y)^2)", "The sum of squares $S_{yy}$", Number(low=0), symbol="S_{yy}", askable=False)

UNCENTRED = Mistake("uncentred", "summing products without subtracting the means")
sxy.wrong_formula(UNCENTRED, "sum(x * y)")
sxx.wrong_formula(UNCENTRED, "sum(x^2)")
BY_N = Mistake("by_n", "dividing the sums by n", guarded=False)
BY_N_MINUS_ONE = Mistake("by_n_minus_one", "dividing the sums by n − 1", guarded=False)
for mistake, divisor in ((BY_N, "n"), (BY_N_MINUS_ONE, "(n - 1)")):
    sxy.wrong_formula(mistake, f"sum((x - mean_x) * (y - mean_y)) / {divisor}")
    sxx.wrong_formula(mistake, f"sum((x - mean_x)^2) / {divisor}")

slope = line.formula(
    "slope = sxy / sxx",
    "The slope $b$",
    symbol="b",
    note=r"""The squared error is least where its derivatives are 0. Solving for $b$ gives this ratio, which is the
    change in $\hat y$ when $x$ increases by 1.""",
)
slope.wrong_formula(Mistake("inverted", "dividing Sxx by Sxy"), "sxx / sxy")
slope.wrong_formula(Mistake("x_on_y", "regressing x on y, which divides by Syy"), "sxy / syy")

intercept = line.formula(
    "intercept = mean_y - slope * mean_x",
    "The intercept $a$",
    symbol="a",
    note=r"The least-squares line passes through the point of the means, $(\bar x, \bar y)$.",
)
intercept.wrong_formula(
    Mistake("added", "adding the slope times the mean of x instead of subtracting it"), "mean_y + slope * mean_x"
)

prediction = line.formula(
    "prediction = intercept + slope * predict_at",
    r"The prediction $\hat y$ at $x = << predict_at >>$",
    symbol=r"\hat y",
    when=line.has("predict_at"),
    note="Put the new $x$ into the line. A prediction is less safe outside the range of the data.",
)
SWAPPED = Mistake("swapped", "swapping the slope and the intercept")
prediction.wrong_formula(SWAPPED, "slope + intercept * predict_at")

line.formula(
    "residuals = y - (intercept + slope * x)", "The residuals, in the order of the table", Vector(), symbol="e"
)
sse = line.formula(
    "sse = sum(residuals^2)",
    "The sum of squared residuals, SSE",
    Number(low=0),
    symbol=r"\mathrm{SSE}",
    small=True,
    tolerance_units=2,
    note="This is the sum that least squares makes as small as possible.",
)

r_squared = line.formula(
    "r_squared = 1 - sse / syy",
    "The coefficient of determination $R^2$",
    Number(high=1),
    symbol="R^2",
    note="$R^2$ is the share of the variation in $y$ that the line explains.",
)


@r_squared.mistake("reporting the correlation r instead of its square")
def not_squared(sse: Exact, syy: Exact, sxy: Exact) -> Exact:
    return sqrt(1 - ratio(sse, syy)) * (-1 if sxy < 0 else 1)


r_squared.wrong_formula(
    Mistake("unexplained", "reporting SSE/Syy, the share that the line leaves unexplained"), "sse / syy"
)


sxy.route("sum(x * y) - n * mean_x * mean_y")
sxx.route("sum(x^2) - n * mean_x^2")
prediction.route("mean_y + slope * (predict_at - mean_x)")
sse.route("syy - slope * sxy")
r_squared.route("sxy^2 / (sxx * syy)")
r_squared.route("slope * sxy / syy")
mean_x.within("x")
mean_y.within("y")
r_squared.within(0, 1)


equation = line.formula(
    "equation = intercept + slope * x",
    r"The fitted line: $\hat y$ as a formula in $x$",
    Formula({"x": (-10, 10)}),
    symbol=r"\hat y",
    hint=r"The line is $\hat y = a + bx$.",
    also="equation",
)
equation.wrong_formula(SWAPPED, "slope + intercept * x")


@line.meaning(
    "The point $<< rightmost >>$ is removed, and the line is fitted again. What happens to the slope $b$?",
    TRENDS,
    when=lambda x: len(set(x)) > 2,
    hint="Does this point lie above your line, or below it?",
    note=r"""At $x = << rightmost[0] >>$ the line gives $\hat y = << intercept + slope * rightmost[0] >>$, and the point
    has $y = << rightmost[1] >>$. A point above the right end of the line pulls that end up, so the slope decreases
    without it. A point below the line does the opposite, and a point on the line does not pull at all.""",
)
def slope_without_point(rightmost: Point, intercept: Exact, slope: Exact) -> str:
    at, observed = rightmost
    return trend(observed, intercept + slope * at)


def _axes(x: Point, y: Point, *layers: drawing.Layer, description: str = "Axes to draw on.") -> Figure:
    return drawing.plot(
        *layers,
        description=description,
        x_label="x",
        y_label="y",
        x_range=drawing.round_range(x),
        y_range=drawing.round_range(y),
        width=110,
        height=80,
    )


@line.drawing(
    "Plot the points, and draw the fitted line.",
    ["The points are plotted in the right places.", "The line is straight, with the fitted slope and intercept."],
    on=lambda x, y: _axes(x, y),
    hint=r"Work out $\hat y$ at two values of $x$ that are far apart, and join those two points.",
)
def fitted_line(x: Point, y: Point, intercept: Exact, slope: Exact) -> Figure:
    points = tuple(zip(x, y, strict=True))
    ends = [drawing.in_words((at, intercept + slope * at)) for at in (min(x), max(x))]
    return _axes(
        x,
        y,
        drawing.Segments([(point, (point[0], intercept + slope * point[0])) for point in points], dashed=True),
        drawing.Straight((slope, -1), intercept, series=1, name="fitted line"),
        drawing.Dots(points, name="observed"),
        description=f"The observed points, and the fitted line through {ends[0]} and {ends[1]}.",
    )


@line.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=4, le=10)] = 5, story: Story = "study") -> Points:
    """Whole numbers with whole means. Only the plain story can slope downwards."""
    direction = rng.choice([1, -1]) if story == "plain" else 1
    for _ in range(SAMPLES_TRIED):
        x = _inputs(rng, size)
        quarters = direction * rng.integer(3, 12)
        y = [quarters * at // 4 + rng.integer(-2, 2) for at in x]
        y[rng.integer(0, size - 1)] += (2 - sum(y)) % size - 2
        sxx, sxy, syy = plane_scatter(list(zip(x, y, strict=True)), (sum(x) // size, sum(y) // size))
        # A slope of 1 would hide a division the wrong way round.
        pleasant = SLOPE_DENOMINATOR * sxy % sxx == 0 and sxx <= 2 * abs(sxy) != 2 * sxx
        if pleasant and 0.7 <= sxy**2 / (sxx * syy) <= 0.99:
            lift = rng.integer(2, 15) - min(y)
            unseen = [at for at in range(2, x[-1] + 3) if at not in x and at * size != sum(x)]
            return Points(x=tuple(x), y=tuple(value + lift for value in y), predict_at=rng.choice(unseen), story=story)
    raise Unfair("the slope is a short decimal, and the trend is plain but the points are not on a line")


def _inputs(rng: Rng, size: int) -> list[int]:
    while True:
        x = sorted(rng.sample(range(1, 2 * size + 5), size))
        if sum(x) % size == 0:
            return x


@line.fair("the intercept is clearly not 0")
def clear_intercept(intercept: Exact) -> bool:
    return abs(approximate(intercept)) >= 0.25
