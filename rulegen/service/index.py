"""Parses a text that may be half typed, and looks up what stands at a place in it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from lark import Token

from rulegen.language.parser import ParsedFile, parse_tolerantly
from rulegen.language.references import Reference, Symbol
from rulegen.language.rewrite import edited
from rulegen.language.semantics.decisions import opener
from rulegen.language.source import LINE_BREAK, Source, span_of
from rulegen.model.book import RuleBook
from rulegen.support.spans import Edit, Span

_NOT_A_BREAK = re.compile(r"[^\r\n]")


class Index:
    """Holds the errors of a text, and the book and the references of all that is understood."""

    def __init__(self, text: str, name: str) -> None:
        self.source = Source(text, name, is_for_editor=True)
        self.text = self.source.text
        self._parsed = parse_tolerantly(self.source)

    @property
    def book(self) -> RuleBook:
        return self._recovered[1].book

    @property
    def tokens(self) -> list[Token]:
        return self._parsed.tokens

    @cached_property
    def references(self) -> list[Reference]:
        """List every reference, in the order of the text."""
        found = {r.span: r for r in (*self.source.references, *self._recovered[0].references)}
        return [found[span] for span in sorted(found)]

    @cached_property
    def declarations(self) -> dict[Symbol, Reference]:
        return {r.symbol: r for r in reversed(self.references) if r.is_declaration}

    def reference_at(self, offset: int) -> Reference | None:
        at = bisect_right(self.references, offset, key=lambda reference: reference.span.start)
        return (
            self.references[at - 1] if at and offset <= self.references[at - 1].span.end else None
        )

    def references_to(self, symbol: Symbol) -> list[Reference]:
        return [reference for reference in self.references if reference.symbol == symbol]

    def line_at(self, offset: int) -> Span:
        """Give the line that holds an offset, without its line break."""
        start = self.text.rfind("\n", 0, offset) + 1
        end = LINE_BREAK.search(self.text, offset)
        start = max(start, self.text.rfind("\r", start, offset) + 1)
        return Span(start, end.start() if end else len(self.text))

    @cached_property
    def _recovered(self) -> tuple[Source, ParsedFile]:
        """Parse again without the lines that harm others, if there are any."""
        blanks = [Edit(s, _NOT_A_BREAK.sub(" ", self.source.at(s))) for s in self._harmful_lines()]
        if not blanks:
            return self.source, self._parsed
        source = Source(edited(self.text, blanks), self.source.name, is_for_editor=True)
        return source, parse_tolerantly(source)

    def _harmful_lines(self) -> Iterator[Span]:
        """Yield the lines with errors that take more than themselves out of the book.

        Line breaks mean nothing in the language, so a half-typed word spoils the statement above
        it, and a lone backtick all that follows. A broken declaration hides the tests.
        """
        nodes, done = self._parsed.nodes, 0
        for start in (error.span.start for error in self.source.errors if error.span and nodes):
            node = nodes[max(bisect_right(nodes, start, key=lambda n: span_of(n).start) - 1, 0)]
            statement, line = span_of(node), self.line_at(start)
            if statement.start < done:
                continue
            done = statement.end
            for name in re.finditer("`[^`]*`?", self.source.at(statement)):
                if LINE_BREAK.search(name[0]):
                    yield self.line_at(statement.start + name.start())
                    return  # the later errors come from reading names and the rest inside out
            if line.start > statement.start:
                yield Span(line.start, statement.end)
            elif opener(node) in ("INPUT", "LET"):
                yield statement
