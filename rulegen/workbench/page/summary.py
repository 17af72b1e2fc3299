"""Shows the headline figures and who moves, and offers the choices that they depend on."""

from functools import partial

from nicegui import ui

from rulegen.rules import Rules
from rulegen.service.background import LatestOnly
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import visible
from rulegen.workbench.figures import Figures
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import FIELD, box, html
from rulegen.workbench.views import FiguresHtml, figures_html
from rulegen.workbench.wording import describe_error

_EVENT_HINT = "Such as paid = no"


class ChoiceBar:
    """Lets the user say what happened to a case, what is at stake, and how to group the cases."""

    def __init__(self, session: Session) -> None:
        self._session, choices, offers = session, session.choices, session.workspace.offers
        with box("choices", "section").props('aria-label="What to judge by"'):
            self._rows = ui.toggle(
                {False: "Unseen rows", True: "All rows"},
                value=choices.every_row,
                on_change=lambda event: self._choose("every_row", event.value),
            ).props("no-caps no-wrap unelevated dense")
            self._decision = ui.select(
                [], label="Decision", on_change=lambda event: self._choose("decision", event.value)
            ).props(FIELD)
            self._event = self._expression("event", "Event", offers.events, _EVENT_HINT)
            self._expression("amount", "Amount", offers.amounts, "The money at stake")
            profit = ui.input(
                "Profit",
                value=choices.profit or "",
                placeholder="What acting on a case earns",
                on_change=lambda event: self._choose("profit", event.value or None),
            )
            profit.props(f"{FIELD} debounce=500 clearable stack-label").classes("wide")
            self._expression("by", "Groups", offers.groups, "A column or a condition")
        self._rows.visible = self._decision.visible = False
        session.measured.subscribe(lambda text, figures, shown: self._show(figures))

    def _show(self, figures: Figures) -> None:
        """Offer the choices that the rules leave."""
        names = list(figures.by_decision)
        self._rows.visible, self._decision.visible = figures.has_unseen_rows, len(names) > 1
        hint = visible(figures.usual_event or _EVENT_HINT)
        # Setting it sends the whole field again, while someone may be typing in it.
        if hint != self._event.props["placeholder"]:
            self._event.props["placeholder"] = hint
        if names != self._decision.options:
            self._decision.set_options(names, value=figures.now.decision.name)

    def _expression(self, keyword: str, title: str, offered: list[str], hint: str) -> ui.select:
        value = getattr(self._session.choices, keyword)
        select = ui.select(
            list(dict.fromkeys(filter(None, [value, *offered]))),
            label=title,
            value=value,
            new_value_mode="add-unique",
            clearable=True,
            on_change=lambda event: self._choose(keyword, event.value or None),
        )
        select.props(f"{FIELD} stack-label").props["placeholder"] = hint
        return select

    def _choose(self, keyword: str, value: object) -> None:
        decisions = self._session.document.book.decisions
        if keyword == "decision" and decisions and value == decisions[-1].name:
            value = None  # so that a decision which is added after it takes its place
        if value != getattr(self._session.choices, keyword):
            self._session.choose(self._session.choices._replace(**{keyword: value}))  # type: ignore[arg-type]


class Summary:
    """Measures the rules whenever they change. Figures that are out of date are dimmed."""

    def __init__(self, session: Session) -> None:
        self._session, self._measuring = session, LatestOnly()
        with box("summary", "section").props('aria-label="Figures"'):
            self._error = ui.label().classes("error").props("role=alert")
            self._headlines = html("figures")
        session.outdated.subscribe(self._measure)

    async def _measure(self) -> None:
        rules = self._session.rules
        self._set_state("busy" if rules and rules.book.decisions else "stale")
        if rules is None or not rules.book.decisions:
            return self._measuring.cancel()
        try:
            figures, shown = await self._measuring.run(partial(self._work, rules))
        except RulegenError as error:
            self._error.text = describe_error(error)
            return self._set_state("stale")
        self._error.text, self._headlines.content = "", shown.summary
        self._session.measured.emit(rules.text, figures, shown)
        return self._set_state("current" if rules.text == self._session.text else "busy")

    def _work(self, rules: Rules) -> tuple[Figures, FiguresHtml]:
        session = self._session
        figures = session.assessment(rules).figures(session.baseline)
        against = "the saved file" if session.draft.saved else "the learned rules"
        return figures, figures_html(figures, against)

    def _set_state(self, state: str) -> None:
        """Mark the whole page, since the margin and the panels show figures too."""
        self._headlines.client.content.props["data-figures"] = state
