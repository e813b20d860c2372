"""The observations of a least-squares question, their stories, and how they are drawn."""

from typing import Literal

from mlexam.authoring import Given, Num, Nums, Rng, Unfair, require
from mlexam.templates._samples import plane_scatter

SAMPLES_TRIED = 200
# A drawn slope is a whole number of twentieths, so nothing that follows from it needs rounding.
SLOPE_DENOMINATOR = 20

Story = Literal["plain", "study", "advertising", "fertiliser"]
# What x and y stand for.
MEANINGS: dict[Story, tuple[str, str]] = {
    "plain": ("the input", "the observed output"),
    "study": ("the number of hours that a student revised", "their score in a test"),
    "advertising": ("a shop's weekly spending on advertising", "its sales, both in thousands"),
    "fertiliser": ("the fertiliser spread on a plot", "its yield, both in kilograms"),
}


class Points(Given):
    x: Nums
    y: Nums
    predict_at: Num | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.x) == len(self.y), f"x has {len(self.x)} values and y has {len(self.y)}: they must pair up")
        require(
            len(set(self.x)) > 1, "a line needs two different x: when all are equal, Sxx is 0 and there is no slope"
        )

    @property
    def meanings(self) -> tuple[str, str]:
        return MEANINGS[self.story]

    @property
    def n(self) -> int:
        return len(self.x)


def draw_points(rng: Rng, size: int, story: Story) -> Points:
    """Whole numbers with whole means. Only the plain story can slope downwards."""
    direction = rng.choice([1, -1]) if story == "plain" else 1
    for _ in range(SAMPLES_TRIED):
        x = _inputs(rng, size)
        quarters = direction * rng.integer(3, 12)
        y = [quarters * at // 4 + rng.integer(-2, 2) for at in x]
        y[rng.integer(0, size - 1)] += (2 - sum(y)) % size - 2
        sxx, sxy, syy = plane_scatter(list(zip(x, y, strict=True)), (sum(x) // size, sum(y) // size))
        # A slope of 1 would hide a division the wrong way round.
        pleasant = SLOPE_DENOMINATOR * sxy % sxx == 0 and sxx <= 2 * abs(sxy) != 2 * sxx
        if pleasant and 0.7 <= sxy**2 / (sxx * syy) <= 0.99:
            lift = rng.integer(2, 15) - min(y)
            unseen = [at for at in range(2, x[-1] + 3) if at not in x and at * size != sum(x)]
            return Points(x=tuple(x), y=tuple(value + lift for value in y), predict_at=rng.choice(unseen), story=story)
    raise Unfair("the slope is a short decimal, and the trend is plain but the points are not on a line")


def _inputs(rng: Rng, size: int) -> list[int]:
    while True:
        x = sorted(rng.sample(range(1, 2 * size + 5), size))
        if sum(x) % size == 0:
            return x
