"""Update priors with one observation, and choose the action of least risk."""

from typing import Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Given,
    Grid,
    Name,
    Num,
    Number,
    Point,
    Probability,
    Rng,
    Template,
    exact,
    highest,
    lead,
    lowest,
    require,
    table,
    tex,
    total,
)
from mlexam.solvers.geometry import dot

ByClass = dict[str, Exact]
Story = Literal["plain", "fish", "mail", "faults"]
CLASSES: dict[Story, tuple[str, ...]] = {
    "plain": ("A", "B", "C"),
    "fish": ("A", "B", "C"),  # Exam files name the parts of the default story by these.
    "mail": ("work", "family", "club"),
    "faults": ("bearing", "valve", "seal"),
}
# Not every draw, or the best action could be guessed without the risks.
OVERTURNED_SHARE = 0.6


class Decision(Given):
    """`loss[action][true class]`. Likelihoods may be densities, and so exceed 1."""

    priors: dict[Name, Num]
    likelihoods: dict[Name, Num]
    loss: dict[Name, dict[Name, Num]] = Field(default_factory=dict)
    story: Story = "plain"

    def check(self) -> None:
        require(len(self.priors) > 1, "a decision needs at least two classes")
        require(min(self.priors.values()) >= 0, "a prior cannot be negative")
        require(total(self.priors.values()) == 1, 'the priors must add up to 1; write a third as "1/3"')
        require(self.likelihoods.keys() == self.priors.keys(), "'likelihoods' and 'priors' must name the same classes")
        require(min(self.likelihoods.values()) >= 0, "a likelihood cannot be negative")
        for action, losses in self.loss.items():
            require(losses.keys() == self.priors.keys(), f"action '{action}' needs a loss for each class, and no other")
        possible = any(self.priors[name] * self.likelihoods[name] for name in self.priors)
        require(possible, "every score is 0: the observation is impossible, so there are no posteriors")

    def losses(self, action: str) -> Point:
        """In the order of the classes."""
        return tuple(self.loss[action][name] for name in self.priors)


decision = Template(
    "bayes-decision",
    "Bayesian decision",
    Decision,
    r"""
    The table gives the prior of each class $c$, and the likelihood of the observation $x$.
    << belief_table >>
    """,
    parts=["evidence_probability", "posterior.*", "risk.*", "best_action"],
)
decision.stories(
    {
        "plain": "An object belongs to one of these classes, and one of its features has been measured.",
        "fish": "A machine labels each fish on a belt from a camera reading.",
        "mail": "A program files each message in a folder from its subject line.",
        "faults": "A mechanic decides which part to replace from the noise of a pump.",
    }
)
has_loss = decision.has("loss")


@decision.form
def actions_are_classes(loss: dict[str, ByClass], priors: ByClass) -> bool:
    return loss.keys() == priors.keys()


@decision.form
def square_loss(loss: dict[str, ByClass], priors: ByClass) -> bool:
    return len(loss) == len(priors)


decision.passage(
    "loss",
    "The next table gives the loss $L(a, c)$ of taking action $a$ (row) when the true class is $c$ (column).",
    about=["risk"],
)
decision.passage("actions", "Each action decides for the class of that name.", when=actions_are_classes, about=["risk"])
decision.passage("risk", "The risk of an action is its expected loss, given $x$.", about=["risk"])
decision.passage("loss_table", "<< loss_table >>", about=["risk"])


@decision.index
def c(priors: ByClass) -> list[str]:
    return list(priors)


@decision.index
def action(loss: dict[str, ByClass]) -> list[str]:
    return list(loss)


@decision.form
def first_class(c: str, priors: ByClass) -> bool:
    return c == next(iter(priors))


@decision.form
def first_action(action: str, loss: dict[str, ByClass]) -> bool:
    return action == next(iter(loss))


@decision.part(
    "The joint probability $P(x, << c >>)$",
    Number(low=0),
    id="score.{c}",
    symbol="P(x, << c >>)",
    formula=r"P(<< c >>)\, P(x \mid << c >>)",
    work=r"<< priors[c] >> \cdot << likelihoods[c] >>",
    small=True,
    note={first_class: "The prior says how common the class is, and the likelihood how well it explains $x$."},
)
def score(c: str, priors: ByClass, likelihoods: ByClass) -> Exact:
    return priors[c] * likelihoods[c]


@score.mistake("ignoring the priors")
def without_prior(c: str, likelihoods: ByClass) -> Exact:
    return likelihoods[c]


decision.formula(
    "evidence_probability = sum(score)",
    "The evidence $P(x)$",
    Number(low=0),
    symbol="P(x)",
    formula=r"\sum_c P(c)\, P(x \mid c)",
    small=True,
    note="The observation comes from exactly one class, so add the joint probabilities.",
)
decision.formula(
    "posterior = score / evidence_probability",
    r"The posterior $P(<< c >> \mid x)$",
    Probability(),
    id="posterior.{c}",
    symbol=r"P(<< c >> \mid x)",
    note={first_class: "By Bayes' rule, dividing by the evidence gives probabilities that add up to 1."},
)


@decision.part(
    "The maximum a posteriori (MAP) class",
    lambda priors: Choice(tuple(priors)),
    hint="Compare the posteriors.",
    note="Class << map_class >> has the highest posterior, $<< rounded(posterior[map_class]) >>$.",
)
def map_class(posterior: Each[Exact]) -> str:
    return highest(posterior, tie="two classes tie for the highest posterior")


@decision.part(
    "The maximum-likelihood class",
    lambda priors: Choice(tuple(priors)),
    hint="Compare the likelihoods.",
    note="Class << ml_class >> has the highest likelihood, $<< likelihoods[ml_class] >>$. The priors play no part.",
)
def ml_class(likelihoods: ByClass) -> str:
    return highest(likelihoods, tie="two classes tie for the highest likelihood")


decision.formula(
    "error_probability = 1 - max(posterior)",
    "The probability that the MAP class is wrong, given $x$",
    Probability(),
    formula=r"1 - \max_c P(c \mid x)",
)


@decision.part(
    "The risk of the action “<< action >>”",
    Number(),
    id="risk.{action}",
    formula=r"R(<< action >> \mid x) = \sum_c L(<< action >>, c)\, P(c \mid x)",
    work=r"<< terms('@ \cdot @', given.losses(action), posterior) >>",
    note={first_action: "The true class is unknown, so weight each loss in the row by the posterior of its class."},
)
def risk(given: Decision, action: str, posterior: Each[Exact]) -> Exact:
    return dot(given.losses(action), list(posterior.values()))


@risk.mistake("reading the loss table by columns instead of rows", when=square_loss)
def transposed(given: Decision, action: str, posterior: Each[Exact]) -> Exact:
    position = list(given.loss).index(action)
    return dot([given.losses(row)[position] for row in given.loss], list(posterior.values()))


@risk.mistake("weighting the losses by the priors instead of the posteriors")
def by_priors(given: Decision, action: str) -> Exact:
    return dot(given.losses(action), list(given.priors.values()))


@decision.part(
    "The best action",
    lambda loss: Choice(tuple(loss)),
    when=has_loss,
    hint="Compare the risks.",
    note="""The action “<< best_action >>” has the least risk, $<< rounded(risk[best_action]) >>$. A less probable class
    can be the better choice, if it is costly to miss.""",
)
def best_action(risk: Each[Exact]) -> str:
    return lowest(risk, tie="two actions tie for the least risk")


risk.within(0, lambda given, action: given.losses(action))


@decision.exhibit
def belief_table(priors: ByClass, likelihoods: ByClass) -> Grid:
    header = ("Class", tex("P(c)"), tex(r"P(x \mid c)"))
    return table(((name, prior, likelihoods[name]) for name, prior in priors.items()), header, row_headers=True)


@decision.exhibit
def loss_table(given: Decision) -> Grid:
    header = ("Action", *(f"True class {name}" for name in given.priors))
    return table(((action, *given.losses(action)) for action in given.loss), header, row_headers=True)


@decision.form
def has_clear_classes(likelihoods: ByClass, priors: ByClass) -> bool:
    return lead(likelihoods.values()) > 0 and lead(priors[c] * likelihoods[c] for c in priors) > 0


@decision.meaning(
    """Choose a class by the likelihoods alone. Then bring in the priors, and then the losses. What changes
    the choice?""",
    {
        "neither": "Neither the priors nor the losses.",
        "priors": "The priors, but not the losses.",
        "losses": "The losses, but not the priors.",
        "both": "The priors change it, and the losses change it again.",
    },
    when=actions_are_classes & has_clear_classes,
    hint="""Compare the class with the highest likelihood, the class with the highest posterior, and the best
    action.""",
    note="""The likelihoods alone choose << ml_class >>. With the priors the choice is << map_class >>, and with
    the losses as well it is << best_action >>.""",
)
def influence(ml_class: str, map_class: str, best_action: str) -> str:
    if ml_class == map_class:
        return "neither" if map_class == best_action else "losses"
    return "priors" if map_class == best_action else "both"


@decision.draw
def draw(rng: Rng, classes: Literal[2, 3] = 2, story: Story = "fish") -> Decision:
    """Each action decides for one class, and costs nothing when it is right."""
    names, overturned = CLASSES[story][:classes], rng.chance(OVERTURNED_SHARE)
    while True:  # In twentieths.
        cuts = [0, *sorted(rng.sample(range(2, 19), classes - 1)), 20]
        priors = {name: cuts[i + 1] - cuts[i] for i, name in enumerate(names)}
        likelihoods = dict(zip(names, rng.sample(range(1, 19), classes), strict=True))
        costs = iter(rng.sample(range(2, 16), classes * (classes - 1)))
        loss = {action: {name: 0 if name == action else next(costs) for name in names} for action in names}
        scores = {name: priors[name] * likelihoods[name] for name in names}
        risks = {action: sum(loss[action][name] * scores[name] for name in names) for action in names}
        if len(set(priors.values())) == classes and (highest(scores) != lowest(risks)) == overturned:
            return Decision(priors=_twentieths(priors), likelihoods=_twentieths(likelihoods), loss=loss, story=story)


def _twentieths(counts: dict[str, int]) -> ByClass:
    return {name: exact(count) / 20 for name, count in counts.items()}


@decision.fair("the MAP class and the best action are clear, and no class is ruled out")
def no_near_tie(posterior: Each[Exact], risk: Each[Exact]) -> bool:
    chances = posterior.values()
    return lead(chances) >= 0.05 and lead(risk.values(), lowest_wins=True) >= 0.1 and min(chances) >= exact(0.05)
