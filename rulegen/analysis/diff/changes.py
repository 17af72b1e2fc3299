"""Holds what an edit changes, as data: in kinds of case, and in the rows of a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rulegen.metrics.figures.accuracy import Accuracy
from rulegen.metrics.figures.totals import Totals
from rulegen.metrics.sample import Sample
from rulegen.model.types import Value

if TYPE_CHECKING:
    from rulegen.metrics.decision import Metrics


class Side(NamedTuple):
    """Says what one file gives for the example, by which rule, and that rule's text."""

    outcome: Value
    rule: str | None
    text: str


class DefinitionEdit(NamedTuple):
    """Names an edited attribute that the rules read, with its statement if that is short."""

    name: str
    old: str | None
    new: str | None


class Change(NamedTuple):
    """Describes the cases that go from one old rule to one new rule, and get another outcome.

    `example` leaves out the inputs that make no difference. Unless `is_listed`, it has a value
    that the files do not list, which a table may still hold.
    """

    old: Side
    new: Side
    example: dict[str, Value]
    is_listed: bool = True
    edits: tuple[DefinitionEdit, ...] = ()


@dataclass(frozen=True)
class Changes:
    """Lists a decision's changes. For the old rules in `undecided`, the solver gave up."""

    kinds: tuple[Change, ...]
    is_complete: bool = True
    undecided: tuple[str | None, ...] = ()

    @property
    def equivalent(self) -> bool | None:
        """Tell whether every case gets the same outcome, or give None if that is not decided."""
        return False if self.kinds else None if self.undecided else True


class Move(NamedTuple):
    """Counts the rows that go from one rule to another and change their outcome.

    If they go between many numbers, dates or texts, `varies` and the outcomes are of the first row.
    For a `sum` or `all`, a rule lists those that add something which the other file does not.
    """

    old: Value
    new: Value
    old_rule: str | None
    new_rule: str | None
    rows: int
    cases: float
    varies: bool
    totals: Totals


class GroupChange(NamedTuple):
    """Describes a group's cases, and as a part of it those that are `moving`."""

    group: Value
    totals: Totals
    moving: Totals


class Subtotal(NamedTuple):
    """Counts some rows, and adds up their weighted amounts."""

    rows: int
    total: float | None


class NumberChange(NamedTuple):
    """Adds up a number decision before and after an edit, weighted, over the rows that have one.

    `change` and its means are of the rows that have an outcome in both files. The others have
    `gained` or `lost` theirs, so `new_total` is `old_total + change + gained.total - lost.total`.
    """

    old_total: float | None
    new_total: float | None
    change: float | None
    mean_change: float | None
    mean_change_of_moved: float | None
    gained: Subtotal
    lost: Subtotal


@dataclass(frozen=True)
class Effect:
    """Describes all the cases, those that are `moving`, and their moves, the largest first.

    The `event` is the sample's, or else that a case is labelled with the first of two classes.
    `swaps` adds up the moves from one outcome to another. If there are labels, or the sample is
    broken down, `metrics` has those of the old file and of the new on the rows valid in both.
    """

    sample: Sample
    event: str | None
    overall: Totals
    moving: Totals
    moves: tuple[Move, ...]
    swaps: Mapping[tuple[Value, Value], Totals]
    by_group: tuple[GroupChange, ...] = ()
    amounts: NumberChange | None = None
    metrics: "tuple[Metrics, Metrics] | None" = None

    @property
    def rows(self) -> int:
        return self.overall.rows

    @property
    def moved(self) -> int:
        return self.moving.rows

    @property
    def is_broken_down(self) -> bool:
        """Tell whether more is known of the cases that move than their number."""
        return self.sample.is_broken_down or self.overall.event_rate is not None

    @property
    def by_outcome(self) -> dict[tuple[Value, Value], int]:
        return {pair: totals.rows for pair, totals in self.swaps.items()}

    @property
    def old(self) -> Accuracy | None:
        return self._fit(0)

    @property
    def new(self) -> Accuracy | None:
        return self._fit(1)

    @property
    def aucs(self) -> tuple[float, float] | None:
        """Give a number's AUCs from the same end, so that turning a scale round shows."""
        if not self.metrics or not all(each.counts.by_value for each in self.metrics):
            return None
        old, new = (each.ranking for each in self.metrics)
        if not old or not new:
            return None
        return old.auc, new.auc if old.is_reversed == new.is_reversed else 1 - new.auc

    @property
    def r2s(self) -> tuple[float, float] | None:
        old, new = (each.r2 for each in self.metrics) if self.metrics else (None, None)
        return None if old is None or new is None else (old, new)

    def _fit(self, side: int) -> Accuracy | None:
        is_labelled = self.metrics and all(each.is_labelled for each in self.metrics)
        return self.metrics[side].fit if self.metrics and is_labelled else None


class Redeclared(NamedTuple):
    """Names an input for which the new file refuses, or accepts, a value that the old did not."""

    input: str
    is_tightened: bool
    example: Value
    old: str
    new: str


@dataclass(frozen=True, repr=False)
class Difference:
    """Holds each decision's `changes` over every possible case, and `effects` on a table.

    `added` and `removed` are the decisions that only one of the files has. `renamed` gives the
    old name of each decision that is compared with one of another name.
    """

    changes: dict[str, Changes]
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    retyped: tuple[str, ...] = ()
    effects: dict[str, Effect] = field(default_factory=dict)
    redeclared: tuple[Redeclared, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)

    @property
    def equivalent(self) -> bool | None:
        """Tell whether every case gets the same outcomes, or give None if that is not decided."""
        answers = [changes.equivalent for changes in self.changes.values()]
        rows_move = any(effect.moved for effect in self.effects.values())
        if self.added or self.removed or self.redeclared or rows_move or False in answers:
            return False
        return None if None in answers else True
