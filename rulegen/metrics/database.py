"""Measures rules on a table that stays in its database."""

from collections.abc import Sequence
from functools import partial

from rulegen.metrics.counting.classes import two_classes
from rulegen.metrics.counting.facts import facts_of
from rulegen.metrics.counting.remote_cases import RemoteCases
from rulegen.metrics.counting.sql import MOST_RULES, EngineCounter
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.rows import Counted, sample_of, worth_counting
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision
from rulegen.support.notes import note
from rulegen.support.options import given, mention
from rulegen.tables.database.connection import Database, connect
from rulegen.tables.database.invalid import count_invalid, only_valid
from rulegen.tables.database.remote import Remote, distinct_values, meeting, remote, sample_for
from rulegen.tables.database.source import name_of
from rulegen.tables.options import HoldoutOptions
from rulegen.tables.table import Table
from rulegen.targets.sql.engines import find_dialect

_FEW_VALUES = 50  # enough for every spelling of two classes


def can_count(database: Database, options: SampleOptions) -> bool:
    """Tell whether the engine can count with these options. If it cannot, a note says why."""
    here = [name for name in given(options, HoldoutOptions) if name not in ("db", "where")]
    if not here and find_dialect(database.engine):
        return True
    reason = mention(here[0]) if here else f"`{database.engine}`"
    note("rows read", f"with {reason} the database cannot do the counting, so the rows are read")
    return False


def count_in_engine(
    book: RuleBook, decisions: Sequence[Decision], table_or_query: str, options: SampleOptions
) -> list[Counted] | None:
    """Count each decision's cases, or give None, with a note, if the engine cannot."""
    with connect(str(options.db)) as database:
        if not can_count(database, options):
            return None
        whole = remote(database, table_or_query, book, None)
        table = meeting(database, whole, book, options.where)
        describe = partial(sample_of, name_of(table_or_query), options, find=table.outline.find)
        decisions = worth_counting(book, decisions, asked := describe([]), table.outline)
        if obstacle := obstacle_in(database, table, decisions, asked):
            note("rows read", f"the database cannot {obstacle}, so the rows are read")
            return None
        facts = facts_of(book, asked, table.outline, partial(sample_for, database, whole, book))
        cases, found = RemoteCases.of(database, table, facts), []
        for decision in decisions:
            sample = describe([book.decision_of(decision)])._replace(is_monthly=facts.is_monthly)
            inputs = book.inputs_for([decision.name])
            invalid = count_invalid(database, table, inputs)
            valid = cases.over(only_valid(cases.table, inputs)) if invalid.rows else cases
            counts = EngineCounter(book, decision, sample, valid).count()
            found.append(Counted(decision, sample, counts, invalid))
    return found


def obstacle_in(
    database: Database, table: Remote, decisions: Sequence[Decision], sample: Sample
) -> str | None:
    """Say what the engine would have to do that one `GROUP BY` of totals cannot."""
    for decision in decisions:
        if (decision.collects or sample.overlap) and len(decision.rules) > MOST_RULES:
            return f"count each of the rules of `{decision.name}` in one query"
        if decision.policy == "sum" and (
            column := sample.label and table.outline.find(sample.label)
        ):
            values = distinct_values(database, table, column, _FEW_VALUES)
            few = Table({column: values}, range(1, len(values) + 1), table.outline.context)
            if two_classes(few, column, unlabelled_of(decision)):
                return f"rank the totals of `{decision.name}`"
    return None
