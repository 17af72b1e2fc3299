"""Saves the text, and asks first if that would replace someone else's change."""

from nicegui import ui

from rulegen.support.errors import RulegenError
from rulegen.support.formatting import visible
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import FIELD, ask, box, button, reporting
from rulegen.workbench.storage import ChangedOnDisk, TabDraft
from rulegen.workbench.wording import describe_error

_REPLACE, _LOAD, _WRITE_AGAIN = "Replace it with my text", "Load it instead", "Write it again"


class Saving:
    def __init__(self, session: Session) -> None:
        self._session, self._file = session, session.workspace.file
        with ui.dialog() as self._naming, box("dialog"):
            ui.label("Save as a new rule file").classes("title")
            ui.label("It goes in the folder where the workbench was started.").classes("soft")
            self._name = ui.input("File name", value=self._file.name).props(f"{FIELD} autofocus")
            with box("actions"):
                button("Cancel", self._naming.close)
                button("Save", self._create, is_main=True)
        self._name.on("keydown.enter", self._create)

    async def save(self) -> None:
        if self._file.path is None:
            self._naming.open()
            return
        with reporting():
            try:
                self._write()
            except ChangedOnDisk:
                await self._ask_first()

    async def _ask_first(self) -> None:
        name = visible(self._file.name)
        if self._file.exists:
            why = "It was saved from another tab or program after this tab read it."
            why += " If you load it, undo brings back your text."
            answer = await ask(f"{name} has changed", why, _LOAD, _REPLACE)
        else:
            why = "It was moved or deleted after this tab read it."
            answer = await ask(f"{name} is gone", why, _WRITE_AGAIN)
        if answer == _LOAD:
            self.load()
        elif answer:
            self._write(force=True)

    def load(self) -> None:
        with reporting():
            if (text := self._file.read()) is None:
                raise RulegenError(f"`{self._file.name}` is gone", "`Save` writes it again")
            self._session.saved(TabDraft.of(text))

    def _write(self, force: bool = False) -> None:
        try:
            self._session.saved(self._file.save(self._session.draft, force))
        except RulegenError as error:
            help = "to keep your text, choose `Rule file` under `Download`"
            raise RulegenError(error.problems[0].message, help) from None

    async def _create(self) -> None:
        try:
            if self._file.path is None:
                self._session.saved(self._file.create(self._name.value, self._session.draft))
        except RulegenError as error:
            self._name.error = describe_error(error)
            return
        self._naming.close()
        await self.save()  # Another tab may have named the file meanwhile.
