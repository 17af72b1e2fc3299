"""Says which of the cases that `else` takes a next rule should take, and what it should give."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from rulegen.advice.goals.amounts import segment_goals, term_goals
from rulegen.advice.goals.goal import NoSuggestion, Outcomes, SearchGoal
from rulegen.advice.goals.training import TrainingCases
from rulegen.model.columns import Indices, Mask
from rulegen.model.expressions import Constant, number
from rulegen.tables.run import run

_MOST_CLASSES = 6  # A next rule is sought for only so many classes, the commonest.


def next_rule_goals(training: TrainingCases) -> list[SearchGoal]:
    """Ask for the cases that another outcome would suit, with a goal for each way to differ."""
    decision = training.decision
    if decision.policy == "sum":
        return term_goals(training)
    if decision.policy == "all":
        raise NoSuggestion("A further rule of an `all` needs an outcome that only you can name.")
    if decision.policy != "first":
        raise NoSuggestion(
            f"A further rule of a `{decision.policy}` would also compete for the other rules' "
            "cases, so none is suggested."
        )
    last = decision.rule_ids.index("else") if "else" in decision.rule_ids[-1:] else None
    rows = training.among(training.cases.taken_by(last), "`else`")
    default = _new_else(training, rows) if last is None else decision.rules[-1].outcomes
    if training.is_estimate:
        goals = segment_goals(training, rows, default)
    elif training.classes is not None:
        goals = _class_goals(training, rows, training.classes, default)
    else:
        goals = _event_goals(training, rows, default)
    if not goals:
        raise NoSuggestion("There is no other outcome for a further rule to give.")
    return [goal._replace(default=default if last is None else None) for goal in goals]


def _class_goals(
    training: TrainingCases, rows: Mask, classes: Indices, default: Outcomes
) -> list[SearchGoal]:
    """Ask, for each other class, where it is likelier than the class of `else`."""
    listed, costs = training.cases.output.type.outcomes, training.costs(classes)
    present = training.value_of(default)
    now = listed.index(present) if present in listed else training.decided(training.cases.book)
    sizes = np.bincount(classes[rows], (costs * training.weights)[rows], len(listed))
    known = {training.value_of(each): each for each in reversed(_known_outcomes(training))}
    codes = (code for code in np.argsort(-sizes, kind="stable") if sizes[code])
    others = [code for code in codes if listed[code] != present and listed[code] in known]
    goals = []
    for code in others[:_MOST_CLASSES]:
        has_class = (classes == code).astype(float)
        outcomes = partial(_nearest, training, {known[listed[code]]: 0.0})
        goals.append(SearchGoal(rows, has_class, costs * (has_class - (classes == now)), outcomes))
    return goals


def _event_goals(training: TrainingCases, rows: Mask, default: Outcomes) -> list[SearchGoal]:
    """Ask for more events, or for fewer, if some other outcome is for such cases."""
    cases, rules, name = training.cases, training.decision.rules, training.decision.name
    fired = run(cases.book, cases.table, [name]).fired(name)
    rates: dict[int, dict[Outcomes, float]] = {}
    for outcomes in _known_outcomes(training):
        if outcomes[training.output] != default[training.output]:
            gives_them = np.array([*(rule.outcomes == outcomes for rule in rules), False])
            own = training.rows & gives_them[fired]
            sign = training.direction(training.value_of(outcomes), own, rows)
            rate = training.mean(training.values, own) if own.any() else np.inf
            rates.setdefault(sign, {})[outcomes] = rate
    return [
        SearchGoal(rows, training.values * sign, outcomes=partial(_nearest, training, own_rates))
        for sign, own_rates in rates.items()
    ]


def _nearest(training: TrainingCases, rates: Mapping[Outcomes, float], taken: Mask) -> Outcomes:
    """Choose the outcomes whose cases have the rate that is nearest to that of some rows."""
    rate = training.mean(training.values, taken)
    return min(rates, key=lambda outcomes: abs(rates[outcomes] - rate))


def _new_else(training: TrainingCases, rows: Mask) -> Outcomes:
    """Choose what an `else` should give: by the labels, or else an outcome that no rule gives."""
    decision, value_of = training.decision, training.value_of
    if training.is_estimate:
        outcomes = [Constant(None, output.type) for output in decision.outputs]
        outcomes[training.output] = number(training.rounded_mean(training.values, rows))
        return tuple(outcomes)
    if not (known := _known_outcomes(training)):
        raise NoSuggestion("Write an `else` first, for the cases that no rule takes.")
    if (classes := training.classes) is not None:
        sizes = np.bincount(classes[rows], (training.costs(classes) * training.weights)[rows])
        commonest = training.cases.output.type.outcomes[sizes.argmax()]
        return max(known, key=lambda each: value_of(each) == commonest)
    given = [rule.outcomes for rule in decision.rules]
    nowhere = np.zeros_like(rows)
    return min(
        known, key=lambda each: (each in given, training.direction(value_of(each), nowhere, rows))
    )


def _known_outcomes(training: TrainingCases) -> list[Outcomes]:
    """List what the rules give and, if there is one output, the other values that it lists."""
    decision = training.decision
    values = () if decision.more_outputs else decision.type.outcomes
    listed = ((Constant(value, decision.type),) for value in values)
    return list(dict.fromkeys([*(rule.outcomes for rule in decision.rules), *listed]))
