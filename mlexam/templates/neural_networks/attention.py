"""One head of scaled dot-product attention, with or without a causal mask."""

from typing import Annotated, Any, Literal

from pydantic import Field

from mlexam.authoring import (
    Convention,
    Given,
    Grid,
    Matrix,
    Mistake,
    MlexamError,
    Nums,
    Point,
    Rng,
    Rows,
    Template,
    exact,
    exp,
    listed,
    ratio,
    real,
    require,
    rounded,
    sqrt,
    table,
    tex,
    total,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers.linear_algebra import multiply, scale, transpose

MAX_SIZE = 12
Story = Literal["plain", "words"]
Table = tuple[Nums, ...]


class Head(Given):
    """Either `queries`, `keys` and `values`, or `x` with the three matrices that make them."""

    queries: Table | None = None
    keys: Table | None = None
    values: Table | None = None
    x: Table | None = None
    w_q: Table | None = None
    w_k: Table | None = None
    w_v: Table | None = None
    causal: Annotated[bool, Convention(False, Mistake("no_mask", "leaving out the mask"))] = False
    story: Story = "plain"

    def check(self) -> None:
        present = {name: rows for name, rows in self if isinstance(rows, tuple)}
        require(
            list(present) in (["queries", "keys", "values"], ["x", "w_q", "w_k", "w_v"]),
            "give either 'queries', 'keys' and 'values', or 'x', 'w_q', 'w_k' and 'w_v'",
        )
        for name, rows in present.items():
            require(rows and rows[0] and len(set(map(len, rows))) == 1, f"'{name}' needs rows of equal length")
            require(max(len(rows), len(rows[0])) <= MAX_SIZE, f"'{name}' has more than {MAX_SIZE} rows or columns")
        *_, queries, keys, values = present.values()
        require(len(queries[0]) == len(keys[0]), "queries and keys must have the same length")
        if self.x:
            heights = {len(queries), len(keys), len(values)}
            require(heights == {len(self.x[0])}, "'w_q', 'w_k' and 'w_v' each need a row for each column of 'x'")
        else:
            require(len(keys) == len(values), "there must be one value for each key")
            require(len(queries) == len(keys) or not self.causal, "a causal mask needs one query for each key")

    @property
    def d(self) -> int:
        return len((self.keys or self.w_k or [()])[0])

    @property
    def last(self) -> int:
        return len(self.queries or self.x or ())

    @property
    def matrix_kind(self) -> Matrix:
        """Products of whole numbers are whole."""
        matrices = (rows for _, rows in self if isinstance(rows, tuple))
        return Matrix(whole=all(entry.is_integer for rows in matrices for row in rows for entry in row))


head = Template(
    "attention",
    "Scaled dot-product attention",
    Head,
    parts=["queries", "keys", "values", "scores", "weights", "output"],
    helpers=[transpose],
)
projected, masked = head.has("x"), head.has("causal")

head.passage(
    "words", "A language model reads a short phrase, with one token for each word.", when=head.has("story", "words")
)
head.passage(
    "given",
    r"""An attention head has these queries, keys and values, one in each row.
    $$Q = << queries >>, \quad K = << keys >>, \quad V = << values >>$$""",
    when=~projected,
)
head.passage(
    "projected",
    r"""Each row of $X$ is a token. An attention head makes the queries $Q = X W_Q$, the keys $K = X W_K$ and the values
    $V = X W_V$. $$X = << x >>, \quad W_Q = << w_q >>, \quad W_K = << w_k >>, \quad W_V = << w_v >>$$""",
    when=projected,
)
head.passage("task", "The head uses scaled dot-product attention. Each of your matrices has one row for each query.")
head.passage(
    "mask",
    "It has a causal mask: query $i$ attends only to keys 1 to $i$.",
    when=masked,
    about=["weights", "with_longer_key"],
)
head.passage("no_mask", "It has no mask.", when=~masked, about=["weights", "with_longer_key"])

for name, letter, prompt in (
    ("queries", "q", "The queries $Q$"),
    ("keys", "k", "The keys $K$"),
    ("values", "v", "The values $V$"),
):
    head.formula(
        f"made_{letter} = x @ w_{letter}",
        prompt,
        lambda matrix_kind: matrix_kind,
        id=name,
        when=projected,
        formula=f"{letter.upper()} = X W_{letter.upper()}",
        work=f"<< x >> << w_{letter} >>",
    )


@head.step()
def q(queries: Rows | None, made_q: Rows) -> Rows:
    return queries or made_q


@head.step()
def k(keys: Rows | None, made_k: Rows) -> Rows:
    return keys or made_k


@head.step()
def v(values: Rows | None, made_v: Rows) -> Rows:
    return values or made_v


scores = head.formula(
    "scores = q @ transpose(k)",
    "All the dot-product scores, before any scaling or mask",
    lambda matrix_kind: matrix_kind,
    note="The score in row $i$ and column $j$ says how well query $i$ matches key $j$.",
    formula=r"S = Q K^\top",
    work="<< q >> << transpose(k) >>",
)
scores.wrong_formula(
    Mistake("transposed", "putting the keys in the rows and the queries in the columns"),
    "k @ transpose(q)",
    when=lambda queries, keys: not queries or len(queries) == len(keys),
)


@head.part(
    "All the scaled scores, before any mask",
    Matrix(),
    note="""More dimensions give larger dot products, which would push the softmax to 0 and 1. So divide by the root of
    the dimension of a key, $d = << d >>$.""",
    formula=r"Z = \frac{S}{\sqrt{d}}",
)
def scaled_scores(scores: Rows, d: int) -> Rows:
    return scale(scores, 1 / real(sqrt(d)))


scaled_scores.wrong_formula(Mistake("unscaled", "leaving out the scaling"), "scores")
scaled_scores.wrong_formula(Mistake("by_d", "dividing by d instead of its square root"), "scores / d")


def _visible(rows: Rows, causal: bool) -> Rows:
    return tuple(row[: i + 1] if causal else row for i, row in enumerate(rows))


def _filled(rows: Any, width: int) -> Rows:
    return tuple((*row, *[exact(0)] * (width - len(row))) for row in rows)


def _softmax(row: Point) -> Point:
    powers = [exp(score - max(row)) for score in row]
    return tuple(ratio(power, total(powers)) for power in powers)


@head.part(
    "The attention weights",
    Matrix(),
    symbol="A",
    hint="Take the softmax of each row of scaled scores, over the keys that its query may see.",
    note={
        masked: r"A masked score counts as $-\infty$, so it adds nothing to the sum and gets the weight 0.",
        head.has("d"): "The softmax turns each row into positive weights that add up to 1. << softmax_table >>",
    },
    tolerance_units=2,
    points=2,
)
def weights(scaled_scores: Rows, causal: bool) -> Rows:
    return _filled(map(_softmax, _visible(scaled_scores, causal)), len(scaled_scores[0]))


weights.within(0, 1)


@weights.mistake("taking the softmax down the columns", when=~masked)
def by_columns(scaled_scores: Rows) -> Rows:
    return transpose([_softmax(column) for column in transpose(scaled_scores)])


@weights.mistake("setting masked scores to 0 instead of minus infinity", when=masked)
def masked_by_zero(scaled_scores: Rows) -> Rows:
    return tuple(map(_softmax, _filled(_visible(scaled_scores, True), len(scaled_scores))))


@weights.mistake("masking after the softmax, so that the weights do not add up to 1", when=masked)
def masked_late(scaled_scores: Rows) -> Rows:
    return _filled(_visible(tuple(map(_softmax, scaled_scores)), True), len(scaled_scores))


@head.exhibit
def softmax_table(scaled_scores: Rows, weights: Rows, causal: bool) -> Grid:
    rows = zip(_visible(scaled_scores, causal), _visible(weights, causal), strict=True)
    return table(
        (
            (i, listed(map(exp, row)), total(map(exp, row)), listed(map(rounded, shares)))
            for i, (row, shares) in enumerate(rows, 1)
        ),
        ("Query", tex("e^{z}"), "Sum", "Weights"),
    )


@head.part(
    "The output of the head",
    Matrix(),
    note="Each row is an average of the values, weighted by how much attention its query pays to them.",
    formula="A V",
    work="<< weights >> << v >>",
    tolerance_units=3,
    points=2,
)
def output(weights: Rows, v: Rows) -> Rows:
    return multiply(weights, v)


output.within(lambda values, x, w_v: values or multiply(x, w_v))


@head.meaning(
    "Key 1 is doubled, and nothing else changes. What happens to the weight that query << last >> gives to it?",
    TRENDS,
    when=lambda keys, x: len(keys or x) > 1,
    hint="What happens to the score of this query with this key?",
    note="""Doubling the key doubles its score, which is << scores[-1][0] >>, and leaves the row's other scores alone.
    A higher score takes a larger share of the softmax. So a longer key draws more attention only from a query with
    which its score is positive, and less where it is negative.""",
)
def with_longer_key(scores: Rows) -> str:
    return trend(0, scores[-1][0])


@head.draw
def draw(
    rng: Rng,
    tokens: Annotated[int, Field(ge=2, le=4)] = 3,
    key_length: Literal[2, 4] = 2,
    causal: bool = False,
    projected: bool = False,
    story: Story = "words",
) -> Head:
    """With `projected`, students first make the queries, keys and values. 4 tokens without a mask have one query."""

    def rows(count: int, length: int, low: int = -2, high: int = 2) -> Rows:
        return tuple(rng.integers(low, high, length) for _ in range(count))

    if not projected:
        queries = rows(1 if tokens == 4 and not causal else tokens, key_length)
        return Head(
            queries=queries, keys=rows(tokens, key_length), values=rows(tokens, 2, high=3), causal=causal, story=story
        )
    if tokens == 4:
        raise MlexamError("attention: with 'projected', 'tokens' must be 2 or 3.")
    w_q, w_k = (rows(2, key_length, -1, 1) for _ in "qk")
    return Head(x=rows(tokens, 2, -1), w_q=w_q, w_k=w_k, w_v=rows(2, 2), causal=causal, story=story)


@head.fair("the scores are not symmetric, none is large, and those of a row differ")
def telling_scores(scores: Rows, causal: bool, d: int) -> bool:
    differ = all(len(set(row)) > 1 for row in _visible(scores, causal)[causal:])
    return differ and scores != transpose(scores) and all(score**2 <= 9 * d for row in scores for score in row)


@head.fair("no row is repeated, no query or key is 0, and the values differ in each column")
def telling_vectors(q: Rows, k: Rows, v: Rows) -> bool:
    are_distinct = all(len(set(rows)) == len(rows) for rows in (q, k, v))
    return are_distinct and all(map(any, q + k)) and all(len(set(column)) > 1 for column in transpose(v))
