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


class BackgroundCheck:
    """Runs the solver on the latest document in a process of its own, once typing pauses.

    A thread would not do, since a SAT call keeps the interpreter's lock and cannot be stopped.
    """

    def __init__(self) -> None:
        self._latest = LatestOnly()

    async def findings(self, document: Document) -> tuple[Finding, ...]:
        """Give `document.findings`. A superseded call ends its process, and is cancelled."""
        await self._latest.run(lambda: None, after=_PAUSE_IN_TYPING)
        if not document.is_whole:
            return document.findings
        # With -P, no module is imported from the folder that happens to be open in the editor.
        command = [sys.executable, "-P", "-m", "rulegen.service.check_process"]
        pipe, request = subprocess.PIPE, pickle.dumps((document.text, document.name))
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        atexit.register(process.kill)
        try:
            answer, complaint = await self._latest.run(lambda: process.communicate(request))
        finally:
            process.kill()
            atexit.unregister(process.kill)
        if process.returncode:
            cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise RulegenError(f"the solver stopped: {cause or f'status {process.returncode}'}")
        findings: tuple[Finding, ...] = pickle.loads(answer)
        return findings

    def cancel(self) -> None:
        """Stop checking, as when the text has changed or is closed."""
        self._latest.cancel()
