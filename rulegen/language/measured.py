"""Reads and prints the `measured` line, which records how a decision or a block was counted."""

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf

from rulegen.language.semantics.checker import Checker
from rulegen.language.source import Node, kind_of, parts_of
from rulegen.language.spelling import quote, spell_column, spell_number
from rulegen.model.statements import Goal, Holdout, Measured
from rulegen.support.errors import nearest

# Each detail's parts, and an example. N is a number, T is text and F is a digest.
_DETAILS = {
    "learned": ("F", "learned 5c1d09aa"),
    "cases": ("N", "cases 500"),
    "weight": ("T|[a-z]+", "weight stores"),
    "where": ("T", 'where "tenure < 12"'),
    "unlabelled": (r"\( [^()]+ \)", 'unlabelled ("-999")'),
    "costs": (r"\( \S+ T N( T \S+ T N)* \)", 'costs ("yes", 5)'),
    "balanced": ("", "balanced"),
    "ranked": ("", "ranked"),
    "budget": ("N", "budget 0.05"),
    "precision": ("N", "precision 0.3"),
    "amount": ("T|[a-z]+", "amount balance"),
    "smallest": ("N", "smallest 50"),
    "holdout": (
        r"T|N of N rows by \( [^()]* \) F",
        "holdout 0.2 of 500 rows by (age) 9ac3e1f0b2c4",
    ),
    "repeats": ("N", "repeats 1"),
    "seen": ("", "seen"),
}
_SHAPES = {"NUMBER": "N", "FINGERPRINT": "F", "LPAR": "(", "RPAR": ")"}


def read_measured(checker: Checker, node: Node) -> Measured:
    _, source, digest, *rest = parts_of(node)
    details: dict[str, list[Node]] = {}
    for detail in rest[1::2]:
        head, *parts = parts_of(detail)
        word = str(head).lower()
        if word not in _DETAILS:
            help = f"the details are {', '.join(f'`{known}`' for known in _DETAILS)}"
            raise checker.source.error(
                head, f"unknown detail `{head}`", help, nearest(word, _DETAILS)
            )
        shape, example = _DETAILS[word]
        if word in details:
            raise checker.source.error(head, f"`{word}` is given twice")
        if not re.fullmatch(shape, " ".join(map(_shape, parts))):
            raise checker.source.error(detail, f"cannot read `{word}`", f"write `{example}`")
        if word in ("repeats", "seen") and "holdout" not in details:
            raise checker.source.error(head, f"`{word}` belongs after a `holdout`")
        details[word] = parts

    def text(word: str) -> str | None:
        return checker.spelled(details[word][0]) if word in details else None

    learned = text("learned")
    measured = Measured(checker.spelled(source), str(digest).lower(), learned and learned.lower())
    holdout = _holdout(checker, details) if "holdout" in details else None
    codes = tuple(map(checker.spelled, details.get("unlabelled", [])[1:-1:2]))
    measured = replace(measured, unlabelled=codes, goal=_goal(checker, details))
    cases, smallest = (
        checker.number(details[w][0]) if w in details else None for w in ("cases", "smallest")
    )
    measured = replace(measured, cases=cases, smallest=smallest)
    return replace(measured, weight=text("weight"), where=text("where"), holdout=holdout)


def print_measured(measured: Measured) -> str:
    return f"measured {quote(measured.source)} {measured.fingerprint}{print_details(measured)}"


def print_details(measured: Measured) -> str:
    """Print all that follows the fingerprint."""
    return "".join(f", {detail}" for detail in _details(measured))


def _details(measured: Measured) -> Iterator[str]:
    if measured.learned is not None:
        yield f"learned {measured.learned}"
    yield from _goal_details(measured.goal)
    if measured.smallest is not None:
        yield f"smallest {spell_number(measured.smallest)}"
    if measured.cases is not None:
        yield f"cases {spell_number(measured.cases)}"
    if measured.weight is not None:
        yield f"weight {spell_column(measured.weight)}"
    if measured.where is not None:
        yield f"where {quote(measured.where)}"
    if measured.unlabelled:
        yield f"unlabelled ({', '.join(map(quote, measured.unlabelled))})"
    if holdout := measured.holdout:
        share, columns = spell_number(holdout.share), ", ".join(map(spell_column, holdout.columns))
        drawn = f"{share} of {holdout.rows} rows by ({columns}) {holdout.checksum}"
        yield f"holdout {drawn if holdout.condition is None else quote(holdout.condition)}"
        if holdout.repeats is not None:
            yield f"repeats {holdout.repeats}"
        if holdout.is_seen:
            yield "seen"


def _goal_details(goal: Goal) -> Iterator[str]:
    if goal.costs:
        yield f"costs ({', '.join(f'{quote(name)}, {spell_number(k)}' for name, k in goal.costs)})"
    yield from ["balanced"] * goal.is_balanced + ["ranked"] * goal.is_ranked
    for word, share in (("budget", goal.budget), ("precision", goal.precision)):
        if share is not None:
            yield f"{word} {spell_number(share)}"
    if goal.amount is not None:
        yield f"amount {spell_column(goal.amount)}"


def _goal(checker: Checker, details: dict[str, list[Node]]) -> Goal:
    def positive(node: Node, most: float = inf) -> float:
        if not 0 < (number := checker.number(node)) <= most:
            kind = "a cost above 0" if most == inf else "a share between 0 and 1"
            raise checker.source.error(node, f"{kind} belongs here")
        return number

    costs = details.get("costs", [])
    budget, precision = (
        positive(details[w][0], 1) if w in details else None for w in ("budget", "precision")
    )
    return Goal(
        tuple(zip(map(checker.spelled, costs[1::4]), map(positive, costs[3::4]), strict=True)),
        "balanced" in details,
        "ranked" in details,
        budget,
        precision,
        checker.spelled(details["amount"][0]) if "amount" in details else None,
    )


def _shape(part: Node) -> str:
    if kind_of(part) == "WORD" and str(part).lower() in ("of", "rows", "by"):
        return str(part).lower()
    return _SHAPES.get(kind_of(part), "T")


def _holdout(checker: Checker, details: dict[str, list[Node]]) -> Holdout:
    if len(details["holdout"]) == 1:
        return Holdout(condition=checker.spelled(details["holdout"][0]), is_seen="seen" in details)
    share, _, rows, _, _, _, *columns, _, checksum = details["holdout"]
    if not 0 < checker.number(share) < 1:
        raise checker.source.error(share, "a holdout is a share between 0 and 1")
    if not re.fullmatch("[0-9a-f]{12}", str(checksum).lower()):
        raise checker.source.error(checksum, "a checksum of twelve hexadecimal digits belongs here")
    return Holdout(
        checker.number(share),
        tuple(map(checker.spelled, columns[::2])),
        _count(checker, details["repeats"][0]) if "repeats" in details else None,
        _count(checker, rows),
        str(checksum).lower(),
        "seen" in details,
    )


def _count(checker: Checker, node: Node) -> int:
    count = checker.number(node)
    if count % 1 or not 1 <= count < 1e15:
        raise checker.source.error(node, "a number of rows belongs here")
    return int(count)
