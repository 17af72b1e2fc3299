"""Spells the model's expressions in FEEL.

FEEL's `=` and `in` are never null, and engines differ on `not` of a null. So `not` is moved onto
the comparisons, and each of those says what a blank gives.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal

from rulegen.interchange.dmn.feel.guards import guards_of
from rulegen.interchange.dmn.feel.logic import negated
from rulegen.interchange.dmn.feel.operators import calculated, concatenated, pieces_of
from rulegen.interchange.dmn.feel.rewrite import in_feels_terms
from rulegen.interchange.dmn.feel.syntax import spell_string
from rulegen.interchange.dmn.feel.text import (
    NULL_TEXT,
    FeelText,
    Precedence,
    conditional,
    infix,
    joined_by,
    run_of,
)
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
    children,
    number,
)
from rulegen.model.functions import TEXT_TESTS
from rulegen.model.text import SEPARATOR, SPACES
from rulegen.model.types import DATE, DAY_SECONDS, NUMBER, TEXT, Numeral, Value
from rulegen.support.errors import RulegenError
from rulegen.support.limits import MAX_FEEL_CHARACTERS

_RENAMED = {"ln": "log", "mod": "modulo", "round": "round half up"}
_PROPERTIES = ("year", "month", "day", "weekday", "hour")


class Speller:
    """Spells expressions, and records the built-in functions that they call.

    `reference` spells a name. `has_one_spelling` tells whether a text attribute that matches in
    any letter case may be compared with constants as they are written.
    """

    def __init__(
        self, reference: Callable[[Name], str], has_one_spelling: Callable[[Name], bool]
    ) -> None:
        self.called: set[str] = set()
        self._reference = reference
        self._ruled_out: frozenset[Expression] = frozenset()  # by the guards around this place
        self._has_one_spelling = has_one_spelling

    def value(self, expression: Expression) -> str:
        return self._value(expression).text

    def condition(self, condition: Expression) -> str:
        """Spell FEEL that is true when the condition is, and otherwise either false or null."""
        return self._holds(condition).text

    def constant(self, value: Value) -> str:
        match value:
            case None | bool():
                return "null" if value is None else str(value).lower()
            case str():
                return spell_string(value)
            case Numeral() if value.text.replace(".", "").lstrip("-").isdecimal():
                return value.text
            case date():
                function = "date and time" if isinstance(value, datetime) else "date"
                return self._function(function, spell_string(value.isoformat())).text
        return f"{Decimal(repr(value + 0.0)).normalize():f}"

    def needs_lower_case(self, *sides: Expression) -> bool:
        """Tell whether texts that are compared may match and yet be spelled differently."""
        first, *rest = sides
        if not first.type.is_textual or any(side.type.exact for side in sides):
            return False
        if first.type.values and all(side.type == first.type for side in rest):
            return False
        is_plain = isinstance(first, Name) and self._has_one_spelling(first)
        return not (is_plain and all(isinstance(side, Constant) for side in rest))

    def _holds(self, condition: Expression) -> FeelText:
        match condition := in_feels_terms(condition):
            case Logic(operator, operands):
                return joined_by(operator, map(self._holds, operands))
            case Not(operand) if not isinstance(opposite := negated(operand), Not):
                return self._holds(opposite)
            case Not(Between(subject, low, high)):
                return self._holds(
                    Logic("or", (Compare("<", subject, low), Compare(">", subject, high)))
                )
            case Not(operand):
                return infix(self._value(operand), "=", FeelText("false"))
            case Compare("=" | "!=" as sign) | In(negated=sign):
                sides = [side for side in children(condition) if not isinstance(side, Constant)]
                is_safe = sign in ("=", False) and not self.needs_lower_case(*children(condition))
                unsafe = sides[1:] if is_safe else sides
                guards = [self._value(IsMissing(side, negated=True)) for side in unsafe]
                return joined_by("and", [*guards, self._equality(condition)])
            case Compare(_, left) if _takes_nulls_as_equal(condition):
                present = self._value(IsMissing(left, negated=True))
                return joined_by("and", [present, self._spelled(condition)])
            case Call(function, (Name() as subject, *_)) if function in TEXT_TESTS:
                present = self._value(IsMissing(subject, negated=True))
                return joined_by("and", [present, self._spelled(condition)])
        return self._value(condition)

    def _value(self, expression: Expression) -> FeelText:
        expression, before, tests = (
            in_feels_terms(expression, keeps_false=True),
            self._ruled_out,
            [],
        )
        blanks = [IsMissing(children(expression)[0])] if _takes_nulls_as_equal(expression) else []
        for guard in (*guards_of(expression), *blanks):
            if guard not in self._ruled_out:
                tests.append(self._holds(guard))
                self._ruled_out |= {guard}
        spelled, self._ruled_out = self._spelled(expression), before
        spelled = conditional(joined_by("or", tests), NULL_TEXT, spelled) if tests else spelled
        if len(spelled.text) > MAX_FEEL_CHARACTERS:
            message = f"in FEEL this takes over {MAX_FEEL_CHARACTERS:,} characters"
            raise RulegenError(message, "name its inner parts with `let`")
        return spelled

    def _spelled(self, expression: Expression) -> FeelText:
        match expression:
            case Constant(value):
                text = self.constant(value)
                return FeelText(text, Precedence.POWER if text[0] == "-" else Precedence.ATOM)
            case Name():
                return self._name(expression)
            case Arithmetic():
                return self._arithmetic(expression)
            case Call(function, operands):
                return self._call(function, operands)
            case Compare("=" | "!=") | In():
                sides = (side for side in children(expression) if not isinstance(side, Constant))
                blanks = [self._value(IsMissing(side)) for side in sides]
                plain = self._equality(expression)
                return conditional(joined_by("or", blanks), NULL_TEXT, plain) if blanks else plain
            case Compare(sign, left, right):
                return infix(self._value(left), sign, self._value(right))
            case Between(subject, low, high):
                return self._value(
                    Logic("and", (Compare(">=", subject, low), Compare("<=", subject, high)))
                )
            case Includes(item, decision, is_negated):
                found = self._function("list contains", self._reference(decision), self.value(item))
                return infix(found, "!=" if is_negated else "=", FeelText("true"))
            case IsMissing(subject, is_negated):
                return infix(self._value(subject), "!=" if is_negated else "=", NULL_TEXT)
            case Not(operand):
                return self._function("not", self.value(operand))
            case Logic(operator, operands):
                return joined_by(operator, map(self._value, operands))

    def _name(self, name: Name) -> FeelText:
        if not name.type.items:
            return FeelText(self._reference(name))
        if not name.type.items.is_textual:
            message = f"DMN cannot use `{name}` as text, since it is a list of other values"
            raise RulegenError(message, f"test it with `VALUE in {name}`")
        text = self._function("string join", self._reference(name), spell_string(SEPARATOR))
        return conditional(infix(text, "=", FeelText('""')), NULL_TEXT, text)

    def _equality(self, test: Expression) -> FeelText:
        sides = children(test)
        spell = self._lowered if self.needs_lower_case(*sides) else self._value
        subject, *options = map(spell, sides)
        if isinstance(test, Compare):
            return infix(subject, test.operator, options[0])
        is_negated = isinstance(test, In) and test.negated
        if len(options) == 1:  # feelin misreads `x in (a) or …`
            return infix(subject, "!=" if is_negated else "=", options[0])
        among = infix(subject, "in", FeelText(f"({', '.join(each.text for each in options)})"))
        return self._function("not", among.text) if is_negated else among

    def _lowered(self, text: Expression) -> FeelText:
        if isinstance(text, Constant):
            return FeelText(spell_string(str(text.value).lower()))
        return self._function("lower case", self.value(text))

    def _arithmetic(self, run: Arithmetic) -> FeelText:
        if any(operand.type.is_temporal for operand in run.operands):
            left = run.operands[0]
            for sign, operand in zip(run.operators[:-1], run.operands[1:], strict=False):
                dates = [side.type for side in (left, operand) if side.type.is_temporal]
                left = calculated(left, sign, operand, dates[0] if len(dates) == 1 else NUMBER)
            return self._calendar_sum(left, run.operators[-1], run.operands[-1])
        return run_of(map(self._value, run.operands), list(run.operators))

    def _calendar_sum(self, left: Expression, sign: str, right: Expression) -> FeelText:
        if left.type.is_temporal and right.type.is_temporal:
            later, earlier = children(in_feels_terms(Compare("<", left, right)))
            gap = infix(self._value(later), "-", self._value(earlier))
            if later.type == DATE:
                return FeelText(f"({gap.text}).days")
            return infix(gap, "/", self._duration("P1D"))
        if not (left.type.is_temporal or right.type.is_temporal):
            return infix(self._value(left), sign, self._value(right))
        start, days = (left, right) if left.type.is_temporal else (right, left)
        if isinstance(days, Constant):
            exact = Decimal(self.constant(days.value)) * DAY_SECONDS
            seconds = int(exact.to_integral_value(ROUND_HALF_UP))
            whole, rest = divmod(abs(seconds), DAY_SECONDS)
            step = self._duration("-" * (seconds < 0) + f"P{whole}D" + f"T{rest}S" * (rest > 0))
            return infix(self._value(start), sign, step)
        is_day = start.type == DATE
        count = (
            days if is_day else Call("round", (calculated(days, "*", number(DAY_SECONDS)),), NUMBER)
        )
        step = infix(self._duration("P1D" if is_day else "PT1S"), "*", self._value(count))
        moved = infix(self._value(start), sign, step)
        is_whole = Compare("=", days, Call("floor", (days,), NUMBER))
        return conditional(self._holds(is_whole), moved, NULL_TEXT) if is_day else moved

    def _call(self, function: str, operands: tuple[Expression, ...]) -> FeelText:
        if function in TEXT_TESTS:
            return joined_by("or", (self._search(function, operands[0], p) for p in operands[1:]))
        if function == "if":
            return conditional(self._holds(operands[0]), *map(self._value, operands[1:]))
        if function == "concat":
            return joined_by("+", map(self._value, pieces_of(_trimmed(operands))))
        first, *rest = values = list(map(self._value, operands))
        match function:
            case "negate":
                return FeelText(f"-{first.within(Precedence.POWER)}", Precedence.POWER)
            case "power":
                return infix(first, "**", rest[0])
            case "coalesce":
                result = values.pop()
                for value in reversed(values):
                    result = conditional(infix(value, "!=", NULL_TEXT), value, result)
                return result
            case "years" | "months":
                gap = self._function("years and months duration", first.text, rest[0].text).text
                months = FeelText(f"12 * {gap}.years + {gap}.months", Precedence.SUM)
                return FeelText(f"{gap}.years") if function == "years" else months
            case "round" if not rest:
                values.append(FeelText("0"))
            case "round" if "." in rest[0].text or not isinstance(operands[1], Constant):
                values[1] = self._function("round down", rest[0].text, "0")
        if function in _PROPERTIES:
            return FeelText(f"{first.within(Precedence.POWER)}.{function}")
        return self._function(_RENAMED.get(function, function), *(each.text for each in values))

    def _search(self, function: str, subject: Expression, part: Expression) -> FeelText:
        """Search text for a part. A space at the part's edge also matches the text's edge."""
        wanted = str(part.value) if isinstance(part, Constant) else ""
        wanted = _stripped(wanted, function == "starts_with", function == "ends_with")
        space = Constant(" ", TEXT)
        pieces = [*[space] * (wanted[:1] == " "), subject, *[space] * (wanted[-1:] == " ")]
        text = joined_by("+", map(self._value, pieces)).text
        if not subject.type.exact:
            text, wanted = self._function("lower case", text).text, wanted.lower()
        return self._function(function.replace("_", " "), text, spell_string(wanted))

    def _duration(self, text: str) -> FeelText:
        return self._function("duration", spell_string(text))

    def _function(self, name: str, *arguments: str) -> FeelText:
        self.called.add(name)
        return FeelText(f"{name}({', '.join(arguments)})")


def _takes_nulls_as_equal(test: Expression) -> bool:
    """Tell whether a test could be `null <= null`, which is true in Drools."""
    is_weak = isinstance(test, Compare) and test.operator in ("<=", ">=")
    return is_weak and not any(isinstance(side, Constant) for side in children(test))


def _stripped(text: str, at_start: bool, at_end: bool) -> str:
    text = text.lstrip(SPACES) if at_start else text
    return text.rstrip(SPACES) if at_end else text


def _trimmed(pieces: Iterable[Expression]) -> Expression:
    """Join pieces of text without the spaces around the whole, as `concat` does."""
    inner = (
        _trimmed(p.operands) if pieces_of(p) != (p,) and isinstance(p, Call) else p for p in pieces
    )
    flat = pieces_of(concatenated(*inner))
    return concatenated(
        *(
            replace(piece, value=_stripped(str(piece.value), at == 0, at == len(flat) - 1))
            if isinstance(piece, Constant)
            else piece
            for at, piece in enumerate(flat)
        )
    )
