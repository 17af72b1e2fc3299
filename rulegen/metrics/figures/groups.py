"""Compares the groups, or the months, of the option `by`: their outcomes and their errors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulegen.metrics.counting.counts import ratio, split
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.totals import Sums, Totals, sums_of
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, defines
from rulegen.model.text import fold, name_key
from rulegen.model.types import Value
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of
from rulegen.support.options import mention

# The names that show which of a decision's outcomes people want.
_WANTED = "accept accepted admit admitted allow approve approved eligible good grant granted hire"
_WANTED += " hired pass"
_UNWANTED = "bad block decline declined default denied deny fail flag fraud refuse reject rejected"


class Favourable(NamedTuple):
    """Names the outcome that people want. It `is_assumed` if nothing but its frequency says so."""

    outcome: Value
    is_assumed: bool = False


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


def compare_groups(breakdown: Breakdown, favourable: Favourable | None) -> GroupComparison:
    sample, whole = breakdown.sample, breakdown.whole
    parts = split(breakdown.groups, lambda group: group.by)
    sums = {name: sums_of(groups.items()) for name, groups in parts.items()}
    outcomes = {name: breakdown.outcome_sums(groups) for name, groups in parts.items()}
    shares = {
        name: {outcome: ratio(each.cases, sums[name].cases) for outcome, each in own.items()}
        for name, own in outcomes.items()
    }
    highest = {
        outcome: max((own[outcome] or 0 for k, own in shares.items() if k is not None), default=0)
        for outcome in breakdown.by_outcome
    }
    flagged, is_single = _flagged(breakdown, favourable)

    def described(name: Value) -> GroupMetrics:
        own, within = sums[name], replace(whole, sums=sums[name])
        ratios = {
            outcome: None if share is None or sample.is_monthly else ratio(share, highest[outcome])
            for outcome, share in shares[name].items()
        }
        labelled = [(g.is_right, t.weight) for g, t in parts[name].items() if g.label is not None]
        errors: tuple[float | None, float | None] = (None, None)
        if flagged:
            # An `all` may give a case several outcomes, so only one is ever added up.
            one = flagged[0] if is_single or not favourable else favourable.outcome
            errors = _error_rates(own, outcomes[name][one], is_single)
        return GroupMetrics(
            name,
            whole.totals(own),
            {outcome: within.totals(each) for outcome, each in outcomes[name].items()},
            ratios,
            ratios[favourable.outcome] if favourable else None,
            ratio(sum(w for is_right, w in labelled if is_right), sum(w for _, w in labelled)),
            *errors,
        )

    names = in_order(list(parts), breakdown.book, str(sample.by))
    return GroupComparison(tuple(map(described, names)), sample.is_monthly, favourable, flagged)


def favourable_of(cases: Mapping[Value, float], named: str | None) -> Favourable | None:
    """Find the outcome that is `named`, or whose name shows it to be wanted, or the commonest."""
    by_name = {_spelled(outcome): outcome for outcome in cases if outcome is not None}
    if named is not None and _spelled(named) in by_name:
        return Favourable(by_name[_spelled(named)])
    wanted = [outcome for name, outcome in by_name.items() if name in _WANTED.split()]
    others = [outcome for name, outcome in by_name.items() if name not in _UNWANTED.split()]
    for found in (wanted, others if len(by_name) == 2 else []):
        if len(found) == 1:
            return Favourable(found[0])
    return Favourable(max(cases, key=lambda each: cases[each]), is_assumed=True) if cases else None


def require_favourable(named: str | None, decisions: Sequence[Decision]) -> None:
    """Refuse a favourable outcome that none of the decisions can give."""
    written = (getattr(rule.outcome, "value", None) for d in decisions for rule in d.rules)
    outcomes = [*(each for d in decisions for each in d.type.outcomes), *written]
    names = dict.fromkeys(_spelled(each) for each in outcomes if each is not None)
    if named is not None and _spelled(named) not in names:
        message = f"{mention('favourable', named)} is not an outcome"
        raise RulegenError(message, f"the outcomes are {names_of(names)}" if names else None)


def in_order(groups: Sequence[Value], book: RuleBook, by: str) -> list[Value]:
    """Sort groups as the rule file lists them, or else by value. A blank one comes last."""
    definition = book.definition(by)
    names = defines(definition) if definition else ()
    listed = next((n.type.values for n in names if name_key(n.name) == name_key(by)), ())
    places = {fold(value): at for at, value in enumerate(listed)}

    def place(group: Value) -> tuple[float, Value]:
        if isinstance(group, str):
            return places.get(fold(group), len(places)), fold(group)
        return 0, group

    named = sorted((group for group in groups if group is not None), key=place)
    return [*named, *[None] * (None in groups)]


def _flagged(breakdown: Breakdown, favourable: Favourable | None) -> tuple[tuple[Value, ...], bool]:
    """List the outcomes that stand for expecting the event, and say whether that is just one.

    They are the first of two classes, or else the favourable outcome or all the others, whichever
    has the higher event rate.
    """
    if breakdown.is_event_a_label:
        return (breakdown.event,), True
    if not favourable or breakdown.event is None:
        return (), True
    if (breakdown.by_outcome[favourable.outcome].event_lift or 0) > 1:
        return (favourable.outcome,), True
    return tuple(each for each in breakdown.by_outcome if each != favourable.outcome), False


def _error_rates(group: Sums, part: Sums, is_flagged: bool) -> tuple[float | None, float | None]:
    """Give the rates of false positives and negatives, from the flagged part or from the rest."""
    non_events, own = group.known - group.events, part.known - part.events
    if is_flagged:
        return ratio(own, non_events), ratio(group.events - part.events, group.events)
    return ratio(max(non_events - own, 0.0), non_events), ratio(part.events, group.events)


def _spelled(outcome: Value) -> str:
    return f"{outcome:.15g}" if isinstance(outcome, float) else fold(str(outcome))
