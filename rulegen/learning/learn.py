"""Learns a rule file from a table."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulegen.learning.data.classes import find_class
from rulegen.learning.fit.fit import fit
from rulegen.learning.fit.result import Fit
from rulegen.learning.folds import CrossValidation, cross_validate
from rulegen.learning.options import LearnOptions
from rulegen.learning.preparation.constraints import with_tests
from rulegen.learning.preparation.prepare import prepare
from rulegen.learning.provenance import inherited, learned_digest, protect_edits
from rulegen.learning.task import Task
from rulegen.metrics.decision import Metrics
from rulegen.model.book import RuleBook
from rulegen.model.edit import insert
from rulegen.model.record import never_saw
from rulegen.model.statements import Decision, Fitted, Goal, Holdout
from rulegen.model.types import NUMBER, listed
from rulegen.support.formatting import counted, visible
from rulegen.support.progress import progress, stage
from rulegen.tables.load import read

_OWN_HEADER = re.compile(r"# Learned from .* \([0-9,]+ rows?\) with \w+( --rank)?\.")


class Learning(NamedTuple):
    """Holds all that `learn` found. The learned book is in `final.metrics`."""

    task: Task
    final: Fit
    holdout: Metrics | None
    folds: CrossValidation | None
    by_group: tuple[Metrics, ...]  # for each protected column: in training, and then held out


def learn(start: RuleBook, options: LearnOptions) -> Learning:
    """Learn rules from the table and add them to `start`, which may be empty."""
    task = prepare(read(options.data, options, start), start, options)
    rows, aside = task.training_rows, np.flatnonzero(task.held_out)
    folds, fits = None, (options.folds or 0) + 1
    with progress("Learning the rules"):
        if options.folds:
            with stage(0, options.folds, of=fits):
                folds = cross_validate(task, rows, options.folds)
        with stage(fits - 1, fits, of=fits):
            final = fit(task, rows)
    if folds:
        fitted = (_inherited(task, start, each.book) for each in folds.folds)
        folds = replace(folds, are_unseen=not any(fitted))
    book, holdout = final.metrics.book, task.holdout
    if holdout and not never_saw(_inherited(task, start, book), holdout):
        holdout = holdout._replace(is_seen=True)
    for new, old in _versions(task, start, book):
        book = insert(book, _recorded(new, old, task, holdout))
        if old and options.relearn and options.output is not None and not options.force:
            protect_edits(old, new, Path(options.output))
    decision = task.decision_in(book)
    book = replace(book, header=_header(task, start, len(rows)))
    book = with_tests(book, decision, task.constraints)
    final = final._replace(metrics=replace(final.metrics, book=book, decision=decision))
    by_group = tuple(task.metrics(book, rows, column) for column in task.protected)
    if holdout is None:
        return Learning(task, final, None, folds, by_group)
    sample = task.sample._replace(holdout=options.holdout, is_held_out=not holdout.is_seen)
    held_out = task.metrics(book, aside, sample=sample)
    by_group += tuple(task.metrics(book, aside, column, sample) for column in task.protected)
    return Learning(task, final, held_out, folds, by_group)


def _versions(
    task: Task, start: RuleBook, book: RuleBook
) -> list[tuple[Decision, Decision | None]]:
    """Give each learned decision as it is in `book`, and as it was in the file, if it was there."""
    before = {decision.name: decision for decision in start.decisions}
    learned = [decision.name for decision in task.decisions]
    return [(new, before.get(new.name)) for new in book.decisions if new.name in learned]


def _inherited(task: Task, start: RuleBook, book: RuleBook) -> list[Fitted]:
    """List what the learned decisions take from the file that may have been fitted to rows."""
    versions = _versions(task, start, book)
    taken = (each for pair in versions for each in inherited(book, *pair, task.options.relearn))
    return [each for each in taken if not any(each is new for new, _ in versions)]


def _recorded(new: Decision, old: Decision | None, task: Task, holdout: Holdout | None) -> Decision:
    """Record on a learned decision's `measured` line how it was learned."""
    assert new.measured is not None
    measured = replace(
        new.measured,
        learned=learned_digest(new, old, task.options.relearn),
        weight=task.sample.weight,
        where=task.sample.where,
        unlabelled=task.sample.unlabelled,
        holdout=holdout,
        smallest=task.options.min_cases or None,
        goal=Goal() if new.type == NUMBER else _goal(task),
    )
    return replace(new, measured=measured)


def _goal(task: Task) -> Goal:
    options, classes = task.options, listed(*task.examples.classes)
    costs = {
        find_class(c, classes, "cost"): float(k) for c, k in (options.cost or {}).items() if k != 1
    }
    goal = Goal(tuple(costs.items()), options.balance, options.rank and len(classes.values) == 2)
    if task.budget is None:
        return goal
    share, precision = task.budget.share, task.budget.precision
    return Goal(
        budget=share if share < 1 else None, precision=precision or None, amount=options.amount
    )


def _header(task: Task, start: RuleBook, rows: int) -> tuple[str, ...]:
    """Say where the rules came from. A file keeps its header, unless that is now untrue."""
    is_ranked = task.options.rank and len(task.examples.classes) == 2
    method = task.method + " --rank" * is_ranked
    line = f"# Learned from {visible(task.source)} ({counted(rows, 'row')}) with {method}."
    if not start.statements and not start.header:
        return (line,)
    is_redone = task.options.relearn and len(task.book.decisions) == 1
    return tuple(line if is_redone and _OWN_HEADER.fullmatch(old) else old for old in start.header)
