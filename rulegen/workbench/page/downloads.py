"""Offers the rules in each form that can be shipped. All are made in memory."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from rulegen.interchange.convert import content_of
from rulegen.rules import Rules
from rulegen.scoring.options import ScoreOptions
from rulegen.scoring.table import score_as_csv
from rulegen.service.background import LatestOnly
from rulegen.support.errors import RulegenError
from rulegen.support.options import shared
from rulegen.tables.options import ReadOptions, is_query
from rulegen.targets.sql.engines import DIALECTS
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import FIELD, box, button, notify, reporting
from rulegen.workbench.wording import describe_error

_Make = Callable[[Rules], bytes]
_MOST_SHOWN = 20_000  # characters of a query
_FORMS = {
    "plain": "Plain: columns are as declared",
    "guarded": "Guarded: any type or spelling",
    "db": "For this table, as it is",
}


class Downloads:
    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace
        formats: dict[str, tuple[str, _Make]] = {
            "Python module": (".py", lambda rules: rules.to_python().encode()),
            "Workbook": (".xlsx", lambda rules: content_of(rules.book, ".xlsx")),
            "DMN": (".dmn", lambda rules: content_of(rules.book, ".dmn")),
            "Report": (".html", self._report),
        }
        if self._workspace.table is not None:
            formats["Scored rows"] = "-scored.csv", self._scored_rows
        sql = SqlDialog(session, partial(self.download, ".sql"))
        with button("Download", None, "download") as self._button, ui.menu():
            ui.menu_item("SQL…", sql.open)
            for title, (ending, make) in formats.items():
                ui.menu_item(title, partial(self.download, ending, make))
            ui.menu_item("Rule file", lambda: self._send(".rules", session.text.encode()))

    async def download(self, ending: str, make: _Make) -> None:
        self._button.props("loading")
        try:
            with reporting():
                rules = self._session.require_rules()
                self._send(ending, await LatestOnly().run(partial(make, rules)))
                if self._session.draft.is_unsaved:
                    notify("This is of the text as it stands, which is not saved yet.")
        finally:
            self._button.props(remove="loading")

    def _send(self, ending: str, content: bytes) -> None:
        name = Path(self._workspace.file.name).stem + ending
        ui.download.from_url(f"/downloads/{self._workspace.offer_download(content)}", name)

    def _report(self, rules: Rules) -> bytes:
        baseline, options = self._session.baseline, dict[str, Any]()
        if self._workspace.table is not None:
            assessment = self._session.assessment(rules)
            event, amount, profit, by, *_ = assessment.choices
            options = {"event": event, "amount": amount, "profit": profit, "by": by}
            options |= {"data": assessment.table, "holdout": assessment.sample.holdout}
            options |= {name: getattr(assessment.options, name) for name in ("where", "weight")}
            options["favourable"] = assessment.options_for(assessment.decision).favourable
            if label := assessment.options.label:
                options |= {"label": label, "decision": rules.book.decisions[-1].name}
        if baseline and self._session.draft.saved is not None and self._session.draft.is_unsaved:
            options["against"] = Rules(baseline)
        return rules.report(**options).encode()

    def _scored_rows(self, rules: Rules) -> bytes:
        opened = self._workspace.options
        options = ScoreOptions(self._workspace.table, **shared(opened, ReadOptions))
        return score_as_csv(rules.book, rules.plan(), options)


class SqlDialog(ui.dialog):
    """Shows the query as its options change."""

    def __init__(self, session: Session, download: Callable[[_Make], Any]) -> None:
        super().__init__()
        self._session, self._writing, opened = session, LatestOnly(), session.workspace.options
        is_stored = opened.db is not None and not is_query(str(opened.data))
        forms = {key: title for key, title in _FORMS.items() if is_stored or key != "db"}
        engines = {name: dialect.title for name, dialect in DIALECTS.items()}
        with self, box("dialog sql"):
            ui.label("SQL").classes("title")
            with box("form"):
                self._form = ui.select(forms, label="Form", value="db" if is_stored else "guarded")
                self._engine = ui.select(engines, label="Engine", value="duckdb")
                self._table = ui.input("Table", value=str(opened.data) if is_stored else "cases")
            self._query = ui.label().classes("code query").props("tabindex=0")
            with box("actions"):
                button("Close", self.close)
                button("Copy", self._copy)
                button("Download", lambda: download(self._sql), is_main=True)
        for field in (self._form, self._engine, self._table):
            field.props(f"{FIELD} debounce=200").on_value_change(self._show)
        self.on("before-show", self._show)

    async def _show(self) -> None:
        self._engine.enabled = self._form.value != "db"
        try:
            query = await self._writing.run(partial(self._sql, self._session.require_rules()))
            self._query.text = query.decode()[:_MOST_SHOWN] + "…" * (len(query) > _MOST_SHOWN)
        except RulegenError as error:
            self._query.text = describe_error(error)

    async def _copy(self) -> None:
        with reporting():
            query = await LatestOnly().run(partial(self._sql, self._session.require_rules()))
            ui.clipboard.write(query.decode())
            notify("The query is copied.")

    def _sql(self, rules: Rules) -> bytes:
        table, form = self._table.value, self._form.value
        if form == "db":
            return rules.to_sql(table=table, db=self._session.workspace.options.db).encode()
        return rules.to_sql(self._engine.value, table, plain=form == "plain").encode()
