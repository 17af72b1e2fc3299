"""Reads a DMN file in its steps, and tells the user what they could not see from the rules."""

from dataclasses import replace
from pathlib import Path

from rulegen.interchange.dmn.read.assembly import assemble
from rulegen.interchange.dmn.read.conflicts import guard_conflicts
from rulegen.interchange.dmn.read.document import read_model
from rulegen.interchange.dmn.read.exported import OriginalRules
from rulegen.interchange.dmn.read.graph import translate_graph
from rulegen.interchange.dmn.read.statements import TranslatedStatements
from rulegen.interchange.draft import as_comments
from rulegen.model.book import RuleBook
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, listing, names_of, shown
from rulegen.support.notes import log, note


def read_book(path: Path) -> RuleBook:
    """Read a DMN file. One that rulegen wrote, and nobody edited, gives its own rules back."""
    model, source = read_model(path), str(path)
    original = OriginalRules(model, source)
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
    read, left_out = assemble(statements, book, source)
    guarded = [guard_conflicts(*table, statements, read) for table in statements.exclusive.items()]
    if any(guarded):
        read, left_out = assemble(statements, book, source)
    _give_notes(statements, left_out)
    return read


def _give_notes(statements: TranslatedStatements, tests_left_out: int) -> None:
    if guessed := sorted(statements.inferred.keys() - statements.typed_by_column):
        message = f"the file gives no type for {names_of(guessed)}, so it was taken from the use"
        note("inputs inferred", message, names=guessed)
    if renamed := {old: new for new, old in statements.asked_for.items() if old != new}:
        changes = listing(f"{shown(old)} is {shown(new)}" for old, new in renamed.items())
        note("names changed", f"some names were taken, so {changes}", names=renamed)
    if tests_left_out:
        message = f"{counted(tests_left_out, 'test')} no longer fit the rules, and became comments"
        note("tests left out", message, tests=tests_left_out)
    log(statements.notes)
