"""The table and the working of a naive Bayes question."""

from collections.abc import Mapping

from mlexam.authoring import Exact, Grid, Tex, table, terms, tex
from mlexam.solvers.naive_bayes import Occurrences, Tally

Likelihoods = Mapping[str, Exact]


def estimate(tally: Tally, laplace: Exact) -> Tex:
    if not laplace:
        return tex(r"\frac{@}{@}", tally.seen, tally.size)
    return tex(r"\frac{@ + @}{@ + @ \cdot @}", tally.seen, laplace, tally.size, laplace, tally.outcomes)


def product(prior: Exact, likelihoods: Likelihoods, occurrences: Occurrences) -> Tex:
    factors = [
        tex("@^@", likelihoods[feature], times)
        if times > 1
        else tex("@" if times else r"\left(1 - @\right)", likelihoods[feature])
        for feature, times in occurrences.items()
    ]
    return terms("@", [prior, *factors], between=r" \cdot ")


def probabilities(priors: dict[str, Exact], likelihoods: dict[str, Likelihoods]) -> Grid:
    return table(
        ((label, prior, *(row[label] for row in likelihoods.values())) for label, prior in priors.items()),
        header=(tex(r"\text{Class } c"), tex("P(c)"), *(tex(r"P(@ \mid c)", feature) for feature in likelihoods)),
        row_headers=True,
    )
