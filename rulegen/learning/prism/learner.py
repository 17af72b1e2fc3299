"""PRISM (Cendrowska 1987) builds exact rules for each class until all its rows are covered."""

from collections.abc import Iterator, Sequence
from math import log2

import numpy as np

from rulegen.learning.data.conditions import Coverage, merged
from rulegen.learning.data.entropy import TIE, majority, totals
from rulegen.learning.data.examples import ClassRule, Examples, Learned, LearnerSettings
from rulegen.learning.prism.candidates import PrismStep, RemainingRows, ValueIndex
from rulegen.learning.writing.explain import Explainer
from rulegen.model.columns import Indices, Numbers
from rulegen.support.formatting import padded
from rulegen.support.progress import advance

_MOST_CANDIDATES = 30  # The explanation lists at most this many conditions for each step.


def learn_prism(examples: Examples, settings: LearnerSettings) -> Learned:
    explainer = Explainer(examples)
    rules, lines, covered = [], list[str](), 0.0
    for label, steps in _cover(examples, settings.max_conditions):
        rules.append(ClassRule(merged(step.condition for step in steps), label))
        lines += _explain_rule(explainer, label, steps) if settings.explain else ()
        covered += steps[-1].candidates.hits[steps[-1].chosen]
        advance(covered / examples.class_totals.sum())
    default = int(majority(examples.class_totals))
    ordered = _ordered(rules, examples, default, settings.max_rules)
    return Learned(ordered, default, tuple(lines[:-1]))


def _cover(examples: Examples, max_conditions: int | None) -> Iterator[tuple[int, list[PrismStep]]]:
    """Yield each rule, as its class and the steps that built it."""
    cells = ValueIndex(examples)
    for label in np.argsort(examples.class_totals.astype(np.float32), kind="stable").tolist():
        remaining = RemainingRows(cells, label)  # each class starts from the full table
        while len((subset := remaining.where()).positives):
            steps: list[PrismStep] = []
            while len(subset.negatives) and len(steps) != max_conditions:
                step = subset.best_condition()
                if step is None:  # the rows contradict each other
                    break
                steps.append(step)
                subset = remaining.where(*(step.condition for step in steps))
            if steps:
                yield label, steps
            remaining.remove(subset.positives)


def _ordered(
    rules: list[ClassRule], examples: Examples, default: int, most: int | None
) -> tuple[ClassRule, ...]:
    """Sort the rules by precision and then coverage, since different classes' rules can overlap."""
    coverage = Coverage(examples)

    def counts_of(rows: Indices) -> Numbers:
        return totals(examples.labels[rows], examples.cost_weights[rows], len(examples.classes))

    def sort_key(rule: ClassRule) -> tuple[float, float]:
        counts = counts_of(coverage.rows(rule.conditions))
        return -round(counts[rule.label] / counts.sum(), 9), -float(f"{counts.sum():.9g}")

    undecided = np.ones(len(examples.labels), dtype=bool)
    kept, gains = [], []
    for rule in sorted(rules, key=sort_key):
        rows = coverage.rows(rule.conditions)
        counts = counts_of(rows[undecided[rows]])
        undecided[rows] = False
        if counts.any():
            # Only a rule that could not be made exact can be outvoted by its own rows.
            outvoted = counts[rule.label] < counts.max() * (1 - TIE)
            kept.append(rule._replace(label=int(majority(counts))) if outvoted else rule)
            gains.append(float(f"{counts.max() - counts[default]:.9g}"))
    if most is None or len(kept) <= most:
        return tuple(kept)
    best = np.argsort(np.negative(gains), kind="stable")[:most]
    return tuple(kept[index] for index in sorted(best) if gains[index] > 0)


def _explain_rule(explainer: Explainer, label: int, steps: Sequence[PrismStep]) -> Iterator[str]:
    """Show each candidate's probability at each step, and the bits that the chosen one adds."""
    outcome, total = explainer.class_name(label), 0.0
    yield f"A rule for {outcome}, which starts at {_fraction(steps[0].hits, steps[0].misses)}:"
    for number, step in enumerate(steps, 1):
        found = step.candidates
        listed = found.shortlist(_MOST_CANDIDATES)
        tests = padded([explainer.conditions(found.condition(position)) for position in listed])
        yield f"  step {number}"
        for test, position in zip(tests, listed, strict=True):
            yield f"    {test}  {_fraction(found.hits[position], found.misses[position])}"
        hits, misses = found.hits[step.chosen], found.misses[step.chosen]
        bits = log2(hits / (hits + misses)) - log2(step.hits / (step.hits + step.misses))
        total += bits
        yield f"    choose {explainer.conditions(step.condition)}, which adds {bits:z.3f} bits"
    conditions = explainer.conditions(*(step.condition for step in steps))
    yield f"  if {conditions} then {outcome}: {total:z.3f} bits in all"
    yield ""


def _fraction(hits: float, misses: float) -> str:
    return f"{round(hits, 3):.12g}/{round(hits + misses, 3):.12g} = {hits / (hits + misses):.3f}"
