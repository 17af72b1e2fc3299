"""Compares two rule files by what they decide."""

from typing import TYPE_CHECKING

from rulegen.analysis.diff.changes import Difference
from rulegen.analysis.diff.comparison import DecisionVersion, compare
from rulegen.analysis.diff.declarations import redeclared
from rulegen.analysis.diff.matching import match_outputs
from rulegen.analysis.options import DiffOptions
from rulegen.model.book import RuleBook
from rulegen.model.statements import Input
from rulegen.model.text import name_key
from rulegen.solver.domains import input_key
from rulegen.solver.lowered_book import LoweredBook
from rulegen.solver.solver import Solver

if TYPE_CHECKING:
    from rulegen.metrics.rows import Rows


def diff(
    old: RuleBook, new: RuleBook, rows: "Rows | None" = None, options: DiffOptions | None = None
) -> Difference:
    """Find the kinds of case that the books decide differently, and which rows move.

    A kind is the cases that go from one old rule to one new rule. Past `limit` kinds, it lists
    only those that move between two outcomes that have not been shown. The rows are `rows`, if
    they have been read, or else the options' data.
    """
    old.require_decision()
    new.require_decision()
    options = options or DiffOptions(new=new.source)
    pairs, added, removed = match_outputs(old, new, options.matched)
    effects = {}
    if rows is not None or options.data is not None:
        from rulegen.analysis.diff.effects import effects_on
        from rulegen.analysis.diff.versions import OutputVersion

        versions = [(OutputVersion(old, was), OutputVersion(new, now)) for was, now in pairs]
        effects = effects_on(rows or options.data, rows.options if rows else options, new, versions)
    lowered = LoweredBook(old), LoweredBook(new)
    solver = Solver(*lowered)
    before, after = map(solver.encode, lowered)
    changes = {
        now.name: compare(
            solver,
            DecisionVersion(lowered[0], before, was),
            DecisionVersion(lowered[1], after, now),
            options.limit,
        )
        for was, now in pairs
    }
    names = [(was.name, now.name) for was, now in pairs]
    renamed = {now: was for was, now in names if name_key(was) != name_key(now)}
    declared = redeclared(old, new, names)
    return Difference(changes, added, removed, _retyped(old, new), effects, declared, renamed)


def _retyped(old: RuleBook, new: RuleBook) -> tuple[str, ...]:
    """Name the inputs whose cells the two files read as different kinds of value."""
    pairs = ((old.definition(input.name), input) for input in new.inputs)
    return tuple(
        after.name
        for before, after in pairs
        if isinstance(before, Input)
        and input_key(before.name, before.type) != input_key(after.name, after.type)
    )
