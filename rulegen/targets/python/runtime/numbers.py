"""Says how a table may spell a number, for the exported script and `rulegen.tables` alike.

A mark is "point" or "comma". The patterns mean the same to `re` and to Polars.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

from rulegen.model.text import trim
from rulegen.targets.python.runtime.cells import read_word

CURRENCIES = ("US$", "R$", *"$€£¥￥₹₩₽₺₪฿元円", "zł", "Kč", "kr", "USD", "EUR", "GBP", "CHF")
CURRENCY = "|".join(CURRENCIES).replace("$", "[$]")
# Those that are written with a decimal point by custom.
POINT_CURRENCY = "(?:^|[^R])[$]|[£¥￥₹₩₪฿元円]|USD|GBP"
BOTH_MARKS = "[0-9][.,][0-9]{3}[.,]"  # as in 12,345.50, which shows the mark of thousands
GAPS = " \u00a0\u202f"


def number_pattern(mark: str) -> str:
    """Give the pattern of a cell that is a number with this decimal mark."""
    decimal, thousands = ".," if mark == "point" else ",."
    wholes = [f"[1-9][0-9]{{0,2}}(?:[{by}][0-9]{{3}})+" for by in (GAPS + "'’", thousands)]
    if mark == "point":
        wholes.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    whole = "|".join(["[0-9]+", *wholes])
    digits = f"(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    before, after = f"(?:{CURRENCY})[{GAPS}]*", f"[{GAPS}]*(?:{CURRENCY}|%)"
    amount = f"(?:{before}{digits}|{digits}(?:{after})?)"
    return rf"^(?:[-+−]?{amount}|\({amount}\)|{before}(?:[-−]{digits}|\({digits}\)))$"


def plain_spellings(mark: str) -> dict[str, str]:
    """Give the replacements, in order, that turn such a cell into a plain number."""
    decimal, thousands = ".," if mark == "point" else ",."
    dropped = dict.fromkeys((*CURRENCIES, *GAPS, *"'’)", thousands), "")
    # As an exponent, a percent sign gives exactly the number that the decimal spelling gives.
    return {**dropped, decimal: ".", "(": "-", "−": "-", "%": "e-2"}


def number_readings(cells: Sequence[str]) -> dict[str, dict[str, str]]:
    """Map each cell to a plain number, once for each decimal mark that fits all the cells."""
    import re

    blanks = (None, "inf", "-inf", "infinity", "-infinity")
    written = {trim(cell) for cell in set(cells) if read_word(cell) not in blanks}
    readings = {}
    for mark in ("point", "comma"):
        if all(map(re.compile(number_pattern(mark)).match, written)):
            plain = "\n".join(written)
            for old, new in plain_spellings(mark).items():
                plain = plain.replace(old, new)
            readings[mark] = dict(zip(written, plain.split("\n")))
    return readings


def shortened(number: Any) -> tuple[Any, Any]:
    """Round a float or an array to six decimals, and tell where that only drops binary noise."""
    short = (number * 1e6 + 0.5) // 1 / 1e6
    return short, (abs(short - number) <= 2e-15 * abs(number)) & (abs(number) < 1e9)


def customary_mark(
    has: Callable[[str], bool], separator: str | None, others: Collection[str], are_grouped: bool
) -> str | None:
    """Give the decimal mark that custom gives to a column that fits both, if there is one.

    `has` tells whether any of its cells matches a pattern. `others` are the marks that other
    columns show, and they `are_grouped` if one of those columns matches `BOTH_MARKS`.
    """
    # Whoever writes 1.250 for a fraction would write 950.000, and not 950.
    has_whole = has("^[^.,]*[0-9][^.,]*$")
    if are_grouped and len(others) == 1:
        (mark,) = others
        is_likely = has_whole or (mark, separator) == ("point", ",")
        if is_likely and not has("[.]" if mark == "point" else ","):
            return mark
    fraction = "[.][0-9]{2}0" if separator in (",", None) else "[.]"
    if "comma" in others or separator == ";" or (has(fraction) and has("^[^.]*[0-9][^.]*$")):
        return None
    return "point" if has(POINT_CURRENCY) or not has(f",|{CURRENCY}") else None
