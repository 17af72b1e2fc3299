"""Checks that a plain table can mean what it is taken to: that the first row that fits decides."""

from collections.abc import Iterator
from dataclasses import replace

from rulegen.analysis.check.rule_tables import suspects
from rulegen.interchange.draft import DraftRow
from rulegen.interchange.workbook.reading.columns import DecisionSheet
from rulegen.interchange.workbook.reading.declarations import Declaration
from rulegen.interchange.workbook.reading.grid import CellProblems
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.model.text import fold
from rulegen.support.formatting import listing
from rulegen.support.notes import note

_ROWS_PROVED = 500  # the solver takes too long on more, so later rows are only compared as text
_HELP = "the first row that fits decides; put narrower rows first, or give each range two ends"


def check_row_order(
    sheet: DecisionSheet, table: Declaration, book: RuleBook, problems: CellProblems
) -> None:
    """Refuse a row whose outcome is never given, and tell of two rows that overlap."""
    decision = book.output(table.gives[0])
    assert decision
    pairs = zip(table.rows, sheet.records, strict=True)
    rows = [(row, record.first) for row, record in pairs if not row.is_else]
    cells = [cell for _, cell in rows]
    opening = replace(decision, rules=decision.rules[: min(len(rows), _ROWS_PROVED)])
    dead = dict(_shadowed(opening, book)) | dict(_repeated([row for row, _ in rows]))
    for at, earlier in sorted(dead.items()):
        if any(decision.rules[at].outcomes != decision.rules[e].outcomes for e in earlier):
            numbers = listing(str(cells[each].row + 1) for each in earlier)
            takers = f"rows {numbers}" if earlier[1:] else f"row {numbers}"
            problems.add(cells[at], f"this row never applies: its cases go to {takers}", _HELP)
    live = [at for at in range(len(opening.rules)) if at not in dead]
    overlaps = (p for p in suspects(opening, live, book) if p.kind != "gap between bands")
    if pair := next(overlaps, None):
        place, first = cells[pair.later].place, cells[pair.earlier].row + 1
        message = f"{pair.shown} also fits row {first}, which decides because it comes first"
        note("rows overlap", f"{place}: {message}", place=place)


def _shadowed(decision: Decision, book: RuleBook) -> Iterator[tuple[int, list[int]]]:
    """Yield the position of each rule that cannot fire, with those of the rules that prevent it."""
    from rulegen.solver.reachability import Reachability

    alone = RuleBook((*book.needed_for([decision.name])[:-1], decision))
    reach = Reachability(alone, [rule.condition for rule in decision.rules if rule.condition])
    for rule in reach.rule_refs(decision):
        if rule.id and reach.solver.sat.solve([reach.fires(rule)]) is False:
            yield rule.position, sorted(map(decision.rule_ids.index, reach.shadowing_rules(rule)))


def _repeated(rows: list[DraftRow]) -> Iterator[tuple[int, list[int]]]:
    """Yield the position of each row that comes after one with the same tests, or with none."""
    first_with: dict[tuple[str, ...], int] = {}
    for at, row in enumerate(rows):
        tests = tuple(fold(test.text) for test in row.tests)
        if (first := first_with.get((), first_with.setdefault(tests, at))) != at:
            yield at, [first]
