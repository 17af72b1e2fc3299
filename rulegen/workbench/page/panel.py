"""Defines a tab of the page, which is worked out only while it is in sight."""

from abc import ABC, abstractmethod

from nicegui import ui

from rulegen.rules import Rules
from rulegen.service.background import LatestOnly
from rulegen.support.errors import RulegenError
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import box
from rulegen.workbench.wording import describe_error


class Panel(ABC):
    """Shows its `content` for the latest rules that have no error, or else a message."""

    needs_table = False

    def __init__(self, session: Session) -> None:
        self.session, self.working, self.is_open = session, LatestOnly(), False
        self._message = ui.label().classes("empty")
        self.content = box("figures")
        self.content.visible = False
        session.outdated.subscribe(self.refresh)

    @abstractmethod
    async def show(self, rules: Rules) -> None:
        """Bring the content up to date. Slow work goes through `working`, which drops the old."""

    async def refresh(self) -> None:
        self.working.cancel()
        if not self.is_open:
            return
        is_whole = self.session.document.is_whole
        self.content.classes(replace="figures" if is_whole else "figures outdated")
        if rules := self.session.rules:
            try:
                await self.show(rules)
            except RulegenError as error:
                self.say(describe_error(error))
        elif not self.content.visible and not is_whole:
            self.say("Mend what is underlined, and this is worked out.")

    def say(self, message: str) -> None:
        """Show a message in place of the content, or with an empty one, the content."""
        self._message.text, self.content.visible = message, not message
