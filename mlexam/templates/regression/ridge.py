"""Fit a linear model with a penalty on its weights."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Exact,
    Figure,
    Given,
    Grid,
    Matrix,
    Mistake,
    Num,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Vector,
    compare,
    drawing,
    exact,
    mean,
    require,
    table,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.authoring.samples import (
    average,
    check_points,
    column,
    deviations,
    feature_rows,
    has_no_negative_variance,
    inverted,
)
from mlexam.solvers.geometry import centre, dot
from mlexam.solvers.linear_algebra import add, apply, determinant, diagonal, gram, inverse, solve, transpose
from mlexam.solvers.moments import centred

SINGULAR = "the matrix is singular, so the weights are not unique: raise lambda"

Story = Literal["plain", "soil"]


class Examples(Given):
    inputs: tuple[Nums, ...]
    targets: Nums
    strength: Annotated[Num, Convention(0, Mistake("no_penalty", "leaving out the penalty", guarded=False))] = Field(
        alias="lambda"
    )
    intercept: bool = True
    query: Nums | None = None
    story: Story = "plain"

    def check(self) -> None:
        check_points(self.inputs, self.query)
        require(self.n == len(self.targets), f"there are {self.n} inputs and {len(self.targets)} targets")
        require(self.strength >= 0, "lambda cannot be negative")

    @property
    def n(self) -> int:
        return len(self.inputs)

    @property
    def constant_fit(self) -> Exact:
        """The prediction when all weights are 0."""
        return mean(self.targets) if self.intercept else exact(0)


def penalised_gram(design: Rows, strength: Exact) -> Rows:
    """XᵀX + λI."""
    return add(gram(design), diagonal([strength] * len(design[0])))


ridge = Template(
    "ridge",
    "Ridge regression",
    Examples,
    r"""
    Fit $\hat y = << model >>$ to these examples by minimising the cost
    $J = \mathrm{SSE} + \lambda {\lVert w \rVert}^2$ with $\lambda = << strength >>$, where SSE is the sum of squared
    residuals. << example_table >>
    """,
    parts=["matrix", "vector", "weights", "bias", "cost", "prediction"],
    parts_for=lambda given: [] if given.intercept else ["matrix", "vector", "weights", "cost", "prediction"],
    helpers=[average, column, inverted, transpose],
    symbols={"strength": r"\lambda", "query": "x"},
)
ridge.stories({"soil": "A farmer predicts the change $y$ in the yield of a plot from measurements $x$ of its soil."})
has_bias, penalised = ridge.has("intercept"), ~ridge.has("strength", 0)


@ridge.form
def one_feature(inputs: Rows) -> bool:
    return len(inputs[0]) == 1


ridge.passage("bias", "The bias $b$ is not penalised.", when=has_bias)
ridge.passage("no_bias", "There is no bias ($b = 0$).", when=~has_bias)
ridge.passage(
    "centred",
    "$X$ has a row for each example, holding its features minus their means, and no column of ones.",
    when=has_bias,
    about=["matrix", "vector"],
)
ridge.passage(
    "uncentred",
    "$X$ has a row for each example, holding its features as they are.",
    when=~has_bias,
    about=["matrix", "vector"],
)
ridge.closing_passage("plot", "The fitted line: << fitted_line >>", when=one_feature)


@ridge.step(
    "The means of the features",
    Vector(),
    when=has_bias,
    entry=r"\bar x_<< i + 1 >> = << average(inputs, i) >>",
    note="Subtracting the means takes the bias out of the problem, so the penalty reaches only the weights.",
)
def input_means(inputs: Rows) -> Point:
    return centre(inputs)


@ridge.step()
def design(inputs: Rows, input_means: Point | None) -> Rows:
    return centred(inputs, input_means) if input_means else inputs


design.wrong_formula(Mistake("uncentred", "not centring the features", guarded=False), "inputs", when=has_bias)


@ridge.part(
    r"The matrix $X^\top X + \lambda I$",
    Matrix(),
    formula=r"X^\top X + \lambda I",
    work=r"<< transpose(design) >> << design >> + << strength >> \cdot I",
    hint=r"Multiply the columns of $X$ with each other, then add $\lambda$ on the diagonal only.",
    note=r"""The cost is least where its gradient is 0, which gives the equations
    $(X^\top X + \lambda I) \, w = X^\top y$. The penalty adds $\lambda$ to the diagonal only.""",
)
def matrix(design: Rows, strength: Exact) -> Rows:
    return penalised_gram(design, strength)


@matrix.mistake("adding λ to every entry instead of the diagonal", when=penalised & ~one_feature)
def added_everywhere(design: Rows, strength: Exact) -> Rows:
    return tuple(tuple(entry + strength for entry in row) for row in gram(design))


@matrix.mistake("using nλ in place of λ", when=penalised)
def scaled_by_n(design: Rows, strength: Exact, n: int) -> Rows:
    return penalised_gram(design, n * strength)


@ridge.part(
    r"The vector $X^\top y$",
    Vector(),
    formula=r"X^\top y",
    work="<< transpose(design) >> << column(targets) >>",
    hint="Multiply each column of $X$ with the targets.",
    note="Each entry measures how one feature varies together with the target.",
)
def vector(design: Rows, targets: Point) -> Point:
    return apply(transpose(design), targets)


@ridge.step("The inverse of the matrix", Matrix(), quiet=True)
def inverse_matrix(matrix: Rows) -> Rows:
    require(compare(determinant(matrix), 0), SINGULAR)
    return inverse(matrix)


@ridge.part(
    "The weights $w$",
    Vector(),
    symbol="w",
    formula=r"(X^\top X + \lambda I)^{-1} X^\top y",
    work="<< inverted(matrix) >> << column(vector) >>",
    note=r"Solve the equations. A larger $\lambda$ would make $w$ shorter.",
)
def weights(matrix: Rows, vector: Point) -> Point:
    require(compare(determinant(matrix), 0), SINGULAR)
    return solve(matrix, vector)


@ridge.part(
    "The bias $b$",
    Number(),
    symbol="b",
    formula={has_bias: r"\bar y - w \cdot \bar x"},
    work={has_bias: r"<< average(column(targets), 0) >> - (<< terms('@ \cdot @', weights, input_means) >>)"},
    note={has_bias: "The bias has no penalty, so the model passes through the point of the means."},
)
def bias(targets: Point, weights: Point, input_means: Point | None) -> Exact:
    return mean(targets) - dot(weights, input_means) if input_means else exact(0)


PENALISED_BIAS = Mistake("penalised_bias", "penalising the bias as well as the weights")


@weights.mistake(PENALISED_BIAS, when=has_bias & penalised)
def weights_beside_ones(inputs: Rows, targets: Point, strength: Exact) -> Point:
    padded = tuple((exact(1), *row) for row in inputs)
    return solve(penalised_gram(padded, strength), apply(transpose(padded), targets))[1:]


@bias.mistake(PENALISED_BIAS, when=has_bias & penalised)
def shrunken_bias(targets: Point, weights: Point, input_means: Point, strength: Exact, n: int) -> Exact:
    return (mean(targets) - dot(weights, input_means)) * n / (n + strength)


@ridge.step(
    "The residuals",
    Vector(),
    symbol="e_@",
    formula=r"y_i - (w \cdot x_i + b)",
    entry=r"e_<< i + 1 >> = << targets[i] >> - (<< terms('@ \cdot @', weights, inputs[i]) >> + << bias >>)",
)
def residuals(inputs: Rows, targets: Point, weights: Point, bias: Exact) -> Point:
    return tuple(target - dot(weights, row) - bias for row, target in zip(inputs, targets, strict=True))


ridge.formula(
    "sse = sum(residuals^2)",
    "The sum of squared residuals, SSE",
    Number(low=0),
    symbol=r"\mathrm{SSE}",
    tolerance_units=2,
)
ridge.formula(
    "penalty = strength * sum(weights^2)",
    "The penalty term of the cost",
    Number(low=0),
    symbol=r"\lambda {\lVert w \rVert}^2",
)
ridge.formula(
    "cost = sse + penalty",
    "The cost $J$ of the fitted model",
    Number(low=0),
    symbol="J",
    tolerance_units=2,
    note="Ridge regression accepts a larger SSE than least squares in return for smaller weights.",
)
ridge.formula(
    "prediction = sum(weights * query) + bias",
    r"The prediction $\hat y$ at $x = << query if len(query) > 1 else query[0] >>$",
    symbol=r"\hat y",
    when=ridge.has("query"),
)


weights.route(lambda inverse_matrix, vector: apply(inverse_matrix, vector))
input_means.within("inputs")
matrix.possible(lambda matrix: has_no_negative_variance(matrix))


@ridge.exhibit
def model(intercept: bool) -> Tex:
    return tex(r"w \cdot x + b" if intercept else r"w \cdot x")


@ridge.exhibit
def example_table(inputs: Rows, targets: Point) -> Grid:
    return table([*feature_rows(inputs), (tex("y"), *targets)], row_headers=True)


@ridge.exhibit
def fitted_line(inputs: Rows, targets: Point, weights: Point, bias: Exact) -> Figure:
    return drawing.plot(
        drawing.Straight((weights[0], -1), bias, series=1, name="ridge fit"),
        drawing.Dots([(x, y) for (x,), y in zip(inputs, targets, strict=True)], name="examples"),
        description="The examples and the line that ridge regression fits to them.",
        x_label=("x", "1"),
        y_label="y",
    )


@ridge.meaning(
    r"""The penalty $\lambda$ is made extremely large. What happens to the prediction at
    $x = << query if len(query) > 1 else query[0] >>$?""",
    TRENDS,
    when=ridge.has("query"),
    hint="What do the weights become, and what is then left of the model?",
    note="""The weights go to 0, so the model underfits: it predicts $<< constant_fit >>$ for every $x$. That is
    the mean of $y$ if there is a bias, and otherwise 0. The prediction is now $<< rounded(prediction) >>$.""",
)
def heavy_penalty(prediction: Exact, constant_fit: Exact) -> str:
    return trend(prediction, constant_fit)


@ridge.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=3, le=6)] = 4,
    features: Literal[1, 2] = 2,
    intercept: bool = True,
    story: Story = "soil",
) -> Examples:
    while True:
        columns = [deviations(rng, size, 2) if intercept else rng.integers(-1, 3, size) for _ in range(features)]
        strength = rng.integer(1, 6)
        if targets := _pleasant_targets(rng, columns, strength):
            break
    if not intercept and rng.chance():  # Otherwise nearly every prediction would be positive.
        targets = [-target for target in targets]
    shifts = rng.integers(2, 5, features) if intercept else (0,) * features
    inputs = transpose([[at + shift for at in values] for values, shift in zip(columns, shifts, strict=True)])
    while (query := rng.integers(1, 7, features)) in (*inputs, shifts):
        pass
    return Examples.model_validate(
        {
            "inputs": inputs,
            "targets": targets,
            "lambda": strength,
            "intercept": intercept,
            "query": query,
            "story": story,
        }
    )


def _pleasant_targets(rng: Rng, columns: list[tuple[int, ...]], strength: int) -> list[int] | None:
    """Targets with a whole mean that give weights in tenths, none 0 and one of at least a half, if some turn up."""

    def inner(first: tuple[int, ...], second: tuple[int, ...]) -> int:
        return sum(p * q for p, q in zip(first, second, strict=True))

    first, last = columns[0], columns[-1]
    a, d = inner(first, first) + strength, inner(last, last) + strength
    b = inner(first, last) if len(columns) == 2 else 0
    if (len(columns) == 2 and (not b or first == last)) or (det := a * d - b * b) % 5:
        return None
    for _ in range(8):
        middle = rng.integer(5, 12)
        targets = tuple(middle + step for step in deviations(rng, len(first), 5))
        u, v = inner(first, targets), inner(last, targets)
        tops = abs(d * u - b * v), abs(a * v - b * u)
        if u and v and 2 * max(tops) >= det and all(top and 10 * top % det == 0 for top in tops):
            return list(targets)
    return None
