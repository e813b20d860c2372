"""Rates at one threshold, the ROC curve, and the area under it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Count,
    Exact,
    Figure,
    Given,
    Grid,
    Matrix,
    Mistake,
    Num,
    Nums,
    Point,
    Probability,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    compare,
    drawing,
    exact,
    ratio,
    require,
    table,
    terms,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers import roc as solver
from mlexam.solvers.roc import Cut

MOST_DOTS = 40

Story = Literal["plain", "spam", "screening", "fraud"]
STORIES: dict[Story, str] = {
    "plain": "A classifier gives these scores to a test set. Label 1 is positive and label 0 is negative.",
    "spam": "A spam filter gives these scores to some emails. Label 1 (positive) is spam and label 0 is not.",
    "screening": "A screening test gives these scores to some patients. Label 1 (positive) is ill and label 0 is well.",
    "fraud": "A model gives these scores to some payments. Label 1 (positive) is fraud and label 0 is not.",
}
CLASSES_SWAPPED = Mistake("classes_swapped", "taking label 0 as positive", guarded=False)

Label = Annotated[int, Field(ge=0, le=1)]


class Scores(Given):
    scores: Nums
    labels: Annotated[
        tuple[Label, ...], Convention(lambda labels: tuple(1 - label for label in labels), CLASSES_SWAPPED)
    ]
    threshold: Num | None = None
    story: Story = "plain"

    def check(self) -> None:
        counts = f"there are {len(self.scores)} scores and {len(self.labels)} labels"
        require(len(self.scores) == len(self.labels), f"{counts}: they must pair up")
        require(set(self.labels) == {0, 1}, "an ROC curve needs both classes: a label 1 and a label 0")

    @property
    def cuts(self) -> tuple[Cut, ...]:
        return solver.sweep(self.scores, self.labels)

    def reaching(self, label: int, strictly: bool = False) -> int:
        """How many examples with `label` have a score that reaches the threshold."""
        scores = (score for score, own in zip(self.scores, self.labels, strict=True) if own == label)
        return sum(compare(score, self.threshold) >= strictly for score in scores)


roc = Template(
    "roc-auc",
    "ROC curve and AUC",
    Scores,
    """
    << table([("Score",) + scores, ("Label",) + labels], row_headers=True) >>
    An example is called positive when its score is at least the threshold.
    """,
    parts=["threshold.*", "points", "auc"],
    closing="Guessing gives the diagonal, with an AUC of 0.5. A perfect ranking has an AUC of 1. << curve >>",
)
roc.stories(STORIES)
roc.passage(
    "curve",
    """The ROC curve starts at $(0, 0)$ and has one point (FPR, TPR) for each distinct score used as the threshold, from
    high to low, joined by straight lines.""",
    about=["points"],
)
has_threshold = roc.has("threshold")


@roc.part("The number of positives, $P$", Count(1), symbol="P", hint="Count the examples with label 1.")
def positives(labels: Sequence[int]) -> int:
    return labels.count(1)


@roc.part("The number of negatives, $N$", Count(1), symbol="N", hint="Count the examples with label 0.")
def negatives(labels: Sequence[int]) -> int:
    return labels.count(0)


@roc.step(
    "The true positives, TP: label 1 and a score of at least << threshold >>",
    Count(),
    when=has_threshold,
    symbol=r"\mathrm{TP}",
)
def tp(given: Scores) -> int:
    return given.reaching(1)


@roc.step(
    "The false positives, FP: label 0 and a score of at least << threshold >>",
    Count(),
    when=has_threshold,
    symbol=r"\mathrm{FP}",
)
def fp(given: Scores) -> int:
    return given.reaching(0)


STRICT = Mistake("strict", "calling a score that equals the threshold negative")


@roc.form
def threshold_is_a_score(threshold: Exact, scores: Point) -> bool:
    return threshold in scores


@tp.mistake(STRICT, when=threshold_is_a_score)
def strict_tp(given: Scores) -> int:
    return given.reaching(1, strictly=True)


@fp.mistake(STRICT, when=threshold_is_a_score)
def strict_fp(given: Scores) -> int:
    return given.reaching(0, strictly=True)


roc.formula(
    "tpr = tp / positives",
    "The true positive rate at threshold << threshold >>",
    Probability(),
    id="threshold.tpr",
    when=has_threshold,
    symbol=r"\mathrm{TPR}",
    note="This is the share of the positives that the threshold finds.",
)
fpr = roc.formula(
    "fpr = fp / negatives",
    "The false positive rate at threshold << threshold >>",
    Probability(),
    id="threshold.fpr",
    when=has_threshold,
    symbol=r"\mathrm{FPR}",
    note="This is the share of the negatives that raise a false alarm. A lower threshold never lowers either rate.",
)
accuracy = roc.formula(
    "accuracy = (tp + (negatives - fp)) / (positives + negatives)",
    "The accuracy at threshold << threshold >>",
    Probability(),
    id="threshold.accuracy",
    when=has_threshold,
    symbol=r"\text{accuracy}",
    note="The right answers are the true positives, and the negatives that raise no false alarm.",
)
accuracy.route("(tpr * positives + (1 - fpr) * negatives) / (positives + negatives)")


@roc.part(
    "The points (FPR, TPR) of the ROC curve, from $(0, 0)$ to $(1, 1)$",
    Matrix(columns=2, open=True),
    note="Lower the threshold through the distinct scores, counting the examples that reach it. << sweep >>",
    hint="Sort by score. For each distinct score, count the positives and the negatives that score as much or more.",
    points=2,
)
def points(cuts: Sequence[Cut], positives: Exact, negatives: Exact) -> Rows:
    return solver.curve(cuts, positives, negatives)


FALSE_DISCOVERIES = Mistake("false_discoveries", "taking FP/(FP + TP) as the false positive rate")
fpr.wrong_formula(FALSE_DISCOVERIES, "fp / (fp + tp)")


@points.mistake(FALSE_DISCOVERIES)
def false_discovery_curve(cuts: Sequence[Cut], positives: Exact) -> Rows:
    return ((0, 0), *((ratio(false, false + true), ratio(true, positives)) for _, true, false in cuts))


@points.mistake("swapping the axes, which turns the AUC into 1 − AUC")
def swapped(cuts: Sequence[Cut], positives: Exact, negatives: Exact) -> Rows:
    return tuple(point[::-1] for point in solver.curve(cuts, positives, negatives))


@roc.part(
    "The area under the ROC curve, AUC",
    Probability(),
    note="Each move to the right adds a trapezium. The sum is the share of positive–negative pairs in which the "
    "positive scores higher, with a tied pair counting a half.",
    formula=r"\mathrm{AUC} = \sum (\mathrm{FPR}_{i+1} - \mathrm{FPR}_i)\frac{\mathrm{TPR}_i + \mathrm{TPR}_{i+1}}{2}",
    work="<< trapezia >>",
    tolerance_units=2,
)
def auc(points: Rows) -> Exact:
    return solver.area(points)


@roc.form
def has_tied_pair(scores: Point, labels: Sequence[int]) -> bool:
    return len(set(zip(scores, labels, strict=True))) > len(set(scores))


@auc.mistake("counting a tied pair as a win instead of a half", when=has_tied_pair)
def ties_win(points: Rows) -> Exact:
    return total((right - left) * high for left, right, _, high in solver.strips(points))


for count in (positives, negatives, tp, fp):
    count.within(0, lambda labels: len(labels))
points.within(0, 1)


@roc.exhibit
def sweep(cuts: Sequence[Cut], points: Rows) -> Grid:
    rows = ((*cut, *point) for cut, point in zip([("above all", 0, 0), *cuts], points, strict=True))
    return table(rows, ("Threshold", "TP", "FP", "FPR", "TPR"), row_headers=True)


@roc.exhibit
def trapezia(points: Rows) -> Tex:
    left, right, low, high = zip(*solver.strips(points), strict=True)
    return terms(r"\left(@ - @\right) \cdot \frac{@ + @}{2}", right, left, low, high)


def _unit_square(*layers: drawing.Layer, description: str = "Axes to draw on.") -> Figure:
    return drawing.plot(
        *layers,
        description=description,
        x_label="false positive rate",
        y_label="true positive rate",
        equal=True,
        x_range=(0, 1),
        y_range=(0, 1),
        width=95,
        height=90,
    )


@roc.drawing(
    "Draw the ROC curve.",
    [
        "The curve starts at (0, 0), ends at (1, 1), and never goes down or to the left.",
        "It passes through the point (FPR, TPR) of every threshold, with straight lines between them.",
    ],
    on=lambda: _unit_square(),
    height=90,
    hint="Go down the scores. A positive is a step up, and a negative is a step to the right.",
)
def curve(points: Rows) -> Figure:
    return _unit_square(
        drawing.Area([*points, (1, 0)]),
        drawing.Curve([(0, 0), (1, 1)], series=1, dashed=True, name="chance"),
        drawing.Curve(points, name="ROC curve"),
        drawing.Dots(points if len(points) <= MOST_DOTS else ()),
        description=f"The ROC curve goes through {', '.join(map(drawing.in_words, points))}.",
    )


@roc.meaning(
    """One more positive example is added. Its score is just below << threshold >>, but above all lower
    scores. What happens to the AUC?""",
    TRENDS,
    when=has_threshold,
    hint="The AUC is the share of the negatives that a positive outscores, on average.",
    note=r"""On average, a positive outscores the share $\mathrm{AUC} = << rounded(auc) >>$ of the negatives. The
    new one outscores the share $1 - \mathrm{FPR} = << rounded(1 - fpr) >>$, and moves the average towards that
    value.""",
)
def with_another_positive(auc: Exact, fpr: Exact) -> str:
    return trend(auc, 1 - fpr)


@roc.draw
def draw(rng: Rng, size: Annotated[int, Field(ge=10, le=14)] = 10, ties: bool = True, story: Story = "spam") -> Scores:
    positives = size // 2 + rng.integer(size % 2 - 1, 1)
    # Positives tend to rank higher, as they do for any classifier worth a curve.
    merit = [(rng.integer(0, 99) + 20 * label, label) for label in [1] * positives + [0] * (size - positives)]
    labels = [label for _, label in sorted(merit, reverse=True)]
    wins = sum(labels[rank:].count(0) for rank in range(size) if labels[rank])
    if not 0.58 <= wins / (positives * (size - positives)) <= 0.92:
        raise Unfair("the classifier beats chance but is far from perfect")
    scores = sorted(rng.sample(range(5, 100, 5), size), reverse=True)
    if ties:
        second = rng.choice([rank for rank in range(1, size) if labels[rank] != labels[rank - 1]])
        scores[second] = scores[second - 1]
    threshold = rng.choice(scores[2:-2])
    called = sum(score >= threshold for score in scores)
    if len(set(labels[:called])) < 2 or len(set(labels[called:])) < 2:
        raise Unfair("neither rate at the threshold is 0 or 1")
    if labels[called:].count(0) * positives < wins and rng.chance(0.65):
        raise Unfair("a new positive at the threshold lowers the AUC no more often than it raises it")
    order = rng.shuffled(range(size))
    return Scores(
        scores=tuple(exact(scores[rank]) / 100 for rank in order),
        labels=tuple(labels[rank] for rank in order),
        threshold=exact(threshold) / 100,
        story=story,
    )


@roc.fair("the rates at the threshold differ")
def telling_threshold(tpr: Exact, fpr: Exact) -> bool:
    return tpr != fpr
