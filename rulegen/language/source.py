"""This module holds the text that is being parsed, and collects the problems found in it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

from lark import Token, Tree

from rulegen.model.statements import Span
from rulegen.support.errors import Excerpt, Problem, RulegenError
from rulegen.support.limits import MAX_PROBLEMS

Node = Tree[Token] | Token
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

LINE_BREAK = re.compile(r"\r\n|\r|\n")
BYTE_ORDER_MARK = "\ufeff"


class ErrorReported(Exception):
    """This abandons the construct that is being read, after its problem has been recorded."""


class Source:
    def __init__(self, text: str, name: str) -> None:
        # A byte-order mark counts as a space, so that offsets still fit the text as it was given.
        self.text = text.replace(BYTE_ORDER_MARK, " ", text.startswith(BYTE_ORDER_MARK))
        self.name = name
        self.doubts: list[Problem] = []
        self._problems: list[tuple[int, Problem]] = []

    def problem(self, where: Node | Span, message: str, help: str | None = None) -> Problem:
        start, end = span_of(where)
        line = bisect_right(self._line_starts, start)
        offset = self._line_starts[line - 1]
        text = self._lines[line - 1].rstrip("\r")
        excerpt = Excerpt(line, text, start - offset, min(end - offset, len(text)))
        return Problem(message, help, f"{self.name}:{line}:{start - offset + 1}", excerpt)

    def doubt(self, where: Node | Span, message: str, help: str) -> None:
        """Record something that can be read, but may not be what was meant."""
        self.doubts.append(self.problem(where, message, help))

    def error(self, where: Node | Span, message: str, help: str | None = None) -> ErrorReported:
        """Record a problem. Raise the result if reading cannot go on from here."""
        self._problems.append((span_of(where).start, self.problem(where, message, help)))
        if len(self._problems) >= MAX_PROBLEMS:
            self._problems.append((len(self.text), Problem("too many errors; stopping here")))
            self.raise_problems()
        return ErrorReported()

    def raise_problems(self) -> None:
        if self._problems:
            in_order = sorted(self._problems, key=lambda found: found[0])
            raise RulegenError.of(problem for _, problem in in_order) from None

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
        start, end = span_of(where)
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
    if isinstance(where, Span):
        return where
    first = last = where
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return Span(first.start_pos or 0, last.end_pos or 0)


def kind_of(node: Node) -> str:
    """Return the grammar's name for a node: a rule in lower case, or a terminal in capitals."""
    return node.data if isinstance(node, Tree) else node.type


def parts_of(node: Node) -> list[Node]:
    return node.children if isinstance(node, Tree) else [node]
