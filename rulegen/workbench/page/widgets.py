"""Holds the small pieces that several parts of the page use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from nicegui import ui

from rulegen.support.errors import RulegenError
from rulegen.support.notes import collecting_notes
from rulegen.workbench.wording import describe_error, sentence

FIELD = "dense outlined options-dense hide-bottom-space"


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


def notify(message: str, is_error: bool = False) -> None:
    kind: Literal["negative"] | None = "negative" if is_error else None
    ui.notify(message, type=kind, position="bottom-right", timeout=8000, close_button="OK")


@contextmanager
def reporting() -> Iterator[None]:
    """Run what the user asked for, and show its notes, or its error."""
    try:
        with collecting_notes() as notes:
            yield
    except RulegenError as error:
        notify(describe_error(error), is_error=True)
    else:
        for message in dict.fromkeys(each.message for each in notes):
            notify(sentence(message))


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
