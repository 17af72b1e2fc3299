"""Reads the rows to judge rules on, and picks and weighs them as a rule file records."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.outputs import output_name
from rulegen.model.record import fitted_for, holdout_of, never_saw, weight_of
from rulegen.model.statements import Decision, Fitted, Holdout, defines
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.invalid import InvalidRows
from rulegen.tables.load import read
from rulegen.tables.options import Data
from rulegen.tables.splitting.holdout import (
    Draw,
    draw,
    earlier_draws,
    format_1_draw,
    plain_draw,
    require_some,
    rows_meeting,
)
from rulegen.tables.table import Table


class Counted(NamedTuple):
    """Holds a decision's counts as they were made, and the invalid rows that they leave out."""

    decision: Decision
    sample: Sample
    counts: Counts
    invalid: InvalidRows


def sample_of(
    source: str,
    options: SampleOptions,
    definitions: Iterable[Fitted] = (),
    find: Callable[[str], str | None] = str,
) -> Sample:
    """Describe the rows. Their weight is the one given, or a recorded column that `find` finds."""
    recorded = (name for name in map(weight_of, definitions) if name is not None and find(name))
    weight = next(recorded, None) if options.weight is None else options.weight
    asked = {name: value for name, value in vars(options).items() if name in Sample._fields}
    return Sample(source, **asked)._replace(weight=weight)


def worth_counting(
    book: RuleBook, outputs: Sequence[Decision], sample: Sample, table: Table
) -> Sequence[Decision]:
    """Keep the outputs that have a column of labels, if any has, and those that need none."""
    labelled = [each.name for each in outputs if table.find(sample.label or each.name)]

    def needs_no_labels(output: Decision) -> bool:
        can_run = all(table.find(input.name) for input in book.inputs_for([output.name]))
        return can_run and (output.collects or sample.is_broken_down)

    return [
        each for each in outputs if not labelled or each.name in labelled or needs_no_labels(each)
    ]


@dataclass(frozen=True)
class Rows:
    """Holds the rows that meet `where`, from which each decision picks those of its own holdout."""

    table: Table
    options: SampleOptions
    _noted: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, book: RuleBook, data: Data, options: SampleOptions) -> "Rows":
        return cls(read(data, options, book), options)

    def pick(self, *versions: tuple[RuleBook, Fitted]) -> tuple[Table, Sample]:
        """Pick the rows for a definition, or the rows that all its versions have set aside."""
        table, holdout = self.table, self.options.holdout
        versions = tuple(
            (book, book.decision_of(each) if isinstance(each, Decision) else each)
            for book, each in versions
        )
        sample = sample_of(table.source, self.options, (each for _, each in versions), table.find)
        if holdout is None:
            return table, sample
        fitted = [fitted_for(book, definition) for book, definition in versions]
        if isinstance(holdout, str):
            aside = rows_meeting(table, holdout, versions[0][0])
            draws = [self._covering_draw(each, holdout, aside, versions[0][0]) for each in fitted]
        else:
            draws = [self._recorded_draw(each, holdout) for each in fitted]
            rows = [d.rows for d in draws if d] or [self._unrecorded(*versions[0], holdout)]
            aside = np.logical_and.reduce(rows)
        if not (isinstance(holdout, str) and aside.all()):  # A table may hold only later rows.
            require_some(aside, holdout, table)
        doubts = [_doubt(*pair) for pair in zip(fitted, draws, strict=True) if pair[0]]
        doubt = next(filter(None, doubts), None) if doubts else _doubt([], None)
        if doubt and (name := defines(versions[0][1])[0].name) not in self._noted:
            self._noted.add(name)
            note("rows not unseen", f"`{name}` may have seen these rows: {doubt}", decision=name)
        return table.take(aside), sample._replace(is_held_out=not doubt)

    def recorded_aside(self, book: RuleBook, output: Decision) -> tuple[Table, Sample] | None:
        """Pick the rows of the holdout that the file records, if it parts this table."""
        if holdout := last_holdout(book, output):
            options = copy(self.options)
            options.holdout = holdout.condition or holdout.share
            with suppress(RulegenError):  # This table lacks its columns, or it takes no row.
                aside, sample = replace(self, options=options).pick((book, output))
                if len(aside) < len(self.table):
                    return aside, sample
        return None

    def _recorded_draw(self, fitted: list[Fitted], share: float) -> Draw | None:
        for definition in reversed(fitted):
            if (holdout := holdout_of(definition)) and holdout.condition is None:
                return draw(self.table, holdout._replace(share=share), weight_of(definition))
        return None

    def _covering_draw(
        self, fitted: list[Fitted], condition: str, rows: Mask, book: RuleBook
    ) -> Draw | None:
        """Find a recorded condition that all the `rows`, which meet `condition`, meet too."""
        for holdout in filter(None, map(holdout_of, reversed(fitted))):
            with suppress(RulegenError):  # It names columns or values that this table lacks.
                if holdout.condition == condition or (
                    holdout.condition
                    and rows_meeting(self.table, holdout.condition, book)[rows].all()
                ):
                    return Draw(holdout, rows, True)
        return None

    def _unrecorded(self, book: RuleBook, definition: Fitted, share: float) -> Mask:
        """Draw as `learn` would have, for a definition that records no holdout."""
        measured, weight = definition.measured, self.options.weight
        # These outputs have no `_rule` column by which a scored table could show them.
        bare = (o for d in book.decisions for o in d.outputs[0 if d.collects else 1 :])
        added = [output_name(output.name, "outcome") for output in bare]
        if measured and measured.learned is None:
            return format_1_draw(self.table, share, added)
        earlier = next(earlier_draws(self.table, share, book, weight), None)
        left_out = [*(each.name for each in book.outputs), *added, *filter(None, [weight])]
        return (earlier or plain_draw(self.table, share, left_out)).rows


def last_holdout(book: RuleBook, output: Decision) -> Holdout | None:
    """Find the holdout that a decision records, or else the last of what it reads."""
    fitted = reversed(fitted_for(book, book.decision_of(output)))
    return next(filter(None, map(holdout_of, fitted)), None)


def _doubt(fitted: list[Fitted], drawn: Draw | None) -> str | None:
    """Say why the drawn rows cannot be called held-out, if they cannot."""
    if drawn is None or not never_saw(fitted, drawn.holdout):
        if drawn and drawn.holdout.is_seen:
            return "its rules or its evidence have been counted on them too"
        if drawn is None and (recorded := holdout_of(fitted[-1]) if fitted else None):
            own = mention("holdout", recorded.condition or recorded.share)
            return f"those that it set aside are picked by {own}"
        return (
            f"they are unseen only if it and all that it reads were fitted with the same "
            f"{mention('holdout')}, which the file does not show"
        )
    if not drawn.is_recognised:
        return "this is not the table that they were set aside from, or its values have changed"
    return None
