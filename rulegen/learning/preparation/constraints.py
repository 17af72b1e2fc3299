"""Applies the options that constrain learning to a table's columns and to the rule file."""

from dataclasses import replace

from rulegen.language.parser import parse
from rulegen.language.printer import print_book, print_expression
from rulegen.learning.data.constraints import Constraints
from rulegen.learning.data.encoding import ranks_of, with_hour
from rulegen.learning.data.examples import Attribute, Categorical, Ordered
from rulegen.learning.options import UNCONSTRAINED, LearnOptions
from rulegen.learning.protected import ProtectedColumn, protected_column
from rulegen.model.book import RuleBook
from rulegen.model.columns import Column, Texts
from rulegen.model.edit import insert
from rulegen.model.expressions import Name
from rulegen.model.statements import Decision, Input, Monotonicity, defines
from rulegen.model.text import FALSE_WORDS, TRUE_WORDS, fold, name_key
from rulegen.model.types import BOOLEAN, Type, listed
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of
from rulegen.support.notes import note
from rulegen.support.options import mention
from rulegen.tables.names import find, split
from rulegen.tables.table import Table
from rulegen.tables.values.orders import calendar_order
from rulegen.tables.where import RowExpression

_DIRECTIONS = {"rising": 1, "falling": -1}


def named_by(keyword: str, table: Table, book: RuleBook, options: LearnOptions) -> list[Name]:
    """Find the columns and derived attributes that an option names."""
    return [find(text, table, book) for text in split(getattr(options, keyword), table)]


def with_written_directions(
    table: Table, book: RuleBook, options: LearnOptions, target: str
) -> LearnOptions:
    """Add the directions that the file's tests state for the target to those of the options.

    An option that names the column, or that may turn the classes round, has the last word.
    """
    tests = [
        test
        for test in book.tests
        if isinstance(test, Monotonicity) and _key(test.outcome) == name_key(target)
    ]
    if not tests or options.method in UNCONSTRAINED:
        return options
    first = tests[0].outcome.type.values[:1]
    if options.positive is not None and first and fold(str(options.positive)) != fold(first[0]):
        return options
    named = {
        keyword: set(map(_key, named_by(keyword, table, book, options)))
        for keyword in ("ignore", "protected", "columns", *_DIRECTIONS)
    }
    free = named.pop("columns") or set(map(name_key, table.names))
    free = free.difference(*named.values())
    written = {_key(test.input): test for test in tests if _key(test.input) in free}.values()
    rising, falling = (
        (*split(given, table), *(test.input.name for test in written if test.rises == rises))
        for given, rises in ((options.rising, True), (options.falling, False))
    )
    return replace(options, rising=rising, falling=falling)


def excluded_by_constraints(
    table: Table, book: RuleBook, options: LearnOptions, target: str
) -> set[str]:
    """Give the keys of the columns and derived attributes that the constraints keep out of rules.

    A derived attribute would let a protected column in, and could turn a direction round.
    """
    named = {
        keyword: named_by(keyword, table, book, options)
        for keyword in ("ignore", "protected", "columns", *_DIRECTIONS)
    }
    _refuse_contradictions(named, target)
    protected = set(map(_key, named["protected"]))
    directed = {_key(name) for keyword in _DIRECTIONS for name in named[keyword]}
    found = set(protected)
    if named["columns"]:
        every = {*map(name_key, table.names), *map(_key, book.derived)}
        found |= every - {*map(_key, named["columns"]), name_key(target)}
    for name in book.derived:
        reads = (each for needed in book.needed_for([name.name]) for each in defines(needed))
        barred = [
            each for each in reads if each.name != name.name and _key(each) in protected | directed
        ]
        if barred and _key(name) not in found:
            why = "is protected" if _key(barred[0]) in protected else "has a direction"
            message = f"left out `{name}`: it is worked out from `{barred[0]}`, which {why}"
            note("column left out", message, column=name)
            found.add(_key(name))
    return found


def with_orders(book: RuleBook, table: Table, options: LearnOptions, target: str) -> RuleBook:
    """Declare the order of each column that is given one, or that needs one to have a direction."""
    orders = {table.require(name): listed(*v, ordered=True) for name, v in options.orders.items()}
    directed = [n for keyword in _DIRECTIONS for n in named_by(keyword, table, book, options)]
    for name in directed:
        declared = book.definition(name.name)
        if name.name not in orders and isinstance(declared, Input | None):
            type = declared.type if declared else table.infer(name.name)
            if sorted(map(_yes_or_no, type.values)) == [-1, 1] and not type.ordered:
                orders[name.name] = listed(*sorted(type.values, key=_yes_or_no), ordered=True)
    is_free = target not in (*orders, *map(table.find, split(options.categorical, table)))
    if directed and is_free and not book.definition(target):
        type = table.in_order(target, table.infer(target))
        orders |= {target: type} if type.ordered else {}
    if not orders:
        return book
    ordered = (_ordered(name, type, table, book, name == target) for name, type in orders.items())
    return replace(parse(print_book(insert(book, *ordered))), source=book.source)


def constraints_of(
    table: Table, book: RuleBook, options: LearnOptions, decision: Decision
) -> Constraints:
    """Read the constraints, once the book declares every column that rules may test."""
    directions = {
        name: direction
        for keyword, direction in _DIRECTIONS.items()
        for name in named_by(keyword, table, book, options)
    }
    for name in [name for name in directions if not book.definition(name.name)]:
        note("no test written", f"no test is written for `{name}`, which is no input", column=name)
        del directions[name]
    for name in directions:
        if not (name.type.has_order or name.type == BOOLEAN):
            raise _no_order(name.name, "so nothing can rise or fall with it")
    type = decision.type
    classes: tuple[str, ...] = ()
    if directions and not type.is_numeric:
        if len(type.outcomes) > 2 and not type.ordered:
            raise _no_order(decision.name, "so it can neither rise nor fall")
        values = ("true", "false") if type == BOOLEAN else type.values
        classes = values if type.ordered else values[::-1]
    return Constraints(directions, classes, options.min_cases or 0)


def read_protected(
    table: Table, book: RuleBook, options: LearnOptions
) -> tuple[ProtectedColumn, ...]:
    """Read each protected column or derived attribute, to break the figures down by it."""
    found = []
    for name in dict.fromkeys(named_by("protected", table, book, options)):
        cells = RowExpression(print_expression(name), table, book, "protected", None)
        found.append(protected_column(replace(name, type=cells.type), cells.values(table)))
    return tuple(found)


def testable_forms(
    attribute: Attribute, cells: Column, constraints: Constraints, options: LearnOptions
) -> list[Attribute]:
    """Give the forms in which a learner may test an attribute.

    An `ordered` list is cut only in order. Months and weekdays wrap round, so they are offered as
    sets too, unless an option gives them their order or a direction.
    """
    name, is_directed = attribute.name, bool(constraints.direction(attribute.name))
    if name.type.ordered:
        is_given = is_directed or _key(name) in map(name_key, options.orders)
        wraps = not is_given and calendar_order(name.type.values) == name.type.values
        return [ranks_of(name, cells), attribute] if wraps else [ranks_of(name, cells)]
    if is_directed and isinstance(attribute, Categorical):
        assert not isinstance(cells, Texts)
        return [Ordered(name, cells)]
    return [attribute] if is_directed else with_hour(attribute)


def with_tests(book: RuleBook, decision: Decision, constraints: Constraints) -> RuleBook:
    """Write each direction into the file as a test, so that no later edit breaks it unseen."""
    outcome, tests = Name(decision.name, decision.type), []
    for name, direction in constraints.directions.items():
        if isinstance(book.definition(name.name), Input):
            tests.append(Monotonicity(outcome, name, rises=direction > 0))
        else:
            message = f"no test is written for `{name}`, since only an input can be raised alone"
            note("no test written", message, column=name)
    new = (test for test in tests if test not in book.tests)
    return replace(book, statements=(*book.statements, *new))


def _key(name: Name) -> str:
    return name_key(str(name))


def _yes_or_no(word: str) -> int:
    """Give 1 for a word that means yes, -1 for one that means no, and else 0."""
    return (fold(word) in TRUE_WORDS) - (fold(word) in FALSE_WORDS)


def _refuse_contradictions(named: dict[str, list[Name]], target: str) -> None:
    seen: dict[str, str] = {}
    for keyword, names in named.items():
        for name in names:
            if _key(name) == name_key(target):
                raise RulegenError(f"`{name}` is the target, so {mention(keyword)} cannot name it")
            other = seen.get(_key(name), keyword)
            if other not in (keyword, "columns") and (other, keyword) != ("ignore", "protected"):
                both = f"{mention(other)} and {mention(keyword)}"
                raise RulegenError(f"{both} both name `{name}`", "take it out of one of them")
            if keyword in _DIRECTIONS and named["columns"] and _key(name) not in seen:
                message = f"{mention(keyword)} names `{name}`, but {mention('columns')} does not"
                raise RulegenError(message, "add it to the columns that may be tested")
            seen[_key(name)] = keyword


def _ordered(
    column: str, type: Type, table: Table, book: RuleBook, is_target: bool
) -> Input | Decision:
    """Declare a column with this order, which has to hold every value of the table and the file."""
    plain = listed(*type.values)
    new = Decision(column, plain, ()) if is_target else Input(column, plain)
    declared = book.definition(column) or new
    if len({*map(type.key, type.values), ""}) <= max(len(type.values), 2):
        raise RulegenError(f"the order of `{column}` needs two or more values, each of them once")
    if not isinstance(declared, Input | Decision) or not declared.type.values:
        message = f"the rule file does not list the values of `{column}`, so they have no order"
        raise RulegenError(message, f"list them there, or leave it out of {mention('ordered')}")
    if declared.type.ordered and list(map(type.find, declared.type.values)) != list(type.values):
        message = f"the rule file gives `{column}` another order than {mention('ordered')} does"
        raise RulegenError(message, "change it there, and leave the option out")
    codes = declared.missing if isinstance(declared, Input) else ()
    found = (*declared.type.values, *table.categories(column).values)
    if unlisted := [v for v in dict.fromkeys(found) if not type.find(v) and v not in codes]:
        raise RulegenError(
            f"the order of `{column}` has no place for {names_of(unlisted)}",
            f"list every value, or name one that means a blank in {mention('missing')}",
            table.source,
        )
    if is_target and len(type.values) == 2 and not declared.type.ordered:
        type = listed(*reversed(type.values))  # The higher is then also the one that is scored.
    return replace(declared, type=replace(type, exact=declared.type.exact))


def _no_order(column: str, consequence: str) -> RulegenError:
    example = mention("ordered", f"{column}=low,middle,high")
    return RulegenError(
        f"the values of `{column}` have no order, {consequence}", f"give them one, as in {example}"
    )
