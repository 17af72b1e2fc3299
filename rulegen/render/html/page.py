"""Fills the templates in `templates/html/`: the report, and a rule file in a notebook."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rulegen.derive.summary import CLEAR_MEMBERSHIP
from rulegen.language.cases import print_values
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.decision import Metrics
from rulegen.model.book import RuleBook
from rulegen.model.statements import reads
from rulegen.render.html.decision import SHORT, DecisionView
from rulegen.render.html.privacy import is_few
from rulegen.render.html.sections import (
    accuracy,
    changes,
    derived,
    drift,
    edits,
    events,
    groups,
    profit,
    rules,
    tiles,
)
from rulegen.render.html.terms import with_terms_explained
from rulegen.render.html.wording import phrase, prose, remarks
from rulegen.render.measure.groups import describe_errors
from rulegen.render.measure.monitoring import (
    describe_baseline,
    describe_chance,
    describe_drift,
    describe_gate,
)
from rulegen.render.wording import (
    describe_evidence,
    describe_redeclared,
    describe_sample,
    spell_outcome,
)
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    listing,
    percent,
    quantity,
    visible,
)
from rulegen.support.notes import Note
from rulegen.support.templating import render

if TYPE_CHECKING:
    from rulegen.report.gather import Report

_FORMATS = (amount, counted, decimal, listing, percent, quantity, visible)
_WORDS = (
    describe_baseline,
    describe_chance,
    describe_drift,
    describe_errors,
    describe_evidence,
    describe_gate,
    describe_redeclared,
    describe_sample,
    is_few,
    phrase,
    print_values,
    prose,
    remarks,
    spell_outcome,
)
# The templates call these modules' functions as `sections.drift.drift_table(...)`.
_SECTIONS = (accuracy, changes, derived, drift, edits, events, groups, profit, rules, tiles)


class Page(str):
    """Holds the text of a report, and whether its figures pass every gate."""

    ok: bool = True


def rules_table(book: RuleBook) -> str:
    """Show the rules as a table with no style of its own, so it takes on the notebook's theme."""
    views = [DecisionView(Metrics(book, decision, Counts())) for decision in book.decisions]
    return fill("html/notebook", book=book, views=views)


def to_html(report: "Report", notes: Iterable[Note]) -> Page:
    """Write the report, with all the `notes` that were logged in gathering it."""
    names = [each.decision.name for each in report.decisions]
    html = fill(
        "html/report",
        title=f"Rules for {listing(names, most=4)}" if names else "Derived attributes",
        report=report,
        views=[_view(each, report.decisions) for each in report.decisions],
        warnings=list(dict.fromkeys(each.without_cells or each.message for each in notes)),
        gates=report.gates,
        most_rows=SHORT,
        rows_used=_rows_used(report),
        clear_membership=CLEAR_MEMBERSHIP,
    )
    page = Page(with_terms_explained(html))
    page.ok = all(gate.ok for gate in report.gates)
    return page


def fill(template: str, **context: Any) -> str:
    """Fill an HTML template, which may use the report's formats, words and sections."""
    sections = {module.__name__.rpartition(".")[2]: module for module in _SECTIONS}
    helpers = {helper.__name__: helper for helper in (*_FORMATS, *_WORDS, css_text)}
    html = render(f"{template}.html.j2", sections=sections, **helpers, **context)
    # The templates' indentation would be a third of a long page.
    return "".join(f"{line.lstrip(' ')}\n" for line in html.split("\n") if line.strip(" "))


def _view(figures: Metrics, shown: Sequence[Metrics]) -> DecisionView:
    decisions = [each.decision for each in shown]
    classes = (each for each in decisions if len(each.attribute.type.outcomes) == 2)
    is_read = any(figures.decision.attribute in reads(each) for each in classes)
    return DecisionView(
        figures,
        repeats_rules=figures.is_further and figures.statement in decisions,
        is_intermediate=is_read and figures.decision.policy == "sum",
    )


def _rows_used(report: "Report") -> str:
    """Say in one line which rows the report's main figures come from."""
    if report.measured:
        figures = report.measured.metrics
        return f"Measured on {describe_sample(figures.sample, figures.rows, figures.cases)}."
    for _, sample, summary in report.components or report.grades:
        if sample:
            return f"Measured on {describe_sample(sample, summary.rows)}."
    return "Not measured on any data here."


def css_text(text: str) -> str:
    """Escape text for a CSS string, in which it can then close nothing."""
    return re.sub(r"[^\w .,]", lambda found: f"\\{ord(found[0]):06x} ", visible(text))
