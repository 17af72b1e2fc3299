"""Grows a tree of two-way splits by minimum description length, and then prunes it.

At each split one side has a condition and the other takes whatever is left, blanks included. So
the leaves, in order, are a rule list that sends every case where the tree would.
"""

from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.bins import bin_attributes
from rulegen.learning.data.conditions import merged
from rulegen.learning.data.entropy import majority
from rulegen.learning.data.examples import (
    ClassRule,
    Examples,
    Learned,
    LearnedAmounts,
    LearnerSettings,
    Selector,
)
from rulegen.learning.data.means import SEGMENTS, segments_of
from rulegen.learning.data.sampling import shuffled
from rulegen.learning.decision_tree import Node, paths, walk
from rulegen.learning.notes import LIKELY_CAUSES
from rulegen.learning.tree.criteria import Criterion, Entropy, SquaredError
from rulegen.learning.tree.pruning import cut_to, prune
from rulegen.learning.tree.splits import Split, Splitter
from rulegen.learning.writing.explain import Explainer
from rulegen.model.columns import Indices, Numbers
from rulegen.support.notes import Note
from rulegen.support.progress import advance

MOST_LEAVES = 500  # Growth stops here, or at two leaves a class, which bounds the time taken.
FEW_CASES = 20  # With fewer cases, hardly any split is significant.
CLEAR_BITS = 6  # By chance, a tree for an amount hardly ever gains this much more than it costs.
_MARGINAL = Note(
    "weak rules",
    "these segments do only just better than guessing the mean, and may be due to chance: "
    + LIKELY_CAUSES,
)
_UNPRUNED = "there are too few rows to prune the tree by, so some rules may be due to chance"


class _Leaf(NamedTuple):
    """A leaf that can be split. `tested` is how many conditions lead to it."""

    node: Node
    rows: Indices
    histogram: Numbers  # only the lines that the node has, since there may be very many
    tested: int
    split: Split


def learn_tree(examples: Examples, settings: LearnerSettings) -> Learned:
    criterion = Entropy(examples)
    root = grow(examples, settings, criterion)
    prune(root, criterion, len(examples.attributes))
    notes = []
    if not root.children and round(criterion.cases) < FEW_CASES:
        whole = grow(examples, settings, criterion, is_exhaustive=True)
        if whole.children and _fits_every_row(whole):
            root = whole
            notes.append(Note("tree not pruned", _UNPRUNED))
    if settings.max_rules is not None:
        root = cut_to(root, criterion, settings.max_rules, lambda tree: len(_rules(tree)) - 1)
    *rules, last = _rules(root)
    lines = tuple(Explainer(examples).tree(root)) if settings.explain else ()
    return Learned(tuple(rules), last.label, lines, tuple(notes))


def learn_regression_tree(examples: Examples, settings: LearnerSettings) -> LearnedAmounts:
    """Give the leaves of a tree for an amount, each with its mean."""
    examples = examples.take(shuffled(examples))  # Sums in one order settle ties in one way.
    criterion = SquaredError(examples)
    root = grow(examples, settings, criterion)
    surplus = prune(root, criterion, len(examples.attributes))
    most = settings.max_rules or SEGMENTS - 1
    root = cut_to(root, criterion, most, lambda tree: len(_leaves(tree)) - 1)
    nodes, conditions = zip(*_leaves(root), strict=True)
    learned = segments_of(conditions[:-1], examples)
    if learned.rules and surplus < CLEAR_BITS:
        learned = learned._replace(notes=(_MARGINAL,))
    if not settings.explain:
        return learned
    means = dict(zip(nodes, (*(r.amount for r in learned.rules), learned.default), strict=True))
    return learned._replace(explanation=tuple(Explainer(examples).tree(root, means)))


def grow(
    examples: Examples, settings: LearnerSettings, criterion: Criterion, is_exhaustive: bool = False
) -> Node:
    """Grow the tree best first, always splitting the leaf that gains most."""
    bins = bin_attributes(examples.attributes, labels=examples.labels)
    splitter = Splitter(bins, criterion, is_exhaustive)
    queue: list[tuple[float, int, _Leaf]] = []
    arrival = count()

    def node_of(condition: Selector | None, histogram: Numbers) -> Node:
        counts = histogram[:, : bins.sizes[0]].sum(axis=1)
        return Node(condition, counts, int(majority(counts)))

    def consider(node: Node, rows: Indices, histogram: Numbers, tested: int) -> None:
        if tested != settings.max_conditions and (split := splitter.best(histogram, rows)):
            leaf = _Leaf(node, rows, histogram[node.counts > 0], tested, split)
            heappush(queue, (-round(split.gain, 6), next(arrival), leaf))

    everything = np.arange(len(examples.labels))
    histogram = criterion.histogram(bins, everything)
    root = node_of(None, histogram)
    consider(root, everything, histogram, 0)
    most = max(MOST_LEAVES - 1, 2 * len(examples.classes), settings.max_rules or 0)
    for done in range(most):
        if not queue:
            break
        advance(done / most)
        parent, rows, held, tested, split = heappop(queue)[-1]
        whole = np.zeros((len(parent.counts), held.shape[1]))
        whole[parent.counts > 0] = held
        parent.bits = split.bits
        passing = split.passing.take(bins.codes[split.condition.attribute].take(rows))
        sides = rows.compress(passing), rows.compress(~passing)
        smaller = int(len(sides[1]) < len(sides[0]))
        counted = criterion.histogram(bins, sides[smaller])
        for side, condition in enumerate((split.condition, None)):
            histogram = counted if side == smaller else splitter.subtract(whole, counted)
            parent.children.append(node_of(condition, histogram))
            consider(parent.children[-1], sides[side], histogram, tested + (side == 0))
    return root


def _fits_every_row(root: Node) -> bool:
    return all(node.children or np.count_nonzero(node.counts) == 1 for node, _ in walk(root))


def _leaves(root: Node) -> list[tuple[Node, tuple[Selector, ...]]]:
    return [(node, path) for node, path in paths(root) if not node.children]


def _rules(root: Node) -> list[ClassRule]:
    """Make a rule for each leaf, unless the next rule would give its rows the same class."""
    kept: list[ClassRule] = []
    for node, path in reversed(_leaves(root)):
        is_redundant = kept and kept[-1].label == node.label
        if not (is_redundant and merged((*path, *kept[-1].conditions)) == path):
            kept.append(ClassRule(path, node.label))
    return kept[::-1]
