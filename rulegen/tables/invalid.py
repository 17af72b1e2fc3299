"""Finds and counts the rows of a table that break what their inputs declare."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from rulegen.model.columns import Mask
from rulegen.model.statements import Input
from rulegen.plan.lower import checking_plan
from rulegen.support.errors import Problem
from rulegen.support.formatting import counted, names_of
from rulegen.support.notes import note
from rulegen.tables.run import run_plan
from rulegen.tables.table import Table
from rulegen.targets.numpy.evaluate import Evaluation

INVALID_ROWS = "invalid rows"


@dataclass
class InvalidRows:
    """Counts invalid rows, in all and by violation. A database's rows have no `first_place`."""

    rows: int = 0
    violations: Counter[str] = field(default_factory=Counter)
    first_place: str | None = None

    def count(self, table: Table, evaluation: Evaluation) -> None:
        if not evaluation.violations:
            return
        self.first_place = self.first_place or table.place(int(evaluation.invalid.argmax()))
        self.rows += int(np.count_nonzero(evaluation.invalid))
        for words, rows in sorted(evaluation.violations.items(), key=lambda v: v[1].argmax()):
            self.violations[words] += int(np.count_nonzero(rows))

    def check(self, table: Table, inputs: Iterable[Input]) -> Mask:
        """Mark the rows that keep to the inputs' declarations, and count the rest."""
        if not (plan := checking_plan(inputs)).checks:
            return np.ones(len(table), dtype=bool)
        evaluation = run_plan(plan, table)
        self.count(table, evaluation)
        return ~evaluation.invalid

    def problem(self, fate: str = "") -> Problem:
        """Say how many rows are invalid, what becomes of them, and what they break."""
        causes = [f"{words} ({counted(rows, 'row')})" for words, rows in self.violations.items()]
        why = "; ".join(causes if len(causes) > 1 else self.violations)
        message = f"{counted(self.rows, 'row')} {'is' if self.rows == 1 else 'are'} invalid{fate}"
        help = "correct the cells, or loosen what the input declares"
        return Problem(f"{message}: {why}", help, self.first_place)

    def note(self, fate: str = "") -> None:
        if self.rows:
            first = f" (the first is at {self.first_place})" if self.first_place else ""
            note(
                INVALID_ROWS,
                self.problem(fate).message + first,
                rows=self.rows,
                place=self.first_place,
            )


def valid_rows(table: Table, inputs: Iterable[Input], fate: str) -> Mask:
    """Mark the rows that keep to the inputs' declarations. A note gives the `fate` of the rest."""
    invalid = InvalidRows()
    valid = invalid.check(table, inputs)
    invalid.note(fate)
    return valid


def note_alike(found: Mapping[str, InvalidRows], fate: str) -> None:
    """Note each set of invalid rows once. The names that share it fill the `{}` in `fate`."""
    for name, invalid in found.items():
        alike = [other for other in found if found[other] == invalid]
        if alike[0] == name:
            invalid.note(fate.format(names_of(alike)))
