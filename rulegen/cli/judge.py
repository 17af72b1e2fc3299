"""The commands that judge rules on a table."""

from typing import Any

import rulegen
from rulegen.cli.options import Json, RulesFile, taking
from rulegen.cli.output import exit_unless, show
from rulegen.metrics.options import MeasureOptions
from rulegen.report.options import ReportOptions
from rulegen.support.files import write_text
from rulegen.support.notes import note


@taking(MeasureOptions)
def measure(file: RulesFile, json: Json = False, **options: Any) -> None:
    """Give the accuracy, events, money and drift of rules on a table.

    Example: rulegen measure examples/loans.rules examples/loans.csv --holdout 0.2 --by Job
    """
    rules = rulegen.load(file)
    result = rules.measure(**options)
    if result.rules.text != rules.text:
        write_text(file, result.rules.text)
        note("file written", f"updated the evidence in {file}")
    elif options["update"]:
        note("file unchanged", f"the evidence in {file} is up to date")
    show(result, json)
    exit_unless(result.ok)


@taking(ReportOptions, required="output")
def report(file: RulesFile, **options: Any) -> None:
    """Write one HTML page of the rules and their figures.

    Example: rulegen report examples/loans.rules examples/loans.csv -o loans.html
    """
    exit_unless(rulegen.load(file).report(**options).ok)
