"""Tells the user what other budgets would catch, and why no rule flags."""

from collections.abc import Mapping

from rulegen.learning.data.constraints import Budget
from rulegen.learning.data.examples import Examples
from rulegen.learning.notes import no_better_than, no_rule_kept
from rulegen.learning.rule_list.budget.counting import CountedRules
from rulegen.learning.writing.phrasing import Phrasing
from rulegen.model.expressions import count_conditions
from rulegen.support.formatting import percent, table
from rulegen.support.notes import Note
from rulegen.support.options import mention

_MULTIPLES = (0.2, 0.5, 1, 1.5, 2, 4)  # of the share that may be flagged
_STEPS = (0.2, 0.1, 0, -0.1, -0.2)  # from the precision, when no share is given


def alternatives(budget: Budget) -> list[Budget]:
    """List the budget among some others, from the strictest to the loosest."""
    if budget.share < 1:
        others = (budget._replace(share=budget.share * multiple) for multiple in _MULTIPLES)
    else:
        others = (budget._replace(precision=budget.precision + step) for step in _STEPS)
    return [b for b in others if b == budget or (b.share <= 1 and 0 <= b.precision < 1)]


def comparison(
    found: Mapping[Budget, CountedRules], chosen: Budget, examples: Examples
) -> tuple[str, ...]:
    """Show what the rules for each budget catch."""
    phrasing, has_amount = Phrasing(examples), examples.stakes is not None
    limit = "at most" if chosen.share < 1 else "least precision"
    header = [limit, "rules", "conditions", "flagged", "recall", "precision"]
    rows = []
    for budget, (learned, *figures) in found.items():
        size = sum(count_conditions(phrasing.all_of(rule.conditions)) for rule in learned.rules)
        rows.append(
            [
                percent(budget.share if chosen.share < 1 else budget.precision),
                len(learned.rules),
                size,
                *map(percent, figures[: 3 + has_amount]),
                "<- chosen" * (budget == chosen),
            ]
        )
    return (
        "What other limits would catch, each with rules of its own. These figures are of the rows",
        "that were learned from, so they overstate recall and precision on new ones.",
        *table([*header, *["amount caught"] * has_amount, ""], rows, align=">").splitlines(),
    )


def why_no_flags(budget: Budget, has_signal: bool) -> Note:
    """Say why no rule was kept, and which limit to loosen."""
    if not has_signal:
        reason = no_better_than("chance")
    elif budget.precision:
        reason = f"no group was found that is clearly {percent(budget.precision)} "
        reason += f"`{budget.positive}` or more; try a lower {mention('min_precision')}"
    else:
        reason = f"no group was found that fits; try a higher {mention('flag_at_most')}"
    return no_rule_kept(reason)
