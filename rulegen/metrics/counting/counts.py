"""Defines the counts behind every metric. They name no row, so a database can work them out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from operator import add
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from rulegen.model.types import Value
from rulegen.support.errors import RulegenError
from rulegen.support.options import mention

if TYPE_CHECKING:
    from rulegen.metrics.counting.errors import Errors
    from rulegen.model.columns import Indices, Numbers

# A number outcome is right if it is this close to its label, relative to the larger of the two.
NUMBER_TOLERANCE = 1e-9
MOST_GROUPS = 1000  # that `by` may make
MONEY = ("amount", "profit")  # the options that are added up
EVENTS: tuple[Value, ...] = (None, False, True)

Key = TypeVar("Key")


class Group(NamedTuple):
    """Names the cases that share some keys, as `GROUP BY` would. None is missing, or not asked for.

    `rule` is a position in the decision's rules, or one past the last where none fired.
    Number, date and text decisions have too many values to group by. For those, an `outcome`
    that is there is True, and a `label` that is there is whether it equals the outcome.
    No one rule decides a `sum` or `all`, so all its `groups` have the rule 0.

    `event` and `by` are the values of those options. A case `is_only` if it meets just one rule,
    which `is_needed` if the outcome would change without it.
    """

    rule: int
    outcome: Value
    label: Value
    event: Value = None
    by: Value = None
    is_only: Value = None
    is_needed: Value = None

    @property
    def is_right(self) -> bool:
        return self.label is not None and self.label == self.outcome


class Tally(NamedTuple):
    """Counts a group's rows, and adds up their weights and the `squares` of those.

    The other sums are weighted. For a number, `error` is of its distance from the label, and
    `total` of the number itself. `amount` and `profit` are of those options.
    """

    rows: int = 0
    weight: float = 0.0
    error: float = 0.0
    squares: float = 0.0
    total: float = 0.0
    amount: float = 0.0
    profit: float = 0.0


class NumberCounts(NamedTuple):
    """Tallies a number decision by value and event, in arrays, since it may have millions.

    `events` are positions in `EVENTS`, and `sums` has a column for some fields of a `Tally`.
    """

    values: "Numbers"
    events: "Indices"
    sums: Mapping[str, "Numbers"]

    @property
    def weights(self) -> "Numbers":
        return self.sums.get("weight", self.sums["rows"])


@dataclass(frozen=True)
class Counts:
    """Holds the counts of one decision on one table. They add up across batches or folds.

    `missing` and `unlisted` give, for each input that the decision needs, the weight of the rows
    that have no value or one that it does not list. `missing_by_label` splits the first by label,
    and `blanks` weighs the rows that have no amount or no profit.

    `fired` has the cases that meet each rule, in a `sum` or `all` or to show overlap. In a `sum`,
    its `total` is what the rule adds. A number's counts `by_value` come in a part for each batch.
    If a `sum` is compared with two classes, the event is that a case has the `positive` one.
    """

    groups: Mapping[Group, Tally] = field(default_factory=dict)
    missing: Mapping[str, float] = field(default_factory=dict)
    unlisted: Mapping[str, float] = field(default_factory=dict)
    has_label_column: bool = False
    invalid: int = 0  # the rows that were left out for breaking a declaration
    fired: Mapping[Group, Tally] = field(default_factory=dict, kw_only=True)
    missing_by_label: Mapping[tuple[str, Value], float] = field(default_factory=dict, kw_only=True)
    errors: "Errors | None" = field(default=None, kw_only=True)  # of a number; they do not add
    blanks: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    by_value: tuple[NumberCounts, ...] = field(default=(), kw_only=True, compare=False)
    positive: Value = field(default=None, kw_only=True)

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            merged([*self.groups.items(), *other.groups.items()]),
            summed([*self.missing.items(), *other.missing.items()]),
            summed([*self.unlisted.items(), *other.unlisted.items()]),
            self.has_label_column or other.has_label_column,
            self.invalid + other.invalid,
            fired=merged([*self.fired.items(), *other.fired.items()]),
            missing_by_label=summed(
                [*self.missing_by_label.items(), *other.missing_by_label.items()]
            ),
            blanks=summed([*self.blanks.items(), *other.blanks.items()]),
            by_value=self.by_value + other.by_value,
            positive=self.positive or other.positive,
        )

    @cached_property
    def rows(self) -> int:
        return sum(tally.rows for tally in self.groups.values())

    @cached_property
    def weight(self) -> float:
        return sum(tally.weight for tally in self.groups.values())

    @property
    def sample_size(self) -> float:
        """Give the effective number of rows, which is fewer the more their weights differ."""
        return effective_size(self.weight, sum(tally.squares for tally in self.groups.values()))

    def labelled(self) -> "Counts":
        """Keep only the groups that have a label."""
        groups = {group: tally for group, tally in self.groups.items() if group.label is not None}
        return Counts(groups, has_label_column=self.has_label_column, errors=self.errors)

    def labels_by_rule(self, rules: int) -> list[dict[Value, float]]:
        """Sum the weight of each label for each of the `rules`, and lastly for no rule."""
        found: list[dict[Value, float]] = [{} for _ in range(rules + 1)]
        for group, tally in self.labelled().groups.items():
            labels = found[group.rule]
            labels[group.label] = labels.get(group.label, 0.0) + tally.weight
        return found

    def regrouped(self, change: Callable[[Group], Group]) -> "Counts":
        """Change the keys of the groups, and merge those that are then the same."""
        return replace(self, groups=merged((change(g), tally) for g, tally in self.groups.items()))


def tally_of(sums: Mapping[str, float]) -> Tally:
    """Make a tally from the sums that were worked out. With no weights, each row weighs 1."""
    rows = sums["rows"]
    return Tally(**{"weight": rows, "squares": rows, **sums, "rows": int(rows)})  # type: ignore[arg-type]


def effective_size(weight: float, squares: float) -> float:
    """Give Kish's effective sample size: how many rows of equal weight would be as certain."""
    return weight / squares * weight if squares else 0.0


def require_few_groups(count: int) -> None:
    if count > MOST_GROUPS:
        raise RulegenError(
            f"{mention('by')} makes over {MOST_GROUPS:,} groups",
            "name a column with fewer values, or make bands of it, as in `floor(age / 10) * 10`",
        )


def merged(tallies: Iterable[tuple[Key, Tally]]) -> dict[Key, Tally]:
    groups: dict[Key, Tally] = {}
    for key, tally in tallies:
        groups[key] = Tally._make(map(add, groups[key], tally)) if key in groups else tally
    return groups


def split(
    groups: Mapping[Group, Tally], key: Callable[[Group], Key]
) -> defaultdict[Key, dict[Group, Tally]]:
    """Part some groups by a key. One that no group has gives none."""
    parts: defaultdict[Key, dict[Group, Tally]] = defaultdict(dict)
    for group, tally in groups.items():
        parts[key(group)][group] = tally
    return parts


def summed(weights: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    totals: dict[Key, float] = {}
    for key, weight in weights:
        totals[key] = totals.get(key, 0.0) + weight
    return totals


def ratio(part: float, whole: float) -> float | None:
    """Divide, and give None rather than NaN if the whole is 0."""
    return part / whole if whole else None


def finite(number: float | None) -> float | None:
    """Give None for a sum that has overflowed."""
    return number if number is not None and isfinite(number) else None
