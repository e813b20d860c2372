"""Find the five-number summary of some data, its outliers and the whiskers of its box plot."""

import math
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Exact,
    Figure,
    Given,
    Mistake,
    Number,
    NumberSet,
    Nums,
    Point,
    Rng,
    Template,
    Tex,
    Unfair,
    drawing,
    require,
    tex,
)
from mlexam.authoring.meanings import trend
from mlexam.solvers import quartiles as solver
from mlexam.solvers.quartiles import Method

Story = Literal["plain", "journeys", "marks", "sales"]
STORIES: dict[Story, str] = {
    "plain": "A sample has these values",
    "journeys": "Some journeys to work took these times, in minutes",
    "marks": "Some students scored these marks out of 100",
    "sales": "On successive days, a shop sold these numbers of loaves",
}
MethodField = Annotated[
    Method,
    Convention("tukey_hinges", Mistake("median_in_both", "putting the median in both halves")),
    Convention("median_of_halves", Mistake("median_in_neither", "leaving the median out of the halves")),
    Convention("linear", Mistake("linear", "taking the quartiles at positions 1 + (n − 1)p", guarded=False)),
    Convention("exclusive", Mistake("exclusive", "taking the quartiles at positions (n + 1)p", guarded=False)),
]


class Sample(Given):
    data: Nums
    method: MethodField = "median_of_halves"
    story: Story = "plain"

    def check(self) -> None:
        fewest = 3 if self.method == "exclusive" else 2
        require(self.n >= fewest, f"the quartiles by {self.method} need at least {fewest} values, not {self.n}")

    @property
    def setting(self) -> str:
        return STORIES[self.story]

    @property
    def n(self) -> int:
        return len(self.data)

    def position(self, quartile: int) -> Fraction:
        return solver.position(quartile, self.n, self.method)

    def half(self, quartile: int, ordered: Point) -> Point:
        """The values whose median is quartile 1 or 3, under a method that takes halves."""
        size = int(2 * self.position(1) - 1)
        return ordered[:size] if quartile == 1 else ordered[-size:]


METHODS: dict[Method, str] = {
    "median_of_halves": "The quartiles are the medians of the lower and upper halves of the sorted data. "
    "If the number of values is odd, the median is in neither half.",
    "tukey_hinges": "The quartiles are the medians of the lower and upper halves of the sorted data. "
    "If the number of values is odd, the median is in both halves.",
    "linear": "In the $n$ sorted values, counted from 1, the quartiles are at positions $1 + (n - 1)p$ for "
    "$p = 0.25$ and $p = 0.75$. Interpolate linearly between neighbouring values.",
    "exclusive": "In the $n$ sorted values, counted from 1, the quartiles are at positions $(n + 1)p$ for "
    "$p = 0.25$ and $p = 0.75$. Interpolate linearly between neighbouring values.",
}


def value_at(ordered: Point, place: Fraction) -> Tex:
    below, above = solver.neighbours(ordered, place)
    if place.denominator == 1:
        return tex("@", below)
    if place.denominator == 2:
        return tex(r"\frac{@ + @}{2}", below, above)
    return tex(r"@ + @ \cdot (@ - @)", below, place % 1, above, below)


summary = Template(
    "five-number-summary",
    "Five-number summary and box plot",
    Sample,
    "<< setting >>:\n\n<< listed(data) >>",
    parts=["min", "q1", "median", "q3", "max", "iqr", "outliers"],
    closing="The whiskers of the box plot end at << lower_whisker >> and << upper_whisker >>. << box_plot >>",
    helpers=[value_at],
)
by_method = {method: summary.has("method", method) for method in METHODS}

for method, rule in METHODS.items():
    summary.passage(method, "\n\n" + rule, when=by_method[method], about=["q1", "q3"])
summary.passage(
    "fences",
    r"""The fences lie $1.5 \times \mathrm{IQR}$ below $Q_1$ and above $Q_3$, and an outlier lies strictly beyond a
    fence.""",
    about=["lower_fence", "upper_fence"],
)
summary.passage("extremes", "The minimum and maximum include any outliers.", about=["minimum", "maximum"])
summary.passage(
    "whiskers",
    "The whiskers of the box plot end at the most extreme values that are not outliers.",
    about=["lower_whisker", "upper_whisker"],
)


@summary.form
def odd(n: int) -> bool:
    return n % 2 == 1


@summary.form
def shuffled(data: Point, ordered: Point) -> bool:
    return data != ordered


@summary.step("The data in order", note="The << n >> values, from the smallest: << listed(ordered) >>.")
def ordered(data: Point) -> Point:
    return solver.ascending(data)


@ordered.mistake("not sorting the data first", when=shuffled)
def unsorted(data: Point) -> Point:
    return data


def _quartile(which: int, half: str) -> None:
    position = rf"\cdot {which / 4} = << given.position({which}) >>"

    def value(ordered: Point, method: Method) -> Exact:
        return solver.quartile(which, ordered, method)

    value.__name__ = f"q{which}"
    summary.part(
        f"The {half} quartile $Q_{which}$",
        Number(),
        note={
            by_method["linear"]: f"Its position is $1 + (<< n >> - 1) {position}$.",
            by_method["exclusive"]: f"Its position is $(<< n >> + 1) {position}$.",
            ~summary.has("method", "linear", "exclusive"): f"""Take the median of the {half} half:
                << listed(given.half({which}, ordered)) >>.""",
        },
        symbol=f"Q_{which}",
        work=f"<< value_at(ordered, given.position({which})) >>",
        hint={by_method[method]: "Sort the data. " + rule for method, rule in METHODS.items()},
    )(value).within("data")


@summary.part("The minimum", Number(), id="min", symbol=r"\min", hint="Take the smallest value, outlier or not.")
def minimum(ordered: Point) -> Exact:
    return solver.ascending(ordered)[0]


_quartile(1, "lower")


@summary.part(
    "The median",
    Number(),
    note={
        odd: "It is the middle value, number << given.position(2) >> of << n >>.",
        ~odd: "It is the mean of the two middle values.",
    },
    symbol=r"\text{median}",
    work="<< value_at(ordered, given.position(2)) >>",
    hint="Sort the data, and take the middle value or the mean of the two middle values.",
)
def median(ordered: Point, method: Method) -> Exact:
    return solver.quartile(2, ordered, method)


@median.mistake("taking the lower of the two middle values as the median", when=~odd)
def lower_middle(ordered: Point, n: int) -> Exact:
    return ordered[n // 2 - 1]


@median.mistake("taking the upper of the two middle values as the median", when=~odd)
def upper_middle(ordered: Point, n: int) -> Exact:
    return ordered[n // 2]


_quartile(3, "upper")


@summary.part("The maximum", Number(), id="max", symbol=r"\max", hint="Take the largest value, outlier or not.")
def maximum(ordered: Point) -> Exact:
    return solver.ascending(ordered)[-1]


iqr = summary.formula(
    "iqr = q3 - q1",
    "The interquartile range, IQR",
    Number(low=0),
    symbol=r"\mathrm{IQR}",
    note="This is the spread of the middle half of the data. Unlike the range, it takes no notice of extreme values.",
)
iqr.wrong_formula(
    Mistake("whole_range", "taking the whole range, maximum minus minimum, as the IQR"), "maximum - minimum"
)

reach = summary.formula("reach = 1.5 * iqr", r"$1.5 \times \mathrm{IQR}$", Number(low=0), askable=False, quiet=True)
reach.wrong_formula(Mistake("one_iqr", "leaving the factor 1.5 out of the fences", guarded=False), "iqr")
lower_fence = summary.formula(
    "lower_fence = q1 - reach",
    "The lower fence",
    formula=r"Q_1 - 1.5 \cdot \mathrm{IQR}",
    work=r"<< q1 >> - 1.5 \cdot << iqr >>",
)
upper_fence = summary.formula(
    "upper_fence = q3 + reach",
    "The upper fence",
    formula=r"Q_3 + 1.5 \cdot \mathrm{IQR}",
    work=r"<< q3 >> + 1.5 \cdot << iqr >>",
)

FROM_THE_MEDIAN = Mistake("from_the_median", "measuring the fences from the median instead of the quartiles")
lower_fence.wrong_formula(FROM_THE_MEDIAN, "median - reach")
upper_fence.wrong_formula(FROM_THE_MEDIAN, "median + reach")


@summary.part(
    "The outliers",
    NumberSet(),
    note="""These are the values below << lower_fence >> or above << upper_fence >>. They are unusual, but need not be
    errors.""",
    hint="Work out both fences, and list every value that lies strictly beyond one.",
)
def outliers(data: Point, lower_fence: Exact, upper_fence: Exact) -> list[Exact]:
    return solver.beyond(data, lower_fence, upper_fence)


@summary.part(
    "The end of the lower whisker",
    Number(),
    note="It is the smallest value that is not an outlier.",
    hint="A whisker ends at a value in the data: the smallest that is not an outlier.",
)
def lower_whisker(data: Point, outliers: Point) -> Exact:
    return solver.without(data, outliers)[0]


@summary.part(
    "The end of the upper whisker",
    Number(),
    note="It is the largest value that is not an outlier.",
    hint="A whisker ends at a value in the data: the largest that is not an outlier.",
)
def upper_whisker(data: Point, outliers: Point) -> Exact:
    return solver.without(data, outliers)[-1]


@summary.form
def low_outlier(minimum: Exact, outliers: Point) -> bool:
    return minimum in outliers


@summary.form
def high_outlier(maximum: Exact, outliers: Point) -> bool:
    return maximum in outliers


TO_THE_FENCE = Mistake("to_the_fence", "drawing a whisker to the fence")
TO_AN_OUTLIER = Mistake("to_an_outlier", "drawing a whisker to an outlier")
lower_whisker.wrong_formula(TO_THE_FENCE, "lower_fence")
upper_whisker.wrong_formula(TO_THE_FENCE, "upper_fence")
lower_whisker.wrong_formula(TO_AN_OUTLIER, "minimum", when=low_outlier)
upper_whisker.wrong_formula(TO_AN_OUTLIER, "maximum", when=high_outlier)


@summary.meaning(
    "What do the quartiles and the median say about the middle half of the data?",
    {
        "rises": "It is skewed to the right: it spreads further above the median than below it.",
        "falls": "It is skewed to the left: it spreads further below the median than above it.",
        "stays": "It spreads equally far on both sides of the median.",
    },
    hint="Compare the distances from the median to the two quartiles.",
    note="""The lower quartile is << median - q1 >> below the median, and the upper quartile is << q3 - median >> above
    it. Each of these stretches holds a quarter of the data, so the values are more spread out in the longer one.""",
)
def skew(q1: Exact, median: Exact, q3: Exact) -> str:
    return trend(median - q1, q3 - median)


for in_the_data in (minimum, median, maximum, outliers, lower_whisker, upper_whisker):
    in_the_data.within("data")


@summary.drawing(
    "Draw the box plot, and mark any outliers.",
    [
        "The box runs from the lower to the upper quartile, with a line at the median.",
        "Each whisker ends at the most extreme value that is not an outlier.",
        "The outliers, and no other values, are marked as separate points.",
    ],
    on=lambda data: drawing.value_axis(drawing.round_range(data)),
    height=35,
    hint="The box covers the middle half of the data. The whiskers stop before any outliers.",
)
def box_plot(
    data: Point,
    lower_whisker: Exact,
    q1: Exact,
    median: Exact,
    q3: Exact,
    upper_whisker: Exact,
    outliers: Point,
    lower_fence: Exact,
    upper_fence: Exact,
) -> Figure:
    low, high = drawing.round_range(data)
    fences = [fence for fence in (lower_fence, upper_fence) if low <= fence <= high]
    marks = lower_whisker, q1, median, q3, upper_whisker
    description = f"The whiskers, quartiles and median are at {drawing.in_words(marks)}."
    description += f" The outliers are {drawing.in_words(outliers)}." if outliers else " There is no outlier."
    return drawing.box_plot(*marks, outliers, fences, description, limits=(low, high))


@summary.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=8, le=24)] = 11,
    method: Method = "median_of_halves",
    story: Story = "journeys",
) -> Sample:
    """Each end has an outlier, or a value just inside its fence, or both. At least one end has an outlier."""
    start = rng.integer(22, 58)
    data = sorted(rng.sample(range(start, start + max(size + 4, rng.integer(16, 26))), size))
    q1, median, q3 = (float(solver.quartile(which, data, method)) for which in (1, 2, 3))
    free = math.floor(solver.position(1, size, method)) - 1  # values at each end that no quartile depends on
    reach = 1.5 * (q3 - q1)
    below, above = rng.choice([(True, False), (False, True), (False, True), (True, True)])
    low = _tail(rng, reach - q1, median - q1, below)[:free]
    high = _tail(rng, q3 + reach, q3 - median, above)[:free]
    data[: len(low)] = (-value for value in low)
    data[-len(high) :] = high
    if min(data) < 1 or max(data) > 100:
        raise Unfair("the values lie from 1 to 100")
    if {q1 - reach, q3 + reach} & set(data):
        raise Unfair("no value lies on a fence")
    return Sample(data=rng.shuffled(data), method=method, story=story)


def _tail(rng: Rng, fence: float, slack: float, outlier: bool) -> list[int]:
    """Whole numbers near an upper fence, largest first: perhaps one beyond it, and one within `slack` inside it."""
    inside = math.floor(fence - 1) - rng.integer(0, max(0, int(slack) - 2))
    return [math.ceil(fence) + rng.integer(2, 9), inside] if outlier else [inside]
