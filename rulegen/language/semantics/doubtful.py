"""Finds numbers that load, but may not say what their author meant.

Saved files must go on loading, so these are not errors. Loading tells of them, and `check` fails.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from rulegen.language.source import Node, Source, span_of
from rulegen.model.expressions import Constant, Expression, children, walk
from rulegen.model.types import Numeral
from rulegen.support.spans import Span

_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]{1,2}")
_DIGITS_AND_COMMAS = re.compile(r"(?<![\w.])[0-9]+(,[0-9]+(\.[0-9]+)?)+")
_EXACT_WHOLE_NUMBERS_END = 2**53


def doubt_commas(
    source: Source, nodes: Sequence[Node], items: Sequence[Expression], is_call: bool
) -> None:
    """Doubt a comma between digits in a list of arguments or values, as in `min(x, 2,500)`."""
    spans = [span_of(node) for node in nodes]
    gaps = [source.at(Span(a.end, b.start)) for a, b in pairwise(spans)]
    is_spaced = any(gap != "," for gap in gaps)
    for run in _DIGITS_AND_COMMAS.finditer(source.text, spans[0].start, spans[-1].end):
        inside = [
            item
            for item, span in zip(items, spans, strict=True)
            if run.start() < span.start < run.end()
        ]
        firsts = (next(part for part in walk(item) if not children(part)) for item in inside)
        numerals = [
            f.value for f in firsts if isinstance(f, Constant) and isinstance(f.value, Numeral)
        ]
        # `in (100,200,300)` is a plain list, though it could be read as one number.
        is_list = not (is_call or is_spaced) and run[0].index(",") == 3
        if _THOUSANDS.fullmatch(run[0]) and not is_list:
            one = run[0].replace(",", "")
        elif _DECIMAL_COMMA.fullmatch(run[0]) and is_call and is_spaced:
            one = run[0].replace(",", ".")
        else:
            continue
        for numeral in numerals:
            numeral.is_joined = True
        if numerals:
            several = run[0].replace(",", ", ")
            message = f"`{run[0]}` is read as the separate numbers {several}"
            source.doubt(
                Span(*run.span()),
                message,
                f"write `{one}` for one number, or `{several}` for several",
                one,
                several,
            )


def doubt_digits(
    source: Source, node: Node, compared: Sequence[Expression], is_equality: bool
) -> None:
    """Doubt a whole number so long that it cannot be told from its neighbours, as an id may be."""
    numerals = (
        e.value for e in compared if isinstance(e, Constant) and isinstance(e.value, Numeral)
    )
    for numeral in numerals:
        is_long = abs(numeral) >= _EXACT_WHOLE_NUMBERS_END and numeral.text.lstrip("+-").isdecimal()
        if is_long and (is_equality or int(numeral.text) != int(numeral)):
            message = (
                f"`{numeral.text}` has more digits than a number holds, so its neighbours equal it"
            )
            help = f'for an id, declare the input as `text` and write "{numeral.text}"'
            source.doubt(node, message, help)
