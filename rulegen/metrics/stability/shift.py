"""Compares how two samples are shared among the same groups, and says how much may be chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import erf, erfc, log, pi, prod, sqrt

# A shift is significant if chance alone would give one as large less often than this.
SIGNIFICANCE = 1e-4
# The stability index takes a logarithm, so a group counts as holding at least this share.
LEAST_SHARE = 1e-4
# A group that expects fewer rows than this adds up to 2 ln 2 to G on average, in place of 1.
_FEW_ROWS = 5
_STEPS = 40


@dataclass(frozen=True)
class Shift:
    """Holds each group's share of two samples, and the samples' effective numbers of rows."""

    before: Sequence[float]
    now: Sequence[float]
    rows_before: float
    rows_now: float

    @property
    def distance(self) -> float:
        """Give the total variation distance: the least share of cases that changed group."""
        return sum(abs(now - before) for before, now, _ in self._groups()) / 2

    @property
    def distance_by_chance(self) -> float:
        """Estimate the mean distance between two such samples of one population."""
        shares = (share for _, _, share in self._groups())
        return sum(min(p, sqrt(p * max(1 - p, 0) * self._noise / (2 * pi))) for p in shares)

    @property
    def psi(self) -> float:
        """Give the population stability index."""
        floored = ((max(b, LEAST_SHARE), max(n, LEAST_SHARE)) for b, n, _ in self._groups())
        return sum((now - before) * log(now / before) for before, now in floored)

    @property
    def psi_by_chance(self) -> float:
        """Estimate the mean index between two such samples of one population."""
        return (len(list(self._groups())) - 1) * self._noise

    @cached_property
    def p_value(self) -> float:
        """Give the chance of so large a shift within one population, by the G-test."""
        statistic, degrees = 0.0, -1.0
        for before, now, pooled in self._groups():
            samples = ((before, self.rows_before), (now, self.rows_now))
            statistic += 2 * sum(rows * p * log(p / pooled) for p, rows in samples if p > 0)
            is_sparse = pooled * min(self.rows_before, self.rows_now) < _FEW_ROWS
            degrees += 2 * log(2) if is_sparse else 1
        return _chi_square_tail(statistic, degrees) if statistic > 0 and degrees >= 1 else 1.0

    def is_significant(self, among: int = 1) -> bool:
        """Tell whether it is more than chance, even as the largest `among` so many shifts."""
        return self.p_value * among < SIGNIFICANCE

    def of_share(self, before: float, now: float) -> "Shift":
        """Compare one group of the same samples with all the rest."""
        return Shift((before, 1 - before), (now, 1 - now), self.rows_before, self.rows_now)

    @property
    def _noise(self) -> float:
        return 1 / self.rows_before + 1 / self.rows_now

    def _groups(self) -> Iterator[tuple[float, float, float]]:
        """Give the shares of each group that has cases: before, now, and in both samples."""
        rows = self.rows_before + self.rows_now
        for before, now in zip(self.before, self.now, strict=True):
            if (pooled := (before * self.rows_before + now * self.rows_now) / rows) > 0:
                yield before, now, pooled


def largest_by_chance(shifts: Sequence[Shift]) -> float:
    """Estimate the mean of the largest distance among independent shifts of one share each."""
    scales = [mean * sqrt(pi) for shift in shifts if (mean := shift.distance_by_chance) > 0]
    step = 4 * max(scales, default=0) / _STEPS
    # A mean is the area under the chance of being exceeded, and each change is nearly normal.
    points = ((at + 0.5) * step for at in range(_STEPS))
    return step * sum(1 - prod(erf(point / scale) for scale in scales) for point in points)


def _chi_square_tail(statistic: float, degrees: float) -> float:
    """Approximate the upper tail as Wilson and Hilferty do, from the statistic's cube root."""
    variance = 2 / (9 * degrees)
    return erfc(((statistic / degrees) ** (1 / 3) - 1 + variance) / sqrt(2 * variance)) / 2
