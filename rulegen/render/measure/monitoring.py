"""Puts drift, the inputs' stability and the gates into words, text and JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from rulegen.language.printer import print_expression
from rulegen.metrics.decision import Metrics
from rulegen.metrics.gates import GateResult
from rulegen.metrics.stability.drift import Drift, ShareChange
from rulegen.metrics.stability.index import BandShares, Stability
from rulegen.render.wording import NO_OUTCOME, NO_RULE, describe_sample, outcome_of
from rulegen.support.formatting import amount, decimal, percent, points, table, visible
from rulegen.support.notes import Note

# The usual reading of the population stability index.
_SHIFTS = ((0.25, "large shift"), (0.1, "some shift"))
_NAMES = {
    "auc": "AUC",
    "ks": "KS",
    "psi": "PSI",
    "r2": "R²",
    "rows": "number of rows",
    "cases": "number of cases",
    "invalid": "number of invalid rows",
    "no_rule": "share of cases that fit no rule",
}


def describe_drift(figures: Metrics) -> str:
    """Say what the figure `drift` is a share of."""
    moved = (
        "changed whether they fit a rule" if figures.decision.collects else "moved to another rule"
    )
    return f"of cases have {moved}"


def describe_chance(drift: Drift) -> str:
    """Say how much of the drift is chance."""
    verdict = "so this is more than chance" if drift.is_significant else "and could explain it all"
    return f"chance alone gives about {percent(drift.by_chance)}, {verdict}"


def describe_stability(stability: Stability) -> str:
    """Name the size of an input's shift, unless chance could explain it."""
    size = next((words for least, words in _SHIFTS if stability.psi >= least), None)
    return "stable" if size is None else size if stability.is_significant else "may be chance"


def describe_baseline(figures: Metrics) -> str:
    """Say which rows of the baseline were used, if there is one."""
    if not (reference := figures.reference):
        return ""
    return describe_sample(reference.sample, reference.counts.rows, reference.counts.weight)


def outcome_changed(change: ShareChange) -> str:
    """Spell the outcome of the rule whose share changed."""
    return outcome_of(change.rule) if change.rule else NO_OUTCOME


def describe_gate(result: GateResult) -> str:
    """Say what a gate found, beside its bound."""
    (side, figure, bound), value = result.gate, result.value
    subject = (
        f"the {_NAMES.get(figure, figure.replace('_', ' '))} of `{result.input or result.decision}`"
    )
    if side == "fail_drift" and figure == "invalid":
        subject = f"the rise in the share of invalid rows for `{result.decision}`"
    if value is None:
        needs = ": it needs current evidence or a baseline" * (side == "fail_drift")
        return f"{subject} could not be measured, so its gate fails{needs}"
    if share := result.share:
        rule = f"the rule `{share.id or NO_RULE}` of `{result.decision}`"
        went = f"went from {percent(share.before)} to {percent(share.now)} of cases"
        return f"{rule} {went}: a relative change of {_beside(value, bound)}, over {bound:,.12g}"
    past = "under" if side == "fail_under" else "over"
    if result.is_excused:
        excuse = "but on so few rows chance could explain it"
        return f"{subject} is {_beside(value, bound)}, which is over {bound:,.12g}, {excuse}"
    return (
        f"{subject} is {_beside(value, bound)}, which is {'not ' * result.ok}{past} {bound:,.12g}"
    )


def _beside(value: float, bound: float) -> str:
    """Format a figure to three decimals, or to as many as show which side of its bound it is on."""
    rounded = (round(value, places) for places in range(3, 12))
    return f"{next((n for n in rounded if (n - bound) * (value - bound) > 0), value):,.12g}"


def gate_notes(results: Sequence[GateResult]) -> Iterator[Note]:
    """Tell of each gate that failed, or passed only for want of rows."""
    # Decisions that share an input find the same shift in it.
    found = {describe_gate(each): each for each in results if not each.ok or each.is_excused}
    for message, each in found.items():
        yield Note("gate", message, {"decision": each.decision, "ok": each.ok})


def gates_json(results: Sequence[GateResult]) -> list[dict[str, Any]]:
    return [
        {"figure": r.gate.figure, r.gate.side: r.gate.bound, "decision": r.decision}
        | {"input": r.input, "rule": r.share and r.share.id, "value": r.value, "ok": r.ok}
        for r in results
    ]


def monitoring_text(figures: Metrics) -> Iterator[str]:
    """Show the drift and the inputs. Beside labels, the tables come only if they have news."""
    has_other_tables = figures.is_labelled or figures.sample.is_broken_down
    drift, is_brief = figures.rule_drift, has_other_tables and not figures.reference
    if drift and not (is_brief and figures.gave_evidence and drift.size < 1e-9):
        lines = [f"drift  {percent(drift.size)} {describe_drift(figures)}", describe_chance(drift)]
        if figures.reference:
            lines.append(f"the baseline is {visible(describe_baseline(figures))}")
        if figures.rows < figures.counts.rows:
            lines.append(f"this counts all {amount(figures.counts.rows)} rows, labelled or not")
        yield "\n       ".join(lines)
    if drift and (drift.is_significant or not is_brief):
        yield from _changes(drift, figures)
    elif not has_other_tables and not figures.decision.collects:
        outcomes = [*map(outcome_of, figures.decision.rules), NO_OUTCOME]
        rows = (
            (f.rule or NO_RULE, outcome, amount(f.cases), percent(f.coverage))
            for f, outcome in zip(figures.by_rule, outcomes, strict=False)
        )
        yield table(("rule", "outcome", "cases", "share"), rows, "<<")
    if figures.by_input and (not is_brief or figures.decision.collects):
        yield _inputs(figures)


def monitoring_json(figures: Metrics) -> dict[str, Any]:
    drift, reference = figures.rule_drift, figures.reference

    def shares(change: ShareChange) -> dict[str, Any]:
        return {"before": change.before, "now": change.now, "moved": change.has_moved}

    def shift(input: str) -> dict[str, Any]:
        if not reference:
            return {}
        stability = reference.inputs[input]
        found = {"psi": stability.psi, "psi_by_chance": stability.by_chance}
        bands = [_band_json(each) for each in stability.bands]
        return found | {"psi_significant": stability.is_significant, "bands": bands}

    return {
        "drift": figures.drift,
        "drift_by_chance": drift and drift.by_chance,
        "drift_significant": drift and drift.is_significant,
        "drift_by_rule": [{"rule": c.id, **shares(c)} for c in (drift.by_rule if drift else ())],
        "drift_by_outcome": [
            {"outcome": c.rule and outcome_of(c.rule), **shares(c)}
            for c in (drift.by_outcome if drift else ())
        ],
        "no_rule": figures.no_rule,
        "baseline_rows": reference and reference.counts.rows,
        "by_input": [each._asdict() | shift(each.input) for each in figures.by_input],
    }


def _band_json(shares: BandShares) -> dict[str, Any]:
    kind, condition = shares.band
    name = print_expression(condition) if condition and kind in ("range", "value") else kind
    return {
        "band": "above" if name == "range" else name,
        "before": shares.before,
        "now": shares.now,
    }


def _changes(drift: Drift, figures: Metrics) -> Iterator[str]:
    header = ("share", "in baseline" if figures.reference else "by evidence", "change", "")

    def shares(each: ShareChange) -> tuple[str, ...]:
        cases, mark = amount(each.now * figures.counts.weight), "moved" * each.has_moved
        return cases, percent(each.now), percent(each.before), points(each.change), mark

    rows = ((each.id or NO_RULE, outcome_changed(each), *shares(each)) for each in drift.by_rule)
    yield table(("rule", "outcome", "cases", *header), rows, "<<")
    if 1 < len(drift.by_outcome) < len(drift.by_rule):
        totals = ((outcome_changed(each), *shares(each)) for each in drift.by_outcome)
        yield table(("outcome", "cases", *header), totals)


def _inputs(figures: Metrics) -> str:
    def shift(input: str) -> tuple[str, ...]:
        if not figures.reference:
            return ()
        each = figures.reference.inputs[input]
        return decimal(each.psi, 3), decimal(each.by_chance, 3), describe_stability(each)

    header = (
        "input",
        "missing",
        "unlisted",
        *(("PSI", "by chance", "") if figures.reference else ()),
    )
    rows = (
        (f.input, percent(f.missing), percent(f.unlisted), *shift(f.input))
        for f in figures.by_input
    )
    return table(header, rows, "<>>>><")
