"""Records the references in a `measured` line, whose columns may be the file's attributes too."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from rulegen.language.references import name_symbol, value_symbol
from rulegen.language.semantics.checker import Checker
from rulegen.language.semantics.scope import Scope
from rulegen.language.source import ErrorReported, Node, Source, kind_of, parts_of, span_of
from rulegen.language.spelling import escape, quote, spell_column
from rulegen.language.syntax.lexer import NAMES, tokenize
from rulegen.language.syntax.trees import syntax_tree
from rulegen.model.expressions import Name
from rulegen.model.types import Type
from rulegen.support.spans import Span

# One character of quoted text as it is written. JSON writes an emoji as a pair of escapes.
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.")


def refer_in_measured(checker: Checker, line: Node, names: Iterable[Name], outcomes: Type) -> None:
    """Record the columns, conditions and outcomes of a line that has been read without error."""
    for detail in parts_of(line)[4::2]:
        head, *parts = parts_of(detail)
        columns: list[Node] = []
        match str(head).lower(), parts:
            case "where" | "holdout", [condition] if kind_of(condition) == "STRING":
                _refer_in_condition(checker.source, condition, names)
            case "holdout", _:
                columns = parts[6:-2:2]
            case "weight" | "amount", _:
                columns = parts
            case "costs", _:
                for outcome in parts[1::4]:
                    if value := outcomes.find(checker.spelled(outcome)):
                        checker.source.refer(outcome, value_symbol(value, outcomes), quote)
        for column in (c for c in columns if kind_of(c) in (*NAMES, "STRING")):
            checker.source.refer(column, name_symbol(checker.spelled(column)), spell_column)


def _refer_in_condition(source: Source, quoted: Node, names: Iterable[Name]) -> None:
    """Check a condition in quotes for its references alone, since it may read other columns."""
    inner = Source(json.loads(str(quoted), strict=False), source.name, is_for_editor=True)
    with suppress(ErrorReported):
        if tokens := tokenize(inner.text):
            Checker(inner, Scope(inner, names)).expression(syntax_tree(inner, tokens, "expression"))
    start, end = span_of(quoted)
    offsets = [found.start() for found in _CHARACTER.finditer(source.text, start + 1, end)]
    for span, symbol, spell, _ in inner.references:
        source.refer(Span(offsets[span.start], offsets[span.end]), symbol, partial(_escaped, spell))


def _escaped(spell: Callable[[str], str], text: str) -> str:
    return escape(spell(text))
