"""Holds the words that text and HTML share."""

from collections.abc import Iterator

from rulegen.analysis.diff.changes import NumberChange, Redeclared
from rulegen.language.cases import ARROW, spell_case_value
from rulegen.language.printer import print_expression
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.leaks import Leak
from rulegen.metrics.sample import Sample
from rulegen.model.expressions import Constant
from rulegen.model.statements import Decision, Measured, Rule
from rulegen.model.types import Value
from rulegen.support.formatting import amount, counted, quantity
from rulegen.support.notes import Note

NO_OUTCOME = "no outcome"
NO_RULE = "no rule"
# With more outcomes than this, a matrix is too wide to read, and the worst mistakes are listed.
WIDEST_MATRIX = 12


def spell_outcome(value: Value) -> str:
    if value is None:
        return NO_OUTCOME
    if isinstance(value, float):
        return f"{value:z.15g}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def outcome_of(rule: Rule) -> str:
    outcome = rule.outcome
    if isinstance(outcome, Constant) and not isinstance(outcome.value, float):
        return spell_outcome(outcome.value)
    return print_expression(outcome)


def spell_group(group: Value) -> str:
    return "(blank)" if group is None else spell_outcome(group)


def rule_names(decision: Decision) -> list[tuple[str, str]]:
    """Give each rule's id and outcome, and lastly the words for no rule."""
    named = zip(decision.rule_ids, map(outcome_of, decision.rules), strict=True)
    return [*named, (NO_RULE, NO_OUTCOME)]


def describe_move(old: Value, new: Value) -> str:
    return f" {ARROW} ".join("missing" if v is None else spell_case_value(v) for v in (old, new))


def describe_sample(sample: Sample, rows: int, cases: float | None = None) -> str:
    """Say which rows were used: `1,409 held-out rows of telco.csv where tenure < 12`."""
    text = f"{counted(rows, 'held-out row' if sample.is_held_out else 'row')} of {sample.source}"
    conditions = [each for each in (sample.where, sample.holdout) if isinstance(each, str)]
    text += " and".join(f" where {condition}" for condition in conditions)
    if sample.holdout and not sample.is_held_out:
        text += ", a sample that the rules may have seen"
    if sample.weight:
        text += f", weighted by {sample.weight}"
        text += "" if cases is None else f" to {amount(cases)} cases"
    return text


def describe_evidence(measured: Measured) -> str:
    """Say which rows the evidence was counted on: `telco.csv where tenure < 12`."""
    where = f" where {measured.where}" if measured.where else ""
    return measured.source + where + (f", weighted by {measured.weight}" if measured.weight else "")


def leak_notes(figures: Metrics) -> Iterator[Note]:
    """Name the inputs that give the label away, and the tests of when a row was recorded."""
    yield from (leak_note(leak, figures.decision.name) for leak in figures.leaks)
    for attribute, rule, test, passes_later in figures.time_tests:
        yield Note(
            "test of time",
            f"`{rule}` tests `{print_expression(test)}`, which {'every' if passes_later else 'no'} "
            f"future case will meet if `{attribute}` grows with time: unless that is meant, "
            "leave the column out, or test an age or a duration instead",
            {"column": attribute, "rule": rule},
        )


def leak_note(leak: Leak, decision: str) -> Note:
    """Say how an input gives away the label of a decision."""
    attribute, label, is_blank = leak
    finding = f"alone all but decides `{decision}`"
    if label is not None:
        where = f"where `{decision}` is `{spell_outcome(label)}`"
        finding = f"alone picks out the rows {where}"
        if is_blank is not None:
            finding = f"is {'blank' if is_blank else 'filled in'} almost only {where}"
    advice, facts = "check that it is known before the outcome is", {"column": attribute}
    return Note("leak", f"`{attribute}` {finding}, which is often a leak: {advice}", facts)


def describe_amounts(amounts: NumberChange) -> Iterator[tuple[str, str]]:
    """Name and format each figure of what an edit does to a number."""
    gained, lost = amounts.gained, amounts.lost
    scope = " where both have an outcome" * bool(gained.rows or lost.rows)
    yield "old total", quantity(amounts.old_total)
    yield "new total", quantity(amounts.new_total)
    yield f"change{scope}", quantity(amounts.change, "+")
    yield f"mean change{scope}", quantity(amounts.mean_change, "+")
    yield "mean change of those that move", quantity(amounts.mean_change_of_moved, "+")
    if gained.rows:
        yield f"outcome gained by {counted(gained.rows, 'row')}", quantity(gained.total, "+")
    if lost.rows:
        yield (
            f"outcome lost by {counted(lost.rows, 'row')}",
            quantity(lost.total and -lost.total, "+"),
        )


def describe_redeclared(change: Redeclared) -> str:
    value = "a blank" if change.example is None else spell_case_value(change.example)
    how, now = ("tightened", "invalid") if change.is_tightened else ("loosened", "valid")
    return f"{how} from `{change.old}` to `{change.new}`, so {value} is now {now}"


def describe_edit(name: str, old: str | None, new: str | None) -> str:
    return f"`{old}` became `{new}`" if old and new else f"`{name}` was edited"
