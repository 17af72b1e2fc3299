"""Finds the quotes, brackets and lists in a cell's text, and says when a value needs quotes."""

import json
import re
from collections.abc import Iterable

from rulegen.language.spelling import quote
from rulegen.model.text import trim
from rulegen.support.formatting import shown

_CURLY = "“”„«»"
_ESCAPED = r"(?:[^\\{}]|\\.)*"
# A quote opens only where a value may start, so that `12" pizza` has none.
QUOTED = re.compile(
    rf'(?<![^\s,.(=<>≠≤≥])(?:"{_ESCAPED.format(chr(34))}"'
    rf'|["{_CURLY}]{_ESCAPED.format(chr(34) + _CURLY)}["{_CURLY}])|`(?:[^`]|``)+`',
    re.DOTALL,
)
_SINGLY_QUOTED = re.compile("['‘‚]([^'‘’]+)['‘’]")
_OPENS_WITH_QUOTE = re.compile(f'["{_CURLY}]')
_INNERMOST_BRACKETS = re.compile(r"\([^()]*\)")
_FIT_FOR_A_LIST = re.compile(rf'[^,"`(){_CURLY}]+(?:\([^,"`(){_CURLY}]*\)[^,"`(){_CURLY}]*)*')


class CellError(Exception):
    """Says why a cell cannot be read. Whoever catches it knows the cell's place."""

    def __init__(self, message: str, help: str | None = None) -> None:
        self.message, self.help = message, help


class AmbiguousCell(CellError):
    """Says that a cell could be read in more than one way."""


def masked(text: str) -> str:
    """Blank out all that is inside quotes and brackets, so that a search sees only the rest."""
    text = QUOTED.sub(lambda found: '"' + "_" * (len(found[0]) - 2) + '"', text)
    # Each pair of brackets takes other marks, which leaves the pair around it innermost.
    count = text.count("(")
    while count:
        text, count = _INNERMOST_BRACKETS.subn(lambda m: f"\1{'_' * (len(m[0]) - 2)}\2", text)
    return text.replace("\1", "(").replace("\2", ")")


def split(text: str, mask: str, separator: re.Pattern[str]) -> list[str]:
    """Split a text wherever its mask has the separator."""
    edges = [0, *(edge for found in separator.finditer(mask) for edge in found.span()), len(text)]
    return [trim(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def is_quoted(text: str) -> bool:
    return bool(_OPENS_WITH_QUOTE.match(text) or _SINGLY_QUOTED.fullmatch(text))


def unquoted(text: str) -> str:
    """Give the text that a value stands for, whether it is bare or in quotes of any kind."""
    if not is_quoted(text):
        return text
    if _SINGLY_QUOTED.fullmatch(text):
        return text[1:-1]
    if not QUOTED.fullmatch(text):
        help = r"put the whole value in quotes, with \" for a quote inside it"
        raise CellError(f"the quotes in {shown(text)} do not enclose one value", help)
    try:
        return str(json.loads(f'"{text[1:-1]}"', strict=False))
    except ValueError:
        raise CellError("unknown escape", r"inside quotes, write a backslash as `\\`") from None


def read_list(text: str) -> list[str]:
    """Read values with commas between them."""
    return [unquoted(item) for item in split(text, masked(text), re.compile("[,\n]")) if item]


def spell_list(values: Iterable[str]) -> str:
    return ", ".join(map(spell_item, values))


def spell_item(value: str) -> str:
    """Spell a value so that it stays one item of a list."""
    return value if can_be_bare(value) and _FIT_FOR_A_LIST.fullmatch(value) else quote(value)


def can_be_bare(value: str) -> bool:
    """Tell whether a value that is alone in a cell reads back as itself with no quotes."""
    return value.isprintable() and value == trim(value) and not is_quoted(value)
