"""Shows the text with its colours and mistakes, and each rule's figures beside it."""

from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from importlib import import_module
from importlib.resources import files
from itertools import accumulate, takewhile
from operator import eq
from typing import Annotated, Any

from fastapi import Body
from nicegui import ui
from nicegui.events import GenericEventArguments

from rulegen.analysis.check.findings import Finding
from rulegen.service.document import Document
from rulegen.support.limits import MAX_EDITED_CHARACTERS
from rulegen.support.spans import Span
from rulegen.workbench.figures import Figures
from rulegen.workbench.margin import margin_notes
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import notify
from rulegen.workbench.storage import TOO_LONG
from rulegen.workbench.wording import describe_finding, is_stale_evidence, sentence

import_module("nicegui.elements.codemirror")  # It serves the module that `editor.js` imports.


class RuleEditor(ui.element, component=str(files("rulegen.templates") / "workbench/editor.js")):
    """Edits a session's text.

    NiceGUI's own editor sends its text back with every decoration, which would undo the keys
    that were typed meanwhile. This one sends only what is about the browser's latest revision.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._revision, self._shown = session, 0, session.text
        self.props.update(text=session.text, limit=MAX_EDITED_CHARACTERS)
        self.on("overflow", lambda: notify(sentence(TOO_LONG), is_error=True))
        self.classes("editor").on("typed", self._typed).on("moved", lambda e: session.move(e.args))
        session.edited.subscribe(self._edit)
        session.commanded.subscribe(lambda command: self.run_method(command))
        session.measured.subscribe(lambda text, figures, shown: self._annotate(text, figures))
        session.jumped.subscribe(lambda offset, focus: self.run_method("goTo", offset, focus))

    def decorate(self, document: Document, findings: Iterable[Finding]) -> None:
        spans: list[tuple[int, int, str, str | None]] = [
            (*span, f"is-{kind}", None) for span, kind in document.highlights
        ]
        for each in findings if document.text else ():
            span = _visible(each.span, document.text)
            spans.append((*span, f"has-{level_of(each)}", describe_finding(each)))
        self._send("decorate", document.text, spans)

    def _annotate(self, text: str, figures: Figures) -> None:
        if text == self._session.document.text:
            notes = margin_notes(self._session.document.book, text, figures.by_decision)
            self._send("annotate", text, [each._asdict() for each in notes])

    def _send(self, method: str, text: str, *arguments: Any) -> None:
        if text == self._shown:
            self.run_method(method, self._revision, *arguments)

    def _typed(self, event: GenericEventArguments) -> None:
        self._revision, self._shown = event.args["revision"], event.args["text"]
        self._session.type(self._shown, event.args["cursor"])

    def _edit(self, is_joined: bool) -> None:
        edits = list(_edits_between(self._shown, self._session.text))
        self._send("edit", self._shown, edits, is_joined)
        self._shown = self._session.text


def level_of(finding: Finding) -> str:
    """Give the severity to show. Every edit makes the evidence stale, so that is no mistake."""
    return "stale" if is_stale_evidence(finding) else finding.severity


def completions(
    text: Annotated[str, Body()], offset: Annotated[int, Body()], is_asked: Annotated[bool, Body()]
) -> dict[str, Any]:
    """List what may be written at an offset. Unless it `is_asked`, only a half-typed word gets any.

    A word that is whole gets none, since Enter would then pick one and not end the line.
    """
    found = Document(text).completions(offset)
    start, end = found[0].edit.span if found else (offset, offset)
    typed = text[start:offset].lower()
    if not is_asked and (not typed or any(typed == each.edit.text.lower() for each in found)):
        found = []
    options = [{"label": each.edit.text, "detail": each.detail} for each in found]
    return {"start": start, "end": end if is_asked else offset, "options": options}


def _visible(span: Span, text: str) -> Span:
    """Widen an empty span, such as the end of an unfinished line, so that it can be underlined."""
    if text[span.start : span.end].strip():
        return span
    start = max(len(text[: span.start].rstrip()) - 1, 0)
    return Span(start, start + 1)


def _edits_between(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Give small edits that turn one text into another, so that the cursor keeps its place."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    offsets = [0, *accumulate(map(len, before))]
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            continue
        lines = after[new_start:new_end]
        if end - start == len(lines):
            pairs = list(zip(offsets[start:], before[start:end], lines, strict=False))
        else:
            pairs = [(offsets[start], "".join(before[start:end]), "".join(lines))]
        for at, was, now in pairs:
            same = _common_start(was, now)
            tail = _common_start(was[same:][::-1], now[same:][::-1])
            yield at + same, at + len(was) - tail, now[same : len(now) - tail]


def _common_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
