"""Moves edges where that clearly lowers the loss, singly or with all those of their subject."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from rulegen.model.columns import Mask, Numbers
from rulegen.refitting.decided import Decided
from rulegen.refitting.losses import FlagLimit, Loss
from rulegen.refitting.thresholds.model import Subject, ThresholdModel
from rulegen.refitting.thresholds.moves import joint_moves
from rulegen.refitting.thresholds.rounding import digits_of, placed, roundest_cut

_CLEAR = 3.0  # A gain is clear if it is so many standard errors,
_DECISIVE_SHARE = 0.6  # or this share of all the loss, as where the labels are all but exact.
_WORTHWHILE = 0.002  # However clear, a gain must be this share of the loss.
_FOR_ROUNDNESS = 0.05  # This share of a gain may be given up for a rounder number.
_MOST_CUTS = 200  # So many of the best cuts are compared for roundness.
_KEPT_SHARE = 0.01  # An edge keeps on each side at least this share of the rows that it decides.
_SPARE = 0.2  # Rules are loosened once they flag this much less than they did.
_MOST_PASSES = 3
_TINY = 1e-12


class _Proposal(NamedTuple):
    """Holds a setting, and how much it would gain."""

    gain: float
    setting: Numbers


class _Effects(NamedTuple):
    """Says what each of some moves gains, the variance of that, and what it adds to the flagged."""

    gains: Numbers
    variances: Numbers
    flagged: Numbers


class _Standing(NamedTuple):
    """Holds how a setting does, which is what moves from it are judged against.

    `excess` is the share of the cases that are flagged beyond the budget. A `decisive` gain would
    leave little of the loss.
    """

    losses: Numbers
    flagged: Numbers
    rules_used: Mask
    mean_loss: float
    decisive: float
    excess: float


@dataclass(frozen=True)
class LossSearch:
    """Searches for a setting with less loss, and within the budget if there is one."""

    model: ThresholdModel
    loss: Loss
    budget: FlagLimit | None

    def improve(self, start: Numbers) -> Numbers:
        """Refit each subject in turn, always from `start`, so that a needless move is undone."""
        setting = self._within_data_range(start)
        for _ in range(_MOST_PASSES):
            alone = {each: self._refitted(each, setting, start) for each in self.model.subjects}
            movers = [each for each in alone if not np.array_equal(alone[each], setting)]
            if not movers:
                break
            # The greatest gain goes first, or others would move to make up for its subject.
            first, *others = sorted(movers, key=lambda subject: self._mean_loss(alone[subject]))
            setting = alone[first]
            for subject in others:
                setting = self._refitted(subject, setting, start)
        is_better = self.model.is_in_order(setting) and self._mean_loss(setting) < self._mean_loss(
            start
        )
        return self._within_budget(setting if is_better else start)

    def _within_data_range(self, start: Numbers) -> Numbers:
        """Move edges that lie outside their subject's values to its middle.

        Out there they split no rows, and may hide the effect of moving any other edge.
        """
        setting = start.copy()
        for subject in self.model.subjects:
            moves, rows = joint_moves(self.model, start, subject), len(subject.known)
            if not (moves.rows_below[0] % rows).any():
                middle = np.abs(moves.rows_below - rows / 2).sum(axis=1).argmin()
                setting[moves.edges] = moves.values[middle]
        return setting

    def _refitted(self, subject: Subject, setting: Numbers, start: Numbers) -> Numbers:
        """Put a subject's edges back at the start, and make its best move while any is clear."""
        setting = setting.copy()
        setting[subject.edges] = start[subject.edges]
        for _ in range(2 * len(subject.edges) + 1):
            found = self._standing(setting)
            singly = (self._single_move(subject, edge, setting, found) for edge in subject.edges)
            proposals = filter(None, (*singly, self._joint_move(subject, setting, found)))
            total = self._mean_loss(setting)
            better = (
                s for s in self._keeping_every_rule(proposals, found) if self._mean_loss(s) < total
            )
            if (best := next(better, None)) is None:
                break
            setting = best
        return setting

    def _joint_move(self, subject: Subject, setting: Numbers, found: _Standing) -> _Proposal | None:
        """Propose the simplest factor or shift that gains nearly as much as any."""
        if len(subject.edges) < 2:
            return None
        moves = joint_moves(self.model, setting, subject)
        totals, largest = np.zeros((3, len(moves.values))), 0.0
        steps = self.model.steps(setting, subject, moves.edges)
        for change, firsts in zip(steps, moves.first_ranks(), strict=True):
            before, after = (self._changes(found, each) for each in change)
            ranks = subject.ranks[change.after.rows]
            order = np.argsort(ranks)
            running = _cumulative((after - before)[:, order])
            totals += running[:, -1:] - running[:, np.searchsorted(ranks[order], firsts)]
            largest = max(largest, self._largest_case_variance(after, change.after))
        gains = self._clear_gains(_Effects(totals[0], totals[1] + largest, totals[2]), found)
        if gains.max() <= 0:
            return None
        at = int(np.argmax(gains >= self._least_equivalent_gain(gains.max(), found)))
        moved = placed(self.model, setting, subject, moves.edges, moves.values[at])
        return _Proposal(float(gains.max()), moved)

    def _single_move(
        self, subject: Subject, edge: int, setting: Numbers, found: _Standing
    ) -> _Proposal | None:
        """Propose the roundest value for one edge that gains nearly as much as any."""
        gaps, effects = self._cuts(subject, edge, setting, found)
        gains = self._clear_gains(effects, found)
        if gains.max(initial=0) <= 0:
            return None
        best_cuts = np.argsort(-gains.round(12), kind="stable")[:_MOST_CUTS]
        best_cuts = best_cuts[gains[best_cuts] >= self._least_equivalent_gain(gains.max(), found)]
        settings = (roundest_cut(self.model, setting, subject, edge, *gaps[at]) for at in best_cuts)
        moves = [each for each in settings if each is not setting] or [setting]
        roundest = min(moves, key=lambda each: digits_of(each[edge], subject.type))
        return _Proposal(float(gains.max()), roundest)

    def _cuts(
        self, subject: Subject, edge: int, setting: Numbers, found: _Standing
    ) -> tuple[Numbers, _Effects]:
        """Try one edge in each gap between the values of the rows that it makes a difference to."""
        (_, first), (below, above) = self.model.steps(setting, subject, [edge])
        start, under, over = (self._changes(found, each) for each in (first, below, above))
        kept = np.flatnonzero((under != over).any(axis=0))
        kept = kept[np.argsort(subject.ranks[above.rows[kept]])]
        rows, running = above.rows[kept], _cumulative((under - over)[:, kept])
        totals = start.sum(axis=1, keepdims=True) + running - running[:, -1:]
        totals[1] += max(map(self._largest_case_variance, (start, over), (first, above)))
        values = subject.values[rows].clip(*self.model.limits(setting, edge))
        cuts = np.flatnonzero(np.diff(values) > 0) + 1
        cuts = cuts[np.minimum(cuts, len(rows) - cuts) >= _KEPT_SHARE * len(rows)]
        return np.column_stack([values[cuts - 1], values[cuts]]), _Effects(*totals[:, cuts])

    def _standing(self, setting: Numbers) -> _Standing:
        found, weights = self.model.run(setting), self.model.cases.weights
        losses, flagged = self.loss(found), self._flagged(found)
        mean = float(weights @ losses)
        decisive = _DECISIVE_SHARE * mean if losses.min() >= 0 else inf
        excess = float(weights @ flagged) - self.budget.share if self.budget else -inf
        return _Standing(losses, flagged, self.model.rules_used(found), mean, decisive, excess)

    def _flagged(self, found: Decided) -> Numbers:
        marks = self.budget.flagged(found) if self.budget else np.zeros(len(found.rows))
        return marks.astype(np.float64)

    def _changes(self, old: _Standing, new: Decided) -> Numbers:
        """Give a line for each field of `_Effects`, with what each row of `new` adds to it."""
        weights, squares = self.model.cases.weights[new.rows], self.model.cases.squares[new.rows]
        gains = old.losses[new.rows] - self.loss(new)
        flagged = self._flagged(new) - old.flagged[new.rows]
        return np.array([weights * gains, squares * gains**2, weights * flagged])

    def _largest_case_variance(self, changes: Numbers, found: Decided) -> float:
        """Give the most that one case adds to a variance.

        Every variance gets it, since a few rows may happen to lack the rare and costly case.
        """
        return float((changes[1] / self.model.cases.counts[found.rows]).max(initial=0))

    def _clear_gains(self, effects: _Effects, found: _Standing) -> Numbers:
        """Set to 0 the gains that are slight, that chance could give, or that break the budget."""
        gains, variances, flagged = effects
        bar = np.minimum(_CLEAR * np.sqrt(variances.clip(min=0)), found.decisive)
        bar = bar.clip(min=_WORTHWHILE * abs(found.mean_loss))
        is_affordable = flagged <= self._room(found) + _TINY
        return np.asarray(gains * ((gains > bar + _TINY) & is_affordable))

    def _least_equivalent_gain(self, best: float, found: _Standing) -> float:
        """Give the least gain that is as good as the `best`. Exact labels leave no room."""
        is_exact = best * _DECISIVE_SHARE > found.decisive * (1 - _FOR_ROUNDNESS)
        return best * (1 - (1e-9 if is_exact else _FOR_ROUNDNESS))

    def _within_budget(self, setting: Numbers) -> Numbers:
        """Tighten the edges that give up least for the cases they free, until the budget holds."""
        while (excess := (found := self._standing(setting)).excess) > _TINY:
            proposals = self._keeping_every_rule(self._tightenings(setting, found, excess), found)
            tighter = (s for s in proposals if self._standing(s).excess < excess - _TINY)
            if (best := next(tighter, None)) is None:
                break
            setting = best
        return setting

    def _tightenings(
        self, setting: Numbers, found: _Standing, excess: float
    ) -> Iterator[_Proposal]:
        """Propose for each edge the cut that frees just enough cases, or half of all it could."""
        for subject in self.model.subjects:
            for edge in subject.edges:
                gaps, (gains, _, flagged) = self._cuts(subject, edge, setting, found)
                if (wanted := min(excess, -flagged.min(initial=0) / 2)) > _TINY:
                    at = np.where(-flagged >= wanted, -flagged, inf).argmin()
                    moved = roundest_cut(self.model, setting, subject, edge, *gaps[at])
                    yield _Proposal(gains[at] / min(-flagged[at], excess), moved)

    def _keeping_every_rule(
        self, proposals: Iterator[_Proposal], found: _Standing
    ) -> Iterator[Numbers]:
        """Yield the settings that leave every rule some of its cases, the greatest gain first."""
        for _, setting in sorted(proposals, key=lambda proposal: -round(proposal.gain, 12)):
            if self.model.rules_used(self.model.run(setting))[found.rules_used].all():
                yield setting

    def _room(self, found: _Standing) -> float:
        """Give the further share that may be flagged: none, unless far fewer are than before."""
        if self.budget is None:
            return inf
        spare = self.budget.usual - self.budget.share - found.excess
        return spare if spare > _SPARE * self.budget.usual else 0

    def _mean_loss(self, setting: Numbers) -> float:
        return round(float(self.model.cases.weights @ self.loss(self.model.run(setting))), 12)


def _cumulative(changes: Numbers) -> Numbers:
    """Add up each line of `changes` over the first 0, 1, 2, … rows."""
    return np.hstack([np.zeros((len(changes), 1)), changes.cumsum(axis=1)])
