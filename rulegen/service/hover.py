"""Describes the name, value, function or rule at a place, with its type and its evidence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulegen.language.printer import print_rule, print_statement, print_type
from rulegen.language.references import Symbol, name_symbol
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Constant, names_in
from rulegen.model.fingerprint import is_stale
from rulegen.model.functions import PUBLIC_FUNCTIONS
from rulegen.model.statements import Decision, Definition, Evidence, Input, Rule, Written
from rulegen.service.index import Index
from rulegen.support.formatting import amount, counted, percent
from rulegen.support.spans import Span


class Hover(NamedTuple):
    """Holds `code` in the rule language, and `notes` in plain sentences, about a span."""

    span: Span
    code: str
    notes: tuple[str, ...]


def hover(index: Index, offset: int) -> Hover | None:
    book, reference = index.book, index.reference_at(offset)
    if not reference or reference.symbol.kind == "label":
        return _rule_at(index, offset)
    span, symbol = reference.span, reference.symbol
    if symbol.kind == "function":
        return Hover(span, "", (f"{PUBLIC_FUNCTIONS[symbol.key].meaning}.",))
    definition = book.definition(symbol.owner or symbol.key)
    if definition is None:
        return None
    notes = (_about_name if symbol.kind == "name" else _about_value)(book, definition, symbol)
    notes = (*notes, *_source_of_evidence(index, definition))
    return Hover(span, _commented(definition, print_statement(definition, book)), notes)


def _rule_at(index: Index, offset: int) -> Hover | None:
    for decision in index.book.decisions:
        for id, rule in zip(decision.rule_ids, decision.rules, strict=True):
            if rule.span and rule.span.touches(offset):
                code = _commented(rule, print_rule(rule, index.book))
                note = f"Rule {id} of `{decision.name}`{_evidence([rule])}."
                return Hover(rule.span, code, (note, *_source_of_evidence(index, decision)))
    return None


def _about_name(book: RuleBook, definition: Definition, symbol: Symbol) -> Sequence[str]:
    type = book.type_of(symbol.key)
    notes = [f"Type: {print_type(type)}."] if type and not isinstance(definition, Input) else []
    if isinstance(definition, Decision):
        rules = definition.rules
        notes.append(f"It has {counted(len(rules), 'rule')}{_evidence(rules)}.")
    for decision in book.decisions:
        if readers := [rule for rule in decision.rules if _reads(rule, symbol)]:
            count = counted(len(readers), "rule")
            notes.append(f"Used in {count} of `{decision.name}`{_evidence(readers)}.")
    return notes


def _about_value(book: RuleBook, definition: Definition, symbol: Symbol) -> Sequence[str]:
    output = book.output(symbol.owner)
    if output is None:
        return [f"`{symbol.key}` is one of the listed values."]
    rules = [rule for rule in output.rules if rule.outcome == Constant(symbol.key, output.type)]
    return [f"`{symbol.key}` is the outcome of {counted(len(rules), 'rule')}{_evidence(rules)}."]


def _reads(rule: Rule, symbol: Symbol) -> bool:
    names = names_in(*filter(None, (rule.condition, *rule.outcomes)))
    return any(name_symbol(name.name) == symbol for name in names)


def _evidence(rules: Sequence[Rule]) -> str:
    """Word the sum of the rules' evidence as the end of a sentence, if they all have some."""
    counts = [rule.evidence for rule in rules if rule.evidence]
    if not counts or len(counts) < len(rules):
        return ""
    total = sum(count.total for count in counts)
    if not all(isinstance(count, Evidence) for count in counts):
        # A case may be counted by several rules of a `sum`, so their counts do not add up.
        return "" if counts[1:] else f": {counted(total, 'case')}"
    right = sum(count.right for count in counts if isinstance(count, Evidence))
    share = f" ({percent(right / total)})" if total else ""
    return f": right in {amount(right)} of {counted(total, 'case')}{share}"


def _source_of_evidence(index: Index, definition: Definition) -> Iterator[str]:
    if isinstance(definition, Decision) and definition.measured:
        yield f"Measured on `{definition.measured.source}`."
        if not index.source.errors and is_stale(index.book, definition):
            yield "The evidence is stale: the decision has changed since then."


def _commented(written: Written, text: str) -> str:
    """Put a statement's own comments around its printed text."""
    above, _, beside = written.comments
    return "\n".join([*filter(None, above), f"{text}  {beside}" if beside else text])
