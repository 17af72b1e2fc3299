"""Refits each decision that a table has labels for, and counts its evidence again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rulegen.language.parser import parse
from rulegen.language.rewrite import with_evidence_of
from rulegen.learning.provenance import carried_digest
from rulegen.metrics.decision import Metrics
from rulegen.metrics.measure import Measurement, measure_rows
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.rows import Rows
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.edit import insert
from rulegen.model.fingerprint import is_stale
from rulegen.model.record import fitted_for, never_saw
from rulegen.model.statements import Holdout
from rulegen.refitting.cases import read_cases
from rulegen.refitting.changes import MovedNumber, changes_between
from rulegen.refitting.decision import DecisionRefit
from rulegen.refitting.numbers import RuleText
from rulegen.refitting.options import RefitOptions
from rulegen.refitting.targets import LabelledDecision, frozen_places, goal_of, targets_in
from rulegen.support.progress import progress
from rulegen.tables.load import read
from rulegen.tables.splitting.holdout import set_aside
from rulegen.tables.table import Table


class BeforeAndAfter(NamedTuple):
    """Holds a decision's metrics on the same rows, before the refit and after it."""

    before: Metrics
    after: Metrics


@dataclass(frozen=True, repr=False)
class Refit:
    """Holds the new file, what changed in it, and how each decision does on the rows.

    `training` is on the rows that it was refitted to, and `holdout` on those that were set aside.
    """

    text: str
    changes: tuple[MovedNumber, ...]
    training: tuple[BeforeAndAfter, ...]
    holdout: tuple[BeforeAndAfter, ...]


def refit(old: RuleText, options: RefitOptions) -> Refit:
    """Move the numbers of a file to fit a table, and measure it before and after."""
    old.book.require_decision()
    table = read(options.data, options, old.book)
    targets, frozen = targets_in(old.book, table, options), frozen_places(old.book, options.freeze)
    holdout, aside = _set_aside(old.book, table, targets, options)
    training = table.take(~aside) if holdout else table
    new, done = old, set[str]()
    with progress("Refitting") as advance:
        for at, target in enumerate(targets):
            advance(at / len(targets) or None)
            decision = target.decision_in(new.book)
            cases = read_cases(new.book, decision, training, target.label, target.weight)
            step = DecisionRefit(new, decision, cases, goal_of(decision, options), frozen, done)
            new = step.run(not is_stale(old.book, target.decision_in(old.book)))
            done = done | step.names
    new = _recounted(old.book, new, targets, training, holdout, options)

    def compared(rows: Table, holdout: Holdout | None = None) -> Iterator[BeforeAndAfter]:
        for target in targets:
            pair = [_metrics(book, target, rows, options) for book in (old.book, new.book)]
            if holdout:
                sample = pair[0].sample._replace(
                    holdout=options.holdout, is_held_out=not holdout.is_seen
                )
                pair = [replace(metrics, sample=sample) for metrics in pair]
            yield BeforeAndAfter(*pair)

    unseen = tuple(compared(table.take(aside), holdout)) if holdout else ()
    return Refit(new.text, changes_between(old, new), tuple(compared(training)), unseen)


def _set_aside(
    book: RuleBook, table: Table, targets: list[LabelledDecision], options: RefitOptions
) -> tuple[Holdout | None, Mask]:
    """Pick the rows to set aside. They count as seen if the old rules came from this table."""
    if options.holdout is None:
        return None, np.zeros(len(table), dtype=bool)
    left_out = [name for each in targets for name in (each.label, each.weight) if name]
    holdout, aside, _ = set_aside(table, options.holdout, book, left_out, targets[-1].weight)
    is_seen = any(
        not never_saw(fitted_for(book, target.decision_in(book)), holdout)
        and _metrics(book, target, table, options).gave_evidence
        for target in targets
    )
    return holdout._replace(is_seen=is_seen), aside


def _recounted(
    original: RuleBook,
    rules: RuleText,
    targets: list[LabelledDecision],
    table: Table,
    holdout: Holdout | None,
    options: RefitOptions,
) -> RuleText:
    """Count the evidence again, and record the rows that were set aside and any costs."""
    book = rules.book
    for target in targets:
        metrics = _metrics(book, target, table, options)
        book = Measurement(book, {target.name: metrics}, ()).recounted()
        decision = target.decision_in(book)
        assert decision.measured is not None
        measured = replace(
            decision.measured,
            holdout=holdout or decision.measured.holdout,
            learned=carried_digest(target.decision_in(original), decision),
        )
        if (goal := goal_of(decision, options)).costs:
            measured = replace(measured, goal=goal)
        book = insert(book, replace(decision, measured=measured))
    text = with_evidence_of(book, rules.text)
    return RuleText(parse(text, book.source), text)


def _metrics(
    book: RuleBook, target: LabelledDecision, table: Table, options: RefitOptions
) -> Metrics:
    decision = target.decision_in(book)
    amount = goal_of(decision, options).amount
    rows = Rows(table, SampleOptions(where=options.where, weight=target.weight, amount=amount))
    return measure_rows(book, decision, rows, target.label)
