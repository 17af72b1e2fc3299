"""Words what stands beside each rule in the editor: its cases and its rate."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rulegen.language.source import LINE_BREAK
from rulegen.metrics.decision import Metrics
from rulegen.model.book import RuleBook
from rulegen.model.statements import Written
from rulegen.render.wording import spell_outcome
from rulegen.support.formatting import amount, percent, quantity


class MarginNote(NamedTuple):
    """Holds the figures beside a rule, or their titles. `bar` is a length from 0 to 1."""

    line: int
    kind: str
    cases: str
    rate: str
    bar: float = 0


def margin_notes(
    book: RuleBook, text: str, by_decision: Mapping[str, Metrics]
) -> Iterator[MarginNote]:
    starts = [0, *(found.end() for found in LINE_BREAK.finditer(text))]

    def line_of(written: Written) -> int:
        return bisect_right(starts, written.span.start) if written.span else 1

    for decision in (each for each in book.decisions if each.name in by_decision):
        metrics = by_decision[decision.name]
        title, values, is_share = _rates(metrics)
        longest = 1 if is_share else max((abs(each or 0) for each in values), default=0) or 1
        yield MarginNote(line_of(decision), "title", "cases", title)
        for rule, own, value in zip(decision.rules, metrics.by_rule, values, strict=False):
            rate = "" if value is None else percent(value) if is_share else quantity(value)
            kind, bar = "figures" if own.cases else "idle", abs(value or 0) / longest
            yield MarginNote(line_of(rule), kind, amount(own.cases), rate, bar)


def _rates(metrics: Metrics) -> tuple[str, list[float | None], bool]:
    """Give the title and the values of the rules' most telling figure, and if it is a share."""
    breakdown, rules = metrics.breakdown, metrics.by_rule
    if breakdown.event is not None:
        title = metrics.sample.event or spell_outcome(breakdown.event)
        return title, [each.event_rate for each in breakdown.by_rule], True
    if any(each.mean_label is not None for each in rules):
        return "true mean", [each.mean_label for each in rules], False
    if any(each.precision is not None for each in rules):
        return "right", [each.precision for each in rules], True
    return "share", [each.coverage for each in rules], True
