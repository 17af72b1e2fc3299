"""Breaks a decision's cases, events and money down by rule, by outcome and by band."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rulegen.metrics.counting.counts import Counts, Group, Tally, merged, ratio, split, summed
from rulegen.metrics.counting.labels import items_in
from rulegen.metrics.figures.bands import Band, Distribution
from rulegen.metrics.figures.cuts import Cut, best_stop
from rulegen.metrics.figures.ranking import Ranking, from_better_end, ranking_of
from rulegen.metrics.figures.totals import Sums, Totals, Whole, sums_of
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.model.types import NUMBER, Value
from rulegen.plan.lower import lower

Groups = Mapping[Group, Tally]


class RankedRule(NamedTuple):
    """Describes a rule's cases, and in `running` those of the rules that rank before it too."""

    rule: str | None
    score: float | None
    totals: Totals
    running: Totals


class Overlap(NamedTuple):
    """Describes the cases that meet a rule's condition, whatever the rules around it do.

    `alone` has them all, and `only` those that meet no other rule. `lost` has those whose outcome
    would change without the rule, where one rule decides each case.
    """

    alone: Totals
    only: Totals
    lost: Totals | None


@dataclass(frozen=True)
class Breakdown:
    """Gives the `Totals` of each part of some counts.

    Unless the sample names an event, with two classes it is that a case has the first of them.
    """

    book: RuleBook
    decision: Decision
    counts: Counts
    sample: Sample

    @cached_property
    def has_two_classes(self) -> bool:
        outcomes = self.decision.attribute.type.outcomes
        return len(outcomes) == 2 and any(g.label is not None for g in self.counts.groups)

    @property
    def is_event_a_label(self) -> bool:
        return self.sample.event is None and self.has_two_classes

    @property
    def event(self) -> Value:
        """Give the condition, or the class, whose cases are the events, if there is one."""
        if self.is_event_a_label:
            return self.decision.type.outcomes[0]
        return self.sample.event or self.counts.positive

    @cached_property
    def groups(self) -> Groups:
        return (
            self._with_events(self.counts.groups) if self.is_event_a_label else self.counts.groups
        )

    @cached_property
    def whole(self) -> Whole:
        whole = Whole.asked_by(self.sample, sums_of(self.groups.items()))
        has_mean = self.decision.attribute.type == NUMBER and self.sample.is_broken_down
        return replace(whole, has_event=self.event is not None, has_mean=has_mean)

    @cached_property
    def overall(self) -> Totals:
        return self.whole.totals(self.whole.sums)

    @cached_property
    def by_rule(self) -> tuple[Totals, ...]:
        """Describe each rule's cases, and lastly any that no rule decides."""
        return tuple(map(self.whole.totals, self._rule_sums))

    @cached_property
    def running(self) -> tuple[Totals, ...]:
        """Describe the cases of each rule and those above it, where one rule decides each case."""
        return () if self.decision.collects else self.whole.running(self._rule_sums)

    @cached_property
    def by_outcome(self) -> dict[Value, Totals]:
        return {k: self.whole.totals(sums) for k, sums in self.outcome_sums(self.groups).items()}

    @cached_property
    def by_band(self) -> tuple[Band, ...]:
        """Describe a number's bands, from the end at which the events gather, or the top."""
        if not self._distribution:
            return ()
        return self._distribution.bands(self.whole, bool(self.ranking and self.ranking.is_reversed))

    @cached_property
    def by_paying_band(self) -> tuple[Band, ...]:
        """Describe the same bands from the end at which the best cut starts."""
        cut = self.best_cut
        return (
            self._distribution.bands(self.whole, cut.lowest_first)
            if self._distribution and cut
            else ()
        )

    @property
    def has_scores(self) -> bool:
        return any(score is not None for score in self.scores)

    @cached_property
    def by_score(self) -> tuple[RankedRule, ...]:
        """Rank the rules by score, from the end that pays more, or else by their profit a case."""
        if self.decision.collects:
            return ()
        order, ids = self._stop[0], (*self.decision.rule_ids, None)
        running = self.whole.running(self._rule_sums[at] for at in order)
        return tuple(
            RankedRule(ids[at], self.scores[at], self.by_rule[at], so_far)
            for at, so_far in zip(order, running, strict=True)
        )

    @cached_property
    def best_cut(self) -> Cut | None:
        if self.sample.profit is None or self.decision.policy == "all":
            return None
        if self._distribution:
            return self._distribution.best_cut()
        _, count, lowest_first = self._stop
        taken = self.by_score[:count]
        so_far = taken[-1].running if taken else self.whole.totals(Sums())
        rules = tuple(each.rule for each in taken)
        return Cut(rules, None, so_far.cases, so_far.profit, lowest_first)

    @cached_property
    def overlap(self) -> tuple[Overlap | None, ...]:
        """Describe each rule as if it stood alone. One with no condition of its own has None."""
        if not self.sample.overlap:
            return ()
        met = split(self._fired, lambda group: group.rule)
        needed = split(self.groups, lambda group: group.rule if group.is_needed else None)
        # In a `min` or `max` it is the first output that picks the rule.
        is_first = self.book.decision_of(self.decision).name == self.decision.name
        has_lost = self.decision.stops_at_first or (is_first and not self.decision.collects)

        def described(at: int) -> Overlap:
            only = [cell for cell in met[at].items() if cell[0].is_only]
            parts = (met[at].items(), only, needed[at].items())
            alone, only_here, lost = (self.whole.totals(sums_of(cells)) for cells in parts)
            return Overlap(alone, only_here, lost if has_lost else None)

        rules = self.decision.rules
        found = [
            described(at) if r.condition and not r.is_always else None for at, r in enumerate(rules)
        ]
        return (*found, None)[: len(self.by_rule)]

    @cached_property
    def scores(self) -> list[float | None]:
        """List the score that the file gives by each rule, and lastly by none."""
        name, count = self.decision.name, len(self.decision.rules) + 1
        has_score = len(self.decision.type.outcomes) == 2 and not self.decision.collects
        if not has_score or self.book.decision_of(self.decision).name != name:
            return [None] * count
        rules = lower(self.book, [name], max_depth=1).decisions[name].rules
        return [*(rule.score for rule in rules), None][:count]

    @cached_property
    def ranking(self) -> Ranking | None:
        """Rank by a number, or else by the score: against two classes, or else the event."""
        if self._distribution:
            return self._distribution.ranking(self.event)
        scored = sorted({score for score in self.scores if score is not None}, reverse=True)
        if not scored:
            return None
        groups = self._with_events(self.counts.groups) if self.has_two_classes else self.groups
        weights = summed(((self.scores[g.rule], g.event), t.weight) for g, t in groups.items())
        hits, misses = (
            np.array([weights.get((score, event), 0.0) for score in (*scored, None)])
            for event in (True, False)
        )
        if self.has_two_classes:
            return ranking_of(hits, misses, len(scored), self.decision.type.outcomes[0])
        return from_better_end(hits, misses, len(scored), self.event)

    def outcome_sums(self, groups: Groups) -> dict[Value, Sums]:
        """Add up some groups for each outcome, unless the outcomes are too many to list.

        In an `all`, a case counts for each of its outcomes. Cases with none come last.
        """
        cells: dict[Value, list[tuple[Group, Tally]]] = {each: [] for each in self._outcomes}
        for group, tally in groups.items() if cells else ():
            for outcome in self._outcomes_of(group):
                cells[outcome].append((group, tally))
        return {outcome: sums_of(own) for outcome, own in cells.items()}

    @cached_property
    def _outcomes(self) -> list[Value]:
        decision = self.decision
        if decision.policy == "sum" or (decision.collects and not self.sample.is_broken_down):
            return []
        if decision.is_estimate or not (decision.type.outcomes or decision.has_fixed_outcomes):
            return []
        given = dict.fromkeys(each for group in self.groups for each in self._outcomes_of(group))
        listed = decision.type.values if decision.collects else decision.type.outcomes
        written = () if decision.collects or listed else self._written
        outcomes = dict.fromkeys([*listed, *written, *sorted(given, key=str)])
        return [*(each for each in outcomes if each is not None), *[None] * (None in given)]

    @cached_property
    def _written(self) -> list[Value]:
        """List each rule's fixed outcome, with a date as text, and lastly that of no rule."""
        values = (getattr(rule.outcome, "value", None) for rule in self.decision.rules)
        return [*(str(each) if isinstance(each, date) else each for each in values), None]

    def _outcomes_of(self, group: Group) -> Iterator[Value]:
        if self.decision.collects:
            yield from dict.fromkeys(items_in(group.outcome)) or [None]
        else:
            yield group.outcome if self.decision.type.outcomes else self._written[group.rule]

    @cached_property
    def _fired(self) -> Groups:
        return self._with_events(self.counts.fired) if self.is_event_a_label else self.counts.fired

    @cached_property
    def _rule_sums(self) -> list[Sums]:
        parts = split(self._fired if self.decision.collects else self.groups, lambda g: g.rule)
        *sums, rest = (sums_of(parts[at].items()) for at in range(len(self.decision.rules) + 1))
        return [*sums, rest] if rest.cases else sums

    @cached_property
    def _stop(self) -> tuple[list[int], int, bool]:
        """Give the rules' order for acting, how many of them pay, and whether it is reversed."""
        scores, sums = self.scores, self._rule_sums
        ranked = sum(score is not None for score in scores)
        # Without scores, the file's order says nothing of what pays.
        keys = scores if ranked else [ratio(each.profit, each.cases) or 0.0 for each in sums]
        order = sorted(range(len(sums)), key=lambda at: (keys[at] is None, -(keys[at] or 0)))
        steps, count, is_reversed = best_stop(np.array([sums[at].profit for at in order]), ranked)
        return [order[step] for step in steps], count, is_reversed

    @cached_property
    def _distribution(self) -> Distribution | None:
        return Distribution(self.counts.by_value) if self.counts.by_value else None

    def _with_events(self, groups: Groups) -> Groups:
        """Make it the event that a case is labelled with the first class."""
        first = self.decision.type.outcomes[0]
        return merged(
            (group._replace(event=None if group.label is None else group.label == first), tally)
            for group, tally in groups.items()
        )
