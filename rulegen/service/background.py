"""Keeps slow work off an editor's event loop, and drops each answer that is out of date."""

import asyncio
import atexit
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Lock, Thread
from typing import Any, TypeVar

from rulegen.analysis.check.findings import Finding
from rulegen.service.document import Document
from rulegen.support.errors import RulegenError

_Result = TypeVar("_Result")

_PAUSE_IN_TYPING = 0.2  # seconds


class LatestOnly:
    """Runs one request at a time on a thread, where each new one supersedes all before it.

    A superseded `run` raises `asyncio.CancelledError` at once, so the code that would show its
    answer never runs. Its work is skipped, unless that has begun.
    """

    def __init__(self) -> None:
        self._turn = Lock()
        self._latest: asyncio.Future[Any] | None = None

    async def run(self, work: Callable[[], _Result], after: float = 0) -> _Result:
        """Give the result of `work`, which starts no sooner than `after` seconds from now."""
        self.cancel()
        self._latest = own = asyncio.ensure_future(self._on_thread(work, after))
        result = await own
        if self._latest is not own:  # a newer request came just as this one finished
            raise asyncio.CancelledError
        return result

    def cancel(self) -> None:
        """Supersede the latest request, with no new one."""
        if self._latest:
            self._latest.cancel()
        self._latest = None

    async def _on_thread(self, work: Callable[[], _Result], after: float) -> _Result:
        await asyncio.sleep(after)
        answer: Future[_Result] = Future()

        def in_turn() -> None:
            with self._turn:
                if answer.set_running_or_notify_cancel():
                    try:
                        answer.set_result(work())
                    except Exception as error:
                        answer.set_exception(error)

        # Python waits for an executor's threads when it exits, but not for a daemon.
        Thread(target=copy_context().run, args=(in_turn,), daemon=True).start()
        return await asyncio.wrap_future(answer)


class LatestInProcess:
    """Runs each request in a process of its own, which is ended when a new one supersedes it.

    The solver needs this, since a SAT call keeps the interpreter's lock and cannot be stopped.
    """

    def __init__(self) -> None:
        self._latest = LatestOnly()

    async def run(
        self, function: Callable[..., _Result], *arguments: object, after: float = 0
    ) -> _Result:
        """Call a module's function with arguments that can be pickled, as `LatestOnly` would."""
        request = await self._latest.run(lambda: pickle.dumps((function, arguments)), after)
        # With -P, no module is imported from the folder that happens to be open in the editor.
        command, pipe = [sys.executable, "-P", "-m", "rulegen.service.worker"], subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        atexit.register(process.kill)
        try:
            pickled, complaint = await self._latest.run(lambda: process.communicate(request))
        finally:
            process.kill()
            atexit.unregister(process.kill)
        if process.returncode:
            cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise RulegenError(f"a process failed: {cause or f'status {process.returncode}'}")
        answer: _Result | RulegenError = pickle.loads(pickled)
        if isinstance(answer, RulegenError):
            raise answer
        return answer

    def cancel(self) -> None:
        self._latest.cancel()


class BackgroundCheck(LatestInProcess):
    """Checks and tests the latest document, once typing pauses."""

    async def findings(self, document: Document) -> tuple[Finding, ...]:
        """Give the document's `findings` and its `failed_tests`."""
        if not document.is_whole:
            self.cancel()
            return document.findings
        try:
            text, name = document.text, document.name
            return await self.run(_check_and_test, text, name, after=_PAUSE_IN_TYPING)
        except RulegenError as error:
            return (*document.diagnostics, Finding("not decided", error.problems[0]))


def _check_and_test(text: str, name: str) -> tuple[Finding, ...]:
    document = Document(text, name)
    return document.findings + document.failed_tests
