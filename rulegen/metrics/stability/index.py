"""Works out each input's population stability index from the weights in its bands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rulegen.metrics.stability.bands import BandCounter, BandWeights, InputBand, bands_of
from rulegen.metrics.stability.shift import Shift
from rulegen.model.statements import Input


class BandShares(NamedTuple):
    """Holds a band's share of the baseline, and of the cases now."""

    band: InputBand
    before: float
    now: float


@dataclass(frozen=True)
class Stability:
    """Says how far one input has shifted. `bands` has those with cases, and blanks last."""

    psi: float
    by_chance: float
    is_significant: bool
    bands: tuple[BandShares, ...]


def stability_of(
    inputs: Sequence[Input], baseline: BandCounter, cases: BandCounter
) -> dict[str, Stability]:
    """Compare each input's bands in the baseline and in the cases."""
    found = {}
    for input in inputs:
        bands = bands_of(input, baseline)
        (before, rows_before), (now, rows) = (
            _shares(table.weigh(input, bands)) for table in (baseline, cases)
        )
        shift = Shift(before, now, rows_before, rows)
        blank, *rest = map(BandShares, bands, before, now)
        used = tuple(each for each in (*rest, blank) if each.before or each.now)
        is_significant = shift.is_significant(among=len(inputs))
        found[input.name] = Stability(shift.psi, shift.psi_by_chance, is_significant, used)
    return found


def _shares(counted: BandWeights) -> tuple[list[float], float]:
    """Give each band's share, and Kish's effective number of rows."""
    total = sum(counted.weights)
    return [weight / total for weight in counted.weights], total**2 / counted.squares
