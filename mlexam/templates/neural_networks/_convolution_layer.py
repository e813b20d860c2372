"""The data of a convolution question, in its two forms, and how to draw it."""

from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import Given, MlexamError, Num, Nums, Rng, exact, require
from mlexam.solvers.convolution import Pooling, flat, positions

MAX_SIZE = 100_000
MAX_PRODUCTS = 50_000
MAX_PRODUCTS_BY_HAND = 150

Size = Annotated[int, Field(ge=1, le=MAX_SIZE)]


class Pool(Given):
    type: Pooling = "max"
    size: Size
    stride: Size | None = None

    @property
    def step(self) -> int:
        return self.stride or self.size


class Layer(Given):
    """Either one filter on an `input` of one channel, or only the shapes."""

    image: tuple[Nums, ...] | None = Field(default=None, alias="input")
    kernel: tuple[Nums, ...] | None = None
    bias: Num = exact(0)
    activation: Literal["relu", "none"] = "none"
    input_shape: tuple[Size, Size, Size] | None = None
    kernel_size: Size | None = None
    filters: Size | None = None
    stride: Size = 1
    padding: Annotated[int, Field(ge=0, le=MAX_SIZE)] = 0
    pool: Pool | None = None

    def check(self) -> None:
        values, shapes = (self.image, self.kernel), (self.input_shape, self.kernel_size, self.filters)
        require(
            (all(values) and not any(shapes)) or (all(shapes) and not any(values)),
            "give either 'input' and 'kernel', or 'input_shape', 'kernel_size' and 'filters'",
        )
        if self.image and self.kernel:
            require(all(self.image) and len(set(map(len, self.image))) == 1, "the input's rows need the same length")
            require(all(len(row) == self.k for row in self.kernel), "the kernel must be square")
        height, width = self.map_size
        require(min(height, width) >= 1, "the kernel is larger than the padded input")
        require(not self.pool or self.pool.size <= min(height, width), "the pool is larger than the feature map")
        windows = self.k**2 + (self.pool.size**2 if self.pool else 0)
        require(not self.image or height * width * windows <= MAX_PRODUCTS, f"this takes over {MAX_PRODUCTS} products")

    @property
    def shape(self) -> tuple[int, int, int]:
        if self.image:
            return len(self.image), len(self.image[0]), 1
        assert self.input_shape
        return self.input_shape

    @property
    def k(self) -> int:
        return self.kernel_size or len(self.kernel or ())

    @property
    def depth(self) -> int:
        return self.filters or 1

    @property
    def map_size(self) -> list[int]:
        return [positions(length, self.k, self.stride, self.padding) for length in self.shape[:2]]

    @property
    def whole(self) -> bool:
        return all(value.is_Integer for value in (*flat(self.image or ()), *flat(self.kernel or ()), self.bias))


def draw_shapes(rng: Rng, kernel_size: int | None, stride: int | None, padding: int | None, pooling: Pooling) -> Layer:
    k = kernel_size or rng.choice((3, 5, 7))
    height, width = rng.sample(range(24, 132, 4), 2)
    return Layer(
        input_shape=(height, width, rng.choice((3, 4, 6, 8, 12, 16))),
        kernel_size=k,
        filters=rng.choice((8, 10, 12, 16, 20, 24, 32, 48, 64)),
        stride=stride or rng.integer(2, 3),
        padding=rng.integer(1, k // 2) if padding is None else padding,
        pool=Pool(type=pooling, size=rng.integer(2, 3), stride=2),
    )


def draw_values(rng: Rng, size: int, k: int, stride: int, padding: int, pooling: Pooling) -> Layer:
    side = positions(size, k, stride, padding)
    if side < 2 or (side * k) ** 2 > MAX_PRODUCTS_BY_HAND:
        raise MlexamError(
            f"options of convolution: the feature map would be {max(side, 0)} by {max(side, 0)}. It must be at least "
            f"2 by 2 and take at most {MAX_PRODUCTS_BY_HAND} products: change size, kernel_size, stride or padding."
        )
    weights = rng.shuffled([rng.integer(1, 2), -rng.integer(1, 2), *rng.integers(-2, 2, k * k - 2)])
    return Layer(
        input=tuple(rng.integers(0, 9, size) for _ in range(size)),
        kernel=tuple(weights[start : start + k] for start in range(0, k * k, k)),
        bias=rng.choice((-2, -1, 1, 2)),
        activation="relu",
        stride=stride,
        padding=padding,
        pool=Pool(type=pooling, size=2, stride=1 if side % 2 else 2),
    )
