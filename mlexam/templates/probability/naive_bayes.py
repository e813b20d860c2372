"""Classify one example by naive Bayes, from stated probabilities, a table or some documents."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, StrictBool, StrictStr

from mlexam.authoring import (
    Choice,
    Convention,
    Count,
    Each,
    Exact,
    Given,
    Grid,
    Mistake,
    MlexamError,
    Name,
    Names,
    Num,
    Number,
    Probability,
    Rng,
    Template,
    Tex,
    Unfair,
    approximate,
    compare,
    exact,
    highest,
    ratio,
    require,
    table,
    terms,
    tex,
    total,
)
from mlexam.authoring.examples import assignments, check_table, story_columns
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers import naive_bayes as solver
from mlexam.solvers.naive_bayes import Occurrences, Tally, Training, joint_likelihood

MAX_FACTORS = 300
# Priors that were rounded, such as 0.33 three times, need not sum to exactly 1.
PRIOR_SLACK = exact(0.01)

DataForm = Literal["probabilities", "table", "multinomial", "bernoulli"]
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
    laplace: Annotated[
        Num,
        Convention(0, Mistake("unsmoothed", "not smoothing the likelihoods", guarded=False)),
        Convention(1, Mistake("add_one", "adding 1 to every count", guarded=False)),
    ] = exact(0)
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
    def form(self) -> DataForm:
        return self.model or ("table" if self.priors is None else "probabilities")

    @property
    def stated(self) -> bool:
        """Whether the probabilities are given, and need no estimating."""
        return self.form == "probabilities"

    @property
    def probe(self) -> str:
        """The feature that `meaning` asks about: an absent one, or else the commonest in the training data."""
        if self.absent or self.stated:
            return (self.absent or self.present)[0]
        return max(self.present, key=lambda name: sum(self.training.tallies[name, label].seen for label in self.labels))

    @property
    def subject(self) -> str:
        """The class that `meaning` asks about. Most drawn words favour one class, so for documents it varies."""
        return self.documents[0][1] if self.documents else self.labels[0]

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


DrawnStory = Literal["spam", "fraud", "diagnosis"]
# The winner's posterior lies between these: no near-tie, and no posterior that rounds to 0 or 1.
CLEAR_WIN, NEAR_CERTAINTY = 0.58, 0.95


class Cast(NamedTuple):
    """Two classes, and features or words that point to each in turn. `unseen` is in no training document."""

    classes: tuple[str, str]
    features: tuple[str, ...]
    words: tuple[str, ...]
    unseen: str


CASTS: dict[DrawnStory, Cast] = {
    "spam": Cast(
        ("spam", "genuine"),
        ("offer", "meeting", "prize", "report", "free"),
        ("offer", "meeting", "prize", "report", "free", "notes"),
        "today",
    ),
    "fraud": Cast(
        ("fraud", "genuine"),
        ("abroad", "PIN", "night", "regular", "online"),
        ("urgent", "invoice", "transfer", "receipt", "gift", "order"),
        "today",
    ),
    "diagnosis": Cast(
        ("flu", "cold"),
        ("fever", "sneezing", "aches", "congestion", "fatigue"),
        ("fever", "sneezing", "aches", "congestion", "fatigue", "cough"),
        "thirst",
    ),
}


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


bayes = Template(
    "naive-bayes",
    "Naive Bayes",
    Evidence,
    parts=["score.*", "posterior.*", "prediction"],
    helpers=[assignments, estimate, product],
    symbols={"label": "c"},
)
stated, counted = bayes.has("stated"), ~bayes.has("stated")
from_table, from_documents = bayes.has("columns"), bayes.has("model")


@bayes.form
def multinomial(form: DataForm) -> bool:
    return form == "multinomial"


@bayes.form
def bernoulli(form: DataForm) -> bool:
    return form == "bernoulli"


@bayes.form
def smoothed(laplace: Exact) -> bool:
    return laplace != 0


@bayes.form
def repeats_a_word(occurrences: Occurrences) -> bool:
    return max(occurrences.values(), default=0) > 1


for story, text in SETTINGS.items():
    bayes.passage(f"story.{story}", text, when=stated & bayes.has("story", story))
bayes.passage(
    "stated",
    """The table gives the prior of each class $c$, and the probability that each feature is present in that
    class. << probabilities >> Classify a new example $x$.""",
    when=stated,
)
bayes.passage("present", "Present: << listed(present) >>.", when=stated & bayes.has("present"))
bayes.passage("absent", "Absent: << listed(absent) >>.", when=stated & bayes.has("absent"))
bayes.passage(
    "table",
    """Train a naive Bayes classifier to predict << columns[-1] >> from these examples.
    << table(rows, header=columns) >> Classify the example $x$ with << assignments(observed) >>.""",
    when=from_table,
)
bayes.passage("train_multinomial", "Train a multinomial naive Bayes classifier on these documents.", when=multinomial)
bayes.passage("train_bernoulli", "Train a Bernoulli naive Bayes classifier on these documents.", when=bernoulli)
bayes.passage(
    "query",
    """<< table(documents, header=["Text", "Class"]) >> Classify the document $x$ = “<< query >>”.
    The vocabulary is the words of the training documents, and any other word is ignored.""",
    when=from_documents,
)
bayes.passage("case", "Words that differ in letter case are different words.", when=from_documents & bayes.has("cased"))
bayes.passage("multinomial", "Every occurrence of a word counts.", when=multinomial)
bayes.passage("bernoulli", "Each word of the vocabulary counts once, as present or absent.", when=bernoulli)
bayes.passage("unknown", "Nothing is known of the other features, so leave them out.", when=bayes.has("unknown"))
for form, text in {
    from_table: """Smooth the likelihoods, but not the priors: add << laplace >> to the count of each value that an
    attribute takes in the table (Laplace smoothing).""",
    multinomial: """Smooth the likelihoods, but not the priors: add << laplace >> to the count of each word of the
    vocabulary (Laplace smoothing).""",
    bernoulli: """Smooth the likelihoods, but not the priors: add << laplace >> to the count of documents with a word,
    and to the count of those without it (Laplace smoothing).""",
}.items():
    bayes.passage(f"smoothing.{form.name}", text, when=form & smoothed, about=["likelihood"])
bayes.passage("no_smoothing", "Use no smoothing.", when=counted & ~smoothed, about=["likelihood"])
bayes.passage("score", r"The score of a class $c$ is $P(c)\,P(x \mid c)$, before normalising.", about=["score"])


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
    when=counted,
    formula="P(<< label >>)",
    work=r"\frac{<< training.examples[label] >>}{<< examples >>}",
    hint="Divide the number of training examples in the class by the number of all examples.",
)
def prior(training: Training, examples: int, label: str) -> Exact:
    return ratio(training.examples[label], examples)


@bayes.part(
    "The number of words in the vocabulary",
    Count(1),
    when=from_documents,
    note="The vocabulary is: << listed(vocabulary) >>.",
    hint="Count the different words in the training documents of all classes together.",
)
def vocabulary_size(vocabulary: list[str]) -> int:
    return len(vocabulary)


@bayes.step("The number of words in class << label >>", Count(), id="words.{label}", when=multinomial, quiet=True)
def class_words(documents: tuple[tuple[str, str], ...], label: str) -> int:
    return sum(len(text.split()) for text, own in documents if own == label)


@bayes.step(id="tally.{feature}.{label}", when=counted)
def tally(
    training: Training, feature: str, label: str, vocabulary_size: Exact | None, class_words: Exact | None
) -> Tally:
    counts = training.tallies[feature, label]
    return counts if class_words is None else counts._replace(size=class_words, outcomes=vocabulary_size)


@bayes.form
def first_label(label: str, labels: Names) -> bool:
    return label == labels[0]


@bayes.form
def first_feature(feature: str, occurrences: Occurrences) -> bool:
    return feature == next(iter(occurrences))


@bayes.part(
    {
        from_table: r"The likelihood $P(<< feature >> = << observed[feature] >> \mid << label >>)$",
        multinomial: r"The likelihood $P(<< feature >> \mid << label >>)$",
        bernoulli: r"The likelihood $P(<< feature >> \mid << label >>)$ that the word is present",
    },
    Probability(),
    id="likelihood.{feature}.{label}",
    when=counted,
    symbol={
        from_table: r"P(<< feature >> = << observed[feature] >> \mid << label >>)",
        from_documents: r"P(<< feature >> \mid << label >>)",
    },
    work="<< estimate(tally, laplace) >>",
    hint={
        from_table: "Within the class, divide the rows that have this value by all its rows.",
        multinomial: "Within the class, divide the occurrences of this word by all its words.",
        bernoulli: "Within the class, divide the documents that have this word by all its documents.",
        smoothed: "First add << laplace >> to the count of every possible outcome.",
    },
    note={
        first_label & first_feature: "Each likelihood is a share of the counts within one class.",
        first_label & first_feature & smoothed: """Smoothing keeps a count of 0 from ruling out the class. Every
        possible outcome gets the extra count, so the denominator grows too.""",
    },
    small=True,
)
def likelihood(tally: Tally, laplace: Exact) -> Exact:
    return tally.estimate(laplace)


@likelihood.mistake("adding the pseudo-count to the numerator only", when=smoothed)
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
    symbol=r"P(<< label >>)\,P(x \mid << label >>)",
    formula=r"P(<< label >>) \prod_i P(x_i \mid << label >>)",
    work="<< product(class_prior, class_likelihoods, occurrences) >>",
    note={
        first_label: "Naive Bayes takes the features as independent within a class, so their likelihoods multiply.",
        first_label & bayes.has("absent"): "An absent feature contributes 1 minus the probability that it is present.",
    },
    small=True,
    points=2,
)
def score(class_prior: Exact, class_likelihoods: Likelihoods, occurrences: Occurrences) -> Exact:
    return class_prior * joint_likelihood(class_likelihoods, occurrences)


@score.mistake("leaving out the prior")
def no_prior(class_likelihoods: Likelihoods, occurrences: Occurrences) -> Exact:
    return joint_likelihood(class_likelihoods, occurrences)


@score.mistake(
    Mistake("absent_skipped", "skipping an absent feature instead of multiplying by 1 - p"), bayes.has("absent")
)
@score.mistake(Mistake("counted_once", "counting a repeated word only once"), repeats_a_word)
def present_features_once(class_prior: Exact, class_likelihoods: Likelihoods, present: list[str]) -> Exact:
    return class_prior * joint_likelihood(class_likelihoods, dict.fromkeys(present, 1))


@score.mistake(Mistake("absent_as_present", "using p instead of 1 − p for an absent feature"), bayes.has("absent"))
def all_present(class_prior: Exact, class_likelihoods: Likelihoods) -> Exact:
    return class_prior * joint_likelihood(class_likelihoods, dict.fromkeys(class_likelihoods, 1))


evidence = bayes.formula(
    "evidence = sum(score)",
    "The evidence $P(x)$",
    Number(low=0),
    symbol="P(x)",
    small=True,
    note="The example belongs to exactly one class, so add the scores.",
)
evidence.within(0, 1)

posterior = bayes.formula(
    "posterior = score / evidence",
    r"The posterior $P(<< label >> \mid x)$",
    Probability(),
    id="posterior.{label}",
    symbol=r"P(<< label >> \mid x)",
    tolerance_units=2,
    note={first_label: "By Bayes' rule, dividing by the evidence gives probabilities that add up to 1."},
)
posterior.wrong_formula(Mistake("not_normalised", "reporting the score as the posterior, without normalising"), "score")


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
    return CLEAR_WIN < max(scores) / sum(scores) < NEAR_CERTAINTY


@bayes.exhibit
def probabilities(priors: dict[str, Exact], likelihoods: dict[str, Likelihoods]) -> Grid:
    return table(
        ((label, prior, *(row[label] for row in likelihoods.values())) for label, prior in priors.items()),
        header=(tex(r"\text{Class } c"), tex("P(c)"), *(tex(r"P(@ \mid c)", feature) for feature in likelihoods)),
        row_headers=True,
    )


@bayes.step(when=bayes.has("occurrences"))
def posterior_without(given: Evidence, class_prior: Each[Exact], class_likelihoods: Each[Likelihoods]) -> Exact:
    others = {feature: times for feature, times in given.occurrences.items() if feature != given.probe}
    scores = [class_prior[label] * joint_likelihood(class_likelihoods[label], others) for label in given.labels]
    return ratio(scores[given.labels.index(given.subject)], total(scores))


@bayes.meaning(
    """The factor for “<< probe >>” is left out of every score. What happens to the posterior of
    << subject >>?""",
    TRENDS,
    when=bayes.has("occurrences"),
    hint="Compare this factor between the classes. Which class did it support?",
    note="""Without this factor, the posterior of << subject >> goes from $<< rounded(posterior[subject]) >>$
    to $<< rounded(posterior_without) >>$. A class loses when a factor that supported it is left out.""",
)
def without_feature(subject: str, posterior: Each[Exact], posterior_without: Exact) -> str:
    return trend(posterior[subject], posterior_without)


@bayes.draw
def draw(
    rng: Rng,
    form: DataForm = "probabilities",
    features: Annotated[int, Field(ge=2, le=4)] = 3,
    size: Annotated[int, Field(ge=5, le=16)] | None = None,
    laplace: Annotated[float, Field(ge=0, le=5)] | None = None,
    story: DrawnStory = "spam",
) -> Evidence:
    """`size` counts rows (10 by default) or documents (7). `laplace` is 0 for a table and 1 for documents."""
    if form == "probabilities":
        if size or laplace:
            raise MlexamError(
                "naive-bayes: 'size' and 'laplace' need a form with examples to count, such as \"table\"."
            )
        return draw_probabilities(rng, story, features)
    if form == "table":
        return draw_table(rng, story, features, size or 10, laplace or 0)
    return draw_documents(rng, story, features, size or 7, 1 if laplace is None else laplace, form)


def draw_probabilities(rng: Rng, story: DrawnStory, features: int) -> Evidence:
    """One feature is absent. Likelihoods are tenths, so that the scores are short decimals."""
    classes, names = CASTS[story].classes, CASTS[story].features[:features]
    winner = rng.integer(0, 1)
    while True:
        first = rng.choice([20, 25, 30, 35, 40, 45, 55, 60, 65, 70])
        priors = (first, 100 - first)
        rows = {}
        for turn, name in enumerate(names):
            common, rare = rng.choice([50, 60, 70, 80, 90]), rng.choice([10, 20, 30, 40])
            rows[name] = (rare, common) if turn % 2 else (common, rare)
        absent = rng.choice(names)
        query = {name: name != absent for name in names}
        scores = [
            priors[side] * joint_likelihood({name: rows[name][side] / 100 for name in names}, query) for side in (0, 1)
        ]
        if CLEAR_WIN < scores[winner] / sum(scores) < NEAR_CERTAINTY:
            break

    def by_class(percentages: tuple[int, int]) -> dict[str, Exact]:
        return {label: exact(percent) / 100 for label, percent in zip(classes, percentages, strict=True)}

    likelihoods = {name: by_class(row) for name, row in rows.items()}
    return Evidence.from_data({"priors": by_class(priors), "likelihoods": likelihoods, "query": query, "story": story})


def draw_table(rng: Rng, story: DrawnStory, features: int, size: int, laplace: float) -> Evidence:
    columns = story_columns(story, features)
    *attributes, classes = columns.values()
    cells = [rng.shuffled([*values, *(rng.choice(values) for _ in range(size - len(values)))]) for values in attributes]
    rows = tuple(zip(*cells, _labels(rng, classes, size), strict=True))
    query = {name: rng.choice(values) for name, values in zip(columns, attributes, strict=False)}
    return Evidence.from_data({"columns": tuple(columns), "rows": rows, "query": query, "laplace": laplace})


def draw_documents(
    rng: Rng, story: DrawnStory, features: int, size: int, laplace: float, model: Literal["multinomial", "bernoulli"]
) -> Evidence:
    """Every paper has the same `features` words to estimate, so that the parts have the same ids."""
    cast = CASTS[story]
    asked = cast.words[:features]
    words = cast.words if model == "multinomial" else asked
    documents = []
    for label in _labels(rng, cast.classes, size):
        pool = [*words, *words[cast.classes.index(label) :: 2]]
        documents.append((" ".join(rng.sample(pool, rng.integer(2, min(4, len(pool))))), label))
    if not set(asked) <= {word for text, _ in documents for word in text.split()}:
        raise Unfair("every word to estimate is in some document")
    if model == "multinomial":
        # An odd number of words favours the first class, so a word of the second is repeated.
        repeated = rng.choice(asked[1::2] if features % 2 else asked)
        query = [*asked, *rng.shuffled([repeated, cast.unseen])]
    else:
        query = list(rng.shuffled([*rng.sample(asked, features - 1), cast.unseen]))
    return Evidence(documents=tuple(documents), model=model, query=" ".join(query), laplace=laplace)


def _labels(rng: Rng, classes: tuple[str, ...], size: int) -> tuple[str, ...]:
    """Unequal classes, so that the priors matter."""
    fewer = rng.integer(max(2, size // 3), (size - 1) // 2)
    rare, common = rng.shuffled(classes)
    return rng.shuffled([rare] * fewer + [common] * (size - fewer))
