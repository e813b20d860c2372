"""Work out the Gram matrix of a polynomial or RBF kernel."""

import math
from itertools import combinations, combinations_with_replacement, product
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Equations,
    Exact,
    Given,
    Matrix,
    Mistake,
    MlexamError,
    Num,
    Point,
    Rng,
    Rows,
    Template,
    Tex,
    Unfair,
    Vector,
    compare,
    equations,
    require,
    rounded,
    sqrt,
    terms,
    tex,
)
from mlexam.authoring.meanings import trend
from mlexam.authoring.named_points import NamedPoints, check_points, lettered
from mlexam.authoring.samples import has_no_negative_variance
from mlexam.solvers import kernels as solver
from mlexam.solvers.geometry import dot, squared_distance

MAX_POINTS = 30
MAX_DEGREE = 20
MAX_DIGITS = 100

Kernel = Literal["polynomial", "rbf"]
Pairs = list[tuple[int, int]]

Story = Literal["plain", "sensors"]


class Sample(Given):
    points: NamedPoints
    kernel: Kernel
    degree: Annotated[int, Field(ge=1, le=MAX_DEGREE)] | None = None
    c: Num | None = None
    gamma: Num | None = None
    story: Story = "plain"

    def check(self) -> None:
        check_points(self.points, MAX_POINTS)
        if self.kernel == "polynomial":
            require(self.degree and self.c is not None, "a polynomial kernel needs 'degree' and 'c'")
            require(self.gamma is None, "the polynomial kernel (x·y + c)^degree has no 'gamma'")
            largest = (max(dot(row, row) for row in self.rows) + abs(self.c or 0)) ** self.degree
            require(largest < 10**MAX_DIGITS, f"a kernel value would have more than {MAX_DIGITS} digits")
        else:
            require(self.gamma is not None and compare(self.gamma, 0) > 0, "an RBF kernel needs a 'gamma' above 0")
            require(self.degree is None and self.c is None, "an RBF kernel has no 'degree' or 'c'")

    @property
    def names(self) -> list[str]:
        return list(self.points)

    @property
    def rows(self) -> Rows:
        return tuple(self.points.values())

    @property
    def features(self) -> int:
        return len(self.rows[0])

    @property
    def pairs(self) -> Pairs:
        """The entries worth working out. The matrices are symmetric, and an RBF kernel's diagonals are known."""
        choose = combinations_with_replacement if self.kernel == "polynomial" else combinations
        return list(choose(range(len(self.points)), 2))

    @property
    def matrix_kind(self) -> Matrix:
        return Matrix(whole=all(x.is_Integer for point in self.rows for x in point) and not (self.c or 0) % 1)


gram = Template("kernel", "Kernels and the Gram matrix", Sample)
gram.stories(
    {"sensors": "No straight boundary separates sound machines from faulty ones by their sensor readings $x$."}
)
is_polynomial, is_rbf = gram.has("kernel", "polynomial"), gram.has("kernel", "rbf")
homogeneous = gram.has("c", 0)

gram.passage(
    "rbf",
    r"""A support vector machine uses the RBF kernel $K(x, z) = \exp(-\gamma \lVert x - z \rVert^2)$ with
    $\gamma = << gamma >>$.""",
    when=is_rbf,
)
gram.passage(
    "polynomial",
    r"A support vector machine uses the polynomial kernel $K(x, z) = << polynomial >>$.",
    when=is_polynomial,
)
gram.passage(
    "points",
    'These are its training points. << table(points.items(), header=["Point", tex("x")], row_headers=True) >>',
)
gram.passage(
    "order",
    "Each matrix has one row and one column for each point, in the order << listed(names) >>.",
    about=["dot_products", "squared_distances"],
)


@gram.part(
    r"The matrix of dot products $x \cdot z$",
    lambda matrix_kind: matrix_kind,
    when=is_polynomial,
    note="The matrix is symmetric, so half of it gives the rest. << product_work >>",
    hint="For each pair of points, multiply matching coordinates and add.",
    points=2,
)
def dot_products(rows: Rows) -> Rows:
    return solver.pairwise(dot, rows)


@gram.part(
    r"The matrix of squared distances $\lVert x - z \rVert^2$",
    lambda matrix_kind: matrix_kind,
    when=is_rbf,
    note="The matrix is symmetric, with 0 on its diagonal. << distance_work >>",
    hint="For each pair of points, subtract matching coordinates, square and add.",
    points=2,
)
def squared_distances(rows: Rows) -> Rows:
    return solver.pairwise(squared_distance, rows)


@gram.part(
    "The Gram matrix of kernel values $K(x, z)$",
    lambda matrix_kind: matrix_kind,
    id="gram",
    when=is_polynomial,
    note="""Each kernel value is the dot product of two points in a larger feature space, found without going there.
    Put each dot product into the kernel. << polynomial_work >>""",
    hint="Put each dot product into the kernel, and raise to the power last.",
    points=2,
)
def polynomial_gram(dot_products: Rows, c: Exact, degree: int) -> Rows:
    return solver.polynomial_gram(dot_products, c, degree)


polynomial_gram.wrong_formula(
    Mistake("added_last", "adding c after raising to the power"),
    "dot_products^degree + c",
    when=~homogeneous & ~gram.has("degree", 1),
)


@gram.part(
    "The Gram matrix of kernel values $K(x, z)$",
    Matrix(),
    id="gram",
    when=is_rbf,
    note=r"""The kernel measures similarity: it falls from 1 towards 0 as two points move apart.
    The diagonal is $\exp(0) = 1$. << rbf_work >>""",
    hint=r"Multiply each squared distance by $-\gamma$, and take the exponential.",
    small=True,
    points=2,
)
def rbf_gram(squared_distances: Rows, gamma: Exact) -> Rows:
    return solver.rbf_gram(squared_distances, gamma)


@rbf_gram.mistake("putting the distance into the kernel without squaring it")
def unsquared(squared_distances: Rows, gamma: Exact) -> Rows:
    return solver.rbf_gram(solver.entrywise(sqrt, squared_distances), gamma)


@rbf_gram.mistake("reading gamma as the width sigma, and so dividing by twice its square")
def as_width(squared_distances: Rows, gamma: Exact) -> Rows:
    return solver.rbf_gram(squared_distances, 1 / (2 * gamma**2))


@gram.part(
    "The dimension of the kernel's feature space: the number of different monomials in it",
    Count(1),
    when=is_polynomial,
    note={
        homogeneous: """With $d = << features >>$ coordinates and degree $k = << degree >>$, there is one feature for
            each monomial of degree exactly $k$, since the kernel adds no constant.""",
        ~homogeneous: """With $d = << features >>$ coordinates and degree $k = << degree >>$, there is one feature for
            each monomial of degree at most $k$, including the constant.""",
    },
    formula={homogeneous: r"\binom{d + k - 1}{k}", ~homogeneous: r"\binom{d + k}{k}"},
    work={
        homogeneous: r"\binom{<< features + degree - 1 >>}{<< degree >>}",
        ~homogeneous: r"\binom{<< features + degree >>}{<< degree >>}",
    },
    hint="Multiply the kernel out, and count the different products of coordinates of $x$ that appear.",
)
def feature_dimension(features: int, degree: int, c: Exact) -> int:
    return math.comb(features + degree - (c == 0), degree)


feature_dimension.wrong_formula(
    Mistake("top_degree_only", "counting only the monomials of the highest degree"),
    "binomial(features + degree - 1, degree)",
    when=~homogeneous,
)
feature_dimension.wrong_formula(
    Mistake("lower_degrees_too", "counting monomials of lower degree, which need a constant"),
    "binomial(features + degree, degree)",
    when=homogeneous,
)


dot_products.possible(lambda dot_products: has_no_negative_variance(dot_products))
squared_distances.possible(lambda squared_distances: min(map(min, squared_distances)) >= 0)
rbf_gram.within(0, 1)


@gram.step("The squared distances in feature space", Vector(low=0), when=lambda rows: len(rows) > 2, quiet=True)
def feature_gaps(polynomial_gram: Rows | None, rbf_gram: Rows | None) -> Point:
    """From the first point to the second and to the third."""
    values = polynomial_gram or rbf_gram or ()
    return tuple(values[0][0] - 2 * values[0][other] + values[other][other] for other in (1, 2))


@gram.meaning(
    "In the kernel's feature space, is $<< rows[1] >>$ or $<< rows[2] >>$ nearer to $<< rows[0] >>$?",
    # By their positions, since the options have letters too.
    {"rises": "The point $<< rows[1] >>$.", "falls": "The point $<< rows[2] >>$.", "stays": "They are equally near."},
    when=lambda rows: len(rows) > 2,
    hint="A squared distance can be written with dot products, and the kernel gives those.",
    note="""The kernel is the dot product in feature space, so a squared distance there is
    $K(x, x) - 2 K(x, z) + K(z, z)$. It is << feature_gaps[0] >> to << names[1] >>, and << feature_gaps[1] >> to
    << names[2] >>.""",
)
def nearer(feature_gaps: Point) -> str:
    return trend(*feature_gaps)


@gram.exhibit
def polynomial(c: Exact, degree: int) -> Tex:
    return tex(r"(x \cdot z + @)^@", c, degree) if c else tex(r"(x \cdot z)^@", degree)


@gram.exhibit
def product_work(pairs: Pairs, names: list[str], rows: Rows, dot_products: Rows) -> Equations:
    return equations(
        tex(r"@ \cdot @ = @ = @", names[i], names[j], terms(r"@ \cdot @", rows[i], rows[j]), dot_products[i][j])
        for i, j in pairs
    )


@gram.exhibit
def distance_work(pairs: Pairs, names: list[str], rows: Rows, squared_distances: Rows) -> Equations:
    line = r"\lVert @ - @ \rVert^2 = @ = @"
    return equations(
        tex(line, names[i], names[j], terms("(@ - @)^2", rows[i], rows[j]), squared_distances[i][j]) for i, j in pairs
    )


@gram.exhibit
def polynomial_work(given: Sample, dot_products: Rows, polynomial_gram: Rows) -> Equations:
    names, c, degree = given.names, given.c, given.degree

    def power(product: Exact) -> Tex:
        return tex("(@ + @)^@", product, c, degree) if c else tex("@^@", product, degree)

    return equations(
        tex("K(@, @) = @ = @", names[i], names[j], power(dot_products[i][j]), polynomial_gram[i][j])
        for i, j in given.pairs
    )


@gram.exhibit
def rbf_work(pairs: Pairs, names: list[str], gamma: Exact, squared_distances: Rows, rbf_gram: Rows) -> Equations:
    line = r"K(@, @) = \exp(-@ \cdot @) \approx @"
    return equations(
        tex(line, names[i], names[j], gamma, squared_distances[i][j], rounded(rbf_gram[i][j])) for i, j in pairs
    )


@gram.draw
def draw(
    rng: Rng,
    kernel: Kernel = "polynomial",
    size: Annotated[int, Field(ge=3, le=5)] | None = None,
    dimensions: Literal[2, 3] = 2,
    degree: Literal[2, 3] | None = None,
    story: Story = "sensors",
) -> Sample:
    """`size` is 3 points, or 4 for an RBF kernel: six entries to work out either way.

    Unless `degree` is set it varies between students, and so does the dimension of the feature space.
    """
    spots = [spot for spot in product(range(-2, 4), repeat=dimensions) if any(spot)]
    chosen = rng.sample(spots, size or (4 if kernel == "rbf" else 3))
    points = lettered(chosen)
    if kernel == "polynomial":
        return Sample(
            points=points, kernel=kernel, degree=degree or rng.integer(2, 3), c=rng.choice([0, 1, 1, 2]), story=story
        )
    if degree:
        raise MlexamError("kernel: an RBF kernel has no 'degree'. Leave that option out.")
    squares = [sum((a - b) ** 2 for a, b in zip(*pair, strict=True)) for pair in combinations(chosen, 2)]
    hundredths = [gamma for gamma in (5, 10, 15, 20, 25, 30, 40, 50) if gamma * max(squares) <= 450]
    if min(squares) < 2 or not hundredths:
        raise Unfair("the points are neither next to each other nor so far apart that the kernel vanishes")
    return Sample(points=points, kernel=kernel, gamma=f"{rng.choice(hundredths)}/100", story=story)
