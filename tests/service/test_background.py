import asyncio
import subprocess
import sys
import threading
import time

import pytest

import rulegen
from rulegen.service.background import LatestInProcess, LatestOnly


def test_only_the_latest_request_answers_and_those_between_never_run():
    began, go_on, ran = threading.Event(), threading.Event(), []

    def work(number):
        ran.append(number)
        began.set()
        go_on.wait()
        return number

    async def type_quickly():
        latest, tasks = LatestOnly(), []
        for number in range(4):
            tasks.append(asyncio.create_task(latest.run(lambda number=number: work(number))))
            await asyncio.to_thread(began.wait)
        await asyncio.wait(tasks[:-1])  # they end while the first is still at work
        go_on.set()
        return await tasks[-1], [task.cancelled() for task in tasks]

    assert asyncio.run(type_quickly()) == (3, [True, True, True, False])
    assert ran == [0, 3]


def test_a_superseded_process_is_ended_and_errors_come_back(monkeypatch):
    processes, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        processes.append(start(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)

    async def supersede():
        latest = LatestInProcess()
        slow = asyncio.create_task(latest.run(time.sleep, 3600))
        while not processes:
            await asyncio.sleep(0.01)
        with pytest.raises(rulegen.RulegenError, match="unknown name `b`"):
            await latest.run(rulegen.parse, "let a = b")
        return slow.cancelled()

    assert asyncio.run(supersede())
    assert processes[0].wait(60) != 0


def test_work_that_never_ends_does_not_delay_exit():
    program = """
import asyncio, threading
from rulegen.service.background import LatestOnly
async def main():
    began = threading.Event()
    work = lambda: (began.set(), threading.Event().wait())
    task = asyncio.create_task(LatestOnly().run(work))
    await asyncio.to_thread(began.wait)
asyncio.run(main())
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
