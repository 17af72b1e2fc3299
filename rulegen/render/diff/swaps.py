"""Puts the events, money and groups of the cases that an edit moves into text and JSON."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rulegen.analysis.diff.changes import Effect
from rulegen.metrics.figures.totals import Totals
from rulegen.model.types import Value
from rulegen.render.measure.totals import all_columns, totals_json, totals_table
from rulegen.render.wording import WIDEST_MATRIX, describe_move, spell_group, spell_outcome
from rulegen.support.formatting import amount, decimal, percent, points, quantity, table, visible

_MOST_SWAPS_SHOWN = 30


def swap_tables(effect: Effect) -> Iterator[str]:
    """Show who moves between which outcomes, and each outcome before and after."""
    columns = all_columns(effect.overall)
    swaps = [([describe_move(*pair)], totals) for pair, totals in effect.swaps.items()]
    if any(move.varies for move in effect.moves):
        swaps = []
    rows = swaps[:_MOST_SWAPS_SHOWN] + [(["all that move"], effect.moving)] * (len(swaps) != 1)
    text = totals_table(["swap set"], [*rows, (["all cases"], effect.overall)], columns)
    yield text + (f"\nThe event is {visible(effect.event)}." if effect.event else "")
    rows = [
        ([spell_outcome(outcome) * (side == "old" or old is None), side], totals)
        for outcome, (old, new) in outcomes_compared(effect).items()
        for side, totals in (("old", old), ("new", new))
        if totals
    ]
    if rows:
        yield totals_table(["outcome", "file"], rows, columns)


def change_rows(effect: Effect) -> Iterator[list[str]]:
    """Give the name, old value, new value and change of each further figure of the two files."""
    for name, (was, now) in _changed_figures(effect).items():
        title = {"auc": "AUC", "gini": "Gini", "ks": "KS"}.get(name, name.replace("_", " "))
        if name != "total_profit":
            yield [title, decimal(was, 3), decimal(now, 3), f"{now - was:+z.3f}"]
        elif quantity(was) != quantity(now):
            yield [title, quantity(was), quantity(now), quantity(now - was, "+")]


def group_change_table(effect: Effect) -> str:
    """Show how many of each group move, and how its share of each outcome changes."""
    sides = _group_outcomes(effect)
    outcomes = [each for each, pair in outcomes_compared(effect).items() if all(pair)][
        :WIDEST_MATRIX
    ]

    def changes(group: Value) -> Iterator[str]:
        for outcome in outcomes:
            was, now = (getattr(side.get(group, {}).get(outcome), "share", None) for side in sides)
            change = None if was is None or now is None else now - was
            yield from (percent(now), points(change))

    header = [title for each in outcomes for title in (spell_outcome(each), "change")]
    rows = (
        [spell_group(name), amount(own.cases), amount(m.cases), percent(m.share), *changes(name)]
        for name, own, m in effect.by_group
    )
    return table([str(effect.sample.by), "cases", "move", "share", *header], rows)


def overall_json(effect: Effect) -> dict[str, Any]:
    own = totals_json(effect.overall, "rows", "share", "event_lift", "event_share", "mean")
    return {"event": effect.event, **own}


def swaps_json(effect: Effect) -> dict[str, Any]:
    def outcomes(old: dict[Value, Totals], new: dict[Value, Totals]) -> list[dict[str, Any]]:
        return [
            {"outcome": each, **totals_json(new.get(each)), "old": totals_json(old.get(each))}
            for each in new | old
        ]

    figures, (was, now) = _changed_figures(effect), _group_outcomes(effect)
    before, after = _outcome_totals(effect)

    def both(key: str) -> dict[str, float] | None:
        return dict(zip(("old", "new"), figures[key], strict=True)) if key in figures else None

    return {
        **overall_json(effect),
        "moved_cases": effect.moving.cases,
        "swaps": [{"old": a, "new": b, **totals_json(t)} for (a, b), t in effect.swaps.items()],
        "by_outcome": outcomes(before, after),
        "by_group": [
            {"group": group, **totals_json(totals), "moving": totals_json(moving)}
            | {"by_outcome": outcomes(was.get(group, {}), now.get(group, {}))}
            for group, totals, moving in effect.by_group
        ],
        **{key: both(key) for key in ("auc", "gini", "ks", "impact_ratio", "total_profit")},
    }


def _changed_figures(effect: Effect) -> dict[str, tuple[float, float]]:
    found = {}
    if aucs := effect.aucs:
        found["auc"] = aucs
    if effect.metrics and effect.sample.is_broken_down:
        old, new = effect.metrics
        pairs = {
            "gini": [2 * auc - 1 for auc in aucs] if aucs else (None, None),
            "ks": (old.ks, new.ks) if aucs else (None, None),
            "impact_ratio": (old.impact_ratio, new.impact_ratio),
            "total_profit": (old.breakdown.overall.profit, new.breakdown.overall.profit),
        }
        found |= {k: (a, b) for k, (a, b) in pairs.items() if a is not None and b is not None}
    return found


def _outcome_totals(effect: Effect) -> list[dict[Value, Totals]]:
    if not effect.metrics or not effect.is_broken_down:
        return [{}, {}]
    # Rows without a label move too, so they count here as they do in the swap sets.
    return [replace(each.breakdown, counts=each.counts).by_outcome for each in effect.metrics]


def outcomes_compared(effect: Effect) -> dict[Value, tuple[Totals | None, Totals | None]]:
    """Give each outcome's totals by the old file and by the new, if the effect is broken down."""
    old, new = _outcome_totals(effect)
    return {outcome: (old.get(outcome), new.get(outcome)) for outcome in old | new}


def _group_outcomes(effect: Effect) -> list[dict[Value, dict[Value, Totals]]]:
    """Give each group's outcomes, by the old file and by the new."""
    sides = [each.groups for each in effect.metrics] if effect.metrics else [None, None]
    return [{g.group: dict(g.by_outcome) for g in side.by_group} if side else {} for side in sides]
