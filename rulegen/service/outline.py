"""Lists what a rule file declares, with the rules under their decisions."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rulegen.language.printer import print_declaration, print_type
from rulegen.language.references import Symbol, label_symbol, name_symbol
from rulegen.model.statements import Decision, Fitted, Input, Statement, defines
from rulegen.service.index import Index
from rulegen.support.spans import Span


class OutlineItem(NamedTuple):
    """Describes an attribute or a rule. `span` is all of it, and holds `name_span`."""

    name: str
    kind: Literal["input", "derived", "decision", "rule"]
    detail: str
    span: Span
    name_span: Span
    children: tuple["OutlineItem", ...] = ()


def outline(index: Index) -> list[OutlineItem]:
    return [item for statement in index.book.statements for item in _items(index, statement)]


def _items(index: Index, statement: Statement) -> Iterator[OutlineItem]:
    span, names = _extent(statement), [name for name in defines(statement) if not name.member]
    places = [_place(index, name_symbol(name.name), span) for name in names]
    if isinstance(statement, Input):
        yield OutlineItem(statement.name, "input", print_declaration(statement), span, places[0])
    elif isinstance(statement, Decision):
        title, rules = ", ".join(map(str, names)), tuple(_rules(index, statement))
        yield OutlineItem(title, "decision", print_type(statement.type), span, places[0], rules)
    else:
        for name, place in zip(names, places, strict=True):
            own = place if names[1:] else span  # components share one statement
            yield OutlineItem(name.name, "derived", print_type(name.type), own, place)


def _rules(index: Index, decision: Decision) -> Iterator[OutlineItem]:
    for id, rule in zip(decision.rule_ids, decision.rules, strict=True):
        span = rule.span or Span(0, 0)
        place = _place(index, label_symbol(id, decision.name), span)
        detail = index.text[place.end if rule.label else span.start : span.end]
        yield OutlineItem(id, "rule", " ".join(detail.split()).lstrip(": "), span, place)


def _place(index: Index, symbol: Symbol, within: Span) -> Span:
    """Find a symbol's declaration in a statement, or else give the statement's start."""
    found = index.declarations.get(symbol)
    return (
        found.span
        if found and within.touches(found.span.start)
        else within._replace(end=within.start)
    )


def _extent(statement: Statement) -> Span:
    """Give the span of a statement together with its rules and its `measured` line."""
    rules = statement.rules if isinstance(statement, Decision) else ()
    measured = statement.measured if isinstance(statement, Fitted) else None
    spans = [part.span for part in (statement, *rules[-1:], measured) if part and part.span]
    return Span(spans[0].start, max(span.end for span in spans))
