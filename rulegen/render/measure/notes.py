"""Says what a measurement leaves out, and what in it may mislead."""

from collections.abc import Iterator

from rulegen.metrics.decision import Metrics
from rulegen.metrics.measure import Measurement
from rulegen.render.measure.groups import group_notes
from rulegen.render.measure.monitoring import gate_notes
from rulegen.render.wording import leak_notes
from rulegen.support.formatting import amount, counted, listing, names_of, percent
from rulegen.support.notes import Note
from rulegen.support.options import mention, mention_call


def measurement_notes(result: Measurement) -> Iterator[Note]:
    """Say what the figures leave out."""
    if result.unlabelled:
        yield Note("no labels", f"not measured, for want of labels: {names_of(result.unlabelled)}")
    for name, figures in result.decisions.items():
        column, counts = result.sample.label or name, figures.counts
        needs_labels = not figures.decision.collects and not figures.sample.is_broken_down
        if needs_labels and not figures.is_labelled:
            lack = "column `{}` is blank" if counts.has_label_column else "there is no column `{}`"
            drift = f"so this shows drift; {mention('label')} names another"
            drift += f", and {mention('event')} says what happened"
            yield Note("no labels", f"{lack.format(column)}, {drift}")
        if figures.blank_labels:
            rows = counted(figures.blank_labels, "row")
            scope = ", but only of the accuracy" * figures.covers_every_row
            yield Note("rows left out", f"left out {rows} with a blank `{column}`{scope}")
        if unlisted := {k: n for k, n in counts.unlisted.items() if n}:
            where = listing(
                f"`{input}` ({amount(cases)}, or {percent(cases / counts.weight)})"
                for input, cases in unlisted.items()
            )
            yield Note(
                "unlisted values", f"some cases have a value that the file does not list: {where}"
            )
        if figures.is_stale:
            lost = "drift" if figures.decision.collects else "confidence, score, AUC or drift"
            yield Note(
                "stale evidence",
                f"`{name}` has changed since its evidence was counted, so there is no {lost} "
                f"from it; {mention_call('measure', 'update')} counts it again",
            )
        elif figures.lacks_evidence and (
            figures.is_labelled or (needs_labels and not figures.reference)
        ):
            lost = "AUC or gains" if figures.is_labelled else "shares to compare with"
            remedy = f"{mention_call('measure', 'update')} counts it from labels"
            yield Note("no evidence", f"`{name}` has no evidence, so no {lost}; {remedy}")
        if figures.absent_weight and not figures.is_further and not figures.reference:
            yield Note(
                "no weights",
                f"the evidence for `{name}` is weighted by `{figures.absent_weight}`, which these "
                f"rows lack, so each counts once and there is no drift; {mention('weight')} names "
                "another column",
            )
        yield from leak_notes(figures)
        yield from group_notes(figures)
    yield from blank_notes(result.metrics)
    yield from gate_notes(result.gates)


def blank_notes(figures: Metrics) -> Iterator[Note]:
    """Say how many cases have no event, amount or profit, and what they count as."""
    sample, whole = figures.sample, figures.breakdown.whole.sums
    if sample.event and (unknown := whole.cases - whole.known) > 1e-9 * whole.cases:
        message = f"`{sample.event}` is unknown for {_cases(unknown)}, which no event rate counts"
        yield Note("blank events", message, {"cases": unknown})
    for keyword, cases in figures.counts.blanks.items():
        if cases:
            message = f"`{getattr(sample, keyword)}` is blank for {_cases(cases)}"
            yield Note(f"blank {keyword}s", f"{message}, and counts as 0 there", {"cases": cases})


def _cases(weight: float) -> str:
    return f"{amount(weight)} {'case' if weight == 1 else 'cases'}"
