"""Turns a rule file's text into a checked rule book, and finds all that is wrong with it."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lark import Token

from rulegen.language.literals import UNSTORABLE
from rulegen.language.measured import read_measured
from rulegen.language.properties import read_any_test
from rulegen.language.references import name_symbol
from rulegen.language.semantics import declarations
from rulegen.language.semantics.checker import Checker
from rulegen.language.semantics.columns import refer_in_measured
from rulegen.language.semantics.decisions import (
    check_order,
    opener,
    output_nodes,
    read_heading,
    read_rule,
)
from rulegen.language.semantics.scope import Scope
from rulegen.language.source import ErrorReported, Node, Source, kind_of, parts_of, span_of
from rulegen.language.spelling import read_name, spell_name
from rulegen.language.syntax.comments import CommentMap
from rulegen.language.syntax.lexer import NAMES, tokenize
from rulegen.language.syntax.trees import statements, syntax_tree
from rulegen.model.book import FORMAT_VERSION, UNSAVED, RuleBook, RuleFile
from rulegen.model.expressions import Expression, Name
from rulegen.model.statements import (
    Decision,
    Definition,
    Fitted,
    Grade,
    Let,
    Measured,
    Pca,
    Statement,
    Test,
    Version,
    defines,
)
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN, Type
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike, read_text
from rulegen.support.garbage import gc_paused
from rulegen.support.limits import MAX_RULE_FILE_CHARACTERS
from rulegen.support.notes import note
from rulegen.support.spans import Span

_DECLARING = ("INPUT", "LET", "GRADE")
_IN_DECISION = ("LABEL", "IF", "ALWAYS", "ELSE", "MEASURED")


class ParsedFile(NamedTuple):
    """Holds the book of all that could be understood, and the tokens and statements of the text."""

    book: RuleBook
    tokens: list[Token]
    nodes: list[Node]


@gc_paused()
def parse(text: str, source: str = UNSAVED) -> RuleBook:
    reading = Source(text, source)
    with reading.reporting():
        return parse_tolerantly(reading).book


@gc_paused()
def parse_tolerantly(source: Source) -> ParsedFile:
    """Read a rule file, leaving out what has errors. Those are recorded in `source`."""
    try:
        if len(source.text) > MAX_RULE_FILE_CHARACTERS:
            message = f"the rule file has over {MAX_RULE_FILE_CHARACTERS:,} characters"
            raise source.refuse(message, "is it a table, given in the rule file's place?")
        reader = _Reader(source, tokens := _tokens(source))
    except ErrorReported:
        return ParsedFile(RuleBook(source=source.name), [], [])
    book = replace(reader.book(), source=source.name, doubts=tuple(source.doubts))
    return ParsedFile(book, tokens, reader.nodes)


def load(text: str, source: str) -> RuleBook:
    """Parse a user's file, and tell them of anything doubtful in it."""
    return with_doubts_noted(parse(text, source))


def with_doubts_noted(book: RuleBook) -> RuleBook:
    """Tell the user of anything doubtful in a book, and give it back."""
    for message, help, place, *_ in book.doubts:
        note("doubtful number", f"{place}: {message}; {help}", place=place)
    return book


def book_of(rules: RuleFile | PathLike) -> RuleBook:
    """Take the book from rules that are loaded, or else read it from a file."""
    if isinstance(rules, str | os.PathLike):
        return load(read_text(rules), str(rules))
    if not isinstance(rules, RuleFile):
        help = "give `Rules` or a path; the result of `pca` or `grade` has its file as `.rules`"
        raise RulegenError(f"a `{type(rules).__name__}` is not a rule file", help)
    return rules.book


def parse_expression(
    text: str,
    names: Iterable[Name],
    source: str,
    type: Type | None = None,
    flags: Collection[str] = (),
) -> Expression:
    """Parse an expression that is given as an option, and require it to have any `type`.

    `flags` names the columns in which a loader may have turned `Yes` into true or 1.
    """
    reading = Source(text, source)
    with reading.reporting():
        tokens = _tokens(reading)
        if not tokens:
            noun = "condition" if type == BOOLEAN else "expression"
            raise RulegenError(f"the {noun} is empty", place=source)
        tree = syntax_tree(reading, tokens, "expression")
        checker = Checker(reading, Scope(reading, names, flags))
        expression = checker.expect(tree, type) if type else checker.expression(tree)
    if reading.doubts:  # an option is not saved, so nothing is lost by refusing it
        raise RulegenError.of(reading.doubts)
    return expression


def parse_test(text: str, book: RuleBook) -> Test:
    """Read one `test` line about a book."""
    reading = Source(text, "test")
    with reading.reporting():
        checker = Checker(reading, Scope(reading, book.attributes))
        return read_any_test(checker, Span(0, len(text)), book)


def _tokens(source: Source) -> list[Token]:
    if found := UNSTORABLE.search(source.text):
        raise source.error(Span(*found.span()), "this is not plain text", "save the file as UTF-8")
    return tokenize(source.text)


class _Reader:
    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self._source = source
        self._version = self._read_version(tokens[:2])
        self.nodes = list(statements(source, tokens))
        self._comments = CommentMap(source.text, tokens, [span_of(node) for node in self.nodes])
        self._scope = Scope(source)
        self._scope.declared_anywhere = {
            name_key(read_name(n)) for s in self.nodes for n in _declared_by(s)
        }
        self._checker = Checker(source, self._scope)
        self._has_constraints = False  # in the inputs so far

    def book(self) -> RuleBook:
        groups = self._groups()
        read: dict[Span, Statement] = {}
        is_whole = True
        for head, body in groups:
            try:
                if kind_of(head) not in ("test", "version"):
                    read[span_of(head)] = definition = self._definition(head, body)
                    for name in defines(definition):
                        self._scope.add(name)
            except ErrorReported:
                is_whole = is_whole and not _declared_by(head)
                for declared in _declared_by(head):
                    self._scope.poison(meant := read_name(declared))
                    if declared.type in NAMES:
                        self._source.refer(declared, name_symbol(meant), spell_name, True)
        # Tests go last: one may precede what it tests, and means nothing if that is broken.
        definitions = RuleBook(tuple(read.values()))
        for span in (span_of(head) for head, _ in groups if kind_of(head) == "test" and is_whole):
            with suppress(ErrorReported):
                read[span] = read_any_test(self._checker, span, definitions)
        if self._source.is_for_editor:
            self._refer_in_measured(definitions)
        placed = [replace(read[at], span=at, comments=self._comments[at]) for at in sorted(read)]
        version = self._version
        if version and version.span and kind_of(self.nodes[0]) == "version":
            version = replace(version, comments=self._comments[version.span])
        return RuleBook(tuple(placed), version, self._comments.header, self._comments.footer)

    def _refer_in_measured(self, book: RuleBook) -> None:
        """Record references in `measured` lines. They go last, as they may use any name."""
        lines = {span_of(node): node for node in self.nodes if kind_of(node) == "measured"}
        for fitted in book.statements:
            if isinstance(fitted, Fitted) and fitted.measured and fitted.measured.span:
                line, outcomes = lines[fitted.measured.span], defines(fitted)[0].type
                with suppress(ErrorReported):
                    refer_in_measured(self._checker, line, book.attributes, outcomes)

    def _read_version(self, tokens: list[Token]) -> Version | None:
        """Read the version first, since a later one's other lines would give false errors."""
        if [token.type for token in tokens] != ["VERSION", "NUMBER"]:
            return None
        if tokens[1] not in map(str, range(1, FORMAT_VERSION + 1)):
            message = f"this file is version {tokens[1]}; this rulegen reads up to {FORMAT_VERSION}"
            raise self._source.error(tokens[1], message, "upgrade rulegen")
        return Version(int(tokens[1]), span=Span(span_of(tokens[0]).start, span_of(tokens[1]).end))

    def _groups(self) -> list[tuple[Node, list[Node]]]:
        """Pair each statement with the rules that follow it, if it opens a decision."""
        groups: list[tuple[Node, list[Node]]] = []
        body: list[Node] | None = None
        for node in self.nodes:
            if opener(node) not in _IN_DECISION:
                groups.append((node, []))
                if opener(node) != "TEST":
                    body = groups[-1][1] if kind_of(node) in ("decide", "broken") else None
            elif body is not None:
                body.append(node)
            elif kind_of(node) == "measured" and groups and _is_open_block(*groups[-1]):
                groups[-1][1].append(node)
            else:
                help = "rules come right after a line such as `decide risk: low, high`"
                self._source.error(parts_of(node)[0], "this is outside any decision", help)
                body = []
        return groups

    def _definition(self, node: Node, body: list[Node]) -> Definition:
        parts, checker = parts_of(node), self._checker
        if kind_of(node) == "pca":
            return self._block(declarations.read_pca(checker, node), body)
        if kind_of(node) in ("decide", "broken"):
            return self._decision(node, body)
        name = self._scope.reserve(read_name(str(parts[1])), parts[1])
        if kind_of(node) == "grade":
            return self._block(declarations.read_grade(checker, node, name), body)
        if kind_of(node) == "input":
            input = declarations.read_input(checker, node, name)
            self._has_constraints |= input.is_constrained
            return input
        return Let(name, checker.expression(parts[3]))

    def _decision(self, head: Node, body: list[Node]) -> Decision:
        """Read a decision. Its rules are checked even if its first line is broken."""
        heading = None
        with suppress(ErrorReported):
            heading = read_heading(self._checker, head) if kind_of(head) == "decide" else None
        check_order(self._source, body, self._has_constraints)
        rules, measured = [], None
        for node in body:
            span = span_of(node)
            with suppress(ErrorReported):
                if kind_of(node) == "measured":
                    measured = self._measured(node)
                elif kind_of(node) != "broken":
                    rules.append(read_rule(self._checker, node, heading, self._comments[span]))
        if heading is None:
            raise ErrorReported
        return replace(heading, rules=tuple(rules), measured=measured)

    def _block(self, block: Pca | Grade, body: list[Node]) -> Pca | Grade:
        return replace(block, measured=self._measured(body[0])) if body else block

    def _measured(self, node: Node) -> Measured:
        span = span_of(node)
        return replace(read_measured(self._checker, node), span=span, comments=self._comments[span])


def _is_open_block(head: Node, body: list[Node]) -> bool:
    """Tell whether a statement is a `pca` or `grade` that has no `measured` line yet."""
    return kind_of(head) in ("pca", "grade") and not body


def _declared_by(node: Node) -> list[Token]:
    """List the names that a statement declares, or was meant to if it is broken."""
    parts = parts_of(node)
    if kind_of(node) == "decide":
        named = [parts_of(output)[0] for output in output_nodes(node)]
    elif opener(node) == "DECIDE":
        named = [part for part, following in pairwise(parts) if kind_of(following) == "COLON"]
        named = named or parts[1:2]
    elif opener(node) in _DECLARING or (kind_of(node) == "broken" and opener(node) == "WORD"):
        named = parts[1:2]
    elif kind_of(node) == "pca":
        named = [parts_of(part)[0] for part in parts if kind_of(part) == "row"]
    elif opener(node) == "PCA":
        named = [part for part, following in pairwise(parts) if kind_of(following) == "COLON"]
    else:
        named = []
    return [part for part in named if isinstance(part, Token)]
