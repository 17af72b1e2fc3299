"""Chooses the attributes that a suggestion may test."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

import numpy as np

from rulegen.advice.cases import DecidedCases
from rulegen.learning.data.examples import subject_of, take
from rulegen.learning.leaks import amount_leaks
from rulegen.learning.options import LearnOptions
from rulegen.learning.preparation.attributes import GatheredAttributes, gather_attributes
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask
from rulegen.model.expressions import names_in
from rulegen.model.outputs import DECISION_FIELDS, output_name
from rulegen.model.statements import Decision, Input, Statement, defines
from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.tables.names import find, split
from rulegen.tables.options import Names
from rulegen.tables.splitting.holdout import without_holdout_columns
from rulegen.tables.table import Table

_LEAK_ROWS = 5000  # So many rows are enough to show that a column gives the target away.


def testable_attributes(
    cases: DecidedCases, training: Mask, ignore: Names, holdout: float | str | None
) -> GatheredAttributes:
    """Read the columns and derived values that the decision could test, as `learn` reads them."""
    book, table, decision = cases.book, cases.table, cases.decision
    barred = set(map(name_key, _barred_names(cases, ignore, holdout)))
    earlier = takewhile(lambda statement: statement is not decision, book.statements)
    # Reading may lengthen an input's list, which another decision's outcomes might not allow.
    usable = RuleBook(tuple(each for each in earlier if _is_free_of(each, barred, book)))
    barred |= {name_key(name.name) for name in book.attributes if name not in usable.attributes}
    # `learn` declares every column but those that were ignored, protected or of no use.
    names = [input.name for input in usable.inputs if table.find(input.name)]
    if not any(map(_is_learned, book.decisions)):
        names += [name for name in table.names if name_key(name) and not book.definition(name)]
    names = [name for name in table.require_all(names) if name_key(name) not in barred]
    names = [name for name in names if _is_readable(name, table, book)]
    bare = Decision(decision.name, decision.type, ())
    gathered = gather_attributes(table, names, usable, (bare,), barred, LearnOptions(table))
    return _without_leaks(gathered, cases, training)


def _is_free_of(statement: Statement, barred: set[str], book: RuleBook) -> bool:
    """Tell whether a statement defines something that rests on no decision and no barred name."""
    needed = book.needed_for(name.name for name in defines(statement))
    names = (name_key(name.name) for each in needed for name in defines(each))
    has_decision = any(isinstance(each, Decision) for each in needed)
    return bool(needed) and not has_decision and barred.isdisjoint(names)


def _barred_names(cases: DecidedCases, ignore: Names, holdout: float | str | None) -> Iterator[str]:
    """Name what is ignored, what the options and the holdout read, the labels and any scores."""
    book, table = cases.book, cases.table
    yield from (find(name, table, book).name for name in split(ignore, table))
    yield from filter(None, (cases.label_column, cases.sample.weight))
    yield from set(table.names) - {*without_holdout_columns(table, table.names, holdout)}
    for expression in cases.facts.expressions.values():
        yield from (input.name for input in expression.plan.inputs)
    for output in book.outputs:
        yield from (output_name(output.name, field) for field in DECISION_FIELDS)


def _is_learned(decision: Decision) -> bool:
    """Tell whether a learner wrote some of a decision. Older files show that only by its labels."""
    measured, rules = decision.measured, [rule for rule in decision.rules if rule.condition]
    is_labelled_so = bool(rules) and all(rule.is_learned for rule in rules)
    return measured is not None and (measured.learned is not None or is_labelled_so)


def _is_readable(name: str, table: Table, book: RuleBook) -> bool:
    """Tell whether a column can be read, and is no id."""
    declared = book.definition(name)
    with suppress(RulegenError):  # No rule needs the column, so a bad cell in it is no error.
        if isinstance(declared, Input):
            table.input(declared)
        else:
            table.column(name, table.infer(name))
        return not table.is_id(name)
    return False


def _without_leaks(
    found: GatheredAttributes, cases: DecidedCases, training: Mask
) -> GatheredAttributes:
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
