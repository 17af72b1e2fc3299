"""Says what is needed of a table to compare two versions of an output on it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rulegen.analysis.diff.moves import Items
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.counting.facts import Facts
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Input
from rulegen.tables.invalid import InvalidRows
from rulegen.tables.table import Table


class OutputVersion(NamedTuple):
    """Holds one file's version of an output."""

    book: RuleBook
    decision: Decision

    @property
    def inputs(self) -> list[Input]:
        return self.book.inputs_for([self.decision.name])


class ComparedRows(Protocol):
    """Holds the rows to compare two versions on, in memory or in a database."""

    @property
    def outline(self) -> Table:
        """Give a table with the same columns."""

    def facts(self, book: RuleBook, sample: Sample) -> Facts:
        """Parse the sample's event, amount, profit and group."""

    def items(self, versions: Sequence[OutputVersion], sample: Sample, facts: Facts) -> Items:
        """Decide the rows by the old version and by the new one."""

    def valid_for(self, version: OutputVersion) -> tuple["ComparedRows", InvalidRows]:
        """Leave out the rows that are invalid for a version, and count those."""

    def count(self, version: OutputVersion, sample: Sample, facts: Facts) -> Counts:
        """Count valid rows as `measure` does."""
