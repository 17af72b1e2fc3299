"""Underlines the mistakes in the text, and lists them under it with their fixes."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from nicegui import ui

from rulegen.analysis.check.findings import Finding
from rulegen.language.rewrite import edited
from rulegen.service.background import BackgroundCheck
from rulegen.service.document import Document
from rulegen.support.formatting import counted, visible
from rulegen.support.notes import Note
from rulegen.support.spans import Edit
from rulegen.workbench.page.editor import RuleEditor, level_of
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import box, button, reporting
from rulegen.workbench.wording import describe_finding, is_stale_evidence, sentence

_MOST_LISTED = 30
_LEVELS = ("error", "stale", "hint")


class Problems:
    """Shows the parser's errors at once, and what the solver finds once typing pauses."""

    def __init__(self, session: Session, editor: RuleEditor, recount: Callable[[], object]) -> None:
        self._recount, self._can_count = recount, session.workspace.table is not None
        self._session, self._editor, self._checker = session, editor, BackgroundCheck()
        with box("problems", "section").props('aria-label="Problems"'):
            self._status = ui.label().classes("status").props("role=status")
            with box("list"):
                self._list, self._notes = box("lines"), box("lines")
        self._show_notes([])
        session.measured.subscribe(lambda text, figures, shown: self._show_notes(figures.notes))
        session.changed.subscribe(self._checker.cancel)
        session.parsed.subscribe(self._check)

    async def _check(self) -> None:
        document = self._session.document
        self._show(document, document.diagnostics, is_final=not document.is_whole)
        if document.is_whole:
            with reporting():
                self._show(document, await self._checker.findings(document), is_final=True)

    def _show(self, document: Document, findings: Sequence[Finding], is_final: bool) -> None:
        self._editor.decorate(document, findings)
        levels = Counter(map(level_of, findings))
        errors = levels["error"]
        counts = ((errors, "problem"), (levels["hint"], "hint"))
        summary = ", ".join(counted(count, noun) for count, noun in counts if count)
        if tests := len(document.book.tests) * (is_final and not errors):
            summary = f"{summary or 'No problems'}; {counted(tests, 'test')} passed"
        summary = (summary or "No problems") + "; the evidence is stale" * bool(levels["stale"])
        self._status.text = summary if is_final else "Checking…"
        settled = "stale" if levels["stale"] else "good"
        state = "bad" if errors else settled if is_final else "busy"
        self._status.classes(replace=f"status {state}")
        worst_first = sorted(findings, key=lambda each: _LEVELS.index(level_of(each)))
        with self._list.clear():
            for finding in worst_first[:_MOST_LISTED]:
                self._line(document, finding)

    def _line(self, document: Document, finding: Finding) -> None:
        with box(f"problem {level_of(finding)}"):
            go = partial(self._session.jumped.emit, finding.span.start, True)
            button(f"Line {finding.line or 1}", go).props("dense")
            ui.label(describe_finding(finding)).classes("message")
            if is_stale_evidence(finding) and self._can_count:
                button("Count it again", self._recount).props("dense").classes("fix")
            for fix in finding.problem.fixes:
                title = f"Write “{visible(fix.text)}”" if fix.text else "Remove"
                button(title, partial(self._fix, document, fix)).props("dense").classes("fix")

    def _show_notes(self, notes: Sequence[Note]) -> None:
        """List what reading and measuring the table found, which `measure` would print as notes."""
        with self._notes.clear():
            for each in (*self._session.workspace.notes, *notes):
                with box("problem note"):
                    ui.label("Table").classes("place")
                    ui.label(sentence(each.message)).classes("message")

    def _fix(self, document: Document, fix: Edit) -> None:
        with reporting():
            self._session.edit_if_current(document.text, edited(document.text, [fix]))
            self._session.commanded.emit("focus")
