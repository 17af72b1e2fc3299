"""Learns a rule file from a table."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulegen.learning.fit import Fit, fit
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
from rulegen.model.statements import Decision
from rulegen.support.formatting import counted, visible
from rulegen.tables.load import read

_OWN_HEADER = re.compile(r"# Learned from .* \([0-9,]+ rows?\) with \w+( --rank)?\.")


class Learning(NamedTuple):
    """Holds all that `learn` found. The learned book is in `final.metrics`."""

    task: Task
    final: Fit
    holdout: Metrics | None
    folds: CrossValidation | None


def learn(start: RuleBook, options: LearnOptions) -> Learning:
    """Learn rules from the table and add them to `start`, which may be empty."""
    task = prepare(read(options.data, options, start), start, options)
    rows, aside = np.flatnonzero(~task.held_out), np.flatnonzero(task.held_out)
    old = start.definition(task.decision.name)
    old = old if isinstance(old, Decision) else None
    folds = cross_validate(task, rows, options.folds) if options.folds else None
    if folds:
        fitted = (inherited(each.book, each.decision, old, options.relearn) for each in folds.folds)
        folds = replace(folds, are_unseen=not any(fitted))
    final = fit(task, rows)
    book, decision, holdout = final.metrics.book, final.metrics.decision, task.holdout
    if holdout and not never_saw(inherited(book, decision, old, options.relearn), holdout):
        holdout = holdout._replace(is_seen=True)
    assert decision.measured is not None
    measured = replace(
        decision.measured,
        learned=learned_digest(decision, old, options.relearn),
        weight=task.sample.weight,
        where=task.sample.where,
        unlabelled=task.sample.unlabelled,
        holdout=holdout,
    )
    decision = replace(decision, measured=measured)
    book = replace(insert(book, decision), header=_header(task, start, len(rows)))
    book = with_tests(book, decision, task.constraints)
    final = final._replace(metrics=replace(final.metrics, book=book, decision=decision))
    if old and options.relearn and options.output is not None and not options.force:
        protect_edits(old, decision, Path(options.output))
    if holdout is None:
        return Learning(task, final, None, folds)
    sample = task.sample._replace(holdout=options.holdout, is_held_out=not holdout.is_seen)
    return Learning(task, final, replace(task.metrics(book, aside), sample=sample), folds)


def _header(task: Task, start: RuleBook, rows: int) -> tuple[str, ...]:
    """Say where the rules came from. A file keeps its header, unless that is now untrue."""
    is_ranked = task.options.rank and len(task.examples.classes) == 2
    method = task.method + " --rank" * is_ranked
    line = f"# Learned from {visible(task.source)} ({counted(rows, 'row')}) with {method}."
    if not start.statements and not start.header:
        return (line,)
    is_redone = task.options.relearn and len(task.book.decisions) == 1
    return tuple(line if is_redone and _OWN_HEADER.fullmatch(old) else old for old in start.header)
