"""Shows the files and whether they are saved, with a button for each action on the whole text."""

from functools import partial

from nicegui import ui

from rulegen.language.rewrite import with_evidence_of
from rulegen.model.fingerprint import is_stale
from rulegen.rules import Rules
from rulegen.service.background import LatestOnly
from rulegen.support.formatting import counted, visible
from rulegen.workbench.figures import Figures
from rulegen.workbench.page.downloads import Downloads
from rulegen.workbench.page.learning import LearnDialog
from rulegen.workbench.page.saving import Saving
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import box, button, icon_button, notify, reporting

_WATCH_EVERY = 2  # seconds


class Toolbar:
    def __init__(self, session: Session) -> None:
        self._session, self._counting = session, LatestOnly()
        workspace, saving = session.workspace, Saving(session)
        self._has_changed = False  # on disk, when it was last looked at
        self._dark = ui.dark_mode(workspace.is_dark)
        self._learning = None if workspace.table is None else LearnDialog(session)
        with box("toolbar", "header"):
            ui.label("rulegen").classes("brand")
            self._name = ui.label().classes("name")
            self._state = ui.label().classes("state").props("role=status")
            self._load = button("Load the changed file", saving.load, "sync").classes("urgent")
            if table := workspace.table:
                about = f"{visible(table.source)}, {counted(len(table), 'row')}"
                ui.label(about).classes("soft source")
            ui.space()
            undo, redo = (partial(session.commanded.emit, name) for name in ("undo", "redo"))
            icon_button("Undo", undo, "undo").props('aria-keyshortcuts="Control+Z"')
            icon_button("Redo", redo, "redo").props('aria-keyshortcuts="Control+Shift+Z Control+Y"')
            self._revert = icon_button("Go back to the saved file", saving.load, "history")
            icon_button("Tidy the layout", self._format, "format_align_left")
            icon_button("Light or dark", self._switch_theme, "contrast")
            self._count = button("Count evidence", self.recount, "functions")
            if self._learning:
                button("Learn", self._learning.open, "auto_awesome")
            Downloads(session)
            button("Save", saving.save, is_main=True).props('aria-keyshortcuts="Control+S"')
        self._count.visible = workspace.table is not None
        session.measured.subscribe(lambda text, figures, shown: self._offer_counting(figures))
        session.changed.subscribe(self._show_state)
        session.parsed.subscribe(self._show_evidence)
        ui.timer(_WATCH_EVERY, self._watch_file)
        self._show_state()

    def start_empty_file(self) -> None:
        if self._learning:
            self._learning.open()
        else:
            self._session.start_by_hand()

    def _show_state(self) -> None:
        draft, file = self._session.draft, self._session.workspace.file
        self._name.text = name = visible(file.name)
        self._has_changed = has_changed = self._has_changed and file.has_changed(draft)
        is_saved = draft.saved is not None and not draft.is_unsaved and not has_changed
        self._state.text = "Saved" if is_saved else "Not saved"
        self._state.classes(replace="state" if is_saved else "state unsaved")
        self._load.visible = has_changed and file.exists
        self._revert.enabled = draft.is_unsaved and draft.saved is not None
        if (title := f"{'• ' * draft.is_unsaved}{name} – rulegen") != self._name.client.title:
            ui.page_title(title)

    def _show_evidence(self) -> None:
        if rules := self._session.rules:
            needed = any(is_stale(rules.book, each) for each in rules.book.decisions)
            self._count.classes(add="urgent" * needed, remove="urgent" * (not needed))

    def _watch_file(self) -> None:
        self._has_changed = self._session.workspace.file.has_changed(self._session.draft)
        self._show_state()

    def _offer_counting(self, figures: Figures) -> None:
        self._count.visible = any(each.can_give_evidence for each in figures.by_decision.values())

    def _format(self) -> None:
        with reporting():
            self._session.edit(self._session.require_rules().fmt().text)

    async def recount(self) -> None:
        with reporting():
            rules = self._session.require_rules()
            text = await self._counting.run(partial(self._recounted, rules))
            self._session.edit_if_current(rules.text, text)
            notify("The evidence is up to date." if text == rules.text else "Counted again.")

    def _recounted(self, rules: Rules) -> str:
        return with_evidence_of(self._session.assessment(rules).recounted(), rules.text)

    async def _switch_theme(self) -> None:
        is_dark = await ui.run_javascript("Quasar.Dark.isActive")
        self._dark.value = self._session.workspace.is_dark = not is_dark
