"""Chooses the rows that are set aside from learning."""

import numpy as np

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.learning.data.examples import Examples
from rulegen.learning.data.sampling import cases_of, repeats_in, shared_by_copies
from rulegen.metrics.sample import Sample
from rulegen.model.book import RuleBook
from rulegen.tables.splitting.holdout import Draw, conditional_draw, earlier_draws, new_draw
from rulegen.tables.table import Table


def set_aside(
    table: Table,
    book: RuleBook,
    examples: Examples,
    names: list[str],
    sample: Sample,
    holdout: float | str,
) -> Draw:
    """Pick the rows that meet a condition, or draw a share of the rows.

    A draw follows any that the file records, unless that would part copies of a case.
    `names` are the columns that the rules may read, and lastly the target.
    """
    if isinstance(holdout, str):
        return conditional_draw(table, holdout, book)
    examples, differing = shared_by_copies(examples)
    repeats = None if differing else repeats_in(examples)
    cases = cases_of(examples, repeats)
    for earlier in earlier_draws(table, holdout, book, sample.weight):
        if repeats is not None or not np.isin(cases[earlier.rows], cases[~earlier.rows]).any():
            return earlier
    if differing:
        shared = {attribute.name.name for attribute in examples.attributes}
        names = [name for name in names if name in shared] or names
    elif repeats is None:
        names = names[:-1] or names
    else:  # Rows are then drawn singly, so whatever else differs between them has to count.
        names = [*names, *filter(table.find, names_mentioned(sample.where or ""))]
    return new_draw(table, holdout, table.require_all(names), repeats, sample.weight)
