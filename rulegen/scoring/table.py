"""Gives every row of a table, in order, with what the rules decide for it."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import polars as pl

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask, Numbers, Texts
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER
from rulegen.plan.steps import Output, Plan
from rulegen.scoring.options import ScoreOptions
from rulegen.scoring.selection import (
    added_in_condition,
    best_first,
    best_of,
    ranking_column,
    rows_wanted,
)
from rulegen.scoring.warnings import RowWarnings
from rulegen.support.errors import RulegenError
from rulegen.support.files import PathLike, guard_output
from rulegen.support.formatting import listing, shown
from rulegen.support.options import mention
from rulegen.support.parallel import in_parallel
from rulegen.support.progress import Advance, progress
from rulegen.tables.context import ReadContext
from rulegen.tables.load import as_stored, gathered, opened
from rulegen.tables.names import split
from rulegen.tables.options import is_named
from rulegen.tables.polars_guards import require_threads_to_run, require_working_threads
from rulegen.tables.read.frames import as_polars, is_a, table_of
from rulegen.tables.read.layout import no_rows
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.tables.values.formulas import starts_like_formula
from rulegen.tables.where import Where
from rulegen.tables.write.earlier import is_earlier_output
from rulegen.tables.write.files import as_csv_file, format_of, write
from rulegen.tables.write.frames import Added, extended, taken
from rulegen.targets.python.runtime.numbers import shortened

_Filter = Callable[[Table], Mask]


def score_table(book: RuleBook, plan: Plan, options: ScoreOptions) -> Any:
    """Give the scored rows as a frame of the data's own library; for a path, of Polars."""
    scorer, data = _Scorer(book, plan, options), options.data
    if is_named(data):
        with opened(data, options, plan.inputs) as origin:
            return pl.concat(scorer.batches(origin), how="vertical_relaxed")
    if options.where or options.missing_words or isinstance(data, pl.LazyFrame):
        require_working_threads()
    else:
        require_threads_to_run(plan.inputs, data)
    return scorer.lazily(data) if isinstance(data, pl.LazyFrame) else scorer.frame(data)


def score_file(book: RuleBook, plan: Plan, options: ScoreOptions) -> None:
    """Score a batch at a time into the output file, or as CSV onto standard output for `-`."""
    if not is_named(options.data):
        message = f"with {mention('output')}, the data is a path"
        raise RulegenError(message, "without it, `score` takes a frame and gives one")
    output = cast(PathLike, options.output)
    added = [options.prefix + column.name for column in plan.outputs]
    is_own = partial(is_earlier_output, added=added, derived=[each.name for each in book.derived])
    inputs = book.source, options.file_of(options.data)
    guard_output(output, *inputs, force=options.force, is_own=is_own)
    # A name that cannot be written is refused before the work too.
    is_text = format_of(output) in (".csv", ".tsv")
    is_on_screen = str(output) == "-" and sys.stdout is not None and sys.stdout.isatty()
    with (
        opened(options.data, options, plan.inputs) as origin,
        progress("Scoring", not is_on_screen) as advance,
    ):
        batches = _Scorer(book, plan, options, is_text).batches(origin, advance)
        write(batches, output, origin, options.strict, _numeric_columns(plan, options))


def score_as_csv(book: RuleBook, plan: Plan, options: ScoreOptions) -> bytes:
    """Give what `score_file` would write to a CSV file, without writing one."""
    with opened(options.data, options, plan.inputs) as origin:
        return as_csv_file(_Scorer(book, plan, options, is_text=True).batches(origin), origin)


def _numeric_columns(plan: Plan, options: ScoreOptions) -> set[str]:
    """Name the inputs whose every cell must be a number, or a blank that looks like no formula."""
    numbers = (input for input in plan.inputs if input.type == NUMBER)
    codes = options.missing_words
    names = {i.name for i in numbers if not any(map(starts_like_formula, (*i.missing, *codes)))}
    return names - {options.prefix + output.name for output in plan.outputs}


def _without_noise(amounts: Numbers) -> Numbers:
    """Turn 3.3000000000000003 into 3.3, as the exported script does."""
    with np.errstate(all="ignore"):
        short, is_same = shortened(amounts)
    return np.where(is_same, short, amounts)


def kept_columns(table: Table, plan: Plan, options: ScoreOptions) -> tuple[str, ...]:
    """Name the table's columns that go into the result. None may be named like an added one."""
    names = table.names
    if options.keep is not None:
        names = tuple(dict.fromkeys(table.require_all(filter(None, split(options.keep, table)))))
    added = {name_key(options.prefix + output.name) for output in plan.outputs}
    if clashes := [shown(name) for name in names if name_key(name) in added]:
        raise RulegenError(
            f"the table already has {listing(clashes)}, which scoring would add",
            help=f"rename the new columns with {mention('prefix', 'new_')}, "
            f"or choose others with {mention('keep')}",
            place=table.source,
        )
    return names


@dataclass(frozen=True)
class _Scorer:
    book: RuleBook
    plan: Plan
    options: ScoreOptions
    is_text: bool = False  # whether the rows will be spelled out, for people to read

    def frame(self, frame: Any) -> Any:
        if not (
            is_a(frame, "pandas", "DataFrame") or is_a(frame, "pyarrow", "Table", "RecordBatch")
        ):
            frame = as_polars(frame)
        table, warnings = table_of(frame, self.options), RowWarnings()
        scored = self._score(frame, table, self._where(table), warnings)
        warnings.report(self.options.strict)
        if (top := self.options.limit) is None:
            return scored
        scores = np.asarray(scored[self._ranked_by], dtype=float)
        return taken(scored, best_first(scores, rows_wanted(top, len(scores))))

    def lazily(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        """Refuse absent columns and clashes now, and leave the rest until it is collected."""
        empty = pl.DataFrame(schema=frame.collect_schema())
        schema = self._score(empty, table_of(empty, self.options), None, RowWarnings()).schema
        # Filtering or cutting the rows first would change which are the best.
        return frame.map_batches(
            self.frame, schema=schema, predicate_pushdown=False, slice_pushdown=False
        )

    def batches(
        self, origin: ReadContext, advance: Advance = lambda done: None
    ) -> Iterator[pl.DataFrame]:
        scored = self._every_batch(origin, advance)
        if (top := self.options.limit) is None:
            yield from scored
            return
        column = self._ranked_by
        # A share of all the rows is the most that a share of those which meet `where` can be.
        total = sum(len(batch.lines) for batch in origin.batches()) if isinstance(top, float) else 0
        best, rows = best_of(scored, column, rows_wanted(top, total))
        yield best.head(rows_wanted(top, rows))

    @property
    def _ranked_by(self) -> str:
        return (
            self.options.prefix + ranking_column(self.book, self.plan, self.options.decision).name
        )

    def _every_batch(self, origin: ReadContext, advance: Advance) -> Iterator[pl.DataFrame]:
        warnings, where, rows = RowWarnings(), None, 0
        for batch in origin.batches():
            table = Table.of(batch, origin)
            if not len(table):
                continue
            if (condition := self.options.where) is not None and where is None:
                # A later batch may hold the value that the condition names.
                seen = table if batch.done == 1 else gathered(origin, names_mentioned(condition))
                where = self._where(seen)
            rows += len(table)
            yield self._score(as_stored(batch.frame, origin), table, where, warnings)
            advance(batch.done)
        if not rows:
            raise no_rows(origin)
        warnings.report(self.options.strict)

    def _where(self, seen: Table) -> _Filter | None:
        """Make the test of `where`. The table `seen` shows the values of the columns it names."""
        if self.options.where is None:
            return None
        added = added_in_condition(self.book, self.plan, seen, self.options)
        where = Where(self.options.where, seen, RuleBook((*self.book.statements, *added)))

        def rows(table: Table) -> Mask:
            if not added:
                return where.rows(table)
            scored = run_plan(self.plan, table)
            return where.rows(table, {i.name: scored.column(o) for i, o in added.items()})

        return rows

    def _score(self, frame: Any, table: Table, where: _Filter | None, warnings: RowWarnings) -> Any:
        positions = {name: position for position, name in enumerate(table.names)}
        kept = [positions[name] for name in kept_columns(table, self.plan, self.options)]
        rows = None if where is None else where(table)
        if rows is not None:
            table = table.take(rows)
        evaluation = run_plan(self.plan, table, finds_unknowns=True)
        warnings.count(table, evaluation)

        def added(output: Output) -> Added:
            column = evaluation.column(output)
            if output.field == "value" and not isinstance(column, Texts):
                # It may be the caller's own array under another name, so it is always copied.
                is_spelled = self.is_text and output.type == NUMBER
                column = _without_noise(column) if is_spelled else column.copy()
            return Added(self.options.prefix + output.name, output.type, column)

        return extended(frame, kept, rows, in_parallel(added, self.plan.outputs, len(table)))
