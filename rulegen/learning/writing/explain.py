"""Puts conditions, classes and trees into words, for the text that `explain` shows."""

from collections.abc import Iterator, Mapping

from rulegen.language.printer import print_expression
from rulegen.language.spelling import spell_listed, spell_number
from rulegen.learning.data.examples import Examples, Selector
from rulegen.learning.decision_tree import Node, walk
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.model.columns import Numbers
from rulegen.support.formatting import amount, counted

_DEEPEST_INDENT = 40


class Explainer:
    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._phrasing = Phrasing(examples)

    def tree(self, root: Node, means: Mapping[Node, float] | None = None) -> Iterator[str]:
        """Draw a tree, whose leaves give classes or else these `means`."""
        yield "The tree:"
        for node, depth in walk(root):
            if node is root and node.children:
                continue
            test = self.conditions(node.condition) if node.condition else "otherwise"
            line = "  " + "|  " * min(depth - 1, _DEEPEST_INDENT) + (test if depth else "all rows")
            if means and node in means:
                line += f" → {spell_number(means[node])} ({amount(node.counts.sum())} cases)"
            elif not node.children:
                line += f" → {self.class_name(node.label)} ({self.counts(node.counts)})"
            yield line

    def conditions(self, *conditions: Selector) -> str:
        return print_expression(self._phrasing.all_of(conditions))

    def class_name(self, label: int) -> str:
        return spell_listed(self._examples.classes[label])

    def counts(self, counts: Numbers) -> str:
        pairs = sorted(zip(self._examples.classes, counts, strict=True))
        classes = ((spell_listed(name), count) for name, count in pairs if count)
        return ", ".join(counted(round(count, 3), name, name) for name, count in classes)
