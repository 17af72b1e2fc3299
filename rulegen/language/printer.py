"""Prints a rule book in the standard layout, with its comments."""

import re
from collections.abc import Iterable, Iterator

from rulegen.language.cases import print_test
from rulegen.language.measured import print_measured
from rulegen.language.properties import print_property
from rulegen.language.semantics.declarations import meant_type
from rulegen.language.spelling import (
    TYPE_NAMES,
    is_word,
    quote,
    spell_constant,
    spell_listed,
    spell_name,
    spell_number,
)
from rulegen.language.syntax.comments import with_comments
from rulegen.model.book import RuleBook
from rulegen.model.expressions import (
    Arithmetic,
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
    walk,
)
from rulegen.model.statements import (
    Decision,
    Evidence,
    Firings,
    Fitted,
    Grade,
    Input,
    Let,
    Pca,
    Rule,
    Statement,
    Test,
    TestCase,
    Version,
    Written,
)
from rulegen.model.types import Numeral, Type

_INDENT = "  "
# These are the precedence levels. `and` and `or` share one, so that a mix shows its brackets.
_LOGIC, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(7)
_NO_BOOK = RuleBook()
_PLAIN_CODE = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}")


def print_book(book: RuleBook) -> str:
    lines = list(book.header)
    previous: Statement | Version | None = None
    for statement in (*([book.version] if book.version else []), *book.statements):
        pair = previous, statement
        continues = any(all(isinstance(s, kind) for s in pair) for kind in (Input, Let, Test))
        if lines and not continues and statement.comments.above[:1] != ("",):
            lines.append("")
        lines.extend(print_with_comments(statement, print_statement(statement, book), ""))
        if isinstance(statement, Decision):
            for rule in statement.rules:
                lines.extend(print_with_comments(rule, print_rule(rule, book), _INDENT))
        if isinstance(statement, Fitted) and (measured := statement.measured):
            lines.extend(print_with_comments(measured, print_measured(measured), _INDENT))
        previous = statement
    return "".join(f"{line}\n" for line in (*lines, *book.footer)).lstrip("\n")


def print_rule(rule: Rule, book: RuleBook = _NO_BOOK) -> str:
    """Print one rule on one line, without its comments."""
    text = ", ".join(print_expression(outcome, book) for outcome in rule.outcomes)
    label = f"{spell_name(rule.label)}: " if rule.label else ""
    if rule.condition is None:
        text = f"else {text}"
    elif rule.is_always:
        text = f"{label}always {text}"
    else:
        text = f"{label}if {print_expression(rule.condition, book)} then {text}"
    return f"{text}  {print_evidence(rule.evidence)}" if rule.evidence else text


def print_evidence(evidence: Evidence | Firings) -> str:
    return f"[{' '.join(evidence_words(evidence))}]"


def evidence_words(evidence: Evidence | Firings) -> list[str]:
    if isinstance(evidence, Firings):
        return [spell_number(evidence.total), "case" if evidence.total == 1 else "cases"]
    return [spell_number(evidence.right), "of", spell_number(evidence.total)]


def print_input(input: Input) -> str:
    return f"input {spell_name(input.name)}: {print_declaration(input)}"


def print_declaration(input: Input) -> str:
    """Print all that follows an input's name."""
    parts = ["required"] * input.is_required + ["whole"] * input.is_whole
    parts.append(print_type(input.type))
    if input.bounds:
        parts.append(print_bounds(input.bounds))
    if input.missing:
        parts += ["missing", ", ".join(_spell_code(code, input.type) for code in input.missing)]
    return " ".join(parts)


def print_bounds(bounds: tuple[Constant, Constant]) -> str:
    return "between {} and {}".format(*map(print_expression, bounds))


def print_type(type: Type) -> str:
    values = [spell_listed(value) for value in type.values]
    if values:
        first = values[0].lower()
        if first in (*TYPE_NAMES, "exact") or (len(values) == 1 and meant_type(first)):
            values[0] = quote(type.values[0])
    return ("exact " * type.exact + "ordered " * type.ordered) + (", ".join(values) or type.kind)


def print_expression(expression: Expression, book: RuleBook = _NO_BOOK) -> str:
    """Print an expression. Given the book, it quotes values and names that are spelled alike."""
    return _InfixPrinter(book).print(expression)


def _spell_code(code: str, type: Type) -> str:
    """Spell a missing code: a plain number or date as it is, and anything else in quotes."""
    is_bare = _PLAIN_CODE.fullmatch(code) or (type.values and spell_listed(code) == code)
    return code if is_bare else quote(code)


def print_with_comments(written: Written, text: str, indent: str) -> Iterator[str]:
    """Yield the comments above a statement, and then its `text` with the others."""
    for comment in written.comments.above:
        yield indent + comment if comment else ""
    yield indent + with_comments(text, written.comments, indent)


def print_statement(statement: Statement | Version, book: RuleBook) -> str:
    match statement:
        case Version(number):
            return f"version {number}"
        case Input():
            return print_input(statement)
        case Decision(policy=policy):
            outputs = (f"{spell_name(o.name)}: {print_type(o.type)}" for o in statement.outputs)
            return f"decide {'' if policy == 'first' else f'{policy} '}{' and '.join(outputs)}"
        case Let(name, expression):
            # A comparison gets brackets, or its `=` would read like that of the `let`.
            return f"let {spell_name(name)} = {_InfixPrinter(book).print(expression, _COMPARISON)}"
        case Pca(inputs, components, center, scale):
            rows = [(f"{spell_name(row.name)}:", row.numbers) for row in components]
            return _block("pca", inputs, [("center", center), ("scale", scale), *rows])
        case Grade(name, inputs, centres, scale, fuzziness):
            rows = [(f"{spell_listed(row.name)}:", row.numbers) for row in centres]
            settings = [("scale", scale), ("fuzziness", (fuzziness,) if fuzziness else None)]
            return _block(f"grade {spell_name(name)}", inputs, [*settings, *rows])
    return f"test {print_any_test(statement, book)}"


def print_any_test(test: Test, book: RuleBook) -> str:
    """Print all that follows the word `test`."""
    if isinstance(test, TestCase):
        return print_test(test, book)
    return print_property(test, book, _InfixPrinter(book).print)


def _block(
    head: str, inputs: Iterable[Name], rows: Iterable[tuple[str, tuple[float, ...] | None]]
) -> str:
    lines = [f"{label} {', '.join(map(spell_number, row))}" for label, row in rows if row]
    return f"\n{_INDENT}".join([f"{head} of {', '.join(map(print_expression, inputs))}", *lines])


class _InfixPrinter:
    def __init__(self, book: RuleBook) -> None:
        self._book = book

    def print(self, expression: Expression, within: int = -1) -> str:
        """Print an expression, in brackets unless its precedence is higher than `within`."""
        level, text = self._spell(expression)
        return text if level > within else f"({text})"

    def _spell(self, expression: Expression) -> tuple[int, str]:
        match expression:
            case Constant(str(value), Type("listed")) if not self._book.definition(value):
                return _ATOM, spell_listed(value)
            case Constant(value):
                return _ATOM, spell_constant(value)
            case Name(name, _, str(member)):
                return _ATOM, f"{spell_name(name)}.{spell_listed(member)}"
            case Name(name, type):
                is_ambiguous = type.is_textual and is_word(name) and self._book.lists_value(name)
                return _ATOM, f"`{name}`" if is_ambiguous else spell_name(name)
            case Call("negate", (operand,)):
                return _SIGN, f"-{self.print(operand, _SIGN)}"
            case Call(function, operands):
                return _ATOM, f"{function}({self._list(operands)})"
            case Arithmetic(operands, operators):
                level = _SUM if operators[0] in "+-" else _PRODUCT
                first, *rest = (self.print(operand, level) for operand in operands)
                return level, first + "".join(map(" {} {}".format, operators, rest))
            case Compare(operator, left, right):
                return _COMPARISON, f"{self._side(left)} {operator} {self._side(right)}"
            case Between(subject, low, high):
                sides = map(self._side, (subject, low, high))
                return _COMPARISON, "{} between {} and {}".format(*sides)
            case In(subject, options, negated):
                keyword = "not in" if negated else "in"
                return _COMPARISON, f"{self._side(subject)} {keyword} ({self._list(options)})"
            case Includes(value, decision, negated):
                keyword = "not in" if negated else "in"
                return _COMPARISON, f"{self._side(value)} {keyword} {spell_name(decision.name)}"
            case IsMissing(subject, negated):
                return _COMPARISON, f"{self._side(subject)} is {'not ' if negated else ''}missing"
            case Not(operand):
                return _NOT, f"not {self._side(operand)}"
            case Logic(operator, operands):
                return _LOGIC, f" {operator} ".join(self.print(o, _LOGIC) for o in operands)

    def _side(self, expression: Expression) -> str:
        return self.print(expression, _COMPARISON)

    def _list(self, expressions: Iterable[Expression]) -> str:
        return "".join(("," if _is_joined(e) else ", ") + self.print(e) for e in expressions)[2:]


def _is_joined(expression: Expression) -> bool:
    """Tell whether a space before the expression would hide that its comma is in doubt."""
    first = next(part for part in walk(expression) if isinstance(part, Constant | Name))
    return (
        isinstance(first, Constant) and isinstance(first.value, Numeral) and first.value.is_joined
    )
