"""Translates those of FEEL's built-in functions and properties that the rule language can mean."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import partial, reduce
from typing import NamedTuple

from rulegen.interchange.dmn.feel.logic import UNKNOWN, joined, negated, truth
from rulegen.interchange.dmn.feel.operators import (
    Operators,
    calculated,
    call,
    chosen,
    concatenated,
    is_in_case,
    is_padded,
    pieces_of,
)
from rulegen.interchange.dmn.feel.values import (
    Duration,
    FeelValue,
    Joined,
    ListValue,
    Recased,
    Untyped,
    described,
    is_null,
    no_equivalent,
)
from rulegen.model.expressions import FALSE, Compare, Constant, Expression, Name, number
from rulegen.model.functions import TEXT_TESTS
from rulegen.model.text import SEPARATOR
from rulegen.model.types import BOOLEAN, DATE, DATE_TIME, DAY_SECONDS, NUMBER, TEXT, Type
from rulegen.support.formatting import shown

_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DAYS = re.compile(
    r"(-?)P(?=.)(?:(\d{1,15})D)?(?:T(?=.)(?:(\d{1,15})H)?(?:(\d{1,15})M)?(?:(\d{1,15})S)?)?"
)
_MONTHS = re.compile(r"(-?)P(?=.)(?:(\d{1,15})Y)?(?:(\d{1,15})M)?")
_DAY_PARTS = ("year", "month", "day", "weekday")
_CALENDAR_PARTS = {DATE: _DAY_PARTS, DATE_TIME: (*_DAY_PARTS, "hour")}
_ZERO = number(0)


class BuiltIn(NamedTuple):
    """Describes a built-in function. With no `parameters`, it takes a list or its items."""

    translate: Callable[..., FeelValue]
    parameters: tuple[str, ...] = ()
    optional: int = 0


def temporal(text: str) -> FeelValue:
    """Read the text of a date, a date and time, or a duration."""
    with suppress(ValueError):
        if re.fullmatch(_DAY, text):
            return Constant(date.fromisoformat(text), DATE)
        if re.fullmatch(_DAY + r"T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.0+)?", text):
            return Constant(datetime.fromisoformat(text), DATE_TIME)
    if found := _MONTHS.fullmatch(text):
        years, months = (int(found[1] + (part or "0")) for part in found.groups()[1:])
        return Duration("months", number(12 * years + months), is_whole=True)
    if found := _DAYS.fullmatch(text):
        days, hours, minutes, seconds = (int(found[1] + (p or "0")) for p in found.groups()[1:])
        seconds += 60 * (minutes + 60 * (hours + 24 * days))
        if seconds % DAY_SECONDS:
            return Duration("days", calculated(number(seconds), "/", number(DAY_SECONDS)), False)
        return Duration("days", number(seconds // DAY_SECONDS), is_whole=True)
    help = "it has dates, and date times in whole seconds with no zone"
    raise no_equivalent(f"the time {shown(text)}", help)


def property_of(operators: Operators, value: FeelValue, name: str) -> FeelValue:
    """Translate a path such as `born.year`."""
    match value, name:
        case (Duration("days", amount), "days") if value.is_whole:
            return amount
        case Duration("days", amount), "days":
            return _toward_zero(operators, amount)
        case Duration("months", amount), "years":
            return _toward_zero(operators, calculated(amount, "/", number(12)))
        case Duration("months", amount), "months":
            years = operators.single(property_of(operators, value, "years"))
            return calculated(amount, "-", calculated(number(12), "*", years))
    if is_null(value):
        return value
    if isinstance(value, Expression) and name in _CALENDAR_PARTS.get(value.type, ()):
        return call(name, value)
    raise no_equivalent(f"`.{name}` of {described(value)}")


def _plain(function: str, operators: Operators, *numbers: FeelValue) -> Expression:
    return call(function, *operators.alike(numbers, NUMBER))


def _abs(operators: Operators, value: FeelValue) -> FeelValue:
    if isinstance(value, Duration):
        return Duration(value.unit, call("abs", value.amount), value.is_whole)
    return _plain("abs", operators, value)


def _has_remainder(remainder: int, operators: Operators, value: FeelValue) -> Expression:
    return _equals(_plain("mod", operators, value, number(2)), remainder)


def _equals(value: Expression, constant: float) -> Expression:
    return UNKNOWN if is_null(value) else Compare("=", value, number(constant))


def _scale(operators: Operators, places: FeelValue) -> Expression:
    match places := operators.single(places, NUMBER):
        case Constant(float(count)) if abs(count) <= 15:
            return number(10 ** int(count))
    return call("power", number(10), _toward_zero(operators, places))


def _stepped(
    function: str, operators: Operators, value: FeelValue, places: FeelValue = _ZERO
) -> Expression:
    """Translate `floor` or `ceiling`, to so many places."""
    size = operators.single(value, NUMBER)
    if places == _ZERO:
        return call(function, size)
    scale = _scale(operators, places)
    return calculated(call(function, calculated(size, "*", scale)), "/", scale)


def _by_sign(
    below: str, above: str, operators: Operators, value: FeelValue, places: FeelValue = _ZERO
) -> Expression:
    size = operators.repeatable(operators.single(value, NUMBER))
    branches = (_stepped(function, operators, size, places) for function in (below, above))
    return chosen(operators.compare("<", size, _ZERO), *branches)


_toward_zero = partial(_by_sign, "ceiling", "floor")


def _half_up(operators: Operators, value: FeelValue, places: FeelValue = _ZERO) -> Expression:
    if isinstance(places, Constant) and isinstance(places.value, float):
        places = number(int(places.value))
    return _plain("round", operators, value, *[places] * (places != _ZERO))


def _with_ties(
    tied: Callable[..., Expression], operators: Operators, value: FeelValue, places: FeelValue
) -> Expression:
    """Round to the nearest, and as `tied` does where the value is halfway."""
    size = operators.repeatable(operators.single(value, NUMBER))
    fraction = call("mod", calculated(size, "*", _scale(operators, places)), number(1))
    nearest = _half_up(operators, size, places)
    return chosen(_equals(fraction, 0.5), tied(operators, size, places), nearest)


def _to_even(operators: Operators, tie: Expression, places: FeelValue) -> Expression:
    half = _half_up(operators, calculated(tie, "/", number(2)), places)
    return calculated(number(2), "*", half)


def _items(values: Sequence[FeelValue]) -> Sequence[FeelValue]:
    return values[0].items if len(values) == 1 and isinstance(values[0], ListValue) else values


def _extreme(function: str, operators: Operators, *values: FeelValue) -> Expression:
    found = operators.alike(_items(values))
    if len(found) < 2 or any(map(is_null, found)):
        return found[0] if len(found) == 1 else Constant(None, found[0].type if found else NUMBER)
    if not found[0].type.is_numeric:
        raise no_equivalent(f"`{function}` of {described(found[0])}")
    return call(function, *found, type=found[0].type)


def _total(sign: str, operators: Operators, *values: FeelValue) -> Expression:
    found = operators.alike(_items(values), NUMBER) or [Constant(None, NUMBER)]
    return reduce(lambda total, each: calculated(total, sign, each), found)


def _mean(operators: Operators, *values: FeelValue) -> Expression:
    return calculated(_total("+", operators, *values), "/", number(len(_items(values))))


def _logic(operator: str, operators: Operators, *values: FeelValue) -> Expression:
    return joined(operator, operators.alike(_items(values), BOOLEAN))


def _not(operators: Operators, value: FeelValue) -> Expression:
    return negated(operators.single(value, BOOLEAN))


def _or_else(operators: Operators, value: FeelValue, default: FeelValue) -> FeelValue:
    first, second = operators.alike([value, default])
    return chosen(operators.compare("=", first, Constant(None, first.type)), second, first)


def _list_contains(operators: Operators, items: FeelValue, wanted: FeelValue) -> Expression:
    if not (isinstance(items, ListValue) or (isinstance(items, Name) and items.type.items)):
        raise no_equivalent(f"`list contains` on {described(items)}", "an input cannot be a list")
    return operators.member(wanted, [items])


def _string_join(operators: Operators, items: FeelValue, delimiter: FeelValue) -> Joined:
    match items, delimiter:
        case Name(name, Type(exact=exact, items=Type(is_textual=True))), Constant(text) if (
            text == SEPARATOR
        ):
            return Joined(Name(name, Type("text", exact=exact)))
    raise no_equivalent("`string join`", f'only collected text can be joined, by "{SEPARATOR}"')


def _recased(recase: Callable[[str], str], operators: Operators, value: FeelValue) -> FeelValue:
    text = operators.operand(value, TEXT)
    if isinstance(text, Constant):
        return text if is_null(text) else Constant(recase(str(text.value)), TEXT)
    pieces = (
        operators.declarations.helper(p, TEXT) if p.type.exact else p for p in pieces_of(text)
    )
    return Recased(concatenated(*pieces), recase)


def _search(function: str, operators: Operators, value: FeelValue, match: FeelValue) -> Expression:
    text = value.text if isinstance(value, Recased) else operators.operand(value, TEXT)
    part = operators.operand(match, TEXT)
    if is_null(text) or is_null(part):
        return UNKNOWN
    if not isinstance(part, Constant) or not part.value:
        raise no_equivalent("searching text for anything but a constant that is not empty")
    if isinstance(text, Constant):
        return truth(TEXT_TESTS[function](str(text.value), str(part.value)))
    if not is_in_case(part, value):
        return chosen(operators.compare("=", text, Constant(None, TEXT)), UNKNOWN, FALSE)
    if is_padded(text) or is_padded(part):
        # The rule language drops spaces at the ends, so a mark that the part lacks goes there.
        mark = next(chr(code) for code in range(0x2500, 0x2580) if chr(code) not in str(part.value))
        text = concatenated(Constant(mark, TEXT), text, Constant(mark, TEXT))
        start, end = mark * (function == "starts_with"), mark * (function == "ends_with")
        part = Constant(f"{start}{part.value}{end}", TEXT)
    text = text if isinstance(value, Recased) else operators.case_sensitive(text)
    return call(function, text, part, type=BOOLEAN)


def _converted(type: Type, operators: Operators, value: FeelValue, *more: FeelValue) -> FeelValue:
    """Translate `date` or `date and time`."""
    match value, *more:
        case Constant(float(year)), Constant(float(month)), Constant(float(day)):
            return temporal(f"{year:04g}-{month:02g}-{day:02g}")
        case [Constant(str(text))]:
            is_day = type == DATE_TIME and re.fullmatch(_DAY, text)
            return operators.single(temporal(f"{text}T00:00:00" if is_day else text), type)
        case [Untyped()]:
            return operators.single(value, type)
        case [_] if (found := operators.single(value)).type == type or is_null(found):
            return operators.single(found, type)
        case [_] if (found := operators.single(value)).type == DATE_TIME:
            return call("date", found, type=DATE)
    raise no_equivalent(f"making a {type.kind} from {described(value)} that is not a constant")


def _duration(_: Operators, value: FeelValue) -> FeelValue:
    if isinstance(value, Constant) and isinstance(found := temporal(str(value.value)), Duration):
        return found
    raise no_equivalent(f"making a duration from {described(value)}")


def _months_between(operators: Operators, *dates: FeelValue) -> Duration:
    return Duration("months", call("months", *operators.alike(dates, DATE)), is_whole=True)


def _string(operators: Operators, value: FeelValue) -> Expression:
    if (found := operators.operand(value)).type.is_textual:
        return found
    raise no_equivalent(f"`string` of {described(found)}")


_ROUNDING = ("n", "scale")
_SEARCHING = ("string", "match")

BUILT_INS = {
    "abs": BuiltIn(_abs, ("n",)),
    "sqrt": BuiltIn(partial(_plain, "sqrt"), ("number",)),
    "exp": BuiltIn(partial(_plain, "exp"), ("number",)),
    "log": BuiltIn(partial(_plain, "ln"), ("number",)),
    "modulo": BuiltIn(partial(_plain, "mod"), ("dividend", "divisor")),
    "even": BuiltIn(partial(_has_remainder, 0), ("number",)),
    "odd": BuiltIn(partial(_has_remainder, 1), ("number",)),
    "floor": BuiltIn(partial(_stepped, "floor"), _ROUNDING, optional=1),
    "ceiling": BuiltIn(partial(_stepped, "ceiling"), _ROUNDING, optional=1),
    "round up": BuiltIn(partial(_by_sign, "floor", "ceiling"), _ROUNDING, optional=1),
    "round down": BuiltIn(_toward_zero, _ROUNDING, optional=1),
    "round half up": BuiltIn(_half_up, _ROUNDING, optional=1),
    "round half down": BuiltIn(partial(_with_ties, _toward_zero), _ROUNDING),
    "decimal": BuiltIn(partial(_with_ties, _to_even), _ROUNDING),
    "min": BuiltIn(partial(_extreme, "min")),
    "max": BuiltIn(partial(_extreme, "max")),
    "sum": BuiltIn(partial(_total, "+")),
    "product": BuiltIn(partial(_total, "*")),
    "mean": BuiltIn(_mean),
    "all": BuiltIn(partial(_logic, "and")),
    "any": BuiltIn(partial(_logic, "or")),
    "not": BuiltIn(_not, ("negand",)),
    "get or else": BuiltIn(_or_else, ("value", "default")),  # Camunda's
    "list contains": BuiltIn(_list_contains, ("list", "element")),
    "string join": BuiltIn(_string_join, ("list", "delimiter")),
    "string": BuiltIn(_string, ("from",)),
    "lower case": BuiltIn(partial(_recased, str.lower), ("string",)),
    "upper case": BuiltIn(partial(_recased, str.upper), ("string",)),
    "contains": BuiltIn(partial(_search, "contains"), _SEARCHING),
    "starts with": BuiltIn(partial(_search, "starts_with"), _SEARCHING),
    "ends with": BuiltIn(partial(_search, "ends_with"), _SEARCHING),
    "date": BuiltIn(partial(_converted, DATE), ("from", "month", "day"), optional=2),
    "date and time": BuiltIn(partial(_converted, DATE_TIME), ("from",)),
    "duration": BuiltIn(_duration, ("from",)),
    "years and months duration": BuiltIn(_months_between, ("from", "to")),
}
