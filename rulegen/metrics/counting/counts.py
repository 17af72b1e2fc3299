"""Defines the counts behind every metric. They name no row, so a database can work them out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import isfinite
from operator import add
from typing import NamedTuple, TypeVar

from rulegen.metrics.counting.errors import Errors
from rulegen.model.reading import Reading
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision
from rulegen.model.text import BLANK_WORDS, SEPARATOR, fold, trim
from rulegen.model.types import Type, Value
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import counted, listing

# A number outcome is right if it is this close to its label, relative to the larger of the two.
NUMBER_TOLERANCE = 1e-9

Key = TypeVar("Key")


class Group(NamedTuple):
    """Names the cases with one rule, outcome and label, as `GROUP BY` would. None is missing.

    `rule` is a position in the decision's rules, or one past the last where none fired.
    Number, date and text decisions have too many values to group by. For those, an `outcome`
    that is there is True, and a `label` that is there is whether it equals the outcome.
    No one rule decides a `sum` or `all`, so all its `groups` have the rule 0.
    """

    rule: int
    outcome: Value
    label: Value

    @property
    def is_right(self) -> bool:
        return self.label is not None and self.label == self.outcome


class Tally(NamedTuple):
    """Sums a group's rows, their weight and, for a number, `weight * abs(outcome - label)`.

    `squares` is the sum of the squares of the weights.
    """

    rows: int
    weight: float
    error: float = 0.0
    squares: float = 0.0


@dataclass(frozen=True)
class Counts:
    """Holds the counts of one decision on one table. They add up across batches or folds.

    `missing` and `unlisted` give, for each input that the decision needs, the weight of the rows
    that have no value or one that it does not list. `missing_by_label` splits the first by label.

    For a `sum` or `all`, `fired` weighs the cases on which each rule fired. For a `sum`, `amounts`
    has what each rule added over the cases that have a total. If a `sum` is compared with two
    classes, those are the labels in `fired`, and `totals` weighs each total in each class.
    """

    groups: Mapping[Group, Tally] = field(default_factory=dict)
    missing: Mapping[str, float] = field(default_factory=dict)
    unlisted: Mapping[str, float] = field(default_factory=dict)
    has_label_column: bool = False
    invalid: int = 0  # the rows that were left out for breaking a declaration
    fired: Mapping[Group, float] = field(default_factory=dict, kw_only=True)
    amounts: Mapping[int, float] = field(default_factory=dict, kw_only=True)
    totals: Mapping[tuple[float | None, Value], float] = field(default_factory=dict, kw_only=True)
    missing_by_label: Mapping[tuple[str, Value], float] = field(default_factory=dict, kw_only=True)
    errors: Errors | None = field(default=None, kw_only=True)  # of a number; these do not add up

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            merged([*self.groups.items(), *other.groups.items()]),
            summed([*self.missing.items(), *other.missing.items()]),
            summed([*self.unlisted.items(), *other.unlisted.items()]),
            self.has_label_column or other.has_label_column,
            self.invalid + other.invalid,
            fired=summed([*self.fired.items(), *other.fired.items()]),
            amounts=summed([*self.amounts.items(), *other.amounts.items()]),
            totals=summed([*self.totals.items(), *other.totals.items()]),
            missing_by_label=summed(
                [*self.missing_by_label.items(), *other.missing_by_label.items()]
            ),
        )

    @property
    def rows(self) -> int:
        return sum(tally.rows for tally in self.groups.values())

    @property
    def weight(self) -> float:
        return sum(tally.weight for tally in self.groups.values())

    @property
    def sample_size(self) -> float:
        """Give Kish's effective number of rows, which is fewer the more their weights differ."""
        return self.weight**2 / sum(tally.squares for tally in self.groups.values())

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


def left_out_for(decision: Decision) -> str:
    """Say what measuring does with the rows that are invalid for a decision."""
    return f", and left out in measuring `{decision.name}`"


def merged(tallies: Iterable[tuple[Group, Tally]]) -> dict[Group, Tally]:
    groups: dict[Group, Tally] = {}
    for group, tally in tallies:
        groups[group] = Tally._make(map(add, groups.get(group, Tally(0, 0.0)), tally))
    return groups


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


def label_type(decision: Decision) -> Type:
    """Give the type as which a decision's labels are read."""
    return Type("text", exact=True) if decision.policy == "all" else decision.type


def with_listed_labels(counts: Counts, decision: Decision, place: str | None = None) -> Counts:
    """Spell each label as the decision lists it. One that it does not list is an error."""
    if decision.policy == "all":
        return _with_agreement(counts, decision, place)
    if decision.type.kind != "listed":
        return counts
    rows: dict[Value, float]
    rows = summed((g.label, t.rows) for g, t in counts.groups.items() if g.label is not None)
    spelled = _spellings(rows, decision, place)
    groups = merged((g._replace(label=spelled.get(g.label)), t) for g, t in counts.groups.items())
    missing = summed(((i, spelled.get(k)), w) for (i, k), w in counts.missing_by_label.items())
    return replace(counts, groups=groups, missing_by_label=missing)


def _with_agreement(counts: Counts, decision: Decision, place: str | None) -> Counts:
    """Compare the outcomes of an `all` with its labels as sets. A blank label is the empty set."""
    groups, type = counts.groups.items(), decision.type

    def parts(text: Value) -> list[str]:
        pieces = text.split(SEPARATOR.strip()) if isinstance(text, str) else ()
        return list(filter(None, map(trim, pieces)))

    rows = summed((part, tally.rows) for group, tally in groups for part in parts(group.label))
    spelled = _spellings(rows, decision, place) if type.values else {}

    def compared(group: Group) -> Group:
        given, wanted = (
            {type.key(str(spelled.get(part, part))) for part in parts(text)}
            for text in (group.outcome, group.label)
        )
        return Group(0, True, given == wanted if rows else None)

    return replace(counts, groups=merged((compared(group), tally) for group, tally in groups))


def _spellings(
    rows: Mapping[Key, float], decision: Decision, place: str | None
) -> dict[Key, Value]:
    type = decision.type
    reading = Reading(type, unlabelled_of(decision))
    spelled: dict[Key, Value] = {label: reading.listed(str(label)) for label in rows}
    # Among classes that are numbers, `NA` is a blank, as it was when they were learned.
    blank_words = BLANK_WORDS if all(map(_is_number, type.values)) else ()
    unknown = [k for k in rows if spelled[k] is None and fold(str(k)) not in blank_words]
    unknown = [label for label in unknown if not reading.is_blank(label)]
    if unknown:
        unknown.sort(key=lambda label: (-rows[label], str(label)))
        named = listing((f"`{label}` ({counted(rows[label], 'row')})" for label in unknown), 5)
        message = f"`{decision.name}` does not list the label{'s' * (len(unknown) > 1)} {named}"
        help = f"it lists {listing(f'`{value}`' for value in type.values)}"
        if close := nearest(str(unknown[0]), type.values):
            help = f"is `{unknown[0]}` a spelling of `{close}`? {help}"
        help += "; correct the labels, or add them to the `decide` line"
        raise RulegenError(message, help, place)
    return spelled


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()
