"""Says how SQL spells each function in `model.functions`.

A spelling is a format string. `{0}` and `{1}` are the operands and `{all}` is all of them, with
commas. `{bracketed}` is the first, in brackets unless it is a name, and `{number}` is the engine's
type for numbers. A spelling that has to calculate is a function that returns such a string.

Where a function has no finite result, its spelling must give NULL, since engines raise an error.
An engine that differs says so in its `Dialect.functions`.
"""

from collections.abc import Callable, Sequence
from functools import partial

from rulegen.model.expressions import Constant
from rulegen.model.functions import GREATEST_LOG, LARGEST_TOLERANCE, LEAST_LOG, WHOLE_FROM
from rulegen.model.types import CALENDAR_ENDS, DATE, DATE_TIME, Type
from rulegen.plan.terms import Term
from rulegen.targets.sql.syntax.layout import case
from rulegen.targets.sql.syntax.spelling import Spelling

_SMALLEST_POWER = 1e-307
_CAP = f"{LARGEST_TOLERANCE:.0e}"  # with an exponent, it is a float on every engine
_WHOLE = f"{WHOLE_FROM:.0f}e0"


def _ratio_power(operands: Sequence[Term], spell: Spelling) -> str:
    """Spell a power that is 0 where it is too small to hold, which is an error on some engines."""
    exponent = operands[1]
    assert isinstance(exponent, Constant) and isinstance(exponent.value, float)
    smallest = spell.number(_SMALLEST_POWER ** (1 / exponent.value), beside_double=True)
    return f"CASE WHEN {{0}} < {smallest} THEN {spell.number(0)} ELSE power({{0}}, {{1}}) END"


def _power(operands: Sequence[Term], spell: Spelling) -> str:
    """Spell a power, checking first by its logarithm that it is in range."""
    zero, one, exponent = spell.number(0), spell.number(1), operands[1]
    logarithm = spelling_of("ln", (), spell).partition("(")[0]
    # Multiplying by the exponent could itself overflow, so the limit is divided by it.
    size = f"sign({{1}}) * {logarithm}(abs(nullif({{0}}, 0)))"
    whole = f"floor(CASE WHEN abs({{1}}) < {_WHOLE} THEN {{1}} END)"
    arms = [
        f"WHEN {{0}} = 0 THEN CASE WHEN {{1}} > 0 THEN {zero} WHEN {{1}} = 0 THEN {one} END",
        f"WHEN {{0}} < 0 AND {{1}} <> {whole} THEN NULL",
        f"WHEN {size} < {LEAST_LOG} / (abs({{1}}) + 1e-9) THEN {zero}",
        f"WHEN {size} <= {GREATEST_LOG} / (abs({{1}}) + 1e-9) THEN power({{0}}, {{1}})",
    ]
    if isinstance(exponent, Constant) and isinstance(n := exponent.value, float) and n.is_integer():
        del arms[1]
    return case("CASE", arms)


def _concat(operands: Sequence[Term], spell: Spelling) -> str:
    return spell.concat([f"{{{at}}}" for at in range(len(operands))])


def _moved(type: Type, operands: Sequence[Term], spell: Spelling) -> str:
    """Spell a later date or date time. The amount is NULL where an engine might refuse it."""
    dialect, amount = spell.dialect, operands[1]
    add, unit = (dialect.add_days, "days") if type == DATE else (dialect.add_seconds, "seconds")
    first, last = (
        spelling_of(unit, (), spell).format(spell.value(end, type), "{0}", number="{number}")
        for end in CALENDAR_ENDS[type]
    )
    tests = [f"{{1}} >= {first}", f"{{1}} <= {last}", "{1} = floor({1})"]
    if isinstance(amount, Constant) and isinstance(n := amount.value, float) and n.is_integer():
        tests = [tests[n > 0]]
    return add.format("{0}", f"CASE WHEN {' AND '.join(tests)} THEN {{1}} END")


SPELLINGS: dict[str, str | Callable[[Sequence[Term], Spelling], str]] = {
    "abs": "abs({0})",
    "min": "least({all})",
    "max": "greatest({all})",
    "coalesce": "coalesce({all})",
    # These guards are inside the call, where a planner that works out constants cannot skip them.
    "sqrt": "sqrt(CASE WHEN {0} >= 0 THEN {0} END)",
    "ln": "ln(CASE WHEN {0} > 0 THEN {0} END)",
    "exp": (
        f"CASE WHEN {{0}} < {LEAST_LOG} THEN CAST(0 AS {{number}})\n"
        f"  ELSE exp(CASE WHEN {{0}} BETWEEN {LEAST_LOG} AND {GREATEST_LOG} THEN {{0}} END) END"
    ),
    "power": _power,
    "concat": _concat,
    # On Spark, `floor` gives an integer, which cannot hold every float. Adding 0 ends a -0.
    "round_down": (
        f"CASE WHEN abs({{0}}) < {_WHOLE}\n"
        "  THEN CAST(floor({0} + {1}) AS {number}) + 0 ELSE {0} END"
    ),
    "round_nearest": (
        f"CASE WHEN abs({{0}}) < {_WHOLE} / {{2}}\n"
        "  THEN sign({0}) * floor(abs({0}) * {2} + 0.5 + {1}) / {2} + 0\n"
        "  ELSE {0} END"
    ),
    "negate": "-{bracketed}",
    "year": "CAST(extract(YEAR FROM {0}) AS {number})",
    "month": "CAST(extract(MONTH FROM {0}) AS {number})",
    "day": "CAST(extract(DAY FROM {0}) AS {number})",
    "weekday": "CAST(extract(ISODOW FROM {0}) AS {number})",
    "hour": "CAST(extract(HOUR FROM {0}) AS {number})",
    "day_of": "CAST({0} AS DATE)",
    "days": "CAST({0} - {1} AS {number})",
    "seconds": "CAST(extract(EPOCH FROM {0} - {1}) AS {number})",
    "add_days": partial(_moved, DATE),
    "add_seconds": partial(_moved, DATE_TIME),
    "quotient": "(sign({0}) * floor(abs({0}) / {1}) + 0)",
    "ratio_power": _ratio_power,
    "tolerance": (  # only a finite number less itself is 0
        f"CASE WHEN {{0}} <= {_CAP} THEN {{0}}\n  WHEN {{0}} - {{0}} = 0 THEN {_CAP} ELSE 0 END"
    ),
    "fold": "lower({0})",  # `CellReader.folded` first replaces the letters that this would miss
}


def spelling_of(function: str, operands: Sequence[Term], spell: Spelling) -> str:
    """Give the format string for a call in one dialect."""
    spelling = spell.dialect.functions.get(function, SPELLINGS[function])
    return spelling if isinstance(spelling, str) else spelling(operands, spell)
