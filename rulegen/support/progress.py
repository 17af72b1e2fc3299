"""Shows a progress bar for long work: on a terminal, and never in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from time import monotonic

PATIENCE = 0.5  # seconds; quicker work shows no bar

Advance = Callable[[float | None], None]
_is_inside = ContextVar("is_inside", default=False)  # A part of long work gets no bar of its own.


@contextmanager
def progress(label: str, is_wanted: bool = True) -> Iterator[Advance]:
    """Give a function to call with the share that is done, or with None if that is unknown."""
    if not is_wanted or _is_inside.get() or sys.stderr is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    started = monotonic()
    show: Advance | None = None
    with ExitStack() as stack:
        stack.callback(_is_inside.reset, _is_inside.set(True))

        def advance(done: float | None) -> None:
            nonlocal show
            if show is None and monotonic() - started >= PATIENCE:
                show = stack.enter_context(_bar(label))
            if show is not None:
                show(done)

        yield advance


@contextmanager
def _bar(label: str) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done: bar.update(task, completed=done, total=None if done is None else 1)
