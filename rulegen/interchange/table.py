"""Views a decision as a table, with a column for each attribute and a row for each rule.

Conditions are only sorted into cells, and never reworded, so a row that is joined up again has the
fingerprint of its rule. `draft.py` is the way back.
"""

from collections.abc import Callable
from typing import NamedTuple

from rulegen.model.expressions import (
    Between,
    Call,
    Compare,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Name,
    Not,
    terms,
)
from rulegen.model.functions import TEXT_TESTS
from rulegen.model.statements import Decision, Rule


class TableRow(NamedTuple):
    """Holds one rule, which is true when all the tests in its `cells` and `remainder` are.

    An empty cell takes any value. The `rule` has the outcomes, label, evidence and comments.
    """

    cells: tuple[tuple[Expression, ...], ...]
    remainder: tuple[Expression, ...]
    rule: Rule


class DecisionTable(NamedTuple):
    """Holds the attributes that a decision tests, and its rules as rows.

    The `decision` has the outputs, policy, comments and record of measuring.
    """

    columns: tuple[Name, ...]
    rows: tuple[TableRow, ...]
    decision: Decision


def tabulate(decision: Decision, fits: Callable[[Expression], bool]) -> DecisionTable:
    """Sort each rule's conditions into columns, in the order in which they are first tested.

    `fits` tells whether the format can write a test of one attribute in that attribute's cell.
    """
    sorted_rules: list[dict[Name | None, list[Expression]]] = []
    for rule in decision.rules:
        by_column: dict[Name | None, list[Expression]] = {}
        for test in [] if rule.condition is None or rule.is_always else terms(rule.condition):
            subject = subject_of(test)
            by_column.setdefault(subject if subject and fits(test) else None, []).append(test)
        sorted_rules.append(by_column)
    columns = tuple(dict.fromkeys(name for tests in sorted_rules for name in tests if name))
    rows = (
        TableRow(
            tuple(tuple(tests.get(name, ())) for name in columns), (*tests.get(None, ()),), rule
        )
        for tests, rule in zip(sorted_rules, decision.rules, strict=True)
    )
    return DecisionTable(columns, tuple(rows), decision)


def subject_of(test: Expression) -> Name | None:
    """Find the attribute that a condition tests, if the same one opens each of its parts."""
    first: Expression
    match test:
        case Name():
            return test
        case Not(operand):
            return subject_of(operand)
        case Logic(_, operands):
            subjects = set(map(subject_of, operands))
            return subjects.pop() if len(subjects) == 1 else None
        case Compare(_, first) | Between(first) | In(first) | IsMissing(first) | Includes(_, first):
            pass
        case Call(function, (first, *_)) if function in TEXT_TESTS:
            pass
        case _:
            return None
    return first if isinstance(first, Name) else None
