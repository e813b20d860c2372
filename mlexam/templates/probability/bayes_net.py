"""Read a joint probability off a Bayesian network, and infer a posterior by enumeration."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Literal

from pydantic import Field

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    IllPosed,
    Mistake,
    MlexamError,
    Name,
    Names,
    Num,
    Probability,
    Rng,
    Template,
    Tex,
    approximate,
    compare,
    drawing,
    exact,
    factors,
    listed,
    ratio,
    require,
    table,
    terms,
    tex,
)
from mlexam.authoring.meanings import TRENDS, trend
from mlexam.solvers.bayes_net import Network, Values, Variable, probability, with_ancestors

MAX_NODES = 60
MAX_PARENTS = 12
MAX_WRITTEN_OUT = 4

Story = Literal["alarm", "sprinkler", "infection", "commute"]
# For each node, its parents and whether each row of its table is High or Low. The first node is the query.
STORIES: dict[Story, dict[str, tuple[tuple[str, ...], str]]] = {
    "alarm": {
        "Burglary": ((), "L"),
        "Storm": ((), "L"),
        "Alarm": (("Burglary", "Storm"), "HHHL"),
        "Call": (("Alarm",), "HL"),
    },
    "sprinkler": {
        "Cloudy": ((), "H"),
        "Sprinkler": (("Cloudy",), "LH"),
        "Rain": (("Cloudy",), "HL"),
        "Wet": (("Sprinkler", "Rain"), "HHHL"),
    },
    "infection": {
        "Contact": ((), "L"),
        "Flu": (("Contact",), "HL"),
        "Fever": (("Flu",), "HL"),
        "Cough": (("Flu",), "HL"),
    },
    "commute": {"Snow": ((), "L"), "Jam": (("Snow",), "HL"), "Late": (("Jam",), "HL")},
}
# The nodes that a draw can hide, in the order in which it hides them.
UNOBSERVED: dict[Story, tuple[str, ...]] = {
    "alarm": ("Alarm", "Storm"),
    "sprinkler": ("Rain", "Sprinkler"),
    "infection": ("Flu",),
    "commute": ("Jam",),
}


def row_keys(parents: int) -> list[str]:
    """TT, TF, FT, FF for two parents."""
    return ["".join(letters) for letters in product("TF", repeat=parents)]


class NodeTable(Given):
    """`p` is the chance of true: a number for a root, and otherwise keyed by the parents' values, as in `TF`."""

    parents: Names = ()
    p: Num | dict[str, Num]

    @property
    def variable(self) -> Variable:
        rows = self.p if isinstance(self.p, dict) else {"": self.p}
        if_true = {
            tuple(letter == "T" for letter in key): approximate(rows[key]) for key in row_keys(len(self.parents))
        }
        return Variable(self.parents, if_true, {row: 1 - chance for row, chance in if_true.items()})


class BeliefNetwork(Given):
    nodes: dict[Name, NodeTable]
    joint: dict[Name, bool] | None = None
    query: Name | None = None
    evidence: dict[Name, bool] = Field(default_factory=dict)
    story: Story | None = None

    def check(self) -> None:
        require(1 <= len(self.nodes) <= MAX_NODES, f"a network needs 1 to {MAX_NODES} nodes")
        for name, node in self.nodes.items():
            _check_node(name, node)
        parents = [parent for node in self.nodes.values() for parent in node.parents]
        for name in (*parents, *(self.joint or ()), *self.evidence, *filter(None, [self.query])):
            require(name in self.nodes, f"there is no node called '{name}'")
        require(self.joint is None or len(self.joint) == len(self.nodes), "'joint' must give a value to every node")
        require(self.query or not self.evidence, "'evidence' needs a 'query'")
        try:
            TopologicalSorter({name: node.parents for name, node in self.nodes.items()}).prepare()
        except CycleError as error:
            raise IllPosed(f"the arrows form a cycle, {' → '.join(error.args[1])}: remove one of them") from None

    @cached_property
    def network(self) -> Network:
        return {name: node.variable for name, node in self.nodes.items()}

    @cached_property
    def hidden(self) -> list[str]:
        """The nodes that have to be summed out."""
        known = self.case("true")
        return [name for name in with_ancestors(self.network, known) if name not in known]

    @property
    def prior(self) -> Exact:
        """The probability that the query node is true, without any evidence."""
        return probability(self.network, {str(self.query): True})

    def case(self, value: str) -> dict[str, bool]:
        """The evidence, with the query node at `value` unless it is itself observed."""
        return {str(self.query): value == "true", **self.evidence}

    def contradicts(self, value: str) -> bool:
        return self.case(value)[str(self.query)] != (value == "true")


def _check_node(name: str, node: NodeTable) -> None:
    count = len(node.parents)
    require(len(set(node.parents)) == count <= MAX_PARENTS, f"'{name}' needs different parents, {MAX_PARENTS} at most")
    rows = node.p if isinstance(node.p, dict) else {"": node.p}
    wanted = f"a table with the {2**count} keys {'T' * count} to {'F' * count}" if count else "one number"
    require(set(rows) == set(row_keys(count)), f"p of '{name}' should be {wanted}")
    require(all(0 <= chance <= 1 for chance in rows.values()), f"p of '{name}' must lie from 0 to 1")


def events(values: Values, names: Names | None = None) -> Tex:
    """`A = T, B = F`. A name without a value stands alone."""
    shown = (
        tex("@{=}@", name, "T" if values[name] else "F") if name in values else name
        for name in (values if names is None else names)
    )
    return tex("@", listed(shown))


def conditional(network: Network, name: str, values: Values) -> Tex:
    own, parents = events(values, (name,)), network[name].parents
    return tex(r"P(@ \mid @)", own, events(values, parents)) if parents else tex("P(@)", own)


def factorisation(network: Network, values: Values) -> Tex:
    return factors("@", [conditional(network, name, values) for name in with_ancestors(network, values)])


def enumeration(network: Network, values: Values) -> Tex:
    """A product of table entries for each way to fill in the hidden nodes."""
    order = with_ancestors(network, values)
    hidden = [name for name in order if name not in values]
    cases = ({**values, **dict(zip(hidden, rest, strict=True))} for rest in product((True, False), repeat=len(hidden)))
    return terms("@", [factors("@", [exact(network[n].chance(case[n], case)) for n in order]) for case in cases])


def graph(network: Network) -> Figure:
    parents = {name: variable.parents for name, variable in network.items()}
    arrows = "; ".join(f"{parent} to {name}" for name in parents for parent in parents[name])
    return drawing.directed_graph(
        parents, f"A Bayesian network with {f'arrows from {arrows}' if arrows else 'no arrows'}."
    )


def entries(network: Network) -> Grid:
    return table(
        (conditional(network, name, {name: True, **dict(zip(variable.parents, row, strict=True))}), exact(chance))
        for name, variable in network.items()
        for row, chance in variable.if_true.items()
    )


net = Template(
    "bayes-net",
    "Bayesian network",
    BeliefNetwork,
    r"""
    Every node of this Bayesian network is either true (T) or false (F).
    << beside(graph(network), entries(network)) >>
    """,
    parts=["joint", "score.*", "evidence_probability", "posterior"],
    helpers=[entries, enumeration, events, factorisation, graph],
)
net.stories(
    {
        "alarm": "A burglary or a storm can set off a house alarm, and a neighbour who hears it may call.",
        "sprinkler": "On a cloudy day, rain is more likely and a sprinkler is used less. Either makes the grass wet.",
        "infection": "Contact with a patient can pass on flu, which causes fever and a cough.",
        "commute": "Snow can cause a traffic jam, and a jam can make you late.",
    }
)
has_query, has_evidence, has_hidden = net.has("query"), net.has("evidence"), net.has("hidden")
net.passage("evidence", "The evidence $e$ is $<< events(evidence) >>$.", when=has_evidence, about=["score"])
net.passage("no_evidence", "The evidence $e$ is empty.", when=~has_evidence, about=["score"])


@net.index
def value(query: str | None) -> tuple[str, ...]:
    return ("true", "false") if query else ()


@net.part(
    "The number of independent parameters in the network's tables",
    Count(1),
    hint="A node needs one number for each combination of its parents' values.",
    formula=r"\sum 2^{\text{parents}}",
    work="<< table_sizes >>",
    note="A node needs one number for each combination of its parents' values. False takes what is left of 1.",
)
def parameters(network: Network) -> int:
    return sum(2 ** len(variable.parents) for variable in network.values())


@parameters.mistake("counting the entries for false as well as those for true")
def both_values(network: Network) -> int:
    return sum(2 ** (len(variable.parents) + 1) for variable in network.values())


@net.part(
    "The joint probability $P(<< events(joint) >>)$",
    Probability(),
    id="joint",
    when=net.has("joint"),
    hint="Multiply, over all nodes, the probability of the node's value given its parents' values.",
    formula="<< factorisation(network, joint) >>",
    work="<< enumeration(network, joint) >>",
    small=True,
    note="""Given its parents, a node does not depend on its other ancestors. So the chain rule leaves one table
    entry for each node. A false node takes 1 minus the entry.""",
)
def joint_probability(network: Network, joint: Values) -> Exact:
    return probability(network, joint)


@net.form
def some_node_false(joint: Values) -> bool:
    return not all(joint.values())


NO_COMPLEMENT = Mistake("no_complement", "using p where a false node needs 1 − p")


def _without_complements(network: Network) -> Network:
    return {name: replace(variable, if_false=variable.if_true) for name, variable in network.items()}


@joint_probability.mistake(NO_COMPLEMENT, when=some_node_false)
def joint_from_p(network: Network, joint: Values) -> Exact:
    return probability(_without_complements(network), joint)


@net.form
def ruled_out(given: BeliefNetwork, value: str) -> bool:
    return given.contradicts(value)


@net.form
def few_hidden(hidden: list[str]) -> bool:
    return len(hidden) <= MAX_WRITTEN_OUT


@net.part(
    "The probability $P(<< events({query: value == 'true'}) >>, e)$",
    Probability(),
    id="score.{value}",
    hint="Multiply the table entries for each combination of values of the unobserved nodes, and add the products.",
    note={
        ruled_out: "The evidence rules this value out.",
        ~ruled_out & has_hidden: "Sum over the values of << listed(hidden) >>, which the evidence leaves open.",
    },
    formula={
        ruled_out: "P(<< events({query: value == 'true'}) >>, e)",
        ~ruled_out & has_hidden: r"\sum_{<< listed(hidden) >>} << factorisation(network, given.case(value)) >>",
        ~ruled_out & ~has_hidden: "<< factorisation(network, given.case(value)) >>",
    },
    work={~ruled_out & few_hidden: "<< enumeration(network, given.case(value)) >>"},
    small=True,
)
def score(given: BeliefNetwork, value: str) -> Exact:
    return exact(0) if given.contradicts(value) else probability(given.network, given.case(value))


@score.mistake("setting an unobserved node to true instead of summing over it", when=has_hidden)
def hidden_true(given: BeliefNetwork, value: str) -> Exact:
    return probability(given.network, given.case(value) | dict.fromkeys(given.hidden, True))


@score.mistake(NO_COMPLEMENT)
def score_from_p(given: BeliefNetwork, value: str) -> Exact:
    return probability(_without_complements(given.network), given.case(value))


@score.mistake(Mistake("no_prior", "leaving out the probability of the queried node itself", guarded=False))
def without_prior(given: BeliefNetwork, value: str, network: Network, query: str) -> Exact:
    ones = dict.fromkeys(network[query].if_true, Fraction(1))
    return probability({**network, query: replace(network[query], if_true=ones, if_false=ones)}, given.case(value))


net.formula(
    "evidence_probability = sum(score)",
    "The probability of the evidence, $P(e)$",
    Probability(),
    when=has_query,
    formula="P(e) = P(<< events({query: True}) >>, e) + P(<< events({query: False}) >>, e)",
    small=True,
    note="The evidence occurs with << query >> either true or false, so add the two cases.",
)


@net.part(
    r"The posterior $P(<< events({query: True}) >> \mid e)$",
    Probability(),
    when=has_query,
    formula=r"P(<< events({query: True}) >> \mid e) = \frac{P(<< events({query: True}) >>, e)}{P(e)}",
    work=r"\frac{<< score['true'] >>}{<< evidence_probability >>}",
    note="By Bayes' rule, this is the share of the evidence's probability in which << query >> is true.",
)
def posterior(score: Each[Exact], evidence_probability: Exact) -> Exact:
    require(compare(evidence_probability, 0), "the evidence has probability 0, so there is no posterior")
    return score["true"] / evidence_probability


@posterior.route
def from_the_opposite(score: Each[Exact], evidence_probability: Exact) -> Exact:
    return 1 - ratio(score["false"], evidence_probability)


@posterior.mistake("not dividing by the probability of the evidence", when=has_evidence)
def not_normalised(score: Each[Exact]) -> Exact:
    return score["true"]


@net.exhibit
def table_sizes(network: Network) -> Tex:
    return terms("2^@", [len(variable.parents) for variable in network.values()])


@net.meaning(
    "What does the evidence $e$ do to the probability that << query >> is true?",
    TRENDS,
    when=has_evidence,
    hint="Compare your posterior with the probability before anything is observed.",
    note="""Without evidence the probability is $<< prior >>$, and with it $<< rounded(posterior) >>$. Evidence
    raises the probability if it is more likely when << query >> is true than when it is false.""",
)
def change_of_belief(prior: Exact, posterior: Exact) -> str:
    return trend(prior, posterior)


@net.draw
def draw(rng: Rng, story: Story = "alarm", hidden: Literal[1, 2] = 1) -> BeliefNetwork:
    """`hidden` is the number of nodes to sum out."""
    if hidden > len(UNOBSERVED[story]):
        raise MlexamError(f"options of bayes-net: the story '{story}' has only one node that can be hidden.")
    nodes = {}
    for name, (parents, levels) in STORIES[story].items():
        high = iter(sorted(rng.sample(range(6, 10), levels.count("H")), reverse=True))
        chances = [exact(next(high) if level == "H" else rng.integer(1, 4)) / 10 for level in levels]
        rows = dict(zip(row_keys(len(parents)), chances, strict=True))
        nodes[name] = NodeTable(parents=parents, p=rows if parents else chances[0])
    query, *others = nodes
    evidence = {name: rng.chance() for name in others if name not in UNOBSERVED[story][:hidden]}
    joint = dict(zip(nodes, rng.shuffled([True, False, *(rng.chance() for _ in others[1:])]), strict=True))
    return BeliefNetwork(nodes=nodes, joint=joint, query=query, evidence=evidence, story=story)


@net.fair("the evidence moves the belief, and the posterior is not near a half")
def informative(prior: Exact, posterior: Exact) -> bool:
    return all(abs(posterior - guess) >= exact(0.02) for guess in (prior, exact(0.5)))
