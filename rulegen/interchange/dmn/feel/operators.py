"""Gives FEEL's operators their meaning as expressions of the model.

The two differ on nulls: in FEEL `null = 1` is false and `null != 1` is true, where the rule
language calls both unknown. So each equality says here what a blank gives.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from rulegen.interchange.dmn.feel.guards import guards_of
from rulegen.interchange.dmn.feel.logic import (
    UNKNOWN,
    joined,
    missing,
    negated,
    present,
    truth,
    when_true,
)
from rulegen.interchange.dmn.feel.values import (
    EXACT_TEXT,
    NULL,
    Closure,
    Declarations,
    Duration,
    FeelValue,
    Joined,
    ListValue,
    Recased,
    Structure,
    UnaryTest,
    Untyped,
    described,
    described_type,
    is_null,
    no_equivalent,
)
from rulegen.model.expressions import (
    COMPARISONS,
    FALSE,
    Arithmetic,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    Name,
    names_in,
    terms,
    walk,
)
from rulegen.model.functions import FUNCTIONS
from rulegen.model.text import trim
from rulegen.model.types import BOOLEAN, NUMBER, TEXT, Type
from rulegen.support.errors import RulegenError
from rulegen.support.limits import MAX_INLINED_CALLS

# An operand with more parts than this gets a name before it is repeated.
_MOST_REPEATED = 30


def call(function: str, *operands: Expression, type: Type = NUMBER) -> Expression:
    """Call a function of the rule language that gives missing if an argument is."""
    if any(map(is_null, operands)):
        return Constant(None, type)
    return Call(function, operands, type)


def calculated(left: Expression, sign: str, right: Expression, type: Type = NUMBER) -> Expression:
    """Make `left SIGN right`, which is missing if either side is."""
    if is_null(left) or is_null(right):
        return Constant(None, type)
    is_run = isinstance(left, Arithmetic) and (left.operators[0] in "+-") == (sign in "+-")
    if isinstance(left, Arithmetic) and is_run:
        return Arithmetic((*left.operands, right), (*left.operators, sign), type)
    return Arithmetic((left, right), (sign,), type)


def chosen(condition: Expression, first: Expression, second: Expression) -> Expression:
    """Make `if(condition, first, second)`, of two expressions that are alike."""
    condition = when_true(condition)
    types = [branch.type for branch in (first, second) if not is_null(branch)]
    if isinstance(condition, Constant) or not types:
        return second if condition == FALSE else first
    if is_null(first) and set(terms(condition, "or")) <= set(guards_of(second, is_argument=True)):
        return second
    type = FUNCTIONS["if"].result_type(types)
    for kept, other, test in ((first, second, present), (second, first, missing)):
        if condition == test(kept):
            return kept if is_null(other) else Call("coalesce", (kept, other), type)
    return Call("if", (condition, first, second), type)


def pieces_of(text: Expression) -> tuple[Expression, ...]:
    """List the pieces that a text is concatenated from."""
    return text.operands if isinstance(text, Call) and text.function == "concat" else (text,)


def concatenated(*texts: Expression) -> Expression:
    if any(map(is_null, texts)):
        return NULL
    pieces: list[Expression] = []
    for piece in (piece for text in texts for piece in pieces_of(text)):
        if pieces and isinstance(piece, Constant) and isinstance(last := pieces[-1], Constant):
            pieces[-1] = Constant(f"{last.value}{piece.value}", TEXT)
        else:
            pieces.append(piece)
    pieces = [piece for piece in pieces if piece != Constant("", TEXT)] or pieces
    type = Type("text", exact=any(piece.type.exact for piece in pieces))
    return Call("concat", tuple(pieces), type) if pieces[1:] else pieces[0]


def is_padded(text: Expression) -> bool:
    """Tell whether text is empty, or has a space at an end, which the rule language would drop."""
    first, last = pieces_of(text)[0], pieces_of(text)[-1]
    ends = [(first, slice(1)), (last, slice(-1, None))]
    return any(
        isinstance(piece, Constant) and isinstance(piece.value, str) and not trim(piece.value[end])
        for piece, end in ends
    )


class Operators:
    """Applies FEEL's operators, and settles the types of untyped inputs as it does."""

    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        self._calls = 0
        self._callers: list[Closure] = []

    def invoke(
        self, function: Closure, arguments: Mapping[str, FeelValue], name: str | None
    ) -> FeelValue:
        """Inline a call. A parameter that has no argument is null."""
        self._calls += 1
        if any(caller is function for caller in self._callers):
            raise no_equivalent("a function that calls itself")
        if self._calls > MAX_INLINED_CALLS:
            raise RulegenError(f"the file makes over {MAX_INLINED_CALLS:,} calls of its functions")
        given = {key: self.shared(arguments.get(key, NULL)) for key in function.parameters}
        self._callers.append(function)
        try:
            return function.call(given, name)
        finally:
            self._callers.pop()

    def settled(self, value: FeelValue) -> FeelValue:
        """Give an untyped input as a name, if its type is known by now."""
        if isinstance(value, Untyped):
            return self.declarations.known_input(value.name) or value
        return value

    def single(self, value: FeelValue, type: Type | None = None) -> Expression:
        """Require a value that the rule language can hold, and that is of `type` if it is given."""
        found = self.operand(value, type)
        if found.type.is_textual and is_padded(found):
            help = "rulegen takes blank text as missing, and drops the spaces around any other"
            raise no_equivalent("text that is empty, or starts or ends with a space", help)
        return found

    def operand(self, value: FeelValue, type: Type | None = None) -> Expression:
        """Do as `single` does, but let text keep the spaces at its ends."""
        if isinstance(value := self.settled(value), Untyped):
            if type is None:
                help = "give the input, or the table's column, a type"
                raise RulegenError(f"cannot tell the type of `{value.name}`", help)
            return self.declarations.input(value.name, EXACT_TEXT if type.is_textual else type)
        value = value.text if isinstance(value, Joined) else value
        if not isinstance(value, Expression) or value.type.items:
            raise no_equivalent(f"{described(value)} in this place")
        if type and is_null(value):
            return Constant(None, type)
        if type and described(value) != described_type(type):
            raise RulegenError(f"expected {described_type(type)}, found {described(value)}")
        return value

    def alike(self, values: Sequence[FeelValue], type: Type | None = None) -> list[Expression]:
        """Require single values of one type, which is that of the first that shows any."""
        values = [self.settled(value) for value in values]
        typed = (v.type for v in values if isinstance(v, Expression) and not is_null(v))
        type = type or next(typed, None)
        return [self.single(value, type) for value in values]

    def repeatable(self, value: Expression) -> Expression:
        """Name a long expression, so that using it twice does not double the whole."""
        is_long = next(islice(walk(value), _MOST_REPEATED, None), None) is not None
        return self.declarations.helper(value) if is_long and not is_padded(value) else value

    def shared(self, value: FeelValue) -> FeelValue:
        """Prepare a value of any kind to be used more than once."""
        if isinstance(value, Duration):
            return replace(value, amount=self.repeatable(value.amount))
        return self.repeatable(value) if isinstance(value, Expression) else value

    def case_sensitive(self, text: Expression) -> Expression:
        """Make letter case count in text that is built from constants alone."""
        if isinstance(text, Constant) or not text.type.is_textual or text.type.exact:
            return text
        if any(name.type.is_textual and not name.type.exact for name in names_in(text)):
            return text  # the rule file that was exported matches this in any case
        return self.declarations.helper(text, EXACT_TEXT)

    def choice(self, condition: FeelValue, first: FeelValue, second: FeelValue) -> FeelValue:
        """Translate `if`, which takes its second branch unless the condition is true."""
        test = self.single(condition, BOOLEAN)
        shapes = [branch for branch in (first, second) if not is_null(branch)]
        structures = [shape for shape in shapes if isinstance(shape, Structure)]
        if not structures or structures != shapes:
            return chosen(test, *self.alike([first, second]))
        keys = dict.fromkeys(key for structure in structures for key in structure.parts)
        sides = [side.parts if isinstance(side, Structure) else {} for side in (first, second)]
        test = self.repeatable(test)
        return Structure({k: self.choice(test, *(s.get(k, NULL) for s in sides)) for k in keys})

    def compare(self, sign: str, left: FeelValue, right: FeelValue) -> Expression:
        if sign == "!=":
            return negated(self.compare("=", left, right))
        if sign == "=" and (is_null(left) or is_null(right)):
            return self._is_null(right if is_null(left) else left)
        if sign == "=" and isinstance(left, Joined) and right == Constant("", TEXT):
            return missing(left.text)
        first, second = self._comparable([left, right])
        if is_null(first) or is_null(second):
            return UNKNOWN
        if sign != "=" and not first.type.is_numeric:
            raise no_equivalent(f"`{sign}` on {described(first)}")
        if isinstance(first, Constant) and isinstance(second, Constant):
            return truth(COMPARISONS[sign](first.value, second.value))
        if sign != "=":
            return Compare(sign, first, second)
        if isinstance(first, Constant):
            first, second = second, first
        if isinstance(left, Recased) or isinstance(right, Recased):
            recased = left if isinstance(left, Recased) else right
            if isinstance(second, Constant) and not is_in_case(second, recased):
                return FALSE
        first, second = self.repeatable(first), self.repeatable(second)
        equal = joined("and", [present(first), present(second), Compare("=", first, second)])
        return joined("or", [joined("and", [missing(first), missing(second)]), equal])

    def member(self, subject: FeelValue, tests: Sequence[FeelValue]) -> Expression:
        """Translate `subject in (tests)`, where each test is a value, a list or a range."""
        flat = [each for t in tests for each in (t.items if isinstance(t, ListValue) else [t])]
        values = [each for each in flat if isinstance(each, Constant) and not is_null(each)]
        if len(values) < 2 or isinstance(subject, Constant | Recased):
            return joined("or", (self._meets(subject, test) for test in flat))
        first, *options = self._comparable([subject, *values])
        first = self.repeatable(first)
        among = joined("and", [present(first), In(first, tuple(options))])
        rest = (each for each in flat if not isinstance(each, Constant) or is_null(each))
        return joined("or", [among, *(self._meets(first, test) for test in rest)])

    def _meets(self, subject: FeelValue, test: FeelValue) -> Expression:
        match test:
            case UnaryTest(limits):
                match parts := [self.compare(sign, subject, limit) for sign, limit in limits]:
                    case [Compare(">=", value, low), Compare("<=", _, high)]:
                        return Between(value, low, high)
                return joined("and", parts)
            case Name(type=Type(items=Type() as item)):
                wanted = self.single(subject, item)
                if not isinstance(wanted, Constant) or is_null(wanted):
                    raise no_equivalent("searching a list for anything but a constant")
                return Includes(wanted, test)
        return self.compare("=", subject, test)

    def _is_null(self, value: FeelValue) -> Expression:
        match value:
            case Untyped(name):
                return missing(self.declarations.input(name, None))
            case Duration(amount=inner) | Recased(inner):
                return missing(inner)
            case Joined():
                raise no_equivalent("comparing a joined list with null")
        return missing(self.single(value))

    def _comparable(self, values: Sequence[FeelValue]) -> list[Expression]:
        durations = [value for value in values if isinstance(value, Duration)]
        if len(durations) == len(values) and len({each.unit for each in durations}) == 1:
            return [each.amount for each in durations]
        recased = {value.recase for value in values if isinstance(value, Recased)}
        if len(recased) == 1 and all(isinstance(v, Recased | Constant) for v in values):
            return self.alike([v.text if isinstance(v, Recased) else v for v in values])
        found = self.alike(values)
        if found[0].type.is_textual and not any(each.type.exact for each in found):
            return list(map(self.case_sensitive, found))
        return found

    def arithmetic(self, left: FeelValue, sign: str, right: FeelValue) -> FeelValue:
        left, right = self.settled(left), self.settled(right)
        if isinstance(left, Duration) or isinstance(right, Duration):
            return self._with_duration(left, sign, right)
        typed = [v.type for v in (left, right) if isinstance(v, Expression) and not is_null(v)]
        if sign == "+" and typed and typed[0].is_textual:
            return concatenated(self.operand(left, TEXT), self.operand(right, TEXT))
        if sign == "-" and typed and typed[0].is_temporal:
            later, earlier = self.alike([left, right])
            return Duration("days", calculated(later, "-", earlier), typed[0].kind == "date")
        if sign in "+-" and isinstance(left, Untyped) and isinstance(right, Untyped):
            self.single(left)  # they may be numbers, text or dates
        return calculated(self.single(left, NUMBER), sign, self.single(right, NUMBER))

    def _with_duration(self, left: FeelValue, sign: str, right: FeelValue) -> FeelValue:
        match left, sign, right:
            case Duration() as one, "+" | "-" | "/", Duration() as other if one.unit == other.unit:
                amount = calculated(one.amount, sign, other.amount)
                is_whole = one.is_whole and other.is_whole
                return amount if sign == "/" else Duration(one.unit, amount, is_whole)
            case Duration("days") as days, "*" | "/", _:
                amount = calculated(days.amount, sign, self.single(right, NUMBER))
                return replace(days, amount=amount, is_whole=False)
            case _, "*", Duration("days"):
                return self._with_duration(right, sign, left)
            case Duration(), "+", _ if not isinstance(right, Duration):
                return self._with_duration(right, sign, left)
            case _, "+" | "-", Duration("days", amount, is_whole):
                start = self.single(left)
                if start.type.kind == "date" and not is_whole:  # FEEL counts from its midnight
                    amount = call("floor" if sign == "+" else "ceiling", amount)
                if start.type.is_temporal or is_null(start):
                    return calculated(start, sign, amount, start.type)
            case _, "+" | "-", Duration("months"):
                help = "compare `years and months duration(a, b)` with it instead"
                raise no_equivalent("moving by months or years", help)
        raise no_equivalent(f"`{sign}` between {described(left)} and {described(right)}")


def is_in_case(constant: Constant, text: FeelValue) -> bool:
    """Tell whether a constant can be found in `text`, whose letter case may have been changed."""
    return not isinstance(text, Recased) or text.recase(str(constant.value)) == constant.value
