"""Finds changes of scale from a file's evidence, which says how many cases each rule used to get.

Labels alone place a threshold only roughly. If one factor gives every rule its old share of the
cases again, that is a much surer sign. The population may have changed instead, so a move is
undone if the labels contradict it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rulegen.model.columns import Indices, Mask, Numbers
from rulegen.model.statements import Decision, Evidence
from rulegen.refitting.decided import Decided
from rulegen.refitting.losses import Loss, is_right
from rulegen.refitting.thresholds.model import Subject, ThresholdModel
from rulegen.refitting.thresholds.moves import COMMON_FACTORS, Moves, joint_moves
from rulegen.refitting.thresholds.rounding import placed
from rulegen.support.parallel import slices

# What it costs to move a subject, in nats: by a new factor, or by one that another has too.
_NEW_MOVE, _SAME_MOVE, _DIGIT = 6.0, 2.0, 0.7
_MOST_PASSES, _RESTARTS = 4, 2
_CONTRADICTED = 1.0  # A move is undone if that lowers the loss by so many standard errors.
_CONFIRMED = 2.0  # However much else has changed, a gain of so many standard errors is enough.
_BLOCK = 8  # So many counts, for all of a subject's moves, stay in the processor's cache.

# The position, among its `Moves`, of the move that each subject makes.
Choice = dict[Subject, int]


def follow_evidence(
    model: ThresholdModel, subjects: list[Subject], loss_at: Callable[[Decided], Loss] | None
) -> Numbers:
    """Give the setting in which the rules come nearest to their evidence.

    With `loss_at`, which calibrates a loss on an evaluation, moves that raise the loss are undone.
    """
    expected = _expected_counts(model.decision)
    if expected is None or not subjects:
        return model.written
    search = _EvidenceSearch(
        model, *expected, {s: joint_moves(model, model.written, s) for s in subjects}
    )
    choice = search.best()
    if loss_at is None or not any(choice.values()):
        return search.setting(choice)
    loss = loss_at(model.run(search.setting(choice)))

    def gain(old: Choice, new: Choice) -> float:
        before, after = (loss(model.run(search.setting(each))) for each in (old, new))
        return model.cases.standard_score(before - after)

    for subject in subjects:
        if choice[subject] and gain(choice, choice | {subject: 0}) > _CONTRADICTED:
            choice[subject] = 0
    # The more else has changed, the likelier it is that the cases did, and not their scale.
    is_confirmed = gain({}, choice) >= min(search.dispersion - 1, _CONFIRMED)
    return search.setting(choice) if is_confirmed else model.written


def _expected_counts(decision: Decision) -> tuple[Numbers, float] | None:
    """Give each rule's wrong and right cases in turn, and their total, if all have evidence."""
    evidence = [rule.evidence for rule in decision.rules if rule.evidence]
    if len(evidence) < len(decision.rules):
        return None
    rights = [
        e.right if isinstance(e, Evidence) and decision.type.outcomes else 0 for e in evidence
    ]
    counts = np.array([(e.total - r, r) for e, r in zip(evidence, rights, strict=True)]).ravel()
    if decision.collects:
        cases = decision.measured.cases if decision.measured else None
    else:
        cases = counts.sum() if decision.rule_ids[-1:] == ("else",) else None
    return (counts, cases) if cases else None


@dataclass
class _EvidenceSearch:
    """Chooses each subject's move by coordinate descent on the divergence plus the moves' cost."""

    model: ThresholdModel
    counts: Numbers
    cases: float
    moves: dict[Subject, Moves]
    dispersion: float = 1.0
    _placed: dict[tuple[Subject, int], Numbers] = field(default_factory=dict)
    _tried: dict[tuple[int, ...], float] = field(default_factory=dict)
    _swept: dict[tuple[Subject, tuple[int, ...]], Numbers] = field(default_factory=dict)

    def best(self) -> Choice:
        unmoved = dict.fromkeys(self.moves, 0)
        if self._objective(unmoved) < _NEW_MOVE:
            return unmoved
        best = self._descend(unmoved)
        if (
            sum(map(bool, best.values())) > 1
            or self._divergence_of(best) > self._degrees_of_freedom
        ):
            # Subjects that rose together hide each other's moves, so they are also tried together.
            factors = {*COMMON_FACTORS, *(self._factor(subject, best) for subject in best)} - {1}
            starts = sorted(map(self._together, sorted(factors)), key=self._objective)[:_RESTARTS]
            best = min([best, *map(self._descend, starts)], key=self._objective)
        # What no move explains shows how much else has changed, and makes each move less sure.
        self.dispersion = max(1.0, 2 * self._divergence_of(best) / self._degrees_of_freedom)
        return self._descend(best) if self.dispersion > 1 else best

    def setting(self, choice: Choice) -> Numbers:
        setting = self.model.written.copy()
        for subject, at in choice.items():
            moves = self.moves[subject]
            if (subject, at) not in self._placed:
                moved = placed(self.model, setting, subject, moves.edges, moves.values[at])
                self._placed[subject, at] = moved[moves.edges]
            setting[moves.edges] = self._placed[subject, at]
        return setting

    def _descend(self, choice: Choice) -> Choice:
        choice = dict(choice)
        for _ in range(_MOST_PASSES):
            proposals = {subject: self._propose(subject, choice) for subject in choice}
            improving = [subject for subject in choice if proposals[subject][1] > 1e-9]
            for subject in sorted(improving, key=lambda subject: -proposals[subject][1]):
                choice[subject] = self._propose(subject, choice)[0]
            if not improving:
                break
        return choice

    def _propose(self, subject: Subject, choice: Choice) -> tuple[int, float]:
        """Give a subject's best move while the others keep theirs, and what it would gain."""
        others, moves = choice | {subject: 0}, self.moves[subject]
        key = subject, tuple(others.values())
        if key not in self._swept:
            self._swept[key] = self._sweep(subject, self.setting(others))
        is_same = np.isin(moves.factors, [self._factor(each, others) for each in others])
        costs = np.where(
            is_same & (moves.factors != 1), _SAME_MOVE, _NEW_MOVE + _DIGIT * moves.digits
        )
        costs[0] = 0
        totals = (self._swept[key] + self.dispersion * costs).round(6)
        return int(totals.argmin()), float(totals[choice[subject]] - totals.min())

    def _sweep(self, subject: Subject, setting: Numbers) -> Numbers:
        """Give the divergence after each of a subject's moves."""
        moves, shares = self.moves[subject], self._shares(setting)
        added = np.zeros((len(shares), len(moves.values)))
        is_reached = np.zeros(len(shares), dtype=bool)
        steps = self.model.steps(setting, subject, moves.edges)
        for change, firsts in zip(steps, moves.first_ranks(), strict=True):
            (left, old), (entered, new) = map(self._cells, change)
            rows = np.r_[left, entered]
            used, cells = np.unique(np.r_[old, new], return_inverse=True)
            weights = np.r_[-self.model.cases.weights[left], self.model.cases.weights[entered]]
            marks, starts = np.unique(firsts, return_inverse=True)
            bins, width = np.searchsorted(marks, subject.ranks[rows], "right"), len(marks) + 1
            table = np.bincount(cells * width + bins, weights, len(used) * width)
            running = table.reshape(-1, width).cumsum(axis=1)
            added[used] += (running[:, -1:] - running).take(starts, axis=1)
            is_reached[used] = True
        totals = np.repeat(self._divergence(shares[~is_reached], ~is_reached), len(moves.values))
        reached = np.flatnonzero(is_reached)
        for cells in (reached[block] for block in slices(len(reached), _BLOCK)):
            totals += self._divergence(shares[cells] + added[cells].T, cells)
        return totals

    def _shares(self, setting: Numbers) -> Numbers:
        """Give the share of the cases that each count gets in a setting."""
        rows, cells = self._cells(self.model.run(setting))
        return np.bincount(cells, self.model.cases.weights[rows], len(self.counts)).astype(float)

    def _cells(self, found: Decided) -> tuple[Indices, Indices]:
        """Pair each row with each count of the evidence that it adds to."""
        decision = self.model.decision
        rows, rules = found.firings()
        if decision.collects or not decision.type.outcomes:
            return rows, 2 * rules
        return rows, 2 * rules + is_right(decision, found, self.model.cases)

    def _divergence(self, shares: Numbers, cells: Indices | Mask | slice = slice(None)) -> Numbers:
        """Give half the G statistic of each row of shares against these cells of the evidence."""
        new, measured = self.model.cases.sample_size, self.model.decision.measured
        old = new if measured and measured.weight else self.cases
        expected = self.counts[cells] / self.cases
        if self.model.decision.collects:
            shares, expected = np.hstack([shares, 1 - shares]), np.hstack([expected, 1 - expected])
        pooled = (new * shares + old * expected) / (new + old)
        terms = new * _x_log_x(shares) + old * _x_log_x(expected) - (new + old) * _x_log_x(pooled)
        return np.asarray(terms.sum(axis=-1))

    def _divergence_of(self, choice: Choice) -> float:
        if (key := tuple(choice.values())) not in self._tried:
            self._tried[key] = float(self._divergence(self._shares(self.setting(choice))))
        return self._tried[key]

    def _objective(self, choice: Choice) -> float:
        cost, factors = 0.0, set[float]()
        for subject in (each for each in choice if choice[each]):
            factor, digits = (
                self._factor(subject, choice),
                self.moves[subject].digits[choice[subject]],
            )
            cost += _SAME_MOVE if factor in factors - {1.0} else _NEW_MOVE + _DIGIT * digits
            factors.add(factor)
        return round(self._divergence_of(choice) + self.dispersion * cost, 6)

    def _factor(self, subject: Subject, choice: Choice) -> float:
        return float(self.moves[subject].factors[choice[subject]])

    def _together(self, factor: float) -> Choice:
        """Move every subject that can by one factor, and put back those that do better unmoved."""
        choice = {
            subject: int(np.isclose(moves.factors, factor, atol=0).argmax())
            for subject, moves in self.moves.items()
        }
        for subject in sorted(choice, key=lambda subject: self._objective(choice | {subject: 0})):
            choice = min(choice | {subject: 0}, choice, key=self._objective)
        return choice

    @property
    def _degrees_of_freedom(self) -> int:
        return max(1, int(np.count_nonzero(self.counts)) - 1)


def _x_log_x(shares: Numbers) -> Numbers:
    shares = shares.clip(min=1e-300)
    return np.asarray(shares * np.log(shares))
