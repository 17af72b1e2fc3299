"""Holds one tab's text and choices, and tells the parts of the page when they change."""

from collections.abc import Callable
from typing import NamedTuple

from nicegui import Event, background_tasks

from rulegen.model.book import RuleBook
from rulegen.model.statements import Decision, Rule
from rulegen.rules import Rules
from rulegen.service.background import LatestOnly
from rulegen.service.document import Document
from rulegen.support.errors import RulegenError
from rulegen.workbench.figures import Assessment, Choices, Figures
from rulegen.workbench.storage import TabDraft, as_edited, require_editable
from rulegen.workbench.views import FiguresHtml
from rulegen.workbench.workspace import Workspace


class RuleAt(NamedTuple):
    """Names the rule under the cursor."""

    decision: Decision
    id: str
    rule: Rule


class Session:
    """The text is the only state: every part of the page is worked out from it.

    The `document` is that of the text as it was last parsed, so it may lag by a key or two.
    The figures are compared with the `baseline`: the saved rules, or else those just learned.
    """

    def __init__(self, workspace: Workspace, tab: str) -> None:
        self.workspace, self._tab = workspace, tab
        self.draft = workspace.drafts[tab] = workspace.draft_for(tab)
        self.choices = workspace.choices
        self.document = self._read(self.text)
        self.baseline = self._baseline()
        first = (rule.span for each in self.document.book.decisions for rule in each.rules)
        self.cursor = next((span.start for span in first if span), len(self.text))
        self.edited = Event[bool]()  # by the page, and not by typing; is it part of the last step?
        self.changed = Event[[]]()  # the text, or what is saved
        self.parsed = Event[[]]()
        self.outdated = Event[[]]()  # all that was worked out from the rules and the table
        self.moved = Event[[]]()  # to another rule
        self.jumped = Event[int, bool]()  # to an offset, and with the focus?
        self.measured = Event[str, Figures, FiguresHtml]()  # of which text, and as they are shown
        self.row_chosen = Event[int]()  # to try as a case
        self.commanded = Event[str]()  # the editor, to undo, redo or take the focus
        self._parser = LatestOnly()

    @property
    def text(self) -> str:
        return self.draft.text

    @property
    def rules(self) -> Rules | None:
        """Give the rules of the text as it is now, if it has been parsed and has no error."""
        is_ready = self.document.text == self.text and self.document.is_whole
        return Rules(self.document.book, self.text) if is_ready else None

    def require_rules(self) -> Rules:
        document = self.document if self.document.text == self.text else self._read(self.text)
        if not document.is_whole:
            raise RulegenError("the rules have an error", "mend what is underlined first")
        return Rules(document.book, self.text)

    def assessment(self, rules: Rules) -> Assessment:
        workspace = self.workspace
        return Assessment(rules.book, workspace.require_table(), workspace.options, self.choices)

    @property
    def rule(self) -> RuleAt | None:
        """Give the rule that has the cursor on one of its lines."""
        text, found = self.document.text, None
        start = text.rfind("\n", 0, self.cursor) + 1
        end = text.find("\n", self.cursor) % (len(text) + 1)
        for decision in self.document.book.decisions:
            for id, rule in zip(decision.rule_ids, decision.rules, strict=True):
                is_on_line = rule.span and rule.span.start <= end and rule.span.end >= start
                if rule.span and is_on_line and (not found or rule.span.start <= self.cursor):
                    found = RuleAt(decision, id, rule)
        return found

    def type(self, text: str, cursor: int) -> None:
        self.cursor = cursor
        self._keep(self.draft._replace(text=text))

    def edit(self, text: str, is_joined: bool = False) -> None:
        """Change the text from the page. If it `is_joined`, one undo takes back the last too."""
        require_editable(text)
        self._keep(self.draft._replace(text=text))
        self.edited.emit(is_joined)

    def edit_if_current(self, old: str, new: str) -> None:
        """Make an edit that was worked out from the text `old`, unless that has changed since."""
        if old != self.text:
            raise RulegenError("the text has changed meanwhile", "try again")
        self.edit(new)

    def move(self, cursor: int) -> None:
        before, self.cursor = self.rule, cursor
        if self.rule != before:
            self.moved.emit()

    def go_to_rule(self, wanted: Callable[[Decision, str], bool] = lambda *_: True) -> None:
        """Put the cursor on the first rule that is wanted, by its decision and its id."""
        for decision in self._read(self.text).book.decisions:
            for id, rule in zip(decision.rule_ids, decision.rules, strict=True):
                if rule.span and wanted(decision, id):
                    return self.jumped.emit(rule.span.start, False)
        return None

    def choose(self, choices: Choices) -> None:
        self.choices = self.workspace.choices = choices
        self.outdated.emit()

    def saved(self, draft: TabDraft) -> None:
        """Take up a draft that has just been saved or read, and compare the figures with it."""
        is_edited = draft.text != self.text
        self._keep(draft)
        self._compare_afresh()
        if is_edited:
            self.edited.emit(False)

    def start_by_hand(self) -> None:
        self.edit(self.workspace.starter)
        self.go_to_rule()

    def learned(self, text: str) -> None:
        self.edit(text)
        self._keep(self.draft._replace(learned=text))
        self._compare_afresh()

    def _compare_afresh(self) -> None:
        self.baseline = self._baseline()
        self.outdated.emit()

    def _keep(self, draft: TabDraft) -> None:
        self.draft = self.workspace.drafts[self._tab] = draft
        self.changed.emit()
        background_tasks.create(self._parse(draft.text), name="parse")

    async def _parse(self, text: str) -> None:
        document = await self._parser.run(lambda: self._read(text))
        if text == self.text:
            self.document = document
            self.parsed.emit()
            self.outdated.emit()

    def _read(self, text: str) -> Document:
        return Document(text, self.workspace.file.name)

    def _baseline(self) -> RuleBook | None:
        document = self._read(as_edited(self.draft.saved or self.draft.learned or ""))
        return document.book if document.is_whole and document.book.decisions else None
