"""Fit a linear model with a penalty on its weights."""

from mlexam.authoring import (
    Exact,
    Figure,
    Grid,
    Matrix,
    Number,
    Point,
    Rows,
    Template,
    Vector,
    compare,
    drawing,
    exact,
    mean,
    require,
    table,
    tex,
)
from mlexam.authoring.samples import average, column, feature_rows, inverted
from mlexam.solvers import ridge as solver
from mlexam.solvers.geometry import centre, dot
from mlexam.solvers.linear_algebra import determinant, gram, solve, transpose
from mlexam.solvers.moments import centred
from mlexam.templates.regression._ridge_data import Examples, draw

ridge = Template(
    "ridge",
    "Ridge regression",
    Examples,
    r"""
    Fit $\hat y = w \cdot x<% if intercept %> + b<% endif %>$ to these examples by minimising the cost
    $J = \mathrm{SSE} + \lambda {\lVert w \rVert}^2$ with $\lambda = << strength >>$, where SSE is the sum of squared
    residuals. << example_table >>
    <% if intercept %>The bias $b$ is not penalised. $X$ has a row for each example, holding its features minus their
    means, and no column of ones.<% else %>There is no bias ($b = 0$). $X$ has a row for each example, holding its
    features as they are.<% endif %>
    """,
    parts=["matrix", "vector", "weights", "bias", "cost", "prediction"],
    parts_for=lambda given: [] if given.intercept else ["matrix", "vector", "weights", "cost", "prediction"],
    closing="<% if len(inputs[0]) == 1 %>The fitted line: << fitted_line >><% endif %>",
    helpers=[average, column, inverted, transpose],
)
ridge.draw(draw)


@ridge.step(
    "The means of the features",
    Vector(),
    when=lambda intercept: intercept,
    entry=r"\bar x_<< i + 1 >> = << average(inputs, i) >>",
)
def input_means(inputs: Rows) -> Point:
    return centre(inputs)


@ridge.step()
def design(inputs: Rows, input_means: Point | None) -> Rows:
    return centred(inputs, input_means) if input_means else inputs


@ridge.part(
    r"The matrix $X^\top X + \lambda I$",
    Matrix(),
    formula=r"X^\top X + \lambda I",
    work=r"<< transpose(design) >> << design >> + << strength >> \cdot I",
    hint=r"Multiply the columns of $X$ with each other, then add $\lambda$ on the diagonal only.",
)
def matrix(design: Rows, strength: Exact) -> Rows:
    return solver.penalised_gram(design, strength)


@matrix.mistake(
    "adding λ to every entry instead of the diagonal", when=lambda inputs, strength: len(inputs[0]) > 1 and strength > 0
)
def added_everywhere(design: Rows, strength: Exact) -> Rows:
    return tuple(tuple(entry + strength for entry in row) for row in gram(design))


@matrix.mistake("using nλ in place of λ", when=lambda strength: strength > 0)
def scaled_by_n(design: Rows, strength: Exact, n: int) -> Rows:
    return solver.penalised_gram(design, n * strength)


@ridge.part(
    r"The vector $X^\top y$",
    Vector(),
    formula=r"X^\top y",
    work="<< transpose(design) >> << column(targets) >>",
    hint="Multiply each column of $X$ with the targets.",
)
def vector(design: Rows, targets: Point) -> Point:
    return solver.correlations(design, targets)


@ridge.part(
    "The weights $w$",
    Vector(),
    formula=r"w = (X^\top X + \lambda I)^{-1} X^\top y",
    work="<< inverted(matrix) >> << column(vector) >>",
)
def weights(matrix: Rows, vector: Point) -> Point:
    require(compare(determinant(matrix), 0), "the matrix is singular, so the weights are not unique: raise lambda")
    return solve(matrix, vector)


@ridge.part(
    "The bias $b$",
    Number(),
    formula=r"b<% if intercept %> = \bar y - w \cdot \bar x<% endif %>",
    work=r"""<% if intercept %>
        << average(column(targets), 0) >> - (<< terms('@ \cdot @', weights, input_means) >>)<% endif %>""",
)
def bias(targets: Point, weights: Point, input_means: Point | None) -> Exact:
    return mean(targets) - dot(weights, input_means) if input_means else exact(0)


PENALISED_BIAS = "penalising the bias as well as the weights"


def has_bias_to_penalise(intercept: bool, strength: Exact) -> bool:
    return intercept and strength > 0


@weights.mistake(PENALISED_BIAS, when=has_bias_to_penalise)
def weights_beside_ones(inputs: Rows, targets: Point, strength: Exact) -> Point:
    padded = [(exact(1), *row) for row in inputs]
    return solve(solver.penalised_gram(padded, strength), solver.correlations(padded, targets))[1:]


@bias.mistake(PENALISED_BIAS, when=has_bias_to_penalise)
def shrunken_bias(targets: Point, weights: Point, input_means: Point, strength: Exact, n: int) -> Exact:
    return (mean(targets) - dot(weights, input_means)) * n / (n + strength)


@ridge.step(
    "The residuals",
    Vector(),
    formula=r"e_i = y_i - (w \cdot x_i + b)",
    entry=r"e_<< i + 1 >> = << targets[i] >> - (<< terms('@ \cdot @', weights, inputs[i]) >> + << bias >>)",
)
def residuals(inputs: Rows, targets: Point, weights: Point, bias: Exact) -> Point:
    return tuple(target - dot(weights, row) - bias for row, target in zip(inputs, targets, strict=True))


@ridge.part(
    "The sum of squared residuals, SSE",
    Number(low=0),
    formula=r"\mathrm{SSE} = \sum e_i^2",
    work="<< terms('@^2', residuals) >>",
    units=2,
)
def sse(residuals: Point) -> Exact:
    return dot(residuals, residuals)


@ridge.part(
    "The penalty term of the cost",
    Number(low=0),
    formula=r"\lambda {\lVert w \rVert}^2",
    work=r"<< strength >> \cdot (<< terms('@^2', weights) >>)",
)
def penalty(weights: Point, strength: Exact) -> Exact:
    return strength * dot(weights, weights)


@ridge.part(
    "The cost $J$ of the fitted model",
    Number(low=0),
    formula=r"J = \mathrm{SSE} + \lambda {\lVert w \rVert}^2",
    work="<< sse >> + << penalty >>",
    units=2,
)
def cost(sse: Exact, penalty: Exact) -> Exact:
    return sse + penalty


@ridge.part(
    r"The prediction $\hat y$ at $x = << query if len(query) > 1 else query[0] >>$",
    Number(),
    when=lambda query: query is not None,
    formula=r"\hat y = w \cdot x + b",
    work=r"<< terms('@ \cdot @', weights, query) >> + << bias >>",
)
def prediction(weights: Point, bias: Exact, query: Point) -> Exact:
    return dot(weights, query) + bias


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
