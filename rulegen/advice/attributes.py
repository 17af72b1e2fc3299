"""Chooses the attributes that a suggestion may test."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rulegen.advice.cases import Cases
from rulegen.learning.data.examples import subject_of, take
from rulegen.learning.leaks import amount_leaks
from rulegen.learning.options import LearnOptions
from rulegen.learning.preparation.attributes import GatheredAttributes, gather_attributes
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.expressions import names_in
from rulegen.model.outputs import DECISION_FIELDS, output_name
from rulegen.model.statements import Decision, Input, defines
from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.tables.names import find, split
from rulegen.tables.options import Names
from rulegen.tables.splitting.holdout import without_holdout_columns
from rulegen.tables.table import Table

_LEAK_ROWS = 5000  # So many rows are enough to show that a column gives the target away.


def testable_attributes(
    cases: Cases, training: Mask, ignore: Names, holdout: float | str | None
) -> GatheredAttributes:
    """Read the columns and derived values that the decision could test, as `learn` reads them."""
    book, table, decision = cases.book, cases.table, cases.decision
    definitions = book.needed_for(name.name for name in book.attributes)
    earlier = RuleBook(tuple(definitions[: definitions.index(decision)]))
    barred = set(map(name_key, _barred_names(cases, ignore)))
    barred |= {name_key(name.name) for name in book.attributes if not earlier.definition(name.name)}
    barred |= set(
        map(name_key, set(table.names) - {*without_holdout_columns(table, table.names, holdout)})
    )
    for name in earlier.derived:
        needed = (each for d in earlier.needed_for([name.name]) for each in defines(d))
        if any(name_key(each.name) in barred for each in needed):
            barred.add(name_key(name.name))
    # `learn` declares every column but those that were ignored, protected or of no use.
    is_learned = any(map(_is_learned, book.decisions))
    free = (name for name in table.names if name_key(name) and name_key(name) not in barred)
    names = [
        n for n in free if (book.definition(n) or not is_learned) and _is_usable(n, table, book)
    ]
    gathered = gather_attributes(table, names, earlier, (decision,), barred, LearnOptions(table))
    return _without_leaks(gathered, cases, training)


def _barred_names(cases: Cases, ignore: Names) -> Iterator[str]:
    """Name what is ignored, and what holds a label, a weight, an event, an amount or a score."""
    book, table = cases.book, cases.table
    yield from (find(name, table, book).name for name in split(ignore, table))
    yield from filter(None, (cases.label_column, cases.sample.weight))
    for expression in cases.facts.expressions.values():
        yield from (input.name for input in expression.plan.inputs)
    for output in book.outputs:
        yield from (output_name(output.name, field) for field in DECISION_FIELDS)


def _is_learned(decision: Decision) -> bool:
    """Tell whether a learner wrote some of a decision. Older files show that only by its labels."""
    measured, rules = decision.measured, [rule for rule in decision.rules if rule.condition]
    is_labelled_so = bool(rules) and all(rule.is_learned for rule in rules)
    return measured is not None and (measured.learned is not None or is_labelled_so)


def _is_usable(name: str, table: Table, book: RuleBook) -> bool:
    declared = book.definition(name)
    with suppress(RulegenError):  # No rule needs the column, so a bad cell in it is no error.
        if isinstance(declared, Input):
            table.input(declared)
        elif declared is None:
            table.column(name, table.infer(name))
        return isinstance(declared, Input | None) and not table.is_id(name)
    return False


def _without_leaks(found: GatheredAttributes, cases: Cases, training: Mask) -> GatheredAttributes:
    """Leave out the columns that the file does not declare, and that alone give the target away."""
    values = cases.target().values
    rows = np.flatnonzero(training & ~np.isnan(values))
    rows = rows[:: 1 + len(rows) // _LEAK_ROWS]
    columns = {each.name: names_in(subject_of(each))[0].name for each in found.attributes}
    new = [take(a, rows) for a in found.attributes if not cases.book.definition(columns[a.name])]
    leaks = [leak.attribute for leak in amount_leaks(new, values[rows])]
    for name in leaks:
        why = "it gives the outcome away, so it may be known too late"
        note("column left out", f"left out `{name}`: {why}; an `input` line keeps it", column=name)
    kept = (each for each in found.attributes if str(each.name) not in leaks)
    return found._replace(attributes=tuple(kept))
