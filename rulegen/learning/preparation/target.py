"""Chooses the column to decide, the method for it, and the decision that gets the rules."""

from dataclasses import replace

from rulegen.learning.data.classes import find_class
from rulegen.learning.methods import AMOUNT_LEARNERS
from rulegen.learning.options import ClassSteering, LearnOptions, Method, Steering
from rulegen.learning.points.scale import Scale
from rulegen.learning.writing.rules import without_learned, written_else
from rulegen.learning.writing.scorecard import points_of
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Policy
from rulegen.model.text import name_key
from rulegen.model.types import BOOLEAN, NUMBER, Type, listed
from rulegen.support.errors import RulegenError
from rulegen.support.notes import note
from rulegen.support.options import given, mention
from rulegen.tables.table import Table


def recorded_weight(
    table: Table, book: RuleBook, target: str | None, ignored: set[str]
) -> str | None:
    """Find the column that the target's evidence is weighted by, unless it is ignored."""
    free = [name for name in table.names if name_key(name) not in ignored]
    for decision in book.decisions:
        weight = table.find(decision.measured.weight or "") if decision.measured else None
        if weight in free:
            meant = [target] if target else [name for name in free if name != weight][-1:]
            if name_key(decision.name) in map(name_key, meant):
                message = f"the rows are weighted by `{weight}`, as the rule file records"
                note("recorded weight", message, column=weight)
                return weight
    return None


def target_column(table: Table, target: str | None, weight: str | None, ignored: set[str]) -> str:
    if target is not None:
        column = table.require(target)
        if column == weight or name_key(column) in ignored:
            raise RulegenError(f"`{column}` is the target, so it cannot be ignored or the weight")
        return column
    free = [name for name in table.names if name != weight and name_key(name) not in ignored]
    if not free:
        raise RulegenError("no column is left to decide", place=table.source)
    note(
        "target chosen",
        f"the target is the last column, `{free[-1]}`; {mention('target')} chooses another",
        column=free[-1],
    )
    return free[-1]


def existing_decision(book: RuleBook, column: str, relearn: bool) -> Decision | None:
    """Find the file's own decision for the target, with only the rules that are to stay."""
    existing = book.definition(column)
    if existing is None:
        return None
    if not isinstance(existing, Decision):
        raise RulegenError(
            f"the rule file already has `{column}`, and not as a decision",
            help="take it out of the file, or rename one of the two",
        )
    if existing.policy not in ("first", "sum") or existing.more_outputs:
        how = "beside other outputs" if existing.more_outputs else f"by `{existing.policy}`"
        raise RulegenError(
            f"the rule file decides `{column}` {how}, which a learner cannot add to",
            help="a learned decision has one output, and its rules add up or the first true one "
            "wins; rename the decision or the column to learn a new one",
        )
    if existing.type.is_temporal:
        kind = existing.type.kind
        raise RulegenError(f"the rule file decides `{column}` as a {kind}, which cannot be learned")
    return without_learned(existing) if relearn else existing


def method_for(
    column: str, is_amount: bool, book: RuleBook, existing: Decision | None, options: LearnOptions
) -> Method:
    """Give the method that was asked for, or else the one that suits the target and the file."""
    if not is_amount:
        return _method_for_classes(column, book, options)
    shared = given(options, Steering)
    misfits = [mention(name) for name in given(options, ClassSteering) if name not in shared]
    if options.method not in (None, *AMOUNT_LEARNERS):
        misfits.append(mention("method", options.method))
    if misfits:
        raise RulegenError(
            f"`{column}` is an amount, and {misfits[0]} is for classes",
            help=f"leave it out; if each value is a class, add {mention('categorical', column)}",
        )
    if options.method:
        return options.method
    return "rules" if existing and not existing.collects else "points"


def _method_for_classes(column: str, book: RuleBook, options: LearnOptions) -> Method:
    is_scorecard = points_of(book, column) is not None
    method = options.method or ("points" if is_scorecard and not options.rank else "rules")
    for name in Scale._fields:
        if method != "points" and getattr(options, name) is not None:
            help = f"add {mention('method', 'points')}"
            raise RulegenError(f"{mention(name)} sets the scale of a scorecard", help)
    return method


def amount_decision(name: str, existing: Decision | None, method: Method) -> Decision:
    """Declare the decision of an amount, whose rules add up or else mark out segments."""
    policy: Policy = "first" if method in ("rules", "tree") else "sum"
    if existing is None:
        return Decision(name, NUMBER, (), policy=policy)
    if existing.rules and existing.policy != policy:
        how = "add up" if existing.collects else "do not add up"
        message = f"the rules for `{name}` {how}, unlike those of {mention('method', method)}"
        raise RulegenError(message, f"leave out {mention('method')}")
    if existing.collects and written_else(existing):
        message = f"the `else` of `{name}` would never apply beside a learned base amount"
        raise RulegenError(message, f"take it out, or drop it with {mention('relearn', True)}")
    return replace(existing, policy=policy)


def class_decision(
    name: str, order: list[str], existing: Decision | None, options: LearnOptions, found: Type
) -> Decision:
    """Declare the decision, with the outcome that is to be scored listed first."""
    declared = existing.type if existing else found
    if existing is not None:
        order = [*declared.values, *order]
    if options.positive is not None:
        order.insert(0, find_class(options.positive, listed(*order), "positive"))
    type = listed(*dict.fromkeys(order), exact=declared.exact)
    if existing and declared.ordered:
        if type.values == declared.values:
            return existing
        new = [value for value in type.values if value not in declared.values]
        why = f"it has no place for `{new[0]}`" if new else f"`{order[0]}` cannot come first"
        raise RulegenError(f"`{name}` is `ordered`, so {why}", "change its `decide` line")
    if existing is None:
        return Decision(name, BOOLEAN if type.values == ("true", "false") else type, ())
    if declared == BOOLEAN and options.positive is not None and order[0] != "true":
        raise RulegenError(f"the rule file makes `{name}` a boolean, so its score is for `true`")
    return replace(existing, type=type) if declared.values else existing
