"""Similarities and distances of binary or numeric vectors, and the ranking of documents by tf-idf."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Count,
    Each,
    Exact,
    Given,
    Grid,
    Mistake,
    Name,
    Names,
    Num,
    Number,
    Nums,
    Point,
    Probability,
    Rng,
    Template,
    Unfair,
    Vector,
    compare,
    exact,
    highest,
    lead,
    ln,
    log2,
    mean,
    ratio,
    real,
    require,
    strip,
    table,
    tex,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers.geometry import dot, norm

# Up to this many entries fit across the page.
WIDEST_TABLE = 20
HELP_TERMS = ("account", "invoice", "password", "refund")
COUNTED = {
    (1, 1): "The number $f_{11}$ of items for which both are 1",
    (1, 0): "The number $f_{10}$ of items for which only $x$ is 1",
    (0, 1): "The number $f_{01}$ of items for which only $y$ is 1",
    (0, 0): "The number $f_{00}$ of items for which both are 0",
}
FIELDS = {"binary": ("x", "y"), "numeric": ("x", "y"), "tf-idf": ("terms", "documents", "query", "tf", "log_base")}

Data = Literal["binary", "numeric", "tf-idf"]
Story = Literal["plain", "shop"]
Change = Literal["zeros", "double", "ones", "flip"]


class Vectors(Given):
    """`change` is what the `meaning` part asks about."""

    form: Data
    x: Nums | None = None
    y: Nums | None = None
    p: Num | None = None
    terms: Names | None = None
    documents: dict[Name, Nums] | None = None
    query: Nums | None = None
    tf: Literal["raw", "relative"] | None = None
    log_base: Literal[2, 10] | None = None
    story: Story = "plain"
    change: Change = "zeros"

    def check(self) -> None:
        wanted = FIELDS[self.form]
        present = [name for name in (*FIELDS["binary"], *FIELDS["tf-idf"]) if getattr(self, name)]
        require(present == list(wanted), f"the {self.form} form needs {', '.join(wanted)}, and no other data")
        require(
            self.p is None or (self.form == "numeric" and 1 <= self.p <= 20), "'p' is from 1 to 20, for numeric data"
        )
        require({len(vector) for vector in self.vectors} == {self.n}, "the lists differ in length")
        require(all(map(any, self.vectors)), "a vector of zeros has no cosine")
        if self.form == "binary":
            require(all(bit in (0, 1) for vector in self.vectors for bit in vector), "binary data holds only 0 and 1")
        elif self.form == "numeric":
            require(all(len(set(vector)) > 1 for vector in self.vectors), "a constant vector has no correlation")
        else:
            require(min(map(min, self.vectors)) >= 0, "a count cannot be negative")
            require(all(self.holders), "every term must be in some document")
            rare = [i for i, count in enumerate(self.holders) if count < self.size]
            is_weighted = all(any(vector[i] for i in rare) for vector in self.vectors)
            require(
                is_weighted, "the query and each document need a term that some document lacks, or all weights are 0"
            )

    @property
    def vectors(self) -> list[Any]:
        return [*self.documents.values(), self.query] if self.documents else [self.x, self.y]

    @property
    def n(self) -> int:
        return len(self.terms or self.x or ())

    @property
    def size(self) -> int:
        return len(self.documents or ())

    @property
    def holders(self) -> list[int]:
        """How many documents hold each term."""
        return [sum(map(bool, column)) for column in zip(*self.vectors[:-1], strict=True)]

    @property
    def first_term(self) -> str:
        return self.terms[0] if self.terms else ""

    @property
    def is_whole(self) -> bool:
        return all(entry.is_integer for vector in self.vectors for entry in vector)

    def places(self, *pair: int) -> list[int]:
        return [place for place, bits in enumerate(zip(*self.vectors, strict=True), 1) if bits == pair]

    def log(self, value: Exact) -> Exact:
        return real(log2(value)) if self.log_base == 2 else exact(0) if value == 1 else ln(value) / ln(10)

    def frequencies(self, counts: Point) -> Point:
        return tuple(ratio(count, total(counts)) for count in counts) if self.tf == "relative" else counts


def cosine_of(x: Point, y: Point) -> Exact:
    return ratio(dot(x, y), real(norm(x)) * real(norm(y)))


def centred(values: Point) -> Point:
    return tuple(value - mean(values) for value in values)


alike = Template(
    "similarity",
    "Similarity and distance",
    Vectors,
    parts=["f*", "smc", "jaccard", "dot", "norms", "cosine", "correlation", "manhattan", "minkowski"],
    parts_for=lambda given: ["idf", "query_weights", "cosine.*", "best"] if given.documents else [],
    helpers=[centred, dot],
)
binary, numeric, tf_idf = (alike.has("form", name) for name in FIELDS)
told = alike.has("story", "shop")

alike.passage(
    "baskets", "The vectors are two customers' baskets, with 1 for each product that was bought.", when=told & binary
)
alike.passage("ratings", "Two customers of a shop have rated the same products from 0 to 10.", when=told & numeric)
alike.passage("search", "A customer searches the help pages of a shop.", when=told & tf_idf)
alike.passage("vectors", "Compare $x$ and $y$. << vector_table >>", when=~tf_idf)
alike.passage(
    "counts",
    r"""The table counts each term in each document and in the query. << count_table >> The weight of a term is
    $\mathrm{tf} \cdot \mathrm{idf}$, in the query too. Here $\mathrm{idf} = \log_<< log_base >> (N / n)$, where $n$ of
    the $N = << size >>$ documents hold the term.""",
    when=tf_idf,
)
alike.passage("raw", "The term frequency tf is the count.", when=alike.has("tf", "raw"))
alike.passage(
    "relative", "The term frequency tf is the count over the sum of its row.", when=alike.has("tf", "relative")
)


@alike.exhibit
def vector_table(x: Point, y: Point) -> Grid:
    return strip(("Item", tex("x"), tex("y")), zip(range(1, len(x) + 1), x, y, strict=True), WIDEST_TABLE)


@alike.exhibit
def count_table(given: Vectors, documents: Mapping[str, Point], query: Point) -> Grid:
    rows = ((name, *counts) for name, counts in (*documents.items(), ("Query", query)))
    return table(rows, ("", *(given.terms or ())), row_headers=True)


for in_x, in_y, count in ((1, 1, "x * y"), (1, 0, "x * (1 - y)"), (0, 1, "(1 - x) * y"), (0, 0, "(1 - x) * (1 - y)")):
    alike.formula(
        f"f{in_x}{in_y} = sum({count})",
        COUNTED[in_x, in_y],
        Count(),
        when=binary,
        note=f"The numbers of these items are: << listed(given.places({in_x}, {in_y})) >>.",
        work=f"<< len(given.places({in_x}, {in_y})) >>",
    ).within(0, "n")

alike.formula(
    "smc = (f11 + f00) / n",
    "The simple matching coefficient, SMC",
    Probability(),
    symbol=r"\mathrm{SMC}",
    note="This is the share of all the items on which the two agree.",
    when=binary,
)
jaccard = alike.formula(
    "jaccard = f11 / (f11 + f10 + f01)",
    "The Jaccard coefficient",
    Probability(),
    symbol="J",
    note="Items that neither has are left out. In sparse data, they would make every pair look alike.",
    when=binary,
)
jaccard.wrong_formula(Mistake("with_zeros", "counting the 0–0 matches in the Jaccard coefficient"), "(f11 + f00) / n")
jaccard.wrong_formula(Mistake("over_all", "dividing by the number of all items"), "f11 / n")
alike.formula(
    "hamming = f10 + f01", "The Hamming distance, as a count", Count(), note="Count where the two differ.", when=binary
)

alike.formula(
    "inner = sum(x * y)",
    r"The dot product $x \cdot y$",
    lambda is_whole: Count(None) if is_whole else Number(),
    id="dot",
    symbol=r"x \cdot y",
    when=numeric,
)


@alike.part(
    r"The Euclidean lengths $\lVert x \rVert$ and $\lVert y \rVert$",
    Vector(low=0),
    when=numeric,
    formula=r"\lVert v \rVert = \sqrt{\sum v_i^2}",
    entry=r"\lVert << tex('xy'[i]) >> \rVert = \sqrt{<< terms('@^2', vectors[i]) >>}",
)
def norms(x: Point, y: Point) -> Point:
    return norm(x), norm(y)


SQUARED = Mistake("squared_norms", "dividing by the squared lengths in the cosine")
of_bits, of_numbers = alike.cases(
    "cosine",
    {binary: "f11 / sqrt((f11 + f10) * (f11 + f01))", numeric: "inner / (norms[1] * norms[2])"},
    "The cosine similarity",
    Number(-1, 1),
    symbol="S_C",
    formula={
        numeric: r"\frac{x \cdot y}{\lVert x \rVert \, \lVert y \rVert}",
        binary: r"\frac{f_{11}}{\lVert x \rVert \, \lVert y \rVert}",
    },
    note="Dividing the dot product by both lengths leaves only the angle between the vectors.",
)
of_bits.wrong_formula(SQUARED, "f11 / ((f11 + f10) * (f11 + f01))")
of_numbers.wrong_formula(SQUARED, "inner / (norms[1] * norms[2])^2")


@alike.part(
    "Pearson's correlation",
    Number(-1, 1),
    when=numeric,
    hint="Subtract each vector's mean from its entries first.",
    note="""The correlation is the cosine after each vector's mean is subtracted, so it ignores their levels. The
    centred vectors are $<< centred(x) >>$ and $<< centred(y) >>$.""",
    symbol="r",
    work=r"""\frac{<< terms('@ \cdot @', centred(x), centred(y)) >>}
        {\sqrt{<< dot(centred(x), centred(x)) >> \cdot << dot(centred(y), centred(y)) >>}}""",
)
def correlation(x: Point, y: Point) -> Exact:
    return cosine_of(centred(x), centred(y))


correlation.mistake(Mistake("uncentred", "leaving the means in the correlation"))(cosine_of)


def _distance_kind(is_whole: bool) -> Number:
    return Count() if is_whole else Number(low=0)


SIGNED = Mistake("signed", "taking the differences without absolute values")
alike.formula(
    "manhattan = sum(abs(x - y))",
    "The Manhattan distance",
    _distance_kind,
    symbol="d_1",
    note="Absolute values stop differences of opposite signs from cancelling.",
    when=numeric,
).wrong_formula(SIGNED, "abs(sum(x - y))")
alike.formula("euclidean = sqrt(sum((x - y)^2))", "The Euclidean distance", Number(low=0), symbol="d_2", when=numeric)
alike.formula(
    "supremum = max(abs(x - y))",
    "The supremum distance",
    _distance_kind,
    symbol=r"d_\infty",
    note="Only the largest difference counts.",
    when=numeric,
)
minkowski = alike.formula(
    "minkowski = sum(abs(x - y)^p)^(1 / p)",
    "The Minkowski distance with $p = << p >>$",
    Number(low=0),
    symbol="d_p",
    note="The higher $p$ is, the more the largest difference counts. The root brings back the units of the data.",
    when=alike.has("p"),
)
minkowski.wrong_formula(Mistake("no_root", "leaving the root out of the Minkowski distance"), "sum(abs(x - y)^p)")
minkowski.wrong_formula(SIGNED, "abs(sum((x - y)^p))^(1 / p)", when=alike.has("p", 3, 5))


@alike.index
def d(documents: Mapping[str, Point] | None) -> list[str]:
    return list(documents or ())


@alike.part(
    "The idf of each term, in order",
    Vector(low=0),
    when=tf_idf,
    hint="Count the documents that hold each term. The query is not a document.",
    note="A term in few documents says more about them. A term in all of them says nothing, and gets the weight 0.",
    entry=r"\mathrm{idf}(<< given.terms[i] >>) = \log_<< log_base >> \frac{<< size >>}{<< holders[i] >>}",
)
def idf(given: Vectors) -> Point:
    return tuple(given.log(ratio(given.size, count)) for count in given.holders)


@idf.mistake("counting a term's occurrences instead of its documents")
def by_occurrences(given: Vectors) -> Point:
    return tuple(given.log(ratio(given.size, total(column))) for column in zip(*given.vectors[:-1], strict=True))


def _weighted(given: Vectors, counts: Point, idf: Point) -> Point:
    return tuple(frequency * weight for frequency, weight in zip(given.frequencies(counts), idf, strict=True))


WEIGHTED = r"(<< terms('@ \cdot @', given.frequencies(%s), idf, between=',\ ') >>)"


@alike.part(
    "The weights of the query",
    Vector(low=0),
    when=tf_idf,
    symbol="q",
    work=WEIGHTED % "query",
    hint="Multiply each term's frequency by its idf.",
    tolerance_units=2,
)
def query_weights(given: Vectors, query: Point, idf: Point) -> Point:
    return _weighted(given, query, idf)


@alike.part(
    "The weights of << d >>",
    Vector(low=0),
    id="weights.{d}",
    symbol="w",
    work=WEIGHTED % "documents[d]",
    hint="Multiply each term's frequency by its idf.",
    tolerance_units=3,
)
def weights(given: Vectors, documents: Mapping[str, Point], d: str, idf: Point) -> Point:
    return _weighted(given, documents[d], idf)


@alike.part(
    "The cosine similarity of << d >> and the query",
    Probability(),
    id="cosine.{d}",
    formula=r"\frac{w \cdot q}{\lVert w \rVert \, \lVert q \rVert}",
    work=r"""\frac{<< dot(weights, query_weights) >>}
        {\sqrt{<< dot(weights, weights) >> \cdot << dot(query_weights, query_weights) >>}}""",
    tolerance_units=3,
)
def score(weights: Point, query_weights: Point) -> Exact:
    return cosine_of(weights, query_weights)


@score.mistake(SQUARED)
def over_squares(weights: Point, query_weights: Point) -> Exact:
    return ratio(dot(weights, query_weights), dot(weights, weights) * dot(query_weights, query_weights))


@alike.part(
    "The document that matches the query best",
    lambda documents: Choice(tuple(documents)),
    when=tf_idf,
    hint="Compare your cosines.",
    note="Take the highest cosine. The dot product alone would favour long documents.",
)
def best(score: Each[Exact]) -> str:
    return highest(score, tie="two documents match the query equally well: change the counts, or leave out 'best'")


@best.mistake("ranking by the dot product")
def by_dot_product(weights: Each[Point], query_weights: Point) -> str:
    return highest({name: dot(each, query_weights) for name, each in weights.items()})


zeros, double, ones, flip = (alike.has("change", name) for name in ("zeros", "double", "ones", "flip"))


def _affected(before: Point, after: Point) -> str:
    """Which of two measures differ."""
    first, second = (not math.isclose(old, new, abs_tol=1e-12) for old, new in zip(before, after, strict=True))
    return "both" if first and second else "first" if first else "second" if second else "neither"


@alike.meaning(
    {
        zeros: "Many items are added for which both $x$ and $y$ are 0.",
        double: "Every item is listed twice.",
        ones: "An item is added for which both $x$ and $y$ are 1.",
        flip: "In both vectors, each 0 becomes 1 and each 1 becomes 0.",
        binary: "Which of the SMC and the Jaccard coefficient change?",
    },
    {"first": "Only the SMC.", "second": "Only the Jaccard coefficient.", "both": "Both.", "neither": "Neither."},
    when=binary,
    hint="Which of the four counts change, and which of them does each measure use?",
    note="""Both are ratios of counts, so only the proportions matter. The SMC treats a 0–0 match just like a 1–1 match.
    The Jaccard coefficient ignores 0–0 matches, which is why it suits sparse data.""",
)
def binary_change(change: Change, f11: Exact, f10: Exact, f01: Exact, f00: Exact) -> str:
    def measures(both: Exact, one: Exact, neither: Exact) -> Point:
        return ratio(both + neither, both + one + neither), ratio(both, both + one)

    one = f10 + f01
    after = {"zeros": (f11, one, f00 + 1), "ones": (f11 + 1, one, f00), "flip": (f00, one, f11)}
    return _affected(measures(f11, one, f00), measures(*after.get(change, (f11, one, f00))))


@alike.meaning(
    {
        zeros: "An item is added for which both $x$ and $y$ are 0.",
        double: "Every entry of $y$ is doubled.",
        ones: "Every entry of $y$ is increased by 1.",
        flip: "Every entry of $y$ changes its sign.",
        numeric: "Which of the cosine and the correlation change?",
    },
    {"first": "Only the cosine.", "second": "Only the correlation.", "both": "Both.", "neither": "Neither."},
    when=numeric,
    hint="The correlation is the cosine of the centred vectors.",
    note="""Both ignore a vector's length, but not its direction. Only the correlation ignores a shift, since it
    subtracts the means. A pair of zeros adds nothing to the sums in the cosine, but it moves the means.""",
)
def numeric_change(change: Change, x: Point, y: Point) -> str:
    def measures(x: Point, y: Point) -> Point:
        return cosine_of(x, y), cosine_of(centred(x), centred(y))

    factor, shift = {"double": (2, 0), "ones": (1, 1), "flip": (-1, 0)}.get(change, (1, 0))
    added = (exact(0),) * (change == "zeros")
    return _affected(measures(x, y), measures(x + added, tuple(factor * each + shift for each in y) + added))


@alike.meaning(
    {
        zeros: "A document is added that does not hold the term *<< first_term >>*.",
        double: "Every count in every document is doubled.",
        ones: "A document is added that holds the term *<< first_term >>*.",
        flip: "The query is changed.",
        tf_idf: "What happens to the idf of *<< first_term >>*?",
    },
    TRENDS,
    when=tf_idf,
    hint="What happens to the share of the documents that hold the term?",
    note="""The idf depends only on the share of the documents that hold the term, which is << holders[0] >> of
    << size >> now. It rises when that share falls. How often a document uses the term plays no part.""",
)
def idf_change(change: Change, size: int, holders: list[int]) -> str:
    after = {"zeros": (size + 1, holders[0]), "ones": (size + 1, holders[0] + 1)}.get(change, (size, holders[0]))
    return trend(ratio(size, holders[0]), ratio(*after))


@alike.draw
def draw(
    rng: Rng,
    form: Data = "numeric",
    size: Annotated[int, Field(ge=4, le=5)] = 5,
    documents: Annotated[int, Field(ge=3, le=4)] = 3,
    tf: Literal["raw", "relative"] = "raw",
    log_base: Literal[2, 10] = 10,
    story: Story = "shop",
) -> Vectors:
    """`size` is the length of numeric vectors. `documents`, `tf` and `log_base` are for tf-idf."""
    changes = ("zeros", "double", "ones", "flip")[: 3 if form == "tf-idf" else 4]
    common: dict[str, Any] = {"form": form, "story": story, "change": rng.choice(changes)}
    if form == "numeric":
        return Vectors(x=_ratings(rng, size), y=_ratings(rng, size), p=3, **common)
    if form == "binary":
        counts = (*rng.integers(1, 6, 3), rng.integer(3, 14))
        if sum(counts) > WIDEST_TABLE or counts[3] <= max(counts[:3]):
            raise Unfair("the items fit across the page, and 0–0 is the commonest pair")
        pairs = [pair for pair, count in zip(COUNTED, counts, strict=True) for _ in range(count)]
        x, y = zip(*rng.shuffled(pairs), strict=True)
        return Vectors(x=x, y=y, **common)
    holders = rng.shuffled((documents, *(rng.integer(1, documents - 1) for _ in HELP_TERMS[1:])))
    columns = [rng.shuffled((*rng.integers(1, 4, count), *[0] * (documents - count))) for count in holders]
    pages = {f"D{number}": row for number, row in enumerate(zip(*columns, strict=True), 1)}
    query = rng.shuffled((0, *rng.integers(1, 3, 3)))
    return Vectors(terms=HELP_TERMS, documents=pages, query=query, tf=tf, log_base=log_base, **common)


def _ratings(rng: Rng, size: int) -> tuple[int, ...]:
    while sum(ratings := rng.integers(0, 10, size)) % size:
        pass
    return ratings


@alike.fair("differences have both signs, and the correlation is well away from 0 and from the cosine")
def measures_differ(x: Point, y: Point, cosine: Exact, correlation: Exact | None) -> bool:
    if correlation is None:
        return True
    has_both_signs = {-1, 1} <= set(map(compare, x, y))
    return has_both_signs and min(abs(float(correlation)), abs(float(cosine - correlation))) >= 0.1


@alike.fair("one document is clearly the best, and no cosine is 0 or 1")
def clear_ranking(score: Each[Exact]) -> bool:
    return not score or (lead(score.values()) >= 0.05 and all(0.01 < each < 0.99 for each in score.values()))
