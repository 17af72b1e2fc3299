"""Builds a decision from its `decide` line and the rules below it."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, cast, get_args

from rulegen.language.references import label_symbol
from rulegen.language.semantics.checker import Checker
from rulegen.language.semantics.declarations import expect_word, read_type
from rulegen.language.source import Node, Source, kind_of, parts_of, read_each, span_of
from rulegen.language.spelling import quote, read_name, spell_name
from rulegen.language.syntax.hints import report_unexpected
from rulegen.model.expressions import TRUE, Constant, Expression, Name
from rulegen.model.outputs import INVALID
from rulegen.model.statements import Comments, Decision, Evidence, Firings, Policy, Rule
from rulegen.model.text import SEPARATOR, name_key
from rulegen.model.types import NUMBER, TEXT
from rulegen.support.errors import nearest
from rulegen.support.formatting import counted, listing, names_of

_POLICIES = get_args(Policy)[1:]
# What other rule engines call the policies.
_FOREIGN_POLICIES = {
    **dict.fromkeys(("collect", "every", "list"), "all"),
    **dict.fromkeys(("total", "add", "score"), "sum"),
    **dict.fromkeys(("minimum", "least", "lowest"), "min"),
    **dict.fromkeys(("maximum", "greatest", "highest"), "max"),
}
WITH_ALWAYS = ("sum", "min", "max")


def output_nodes(node: Node) -> list[Node]:
    return [part for part in parts_of(node) if kind_of(part) == "output"]


def read_heading(checker: Checker, node: Node) -> Decision:
    """Read a `decide` line, as a decision that has no rules yet."""
    word, outputs = parts_of(node)[1], output_nodes(node)
    policy = _policy(checker.source, word) if kind_of(word) == "WORD" else "first"
    if policy in ("min", "max") and outputs[1:]:
        help = "different rules could win each; write a decision for each output"
        raise checker.source.error(outputs[1], f"`{policy}` takes one output", help)
    first, *more = read_each(outputs, lambda output: _output(checker, output, policy))
    return Decision(first.name, first.type, (), policy=policy, more_outputs=tuple(more))


def read_rule(checker: Checker, node: Node, heading: Decision | None, comments: Comments) -> Rule:
    """Read a rule. With no `heading`, as after a broken `decide` line, outcomes go unchecked."""
    parts = parts_of(node)
    label = read_name(str(parts[0])) if kind_of(parts[0]) == "LABEL" else None
    if label and heading:
        checker.source.refer(parts[0], label_symbol(label, heading.name), spell_name, True)
    counts = parts[-1] if kind_of(parts[-1]) == "evidence" else None
    *head, outcomes = parts[:-1] if counts else parts
    readers: tuple[Callable[[], Any], ...] = (
        lambda: _condition(checker, head, heading),
        lambda: _outcomes(checker, outcomes, heading) if heading else [Constant(None, TEXT)],
        lambda: _evidence(checker, counts, heading) if counts and heading else None,
    )
    condition, (outcome, *more), evidence = read_each(readers, lambda read: read())
    span = span_of(counts) if counts else None
    is_always = kind_of(head[-1]) == "ALWAYS"
    return Rule(
        condition,
        outcome,
        label,
        evidence,
        span,
        tuple(more),
        is_always,
        span=span_of(node),
        comments=comments,
    )


def check_order(source: Source, body: Sequence[Node], can_be_invalid: bool) -> None:
    """Report rules that are out of place, and ids that are used twice."""
    has_always = any("ALWAYS" in map(kind_of, parts_of(node)) for node in body)
    for earlier, node in pairwise(body):
        if kind_of(earlier) == "measured":
            source.error(earlier, "`measured` ends a decision", "move it below the rules")
        elif kind_of(earlier) == "otherwise" and opener(node) != "MEASURED":
            help = "move it above `else`, which takes every case that is left"
            source.error(node, "this rule comes after `else`", help)
        elif kind_of(node) == "otherwise" and has_always:
            help = "`else` is for when no other rule is true; keep one of the two"
            source.error(node, "`else` can never apply beside `always`", help)
    ids = {"else", *(str(at) for at, n in enumerate(body, 1) if opener(n) in ("IF", "ALWAYS"))}
    ids |= {INVALID} if can_be_invalid else set()
    for label in (parts_of(node)[0] for node in body if opener(node) == "LABEL"):
        key = name_key(name := read_name(str(label)))
        if key in ids or not key:
            source.error(label, f"the id `{name}` is taken", "choose another label")
        ids.add(key)


def opener(node: Node) -> str:
    """Give the kind of a statement's first token."""
    return kind_of(parts_of(node)[0])


def _policy(source: Source, node: Node) -> Policy:
    word = str(node).lower()
    if word in _POLICIES:
        return cast(Policy, word)
    if word == "first":
        help = "leave it out: without a policy, the first true rule wins"
        raise source.error(node, f"unknown policy `{node}`", help, "")
    if meant := _FOREIGN_POLICIES.get(word) or nearest(word, _POLICIES):
        help = f"did you mean `{meant}`? A name with spaces goes in backticks"
    else:
        help = f"the policies are {listing(_POLICIES)}; a name with spaces goes in backticks"
    raise source.error(node, f"unknown policy `{node}`", help, meant)


def _output(checker: Checker, node: Node, policy: Policy) -> Name:
    source, (written, _, declared) = checker.source, parts_of(node)
    name = checker.scope.reserve(read_name(str(written)), written)
    if (word := str(parts_of(declared)[0]).lower()) in _POLICIES and _has_modifier(declared):
        help = f"write `decide {word} {source.at(written)}: TYPE`"
        raise source.error(declared, "the policy goes before the name", help)
    type = read_type(checker, declared, name)
    if policy == "sum" and type != NUMBER:
        help = "write `number`, or use `all` to list the outcomes"
        raise source.error(declared, "`sum` adds up numbers", help)
    if policy in ("min", "max") and not type.has_order:
        help = "use numbers or dates, or start the list with `ordered`"
        raise source.error(declared, f"`{policy}` needs outcomes that have an order", help)
    for value in type.values if policy == "all" else ():
        _refuse_separator(source, declared, value)
    return Name(name, type)


def _has_modifier(type: Node) -> bool:
    """Tell whether a type starts with two words, as `exact text` does."""
    return [kind_of(part) for part in parts_of(type)[:2]] == ["WORD", "WORD"]


def _condition(checker: Checker, head: list[Node], heading: Decision | None) -> Expression | None:
    if kind_of(head[-1]) == "THEN":
        return checker.condition(head[-2])
    if kind_of(head[-1]) == "ELSE":
        return None
    if heading and heading.policy not in WITH_ALWAYS:
        help = "write `if true then …`" if heading.policy == "all" else "write `else`, last"
        raise checker.source.error(head[-1], "`always` is for `sum`, `min` and `max`", help)
    return TRUE


def _outcomes(checker: Checker, node: Node, heading: Decision) -> tuple[Expression, ...]:
    source, nodes, outputs = checker.source, parts_of(node)[::2], heading.outputs
    if len(nodes) != len(outputs):
        raise _miscounted(source, node, heading)

    def read(at: int) -> Expression:
        outcome = checker.outcome(nodes[at], outputs[at].type)
        if heading.policy == "all" and isinstance(outcome, Constant):
            _refuse_separator(source, nodes[at], str(outcome.value))
        elif heading.policy == "all" and not outcome.type.is_textual:
            help = "`all` gives text; write the value itself, or use `sum`, `min` or `max`"
            raise source.error(nodes[at], "only text can be calculated here", help)
        return outcome

    return read_each(range(len(nodes)), read)


def _miscounted(source: Source, node: Node, heading: Decision) -> Exception:
    parts, names = parts_of(node), [output.name for output in heading.outputs]
    message = f"expected {counted(len(names), 'outcome')}, found {len(parts[::2])}"
    if names[1:]:
        help = f"give {names_of(names)}, in that order, with commas between"
        return source.error(node, message, help)
    before, after = source.at(parts[0]), source.text[span_of(parts[1]).start : span_of(node).end]
    if before[-1].isdigit() and after[1].isdigit():
        return report_unexpected(source, span_of(parts[1]), before, after, ())
    help = f"declare each output: `decide {names[0]}: … and NAME: TYPE`"
    return source.error(node, message, help)


def _refuse_separator(source: Source, node: Node, text: str) -> None:
    if SEPARATOR in text:
        message = f"{quote(text)} holds `{SEPARATOR}`, which `all` puts between outcomes"
        raise source.error(node, message, "use a comma")


def _evidence(checker: Checker, node: Node, heading: Decision) -> Evidence | Firings:
    first, word, *rest = parts_of(node)[1:-1]
    counts_cases = not rest and str(word).lower() in ("case", "cases")
    if counts_cases and (heading.collects or heading.type == NUMBER):
        return Firings(checker.number(first))
    if heading.collects:
        message = f"a rule of `{heading.policy}` is not right or wrong by itself"
        raise checker.source.error(node, message, "its evidence is written `[44 cases]`")
    expect_word(checker, word, "of" if rest else "", word, "evidence is written `[41 of 44]`")
    evidence = Evidence(checker.number(first), checker.number(rest[0]))
    if evidence.right > evidence.total:
        help = "`[41 of 44]` says that 41 of the 44 cases decided here had this outcome"
        raise checker.source.error(node, "more cases are right than were decided", help)
    return evidence
