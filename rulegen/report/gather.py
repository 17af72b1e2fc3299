"""Gathers the figures, checks and changes that a report shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from rulegen.analysis.check.check import check
from rulegen.analysis.check.findings import Findings
from rulegen.analysis.diff.changes import Difference
from rulegen.analysis.diff.diff import diff
from rulegen.analysis.options import ComparisonOptions, DiffOptions
from rulegen.analysis.testing import TestRun, run_tests
from rulegen.derive.summary import GradeSummary, PcaSummary, summarise_grade, summarise_pca
from rulegen.language.parser import book_of
from rulegen.language.source import Source
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.decision import Metrics
from rulegen.metrics.gates import GateResult
from rulegen.metrics.measure import Measurement, chosen_decisions, measure_on
from rulegen.metrics.monitor import monitored, outline_of, rows_or_name, with_unlabelled
from rulegen.metrics.rows import Rows
from rulegen.metrics.sample import Sample
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.model.columns import Column
from rulegen.model.statements import Definition, Grade, Let, Pca, defines, reads
from rulegen.report.options import ReportOptions
from rulegen.support.files import guard_output
from rulegen.tables.options import is_file
from rulegen.tables.table import Table

_FOOTER_BYTES = 4096
_Block = TypeVar("_Block", Pca, Grade)
_Summary = TypeVar("_Summary")


class Predecessor(NamedTuple):
    """Holds an older file, and what changes from it."""

    file: str
    book: RuleBook
    difference: Difference


@dataclass(frozen=True, kw_only=True)
class Report:
    """Holds what the other features have found. `measured` is None if there was no data.

    Each block comes with the rows that it was summarised on, if any.
    """

    file: str
    book: RuleBook
    measured: Measurement | None
    decisions: Sequence[Metrics]
    components: Sequence[tuple[Pca, Sample | None, PcaSummary]]
    grades: Sequence[tuple[Grade, Sample | None, GradeSummary]]
    findings: Findings
    tests: TestRun
    comparison: Predecessor | None

    @property
    def lets(self) -> list[Let]:
        return [statement for statement in self.book.statements if isinstance(statement, Let)]

    @property
    def faults(self) -> int:
        errors = sum(finding.severity == "error" for finding in self.findings)
        return errors + len(self.tests.failures) + sum(not gate.ok for gate in self.gates)

    @property
    def gates(self) -> Sequence[GateResult]:
        return self.measured.gates if self.measured else ()


def gather(book: RuleBook, source: Source, options: ReportOptions) -> Report:
    """Measure, compare, check and test the book that `source` parses to."""
    book.require_decision(or_derived=True)
    data, decision = options.data, options.decision
    against = None if options.against is None else book_of(options.against)
    inputs: tuple[str, ...] = book.source, (against or book).source, options.file_of(data)
    if is_file(options.baseline):
        inputs += (str(options.baseline),)
    guard_output(options.output, *inputs, force=options.force, is_own=_is_report)
    shown = chosen_decisions(book, decision, options.label)
    components = [block for block in book.statements if isinstance(block, Pca)]
    grades = [block for block in book.statements if isinstance(block, Grade)]
    rows, measured = None, None
    if data is not None:
        # A database does its own counting, but blocks need the rows themselves.
        needs_rows = components or grades
        data = Rows.read(book, data, options) if needs_rows else rows_or_name(book, data, options)
        rows = data if isinstance(data, Rows) else None
        measured = _measure(book, data, options) if shown else None
    metrics = measured.decisions if measured else {}
    comparison = None
    if against is not None:
        # `diff` takes a label to be that of the last decision.
        label = options.label if book.decisions[-1:] == tuple(shown[:1]) else None
        comparison = _compare(against, book, data, replace(options, label=label))
    return Report(
        file=_name(book, "a rule file"),
        book=book,
        measured=measured,
        decisions=[metrics.get(d.name) or Metrics(book, d, Counts()) for d in shown],
        components=[_summarised(book, pca, rows, summarise_pca) for pca in components],
        grades=[_summarised(book, grade, rows, summarise_grade) for grade in grades],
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


def _measure(book: RuleBook, data: Rows | str, options: ReportOptions) -> Measurement:
    """Measure as `measure` does, and add each decision without labels whose inputs are there."""
    result = measure_on(book, data, options, options.decision)
    if result.unlabelled:
        table = outline_of(book, data, options)
        outputs = filter(None, map(book.output, result.unlabelled))
        runnable = [output.name for output in outputs if _can_run(book, output, table)]
        result = with_unlabelled(result, data, options, runnable)
    return monitored(_with_ranked_sums(result, data, options), data, options)


def _with_ranked_sums(result: Measurement, data: Rows | str, options: ReportOptions) -> Measurement:
    """Judge each sum that has no labels by those of two classes that are decided from it."""
    book, found = result.book, dict(result.decisions)
    for name, figures in result.decisions.items():
        classes = [m for m in found.values() if m.breakdown.is_event_a_label]
        label = next(
            (m.decision.name for m in classes if figures.decision.attribute in reads(m.decision)),
            None,
        )
        if label and figures.decision.policy == "sum" and not figures.counts.has_label_column:
            labelled = replace(options, label=label)
            found |= measure_on(book, _with_options(data, labelled), labelled, name).decisions
    return replace(result, decisions=found)


def _compare(
    old: RuleBook, new: RuleBook, data: Rows | str | None, options: ReportOptions
) -> Predecessor:
    shared = {each.name: getattr(options, each.name) for each in fields(ComparisonOptions)}
    own = DiffOptions(new=new.source, data=data and _with_options(data, options), **shared)
    return Predecessor(_name(old, "the old rules"), old, diff(old, new, options=own))


def _with_options(data: Rows | str, options: ReportOptions) -> Rows | str:
    return replace(data, options=options) if isinstance(data, Rows) else data


def _summarised(
    book: RuleBook,
    block: _Block,
    rows: Rows | None,
    summarise: Callable[[RuleBook, _Block, Mapping[str, Column] | None], _Summary],
) -> tuple[_Block, Sample | None, _Summary]:
    """Summarise a block on the rows, or without them if the table lacks an input, which it may."""
    if rows is None or (book.decisions and not _can_run(book, block, rows.table)):
        return block, None, summarise(book, block, None)
    (table, sample), inputs = rows.pick((book, block)), book.inputs_for([defines(block)[0].name])
    columns = {input.name: table.input(input) for input in inputs}
    return block, sample._replace(weight=None), summarise(book, block, columns)


def _can_run(book: RuleBook, definition: Definition, table: Table) -> bool:
    return all(table.find(input.name) for input in book.inputs_for([defines(definition)[0].name]))
