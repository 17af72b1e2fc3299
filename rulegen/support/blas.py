"""Limits NumPy's linear algebra to one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

_libraries = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Use one BLAS thread, since on a busy machine several only slow small products down."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield
