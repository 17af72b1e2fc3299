"""Tells the user which lists the learner chose from, and why it kept no rule or ranked."""

from collections.abc import Iterable, Sequence

from rulegen.learning.data.examples import Examples
from rulegen.learning.notes import no_better_than, no_rule_kept
from rulegen.learning.rule_list.rules import RuleList
from rulegen.support.formatting import percent, table
from rulegen.support.notes import Note
from rulegen.support.options import mention


def trade_off(path: Sequence[RuleList], chosen: RuleList, is_weighted: bool) -> tuple[str, ...]:
    """Show the accuracy of a list of each size, on the real rows."""
    title = "weighted training accuracy" if is_weighted else "training accuracy"
    by_size = {(rules.condition_count, len(rules.rules)): rules for rules in (*path, chosen)}
    accuracies = ((rules, percent(rules.accuracy)) for _, rules in sorted(by_size.items()))
    return (
        "The lists that were chosen from, before their thresholds were fine-tuned. A longer one",
        "has to promise clearly more on new rows, which training accuracy overstates.",
        *size_table(title, accuracies, chosen),
    )


def size_table(title: str, figures: Iterable[tuple[RuleList, str]], chosen: RuleList) -> list[str]:
    rows = (
        (len(rules.rules), rules.condition_count, figure, "<- chosen" * (rules is chosen))
        for rules, figure in figures
    )
    return table(["rules", "conditions", title, ""], rows, align=">").splitlines()


def why_no_rule(examples: Examples, has_signal: bool) -> Note:
    totals = examples.class_totals
    if has_signal:
        commonest = examples.classes[totals.argmax()]
        reason = f"no group was found to beat `{commonest}`; {_remedies(examples)}"
    else:
        reason = no_better_than("chance")
        if totals.min() < totals.max() / 3:
            reason += f"; if a rare class matters most, {_remedies(examples)}"
    return no_rule_kept(reason)


def why_ranked(examples: Examples) -> Note:
    rare, common = (examples.classes[label] for label in examples.class_totals.argsort())
    return Note(
        "rules that rank",
        f"no rules did much better than always giving `{common}`, so these ones rank: they part "
        f"higher rates of `{rare}` from lower ones, which the score shows even where the outcome "
        f"is the same; to give `{rare}` more often, {_remedies(examples)}",
    )


def _remedies(examples: Examples) -> str:
    rarest = examples.classes[examples.class_totals.argmin()]
    return f"try {mention('balance', True)} or {mention('cost', {rarest: 5})}"
