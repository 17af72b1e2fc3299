"""Works out who moves between two versions of an output, from rows or from groups of them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from rulegen.analysis.diff.changes import Move, NumberChange, Subtotal
from rulegen.metrics.counting.counts import Group, finite, merged, ratio, split
from rulegen.metrics.counting.grouping import Coded, Grouping
from rulegen.metrics.figures.totals import Sums, Whole, sums_of
from rulegen.model.columns import Indices, Mask, Numbers
from rulegen.model.outputs import INVALID
from rulegen.model.statements import Decision
from rulegen.model.types import Value
from rulegen.support.rounding import without_rounding_error

# What each rule of a `sum` or `all` adds to some items, as text: null where it does not fire.
Shares = dict[str, pl.Series]


class Results(NamedTuple):
    """Holds what one file's version of an output gives for each item.

    `rules` names the rule that decides some of the items. A `sum` or `all` has `shares` instead.
    """

    decision: Decision
    outcomes: pl.Series
    is_invalid: Mask
    rules: Callable[[Indices], pl.Series]
    shares: Callable[[Indices], Shares]


class Items(NamedTuple):
    """Holds both versions' results for rows, or for groups of rows that a database has added up.

    `addends` has each item's part in the fields of a `Tally`.
    """

    old: Results
    new: Results
    moved: Mask
    event: Coded | None
    by: Coded | None
    addends: Mapping[str, Numbers]

    def sums(self, key: Coded, among: Indices | None = None) -> dict[Value, Sums]:
        """Add up all the items, or some of them, for each value of a key."""
        own = {name: c if among is None else c.take(among) for name, c in self.addends.items()}
        tallies = Grouping(key, self.event).tallies(own, among)
        cells = [(Group(0, None, None, event, value), tally) for (value, event), tally in tallies]
        parts = split(merged(cells), lambda group: group.by)
        return {value: sums_of(part.items()) for value, part in parts.items()}


def differing(old: pl.Series, new: pl.Series) -> Mask:
    """Mark the items whose outcomes are not exactly the same."""
    differs = (
        old.ne_missing(new) if old.dtype == new.dtype else old.is_not_null() | new.is_not_null()
    )
    return differs.to_numpy()


def moves_of(items: Items, whole: Whole) -> list[tuple[Move, Sums]]:
    """Group the items that move by their rules and any listed outcomes, the largest group first."""
    old, new, moved = items.old, items.new, np.flatnonzero(items.moved)
    if not len(moved):
        return []
    shares = _without_common(old.shares(moved), new.shares(moved))
    columns = {"old": old.outcomes.gather(moved), "new": new.outcomes.gather(moved)}
    columns["old_rule"] = _rule_names(old, moved, shares[0])
    columns["new_rule"] = _rule_names(new, moved, shares[1])
    is_listed = all(each.decision.attribute.type.outcomes for each in (old, new))
    was, now = pl.col("old"), pl.col("new")
    groups = (
        pl.DataFrame({**columns, "items": moved})
        .group_by(list(columns)[0 if is_listed else 2 :], maintain_order=True)
        .agg(
            *([] if is_listed else [was.first(), now.first()]),
            "items",
            varies=pl.lit(False) if is_listed else (was.n_unique() > 1) | (now.n_unique() > 1),
        )
    )
    codes, members = np.zeros(len(items.moved), np.intp), groups.drop_in_place("items")
    codes[np.concatenate([each.to_numpy() for each in members])] = np.repeat(
        np.arange(len(members)), members.list.len().to_numpy()
    )
    sums = items.sums(Coded(codes, range(len(members))), moved)
    found = []
    for at, group in enumerate(groups.iter_rows(named=True)):
        own = sums[at]
        found.append((Move(**group, rows=own.rows, cases=own.cases, totals=whole.totals(own)), own))
    return sorted(found, key=lambda pair: -pair[0].rows)


def number_change(items: Items) -> NumberChange:
    was, now, moved = items.old.outcomes.to_numpy(), items.new.outcomes.to_numpy(), items.moved
    had, has = ~np.isnan(was), ~np.isnan(now)
    rows = items.addends.get("rows", np.ones(len(moved)))
    weights = items.addends.get("weight", rows)

    def total(amounts: Numbers, among: Mask) -> float | None:
        return finite(without_rounding_error((amounts[among] * weights[among]).sum()))

    def mean(change: float | None, among: Mask) -> float | None:
        return None if change is None else finite(ratio(change, float(weights[among].sum())))

    with np.errstate(all="ignore"):
        change = total(now - was, moved & had & has)
        return NumberChange(
            total(was, had),
            total(now, has),
            change,
            mean(change, had & has),
            mean(change, moved & had & has),
            Subtotal(int(rows[has & ~had].sum()), total(now, has & ~had)),
            Subtotal(int(rows[had & ~has].sum()), total(was, had & ~has)),
        )


def _rule_names(results: Results, items: Indices, shares: Shares) -> pl.Series:
    """Name the rule that decided each of the items, or else those among `shares` that fired."""
    if not results.decision.collects:
        return results.rules(items)
    ids_where = (pl.when(share.is_not_null()).then(pl.lit(id)) for id, share in shares.items())
    blank = pl.Series([None], dtype=pl.String).new_from_index(0, len(items))
    joined = pl.concat_str([pl.lit(blank), *ids_where], separator=", ", ignore_nulls=True)
    fired = pl.select(joined.replace("", None)).to_series()
    return fired.set(pl.Series(results.is_invalid[items]), INVALID)


def _without_common(old: Shares, new: Shares) -> tuple[Shares, Shares]:
    """Cancel the rules that add the same to every item, and then those of one id item by item."""
    old, new = dict(old), dict(new)
    for id in sorted(old, key=lambda id: not (id in new and old[id].equals(new[id]))):
        alike = (other for other in (id, *new) if other in new and old[id].equals(new[other]))
        if (twin := next(alike, None)) is not None:
            del old[id], new[twin]
    for id in old.keys() & new.keys():
        is_same = old[id].eq_missing(new[id])
        old[id], new[id] = old[id].set(is_same, None), new[id].set(is_same, None)
    return old, new
