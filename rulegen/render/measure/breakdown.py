"""Puts a decision's events, money, profit and overlap into text and JSON."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.bands import Band
from rulegen.metrics.figures.breakdown import Overlap
from rulegen.metrics.figures.cuts import Cut
from rulegen.metrics.figures.totals import Totals
from rulegen.render.measure.totals import (
    SIZE,
    Columns,
    all_columns,
    describe_interval,
    event_columns,
    money_columns,
    running_json,
    totals_json,
    totals_table,
)
from rulegen.render.wording import NO_OUTCOME, NO_RULE, rule_names, spell_outcome
from rulegen.support.formatting import amount, decimal, listing, percent, quantity

Line = tuple[str, str, str]
_Row = tuple[Sequence[str], Totals, Totals]


def event_noun(figures: Metrics) -> str:
    """Give the word for the events: the class that they are, or else just `events`."""
    return "events" if figures.sample.event else spell_outcome(figures.breakdown.event)


def describe_band(band: Band) -> str:
    if band.low is None:
        return NO_OUTCOME
    return " to ".join(dict.fromkeys(_number(end or 0) for end in (band.low, band.high)))


def describe_cut(cut: Cut) -> str:
    """Say which cases to act on: `1,200 cases, by r1, r4`."""
    if not cut.cases:
        return "acting on no case"
    which = f"by {listing(rule or NO_RULE for rule in cut.rules)}"
    if not cut.rules:
        side = "up to" if cut.lowest_first else "from"
        which = (
            "all that have none" if cut.threshold is None else f"{side} {_number(cut.threshold)}"
        )
    return f"acting on {amount(cut.cases)} cases, {which}"


def event_lines(figures: Metrics) -> Iterator[Line]:
    """Give the name, value and context of each headline figure of events and money."""
    sample, breakdown = figures.sample, figures.breakdown
    overall = breakdown.overall
    if overall.events is not None:
        name = "event rate" if sample.event else f"rate of {event_noun(figures)}"
        context = f"{amount(overall.events)} of {amount(breakdown.whole.sums.known)}"
        context += f" with {sample.event}" if sample.event else ""
        yield (
            name,
            percent(overall.event_rate),
            f"{context}; 95% interval {describe_interval(overall)}",
        )
    if ranking := figures.ranking:
        noun = "the event" if sample.event and breakdown.event == ranking.positive else None
        noun, end = (
            noun or spell_outcome(ranking.positive),
            "low" if ranking.is_reversed else "high",
        )
        if breakdown.event == ranking.positive and overall.event_rate:
            lift, name = ranking.gains[0].lift, f"  in the {end}est-scored 10%"
            yield name, percent(lift * overall.event_rate), f"{decimal(lift)} times as high"
        basis = f"a {end} total" if figures.decision.collects else f"a {end} outcome"
        if not breakdown.by_band:
            basis = "a low score" if ranking.is_reversed else "the score"
        yield "AUC", decimal(ranking.auc, 3), f"of {basis} for {noun}"
        if breakdown.by_band or sample.is_broken_down:
            yield from (("Gini", decimal(ranking.gini, 3), ""), ("KS", decimal(ranking.ks, 3), ""))
    if sample.amount:
        yield "amount", quantity(overall.amount), f"of {sample.amount}"
    if overall.event_amount is not None:
        share = percent(overall.event_amount / overall.amount if overall.amount else None)
        yield "event amount", quantity(overall.event_amount), f"{share} of the amount"
    if sample.profit:
        yield "profit", quantity(overall.profit), "acting on every case"
    if cut := breakdown.best_cut:
        yield "best profit", quantity(cut.profit), describe_cut(cut)


def outcome_tables(figures: Metrics) -> Iterator[str]:
    """Show each outcome of a sample that is broken down, and each band of a number."""
    breakdown, noun = figures.breakdown, event_noun(figures)
    if breakdown.by_outcome and figures.sample.is_broken_down:
        rows = (([spell_outcome(name)], totals) for name, totals in breakdown.by_outcome.items())
        yield totals_table(["outcome"], rows, all_columns(breakdown.overall, noun))
    if breakdown.by_band:
        yield from _running_tables(figures, [figures.decision.name], _band_rows(breakdown.by_band))
    if breakdown.by_paying_band:
        yield _profit_table([figures.decision.name], _band_rows(breakdown.by_paying_band))


def rule_tables(figures: Metrics) -> Iterator[str]:
    """Show each rule's events and money, then its profit and its overlap."""
    breakdown, header = figures.breakdown, ["rule", "outcome"]
    names, running = rule_names(figures.decision), breakdown.running or breakdown.by_rule
    rows = list(zip(names, breakdown.by_rule, running, strict=False))
    if breakdown.has_scores:
        header[0], outcomes = "by score", dict(names)
        ranked = ((each.rule or NO_RULE, each) for each in breakdown.by_score)
        rows = [((id, outcomes[id]), each.totals, each.running) for id, each in ranked]
    if not figures.decision.collects:
        yield from _running_tables(figures, header, rows)
    elif figures.sample.event or figures.sample.amount or figures.sample.profit:
        yield totals_table(header, rows, all_columns(breakdown.overall, event_noun(figures)))
    if figures.sample.profit and breakdown.by_score and not breakdown.by_band:
        yield _profit_by_rule(figures)
    if any(breakdown.overlap):
        yield _overlap_table(figures)


def breakdown_json(figures: Metrics) -> dict[str, Any]:
    """Give the keys of the whole, and those that join or replace each rule's own."""
    breakdown, sample = figures.breakdown, figures.sample
    by_rule, cut = [], breakdown.best_cut
    parts = (figures.by_rule, breakdown.by_rule, breakdown.running, breakdown.overlap)
    for own, totals, running, overlap in zip_longest(*parts):
        found = totals_json(totals) | own._asdict() | running_json(running)
        found |= {"lift": totals.event_lift} if sample.event else {}
        by_rule.append(found | (_overlap_json(overlap) if sample.overlap else {}))
    return {
        "event": breakdown.event,
        **totals_json(
            breakdown.overall, "rows", "cases", "share", "event_lift", "event_share", "mean"
        ),
        "gini": figures.gini,
        "ks": figures.ks,
        "by_rule": by_rule,
        "by_outcome": [{"outcome": k, **totals_json(t)} for k, t in breakdown.by_outcome.items()],
        "by_band": [
            {"low": low, "high": high, **totals_json(totals), **running_json(running)}
            for low, high, totals, running in breakdown.by_band
        ],
        "by_score": [
            {"rule": rule, "score": score, **totals_json(totals), **running_json(running)}
            for rule, score, totals, running in breakdown.by_score
            if sample.profit or breakdown.has_scores
        ],
        "best_cut": cut and cut._asdict() | {"rules": list(cut.rules)},
    }


def _band_rows(bands: Sequence[Band]) -> list[_Row]:
    return [([describe_band(band)], band.totals, band.running) for band in bands]


def _running_tables(figures: Metrics, header: list[str], rows: Sequence[_Row]) -> Iterator[str]:
    """Show events and then money, each with its running totals."""
    overall, noun = figures.breakdown.overall, event_noun(figures)
    if events := event_columns(overall, noun):
        running: Columns = {
            "running share": lambda t: percent(t.share),
            "rate": lambda t: percent(t.event_rate),
            f"{noun} found": lambda t: percent(t.event_share),
        }
        yield totals_table(header, rows, SIZE | events, running)
    if money := money_columns(overall):
        running = {f"running {title}": cell for title, cell in money.items()}
        yield totals_table(header, rows, SIZE | money, running)


def _profit_by_rule(figures: Metrics) -> str:
    breakdown, cut = figures.breakdown, figures.breakdown.best_cut
    assert cut is not None
    has_scores = breakdown.has_scores
    rows = [
        ([rule or NO_RULE, *[decimal(score, 3)] * has_scores], totals, running)
        for rule, score, totals, running in breakdown.by_score
    ]
    lines = _profit_table(["rule", *["score"] * has_scores], rows).split("\n")
    lines[len(cut.rules)] += "  ← stop here" * bool(cut.rules)
    return "\n".join(lines)


def _profit_table(header: list[str], rows: Sequence[_Row]) -> str:
    own: Columns = {
        "cases": SIZE["cases"],
        "profit": lambda t: quantity(t.profit),
        "a case": lambda t: quantity(
            t.profit / t.cases if t.cases and t.profit is not None else None
        ),
    }
    return totals_table(header, rows, own, {f"running {k}": own[k] for k in ("cases", "profit")})


def _overlap_table(figures: Metrics) -> str:
    breakdown, rows = figures.breakdown, []
    columns = all_columns(breakdown.overall, event_noun(figures))
    columns.pop("95% interval", None)
    for (rule, _), overlap in zip(rule_names(figures.decision), breakdown.overlap, strict=False):
        parts = zip(("alone", "only here", "lost without it"), overlap or (), strict=False)
        rows += [([rule * (at == 0), name], t) for at, (name, t) in enumerate(parts) if t]
    return totals_table(["rule", "overlap"], rows, columns)


def _overlap_json(overlap: Overlap | None) -> dict[str, Any]:
    found = {}
    for part in Overlap._fields:
        totals = totals_json(getattr(overlap, part, None), "rows", "mean")
        found[part] = totals.pop("cases")
        found |= {f"{part}_{key}": value for key, value in totals.items()}
    return found


def _number(value: float) -> str:
    return f"{value:z,.9g}"
