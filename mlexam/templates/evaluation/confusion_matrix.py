"""Work out accuracy, precision, recall and F1 from a confusion matrix."""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from mlexam.authoring import (
    Each,
    Exact,
    Given,
    Grid,
    Mistake,
    MlexamError,
    Names,
    Probability,
    Rng,
    Step,
    Template,
    Tex,
    Unfair,
    compare,
    ratio,
    require,
    table,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers.confusion import Outcomes, one_against_rest

MAX_CLASSES = 30
MAX_COUNT = 10**15

Story = Literal["plain", "medical", "spam", "fraud"]
Axis = Literal["actual", "predicted"]
Cases = Annotated[int, Field(le=MAX_COUNT)]


class Setting(NamedTuple):
    """The names of two classes, and of several."""

    positive: str
    negative: str
    classes: tuple[str, ...]


SETTINGS: dict[Story, Setting] = {
    "plain": Setting("positive", "negative", ("A", "B", "C", "D")),
    "medical": Setting("ill", "healthy", ("flu", "cold", "allergy", "asthma")),
    "spam": Setting("spam", "genuine", ("spam", "work", "personal", "news")),
    "fraud": Setting("fraud", "genuine", ("fraud", "genuine", "error", "refund")),
}
TWO_CLASSES: dict[Story, str] = {
    "plain": "A binary classifier was run on a test set.",
    "medical": "A test for a disease was given to patients whose true condition is known. Being ill is positive.",
    "spam": "A spam filter was run on labelled emails. The positive class is spam.",
    "fraud": "A fraud detector was run on audited card payments. The positive class is fraud.",
}
SEVERAL_CLASSES: dict[Story, str] = {
    "plain": "A classifier was run on a test set.",
    "medical": "A diagnostic model was run on patients whose true condition is known.",
    "spam": "A filter sorted labelled emails into folders.",
    "fraud": "A model sorted audited card payments by type.",
}


class Results(Given):
    """Either the counts of a binary classifier, or `classes` and a `matrix`."""

    tp: Cases | None = None
    fn: Cases | None = None
    fp: Cases | None = None
    tn: Cases | None = None
    classes: Names = ()
    matrix: tuple[tuple[Cases, ...], ...] = ()
    rows: Axis = "actual"
    story: Story = "plain"

    def check(self) -> None:
        counts = [count for count in (self.tp, self.fn, self.fp, self.tn) if count is not None]
        if self.classes or self.matrix:
            size = len(self.classes)
            require(not counts, "give either 'tp', 'fn', 'fp' and 'tn', or 'classes' and 'matrix', but not both")
            require(2 <= size <= MAX_CLASSES, f"'classes' must name 2 to {MAX_CLASSES} classes")
            require(len(set(self.classes)) == size, "two classes have the same name")
            require(
                {len(self.matrix), *map(len, self.matrix)} == {size},
                f"the matrix needs one row and one column for each of the {size} classes",
            )
            counts = [count for row in self.matrix for count in row]
        else:
            require(None not in (self.tp, self.fn, self.fp), "give 'tp', 'fn' and 'fp', or 'classes' and 'matrix'")
        require(min(counts) >= 0, f"a count cannot be negative, and one is {min(counts)}")

    @property
    def binary(self) -> bool:
        return not self.classes

    @property
    def complete(self) -> bool:
        """Whether every case is counted, as accuracy needs."""
        return not self.binary or self.tn is not None

    @cached_property
    def by_actual(self) -> tuple[tuple[int, ...], ...]:
        if self.binary:
            return (self.tp or 0, self.fn or 0), (self.fp or 0, self.tn or 0)
        return self.matrix if self.rows == "actual" else tuple(zip(*self.matrix, strict=True))

    @property
    def diagonal(self) -> list[int]:
        return [row[position] for position, row in enumerate(self.by_actual)]

    @property
    def cases(self) -> int:
        return sum(map(sum, self.by_actual))

    def outcomes(self, label: str | None = None) -> Outcomes:
        """For the class `label`, or for the positive class."""
        return one_against_rest(self.by_actual, 0 if label is None else self.classes.index(label))


SWAPPED = Mistake("swapped", "swapping false positives and false negatives, as if the matrix were transposed")
AVERAGED = Mistake("averaged", "taking the ordinary mean of precision and recall for F1")
HALVED = Mistake("halved", "leaving the factor 2 out of F1")
F1_FORMULA = r"F_1 = \frac{2PR}{P + R}"


def share(right: int, wrong: int) -> Tex:
    return tex(r"\frac{@}{@ + @}", right, right, wrong)


def f1_work(outcomes: Outcomes, precision: Exact, recall: Exact) -> Tex:
    if outcomes.tp:
        return tex(r"\frac{2 \cdot @ \cdot @}{@ + @}", precision, recall, precision, recall)
    return tex(r"\frac{2\,TP}{2\,TP + FP + FN} = \frac{0}{0 + @ + @}", outcomes.fp, outcomes.fn)


measures = Template(
    "confusion-matrix",
    "Confusion matrix",
    Results,
    parts=["accuracy", "precision*", "recall*", "specificity", "f1*", "macro_f1"],
    helpers=[share, f1_work],
)
binary, complete, four_counts = measures.has("binary"), measures.has("complete"), measures.has("tn")


@measures.form
def has_no_hits(given: Results) -> bool:
    return 0 in given.diagonal if given.complete else given.tp == 0


for story in SETTINGS:
    measures.passage(f"binary.{story}", TWO_CLASSES[story], when=binary & measures.has("story", story))
    measures.passage(f"several.{story}", SEVERAL_CLASSES[story], when=~binary & measures.has("story", story))
measures.passage("table", "The table counts the results. << counts >>", when=complete)
measures.passage(
    "counts", "It gave << tp >> true positives, << fp >> false positives and << fn >> false negatives.", when=~complete
)
measures.passage(
    "in_turn",
    "Each class in turn is positive and all the others are negative.",
    about=["class_precision", "class_recall"],
)
measures.passage(
    "macro",
    "A macro average is the plain mean of the classes' own values.",
    about=["macro_precision", "macro_recall", "macro_f1"],
)
measures.passage("proportions", "Give each measure as a proportion, from 0 to 1.")
measures.passage("undefined", "A measure that comes to $0/0$ is undefined.", when=has_no_hits & binary)
measures.passage(
    "undefined_means",
    "A measure that comes to $0/0$ is undefined, and so is any mean that includes it.",
    when=has_no_hits & ~binary,
)
measures.passage(
    "zero_f1", "$F_1$ is 0 when there are errors but no true positives.", has_no_hits, about=["f1", "class_f1"]
)


@measures.index
def label(classes: Names) -> Names:
    return classes


@measures.form
def first_class(label: str, classes: Names) -> bool:
    return label == classes[0]


@measures.step(
    "The four counts",
    when=four_counts,
    note="The counts are $TP = << tp >>$, $FN = << fn >>$, $FP = << fp >>$ and $TN = << tn >>$.",
)
def reading() -> None:
    """Steps that name this one are printed after it."""


@measures.part(
    "The accuracy",
    Probability(),
    when=complete,
    symbol=r"\text{accuracy}",
    formula={
        binary: r"\frac{TP + TN}{\text{all cases}}",
        ~binary: r"\frac{\text{sum of the diagonal}}{\text{all cases}}",
    },
    work=r"\frac{<< terms('@', diagonal) >>}{<< cases >>}",
    note="The accuracy is the share of all cases that are right. It can hide errors in a rare class.",
)
def accuracy(diagonal: list[int], cases: int, reading: None) -> Exact:
    return ratio(sum(diagonal), cases)


accuracy.wrong_formula(Mistake("positives_only", "counting only the true positives as right"), "tp / cases", binary)

measures.formula(
    "error_rate = 1 - accuracy", "The error rate", Probability(), when=four_counts, symbol=r"\text{error rate}"
)


@measures.part(
    "The precision",
    Probability(),
    when=binary,
    formula=r"P = \frac{TP}{TP + FP}",
    work="<< share(tp, fp) >>",
    note="Of the cases that are predicted to be positive, this share really are.",
)
def precision(given: Results, reading: None) -> Exact:
    return given.outcomes().precision


@measures.part(
    "The recall (sensitivity)",
    Probability(),
    when=binary,
    formula=r"R = \frac{TP}{TP + FN}",
    work="<< share(tp, fn) >>",
    note="Of the cases that really are positive, this share is found.",
)
def recall(given: Results, reading: None) -> Exact:
    return given.outcomes().recall


precision.wrong_formula(SWAPPED, "tp / (tp + fn)")
recall.wrong_formula(SWAPPED, "tp / (tp + fp)")


@measures.part(
    "The specificity",
    Probability(),
    when=four_counts,
    formula=r"\text{specificity} = \frac{TN}{TN + FP}",
    work="<< share(tn, fp) >>",
    note="Of the cases that really are negative, this share raises no false alarm.",
)
def specificity(tn: int, fp: int, reading: None) -> Exact:
    return ratio(tn, tn + fp)


specificity.wrong_formula(
    Mistake("over_predicted_negatives", "dividing TN by TN + FN instead of TN + FP"), "tn / (tn + fn)"
)
specificity.wrong_formula(SWAPPED, "tn / (tn + fn)")


@measures.part(
    "The $F_1$ score",
    Probability(),
    when=binary,
    formula=F1_FORMULA,
    work="<< f1_work(given.outcomes(), precision, recall) >>",
    note="$F_1$ is the harmonic mean of precision and recall, so it is high only if both are.",
)
def f1(given: Results, precision: Exact, recall: Exact) -> Exact:
    return given.outcomes().f1(precision, recall)


f1.wrong_formula(AVERAGED, "(precision + recall) / 2")
f1.wrong_formula(HALVED, "precision * recall / (precision + recall)")


@measures.part(
    "The precision for class << label >>",
    Probability(),
    id="precision.{label}",
    formula=r"P = \frac{TP}{TP + FP}",
    work="<< share(given.outcomes(label).tp, given.outcomes(label).fp) >>",
    hint="Of all the cases predicted to be << label >>, what share really are?",
    note={first_class: "Divide the right predictions of the class by all predictions of it."},
)
def class_precision(given: Results, label: str) -> Exact:
    return given.outcomes(label).precision


@measures.part(
    "The recall for class << label >>",
    Probability(),
    id="recall.{label}",
    formula=r"R = \frac{TP}{TP + FN}",
    work="<< share(given.outcomes(label).tp, given.outcomes(label).fn) >>",
    hint="Of all the cases that really are << label >>, what share were predicted to be?",
    note={first_class: "Divide the right predictions of the class by all cases that really belong to it."},
)
def class_recall(given: Results, label: str) -> Exact:
    return given.outcomes(label).recall


class_precision.mistake(SWAPPED)(class_recall.rule.function)
class_recall.mistake(SWAPPED)(class_precision.rule.function)


@measures.part(
    "The $F_1$ score for class << label >>",
    Probability(),
    id="f1.{label}",
    formula=F1_FORMULA,
    work="<< f1_work(given.outcomes(label), class_precision, class_recall) >>",
    note={first_class: "$F_1$ is the harmonic mean of precision and recall, so it is high only if both are."},
)
def class_f1(given: Results, label: str, class_precision: Exact, class_recall: Exact) -> Exact:
    return given.outcomes(label).f1(class_precision, class_recall)


class_f1.wrong_formula(AVERAGED, "(class_precision + class_recall) / 2")
class_f1.wrong_formula(HALVED, "class_precision * class_recall / (class_precision + class_recall)")


def _macro_average(measure: str, prompt: str, symbol: str, of_class: str) -> Step:
    return measures.formula(
        f"macro_{measure} = mean(class_{measure})",
        prompt,
        Probability(),
        when=~binary,
        symbol=symbol,
        note="Every class counts equally, however few cases it has.",
        formula=r"\frac{1}{k} \sum_c " + of_class,
        work=rf"\frac{{1}}{{<< len(classes) >>}} \left(<< terms('@', class_{measure}) >>\right)",
    )


_macro_average("precision", "The macro-averaged precision", r"\bar P", "P_c")
_macro_average("recall", "The macro-averaged recall", r"\bar R", "R_c")
_macro_average("f1", "The macro-averaged $F_1$ score", r"\bar F_1", "F_{1,c}").wrong_formula(
    Mistake("of_the_macros", "taking the harmonic mean of the macro precision and the macro recall"),
    "2 * macro_precision * macro_recall / (macro_precision + macro_recall)",
)


@measures.exhibit
def counts(given: Results) -> Grid:
    names = given.classes or (SETTINGS[given.story].positive, SETTINGS[given.story].negative)
    down, across = ("Actual", "Predicted") if given.rows == "actual" else ("Predicted", "Actual")
    counts = given.by_actual if given.rows == "actual" else zip(*given.by_actual, strict=True)
    return table(
        ((f"{down}: {name}", *row) for name, row in zip(names, counts, strict=True)),
        header=("", *(f"{across}: {name}" for name in names)),
        row_headers=True,
    )


@measures.meaning(
    """The same classifier is used where positive cases are more common. Its recall and specificity do not
    change. What happens to its accuracy?""",
    TRENDS,
    when=lambda given: given.binary and given.complete and all(map(any, given.by_actual)),
    hint="Is the classifier right more often on positive cases, or on negative ones?",
    note="""The accuracy is a weighted mean of the recall, $<< rounded(recall) >>$, and the specificity,
    $<< rounded(specificity) >>$. With more positive cases it moves towards the recall. So accuracy depends on the
    population as well as on the classifier.""",
)
def with_more_positives(recall: Exact, specificity: Exact) -> str:
    return trend(specificity, recall)


@measures.meaning(
    "What do the precision and the recall of class << classes[0] >> show?",
    {
        "often": "The classifier predicts this class more often than it occurs.",
        "seldom": "The classifier predicts this class less often than it occurs.",
        "level": "The classifier predicts this class exactly as often as it occurs.",
    },
    when=lambda given: not given.binary and given.diagonal[0] > 0,
    hint="The two fractions have the same numerator. What does each denominator count?",
    note="""The precision, $<< rounded(class_precision[classes[0]]) >>$, divides the right predictions by all
    predictions of the class. The recall, $<< rounded(class_recall[classes[0]]) >>$, divides them by its real cases.
    The lower of the two has the larger denominator.""",
)
def eagerness(classes: Names, class_precision: Each[Exact], class_recall: Each[Exact]) -> str:
    return {1: "seldom", -1: "often", 0: "level"}[compare(class_precision[classes[0]], class_recall[classes[0]])]


@measures.draw
def draw(
    rng: Rng,
    form: Literal["counts", "matrix"] = "counts",
    classes: Annotated[int, Field(ge=2, le=4)] | None = None,
    size: Annotated[int, Field(ge=60, le=100_000)] = 200,
    rows: Axis = "actual",
    story: Story = "medical",
) -> Results:
    """`size` is the number of cases. The form "matrix" has three classes unless `classes` says otherwise."""
    if form == "matrix":
        return _several_classes(rng, size, classes or 3, rows, story)
    if classes not in (None, 2):
        raise MlexamError(f'confusion-matrix: {classes} classes need form = "matrix", since "counts" has two.')
    return _two_classes(rng, size, rows, story)


def _two_classes(rng: Rng, size: int, rows: Axis, story: Story) -> Results:
    positives = rng.integer(size // 4, size * 11 // 20)
    fn, fp = (rng.integer(max(2, group // 12), group * 2 // 5) for group in (positives, size - positives))
    tp, tn = positives - fn, size - positives - fp
    if len({tp, fn, fp, tn}) < 4 or abs(fp - fn) * 40 < size or tp <= fp:
        raise Unfair("the four counts differ clearly, and most positive predictions are right")
    return Results(tp=tp, fn=fn, fp=fp, tn=tn, rows=rows, story=story)


def _several_classes(rng: Rng, size: int, classes: int, rows: Axis, story: Story) -> Results:
    share = size // classes
    sizes = list(rng.integers(share * 3 // 4, share * 9 // 8, classes - 1))
    by_actual = []
    for position, cases in enumerate(rng.shuffled([*sizes, size - sum(sizes)])):
        row = list(rng.integers(1, max(2, cases * 5 // (6 * classes)), classes - 1))
        row.insert(position, cases - sum(row))
        by_actual.append(tuple(row))
    for position in range(classes):
        tp, fn, fp = one_against_rest(by_actual, position)
        if fn == fp or tp <= min(fn, fp):
            raise Unfair("every class is mostly recognised, and its precision and recall differ")
    matrix = tuple(by_actual if rows == "actual" else zip(*by_actual, strict=True))
    return Results(classes=SETTINGS[story].classes[:classes], matrix=matrix, rows=rows, story=story)
