"""Rescales ramps, such as `45 * (min(area, 2800) - 1000)`, whose input has a new scale."""

from collections.abc import Container, Iterator

import numpy as np

from rulegen.model.book import RuleBook
from rulegen.model.columns import Numbers, Texts
from rulegen.model.statements import Input, Let
from rulegen.model.types import NUMBER
from rulegen.plan.lower import lower
from rulegen.refitting.cases import LabelledCases
from rulegen.refitting.numbers import Place, RuleText, WrittenNumber, WrittenRamp
from rulegen.refitting.regression import targets_of
from rulegen.refitting.thresholds.moves import COMMON_FACTORS
from rulegen.targets.numpy.evaluate import evaluate

_CLEAR = 5.0  # A factor that the thresholds do not suggest must gain so many standard errors.
_FOR_SIMPLICITY = 0.05  # This share of the gain may be given up for a likelier factor.


def rescale_ramps(
    old: RuleText, rules: RuleText, name: str, cases: LabelledCases, frozen: Container[Place]
) -> RuleText:
    """Scale each ramp as its input's thresholds have been since `old`, or as the cases call for.

    Its rate is divided by the same factor, so that it adds what it did before.
    """
    decision = rules.book.decision_named(name)
    ramps = [r for r in rules.ramps if r.rate.place.name == name and r.rate.place not in frozen]
    if not ramps or not decision.collects or isinstance(cases.labels, Texts):
        return rules
    plan = lower(rules.book, [name, *(ramp.input.name for ramp in ramps)])
    found = evaluate(plan, cases.inputs, len(cases))
    shares = list(found.shares(name))
    rows, roots = np.nan_to_num(np.array([share for _, share in shares])), np.sqrt(cases.weights)
    targets = targets_of(decision, cases, rows.sum(axis=0))
    values: dict[WrittenNumber, float] = {}
    for ramp in ramps:
        at = ramp.rate.place.rule or 0
        suggested = _factor_of_thresholds(old, rules, ramp)
        factors = [suggested, 1, *sorted(COMMON_FACTORS, key=lambda f: np.log10(f) % 1 > 0)]
        inputs = np.asarray(found.columns[str(ramp.input)])
        candidates = np.nan_to_num(np.array(list(_scaled(ramp, inputs, factors))) * shares[at][0])
        others = np.vstack([np.delete(rows, at, axis=0), np.ones(len(cases))]) * roots
        errors = _errors(candidates * roots, others, targets * roots) / cases.weights
        gains = (errors[0] - errors) @ cases.weights
        best = int(np.argmax(gains >= (1 - _FOR_SIMPLICITY) * gains.max()))
        best *= cases.standard_score(errors[0] - errors[best]) > _CLEAR
        rows[at], factor = candidates[best], factors[best]
        if factor != 1:
            values |= {each: _short(each.value * factor) for each in ramp.constants}
            values[ramp.rate] = _short(ramp.rate.value / factor)
    return rules.with_values(values)


def _factor_of_thresholds(old: RuleText, new: RuleText, ramp: WrittenRamp) -> float:
    """Give the factor by which all the thresholds on a ramp's input have moved, or else 1."""
    pairs = zip(old.thresholds, new.thresholds, strict=True)
    ratios = [b.value / a.value for a, b in pairs if a.subject == ramp.input and a.value]
    is_common = ratios and min(ratios) > 0 and max(ratios) < 1.02 * min(ratios)
    return float(f"{np.median(ratios):.2g}") if is_common else 1.0


def _scaled(ramp: WrittenRamp, inputs: Numbers, factors: list[float]) -> Iterator[Numbers]:
    """Yield the ramp's values when its input is divided by each factor in turn."""
    plan = lower(RuleBook((Input(ramp.input.name, NUMBER), Let("", ramp.expression))), [""])
    for factor in factors:
        yield np.asarray(
            evaluate(plan, {ramp.input.name: inputs / factor}, len(inputs)).columns[""]
        )


def _errors(candidates: Numbers, others: Numbers, targets: Numbers) -> Numbers:
    """Give each case's squared error in a least-squares fit of the `others` and each candidate."""
    others = others / np.linalg.norm(others, axis=1, keepdims=True).clip(min=1e-300)
    both = np.vstack([targets, candidates])
    left = both - np.linalg.lstsq(others.T, both.T, rcond=1e-9)[0].T @ others
    sizes = (left[1:] ** 2).sum(axis=1)
    rates = (
        left[1:] @ left[0] / np.where(sizes > 1e-12 * (candidates**2).sum(axis=1), sizes, np.inf)
    )
    return np.asarray((left[0] - rates[:, None] * left[1:]) ** 2)


def _short(number: float) -> float:
    return float(f"{number:.4g}")
