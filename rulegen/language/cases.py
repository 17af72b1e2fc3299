"""Reads and prints cases as people type them, in tests and on the command line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rulegen.language import literals
from rulegen.language.references import name_symbol, value_symbol
from rulegen.language.source import ErrorReported, Source, read_each
from rulegen.language.spelling import (
    escape,
    in_backticks,
    quote,
    read_name,
    spell_constant,
    spell_listed,
    spell_name,
)
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Name
from rulegen.model.reading import BOOLEAN_WORDS, Reading
from rulegen.model.statements import Case, Input, TestCase, defines
from rulegen.model.text import day_part, fold, name_key, trim
from rulegen.model.types import Type, Value
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import counted, listing
from rulegen.support.spans import Span

ARROW = "→"
_TOKEN = re.compile(
    r"""
      "(?:[^"\\]|\\.)*"                                     # a value in quotes
    | `(?:[^`]|``)+`(?:\.(?:"(?:[^"\\]|\\.)*"|[\w-]+))?     # a name in backticks
    | -> | [→,="`]
    | (?:(?!->)[^\s→,="`])+ (?:\s+(?:(?!->)[^\s→,="`])+)*   # bare words
    """,
    re.VERBOSE,
)
_JSON_OBJECT = re.compile(r"""\s*\{\s*["'}]""")
_NEEDS_QUOTES = re.compile(r'[,#?="`→]|->|^\s|\s$')
_JOINED_OUTCOME = re.compile(r"[^;\s]+(?: +[^;\s]+)*")
_QUOTING = 'a value with `,` `#` `?` `=` or an arrow goes in double quotes: "<=50K"'


def parse_case(text: str, book: RuleBook) -> Case:
    """Read a case from values in the order of the inputs, from `name = value` pairs or JSON."""
    if _JSON_OBJECT.match(text):
        text = _as_pairs(text, book)
    source = Source(text, "case")
    with source.reporting():
        whole = Span(0, len(text))
        return _read_case(source, whole, _tokens(source, whole), book, _input_names(book))


def read_test(source: Source, span: Span, book: RuleBook) -> TestCase:
    tokens = _tokens(source, Span(span.start + len("test"), span.end))
    arrows = [at for at, token in enumerate(tokens) if source.at(token) in (ARROW, "->")]
    if len(arrows) != 1 or arrows[0] == len(tokens) - 1:
        help = "write `test CASE -> OUTCOME` on one line, or `test NAME rises with INPUT`"
        raise source.error(span, "a test needs one arrow and then its outcome", help)
    given, expected = tokens[: arrows[0]], tokens[arrows[0] + 1 :]
    inputs = dict.fromkeys(_input_names(book))
    results = [name for name in book.attributes if name not in inputs]
    sides = [(given, list(inputs), None), (expected, _last_decision(book), results)]
    return TestCase(*read_each(sides, lambda s: _read_case(source, span, s[0], book, *s[1:])))


def arrows_in(source: Source, span: Span) -> list[Span]:
    return [token for token in _tokens(source, span) if source.at(token) in (ARROW, "->")]


def read_outcome(source: Source, span: Span, book: RuleBook) -> Case:
    """Read a span as the outcomes of the last decision."""
    return _read_case(source, span, _tokens(source, span), book, _last_decision(book))


def print_outcome(outcome: Case, book: RuleBook) -> str:
    return _print(outcome, _last_decision(book))


def print_test(test: TestCase, book: RuleBook) -> str:
    """Print `CASE → OUTCOME`, with names unless it had none and their order still fits."""
    given = _print(test.case, _input_names(book))
    return f"{given} {ARROW} {print_outcome(test.expected, book)}".lstrip()


def print_values(values: Mapping[str, Value]) -> str:
    """Write values by name as the pairs that `eval` takes."""
    return (
        ", ".join(f"{spell_name(name)} = {spell_case_value(v)}" for name, v in values.items())
        or "any case"
    )


def spell_case_value(value: Value) -> str:
    if not isinstance(value, str):
        return "?" if value is None else spell_constant(value)
    is_plain = value.isprintable() and not _NEEDS_QUOTES.search(value) and fold(value) != "missing"
    return value if is_plain else quote(value)


def parse_value(text: str, input: Input) -> Value:
    """Read one value that a person typed as an answer, which never needs quotes."""
    source = Source(text.strip(), "answer")
    with source.reporting():
        value = _read_value(source, Span(0, len(source.text)), input.reading)
    return None if input.reading.is_blank(value) else value


def _as_pairs(text: str, book: RuleBook) -> str:
    """Turn a JSON object into pairs. With every needed input, it may hold other keys too."""
    try:
        # Numbers keep their spelling, which matters to an input that is a code.
        members = json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise RulegenError(f"the case is not valid JSON: {error}") from None
    pairs = list(_flattened(members, ""))
    keys = {name_key(key) for key, _ in pairs}
    if all(name_key(i.name) in keys for i in book.inputs_for(o.name for o in book.outputs)):
        pairs = [pair for pair in pairs if isinstance(book.definition(pair[0]), Input)]
    for key, value in pairs:
        if isinstance(value, list):
            raise RulegenError(f"`{key}` holds a list, and an input takes one value")
    return ", ".join(
        f"{spell_name(key)} = {spell_case_value(_present(value))}" for key, value in pairs
    )


def _flattened(members: Iterable[tuple[str, Any]], prefix: str) -> Iterator[tuple[str, Any]]:
    """Name each part of a nested object with dots, as in `loan.rate`."""
    for key, value in members:
        if isinstance(value, tuple):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _present(value: Value) -> Value:
    """Take blank text, and the NaN that Python writes into JSON, as missing."""
    return None if isinstance(value, float) or not trim(str(value)) else value


def _print(case: Case, positional: Sequence[Name]) -> str:
    if case.bare and [str(name) for name, _ in case.values] == list(map(str, positional)):
        return ", ".join(spell_case_value(value) for _, value in case.values)
    return ", ".join(
        f"{spell_case_name(name)} = {spell_case_value(value)}" for name, value in case.values
    )


def spell_case_name(name: Name) -> str:
    if name.member is None:
        return spell_name(name.name)
    member = spell_listed(name.member)
    owner = in_backticks(name.name) if member.startswith('"') else spell_name(name.name)
    return f"{owner}.{member}"


def _input_names(book: RuleBook) -> list[Name]:
    return [Name(input.name, input.type) for input in book.inputs]


def _last_decision(book: RuleBook) -> list[Name]:
    return [name for decision in book.decisions[-1:] for name in defines(decision)]


def _tokens(source: Source, span: Span) -> list[Span]:
    return [Span(*match.span()) for match in _TOKEN.finditer(source.text, *span)]


def _read_case(
    source: Source,
    whole: Span,
    tokens: list[Span],
    book: RuleBook,
    positional: list[Name],
    results: list[Name] | None = None,
) -> Case:
    """Read bare values for the `positional` names, or pairs that name those or `results`."""
    items = _items(source, whole, tokens)
    if items and all(len(item) == 1 for item in items):
        if len(items) != len(positional):
            raise _miscounted(source, Span(tokens[0].start, tokens[-1].end), items, positional)
        names = tuple(positional)
    else:
        names = read_each(items, lambda item: _read_name(source, item, results or positional, book))
        for at, name in enumerate(names):
            if name in names[:at]:
                raise source.error(items[at][0], f"`{name}` is given twice")
    written = {name: item[-1] for name, item in zip(names, items, strict=True)}
    values = read_each(names, lambda n: (n, _read_value(source, written[n], _reading(n, book))))
    return Case(values, bare=bool(items) and len(items[0]) == 1)


def _items(source: Source, whole: Span, tokens: list[Span]) -> list[list[Span]]:
    """Split the tokens at commas into items, each a value or a name, `=` and a value."""
    items: list[list[Span]] = [[]] if tokens else []
    for token in tokens:
        if source.at(token) in ('"', "`"):
            raise source.error(token, "this quote is never closed", _QUOTING)
        if source.at(token) == ",":
            items.append([])
        else:
            items[-1].append(token)
    for item in items:
        signs = [source.at(token) in ("=", ARROW, "->") for token in item]
        if not item:
            raise source.error(whole, "a value is left out", "write `?` for a missing value")
        if signs != [False] and (signs != [False, True, False] or source.at(item[1]) != "="):
            where = Span(item[0].start, item[-1].end)
            help = f"write `name = value`, with commas between; {_QUOTING}"
            raise source.error(where, f"cannot read `{source.at(where)}`", help)
    return items


def _miscounted(
    source: Source, where: Span, items: list[list[Span]], names: list[Name]
) -> ErrorReported:
    help = (
        f"give {listing(map(spell_case_name, names))} in that order, or write `name = value` pairs"
    )
    if re.search("[，、；;]", source.at(where)):
        help = "separate the values with plain commas: `,`"
    return source.error(where, f"expected {counted(len(names), 'value')}, found {len(items)}", help)


def _read_name(source: Source, item: list[Span], names: list[Name], book: RuleBook) -> Name:
    written = source.at(item[0])
    if len(item) == 1:
        help = f"name every value or none; numbers have no thousands separator; {_QUOTING}"
        raise source.error(item[0], f"`{written}` has no name", help)
    key = name_key(read_name(written) if written.endswith("`") else written)
    for name in names:
        if key in (name_key(str(name)), name_key(spell_case_name(name))):
            _refer_to(source, item[0], name, book)
            return name
    spellings = {str(name): spell_case_name(name) for name in names}
    meant = nearest(written, spellings)
    help = (
        f"did you mean `{meant}`?" if meant else f"expected {listing(map(spell_case_name, names))}"
    )
    help = _QUOTING if written in "<>" else help
    raise source.error(item[0], f"unknown name `{written}`", help, meant and spellings[meant])


def _refer_to(source: Source, span: Span, name: Name, book: RuleBook) -> None:
    """Record a name in a case. A membership refers both to its grade and to one of its values."""
    if name.member and (type := book.type_of(name.name)):
        written = source.at(span)
        is_quoted = written.startswith("`")
        dot = written.find("`.") + 1 if is_quoted else len(written) - len(name.member) - 1
        member = Span(span.start + dot + 1, span.end)
        source.refer(member, value_symbol(name.member, type), spell_listed if is_quoted else str)
        span = Span(span.start, span.start + dot)
    source.refer(span, name_symbol(name.name), spell_name)


def _refer_to_outcomes(source: Source, span: Span, type: Type) -> None:
    """Record each value in what is expected of a `decide all`, which is otherwise just text."""
    is_quoted = source.at(span).startswith('"')
    for found in _JOINED_OUTCOME.finditer(
        source.text, span.start + is_quoted, span.end - is_quoted
    ):
        written = json.loads(f'"{found[0]}"', strict=False) if is_quoted else found[0]
        if value := type.find(written):
            spell = escape if is_quoted else str
            source.refer(Span(*found.span()), value_symbol(value, type), spell)


def _reading(name: Name, book: RuleBook) -> Reading:
    definition = book.definition(name.name)
    return definition.reading if isinstance(definition, Input) else Reading(name.type)


def _read_value(source: Source, where: Span, reading: Reading) -> Value:
    """Read a value. A missing code stays as it is typed, so that a test of it reads the same."""
    text, type = source.at(where), reading.type
    if text == "?" or (fold(text) == "missing" and type.find(text) is None):
        return None
    if len(text) > 1 and text[0] == text[-1] == '"':
        text = literals.read_string(source, where, text)
    if reading.is_blank(text):
        return text
    match type.kind:
        case "number":
            return literals.read_number(source, where, text)
        case "date":
            return literals.read_date(source, where, day_part(fold(text)) or text)
        case "date time":
            return literals.read_date_time(source, where, text)
        case "listed":
            return literals.read_listed(
                source, where, reading.listed(text) or text, type, spell_case_value
            )
        case "text":
            if type.items:
                _refer_to_outcomes(source, where, type.items)
            return text
    if fold(text) not in BOOLEAN_WORDS:
        raise source.error(where, f"`{text}` is not true or false", "write `true` or `false`")
    return BOOLEAN_WORDS[fold(text)]
