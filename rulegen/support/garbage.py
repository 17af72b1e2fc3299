"""Keeps Python's garbage collector from slowing work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """Run a block or a function with no collection, each of which would walk all that it made.

    All threads share the switch, so only a call that finds it on may touch it.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
