"""Reads the budget, and the amount that it is to catch."""

import numpy as np

from rulegen.learning.data.constraints import Budget
from rulegen.learning.options import LearnOptions
from rulegen.learning.preparation.labels import Target
from rulegen.learning.rule_list.budget.stakes import is_known_afterwards
from rulegen.learning.writing.rules import label_of, written_else
from rulegen.metrics.counting.facts import facts_of
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.model.columns import Numbers
from rulegen.model.statements import Decision
from rulegen.model.types import BOOLEAN
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.table import Table


def budget_of(decision: Decision, options: LearnOptions) -> Budget | None:
    """Give the limits on flagging the decision's first class, if the options set any."""
    if not (keyword := options.budget_keyword):
        return None
    classes = ("true", "false") if decision.type == BOOLEAN else decision.type.values
    if len(classes) != 2:
        raise RulegenError(
            f"{mention(keyword)} needs two classes, and `{decision.name}` has {len(classes):,}",
            help="learn a column that says whether a row has the class to be flagged",
        )
    positive, negative = classes
    if (last := written_else(decision)) and label_of(last) != negative:
        raise RulegenError(
            f"the rules are to flag `{positive}`, so `else` has to give `{negative}`",
            help=f"drop it with {mention('relearn', True)}, or set {mention('positive')}",
        )
    return Budget(positive, negative, *options.limits)


def amounts_in(table: Table, book: RuleBook, amount: str) -> Numbers:
    """Work out in each row the column or expression that the option `amount` gives."""
    facts = facts_of(book, Sample(table.source, amount=amount), table, lambda _: table)
    return np.asarray(facts.columns(table)["amount"])


def read_stakes(
    table: Table, book: RuleBook, amount: str, target: Target, positive: str
) -> tuple[Numbers, str | None]:
    """Read each row's amount, with 0 for a blank. Name its column if that gives the class away."""
    stakes = amounts_in(table, book, amount)
    is_event = np.array([label == positive for label in target.classes])[target.labels]
    if blank := int(np.isnan(stakes[is_event]).sum()):
        rows = f"{counted(blank, 'row')} of `{positive}`"
        note("blank amounts", f"`{amount}` is blank in {rows}, and counts as 0", column=amount)
    stakes = np.nan_to_num(stakes)
    if not (stakes[is_event] > 0).any():
        message = f"`{amount}` is above 0 in no row of `{positive}`, so there is none to catch"
        raise RulegenError(message, f"give {mention('amount')} what is at stake", table.source)
    if leak := table.find(amount) if is_known_afterwards(stakes, is_event) else None:
        why = f"hardly any row but those of `{positive}` has it, so it is known too late"
        note("column left out", f"left out `{leak}`: {why}", column=leak)
    return stakes, leak
