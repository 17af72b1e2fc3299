"""Lays out the page: the text on the left, and on the right all that is worked out from it."""

from collections.abc import Mapping
from importlib.resources import files

from nicegui import ui

from rulegen.support.errors import RulegenError
from rulegen.workbench.page.case import CasePanel
from rulegen.workbench.page.changes import ChangesPanel
from rulegen.workbench.page.editor import RuleEditor
from rulegen.workbench.page.panel import Panel
from rulegen.workbench.page.problems import Problems
from rulegen.workbench.page.rule import RulePanel
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.suggestions import SuggestionsPanel
from rulegen.workbench.page.summary import ChoiceBar, Summary
from rulegen.workbench.page.toolbar import Toolbar
from rulegen.workbench.page.widgets import box
from rulegen.workbench.wording import describe_error
from rulegen.workbench.workspace import Workspace

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" '
    'rx="3" fill="#0072b2"/><path d="M3 4.5h10M6 8h7M6 11.5h4" '
    'stroke="#fff" stroke-width="2"/></svg>'
)
_RULE, _CASE = "Rule", "Try a case"
_PANELS: dict[str, type[Panel]] = {
    _RULE: RulePanel,
    "Who moves": ChangesPanel,
    "Suggestions": SuggestionsPanel,
    _CASE: CasePanel,
}


async def build_page(workspace: Workspace) -> None:
    templates = files("rulegen.templates")
    for sheet in ("html/drawing.css", "workbench/workbench.css"):
        ui.add_css((templates / sheet).read_text("utf-8"))
    ui.add_body_html(f"<script>{(templates / 'workbench/keys.js').read_text('utf-8')}</script>")
    client = ui.context.client
    await client.connected()  # Only then is it known which tab this is.
    if client.is_deleted:  # The page was left before it had loaded.
        return
    tab = str(client.tab_id)
    try:
        session = Session(workspace, tab)
    except RulegenError as error:
        ui.label(describe_error(error)).classes("empty")
        return
    workspace.open_tabs.add(tab)
    client.on_connect(lambda: workspace.open_tabs.add(tab))
    client.on_disconnect(lambda: workspace.open_tabs.discard(tab))
    _lay_out(session)


def _lay_out(session: Session) -> None:
    has_table = session.workspace.table is not None
    toolbar = Toolbar(session)
    if has_table:
        ChoiceBar(session)
    with ui.splitter(value=54, limits=(25, 75)).classes("halves") as halves:
        with halves.before:
            Problems(session, RuleEditor(session), toolbar.recount)
        with halves.after:
            if has_table:
                Summary(session)
            tabs = _Tabs(
                session, {k: v for k, v in _PANELS.items() if has_table or not v.needs_table}
            )
    session.row_chosen.subscribe(lambda: tabs.open(_CASE))
    tabs.open(_RULE if has_table else _CASE)
    session.parsed.emit()
    session.outdated.emit()
    session.jumped.emit(session.cursor, True)
    if not session.text.strip():
        toolbar.start_empty_file()


class _Tabs:
    """Shows one panel at a time. The others stay as they were, with what was typed in them."""

    def __init__(self, session: Session, kinds: Mapping[str, type[Panel]]) -> None:
        with ui.tabs(on_change=self._show).props("no-caps dense align=left") as self._bar:
            for number, title in enumerate(kinds, 1):
                ui.tab(title).props(f'aria-keyshortcuts="Control+Shift+{number}"')
        self._panels: dict[str, tuple[ui.element, Panel]] = {}
        for title, kind in kinds.items():
            with box("panel").props(f'role=tabpanel aria-label="{title}"') as place:
                self._panels[title] = place, kind(session)

    def open(self, title: str) -> None:
        self._bar.value = title

    async def _show(self) -> None:
        for title, (place, panel) in self._panels.items():
            place.visible = panel.is_open = title == self._bar.value
        await self._panels[str(self._bar.value)][1].refresh()
