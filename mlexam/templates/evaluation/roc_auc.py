"""Rates at one threshold, the ROC curve, and the area under it."""

from collections.abc import Sequence

from mlexam.authoring import (
    Count,
    Exact,
    Figure,
    Grid,
    Matrix,
    Point,
    Probability,
    Rows,
    Template,
    Tex,
    drawing,
    ratio,
    table,
    terms,
    total,
)
from mlexam.solvers import roc as solver
from mlexam.solvers.roc import Cut
from mlexam.templates.evaluation._roc_data import Scores, draw

MOST_DOTS = 40

roc = Template(
    "roc-auc",
    "ROC curve and AUC",
    Scores,
    """
    << setting >> << table([("Score",) + scores, ("Label",) + labels], row_headers=True) >>
    An example is called positive when its score is at least the threshold. The ROC curve starts at $(0, 0)$ and has
    one point (FPR, TPR) for each distinct score used as the threshold, from high to low, joined by straight lines.
    """,
    parts=["threshold.*", "points", "auc"],
    closing="<< curve >>",
)
roc.draw(draw)


def has_threshold(threshold: Exact | None) -> bool:
    return threshold is not None


@roc.part("The number of positives, $P$", Count(1), hint="Count the examples with label 1.")
def positives(labels: Sequence[int]) -> int:
    return labels.count(1)


@roc.part("The number of negatives, $N$", Count(1), hint="Count the examples with label 0.")
def negatives(labels: Sequence[int]) -> int:
    return labels.count(0)


@roc.step("The true positives, TP: label 1 and a score of at least << threshold >>", Count(), when=has_threshold)
def tp(given: Scores) -> int:
    return given.reaching(1)


@roc.step("The false positives, FP: label 0 and a score of at least << threshold >>", Count(), when=has_threshold)
def fp(given: Scores) -> int:
    return given.reaching(0)


STRICT = "calling a score that equals the threshold negative"


def threshold_is_a_score(threshold: Exact, scores: Point) -> bool:
    return threshold in scores


@tp.mistake(STRICT, when=threshold_is_a_score)
def strict_tp(given: Scores) -> int:
    return given.reaching(1, strictly=True)


@fp.mistake(STRICT, when=threshold_is_a_score)
def strict_fp(given: Scores) -> int:
    return given.reaching(0, strictly=True)


@roc.part(
    "The true positive rate at threshold << threshold >>",
    Probability(),
    id="threshold.tpr",
    when=has_threshold,
    formula=r"\mathrm{TPR} = \frac{\mathrm{TP}}{P}",
    work=r"\frac{<< tp >>}{<< positives >>}",
)
def tpr(tp: Exact, positives: Exact) -> Exact:
    return ratio(tp, positives)


@roc.part(
    "The false positive rate at threshold << threshold >>",
    Probability(),
    id="threshold.fpr",
    when=has_threshold,
    formula=r"\mathrm{FPR} = \frac{\mathrm{FP}}{N}",
    work=r"\frac{<< fp >>}{<< negatives >>}",
)
def fpr(fp: Exact, negatives: Exact) -> Exact:
    return ratio(fp, negatives)


@roc.part(
    "The accuracy at threshold << threshold >>",
    Probability(),
    id="threshold.accuracy",
    when=has_threshold,
    formula=r"\text{accuracy} = \frac{\mathrm{TP} + (N - \mathrm{FP})}{P + N}",
    work=r"\frac{<< tp >> + (<< negatives >> - << fp >>)}{<< positives >> + << negatives >>}",
)
def accuracy(tp: Exact, fp: Exact, positives: Exact, negatives: Exact) -> Exact:
    return ratio(tp + negatives - fp, positives + negatives)


@roc.part(
    "The points (FPR, TPR) of the ROC curve, from $(0, 0)$ to $(1, 1)$",
    Matrix(columns=2, open=True),
    note="Lower the threshold through the distinct scores, counting the examples that reach it. << sweep >>",
    hint="Sort by score. For each distinct score, count the positives and the negatives that score as much or more.",
    points=2,
)
def points(cuts: Sequence[Cut], positives: Exact, negatives: Exact) -> Rows:
    return solver.curve(cuts, positives, negatives)


FALSE_DISCOVERIES = "taking FP/(FP + TP) as the false positive rate"


@fpr.mistake(FALSE_DISCOVERIES)
def false_discovery_rate(fp: Exact, tp: Exact) -> Exact:
    return ratio(fp, fp + tp)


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
    units=2,
)
def auc(points: Rows) -> Exact:
    return solver.area(points)


def has_tied_pair(scores: Point, labels: Sequence[int]) -> bool:
    return len(set(zip(scores, labels, strict=True))) > len(set(scores))


@auc.mistake("counting a tied pair as a win instead of a half", when=has_tied_pair)
def ties_win(points: Rows) -> Exact:
    return total((right - left) * high for left, right, _, high in solver.strips(points))


@roc.exhibit
def sweep(cuts: Sequence[Cut], points: Rows) -> Grid:
    rows = ((*cut, *point) for cut, point in zip([("above all", 0, 0), *cuts], points, strict=True))
    return table(rows, ("Threshold", "TP", "FP", "FPR", "TPR"), row_headers=True)


@roc.exhibit
def trapezia(points: Rows) -> Tex:
    left, right, low, high = zip(*solver.strips(points), strict=True)
    return terms(r"\left(@ - @\right) \cdot \frac{@ + @}{2}", right, left, low, high)


@roc.exhibit
def curve(points: Rows) -> Figure:
    return drawing.plot(
        drawing.Area([*points, (1, 0)]),
        drawing.Curve([(0, 0), (1, 1)], series=1, dashed=True, name="chance"),
        drawing.Curve(points, name="ROC curve"),
        drawing.Dots(points if len(points) <= MOST_DOTS else ()),
        description="The ROC curve, with the area under it shaded.",
        x_label="false positive rate",
        y_label="true positive rate",
        equal=True,
        x_range=(0, 1),
        y_range=(0, 1),
    )


@roc.fair("the rates at the threshold differ")
def telling_threshold(tpr: Exact, fpr: Exact) -> bool:
    return tpr != fpr
