"""Speaks Corral's runner protocol for Python. No test ever runs in a process that outlives its request.

This process imports the framework and none of the project. Each load is a collector: a fork that collects the tests,
and then forks for each run. The collector with no mutant is kept beside the latest one with some.
"""

from __future__ import annotations

import atexit
import builtins
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
import threading
import traceback
import types
from contextlib import ExitStack, suppress
from importlib.machinery import ModuleSpec
from typing import Callable, NoReturn

import corral_observer
from corral_calls import make_calls
from corral_clock import noting_real_clocks
from corral_libraries import import_libraries, libraries_since
from corral_recorder import EXCHANGE, Framework, Message, Recorder, Suite, to_json

READY: Message = {"abilities": {"state": "forked"}, "groups": [{"name": "tests"}]}
DIED: Message = {"died": True}
THREADS = "Importing the tests starts a thread, which a fork would lose, so each mutant imports them again."
TASKS = "/proc/self/task"
UNSEEN = "On this system nothing shows whether a fork of the imported tests is safe, so each mutant imports them again."
REPLY = os.path.join(EXCHANGE, "reply")
_exit, _open = os._exit, open


class Channel:
    def __init__(self, connection: socket.socket) -> None:
        self._stream = connection.makefile("rwb")
        connection.close()

    def send(self, message: Message) -> None:
        self._stream.write(to_json(message).encode() + b"\n")
        self._stream.flush()

    def close(self) -> None:
        self._stream.close()

    def receive(self) -> Message | None:
        line = self._stream.readline()
        return json.loads(line) if line else None


def fork(work: Callable[[], object], leads: bool = True) -> int:
    """One that leads has a process group of its own."""
    pid = os.fork()
    if pid == 0:
        try:
            if leads:
                os.setpgid(0, 0)
            work()
        except BaseException:
            traceback.print_exc()
        finally:
            _exit(1)
    return pid


def reply_of(pid: int) -> Message:
    """Whatever the fork started is ended with it."""
    _, status = os.waitpid(pid, 0)
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    try:
        with open(REPLY) as file:
            return dict(json.load(file))
    except (OSError, ValueError):
        return {**DIED, "quit": status == 0}
    finally:
        with suppress(FileNotFoundError):
            os.unlink(REPLY)


def finish(suite: Suite, recorder: Recorder) -> int:
    """Ends as the interpreter would, but counts the threads that it would wait for. One that was told to stop gets a moment."""
    try:
        suite.finish()
    except BaseException:
        recorder.stray = traceback.format_exc()
    for hook in reversed(getattr(threading, "_threading_atexits", [])):
        hook()
    others = [each for each in threading.enumerate() if not each.daemon and each is not threading.current_thread()]
    for each in others:
        each.join(0.02 / len(others))
    lingering = sum(each.is_alive() for each in others)
    atexit._run_exitfuncs()
    return lingering


def retest(suite: Suite, requests: list[Message]) -> list[Message]:
    """Stops at the first run that does not do as it should."""
    results: list[Message] = []
    for request in requests:
        recorder = Recorder(request)
        suite.run(recorder)
        tests = recorder.reply()["tests"][:1]
        results += tests
        if not tests or tests[0]["status"] != ("failed" if request["mutants"] else "passed"):
            break
    return results


def run_and_leave(suite: Suite, request: Message) -> NoReturn:
    recorder, known = Recorder(request), set(sys.modules)
    if "fixtures" in request:
        suite.set_up(request["fixtures"]["list"])
    readings: list[str] = []
    with ExitStack() as stack:
        if request.get("jumps") and recorder.tracing and not request["mutants"]:
            readings = stack.enter_context(noting_real_clocks())
        suite.run(recorder)
    if readings:
        recorder.stray = f"A test calls {readings[0]}(), which does not jump."
    late = {"lateImports": libraries_since(known)} if request.get("compares") else {}
    lingering = finish(suite, recorder) if request.get("toTheEnd") and not recorder.finished else 0
    reply = {**recorder.reply(), **late, "lingering": lingering}
    reply["retests"] = retest(suite, recorder.retests())
    suite.tear_down()
    with _open(REPLY, "w") as file:
        file.write(to_json(reply))
    _exit(0)


def why_not_fork() -> str | None:
    """On macOS a library may have started native threads or Objective-C, and either can crash a fork."""
    if not os.path.isdir(TASKS):
        return UNSEEN
    return THREADS if len(os.listdir(TASKS)) > 1 else None


def run_in_fork(suite: Suite, request: Message) -> Message:
    return reply_of(fork(lambda: run_and_leave(suite, request)))


class Primed:
    """A fork of a collector that has done what each run would do first. It ends with its collector.

    It imports the libraries that the tests import late, and sets up the fixtures of the session.
    """

    def __init__(self, suite: Suite, names: list[str], fixtures: list[Message], inherited: Channel) -> None:
        near, far = socket.socketpair()

        def serve() -> None:
            near.close()
            inherited.close()
            channel = Channel(far)
            if not import_libraries(names):
                return
            suite.set_up(fixtures)
            if not why_not_fork():
                gc.freeze()
                channel.send({"ready": True})
                while request := channel.receive():
                    channel.send(run_in_fork(suite, request))

        fork(serve, leads=False)
        far.close()
        self._channel = Channel(near)
        self._is_ready = self._channel.receive() is not None

    def ask(self, request: Message) -> Message | None:
        """None where that cannot be done ahead."""
        if not self._is_ready:
            return None
        self._channel.send(request)
        return self._channel.receive() or DIED


def collect_and_serve(framework: Framework, args: list[str], request: Message, channel: Channel) -> None:
    recorder = Recorder(request)

    def serve(suite: Suite) -> None:
        obstacle = why_not_fork()
        channel.send({**recorder.reply(), **({"note": obstacle} if obstacle else {})})
        gc.freeze()
        primed: dict[bool, Primed] = {}
        while each := channel.receive():
            if obstacle:
                run_and_leave(suite, each)
            imports = each.get("imports", [])
            fixtures = each["fixtures"]["list"] if each.get("fixtures", {}).get("areShared") else []
            reply = None
            if imports or fixtures:
                if bool(fixtures) not in primed:
                    primed[bool(fixtures)] = Primed(suite, imports, fixtures, channel)
                reply = primed[bool(fixtures)].ask(each)
            channel.send(reply or run_in_fork(suite, each))
        _exit(0)

    framework(args, recorder, serve)


class Collector:
    def __init__(self, framework: Framework, args: list[str], request: Message) -> None:
        near, far = socket.socketpair()
        self.key = key_of(request)
        self._pid = fork(lambda: collect_and_serve(framework, args, request, Channel(far)))
        far.close()
        self._channel = Channel(near)
        loaded = self._channel.receive()
        self.is_alive = loaded is not None
        self.loaded = loaded or reply_of(self._pid)

    def ask(self, request: Message) -> Message:
        self._channel.send(request)
        if "note" not in self.loaded and (reply := self._channel.receive()):
            return reply
        self.is_alive = False
        return reply_of(self._pid)

    def serves(self, request: Message) -> bool:
        is_sound = "died" not in self.loaded and not self.loaded["tests"]
        return self.is_alive and is_sound and not request["anew"] and self.key == key_of(request)

    def close(self) -> None:
        self._channel.close()
        if self.is_alive:
            os.kill(self._pid, signal.SIGKILL)
            reply_of(self._pid)


def key_of(request: Message) -> object:
    return request["mutants"], request.get("files"), [test for test in request["skip"] if not test["name"]]


class Server:
    def __init__(self, framework: Framework, args: list[str]) -> None:
        self._framework, self._args = framework, args
        self._collectors: dict[bool, Collector] = {}
        self._current: Collector | None = None

    def answer(self, request: Message) -> Message:
        if request["kind"] == "sweep":
            return sweep(request["paths"])
        if request["kind"] == "load":
            # Each request for calls imports what it calls.
            return self._load(request) if request["purpose"] == "tests" else {}
        if request["kind"] == "call":
            return run_in_fork(Suite(make_calls), request)
        return self._current.ask(request) if self._current and self._current.is_alive else {"unloaded": True}

    def _load(self, request: Message) -> Message:
        is_plain = not request["mutants"]
        for kind, kept in list(self._collectors.items()):
            if request["anew"] or (kind == is_plain and not kept.serves(request)):
                self._collectors.pop(kind).close()
        if is_plain not in self._collectors:
            self._collectors[is_plain] = Collector(self._framework, self._args, request)
        self._current = self._collectors[is_plain]
        return self._current.loaded


def sweep(paths: list[str]) -> Message:
    for path in paths:
        shutil.rmtree(path, ignore_errors=True)
        with suppress(OSError):
            os.unlink(path)
    return {}


def pose_as(name: str, args: tuple[str, ...]) -> None:
    """As under `python -m`. A child that `multiprocessing` spawns would otherwise import this file as the main program."""
    sys.path[0] = os.getcwd()
    sys.argv[:] = [name, *args]
    sys.modules["corral_server"], sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    sys.modules["__main__"].__file__ = getattr(sys.modules.get(name), "__file__", name).replace("__init__", "__main__")
    sys.modules["__main__"].__spec__ = ModuleSpec(f"{name}.__main__", None)


def main(name: str, *args: str) -> None:
    framework: Framework = importlib.import_module(f"corral_{name}").collect
    pose_as(name, args)
    vars(builtins)["__corral_observer__"] = corral_observer
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.path.join(EXCHANGE, "socket"))
    corral, server = Channel(connection), Server(framework, list(args))
    corral.send(READY)
    gc.freeze()
    while request := corral.receive():
        corral.send(server.answer(request))


if __name__ == "__main__":
    main(*sys.argv[1:])
