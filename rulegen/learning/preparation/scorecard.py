"""Declares the sum of points on which a scorecard's decision rests."""

from dataclasses import replace

from rulegen.learning.options import LearnOptions
from rulegen.learning.points.scale import Scale, scale_of, stated_scale
from rulegen.learning.preparation.target import amount_decision, existing_decision
from rulegen.learning.writing.scorecard import positive_of
from rulegen.model.book import RuleBook
from rulegen.model.outputs import points_name
from rulegen.model.statements import Decision
from rulegen.model.types import NUMBER
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of, one_line
from rulegen.support.options import mention
from rulegen.tables.table import Table


def points_decision(
    decision: Decision, table: Table, book: RuleBook, options: LearnOptions
) -> Decision:
    """Declare the sum, with the rules of the file's own that stay, under a comment on its scale."""
    name, classes = points_name(decision.name), decision.type.outcomes
    if len(classes) > 2:
        raise RulegenError(
            f"a scorecard is for two classes, and `{decision.name}` has {len(classes):,}: "
            f"{names_of(classes)}",
            help=f"leave out {mention('method')}, or keep two of them with {mention('where')}; "
            f"if they are amounts, add {mention('numeric', decision.name)}",
        )
    if table.find(name) and not book.definition(name):
        message = f"the table has a column `{name}`, which is the name of the scorecard's points"
        raise RulegenError(message, "rename it, or drop it", table.source)
    existing = existing_decision(book, name, options.relearn)
    if existing and (existing.type != NUMBER or (existing.rules and not existing.collects)):
        message = f"the rule file already has `{name}`, and not as a sum of points"
        raise RulegenError(message, "rename it")
    if existing and any(rule.is_learned for rule in existing.rules):
        raise RulegenError(
            f"`{name}` already has learned rules, which new bands would overlap",
            help=f"replace them with {mention('relearn', True)}; rules that you labelled stay",
        )
    if existing and book.definition(decision.name) in book.needed_for([name]):
        raise RulegenError(f"`{name}` reads `{decision.name}`, so it cannot also decide it")
    points = amount_decision(name, existing, "points")
    given = {key: value for key in Scale._fields if (value := getattr(options, key)) is not None}
    statement = scale_of(points)._replace(**given).comment(one_line(positive_of(decision)))
    above = (*(text for text in points.comments.above if not stated_scale(text)), statement)
    return replace(points, comments=points.comments._replace(above=above))
