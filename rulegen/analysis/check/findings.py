"""Holds what `check` finds, as data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rulegen.model.types import Value
from rulegen.support.errors import Problem
from rulegen.support.spans import Span

Kind = Literal[
    "error",
    "doubtful number",
    "stale evidence",
    "dead rule",
    "overlap",
    "impossible condition",
    "uncovered cases",
    "failed test",
    "overlapping bands",
    "gap between bands",
    "repeated key",
    "value without an outcome",
    "wildcard",
    "one-value list",
    "redundant condition",
    "only blanks",
    "unlisted values",
    "unused",
    "not decided",
]
_FAILING = (
    "error",
    "doubtful number",
    "stale evidence",
    "dead rule",
    "overlap",
    "impossible condition",
    "uncovered cases",
    "failed test",
)


@dataclass(frozen=True)
class Finding:
    """Describes one mistake or hint.

    `names` are the rules that shadow a dead rule, or the attributes that are unused.
    `example` leaves out the inputs that make no difference.
    """

    kind: Kind
    problem: Problem
    decision: str | None = None
    rule: str | None = None
    condition: str | None = None
    names: tuple[str, ...] = ()
    example: dict[str, Value] | None = None

    @property
    def severity(self) -> str:
        return "error" if self.kind in _FAILING else "hint"

    @property
    def span(self) -> Span:
        """Give its place, which for a problem with the whole file is the start."""
        return self.problem.span or Span(0, 0)

    @property
    def line(self) -> int | None:
        return self.problem.excerpt.line if self.problem.excerpt else None


@dataclass(frozen=True, repr=False)
class Findings:
    """Holds all that was found in one file, in line order."""

    source: str
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Tell whether there is nothing worse than a hint."""
        return all(finding.severity == "hint" for finding in self.findings)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)
