"""Describes where a table's rows come from, and holds what its batches share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from rulegen.model.columns import Indices
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.options import DateOrder, DecimalMark, ReadOptions


class Batch(NamedTuple):
    """Holds some rows, each one's line or row number, and the share of the source read so far."""

    frame: pl.DataFrame
    lines: Indices
    done: float | None = None


@dataclass
class ReadContext:
    """Holds a source's name, options and detected formats, so that its batches are read alike."""

    name: str
    options: ReadOptions
    batches: Callable[[], Iterator[Batch]] = lambda: iter(())
    separator: str | None = None
    numbered_by_line: bool = False
    is_escaped: bool = False  # whether it is a CSV file in which `score` has escaped formulas
    categorical: frozenset[str] = frozenset()  # columns that the source itself calls categories
    ordered: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the values of some of those
    faults: dict[str, RulegenError] = field(default_factory=dict)  # of columns that are unreadable
    encoded: frozenset[str] = frozenset()  # columns of text that the batches hold as categoricals
    marks: dict[str, DecimalMark] = field(default_factory=dict)
    orders: dict[str, DateOrder] = field(default_factory=dict)
    _noted: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.name = self.name.encode(errors="replace").decode()  # a file's name may be any bytes

    def place(self, line: int) -> str:
        return f"{self.name}:{line}" if self.numbered_by_line else f"{self.name}, row {line}"

    def note_once(
        self, column: str, kind: str, message: str, without_cells: str | None = None
    ) -> None:
        if (column, kind) not in self._noted:
            self._noted.add((column, kind))
            note(kind, message, without_cells, column=column)


def numbered(frames: Iterable[pl.DataFrame], total: int | None = None) -> Iterator[Batch]:
    """Turn frames into batches whose rows are numbered from 1."""
    seen = 0
    for frame in frames:
        first, seen = seen + 1, seen + frame.height
        yield Batch(frame, np.arange(first, seen + 1), seen / total if total else None)


def unreadable(context: ReadContext, kind: str, error: Exception) -> RulegenError:
    cause = str(error).strip().partition("\n")[0]
    return RulegenError(f"cannot read this as {kind}: {cause}", place=context.name)


def decoded(data: bytes, context: ReadContext, first_line: int = 1) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise undecodable(context, first_line + data.count(b"\n", 0, error.start)) from None


def undecodable(
    context: ReadContext, line: int | None = None, encoding: str = "utf-8"
) -> RulegenError:
    return RulegenError(
        f"the text is not {encoding.upper()}",
        help=f"name its encoding: {mention('encoding', 'cp1252')}, "
        f"{mention('encoding', 'gbk')}, {mention('encoding', 'utf-16-le')}, …",
        place=context.place(line) if line else context.name,
    )
