"""Checks that a plain table can mean what it is taken to: that the first row that fits decides."""

from collections.abc import Iterator, Sequence

from rulegen.analysis.check.rule_tables import suspects
from rulegen.interchange.workbook.reading.grid import Cell, Problems
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.support.formatting import listing
from rulegen.support.notes import note

MOST_ROWS_PROVED = 1_000  # in a longer table, only rows with the very same tests are found


def check_row_order(
    decision: Decision, cells: Sequence[Cell], book: RuleBook, problems: Problems
) -> None:
    """Refuse a row whose outcome is never given, and tell of two ranges that overlap.

    `cells` has the first cell of each rule's row.
    """
    rules = decision.rules
    is_short = len(rules) <= MOST_ROWS_PROVED
    for at, earlier in _shadowed(decision, book) if is_short else _repeated(decision):
        if any(rules[at].outcomes != rules[each].outcomes for each in earlier):
            rows = f"row{'s' * bool(earlier[1:])} {listing(str(cells[e].row + 1) for e in earlier)}"
            help = (
                "the first row that fits decides; put narrower rows first, or give ranges two ends"
            )
            problems.add(cells[at], f"this row never applies, since its cases go to {rows}", help)
    pairs = suspects(decision, list(range(len(rules))), book) if is_short else ()
    if pair := next((each for each in pairs if each.kind != "gap between bands"), None):
        place, first = cells[pair.later].place, cells[pair.earlier].row + 1
        message = f"{pair.shown} also fits row {first}, which decides because it comes first"
        note("rows overlap", f"{place}: {message}", place=place)


def _shadowed(decision: Decision, book: RuleBook) -> Iterator[tuple[int, list[int]]]:
    """Yield the position of each rule that cannot fire, with those of the rules that prevent it."""
    from rulegen.solver.reachability import Reachability

    reach = Reachability(RuleBook(tuple(book.needed_for([decision.name]))))
    for rule in reach.rule_refs(decision):
        if rule.id not in (None, "else") and reach.solver.sat.solve([reach.fires(rule)]) is False:
            yield rule.position, sorted(map(decision.rule_ids.index, reach.shadowing_rules(rule)))


def _repeated(decision: Decision) -> Iterator[tuple[int, list[int]]]:
    """Yield the position of each rule that has an earlier one's condition, with that one's."""
    first_with: dict[object, int] = {}
    for at, rule in enumerate(decision.rules):
        if (first := first_with.setdefault(rule.condition, at)) != at:
            yield at, [first]
