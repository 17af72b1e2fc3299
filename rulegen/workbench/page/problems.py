"""Underlines the mistakes in the text, and lists them under it with their fixes."""

from collections.abc import Sequence
from functools import partial

from nicegui import ui

from rulegen.analysis.check.findings import Finding
from rulegen.language.rewrite import edited
from rulegen.service.background import BackgroundCheck
from rulegen.service.document import Document
from rulegen.support.formatting import counted, shown
from rulegen.support.spans import Edit
from rulegen.workbench.page.editor import RuleEditor
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import box, button, describe_finding, reporting

_MOST_LISTED = 30


class Problems:
    """Shows the parser's errors at once, and what the solver finds once typing pauses."""

    def __init__(self, session: Session, editor: RuleEditor) -> None:
        self._session, self._editor, self._checker = session, editor, BackgroundCheck()
        with box("problems", "section").props('aria-label="Problems"'):
            self._status = ui.label().classes("status").props("role=status")
            self._list = box("list")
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
        errors = sum(each.severity == "error" for each in findings)
        counts = ((errors, "problem"), (len(findings) - errors, "hint"))
        summary = ", ".join(counted(count, noun) for count, noun in counts if count)
        if tests := len(document.book.tests) * (is_final and not errors):
            summary = f"{summary or 'No problems'}; {counted(tests, 'test')} passed"
        self._status.text = (summary or "No problems") if is_final else "Checking…"
        state = "bad" if errors else "good" if is_final else "busy"
        self._status.classes(replace=f"status {state}")
        with self._list.clear():
            for finding in sorted(findings, key=lambda f: f.severity != "error")[:_MOST_LISTED]:
                self._line(document, finding)

    def _line(self, document: Document, finding: Finding) -> None:
        with box(f"problem {finding.severity}"):
            go = partial(self._session.jumped.emit, finding.span.start, True)
            button(f"Line {finding.line or 1}", go).props("dense")
            ui.label(describe_finding(finding)).classes("message")
            for fix in finding.problem.fixes:
                title = f"Write {shown(fix.text)}" if fix.text else "Remove"
                button(title, partial(self._fix, document, fix)).props("dense").classes("fix")

    def _fix(self, document: Document, fix: Edit) -> None:
        with reporting():
            self._session.edit_if_current(document.text, edited(document.text, [fix]))
            self._session.commanded.emit("focus")
