"""Holds a measurement's figures to the bounds that the user has set."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import inf, isfinite
from operator import attrgetter
from typing import TYPE_CHECKING, Literal, NamedTuple

from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import names_of
from rulegen.support.options import as_share, mention

if TYPE_CHECKING:
    from rulegen.metrics.decision import Metrics
    from rulegen.metrics.stability.drift import ShareChange

# A bare number, `"NAME=VALUE"`, several of those, or each bound by its figure's name.
Bounds = float | str | Sequence[float | str] | Mapping[str, float | str]
Side = Literal["fail_under", "fail_over", "fail_drift"]

_PLACES = 12  # a figure that equals its bound on paper passes


class Headline(NamedTuple):
    """Describes a figure that a gate can name. A decision that it `applies` to must have it."""

    value: Callable[[Metrics], float | None]
    applies: Callable[[Metrics], object]
    only: Side | None = None  # for a figure that is worse on one side
    least: float = 0
    most: float = 1


def _has_classes(figures: Metrics) -> bool:
    return bool(figures.fit.by_class)


def _has_two_classes(figures: Metrics) -> bool:
    return len(figures.fit.by_class) == 2


def _is_ranked(figures: Metrics) -> bool:
    return bool(figures.ranking) or (_has_two_classes(figures) and not figures.is_further)


def _has_events(figures: Metrics) -> bool:
    return figures.breakdown.event is not None


def _is_estimate(figures: Metrics) -> bool:
    return figures.is_labelled and figures.decision.type.kind == "number"


def _is_sum(figures: Metrics) -> bool:
    return figures.decision.policy == "sum"


def _money(name: str) -> Headline:
    value = attrgetter(f"breakdown.overall.{name}")
    return Headline(value, lambda figures: value(figures) is not None, least=-inf, most=inf)


HEADLINES = {
    "accuracy": Headline(attrgetter("fit.accuracy"), attrgetter("is_labelled"), "fail_under"),
    "balanced_accuracy": Headline(attrgetter("fit.balanced_accuracy"), _has_classes, "fail_under"),
    "baseline": Headline(attrgetter("fit.baseline"), _has_classes),
    "precision": Headline(attrgetter("precision"), attrgetter("flags"), "fail_under"),
    "recall": Headline(attrgetter("recall"), attrgetter("flags"), "fail_under"),
    "auc": Headline(attrgetter("auc"), _is_ranked, "fail_under"),
    "gini": Headline(attrgetter("gini"), _is_ranked, "fail_under", least=-1),
    "ks": Headline(attrgetter("ks"), _is_ranked, "fail_under"),
    "event_rate": Headline(attrgetter("event_rate"), _has_events),
    "events": Headline(attrgetter("breakdown.overall.events"), _has_events, most=inf),
    "amount": _money("amount"),
    "event_amount": _money("event_amount"),
    "profit": _money("profit"),
    "best_profit": Headline(
        attrgetter("best_profit"), attrgetter("breakdown.best_cut"), "fail_under", most=inf
    ),
    "impact_ratio": Headline(
        attrgetter("impact_ratio"), lambda m: m.groups and m.groups.favourable, "fail_under"
    ),
    "r2": Headline(attrgetter("r2"), _is_estimate, "fail_under", least=-inf),
    "mean_absolute_error": Headline(
        attrgetter("mean_absolute_error"), _is_estimate, "fail_over", most=inf
    ),
    "root_mean_squared_error": Headline(
        lambda m: m.regression and m.regression.root_mean_squared_error,
        _is_estimate,
        "fail_over",
        most=inf,
    ),
    "total": Headline(attrgetter("total"), _is_sum, least=-inf, most=inf),
    "mean": Headline(attrgetter("mean"), _is_sum, least=-inf, most=inf),
    "rows": Headline(attrgetter("rows"), bool, most=inf),
    "cases": Headline(attrgetter("cases"), bool, most=inf),
    "invalid": Headline(attrgetter("counts.invalid"), bool, "fail_over", most=inf),
    "no_rule": Headline(attrgetter("no_rule"), lambda m: not m.decision.collects, "fail_over"),
}


class Gate(NamedTuple):
    """Names a figure, and the bound that it may not pass on one side."""

    side: Side
    figure: str
    bound: float


class GateResult(NamedTuple):
    """Holds the `value` that a gate found, or None if it could not be measured.

    It is about a decision, one of its inputs, or the `share` of one of its rules.
    """

    gate: Gate
    decision: str
    value: float | None
    ok: bool
    input: str | None = None
    share: ShareChange | None = None

    @property
    def is_excused(self) -> bool:
        """Tell whether it passed only because there are too few rows to rule out chance."""
        is_over = round((self.value or 0) - self.gate.bound, _PLACES) > 0
        return self.ok and is_over and self.gate.side == "fail_drift"


def gates_of(under: Bounds | None, over: Bounds | None, drift: float | str | None) -> list[Gate]:
    """Read the options that set gates, and refuse a bound that makes no sense."""
    gates = [*_read("fail_under", under), *_read("fail_over", over)]
    if drift is not None:
        if (bound := as_share(drift)) is None or not 0 <= bound < inf:
            message = f"{mention('fail_drift')} is a number from 0 up, not `{drift}`"
            raise RulegenError(message, f"a usual bound is {mention('fail_drift', 0.1)}")
        gates.append(Gate("fail_drift", "drift", bound))
    return gates


def check_gate(
    gate: Gate, decisions: Sequence[Metrics], main: Metrics, may_shift: Sequence[str]
) -> list[GateResult]:
    """Check each decision that the gate applies to. With none, it fails on the `main` one."""
    if gate.side == "fail_drift":
        found = [_check_drift(gate, each, may_shift) for each in decisions if _can_drift(each)]
    else:
        headline = HEADLINES[gate.figure]
        found = [_check(gate, each) for each in decisions if headline.applies(each)]
    return found or [GateResult(gate, main.decision.name, None, False)]


def _check(gate: Gate, figures: Metrics) -> GateResult:
    value, sign = HEADLINES[gate.figure].value(figures), 1 if gate.side == "fail_under" else -1
    is_ok = value is not None and round(sign * (value - gate.bound), _PLACES) >= 0
    return GateResult(gate, figures.decision.name, value, is_ok)


def _can_drift(figures: Metrics) -> bool:
    """Tell whether a decision has a baseline or evidence, even evidence that cannot be used."""
    return bool(figures.reference) or any(rule.evidence for rule in figures.decision.rules)


def _check_drift(gate: Gate, figures: Metrics, may_shift: Sequence[str]) -> GateResult:
    """Find the largest shift that fails the gate, or else the largest of all."""
    from rulegen.metrics.stability.drift import invalid_shift  # the options load without NumPy

    name, reference = figures.decision.name, figures.reference
    if (drift := figures.rule_drift) is None:
        return GateResult(gate, name, None, False)

    def result(figure: str, size: float, is_real: bool, input: str | None = None) -> GateResult:
        is_ok = not is_real or round(size - gate.bound, _PLACES) <= 0
        return GateResult(gate._replace(figure=figure), name, size, is_ok, input)

    found = [result("drift", drift.size, False), result("drift", drift.significant_size, True)]
    invalid = invalid_shift(reference.counts if reference else None, figures.counts)
    found.append(result("invalid", invalid.now[0] - invalid.before[0], invalid.is_significant()))
    found += (
        result("psi", stability.psi, stability.is_significant, input)
        for input, stability in (reference.inputs if reference else {}).items()
        if input not in may_shift
    )
    reads_shifting = any(each.input in may_shift for each in figures.by_input)
    if all(each.ok for each in found) and not reads_shifting:
        # The rule that matters may cover too few cases to reach the bound, even by stopping.
        rules = (
            result("rule_share", c.relative_change, True)._replace(share=c) for c in drift.twofold
        )
        found += (each for each in rules if not each.ok)
    return max(found, key=lambda each: (not each.ok, each.value))


def _read(side: Side, bounds: Bounds | None) -> Iterator[Gate]:
    if isinstance(bounds, Mapping):
        bounds = [f"{name}={value}" for name, value in bounds.items()]
    if isinstance(bounds, str) or not isinstance(bounds, Sequence):
        bounds = [] if bounds is None else [bounds]
    for text in map(str, bounds):
        name, has_name, value = text.rpartition("=")
        if not has_name and (side == "fail_over" or value.strip()[:1].isalpha()):
            example = "recall=0.15" if side == "fail_under" else "mean_absolute_error=250"
            message = f"{mention(side)} takes a figure's name and a number, not `{text}`"
            raise RulegenError(message, f"write {mention(side, example)}")
        yield _gate(side, name.strip() if has_name else "accuracy", value.strip())


def _gate(side: Side, name: str, value: str) -> Gate:
    key = "_".join(name.lower().replace("-", " ").split())
    if (headline := HEADLINES.get(key)) is None:
        close = nearest(key, list(HEADLINES))
        help = f"the figures are {names_of(HEADLINES, len(HEADLINES))}"
        help += f", and {mention('fail_drift')} is for `drift` and `psi`"
        help = f"did you mean `{close}`? {help}" if close else help
        raise RulegenError(f"{mention(side)} knows no figure `{name}`", help)
    if headline.only not in (None, side):
        better = "lower" if side == "fail_under" else "higher"
        message = f"a {better} `{key}` is better, so {mention(side)} would fail the best rules"
        raise RulegenError(message, f"write {mention(str(headline.only), f'{key}={value}')}")
    bound = as_share(value)
    if bound is None or not isfinite(bound) or not headline.least <= bound <= headline.most:
        is_share = (headline.least, headline.most) == (0, 1)
        span = f" from {headline.least:g}" * isfinite(headline.least)
        span += f" up to {headline.most:g}" * isfinite(headline.most)
        message = f"in {mention(side)}, `{key}` is a number{span}, not `{value}`"
        raise RulegenError(message, "write 80% as 0.8 or as 80%" if is_share else None)
    return Gate(side, key, bound)
