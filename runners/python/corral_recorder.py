"""Keeps the account of one run of tests, the same way for every framework."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Callable

from corral_runtime import attach

EXCHANGE = os.environ["CORRAL_EXCHANGE"]
ROOT = os.environ["CORRAL_ROOT"]
LOADING = "(loading)"
MAX_MESSAGE = 3000

Message = dict[str, Any]
#: Runs the tests that were collected, with the recorder's choice of them.
RunTests = Callable[["Recorder"], None]
#: Collects with the recorder's mutant on, then calls back with the way to run what it found.
Framework = Callable[[list[str], "Recorder", Callable[[RunTests], None]], None]


def from_root(path: object) -> str:
    return os.path.relpath(os.path.realpath(str(path)), ROOT)


def _flatten(counts: Counter[int]) -> list[int]:
    return [value for pair in sorted(counts.items()) for value in pair]


class Recorder:
    def __init__(self, request: Message) -> None:
        self.request = request
        tests, files = request.get("tests"), request.get("files")
        self._only = None if tests is None else set(tests)
        self._files = {test.partition("::")[0] for test in tests} if tests else None if files is None else set(files)
        self._skip = set(request.get("skip", ()))
        self._results: dict[str, Message] = {}
        self._counts = self._outside = Counter[int]()
        self._elsewhere: set[int] = set()
        self._failed = False
        self._current = ""
        self._runtime = attach(EXCHANGE)
        # A Python step takes several times as long as the ones that the limit is counted in.
        self._runtime.begin(request["mutant"], request["trace"], request["stepLimit"] // 2)
        self._runtime.announce("")

    @property
    def finished(self) -> bool:
        return self._failed and bool(self.request["bail"])

    @property
    def wants_messages(self) -> bool:
        """Formatting a failure costs more than most tests do, and only one with no mutant is ever shown."""
        return 0 <= int(self.request["mutant"]) <= 1

    def wants_file(self, file: str) -> bool:
        return (self._files is None or file in self._files) and f"{file}::{LOADING}" not in self._skip

    def wants(self, test: str) -> bool:
        return (self._only is None or test in self._only) and test not in self._skip and self.wants_file(test.partition("::")[0])

    def start(self, test: str) -> None:
        self._credit()
        self._counts = Counter()
        self._current, self._results[test] = test, {"id": test, "status": "passed"}
        self._runtime.announce(test)

    def end(self, test: str) -> None:
        self._credit()
        if self._runtime.runaway:
            self.fail(test, "timeout", "A loop ran away.")
        if self.request["trace"]:
            self._results[test]["hits"] = _flatten(self._counts)
        self._counts = self._outside

    def end_call(self, call: str, observation: Message | None) -> None:
        """Each call has the whole step limit to itself."""
        self.end(call)
        self._results[call]["observation"] = observation
        self._runtime.steps, self._runtime.runaway = 0, False

    def skip(self, test: str) -> None:
        if self._results.setdefault(test, {"id": test, "status": "passed"})["status"] == "passed":
            self._results[test]["status"] = "skipped"

    def note_examples(self, count: int) -> None:
        result = self._results[self._current]
        result["examples"] = result.get("examples", 0) + count

    def fail(self, test: str, cause: str, message: str, gave_up: bool = False) -> None:
        result = self._results.setdefault(test, {"id": test})
        if result.get("status") != "failed":
            result.update(status="failed", cause="timeout" if self._runtime.runaway else cause, message=message[-MAX_MESSAGE:])
            result["gaveUp"] = gave_up
        self._failed = True

    def fail_to_load(self, file: str, message: str) -> None:
        self.fail(f"{file}::{LOADING}", "crash", message)

    @contextmanager
    def shared(self) -> Iterator[None]:
        """What is reached in here outlives the running test, as a session's fixture does."""
        self._credit()
        own, self._counts = self._counts, self._outside
        try:
            yield
        finally:
            self._credit()
            self._counts = own

    def reply(self) -> Message:
        self._credit()
        return {
            "tests": list(self._results.values()),
            "hit": self._runtime.hit or self.request["mutant"] in self._elsewhere,
            "outside": _flatten(self._outside),
            "elsewhere": sorted(self._elsewhere),
            "steps": self._runtime.steps,
        }

    def _credit(self) -> None:
        elsewhere = self._runtime.take_hits_elsewhere()
        self._elsewhere.update(elsewhere)
        self._counts.update(self._runtime.take_counts())
        self._counts.update(elsewhere)
