"""The counts of a confusion-matrix question, their stories, and how they are drawn."""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from mlexam.authoring import Given, Grid, Names, Rng, Unfair, require, table
from mlexam.solvers.confusion import Outcomes, one_against_rest

MAX_CLASSES = 30
MAX_COUNT = 10**15

Story = Literal["plain", "medical", "spam", "fraud"]
Axis = Literal["actual", "predicted"]
Cases = Annotated[int, Field(le=MAX_COUNT)]


class Setting(NamedTuple):
    """The opening words for two classes, the names of those classes, and the same for several classes."""

    binary: str
    positive: str
    negative: str
    several: str
    classes: tuple[str, ...]


SETTINGS: dict[Story, Setting] = {
    "plain": Setting(
        "A binary classifier was run on a test set.",
        "positive",
        "negative",
        "A classifier was run on a test set.",
        ("A", "B", "C", "D"),
    ),
    "medical": Setting(
        "A test for a disease was given to patients whose true condition is known. Being ill is positive.",
        "ill",
        "healthy",
        "A diagnostic model was run on patients whose true condition is known.",
        ("flu", "cold", "allergy", "asthma"),
    ),
    "spam": Setting(
        "A spam filter was run on labelled emails. The positive class is spam.",
        "spam",
        "genuine",
        "A filter sorted labelled emails into folders.",
        ("spam", "work", "personal", "news"),
    ),
    "fraud": Setting(
        "A fraud detector was run on audited card payments. The positive class is fraud.",
        "fraud",
        "genuine",
        "A model sorted audited card payments by type.",
        ("fraud", "genuine", "error", "refund"),
    ),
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

    @property
    def setting(self) -> str:
        return SETTINGS[self.story].binary if self.binary else SETTINGS[self.story].several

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

    def as_table(self) -> Grid:
        names = self.classes or (SETTINGS[self.story].positive, SETTINGS[self.story].negative)
        down, across = ("Actual", "Predicted") if self.rows == "actual" else ("Predicted", "Actual")
        counts = self.by_actual if self.rows == "actual" else zip(*self.by_actual, strict=True)
        return table(
            ((f"{down}: {name}", *row) for name, row in zip(names, counts, strict=True)),
            header=("", *(f"{across}: {name}" for name in names)),
            row_headers=True,
        )


def draw_counts(rng: Rng, size: int, rows: Axis, story: Story) -> Results:
    positives = rng.integer(size // 4, size * 11 // 20)
    fn, fp = (rng.integer(max(2, group // 12), group * 2 // 5) for group in (positives, size - positives))
    tp, tn = positives - fn, size - positives - fp
    if len({tp, fn, fp, tn}) < 4 or abs(fp - fn) * 40 < size or tp <= fp:
        raise Unfair("the four counts differ clearly, and most positive predictions are right")
    return Results(tp=tp, fn=fn, fp=fp, tn=tn, rows=rows, story=story)


def draw_matrix(rng: Rng, size: int, classes: int, rows: Axis, story: Story) -> Results:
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
