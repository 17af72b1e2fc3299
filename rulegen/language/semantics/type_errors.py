"""Words the errors about an expression's type."""

from rulegen.language.source import ErrorReported, Node, Source, kind_of
from rulegen.model.types import NUMBER, Type

DESCRIBED = {
    "number": "a number",
    "boolean": "true or false",
    "date": "a date",
    "date time": "a date time",
    "text": "text",
    "listed": "a listed value",
}
# This is the help for a type error, by the kind of type that was expected.
HELP = {
    "number": "a number has no quotes; days are added to a date, or one date is taken from another",
    "boolean": "compare it with something; `x = a or b` is written `x in (a, b)`",
    "date": "a date is written without quotes, like `2024-01-31`",
    "date time": "a date time is written without quotes, like `2024-01-31T17:30`",
    "text": "text goes in double quotes",
    "listed": "write one of the listed values, or an attribute that has no other values",
}
_NOT_A_NUMBER = {
    "boolean": "write `if(CONDITION, 1, 0)`, or add up rules with `decide sum`",
    "text": "write `concat(a, b)` to join text, or declare the input as `number`",
    "listed": "give each value its number with a `decide`",
}


def mismatch(source: Source, node: Node, found: Type, wanted: Type) -> ErrorReported:
    """Report that an expression has one type where another belongs."""
    is_, belongs = DESCRIBED[found.kind], DESCRIBED[wanted.kind]
    message = f"`{source.at(node)}` is {is_}, where {belongs} belongs"
    if found.is_temporal and wanted.is_temporal:
        help = "`date(t)` is the day of a date time; a day runs from `2024-01-31T00:00` to "
        help += "`2024-01-31T23:59:59`"
        return source.error(node, message, help)
    help = HELP[wanted.kind]
    if wanted == NUMBER and kind_of(node) != "STRING":
        help = _one_value(found) or _NOT_A_NUMBER.get(found.kind, help)
    return source.error(node, message, help)


def _one_value(type: Type) -> str | None:
    """Explain a type such as `money`, which is a list of that one word."""
    if len(type.values) != 1:
        return None
    (word,) = type.values
    meant = f"{word} number" if word.lower() in ("whole", "required") else "number"
    return f"`{word}` is not a type, so it is a list of one value; did you mean `{meant}`?"


def how_to_order(type: Type) -> str:
    if help := _one_value(type):
        return help
    if type.values:
        return "start its list with `ordered`, lowest value first, or write `=` or `in (…)`"
    return "only numbers, dates and `ordered` lists do; write `=` or `in (…)`"
