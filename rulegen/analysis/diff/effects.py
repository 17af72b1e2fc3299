"""Counts what an edit does to the rows of a table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rulegen.analysis.diff.changes import Effect, GroupChange
from rulegen.analysis.diff.in_memory import TableRows
from rulegen.analysis.diff.moves import Items, moves_of, number_change
from rulegen.analysis.diff.versions import ComparedRows, OutputVersion
from rulegen.metrics.counting.facts import Facts, first_class_event
from rulegen.metrics.counting.grouping import Coded
from rulegen.metrics.counting.labels import as_shown, group_names
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.favourable import require_favourable
from rulegen.metrics.figures.groups import in_order
from rulegen.metrics.figures.totals import Sums, Whole, added_by
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.rows import Rows, sample_of
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, Type
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.tables.invalid import InvalidRows, note_alike
from rulegen.tables.options import Data

Versions = tuple[OutputVersion, OutputVersion]
_Pick = Callable[[Versions], tuple[ComparedRows, Sample]]


def effects_on(
    data: Data | Rows, options: SampleOptions, book: RuleBook, pairs: Sequence[Versions]
) -> dict[str, Effect]:
    """Run each pair of outputs on the rows: inside their database if it can, or else in memory.

    The option `where` is about the new `book`, and `label` is for its last decision.
    """
    require_favourable(options.favourable, [each.decision for pair in pairs for each in pair])
    is_stored = options.db is not None and not isinstance(data, Rows)
    if is_stored and (found := _in_engine(str(data), options, book, pairs)) is not None:
        return found
    rows = data if isinstance(data, Rows) else Rows.read(book, data, options)

    def pick(versions: Versions) -> tuple[ComparedRows, Sample]:
        table, sample = rows.pick(*reversed(versions))
        return TableRows(table), sample._replace(overlap=False)

    return _effects(pairs, pick)


def moves_between(versions: Versions, rows: Rows) -> Effect:
    """Count only who moves, for a caller that has measured the two versions already."""
    table, sample = rows.pick(*reversed(versions))
    return _effect(TableRows(table), None, versions, sample)


def _in_engine(
    table_or_query: str, options: SampleOptions, book: RuleBook, pairs: Sequence[Versions]
) -> dict[str, Effect] | None:
    """Count inside the database, or give None, with a note, if it cannot."""
    from rulegen.analysis.diff.in_database import EngineRows, obstacle_to
    from rulegen.metrics.database import can_count, obstacle_in
    from rulegen.tables.database.connection import connect
    from rulegen.tables.database.remote import meeting, remote
    from rulegen.tables.database.source import name_of

    with connect(str(options.db)) as database:
        if not can_count(database, options):
            return None
        whole = remote(database, table_or_query, book, None)
        table = meeting(database, whole, book, options.where)
        outputs = [each.decision for pair in pairs for each in pair]
        obstacle = next(filter(None, map(obstacle_to, pairs)), None)
        if obstacle := obstacle or obstacle_in(database, table, outputs, sample_of("", options)):
            note("rows read", f"the database cannot {obstacle}, so the rows are read")
            return None

        def pick(versions: Versions) -> tuple[ComparedRows, Sample]:
            recorded = (book.decision_of(decision) for book, decision in reversed(versions))
            sample = sample_of(name_of(table_or_query), options, recorded, table.outline.find)
            return EngineRows(database, table, whole), sample

        return _effects(pairs, pick)


def _effects(pairs: Sequence[Versions], pick: _Pick) -> dict[str, Effect]:
    effects = {}
    firsts = [d.name for _, (book, d) in pairs if book.decision_of(d).name == d.name]
    invalid: dict[str, dict[str, InvalidRows]] = {"old": {}, "new": {}}
    for versions in pairs:
        rows, sample = pick(versions)
        name = versions[1].decision.name
        sample = sample if [name] == firsts[-1:] else sample._replace(label=None)
        valid = rows
        for side, version in zip(invalid, versions, strict=True):
            valid, invalid[side][version.decision.name] = valid.valid_for(version)
        effects[name] = _effect(rows, valid, versions, sample)
    is_measured = any(effect.metrics for effect in effects.values())
    for side, found in invalid.items():
        fate = f" in the {side} file" + ", and left out in measuring both" * is_measured
        note_alike(found, " for {}" + fate)
    return effects


def _effect(
    rows: ComparedRows, valid: ComparedRows | None, versions: Versions, sample: Sample
) -> Effect:
    """Count who moves among all the `rows`, and measure each version on any `valid` ones."""
    book = versions[1].book
    named = (rows.outline.find(each.decision.name) for each in reversed(versions))
    labels = rows.outline.require(sample.label) if sample.label else next(filter(None, named), None)
    facts, event = rows.facts(book, sample), sample.event
    if labels and not event and (labelled := _two_class_decision(labels, versions)):
        event, expression = first_class_event(rows.outline, labels, labelled)
        facts = facts._replace(expressions={**facts.expressions, "event": expression})
    sample = sample._replace(is_monthly=facts.is_monthly)
    sample = sample._replace(event=event) if sample.is_broken_down else sample
    items = rows.items(versions, sample, facts)
    parts = items.sums(Coded(items.moved, (False, True)))
    if not parts:
        raise RulegenError("there are no rows to compare", place=sample.source)
    moving = parts.get(True, Sums())
    whole = Whole.asked_by(sample._replace(event=event), parts.get(False, Sums()).plus(moving))
    moves = moves_of(items, whole)
    swaps = added_by(((m.old, m.new), sums) for m, sums in moves if not m.varies)
    is_number = all(each.decision.attribute.type == NUMBER for each in versions)
    return Effect(
        sample,
        event,
        whole.totals(whole.sums),
        whole.totals(moving),
        tuple(move for move, _ in moves),
        {pair: whole.totals(s) for pair, s in sorted(swaps.items(), key=lambda s: -s[1].rows)},
        _by_group(items, whole, book, sample),
        number_change(items) if is_number else None,
        _measured(valid, versions, sample, labels, facts) if valid else None,
    )


def _two_class_decision(labels: str, versions: Versions) -> Decision | None:
    """Give the version whose classes the column of labels holds, if they are just two."""
    old, new = (each.decision for each in versions)
    if _have_no_class_in_common(old.type, new.type):
        found = next((d for d in (new, old) if name_key(d.name) == name_key(labels)), None)
    else:
        found = replace(new, type=_with_values_of(old.type, new.type))
    return found if found and len(found.attribute.type.outcomes) == 2 else None


def _by_group(
    items: Items, whole: Whole, book: RuleBook, sample: Sample
) -> tuple[GroupChange, ...]:
    if sample.by is None or items.by is None:
        return ()
    every, moved = items.sums(items.by), items.sums(items.by, np.flatnonzero(items.moved))
    names = group_names({group: sums.rows for group, sums in every.items()}, book, sample)
    every, moved = (added_by((names[k], s) for k, s in each.items()) for each in (every, moved))
    return tuple(
        GroupChange(
            group,
            whole.totals(every[group]),
            replace(whole, sums=every[group]).totals(moved.get(group, Sums())),
        )
        for group in in_order(list(every), book, sample.by)
    )


def _measured(
    rows: ComparedRows, versions: Versions, sample: Sample, labels: str | None, facts: Facts
) -> tuple[Metrics, Metrics] | None:
    """Measure both versions on the same rows, if those have labels or are to be broken down."""
    types = [each.decision.type for each in versions]
    is_apart = _have_no_class_in_common(*types)  # so they cannot be held to the same labels
    if (not labels or is_apart) and not sample.is_broken_down:
        return None
    found = []
    for (book, decision), other in zip(versions, reversed(types), strict=True):
        # A label that only one of the files lists is one that the other always gets wrong.
        if not is_apart:
            decision = replace(decision, type=_with_values_of(other, decision.type))
        own = sample._replace(label=None if is_apart else sample.label)
        if labels and not is_apart and not rows.outline.find(decision.name):
            own = own._replace(label=labels)
        own_facts = facts
        with suppress(RulegenError):  # The options may name what only the new file defines.
            own_facts = facts if book is versions[1].book else rows.facts(book, own)
        counts = rows.count(OutputVersion(book, decision), own, own_facts)
        found.append(Metrics(book, decision, as_shown(counts, book, decision, own), own))
    return (found[0], found[1]) if found[0].counts.rows else None


def _have_no_class_in_common(one: Type, other: Type) -> bool:
    if not one.outcomes or not other.outcomes or one == other:
        return False
    return not any(map(other.find, one.values))


def _with_values_of(other: Type, type: Type) -> Type:
    more = (value for value in other.values if type.values and type.find(value) is None)
    return replace(type, values=(*type.values, *more))
