"""Chooses the numbers for `pca` or `grade` to fit, and adds the fitted block to a book."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from rulegen.derive.moments import complete_rows
from rulegen.derive.options import DeriveOptions, GradeOptions
from rulegen.derive.values import numbers_of
from rulegen.language.spelling import quote
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask, Numbers
from rulegen.model.edit import insert
from rulegen.model.expressions import Name
from rulegen.model.fingerprint import fingerprint
from rulegen.model.statements import Comments, Decision, Grade, Input, Let, Measured, Pca, defines
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, listed
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, listing, names_of
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.invalid import valid_rows
from rulegen.tables.load import read
from rulegen.tables.names import find, split
from rulegen.tables.splitting.holdout import (
    set_aside,
    without_holdout_columns,
)
from rulegen.tables.table import Table

_GLANCE = 64
_KINDS = {
    "boolean": "true or false",
    "date": "dates",
    "date time": "dates",
    "text": "text",
    "listed": "text",
}


@dataclass(frozen=True)
class Chosen:
    """Holds the attributes to fit, their values, and the rows that have them all."""

    names: tuple[Name, ...]
    columns: tuple[Numbers, ...]
    complete: Mask

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(self.complete))


def training_rows(book: RuleBook, options: DeriveOptions) -> tuple[Table, Measured | None]:
    """Read the table, less the rows that `holdout` sets aside, and give the record of those."""
    table, asked = read(options.data, options, book), options.holdout
    if asked is None:
        return _only_valid(table, book, options), None
    holdout, aside, _ = set_aside(table, asked, book, split(options.ignore, table), None)
    note("rows left out", f"set {counted(int(aside.sum()), 'row')} aside", rows=int(aside.sum()))
    measured = Measured(table.source, "", where=options.where, holdout=holdout)
    return _only_valid(table.take(~aside), book, options), measured


def _only_valid(table: Table, book: RuleBook, options: DeriveOptions) -> Table:
    """Leave out the rows in which an input behind a number to fit breaks its declaration."""
    ignored = {find(text, table, book) for text in split(options.ignore, table)}
    asked = [find(text, table, book) for text in split(options.columns or (), table)]
    offered = [*(defines(input)[0] for input in book.inputs), *book.derived]
    numbers = (n.name for n in asked or offered if n.type == NUMBER and n not in ignored)
    inputs = (input for input in book.inputs_for(numbers) if table.find(input.name))
    valid = valid_rows(table, inputs, ", and left out")
    return table if valid.all() else table.take(valid)


def choose(table: Table, book: RuleBook, options: DeriveOptions, fewest_rows: int) -> Chosen:
    """Pick what to fit. What cannot be is left out with a note, or refused if it was named."""
    is_asked = options.columns is not None

    def reject(name: object, reason: str) -> None:
        if is_asked:
            help = f"take it out of {mention('columns')}"
            raise RulegenError(f"cannot use `{name}`: {reason}", help, table.source)
        note("column left out", f"left out `{name}`: {reason}", column=name)

    _require_rows(len(table), fewest_rows, table)
    usable = []
    for name in _candidates(table, book, options):
        if reason := _why_not(name, table, book, is_asked):
            reject(name, reason)
        else:
            usable.append(name)
    values = {}
    for name, column in _values(usable, table, book).items():
        if _varies(column):
            values[name] = column
        else:
            reject(name, f"it is {'blank' if np.isnan(column).all() else 'the same'} in every row")
    chosen = _chosen(values, table, fewest_rows)
    if chosen.rows < len(table):
        for name in [name for name in values if not _varies(values[name][chosen.complete])]:
            reject(name, "it is the same in every row that has no blank")
            del values[name]
        chosen = _chosen(values, table, fewest_rows)
    if chosen.rows < len(table):
        note(
            "rows left out",
            f"left out {counted(len(table) - chosen.rows, 'row')} with a blank ({_gaps(values)})",
            rows=len(table) - chosen.rows,
        )
    return chosen


def require_workable(names: Sequence[Name], deviations: Numbers, table: Table) -> None:
    """Refuse values whose squares would not fit in a float."""
    for name, deviation in zip(names, deviations, strict=True):
        if not 1e-100 < deviation < 1e100:
            raise RulegenError(
                f"the values of `{name}` are too {'small' if deviation < 1 else 'large'} to fit",
                "give them in another unit",
                table.source,
            )


def require_free(
    names: Sequence[str], book: RuleBook, inputs: Sequence[Name], keyword: str
) -> None:
    """Refuse names for new attributes that are taken."""
    require_distinct(names, keyword)
    for name in names:
        if book.definition(name):
            help = f"choose another with {mention(keyword)}, or take the old one out of the file"
            raise RulegenError(f"the rule file already has `{name}`", help)
        if any(name_key(name) == name_key(input.name) for input in inputs):
            raise RulegenError(
                f"`{name}` is one of the inputs", f"choose another with {mention(keyword)}"
            )


def require_distinct(names: Sequence[str], keyword: str) -> None:
    seen = set()
    for name in names:
        if not name:
            raise RulegenError(f"{mention(keyword)} has a blank name")
        if name_key(name) in seen:
            raise RulegenError(
                f"{mention(keyword)} has `{name}` twice", "letter case does not count"
            )
        seen.add(name_key(name))


def with_block(
    book: RuleBook,
    block: Pca | Grade,
    remarks: Sequence[str],
    measured: Measured | None,
    table: Table,
) -> RuleBook:
    """Add the block to the book, with `remarks` as comments and any inputs that it lacks."""
    inputs = [Input(name.name, NUMBER) for name in block.inputs if not book.definition(name.name)]
    inputs += book.inputs_for(name.name for name in block.inputs)
    inputs = list(map(table.declared, inputs))
    comments = Comments(above=tuple(f"# {remark}" for remark in remarks))
    if measured:
        measured = replace(measured, fingerprint=fingerprint(insert(book, *inputs, block), block))
    return insert(book, *inputs, replace(block, comments=comments, measured=measured))


def fitted_to(table: Table, rows: int | None) -> str:
    source = table.source if table.source.isprintable() else quote(table.source)
    if rows is None:
        return f"Fitted to the correlations in {source}"
    return f"Fitted to {source} ({counted(rows, 'row')})"


def _candidates(table: Table, book: RuleBook, options: DeriveOptions) -> list[Name]:
    ignored = {find(text, table, book) for text in split(options.ignore, table)}
    if options.columns is not None:
        asked = split(options.columns, table)
        require_distinct(asked, "columns")
        return [name for text in asked if (name := find(text, table, book)) not in ignored]
    # For a grade, components stand in for their inputs.
    blocks = [
        s for s in book.statements if isinstance(s, Pca) and isinstance(options, GradeOptions)
    ]
    offered = [s for s in book.statements if isinstance(s, Let) or s in blocks]
    derived = [name for s in offered for name in defines(s) if name.type == NUMBER]
    derived = [name for name in derived if name not in ignored]
    replaced: set[Name] = set()
    for block in blocks:
        components = [name for name in defines(block) if name in derived]
        if components and not _absent(components[0], table, book):
            replaced.update(block.inputs)
            note(
                "components used",
                f"using {names_of(components)} in the place of "
                f"{names_of(block.inputs, 3)}; {mention('columns')} chooses others",
            )
    free = (column for column in table.names if find(column, table, book) not in ignored)
    columns = (find(c, table, book) for c in without_holdout_columns(table, free, options.holdout))
    own = [name for name in columns if name not in book.derived]
    return [name for name in dict.fromkeys((*own, *derived)) if name not in ignored | replaced]


def _why_not(name: Name, table: Table, book: RuleBook, is_asked: bool) -> str | None:
    definition = book.definition(name.name)
    if definition is None:
        if table.is_id(name.name):
            return "it looks like an id"
        type = table.infer(name.name)
        if type == listed():
            return "it is blank in every row"
    elif isinstance(definition, Decision) and not is_asked:
        return "the rule file decides it"
    elif absent := _absent(name, table, book):
        return f"it needs the column `{absent}`"
    else:
        type = name.type
    return None if type == NUMBER else f"it holds {_KINDS[type.kind]}, not numbers"


def _absent(name: Name, table: Table, book: RuleBook) -> str | None:
    inputs = book.inputs_for([name.name])
    return next((input.name for input in inputs if not table.find(input.name)), None)


def _values(names: Sequence[Name], table: Table, book: RuleBook) -> dict[Name, Numbers]:
    known = [name for name in names if book.definition(name.name)]
    needs = book.inputs_for(name.name for name in known)
    inputs = {n.name: table.input(n) for n in needs}
    worked_out = dict(zip(known, numbers_of(book, known, inputs), strict=True))
    return {
        name: worked_out[name] if name in known else cast(Numbers, table.column(name.name, NUMBER))
        for name in names
    }


def _varies(column: Numbers) -> bool:
    return any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in (column[:_GLANCE], column))


def _chosen(values: dict[Name, Numbers], table: Table, fewest_rows: int) -> Chosen:
    if not values:
        raise RulegenError("there is no column of numbers that vary", place=table.source)
    columns = tuple(values.values())
    chosen = Chosen(tuple(values), columns, complete_rows(columns))
    if chosen.rows < fewest_rows:
        _require_rows(chosen.rows, fewest_rows, table, _gaps(values))
    return chosen


def _require_rows(rows: int, fewest: int, table: Table, gaps: str = "") -> None:
    if rows < fewest:
        found = counted(rows, "row") + (" with no blank" if gaps else "")
        help = f"the blanks are {gaps}; {mention('ignore')} leaves a column out" if gaps else None
        raise RulegenError(f"too few rows: {found}, and it takes {fewest}", help, table.source)


def _gaps(values: dict[Name, Numbers]) -> str:
    counts = {name: np.count_nonzero(np.isnan(column)) for name, column in values.items()}
    gappiest = sorted(counts.items(), key=lambda item: -item[1])
    return listing((f"{count:,} in `{name}`" for name, count in gappiest if count), most=3)
