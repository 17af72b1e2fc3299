"""Says which of a rule's cases a further condition should keep."""

from dataclasses import replace

import numpy as np

from rulegen.advice.goals.goal import NoSuggestion, SearchGoal
from rulegen.advice.goals.training import TrainingCases
from rulegen.model.expressions import FALSE


def condition_goal(training: TrainingCases, at: int) -> SearchGoal:
    """Ask for the cases that the rule at a position suits better than the other rules do."""
    cases, decision, values = training.cases, training.decision, training.values
    if decision.policy == "sum":
        raise NoSuggestion("A sum is corrected by a further rule, and not by a further condition.")
    if decision.rules[at].is_always:
        raise NoSuggestion("This rule is meant to be always true.")
    rows, outcome = training.among(cases.taken_by(at), "This rule"), cases.outcome_of(at)
    if decision.collects:
        return SearchGoal(rows, values * training.direction(outcome, rows, training.rows & ~rows))
    rules = list(decision.rules)
    rules[at] = replace(rules[at], condition=FALSE)
    now, without = training.decided(cases.book), training.decided(cases.with_rules(rules))
    if np.array_equal(now[rows], without[rows], equal_nan=True):
        raise NoSuggestion(
            "The other rules give this rule's cases the same outcome, "
            "so a further condition would change no decision."
        )
    if (classes := training.classes) is not None:
        is_right = (classes == now).astype(float)
        gains = training.costs(classes) * (is_right - (classes == without))
        return SearchGoal(rows, is_right, gains)
    if training.is_estimate:
        rows = training.among(rows & ~np.isnan(now), "This rule")
        without = np.where(np.isnan(without), training.mean(values, training.rows), without)
        gains = (values - without) ** 2 - (values - now) ** 2
        return SearchGoal(rows, gains, gains)
    others = training.rows & ~rows & (now != now[rows.argmax()])
    return SearchGoal(rows, values * training.direction(outcome, rows, others))
