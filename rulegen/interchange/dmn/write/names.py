"""Gives a rule file's attributes names that FEEL can read, and ids that XML can hold."""

import re
from collections.abc import Collection, Iterable
from itertools import count

from rulegen.interchange.dmn.feel.syntax import KEYWORDS

_LEGAL = re.compile(r"[^\W\d]\w*(?:[ .-]\w+)*")
_WORD = re.compile(r"\w+")


class FeelNames:
    """Hands out names, of which none is one of the `functions` that the file calls."""

    def __init__(self, attributes: Iterable[str], functions: Collection[str]) -> None:
        self._attributes = set(attributes)
        self._reserved = {*KEYWORDS, "not", *functions}
        self._taken: set[str] = set()
        self._ids: set[str] = set()

    def take(self, wanted: str, is_attribute: bool = False) -> str:
        """Give an attribute its own name if that is safe, and anything else a free identifier."""
        name = wanted
        if not (is_attribute and self._is_safe(wanted)):
            base = _identifier(_WORD.findall(wanted))
            name = _numbered(base, self._attributes, self._reserved, self._taken)
        self._taken.add(name)
        return name

    def id(self, name: str) -> str:
        """Make an id like the name, since Camunda refers to a decision by it. It has no `-`."""
        id = _numbered(_identifier(re.findall("[A-Za-z0-9_]+", name)), self._ids)
        self._ids.add(id)
        return id

    def _is_safe(self, name: str) -> bool:
        if not _LEGAL.fullmatch(name) or name in self._reserved:
            return False
        # An engine could take `a-b` for a subtraction, or `a or b` for a condition.
        first, *later = words = list(_WORD.finditer(name))
        is_plain = not {".", "-"} & set(name) and not any(w[0] in KEYWORDS for w in later)
        starts = (name[: word.end()] for word in words[:-1])
        return first[0] not in KEYWORDS and (is_plain or self._attributes.isdisjoint(starts))


def _identifier(words: list[str]) -> str:
    joined = "_".join(words) or "value"
    return f"_{joined}" if joined[0].isdigit() else joined


def _numbered(base: str, *taken: Collection[str]) -> str:
    names = (f"{base}_{number}" if number > 1 else base for number in count(1))
    return next(name for name in names if not any(name in each for each in taken))
