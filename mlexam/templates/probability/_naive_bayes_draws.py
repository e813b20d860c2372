"""Data for each form of naive Bayes question, in which either class is as likely to win."""

from typing import Literal, NamedTuple

from mlexam.authoring import Exact, Rng, Unfair, exact
from mlexam.solvers.naive_bayes import joint_likelihood
from mlexam.templates._tables import story_columns
from mlexam.templates.probability._naive_bayes_data import Evidence

Story = Literal["spam", "fraud", "diagnosis"]
# The winner's posterior lies between these: no near-tie, and no posterior that rounds to 0 or 1.
CLEAR_WIN, NEAR_CERTAINTY = 0.58, 0.95


class Cast(NamedTuple):
    """Two classes, and features or words that point to each in turn. `unseen` is in no training document."""

    classes: tuple[str, str]
    features: tuple[str, ...]
    words: tuple[str, ...]
    unseen: str


CASTS: dict[Story, Cast] = {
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


def draw_probabilities(rng: Rng, story: Story, features: int) -> Evidence:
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


def draw_table(rng: Rng, story: Story, features: int, size: int, laplace: float) -> Evidence:
    columns = story_columns(story, features)
    *attributes, classes = columns.values()
    cells = [rng.shuffled([*values, *(rng.choice(values) for _ in range(size - len(values)))]) for values in attributes]
    rows = tuple(zip(*cells, _labels(rng, classes, size), strict=True))
    query = {name: rng.choice(values) for name, values in zip(columns, attributes, strict=False)}
    return Evidence.from_data({"columns": tuple(columns), "rows": rows, "query": query, "laplace": laplace})


def draw_documents(
    rng: Rng, story: Story, features: int, size: int, laplace: float, model: Literal["multinomial", "bernoulli"]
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
        query = [*asked, *rng.shuffled([rng.choice(asked), cast.unseen])]
    else:
        query = list(rng.shuffled([*rng.sample(asked, features - 1), cast.unseen]))
    return Evidence(documents=tuple(documents), model=model, query=" ".join(query), laplace=laplace)


def _labels(rng: Rng, classes: tuple[str, ...], size: int) -> tuple[str, ...]:
    """Unequal classes, so that the priors matter."""
    fewer = rng.integer(max(2, size // 3), (size - 1) // 2)
    rare, common = rng.shuffled(classes)
    return rng.shuffled([rare] * fewer + [common] * (size - fewer))
