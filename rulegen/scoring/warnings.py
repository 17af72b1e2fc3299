"""Warns of rows that may not have been decided as the rules' author meant."""

from dataclasses import dataclass, field
from typing import cast

import numpy as np

from rulegen.model.columns import Texts
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import counted, shown
from rulegen.support.notes import note
from rulegen.tables.invalid import INVALID_ROWS, InvalidRows
from rulegen.tables.table import Table
from rulegen.targets.numpy.evaluate import Evaluation

_MOST_EXAMPLES = 5


@dataclass
class _Occurrences:
    first_place: str
    rows: int = 0
    examples: dict[str, None] = field(default_factory=dict)


class RowWarnings:
    """Counts, over any number of batches, invalid rows, unlisted values and blanks."""

    def __init__(self) -> None:
        self._unlisted: dict[str, _Occurrences] = {}
        self._blank: _Occurrences | None = None
        self._invalid = InvalidRows()

    def count(self, table: Table, evaluation: Evaluation) -> None:
        self._invalid.count(table, evaluation)
        required = {input.name for input in evaluation.plan.inputs if input.is_required}
        for name, rows in evaluation.unlisted.items():
            if name in required:  # such rows are invalid
                continue
            tally = self._unlisted.setdefault(name, _Occurrences(table.place(int(rows.argmax()))))
            tally.rows += int(np.count_nonzero(rows))
            column = cast(Texts, evaluation.inputs[name])
            for code in column.codes[rows][:1000].tolist():
                if len(tally.examples) <= _MOST_EXAMPLES:
                    tally.examples[column.words[code]] = None
        if (passed := evaluation.passed_for_a_blank).any():
            self._blank = self._blank or _Occurrences(table.place(int(passed.argmax())))
            self._blank.rows += int(np.count_nonzero(passed))

    def report(self, strict: bool) -> None:
        """Log what was counted as notes, or if `strict` raise it as an error."""
        found: list[tuple[str, Problem, dict[str, object]]] = []
        if self._invalid.rows:
            found.append((INVALID_ROWS, self._invalid.problem(), {"rows": self._invalid.rows}))
        for name, tally in self._unlisted.items():
            facts = {"column": name, "rows": tally.rows}
            found.append(("unlisted values", _unlisted(name, tally), facts))
        if blank := self._blank:
            message = f"{counted(blank.rows, 'row')} passed a rule only because a value was missing"
            help = "fill in the blanks, or decide them first with a rule that tests `is missing`"
            found.append(
                ("blanks", Problem(message, help, blank.first_place), {"rows": blank.rows})
            )
        if strict and found:
            raise RulegenError.of(problem for _, problem, _ in found)
        for kind, (message, _, place, *_), facts in found:
            note(kind, f"{message} (the first is at {place})", None, place=place, **facts)


def _unlisted(name: str, tally: _Occurrences) -> Problem:
    examples = [shown(word) for word in tally.examples]
    if len(examples) > _MOST_EXAMPLES:
        examples[-1] = "…"
    rows = counted(tally.rows, "row")
    message = f"{rows} had an unlisted value of {shown(name)}: {', '.join(examples)}"
    return Problem(message, "correct the cells, or add the values to the input", tally.first_place)
