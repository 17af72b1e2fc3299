"""Lays SQL out in lines that a reviewer can read without scrolling."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from rulegen.targets.sql.dialect import Dialect
from rulegen.targets.sql.syntax.tokens import SqlToken, tokenize

WIDTH = 100

# A line is best broken before the words that come first here, and then after a comma.
_RANKS = {"when": 0, "else": 0, "or": 1, "and": 1, "then": 1, "+": 3, "-": 3, "|": 3, "as": 4}
_AFTER_COMMA, _ELSEWHERE = 2, 5
_NESTING = {"(": 1, "[": 1, "case": 1, ")": -1, "]": -1, "end": -1}


class _Break(NamedTuple):
    """Marks a space at which a line may be broken. The lower its `cost`, the better it reads."""

    at: int
    cost: tuple[int, int]


def indented(sql: str, margin: int = 2) -> str:
    """Indent all but the first line."""
    return sql.replace("\n", "\n" + " " * margin)


def case(head: str, arms: list[str]) -> str:
    """Write a `CASE` with each of its arms on a line."""
    return indented("\n".join([head, *arms])) + "\nEND"


def wrapped(sql: str, dialect: Dialect) -> str:
    """Break each line that is too long. No name or text may span lines."""
    parts = (_parts(line, dialect) if len(line) > WIDTH else [line] for line in sql.split("\n"))
    return "\n".join(part for line in parts for part in line)


def _parts(line: str, dialect: Dialect) -> Iterator[str]:
    text = line.lstrip(" ")
    margin = line[: -len(text)]
    if text.startswith("-- "):
        words = wrap(text[3:], max(WIDTH - len(margin) - 3, 40), break_on_hyphens=False)
        # On Spark, a backslash at the end would carry the comment on to the next line.
        yield from (f"{margin}-- {part}".rstrip("\\ ") for part in words)
        return
    breaks = list(_breaks(tokenize(text, dialect)))
    places, start, first, indent = [each.at for each in breaks], 0, 0, margin
    while len(indent) + len(text) - start > WIDTH and first < len(breaks):
        room = WIDTH - len(indent)
        last = max(bisect_right(places, start + room) - 1, first)
        # A line that is under half full is no better for a good place to break.
        fullest = min(bisect_right(places, start + room // 2, first), last)
        best = min(range(last, fullest - 1, -1), key=lambda at: breaks[at].cost)
        yield indent + text[start : places[best]]
        start, first, indent = places[best] + 1, best + 1, f"{margin}  "
    yield indent + text[start:]


def _breaks(tokens: list[SqlToken]) -> Iterator[_Break]:
    depth = 0
    for before, token in pairwise(tokens):
        depth += _NESTING.get(before.key, 0)
        if token.start > before.end and token.kind != "comment":
            rank = _RANKS.get(token.key, _AFTER_COMMA if before.key == "," else _ELSEWHERE)
            # A poor place is worse than a good one that is a little deeper in brackets.
            yield _Break(token.start - 1, (depth + max(rank - _RANKS["+"], 0), rank))
