"""Shows who moves in full: the report's tables, and the kinds of case that the solver finds."""

from rulegen.analysis.diff.diff import diff
from rulegen.rules import Rules
from rulegen.service.background import LatestInProcess
from rulegen.workbench.page.panel import Panel
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import html
from rulegen.workbench.views import kinds_html

_PAUSE = 0.3  # seconds


class ChangesPanel(Panel):
    """The tables are filled with the headline figures, since they come from the same counts."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._solving = LatestInProcess()
        with self.content:
            details, self._kinds = html(), html()
        session.measured.subscribe(lambda text, figures, shown: details.set_content(shown.details))
        session.changed.subscribe(self._solving.cancel)

    async def show(self, rules: Rules) -> None:
        baseline, self._kinds.content = self.session.baseline, ""
        has_table = self.session.workspace.table is not None
        if baseline is None or baseline == rules.book:
            return self.say("" if has_table else "Edit a rule to see which cases it changes.")
        self.say("")
        difference = await self._solving.run(diff, baseline, rules.book, after=_PAUSE)
        self._kinds.content = kinds_html(rules.book, difference)
        return None
