"""Counts the cases along the attribute that a threshold tests, and moves the threshold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from math import inf
from typing import Any, NamedTuple

import numpy as np

from rulegen.advice.bands import ThresholdBands
from rulegen.advice.cases import DecidedCases, RateSubject
from rulegen.language.parser import parse_expression
from rulegen.language.rewrite import edited
from rulegen.model import expressions as e
from rulegen.model.book import RuleBook
from rulegen.model.columns import Mask, Numbers
from rulegen.model.statements import Decision, Input, Let
from rulegen.model.types import BOOLEAN, DATE, Value, as_number, from_number
from rulegen.plan.lower import lower
from rulegen.refitting.numbers import Place, RuleText, WrittenThreshold, spelled
from rulegen.refitting.thresholds.edges import Edge, edges_of, family_of
from rulegen.refitting.thresholds.model import ON_PAPER
from rulegen.support.errors import RulegenError
from rulegen.support.spans import Span
from rulegen.tables.run import run_plan

# No rule file can hold these names.
_SUBJECT, _PASSES, _CONDITION = "`subject`", "`passes`", "`condition`"
_GIVEN = e.Name("`given`", BOOLEAN)


class ThresholdBand(NamedTuple):
    """Describes the cases between two edges. It `is_taken` if it is on the rule's side."""

    low: Value
    high: Value
    text: str
    cases: float
    events: float | None
    rate: float | None
    known: float  # the cases that the rate is of
    is_taken: bool


@dataclass(frozen=True)
class ThresholdProfile:
    """Describes the cases for which `attribute operator value` decides whether a rule takes them.

    `span` is where the value is written. `edges[i]` is the text that would move it to between
    `bands[i]` and `bands[i + 1]`, and it is now at `edges[position]`.
    """

    span: Span
    attribute: str
    operator: str
    value: Value
    bands: tuple[ThresholdBand, ...]
    blank: ThresholdBand | None
    edges: tuple[str, ...]
    position: int
    _text: str = field(repr=False)
    _threshold: WrittenThreshold = field(repr=False)
    _edge: Edge = field(repr=False)

    def moved_to(self, edge: object) -> str:
        """Give the file's text with this threshold at one of the `edges`, or at any other value."""
        own, type = self._threshold, self._threshold.constant.type
        typed = parse_expression(str(edge), (), "the threshold", type)
        if not isinstance(typed, e.Constant) or isinstance(typed.value, str | None):
            raise RulegenError(f"`{edge}` is not a {type.kind}", place="the threshold")
        value = as_number(typed.value)
        if value == own.value:
            return self._text
        moved = dict(self._edge.values_at(value + (self._edge.lead.value - own.value)))
        words = {each.span: spelled(at, type) for each, at in (moved | {own: value}).items()}
        return edited(self._text, ((s, _apart(w, s, self._text)) for s, w in words.items()))


def thresholds_of(rules: RuleText, decision: Decision, at: int) -> list[WrittenThreshold]:
    """List the thresholds in a rule's condition, and then those in the `let`s that it uses."""
    condition = decision.rules[at].condition or e.TRUE
    places = {Place(decision.name, at): condition}
    pending = [condition]
    while pending:
        for let in (rules.book.definition(name.name) for name in e.names_in(pending.pop())):
            if isinstance(let, Let) and Place(let.name) not in places:
                places[Place(let.name)] = let.expression
                pending.append(let.expression)
    found = (
        each
        for place, expression in places.items()
        for each in rules.every_threshold
        if each.place == place and each.test in e.walk(expression)
    )
    return list(dict.fromkeys(found))


def profile_threshold(
    rules: RuleText,
    threshold: WrittenThreshold,
    at: int,
    cases: DecidedCases,
    target: RateSubject,
    reached: Mask,
    taken: Mask,
) -> ThresholdProfile:
    """Count the rows that have `reached` a rule, and that only this threshold lets in or not."""
    condition = cases.decision.rules[at].condition or e.TRUE
    values, passes, if_true, if_false = _both_ways(threshold, condition, cases)
    matters, is_blank = reached & (if_true != if_false), np.isnan(values)
    rows = np.flatnonzero(matters & ~is_blank)
    known = values.take(rows)
    edge, least, most = _shared_edge(rules, threshold, cases.decision, values)
    if not isinstance(cases.book.definition(str(threshold.subject)), Input):
        # A calculated value that is on an edge but for its rounding error counts as on it.
        is_exact = threshold.constant.type.is_temporal or not (known % 1).any()
        nudge = 0 if is_exact else -ON_PAPER if threshold.goes_below else ON_PAPER
        known = known + nudge * np.abs(known)
    banding = ThresholdBands(threshold, known, least, most)
    own, bands = banding.position, banding.bands_of(known)
    is_below = passes.take(rows) == threshold.is_upper_bound
    bands = np.where(is_below, bands.clip(max=own), bands.clip(min=own + 1))
    is_negated = bool(np.count_nonzero(if_false) > np.count_nonzero(if_true))
    takes_lower, type = threshold.is_upper_bound != is_negated, threshold.constant.type
    counts = cases.count_groups(target, rows, bands, len(banding.ends))
    described = (
        ThresholdBand(
            None if low is None else from_number(low, type),
            None if high is None else from_number(high, type),
            banding.text(low, high),
            *counts[band],
            is_taken=(band <= own) == takes_lower,
        )
        for band, (low, high) in enumerate(banding.ends)
    )
    blank = None
    if (blanks := matters & is_blank).any():
        is_taken = bool(taken[blanks].any())
        blank = ThresholdBand(None, None, "missing", *cases.count(target, blanks), is_taken)
    return ThresholdProfile(
        threshold.span,
        rules.text[slice(*threshold.subject_span)],
        threshold.operator,
        from_number(threshold.value, type),
        tuple(described),
        blank,
        tuple(spelled(each, type) for each in banding.edges.tolist()),
        own,
        rules.text,
        threshold,
        edge,
    )


def _both_ways(
    threshold: WrittenThreshold, condition: e.Expression, cases: DecidedCases
) -> tuple[Numbers, Mask, Mask, Mask]:
    """Give each row's value, whether it passes, and the condition if it did and if it did not."""
    subject, test = threshold.subject, threshold.test
    instead: e.Expression = _GIVEN
    if isinstance(test, e.Between):
        other = (">=", test.low) if threshold.is_upper_bound else ("<=", test.high)
        instead = e.all_of([_GIVEN, e.Compare(other[0], subject, other[1])])
    # In `x > 5 or x is missing`, the blanks belong in the picture of `x` too.
    changes = {test: instead, e.IsMissing(subject): e.FALSE, e.IsMissing(subject, True): e.TRUE}
    statements = (
        replace(each, expression=_changed(each.expression, changes))
        if isinstance(each, Let) and each.name == threshold.place.name
        else each
        for each in cases.book.needed_for([cases.decision.name])
    )
    is_by_day = subject.type != threshold.constant.type
    lets = (
        Let(_SUBJECT, e.Call("date", (subject,), DATE) if is_by_day else subject),
        Let(_PASSES, e.Compare(threshold.operator, subject, threshold.constant)),
        Let(_CONDITION, _changed(condition, changes)),
    )
    book = RuleBook((Input(_GIVEN.name, BOOLEAN), *statements, *lets))
    plan, table = lower(book, [let.name for let in lets]), cases.table
    if_true, if_false = (
        run_plan(plan, table, {_GIVEN.name: np.full(len(table), truth)}).columns
        for truth in (1.0, 0.0)
    )
    passes, met, met_anyway = if_true[_PASSES], if_true[_CONDITION], if_false[_CONDITION]
    truths = (np.asarray(column) == 1 for column in (passes, met, met_anyway))
    return np.asarray(if_true[_SUBJECT], float), next(truths), next(truths), next(truths)


def _changed(part: Any, changes: Mapping[Any, e.Expression]) -> Any:
    """Give an expression, or a tuple of them, with each of the `changes` made wherever it fits."""
    if isinstance(part, tuple):
        return tuple(_changed(each, changes) for each in part)
    if not isinstance(part, e.Expression) or not e.children(part):
        return part
    if part in changes:
        return changes[part]
    return replace(part, **{f.name: _changed(getattr(part, f.name), changes) for f in fields(part)})


def _shared_edge(
    rules: RuleText, threshold: WrittenThreshold, decision: Decision, values: Numbers
) -> tuple[Edge, float, float]:
    """Give the thresholds that move as one, and the values that they have to stay between.

    Where the order of the rules does not settle it, adjoining bands must neither part nor overlap.
    """
    if decision.policy not in ("sum", "unique") or threshold.place.name != decision.name:
        return Edge((threshold,)), -inf, inf
    family = family_of(rules.book, threshold)
    alike = [
        each
        for each in rules.every_threshold
        if (each.subject, each.constant.type) == (threshold.subject, threshold.constant.type)
        and family_of(rules.book, each) == family
    ]
    edge = next(each for each in edges_of(alike, values, ()) if threshold in each.thresholds)
    if len({each.is_upper_bound for each in edge.thresholds}) == 1:
        return Edge((threshold,)), -inf, inf
    ends = list(_other_ends(edge, alike))
    least = max((end for end in ends if end < threshold.value), default=-inf)
    return edge, least, min((end for end in ends if end > threshold.value), default=inf)


def _other_ends(edge: Edge, thresholds: list[WrittenThreshold]) -> Iterator[float]:
    """Yield the far ends of the bands that meet at an edge."""
    places = {each.place for each in edge.thresholds}
    return (t.value for t in thresholds if t.place in places and t not in edge.thresholds)


def _apart(words: str, span: Span, text: str) -> str:
    """Put spaces around a value where it would otherwise run into a word, as in `and-5`."""
    before, after = text[span.start - 1 : span.start], text[span.end : span.end + 1]
    return " " * before.isalnum() + words + " " * after.isalnum()
