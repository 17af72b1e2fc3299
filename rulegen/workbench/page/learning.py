"""Offers a form that learns rules from the table, with its progress."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from nicegui import ui

from rulegen.fitting import learn
from rulegen.service.background import LatestOnly
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import counted, visible
from rulegen.support.notes import collecting_notes
from rulegen.support.progress import listening
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import FIELD, box, button, notify
from rulegen.workbench.wording import LEARNING_CONTROLS, describe_error, sentence

_FEWEST_ROWS_TO_PART = 200


class RuleKind(NamedTuple):
    """Describes a kind of rules, and the options of `learn` that give it."""

    explanation: str
    options: dict[str, Any]


_BUDGET = "Flag a few"
_KINDS = {
    "Rule list": RuleKind("The first rule that fits decides.", {"method": "rules"}),
    "Scorecard": RuleKind("Points add up, for two classes or an amount.", {"method": "points"}),
    "Ranking": RuleKind("Groups with very different rates, to sort by.", {"rank": True}),
    _BUDGET: RuleKind("Catch the most within a share of the cases.", {}),
    "Tree": RuleKind("One rule for each leaf; none overlap.", {"method": "tree"}),
}


class _Stopped(Exception):
    """Ends learning that the user has cancelled."""


class LearnDialog(ui.dialog):
    """The learned rules replace the text, which undo brings back."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._learning = session, LatestOnly()
        self._run: object | None = None  # stands for the run that is wanted
        self._progress: tuple[str, float | None] = "", None
        table = session.workspace.require_table()
        columns = {name: visible(name) for name in table.names}
        decided = (table.find(each.name) for each in session.document.book.decisions[::-1])
        with self, box("dialog learn"):
            ui.label("Learn rules").classes("title")
            size = f"{counted(len(table), 'row')} and {counted(len(columns), 'column')}"
            ui.label(f"{visible(table.source)} has {size}.").classes("soft")
            for each in session.workspace.notes:
                ui.label(sentence(each.message, LEARNING_CONTROLS)).classes("caution")
            self._target = ui.select(
                columns,
                label="Column to decide",
                value=next(filter(None, decided), None),
                with_input=True,
            ).props(f"{FIELD} autofocus")
            self._kind = ui.radio(
                {name: f"{name}. {kind.explanation}" for name, kind in _KINDS.items()},
                value="Rule list",
            ).props('dense aria-label="Kind of rules"')
            self._ignored = ui.select(
                columns, label="Columns to leave out", multiple=True, value=[], with_input=True
            ).props(f"{FIELD} use-chips")
            with box("form"):
                aside = 20 * (len(table) >= _FEWEST_ROWS_TO_PART)
                self._aside = ui.number(
                    "Rows kept unseen", value=aside, min=0, max=90, suffix="%"
                ).props(FIELD)
                self._most = ui.number("Most rules", min=1, precision=0, placeholder="Any").props(
                    FIELD
                )
                self._share = ui.number("Flag at most", value=10, min=0, max=100, suffix="%").props(
                    FIELD
                )
            self._error = ui.label().classes("error").props("role=alert")
            with box("progress") as self._busy:
                self._stage, self._bar = ui.label(), ui.linear_progress(show_value=False)
            with box("actions"):
                self._leave = button("Cancel", self.close)
                self._start = button("Learn", self._learn, is_main=True)
        self._share.visible = self._busy.visible = False
        self._kind.on_value_change(lambda event: self._share.set_visibility(event.value == _BUDGET))
        self._timer = ui.timer(0.1, self._show_progress, active=False)
        self.on("before-hide", self._cancel)

    def open(self) -> "LearnDialog":
        self._leave.text = "Cancel" if self._session.text.strip() else "Write by hand"
        return super().open()

    async def _learn(self) -> None:
        if self._target.value is None:
            self._error.text = "Choose the column to decide."
            return
        self._run, self._progress, self._error.text = object(), ("Reading", None), ""
        self._set_busy(True)
        try:
            with collecting_notes() as notes:
                text = await self._learning.run(self._work(self._run))
            self._session.learned(text)
        except RulegenError as error:
            self._error.text = describe_error(error, LEARNING_CONTROLS)
            return
        finally:
            self._set_busy(False)
        self._session.go_to_rule()
        self.close()
        for each in notes:
            notify(sentence(each.message, LEARNING_CONTROLS))

    def _work(self, run: object) -> Callable[[], str]:
        options, kind = self._session.workspace.options, self._kind.value
        share = f"{self._share.value or 0:g}%" if kind == _BUDGET else None
        aside = f"{self._aside.value:g}%" if self._aside.value else None
        learning = partial(
            learn,
            self._session.workspace.table,
            self._target.value,
            ignore=self._ignored.value,
            max_rules=None if self._most.value is None else int(self._most.value),
            flag_at_most=share,
            holdout=options.holdout or aside,
            where=options.where,
            weight=options.weight,
            **_KINDS[kind].options,
        )

        def listen(stage: str, done: float | None) -> None:
            if self._run is not run:
                raise _Stopped
            self._progress = stage, done

        def work() -> str:
            with listening(listen):
                return learning().text

        return work

    def _set_busy(self, is_busy: bool) -> None:
        self._busy.visible = self._timer.active = is_busy
        self._start.enabled = not is_busy
        self._show_progress()

    def _show_progress(self) -> None:
        stage, done = self._progress
        self._stage.text, self._bar.value = f"{visible(stage)}…", done or 0
        self._bar.props["indeterminate"] = done is None

    def _cancel(self) -> None:
        self._run = None
        self._learning.cancel()
        if not self._session.text.strip():
            self._session.start_by_hand()
