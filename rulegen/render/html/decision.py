"""Arranges one decision for the templates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rulegen.metrics.counting.counts import Counts, Group, Tally
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.metrics.figures.by_rule import RuleMetrics
from rulegen.metrics.figures.outline import Fork, outline
from rulegen.model.expressions import Constant, terms
from rulegen.model.statements import Decision, Evidence, Policy, Rule
from rulegen.model.types import Value
from rulegen.render.html.drawing.tables import Cell, Column, widest_word, width_of
from rulegen.render.html.privacy import is_few
from rulegen.render.html.wording import Conjunct, phrase, remarks
from rulegen.render.wording import NO_OUTCOME, NO_RULE, outcome_of, spell_outcome

_COLOURS = 7
_FEW_LABELS = 100
_LONGEST_EVENT = 16  # characters, for a column's title
# A flow that is deeper than this, or not short, is drawn downwards as an outline.
_DEEPEST_ACROSS = 4
SHORT = 20
# These are the sizes in pixels of a flow that runs across.
_BOX_PADDING, _ARROW, _WIDEST_BOX, _ALL_BOXES = 28, 48, 380, 500
_READINGS: dict[Policy, str] = {
    "first": "the first that fits decides",
    "unique": "only one should fit, and the first that does decides",
    "sum": "every one that fits adds its amount",
    "min": "of those that fit, the least outcome wins",
    "max": "of those that fit, the greatest outcome wins",
    "all": "every one that fits adds its outcome to a list",
}


class Line(NamedTuple):
    """Holds one rule's row of the page. Its bars show what was measured, or else its evidence."""

    id: str
    conditions: list[Conjunct]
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

    A further output `repeats_rules` if the page shows them already, for the first. A sum
    `is_intermediate` if a decision that is made from it leads the summary.
    """

    figures: Metrics
    repeats_rules: bool = False
    is_intermediate: bool = False

    @property
    def decision(self) -> Decision:
        return self.figures.decision

    @cached_property
    def events(self) -> Breakdown | None:
        """Give the events of these rows or, for two classes without labels, of the evidence."""
        figures = self.figures
        if figures.rows and figures.breakdown.event is not None:
            return figures.breakdown if figures.event_rate is not None else None
        counts = None if figures.is_stale else _evidence_as_counts(self.decision)
        return Metrics(figures.book, self.decision, counts).breakdown if counts else None

    @property
    def are_events_past(self) -> bool:
        return self.events is not None and self.events is not self.figures.breakdown

    @property
    def has_events(self) -> bool:
        return self.events is not None and not self.are_events_past

    @property
    def has_few_labels(self) -> bool:
        """Tell whether the event is known for just a few cases among many, too few to rank by."""
        known = self.figures.breakdown.whole.sums.known
        return self.has_events and known < min(_FEW_LABELS, self.figures.counts.weight / 2)

    @property
    def is_judged(self) -> bool:
        """Tell whether the rows say what happened, or what is at stake."""
        return self.has_events or self.figures.is_labelled or self.figures.sample.is_broken_down

    @property
    def shows_fit(self) -> bool:
        """Tell whether there is more to say of how well it does than the summary says."""
        figures = self.figures
        has_errors = figures.is_estimate and not is_few(figures.counts.labelled().rows)
        return bool(
            figures.fit.by_class or (not self.repeats_rules and figures.ranking) or has_errors
        )

    @property
    def event(self) -> str:
        """Quote the class, or the condition, whose cases are the events."""
        return f"“{spell_outcome(self.events.event)}”" if self.events else ""

    @property
    def rate_title(self) -> str:
        title = f"{self.event if 0 < len(self.event) <= _LONGEST_EVENT else 'Event'} rate"
        return title + " in the past" * self.are_events_past

    @property
    def is_calculated(self) -> bool:
        """Tell whether an outcome is worked out from the case, and so may be a customer's own."""
        return not _has_constant_outcomes(self.decision)

    @property
    def is_scorecard(self) -> bool:
        """Tell whether it adds up fixed points, whose total over many cases means nothing."""
        is_points = self.decision.policy == "sum" and not self.is_calculated
        return is_points and self.decision.name.lower().endswith(("points", "score"))

    @cached_property
    def shows_totals(self) -> bool:
        """Tell whether it is a `sum` in which no calculated amount comes from just a few rows."""
        figures = self.figures
        if not figures.rows or self.decision.policy != "sum" or self.is_scorecard:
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
            lines.append(_no_rule(rest))
        return lines

    def line(self, id: str | None) -> Line:
        """Find a rule's line. With no `id` it is that of the cases that fit no rule."""
        return self._by_id.get(id) or _no_rule(RuleMetrics(None, 0.0, *[None] * 6))

    def conditions(
        self, lines: Sequence[Line], marks_repeats: bool = False, rest: str = "every other case"
    ) -> Column:
        """Make the column of some rules' conditions."""

        def cell(line: Line) -> Cell:
            clauses = [Conjunct(c.pieces, c.is_repeated and marks_repeats) for c in line.conditions]
            is_rest = self.figures.rules and not line.is_always
            return Cell("" if clauses else rest if is_rest else "every case", clauses=clauses)

        return Column("If", list(map(cell, lines)), "text")

    def outcomes(self, lines: Sequence[Line]) -> Column:
        """Make the column of some rules' outcomes, with those of any further outputs."""
        cells = [
            Cell(each.outcome, colour=each.colour, details=list(map(": ".join, each.more_outcomes)))
            for each in lines
        ]
        return Column("Add" if self.decision.collects else "Then", cells, "text")

    def outcome(self, value: Value) -> Cell:
        return Cell(spell_outcome(value), colour=self.colour(value))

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
    def is_short(self) -> bool:
        return len(self.lines) <= SHORT

    @property
    def fits_across(self) -> bool:
        return self.depth <= _DEEPEST_ACROSS and self.is_short

    @property
    def box_width(self) -> float:
        """Give the width of a condition's box in a flow that runs across: no name is broken."""
        pieces = (p for line in self.lines for clause in line.conditions for p in clause.pieces)
        widest = max((width_of(piece.text) for piece in pieces), default=0) + _BOX_PADDING
        return min(max(widest, _ALL_BOXES / self.depth), _WIDEST_BOX)

    @property
    def flow_width(self) -> float:
        """Give the width that such a flow needs, with its outcomes."""
        outcomes = widest_word(line.outcome for line in self.lines)
        return self.depth * (self.box_width + _ARROW) + outcomes + _BOX_PADDING

    def colour(self, outcome: Value) -> int:
        """Number an outcome's colour from 1. Past a few it is 0, for grey."""
        outcomes = self.decision.type.outcomes
        return outcomes.index(outcome) + 1 if outcome in outcomes[:_COLOURS] else 0

    @cached_property
    def _by_id(self) -> dict[str | None, Line]:
        return {line.figures.rule: line for line in self.lines}

    def _line(self, rule: Rule, above: Rule | None, figures: RuleMetrics) -> Line:
        parts = terms(rule.condition) if rule.condition and not rule.is_always else []
        repeated = set(terms(above.condition)) if above and above.condition else set()
        is_counted = self.figures.rows > 0
        return Line(
            id=figures.rule or NO_RULE,
            conditions=[Conjunct(phrase(p, len(parts) > 1), p in repeated) for p in parts],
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


def is_fixed(decision: Decision) -> bool:
    """Tell whether each case's outcome is written out in one of the rules."""
    return not decision.collects and _has_constant_outcomes(decision)


def _has_constant_outcomes(decision: Decision) -> bool:
    return all(isinstance(rule.outcome, Constant) for rule in decision.rules)


def _no_rule(figures: RuleMetrics) -> Line:
    return Line(NO_RULE, [], NO_OUTCOME, [], False, 0, "", figures, figures.coverage, None)


def _evidence_as_counts(decision: Decision) -> Counts | None:
    """Give the cases that the evidence tells of. With two classes, a wrong one has the other."""
    classes, groups = decision.attribute.type.outcomes, {}
    for at, rule in enumerate(decision.rules):
        outcome = rule.outcome.value if isinstance(rule.outcome, Constant) else None
        if len(classes) != 2 or outcome is None or not isinstance(rule.evidence, Evidence):
            return None
        right, total = rule.evidence
        for label in classes:
            cases = right if label == outcome else total - right
            groups[Group(at, outcome, label)] = Tally(round(cases), cases, squares=cases)
    return Counts(groups) if any(tally.weight for tally in groups.values()) else None
