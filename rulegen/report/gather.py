"""Gathers the figures, checks and changes that a report shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from rulegen.analysis.check.check import check
from rulegen.analysis.check.findings import Findings
from rulegen.analysis.diff.changes import Difference
from rulegen.analysis.diff.diff import diff
from rulegen.analysis.testing import TestRun, run_tests
from rulegen.derive.summary import GradeSummary, PcaSummary, summarise_grade, summarise_pca
from rulegen.language.parser import book_of
from rulegen.language.source import Source
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.decision import Metrics
from rulegen.metrics.measure import Measurement, chosen_decisions, measure_on, measure_rows
from rulegen.metrics.rows import Rows
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.model.columns import Column
from rulegen.model.statements import Decision, Definition, Grade, Let, Pca, defines
from rulegen.report.options import ReportOptions
from rulegen.support.files import guard_output
from rulegen.tables.table import Table

_FOOTER_BYTES = 4096


class Predecessor(NamedTuple):
    """Holds an older file, and what changes from it."""

    file: str
    book: RuleBook
    difference: Difference


@dataclass(frozen=True, kw_only=True)
class Report:
    """Holds what the other features have found. `measured` is None if there was no data."""

    file: str
    book: RuleBook
    measured: Measurement | None
    decisions: Sequence[Metrics]
    components: Sequence[PcaSummary]
    grades: Mapping[str, GradeSummary]
    findings: Findings
    tests: TestRun
    comparison: Predecessor | None

    @property
    def lets(self) -> list[Let]:
        return [statement for statement in self.book.statements if isinstance(statement, Let)]

    @property
    def faults(self) -> int:
        errors = sum(finding.severity == "error" for finding in self.findings)
        return errors + len(self.tests.failures)


def gather(book: RuleBook, source: Source, options: ReportOptions) -> Report:
    """Measure, compare, check and test the book that `source` parses to."""
    book.require_decision(or_derived=True)
    data, decision = options.data, options.decision
    against = None if options.against is None else book_of(options.against)
    inputs = book.source, (against or book).source, options.file_of(data)
    guard_output(options.output, *inputs, force=options.force, is_own=_is_report)
    shown = chosen_decisions(book, decision, options.label)
    components = [block for block in book.statements if isinstance(block, Pca)]
    grades = [block for block in book.statements if isinstance(block, Grade)]
    rows = None
    # A database does its own counting, but blocks and comparisons need the rows themselves.
    if data is not None and (options.db is None or components or grades or against):
        data = rows = Rows.read(book, data, options)
    measured = measure_on(book, data, options, decision) if data is not None and shown else None
    metrics = measured.decisions if measured else {}

    comparison = None
    if against is not None:
        compared = rows
        if rows and book.decisions[-1:] != tuple(shown[:1]):  # `diff` labels only the last
            compared = replace(rows, options=replace(options, label=None))
        difference = diff(against, book, compared)
        comparison = Predecessor(_name(against, "the old rules"), against, difference)

    return Report(
        file=_name(book, "a rule file"),
        book=book,
        measured=measured,
        decisions=[metrics.get(d.name) or _unlabelled(book, d, rows) for d in shown],
        components=[summarise_pca(book, pca, _inputs(book, pca, rows)) for pca in components],
        grades={g.name: summarise_grade(book, g, _inputs(book, g, rows)) for g in grades},
        findings=check(book, source),
        tests=run_tests(book, source),
        comparison=comparison,
    )


def _is_report(file: Path) -> bool:
    """Tell whether a file ends with the footer of `templates/html/report.html.j2`."""
    with file.open("rb") as page:
        page.seek(max(file.stat().st_size - _FOOTER_BYTES, 0))
        return b"<footer>Made by rulegen from " in page.read()


def _name(book: RuleBook, unsaved: str) -> str:
    """Name a file without its folders, which a reader of the page should not see."""
    return unsaved if book.source == UNSAVED else Path(book.source).name


def _unlabelled(book: RuleBook, decision: Decision, rows: Rows | None) -> Metrics:
    if rows is None or not _can_run(book, decision, rows.table):
        return Metrics(book, decision, Counts())
    return measure_rows(book, decision, rows, None)


def _inputs(book: RuleBook, block: Pca | Grade, rows: Rows | None) -> dict[str, Column] | None:
    """Read a block's inputs, or give None if the table lacks one, which it may."""
    if rows is None or (book.decisions and not _can_run(book, block, rows.table)):
        return None
    table, inputs = rows.pick((book, block))[0], book.inputs_for([defines(block)[0].name])
    return {input.name: table.input(input) for input in inputs}


def _can_run(book: RuleBook, definition: Definition, table: Table) -> bool:
    return all(table.find(input.name) for input in book.inputs_for([defines(definition)[0].name]))
