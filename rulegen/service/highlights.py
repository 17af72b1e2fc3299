"""Says what each piece of a text is, so that an editor can colour it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lark import Token

from rulegen.language.references import name_symbol
from rulegen.language.source import span_of
from rulegen.language.spelling import CONTEXTUAL, RESERVED, TYPE_MODIFIERS, TYPE_NAMES, read_name
from rulegen.language.syntax.lexer import NAMES, OPENERS, tokenize
from rulegen.model.functions import PUBLIC_FUNCTIONS
from rulegen.service.index import Index
from rulegen.support.spans import Span

Kind = Literal[
    "keyword",
    "type",
    "name",
    "value",
    "number",
    "string",
    "function",
    "label",
    "comment",
    "evidence",
    "operator",
]

_BY_TOKEN: dict[str, Kind] = {
    **dict.fromkeys((*map(str.upper, RESERVED), "VERSION", "ALWAYS"), "keyword"),
    **dict.fromkeys(("TRUE", "FALSE"), "value"),
    **dict.fromkeys(("NUMBER", "DATE"), "number"),
    **dict.fromkeys(
        ("EQUAL", "COMPARATOR", "FOREIGN", "PLUS", "MINUS", "STAR", "SLASH"), "operator"
    ),
    "REQUIRED": "type",
    "STRING": "string",
    "LABEL": "label",
}
_TYPE_WORDS = (*TYPE_NAMES, *TYPE_MODIFIERS, "time")
_COMMENT = re.compile(r"#[^\r\n]*")


class Highlight(NamedTuple):
    """Gives the kind of one piece of the text."""

    span: Span
    kind: Kind


def highlights(index: Index) -> list[Highlight]:
    """List the pieces in order. None overlaps another, and punctuation is left out."""
    found = [Highlight(r.span, r.symbol.kind) for r in index.references]
    found += _by_token(index, {r.span.start for r in index.references})
    kept: list[Highlight] = []
    for each in sorted(found, key=lambda highlight: highlight.span.start):
        if not kept or kept[-1].span.end <= each.span.start:
            kept.append(each)
    return kept


def _by_token(index: Index, resolved: set[int]) -> Iterator[Highlight]:
    """Highlight the comments, and each token that does not start at a `resolved` offset."""
    text, done, opener, in_brackets = index.text, 0, "", False
    for token in index.tokens:
        span, type = span_of(token), token.type
        if span.start - done > 1:
            yield from _comments(text, done, span.start)
        done = span.end
        if type in OPENERS:
            opener, in_brackets = type, False
        in_brackets |= type == "LSQB"
        if type == "TEST":
            yield from _in_test(index, span)
        elif in_brackets or opener == "MEASURED":
            yield Highlight(span, "evidence")
        elif span.start not in resolved and (kind := _kind(index, token, span, opener)):
            yield Highlight(span, kind)
        in_brackets &= type != "RSQB"
    yield from _comments(text, done, len(text) if index.tokens or not index.source.errors else 0)


def _comments(text: str, start: int, end: int) -> Iterator[Highlight]:
    return (Highlight(Span(*m.span()), "comment") for m in _COMMENT.finditer(text, start, end))


def _in_test(index: Index, line: Span) -> Iterator[Highlight]:
    """Highlight a `test` line, which is one token."""
    start = line.start + len("test")
    yield Highlight(Span(line.start, start), "keyword")
    for token in tokenize(index.text[start : line.end].replace("→", "=")):
        span = span_of(token).shifted(start)
        if kind := _kind(index, token, span, "TEST"):
            yield Highlight(span, kind)


def _kind(index: Index, token: Token, span: Span, opener: str) -> Kind | None:
    """Give the kind of a token that is no reference. In a broken line, a word is guessed at."""
    if token.type not in NAMES:
        return _BY_TOKEN.get(token.type)
    word = token.lower()
    if word in PUBLIC_FUNCTIONS and index.text.startswith("(", span.end):
        return "function"
    if word in _TYPE_WORDS and opener in ("INPUT", "DECIDE"):
        return "type"
    if word in CONTEXTUAL.get(opener.lower(), ()):
        return "keyword"
    if token.type == "BACKTICKED" or name_symbol(read_name(token)) in index.declarations:
        return "name"
    if index.book.lists_value(token):
        return "value"
    return "string" if opener == "TEST" else "name"
