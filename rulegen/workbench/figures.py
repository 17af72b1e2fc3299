"""Measures edited rules beside the saved ones, with the work of `measure` and `diff`."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rulegen.analysis.diff.changes import Effect
from rulegen.analysis.diff.effects import moves_between
from rulegen.analysis.diff.matching import match_outputs
from rulegen.analysis.diff.versions import OutputVersion
from rulegen.metrics.counting.facts import first_class_event
from rulegen.metrics.decision import Metrics
from rulegen.metrics.measure import Measurement, measure_on
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.rows import Rows, last_holdout
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.fingerprint import is_stale
from rulegen.model.statements import Decision
from rulegen.render.measure.notes import measurement_notes
from rulegen.support.errors import RulegenError
from rulegen.support.notes import Note, collecting_notes
from rulegen.tables.load import read
from rulegen.tables.table import Table

_SHOWN_OTHERWISE = ("stale evidence", "no evidence", "no labels")  # kinds of note


class Choices(NamedTuple):
    """Holds what the user has chosen to judge the rules by. Without a `decision` it is the last."""

    event: str | None = None
    amount: str | None = None
    profit: str | None = None
    by: str | None = None
    decision: str | None = None
    every_row: bool = False


class Figures(NamedTuple):
    """Holds each decision's metrics, and for the chosen one those of the saved file and the moves.

    The chosen one's metrics are as they will be once its evidence is counted, if it `is_recounted`.
    """

    by_decision: dict[str, Metrics]
    now: Metrics
    saved: Metrics | None
    effect: Effect | None
    sample: Sample
    has_unseen_rows: bool
    is_recounted: bool
    usual_event: str | None  # what the rates are of, if no event is chosen
    notes: list[Note]


@dataclass(frozen=True)
class Assessment:
    """Judges a book on a held table, as the `options` that it was opened with and `choices` say."""

    book: RuleBook
    table: Table
    options: SampleOptions
    choices: Choices

    def figures(self, saved: RuleBook | None) -> Figures:
        with collecting_notes() as notes:
            counted = self._with_scores(self.book, self.decision)
            now = self._metrics(counted, self.decision)
        by_decision = {
            each.name: now if each is self.decision else self._metrics(counted, each)
            for each in self.book.decisions
        }
        before, effect = None, None
        notes += measurement_notes(Measurement(counted, {self.decision.name: now}, ()))
        with suppress(RulegenError):  # The saved file may read a column that is not there.
            before, effect = self._compared(saved) if saved else (None, None)
        return Figures(
            by_decision,
            now,
            before,
            effect,
            self.sample,
            self._set_aside is not None,
            counted is not self.book,
            self._usual_event if now.breakdown.event is not None else None,
            list({n.message: n for n in notes if n.kind not in _SHOWN_OTHERWISE}.values()),
        )

    def recounted(self) -> RuleBook:
        """Count the evidence again. Rows that are still unseen are left out, and so stay unseen."""
        return self._recounted(self.book, self.decision.name if self.options.label else None)

    @cached_property
    def decision(self) -> Decision:
        self.book.require_decision()
        chosen = (each for each in self.book.decisions if each.name == self.choices.decision)
        return next(chosen, self.book.decisions[-1])

    @property
    def rows(self) -> Table:
        """Give the rows that the figures are of."""
        return self._picked[0]

    @property
    def sample(self) -> Sample:
        return self._picked[1]

    def options_for(self, decision: Decision) -> SampleOptions:
        """Give the options for `rows`. A decision with no labels takes its event from another's."""
        event, amount, profit, by, *_ = self.choices
        label = self.options.label if decision.name == self.book.decisions[-1].name else None
        if event is None and not self.table.find(label or decision.name):
            event = self._usual_event
        favourable = self.options.favourable if by and decision.name == self.decision.name else None
        return SampleOptions(
            label=label,
            weight=self.options.weight,
            favourable=favourable,
            event=event,
            amount=amount,
            profit=profit,
            by=by,
        )

    def _metrics(self, book: RuleBook, decision: Decision) -> Metrics:
        options = self.options_for(decision)
        measured = measure_on(book, Rows(self.rows, options), options, decision.name)
        return measured.decisions[decision.name]

    def _compared(self, saved: RuleBook) -> tuple[Metrics | None, Effect | None]:
        name = self.decision.name
        pairs = match_outputs(saved, self.book, {}).pairs
        if (old := next((was for was, now in pairs if now.name == name), None)) is None:
            return None, None
        options = self.options_for(self.decision)
        if self.table.find(name) and not options.label:
            options = replace(options, label=name)

        def measured() -> Metrics:
            rows = Rows(self.rows, options)
            return measure_on(self._with_scores(saved, old), rows, options, old.name).metrics

        versions = OutputVersion(saved, old), OutputVersion(self.book, self.decision)
        effect = moves_between(versions, Rows(self.rows, options))
        key = saved, old.name, *vars(options).values()
        return self.rows.remembered(key, measured), effect

    def _with_scores(self, book: RuleBook, decision: Decision) -> RuleBook:
        """Count a decision's evidence if it is stale, since then it gives no score to rank by."""
        if len(decision.type.outcomes) == 2 and is_stale(book, decision):
            with suppress(RulegenError):  # There are no labels to count.
                return self._recounted(book, decision.name)
        return book

    def _recounted(self, book: RuleBook, decision: str | None) -> RuleBook:
        table, holdout = self._meeting_where, None
        if self._set_aside and self._set_aside[1].is_held_out:
            table = table.without(self._set_aside[0])
            holdout = last_holdout(self.book, self.decision)
        label = self.options.label if decision == book.decisions[-1].name else None
        options = SampleOptions(where=self.options.where, label=label, weight=self.options.weight)
        return measure_on(book, Rows(table, options), options, decision).recounted(holdout)

    @cached_property
    def _meeting_where(self) -> Table:
        return read(self.table, self.options, self.book)

    @cached_property
    def _set_aside(self) -> tuple[Table, Sample] | None:
        """Pick the rows that the options set aside, or else those that the rules never saw."""
        if self.options.holdout is not None:
            return self._pick(self.options.holdout)
        with collecting_notes(is_private=True):
            found = Rows(self._meeting_where, self.options).recorded_aside(self.book, self.decision)
        return found if found and found[1].is_held_out else None

    @cached_property
    def _picked(self) -> tuple[Table, Sample]:
        return (
            self._pick(None) if self.choices.every_row or not self._set_aside else self._set_aside
        )

    def _pick(self, holdout: float | str | None) -> tuple[Table, Sample]:
        rows = Rows(self._meeting_where, replace(self.options, holdout=holdout))
        return rows.pick((self.book, self.decision))

    @cached_property
    def _usual_event(self) -> str | None:
        """Write the condition that a case has the first class, of the last labelled two."""
        labels = [each.name for each in self.book.decisions]
        labels[-1] = self.options.label or labels[-1]
        for decision, label in reversed([*zip(self.book.decisions, labels, strict=True)]):
            if len(decision.attribute.type.outcomes) == 2 and (column := self.table.find(label)):
                return first_class_event(self.table, column, decision)[0]
        return None
