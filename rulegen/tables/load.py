"""Reads a table from a file, a frame or a database."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

import numpy as np
import polars as pl

from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.options import mention
from rulegen.tables.context import Batch, ReadContext, numbered
from rulegen.tables.options import Data, ReadOptions, is_named
from rulegen.tables.polars_guards import require_working_threads
from rulegen.tables.read.files import open_file
from rulegen.tables.read.frames import table_of
from rulegen.tables.read.layout import no_rows
from rulegen.tables.table import Table
from rulegen.tables.values.texts import plain_text
from rulegen.tables.where import Where


def read(data: Data, options: ReadOptions, book: RuleBook | None = None) -> Table:
    """Read the rows of `data` for which `options.where` is true. There is at least one."""
    require_working_threads()
    if isinstance(data, Table):
        table = data
    elif is_named(data):
        with opened(data, options) as context:
            table = gathered(context)
        context.batches = lambda: iter(())  # the table now holds all that there is to see
    else:
        table = table_of(data, options)
    if not len(table):
        raise no_rows(table.context)
    return narrowed(table, options, book)


def hold(data: Data, options: ReadOptions) -> Table:
    """Read every row, whatever `where` says, into a table that can serve as `data` many times."""
    every_row = copy(options)
    every_row.where = None
    return read(data, every_row).hold()


def narrowed(table: Table, options: ReadOptions, book: RuleBook | None) -> Table:
    """Keep the rows for which `options.where` is true. There is at least one."""
    if options.where is not None:
        table = table.take(Where(options.where, table, book).rows(table))
        if not len(table):
            raise no_row_meets(options, table)
    return table


def no_row_meets(options: ReadOptions, table: Table) -> RulegenError:
    return RulegenError(f"no row meets the condition `{options.where}`", place=table.source)


@contextmanager
def opened(data: Data, options: ReadOptions, inputs: Iterable[Input] = ()) -> Iterator[ReadContext]:
    """Open a file, a database's table or a held one. Knowing the `inputs` can make that quicker."""
    if isinstance(data, Table) and (batch := data.batch):
        yield replace(data.context, batches=lambda: iter([batch]), encoded=frozenset())
        return
    if re.match(r"[\w+]+://", str(data)):  # not repeated, since it may hold a password
        help = f"give a file's path; for a database, a table's name and {mention('db', 'URL')}"
        raise RulegenError("DATA cannot be a URL", help)
    require_working_threads()
    if options.db is None:
        with open_file(data, options, [i.name for i in inputs if i.type.is_textual]) as context:
            yield context
        return
    from rulegen.tables.database.source import name_of, read_batches

    url, table_or_query = options.db, str(data)
    name = name_of(table_or_query)
    yield ReadContext(name, options, lambda: numbered(read_batches(url, table_or_query)))


def as_stored(frame: pl.DataFrame, context: ReadContext) -> pl.DataFrame:
    """Give a batch's columns the types that they have in the source."""
    return frame.with_columns(plain_text(cells) for cells in frame if cells.name in context.encoded)


def gathered(context: ReadContext, names: Iterable[str] | None = None) -> Table:
    """Join all the batches into one table, of every column or only of those in `names`."""
    keys = None if names is None else set(map(name_key, names))
    frames, lines = [], []
    for frame, numbers, _ in context.batches():
        wanted = frame[[c for c in frame.columns if keys is None or name_key(c) in keys]]
        frames.append(as_stored(wanted, context))
        lines.append(numbers)
    if not sum(map(len, lines)):
        raise no_rows(context)
    whole = Batch(pl.concat(frames, how="vertical_relaxed"), np.concatenate(lines))
    return Table.of(whole, context)
