"""Finds the rows that passed a rule because its condition was unknown, rather than false."""

from functools import cached_property

import numpy as np

from rulegen.model.columns import Indices, Mask
from rulegen.plan.predicates import (
    Blank,
    Junction,
    Predicate,
    opposite,
    parts_of,
    slots_in_predicate,
)
from rulegen.plan.steps import Arm, Branch, Collect, Decide
from rulegen.targets.numpy.routing import Router
from rulegen.targets.numpy.view import RowView

_FEW = 1 / 4  # the share of rows with blanks, below which it pays to gather them


class UnknownRules:
    """Routes rows down a decision's rules a second time, with blanks let through every test."""

    def __init__(self, step: Decide | Collect) -> None:
        self._predicates = [rule.predicate for rule in step.rules]
        self._stops = isinstance(step, Decide) and step.wins is None
        self._invalid = len(step.rules) - 1 if getattr(step, "can_be_invalid", False) else None
        parts = {id(part): part for each in self._predicates for part in parts_of(each)}
        self._slots = {slot for part in parts.values() for slot in slots_in_predicate(part)}

    def tries_all_rows(self, view: RowView) -> bool:
        """Tell whether so many rows have blanks that `mark` will not pick them out."""
        return isinstance(self._with_blanks(view), slice)

    def mark(self, view: RowView, fired: Indices | None, passed: Mask) -> None:
        """Set `passed` for the valid rows on which a rule that was tried is unknown."""
        if (rows := self._with_blanks(view)) is None:
            return
        first = self._router.route(view.narrowed(rows), will_reuse=True)
        found = first < (
            fired[rows] if self._stops and fired is not None else len(self._predicates)
        )
        if self._invalid is not None and fired is not None:
            found &= fired[rows] != self._invalid
        passed[rows] |= found

    def _with_blanks(self, view: RowView) -> Indices | slice | None:
        """Give the rows with a blank that a rule reads, or if there are many, a slice of all."""
        found = None
        for slot in self._slots:
            if (blanks := view.blanks(slot)) is not None:
                found = blanks if found is None else found | blanks
                if np.count_nonzero(found) > view.size * _FEW:
                    return slice(0, view.size)
        return None if found is None else found.nonzero()[0]

    @cached_property
    def _router(self) -> Router:
        """Lead to the first rule that is not false or, where all are tried, that is unknown."""
        made: dict[tuple[int, bool], Predicate] = {}

        def may_be(truth: bool, predicate: Predicate) -> Predicate:
            if (key := (id(predicate), truth)) in made:
                return made[key]
            if isinstance(predicate, Junction):
                operator = "and" if (predicate.operator == "and") == truth else "or"
                loosened = [may_be(truth, part) for part in predicate.parts]
                parts = [part for each in loosened for part in parts_of(each, operator)]
            else:
                operator, parts = "or", [predicate if truth else opposite(predicate)]
                if not isinstance(predicate, Blank):
                    parts += map(Blank, slots_in_predicate(predicate))
            return made.setdefault(key, Junction(operator, tuple(parts)))

        tests = (
            may_be(True, p) if self._stops else Junction("and", (may_be(True, p), may_be(False, p)))
            for p in self._predicates
        )
        arms = tuple(Arm(test, position) for position, test in enumerate(tests))
        return Router(Branch(arms, len(arms)))
