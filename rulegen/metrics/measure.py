"""Measures rules on a table."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from rulegen.metrics.batches import count_file, count_rows, count_table
from rulegen.metrics.counting.counts import Counts
from rulegen.metrics.counting.labels import as_shown
from rulegen.metrics.decision import Metrics
from rulegen.metrics.figures.by_rule import evidence_of, tidy
from rulegen.metrics.figures.favourable import require_favourable
from rulegen.metrics.gates import GateResult
from rulegen.metrics.options import MeasureOptions, SampleOptions
from rulegen.metrics.rows import Counted, Rows
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.fingerprint import with_evidence
from rulegen.model.record import holdout_of, unlabelled_of
from rulegen.model.statements import Decision, Holdout
from rulegen.model.text import name_key
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing, names_of
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.invalid import note_alike
from rulegen.tables.options import Data, is_named

_HEAVIEST = 1e100  # the product of two totals must be a number too


@dataclass(frozen=True, repr=False)
class Measurement:
    """Holds the metrics of each decision, and each further output, that was measured.

    `unlabelled` names the decisions that were left out for want of labels.
    """

    book: RuleBook
    decisions: dict[str, Metrics]
    unlabelled: tuple[str, ...]
    gates: tuple[GateResult, ...] = ()

    @property
    def metrics(self) -> Metrics:
        """Give those of the last decision, or with labels the last that has them.

        The properties below are about it.
        """
        latest = reversed(self.decisions.values())
        return max(
            latest, key=lambda m: (m.is_labelled or m.sample.is_broken_down, not m.is_further)
        )

    @property
    def sample(self) -> Sample:
        return self.metrics.sample

    @property
    def accuracy(self) -> float | None:
        return self.metrics.fit.accuracy

    @property
    def baseline(self) -> float | None:
        return self.metrics.fit.baseline

    @property
    def balanced_accuracy(self) -> float | None:
        return self.metrics.fit.balanced_accuracy

    @property
    def auc(self) -> float | None:
        return self.metrics.auc

    @property
    def r2(self) -> float | None:
        return self.metrics.r2

    @property
    def mean_absolute_error(self) -> float | None:
        return self.metrics.mean_absolute_error

    @property
    def failures(self) -> dict[str, float | None]:
        """Give each decision that fails a gate, with the figure that the first such gate found."""
        return {each.decision: each.value for each in reversed(self.gates) if not each.ok}

    @property
    def ok(self) -> bool:
        return not self.failures

    def recounted(self, set_aside: Holdout | None = None) -> RuleBook:
        """Give the book with the evidence of these rows, which lack any that were `set_aside`."""
        book, counted = self.book, [m for m in self.decisions.values() if m.can_give_evidence]
        if not counted and self.metrics.is_further:
            first = self.metrics.statement.name
            message = f"the evidence is about the first output, `{first}`, which was not measured"
            raise RulegenError(message, place=self.sample.source)
        if not counted:
            require_labels(self, "count evidence")
        for each in counted:
            decision, sample = each.decision, each.sample
            holdout = holdout_of(decision) if decision.measured else set_aside
            if each.absent_weight:
                raise RulegenError(
                    f"the evidence for `{decision.name}` is weighted by `{each.absent_weight}`, "
                    "and there is no such column",
                    help=f"name the weights with {mention('weight')}; to count rows instead, "
                    "take `weight` out of the `measured` line",
                    place=sample.source,
                )
            book = with_evidence(
                book,
                decision,
                evidence_of(each.counts, decision),
                sample.source,
                cases=_cases_to_record(each),
                weight=sample.weight,
                where=sample.where,
                unlabelled=sample.unlabelled or unlabelled_of(decision),
                holdout=holdout
                and holdout._replace(is_seen=holdout.is_seen or holdout != set_aside),
            )
        return book


def measure(book: RuleBook, options: MeasureOptions) -> Measurement:
    """Measure the rules; with `update`, as they are once their evidence is counted again."""
    book.require_decision()
    result = measure_on(book, options.data, options, options.decision)
    return _updated(result) if options.update else result


def measure_on(
    book: RuleBook, data: Data | Rows, options: SampleOptions, decision: str | None
) -> Measurement:
    """Count each decision's cases: inside the database if it can, and otherwise in memory."""
    label, chosen, counted = options.label, chosen_decisions(book, decision, options.label), None
    require_favourable(options.favourable, chosen)
    if options.db is not None and not isinstance(data, Rows):
        from rulegen.metrics.database import count_in_engine

        counted = count_in_engine(book, chosen, str(data), options)
    elif is_named(data) and options.holdout is None:
        counted = count_file(book, chosen, data, options)
    if counted is None:
        rows = data if isinstance(data, Rows) else Rows.read(book, data, options)
        counted = count_table(book, chosen, rows)
    found = metrics_of(book, counted)
    for each in found:
        _require_cases(each.counts, each.sample)
    has_labels = any(each.is_labelled for each in found)
    shown = [m for m in found if m.is_labelled or _shows_without_labels(m, has_labels)] or found
    measured = {each.decision.name: each for each in shown}
    wanted = chosen_decisions(book, decision, label) if has_labels else book.decisions
    left_out = (each.name for each in wanted if each.name not in measured and decision is None)
    return Measurement(book, measured, tuple(left_out))


def _shows_without_labels(figures: Metrics, others_have_labels: bool) -> bool:
    """Tell whether an output that has no labels still has figures that are worth showing."""
    if figures.is_further:
        return figures.decision.policy == "sum"
    return figures.decision.collects or figures.sample.is_broken_down or not others_have_labels


def measure_rows(book: RuleBook, decision: Decision, rows: Rows, label: str | None) -> Metrics:
    """Measure one decision on a table that has been read."""
    options = copy(rows.options)
    options.label = label
    return metrics_of(book, count_rows(book, [decision], replace(rows, options=options)))[0]


def metrics_of(book: RuleBook, counted: Sequence[Counted]) -> list[Metrics]:
    """Note the invalid rows, and spell the labels and the groups as they are to be shown."""
    invalid = {each.decision.name: each.invalid for each in counted}
    note_alike(invalid, ", and left out in measuring {}")
    found = []
    for decision, sample, counts, left_out in counted:
        counts = as_shown(replace(counts, invalid=left_out.rows), book, decision, sample)
        found.append(Metrics(book, decision, counts, sample))
    return found


def chosen_decisions(book: RuleBook, name: str | None, label: str | None) -> list[Decision]:
    """List the outputs to measure. A first output is its whole decision, which has the evidence."""
    decisions = [each for d in book.decisions for each in (d, *d.outputs[1:])]
    names = [decision.name for decision in decisions]
    if name is None:
        if label is not None and len(book.decisions) > 1:
            message = f"{mention('label', label)} could be for any of {names_of(names)}"
            raise RulegenError(message, f"name one with {mention('decision')}", book.source)
        return decisions if label is None else decisions[:1]
    found = next((each for each in decisions if name_key(each.name) == name_key(name)), None)
    if found is None:
        close = nearest(name, names)
        help = f"did you mean `{close}`?" if close else f"the file decides {listing(names)}"
        raise RulegenError(f"no decision `{name}`", help, book.source)
    return [found]


def _cases_to_record(figures: Metrics) -> float | None:
    """Give how many cases the evidence is about, if adding up the rules' own would not show it."""
    if figures.decision.collects:
        return tidy(figures.cases)
    without_rule = figures.counts.labels_by_rule(len(figures.decision.rules))[-1]
    return tidy(figures.labelled_cases) if any(without_rule.values()) else None


def _updated(result: Measurement) -> Measurement:
    """Give the metrics that the rules have once their evidence is that of the same rows."""
    book, decisions = result.recounted(), {}
    for name, old in result.decisions.items():
        (decision,) = chosen_decisions(book, name, None)
        is_counted = book.decision_of(decision) != old.statement or old.can_give_evidence
        sample = old.sample._replace(is_held_out=old.sample.is_held_out and not is_counted)
        if not old.can_give_evidence and not old.is_further:
            note("no labels", f"the evidence for `{name}` was not counted, for want of labels")
        decisions[decision.name] = Metrics(book, decision, old.counts, sample)
        if holdout_of(decision) != holdout_of(old.decision):
            message = f"the rows set aside for `{decision.name}` now count as seen by its evidence"
            note("rows not unseen", message)
    return replace(result, book=book, decisions=decisions)


def _require_cases(counts: Counts, sample: Sample) -> None:
    source, label, weight = sample.source, sample.label, sample.weight
    if label is not None and not counts.has_label_column:
        raise RulegenError(f"no column `{label}`", place=source)
    if not counts.rows:
        raise RulegenError(
            f"there are no {'valid ' * bool(counts.invalid)}rows to measure", place=source
        )
    if not (counts.labelled() if counts.labelled().rows else counts).weight:
        raise RulegenError(f"every weight in column `{weight}` is 0", place=source)
    if counts.weight > _HEAVIEST:
        raise RulegenError(f"the weights in column `{weight}` are too large", place=source)


def require_labels(result: Measurement, purpose: str) -> None:
    """Refuse to do what needs an accuracy, if the measurement has none."""
    if result.metrics.counts.positive:
        message = f"`{result.metrics.decision.name}` ranks two classes, so it has no accuracy"
        help = "decide the class from the total, and measure that decision"
        raise RulegenError(message, help, result.sample.source)
    if not result.metrics.is_labelled:
        raise RulegenError(
            f"cannot {purpose} without labels for `{result.metrics.decision.name}`",
            help=f"name the column that has them with {mention('label')}",
            place=result.sample.source,
        )
