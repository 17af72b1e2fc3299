"""Adds to a measurement what watching rules in production needs: a baseline table, and gates."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from rulegen.metrics.decision import Metrics, ReferenceCounts
from rulegen.metrics.gates import check_gate
from rulegen.metrics.measure import Measurement, measure, measure_on, require_labels
from rulegen.metrics.options import MeasureOptions, MonitorOptions, SampleOptions
from rulegen.metrics.rows import Rows
from rulegen.metrics.stability.bands import BandCounter
from rulegen.metrics.stability.index import stability_of
from rulegen.metrics.stability.memory import MemoryBands
from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import names_of
from rulegen.support.notes import note
from rulegen.support.options import mention, shared
from rulegen.tables.options import Data, ReadOptions, is_file, is_named, new_names
from rulegen.tables.table import Table


def monitor(book: RuleBook, options: MeasureOptions) -> Measurement:
    """Measure the rules, compare them with any baseline, and check the gates."""
    book.require_decision()
    if options.baseline is not None or (options.watches_drift and len(book.decisions) > 1):
        options = replace(options, data=rows_or_name(book, options.data, options))
    return monitored(measure(book, options), options.data, options)


def rows_or_name(book: RuleBook, data: Data, options: SampleOptions) -> Rows | str:
    """Read a table once for all that will count it, unless its database can do the counting."""
    if options.db is not None:
        from rulegen.metrics.database import can_count
        from rulegen.tables.database.connection import connect

        with connect(options.db) as database:
            if can_count(database, options):
                return str(data)
    return Rows.read(book, data, options)


def outline_of(book: RuleBook, data: Rows | str, options: SampleOptions) -> Table:
    """Give a table that has the columns of `data`, if not its rows."""
    if isinstance(data, Rows):
        return data.table
    from rulegen.tables.database.connection import connect
    from rulegen.tables.database.remote import remote

    with connect(str(options.db)) as database:
        return remote(database, data, book, where=None).outline


def monitored(result: Measurement, data: Rows | str, options: MonitorOptions) -> Measurement:
    """Compare a measurement of `data` with the baseline, and check its gates."""
    book, may_shift = result.book, _inputs_named(options, result.book)
    if options.watches_drift:
        names = (each.name for each in book.decisions if each.name in result.unlabelled)
        result = with_unlabelled(result, data, options, names)  # they too can drift
    if options.baseline is not None:
        baseline = _Baseline(book, options)
        compared = {name: baseline.compare(each, data) for name, each in result.decisions.items()}
        result = replace(result, decisions=compared)
    if any(gate.figure == "accuracy" for gate in options.gates):
        require_labels(result, "judge accuracy")
    decisions, main = list(result.decisions.values()), result.metrics
    checked = (each for g in options.gates for each in check_gate(g, decisions, main, may_shift))
    return replace(result, gates=tuple(checked))


def with_unlabelled(
    result: Measurement, data: Rows | str, options: SampleOptions, names: Iterable[str]
) -> Measurement:
    """Add some of the outputs that were left out for want of labels."""
    book, found = result.book, dict(result.decisions)
    for name in names:
        found |= measure_on(book, data, options, name).decisions
    ordered = {each.name: found[each.name] for each in book.outputs if each.name in found}
    left_out = tuple(name for name in result.unlabelled if name not in found)
    return replace(result, decisions=ordered, unlabelled=left_out)


def _inputs_named(options: MonitorOptions, book: RuleBook) -> list[str]:
    """Give the inputs in `may_shift`, as the rules spell them."""
    inputs, found = [input.name for input in book.inputs], []
    given = [options.may_shift] if isinstance(options.may_shift, str) else options.may_shift
    for name in (
        n for item in given for n in ([item] if book.definition(item) else new_names(item))
    ):
        if not isinstance(input := book.definition(name), Input):
            close = nearest(name, inputs)
            help = f"did you mean `{close}`?" if close else f"the inputs are {names_of(inputs)}"
            raise RulegenError(f"in {mention('may_shift')}, `{name}` is no input", help)
        found.append(input.name)
    return found


class _Baseline:
    """Holds the baseline table, which is read as the cases are but has a condition of its own."""

    def __init__(self, book: RuleBook, options: MonitorOptions) -> None:
        data = options.baseline
        reading = shared(options, ReadOptions)
        is_stored = is_named(data) and data != "-" and not is_file(data)
        reading |= {"where": options.baseline_where, "db": options.db if is_stored else None}
        self._book, self._options, self._own = book, options, SampleOptions(**reading)
        self._data = rows_or_name(book, data, self._own)
        if options.weight is not None:
            self._own.weight = outline_of(book, self._data, self._own).find(options.weight)

    def compare(self, figures: Metrics, cases: Rows | str) -> Metrics:
        """Give a decision's metrics with the baseline as their reference."""
        if figures.is_further:
            return figures
        name = figures.decision.name
        before = measure_on(self._book, self._data, self._own, name).decisions[name]
        weights = before.sample.weight, figures.sample.weight
        if weights.count(None) == 1:
            lacking = (before if weights[0] is None else figures).sample.source
            message = f"{lacking} has no column `{weights[0] or weights[1]}`"
            note("no weights", f"{message}, so each of its rows counts once")
        with (
            self._counter(self._data, self._own, None, weights[0]) as baseline,
            self._counter(cases, self._options, figures, weights[1]) as now,
        ):
            inputs = stability_of(self._book.inputs_for([name]), baseline, now)
        return replace(figures, reference=ReferenceCounts(before.sample, before.counts, inputs))

    @contextmanager
    def _counter(
        self, data: Rows | str, options: SampleOptions, of: Metrics | None, weight: str | None
    ) -> Iterator[BandCounter]:
        """Count the bands of a table, or of those of its rows that the metrics are `of`."""
        if isinstance(data, Rows):
            yield MemoryBands(data.pick((of.book, of.decision))[0] if of else data.table, weight)
            return
        from rulegen.metrics.stability.database import DatabaseBands
        from rulegen.tables.database.connection import connect
        from rulegen.tables.database.remote import remote

        with connect(str(options.db)) as database:
            yield DatabaseBands(database, remote(database, data, self._book, options.where), weight)
