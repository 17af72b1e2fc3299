"""Compares two versions of an output on a table that is in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rulegen.analysis.diff.moves import Items, Results, Shares, differing
from rulegen.analysis.diff.versions import OutputVersion
from rulegen.metrics.counting.counts import MONEY, Counts
from rulegen.metrics.counting.equality import equal_on_paper
from rulegen.metrics.counting.facts import Facts, facts_of
from rulegen.metrics.counting.grouping import addends_of, coded
from rulegen.metrics.counting.memory import TableCounter
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Indices
from rulegen.model.statements import Decision
from rulegen.model.types import NUMBER
from rulegen.plan.lower import lower
from rulegen.tables.invalid import InvalidRows
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.tables.weights import read_weights
from rulegen.tables.write.frames import Added, as_series
from rulegen.targets.numpy.evaluate import Evaluation


@dataclass(frozen=True)
class TableRows:
    """Holds rows that have been read. They are `ComparedRows`, in which each row is an item."""

    table: Table

    @property
    def outline(self) -> Table:
        return self.table

    def facts(self, book: RuleBook, sample: Sample) -> Facts:
        whole = self.table.parent or self.table
        return facts_of(book, sample, whole, lambda _: whole)

    def items(self, versions: Sequence[OutputVersion], sample: Sample, facts: Facts) -> Items:
        table = self.table
        weights = None if sample.weight is None else read_weights(table, sample.weight)
        runs = [run_plan(lower(b, [d.name], validated=[d.name]), table) for b, d in versions]
        old, new = (_results(v.decision, run) for v, run in zip(versions, runs, strict=True))
        moved = differing(old.outcomes, new.outcomes)
        if all(each.decision.attribute.type == NUMBER for each in versions):
            for (book, decision), run, other in zip(versions, runs, (new, old), strict=True):
                moved = moved & ~equal_on_paper(book, decision.name, run, other.outcomes.to_numpy())
        columns = facts.columns(table)
        event = coded(columns["event"]) if "event" in columns else None
        by = coded(columns["by"], facts.group_type) if "by" in columns else None
        money = {name: np.asarray(columns[name]) for name in MONEY if name in columns}
        return Items(old, new, moved, event, by, addends_of(weights, money))

    def valid_for(self, version: OutputVersion) -> tuple["TableRows", InvalidRows]:
        invalid = InvalidRows()
        valid = invalid.check(self.table, version.inputs)
        return TableRows(self.table.take(valid)) if invalid.rows else self, invalid

    def count(self, version: OutputVersion, sample: Sample, facts: Facts) -> Counts:
        return TableCounter(*version, sample, facts).count(self.table)


def _results(decision: Decision, evaluation: Evaluation) -> Results:
    name = decision.name

    def series(column: Column) -> pl.Series:
        return as_series(Added(name, decision.attribute.type, column))

    def rules(rows: Indices) -> pl.Series:
        ids = evaluation.plan.decisions[name].field_values("rule")
        return pl.Series(ids, dtype=pl.String).gather(evaluation.fired(name)[rows])

    def shares(rows: Indices) -> Shares:
        found = evaluation.shares(name) if decision.collects else ()
        return {
            id: series(share[rows]).cast(pl.String).fill_null("").set(pl.Series(~fired[rows]), None)
            for id, (fired, share) in zip(decision.rule_ids, found, strict=False)
        }

    return Results(decision, series(evaluation.outcomes(name)), evaluation.invalid, rules, shares)
