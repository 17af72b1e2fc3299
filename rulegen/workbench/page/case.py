"""Offers a form to try one case, explains its outcome, and keeps it as a test."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from nicegui import ui

from rulegen.analysis.generate import line_that_tests
from rulegen.language.cases import parse_value
from rulegen.language.spelling import spell_number
from rulegen.model.book import RuleBook
from rulegen.model.columns import values_of
from rulegen.model.statements import Input, TestCase
from rulegen.model.types import BOOLEAN, Value
from rulegen.render.html.page import fill
from rulegen.render.wording import spell_outcome
from rulegen.rules import Rules
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import visible
from rulegen.support.notes import collecting_notes
from rulegen.workbench.page.panel import Panel
from rulegen.workbench.page.session import Session
from rulegen.workbench.page.widgets import FIELD, box, button, html, reporting
from rulegen.workbench.wording import describe_problem

_HINTS = {"date": "2024-12-31", "date time": "2024-12-31 23:59"}


class CasePanel(Panel):
    """An empty field is a blank. What was typed stays, even if its input goes for a while."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._row = 1
        self._typed: dict[str, str] = {}
        self._fields: dict[Input, ui.input | ui.select] = {}
        with self.content:
            self._form = box("form")
            with box("verdict-line"):
                self._outcomes = html().props("role=status")
                self._refusal = ui.label().classes("error").props("role=alert")
                self._keep = button("Keep as a test", self._keep_as_test, "playlist_add_check")
            self._reasons = ui.label().classes("code reasons")
        session.row_chosen.subscribe(self._start_from)

    def _start_from(self, row: int) -> None:
        self._row, self._typed, self._fields = row, {}, {}

    def _first_value(self, input: Input, book: RuleBook) -> Value:
        """Give the value in the chosen row of the table or, with no table, in the first test."""
        if (table := self.session.workspace.table) is None:
            cases = (each.case.as_dict() for each in book.tests if isinstance(each, TestCase))
            return next(cases, {}).get(input.name)
        with suppress(RulegenError):  # The table may lack the column.
            (value,) = values_of(table.input(input)[self._row - 1 : self._row], input.type)
            return value
        return None

    async def show(self, rules: Rules) -> None:
        book = rules.book
        inputs = book.inputs_for(each.name for each in book.outputs or book.derived)
        if inputs != list(self._fields):
            for input in (each for each in inputs if each.name not in self._typed):
                self._typed[input.name] = _as_typed(self._first_value(input, book))
            with self._form.clear():
                self._fields = {each: self._field(each) for each in inputs}
        self.say("")
        outcomes = reasons = refusal = ""
        if (case := self._case()) is not None:
            try:
                explanation = await self.working.run(partial(rules.explain, _complete(case, rules)))
                outcomes = fill("workbench/outcomes", explanation=explanation)
                reasons = visible(repr(explanation), keep="\n")
            except RulegenError as error:  # The case is not one that the inputs allow.
                refusal = describe_problem(error.problems[0])
        self._outcomes.content, self._reasons.text, self._refusal.text = outcomes, reasons, refusal
        self._keep.enabled = bool(outcomes and book.decisions)

    def _field(self, input: Input) -> ui.input | ui.select:
        def changed() -> object:
            self._typed[input.name] = field.value or ""
            return self.refresh()

        typed, title = self._typed.get(input.name, ""), visible(input.name)
        values = ("true", "false") if input.type == BOOLEAN else input.type.values
        field: ui.input | ui.select
        if values:
            offered = list(dict.fromkeys(filter(None, [*values, typed])))
            field = ui.select(
                offered, label=title, value=typed or None, new_value_mode="add-unique"
            )
        else:
            field = ui.input(title, value=typed, placeholder=_HINTS.get(input.type.kind))
        return field.props(f"{FIELD} clearable no-error-icon").on_value_change(changed)

    def _case(self) -> dict[str, Value] | None:
        """Read the form, or mark the fields that cannot be read and give None."""
        case = {}
        for input, field in self._fields.items():
            try:
                typed = self._typed.get(input.name, "").strip()
                case[input.name] = parse_value(typed, input) if typed else None
                field.error = None
            except RulegenError as error:
                field.error = describe_problem(error.problems[0])
        return case if len(case) == len(self._fields) else None

    def _keep_as_test(self) -> None:
        with reporting():
            rules, case = self.session.require_rules(), self._case() or {}
            with collecting_notes(is_private=True):  # A test needs no evidence.
                results = rules.decide(_complete(case, rules))
            outcomes = {each.attribute: results[each.name].outcome for each in rules.book.outputs}
            line = line_that_tests(rules.book, case, outcomes)
            if line in rules.text.split("\n"):
                raise RulegenError("the file already has this test")
            lead = "\n" if rules.book.statements[-1] in rules.book.tests else "\n\n"
            self.session.edit(text := rules.text.rstrip("\n") + lead + line + "\n")
            self.session.jumped.emit(len(text) - len(line) - 1, False)


def _as_typed(value: Value) -> str:
    if isinstance(value, float):
        return spell_number(value)
    return "" if value is None else spell_outcome(value)


def _complete(case: Mapping[str, Value], rules: Rules) -> dict[str, Value]:
    return {each.name: case.get(each.name) for each in rules.book.inputs}
