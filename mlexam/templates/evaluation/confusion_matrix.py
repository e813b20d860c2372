"""Work out accuracy, precision, recall and F1 from a confusion matrix."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Each, Exact, Grid, MlexamError, Names, Probability, Rng, Template, Tex, mean, ratio, tex
from mlexam.solvers.confusion import Outcomes, harmonic_mean
from mlexam.templates.evaluation._confusion_data import Axis, Results, Story, draw_counts, draw_matrix

SWAPPED = "swapping false positives and false negatives, as if the matrix were transposed"
AVERAGED = "taking the ordinary mean of precision and recall for F1"
HALVED = "leaving the factor 2 out of F1"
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
    r"""
    << setting >>
    <% if complete %>The table counts the results. << counts >>
    <% else %>It gave << tp >> true positives, << fp >> false positives and << fn >> false negatives.<% endif %>
    <% if not binary %>Each class in turn is positive and all the others are negative. A macro average is the plain
    mean of the classes' own values.<% endif %>
    Give each measure as a proportion, from 0 to 1.
    <% if (0 in diagonal if complete else tp == 0) %>A measure that comes to $0/0$ is
    undefined<% if not binary %>, and so is any mean that includes it<% endif %>.
    $F_1$ is 0 when there are errors but no true positives.<% endif %>
    """,
    parts=["accuracy", "precision*", "recall*", "specificity", "f1*", "macro_f1"],
    helpers=[share, f1_work],
)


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
        return draw_matrix(rng, size, classes or 3, rows, story)
    if classes not in (None, 2):
        raise MlexamError(f'confusion-matrix: {classes} classes need form = "matrix", since "counts" has two.')
    return draw_counts(rng, size, rows, story)


@measures.index
def label(classes: Names) -> Names:
    return classes


@measures.exhibit
def counts(given: Results) -> Grid:
    return given.as_table()


@measures.step(
    "The four counts",
    when=lambda tn: tn is not None,
    note="From the table, $TP = << tp >>$, $FN = << fn >>$, $FP = << fp >>$ and $TN = << tn >>$.",
)
def reading() -> None:
    """Steps that name this one are printed after it."""


@measures.part(
    "The accuracy",
    Probability(),
    when=lambda complete: complete,
    formula=r"\text{accuracy} = \frac{<% if binary %>TP + TN<% else %>\text{sum of the diagonal}<% endif %>}"
    r"{\text{all cases}}",
    work=r"\frac{<< terms('@', diagonal) >>}{<< cases >>}",
)
def accuracy(diagonal: list[int], cases: int, reading: None) -> Exact:
    return ratio(sum(diagonal), cases)


@accuracy.mistake("counting only the true positives as right", when=lambda binary: binary)
def positives_only(tp: int, cases: int) -> Exact:
    return ratio(tp, cases)


@measures.part(
    "The error rate",
    Probability(),
    when=lambda tn: tn is not None,
    formula=r"\text{error rate} = 1 - \text{accuracy}",
    work="1 - << accuracy >>",
)
def error_rate(accuracy: Exact) -> Exact:
    return 1 - accuracy


@measures.part(
    "The precision",
    Probability(),
    when=lambda binary: binary,
    formula=r"P = \frac{TP}{TP + FP}",
    work="<< share(tp, fp) >>",
)
def precision(given: Results, reading: None) -> Exact:
    return given.outcomes().precision


@measures.part(
    "The recall (sensitivity)",
    Probability(),
    when=lambda binary: binary,
    formula=r"R = \frac{TP}{TP + FN}",
    work="<< share(tp, fn) >>",
)
def recall(given: Results, reading: None) -> Exact:
    return given.outcomes().recall


precision.mistake(SWAPPED)(lambda given: given.outcomes().recall)
recall.mistake(SWAPPED)(lambda given: given.outcomes().precision)


@measures.part(
    "The specificity",
    Probability(),
    when=lambda tn: tn is not None,
    formula=r"\text{specificity} = \frac{TN}{TN + FP}",
    work="<< share(tn, fp) >>",
)
def specificity(tn: int, fp: int, reading: None) -> Exact:
    return ratio(tn, tn + fp)


@specificity.mistake(SWAPPED)
@specificity.mistake("dividing TN by TN + FN instead of TN + FP")
def over_predicted_negatives(tn: int, fn: int) -> Exact:
    return ratio(tn, tn + fn)


@measures.part(
    "The $F_1$ score",
    Probability(),
    when=lambda binary: binary,
    formula=F1_FORMULA,
    work="<< f1_work(given.outcomes(), precision, recall) >>",
)
def f1(given: Results, precision: Exact, recall: Exact) -> Exact:
    return given.outcomes().f1(precision, recall)


f1.mistake(AVERAGED)(lambda precision, recall: mean([precision, recall]))
f1.mistake(HALVED)(lambda precision, recall: harmonic_mean(precision, recall) / 2)


@measures.part(
    "The precision for class << label >>",
    Probability(),
    id="precision.{label}",
    formula=r"P = \frac{TP}{TP + FP}",
    work="<< share(given.outcomes(label).tp, given.outcomes(label).fp) >>",
    hint="Of all the cases predicted to be << label >>, what share really are?",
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
)
def class_recall(given: Results, label: str) -> Exact:
    return given.outcomes(label).recall


class_precision.mistake(SWAPPED)(lambda given, label: given.outcomes(label).recall)
class_recall.mistake(SWAPPED)(lambda given, label: given.outcomes(label).precision)


@measures.part(
    "The $F_1$ score for class << label >>",
    Probability(),
    id="f1.{label}",
    formula=F1_FORMULA,
    work="<< f1_work(given.outcomes(label), class_precision, class_recall) >>",
)
def class_f1(given: Results, label: str, class_precision: Exact, class_recall: Exact) -> Exact:
    return given.outcomes(label).f1(class_precision, class_recall)


class_f1.mistake(AVERAGED)(lambda class_precision, class_recall: mean([class_precision, class_recall]))
class_f1.mistake(HALVED)(lambda class_precision, class_recall: harmonic_mean(class_precision, class_recall) / 2)


@measures.part(
    "The macro-averaged precision",
    Probability(),
    when=lambda binary: not binary,
    formula=r"\bar P = \frac{1}{k} \sum_c P_c",
    work=r"\frac{1}{<< len(classes) >>} \left(<< terms('@', class_precision) >>\right)",
)
def macro_precision(class_precision: Each[Exact]) -> Exact:
    return mean(class_precision.values())


@measures.part(
    "The macro-averaged recall",
    Probability(),
    when=lambda binary: not binary,
    formula=r"\bar R = \frac{1}{k} \sum_c R_c",
    work=r"\frac{1}{<< len(classes) >>} \left(<< terms('@', class_recall) >>\right)",
)
def macro_recall(class_recall: Each[Exact]) -> Exact:
    return mean(class_recall.values())


@measures.part(
    "The macro-averaged $F_1$ score",
    Probability(),
    when=lambda binary: not binary,
    formula=r"\bar F_1 = \frac{1}{k} \sum_c F_{1,c}",
    work=r"\frac{1}{<< len(classes) >>} \left(<< terms('@', class_f1) >>\right)",
)
def macro_f1(class_f1: Each[Exact]) -> Exact:
    return mean(class_f1.values())


@macro_f1.mistake("taking the harmonic mean of the macro precision and the macro recall")
def of_the_macros(macro_precision: Exact, macro_recall: Exact) -> Exact:
    return harmonic_mean(macro_precision, macro_recall)
