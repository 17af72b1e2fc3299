"""Puts the comparison of groups, or of months, into text, JSON and notes."""

from collections.abc import Callable, Iterator
from typing import Any

from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.groups import GroupMetrics
from rulegen.model.types import Value
from rulegen.render.measure.breakdown import Line, event_noun
from rulegen.render.measure.totals import all_columns, totals_json, totals_table
from rulegen.render.wording import WIDEST_MATRIX, spell_group, spell_outcome
from rulegen.support.formatting import (
    amount,
    counted,
    decimal,
    listing,
    percent,
    quantity,
    table,
    visible,
)
from rulegen.support.notes import Note
from rulegen.support.options import mention

_FEWEST_ROWS = 30  # With fewer, a group's share of an outcome is mostly chance.


def impact_lines(figures: Metrics) -> Iterator[Line]:
    """Give the lowest impact ratio as a headline figure, with the groups that it compares."""
    if (groups := figures.groups) and groups.favourable and len(groups.compared) > 1:
        worst, best = (spell_group(groups.compared[at].group) for at in (0, -1))
        context = f"{spell_outcome(groups.favourable.outcome)}, for {worst} against {best}"
        yield "impact ratio", decimal(groups.impact_ratio), context


def group_tables(figures: Metrics) -> Iterator[str]:
    """Show each group's outcomes and errors, and then its events and money."""
    if not (groups := figures.groups):
        return
    title, overall = str(figures.sample.by), figures.breakdown.overall
    columns: list[tuple[str, Callable[[GroupMetrics], str]]]
    columns = [("cases", lambda g: amount(g.totals.cases))]
    outcomes = list(figures.breakdown.by_outcome)
    if len(outcomes) > WIDEST_MATRIX and groups.favourable:
        outcomes = [groups.favourable.outcome]
    columns += [(spell_outcome(outcome), _share_of(outcome)) for outcome in outcomes]
    if overall.mean is not None:
        columns.append(("mean", lambda g: quantity(g.totals.mean)))
    if groups.compared:
        columns.append(("impact ratio", lambda g: decimal(g.impact_ratio)))
    if figures.is_labelled and not figures.is_estimate:
        columns.append(("accuracy", lambda g: percent(g.accuracy)))
    if groups.flagged:
        columns.append(("false positives", lambda g: percent(g.false_positive_rate)))
        columns.append(("false negatives", lambda g: percent(g.false_negative_rate)))
    rows = ([spell_group(g.group), *(cell(g) for _, cell in columns)] for g in groups.by_group)
    text = table([title, *(name for name, _ in columns)], rows)
    yield "\n".join([text, describe_errors(figures)] if groups.flagged else [text])
    if len(more := all_columns(overall, event_noun(figures))) > 2:
        yield totals_table(
            [title], (([spell_group(g.group)], g.totals) for g in groups.by_group), more
        )


def describe_errors(figures: Metrics) -> str:
    """Say what the rates of false positives and false negatives are shares of."""
    assert figures.groups is not None
    flagged = visible(" or ".join(map(spell_outcome, figures.groups.flagged[:WIDEST_MATRIX])))
    events = "the events" if figures.sample.event else f"the cases labelled {flagged}"
    return (
        f"False negatives are {events} that do not get {flagged}; false positives, others that do."
    )


def group_notes(figures: Metrics) -> Iterator[Note]:
    """Say where the impact ratio rests on a guess, or on very few rows."""
    if not (groups := figures.groups) or not groups.favourable or len(groups.compared) < 2:
        return
    if groups.favourable.is_assumed:
        outcome = spell_outcome(groups.favourable.outcome)
        yield Note(
            "favourable outcome",
            f"the impact ratio of `{figures.decision.name}` is for `{outcome}`, in which the "
            f"groups differ most; {mention('favourable')} names the outcome that people want",
        )
    ends = (groups.compared[0], groups.compared[-1])
    if few := [each for each in ends if each.totals.rows < _FEWEST_ROWS]:
        sizes = listing(f"`{spell_group(g.group)}` ({counted(g.totals.rows, 'row')})" for g in few)
        message = f"the impact ratio of `{figures.decision.name}` rests on very few rows"
        yield Note("small group", f"{message}: {sizes}", without_cells=message)


def groups_json(figures: Metrics) -> dict[str, Any]:
    groups = figures.groups

    def described(each: GroupMetrics) -> dict[str, Any]:
        by_outcome = [
            {"outcome": outcome, **totals_json(totals), "impact_ratio": each.impact_ratios[outcome]}
            for outcome, totals in each.by_outcome.items()
        ]
        own = {k: v for k, v in each._asdict().items() if k not in ("totals", "impact_ratios")}
        return {"group": each.group} | totals_json(each.totals) | own | {"by_outcome": by_outcome}

    return {
        "favourable": groups and groups.favourable and groups.favourable.outcome,
        "flagged": list(groups.flagged) if groups else [],
        "impact_ratio": figures.impact_ratio,
        "by_group": list(map(described, groups.by_group)) if groups else [],
    }


def _share_of(outcome: Value) -> Callable[[GroupMetrics], str]:
    return lambda group: percent(group.by_outcome[outcome].share)
