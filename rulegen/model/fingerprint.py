"""Digests a decision's logic, to tell whether its evidence still applies.

Saved files hold these digests, so what goes into one is part of the file format.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any, assert_never

from rulegen.model.book import RuleBook
from rulegen.model.expressions import (
    Arithmetic,
    Between,
    Call,
    Compare,
    Constant,
    Expression,
    In,
    Includes,
    IsMissing,
    Logic,
    Name,
    Not,
    children,
    terms,
)
from rulegen.model.statements import (
    Decision,
    Definition,
    Evidence,
    Firings,
    Fitted,
    Grade,
    Input,
    Let,
    Measured,
    Pca,
    Rule,
    defines,
    reads,
)
from rulegen.model.text import fold, name_key, trim
from rulegen.model.types import Type


def fingerprint(book: RuleBook, decision: Fitted) -> str:
    """Digest the rules and all that they read, but not comments, labels, evidence or layout."""
    digests, own = book.digests, defines(decision)[0]
    for definition in () if own in digests else book.needed_for([own.name]):
        for position, name in enumerate(defines(definition)):
            if name not in digests:
                digests[name] = sha256(_logic(definition, position, digests).encode()).hexdigest()
    return digests[own][:8]


def rules_digest(decision: Decision, rules: Iterable[Rule]) -> str:
    """Digest some of a decision's rules as they are written, whatever the names in them mean."""
    part = replace(decision, rules=tuple(rules))
    names = {name: name_key(str(name)).encode().hex() for name in reads(part)}
    return sha256(_logic(part, 0, names).encode()).hexdigest()[:8]


def is_stale(book: RuleBook, decision: Decision) -> bool:
    """Tell whether a decision's logic has changed since its evidence was counted."""
    measured = decision.measured
    return measured is not None and measured.fingerprint != fingerprint(book, decision)


def with_evidence(
    book: RuleBook,
    decision: Decision,
    evidence: Sequence[Evidence | Firings],
    source: str,
    **details: Any,
) -> RuleBook:
    """Give the book with fresh evidence on each rule of `decision`, and a `measured` line.

    `details` are the other fields of that line that change.
    """
    rules = tuple(replace(r, evidence=e) for r, e in zip(decision.rules, evidence, strict=True))
    earlier = decision.measured or Measured("", "")
    measured = replace(earlier, source=source, fingerprint=fingerprint(book, decision), **details)
    counted = replace(decision, rules=rules, measured=measured)
    return replace(book, statements=tuple(counted if s is decision else s for s in book.statements))


def _logic(definition: Definition, position: int, digests: Mapping[Name, str]) -> str:
    """Spell out the logic of the attribute at `position`, with what it reads as digests."""
    match definition:
        case Input():
            return _declaration(definition)
        case Let(_, expression):
            return _spell(expression, digests)
        case Pca(inputs, components, center, scale):
            numbers = _numbers(components[position].numbers, center, scale)
            return f"pca {' '.join(digests[name] for name in inputs)} {numbers}"
        case Grade(_, inputs, centres, scale):
            grades = " ".join(name_key(row.name) for row in centres)
            numbers = _numbers(*(row.numbers for row in centres), scale, (definition.exponent,))
            return f"grade {position} {grades} {' '.join(digests[n] for n in inputs)} {numbers}"
        case Decision(policy=policy):
            spelled: dict[int, str] = {}
            head = "" if definition.stops_at_first else f"{policy} "
            return (head + _order(definition.outputs[position].type)) + ";".join(
                f"{_spell(rule.condition, digests, spelled) if rule.condition else ''}>"
                + _spell(rule.outcomes[position], digests)
                for rule in definition.rules
            )
    assert_never(definition)


def _declaration(input: Input) -> str:
    """Spell out an input. A clause counts only where it is written, so saved digests hold."""
    type = input.type
    parts = ["input", name_key(input.name), "text" if type.is_textual else type.kind, type.exact]
    if input.missing:
        parts += ["missing", *sorted({type.key(code).encode().hex() for code in input.missing})]
    parts += ["required"] * input.is_required + ["whole"] * input.is_whole
    if input.bounds:
        parts += ["between", *(_spell(bound, {}) for bound in input.bounds)]
    if input.is_required:  # the list then says which cases are valid
        parts += sorted(type.key(value).encode().hex() for value in type.values)
    return _order(type) + " ".join(map(str, parts))


def _order(type: Type) -> str:
    keys = (type.key(value).encode().hex() for value in type.values)
    return f"ordered {' '.join(keys)} " if type.ordered else ""


def _numbers(*rows: tuple[float, ...] | None) -> str:
    return ";".join(",".join(repr(float(number)) for number in row or ()) for row in rows)


def _spell(
    expression: Expression, digests: Mapping[Name, str], spelled: dict[int, str] | None = None
) -> str:
    """Spell out an expression. `spelled` keeps, by `id`, the terms that rules may share."""
    match expression:
        case Name():
            return digests[expression]
        case Constant(str(text), type) if type.kind == "text" and text != trim(text):
            return f"'{(text if type.exact else fold(text)).encode().hex()}'"
        case Constant(str(text), type):
            return f"'{type.key(text).encode().hex()}'"
        case Constant(value):
            return str(value)
        case Logic(operator):
            spelled, joined = {} if spelled is None else spelled, terms(expression, operator)
            spelled.update((id(t), _spell(t, digests)) for t in joined if id(t) not in spelled)
            return f"{operator}({','.join(sorted(spelled[id(term)] for term in joined))})"
    parts = [_spell(child, digests) for child in children(expression)]
    match expression:
        case Arithmetic(_, operators):
            head = "".join(operators)
        case Call("negate"):
            head = "-"
        case Call(head) | Compare(head):
            pass
        case Between():
            head = "between"
        case In(negated=negated):
            head, parts = "not in" if negated else "in", [parts[0], *sorted(parts[1:])]
        case Includes(negated=negated):
            head = "excludes" if negated else "includes"
        case IsMissing(negated=negated):
            head = "present" if negated else "missing"
        case Not():
            head = "not"
        case _:
            assert_never(expression)
    return f"{head}({','.join(parts)})"
