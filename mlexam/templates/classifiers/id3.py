"""Choose the root of a decision tree by gain, gain ratio or Gini impurity, and grow the tree."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from mlexam.authoring import (
    Choice,
    Each,
    Exact,
    Figure,
    Given,
    Grid,
    Mistake,
    Name,
    Names,
    Number,
    Probability,
    Rng,
    Template,
    Tree,
    Unfair,
    approximate,
    compare,
    drawing,
    highest,
    lead,
    log2,
    lowest,
    mean,
    ratio,
    require,
    rounded,
    table,
)
from mlexam.authoring.examples import TableStory, assignments, check_table, story_columns
from mlexam.authoring.impurities import (
    ENTROPY_FOR_GINI,
    GINI_FOR_ENTROPY,
    add_wrong_logarithms,
    entropy_sum,
    gini_sum,
    weighted_sum,
)
from mlexam.solvers import id3 as solver
from mlexam.solvers import impurity
from mlexam.solvers.id3 import Criterion, Examples, Leaf, leaf_reached

MEASURES = {"entropy": "information gain", "gain_ratio": "gain ratio", "gini": "weighted Gini impurity"}
MAX_VALUES = 50
CLEAR_LEAD = 0.02
LEAST_GAIN = 0.01
TABLES_TRIED = 60


class TrainingSet(Given):
    columns: Names
    rows: tuple[Names, ...]
    criterion: Criterion = "entropy"
    query: dict[Name, Name] | None = None
    story: Literal["plain", TableStory] = "plain"

    def check(self) -> None:
        check_table(self.columns, self.rows, self.query)
        for column, cells in zip(self.columns, zip(*self.rows, strict=True), strict=True):
            require(len(set(cells)) <= MAX_VALUES, f"'{column}' has more than {MAX_VALUES} different values")

    @cached_property
    def examples(self) -> Examples:
        return Examples.of(self.columns, self.rows)

    @property
    def measure(self) -> str:
        return MEASURES[self.criterion]

    @property
    def tree_kind(self) -> Tree:
        return Tree(tuple(self.examples.values.items()), tuple(sorted(self.examples.classes)))

    def inner_nodes(self, root: str | None) -> list[tuple[Examples, str]]:
        return list(solver.splits(self.examples, root, lambda branch: branch.choice(self.criterion))) if root else []


def route(rules: Sequence[Leaf], query: Mapping[str, str]) -> str:
    return ", then ".join(map(" = ".join, leaf_reached(rules, query)[0])) or "the root is itself a leaf"


tree = Template(
    "id3",
    "Decision tree",
    TrainingSet,
    "A decision tree is to predict << columns[-1] >> from these examples. << table(rows, header=columns) >>",
    parts=["entropy", "gini", "gain.*", "gain_ratio.*", "weighted_gini.*", "root"],
    helpers=[entropy_sum, gini_sum, weighted_sum, route, assignments],
)
tree.stories(
    {
        "tennis": "A tennis club has noted the weather on some days, and whether its members played.",
        "loan": "A bank has records of some earlier customers, and of whether they repaid their loans.",
        "spam": "A mail provider has described some emails, and its users have said which are spam.",
        "fraud": "A card company has checked some payments, and knows which of them were fraud.",
        "diagnosis": "A clinic has noted the symptoms of some patients, and has tested each for flu.",
    }
)
by_gini, by_ratio = tree.has("criterion", "gini"), tree.has("criterion", "gain_ratio")


@tree.form
def splits(examples: Examples) -> bool:
    return bool(examples.candidates)


tree.passage(
    "lowest",
    """At each node, split on the attribute with the lowest << measure >>,
    with one branch for each of its values in the table.""",
    when=by_gini,
    about=["scores", "weighted_gini"],
)
tree.passage(
    "highest",
    """At each node, split on the attribute with the highest << measure >>,
    with one branch for each of its values in the table.""",
    when=~by_gini,
    about=["scores", "gain", "split_info"],
)
tree.passage("bits", r"Entropies are in bits ($\log_2$), and $0 \log_2 0 = 0$.", when=~by_gini)
tree.passage(
    "growing",
    """Only an attribute that varies at a node can split it, and the leftmost wins a tie. Stop when a node is pure or
    nothing can split it. A leaf takes its majority class, or its parent's if it has no examples; a tie goes to the
    class that comes first in the table.""",
    about=["rules"],
)
tree.closing_passage(
    "tree", "Splitting each impure branch again, on its own rows, gives the whole tree. << diagram >>", when=splits
)


@tree.index
def column(columns: Names) -> Names:
    return columns[:-1]


@tree.index
def value(column: str, examples: Examples) -> Names:
    return examples.values[column]


@tree.form
def first_column(column: str, columns: Names) -> bool:
    return column == columns[0]


@tree.part(
    "The entropy $H(S)$ of all the examples",
    Number(low=0),
    when=~by_gini,
    note="The entropy says how uncertain the class is before any split. It is 0 if all examples have one class.",
    formula=r"H(S) = -\sum_c p_c \log_2 p_c",
    work="<< entropy_sum(examples.counts) >>",
    tolerance_units=2,
)
def entropy(examples: Examples) -> Exact:
    return impurity.entropy(examples.counts)


@tree.part(
    "The entropy of the examples with << column >> = << value >>",
    Number(low=0),
    id="entropy.{column}.{value}",
    when=~by_gini,
    formula="H(S_{<< column >> = << value >>})",
    work="<< entropy_sum(examples.where(column, value).counts) >>",
    hint=r"Count the classes in those rows alone, and use $-\sum_c p_c \log_2 p_c$.",
    tolerance_units=2,
)
def branch_entropy(examples: Examples, column: str, value: str) -> Exact:
    return impurity.entropy(examples.where(column, value).counts)


@tree.part(
    "The information gain of << column >>",
    Number(),
    id="gain.{column}",
    when=~by_gini,
    note={
        first_column: "The gain is the entropy that the split removes. A branch counts by its share of the examples."
    },
    symbol=r"\mathrm{Gain}(<< column >>)",
    formula=r"H(S) - \sum_v \frac{|S_v|}{|S|} H(S_v)",
    work="<< entropy >> - << weighted_sum(branch_entropy.of(column), examples.sizes(column), ' - ') >>",
    tolerance_units=2,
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
    when=by_ratio,
    symbol=r"\mathrm{SplitInfo}(<< column >>)",
    formula=r"-\sum_v \frac{|S_v|}{|S|} \log_2 \frac{|S_v|}{|S|}",
    work="<< entropy_sum(examples.sizes(column)) >>",
    tolerance_units=2,
)
def split_info(examples: Examples, column: str) -> Exact:
    return impurity.split_info(examples.branches(column))


add_wrong_logarithms(entropy, branch_entropy, split_info)


gain_ratio = tree.formula(
    "gain_ratio = gain / split_info",
    "The gain ratio of << column >>",
    id="gain_ratio.{column}",
    when=by_ratio,
    note={first_column: "The gain favours splits into many small branches. The split information corrects for that."},
    symbol=r"\mathrm{GainRatio}(<< column >>)",
    tolerance_units=2,
)
gain_ratio.wrong_formula(
    Mistake("over_entropy", "dividing the gain by the class entropy instead of the split information"), "gain / entropy"
)


@tree.part(
    "The Gini impurity $G(S)$ of all the examples",
    Probability(),
    when=by_gini,
    note="This is the chance that two examples, drawn at random with replacement, have different classes.",
    formula=r"G(S) = 1 - \sum_c p_c^2",
    work="<< gini_sum(examples.counts) >>",
)
def gini(examples: Examples) -> Exact:
    return impurity.gini(examples.counts)


@tree.step(
    "The Gini impurity of the examples with << column >> = << value >>",
    Probability(),
    id="gini.{column}.{value}",
    when=by_gini,
    formula="G(S_{<< column >> = << value >>})",
    work="<< gini_sum(examples.where(column, value).counts) >>",
)
def branch_gini(examples: Examples, column: str, value: str) -> Exact:
    return impurity.gini(examples.where(column, value).counts)


@tree.part(
    "The weighted Gini impurity after splitting on << column >>",
    Probability(),
    id="weighted_gini.{column}",
    when=by_gini,
    note={first_column: "This is the impurity that the split leaves. A branch counts by its share of the examples."},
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
    when=splits,
    hint="Compare the << measure >> of the attributes.",
    note={
        by_gini: "<< root_scores >> << root >> has the lowest << measure >>.",
        ~by_gini: "<< root_scores >> << root >> has the highest << measure >>.",
    },
)
def root(scores: dict[str, Exact], criterion: Criterion) -> str:
    return solver.best(scores, criterion)


@root.mistake("choosing the worst split instead of the best")
def worst(scores: dict[str, Exact], criterion: Criterion) -> str:
    return highest(scores) if criterion == "gini" else lowest(scores)


@tree.form
def has_lower_nodes(given: TrainingSet, root: str | None) -> bool:
    return len(given.inner_nodes(root)) > 1


@tree.part(
    "The whole tree",
    lambda tree_kind: tree_kind,
    hint="In each branch that is not pure, work out the << measure >> again from that branch's rows alone.",
    note={
        has_lower_nodes: """Each branch that is not pure is split again, by the << measure >> of its own rows.
            << lower_scores >>""",
        ~has_lower_nodes: "No branch can be split again.",
    },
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
    "The tree's prediction for << assignments(query) >>",
    lambda examples: Choice(tuple(sorted(examples.classes))),
    when=tree.has("query"),
    hint="Start at the root, and follow the branch for this example's value at each node.",
    note="Follow the branches from the root to a leaf: << route(rules, query) >>.",
)
def prediction(rules: tuple[Leaf, ...], query: dict[str, str]) -> str:
    return solver.leaf_reached(rules, query)[1]


@tree.step("The share of the impurity that the root removes", Probability(), when=splits, quiet=True)
def removed(
    root: str, entropy: Exact | None, gain: Each[Exact], gini: Exact | None, weighted_gini: Each[Exact]
) -> Exact:
    return ratio(gain[root], entropy) if gini is None else 1 - ratio(weighted_gini[root], gini)


@tree.meaning(
    "How much of the impurity of all the examples does the split at the root remove?",
    {
        "little": "Less than 55%.",
        "some": "At least 55%, but less than 65%.",
        "most": "At least 65%.",
    },
    when=splits,
    hint="Divide the fall in impurity at the root by the impurity before the split.",
    note="""The fall in impurity, divided by the impurity before the split, is << removed >>. A share of 1 would mean
    that this attribute alone gives the class, and 0 that it says nothing about it.""",
)
def share_removed(removed: Exact) -> str:
    return "little" if compare(100 * removed, 55) < 0 else "some" if compare(100 * removed, 65) < 0 else "most"


for in_bits, in_gini in ((entropy, gini), (branch_entropy, branch_gini)):
    in_bits.mistake(GINI_FOR_ENTROPY)(in_gini.rule.function)
    in_gini.mistake(ENTROPY_FOR_GINI)(in_bits.rule.function)
for in_bits in (entropy, branch_entropy, gain):
    in_bits.within(0, lambda examples: log2(len(examples.classes)))
gain_ratio.within(0, 1)


@tree.exhibit
def root_scores(given: TrainingSet) -> Grid:
    return _score_table(given, [given.examples])


@tree.exhibit
def lower_scores(given: TrainingSet, root: str | None) -> Grid:
    return _score_table(given, [node for node, _ in given.inner_nodes(root)[1:]])


@tree.drawing(
    "Draw the whole decision tree.",
    [
        "The root tests the best attribute, and has a labelled branch for each of its values.",
        "Each branch that is not pure is split again on its own best attribute, and no pure branch is split.",
        "Every leaf has the right class.",
    ],
    height=70,
    when=splits,
    hint="Start with the root. In each branch that is not pure, choose an attribute from that branch's rows alone.",
)
def diagram(rules: Sequence[Leaf]) -> Figure:
    spoken = "; ".join(" and ".join(map(" is ".join, tests)) + f" gives {label}" for tests, label in rules)
    return drawing.tree_diagram(_subtree(rules), f"The decision tree: {spoken}.")


def _score_table(given: TrainingSet, nodes: Sequence[Examples]) -> Grid:
    """For each node, the class counts and the score of every attribute that can split it."""
    rows = [
        (_path(node), column, _counts(node, column), rounded(score))
        for node in nodes
        for column, score in node.scores(given.criterion).items()
    ]
    counts = f"Examples ({' : '.join(given.examples.classes)})"
    return table(rows, header=("Node", "Attribute", counts, given.measure[0].upper() + given.measure[1:]))


def _path(node: Examples) -> str:
    return ", ".join(map(" = ".join, node.tests)) or "root"


def _counts(node: Examples, column: str) -> str:
    branches = zip(node.values[column], node.branches(column), strict=True)
    return ", ".join(f"{value} {':'.join(map(str, counts))}" for value, counts in branches)


def _subtree(rules: Sequence[Leaf]) -> drawing.TreeNode:
    tests, label = rules[0]
    if not tests:
        return drawing.TreeNode(label)
    branches: dict[str, list[Leaf]] = {}
    for ((_, value), *rest), outcome in rules:
        branches.setdefault(value, []).append((tuple(rest), outcome))
    return drawing.TreeNode(tests[0][0], [(value, _subtree(branch)) for value, branch in branches.items()])


@tree.draw
def draw(
    rng: Rng,
    size: Annotated[int, Field(ge=8, le=16)] = 12,
    attributes: Annotated[int, Field(ge=2, le=4)] = 3,
    criterion: Criterion = "entropy",
    story: TableStory = "tennis",
) -> TrainingSet:
    """With fewer examples or attributes than the default, more students share their answers."""
    # The root and the prediction are chosen first, since turning tables down would favour some of them.
    columns = story_columns(story, attributes)
    *names, target = columns
    root, prediction = rng.choice(names), rng.choice(columns[target])
    for _ in range(TABLES_TRIED):
        rows = _labelled_rows(rng, list(columns.values()), names.index(root), size)
        rarer = min(sum(row[-1] == label for row in rows) for label in columns[target])
        # Equal classes would make the first answer 1 or 0.5 without any work.
        if not 0.2 * size <= rarer < size / 2:
            continue
        examples = Examples.of(tuple(columns), rows)
        if examples.choice(criterion) == root and (inner := _two_clear_splits(examples, root, criterion)):
            tests = next(tests for tests, label in solver.leaves(inner[1:]) if label == prediction)
            query = {name: rng.choice(columns[name]) for name in names} | dict(tests)
            return TrainingSet(columns=tuple(columns), rows=rows, criterion=criterion, query=query, story=story)
    raise Unfair("the classes are uneven, every attribute has some gain, and the tree has two clear splits")


def _labelled_rows(rng: Rng, columns: Sequence[Names], top: int, size: int) -> tuple[Names, ...]:
    """Labelled by a hidden tree, which tests attribute `top` and then, in one branch, another."""
    *features, classes = columns
    below = rng.choice([other for other in range(len(features)) if other != top])
    mixed, *pure = rng.shuffled(features[top])
    verdicts = dict(zip(pure, rng.shuffled(classes), strict=False))
    inner = dict(zip(rng.shuffled(features[below]), (*classes, rng.choice(classes)), strict=False))
    cases = zip(*(_column(rng, values, size) for values in features), strict=True)
    return tuple((*case, inner[case[below]] if case[top] == mixed else verdicts[case[top]]) for case in cases)


def _column(rng: Rng, values: Sequence[str], size: int) -> tuple[str, ...]:
    return rng.shuffled([*values, *values, *(rng.choice(values) for _ in range(size - 2 * len(values)))])


def _two_clear_splits(examples: Examples, root: str, criterion: Criterion) -> list[tuple[Examples, str]]:
    """The inner nodes, if there are two, each with a clear winner and no empty branch. Otherwise nothing."""
    inner = list(solver.splits(examples, root, lambda branch: branch.choice(criterion)))
    fair = (
        len(inner) == 2
        and all(all(node.sizes(column)) for node, column in inner)
        and all(lead(node.scores(criterion).values(), criterion == "gini") >= CLEAR_LEAD for node, _ in inner)
        and all(approximate(gain) >= LEAST_GAIN for gain in examples.scores("entropy").values())
    )
    return inner if fair else []
