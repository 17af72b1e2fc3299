"""Works out how the rules' shares of the cases have changed since the evidence, or a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts, summed
from rulegen.metrics.stability.shift import Shift, largest_by_chance
from rulegen.model.statements import Decision, Rule

# Once the drift as a whole is significant, the rules behind it are marked on weaker proof.
_MARKED_AT = 0.01
# On many rows every change is significant, so a marked one must also be a point, or twofold.
_LEAST_MARKED = 0.01
_TWOFOLD = 0.5  # as a relative change


class RuleShares(NamedTuple):
    """Holds each rule's share of some cases, and their effective number of rows.

    Where one rule decides a case, a last share is of the cases that fit no rule.
    """

    shares: Sequence[float | None]
    rows: float


class ShareChange(NamedTuple):
    """Compares a rule's share of the cases before and now. With no `rule`, they fit none."""

    id: str | None
    rule: Rule | None
    before: float
    now: float
    has_moved: bool

    @property
    def change(self) -> float:
        return self.now - self.before

    @property
    def relative_change(self) -> float:
        """Give the change over the larger of the two shares: 1 for a rule that stopped firing."""
        return abs(self.change) / max(self.before, self.now) if self.change else 0.0


@dataclass(frozen=True)
class Drift:
    """Holds the least share of cases that must have changed rule, and what chance alone gives.

    In a `sum` or `all`, `size` is the largest change of any one rule. `significant_size` is 0 if
    chance could explain it. `twofold` has the rules whose share has halved or doubled by more than
    chance. In `by_outcome`, the first rule with an outcome stands for them all.
    """

    size: float
    by_chance: float
    significant_size: float
    twofold: tuple[ShareChange, ...]
    by_rule: tuple[ShareChange, ...]
    by_outcome: tuple[ShareChange, ...] = ()

    @property
    def is_significant(self) -> bool:
        return self.significant_size > 0


def shares_counted(counts: Counts, decision: Decision) -> RuleShares:
    """Give each rule's share of all the counted cases, with a label or without."""
    fired = counts.fired if decision.collects else counts.groups
    cases = summed((group.rule, tally.weight) for group, tally in fired.items())
    positions = range(len(decision.rules) + (not decision.collects))
    return RuleShares([cases.get(at, 0.0) / counts.weight for at in positions], counts.sample_size)


def evidence_cases(decision: Decision) -> float | None:
    """Give how many cases the evidence was counted on, if the file shows that."""
    recorded = decision.measured.cases if decision.measured else None
    if decision.collects:
        return recorded or None
    # The rules' shares mean something only if every rule has evidence, `else` aside.
    if not all(rule.evidence or not rule.condition for rule in decision.rules):
        return None
    return max(recorded or 0, sum(r.evidence.total for r in decision.rules if r.evidence)) or None


def shares_in_evidence(decision: Decision, counts: Counts) -> RuleShares | None:
    """Give each rule's share of the evidence, whose weights are taken to vary as the counts' do."""
    if (cases := evidence_cases(decision)) is None:
        return None
    totals = [rule.evidence.total if rule.evidence else None for rule in decision.rules]
    if not decision.collects:
        rest = round(cases - sum(filter(None, totals)), 9)
        totals = [*totals[:-1], rest, 0.0] if totals[-1] is None else [*totals, rest]
    is_weighted = decision.measured and decision.measured.weight
    rows = cases * counts.sample_size / counts.weight if is_weighted else cases
    return RuleShares([None if total is None else total / cases for total in totals], rows)


def drift_between(before: RuleShares, now: RuleShares, decision: Decision) -> Drift | None:
    """Compare the rules' shares of two samples, leaving out those that either does not know."""
    rules = zip((*decision.rule_ids, None), (*decision.rules, None), strict=True)
    found = [
        ShareChange(id, rule, was, share, False)
        for (id, rule), was, share in zip(rules, before.shares, now.shares, strict=False)
        if was is not None and share is not None and (rule or was or share)
    ]
    if not found:
        return None
    shift = Shift([f.before for f in found], [f.now for f in found], before.rows, now.rows)
    twofold = tuple(each for each in found if _is_twofold(each, shift, len(found)))
    if decision.collects:
        each = [shift.of_share(f.before, f.now) for f in found]
        largest = max(one.distance for one in each)
        real = max((one.distance for one in each if one.is_significant(len(each))), default=0.0)
        marked = _marked(found, shift, real > 0)
        return Drift(largest, largest_by_chance(each), real, twofold, marked)
    is_real = shift.is_significant() or bool(twofold)
    return Drift(
        shift.distance,
        shift.distance_by_chance,
        shift.distance * is_real,
        twofold,
        _marked(found, shift, is_real),
        _marked(_by_outcome(found), shift, is_real),
    )


def invalid_shift(before: Counts | None, now: Counts) -> Shift:
    """Compare the shares of rows that are invalid. With no baseline, none is expected."""
    rows = now.rows + now.invalid
    rows_before = before.rows + before.invalid if before else rows
    shift = Shift((), (), rows_before, rows)
    return shift.of_share(before.invalid / rows_before if before else 0.0, now.invalid / rows)


def _is_twofold(change: ShareChange, shift: Shift, among: int) -> bool:
    """Tell whether a rule's share has halved or doubled, by more than chance."""
    # Learned rules leave too few of their own rows to `else`, so it grows on any other rows.
    is_remainder = not change.rule or not change.rule.condition
    if change.relative_change < _TWOFOLD or (is_remainder and change.change > 0):
        return False
    return shift.of_share(change.before, change.now).is_significant(among)


def _by_outcome(by_rule: Sequence[ShareChange]) -> list[ShareChange]:
    """Add up the rules that have the same outcome, or the same formula for it."""
    found: dict[object, ShareChange] = {}
    for each in by_rule:
        outcome = each.rule and each.rule.outcome
        if first := found.get(outcome):
            each = first._replace(before=first.before + each.before, now=first.now + each.now)
        found[outcome] = each
    return list(found.values())


def _marked(changes: Sequence[ShareChange], shift: Shift, is_real: bool) -> tuple[ShareChange, ...]:
    def has_moved(each: ShareChange) -> bool:
        is_large = abs(each.change) >= _LEAST_MARKED or each.relative_change >= _TWOFOLD
        p_value = shift.of_share(each.before, each.now).p_value
        return is_large and p_value * len(changes) < _MARKED_AT

    return tuple(each._replace(has_moved=is_real and has_moved(each)) for each in changes)
