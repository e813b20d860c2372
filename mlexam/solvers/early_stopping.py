"""Early stopping on a validation loss. Epochs count from 1."""

from mlexam.core.exact import Point, compare, lowest


def waits(losses: Point) -> list[int]:
    """For each epoch, how many in a row have passed without a loss strictly below the best so far."""
    best, counts = losses[0], [0]
    for loss in losses[1:]:
        improved = compare(loss, best) < 0
        best = loss if improved else best
        counts.append(0 if improved else counts[-1] + 1)
    return counts


def stop_epoch(losses: Point, patience: int) -> int:
    """The last epoch, if patience never runs out."""
    counts = waits(losses)
    return counts.index(patience) + 1 if patience in counts else len(losses)


def best_epoch(losses: Point) -> int:
    """The first epoch with the lowest loss, since equalling it is no improvement."""
    return lowest(dict(enumerate(losses, 1)))
