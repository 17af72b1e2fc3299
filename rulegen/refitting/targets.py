"""Chooses the decisions to refit, their labels and goals, and the rules to leave alone."""

from typing import NamedTuple

from rulegen.metrics.measure import chosen_decisions
from rulegen.model.book import RuleBook
from rulegen.model.expressions import Constant, names_in
from rulegen.model.record import weight_of
from rulegen.model.statements import Decision, Evidence, Goal, Let
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER, listed
from rulegen.refitting.numbers import Place
from rulegen.refitting.options import RefitOptions
from rulegen.support.errors import RulegenError, nearest
from rulegen.support.formatting import listing, names_of
from rulegen.support.options import mention
from rulegen.tables.options import Names, new_names
from rulegen.tables.table import Table

_MINORITY = 0.45  # A learned rule that is right less often than this was learned to rank.


class LabelledDecision(NamedTuple):
    """Names a decision to refit, and the columns of its labels and its weights."""

    name: str
    label: str
    weight: str | None

    def decision_in(self, book: RuleBook) -> Decision:
        return book.decision_named(self.name)


def targets_in(book: RuleBook, table: Table, options: RefitOptions) -> list[LabelledDecision]:
    """List the decisions that have labels, in the file's order.

    A total from which one of two classes is decided, as in a scorecard, is refitted to them.
    """
    if options.decision is not None:
        chosen = [book.decision_of(chosen_decisions(book, options.decision, None)[0])]
    else:
        chosen = list(book.decisions[-1 if options.label else 0 :])
    labels = {
        d.name: table.require(options.label) if options.label else table.find(d.name)
        for d in chosen
    }
    for decision in chosen:
        column, points = labels[decision.name], _total_behind(book, decision)
        if not column or not points or table.find(points.name):
            continue
        if len(classes := table.categories(column).values) == 2:
            labels[points.name] = column
            # A policy's own words, such as `decline`, have no labels, so its cut-offs stay.
            if decision.type.values and not any(map(decision.type.find, classes)):
                labels[decision.name] = None
    targets = [
        LabelledDecision(decision.name, label, _weight(decision, table, options))
        for decision in book.decisions
        if (label := labels.get(decision.name))
    ]
    if not targets:
        raise RulegenError(
            f"cannot refit without labels for {names_of(each.name for each in chosen)}",
            help=f"name the column that has them with {mention('label')}",
            place=table.source,
        )
    if options.cost and not any(goal_of(each.decision_in(book), options).costs for each in targets):
        message = f"{mention('cost')} names no class of {names_of(each.name for each in targets)}"
        raise RulegenError(message, place=book.source)
    return targets


def goal_of(decision: Decision, options: RefitOptions) -> Goal:
    """Say what a decision's rules are for: what the file records, unless costs are given."""
    costs = tuple((str(name), float(k)) for name, k in (options.cost or {}).items())
    classes = listed(*map(str, decision.type.outcomes))
    if any(classes.find(name) for name, _ in costs):
        return Goal(costs)
    measured = decision.measured
    if measured is None or measured.goal != Goal():
        return measured.goal if measured else Goal()
    # Older files record nothing. But rules that all agree, or that are mostly wrong, only rank.
    shares = [
        rule.evidence.confidence for rule in decision.rules if isinstance(rule.evidence, Evidence)
    ]
    is_unlikely = any(share is not None and share < _MINORITY for share in shares)
    is_alike = len({rule.outcome for rule in decision.rules}) == 1
    is_learned = all(rule.is_learned for rule in decision.rules)
    return Goal(is_ranked=is_alike or (is_unlikely and is_learned))


def frozen_places(book: RuleBook, freeze: Names) -> set[Place]:
    """Find the rules and `let`s that are named, with the `let`s that those read.

    A rule is named by its id, which may follow its decision's name and a dot.
    """
    named: dict[str, list[Place]] = {}
    uses = {}
    for each in book.statements:
        if isinstance(each, Let):
            named.setdefault(each.name, []).append(Place(each.name))
            uses[Place(each.name)] = names_in(each.expression)
        elif isinstance(each, Decision):
            for at, (id, rule) in enumerate(zip(each.rule_ids, each.rules, strict=True)):
                for name in (id, f"{each.name}.{id}", each.name):
                    named.setdefault(name, []).append(Place(each.name, at))
                uses[Place(each.name, at)] = names_in(
                    *filter(None, (rule.condition, *rule.outcomes))
                )
    frozen = set()
    for item in [freeze] if isinstance(freeze, str) else map(str, freeze):
        for text in [item] if item in named else new_names(item):
            places = [p for name in named if name_key(name) == name_key(text) for p in named[name]]
            if not places:
                close = nearest(text, named)
                ids = listing(dict.fromkeys(id for d in book.decisions for id in d.rule_ids))
                help = f"did you mean `{close}`?" if close else f"the rules are {ids}"
                raise RulegenError(f"no rule `{text}` to freeze", help, book.source)
            frozen.update(places)
    read = book.needed_for(name.name for place in frozen for name in uses[place])
    return frozen | {Place(each.name) for each in read if isinstance(each, Let)}


def _total_behind(book: RuleBook, decision: Decision) -> Decision | None:
    """Find the scorecard behind a class: its one `sum`, of plain numbers, that no amount reads."""
    needed = [each for each in book.needed_for([decision.name]) if isinstance(each, Decision)]
    sums = [each for each in needed if each.policy == "sum"]
    if decision.type == NUMBER or len(sums) != 1:
        return None
    amounts = (each for each in book.decisions if each.type == NUMBER)
    outcomes = (rule.outcome for each in amounts for rule in each.rules)
    is_money = sums[0].attribute in names_in(*outcomes)
    is_plain = all(isinstance(rule.outcome, Constant) for rule in sums[0].rules)
    return sums[0] if is_plain and not is_money else None


def _weight(decision: Decision, table: Table, options: RefitOptions) -> str | None:
    """Find the column of weights that is given or recorded."""
    if options.weight is not None:
        return table.require(options.weight)
    return table.find(recorded) if (recorded := weight_of(decision)) else None
