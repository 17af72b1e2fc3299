"""Puts conditions and comments into plain words, as pieces that a template styles and escapes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from rulegen.language.printer import print_expression
from rulegen.language.spelling import spell_number
from rulegen.model.expressions import (
    Between,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Name,
    Not,
)
from rulegen.model.statements import Decision, Rule, Written
from rulegen.render.wording import spell_outcome

_SIGNS = {"=": "is", "!=": "is not", "<=": "≤", ">=": "≥"}


class Piece(NamedTuple):
    """Holds a name, a value or some joining words of a rule, each of which has its own style."""

    kind: Literal["name", "value", "word"]
    text: str
    is_changed: bool = False

    def words(self) -> list["Piece"]:
        """Split it into words and what stands between them. A value stays whole."""
        texts = [self.text] if self.kind == "value" else re.findall(r"[\w.]+|\W", self.text)
        return [self._replace(text=text) for text in texts]


class Conjunct(NamedTuple):
    """Holds one of the conditions that `and` joins, which may repeat one of the rule above."""

    pieces: Sequence[Piece]
    is_repeated: bool = False


def rule_phrase(rule: Rule, decision: Decision) -> list[Piece]:
    """Put a whole rule into words."""
    opening = _words("always " if rule.is_always else "otherwise ")
    if rule.condition and not rule.is_always:
        opening = [*_words("if "), *phrase(rule.condition), *_words(" then ")]
    return [*opening, *_words("add " * decision.collects, *_between(", ", rule.outcomes))]


def phrase(expression: Expression, in_brackets: bool = False) -> list[Piece]:
    """Put a condition into words. With `in_brackets`, an `and` or `or` is bracketed."""
    match expression:
        case Constant(None):
            return [Piece("value", "missing")]
        case Constant(float(number)):
            return [Piece("value", spell_number(number))]
        case Constant(value):
            return [Piece("value", spell_outcome(value))]
        case Name():
            return [Piece("name", str(expression))]
        case Compare(operator, left, right):
            return _words(left, f" {_SIGNS.get(operator, operator)} ", right)
        case Between(subject, low, high):
            return _words(subject, " is from ", low, " to ", high)
        case In(subject, (only,), negated):
            return _words(subject, " is not " if negated else " is ", only)
        case In(subject, options, negated):
            verb = " is none of " if negated else " is one of "
            return _words(subject, verb, *_between(", ", options))
        case Includes(value, decision, negated):
            return _words(value, " is not among " if negated else " is among ", decision)
        case IsMissing(subject, negated):
            return _words(subject, " is not missing" if negated else " is missing")
        case Not(operand):
            return _words("not ", operand)
        case Logic(operator, operands):
            joint = Piece("word", f" {operator} ")
            joined = [piece for each in operands for piece in (joint, *phrase(each, True))][1:]
            return [*_words("("), *joined, *_words(")")] if in_brackets else joined
    return [Piece("name", print_expression(expression))]


def remarks(written: Written) -> str:
    """Join a statement's comments into prose."""
    above, inside, beside = written.comments
    return prose([*above, *(text for _, text in inside), beside or ""])


def prose(comments: Iterable[str]) -> str:
    return " ".join(filter(None, (comment.lstrip("#").strip() for comment in comments)))


def _words(*parts: Expression | str) -> list[Piece]:
    """Join words and expressions. An inner comparison is bracketed, as in `(a > b) is true`."""
    pieces = []
    for part in parts:
        if isinstance(part, str):
            pieces.append(Piece("word", part))
        elif isinstance(part, Compare | Between | In | Includes | IsMissing | Not):
            pieces += [Piece("word", "("), *phrase(part), Piece("word", ")")]
        else:
            pieces += phrase(part, in_brackets=True)
    return pieces


def _between(separator: str, expressions: Iterable[Expression]) -> Iterator[Expression | str]:
    for position, expression in enumerate(expressions):
        yield from (separator, expression) if position else (expression,)
