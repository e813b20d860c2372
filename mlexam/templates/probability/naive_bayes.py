"""Classify one example by naive Bayes, from stated probabilities, a table or some documents."""

from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Count,
    Each,
    Exact,
    Number,
    Probability,
    Rng,
    Template,
    approximate,
    highest,
    ratio,
    total,
)
from mlexam.errors import MlexamError
from mlexam.solvers.naive_bayes import Occurrences, Tally, Training, joint_likelihood
from mlexam.templates.probability import _naive_bayes_draws as draws
from mlexam.templates.probability._naive_bayes_data import Evidence, Form
from mlexam.templates.probability._naive_bayes_exhibits import Likelihoods, estimate, probabilities, product

bayes = Template(
    "naive-bayes",
    "Naive Bayes",
    Evidence,
    r"""
    <% if stated %>
    << setting >> The table gives the prior of each class $c$, and the probability that each feature is present in
    that class. << probabilities >>
    Classify a new example $x$. <% if present %>Present: << listed(present) >>.<% endif %>
    <% if absent %>Absent: << listed(absent) >>.<% endif %>
    <% elif form == "table" %>
    Train a naive Bayes classifier to predict << columns[-1] >> from these examples. << table(rows, header=columns) >>
    Classify the example $x$ with <% for name in observed %><< name >> = << observed[name] >><<
    "." if loop.last else ", " >><% endfor %>
    <% else %>
    Train a << "multinomial" if form == "multinomial" else "Bernoulli" >> naive Bayes classifier on these documents.
    << table(documents, header=["Text", "Class"]) >>
    Classify the document $x$ = “<< query >>”. The vocabulary is the words of the training documents, and any other word
    is ignored. <% if cased %>Words that differ in letter case are different words.<% endif %>
    <% if form == "multinomial" %>Every occurrence of a word counts.
    <% else %>Each word of the vocabulary counts once, as present or absent.<% endif %>
    <% endif %>
    <% if unknown %>Nothing is known of the other features, so leave them out.<% endif %>
    <% if laplace %>Smooth the likelihoods, but not the priors: add << laplace >> to the count of
    <% if form == "table" %>each value that an attribute takes in the table
    <% elif form == "multinomial" %>each word of the vocabulary
    <% else %>documents with a word, and to the count of those without it
    <% endif %>(Laplace smoothing).<% elif not stated %>Use no smoothing.<% endif %>
    The score of a class $c$ is $P(c)\,P(x \mid c)$, before normalising.
    """,
    parts=["score.*", "posterior.*", "prediction"],
    helpers=[estimate, product],
)
bayes.exhibit(probabilities)


@bayes.draw
def draw(
    rng: Rng,
    form: Form = "probabilities",
    features: Annotated[int, Field(ge=2, le=4)] = 3,
    size: Annotated[int, Field(ge=5, le=16)] | None = None,
    laplace: Annotated[float, Field(ge=0, le=5)] | None = None,
    story: draws.Story = "spam",
) -> Evidence:
    """`size` counts rows (10 by default) or documents (7). `laplace` is 0 for a table and 1 for documents."""
    if form == "probabilities":
        if size or laplace:
            raise MlexamError(
                "naive-bayes: 'size' and 'laplace' need a form with examples to count, such as \"table\"."
            )
        return draws.draw_probabilities(rng, story, features)
    if form == "table":
        return draws.draw_table(rng, story, features, size or 10, laplace or 0)
    return draws.draw_documents(rng, story, features, size or 7, 1 if laplace is None else laplace, form)


@bayes.index
def label(labels: tuple[str, ...]) -> tuple[str, ...]:
    return labels


@bayes.index
def feature(occurrences: Occurrences) -> list[str]:
    return list(occurrences)


@bayes.part(
    "The prior $P(<< label >>)$",
    Probability(),
    id="prior.{label}",
    when=lambda stated: not stated,
    formula="P(<< label >>)",
    work=r"\frac{<< training.examples[label] >>}{<< examples >>}",
    hint="Divide the number of training examples in the class by the number of all examples.",
)
def prior(training: Training, examples: int, label: str) -> Exact:
    return ratio(training.examples[label], examples)


@bayes.part(
    "The number of words in the vocabulary",
    Count(1),
    when=lambda model: model is not None,
    note="The vocabulary is: << listed(vocabulary) >>.",
    hint="Count the different words in the training documents of all classes together.",
)
def vocabulary_size(vocabulary: list[str]) -> int:
    return len(vocabulary)


@bayes.step(id="tally.{feature}.{label}", when=lambda stated: not stated)
def tally(training: Training, form: Form, feature: str, label: str, vocabulary_size: Exact | None) -> Tally:
    counted = training.tallies[feature, label]
    return counted._replace(outcomes=vocabulary_size) if form == "multinomial" else counted


EVENT = r"<< feature >><% if form == 'table' %> = << observed[feature] >><% endif %>"


@bayes.part(
    rf"The likelihood $P({EVENT} \mid << label >>)$<% if form == 'bernoulli' %> that the word is present<% endif %>",
    Probability(),
    id="likelihood.{feature}.{label}",
    when=lambda stated: not stated,
    formula=rf"P({EVENT} \mid << label >>)",
    work="<< estimate(tally, laplace) >>",
    hint="""Within the class, divide <% if form == "table" %>the rows that have this value by all its rows
        <% elif form == "multinomial" %>the occurrences of this word by all its words
        <% else %>the documents that have this word by all its documents<% endif %>
        <% if laplace %>after adding << laplace >> to the count of every possible outcome
        <% else %>as they stand<% endif %>.""",
    small=True,
)
def likelihood(tally: Tally, laplace: Exact) -> Exact:
    return tally.estimate(laplace)


@likelihood.mistake("adding the pseudo-count to the numerator only", when=lambda laplace: laplace != 0)
def numerator_only(tally: Tally, laplace: Exact) -> Exact:
    return ratio(tally.seen + laplace, tally.size)


@likelihood.mistake("dividing a count by the size of all the data instead of the class")
def over_everything(training: Training, labels: tuple[str, ...], feature: str, tally: Tally, laplace: Exact) -> Exact:
    return tally._replace(size=sum(training.tallies[feature, label].size for label in labels)).estimate(laplace)


@bayes.step(id="class_prior.{label}")
def class_prior(priors: dict[str, Exact] | None, label: str, prior: Exact | None) -> Exact:
    return priors[label] if priors else prior


@bayes.step(id="class_likelihoods.{label}")
def class_likelihoods(given: Evidence, label: str, likelihood: Each[Exact]) -> Likelihoods:
    stated = given.likelihoods
    return {feature: stated[feature][label] if stated else likelihood[feature, label] for feature in given.occurrences}


@bayes.part(
    r"The score $P(<< label >>)\,P(x \mid << label >>)$",
    Probability(),
    id="score.{label}",
    formula=r"P(<< label >>) \prod_i P(x_i \mid << label >>)",
    work="<< product(class_prior, class_likelihoods, occurrences) >>",
    note="<% if absent and label == labels[0] %>An absent feature contributes 1 minus the probability that it is "
    "present.<% endif %>",
    small=True,
    points=2,
)
def score(class_prior: Exact, class_likelihoods: Likelihoods, occurrences: Occurrences) -> Exact:
    return class_prior * joint_likelihood(class_likelihoods, occurrences)


@score.mistake("leaving out the prior")
def no_prior(class_likelihoods: Likelihoods, occurrences: Occurrences) -> Exact:
    return joint_likelihood(class_likelihoods, occurrences)


@score.mistake("skipping an absent feature instead of multiplying by 1 - p", when=lambda absent: bool(absent))
@score.mistake("counting a repeated word only once", when=lambda occurrences: max(occurrences.values(), default=0) > 1)
def present_features_once(class_prior: Exact, class_likelihoods: Likelihoods, present: list[str]) -> Exact:
    return class_prior * joint_likelihood(class_likelihoods, dict.fromkeys(present, 1))


@bayes.part(
    "The evidence $P(x)$",
    Number(low=0),
    formula=r"P(x) = \sum_c P(c)\,P(x \mid c)",
    work="<< terms('@', score) >>",
    small=True,
)
def evidence(score: Each[Exact]) -> Exact:
    return total(score.values())


@bayes.part(
    r"The posterior $P(<< label >> \mid x)$",
    Probability(),
    id="posterior.{label}",
    formula=r"P(<< label >> \mid x) = \frac{P(<< label >>)\,P(x \mid << label >>)}{P(x)}",
    work=r"\frac{<< score >>}{<< evidence >>}",
    units=2,
)
def posterior(score: Exact, evidence: Exact) -> Exact:
    return ratio(score, evidence)


@posterior.mistake("reporting the score as the posterior, without normalising")
def not_normalised(score: Exact) -> Exact:
    return score


@bayes.part(
    "The predicted class",
    lambda labels: Choice(labels),
    note="The highest score, and so the highest posterior, is that of << prediction >>.",
    hint="Choose the class with the highest score.",
)
def prediction(score: Each[Exact]) -> str:
    return highest(score, tie="two classes tie for the highest score, so there is no one prediction")


@bayes.fair("no class is ruled out, and one wins clearly")
def clear_winner(score: Each[Exact]) -> bool:
    scores = [approximate(value) for value in score.values()]
    return draws.CLEAR_WIN < max(scores) / sum(scores) < draws.NEAR_CERTAINTY
