"""Lists what can be typed at a place, from the tokens before it, so the line may be unfinished."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from lark import Token

from rulegen.language.cases import spell_case_name, spell_case_value
from rulegen.language.printer import print_expression, print_type
from rulegen.language.semantics.decisions import WITH_ALWAYS
from rulegen.language.source import span_of
from rulegen.language.spelling import (
    CONTEXTUAL,
    TYPE_MODIFIERS,
    TYPE_NAMES,
    in_backticks,
    quote,
    read_name,
    spell_listed,
    spell_name,
)
from rulegen.language.syntax.lexer import CLOSERS, NAMES, OPENERS, tokenize
from rulegen.model.expressions import Constant, Name
from rulegen.model.functions import PUBLIC_FUNCTIONS
from rulegen.model.statements import Decision, defines
from rulegen.model.types import BOOLEAN, NUMBER, Type
from rulegen.service.index import Index
from rulegen.support.limits import MAX_NESTING
from rulegen.support.spans import Edit, Span

Kind = Literal["name", "value", "function", "keyword"]

# A comment, quoted text or a name in backticks, either of which may be left open, or a word.
_PIECE = re.compile(r'#.*|"(?:[^"\\]|\\.)*(?P<a>")?|`(?:[^`]|``)*(?P<b>`)?|\w+')
_STARTERS = ("if", "else", "input", "let", "decide", "test", "pca", "grade")
_OPERATORS = ("and", "or", "in", "not", "is", "between")
_BEFORE_OUTCOMES = ("THEN", "ELSE", "ALWAYS")
_LISTED = Type("listed")


class Completion(NamedTuple):
    """Offers something to type. `label` is bare, and `edit` has any quotes that it needs."""

    label: str
    kind: Kind
    detail: str
    edit: Edit


def completions(index: Index, offset: int) -> list[Completion]:
    line = index.line_at(offset)
    pieces = _PIECE.finditer(index.text, *line)
    piece = next((p for p in pieces if p.start() < offset <= p.end()), None)
    if piece and piece[0].startswith("#"):
        return []
    end = piece.end() if piece and piece.lastgroup else offset
    typed = Span(piece.start() if piece else offset, end)
    found = _Completer(index, typed).completions()
    opening = index.source.at(typed)[:1]
    if opening.isdigit():  # accepting a name by accident would spoil a number
        return [each for each in found if each.kind == "value"]
    if opening in ('"', "`"):
        kind, spell = ("value", quote) if opening == '"' else ("name", in_backticks)
        fitting = (each for each in found if each.kind == kind)
        return [each._replace(edit=Edit(typed, spell(each.label))) for each in fitting]
    return list(found)


class _Completer:
    """Works out what can take the place of the word that is being `typed`."""

    def __init__(self, index: Index, typed: Span) -> None:
        self._index, self._book, self._typed = index, index.book, typed
        self._line_start = index.line_at(typed.start).start
        count = bisect_left(index.tokens, typed.start, key=lambda token: span_of(token).start)
        self._earlier = index.tokens[:count]
        starts = (at for at in reversed(range(count)) if index.tokens[at].type in OPENERS)
        self._tokens = self._earlier[next(starts, 0) :]  # those of this statement
        self._opener = self._tokens[0].type if self._tokens else ""

    def completions(self) -> Iterator[Completion]:
        tokens, opener = self._tokens, self._opener
        starts_line = not self._index.text[self._line_start : self._typed.start].strip()
        if not tokens or (starts_line and (tokens[-1].type in CLOSERS or opener == "MEASURED")):
            yield from self._at_start_of_line()
        elif opener == "TEST":
            yield from self._in_test()
        elif opener in ("INPUT", "DECIDE"):
            yield from self._in_declaration()
        elif opener in ("PCA", "GRADE"):
            yield from self._in_block()
        elif tokens[-1].type == "COLON":
            yield from self._keywords("if", *self._always())
        elif opener == "LET":
            yield from self._in_expression(tokens[3:]) if tokens[2:] else ()
        elif opener in ("IF", "ELSE", "ALWAYS"):
            yield from self._in_expression(tokens)

    def _at_start_of_line(self) -> Iterator[Completion]:
        if self._is_then_due(self._tokens):
            return self._keywords("then", "and", "or")
        settings = CONTEXTUAL[self._opener.lower()][1:] if self._opener in ("PCA", "GRADE") else ()
        return self._keywords(*settings, *self._always(), *_STARTERS)

    def _in_declaration(self) -> Iterator[Completion]:
        is_input, last = self._opener == "INPUT", self._tokens[-1]
        if last.type == "DECIDE":
            yield from self._keywords(*CONTEXTUAL["decide"])
        elif last.type == "COLON" or (last.lower() in TYPE_MODIFIERS and self._tokens[2:]):
            modifiers = TYPE_MODIFIERS if is_input else ("exact", "ordered")
            yield from self._keywords(*TYPE_NAMES, "date time", *modifiers)
        elif last.type in CLOSERS and ":" in self._tokens:
            yield from self._keywords(*["time"] * (last.lower() == "date"))
            yield from self._keywords(*("between", "missing", "required") if is_input else ["and"])

    def _in_block(self) -> Iterator[Completion]:
        tokens = self._tokens
        if len(tokens) == (1 if self._opener == "PCA" else 2):
            yield from self._keywords("of")
        elif tokens[-1].lower() in ("of", ",") and not any(t.type == "NUMBER" for t in tokens):
            yield from self._names(name for name in self._in_scope() if name.type == NUMBER)

    def _in_expression(self, tokens: list[Token]) -> Iterator[Completion]:
        kinds = ["", "", *(token.type for token in tokens[-2:])][-2:]
        if kinds[-1] == "IS" or kinds == ["IS", "NOT"]:
            yield from self._keywords("missing", *["not"] * (kinds[-1] == "IS"))
        elif kinds[-1] == "DOT" and tokens[1:]:
            yield from self._values(self._type_of(tokens[-2]), spell_listed)
        elif kinds[-1] == "IN":
            yield from self._names(name for name in self._in_scope() if name.type.items)
        elif kinds[-1] == "NOT" and kinds[0] in CLOSERS:
            yield from self._keywords("in")
        elif kinds[-1] in CLOSERS:
            yield from self._keywords(*["then"] * self._is_then_due(tokens), *_OPERATORS)
        else:
            yield from self._operands(self._expected_type(tokens))
            yield from self._keywords(*["missing"] * (kinds[-1] in _BEFORE_OUTCOMES))

    def _operands(self, type: Type | None) -> Iterator[Completion]:
        """Offer what can start an expression. Where a listed value is due, that is little else."""
        names = self._in_scope()
        yield from self._values(type, lambda v: print_expression(Constant(v, _LISTED), self._book))
        if type and type.values:
            yield from self._names(n for n in names if any(map(type.find, n.type.values)))
            return
        yield from self._names(names)
        yield from self._broken_names()
        for name, function in PUBLIC_FUNCTIONS.items():
            yield self._offer(name, "function", function.meaning)
        yield from self._keywords(*["not"] * (type is None))

    def _expected_type(self, tokens: list[Token], depth: int = 0) -> Type | None:
        """Find the type of the attribute that is being compared, or of the outcome that is due."""
        if tokens[1:] and tokens[-1].type in ("EQUAL", "COMPARATOR", "BETWEEN"):
            return self._subject_type(tokens[:-1])
        bracket, commas = _open_bracket(tokens)
        if bracket and depth < MAX_NESTING:
            before = tokens[bracket - 1].lower()
            if before == "in":
                return self._subject_type([t for t in tokens[: bracket - 1] if t.type != "NOT"])
            if before == "if" and commas:
                return self._expected_type(tokens[: bracket - 1], depth + 1)
            is_alike = commas and before in ("coalesce", "min", "max")
            return self._type_of(tokens[bracket + 1]) if is_alike else None
        decision = self._decision()
        if decision and tokens and tokens[-1].type in (*_BEFORE_OUTCOMES, "COMMA"):
            return next((output.type for output in decision.outputs[commas:]), None)
        return None

    def _subject_type(self, tokens: list[Token]) -> Type | None:
        """Give the type of the name that ends the tokens, or that opens the bracket that does."""
        if tokens and tokens[-1].type == "RPAR":
            bracket, _ = _open_bracket(tokens[:-1])
            return None if bracket is None else self._type_of(tokens[bracket + 1])
        return self._type_of(tokens[-1]) if tokens else None

    def _in_test(self) -> Iterator[Completion]:
        start = span_of(self._tokens[0]).start + len("test")
        written = self._index.text[start : self._typed.start]
        tokens = tokenize(written.replace("→", " -> "))
        arrow = next((at for at, token in enumerate(tokens) if token == "->"), None)
        side = tokens if arrow is None else tokens[arrow + 1 :]
        inputs = [Name(input.name, input.type) for input in self._book.inputs]
        results = [name for name in self._book.attributes if name not in inputs]
        outputs = [name for last in self._book.decisions[-1:] for name in defines(last)]
        if tokens and tokens[0].type == "IF":
            yield from self._values(outputs[0].type if outputs and not side else None)
            yield from self._in_expression(side[1:] if arrow is None else side)
        elif [token.lower() for token in tokens[-2:]] in (["rises", "with"], ["falls", "with"]):
            yield from self._names(inputs)
        elif tokens and tokens[-1].lower() in ("rises", "falls"):
            yield from self._keywords("with")
        elif len(tokens) == 1 and any(n.name == read_name(tokens[0]) for n in results):
            yield from self._keywords("rises", "falls")
        elif arrow is None:
            yield from self._in_case(written, side, inputs, inputs)
            yield from (*self._names(results), *self._keywords("if")) if not tokens else ()
        else:
            yield from self._in_case(written, side, outputs, results)

    def _in_case(
        self, written: str, tokens: list[Token], positional: list[Name], names: list[Name]
    ) -> Iterator[Completion]:
        """Offer the names and values of a case, in which bare values are in `positional` order."""
        if begun := re.search(r'(?<![^\s,=→>])[^\s,=→>"`][^,=→>"`]*\Z', written):
            # A bare value may have several words, and all of them are replaced.
            self._typed = Span(self._typed.start - len(begun[0]), self._typed.end)
            tokens = tokens[: len(tokens) - len(tokenize(begun[0]))]
        if tokens[1:] and tokens[-1] == "=":
            yield from self._values(self._type_of(tokens[-2]))
            return
        if "=" not in tokens:
            yield from self._values(
                next((n.type for n in positional[_open_bracket(tokens)[1] :]), None)
            )
        if "=" in tokens or not tokens:
            given = {read_name(a) for a, b in pairwise(tokens) if b == "="}
            yield from self._names((n for n in names if n.name not in given), spell_case_name)

    def _is_then_due(self, tokens: list[Token]) -> bool:
        return self._opener == "IF" and not any(token.type == "THEN" for token in tokens)

    def _always(self) -> list[str]:
        decision = self._decision()
        return ["always"] if decision and decision.policy in WITH_ALWAYS else []

    def _head(self) -> int:
        """Give the start of the declaration that the place is in, or that its rule is under."""
        heads = (t for t in reversed(self._earlier) if t.type in ("LET", "DECIDE", "PCA", "GRADE"))
        return next((span_of(token).start for token in heads), self._typed.start)

    def _decision(self) -> Decision | None:
        head = self._head()
        return next((d for d in self._book.decisions if d.span and d.span.start == head), None)

    def _in_scope(self) -> list[Name]:
        """List the attributes above the statement, or all of them in a test."""
        end = len(self._index.text) if self._opener == "TEST" else self._head()
        above = (s for s in self._book.statements if s.span and s.span.start < end)
        return [name for statement in above for name in defines(statement)]

    def _broken_names(self) -> Iterator[Completion]:
        """Offer the names above whose declarations have errors."""
        head = self._head()
        for symbol, (span, *_) in self._index.declarations.items():
            if (
                symbol.kind == "name"
                and span.start < head
                and not self._book.definition(symbol.key)
            ):
                name = read_name(self._index.source.at(span))
                yield self._offer(name, "name", "", spell_name(name))

    def _type_of(self, token: Token) -> Type | None:
        return self._book.type_of(read_name(token)) if token.type in NAMES else None

    def _names(
        self, names: Iterable[Name], spell: Callable[[Name], str] | None = None
    ) -> Iterator[Completion]:
        for name in names:
            text = spell(name) if spell else print_expression(name, self._book)
            yield self._offer(str(name), "name", print_type(name.type), text)

    def _values(
        self, type: Type | None, spell: Callable[[str], str] = spell_case_value
    ) -> Iterator[Completion]:
        if type == BOOLEAN:
            yield from self._keywords("true", "false")
        for value in type.values if type else ():
            yield self._offer(value, "value", type.listed_by if type else "", spell(value))

    def _keywords(self, *words: str) -> Iterator[Completion]:
        return (self._offer(word, "keyword") for word in words)

    def _offer(self, label: str, kind: Kind, detail: str = "", text: str = "") -> Completion:
        return Completion(label, kind, detail, Edit(self._typed, text or label))


def _open_bracket(tokens: list[Token]) -> tuple[int | None, int]:
    """Find the innermost bracket that is still open, if any, and count the commas after it."""
    depth = commas = 0
    for at in reversed(range(len(tokens))):
        depth += (tokens[at].type == "RPAR") - (tokens[at].type == "LPAR")
        commas += tokens[at].type == "COMMA" and depth == 0
        if depth < 0:
            return at, commas
    return None, commas
