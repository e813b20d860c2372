"""The two classes of a discriminant analysis, and how they are drawn."""

from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Given,
    Name,
    Nums,
    Rng,
    Unfair,
    require,
)
from mlexam.authoring.samples import (
    check_classes,
    cloud,
    plane_scatter,
)

Story = Literal["plain", "flowers", "coins"]
STORIES: dict[Story, tuple[str, tuple[str, str]]] = {
    # The scatter of a class B would read as the between-class scatter.
    "plain": ("The table gives examples of two classes.", ("P", "Q")),
    "flowers": ("The table gives two measurements of flowers from two habitats.", ("meadow", "marsh")),
    "coins": ("The table gives two measurements of old coins from two mints.", ("north", "south")),
}


class TwoClasses(Given):
    classes: dict[Name, tuple[Nums, ...]]
    query: Nums | None = None
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.classes) == 2, f"Fisher's discriminant needs exactly two classes, not {len(self.classes)}")
        check_classes(self.classes, self.query)

    @property
    def setting(self) -> str:
        return STORIES[self.story][0]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.classes)

    @property
    def features(self) -> int:
        return len(self.classes[self.names[0]][0])


def draw(rng: Rng, size: Annotated[int, Field(ge=3, le=6)] = 4, story: Story = "plain") -> TwoClasses:
    """`size` is the number of points in each class."""
    while True:
        first, second = rng.integers(2, 9, 2), rng.integers(2, 9, 2)
        p, q = first[0] - second[0], first[1] - second[1]
        if p and q and 13 <= p * p + q * q <= 41:
            break
    clouds = cloud(rng, size, 2, first), cloud(rng, size, 2, second)
    a, b, d = map(sum, zip(plane_scatter(clouds[0], first), plane_scatter(clouds[1], second), strict=True))
    u, v = d * p - b * q, a * q - b * p
    if not (b and a * d > b * b and 4 * min(abs(u), abs(v)) >= max(abs(u), abs(v))) or set(clouds[0]) & set(clouds[1]):
        raise Unfair("the features are correlated, both matter, and the classes share no point")
    between = product(*(range(min(pair) - 1, max(pair) + 2) for pair in zip(first, second, strict=True)))
    way_across = {(x, y): (u * (x - second[0]) + v * (y - second[1])) / (u * p + v * q) for x, y in between}
    taken = clouds[0] + clouds[1]
    queries = [at for at, share in way_across.items() if 0.08 <= abs(share - 0.5) <= 0.35 and at not in taken]
    if not queries:
        raise Unfair("the query is a new point between the classes, clearly off the boundary")
    classes = dict(zip(STORIES[story][1], clouds, strict=True))
    return TwoClasses(classes=classes, query=rng.choice(queries), story=story)
