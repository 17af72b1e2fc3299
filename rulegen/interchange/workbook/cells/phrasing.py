"""Words a rule's tests and outcomes as cells, each so that it reads back as the very same."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from rulegen.interchange.workbook.cells.conditions import TAKES_A_LIST, ConditionReader
from rulegen.interchange.workbook.cells.text import CellError, can_be_bare, spell_item
from rulegen.interchange.workbook.cells.values import (
    LIKE_A_RANGE,
    NO_VALUE,
    ValueReader,
    is_calculated_text,
)
from rulegen.language.printer import print_expression
from rulegen.language.spelling import in_backticks, quote, spell_constant
from rulegen.model.book import RuleBook
from rulegen.model.expressions import (
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Name,
    Not,
    children,
)
from rulegen.model.text import fold
from rulegen.model.types import Type, Value


def fits_a_cell(test: Expression) -> bool:
    """Tell whether a test of one attribute can be worded without naming that attribute."""
    match test:
        case Logic(_, operands):
            return all(map(fits_a_cell, operands))
        case Not(operand):
            return isinstance(operand, Name)
        case Includes():
            return True
        case IsMissing(subject):
            return not any(subject.type.find(words) for words in ("missing", "not missing"))
        case Compare("<" | "<=" | ">" | ">=", subject) | Between(subject) if (
            subject.type.is_numeric
        ):
            return True
    return all(isinstance(operand, Constant) for operand in children(test)[1:])


def phrase_value(value: Value, type: Type) -> str:
    """Word an outcome, or a value of a test's case."""
    if not isinstance(value, str):
        return NO_VALUE if type.find("missing") else spell_constant(value)
    is_bare = can_be_bare(value) and not is_calculated_text(value)
    return value if is_bare and fold(value) not in ("missing", NO_VALUE) else quote(value)


def phrase_outcome(outcome: Expression, book: RuleBook) -> str:
    if isinstance(outcome, Constant):
        return phrase_value(outcome.value, outcome.type)
    if isinstance(outcome, Name) and outcome.member is None and not outcome.type.is_numeric:
        return in_backticks(outcome.name)  # bare, it could pass for a value
    return _phrase_calculation(outcome, book)


class CellPhrasing:
    """Words the cells of one column, with no more quotes than they need."""

    def __init__(self, type: Type, book: RuleBook) -> None:
        self._type, self._book = type, book
        self._read = ConditionReader("it", ValueReader(type)).read
        self._checked: dict[str, str] = {}

    def phrase(self, tests: Sequence[Expression]) -> str:
        """Word some tests that must all hold."""
        if not tests:
            return ""
        test = Logic("and", tuple(tests)) if tests[1:] else tests[0]
        quoted = self._phrase(test, quote)
        if not self._type.is_textual:
            return quoted
        if quoted not in self._checked:
            plainer = (self._phrase(test, spell) for spell in (_alone, spell_item))
            meant = self._read(quoted)
            self._checked[quoted] = next((c for c in plainer if self._means(c, meant)), quoted)
        return self._checked[quoted]

    def choices(self) -> list[str]:
        """Word a test for each listed or boolean value."""
        if not self._type.values:
            return list(map(spell_constant, self._type.outcomes))
        name = Name("it", self._type)
        return [self.phrase([Compare("=", name, Constant(v, name.type))]) for v in name.type.values]

    def _means(self, cell: str, condition: str | None) -> bool:
        with suppress(CellError):
            return self._read(cell) == condition
        return False

    def _phrase(
        self, test: Expression, spell: Callable[[str], str], may_be_bare: bool = True
    ) -> str:
        def listed(operands: Sequence[Expression]) -> str:
            return ", ".join(self._operand(operand, spell) for operand in operands)

        match test:
            case Logic(operator, operands):
                parts: list[str] = []
                for operand in operands:
                    is_unclear = operator == "and" or (parts and TAKES_A_LIST.match(parts[-1]))
                    part = self._phrase(operand, spell, may_be_bare=not is_unclear)
                    parts.append(f"({part})" if isinstance(operand, Logic) else part)
                return f" {operator} ".join(parts)
            case Compare("=", subject, value):
                is_bare = may_be_bare and subject.type.kind != "boolean"
                return "is " * (not is_bare) + listed([value])
            case Compare(operator, _, value):
                return f"{'not' if operator == '!=' else operator} {listed([value])}"
            case Between(_, low, high):
                return f"between {listed([low])} and {listed([high])}"
            case In(_, options, False) if options[1:] and may_be_bare:
                return listed(options)
            case In(_, options, negated):
                return f"{'not ' * negated}in ({listed(options)})"
            case IsMissing(_, negated):
                return "not " * negated + "missing"
            case Includes(value, _, negated):
                return f"{'excludes' if negated else 'includes'} {listed([value])}"
            case Call(function, (_, *literals)):
                return f"{function.replace('_', ' ')} {listed(literals)}"
        return "false" if isinstance(test, Not) else "true"

    def _operand(self, operand: Expression, spell: Callable[[str], str]) -> str:
        if isinstance(operand, Constant):
            value = operand.value
            return spell(value) if isinstance(value, str) else spell_constant(value)
        return _phrase_calculation(operand, self._book)


def _phrase_calculation(expression: Expression, book: RuleBook) -> str:
    text = print_expression(expression, book)
    return f"({text})" if LIKE_A_RANGE.fullmatch(text) else text


def _alone(value: str) -> str:
    return value if can_be_bare(value) and "," not in value else quote(value)
