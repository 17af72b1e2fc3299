"""Gives no outcome to a case for which an engine fails, since rules conflict under a hit policy."""

from dataclasses import replace

from rulegen.interchange.dmn.feel.logic import joined
from rulegen.interchange.dmn.feel.values import no_equivalent
from rulegen.interchange.dmn.overlap import MOST_RULES_SOLVED, overlapping
from rulegen.interchange.dmn.read.places import located
from rulegen.interchange.dmn.read.statements import TranslatedStatements
from rulegen.model.book import RuleBook
from rulegen.model.expressions import TRUE, Compare, Constant, Expression, number
from rulegen.model.statements import Decision, Rule
from rulegen.model.types import NUMBER
from rulegen.support.formatting import listing
from rulegen.support.notes import Note


def guard_conflicts(
    name: str, hit_policy: str, statements: TranslatedStatements, book: RuleBook
) -> bool:
    """Open a table with a rule for the cases that break its hit policy. Tell if there are any."""
    decision, checked = statements.definitions[name], book.definition(name)
    assert isinstance(decision, Decision) and isinstance(checked, Decision)
    if not (groups := overlapping(book, checked, may_agree=hit_policy == "ANY")):
        return False
    place, *rule_places = statements.places[name]
    rows = listing(str(at + 1) for at in sorted(at for group in groups for at in group))
    outcomes = (outcome for group in groups for outcome in decision.rules[group[0]].outcomes)
    if hit_policy == "ANY" and not all(isinstance(outcome, Constant) for outcome in outcomes):
        with located(place):
            help = f"rules {rows} may be true together; choose another hit policy"
            raise no_equivalent("`ANY` among calculated outcomes", help)
    tests = [joined("or", (decision.rules[at].condition or TRUE for at in g)) for g in groups]
    first, *more = (Constant(None, output.type) for output in decision.outputs)
    guard = Rule(_several(tests, name, statements, place), first, more_outcomes=tuple(more))
    if not any(rule.label for rule in decision.rules):
        guard = replace(guard, label="conflict")
    statements.add(replace(decision, rules=(guard, *decision.rules)), [place, place, *rule_places])
    verb = "can" if sum(map(len, groups)) <= MOST_RULES_SOLVED else "may"
    message = (
        f"rules {rows} of `{name}` {verb} be true together, which `{hit_policy}` forbids; an engine"
        " fails on such a case, so a new first rule gives it no outcome"
    )
    statements.notes.append(Note("rules overlap", message, {"decision": name}))
    return True


def _several(
    tests: list[Expression], name: str, statements: TranslatedStatements, place: str
) -> Expression:
    """Make the condition that several tests are true. A new decision counts more than two."""
    if len(tests) == 2:
        return joined("and", tests)
    rules = tuple(Rule(test, number(1), is_always=test == TRUE) for test in tests)
    count = Decision(statements.free_name(f"{name} matches"), NUMBER, rules, policy="sum")
    return Compare(">", statements.add(count, [place]), number(1))
