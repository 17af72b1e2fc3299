"""Shows the rule under the cursor: a picture for each of its thresholds, and its rows."""

from functools import partial

from nicegui import ui

from rulegen.advice.profile import RuleProfile
from rulegen.advice.thresholds import ThresholdProfile
from rulegen.render.html.page import fill
from rulegen.rules import Rules
from rulegen.support.formatting import amount, percent, quantity, visible
from rulegen.workbench.page.panel import Panel
from rulegen.workbench.page.session import RuleAt, Session
from rulegen.workbench.page.widgets import box, html, reporting
from rulegen.workbench.views import rows_html, threshold_html

_MOST_ROWS = 50
_ROW_CLICKED = "(event) => event.target.dataset.row && emit(Number(event.target.dataset.row))"


class RulePanel(Panel):
    needs_table = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cards: list[ThresholdCard] = []
        with self.content:
            self._title = ui.label().classes("heading")
            self._thresholds = box("thresholds")
            self._rows = html()
        self._rows.on("click", lambda e: session.row_chosen.emit(e.args), js_handler=_ROW_CLICKED)
        session.moved.subscribe(self.refresh)

    async def show(self, rules: Rules) -> None:
        if (rule := self.session.rule) is None:
            return self.say("Put the cursor on a rule to see its rows and move its thresholds.")
        profile, rows = await self.working.run(partial(self._work, rules, rule))
        self._title.text, self._rows.content = _describe(profile), rows
        keys = [(rule.decision.name, rule.id, t.attribute, t.operator) for t in profile.thresholds]
        if keys != [card.key for card in self._cards]:
            with self._thresholds.clear():
                self._cards = [ThresholdCard(self.session, key) for key in keys]
        for card, threshold in zip(self._cards, profile.thresholds, strict=True):
            card.show(rules.text, threshold, profile)
        return self.say("")

    def _work(self, rules: Rules, rule: RuleAt) -> tuple[RuleProfile, str]:
        assessment = self.session.assessment(rules)
        options = assessment.options_for(rule.decision)
        profile = rules.profile(
            assessment.rows,
            rule=rule.id,
            decision=rule.decision.name,
            limit=_MOST_ROWS,
            label=options.label,
            weight=options.weight,
            event=options.event,
        )
        return profile, rows_html(profile)


class ThresholdCard:
    """Draws the cases along one attribute, under a slider that writes its threshold in the text."""

    def __init__(self, session: Session, key: tuple[str, str, str, str]) -> None:
        self._session, self.key = session, key
        # The text that the picture is of, and then each that the slider has made of it.
        self._texts: list[str] = []
        self._is_dragged = False
        self._shown: tuple[ThresholdProfile, RuleProfile] | None = None
        title = visible(" ".join(key[2:]))
        with box("threshold"):
            with box("head"):
                ui.label(title).classes("code")
                self._value = ui.input().props("dense outlined hide-bottom-space").classes("code")
                self._legend = html("legend-line")
            with box("plot"):
                self._picture = html()
                self._slider = ui.slider(min=-1, max=1, value=0).props("inner-min=0")
        self._value.props["aria-label"] = f"Value for {title}"
        self._slider.props["aria-label"] = f"Move {title}"
        self._value.on("keydown.enter", self._enter).on("blur", self._enter)
        self._slider.on("update:model-value", lambda event: self._slide(event.args))
        self._slider.on("change", lambda: setattr(self, "_is_dragged", False))

    def show(self, text: str, threshold: ThresholdProfile, profile: RuleProfile) -> None:
        # While only this slider has changed the text, its bands hold still under the hand.
        is_own = (
            text in self._texts[1:] and self._shown and self._shown[1].measure == profile.measure
        )
        if is_own and self._shown and _cases(self._shown[0]) == _cases(threshold):
            return
        self._texts, self._shown = [text], (threshold, profile)
        self._slider.props.update(
            {"max": len(threshold.edges), "inner-max": len(threshold.edges) - 1}
        )
        self._slider.value = threshold.position
        self._legend.content = fill("workbench/legend", profile=profile, blank=threshold.blank)
        self._draw(threshold.position)

    def _draw(self, position: int) -> None:
        assert self._shown is not None
        threshold, profile = self._shown
        self._value.value = threshold.edges[position]
        self._picture.content = threshold_html(threshold, position, profile)

    def _slide(self, position: int) -> None:
        if self._shown and self._session.text in self._texts:
            self._texts.append(self._shown[0].moved_to(self._shown[0].edges[position]))
            self._session.edit(self._texts[-1], self._is_dragged)
            self._is_dragged = True
            self._draw(position)

    def _enter(self) -> None:
        if self._shown and self._session.text in self._texts:
            threshold, typed = self._shown[0], self._value.value
            text = None
            with reporting():
                text = threshold.moved_to(typed)
            if text is None:
                self._draw(int(self._slider.value or 0))
            elif text != self._session.text:
                self._session.edit(text)


def _cases(threshold: ThresholdProfile) -> float:
    return round(sum(band.cases for band in threshold.bands), 6)


def _describe(profile: RuleProfile) -> str:
    name = f"Rule {profile.rule}" if profile.rule.isdigit() else profile.rule
    text = f"{name} takes {amount(profile.cases)} {'case' if profile.cases == 1 else 'cases'}"
    if profile.rate is not None and profile.is_mean:
        text += f", with a mean {profile.measure} of {quantity(profile.rate)}"
    elif profile.rate is not None:
        text += f", {percent(profile.rate)} with {profile.measure}"
    return visible(text)
