"""Parses tokens a statement at a time, so that one error does not hide the next."""

from collections.abc import Iterator
from functools import cache

from lark import Token, Tree
from lark.exceptions import UnexpectedToken

from rulegen.language.source import LINE_BREAK, ErrorReported, Node, Source, parts_of, span_of
from rulegen.language.syntax.hints import report_unexpected
from rulegen.language.syntax.lalr import END, LalrParser
from rulegen.language.syntax.lexer import OPENERS, grammar
from rulegen.support.spans import Span

_CONTEXT = 300  # The hints see this many characters on each side of an error.


def statements(source: Source, tokens: list[Token]) -> Iterator[Node]:
    """Yield each statement's syntax tree, or a tree named `broken` if it does not parse."""
    for run in _split_statements(source.text, tokens):
        try:
            yield from parts_of(syntax_tree(source, run, "start"))
        except ErrorReported:
            yield Tree("broken", list(run))


def syntax_tree(source: Source, tokens: list[Token], start: str) -> Node:
    try:
        return _parser(start).parse(tokens)
    except UnexpectedToken as error:
        raise _report(source, tokens, error.token, error.expected) from None


@cache
def _parser(start: str) -> LalrParser:
    return LalrParser(grammar(), start)


def _split_statements(text: str, tokens: list[Token]) -> Iterator[list[Token]]:
    """Split the tokens before each line that opens a statement."""
    run: list[Token] = []
    for token in tokens:
        if run and token.type in OPENERS:
            is_labelled = (
                token.type in ("IF", "ALWAYS") and len(run) > 1 and run[-2].type == "LABEL"
            )
            gap = text[run[-1].end_pos : token.start_pos]
            if LINE_BREAK.search(gap) and not is_labelled:
                yield run
                run = []
        run.append(token)
    if run:
        yield run


def _report(source: Source, tokens: list[Token], found: Token, expected: set[str]) -> ErrorReported:
    first, last = span_of(tokens[0]).start, span_of(tokens[-1]).end
    start, end = (last, last) if found.type == END else span_of(found)
    if found.type == "TEST":
        end = start + len("test")
    before = source.text[max(first, start - _CONTEXT) : start]
    after = source.text[start : min(last, start + _CONTEXT)]
    return report_unexpected(source, Span(start, end), before, after, expected)
