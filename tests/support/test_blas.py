import numpy  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from rulegen.support.blas import one_blas_thread


def blas_threads():
    return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]


def test_work_that_overlaps_as_on_two_threads_gives_the_threads_back():
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == before
