"""Fills the templates in `templates/html/`: the report, and a rule file in a notebook."""

from typing import TYPE_CHECKING, Any

from rulegen.derive.summary import CLEAR_MEMBERSHIP
from rulegen.language.cases import print_values
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.decision import Metrics
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.render.html.decision import DecisionView, is_few
from rulegen.render.html.wording import phrase, prose, remarks
from rulegen.render.wording import (
    WIDEST_MATRIX,
    describe_amounts,
    describe_edit,
    describe_evidence,
    describe_redeclared,
    describe_sample,
    leak_notes,
    outcome_of,
    spell_outcome,
)
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    listing,
    percent,
    points,
    quantity,
    visible,
)
from rulegen.support.templating import render

if TYPE_CHECKING:
    from rulegen.report.gather import Report

_FORMATS = (amount, counted, decimal, listing, percent, points, quantity, visible)
_WORDS = (
    describe_amounts,
    describe_redeclared,
    describe_edit,
    describe_evidence,
    is_few,
    leak_notes,
    describe_sample,
    phrase,
    print_values,
    prose,
    remarks,
    spell_outcome,
)
_HELPERS = {helper.__name__: helper for helper in (*_FORMATS, *_WORDS)}


def _page(name: str, **context: Any) -> str:
    html = render(f"html/{name}.html.j2", **_HELPERS, widest_matrix=WIDEST_MATRIX, **context)
    # The templates' indentation would be a third of a long page.
    return "".join(f"{line.lstrip(' ')}\n" for line in html.split("\n") if line.strip(" "))


def rules_table(book: RuleBook) -> str:
    """Show the rules as a table with no style of its own, so it takes on the notebook's theme."""
    views = [DecisionView(Metrics(book, decision, Counts())) for decision in book.decisions]
    return _page("notebook", book=book, views=views)


def to_html(report: "Report") -> str:
    names = [each.decision.name for each in report.decisions]
    return _page(
        "report",
        title=f"Rules for {listing(names, most=4)}" if names else "Derived attributes",
        report=report,
        views=[
            DecisionView(m, m.is_further and m.statement.name in names) for m in report.decisions
        ],
        written_outcomes=_written_outcomes,
        clear_membership=CLEAR_MEMBERSHIP,
    )


def _written_outcomes(decision: Decision) -> dict[str, str]:
    """Spell each rule's outcome. A formula stays one, since its value would be a customer's."""
    return dict(zip(decision.rule_ids, map(outcome_of, decision.rules), strict=True))
