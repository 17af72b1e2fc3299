"""Limits NumPy's linear algebra to one thread."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

_libraries = cache(ThreadpoolController)
_lock, _limit, _callers = Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use one BLAS thread, since on a busy machine several only slow small products down.

    The limit holds for the whole process, so the first caller sets it and the last one lifts it.
    """
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()
