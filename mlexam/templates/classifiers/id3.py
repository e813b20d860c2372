"""Choose the root of a decision tree by gain, gain ratio or Gini impurity, and grow the tree."""

from typing import Annotated

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Names,
    Number,
    Probability,
    Rng,
    Template,
    highest,
    lowest,
    mean,
    ratio,
)
from mlexam.solvers import id3 as solver
from mlexam.solvers import impurity
from mlexam.solvers.id3 import Criterion, Examples, Leaf
from mlexam.templates._impurity import add_wrong_logarithms, entropy_sum, gini_sum, weighted_sum
from mlexam.templates._tables import TableStory
from mlexam.templates.classifiers import _id3_exhibits as exhibits
from mlexam.templates.classifiers._id3_data import TrainingSet, draw_examples

tree = Template(
    "id3",
    "Decision tree",
    TrainingSet,
    r"""
    Grow a decision tree that predicts << columns[-1] >> from these examples. << table(rows, header=columns) >>
    At each node, split on the attribute with the <% if criterion == "gini" %>lowest<% else %>highest<% endif %>
    << measure >>, with one branch for each of its values in the table.
    <% if criterion != "gini" %>Entropies are in bits ($\log_2$), and $0 \log_2 0 = 0$.<% endif %>
    Only an attribute that varies at a node can split it, and the leftmost wins a tie. Stop when a node is pure or
    nothing can split it. A leaf takes its majority class, or its parent's if it has no examples; a tie goes to the
    class that comes first in the table.
    """,
    parts=["entropy", "gini", "gain.*", "gain_ratio.*", "weighted_gini.*", "root"],
    helpers=[entropy_sum, gini_sum, weighted_sum, exhibits.route],
    closing="<% if root %>Splitting each impure branch again, on its own rows, gives this tree. << diagram >>"
    "<% endif %>",
)


@tree.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=8, le=16)] = 12,
    attributes: Annotated[int, Field(ge=2, le=4)] = 3,
    criterion: Criterion = "entropy",
    story: TableStory = "tennis",
) -> TrainingSet:
    """With fewer examples or attributes than the default, more students share their answers."""
    return draw_examples(rng, size, attributes, criterion, story)


@tree.index
def column(columns: Names) -> Names:
    return columns[:-1]


@tree.index
def value(column: str, examples: Examples) -> Names:
    return examples.values[column]


@tree.part(
    "The entropy $H(S)$ of all the examples",
    Number(low=0),
    when=lambda criterion: criterion != "gini",
    formula=r"H(S) = -\sum_c p_c \log_2 p_c",
    work="<< entropy_sum(examples.counts) >>",
    units=2,
)
def entropy(examples: Examples) -> Exact:
    return impurity.entropy(examples.counts)


@tree.part(
    "The entropy of the examples with << column >> = << value >>",
    Number(low=0),
    id="entropy.{column}.{value}",
    when=lambda criterion: criterion != "gini",
    formula="H(S_{<< value >>})",
    work="<< entropy_sum(examples.where(column, value).counts) >>",
    hint=r"Count the classes in those rows alone, and use $-\sum_c p_c \log_2 p_c$.",
    units=2,
)
def branch_entropy(examples: Examples, column: str, value: str) -> Exact:
    return impurity.entropy(examples.where(column, value).counts)


@tree.part(
    "The information gain of << column >>",
    Number(),
    id="gain.{column}",
    when=lambda criterion: criterion != "gini",
    formula=r"\mathrm{Gain}(<< column >>) = H(S) - \sum_v \frac{|S_v|}{|S|} H(S_v)",
    work="<< entropy >> - << weighted_sum(branch_entropy.of(column), examples.sizes(column), ' - ') >>",
    units=2,
    points=2,
)
def gain(examples: Examples, column: str, entropy: Exact, branch_entropy: Each[Exact]) -> Exact:
    return entropy - impurity.weighted_mean(branch_entropy.of(column), examples.sizes(column))


@gain.mistake("averaging the branch entropies without weighting them by size")
def unweighted(column: str, entropy: Exact, branch_entropy: Each[Exact]) -> Exact:
    return entropy - mean(branch_entropy.of(column))


@gain.mistake("reporting the weighted entropy of the branches as the gain")
def not_subtracted(examples: Examples, column: str, branch_entropy: Each[Exact]) -> Exact:
    return impurity.weighted_mean(branch_entropy.of(column), examples.sizes(column))


@tree.part(
    "The split information of << column >>",
    Number(low=0),
    id="split_info.{column}",
    when=lambda criterion: criterion == "gain_ratio",
    formula=r"\mathrm{SplitInfo}(<< column >>) = -\sum_v \frac{|S_v|}{|S|} \log_2 \frac{|S_v|}{|S|}",
    work="<< entropy_sum(examples.sizes(column)) >>",
    units=2,
)
def split_info(examples: Examples, column: str) -> Exact:
    return impurity.split_info(examples.branches(column))


add_wrong_logarithms(entropy, branch_entropy, split_info)


@tree.part(
    "The gain ratio of << column >>",
    Number(),
    id="gain_ratio.{column}",
    when=lambda criterion: criterion == "gain_ratio",
    formula=r"\mathrm{GainRatio}(<< column >>) = \frac{\mathrm{Gain}}{\mathrm{SplitInfo}}",
    work=r"\frac{<< gain >>}{<< split_info >>}",
    units=2,
)
def gain_ratio(gain: Exact, split_info: Exact) -> Exact:
    return ratio(gain, split_info)


@gain_ratio.mistake("dividing the gain by the class entropy instead of the split information")
def over_entropy(gain: Exact, entropy: Exact) -> Exact:
    return ratio(gain, entropy)


@tree.part(
    "The Gini impurity $G(S)$ of all the examples",
    Probability(),
    when=lambda criterion: criterion == "gini",
    formula=r"G(S) = 1 - \sum_c p_c^2",
    work="<< gini_sum(examples.counts) >>",
)
def gini(examples: Examples) -> Exact:
    return impurity.gini(examples.counts)


@tree.step(
    "The Gini impurity of the examples with << column >> = << value >>",
    Probability(),
    id="gini.{column}.{value}",
    when=lambda criterion: criterion == "gini",
    formula="G(S_{<< value >>})",
    work="<< gini_sum(examples.where(column, value).counts) >>",
)
def branch_gini(examples: Examples, column: str, value: str) -> Exact:
    return impurity.gini(examples.where(column, value).counts)


@tree.part(
    "The weighted Gini impurity after splitting on << column >>",
    Probability(),
    id="weighted_gini.{column}",
    when=lambda criterion: criterion == "gini",
    formula=r"G(<< column >>) = \sum_v \frac{|S_v|}{|S|} G(S_v)",
    work="<< weighted_sum(branch_gini.of(column), examples.sizes(column)) >>",
    points=2,
)
def weighted_gini(examples: Examples, column: str, branch_gini: Each[Exact]) -> Exact:
    return impurity.weighted_mean(branch_gini.of(column), examples.sizes(column))


@weighted_gini.mistake("averaging the branch impurities without weighting them by size")
def unweighted_gini(column: str, branch_gini: Each[Exact]) -> Exact:
    return mean(branch_gini.of(column))


@tree.step()
def scores(
    given: TrainingSet, gain: Each[Exact], gain_ratio: Each[Exact], weighted_gini: Each[Exact]
) -> dict[str, Exact]:
    measures = {"entropy": gain, "gain_ratio": gain_ratio, "gini": weighted_gini}[given.criterion]
    return {column: measures[column] for column in given.examples.candidates}


@tree.part(
    "The attribute at the root",
    lambda columns: Choice(columns[:-1]),
    when=lambda examples: bool(examples.candidates),
    hint="Compare the << measure >> of the attributes.",
    note="""<< root_scores >> << root >> has the <% if criterion == "gini" %>lowest<% else %>highest<% endif %>
    << measure >>.""",
)
def root(scores: dict[str, Exact], criterion: Criterion) -> str:
    return solver.best(scores, criterion)


@root.mistake("choosing the worst split instead of the best")
def worst(scores: dict[str, Exact], criterion: Criterion) -> str:
    return highest(scores) if criterion == "gini" else lowest(scores)


@tree.part(
    "The whole tree",
    lambda tree_kind: tree_kind,
    hint="In each branch that is not pure, work out the << measure >> again from that branch's rows alone.",
    note="Each branch that is not pure is split again, by the << measure >> of its own rows. << lower_scores >>",
    points=3,
)
def rules(given: TrainingSet, root: str | None) -> tuple[Leaf, ...]:
    return tuple(solver.leaves(given.inner_nodes(root))) or (((), given.examples.majority),)


@rules.mistake("reusing the root's figures lower in the tree")
def reused(examples: Examples, root: str, scores: dict[str, Exact], criterion: Criterion) -> tuple[Leaf, ...]:
    def choose(branch: Examples) -> str:
        return solver.best({column: scores[column] for column in branch.candidates}, criterion)

    return tuple(solver.leaves(list(solver.splits(examples, root, choose))))


@tree.part(
    "The tree's prediction for <% for name in query %><< name >> = << query[name] >>"
    "<% if not loop.last %>, <% endif %><% endfor %>",
    lambda examples: Choice(tuple(sorted(examples.classes))),
    when=lambda query: bool(query),
    hint="Start at the root, and follow the branch for this example's value at each node.",
    note="Follow the branches from the root to a leaf: << route(rules, query) >>.",
)
def prediction(rules: tuple[Leaf, ...], query: dict[str, str]) -> str:
    return solver.leaf_reached(rules, query)[1]


tree.exhibit(exhibits.root_scores)
tree.exhibit(exhibits.lower_scores)
tree.exhibit(exhibits.diagram)
