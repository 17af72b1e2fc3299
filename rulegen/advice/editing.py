"""Writes a new condition or a new rule into a file's text, and changes as little as it can."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from rulegen.language.parser import parse
from rulegen.language.printer import print_any_test, print_expression, print_input, print_rule
from rulegen.language.rewrite import edited, line_after, with_evidence_of
from rulegen.language.source import LINE_BREAK, kind_of, span_of
from rulegen.learning.writing.rules import next_number
from rulegen.model.book import RuleBook
from rulegen.model.edit import insert
from rulegen.model.expressions import Compare, Constant, Expression, Logic, names_in, terms, walk
from rulegen.model.statements import Decision, Input, Rule, Written
from rulegen.refitting.numbers import Place, RuleText
from rulegen.support.spans import Edit, Span

_INDENT = "  "


class EditedText(NamedTuple):
    """Holds a file after an edit, a few words that say what is `added`, and the rule's position."""

    rules: RuleText
    added: str
    at: int


def with_condition(
    rules: RuleText, decision: Decision, at: int, condition: Expression, declaring: RuleBook
) -> EditedText:
    """Add a condition to a rule, or tighten the bound that it would make redundant.

    `declaring` is a book that declares all that the condition tests.
    """
    inputs = list(_inputs_to_write(rules.book, condition, declaring))
    words = print_expression(condition, insert(rules.book, *inputs))
    if span := _looser_bound(rules, decision, at, condition):
        edits, added = [Edit(span, words)], f"{words} in place of {rules.text[slice(*span)]}"
    else:
        is_either = isinstance(condition, Logic) and condition.operator == "or"
        added = f"and ({words})" if is_either else f"and {words}"
        written = rules.condition_node(decision.rules[at])
        start, end = span_of(written)
        edits = [Edit(Span(end, end), f" {added}")]
        if kind_of(written) == "expression":  # the grammar's name for a run of `or`
            edits[:0] = [Edit(Span(start, start), "("), Edit(Span(end, end), ")")]
    return EditedText(_applied(rules, decision, edits, inputs), added, at)


def with_rule(
    rules: RuleText,
    decision: Decision,
    condition: Expression,
    outcomes: Sequence[Expression],
    default: Sequence[Expression] | None,
    declaring: RuleBook,
) -> EditedText:
    """Add a rule with the next free label before `else`, and any `default` as the `else`."""
    label = f"r{next_number(decision.rules, 1)}"
    new = [Rule(condition, outcomes[0], label, more_outcomes=tuple(outcomes[1:]))]
    if default:
        new.append(Rule(None, default[0], more_outcomes=tuple(default[1:])))
    inputs = list(_inputs_to_write(rules.book, condition, declaring))
    lines = [print_rule(rule, insert(rules.book, *inputs)) for rule in new]
    earlier = [rule for rule in decision.rules if rule.condition]
    last, indent = (earlier[-1], "") if earlier else (decision, _INDENT)
    edits = [line_after(rules.text, _span(last), indent + line) for line in lines]
    return EditedText(_applied(rules, decision, edits, inputs), "\n".join(lines), len(earlier))


def _looser_bound(rules: RuleText, decision: Decision, at: int, new: Expression) -> Span | None:
    """Find the rule's own comparison of the same subject with a number, on the same side."""
    if not isinstance(new, Compare) or new.operator in ("=", "!="):
        return None
    rule = decision.rules[at]
    own = [term for term in terms(rule.condition or new) if isinstance(term, Compare)]
    for each in rules.every_threshold:
        is_alike = each.subject == new.left and each.is_upper_bound == (new.operator[0] == "<")
        is_in_rule = each.place == Place(decision.name, at) and each.span > _span(rule)
        if is_alike and is_in_rule and each.test in own:
            return Span(min(each.span + each.subject_span), max(each.span + each.subject_span))
    return None


def _applied(
    rules: RuleText, decision: Decision, edits: list[Edit], inputs: list[Input]
) -> RuleText:
    """Make the edits, declare the inputs, and keep the tests' meaning."""
    book = rules.book
    edits = [*edits, *(_declaration(rules, decision, input) for input in inputs)]
    wider = insert(book, *inputs)
    for test in book.tests if inputs else ():
        # A test that gives its inputs by position has to name them once there are more.
        if (words := print_any_test(test, wider)) != print_any_test(test, book):
            start, end = _span(test)
            end = start + len(rules.text[start:end].rstrip())
            edits.append(Edit(Span(start, end), f"test {words}"))
    text = edited(rules.text, edits)
    if book.version:  # A new input may need a later version of the format.
        text = with_evidence_of(parse(text), text)
    return RuleText(parse(text, book.source), text)


def _inputs_to_write(book: RuleBook, condition: Expression, declaring: RuleBook) -> Iterator[Input]:
    """Yield the inputs that are not declared, or that do not list a value which is now tested."""
    constants = [part for part in walk(condition) if isinstance(part, Constant)]
    for name in names_in(condition):
        old, new = book.definition(name.name), declaring.definition(name.name)
        if old is None:
            yield cast(Input, new)
        elif isinstance(old, Input) and old.type.values:
            tested = {each.value for each in constants if each.type == name.type}
            more = [v for v in name.type.values if v in tested and not old.type.find(v)]
            if more:
                yield replace(old, type=replace(old.type, values=(*old.type.values, *more)))


def _declaration(rules: RuleText, decision: Decision, input: Input) -> Edit:
    """Write an input in its old place, or after the last one that comes before the decision."""
    line = print_input(input)
    if old := rules.book.definition(input.name):
        return Edit(_span(old), line)
    if earlier := [each for each in rules.book.inputs if _span(each) < _span(decision)]:
        return line_after(rules.text, _span(earlier[-1]), line)
    start, line_break = _span(rules.book.statements[0]).start, LINE_BREAK.search(rules.text)
    return Edit(Span(start, start), line + (line_break[0] if line_break else "\n"))


def _span(written: Written) -> Span:
    return cast(Span, written.span)
