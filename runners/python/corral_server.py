"""Speaks Corral's runner protocol for Python. No test ever runs in a process that outlives its request.

This process imports the framework and none of the project. A fresh request gets a fork of it, which
collects and runs. The others go to the collector, a fork that has collected once and forks for each.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from typing import Callable, NoReturn

from corral_calls import make_calls
from corral_recorder import EXCHANGE, Framework, Message, Recorder, RunTests

UNIT = "tests"
NO_MUTANT: Message = {"mutant": 0, "trace": False, "bail": False, "stepLimit": 0}
DIED: Message = {"tests": [], "hit": True, "died": ""}
REPLY = os.path.join(EXCHANGE, "reply")
_exit, _dumps, _open = os._exit, json.dumps, open


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._stream = connection.makefile("rwb")
        connection.close()

    def send(self, message: Message) -> None:
        self._stream.write(_dumps(message).encode() + b"\n")
        self._stream.flush()

    def close(self) -> None:
        self._stream.close()

    def receive(self) -> Message | None:
        line = self._stream.readline()
        return json.loads(line) if line else None


def fork(work: Callable[[], object]) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            os.setpgid(0, 0)
            work()
        except BaseException:
            traceback.print_exc()
        finally:
            _exit(1)
    return pid


def reply_from_fork(work: Callable[[], object]) -> Message:
    """Whatever the fork started is ended with it."""
    with suppress(FileNotFoundError):
        os.unlink(REPLY)
    pid = fork(work)
    os.waitpid(pid, 0)
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    try:
        with open(REPLY) as file:
            return dict(json.load(file))
    except (OSError, ValueError):
        return DIED


def count_lingering() -> int:
    """The threads that Python would wait for at its exit. One that was just told to stop gets a moment to do so."""
    others = [each for each in threading.enumerate() if not each.daemon and each is not threading.current_thread()]
    for each in others:
        each.join(0.02 / len(others))
    return sum(each.is_alive() for each in others)


def run_and_leave(run: RunTests, recorder: Recorder) -> NoReturn:
    if recorder.request.get("twice"):
        run(recorder)
        recorder = Recorder(recorder.request)
    if not recorder.finished:
        run(recorder)
    lingering = 0 if "tests" in recorder.request else count_lingering()
    with _open(REPLY, "w") as file:
        file.write(_dumps({**recorder.reply(), "lingering": lingering}))
    _exit(0)


def has_threads() -> bool:
    tasks = "/proc/self/task"
    return (len(os.listdir(tasks)) if os.path.isdir(tasks) else threading.active_count()) > 1


class Server:
    def __init__(self, framework: Framework, args: list[str]) -> None:
        self._framework, self._args = framework, args
        self._collector: Channel | None = None
        self._can_fork = True

    def answer(self, request: Message) -> Message:
        if request.get("changed") and self._collector:
            self._collector.close()
            self._collector = None
        if "calls" in request:
            return reply_from_fork(lambda: run_and_leave(make_calls, Recorder(request)))
        if not request["fresh"] and self._can_fork:
            collector = self._collector or self._start_collector(request)
            if self._can_fork:
                collector.send(request)
                return collector.receive() or DIED

        def collect_and_run() -> None:
            recorder = Recorder(request)
            self._framework(self._args, recorder, lambda run: run_and_leave(run, recorder))

        reply = reply_from_fork(collect_and_run)
        if not self._can_fork:
            reply["note"] = "Importing the tests starts a thread, which a fork would lose, so each mutant imports them again."
        return reply

    def _start_collector(self, request: Message) -> Channel:
        near, far = socket.socketpair()

        def serve(run: RunTests) -> None:
            near.close()
            channel = Channel(far)
            channel.send({"canFork": not has_threads()})
            gc.freeze()
            while not has_threads() and (each := channel.receive()):
                channel.send(reply_from_fork(lambda: run_and_leave(run, Recorder(each))))
            _exit(0)

        fork(lambda: self._framework(self._args, Recorder({**NO_MUTANT, "skip": request.get("skip", [])}), serve))
        far.close()
        self._collector = Channel(near)
        self._can_fork = bool((self._collector.receive() or {}).get("canFork"))
        return self._collector


def main(name: str, *args: str) -> None:
    framework: Framework = importlib.import_module(f"corral_{name}").collect
    # As under `python -m`.
    sys.path[0] = os.getcwd()
    sys.argv[:] = [name, *args]
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.path.join(EXCHANGE, "socket"))
    corral, server = Channel(connection), Server(framework, list(args))
    corral.send({"units": [UNIT], "startup": []})
    gc.freeze()
    while request := corral.receive():
        corral.send(server.answer(request))


if __name__ == "__main__":
    main(*sys.argv[1:])
