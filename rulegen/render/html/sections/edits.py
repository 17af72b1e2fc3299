"""Sets the statements that an edit changed beside each other, old against new."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rulegen.language.printer import print_declaration, print_statement
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Definition, Input, Let, Rule, Test, defines
from rulegen.model.text import name_key
from rulegen.render.html.drawing.tables import Cell, Column, DataTable, names
from rulegen.render.html.wording import Conjunct, Piece, phrase, rule_phrase

_Words = tuple[Piece, ...]


class EditedPart(NamedTuple):
    """Holds a statement or a rule in the words of both files. A file that lacks it has None."""

    name: str
    old: _Words | None
    new: _Words | None


def edited_parts(old: RuleBook, new: RuleBook, renamed: Mapping[str, str]) -> list[EditedPart]:
    """List what was edited. Comments and evidence decide nothing, and tests may be customers."""
    before, after = _definitions(old), _definitions(new)
    for new_name, old_name in renamed.items():
        if name_key(old_name) not in after and name_key(old_name) in before:
            before[name_key(new_name)] = before.pop(name_key(old_name))
    found = []
    for key in after | before:
        was, now = before.get(key), after.get(key)
        name = ", ".join(each.name for each in defines(now or before[key]) if not each.member)
        words = _words(was, old), _words(now, new)
        if words[0] != words[1]:
            found.append(EditedPart(name, *words))
        if isinstance(was, Decision) and isinstance(now, Decision):
            found += _edited_rules(was, now)
    return found


def edits_table(parts: Sequence[EditedPart]) -> DataTable:
    """Show each part before and after, with the words that differ marked."""
    pairs = [_marked(part.old, part.new) for part in parts]
    before, after = ([pair[side] for pair in pairs] for side in (0, 1))
    columns = Column("Before", before, "text"), Column("Now", after, "text")
    return DataTable([names("What", (part.name for part in parts)), *columns], style="edits")


def _definitions(book: RuleBook) -> dict[str, Definition]:
    definitions = (each for each in book.statements if not isinstance(each, Test))
    return {name_key(defines(each)[0].name): each for each in definitions}


def _words(definition: Definition | None, book: RuleBook) -> _Words | None:
    if definition is None:
        return None
    if isinstance(definition, Let):
        return tuple(phrase(definition.expression))
    if isinstance(definition, Input):
        return (Piece("word", print_declaration(definition)),)
    return (Piece("word", print_statement(definition, book)),)


def _edited_rules(old: Decision, new: Decision) -> Iterator[EditedPart]:
    """Pair the rules that differ: those that only moved, then by label, and then in order."""
    was, now = ([tuple(rule_phrase(rule, each)) for rule in each.rules] for each in (old, new))
    runs = [r for r in SequenceMatcher(None, was, now, False).get_opcodes() if r[0] != "equal"]
    run_of = {at: run for run in runs for at in range(run[3], run[4])}
    gone = {at: run for run in runs for at in range(run[1], run[2])}
    partners: dict[int, int] = {}
    for old_key, new_key in (
        (was.__getitem__, now.__getitem__),
        (lambda at: _label(old.rules[at]), lambda at: _label(new.rules[at])),
        (gone.__getitem__, run_of.__getitem__),
    ):
        waiting: dict[object, list[int]] = {}
        for at in sorted(gone.keys() - partners.values()):
            waiting.setdefault(old_key(at), []).append(at)
        for at in sorted(run_of.keys() - partners.keys()):
            if (key := new_key(at)) and waiting.get(key):
                partners[at] = waiting[key].pop(0)
    for at, run in run_of.items():
        name, partner = f"{new.name}: {new.rule_ids[at]}", partners.get(at)
        if partner is None:
            yield EditedPart(name, None, now[at])
        elif gone[partner] == run:
            yield EditedPart(name, was[partner], now[at])
        else:
            yield EditedPart(name, _placed(was[partner], partner), _placed(now[at], at))
    for at in sorted(gone.keys() - partners.values()):
        yield EditedPart(f"{old.name}: {old.rule_ids[at]}", was[at], None)


def _label(rule: Rule) -> str | None:
    return rule.label if rule.condition else "else"


def _placed(words: _Words, position: int) -> _Words:
    return Piece("word", f"in place {position + 1}: "), *words


def _marked(old: _Words | None, new: _Words | None) -> tuple[Cell, Cell]:
    was, now = ([word for piece in side or () for word in piece.words()] for side in (old, new))
    kept = SequenceMatcher(None, was, now).get_matching_blocks()
    was = _with_changes(was, {at for each in kept for at in range(each.a, each.a + each.size)})
    now = _with_changes(now, {at for each in kept for at in range(each.b, each.b + each.size)})
    return (
        Cell(clauses=[Conjunct(was)]) if old else Cell(details=["not there"]),
        Cell(clauses=[Conjunct(now)]) if new else Cell(details=["removed"]),
    )


def _with_changes(words: Sequence[Piece], kept: set[int]) -> list[Piece]:
    return [word._replace(is_changed=at not in kept) for at, word in enumerate(words)]
