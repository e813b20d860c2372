"""Apply early stopping to a record of validation losses."""

from fractions import Fraction
from itertools import accumulate
from math import ceil
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    YesNo,
    drawing,
    ratio,
    require,
    table,
)
from mlexam.solvers import early_stopping as solver

FIRST_BEST = 5
# In thousandths. No other loss passes for the best one, even at two decimal places.
CLEAR_GAP = 16
WIDEST_ROW = 10

Story = Literal["plain", "speech"]


class Record(Given):
    validation_loss: Nums
    patience: Annotated[int, Field(ge=1)]
    story: Story = "plain"

    def check(self) -> None:
        require(self.validation_loss, "'validation_loss' is empty")

    @property
    def epochs(self) -> int:
        return len(self.validation_loss)


stopping = Template(
    "early-stopping",
    "Early stopping",
    Record,
    r"""
    The table gives the validation loss that a network would have after each epoch of training.
    << record >>
    Apply early stopping with a patience of << patience >>.
    """,
    parts=["stop_epoch", "best_epoch", "best_loss"],
    closing="""A validation loss that stops falling suggests that the network has begun to overfit. Patience allows for
    noise, but a lower loss may still come after the stop. << loss_curve >>""",
)
stopping.stories({"speech": "A network learns to recognise spoken commands, and each epoch takes an hour."})
stopping.passage("improvement", "Only a loss strictly below the best so far is an improvement.")
stopping.passage(
    "stop",
    """Training stops as soon as the number of epochs in a row without one reaches the patience, or else after the last
    epoch.""",
)
stopping.passage("kept", "The best model seen by then is kept.", about=["best_epoch"])


@stopping.part(
    "The epoch after which training stops",
    lambda epochs: Count(1, epochs),
    hint="Keep the best loss so far, and count the epochs since it last fell.",
    note="The count of epochs without improvement returns to 0 at each new best loss. << tally >>",
    points=2,
)
def stop_epoch(validation_loss: Point, patience: int) -> int:
    return solver.stop_epoch(validation_loss, patience)


@stop_epoch.mistake("stopping at the first rise", when=~stopping.has("patience", 1))
def impatient(validation_loss: Point) -> int:
    return solver.stop_epoch(validation_loss, 1)


@stopping.form
def runs_out(validation_loss: Point, patience: int) -> bool:
    return patience in solver.waits(validation_loss)


@stopping.part(
    "Does the patience run out, at the last epoch or before?",
    YesNo(),
    hint="Look for as many epochs in a row without improvement as the patience.",
    note={
        runs_out: "The count of epochs without improvement reaches << patience >>.",
        ~runs_out: "The count of epochs without improvement never reaches << patience >>.",
    },
    points=Fraction(1, 2),
)
def triggered(validation_loss: Point, patience: int, stop_epoch: Exact) -> bool:
    return stop_epoch < len(validation_loss) or patience in solver.waits(validation_loss)


@stopping.part(
    "The epoch whose model is kept",
    lambda epochs: Count(1, epochs),
    hint="Only the epochs up to the stop are ever run.",
    note="Of epochs 1 to << stop_epoch >>, this is the first with the lowest loss. No other epoch was run.",
)
def best_epoch(validation_loss: Point, stop_epoch: Exact) -> int:
    return solver.best_epoch(validation_loss[:stop_epoch])


best_epoch.wrong_formula(Mistake("last_model", "keeping the model of the last epoch that was run"), "stop_epoch")


@stopping.form
def stops_too_soon(validation_loss: Point, stop_epoch: Exact) -> bool:
    return solver.best_epoch(validation_loss) > stop_epoch


@best_epoch.mistake("taking a minimum that comes after training has stopped", when=stops_too_soon)
def hindsight(validation_loss: Point) -> int:
    return solver.best_epoch(validation_loss)


@stopping.part(
    "The validation loss of the model that is kept",
    Number(),
    hint="Read it from the table.",
    note="This is the loss after epoch << best_epoch >>.",
)
def best_loss(validation_loss: Point, best_epoch: Exact) -> Exact:
    return validation_loss[best_epoch - 1]


best_loss.within("validation_loss")


@stopping.exhibit
def record(validation_loss: Point) -> Grid:
    """Rows of epochs with their losses below, all about as long."""
    epochs = range(1, len(validation_loss) + 1)
    width = ceil(len(epochs) / ceil(len(epochs) / WIDEST_ROW))
    rows = [
        (name, *values[start : start + width], *[""] * (start + width - len(epochs)))
        for start in range(0, len(epochs), width)
        for name, values in (("Epoch", epochs), ("Loss", validation_loss))
    ]
    return table(rows, row_headers=True)


@stopping.exhibit
def tally(validation_loss: Point, stop_epoch: Exact) -> Grid:
    seen = validation_loss[:stop_epoch]
    return table(
        zip(range(1, len(seen) + 1), seen, accumulate(seen, min), solver.waits(seen), strict=True),
        header=("Epoch", "Loss", "Best so far", "Epochs without improvement"),
    )


@stopping.exhibit
def loss_curve(validation_loss: Point, stop_epoch: Exact, best_epoch: Exact) -> Figure:
    points = list(enumerate(validation_loss, 1))
    never_run = [drawing.Curve(points[stop_epoch - 1 :], 1, dashed=True, name="never run")]
    return drawing.plot(
        drawing.Curve(points[:stop_epoch], name="run"),
        *(never_run if stop_epoch < len(points) else ()),
        drawing.Dots(points[:stop_epoch]),
        drawing.Rings([points[best_epoch - 1]], name="kept"),
        description="The validation loss by epoch, with the model that is kept and the epochs that are never run.",
        x_label="epoch",
        y_label="validation loss",
        width=100,
    )


@stopping.step()
def later_stop(validation_loss: Point, patience: int) -> int:
    return solver.stop_epoch(validation_loss, patience + 1)


@stopping.meaning(
    "What would a patience of << patience + 1 >> have changed?",
    {
        "better": "Training would run longer, and a better model would be kept.",
        "longer": "Training would run longer, but the same model would be kept.",
        "worse": "Training would run longer, and a worse model would be kept.",
        "nothing": "Nothing: training would stop after the same epoch.",
    },
    hint="Look at the epoch after your stop. Does it beat the best loss so far?",
    note="""With a patience of << patience + 1 >>, training stops after epoch << later_stop >>, and the lowest loss
    by then is << validation_loss[:later_stop] | min >>. More patience costs time, but never keeps a model with a
    higher validation loss.""",
)
def more_patience(validation_loss: Point, stop_epoch: Exact, best_loss: Exact) -> str:
    if stop_epoch >= len(validation_loss):
        return "nothing"
    return "better" if validation_loss[stop_epoch] < best_loss else "longer"


@stopping.draw
def draw(
    rng: Rng,
    epochs: Annotated[int, Field(ge=12, le=20)] = 16,
    patience: Annotated[int, Field(ge=2, le=4)] = 3,
    always_stops: bool = True,
    story: Story = "speech",
) -> Record:
    """Without `always_stops`, patience runs out for half of the students: the setting for asking `triggered`."""
    stops = always_stops or rng.chance()
    setback = rng.integer(1, patience - 1)
    best = rng.integer(max(FIRST_BEST, setback + 3), epochs - patience - 2) if stops else epochs - setback
    # In thousandths: a fall to the best epoch, with one setback on the way that is too short to stop training.
    falls = rng.integers(CLEAR_GAP, 70, best - setback - 1)
    losses = list(accumulate(falls, initial=rng.integer(150, 600)))[::-1]
    at = rng.integer(2, len(losses) - 1)
    losses[at:at] = [losses[at - 1] + rise for rise in rng.sample(range(CLEAR_GAP, 60), setback)]
    floor = losses[-1]
    losses += [floor + rise for rise in rng.sample(range(CLEAR_GAP, 90), epochs - best)]
    if stops:
        # For half of the students, one more epoch of patience would have found the lowest loss.
        missed = best + patience if rng.chance() else rng.integer(best + patience + 1, epochs - 1)
        losses[missed] = floor - rng.integer(CLEAR_GAP, 40)
    return Record(validation_loss=tuple(ratio(loss, 1000) for loss in losses), patience=patience, story=story)
