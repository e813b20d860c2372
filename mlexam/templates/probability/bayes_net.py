"""Read a joint probability off a Bayesian network, and infer a posterior by enumeration."""

from dataclasses import replace
from typing import Literal

from mlexam.authoring import (
    Count,
    Each,
    Exact,
    MlexamError,
    Probability,
    Rng,
    Template,
    compare,
    exact,
    require,
    total,
)
from mlexam.solvers.bayes_net import Network, Values, probability
from mlexam.templates.probability._network import (
    BeliefNetwork,
    Node,
    entries,
    enumeration,
    events,
    factorisation,
    graph,
    row_keys,
)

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
MAX_WRITTEN_OUT = 4

net = Template(
    "bayes-net",
    "Bayesian network",
    BeliefNetwork,
    r"""
    Every node of this Bayesian network is either true (T) or false (F).
    << beside(graph(network), entries(network)) >>
    <% if evidence %>The evidence $e$ is $<< events(evidence) >>$.<% elif query %>The evidence $e$ is empty.<% endif %>
    """,
    parts=["joint", "score.*", "evidence_probability", "posterior"],
    helpers=[entries, enumeration, events, factorisation, graph],
)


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
        nodes[name] = Node(parents=parents, p=rows if parents else chances[0])
    query, *others = nodes
    evidence = {name: rng.chance() for name in others if name not in UNOBSERVED[story][:hidden]}
    joint = dict(zip(nodes, rng.shuffled([True, False, *(rng.chance() for _ in others[1:])]), strict=True))
    return BeliefNetwork(nodes=nodes, joint=joint, query=query, evidence=evidence)


@net.index
def value(query: str | None) -> tuple[str, ...]:
    return ("true", "false") if query else ()


@net.part(
    "The number of independent parameters in the network's tables",
    Count(1),
    hint="A node needs one number for each combination of its parents' values.",
    formula=r"\sum 2^{\text{parents}}",
    work="<< terms('2^@', nodes.values() | map(attribute='parents') | map('length')) >>",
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
    when=lambda joint: joint is not None,
    hint="Multiply, over all nodes, the probability of the node's value given its parents' values.",
    formula="<< factorisation(network, joint) >>",
    work="<< enumeration(network, joint) >>",
    small=True,
)
def joint_probability(network: Network, joint: Values) -> Exact:
    return probability(network, joint)


@net.part(
    "The probability $P(<< events({query: value == 'true'}) >>, e)$",
    Probability(),
    id="score.{value}",
    hint="Multiply the table entries for each combination of values of the unobserved nodes, and add the products.",
    note="""<% if given.contradicts(value) %>The evidence rules this value out.<% elif hidden %>Sum over the values of
        << listed(hidden) >>, which the evidence leaves open.<% endif %>""",
    formula=r"""<% if given.contradicts(value) %>P(<< events({query: value == 'true'}) >>, e)<% else %>
        <% if hidden %>\sum_{<< listed(hidden) >>}<% endif %>
        << factorisation(network, given.case(value)) >><% endif %>""",
    work=f"""<% if len(hidden) <= {MAX_WRITTEN_OUT} and not given.contradicts(value) %>
        << enumeration(network, given.case(value)) >><% endif %>""",
    small=True,
)
def score(given: BeliefNetwork, value: str) -> Exact:
    return exact(0) if given.contradicts(value) else probability(given.network, given.case(value))


@score.mistake("setting an unobserved node to true instead of summing over it", when=lambda hidden: bool(hidden))
def hidden_true(given: BeliefNetwork, value: str) -> Exact:
    return probability(given.network, given.case(value) | dict.fromkeys(given.hidden, True))


NO_COMPLEMENT = "using p where a false node needs 1 − p"


def _without_complements(network: Network) -> Network:
    return {name: replace(variable, if_false=variable.if_true) for name, variable in network.items()}


@joint_probability.mistake(NO_COMPLEMENT, when=lambda joint: not all(joint.values()))
def joint_from_p(network: Network, joint: Values) -> Exact:
    return probability(_without_complements(network), joint)


@score.mistake(NO_COMPLEMENT)
def score_from_p(given: BeliefNetwork, value: str) -> Exact:
    return probability(_without_complements(given.network), given.case(value))


@net.part(
    "The probability of the evidence, $P(e)$",
    Probability(),
    when=lambda query: query is not None,
    formula="P(e) = P(<< events({query: True}) >>, e) + P(<< events({query: False}) >>, e)",
    work="<< terms('@', score) >>",
    small=True,
)
def evidence_probability(score: Each[Exact]) -> Exact:
    return total(score.values())


@net.part(
    r"The posterior $P(<< events({query: True}) >> \mid e)$",
    Probability(),
    when=lambda query: query is not None,
    formula=r"P(<< events({query: True}) >> \mid e) = \frac{P(<< events({query: True}) >>, e)}{P(e)}",
    work=r"\frac{<< score['true'] >>}{<< evidence_probability >>}",
)
def posterior(score: Each[Exact], evidence_probability: Exact) -> Exact:
    require(compare(evidence_probability, 0), "the evidence has probability 0, so there is no posterior")
    return score["true"] / evidence_probability


@posterior.mistake("not dividing by the probability of the evidence", when=lambda evidence: bool(evidence))
def not_normalised(score: Each[Exact]) -> Exact:
    return score["true"]


@net.fair("the evidence moves the belief, and the posterior is not near a half")
def informative(network: Network, query: str, posterior: Exact) -> bool:
    return all(abs(posterior - guess) >= exact(0.02) for guess in (probability(network, {query: True}), exact(0.5)))
