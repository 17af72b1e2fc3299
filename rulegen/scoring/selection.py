"""Chooses among scored rows: by a condition on the added columns, and by their rank."""

from collections.abc import Iterable
from math import floor

import numpy as np
import polars as pl

from rulegen.language.syntax.lexer import names_mentioned
from rulegen.model.book import RuleBook
from rulegen.model.columns import Indices, Numbers
from rulegen.model.outputs import INVALID, outcome_behind, output_name, points_name
from rulegen.model.statements import Input
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, listed
from rulegen.plan.steps import Output, Plan
from rulegen.scoring.options import ScoreOptions
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of
from rulegen.support.options import mention, mention_call
from rulegen.tables.table import Table


def added_in_condition(
    book: RuleBook, plan: Plan, table: Table, options: ScoreOptions
) -> dict[Input, Output]:
    """Declare, as inputs, the added columns that `where` names and that nothing else is called."""
    mentioned = names_mentioned(options.where or "")
    free = {
        name_key(name) for name in mentioned if not table.find(name) and not book.definition(name)
    }
    ids = {
        output_name(decision.name, "outcome"): (*decision.rule_ids, INVALID)
        for decision in book.decisions
    }
    found = {}
    for output in plan.outputs:
        if name_key(name := options.prefix + output.name) in free:
            is_rule = output.field == "rule"
            owner = output_name(output.slot.label, "outcome") if is_rule else None
            rules = ids.get(owner or outcome_behind(output.name) or "")
            found[Input(name, listed(*rules) if rules else output.type)] = output
    return found


def ranking_column(book: RuleBook, plan: Plan, decision: str | None) -> Output:
    """Find the column to rank by: a decision's score or number, by default the last that has one.

    A scorecard's class is ranked by its points, which are finer than the scores of their bands.
    """
    columns = {output.name: output for output in plan.outputs}
    chosen = book.outputs if decision is None else list(filter(None, [book.output(decision)]))
    if decision is not None and not chosen:
        help = f"the file decides {names_of(output.name for output in book.outputs)}"
        raise RulegenError(f"no decision `{decision}`", help, book.source)
    for name in (output.name for output in reversed(chosen)):
        for number in (points_name(name), name):
            if (column := columns.get(output_name(number, "outcome"))) and column.type == NUMBER:
                return column
        if score := columns.get(output_name(name, "score")):
            if any(rule.score is not None for rule in plan.decisions[name].rules):
                return score
            if not any(output.type == NUMBER for output in chosen):
                remedy = mention_call("measure", "update", f"{book.source} DATA")
                message = f"`{name}` has no score to rank by, for want of current evidence"
                raise RulegenError(message, f"count it with {remedy}")
    raise RulegenError(
        f"{mention('top')} needs a score or a number to rank by",
        help=f"only a decision with two outcomes has a score; {mention('where')} picks by outcome",
        place=book.source,
    )


def rows_wanted(top: float, rows: int) -> int:
    """Count the rows to keep out of `rows`. A whole `top` is their number, and a float a share."""
    return top if isinstance(top, int) else max(1, floor(round(top * rows, 6) + 0.5))


def best_first(scores: Numbers, most: int) -> Indices:
    """Give the positions of the highest scores. Ties keep their order, and blanks come last."""
    return np.argsort(-scores, kind="stable")[:most]


def best_of(frames: Iterable[pl.DataFrame], column: str, most: int) -> tuple[pl.DataFrame, int]:
    """Keep the `most` best rows, holding about twice as many at a time, and count all the rows."""

    def best() -> pl.DataFrame:
        frame = pl.concat(held, how="vertical_relaxed")
        return frame[best_first(frame[column].to_numpy(), most)]

    held: list[pl.DataFrame] = []
    rows = 0
    for frame in frames:
        held.append(frame)
        rows += len(frame)
        if sum(map(len, held)) > 2 * most:
            held = [best()]
    return best(), rows
