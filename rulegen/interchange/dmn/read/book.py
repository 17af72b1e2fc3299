"""Reads a DMN file in its steps, and tells the user what they could not see from the rules."""

from dataclasses import replace
from pathlib import Path

from rulegen.interchange.dmn.overlap import overlap_in
from rulegen.interchange.dmn.read.assembly import assemble
from rulegen.interchange.dmn.read.document import read_model
from rulegen.interchange.dmn.read.exported import Original
from rulegen.interchange.dmn.read.graph import translate_graph
from rulegen.interchange.dmn.read.statements import Statements
from rulegen.interchange.draft import as_comments
from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, names_of, shown
from rulegen.support.notes import log, note


def read_book(path: Path) -> RuleBook:
    model, source = read_model(path), str(path)
    original = Original(model, source)
    book = original.book
    if not model.rules or model.description != original.description:
        book = replace(book, header=as_comments(model.description))
    if model.rules and original.is_whole():
        return book
    if not any(node.kind == "decision" for node in model.nodes):
        raise RulegenError("the file has no decision", place=source)
    statements = translate_graph(model, original, source)
    if statements.has_clash:
        statements = translate_graph(model, original, source, statements.inferred)
    book = assemble(statements, book, source)
    _give_notes(statements, book)
    return book


def _give_notes(statements: Statements, book: RuleBook) -> None:
    if guessed := sorted(statements.inferred.keys() - statements.typed_by_column):
        message = f"the file gives no type for {names_of(guessed)}, so it was taken from the use"
        note("inputs inferred", message, names=guessed)
    if renamed := {old: new for new, old in statements.asked_for.items() if old != new}:
        changes = listing(f"{shown(old)} is {shown(new)}" for old, new in renamed.items())
        note("names changed", f"some names were taken, so {changes}", names=renamed)
    log(statements.notes)
    for name, hit_policy in statements.exclusive.items():
        decision = book.definition(name)
        assert isinstance(decision, Decision)
        if ids := overlap_in(book, decision, may_agree=hit_policy == "ANY"):
            message = (
                f"rules {listing(ids)} of `{name}` can be true together, which `{hit_policy}`"
                " forbids; an engine fails on such a case, and here the first rule wins"
            )
            note("rules overlap", message, decision=name, rules=ids)
