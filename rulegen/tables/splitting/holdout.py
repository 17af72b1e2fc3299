"""Sets rows aside, by a condition or by a hash of their values, as the rule file records."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask, Numbers
from rulegen.model.outputs import DECISION_FIELDS, outcome_behind, output_name
from rulegen.model.record import holdouts_in
from rulegen.model.statements import Holdout
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, names_of
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.splitting.hashing import Hashes, hash_cells, mix, named
from rulegen.tables.splitting.repeats import case_numbers, rows_per_case
from rulegen.tables.table import Table
from rulegen.tables.where import Where

_COARSEST = 1.2  # A key may put this many times as many rows together as all the columns do.
_LONG_KEY = 8  # With this many columns, it need only part the rows into `_MANY_GROUPS`.
_MANY_GROUPS = 500


class Draw(NamedTuple):
    """Marks the rows that a holdout draws. If it `is_recognised`, they are those it first drew."""

    holdout: Holdout
    rows: Mask
    is_recognised: bool


def draw(table: Table, holdout: Holdout, weight: str | None = None) -> Draw:
    """Draw the rows that a recorded holdout sets aside, whatever columns have been added."""

    def drawn() -> Draw:
        keys, is_recognised = _recorded_keys(table.as_written(), holdout)
        return Draw(holdout, _drawn(table, keys, holdout, weight), is_recognised)

    return table.remembered((holdout, weight), drawn)


def earlier_draws(table: Table, share: float, book: RuleBook, weight: str | None) -> Iterator[Draw]:
    """Draw by each holdout that the book recorded on this table, or on one that it grew from."""
    for holdout in (each for each in holdouts_in(book) if each.condition is None):
        with suppress(RulegenError):  # It was drawn on a table with other columns.
            keys, is_recognised = _recorded_keys(table.as_written(), holdout)
            if is_recognised:
                yield _recording(table, keys, holdout._replace(share=share), weight)


def new_draw(
    table: Table, share: float, columns: Iterable[str], repeats: int | None, weight: str | None
) -> Draw:
    """Draw by as few of the columns as tell the rows apart. See `Holdout` for `repeats`."""
    key, keys = _key(table.as_written(), list(dict.fromkeys(columns)), repeats)
    return _recording(table, keys, Holdout(share, key, repeats), weight)


def set_aside(
    table: Table, holdout: float | str, book: RuleBook, left_out: Iterable[str], weight: str | None
) -> Draw:
    """Pick the rows for a condition, or draw a share: as the book has before, or else plainly."""
    if isinstance(holdout, str):
        drawn = conditional_draw(table, holdout, book)
    else:
        earlier = next(earlier_draws(table, holdout, book, weight), None)
        drawn = earlier or plain_draw(table, holdout, left_out)
    require_some(drawn.rows, holdout, table)
    return drawn


def plain_draw(table: Table, share: float, left_out: Iterable[str] = ()) -> Draw:
    """Draw by any columns but ids and those `left_out`, where there is no target to go by."""
    names = [name for name in _own_columns(table, left_out) if not _is_id(table, name)]
    cells = [hash_cells(table, name) for name in names]
    repeats = rows_per_case(cells, np.zeros(len(table), np.intp))
    return new_draw(table, share, names or table.names, repeats, None)


def conditional_draw(table: Table, condition: str, book: RuleBook) -> Draw:
    """Set aside the rows that meet a condition, in the book's words if it took the same rows."""
    truth = _truth(table, condition, book)
    if unknown := int(np.isnan(truth).sum()):
        message = f"`{condition}` is unknown for {counted(unknown, 'row')} with a blank"
        note("blanks", f"{message}, and such rows are not set aside", rows=unknown)
    for earlier in holdouts_in(book):
        with suppress(RulegenError):  # It names columns or values that this table lacks.
            if earlier.condition and np.array_equal(
                rows_meeting(table, earlier.condition, book), truth == 1
            ):
                condition = earlier.condition
    return Draw(Holdout(condition=condition), truth == 1, True)


def rows_meeting(table: Table, condition: str, book: RuleBook) -> Mask:
    """Mark the rows that a holdout's condition sets aside."""
    return np.asarray(_truth(table, condition, book) == 1)


def without_holdout_columns(
    table: Table, names: Iterable[str], holdout: float | str | None
) -> list[str]:
    """Leave out the columns that a holdout's condition reads, each with a note.

    The rows set aside differ from all the others in those, so nothing learned there carries over.
    """
    read = set(map(table.find, names_mentioned(holdout))) if isinstance(holdout, str) else set()
    kept = []
    for name in names:
        if name not in read:
            kept.append(name)
            continue
        message = f"left out `{name}`: {mention('holdout')} parts the rows by it"
        note("column left out", f"{message}; {mention('columns')} would keep it", column=name)
    return kept


def format_1_draw(table: Table, share: float, left_out: Iterable[str] = ()) -> Mask:
    """Draw rows as they were drawn for format 1: by every column, and each row singly."""
    whole = table.parent or table
    names = _own_columns(whole, left_out)
    keys = _sum((named(hash_cells(whole, n, False), n) for n in names), len(whole))
    return _drawn(table, keys, Holdout(share, (), repeats=1), None)


def require_some(aside: Mask, holdout: float | str, table: Table) -> None:
    """Refuse a holdout that sets aside none of the rows, or all."""
    if aside.all() or not aside.any():
        rows = "the " * (len(table) > 1) + counted(len(table), "row")
        message = (
            f"{mention('holdout', holdout)} sets {'all' if aside.any() else 'none'} of {rows} aside"
        )
        help = f"give another share; to learn from a small table, use {mention('folds')}"
        if isinstance(holdout, str):
            help = "give a condition that some of the rows meet, such as those of the latest months"
        raise RulegenError(message, help, table.source)


def _truth(table: Table, condition: str, book: RuleBook) -> Numbers:
    """Test a condition on columns alone, since an edit to anything derived would move the rows."""
    for name in names_mentioned(condition):
        if not table.find(name) and any(name_key(name) == name_key(d.name) for d in book.derived):
            message = f"{mention('holdout')} reads only columns, and `{name}` is derived"
            raise RulegenError(message, "write out its calculation in the condition")
    return Where(condition, table, RuleBook(book.inputs), "holdout").truth(table)


def _drawn(table: Table, keys: Hashes, holdout: Holdout, weight: str | None) -> Mask:
    """Draw the table's rows, by the `keys` of all the rows that there were before `where`."""
    whole, weights = table.parent or table, None
    if weight is not None and holdout.repeats is not None:
        with suppress(RulegenError):
            weights = np.asarray(whole.column(weight, NUMBER))
    cases = case_numbers(keys, holdout.repeats, weights).astype(np.uint64)
    aside = mix(keys + mix(cases)) / 2.0**64 < holdout.share
    return aside if table.rows is None else aside[table.rows]


def _recording(table: Table, keys: Hashes, holdout: Holdout, weight: str | None) -> Draw:
    """Draw the rows, with a record that will recognise this table."""
    holdout = holdout._replace(rows=len(keys), checksum=_checksum(keys), is_seen=False)
    return Draw(holdout, _drawn(table, keys, holdout, weight), True)


def _checksum(keys: Hashes) -> str:
    """Give eight digits of one row's key, and four of the sum of all the keys."""
    return f"{int(keys.max()) % 16**8:08x}{int(keys.sum()) % 16**4:04x}"


def _is_recognised(keys: Hashes, holdout: Holdout) -> bool:
    """Tell whether the values are unchanged: of all the rows, or of one if rows came or went."""
    if len(keys) == holdout.rows:
        return _checksum(keys) == holdout.checksum
    return bool((keys % np.uint64(16**8) == int(holdout.checksum[:8], 16)).any())


def _recorded_keys(table: Table, holdout: Holdout) -> tuple[Hashes, bool]:
    """Hash the rows, and say if they are recognised. One renamed column is found by its values."""
    present = [name for name in holdout.columns if table.find(name)]
    absent = [name for name in holdout.columns if name not in present]
    keys = _sum((named(hash_cells(table, name), name) for name in present), len(table))
    if not absent:
        return keys, _is_recognised(keys, holdout)
    for other in table.names if len(absent) == 1 else ():
        if _is_recognised(mended := keys + named(hash_cells(table, other), absent[0]), holdout):
            return mended, True
    raise RulegenError(
        f"cannot tell which rows were set aside without {names_of(absent)}",
        help=f"they were drawn by their values in {names_of(holdout.columns)}; "
        f"give a table that has those, or leave out {mention('holdout')}",
        place=table.source,
    )


def _key(table: Table, names: list[str], repeats: int | None) -> tuple[tuple[str, ...], Hashes]:
    """Choose columns, the most varied first, until they part the rows about as well as all do."""

    def hashes(name: str) -> Hashes:
        return named(hash_cells(table, name), name)

    ties, every = {}, np.zeros(len(table), np.uint64)
    for name in names:
        ties[name] = _ties(cells := hashes(name))
        every += cells
    # Rows that are drawn singly are told apart by their order, so they must not differ at all.
    enough = _ties(every) * (_COARSEST if repeats is None else 1)
    key: list[str] = []
    keys, left = np.zeros(len(table), np.uint64), np.inf
    for name in sorted(names, key=lambda name: (ties[name], name_key(name))):
        if len(key) == _LONG_KEY and repeats is None:
            enough = max(enough, len(table) ** 2 / _MANY_GROUPS)
        if left > enough and (tied := _ties(wider := keys + hashes(name))) < left:
            key, keys, left = [*key, name], wider, tied
    return tuple(key), keys


def _ties(keys: Hashes) -> int:
    """Count the pairs of rows that have the same key."""
    return int((np.unique(keys, return_counts=True)[1] ** 2).sum())


def _sum(columns: Iterable[Hashes], rows: int) -> Hashes:
    return sum(columns, np.zeros(rows, np.uint64))


def _own_columns(table: Table, left_out: Iterable[str]) -> Sequence[str]:
    """List the columns, less those that `score` adds and those `left_out`."""
    keys = set(map(name_key, table.names))
    suffix = output_name("", "outcome")
    stems = (key.removesuffix(suffix) for key in keys if key.endswith(suffix))
    decisions = (stem for stem in stems if output_name(stem, "rule") in keys)
    added = {output_name(decision, field) for decision in decisions for field in DECISION_FIELDS}
    added |= {key for key in keys if outcome_behind(key) in keys} | set(map(name_key, left_out))
    return [name for name in table.names if name_key(name) not in added]


def _is_id(table: Table, name: str) -> bool:
    with suppress(RulegenError):  # A column with a bad cell may not be needed at all.
        return table.is_id(name)
    return False
