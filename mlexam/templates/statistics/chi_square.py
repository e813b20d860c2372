"""A chi-square test: of goodness of fit, of independence, or McNemar's for two classifiers."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Exact,
    Given,
    Grid,
    Matrix,
    Mistake,
    Number,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    Unfair,
    Vector,
    YesNo,
    compare,
    distributions,
    exact,
    ratio,
    require,
    rounded,
    table,
    tex,
    total,
)
from mlexam.authoring.significance import LEVELS, Alpha, is_clear_of, printed, share_of_critical, tabulated

TAILS = tuple(map(exact, ("0.1", "0.05", "0.025", "0.01")))
TABLE_ROWS = 9
COUNTS_TRIED = 200

Test = Literal["goodness-of-fit", "independence", "mcnemar"]
Story = Literal["plain", "messages"]


class Counts(Given):
    test: Test
    alpha: Alpha
    counts: Nums | None = None
    ratios: Nums | None = None
    table: tuple[Nums, ...] | None = None
    correction: bool = False
    story: Story = "plain"

    def check(self) -> None:
        if self.test == "goodness-of-fit":
            require(self.counts and self.table is None, "a test of goodness of fit needs 'counts', and no 'table'")
            require(len(self.cells) > 1, "there must be two categories or more, or there are no degrees of freedom")
            require(len(self.weights) == len(self.cells), "'ratios' needs one entry for each count")
            require(min(self.weights) > 0, "every ratio must be above 0, or an expected count is 0")
        else:
            require(self.table and self.counts is self.ratios is None, "this test needs 'table', and no 'counts'")
            require(len(set(map(len, self.rows))) == 1, "the rows of 'table' differ in length")
            require(min(self.height, self.width) > 1, "'table' needs two rows and two columns, or more")
        require(all(count >= 0 and count.is_integer for count in self.cells), "a count is negative or not whole")
        if self.test == "mcnemar":
            require(len(self.cells) == 4, "McNemar's test needs a table of 2 by 2")
            require(self.cells[1] + self.cells[2], "McNemar's test needs a case on which the two differ")
        else:
            require(not self.correction, "only McNemar's test has a 'correction'")
            margins = [self.n] if self.counts else self.row_totals + self.column_totals
            require(all(margins), "an expected count is 0, since a total is 0")

    @property
    def rows(self) -> Rows:
        return self.table or (self.counts or (),)

    @property
    def cells(self) -> Point:
        return flat(self.rows)

    @property
    def n(self) -> Exact:
        return total(self.cells)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def weights(self) -> Point:
        return (exact(1),) * self.width if self.ratios is None else self.ratios

    @property
    def row_totals(self) -> Point:
        return tuple(map(total, self.rows))

    @property
    def column_totals(self) -> Point:
        return tuple(map(total, zip(*self.rows, strict=True)))

    @property
    def column_shares(self) -> Point:
        """What the null hypothesis expects of every row."""
        weights = self.weights if self.counts else self.column_totals
        return tuple(ratio(weight, total(weights)) for weight in weights)

    def shaped(self, cells: Any) -> Any:
        """`cells` in the shape of the data."""
        cells = tuple(cells)
        return cells if self.counts else tuple(cells[at : at + self.width] for at in range(0, len(cells), self.width))

    def kind(self, whole: bool = False) -> Vector | Matrix:
        return Vector(whole=whole) if self.counts else Matrix(whole=whole)


def flat(values: Any) -> Point:
    return tuple(value for row in values for value in (row if isinstance(row, tuple) else [row]))


def expected_cells(given: Counts) -> Point:
    return tuple(row * share for row in given.row_totals for share in given.column_shares)


def table_value(tail: Exact, df: Exact) -> Exact:
    require(exact(df).is_integer, "the table has only whole degrees of freedom")
    return tabulated(distributions.chi2_quantile(1 - tail, df))


test = Template(
    "chi-square",
    "Chi-square test",
    Counts,
    parts=["expected", "contributions", "discordant", "statistic", "critical_value", "reject"],
    symbols={"height": "r", "width": "k"},
)
fit, independence, mcnemar = (test.has("test", name) for name in ("goodness-of-fit", "independence", "mcnemar"))
corrected, told = test.has("correction"), test.has("story", "messages")

test.passage(
    "drift",
    "A model sorts messages into << width >> categories. To see whether its inputs have changed, today's are counted.",
    when=told & fit,
)
test.passage(
    "feature",
    """To decide whether a message filter should keep a feature, messages are counted by their class (rows) and
    by the feature's value (columns).""",
    when=told & independence,
)
test.passage("filters", "The classifiers A and B are spam filters.", when=told & mcnemar)
test.passage("pairs", "A and B were each tried on the same cases.", when=mcnemar)
test.passage("data", "<< count_table >>")
test.passage(
    "fit",
    r"Use a $\chi^2$ test of $H_0$: the categories occur in the ratio $<< terms('@', weights, between=' : ') >>$.",
    when=fit,
)
test.passage(
    "independence",
    r"Use a $\chi^2$ test of $H_0$: rows and columns are independent. Make no continuity correction.",
    when=independence,
)
test.passage("mcnemar", r"Use McNemar's $\chi^2$ test of $H_0$: A and B have the same error rate.", when=mcnemar)
test.passage("uncorrected", "Make no continuity correction.", when=mcnemar & ~corrected, about=["statistic"])
test.passage(
    "corrected",
    "Correct for continuity: reduce the size of the difference by 1, but not below 0, before you square it.",
    when=corrected,
    about=["statistic"],
)
test.passage(
    "table",
    r"""The level is $\alpha = << alpha >>$. This table gives critical values by the degrees of freedom and the
    probability in the upper tail. << critical_table >>""",
    about=["critical_value"],
)


@test.exhibit
def count_table(given: Counts) -> Grid:
    columns = range(1, given.width + 1)
    if given.counts:
        return table([("Category", *columns), ("Count", *given.counts)], row_headers=True)
    labels: list[Any] = [tex(r"\text{Row } @", row) for row in range(1, given.height + 1)]
    header: list[Any] = [tex(r"\text{Column } @", column) for column in columns]
    if given.story == "messages":
        labels = [tex(r"\text{Class } @", row) for row in range(1, given.height + 1)]
        header = [tex(r"\text{Value } @", column) for column in columns]
    if given.test == "mcnemar":
        labels, header = ["A right", "A wrong"], ["B right", "B wrong"]
    return table(((label, *row) for label, row in zip(labels, given.rows, strict=True)), ("", *header), True)


@test.exhibit
def critical_table(height: int, width: int, cells: Point) -> Grid:
    """A larger problem gets the degrees of freedom round its own, and those to which the named mistakes lead."""
    right = max(1, height - 1) * (width - 1)
    first = max(1, right - TABLE_ROWS // 2) if right > TABLE_ROWS else 1
    dfs = sorted({*range(first, first + TABLE_ROWS), len(cells) - 1, len(cells)})
    rows = ((tail, *printed(table_value(tail, df) for df in dfs)) for tail in TAILS)
    return table(rows, ("Tail", *(tex(r"\mathrm{df} = @", df) for df in dfs)), row_headers=True)


@test.part(
    "The expected counts under $H_0$",
    lambda given: given.kind(whole=all(count.is_integer for count in expected_cells(given))),
    when=~mcnemar,
    symbol="E",
    points=2,
    hint="How would the total be shared out if the null hypothesis held exactly?",
    note={
        fit: "Under $H_0$, the << n >> cases are shared out in the stated ratio.",
        independence: """Under $H_0$, every row is shared out as the column totals are. So an expected count is its
        row total times its column total, divided by << n >>. The row totals are << listed(row_totals) >>, and the
        column totals are << listed(column_totals) >>.""",
    },
    work={
        fit: r"\frac{<< n >>}{<< weights | sum >>} \cdot << weights >>",
        independence: r"\frac{1}{<< n >>} << row_totals | batch(1) | list >> << [column_totals] >>",
    },
)
def expected(given: Counts) -> Any:
    return given.shaped(expected_cells(given))


@expected.mistake("expecting the same count in every cell")
def all_equal(given: Counts) -> Any:
    return given.shaped([ratio(given.n, len(given.cells))] * len(given.cells))


@test.part(
    r"The contribution of each count to $\chi^2$",
    lambda given: given.kind(),
    when=~mcnemar,
    formula=r"\frac{(O - E)^2}{E}",
    points=2,
    note="A gap of a given size is less surprising where many are expected, so it is divided by $E$. << gap_table >>",
)
def contributions(given: Counts, expected: Any) -> Any:
    return given.shaped(ratio((o - e) ** 2, e) for o, e in zip(given.cells, flat(expected), strict=True))


@contributions.mistake("dividing by the observed count")
def by_observed(given: Counts, expected: Any) -> Any:
    return given.shaped(ratio((o - e) ** 2, o) for o, e in zip(given.cells, flat(expected), strict=True))


@contributions.mistake("using percentages in place of counts")
def percentages(given: Counts, expected: Any) -> Any:
    return given.shaped(100 * term / given.n for term in flat(contributions.rule.function(given, expected)))


expected.within(0, "n")
contributions.possible(lambda contributions: all(compare(term, 0) >= 0 for term in flat(contributions)))


@test.exhibit
def gap_table(cells: Point, expected: Any, contributions: Any) -> Grid:
    rows = zip(cells, flat(expected), flat(contributions), strict=True)
    header = (tex("O"), tex("E"), tex("O - E"), tex("(O - E)^2 / E"))
    return table(((o, e, o - e, rounded(term)) for o, e, term in rows), header)


@test.part(
    "The two counts that the test uses, the one in the first row first",
    Vector(low=0, whole=True),
    when=mcnemar,
    symbol="(b, c)",
    points=2,
    hint="Which cases can tell the two apart?",
    note="Cases on which both are right, or both wrong, cannot tell A from B. Under $H_0$, the others split evenly.",
)
def discordant(cells: Point) -> Point:
    return cells[1:3]


@test.step(when=mcnemar)
def b(discordant: Point) -> Exact:
    return discordant[0]


@test.step(when=mcnemar)
def c(discordant: Point) -> Exact:
    return discordant[1]


@test.step(when=~mcnemar, symbol=r"\frac{(O_@ - E_i)^2}{E_i}")
def addends(contributions: Any) -> Point:
    return flat(contributions)


_, *paired = test.cases(
    "statistic",
    {
        ~mcnemar: "sum(addends)",
        mcnemar & ~corrected: "(b - c)^2 / (b + c)",
        corrected: "max(abs(b - c) - 1, 0)^2 / (b + c)",
    },
    r"The statistic $\chi^2$",
    Number(low=0),
    symbol=r"\chi^2",
    note="The statistic is 0 when the counts are just as $H_0$ expects, and grows as they move away.",
    tolerance_units=3,
    points=2,
)


def as_independence(given: Counts) -> Exact:
    return total(ratio((o - e) ** 2, e) for o, e in zip(given.cells, expected_cells(given), strict=True))


for case in paired:
    case.mistake("testing independence instead of comparing the two error rates")(as_independence)
    case.wrong_formula(Mistake("by_n", "dividing by the number of all cases"), "(b - c)^2 / n")

of_fit, of_table, _ = test.cases(
    "df",
    {fit: "width - 1", independence: "(height - 1) * (width - 1)", mcnemar: "2 - 1"},
    "The degrees of freedom",
    Count(1),
    symbol=r"\mathrm{df}",
    note={
        ~mcnemar: "This is how many counts can vary freely while the totals stay the same.",
        mcnemar: "The sum of $b$ and $c$ is taken as fixed, so only one of them can vary.",
    },
)
ALL_CELLS = Mistake("all_cells", "taking the number of cells as the degrees of freedom")
of_fit.wrong_formula(ALL_CELLS, "width")
of_table.wrong_formula(ALL_CELLS, "height * width")
of_table.wrong_formula(Mistake("cells_less_one", "taking the cells less 1 as a table's df"), "height * width - 1")


@test.part(
    "The critical value from the table",
    # Every entry of the printed table is in this range.
    lambda cells: Number(2, math.ceil(table_value(TAILS[-1], len(cells) + TABLE_ROWS))),
    hint="Find the degrees of freedom first.",
    points=2,
    note=r"""Only a large statistic speaks against $H_0$, so the upper tail takes all of $\alpha$. Read the table at
    << alpha >> and $\mathrm{df} = << df >>$.""",
)
def critical_value(alpha: Exact, df: Exact) -> Exact:
    return table_value(alpha, df)


@test.part(
    "Is $H_0$ rejected?",
    YesNo(),
    hint="Compare your statistic with the critical value.",
    note="Reject if the statistic << rounded(statistic) >> is above << critical_value >>.",
)
def reject(statistic: Exact, critical_value: Exact) -> bool:
    return compare(statistic, critical_value) > 0


@test.meaning(
    "What may be concluded from the test?",
    {
        "evidence": {
            fit: "The counts differ from the ratio by more than chance easily explains.",
            independence: "The rows differ in their shares by more than chance easily explains.",
            mcnemar: "The error rates differ by more than chance easily explains.",
        },
        "open": "Chance could explain the differences, but a real difference is not ruled out.",
        "proved": "Chance explains the differences, so it is shown that there is no real difference.",
        "large": "The differences are real, and are shown to be large enough to matter in practice.",
    },
    hint="A test asks only whether chance could easily give such counts.",
    note="""To reject is to say that chance would seldom give such counts. That does not measure the difference, since
    a small one is also found in a large sample. Not to reject is no proof that there is none.""",
)
def conclusion(reject: bool) -> str:
    return "evidence" if reject else "open"


@test.draw
def draw(
    rng: Rng,
    test: Test = "independence",
    categories: Annotated[int, Field(ge=3, le=6)] = 4,
    rows: Literal[2, 3] = 2,
    columns: Literal[2, 3] = 3,
    correction: bool = False,
    story: Story = "messages",
) -> Counts:
    """`categories` is for goodness of fit, `rows` and `columns` for independence, and `correction` for McNemar."""
    alpha = rng.choice(LEVELS)
    df = {"goodness-of-fit": categories - 1, "independence": (rows - 1) * (columns - 1), "mcnemar": 1}[test]
    aim = share_of_critical(rng) * float(table_value(alpha, df))
    if test == "mcnemar":
        fewer = rng.integer(12, 45)
        b, c = rng.shuffled((fewer, fewer + correction + round(aim / 2 + math.sqrt(aim**2 / 4 + 2 * aim * fewer))))
        d, n = rng.integer(5, 40), 50 * rng.integer(5, 10)
        return Counts(test=test, alpha=alpha, table=((n - b - c - d, b), (c, d)), correction=correction, story=story)
    is_fit = test == "goodness-of-fit"
    across, unit = rng.integers(1, 5, categories if is_fit else columns), rng.integer(5, 16 if is_fit else 10)
    down = (1,) if is_fit else rng.integers(1, 3, rows)
    expected = [[unit * row * column for column in across] for row in down]
    for _ in range(COUNTS_TRIED):
        # Gaps that add up to 0 leave the totals, and so the expected counts, as they are.
        gaps = [[*row, -sum(row)] for row in (rng.integers(-9, 9, len(across) - 1) for _ in down[not is_fit :])]
        gaps += [] if is_fit else [[-sum(column) for column in zip(*gaps, strict=True)]]
        counts = tuple(tuple(map(sum, zip(*pair, strict=True))) for pair in zip(expected, gaps, strict=True))
        pairs = list(zip(flat(counts), flat(map(tuple, expected)), strict=True))
        if all(0 < o != e for o, e in pairs) and abs(sum((o - e) ** 2 / e for o, e in pairs) / aim - 1) < 0.15:
            data: dict[str, Any] = {"counts": counts[0], "ratios": across} if is_fit else {"table": counts}
            if math.gcd(*across) == 1 < len(set(across)):
                return Counts(test=test, alpha=alpha, story=story, **data)
    raise Unfair("the ratio is uneven, no count is 0 or just as expected, and the statistic has the size aimed at")


@test.fair("the statistic is clear of the critical value")
def clear_decision(statistic: Exact, critical_value: Exact) -> bool:
    return is_clear_of(statistic, critical_value)
