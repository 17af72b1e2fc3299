"""Finds the outcome that people want, such as `accept`, which the others are set against."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rulegen.metrics.figures.breakdown import Breakdown
from rulegen.model.statements import Decision
from rulegen.model.text import fold
from rulegen.model.types import Value
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import names_of
from rulegen.support.options import mention

# The names that show whether people want an outcome.
_WANTED = re.compile("(accept|admit|allow|approv|eligible|good|grant|hir|pass)(|e|t?ed|al)")
_UNWANTED = re.compile("(bad|block|declin|default|deny|deni|fail|flag|fraud|refus|reject)(|e|g?ed)")
_YES_AND_NO = (("yes", "no"), ("true", "false"), ("1", "0"))


class Favourable(NamedTuple):
    """Names the outcome that people want.

    If nothing shows which that is, it `is_assumed` to be the one in which the groups differ most.
    """

    outcome: Value
    is_assumed: bool = False


def require_favourable(named: str | None, decisions: Sequence[Decision]) -> None:
    """Refuse a favourable outcome that none of the decisions can give."""
    written = (getattr(rule.outcome, "value", None) for d in decisions for rule in d.rules)
    outcomes = [*(each for d in decisions for each in d.type.outcomes), *written]
    names = dict.fromkeys(_spelled(each) for each in outcomes if each is not None)
    if named is not None and _spelled(named) not in names:
        message = f"{mention('favourable', named)} is not an outcome"
        raise RulegenError(message, f"the outcomes are {names_of(names)}" if names else None)


def usual_outcome(breakdown: Breakdown) -> Value:
    """Give the outcome that people want or, if nothing shows which that is, the commonest."""
    outcomes, wanted = breakdown.by_outcome, favourable_outcome(breakdown)
    return wanted.outcome if wanted else max(outcomes, key=lambda each: outcomes[each].cases)


def favourable_outcome(breakdown: Breakdown) -> Favourable | None:
    """Find the outcome that the options name, or that its name or the decision's shows."""
    by_name = {_spelled(each): each for each in breakdown.by_outcome if each is not None}
    if (named := breakdown.sample.favourable) is not None and _spelled(named) in by_name:
        return Favourable(by_name[_spelled(named)])
    wanted = list(filter(_WANTED.fullmatch, by_name))
    if not wanted and len(by_name) == 2:
        wanted = [name for name in by_name if not _UNWANTED.fullmatch(name)]
    asked = fold(breakdown.decision.name).removeprefix("is_")
    for yes, no in _YES_AND_NO:
        if by_name.keys() == {yes, no}:
            wanted = [yes] if _WANTED.fullmatch(asked) else [no] * bool(_UNWANTED.fullmatch(asked))
    return Favourable(by_name[wanted[0]]) if len(wanted) == 1 else None


def _spelled(outcome: Value) -> str:
    return f"{outcome:.15g}" if isinstance(outcome, float) else fold(str(outcome))
