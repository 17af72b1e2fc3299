"""Offers the learner's suggestions: to sharpen the rule under the cursor, and for a next rule."""

from functools import partial

from nicegui import ui

from rulegen.advice.suggest import Suggestion, Suggestions
from rulegen.learning.writing.scorecard import points_of
from rulegen.model.statements import Decision
from rulegen.render.html.page import fill
from rulegen.rules import Rules
from rulegen.support.formatting import visible
from rulegen.workbench.page.panel import Panel
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import FIELD, box, button, html, reporting
from rulegen.workbench.wording import sentence

_PAUSE = 0.4  # seconds


class SuggestionsPanel(Panel):
    needs_table = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        columns = {name: visible(name) for name in session.workspace.require_table().names}
        with self.content:
            self._found = ui.element()
            self._ignored = ui.select(
                columns,
                label="Columns to leave out",
                multiple=True,
                value=list(session.workspace.ignored),
                with_input=True,
                on_change=self._ignore,
            ).props(f"{FIELD} use-chips")
        session.moved.subscribe(self.refresh)

    async def _ignore(self) -> None:
        self.session.workspace.ignored = self._ignored.value
        await self.refresh()

    async def show(self, rules: Rules) -> None:
        at = self.session.rule
        decision = at.decision if at else self.session.assessment(rules).decision
        scored = points_of(rules.book, decision.name)  # A scorecard grows by its points.
        growing = decision if at or not scored else scored
        asked: dict[str | None, str] = {None: f"A next rule for {growing.name}"}
        if at and at.rule.condition and not at.rule.is_always and decision.policy != "sum":
            asked = {at.id: f"Sharpen {'rule ' * at.id.isdigit()}{at.id}", **asked}
        self.say("")
        places = {}
        with self._found.clear():
            for id, title in asked.items():
                ui.label(visible(title)).classes("heading")
                with box("suggestions") as places[id]:
                    ui.label("Searching…").classes("soft")
        for turn, (id, place) in enumerate(places.items()):
            work = partial(self._suggest, rules, decision if id else growing, id)
            found = await self.working.run(work, after=0 if turn else _PAUSE)
            with place.clear():
                self._list(rules, found, is_new_rule=id is None)

    def _suggest(self, rules: Rules, decision: Decision, id: str | None) -> Suggestions:
        assessment = self.session.assessment(rules)
        options = assessment.options_for(decision)
        return rules.suggest(
            assessment.table,
            rule=id,
            decision=decision.name,
            ignore=self._ignored.value,
            where=assessment.options.where,
            holdout=assessment.options.holdout,
            label=options.label,
            weight=options.weight,
            event=options.event,
            amount=options.amount,
            profit=options.profit,
            by=options.by,
            favourable=options.favourable,
        )

    def _list(self, rules: Rules, found: Suggestions, is_new_rule: bool) -> None:
        if found.reason:
            ui.label(sentence(found.reason)).classes("soft")
        for each in found.suggestions:
            with box("suggestion"):
                html().content = fill(
                    "workbench/suggestion",
                    suggestion=each,
                    is_new_rule=is_new_rule,
                    is_mean=found.is_mean,
                    is_held_out=found.is_held_out,
                )
                accept = button(
                    "Accept", partial(self._accept, rules, found.decision, each), "check"
                )
                accept.props["aria-label"] = f"Accept {each.added}"

    def _accept(self, rules: Rules, decision: str, suggestion: Suggestion) -> None:
        with reporting():
            self.session.edit_if_current(rules.text, suggestion.text)
            self.session.go_to_rule(lambda d, id: (d.name, id) == (decision, suggestion.rule))
