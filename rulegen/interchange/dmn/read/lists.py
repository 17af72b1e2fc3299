"""Turns text attributes into lists of values, once all their uses are known.

FEEL has only text, and a file's allowed values are often out of date. So a list takes in each
constant that its attribute is compared with or gives.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from rulegen.model.expressions import Call, Compare, Constant, Expression, In, Name, children, walk
from rulegen.model.statements import Decision, Definition, Input, Let, expressions_of
from rulegen.model.types import Type

# A decision with no declared values, and more outcomes than this, stays text.
_LONGEST_GUESSED = 30


def alternatives(*expressions: Expression) -> list[Expression]:
    """List the branches of some expressions, looking inside each that only picks one."""
    found, pending = [], list(reversed(expressions))
    while pending:
        match pending.pop():
            case Call("if", (_, *branches)) | Call("coalesce" | "min" | "max", branches):
                pending += reversed(branches)
            case leaf:
                found.append(leaf)
    return found


def with_lists(definitions: Iterable[Definition], declared: Mapping[str, Type]) -> list[Definition]:
    """Give each attribute in `declared` its list. One with no values there gets its outcomes."""
    definitions, lists = list(definitions), dict(declared)
    logic = (e for d in definitions if isinstance(d, Let | Decision) for e in expressions_of(d))
    compared: dict[str, list[str]] = {}
    for part in walk(*logic):
        if isinstance(part, Compare | In):
            leaves = alternatives(*children(part))
            for name in (leaf.name for leaf in leaves if isinstance(leaf, Name)):
                compared.setdefault(name, []).extend(_texts(leaves) if name in lists else ())
        elif isinstance(part, Call) and part.type.kind == "text" and _texts(alternatives(part)):
            for name in (leaf.name for leaf in alternatives(part) if isinstance(leaf, Name)):
                lists.pop(name, None)  # the language would hold the other branch to its list

    def typed(name: str, type: Type, outcomes: Iterable[Expression] = ()) -> Type:
        if name not in lists:
            return type
        leaves, known = alternatives(*outcomes), lists.pop(name)
        others = (leaf for leaf in leaves if not isinstance(leaf, Constant))
        passed = [lists.get(e.name, e.type) if isinstance(e, Name) else e.type for e in others]
        if not all(each.values for each in passed):
            return Type("text", exact=type.exact)
        given = [*_texts(leaves), *(v for each in dict.fromkeys(passed) for v in each.values)]
        if not known.values and not 0 < len(set(given)) <= _LONGEST_GUESSED:
            return type
        lists[name] = _widened(known, [*given, *compared.get(name, ())])
        return lists[name]

    def listed(definition: Definition) -> Definition:
        if isinstance(definition, Input):
            return replace(definition, type=typed(definition.name, definition.type))
        if isinstance(definition, Let):
            sources = (e.name for e in alternatives(definition.expression) if isinstance(e, Name))
            lists.update((definition.name, lists[name]) for name in sources if name in lists)
        if not isinstance(definition, Decision):
            return definition
        first, *more = (
            Name(each.name, typed(each.name, each.type, (rule.outcome for rule in each.rules)))
            for each in definition.outputs
        )
        return replace(definition, type=first.type, more_outputs=tuple(more))

    return list(map(listed, definitions))


def _texts(leaves: Iterable[Expression]) -> list[str]:
    return [e.value for e in leaves if isinstance(e, Constant) and isinstance(e.value, str)]


def _widened(type: Type, values: Iterable[str]) -> Type:
    if type.ordered:  # a new value has no place in the order, so the checker refuses it
        return type
    by_key: dict[str, str] = {}
    for value in (*type.values, *values):
        by_key.setdefault(type.key(value), value)
    return replace(type, values=tuple(by_key.values()))
