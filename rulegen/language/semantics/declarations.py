"""Builds inputs, types, and `pca` and `grade` blocks from their syntax trees."""

from dataclasses import replace
from itertools import pairwise
from math import ceil
from typing import cast

from rulegen.language.references import value_symbol
from rulegen.language.semantics.checker import Checker
from rulegen.language.source import ErrorReported, Node, kind_of, parts_of, read_each
from rulegen.language.spelling import TYPE_MODIFIERS, TYPE_NAMES, quote, spell_listed
from rulegen.model.expressions import Constant, Name
from rulegen.model.statements import Grade, Input, NamedVector, Pca
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, NUMBER, TEXT, Type, as_number
from rulegen.support.errors import nearest
from rulegen.support.formatting import counted

_TYPES = dict(zip(TYPE_NAMES, (NUMBER, BOOLEAN, DATE, TEXT), strict=True))
# A list of just one of these words is far likelier to be a type from another language.
_FOREIGN_TYPES = {
    **dict.fromkeys(("int", "integer", "float", "double", "decimal", "numeric"), "number"),
    **dict.fromkeys(("string", "str", "varchar"), "text"),
    **dict.fromkeys(("datetime", "timestamp"), "date time"),
    "bool": "boolean",
}
_FOREIGN_MODIFIERS = {
    **dict.fromkeys(("mandatory", "nonnull", "notnull"), "required"),
    **dict.fromkeys(("int", "integer"), "whole"),
    **dict.fromkeys(("ordinal", "ranked", "sorted"), "ordered"),
}
_WHOLE = "write `whole number`"


def read_input(checker: Checker, node: Node, name: str) -> Input:
    """Read an input's type and the clauses that follow it."""
    clauses: dict[str, Node] = {}
    for part in parts_of(node)[3:]:
        if clauses.setdefault(kind_of(part), part) is not part:
            raise checker.source.error(part, f"`{parts_of(part)[0]}` is given twice")
    type, modifiers = _modified_type(checker, clauses["type"], name)
    if "whole" in modifiers and type != NUMBER:
        raise checker.source.error(modifiers["whole"], "only a number is `whole`", _WHOLE)
    codes = parts_of(clauses["codes"])[1::2] if "codes" in clauses else []
    return Input(
        name,
        type,
        read_each(codes, lambda code: _missing_code(checker, code, type)),
        is_required="required" in modifiers or "REQUIRED" in clauses,
        is_whole="whole" in modifiers,
        bounds=_bounds(checker, clauses["bounds"], type, "whole" in modifiers)
        if "bounds" in clauses
        else None,
    )


def read_type(checker: Checker, node: Node, name: str) -> Type:
    """Read the type of a decision's output."""
    type, modifiers = _modified_type(checker, node, name)
    for word in modifiers.keys() & {"required", "whole"}:
        help = "leave it out; a `test` line can prove what a decision gives"
        raise checker.source.error(modifiers[word], f"only an input is `{word}`", help)
    return type


def _modified_type(checker: Checker, node: Node, name: str) -> tuple[Type, dict[str, Node]]:
    """Read a type, and give the words such as `required` that stand before it."""
    source, parts = checker.source, parts_of(node)
    start = next((at for at, part in enumerate(parts) if kind_of(part) == "COMMA"), len(parts)) - 1
    has_time = [str(part).lower() for part in parts[max(start - 1, 0) :]] == ["date", "time"]
    if has_time:
        parts, start = parts[:-1], start - 1
    modifiers: dict[str, Node] = {}
    for part, following in pairwise(parts[: start + 1]):
        if (word := str(part).lower()) not in TYPE_MODIFIERS:
            raise _misplaced(checker, part, following)
        if modifiers.setdefault(word, part) is not part:
            raise source.error(part, f"`{word}` is given twice")
    values, exact, ordered = parts[start::2], "exact" in modifiers, "ordered" in modifiers
    word = str(values[0]).lower() if kind_of(values[0]) == "WORD" else ""
    if word in _TYPES and len(values) == 1 and ordered:
        help = "numbers and dates have an order already; a list is `ordered low, mid, high`"
        raise source.error(modifiers["ordered"], "`ordered` goes before a list of values", help)
    if word in _TYPES and len(values) == 1 and (word == "text" or not exact):
        plain = DATE_TIME if has_time else _TYPES[word]
        return Type("text", exact=True) if exact else plain, modifiers
    if word in _TYPES or word == "exact":
        help = f"as a first value it goes in double quotes: {quote(str(values[0]))}"
        raise source.error(
            values[0], f"`{values[0]}` is part of a type here", help, quote(str(values[0]))
        )
    if len(values) == 1 and (meant := meant_type(word)):
        whole = " Or `whole number`?" * (_FOREIGN_MODIFIERS.get(word) == "whole")
        help = f"did you mean `{meant}`?{whole} A list of this one value is written {quote(word)}"
        raise source.error(values[0], f"unknown type `{values[0]}`", help, meant)
    return replace(_listed_type(checker, values, name, exact), ordered=ordered), modifiers


def _misplaced(checker: Checker, word: Node, following: Node) -> ErrorReported:
    """Report two words in a row, of which the first does not modify a type."""
    source, first, second = checker.source, str(word).lower(), str(following).lower()
    if meant := _FOREIGN_MODIFIERS.get(first) or nearest(first, TYPE_MODIFIERS, likeness=0.8):
        return source.error(word, f"unexpected `{word}`", f"did you mean `{meant}`?", meant)
    help = "separate values with commas, and put any with spaces in double quotes"
    if first in _TYPES and (meant := _FOREIGN_MODIFIERS.get(second, second)) in TYPE_MODIFIERS:
        help = f"write `{meant} {first}`"
    elif first == "date" and second in ("time", "times", "timestamp"):
        help = "the type is `date time`, with nothing between or after the two words"
    elif first in _TYPES and second in ("from", "min", "max", "range", "positive"):
        help = f"write `{first} between LOW and HIGH`"
    return source.error(following, f"unexpected `{source.at(following)}`", help)


def _bounds(checker: Checker, node: Node, type: Type, is_whole: bool) -> tuple[Constant, Constant]:
    source, (word, first, _, last) = checker.source, parts_of(node)
    if not type.is_numeric:
        help = _WHOLE if type.find("whole") else "a `required` list takes only its own values"
        raise source.error(word, "`between` limits a number or a date", help)
    low, high = read_each((first, last), lambda bound: checker.expect(bound, type))
    if not (isinstance(low, Constant) and isinstance(high, Constant)):
        raise source.error(node, "these limits are not fixed", "compare attributes in a rule")
    least, most = (as_number(cast(float, bound.value)) for bound in (low, high))
    if least > most:
        help = f"write `between {source.at(last)} and {source.at(first)}`"
        raise source.error(node, "the lower limit comes first", help)
    if is_whole and ceil(least) > most:
        raise source.error(node, "no whole number is between these", "leave out `whole`")
    return low, high


def meant_type(word: str) -> str | None:
    """Return the type name that a lone bare value is probably a mistake for, if any."""
    return _FOREIGN_TYPES.get(word) or nearest(word, TYPE_NAMES, likeness=0.8)


def read_pca(checker: Checker, node: Node) -> Pca:
    _, of, attributes, *lines = parts_of(node)
    inputs = _inputs(checker, of, attributes)
    settings = _settings(checker, lines, {"center": len(inputs), "scale": len(inputs)})
    labels, numbers = _rows(checker, node, lines, len(inputs), least=1)
    names = read_each(labels, lambda label: checker.scope.reserve(checker.spelled(label), label))
    components = tuple(map(NamedVector, names, numbers))
    return Pca(inputs, components, settings.get("center"), settings.get("scale"))


def read_grade(checker: Checker, node: Node, name: str) -> Grade:
    _, _, of, attributes, *lines = parts_of(node)
    inputs = _inputs(checker, of, attributes)
    settings = _settings(checker, lines, {"scale": len(inputs), "fuzziness": 1})
    labels, numbers = _rows(checker, node, lines, len(inputs), least=2)
    centres = tuple(map(NamedVector, _listed_type(checker, labels, name).values, numbers))
    fuzziness = settings["fuzziness"][0] if "fuzziness" in settings else None
    return Grade(name, inputs, centres, settings.get("scale"), fuzziness)


def _listed_type(checker: Checker, nodes: list[Node], name: str, exact: bool = False) -> Type:
    type = Type("listed", read_each(nodes, checker.spelled), exact, listed_by=name)
    seen: dict[str, str] = {}
    for node, value in zip(nodes, type.values, strict=True):
        if kind_of(node) == "BACKTICKED":
            checker.source.error(
                node, "backticks are for names", f"write {quote(value)}", quote(value)
            )
        elif (earlier := seen.get(type.key(value))) is not None:
            help = None if earlier == value else "start the list with `exact` to make case count"
            checker.source.error(node, f"{quote(value)} is already listed", help)
        seen[type.key(value)] = value
        checker.source.refer(node, value_symbol(value, type), spell_listed, is_declaration=True)
    return type


def _missing_code(checker: Checker, node: Node, type: Type) -> str:
    code = checker.spelled(node)
    if kind_of(node) == "BACKTICKED":
        raise checker.source.error(node, "backticks are for names", f"write {quote(code)}")
    if type.kind == "number" and kind_of(node) in ("NUMBER", "signed"):
        checker.number(node)  # `missing -9,999` has two codes, but `-1,000` is surely a slip
    if (value := type.find(code)) and type.key(value) == type.key(code):
        message = f"{quote(value)} is a listed value, so it cannot also mean missing"
        raise checker.source.error(node, message, "take it out of one of the two lists")
    return code


def _inputs(checker: Checker, of: Node, attributes: Node) -> tuple[Name, ...]:
    expect_word(checker, of, "of", of, "write `of` before the attributes")
    inputs = read_each(parts_of(attributes)[::2], lambda node: checker.expect(node, NUMBER))
    return tuple(name for name in inputs if isinstance(name, Name))


def _settings(
    checker: Checker, lines: list[Node], sizes: dict[str, int]
) -> dict[str, tuple[float, ...]]:
    source, settings = checker.source, {}
    for line in (line for line in lines if kind_of(line) == "setting"):
        head, numbers = parts_of(line)
        word = str(head).lower()
        if word not in sizes:
            help = f"this block takes {' and '.join(f'`{s}`' for s in sizes)}; a row has a colon"
            raise source.error(head, f"unknown setting `{head}`", help, nearest(word, sizes))
        if word in settings:
            raise source.error(head, f"`{word}` is given twice")
        settings[word] = _numbers(checker, numbers, sizes[word])
        floor = {"scale": 0, "fuzziness": 1}.get(word)
        if floor is not None and min(settings[word]) <= floor:
            raise source.error(numbers, f"`{word}` must be above {floor}")
    return settings


def _rows(
    checker: Checker, block: Node, lines: list[Node], size: int, least: int
) -> tuple[list[Node], tuple[tuple[float, ...], ...]]:
    rows = [parts_of(line) for line in lines if kind_of(line) == "row"]
    if len(rows) < least:
        message = f"this block needs at least {counted(least, 'row')}"
        raise checker.source.error(parts_of(block)[0], message, "write `NAME: NUMBER, NUMBER, …`")
    return [row[0] for row in rows], read_each(rows, lambda row: _numbers(checker, row[2], size))


def _numbers(checker: Checker, node: Node, size: int) -> tuple[float, ...]:
    numbers = read_each(parts_of(node)[::2], checker.number)
    if len(numbers) != size:
        message = f"expected {counted(size, 'number')}, found {len(numbers)}"
        raise checker.source.error(node, message, "a row has one number for each attribute")
    return numbers


def expect_word(checker: Checker, node: Node, word: str, blamed: Node, help: str) -> None:
    if str(node).lower() != word:
        raise checker.source.error(blamed, f"unexpected `{checker.source.at(blamed)}`", help)
