"""Train a perceptron by hand, one row at a time."""

from fractions import Fraction

from mlexam.authoring import (
    Choice,
    Count,
    Each,
    Exact,
    Figure,
    Grid,
    Number,
    Point,
    Rows,
    Template,
    Vector,
    YesNo,
    table,
    tex,
)
from mlexam.authoring.weights import boundary_plot, examples_table, weighted_sum
from mlexam.solvers import perceptron as solver
from mlexam.solvers.networks import moved
from mlexam.templates.neural_networks._perceptron_data import Training, draw

HALF = Fraction(1, 2)

rule = Template(
    "perceptron",
    "Perceptron learning",
    Training,
    r"""
    Train a perceptron on these rows for << epochs >> << "epoch" if epochs == 1 else "epochs" >>, starting from the
    weights $w = << weights >>$ and the bias $b = << bias >>$, with learning rate $\eta = << learning_rate >>$.
    << examples_table(inputs, targets, "t") >>
    The output $y$ is 1 when the net input $w \cdot x + b$ is 0 or more, and otherwise 0. A step takes the next row
    and updates the weights and the bias by the perceptron rule, with the error $t - y$.
    <% if epochs > 1 %>Steps are numbered on across the epochs, and every epoch is run in full.<% endif %>
    """,
    # With every update asked, a slip in one is carried forward instead of costing all the later steps.
    parts=["step*.net", "step*.weights", "step*.bias"],
    closing="The whole run: << trace >> <% if len(weights) == 2 %><< boundaries >><% endif %>",
    helpers=[examples_table, weighted_sum],
)
rule.draw(draw)


@rule.index
def n(last: int) -> range:
    return range(1, last + 1)


@rule.index
def epoch(epochs: int) -> range:
    return range(1, epochs + 1)


@rule.part(
    "Step << n >>: the net input for row << (n - 1) % len(inputs) + 1 >>, before the update",
    Number(),
    id="step{n}.net",
    formula=r"\mathrm{net} = w \cdot x + b",
    work="""<< weighted_sum(
        given.weights_before(n, every('new_weights')), given.row(n), given.bias_before(n, every('new_bias'))) >>""",
)
def net(given: Training, n: int, new_weights: Each[Point], new_bias: Each[Exact]) -> Exact:
    return solver.net_input(given.weights_before(n, new_weights), given.bias_before(n, new_bias), given.row(n))


@rule.part(
    "Step << n >>: the output $y$",
    Choice((0, 1)),
    id="step{n}.output",
    hint="Compare the net input with 0.",
    note=r"The net input is << 'at least' if fired else 'below' >> 0.",
    quiet=True,
    points=HALF,
)
def fired(net: Exact) -> int:
    return solver.output(net)


@fired.mistake("giving output 0 for a net input of exactly 0")
def strictly_positive(net: Exact) -> int:
    return 1 if net > 0 else 0


@rule.part(
    "Step << n >>: the weights after the update",
    Vector(),
    id="step{n}.weights",
    note=r"""The net input is << "at least" if fired else "below" >> 0, so $y = << fired >>$.
        The target is $t = << given.target(n) >>$<% if given.target(n) == fired %>, so nothing changes<% endif %>.""",
    formula=r"w_{\text{new}} = w + \eta (t - y) x",
    work=r"""<< given.weights_before(n, every('new_weights')) >>
        + << learning_rate >> (<< given.target(n) >> - << fired >>) << given.row(n) >>""",
    points=HALF,
)
def new_weights(given: Training, n: int, fired: int, new_weights: Each[Point]) -> Point:
    return moved(given.weights_before(n, new_weights), given.learning_rate * (given.target(n) - fired), given.row(n))


@rule.part(
    "Step << n >>: the bias after the update",
    Number(),
    id="step{n}.bias",
    formula=r"b_{\text{new}} = b + \eta (t - y)",
    work="<< given.bias_before(n, every('new_bias')) >> + << learning_rate >> (<< given.target(n) >> - << fired >>)",
    points=HALF,
)
def new_bias(given: Training, n: int, fired: int, new_bias: Each[Exact]) -> Exact:
    return given.bias_before(n, new_bias) + given.learning_rate * (given.target(n) - fired)


@new_bias.mistake("never updating the bias")
def bias_kept(bias: Exact) -> Exact:
    return bias


REVERSED = "updating with y − t instead of t − y"


@new_weights.mistake(REVERSED)
def weights_reversed(given: Training, n: int, fired: int, new_weights: Each[Point]) -> Point:
    return moved(given.weights_before(n, new_weights), given.learning_rate * (fired - given.target(n)), given.row(n))


@new_bias.mistake(REVERSED)
def bias_reversed(given: Training, n: int, fired: int, new_bias: Each[Exact]) -> Exact:
    return given.bias_before(n, new_bias) + given.learning_rate * (fired - given.target(n))


@rule.part(
    "The number of wrong outputs during epoch << epoch >>",
    Count(),
    id="epoch{epoch}.errors",
    hint="Count the steps of this epoch whose output differs from the target.",
    formula=r"\sum |t - y|",
    work="""<% for step in given.steps_of(epoch) %><% if not loop.first %> + <% endif %>
        |<< given.target(step) >> - << fired[step] >>|<% endfor %>""",
)
def errors(given: Training, epoch: int, fired: Each[int]) -> int:
    return sum(fired[n] != given.target(n) for n in given.steps_of(epoch))


@rule.part("The final weights", Vector(), id="weights", hint="Take the weights after the last step.", formula="w")
def final_weights(last: int, new_weights: Each[Point]) -> Point:
    return new_weights[last]


@rule.part("The final bias", Number(), id="bias", hint="Take the bias after the last step.", formula="b")
def final_bias(last: int, new_bias: Each[Exact]) -> Exact:
    return new_bias[last]


@rule.part(
    "Do the final weights and bias classify every row correctly?",
    YesNo(),
    hint="Work out the output for each row again, without updating.",
    note="Each row is tried again, with no update. << final_outputs >>",
)
def converged(inputs: Rows, targets: Point, final_weights: Point, final_bias: Exact) -> bool:
    return solver.separates(final_weights, final_bias, inputs, targets)


@rule.exhibit
def final_outputs(inputs: Rows, targets: Point, final_weights: Point, final_bias: Exact) -> Grid:
    nets = [solver.net_input(final_weights, final_bias, row) for row in inputs]
    return table(
        zip(inputs, nets, map(solver.output, nets), targets, strict=True), map(tex, ("x", r"\mathrm{net}", "y", "t"))
    )


@rule.exhibit
def trace(given: Training, net: Each[Exact], fired: Each[int], new_weights: Each[Point], new_bias: Each[Exact]) -> Grid:
    return table(
        ((n, given.row(n), net[n], fired[n], given.target(n), new_weights[n], new_bias[n]) for n in net),
        header=("Step", *map(tex, ("x", r"\mathrm{net}", "y", "t", r"w_{\text{new}}", r"b_{\text{new}}"))),
    )


@rule.exhibit
def boundaries(given: Training, final_weights: Point, final_bias: Exact) -> Figure:
    return boundary_plot(given.inputs, given.targets, (given.weights, given.bias), (final_weights, final_bias))
