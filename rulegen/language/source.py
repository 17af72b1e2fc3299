"""Holds the text that is being parsed, and collects the problems found in it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

from lark import Token, Tree

from rulegen.language.references import Reference, Symbol
from rulegen.model.statements import Written
from rulegen.support.errors import Excerpt, Problem, RulegenError
from rulegen.support.limits import MAX_PROBLEMS
from rulegen.support.spans import Edit, Span

Node = Tree[Token] | Token
# What may mend a problem: new text for the place itself, an edit elsewhere, or nothing.
Fix = str | Edit | None
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

LINE_BREAK = re.compile(r"\r\n|\r|\n")
BYTE_ORDER_MARK = "\ufeff"


class ErrorReported(Exception):
    """Abandons the construct that is being read, after its problem has been recorded."""


class Source:
    """Holds a text, and collects what is found in it.

    For an editor it also records references, and reading goes on past any number of errors.
    """

    def __init__(self, text: str, name: str, is_for_editor: bool = False) -> None:
        # A byte-order mark counts as a space, so that offsets still fit the text as it was given.
        self.text = text.replace(BYTE_ORDER_MARK, " ", text.startswith(BYTE_ORDER_MARK))
        self.name = name
        self.is_for_editor = is_for_editor
        self.references: list[Reference] = []
        self.doubts: list[Problem] = []
        self._errors: list[Problem] = []

    @property
    def errors(self) -> list[Problem]:
        """List the errors so far, in the order of the text."""
        return sorted(self._errors, key=lambda e: e.span.start if e.span else len(self.text))

    @property
    def is_full(self) -> bool:
        """Tell whether further errors go unreported, so that finding advice for one is wasted."""
        return len(self._errors) >= MAX_PROBLEMS

    def problem(
        self, where: Node | Span | Written, message: str, help: str | None = None, *fixes: Fix
    ) -> Problem:
        start, end = span = span_of(
            where.span or Span(0, 0) if isinstance(where, Written) else where
        )
        edits = tuple(Edit(span, f) if isinstance(f, str) else f for f in fixes if f is not None)
        line = bisect_right(self._line_starts, start)
        offset = self._line_starts[line - 1]
        text = self._lines[line - 1].rstrip("\r")
        excerpt = Excerpt(line, text, start - offset, min(end - offset, len(text)))
        return Problem(
            message, help, f"{self.name}:{line}:{start - offset + 1}", excerpt, span, edits
        )

    def doubt(self, where: Node | Span, message: str, help: str, *fixes: Fix) -> None:
        """Record something that can be read, but may not be what was meant."""
        self.doubts.append(self.problem(where, message, help, *fixes))

    def error(
        self, where: Node | Span, message: str, help: str | None = None, *fixes: Fix
    ) -> ErrorReported:
        """Record a problem. Raise the result if reading cannot go on from here."""
        if not self.is_full:
            self._errors.append(self.problem(where, message, help, *fixes))
        if len(self._errors) == MAX_PROBLEMS:
            self._errors.append(Problem("too many errors; stopping here"))
            if not self.is_for_editor:
                self.raise_problems()
        return ErrorReported()

    def refuse(self, message: str, help: str) -> ErrorReported:
        """Record a problem with the text as a whole."""
        self._errors.append(Problem(message, help, self.name))
        return ErrorReported()

    def refer(
        self,
        where: Node | Span,
        symbol: Symbol,
        spell: Callable[[str], str],
        is_declaration: bool = False,
    ) -> None:
        """Record that a place stands for a symbol."""
        if self.is_for_editor:
            self.references.append(Reference(span_of(where), symbol, spell, is_declaration))

    def raise_problems(self) -> None:
        if self._errors:
            raise RulegenError.of(self.errors) from None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Run a block, then raise one error that holds every problem recorded, if any was."""
        try:
            yield
        except ErrorReported:
            self.raise_problems()
            raise
        self.raise_problems()

    def at(self, where: Node | Span) -> str:
        start, end = where if isinstance(where, Span) else _offsets(where)
        return self.text[start:end]

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._lines[:-1]), initial=0))


def read_each(items: Iterable[_Item], read: Callable[[_Item], _Result]) -> tuple[_Result, ...]:
    """Read every item before giving up on any, so that all their problems are found."""
    results, failed = [], False
    for item in items:
        try:
            results.append(read(item))
        except ErrorReported:
            failed = True
    if failed:
        raise ErrorReported
    return tuple(results)


def span_of(where: Node | Span) -> Span:
    return where if isinstance(where, Span) else Span(*_offsets(where))


def _offsets(node: Node) -> tuple[int, int]:
    first = last = node
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.start_pos or 0, last.end_pos or 0


def kind_of(node: Node) -> str:
    """Return the grammar's name for a node: a rule in lower case, or a terminal in capitals."""
    return node.data if isinstance(node, Tree) else node.type


def parts_of(node: Node) -> list[Node]:
    return node.children if isinstance(node, Tree) else [node]
