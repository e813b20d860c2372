"""Apply early stopping to a record of validation losses."""

from itertools import accumulate
from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Count,
    Exact,
    Figure,
    Given,
    Grid,
    Number,
    Nums,
    Point,
    Rng,
    Template,
    YesNo,
    drawing,
    exact,
    require,
    table,
)
from mlexam.solvers import early_stopping as solver

FIRST_BEST = 5


class Record(Given):
    validation_loss: Nums
    patience: Annotated[int, Field(ge=1)]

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
    << table([["Epoch"] + range(1, epochs + 1) | list, ("Loss",) + validation_loss], row_headers=True) >>
    Apply early stopping with a patience of << patience >>. Only a loss strictly below the best so far is an
    improvement. Training stops as soon as the number of epochs in a row without one reaches the patience, or else after
    the last epoch. The best model seen by then is kept.
    """,
    parts=["stop_epoch", "best_epoch", "best_loss"],
    closing="<< loss_curve >>",
)


@stopping.draw
def draw(
    rng: Rng,
    epochs: Annotated[int, Field(ge=12, le=20)] = 16,
    patience: Annotated[int, Field(ge=2, le=4)] = 3,
    always_stops: bool = True,
) -> Record:
    """Without `always_stops`, patience runs out for half of the students: the setting for asking `triggered`."""
    stops = always_stops or rng.chance()
    setback = rng.integer(1, patience - 1)
    best = rng.integer(max(FIRST_BEST, setback + 3), epochs - patience - 1) if stops else epochs - setback
    # In hundredths: a fall to the best epoch, with one setback on the way that is too short to stop training.
    losses = list(accumulate(rng.integers(2, 7, best - setback - 1), initial=rng.integer(15, 60)))[::-1]
    at = rng.integer(2, len(losses) - 1)
    losses[at:at] = [losses[at - 1] + rise for rise in rng.sample(range(1, 7), setback)]
    floor = losses[-1]
    losses += [floor + rise for rise in rng.integers(1, 8, epochs - best)]
    if stops:
        losses[rng.integer(best + patience, epochs - 1)] = floor - rng.integer(1, 4)
    return Record(validation_loss=tuple(exact(loss) / 100 for loss in losses), patience=patience)


@stopping.part(
    "The epoch after which training stops",
    lambda epochs: Count(1, epochs),
    hint="Keep the best loss so far, and count the epochs since it last fell.",
    note="The count of epochs without improvement returns to 0 at each new best loss. << tally >>",
)
def stop_epoch(validation_loss: Point, patience: int) -> int:
    return solver.stop_epoch(validation_loss, patience)


@stop_epoch.mistake("stopping at the first rise", when=lambda patience: patience > 1)
def impatient(validation_loss: Point) -> int:
    return solver.stop_epoch(validation_loss, 1)


@stopping.part(
    "Does the patience run out, at the last epoch or before?",
    YesNo(),
    hint="Look for as many epochs in a row without improvement as the patience.",
    note="The count of epochs without improvement << 'reaches' if triggered else 'never reaches' >> << patience >>.",
)
def triggered(validation_loss: Point, patience: int, stop_epoch: Exact) -> bool:
    return stop_epoch < len(validation_loss) or patience in solver.waits(validation_loss)


@stopping.part(
    "The epoch whose model is kept",
    lambda epochs: Count(1, epochs),
    hint="Only the epochs up to the stop are ever run.",
    note="Of epochs 1 to << stop_epoch >>, this is the first with the lowest loss.",
)
def best_epoch(validation_loss: Point, stop_epoch: Exact) -> int:
    return solver.best_epoch(validation_loss[:stop_epoch])


@best_epoch.mistake("keeping the model of the last epoch that was run")
def last_model(stop_epoch: Exact) -> Exact:
    return stop_epoch


@best_epoch.mistake(
    "taking a minimum that comes after training has stopped",
    when=lambda validation_loss, stop_epoch: solver.best_epoch(validation_loss) > stop_epoch,
)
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
