"""Pairs each output of the new file with the one in the old file that it replaces."""

from collections.abc import Mapping
from typing import NamedTuple

from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of
from rulegen.support.options import mention


class Matching(NamedTuple):
    """Holds the pairs of an old output and a new one, and the names that only one file has.

    A pair that was matched by guessing is also among those names.
    """

    pairs: list[tuple[Decision, Decision]]
    added: tuple[str, ...]
    removed: tuple[str, ...]


def match_outputs(old: RuleBook, new: RuleBook, named: Mapping[str, str]) -> Matching:
    """Pair the outputs that are `named`, then those of one name, then a lone two of one kind."""
    partners = {_output(new, b, "new").name: _output(old, a, "old") for a, b in named.items()}
    if len(partners) < len(named):
        raise RulegenError(f"{mention('match')} names a decision of the new file twice")
    for now in new.outputs:
        if (was := old.output(now.name)) and was not in partners.values():
            partners.setdefault(now.name, was)
    added = [each for each in new.outputs if each.name not in partners]
    removed = [each for each in old.outputs if each not in partners.values()]
    for now in added:
        rivals, alike = ([e for e in side if _kind(e) == _kind(now)] for side in (added, removed))
        if len(rivals) == len(alike) == 1:
            partners[now.name] = alike[0]
    pairs = [(partners[now.name], now) for now in new.outputs if now.name in partners]
    return Matching(pairs, *(tuple(each.name for each in side) for side in (added, removed)))


def _kind(output: Decision) -> str:
    type = output.attribute.type
    return "classes" if type.outcomes else type.kind


def _output(book: RuleBook, name: str, side: str) -> Decision:
    if (found := book.output(name)) is None:
        help = f"it decides {names_of(each.name for each in book.outputs)}"
        raise RulegenError(f"in {mention('match')}, the {side} file has no `{name}`", help)
    return found
