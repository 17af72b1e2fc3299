"""Names the columns that a decision adds to a table."""

from collections.abc import Collection
from typing import Literal, get_args

DecisionField = Literal["outcome", "rule", "confidence", "score"]
DECISION_FIELDS: tuple[DecisionField, ...] = get_args(DecisionField)

INVALID = "(invalid)"  # the rule of a case that breaks what an input declares


def output_name(decision: str, field: DecisionField) -> str:
    """Name the column that holds one field of a decision's result, such as `risk_outcome`."""
    return f"{decision}_{field}"


def is_scored(names: Collection[str]) -> bool:
    """Tell whether a table's columns include some decision's outcome, and its rule or a reason."""
    suffix = output_name("", "outcome")
    decisions = (name.removesuffix(suffix) for name in names if name.endswith(suffix))
    return any(output_name(d, "rule") in names or reason_name(d, 1) in names for d in decisions)


def reason_name(decision: str, rank: int) -> str:
    """Name the column that holds a sum's largest reason, for rank 1, or a later one."""
    return f"{decision}_reason_{rank}"


def outcome_behind(name: str) -> str | None:
    """Name the column of the total that a column would be a reason for, if it is named like one."""
    decision, found, rank = name.rpartition("_reason_")
    return output_name(decision, "outcome") if found and rank.isdecimal() else None


def points_name(target: str) -> str:
    """Name the sum of points on which a scorecard for this target rests."""
    return f"{target}_points"
