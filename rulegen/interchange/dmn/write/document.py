"""Writes the XML of a DMN file, with its diagram and the rule file in an extension element."""

import re
from functools import cache
from pathlib import Path

from rulegen.interchange.dmn.elements import EXTENSION_NAMESPACE
from rulegen.interchange.dmn.overlap import overlapping
from rulegen.interchange.dmn.write.diagram import lay_out
from rulegen.interchange.dmn.write.graph import ExportedGraph, export
from rulegen.interchange.dmn.write.tables import description_of, may_be_unique
from rulegen.language.printer import print_book
from rulegen.model.book import UNSAVED, RuleBook
from rulegen.model.statements import Comments, Decision
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import listing, shown
from rulegen.support.notes import note
from rulegen.support.templating import render

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTES = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


def write_book(book: RuleBook) -> bytes:
    """Give the bytes of a DMN file that has the same outcomes as the rules."""
    rules = print_book(book)
    if found := _NOT_IN_XML.search(rules):
        message = f"XML cannot hold the character {shown(found[0])}, which is in a name or comment"
        line = rules.count("\n", 0, found.start()) + 1
        raise RulegenError(message, "take it out", f"{book.source}:{line}")

    def is_unique(decision: Decision) -> bool:
        """Tell whether `UNIQUE` is safe, since an engine fails where two of its rows are true."""
        return may_be_unique(decision) and not overlapping(book, decision)

    exported = export(book, is_unique)
    _note_new_names(exported)
    nodes = [each.node for each in exported.nodes]
    return render(
        "dmn/definitions.dmn.j2",
        name="rules" if book.source == UNSAVED else _NOT_IN_XML.sub("", Path(book.source).stem),
        description=description_of(Comments(book.header)),
        extension=EXTENSION_NAMESPACE,
        rules=rules,
        types=exported.types,
        nodes={node.id: node for node in nodes},
        bounds=lay_out(nodes),
        text=cache(lambda text: text.translate(_IN_TEXT)),
        attribute=lambda text: text.translate(_IN_ATTRIBUTES),
    ).encode(errors="replace")


def _note_new_names(exported: ExportedGraph) -> None:
    inputs = (each.node for each in exported.nodes if each.node.kind == "inputData")
    if renamed := {node.label: node.name for node in inputs if node.label != node.name}:
        changes = listing(f"{shown(old)} is `{new}`" for old, new in renamed.items())
        note("inputs renamed", f"some inputs have other names in FEEL: {changes}", names=renamed)
