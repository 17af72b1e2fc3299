"""Compares the groups, or the months, of the option `by`: their outcomes and their errors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

from rulegen.metrics.counting.counts import ratio, split
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.favourable import Favourable, favourable_outcome, usual_outcome
from rulegen.metrics.figures.totals import Sums, Totals, sums_of
from rulegen.model.book import RuleBook
from rulegen.model.text import fold
from rulegen.model.types import TEXT, Value


class GroupMetrics(NamedTuple):
    """Describes one group. In `by_outcome`, shares and lifts are within the group.

    An outcome's impact ratio is its share here over its highest share in any group, and
    `impact_ratio` is that of the favourable one. A false positive is a flagged case without the
    event, and a false negative an event that is not flagged.
    """

    group: Value
    totals: Totals
    by_outcome: Mapping[Value, Totals]
    impact_ratios: Mapping[Value, float | None]
    impact_ratio: float | None
    accuracy: float | None
    false_positive_rate: float | None
    false_negative_rate: float | None


class GroupComparison(NamedTuple):
    """Holds the groups in order, a blank one last, and the outcomes that are `flagged`."""

    by_group: tuple[GroupMetrics, ...]
    is_monthly: bool
    favourable: Favourable | None
    flagged: tuple[Value, ...]

    @property
    def compared(self) -> list[GroupMetrics]:
        """List the groups that have a name and an impact ratio, the worst treated first."""
        named = (g for g in self.by_group if g.group is not None and g.impact_ratio is not None)
        return sorted(named, key=lambda each: (each.impact_ratio, each.totals.rows))

    @property
    def impact_ratio(self) -> float | None:
        return self.compared[0].impact_ratio if self.compared else None


def compare_groups(breakdown: Breakdown) -> GroupComparison:
    sample, whole = breakdown.sample, breakdown.whole
    parts = split(breakdown.groups, lambda group: group.by)
    sums = {name: sums_of(groups.items()) for name, groups in parts.items()}
    outcomes = {name: breakdown.outcome_sums(groups) for name, groups in parts.items()}
    ratios = {
        outcome: _impact_ratios(
            {k: ratio(outcomes[k][outcome].cases, sums[k].cases) for k in parts}
        )
        for outcome in breakdown.by_outcome
    }
    favourable = favourable_outcome(breakdown)
    flagged, reference = _flagged(breakdown)
    if ratios and not favourable and not sample.is_monthly:
        favourable = Favourable(min(ratios, key=lambda each: _lowest(ratios[each])), True)

    def described(name: Value) -> GroupMetrics:
        own, within = sums[name], replace(whole, sums=sums[name])
        impacts = {k: None if sample.is_monthly else each[name] for k, each in ratios.items()}
        labelled = [(g.is_right, t.weight) for g, t in parts[name].items() if g.label is not None]
        errors: tuple[float | None, float | None] = (None, None)
        if flagged:
            errors = _error_rates(own, outcomes[name][reference], reference in flagged)
        return GroupMetrics(
            name,
            whole.totals(own),
            {outcome: within.totals(each) for outcome, each in outcomes[name].items()},
            impacts,
            impacts[favourable.outcome] if favourable else None,
            ratio(sum(w for is_right, w in labelled if is_right), sum(w for _, w in labelled)),
            *errors,
        )

    names = in_order(list(parts), breakdown.book, str(sample.by))
    return GroupComparison(tuple(map(described, names)), sample.is_monthly, favourable, flagged)


def in_order(groups: Sequence[Value], book: RuleBook, by: str) -> list[Value]:
    """Sort groups as the rule file lists them, or else by value. A blank one comes last."""
    listed = (book.type_of(by) or TEXT).values
    places = {fold(value): at for at, value in enumerate(listed)}

    def place(group: Value) -> tuple[float, Value]:
        if isinstance(group, str):
            return places.get(fold(group), len(places)), fold(group)
        return 0, group

    named = sorted((group for group in groups if group is not None), key=place)
    return [*named, *[None] * (None in groups)]


def _impact_ratios(shares: Mapping[Value, float | None]) -> dict[Value, float | None]:
    """Divide each group's share of an outcome by the highest that a group with a name has."""
    highest = max((share or 0 for name, share in shares.items() if name is not None), default=0)
    return {
        name: None if share is None else ratio(share, highest) for name, share in shares.items()
    }


def _lowest(ratios: Mapping[Value, float | None]) -> float:
    return min((r for name, r in ratios.items() if name is not None and r is not None), default=inf)


def _flagged(breakdown: Breakdown) -> tuple[tuple[Value, ...], Value]:
    """List the outcomes that predict the event, and name one that is all of them or all the rest.

    With labels that is the first class. Otherwise the wanted outcome, or else the commonest, stands
    against the others, and the side with the higher event rate is flagged.
    """
    outcomes = breakdown.by_outcome
    if breakdown.is_event_a_label:
        return (breakdown.event,), breakdown.event
    if not outcomes or breakdown.event is None:
        return (), None
    one = usual_outcome(breakdown)
    if (outcomes[one].event_lift or 0) > 1:
        return (one,), one
    return tuple(each for each in outcomes if each != one), one


def _error_rates(group: Sums, part: Sums, is_flagged: bool) -> tuple[float | None, float | None]:
    """Give the rates of false positives and negatives, from the flagged part or from the rest."""
    non_events, own = group.known - group.events, part.known - part.events
    if is_flagged:
        return ratio(own, non_events), ratio(group.events - part.events, group.events)
    return ratio(max(non_events - own, 0.0), non_events), ratio(part.events, group.events)
