"""Gathers the attributes that rules may test: the table's columns, and what a file derives."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulegen.language.parser import parse
from rulegen.language.printer import print_book
from rulegen.learning.data.constraints import Constraints
from rulegen.learning.data.encoding import attribute_of, is_constant
from rulegen.learning.data.examples import Attribute
from rulegen.learning.options import LearnOptions
from rulegen.learning.preparation.columns import usable_columns
from rulegen.learning.preparation.constraints import constraints_of, testable_forms
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column
from rulegen.model.edit import insert
from rulegen.model.expressions import Name
from rulegen.model.statements import Decision, Input
from rulegen.model.text import name_key
from rulegen.plan.lower import lower
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.names import split
from rulegen.tables.table import Table
from rulegen.targets.numpy.evaluate import evaluate


class GatheredAttributes(NamedTuple):
    """Holds the attributes, a book that declares them, its inputs' columns, and constraints."""

    attributes: tuple[Attribute, ...]
    book: RuleBook
    columns: dict[str, Column]
    constraints: Constraints


def gather_attributes(
    table: Table,
    names: list[str],
    book: RuleBook,
    decisions: Sequence[Decision],
    ignored: set[str],
    options: LearnOptions,
) -> GatheredAttributes:
    """Read the columns in `names`, and work out what the book derives from the table.

    `decisions` are those to be learned, with the target's last.
    """
    categorical, numeric = typed_columns(table, options)
    usable = usable_columns(table, names, book, categorical, numeric)
    inputs = [table.declared(_input(attribute.name, book)) for attribute, _ in usable]
    book = _declaring(book, inputs, decisions)
    columns = {attribute.name.name: cells for attribute, cells in usable}
    learned = [decision.name for decision in decisions]
    wanted = _derived_candidates(book, table, learned, ignored)
    for needed in book.inputs_for([*learned, *(name.name for name in wanted)]):
        if needed.name not in columns:
            columns[needed.name] = table.input(needed)
            book = insert(book, table.declared(needed))
    constraints = constraints_of(table, book, options, decisions[-1])
    # On a tie the earlier attribute wins, and someone chose the derived ones on purpose.
    attributes = tuple(
        each
        for attribute, cells in (*_derive(book, wanted, columns, len(table)), *usable)
        for each in testable_forms(attribute, cells, constraints, options)
    )
    return GatheredAttributes(attributes, book, columns, constraints)


def typed_columns(table: Table, options: LearnOptions) -> tuple[list[str], list[str]]:
    """List the columns that the options call categories, and those that they call numbers."""
    categorical = table.require_all(split(options.categorical, table))
    numeric = table.require_all(split(options.numeric, table))
    if both := [name for name in numeric if name in categorical]:
        message = f"`{both[0]}` is given to both {mention('categorical')} and {mention('numeric')}"
        raise RulegenError(message, "take it out of one")
    return categorical, numeric


def _input(name: Name, book: RuleBook) -> Input:
    declared = book.definition(name.name)
    if isinstance(declared, Input):
        return replace(declared, type=name.type)
    return Input(name.name, name.type)


def _declaring(book: RuleBook, inputs: list[Input], decisions: Sequence[Decision]) -> RuleBook:
    if not book.statements:
        return replace(book, statements=(*inputs, *decisions))
    # Expressions carry the types of their names, and a list may have grown: so read it again.
    return parse(print_book(insert(book, *inputs, *decisions)))


def _derived_candidates(
    book: RuleBook, table: Table, learned: list[str], ignored: set[str]
) -> list[Name]:
    found = []
    for name in book.derived:
        needs = book.needed_for([name.name])
        is_circular = any(isinstance(n, Decision) and n.name in learned for n in needs)
        absent = [n.name for n in needs if isinstance(n, Input) and not table.find(n.name)]
        if is_circular or ignored & {name_key(name.name), name_key(str(name))}:
            continue
        if not absent:
            found.append(name)
        elif name.member is None:
            note(
                "column left out",
                f"left out `{name}`: it needs the column `{absent[0]}`",
                column=name,
            )
    return found


def _derive(
    book: RuleBook, names: list[Name], columns: Mapping[str, Column], rows: int
) -> list[tuple[Attribute, Column]]:
    if not names:
        return []
    values = evaluate(lower(book, [name.name for name in names]), columns, rows).columns
    pairs = ((attribute_of(name, values[str(name)]), values[str(name)]) for name in names)
    return [pair for pair in pairs if not is_constant(pair[0])]
