"""Train a perceptron by hand, one row at a time."""

from fractions import Fraction
from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Convention,
    Count,
    Each,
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
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    YesNo,
    exact,
    require,
    table,
    terms,
    tex,
)
from mlexam.authoring.weights import (
    NO_BIAS,
    LearningRate,
    boundary_plot,
    check_examples,
    check_rate,
    examples_table,
    weighted_sum,
)
from mlexam.solvers import perceptron as solver
from mlexam.solvers.networks import moved

Story = Literal["plain", "parts"]

MAX_UPDATES = 400
SEARCHES = 2000
HALF = Fraction(1, 2)
SIGNED_LABELS = Mistake("signed_labels", "taking the error as ±2, as if the classes were +1 and −1", guarded=False)


class Training(Given):
    inputs: tuple[Nums, ...]
    targets: Nums
    weights: Nums
    bias: Num = exact(0)
    learning_rate: Annotated[LearningRate, Convention(lambda rate: 2 * rate, SIGNED_LABELS)]
    epochs: Annotated[int, Field(ge=1)] = 1
    story: Story = "plain"

    def check(self) -> None:
        check_examples(self.inputs, self.targets, self.weights)
        check_rate(self.learning_rate)
        require(self.last <= MAX_UPDATES, f"rows times epochs is {self.last}, and the limit is {MAX_UPDATES}")

    @property
    def last(self) -> int:
        return len(self.inputs) * self.epochs

    def row(self, n: int) -> Point:
        return self.inputs[(n - 1) % len(self.inputs)]

    def target(self, n: int) -> Exact:
        return self.targets[(n - 1) % len(self.targets)]

    def steps_of(self, epoch: int) -> range:
        return range((epoch - 1) * len(self.inputs) + 1, epoch * len(self.inputs) + 1)


rule = Template(
    "perceptron",
    "Perceptron learning",
    Training,
    # With every update asked, a slip in one is carried forward instead of costing all the later steps.
    parts=["step*.net", "step*.weights", "step*.bias"],
    closing="The whole run: << trace >>",
    helpers=[examples_table, weighted_sum],
)


@rule.form
def can_plot(weights: Point) -> bool:
    return len(weights) == 2


rule.stories({"parts": "A factory tells faulty parts ($t = 1$) from good ones ($t = 0$) by scaled readings $x$."})
rule.passage(
    "one_epoch",
    r"""Train a perceptron on these rows for 1 epoch, starting from the weights $w = << weights >>$ and the bias
    $b = << bias >>$, with learning rate $\eta = << learning_rate >>$.""",
    when=rule.has("epochs", 1),
)
rule.passage(
    "several_epochs",
    r"""Train a perceptron on these rows for << epochs >> epochs, starting from the weights $w = << weights >>$ and the
    bias $b = << bias >>$, with learning rate $\eta = << learning_rate >>$.""",
    when=~rule.has("epochs", 1),
)
rule.passage("rows", '<< examples_table(inputs, targets, "t") >>')
rule.passage("output", r"The output $y$ is 1 when the net input $w \cdot x + b$ is 0 or more, and otherwise 0.")
rule.passage(
    "step",
    "A step takes the next row and updates the weights and the bias by the perceptron rule, with the error $t - y$.",
    about=["w", "b"],
)
rule.passage(
    "epochs", "Steps are numbered on across the epochs, and every epoch is run in full.", when=~rule.has("epochs", 1)
)
rule.closing_passage(
    "plot", "After training, the output is 1 on the shaded side of the boundary. << boundaries >>", when=can_plot
)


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
    work="<< weighted_sum(previous_w, given.row(n), previous_b) >>",
)
def net(given: Training, n: int, previous_w: Point, previous_b: Exact) -> Exact:
    return solver.net_input(previous_w, previous_b, given.row(n))


@net.mistake(NO_BIAS)
def without_bias(given: Training, n: int, previous_w: Point) -> Exact:
    return solver.net_input(previous_w, 0, given.row(n))


@rule.form
def fires(net: Exact) -> bool:
    return solver.output(net) == 1


@rule.part(
    "Step << n >>: the output $y$",
    Choice((0, 1)),
    id="step{n}.output",
    hint="Compare the net input with 0.",
    note={fires: "The net input is at least 0.", ~fires: "The net input is below 0."},
    quiet=True,
    points=HALF,
)
def fired(net: Exact) -> int:
    return solver.output(net)


@fired.mistake("giving output 0 for a net input of exactly 0")
def strictly_positive(net: Exact) -> int:
    return 1 if net > 0 else 0


@rule.form
def is_right(given: Training, n: int, fired: int) -> bool:
    return given.target(n) == fired


REVERSED = Mistake("error_reversed", "updating with y − t instead of t − y")


@rule.part(
    "Step << n >>: the weights after the update",
    Vector(),
    id="step{n}.weights",
    note={
        fires: "The net input is at least 0, so $y = << fired >>$.",
        ~fires: "The net input is below 0, so $y = << fired >>$.",
        is_right: "The target is $t = << given.target(n) >>$, so nothing changes.",
        ~is_right & fires: "The target is 0, so subtract a share of $x$ to lower this row's net input.",
        ~is_right & ~fires: "The target is 1, so add a share of $x$ to raise this row's net input.",
    },
    formula=r"w_{\text{new}} = w + \eta (t - y) x",
    work="<< previous_w >> + << learning_rate >> (<< given.target(n) >> - << fired >>) << given.row(n) >>",
    points=HALF,
)
def w(given: Training, n: int, previous_w: Point, fired: int) -> Point:
    return moved(previous_w, given.learning_rate * (given.target(n) - fired), given.row(n))


@w.mistake(REVERSED)
def w_reversed(given: Training, n: int, previous_w: Point, fired: int) -> Point:
    return moved(previous_w, given.learning_rate * (fired - given.target(n)), given.row(n))


@rule.part(
    "Step << n >>: the bias after the update",
    Number(),
    id="step{n}.bias",
    formula=r"b_{\text{new}} = b + \eta (t - y)",
    work="<< previous_b >> + << learning_rate >> (<< given.target(n) >> - << fired >>)",
    points=HALF,
    note={rule.has("n", 1): "The bias is a weight whose input is always 1."},
)
def b(given: Training, n: int, previous_b: Exact, fired: int) -> Exact:
    return previous_b + given.learning_rate * (given.target(n) - fired)


w.initially("weights")
b.initially("bias")
b.wrong_formula(Mistake("bias_kept", "never updating the bias"), "bias")


@b.mistake(REVERSED)
def b_reversed(given: Training, n: int, previous_b: Exact, fired: int) -> Exact:
    return previous_b + given.learning_rate * (fired - given.target(n))


@rule.part(
    "The number of wrong outputs during epoch << epoch >>",
    Count(),
    id="epoch{epoch}.errors",
    hint="Count the steps of this epoch whose output differs from the target.",
    formula=r"\sum |t - y|",
    work="<< error_sum >>",
)
def errors(given: Training, epoch: int, fired: Each[int]) -> int:
    return sum(fired[n] != given.target(n) for n in given.steps_of(epoch))


@rule.part("The final weights", Vector(), id="weights", hint="Take the weights after the last step.", formula="w")
def final_weights(last: int, w: Each[Point]) -> Point:
    return w[last]


@rule.part("The final bias", Number(), id="bias", hint="Take the bias after the last step.", formula="b")
def final_bias(last: int, b: Each[Exact]) -> Exact:
    return b[last]


@rule.part(
    "Do the final weights and bias classify every row correctly?",
    YesNo(),
    hint="Work out the output for each row again, without updating.",
    note="Each row is tried again, with no update. << final_outputs >>",
)
def converged(inputs: Rows, targets: Point, final_weights: Point, final_bias: Exact) -> bool:
    return solver.separates(final_weights, final_bias, inputs, targets)


errors.within(0, lambda inputs: len(inputs))


@rule.exhibit
def error_sum(given: Training, epoch: int, fired: Each[int]) -> Tex:
    return terms("@", [tex("|@ - @|", given.target(n), fired[n]) for n in given.steps_of(epoch)])


@rule.exhibit
def final_outputs(inputs: Rows, targets: Point, final_weights: Point, final_bias: Exact) -> Grid:
    nets = [solver.net_input(final_weights, final_bias, row) for row in inputs]
    return table(
        zip(inputs, nets, map(solver.output, nets), targets, strict=True), map(tex, ("x", r"\mathrm{net}", "y", "t"))
    )


@rule.exhibit
def trace(given: Training, net: Each[Exact], fired: Each[int], w: Each[Point], b: Each[Exact]) -> Grid:
    return table(
        ((n, given.row(n), net[n], fired[n], given.target(n), w[n], b[n]) for n in net),
        header=("Step", *map(tex, ("x", r"\mathrm{net}", "y", "t", r"w_{\text{new}}", r"b_{\text{new}}"))),
    )


@rule.exhibit
def boundaries(given: Training, final_weights: Point, final_bias: Exact) -> Figure:
    return boundary_plot(given.inputs, given.targets, (given.weights, given.bias), (final_weights, final_bias))


@rule.meaning(
    "Training goes on for one more epoch. When does the next wrong output come?",
    {
        "never": "Never, because the boundary now separates the two classes.",
        "first": "At once, on row 1.",
        "later": "On a later row, after row 1 has been classified correctly.",
    },
    hint="Try each row with your last weights and bias.",
    note="""An update helps its own row, but can spoil another. So try every row with the final weights and bias.
    The perceptron has converged only if all are right. << final_outputs >>""",
)
def next_error(inputs: Rows, targets: Point, final_weights: Point, final_bias: Exact) -> str:
    if solver.separates(final_weights, final_bias, inputs, targets):
        return "never"
    return "later" if solver.separates(final_weights, final_bias, inputs[:1], targets[:1]) else "first"


@rule.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=3, le=6)] = 4,
    dimensions: Annotated[int, Field(ge=2, le=3)] = 2,
    epochs: Annotated[int, Field(ge=1, le=2)] = 1,
    boundary: bool = False,
    story: Story = "parts",
) -> Training:
    """With `boundary`, one net input is exactly 0; otherwise none is."""
    # The outcome is chosen first, so that half of the runs converge. The search counts in tenths.
    converges = rng.chance()
    spots = [spot for spot in product(range(-3, 4), repeat=dimensions) if any(spot)]
    for _ in range(SEARCHES):
        inputs, teacher = rng.sample(spots, size), rng.integers(-3, 3, dimensions)
        targets = tuple(solver.output(solver.net_input(teacher, 0, row)) for row in inputs)
        if len(set(targets)) == 1:
            continue
        weights, bias, rate = rng.integers(-9, 9, dimensions), rng.integer(-9, 9), rng.choice((1, 2, 5))
        run = list(solver.train(inputs, targets, weights, bias, rate, epochs))
        end = run[-1]
        if (
            len(run) / 2 <= sum(abs(update.error) for update in run) < len(run)
            and sum(update.net == 0 for update in run) == boundary
            and end.bias not in (0, bias)
            and solver.separates(end.weights, end.bias, inputs, targets) == converges
        ):
            return Training(
                inputs=inputs,
                targets=targets,
                weights=tuple(exact(weight) / 10 for weight in weights),
                bias=exact(bias) / 10,
                learning_rate=exact(rate) / 10,
                epochs=epochs,
                story=story,
            )
    raise Unfair("half of the steps or more cause an update, but not all")
