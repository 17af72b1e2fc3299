"""Writes a scorecard as two decisions: a sum of points, and the bands of that sum."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from rulegen.learning.data.examples import Examples, LearnedAmounts
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.learning.writing.rules import label_of, outcome, written_else
from rulegen.model.book import RuleBook
from rulegen.model.edit import insert
from rulegen.model.expressions import Compare, Name, names_in, number
from rulegen.model.outputs import points_name
from rulegen.model.statements import Comments, Decision, Input, Rule, reads


def points_of(book: RuleBook, target: str) -> Decision | None:
    """Find the sum of points, if the book decides the target by a scorecard."""
    decision, points = book.definition(target), book.definition(points_name(target))
    if not (isinstance(decision, Decision) and isinstance(points, Decision)):
        return None
    return points if points.collects and points.attribute in reads(decision) else None


def positive_of(decision: Decision) -> str:
    """Name the class that a decision's score is for, as the examples spell it."""
    return decision.type.values[0] if decision.type.values else "true"


def bands_alone(book: RuleBook, points: Decision, decision: Decision, attribute: str) -> RuleBook:
    """Give the book with the decision made by one attribute's bands, to judge it by itself."""
    last = decision.rules[-1]
    bands = (
        replace(last, condition=rule.condition, label=rule.label)
        for rule in points.rules
        if rule.condition and list(map(str, names_in(rule.condition))) == [attribute]
    )
    return insert(book, replace(decision, rules=(*bands, last)))


def band_rules(learned: LearnedAmounts, examples: Examples, book: RuleBook) -> list[Rule]:
    """Write each attribute's bands after a blank line."""
    phrasing, rules = Phrasing(examples, leaves_no_gaps=True), []
    for index, bands in groupby(learned.rules, lambda band: band.conditions[0].attribute):
        declared = book.definition(examples.attributes[index].name.name)
        may_be_blank = not (isinstance(declared, Input) and declared.is_required)
        for position, band in enumerate(bands):
            (condition,) = band.conditions
            written = phrasing.one(condition._replace(missing=condition.missing and may_be_blank))
            comments = Comments(above=() if position else ("",))
            rules.append(Rule(written, number(band.amount), comments=comments))
    return rules


def total_rules(bands: Sequence[tuple[float, str]], total: Name, decision: Decision) -> list[Rule]:
    """Write a rule for each band, given its least total and its class, from the highest down.

    The lowest band is left to `else`, unless that is already written with another class.
    """
    *upper, (_, lowest) = bands
    rules = [Rule(Compare(">=", total, number(low)), outcome(decision, c)) for low, c in upper]
    if upper and (last := written_else(decision)) and label_of(last) != lowest:
        rules.append(Rule(Compare("<", total, number(upper[-1][0])), outcome(decision, lowest)))
    return rules
