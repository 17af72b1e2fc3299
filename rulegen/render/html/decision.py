"""Arranges one decision for the templates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.by_rule import RuleMetrics
from rulegen.metrics.figures.outline import Fork, outline
from rulegen.model.expressions import Constant, terms
from rulegen.model.statements import Decision, Policy, Rule
from rulegen.model.types import Value
from rulegen.render.html.wording import Piece, phrase, remarks
from rulegen.render.wording import NO_OUTCOME, NO_RULE, outcome_of

_COLOURS = 7
# A flow that is deeper than this, or not short, is drawn downwards as an outline.
_DEEPEST_ACROSS = 4
_SHORT = 20
_BUSIEST = 5
# A total over fewer rows is left off the page, since it could give a customer's amount away.
_FEWEST_ROWS_TOTALLED = 10
_READINGS: dict[Policy, str] = {
    "first": "the first that fits decides",
    "unique": "only one should fit, and the first that does decides",
    "sum": "every one that fits adds its amount",
    "min": "of those that fit, the least outcome wins",
    "max": "of those that fit, the greatest outcome wins",
    "all": "every one that fits adds its outcome to a list",
}


def is_few(*sizes: float) -> bool:
    """Tell whether one of some groups has rows, but too few to show their total."""
    return any(0 < rows < _FEWEST_ROWS_TOTALLED for rows in sizes)


class Condition(NamedTuple):
    pieces: list[Piece]
    is_repeated: bool  # from the rule above


class Line(NamedTuple):
    """Holds one rule's row of the page. Its bars show what was measured, or else its evidence."""

    id: str
    conditions: list[Condition]
    outcome: str
    more_outcomes: list[tuple[str, str]]  # with the names of their outputs
    is_always: bool
    colour: int
    remarks: str
    figures: RuleMetrics
    coverage: float | None
    precision: float | None


@dataclass(frozen=True)
class DecisionView:
    """Presents a decision's metrics. If they count no row, it shows the evidence alone.

    A further output `repeats_rules` if the page shows them already, for the first.
    """

    figures: Metrics
    repeats_rules: bool = False

    @property
    def decision(self) -> Decision:
        return self.figures.decision

    @cached_property
    def shows_totals(self) -> bool:
        """Tell whether it is a `sum` in which no calculated amount comes from just a few rows."""
        figures = self.figures
        if not figures.rows or self.decision.policy != "sum":
            return False
        pairs = zip(self.decision.rules, figures.by_rule, strict=False)
        shares = (each.coverage for rule, each in pairs if not isinstance(rule.outcome, Constant))
        return not is_few(*(round(figures.rows * share, 6) for share in shares if share))

    @property
    def reading(self) -> str:
        """Say how the rules that fit a case give its outcome."""
        return _READINGS[self.decision.policy]

    @cached_property
    def lines(self) -> list[Line]:
        rules = self.decision.rules
        lines = list(map(self._line, rules, (None, *rules), self.figures.by_rule))
        for rest in self.figures.by_rule[len(rules) :]:
            lines.append(Line(NO_RULE, [], NO_OUTCOME, [], False, 0, "", rest, rest.coverage, None))
        return lines

    @cached_property
    def forks(self) -> tuple[Fork, ...]:
        return outline(self.decision)

    @cached_property
    def depth(self) -> int:
        level, depth = self.forks, 0
        while level:
            level, depth = tuple(below for fork in level for below in fork.forks), depth + 1
        return depth

    @property
    def busiest_lines(self) -> list[Line]:
        return sorted(self.lines, key=lambda line: -(line.coverage or 0))[:_BUSIEST]

    @property
    def shifted_lines(self) -> list[Line]:
        """Give every rule, or if there are too many those whose share has changed most."""
        if self.is_short:
            return self.lines
        return sorted(
            self.lines, key=lambda line: -abs((line.coverage or 0) - (line.figures.expected or 0))
        )[:_SHORT]

    @property
    def is_short(self) -> bool:
        return len(self.lines) <= _SHORT

    @property
    def fits_across(self) -> bool:
        return self.depth <= _DEEPEST_ACROSS and self.is_short

    def colour(self, outcome: Value) -> int:
        """Number an outcome's colour from 1. Past a few it is 0, for grey."""
        outcomes = self.decision.type.outcomes
        return outcomes.index(outcome) + 1 if outcome in outcomes[:_COLOURS] else 0

    def _line(self, rule: Rule, above: Rule | None, figures: RuleMetrics) -> Line:
        parts = terms(rule.condition) if rule.condition and not rule.is_always else []
        repeated = set(terms(above.condition)) if above and above.condition else set()
        is_counted = self.figures.rows > 0
        return Line(
            id=figures.rule or NO_RULE,
            conditions=[Condition(phrase(p, len(parts) > 1), p in repeated) for p in parts],
            outcome=outcome_of(rule),
            more_outcomes=[
                (output.name, outcome_of(replace(rule, outcome=outcome)))
                for output, outcome in zip(
                    self.decision.more_outputs, rule.more_outcomes, strict=True
                )
            ],
            is_always=rule.is_always,
            colour=self.colour(rule.outcome.value) if isinstance(rule.outcome, Constant) else 0,
            remarks=remarks(rule),
            figures=figures,
            coverage=figures.coverage if is_counted else figures.expected,
            precision=figures.precision if is_counted else figures.confidence,
        )
