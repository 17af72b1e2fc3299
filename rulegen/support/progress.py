"""Reports how far long work has got: to a listener, or as a bar on a terminal, never in a pipe.

`progress` names the work, `stage` says what share of it a block takes, and `advance` reports from
inside. Where nobody is watching, all three do nothing.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

PATIENCE = 0.5  # seconds; quicker work shows no bar

Advance = Callable[[float | None], None]
Listener = Callable[[str, float | None], None]
_Value = TypeVar("_Value")


@dataclass
class _Work:
    """Holds where some work is reported, and the share of it that is done, if that is known."""

    show: Advance
    done: float | None = None


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_work: ContextVar[_Work | None] = ContextVar("work", default=None)
_stage = ContextVar("stage", default=(0.0, 1.0))  # its start and size, as shares of the whole work


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of this block's work to a listener, and show no bar.

    Enter it in the thread that does the work. The listener gets a description, and the share done
    or None if that is unknown. It may be called a thousand times a second, and an exception that
    it raises stops the work.
    """
    with _set(_listener, listener):
        yield


@contextmanager
def progress(label: str, is_wanted: bool = True) -> Iterator[Advance]:
    """Report this block as long work, unless it is part of other such work. Give `advance`."""
    listener = _listener.get()
    with ExitStack() as stack:
        if _work.get() is None and listener is not None:
            stack.enter_context(_set(_work, _Work(lambda done: listener(label, done))))
        elif _work.get() is None and is_wanted and sys.stderr is not None and sys.stderr.isatty():
            stack.enter_context(_set(_work, _Work(stack.enter_context(_delayed_bar(label)))))
        yield advance


@contextmanager
def stage(start: float, stop: float, of: float = 1.0) -> Iterator[None]:
    """Count this block as the part of the present stage from `start / of` to `stop / of`."""
    first, size = _stage.get()
    with _set(_stage, (first + size * start / of, size * (stop - start) / of)):
        advance(0.0)
        yield
        advance(1.0)


def advance(done: float | None = None) -> None:
    """Report the share of the present stage that is done or, with None, only that work goes on."""
    if (work := _work.get()) is None:
        return
    if done is not None:
        start, size = _stage.get()
        work.done = min(max(work.done or 0.0, start + size * float(done)), 1.0)
    work.show(work.done)


@contextmanager
def _set(variable: ContextVar[_Value], value: _Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def _delayed_bar(label: str) -> Iterator[Advance]:
    started = monotonic()
    show: Advance | None = None
    with ExitStack() as stack:

        def show_once_slow(done: float | None) -> None:
            nonlocal show
            if show is None and monotonic() - started >= PATIENCE:
                show = stack.enter_context(_bar(label))
            if show is not None:
                show(done)

        yield show_once_slow


@contextmanager
def _bar(label: str) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done: bar.update(task, completed=done, total=None if done is None else 1)
