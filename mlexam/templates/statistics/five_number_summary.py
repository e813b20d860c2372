"""Find the five-number summary of some data, its outliers and the whiskers of its box plot."""

from fractions import Fraction
from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Exact,
    Figure,
    Number,
    NumberSet,
    Point,
    Rng,
    Template,
    Tex,
    drawing,
    tex,
)
from mlexam.solvers import quartiles as solver
from mlexam.solvers.quartiles import FENCE_REACH, Method
from mlexam.templates.statistics._five_number_data import Sample, Story, draw_sample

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
BY_METHOD = "".join(f"<% if method == '{method}' %>{rule}<% endif %>" for method, rule in METHODS.items())


def value_at(ordered: Point, place: Fraction) -> Tex:
    below, above = solver.neighbours(ordered, place)
    if place.denominator == 1:
        return tex("@", below)
    if place.denominator == 2:
        return tex(r"\frac{@ + @}{2}", below, above)
    return tex(r"@ + @ \cdot (@ - @)", below, place % 1, above, below)


def where(quartile: int) -> str:
    """Wording that leads to the position of quartile 1 or 3."""
    position = rf"\cdot {quartile / 4} = << given.position({quartile}) >>"
    return f"""
        <% if method == "linear" %>Its position is $1 + (<< n >> - 1) {position}$.
        <% elif method == "exclusive" %>Its position is $(<< n >> + 1) {position}$.
        <% else %>Take the median of the {"lower" if quartile == 1 else "upper"} half:
        << listed(given.half({quartile}, ordered)) >>.<% endif %>"""


summary = Template(
    "five-number-summary",
    "Five-number summary and box plot",
    Sample,
    rf"""
    << setting >>:

    << listed(data) >>

    {BY_METHOD}
    The fences lie $1.5 \times \mathrm{{IQR}}$ below $Q_1$ and above $Q_3$, and an outlier lies strictly beyond a fence.
    The minimum and maximum include any outliers, but the whiskers of the box plot end at the most extreme values that
    are not outliers.
    """,
    parts=["min", "q1", "median", "q3", "max", "iqr", "outliers"],
    closing="The box plot, with whiskers at << lower_whisker >> and << upper_whisker >>: << box_plot >>",
    helpers=[value_at],
)


@summary.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=8, le=24)] = 11,
    method: Method = "median_of_halves",
    story: Story = "journeys",
) -> Sample:
    return draw_sample(rng, size, method, story)


@summary.step("The data in order", note="The << n >> values, from the smallest: << listed(ordered) >>.")
def ordered(data: Point) -> Point:
    return solver.ascending(data)


@ordered.mistake("not sorting the data first", when=lambda data, ordered: data != ordered)
def unsorted(data: Point) -> Point:
    return data


@summary.part("The minimum", Number(), id="min", formula=r"\min", hint="Take the smallest value, outlier or not.")
def minimum(ordered: Point) -> Exact:
    return solver.ascending(ordered)[0]


@summary.part(
    "The lower quartile $Q_1$",
    Number(),
    note=where(1),
    formula="Q_1",
    work="<< value_at(ordered, given.position(1)) >>",
    hint="Sort the data. " + BY_METHOD,
)
def q1(ordered: Point, method: Method) -> Exact:
    return solver.quartile(1, ordered, method)


@summary.part(
    "The median",
    Number(),
    note="<% if n % 2 %>It is the middle value, number << given.position(2) >> of << n >>."
    "<% else %>It is the mean of the two middle values.<% endif %>",
    formula=r"\text{median}",
    work="<< value_at(ordered, given.position(2)) >>",
    hint="Sort the data, and take the middle value or the mean of the two middle values.",
)
def median(ordered: Point, method: Method) -> Exact:
    return solver.quartile(2, ordered, method)


@median.mistake("taking the lower of the two middle values as the median", when=lambda n: n % 2 == 0)
def lower_middle(ordered: Point, n: int) -> Exact:
    return ordered[n // 2 - 1]


@median.mistake("taking the upper of the two middle values as the median", when=lambda n: n % 2 == 0)
def upper_middle(ordered: Point, n: int) -> Exact:
    return ordered[n // 2]


@summary.part(
    "The upper quartile $Q_3$",
    Number(),
    note=where(3),
    formula="Q_3",
    work="<< value_at(ordered, given.position(3)) >>",
    hint="Sort the data. " + BY_METHOD,
)
def q3(ordered: Point, method: Method) -> Exact:
    return solver.quartile(3, ordered, method)


def _add_other_halves(name: str, asked: Method, used: Method) -> None:
    def applies(n: int, method: Method) -> bool:
        return n % 2 == 1 and method == asked

    q1.mistake(name, when=applies)(lambda ordered: solver.quartile(1, ordered, used))
    q3.mistake(name, when=applies)(lambda ordered: solver.quartile(3, ordered, used))


_add_other_halves("putting the median in both halves", "median_of_halves", "tukey_hinges")
_add_other_halves("leaving the median out of the halves", "tukey_hinges", "median_of_halves")


@summary.part("The maximum", Number(), id="max", formula=r"\max", hint="Take the largest value, outlier or not.")
def maximum(ordered: Point) -> Exact:
    return solver.ascending(ordered)[-1]


@summary.part(
    "The interquartile range, IQR", Number(low=0), formula=r"\mathrm{IQR} = Q_3 - Q_1", work="<< q3 >> - << q1 >>"
)
def iqr(q1: Exact, q3: Exact) -> Exact:
    return q3 - q1


@iqr.mistake("taking the whole range, maximum minus minimum, as the IQR")
def whole_range(minimum: Exact, maximum: Exact) -> Exact:
    return maximum - minimum


@summary.part(
    "The lower fence", Number(), formula=r"Q_1 - 1.5 \cdot \mathrm{IQR}", work=r"<< q1 >> - 1.5 \cdot << iqr >>"
)
def lower_fence(q1: Exact, iqr: Exact) -> Exact:
    return q1 - FENCE_REACH * iqr


@summary.part(
    "The upper fence", Number(), formula=r"Q_3 + 1.5 \cdot \mathrm{IQR}", work=r"<< q3 >> + 1.5 \cdot << iqr >>"
)
def upper_fence(q3: Exact, iqr: Exact) -> Exact:
    return q3 + FENCE_REACH * iqr


FROM_THE_MEDIAN = "measuring the fences from the median instead of the quartiles"
lower_fence.mistake(FROM_THE_MEDIAN)(lambda median, iqr: median - FENCE_REACH * iqr)
upper_fence.mistake(FROM_THE_MEDIAN)(lambda median, iqr: median + FENCE_REACH * iqr)


@summary.part(
    "The outliers",
    NumberSet(),
    note="These are the values below << lower_fence >> or above << upper_fence >>.",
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


TO_THE_FENCE, TO_AN_OUTLIER = "drawing a whisker to the fence", "drawing a whisker to an outlier"
lower_whisker.mistake(TO_THE_FENCE)(lambda lower_fence: lower_fence)
upper_whisker.mistake(TO_THE_FENCE)(lambda upper_fence: upper_fence)
lower_whisker.mistake(TO_AN_OUTLIER, when=lambda minimum, outliers: minimum in outliers)(lambda minimum: minimum)
upper_whisker.mistake(TO_AN_OUTLIER, when=lambda maximum, outliers: maximum in outliers)(lambda maximum: maximum)


@summary.exhibit
def box_plot(
    lower_whisker: Exact,
    q1: Exact,
    median: Exact,
    q3: Exact,
    upper_whisker: Exact,
    outliers: Point,
    lower_fence: Exact,
    upper_fence: Exact,
) -> Figure:
    description = "The box plot, with dashed fences and a circle for each outlier."
    return drawing.box_plot(
        lower_whisker, q1, median, q3, upper_whisker, outliers, (lower_fence, upper_fence), description
    )
