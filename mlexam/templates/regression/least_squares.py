"""Fit a straight line by least squares, and use it."""

from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Number,
    Point,
    Rng,
    Template,
    Vector,
    approximate,
    drawing,
    mean,
    ratio,
    sqrt,
)
from mlexam.solvers import least_squares as solver
from mlexam.templates._linear_forms import linear_form
from mlexam.templates.regression._least_squares_data import Points, Story, draw_points

line = Template(
    "least-squares",
    "Least-squares line",
    Points,
    r"""
    In the table, $x$ is << meanings[0] >> and $y$ is << meanings[1] >>.
    Fit the line $\hat y = a + bx$ by least squares.
    << table([(tex("x"),) + x, (tex("y"),) + y], row_headers=True) >>
    $S_{xy}$, $S_{xx}$ and $S_{yy}$ are sums of products about the means, not divided by $n$.
    A residual is the observed value minus the fitted one.
    """,
    parts=["sxy", "sxx", "slope", "intercept", "prediction"],
    closing=r"""The fitted line is $\hat y = << linear_form([intercept, slope], [None, tex("x")]) >>$.
    << fitted_line >>""",
    helpers=[linear_form],
)


@line.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=4, le=10)] = 5, story: Story = "plain") -> Points:
    return draw_points(rng, size, story)


@line.part(r"The mean $\bar x$", Number(), formula=r"\bar x", work=r"\frac{<< terms('@', x) >>}{<< n >>}")
def mean_x(x: Point) -> Exact:
    return mean(x)


@line.part(r"The mean $\bar y$", Number(), formula=r"\bar y", work=r"\frac{<< terms('@', y) >>}{<< n >>}")
def mean_y(y: Point) -> Exact:
    return mean(y)


@line.part(
    "The sum of products $S_{xy}$",
    Number(),
    formula=r"S_{xy} = \sum (x_i - \bar x)(y_i - \bar y)",
    work="<< terms('(@ - @)(@ - @)', x, mean_x, y, mean_y) >>",
)
def sxy(x: Point, y: Point, mean_x: Exact, mean_y: Exact) -> Exact:
    return solver.cross_sum(x, y, mean_x, mean_y)


@line.part(
    "The sum of squares $S_{xx}$",
    Number(low=0),
    formula=r"S_{xx} = \sum (x_i - \bar x)^2",
    work="<< terms('(@ - @)^2', x, mean_x) >>",
)
def sxx(x: Point, mean_x: Exact) -> Exact:
    return solver.cross_sum(x, x, mean_x, mean_x)


UNCENTRED = "summing products without subtracting the means"


@sxy.mistake(UNCENTRED)
def raw_sxy(x: Point, y: Point) -> Exact:
    return solver.cross_sum(x, y)


@sxx.mistake(UNCENTRED)
def raw_sxx(x: Point) -> Exact:
    return solver.cross_sum(x, x)


@line.step(
    "The sum of squares $S_{yy}$",
    Number(low=0),
    formula=r"S_{yy} = \sum (y_i - \bar y)^2",
    work="<< terms('(@ - @)^2', y, mean_y) >>",
)
def syy(y: Point, mean_y: Exact) -> Exact:
    return solver.cross_sum(y, y, mean_y, mean_y)


@line.part("The slope $b$", Number(), formula=r"b = \frac{S_{xy}}{S_{xx}}", work=r"\frac{<< sxy >>}{<< sxx >>}")
def slope(sxy: Exact, sxx: Exact) -> Exact:
    return ratio(sxy, sxx)


@slope.mistake("dividing Sxx by Sxy")
def inverted(sxy: Exact, sxx: Exact) -> Exact:
    return ratio(sxx, sxy)


@slope.mistake("regressing x on y, which divides by Syy")
def x_on_y(sxy: Exact, syy: Exact) -> Exact:
    return ratio(sxy, syy)


@line.part(
    "The intercept $a$",
    Number(),
    formula=r"a = \bar y - b \bar x",
    work=r"<< mean_y >> - << slope >> \cdot << mean_x >>",
)
def intercept(mean_x: Exact, mean_y: Exact, slope: Exact) -> Exact:
    return mean_y - slope * mean_x


@intercept.mistake("adding the slope times the mean of x instead of subtracting it")
def added(mean_x: Exact, mean_y: Exact, slope: Exact) -> Exact:
    return mean_y + slope * mean_x


@line.part(
    r"The prediction $\hat y$ at $x = << predict_at >>$",
    Number(),
    when=lambda predict_at: predict_at is not None,
    formula=r"\hat y = a + bx",
    work=r"<< intercept >> + << slope >> \cdot << predict_at >>",
)
def prediction(intercept: Exact, slope: Exact, predict_at: Exact) -> Exact:
    return intercept + slope * predict_at


@prediction.mistake("swapping the slope and the intercept")
def swapped(intercept: Exact, slope: Exact, predict_at: Exact) -> Exact:
    return slope + intercept * predict_at


@line.part(
    "The residuals, in the order of the table",
    Vector(),
    formula="e_i = y_i - (a + b x_i)",
    entry=r"e_<< i + 1 >> = << y[i] >> - \left(<< intercept >> + << slope >> \cdot << x[i] >>\right)",
)
def residuals(x: Point, y: Point, intercept: Exact, slope: Exact) -> Point:
    return solver.residuals(x, y, intercept, slope)


@line.part(
    "The sum of squared residuals, SSE",
    Number(low=0),
    formula=r"\mathrm{SSE} = \sum e_i^2",
    work="<< terms('@^2', residuals) >>",
    small=True,
    units=2,
)
def sse(residuals: Point) -> Exact:
    return solver.cross_sum(residuals, residuals)


@line.part(
    "The coefficient of determination $R^2$",
    Number(high=1),
    formula=r"R^2 = 1 - \frac{\mathrm{SSE}}{S_{yy}}",
    work=r"1 - \frac{<< sse >>}{<< syy >>}",
)
def r_squared(sse: Exact, syy: Exact) -> Exact:
    return 1 - ratio(sse, syy)


@r_squared.mistake("reporting the correlation r instead of its square")
def not_squared(sse: Exact, syy: Exact, sxy: Exact) -> Exact:
    return sqrt(1 - ratio(sse, syy)) * (-1 if sxy < 0 else 1)


@r_squared.mistake("reporting SSE/Syy, the share that the line leaves unexplained")
def unexplained(sse: Exact, syy: Exact) -> Exact:
    return ratio(sse, syy)


@line.exhibit
def fitted_line(x: Point, y: Point, intercept: Exact, slope: Exact) -> Figure:
    points = tuple(zip(x, y, strict=True))
    return drawing.plot(
        drawing.Segments([(point, (point[0], intercept + slope * point[0])) for point in points], dashed=True),
        drawing.Straight((slope, -1), intercept, series=1, name="fitted line"),
        drawing.Dots(points, name="observed"),
        description="The observed points, the fitted line and the residuals between them.",
        x_label="x",
        y_label="y",
    )


@line.fair("the intercept is clearly not 0")
def clear_intercept(intercept: Exact) -> bool:
    return abs(approximate(intercept)) >= 0.25
