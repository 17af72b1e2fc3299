"""Measures rules on rows in memory: a whole table, or a file that is read a batch at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

from rulegen.language.spelling import spell_listed
from rulegen.language.syntax.lexer import names_mentioned
from rulegen.metrics.counting.counts import Counts, require_few_groups
from rulegen.metrics.counting.facts import Facts, facts_of
from rulegen.metrics.counting.memory import TableCounter
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.rows import Counted, Rows, sample_of, worth_counting
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input
from rulegen.model.text import fold
from rulegen.model.types import NUMBER, TEXT
from rulegen.support.errors import RulegenError
from rulegen.tables.context import Batch
from rulegen.tables.invalid import InvalidRows
from rulegen.tables.load import gathered, narrowed, no_row_meets, opened
from rulegen.tables.options import Data
from rulegen.tables.read.layout import no_rows
from rulegen.tables.table import Table
from rulegen.tables.where import Where, undeclared_columns


class _RunningCount:
    """Adds up one decision's counts over the tables that it is given."""

    def __init__(self, book: RuleBook, decision: Decision, sample: Sample, facts: Facts) -> None:
        self._decision, self._inputs = decision, book.inputs_for([decision.name])
        self._sample = sample._replace(is_monthly=facts.is_monthly)
        self._counter = TableCounter(book, decision, sample, facts)
        self._counts: Counts | None = None
        self._invalid = InvalidRows()

    def add(self, table: Table) -> None:
        self._notice_codes(table)
        valid = self._invalid.check(table, self._inputs)
        counts = self._counter.count(table if valid.all() else table.take(valid))
        self._counts = counts if self._counts is None else self._counts + counts
        if self._sample.by is not None:
            groups = {group.by for group in self._counts.groups} - {None}
            require_few_groups(len({fold(str(group)) for group in groups}))

    def result(self) -> Counted:
        return Counted(self._decision, self._sample, self._counts or Counts(), self._invalid)

    def _notice_codes(self, table: Table) -> None:
        """Record the missing codes that the labels have, and note those that the inputs have."""
        decision, sample = self._decision, self._sample
        type = TEXT if decision.collects else decision.type  # a sum may be held to classes
        labels = Input(sample.label or decision.name, type, unlabelled_of(decision))
        codes = (*sample.unlabelled, *table.missing_codes(labels))
        self._sample = sample._replace(unlabelled=tuple(dict.fromkeys(codes)))
        for input in self._inputs:
            if (codes := table.missing_codes(input)) != input.missing:
                clause = f"missing {', '.join(map(spell_listed, codes))}"
                message = f"the rules and their exports need `{clause}` on the input `{input.name}`"
                table.context.note_once(input.name, "codes", f"{message} to read it the same way")


def count_rows(book: RuleBook, decisions: Sequence[Decision], rows: Rows) -> list[Counted]:
    """Count each decision on the rows that it picks from a whole table."""
    found, whole = [], rows.table.parent or rows.table
    facts = facts_of(book, sample_of("", rows.options), whole, lambda _: whole)
    for decision in decisions:
        table, sample = rows.pick((book, decision))
        running = _RunningCount(book, decision, sample, facts)
        running.add(table)
        found.append(running.result())
    return found


def count_table(book: RuleBook, decisions: Sequence[Decision], rows: Rows) -> list[Counted]:
    """Count the decisions that have labels in a table, or need none."""
    return count_rows(book, _chosen(book, decisions, rows.options, rows.table), rows)


def count_file(
    book: RuleBook, decisions: Sequence[Decision], data: Data, options: SampleOptions
) -> list[Counted]:
    """Count a file a batch at a time, so that its length costs no memory."""
    with opened(data, options, book.inputs) as context:
        batches = (batch for batch in context.batches() if batch.frame.height)
        if (batch := next(batches, None)) is None:
            raise no_rows(context)
        first = Table.of(batch, context)
        decisions = _chosen(book, decisions, options, first)
        if any(_needs_every_label(d, options, first) for d in decisions):
            batches.close()
            whole = gathered(context)
            return count_rows(book, decisions, Rows(narrowed(whole, options, book), options))
        undeclared = partial(undeclared_columns, book, first)

        def from_all(text: str) -> Table:
            return gathered(context, names_mentioned(text)) if undeclared(text) else first

        def from_first(text: str) -> Table:
            shows_little = any(first.cells(c).drop_nulls().n_unique() < 2 for c in undeclared(text))
            return from_all(text) if shows_little else first

        try:
            return _count(book, decisions, options, chain([batch], batches), first, from_first)
        except RulegenError:
            texts = (options.where, options.event, options.amount, options.profit, options.by)
            if batch.done == 1 or not any(map(undeclared, filter(None, texts))):
                raise
        # The types of undeclared columns came from the first batch, but a later one may hold the
        # value that a condition names, or show another type.
        return _count(book, decisions, options, context.batches(), first, from_all)


def _count(
    book: RuleBook,
    decisions: Sequence[Decision],
    options: SampleOptions,
    batches: Iterable[Batch],
    first: Table,
    examples: Callable[[str], Table],
) -> list[Counted]:
    where = None if options.where is None else Where(options.where, examples(options.where), book)
    facts = facts_of(book, sample_of("", options), first, examples)
    running = [
        _RunningCount(
            book, d, sample_of(first.source, options, [book.decision_of(d)], first.find), facts
        )
        for d in decisions
    ]
    rows = 0
    for batch in batches:
        table = Table.of(batch, first.context)
        table = table.take(where.rows(table)) if where and len(table) else table
        rows += len(table)
        for each in running if len(table) else ():
            each.add(table)
    if not rows:
        raise no_row_meets(options, first)
    return [each.result() for each in running]


def _chosen(
    book: RuleBook, decisions: Sequence[Decision], options: SampleOptions, table: Table
) -> Sequence[Decision]:
    if options.label is not None:
        table.require(options.label)
    return worth_counting(book, decisions, sample_of("", options), table)


def _needs_every_label(decision: Decision, options: SampleOptions, table: Table) -> bool:
    """Tell whether a number has labels, whose mean or two classes must be known before counting."""
    return decision.attribute.type == NUMBER and bool(table.find(options.label or decision.name))
