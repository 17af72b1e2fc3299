"""`Rules` is a rule file with a method for each command.

Each method imports its feature when it is called, so that a small job starts quickly.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rulegen.advice.options import AdviceOptions, SuggestOptions
from rulegen.analysis.options import DiffOptions, TestOptions
from rulegen.interchange.options import ConvertOptions
from rulegen.language import parser
from rulegen.language.printer import print_book
from rulegen.language.source import Source
from rulegen.metrics.options import MeasureOptions
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.plan.lower import MAX_DEPTH
from rulegen.plan.steps import Plan
from rulegen.refitting.options import RefitOptions
from rulegen.report.options import ReportOptions
from rulegen.scoring.options import ScoreOptions
from rulegen.scoring.plans import Plans
from rulegen.support.files import PathLike, emit, guard_output, read_text
from rulegen.support.notes import collecting_notes, log
from rulegen.support.options import function_taking, method_taking
from rulegen.targets.options import ExportOptions, SqlOptions
from rulegen.verify.options import VerifyOptions

if TYPE_CHECKING:
    from rulegen.advice.profile import RuleProfile
    from rulegen.advice.suggest import Suggestions
    from rulegen.analysis.explain import Explanation
    from rulegen.analysis.generate import Generated
    from rulegen.refitting.numbers import RuleText
    from rulegen.refitting.refit import Refit
    from rulegen.render.case import ConsultationView, ExplanationView
    from rulegen.render.check import FindingsView
    from rulegen.render.diff.view import DifferenceView
    from rulegen.render.html.page import Page
    from rulegen.render.measure.view import MeasurementView
    from rulegen.render.test import TestRunView
    from rulegen.render.verify import VerificationView
    from rulegen.scoring.case import CaseLike, Decider, Result


class Rules:
    """A checked rule file. `str(rules)` is its text, as it was read or in the standard layout."""

    def __init__(self, book: RuleBook, text: str | None = None) -> None:
        self.book = replace(book, source=UNSAVED) if text is None else book
        self.source = self.book.source
        self._text = text
        self._plans = Plans(self.book)

    @cached_property
    def text(self) -> str:
        return print_book(self.book) if self._text is None else self._text

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        decided = ", ".join(decision.name for decision in self.book.outputs)
        return f"<Rules deciding {decided or 'nothing'}>"

    def _repr_html_(self) -> str:
        from rulegen.render.html.page import rules_table

        return rules_table(self.book)

    def __reduce__(self) -> tuple[Any, ...]:
        # Copies and worker processes get the text, which is the whole model.
        return parse, (self.text, self.source)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write the file. One that is there may hold hand edits, so replacing it takes `force`."""
        guard_output(path, force=force, is_own=lambda file: file.read_bytes() == self.text.encode())
        emit(self.text, path)

    def decide(self, case: CaseLike) -> dict[str, Result]:
        """Decide a mapping of inputs, or a case as it is typed: `"rain, cold, normal, no wind"`."""
        return self._decider.decide(case)

    def explain(self, case: CaseLike) -> ExplanationView:
        """Give the derived values, the rule that fired and what stopped each earlier one."""
        from rulegen.render.case import ExplanationView

        self.decide(case)  # refuses the values that cannot be read
        return ExplanationView(**vars(self._explainer(self._decider.complete(case))))

    def ask(self) -> ConsultationView:
        """Start a consultation: answer each `question`, and then read its `conclusion()`."""
        from rulegen.render.case import ConsultationView

        self.book.require_decision()
        return ConsultationView(self.book)

    @method_taking(ScoreOptions)
    def score(self, options: ScoreOptions) -> Any:
        """Give `data` with the added columns, as a frame of the same library; for a path, Polars.

        With `output` or `into`, the rows go to that file or database table, and it gives None.
        """
        from rulegen.scoring.score import score

        return score(self.book, self.plan(options.derived, reasons=options.reasons), options)

    @method_taking(ScoreOptions)
    def score_file(self, options: ScoreOptions) -> None:
        """Score a batch at a time into the file `output`, or as CSV onto standard output."""
        if options.output is None and options.into is None:
            options.output = "-"
        self.score(**vars(options))

    def check(self) -> FindingsView:
        """Find dead rules, flawed conditions, uncovered cases, unused inputs and stale evidence."""
        from rulegen.analysis.check.check import check
        from rulegen.render.check import FindingsView

        return FindingsView(**vars(check(*self._parsed)))

    @method_taking(TestOptions)
    def test(self, options: TestOptions) -> TestRunView:
        """Run the `test` lines, explain each failure, and list the rules that no test reaches."""
        from rulegen.analysis.testing import run_tests
        from rulegen.render.test import TestRunView

        run = run_tests(*self._parsed)
        if not options.generate:
            return TestRunView(**vars(run))
        from rulegen.analysis.generate import generate_tests

        return TestRunView(**vars(run), generated=generate_tests(self.book, run.unreached))

    def generate_tests(self) -> list[Generated]:
        """Write a `test` line for each rule that none reaches. It expects today's outcome."""
        return self.test(generate=True).generated or []

    def fmt(self) -> Rules:
        """Give the same rules in the standard layout, with their comments and line ends."""
        from rulegen.language.formatter import format_text

        return Rules(*format_text(self.book, self.text))

    @method_taking(DiffOptions)
    def diff(self, options: DiffOptions) -> DifferenceView:
        """Find the kinds of case that the `new` rules decide differently, about `limit` at most.

        With `data`, also count the rows that move, and each decision's accuracy against the column
        named like it. The column `label` is for the last decision.
        """
        from rulegen.analysis.diff.diff import diff
        from rulegen.render.diff.view import DifferenceView, difference_notes

        result = diff(self.book, parser.book_of(options.new), options=options)
        log(difference_notes(result))
        return DifferenceView(**vars(result))

    @method_taking(MeasureOptions)
    def measure(self, options: MeasureOptions) -> MeasurementView[Rules]:
        """Compare each decision with the column named like it, or `decision` with `label`.

        Without such a column the figures are of drift. With `update` they are those of the rules
        with their evidence counted again, which are the result's `rules`; no file is written.
        The result is `ok` only if it passes the gates `fail_under`, `fail_over` and `fail_drift`.
        """
        from rulegen.metrics.monitor import monitor
        from rulegen.render.measure.notes import measurement_notes
        from rulegen.render.measure.view import MeasurementView

        result = monitor(self.book, options)
        log(measurement_notes(result))
        rules = self._with_evidence(result.book) if options.update else self
        return MeasurementView(**vars(result), rules=rules, rewrite=rules._with_evidence)

    @method_taking(RefitOptions)
    def refit(self, options: RefitOptions) -> RefittedRules:
        """Give the same rules with their thresholds and amounts fitted to `data`.

        Only numbers that would clearly do better elsewhere move, and none of a rule in `freeze`.
        The evidence is counted again, and a note names each test that now fails.
        """
        from rulegen.analysis.testing import failed_tests
        from rulegen.refitting.refit import refit
        from rulegen.render.refit import refit_notes
        from rulegen.render.test import failure_note

        table = options.file_of(options.data)
        guard_output(options.output, table, force=options.force, is_own=lambda file: False)
        result = refit(self._written, options)
        rules = RefittedRules(result, UNSAVED if options.output is None else str(options.output))
        emit(rules.text, options.output)
        log(refit_notes(self.book, rules.book, result))
        log(map(failure_note, failed_tests(rules.book)))
        return rules

    @method_taking(AdviceOptions)
    def profile(self, options: AdviceOptions) -> RuleProfile:
        """Give the rows that one `rule` takes, and the cases and rate along each threshold."""
        from rulegen.advice.profile import profile

        return profile(self._written, options)

    @method_taking(SuggestOptions)
    def suggest(self, options: SuggestOptions) -> Suggestions:
        """Suggest conditions that sharpen one `rule` or, without one, next rules before `else`."""
        from rulegen.advice.suggest import suggest

        return suggest(self._written, options)

    @method_taking(ReportOptions)
    def report(self, options: ReportOptions) -> Page:
        """Write one self-contained HTML page. With `against`, it shows what changes from those.

        The result is its text, which is `ok` if every gate passes.
        """
        from rulegen.render.diff.view import difference_notes
        from rulegen.render.html.page import to_html
        from rulegen.render.measure.notes import measurement_notes
        from rulegen.report.gather import gather

        with collecting_notes() as notes:
            report = gather(*self._parsed, options)
            log(measurement_notes(report.measured) if report.measured else ())
            of_edit = difference_notes(report.comparison.difference) if report.comparison else ()
            log(each for each in of_edit if each not in notes)
        page = to_html(report, notes)
        emit(page, options.output)
        return page

    @method_taking(ExportOptions)
    def to_python(self, options: ExportOptions) -> str:
        """Write a module that imports only the standard library."""
        from rulegen.targets.export import export_python

        self._plans.prepare_to_run(options.derived)
        return export_python(self.book, options)

    @method_taking(SqlOptions)
    def to_sql(self, options: SqlOptions) -> str:
        """Write a query for the columns of `table` and those that `score` adds.

        With `view` it creates a view of that name. With `dbt` it is a model, and `table` names
        another model, or a source as `source.table`. With `db`, it is written for that table's
        names and types. With `plain`, it trusts each column to be as the rules declare it.
        """
        from rulegen.targets.export import export_sql

        self._plans.prepare_to_run(options.derived)
        if options.db is not None:
            from rulegen.tables.database.export import export_for_table

            return export_for_table(self.book, options)
        return export_sql(self.book, options)

    @method_taking(VerifyOptions)
    def verify(self, options: VerifyOptions) -> VerificationView:
        """Run the exports beside the evaluator, on cases at each rule's boundaries and on `data`.

        The SQL runs on SQLite and, if it is installed, DuckDB; or with `db`, on that engine. There,
        `data` that is not a file or a frame is a table or a query, and is scored where it is.
        The SQL is what `to_sql` writes, or else the file `sql`.
        """
        from rulegen.render.verify import VerificationView
        from rulegen.verify.verify import verify

        self._plans.prepare_to_run(derived=True)
        return VerificationView(**vars(verify(self.book, options)))

    def plan(self, derived: bool = False, max_depth: int = MAX_DEPTH, reasons: int = 0) -> Plan:
        """Give what the targets run: the decisions, and derived values or reasons if asked."""
        return self._plans.get(derived, max_depth, reasons)

    def _with_evidence(self, counted: RuleBook) -> Rules:
        from rulegen.language.rewrite import with_evidence_of

        text = with_evidence_of(counted, self.text)
        return Rules(parser.parse(text, self.source), text)

    @cached_property
    def _parsed(self) -> tuple[RuleBook, Source]:
        """Give the book with each statement's place in the text, which learned rules lack."""
        book = parser.parse(self.text, self.source) if self._text is None else self.book
        return book, Source(self.text, self.source)

    @cached_property
    def _written(self) -> RuleText:
        from rulegen.refitting.numbers import RuleText

        return RuleText(self._parsed[0], self.text)

    @cached_property
    def _explainer(self) -> Callable[[Mapping[str, Any]], Explanation]:
        from rulegen.analysis.explain import explainer

        return explainer(self.book)

    @cached_property
    def _decider(self) -> Decider:
        from rulegen.scoring.case import Decider

        return Decider(self.book, self.plan())


class RefittedRules(Rules):
    """Rules that have been refitted, with their `changes` and their metrics before and after.

    `training` compares them on the rows that they were refitted to, and `holdout` on any others.
    """

    def __init__(self, refit: Refit, source: str) -> None:
        super().__init__(parser.parse(refit.text, source), refit.text)
        self._refit = refit
        self.changes, self.training, self.holdout = refit.changes, refit.training, refit.holdout

    def summary(self) -> str:
        """Give the changes and the metrics as `rulegen refit` prints them."""
        from rulegen.render.refit import refit_summary

        return refit_summary(self._refit)

    def to_dict(self) -> dict[str, Any]:
        from rulegen.render.refit import refit_json

        return refit_json(self._refit)


def parse(text: str, source: str = UNSAVED) -> Rules:
    """Check the text of a rule file. A `RulegenError` lists everything that is wrong with it."""
    return Rules(parser.load(text, str(source)), text)


def load(path: PathLike) -> Rules:
    """Read and check a rule file."""
    return parse(read_text(path), str(path))


@function_taking(ConvertOptions)
def convert(options: ConvertOptions) -> Rules:
    """Read `Rules`, or a `.rules`, `.xlsx` or `.dmn` file, and give the rules that it holds.

    With `output`, also write them in the format that its ending names.
    """
    from rulegen.interchange.convert import convert

    return Rules(convert(options))
