"""Notes tell the user of things that are not errors. They are warnings of the `rulegen` logger."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

logger = logging.getLogger("rulegen")


class Note(NamedTuple):
    """`kind` says in a few fixed words what the note is about, such as "column left out".

    `facts` has what the `message` tells of, such as the `column` or the number of `rows`.
    A message that quotes a table's cells must also be worded `without_cells`, for the report.
    """

    kind: str
    message: str
    facts: Mapping[str, object] = {}
    without_cells: str | None = None


_collected: ContextVar[tuple[list[Note], ...]] = ContextVar("collected", default=())


def note(kind: str, message: str, without_cells: str | None = None, **facts: object) -> None:
    """Log a note. The log record holds it as its attribute `note`."""
    log([Note(kind, message, facts, without_cells)])


def log(notes: Iterable[Note]) -> None:
    for each in notes:
        logger.warning(each.message, extra={"note": each})
        for found in _collected.get():
            found.append(each)


@contextmanager
def collecting_notes(is_private: bool = False) -> Iterator[list[Note]]:
    """List the notes that this block logs, however the logger is set and whatever else runs.

    If the list `is_private`, the blocks around this one do not get those notes too.
    """
    found: list[Note] = []
    token = _collected.set((found,) if is_private else (*_collected.get(), found))
    try:
        yield found
    finally:
        _collected.reset(token)
