"""ID3 (Quinlan 1986) splits on the attribute with the most information gain until nodes are pure.

All the nodes at one depth are split at once, which is what makes it quick in NumPy.
"""

from collections.abc import Iterator

import numpy as np

from rulegen.language.printer import print_expression
from rulegen.learning.data.entropy import TIE
from rulegen.learning.data.examples import ClassRule, Examples, Learned, LearnerSettings, subject_of
from rulegen.learning.data.ranks import ranked
from rulegen.learning.decision_tree import Node, paths, prunings, walk
from rulegen.learning.id3.level import Level
from rulegen.learning.writing.explain import Explainer
from rulegen.metrics.figures.importance import weighted_entropy
from rulegen.support.formatting import padded
from rulegen.support.progress import advance


def learn_id3(examples: Examples, settings: LearnerSettings) -> Learned:
    root = grow(examples, settings.max_conditions)
    leaves = {node for node, _ in walk(root) if not node.children}
    if settings.max_rules is not None and len(leaves) > settings.max_rules:
        *_, leaves = prunings(
            root,
            settings.max_rules,
            lambda node: node.counts[node.label],
            lambda node: node.counts[root.label],
        )
    lines = tuple(_explain(examples, root)) if settings.explain else ()
    rules = (ClassRule(path, node.label) for node, path in paths(root) if path and node in leaves)
    return Learned(tuple(rules), root.label, lines)


def grow(examples: Examples, max_depth: int | None = None) -> Node:
    attributes = [ranked(index, attribute) for index, attribute in enumerate(examples.attributes)]
    root, level = Level.start(examples)
    while level.nodes and level.depth != max_depth:
        advance(1 - len(level.rows) / len(examples.labels))
        splits = [level.best_splits(attribute) for attribute in attributes]
        gains = np.array([split.gains for split in splits])
        best = (gains >= gains.max(axis=0) - TIE).argmax(axis=0)  # the earlier column on a tie
        for node, its_gains in zip(level.nodes, gains.T, strict=True):
            node.gains = its_gains
        level = level.split(splits, best)
    return root


def _explain(examples: Examples, root: Node) -> Iterator[str]:
    """Show the entropy and each attribute's gain at each node that was split, and then the tree."""
    explainer = Explainer(examples)
    names = padded([print_expression(subject_of(each)) for each in examples.attributes])
    for node, path in paths(root):
        if node.gains is None or not node.children:
            continue
        before = weighted_entropy(dict(enumerate(node.counts))) / node.counts.sum()
        where = explainer.conditions(*path) if path else "All rows"
        yield f"{where} ({explainer.counts(node.counts)}): entropy {before:.3f} bits"
        first = node.children[0].condition
        assert first is not None
        for index in np.flatnonzero(np.isfinite(node.gains)):
            gain, mark = node.gains[index], "  <- split" if index == first.attribute else ""
            left = max(0.0, before - gain)
            yield f"  {names[index]}  gain {gain:.3f}, leaving {left:.3f}{mark}"
        yield ""
    yield from explainer.tree(root)
