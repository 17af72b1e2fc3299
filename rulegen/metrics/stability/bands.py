"""Divides an input's values into bands, as rules that memory and a database both run."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Protocol

from rulegen.model import expressions as e
from rulegen.model.statements import Decision, Input, Rule
from rulegen.model.types import NUMBER, Value

# Numbers and dates are cut into this many parts of equal weight.
PARTS = 10
# A part is full this near to its weight, so the order in which weights are added cannot matter.
NEARLY = 1 - 1e-9
# Text, and a list with more values than this, has a band only for each common value.
MOST_CATEGORIES = 100
# A common value has a share of at least 1 / MOST_CATEGORIES, and so many rows.
FEWEST_ROWS = 10

BandKind = Literal["range", "value", "other", "unlisted", "blank"]


class InputBand(NamedTuple):
    """Names the cases that meet `condition`, and not that of an earlier band."""

    kind: BandKind
    condition: e.Expression | None


class Quantiles(NamedTuple):
    """Holds the values that each outweigh a whole part, and the deciles of all the others."""

    frequent: Sequence[Value]
    deciles: Sequence[Value]


class BandWeights(NamedTuple):
    """Holds the weight of the rows in each band, and the sum of the squares of their weights."""

    weights: Sequence[float]
    squares: float


class BandCounter(Protocol):
    """Answers what the stability index asks of a table, in memory or in a database."""

    def quantiles(self, input: Input) -> Quantiles:
        """Find where to cut a number or a date."""

    def common_values(self, input: Input) -> Sequence[Value]:
        """Find the common values of a category or a text."""

    def weigh(self, input: Input, bands: Sequence[InputBand]) -> BandWeights:
        """Add up the rows in each band."""


def bands_of(input: Input, baseline: BandCounter) -> list[InputBand]:
    """Choose an input's bands from the baseline: blanks first, and all that is left last."""
    name = e.Name(input.name, input.type)
    rest = _ranges(name, baseline.quantiles(input)) if input.type.is_numeric else None
    return [
        InputBand("blank", e.IsMissing(name, negated=False)),
        *(rest or _categories(name, input, baseline)),
    ]


def banding(bands: Sequence[InputBand], name: str) -> Decision:
    """Make the decision that gives each case the position of its band."""
    rules = (Rule(band.condition, e.number(at)) for at, band in enumerate(bands))
    return Decision(name, NUMBER, tuple(rules))


def _ranges(name: e.Name, quantiles: Quantiles) -> Iterator[InputBand]:
    # A frequent value has its own band, or the rest of a column that is mostly 0 would have none.
    cuts = {(value, "<=") for value in (*quantiles.frequent, *quantiles.deciles)}
    cuts |= {(value, "<") for value in quantiles.frequent}
    for value, operator in sorted(cuts):
        yield InputBand("range", e.Compare(operator, name, e.Constant(value, name.type)))
    yield InputBand("range", None)


def _categories(name: e.Name, input: Input, baseline: BandCounter) -> Iterator[InputBand]:
    type, values = input.type, input.type.outcomes
    if not 0 < len(values) <= MOST_CATEGORIES:
        words = sorted(map(str, baseline.common_values(input)))
        spelled = filter(None, map(type.find, words) if type.values else words)
        values = tuple({type.key(word): word for word in spelled}.values())
    for value in values:
        yield InputBand("value", e.Compare("=", name, e.Constant(value, type)))
    if type.values:
        listed = tuple(e.Constant(word, type) for word in type.values)
        yield InputBand("unlisted", e.In(name, listed, negated=True))
    yield InputBand("other", None)
