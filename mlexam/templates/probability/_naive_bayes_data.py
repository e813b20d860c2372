"""The three forms of a naive Bayes question: stated probabilities, a table of examples, or documents."""

from functools import cached_property
from typing import Any, Literal

from pydantic import StrictBool, StrictStr

from mlexam.authoring import Exact, Given, Name, Names, Num, compare, exact, ratio, require, total
from mlexam.solvers import naive_bayes as solver
from mlexam.solvers.naive_bayes import Occurrences, Training
from mlexam.templates._tables import check_table

MAX_FACTORS = 300
# Priors that were rounded, such as 0.33 three times, need not sum to exactly 1.
PRIOR_SLACK = exact(0.01)

Form = Literal["probabilities", "table", "multinomial", "bernoulli"]
Story = Literal["plain", "spam", "fraud", "diagnosis"]
SETTINGS: dict[Story, str] = {
    "plain": "A naive Bayes classifier uses features that are either present or absent.",
    "spam": "A naive Bayes spam filter looks at whether an email contains certain words.",
    "fraud": "A bank screens card payments with a naive Bayes classifier, by features that are present or absent.",
    "diagnosis": "A naive Bayes classifier tells flu from a cold by symptoms that are present or absent.",
}
_FORMS = "'priors' and 'likelihoods', or 'columns' and 'rows', or 'documents' and 'model'"


class Evidence(Given):
    priors: dict[Name, Num] | None = None
    likelihoods: dict[Name, dict[Name, Num]] | None = None
    columns: Names | None = None
    rows: tuple[Names, ...] | None = None
    documents: tuple[tuple[str, Name], ...] | None = None
    model: Literal["multinomial", "bernoulli"] | None = None
    query: StrictStr | dict[Name, StrictBool | Name]
    laplace: Num = exact(0)
    story: Story = "plain"

    def check(self) -> None:
        pairs = [(self.priors, self.likelihoods), (self.columns, self.rows), (self.documents, self.model)]
        used = [pair for pair in pairs if pair != (None, None)]
        require(len(used) == 1 and None not in used[0], f"give {_FORMS}")
        require(compare(self.laplace, 0) >= 0, "'laplace' cannot be negative")
        if self.model:
            require(self.documents, "there are no documents")
            require(isinstance(self.query, str), "with documents, the query is a text")
        else:
            require(self.query and isinstance(self.query, dict), "the query must give a value for each feature it uses")
        if self.form == "probabilities":
            self._check_probabilities()
        elif self.form == "table":
            check_table(self.columns or (), self.rows or (), self.observed)
        require(len(self.labels) > 1, "there must be at least two classes")
        factors = sum(times or 1 for times in self.occurrences.values())
        require(factors <= MAX_FACTORS, f"a score would be a product of more than {MAX_FACTORS} likelihoods")
        for (_, label), tally in () if self.stated else self.training.tallies.items():
            require(tally.size or self.laplace, f"the documents of class '{label}' have no words")
        require(
            any(map(self._is_possible, self.labels)),
            "every class scores 0, so the posteriors are 0/0" + ("" if self.stated else ": set 'laplace' above 0"),
        )

    def _check_probabilities(self) -> None:
        priors, likelihoods = self.priors or {}, self.likelihoods or {}
        require(not self.laplace, "'laplace' smooths counts, and stated probabilities have none")
        for feature, row in likelihoods.items():
            require(row.keys() == priors.keys(), f"'{feature}' needs one likelihood for each class in 'priors'")
        for value in [*priors.values(), *(value for row in likelihoods.values() for value in row.values())]:
            require(0 <= value.p <= value.q, "every probability must lie from 0 to 1")
        require(compare(abs(total(priors.values()) - 1), PRIOR_SLACK) <= 0, "the priors must sum to 1")
        for feature, value in self.observed.items():
            require(feature in likelihoods, f"the query names '{feature}', which has no likelihoods")
            require(value in ("true", "false"), f"the query's '{feature}' must be true or false")

    def _is_possible(self, label: str) -> bool:
        if self.laplace:
            return True
        prior = self.priors[label] if self.priors else 1
        return bool(prior) and all(
            self._unsmoothed(feature, label) != (0 if times else 1) for feature, times in self.occurrences.items()
        )

    def _unsmoothed(self, feature: str, label: str) -> Exact:
        if self.likelihoods:
            return self.likelihoods[feature][label]
        tally = self.training.tallies[feature, label]
        return ratio(tally.seen, tally.size)

    @property
    def form(self) -> Form:
        return self.model or ("table" if self.priors is None else "probabilities")

    @property
    def stated(self) -> bool:
        """Whether the probabilities are given, and need no estimating."""
        return self.form == "probabilities"

    @property
    def setting(self) -> str:
        return SETTINGS[self.story]

    @property
    def unknown(self) -> bool:
        """Whether the query leaves out a feature."""
        return len(self.observed) < len(self.likelihoods or (self.columns or ())[:-1])

    @property
    def cased(self) -> bool:
        """Whether it matters that letter case is kept."""
        words = {*self.vocabulary, *str(self.query).split()}
        return len({word.casefold() for word in words}) < len(words)

    @cached_property
    def observed(self) -> dict[str, str]:
        """The query's value of each feature or column."""
        values: dict[str, Any] = self.query if isinstance(self.query, dict) else {}
        return {name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()}

    @cached_property
    def training(self) -> Training:
        if self.form == "table":
            return solver.count_table(self.columns or (), self.rows or (), self.observed)
        count = solver.count_multinomial if self.form == "multinomial" else solver.count_bernoulli
        return count(self.documents or (), str(self.query))

    @cached_property
    def vocabulary(self) -> list[str]:
        return solver.vocabulary(self.documents or ())

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.priors or () if self.stated else self.training.examples)

    @cached_property
    def occurrences(self) -> Occurrences:
        if self.stated:
            return {feature: int(value == "true") for feature, value in self.observed.items()}
        return self.training.occurrences

    @property
    def examples(self) -> int:
        return sum(self.training.examples.values())

    @property
    def present(self) -> list[str]:
        return [feature for feature, times in self.occurrences.items() if times]

    @property
    def absent(self) -> list[str]:
        return [feature for feature, times in self.occurrences.items() if not times]
