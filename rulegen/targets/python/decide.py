"""Lays out the code that is particular to one plan: `decide`, and a function for each tree."""

from collections.abc import Callable
from functools import partial
from textwrap import wrap

from rulegen.plan.predicates import ALWAYS
from rulegen.plan.steps import Branch, Choose, Collect, Decide, DecisionTree, LoweredRule, Plan
from rulegen.support.formatting import one_line
from rulegen.targets.python.generator import PythonGenerator, literal

_INDENT = "    "
_COMMENT_WIDTH = 84
# In a tree with more leaves than this, the subtrees at this depth may be written later.
_LARGE_TREE, _SUBTREE_DEPTH = 500, 2

# Takes the name of a function that the code calls, and what writes that function.
Defer = Callable[[str, Callable[[], str]], None]

_HEAD = '''\
def decide(case):
    """Decide one case: a mapping with a key for each of INPUTS, where None is missing."""'''
_CHECKING_HEAD = '''\
def decide(case, on_invalid=None):
    """Decide one case: a mapping with a key for each of INPUTS, where None is missing.

    A case in which an input breaks its declaration is refused. With `on_invalid`, that is called
    instead with the name, the fault and the value, and what reads the input has no outcome.
    """'''


def write_decide(
    plan: Plan, prefix: str = "", has_comments: bool = False, defer: Defer | None = None
) -> tuple[str, str]:
    """Write the functions, and then the lines that index the lists which they use.

    With `defer`, the subtrees of a large tree are functions that are left to it.
    """
    code = PythonGenerator(plan)
    writer = _FunctionWriter(code, has_comments, defer)
    writer.add_decide(plan, prefix)
    for step in plan.steps:
        if isinstance(step, Choose | Collect) and not (isinstance(step, Decide) and step.leader):
            writer.add_step(step)
    # Only now is it known which lists need a name.
    indexes = (f"{name} = {index}\n" for name, index in code.indexes.items())
    return writer.text(), "".join(indexes)


def _write_subtree(code: PythonGenerator, signature: str, step: Choose, tree: Branch) -> str:
    writer = _FunctionWriter(code, has_comments=False)
    writer.lines.append(f"def {signature}:")
    writer.add_tree(step, tree)
    return writer.text()


class _FunctionWriter:
    """Collects the `lines` of one function after another."""

    def __init__(
        self, code: PythonGenerator, has_comments: bool, defer: Defer | None = None
    ) -> None:
        self.lines: list[str] = []
        self._code = code
        self._has_comments = has_comments
        self._defer = defer

    def text(self) -> str:
        """Give the functions, after the lines that name the dates in them."""
        days = [f"{name} = {day}" for name, day in self._code.days.copy().items()]
        return "\n".join([*days, *self.lines, ""])

    def add_decide(self, plan: Plan, prefix: str) -> None:
        code = self._code
        body = [line for step in plan.steps for line in code.statements(step)]
        columns = (f"{_INDENT}{literal(prefix + o.name)}: {code.output(o)}," for o in plan.outputs)
        self.lines += ["", "", _CHECKING_HEAD if plan.checks else _HEAD]
        self.lines += (_INDENT + line for line in (*body, "return {", *columns, "}"))

    def add_step(self, step: Choose | Collect) -> None:
        self.lines += ["", "", f"def {self._code.signature(step)}:"]
        if isinstance(step, Choose):
            self.add_tree(step, step.tree)
        else:
            self._add_collection(step)

    def add_tree(self, step: Choose, tree: DecisionTree, depth: int = 0) -> None:
        margin = _INDENT * (depth + 1)
        if isinstance(tree, Branch):
            if self._defer and depth == _SUBTREE_DEPTH and len(step.options) > _LARGE_TREE:
                name = f"_subtree_{len(self.lines)}"
                signature = f"{name}({self._code.arguments(step)})"
                self._defer(name, partial(_write_subtree, self._code, signature, step, tree))
                self.lines.append(f"{margin}return {signature}")
                return
            for arm in tree.arms:
                self.lines.append(f"{margin}if {self._code.predicate(arm.predicate)}:")
                self.add_tree(step, arm.then, depth + 1)
        leaf = tree.otherwise if isinstance(tree, Branch) else tree
        if isinstance(step, Decide):
            self._add_comment(step.rules[leaf], margin)
        self.lines.append(f"{margin}return {self._code.leaf(step, leaf)}")

    def _add_collection(self, step: Collect) -> None:
        start, action, result = "_total = 0.0", "_total += {}", "finite(_total)"
        if step.slot.type.is_textual:
            start, action = "_outcomes = []", "_outcomes.append({})"
            result = "join_outcomes(_outcomes)"
        self.lines.append(_INDENT + start)
        for rule, option in zip(step.rules, step.options, strict=True):
            line = _INDENT + action.format(self._code.value(option))
            self._add_comment(rule, _INDENT)
            if rule.predicate == ALWAYS:
                self.lines.append(line)
            else:
                self.lines += [
                    f"{_INDENT}if {self._code.predicate(rule.predicate)}:",
                    _INDENT + line,
                ]
        self.lines.append(f"{_INDENT}return {result}")

    def _add_comment(self, rule: LoweredRule, margin: str) -> None:
        if self._has_comments:
            lines = wrap(one_line(str(rule.text)), _COMMENT_WIDTH)
            self.lines += (f"{margin}# {line}" for line in lines)
