"""Makes the report's tables of what an edit does: who moves, by how much, and by which rules."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rulegen.analysis.diff.changes import Changes, Effect
from rulegen.language.cases import print_values
from rulegen.metrics.figures.totals import Totals
from rulegen.model.statements import Decision
from rulegen.model.types import Value
from rulegen.render.diff.swaps import change_rows, outcomes_compared
from rulegen.render.html.decision import SHORT, DecisionView, is_fixed
from rulegen.render.html.drawing.tables import Cell, Column, DataTable, meters, names, numbers
from rulegen.render.html.privacy import is_few
from rulegen.render.html.sections.groups import can_name
from rulegen.render.html.sections.totals import (
    cases_column,
    events_column,
    money_columns,
    rate_column,
)
from rulegen.render.wording import NO_RULE, describe_amounts, outcome_of, spell_group
from rulegen.support.formatting import amount, percent


class SwapSet(NamedTuple):
    """Describes the cases that had the outcome `old`, and now have `new`."""

    old: Value
    new: Value
    totals: Totals


def swap_sets(old: Decision, new: Decision, effect: Effect) -> list[SwapSet]:
    """List the swap sets, the largest first, unless an outcome may be a customer's own value."""
    if not all(each.attribute.type.outcomes or is_fixed(each) for each in (old, new)):
        return []
    found = (SwapSet(*pair, totals) for pair, totals in effect.swaps.items())
    return sorted(found, key=lambda each: -each.totals.cases)


def swaps_table(view: DecisionView, swaps: list[SwapSet]) -> DataTable:
    """Show the cases, events and money that go from one outcome to another."""
    parts, styles = [each.totals for each in swaps], [f"c{view.colour(s.new)}" for s in swaps]
    columns = [
        Column("From", [view.outcome(each.old) for each in swaps], "text"),
        Column("To", [view.outcome(each.new) for each in swaps], "text"),
        meters("Cases", [each.cases for each in parts], "move", styles, amount),
        events_column(parts, "swap_"),
        rate_column(view.rate_title, parts, "swap_"),
        *money_columns(parts, "swap_"),
    ]
    return DataTable(columns).only(range(min(len(swaps), SHORT)))


def outcomes_table(view: DecisionView, effect: Effect, swaps: list[SwapSet]) -> DataTable | None:
    """Show each outcome's cases and event rate, by the old file and by the new."""
    pairs = outcomes_compared(effect)
    if not pairs or not swaps:
        return None

    def sides(title: str, figure: str, format: Callable[[float], str]) -> Iterator[Column | None]:
        for at, side in enumerate(("before", "now")):
            values = (getattr(pair[at], figure, None) for pair in pairs.values())
            yield numbers(f"{title} {side}", values, format, f"{figure}_{side}")

    heads = Column("Outcome", list(map(view.outcome, pairs)), "name")
    shares = sides("Share", "share", percent)
    return DataTable(
        [
            heads,
            *sides("Cases", "cases", amount),
            *shares,
            *sides("Event rate", "event_rate", percent),
        ]
    )


def figures_table(effect: Effect) -> DataTable | None:
    """Show the further figures that the edit changes, such as the AUC."""
    rows = [
        row for row in change_rows(effect) if "profit" not in row[0] or not is_few(effect.moved)
    ]
    if not rows:
        return None
    titles, *sides = zip(*rows, strict=True)
    heads = names("Figure", (title[:1].upper() + title[1:] for title in titles))
    return DataTable([heads, *map(numbers, ("Before", "Now", "Change"), sides, [str] * 3)])


def groups_table(view: DecisionView, effect: Effect) -> DataTable | None:
    """Show how many cases move in each group or month."""
    if not (shown := [g for g in effect.by_group if can_name(view, g.group, g.totals)]):
        return None
    columns = [
        names(str(effect.sample.by), (spell_group(each.group) for each in shown)),
        cases_column([each.totals for each in shown], "compared_"),
        cases_column([each.moving for each in shown], "moving_", "Cases that move"),
        meters("Share that move", [each.moving.share for each in shown], "moving_share", "accent"),
    ]
    return DataTable(columns)


def moves_table(view: DecisionView, old: Decision, effect: Effect) -> DataTable:
    """Show the largest moves from an old rule to a new one."""
    moves = sorted(effect.moves, key=lambda move: -move.cases)[:SHORT]
    parts = [move.totals for move in moves]
    columns = [
        _rules("Old rule", old, [move.old_rule for move in moves]),
        _rules("New rule", view.decision, [move.new_rule for move in moves]),
        cases_column(parts, "move_"),
        events_column(parts, "move_"),
        rate_column(view.rate_title, parts, "move_"),
    ]
    return DataTable(columns)


def kinds_table(view: DecisionView, changes: Changes) -> DataTable:
    """Show a made-up example of each kind of change."""
    was, now = (
        [view.outcome(side.outcome)._replace(details=[side.rule or NO_RULE]) for side in sides]
        for sides in zip(*((kind.old, kind.new) for kind in changes.kinds), strict=True)
    )
    examples = [Cell(print_values(kind.example)) for kind in changes.kinds]
    titled = {"From": was, "To": now, "A made-up example": examples}
    return DataTable([Column(title, cells, "text") for title, cells in titled.items()])


def _rules(title: str, decision: Decision, ids: list[str | None]) -> Column:
    """Name rules with their outcomes. A formula stays one, since its value is a customer's."""
    verb = "adds" if decision.collects else "gives"
    written = dict(zip(decision.rule_ids, map(outcome_of, decision.rules), strict=True))
    texts = (f"{id} {verb} {written[id]}" if id in written else id or NO_RULE for id in ids)
    return Column(title, list(map(Cell, texts)), "text")


def amounts_table(effect: Effect) -> DataTable | None:
    """Show what the edit does to a number's totals, unless it moves just a few rows."""
    if not (amounts := effect.amounts):
        return None
    gained, lost = amounts.gained.rows, amounts.lost.rows
    if is_few(gained, lost, effect.moved - gained - lost):
        return None
    titles, figures = zip(*describe_amounts(amounts), strict=True)
    return DataTable([names("", map(str.capitalize, titles)), numbers("", figures, str, "amounts")])
