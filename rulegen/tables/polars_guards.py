"""Turns the two ways in which Polars fails badly, a hang and a panic, into clear errors."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import polars as pl

from rulegen.model.statements import Input
from rulegen.model.text import name_key
from rulegen.model.types import NUMBER
from rulegen.support.errors import RulegenError
from rulegen.support.formatting import shown

_PROBE_SECONDS = 3
_PLAIN = ("float64", "int64")
_FORKED_WITHOUT_EXEC = 0x40  # Linux's PF_FORKNOEXEC, among the flags of a process
_STANDARD_ERROR = 2
_muting = Lock()


def require_working_threads() -> None:
    """Refuse to read a table in a fork of a process that has used Polars, where it would hang."""
    if _is_fork(os.getpid()) and not _threads_work(os.getpid()):
        raise RulegenError(
            "this process was forked after Polars had started its threads, so it cannot use Polars",
            help='start workers with `multiprocessing.get_context("spawn")`, or use threads',
        )


def require_threads_to_run(inputs: Sequence[Input], frame: Any) -> None:
    """Do the same before rules are run on a frame, unless they read only stored numbers.

    Those go straight to NumPy, so a server that forks its workers can still decide on them.
    """
    if not _is_fork(os.getpid()):
        return
    columns: Iterable[tuple[Any, Any]] = ()
    if hasattr(frame, "dtypes"):
        columns = zip(frame.columns, frame.dtypes, strict=True)
    elif str(getattr(frame, "dtype", "")) in _PLAIN:  # an array
        columns = ((input.name, frame.dtype) for input in inputs)
    plain = {name_key(str(name)) for name, dtype in columns if str(dtype).lower() in _PLAIN}
    if any(i.type != NUMBER or i.missing or name_key(i.name) not in plain for i in inputs):
        require_working_threads()


@cache
def _is_fork(process: int) -> bool:
    try:
        flags = int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6])
    except OSError:
        return False  # only on Linux are workers forked by default
    return bool(flags & _FORKED_WITHOUT_EXEC)


@cache
def _threads_work(process: int) -> bool:
    """Give a small job to each of Polars' pools of threads, which a fork does not copy."""
    probe = Thread(target=lambda: pl.scan_csv(b"a\n1").collect(engine="streaming"), daemon=True)
    probe.start()
    probe.join(_PROBE_SECONDS)
    return not probe.is_alive()


@contextmanager
def importing(what: str, place: str) -> Iterator[None]:
    """Report a type or a value that Polars cannot take in."""
    try:
        yield
    except UnicodeEncodeError as error:
        message = f"cannot read {what}: {shown(error.object)} is not valid Unicode"
        raise RulegenError(message, "load the table with its right encoding", place) from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = re.sub(r'(?s)^called .*?ErrString\("|(\. (Hint|Please)|\n).*', "", str(error))
        help = "cast the column to text or to numbers where the table is made, or leave it out"
        raise RulegenError(f"cannot read {what}: {cause}", help, place) from None


@contextmanager
def system_errors() -> Iterator[None]:
    """Raise a failure to write as Python would. Polars gives its number only in the message."""
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        if found := re.search(r"\(os error ([0-9]+)\)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1]))) from error
        raise OSError(str(error).partition("\n")[0]) from error


@contextmanager
def hiding_panics() -> Iterator[None]:
    """Drop what Polars prints when a file has a type that it lacks. The error is still raised."""
    with _muting, ExitStack() as stack:
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:  # it may be closed
            stack.callback(os.close, kept := os.dup(_STANDARD_ERROR))
            stack.callback(os.dup2, kept, _STANDARD_ERROR)
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        yield
