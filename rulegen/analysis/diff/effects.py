"""Counts what an edit does to the rows of a table."""

from dataclasses import replace

import numpy as np
import polars as pl

from rulegen.analysis.diff.changes import Effect, Move, NumberChange, Subtotal
from rulegen.metrics.counting.counts import finite, ratio
from rulegen.metrics.counting.equality import equal_on_paper
from rulegen.metrics.counting.facts import Facts
from rulegen.metrics.counting.labels import with_listed_labels
from rulegen.metrics.counting.memory import TableCounter
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.accuracy import accuracy_of
from rulegen.metrics.figures.ranking import Ranking
from rulegen.metrics.rows import Rows
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices, Mask, Numbers
from rulegen.model.outputs import INVALID
from rulegen.model.statements import Decision
from rulegen.model.types import NUMBER, Type
from rulegen.plan.lower import lower
from rulegen.support.rounding import without_rounding_error
from rulegen.tables.invalid import valid_rows
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights
from rulegen.tables.write.frames import Added, as_series

_Shares = dict[str, pl.Series]


def effects_on(
    rows: Rows, books: tuple[RuleBook, RuleBook], pairs: list[tuple[Decision, Decision]]
) -> dict[str, Effect]:
    """Run each pair of outputs on the rows. The sample's label column is for the last decision."""
    effects = {}
    firsts = [now.name for _, now in pairs if books[1].decision_of(now).name == now.name]
    for pair in pairs:
        name = pair[1].name
        table, sample = rows.pick((books[1], pair[1]), (books[0], pair[0]))
        label, weight = sample.label if [name] == firsts[-1:] else None, sample.weight
        weights = read_weights(table, weight)
        old, new = (_Results(book, d, table) for book, d in zip(books, pair, strict=True))
        column = table.require(label) if label else table.find(name)
        judged = _valid_in_both(table, books, name, is_labelled=bool(column))
        column = column if len(judged) else None
        fits, aucs = [], []
        for book, decision, other in zip(books, pair, pair[::-1], strict=True) if column else ():
            # A label that only one of the files lists is one that the other always gets wrong.
            widened = replace(decision, type=_with_values_of(other.type, decision.type))
            plain = Sample(sample.source, label=label, weight=weight)
            counts = TableCounter(book, widened, plain, Facts()).count(judged)
            counts = with_listed_labels(counts, widened, plain)
            if counts.positive and (ranking := Metrics(book, widened, counts, plain).ranking):
                aucs.append(ranking)
            else:
                fits.append(accuracy_of(counts, widened.attribute.type))
        old_fit, new_fit = fits if len(fits) == 2 else (None, None)
        moved = _moved(old, new)
        is_number = all(each.attribute.type == NUMBER for each in pair)
        effects[name] = Effect(
            sample,
            len(table),
            _moves(old, new, moved, weights),
            old_fit,
            new_fit,
            _number_change(old, new, moved, weights) if is_number else None,
            _aucs(*aucs) if len(aucs) == 2 else None,
        )
    return effects


def _valid_in_both(
    table: Table, books: tuple[RuleBook, RuleBook], name: str, is_labelled: bool
) -> Table:
    """Keep the rows that both files decide, so that their accuracies can be compared."""
    for book, side in zip(books, ("old", "new"), strict=True):
        fate = f" for `{name}` in the {side} file" + ", and left out of accuracy" * is_labelled
        if not (valid := valid_rows(table, book.inputs_for([name]), fate)).all():
            table = table.take(valid)
    return table


def _with_values_of(other: Type, type: Type) -> Type:
    more = (value for value in other.values if type.values and type.find(value) is None)
    return replace(type, values=(*type.values, *more))


def _aucs(old: Ranking, new: Ranking) -> tuple[float, float]:
    """Give both AUCs from the same end of the totals, so that turning a scale round shows."""
    return old.auc, new.auc if old.is_reversed == new.is_reversed else 1 - new.auc


class _Results:
    """Holds what one file's version of an output gives for each row."""

    def __init__(self, book: RuleBook, decision: Decision, table: Table) -> None:
        self.book, self.decision = book, decision
        self.evaluation = run_plan(lower(book, [decision.name], validated=[decision.name]), table)
        self.column = self.evaluation.outcomes(decision.name)
        self.outcomes = self._series(self.column)

    def equals(self, other: "_Results") -> Mask:
        numbers = np.asarray(other.column)
        return equal_on_paper(self.book, self.decision.name, self.evaluation, numbers)

    def rules(self, rows: Indices, shares: _Shares) -> pl.Series:
        """Name the rule that decided each of the rows, or else those among `shares` that fired."""
        name = self.decision.name
        if not self.decision.collects:
            ids = self.evaluation.plan.decisions[name].field_values("rule")
            return pl.Series(ids, dtype=pl.String).gather(self.evaluation.fired(name)[rows])
        ids_where = (pl.when(share.is_not_null()).then(pl.lit(id)) for id, share in shares.items())
        blank = pl.Series([None], dtype=pl.String).new_from_index(0, len(rows))
        joined = pl.concat_str([pl.lit(blank), *ids_where], separator=", ", ignore_nulls=True)
        fired = pl.select(joined.replace("", None)).to_series()
        return fired.set(pl.Series(self.evaluation.invalid[rows]), INVALID)

    def shares(self, rows: Indices) -> _Shares:
        """Give what each rule of a `sum` or `all` adds to the rows: null where it does not fire."""
        found = self.evaluation.shares(self.decision.name) if self.decision.collects else ()
        return {
            id: self._series(share[rows])
            .cast(pl.String)
            .fill_null("")
            .set(pl.Series(~fired[rows]), None)
            for id, (fired, share) in zip(self.decision.rule_ids, found, strict=False)
        }

    def _series(self, column: Column) -> pl.Series:
        return as_series(Added(self.decision.name, self.decision.attribute.type, column))


def _moved(old: _Results, new: _Results) -> Mask:
    was, now = old.outcomes, new.outcomes
    is_comparable = was.dtype == now.dtype
    differs = was.ne_missing(now) if is_comparable else was.is_not_null() | now.is_not_null()
    moved: Mask = differs.to_numpy()
    if old.decision.attribute.type == new.decision.attribute.type == NUMBER:
        return moved & ~old.equals(new) & ~new.equals(old)
    return moved


def _number_change(old: _Results, new: _Results, moved: Mask, weights: Numbers) -> NumberChange:
    was, now = np.asarray(old.column), np.asarray(new.column)
    had, has = ~np.isnan(was), ~np.isnan(now)

    def total(amounts: Numbers, rows: Mask) -> float | None:
        return finite(without_rounding_error((amounts[rows] * weights[rows]).sum()))

    def mean(change: float | None, rows: Mask) -> float | None:
        return None if change is None else finite(ratio(change, float(weights[rows].sum())))

    with np.errstate(all="ignore"):
        change = total(now - was, moved & had & has)
        return NumberChange(
            total(was, had),
            total(now, has),
            change,
            mean(change, had & has),
            mean(change, moved & had & has),
            Subtotal(int((has & ~had).sum()), total(now, has & ~had)),
            Subtotal(int((had & ~has).sum()), total(was, had & ~has)),
        )


def _without_common(old: _Shares, new: _Shares) -> tuple[_Shares, _Shares]:
    """Cancel the rules that add the same to every row, and then those of one id row by row."""
    old, new = dict(old), dict(new)
    for id in sorted(old, key=lambda id: not (id in new and old[id].equals(new[id]))):
        alike = (other for other in (id, *new) if other in new and old[id].equals(new[other]))
        if (twin := next(alike, None)) is not None:
            del old[id], new[twin]
    for id in old.keys() & new.keys():
        is_same = old[id].eq_missing(new[id])
        old[id], new[id] = old[id].set(is_same, None), new[id].set(is_same, None)
    return old, new


def _moves(old: _Results, new: _Results, moved: Mask, weights: Numbers) -> tuple[Move, ...]:
    rows = np.flatnonzero(moved)
    if not len(rows):
        return ()
    shares = _without_common(old.shares(rows), new.shares(rows))
    columns = (old.outcomes.gather(rows), new.outcomes.gather(rows))
    rules = (old.rules(rows, shares[0]), new.rules(rows, shares[1]))
    names = ("old", "new", "old_rule", "new_rule", "cases")
    was, now = pl.col("old"), pl.col("new")
    is_listed = all(each.decision.attribute.type.outcomes for each in (old, new))
    outcomes = [] if is_listed else [was.first(), now.first()]
    groups = (
        pl.DataFrame(dict(zip(names, (*columns, *rules, weights[rows]), strict=True)))
        .group_by(names[:4] if is_listed else names[2:4], maintain_order=True)
        .agg(
            *outcomes,
            pl.col("cases").sum(),
            rows=pl.len(),
            varies=pl.lit(False) if is_listed else (was.n_unique() > 1) | (now.n_unique() > 1),
        )
        .sort("rows", descending=True, maintain_order=True)
    )
    return tuple(Move(**group) for group in groups.iter_rows(named=True))
