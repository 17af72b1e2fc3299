"""Counts cases inside a database, with one `GROUP BY` for each decision.

What is counted is first added to the rules as `let`s, so the engine reads and compares labels,
weights and blanks by the same SQL as everything else.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rulegen.metrics.counting.counts import (
    NUMBER_TOLERANCE,
    Counts,
    Group,
    Tally,
    label_type,
    left_out_for,
    merged,
    summed,
    with_listed_labels,
)
from rulegen.metrics.counting.errors import Errors, sum_errors_by
from rulegen.metrics.counting.firings import two_classes
from rulegen.metrics.decision import Metrics
from rulegen.metrics.options import SampleOptions
from rulegen.metrics.rows import sample_of, worth_counting
from rulegen.model import expressions as e
from rulegen.model.book import RuleBook
from rulegen.model.functions import LARGEST_TOLERANCE
from rulegen.model.record import unlabelled_of
from rulegen.model.statements import Decision, Input, Let
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN, NUMBER, Type
from rulegen.plan.lower import lower
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import given, mention
from rulegen.support.templating import render
from rulegen.tables.database.connection import Database, connect
from rulegen.tables.database.invalid import count_invalid, only_valid
from rulegen.tables.database.remote import Remote, distinct_values, remote
from rulegen.tables.database.source import name_of
from rulegen.tables.options import HoldoutOptions
from rulegen.tables.table import Table
from rulegen.targets.sql.engines import find_dialect
from rulegen.targets.sql.query import SelectItem
from rulegen.targets.sql.steps import Fragment

_MOST_RULES = 400  # each takes up to two columns
_FEW_VALUES = 50  # enough for every spelling of two classes
_FIXED_COLUMNS = 7  # of `counts.j2`: the three of a `Group` and the four of a `Tally`


def measure_in_engine(
    book: RuleBook,
    decisions: Sequence[Decision],
    table_or_query: str,
    options: SampleOptions,
) -> list[Metrics] | None:
    """Count each decision's cases, or give None, with a note, if the engine cannot."""
    assert options.db
    with connect(options.db) as database:
        if not can_count(database, options):
            return None
        table = remote(database, table_or_query, book, options.where)
        found = []
        decisions = worth_counting(book, decisions, options.label, table.outline)
        if obstacle := _obstacle(database, table, decisions, options.label):
            note("rows read", f"the database cannot {obstacle}, so the rows are read")
            return None
        for decision in decisions:
            recorded = [book.decision_of(decision)]
            sample = sample_of(name_of(table_or_query), options, recorded, table.outline.find)
            inputs = book.inputs_for([decision.name])
            invalid = count_invalid(database, table, inputs)
            invalid.note(left_out_for(decision))
            valid = only_valid(table, inputs) if invalid.rows else table
            counting = _Counting(
                book, decision, valid, sample.label or decision.name, sample.weight
            )
            counts = with_listed_labels(counting.counts(database.rows(counting.sql)), decision)
            counts = replace(counts, invalid=invalid.rows, errors=counting.errors(database))
            found.append(Metrics(book, decision, counts, sample))
    return found


def can_count(database: Database, options: SampleOptions) -> bool:
    """Tell whether the engine can count with these options. If it cannot, a note says why."""
    here = [name for name in given(options, HoldoutOptions) if name not in ("db", "where")]
    if not here and find_dialect(database.engine):
        return True
    reason = mention(here[0]) if here else f"`{database.engine}`"
    note("rows read", f"with {reason} the database cannot do the counting, so the rows are read")
    return False


def _obstacle(
    database: Database, table: Remote, decisions: Sequence[Decision], label: str | None
) -> str | None:
    """Say what the engine would have to do that one `GROUP BY` of totals cannot."""
    for decision in decisions:
        if decision.collects and len(decision.rules) > _MOST_RULES:
            return f"count each of the rules of `{decision.name}` in one query"
        if decision.policy == "sum" and label and (column := table.outline.find(label)):
            values = distinct_values(database, table, column, _FEW_VALUES)
            few = Table({column: values}, range(1, len(values) + 1), table.outline.context)
            if two_classes(few, column, unlabelled_of(decision)):
                return f"rank the totals of `{decision.name}`"
    return None


class _Counting:
    def __init__(
        self, book: RuleBook, decision: Decision, table: Remote, label: str, weight: str | None
    ) -> None:
        self._decision, self._weight, self._table = decision, weight, table
        self._label, self._unlabelled = table.outline.find(label), unlabelled_of(decision)
        self._columns: dict[str, str] = {}  # those that are read only to be counted
        self._statements = list(book.statements)
        self._taken = {name_key(attribute.name) for attribute in book.attributes}
        inputs = book.inputs_for([decision.name])
        self._flags = [flag for input in inputs for flag in _flags(input)]
        self._conditions = _conditions(decision) if decision.collects else []
        self.sql = self._write()

    def counts(self, rows: Sequence[Sequence[Any]]) -> Counts:
        if any(row[-1] for row in rows):
            message = f"column `{self._weight}` has a blank or negative weight"
            raise RulegenError(message, place=self._table.outline.source)
        tallies = []
        for position, *values, count, weight, error, squares in (
            row[:_FIXED_COLUMNS] for row in rows
        ):
            outcome, label = (v if v is None or isinstance(v, str) else bool(v) for v in values)
            if not self._decision.type.outcomes:
                outcome = outcome or None
            group = Group(position - 1, outcome, label)
            tallies.append((group, Tally(count, float(weight), float(error or 0), float(squares))))
        totals: dict[str, dict[str, float]] = {"missing": {}, "unlisted": {}}
        for at, (kind, name, _) in enumerate(self._flags, _FIXED_COLUMNS):
            weights = [float(row[at]) for row in rows if row[at] is not None]
            if weights or kind == "missing":
                totals[kind][name] = sum(weights, 0.0)
        missing = summed(
            ((name, group.label), float(row[at]))
            for at, (kind, name, _) in enumerate(self._flags, _FIXED_COLUMNS)
            for (group, _), row in zip(tallies, rows, strict=True)
            if kind == "missing" and row[at]
        )
        counts = Counts(
            merged(tallies), has_label_column=self._label is not None, missing_by_label=missing
        )
        counts = replace(counts, missing=totals["missing"], unlisted=totals["unlisted"])
        return self._with_firings(counts, rows) if self._decision.collects else counts

    def errors(self, database: Database) -> Errors | None:
        """Sum the errors of a number that has labels, which takes two more queries."""
        if self._decision.type != NUMBER or self._label is None:
            return None
        outcome, label = self._decision.attribute, self._read(self._label, NUMBER, self._unlabelled)
        shared = {"weight": self._weights(), "error": e.Arithmetic((outcome, label), ("-",))}

        def total(terms: Sequence[e.Expression]) -> dict[int, list[float]]:
            counted = shared | {f"term_{at}": term for at, term in enumerate(terms)}
            rows = database.rows(self._render("sql/errors.j2", counted, terms=len(terms)))
            return {position - 1: [float(s or 0) for s in sums] for position, *sums in rows}

        return sum_errors_by(total, outcome, label)

    def _with_firings(self, counts: Counts, rows: Sequence[Sequence[Any]]) -> Counts:
        first, rules = _FIXED_COLUMNS + len(self._flags), len(self._conditions)
        fired = summed(
            (Group(at, bool(row[1]) or None, None), float(weight))
            for row in rows
            for at, weight in enumerate(row[first : first + rules])
            if weight
        )
        amounts = summed(
            (at, float(amount or 0) if row[1] else 0.0)
            for row in rows
            for at, amount in enumerate(row[first + rules : -1])
        )
        return replace(counts, fired=fired, amounts=amounts)

    def _write(self) -> str:
        outcome, label, error = self._comparison()
        counted = {"outcome": outcome, "label": label, "weight": self._weights(), "error": error}
        tests = [*(test for _, _, test in self._flags), *self._conditions]
        counted |= {f"flag_{at}": test for at, test in enumerate(tests)}
        amounts = self._decision.rules if self._decision.policy == "sum" else ()
        counted |= {f"amount_{at}": rule.outcome for at, rule in enumerate(amounts)}
        return self._render(
            "sql/counts.j2",
            counted,
            flags=len(tests),
            amounts=range(len(self._flags), len(self._flags) + len(amounts)),
            true_=self._table.dialect.booleans[True],
        )

    def _render(self, template: str, counted: Mapping[str, e.Expression], **values: Any) -> str:
        """Fill a template whose `cases` have the rule that fired, and each counted expression."""
        lets = [Let(self._unused(name), expression) for name, expression in counted.items()]
        wanted = [self._decision.name, *(let.name for let in lets)]
        book, dialect = RuleBook((*self._statements, *lets)), self._table.dialect
        query = self._table.query(lower(book, wanted, dialect.max_depth), self._columns)
        added = dict(query.added())
        step = query.plan.decisions.get(self._decision.name)
        position = query.steps.position(step.slot) if step else Fragment("1")
        columns = [
            SelectItem(name, added[let.name]) for name, let in zip(counted, lets, strict=True)
        ]
        cases = query.select(self._table.sql, [SelectItem("fired", position), *columns], keep=[])
        return render(template, cases=cases, name=query.spell.name, **values)

    def _weights(self) -> e.Expression:
        return self._read(self._weight, NUMBER) if self._weight else e.number(1)

    def _comparison(self) -> tuple[e.Expression, e.Expression, e.Expression]:
        """Express a case's outcome and label as `Group` has them, and the error of a number."""
        type, is_all = label_type(self._decision), self._decision.policy == "all"
        outcome: e.Expression = self._decision.attribute
        label: e.Expression = e.Constant(None, BOOLEAN)
        error: e.Expression = e.Constant(None, NUMBER)
        if self._label is not None:
            # Listed labels keep their spelling, and are matched once they have been counted.
            as_read = (Type("text", exact=True), ()) if type.values else (type, self._unlabelled)
            label = self._read(self._label, *as_read)
        if type.outcomes or (is_all and self._label is not None):
            return outcome, label, error
        if self._label is not None:
            agree: e.Expression = e.Compare("=", outcome, label)
            if type == NUMBER:
                error = _size(e.Arithmetic((outcome, label), ("-",)))
                larger = e.Call("max", (_size(outcome), _size(label)), NUMBER)
                allowed = e.Arithmetic((e.number(NUMBER_TOLERANCE), larger), ("*",))
                most = e.Call("min", (allowed, e.number(LARGEST_TOLERANCE)), NUMBER)
                agree = e.Compare("<=", error, most)
            # True or false wherever there is a label, and otherwise missing.
            label = e.Call("coalesce", (agree, e.Compare("!=", label, label)), BOOLEAN)
        return e.IsMissing(outcome, negated=True), label, error

    def _read(self, column: str, type: Type, missing: tuple[str, ...] = ()) -> e.Name:
        name = self._unused(column)
        self._columns[name] = self._table.outline.require(column)
        self._statements.append(Input(name, type, missing))
        return e.Name(name, type)

    def _unused(self, name: str) -> str:
        while name_key(name) in self._taken:
            name += "_"
        self._taken.add(name_key(name))
        return name


def _flags(input: Input) -> Iterator[tuple[str, str, e.Expression]]:
    value = e.Name(input.name, input.type)
    yield "missing", input.name, e.IsMissing(value, negated=False)
    if input.type.values:
        listed = tuple(e.Constant(word, input.type) for word in input.type.values)
        yield "unlisted", input.name, e.In(value, listed, negated=True)


def _conditions(decision: Decision) -> list[e.Expression]:
    """Give the condition on which each rule of a `sum` or `all` fires, the `else` included."""
    conditions = [rule.condition for rule in decision.rules if rule.condition]
    if len(conditions) == len(decision.rules):
        return conditions
    any_true = e.Logic("or", (e.FALSE, *conditions))
    return [*conditions, e.Not(e.Call("coalesce", (any_true, e.FALSE), BOOLEAN))]


def _size(number: e.Expression) -> e.Expression:
    return e.Call("abs", (number,), NUMBER)
