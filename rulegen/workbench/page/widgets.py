"""Holds the small pieces that several parts of the page use."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from nicegui import ui

from rulegen.analysis.check.findings import Finding
from rulegen.language.cases import print_values
from rulegen.support.errors import Problem, RulegenError
from rulegen.support.formatting import visible
from rulegen.support.notes import Note, collecting_notes

FIELD = "dense outlined options-dense hide-bottom-space"
_STALE = "stale evidence"


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def html(classes: str = "") -> ui.html:
    """Make a place for what a template of ours gives, in which users' text is already escaped."""
    return ui.html(sanitize=False).classes(classes)


def button(
    text: str, on_click: Callable[..., Any] | None, icon: str | None = None, is_main: bool = False
) -> ui.button:
    made = ui.button(text, on_click=on_click, icon=icon, color="primary" if is_main else None)
    return made.props("no-caps no-wrap " + ("unelevated" if is_main else "flat"))


def icon_button(title: str, on_click: Callable[..., Any], icon: str) -> ui.button:
    made = button("", on_click, icon).props("dense")
    made.props["aria-label"] = made.props["title"] = title
    return made


def sentence(text: str) -> str:
    return visible(text[:1].upper() + text[1:])


def describe_problem(problem: Problem) -> str:
    return sentence("; ".join(filter(None, [problem.message, problem.help])))


def describe_error(error: RulegenError) -> str:
    """Word an error's first problem, with its place unless that is a column of one short line."""
    first = error.problems[0]
    place = first.place and (first.place.rsplit(":", 2)[0] if first.excerpt else first.place)
    return describe_problem(first) + (f" ({visible(place)})" if place else "")


def describe_finding(finding: Finding) -> str:
    if finding.kind == _STALE:
        return sentence(finding.problem.message)
    example = f". For example: {print_values(finding.example)}" if finding.example else ""
    return describe_problem(finding.problem) + visible(example)


def notify_of(notes: Iterable[Note]) -> None:
    """Show notes for a while. That of stale evidence loses its remedy, which is a command."""
    messages = (n.message.partition(";")[0] if n.kind == _STALE else n.message for n in notes)
    for message in dict.fromkeys(messages):
        notify(message)


def notify(message: str, is_error: bool = False) -> None:
    kind: Literal["negative"] | None = "negative" if is_error else None
    ui.notify(
        sentence(message), type=kind, position="bottom-right", timeout=8000, close_button="OK"
    )


@contextmanager
def reporting() -> Iterator[None]:
    """Run what the user asked for, and show its notes, or its error."""
    try:
        with collecting_notes() as notes:
            yield
    except RulegenError as error:
        notify(describe_error(error), is_error=True)
    else:
        notify_of(notes)


async def ask(title: str, explanation: str, *answers: str) -> str | None:
    """Ask a question in a dialog. Give the answer that was chosen, or None to cancel."""
    with ui.dialog() as dialog, box("dialog"):
        ui.label(title).classes("title")
        ui.label(explanation).classes("soft")
        with box("actions"):
            button("Cancel", dialog.close).props("autofocus")
            for answer in answers:
                button(answer, lambda answer=answer: dialog.submit(answer))
    dialog.on("hide", dialog.delete)
    chosen: str | None = await dialog
    return chosen
