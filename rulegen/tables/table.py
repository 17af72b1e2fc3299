"""Holds a table's raw cells and converts its columns to types on demand."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
import polars as pl

from rulegen.model.columns import Column, Indices, Mask, Numbers, Texts
from rulegen.model.floats import widened
from rulegen.model.outputs import output_name
from rulegen.model.statements import Input
from rulegen.model.text import name_key, trim
from rulegen.model.types import NUMBER, TEXT, Kind, Type, listed
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing, shown
from rulegen.support.options import mention
from rulegen.tables.context import Batch, ReadContext
from rulegen.tables.values.convert import convert, refuse_near_misses
from rulegen.tables.values.formulas import unescaped
from rulegen.tables.values.inference import differs_in_every_row, kind_of, looks_like_numbered_id
from rulegen.tables.values.missing_codes import codes_of
from rulegen.tables.values.orders import calendar_order
from rulegen.tables.values.raw_column import RawColumn
from rulegen.tables.values.texts import lookalikes, spellings

_Result = TypeVar("_Result")
_MOST_REMEMBERED = 16


class Table:
    """Holds named columns of equal length, and each row's line number in the source."""

    def __init__(
        self,
        cells: Mapping[str, pl.Series],
        lines: Indices | range,
        context: ReadContext,
        stored: Callable[[int], Numbers | None] = lambda position: None,
    ) -> None:
        self.context = context
        self.source = context.name
        self.names = tuple(cells)
        self._positions = {name: position for position, name in enumerate(self.names)}
        # After `take`: the table that the rows were taken from, and their positions in it.
        self.parent: Table | None = None
        self.rows: Indices | None = None
        self.batch: Batch | None = None  # what it was made `of`
        self._cells = cells
        self._stored = stored  # gives a frame's column, if it holds plain numbers
        self._lines = lines
        self._raw_columns: dict[str, RawColumn] = {}
        self._columns: dict[tuple[str, Type, tuple[str, ...]], Column] = {}
        self._kinds: dict[str, Kind] = {}
        self._types: dict[str, Type] = {}
        self._remembered: dict[Hashable, Any] | None = None

    @classmethod
    def of(cls, batch: Batch, context: ReadContext) -> "Table":
        """Make a table from a batch, trimming the column names if they come from a file."""
        names = batch.frame.columns
        may_be_scored = any(name.endswith(output_name("", "outcome")) for name in names)
        context.is_escaped |= context.separator is not None and may_be_scored
        names = unescaped(names) if context.is_escaped else names
        cells = dict(zip(map(trim, names), batch.frame, strict=True))
        is_file = context.options.db is None and len(cells) == batch.frame.width
        table = cls(cells if is_file else batch.frame.to_dict(), batch.lines, context)
        table.batch = batch
        return table

    def __len__(self) -> int:
        return len(self._lines)

    def hold(self) -> "Table":
        """Have this table remember its parts and its draws, for work that is done many times."""
        self._remembered = {}
        return self

    def remembered(self, key: Hashable, work: Callable[[], _Result]) -> _Result:
        """Do some work, unless this table is held and has lately done it for the same `key`."""
        if (known := self._remembered) is None:
            return work()
        result: _Result = known[key] if key in known else work()
        others = [pair for pair in known.items() if pair[0] != key]
        self._remembered = dict([*others[1 - _MOST_REMEMBERED :], (key, result)])
        return result

    def take(self, mask: Mask) -> "Table":
        if self._remembered is None:
            return self._part(mask)
        return self.remembered(np.packbits(mask).tobytes(), lambda: self._part(mask).hold())

    def without(self, part: "Table") -> "Table":
        """Give the rows that are not in a part of this table."""
        is_left = np.ones(len(self.parent or self), dtype=bool)
        is_left[part.rows] = False
        return self.take(is_left if self.rows is None else is_left[self.rows])

    def _part(self, mask: Mask) -> "Table":
        rows, lines = np.flatnonzero(mask), self._lines
        lines = rows + lines.start if isinstance(lines, range) else lines[rows]
        part = Table(self._cells, lines, self.context)
        part.parent = self if self.parent is None else self.parent
        part.rows = rows if self.rows is None else self.rows[rows]
        return part

    def as_written(self) -> "Table":
        """Give the table as it would be read without the options `where` and `missing`."""
        whole, context = self.parent or self, self.context
        if not context.options.missing_words:
            return whole
        options = copy(context.options)
        options.missing = ()
        return Table(whole._cells, whole._lines, replace(context, options=options))

    def find(self, name: str) -> str | None:
        """Return the table's spelling of a column name, ignoring letter case and padding."""
        if name in self._positions:
            return name
        if len(found := self._by_key.get(name_key(name), [])) > 1:
            raise RulegenError(
                f"{shown(name)} could be any of the columns {listing(map(shown, found))}",
                help="rename one of them",
                place=self.source,
            )
        return next(iter(found), None)

    def require(self, name: str) -> str:
        return name if name in self._positions else self.require_all([name])[0]

    def require_all(self, names: Iterable[str]) -> list[str]:
        """Return the table's spelling of each name, or raise one error for all absent columns."""
        found = {name: self.find(name) for name in map(str, names)}  # pandas labels may be numbers
        if absent := [name for name, own in found.items() if own is None]:
            raise self._missing_columns_error(absent)
        return cast(list[str], list(found.values()))

    def column(
        self, name: str, type: Type, missing: tuple[str, ...] = (), *, infinities: bool = False
    ) -> Column:
        """Return a column as `type`, in which the codes in `missing` are blanks.

        Infinities are missing too, unless `infinities` keeps them.
        """
        name = self.require(name)
        if (key := (name, type, missing)) not in self._columns:
            column = convert(self._raw(name), type, missing)
            self._columns[key] = column if isinstance(column, Texts) else widened(column)
        column = self._columns[key]
        if infinities or isinstance(column, Texts) or not (infinite := np.isinf(column)).any():
            return column
        return np.where(infinite, np.nan, column)

    def input(self, input: Input, *, as_stored: bool = False) -> Column:
        """Read an input as it is declared, and refuse a value that is nearly a listed one.

        `as_stored` leaves infinities, integers and narrow floats to the evaluator, for speed.
        """
        name = self.require(input.name)
        is_plain = input.type.kind == "number" and not (
            input.missing or self.context.options.missing_words
        )
        if as_stored and is_plain and (numbers := self._stored(self._positions[name])) is not None:
            return numbers
        raw = self._raw(name)
        if as_stored and input.type == NUMBER and raw.cells.dtype.is_float():
            return convert(raw, NUMBER, input.missing)
        column = self.column(raw.name, input.type, input.missing, infinities=as_stored)
        if isinstance(column, Texts) and input.type.values:
            refuse_near_misses(raw, column, input.reading)
        return column

    def missing_codes(self, input: Input) -> tuple[str, ...]:
        """List an input's own missing codes, and those of the option that its column holds."""
        if not self.context.options.missing_words or not self.find(input.name):
            return input.missing
        if self.parent is not None:
            with suppress(RulegenError):  # a bad cell may be why rows were left out
                return self.parent.missing_codes(input)
        return codes_of(self._raw(self.require(input.name)), input)

    def declared(self, input: Input) -> Input:
        """Give the input as a rule file must declare it to read this table the same way."""
        type, codes = input.type, self.missing_codes(input)
        for code in codes:
            if type.key(code) in map(type.key, type.values):
                message = f"{shown(input.name)} lists {shown(code)}, so it cannot also mean missing"
                raise RulegenError(message, f"take it out of the list, or of {mention('missing')}")
        return replace(input, missing=codes)

    def infer(self, name: str) -> Type:
        name = self.require(name)
        if name not in self._types:
            kind = self.kind(name)
            self._types[name] = self.categories(name) if kind == "listed" else Type(kind)
        return self._types[name]

    def kind(self, name: str) -> Kind:
        """Infer a column's kind, without listing its values as `infer` does."""
        name = self.require(name)
        if name not in self._kinds:
            self._kinds[name] = kind_of(self._raw(name))
        return self._kinds[name]

    def categories(self, name: str) -> Type:
        """Return the listed type that holds every value of the column."""
        values = spellings(cast(Texts, self.column(name, TEXT)))
        if pair := lookalikes(values):
            both = " and ".join(map(shown, pair))
            fault = f"in column {shown(name)} look alike, but are two different values"
            self.context.note_once(name, "lookalikes", f"{both} {fault}", f"two cells {fault}")
        return listed(*values)

    def in_order(self, name: str, type: Type) -> Type:
        """Make a column's listed type `ordered`, if the source or the calendar gives an order."""
        order = self.context.ordered.get(self.require(name)) or calendar_order(type.values) or ()
        ordered = listed(*order, ordered=True)
        is_distinct = len({*map(ordered.key, order), ""}) > len(order) > 2
        return (
            ordered if is_distinct and type.values and all(map(ordered.find, type.values)) else type
        )

    def is_id(self, name: str) -> bool:
        """Tell whether a column only identifies the rows. A table's only column never does."""
        if len(self.names) == 1:
            return False
        if self.parent is not None:
            with suppress(RulegenError):  # a bad cell may be why rows were left out
                return self.parent.is_id(name)
        kind = self.kind(name)
        if kind == "number":
            values = cast(Numbers, self.column(name, NUMBER, infinities=True))
            return looks_like_numbered_id(name, values)
        return kind == "listed" and differs_in_every_row(cast(Texts, self.column(name, TEXT)))

    def cells(self, name: str) -> pl.Series:
        """Return a column's raw cells."""
        return self._raw(self.require(name)).cells

    def place(self, row: int) -> str:
        """Describe where a row is in the source, for a message."""
        return self.context.place(int(self._lines[row]))

    def _raw(self, name: str) -> RawColumn:
        if name in self.context.faults:
            raise self.context.faults[name]
        if name not in self._raw_columns:
            cells = self._cells[name] if self.rows is None else self._cells[name].gather(self.rows)
            self._raw_columns[name] = RawColumn(
                name,
                cells,
                self.context,
                self._lines,
                self._cells,
                self.context.options.missing_words,
            )
        return self._raw_columns[name]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        by_key: dict[str, list[str]] = {}
        for name in self.names:
            by_key.setdefault(name_key(name), []).append(name)
        return by_key

    def _missing_columns_error(self, absent: list[str]) -> RulegenError:
        guesses = [shown(guess) for name in absent[:3] if (guess := nearest(name, self.names))]
        help = f"the columns are {listing(map(shown, self.names))}"
        if len(guesses) == len(absent):
            help = f"did you mean {listing(guesses)}?"
        noun = "column" if len(absent) == 1 else "columns"
        return RulegenError(f"no {noun} {listing(map(shown, absent), most=50)}", help, self.source)
