"""Keeps the account of one request, the same way for every framework."""

from __future__ import annotations

import functools
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Callable, NamedTuple

from corral_fixtures import SessionFixtures
from corral_infection import Infection, Sightings
from corral_reads import Reads
from corral_runtime import attach
from corral_waits import count_waits, watch_waits

EXCHANGE = os.environ["CORRAL_EXCHANGE"]
ROOT = os.environ["CORRAL_ROOT"]
HARMLESS = 1
MAX_MESSAGE = 3000

Message = dict[str, Any]
# In a list, where no tool that freezes time looks for it.
_CLOCK = [time.perf_counter]
#: Tests may mock it in its module.
to_json = json.dumps


class TestId(NamedTuple):
    """An empty name stands for the file itself, as it loads."""

    file: str
    name: str


class Suite(NamedTuple):
    #: Runs the tests that were collected, with the recorder's choice of them.
    run: Callable[[Recorder], None]
    #: Does what the framework does after its last test, and raises if that fails.
    finish: Callable[[], None] = lambda: None
    #: Sets up these fixtures of the session, unless they are there already.
    set_up: Callable[[list[Message]], None] = lambda _fixtures: None
    #: Tears down the fixtures of the session, which a run of chosen tests leaves in place for its retests.
    tear_down: Callable[[], None] = lambda: None


NO_TESTS = Suite(lambda _recorder: None)
#: Collects with the recorder's mutants on, then calls back with what it found.
Framework = Callable[[list[str], "Recorder", Callable[[Suite], None]], None]


def from_root(path: object) -> str:
    return os.path.relpath(os.path.realpath(str(path)), ROOT)


def unique_id(file: str, name: str, taken: dict[TestId, Any]) -> TestId:
    return TestId(file, f"{name} ({len(taken)})" if TestId(file, name) in taken else name)


def _now_ms() -> float:
    return 1000 * _CLOCK[0]()


@functools.cache
def _reads() -> Reads:
    return Reads(ROOT)


class Recorder:
    def __init__(self, request: Message) -> None:
        self.request = request
        self.tracing = request["kind"] == "trace" or bool(request.get("trace"))
        self.stray: str | None = None
        self.session_fixtures = SessionFixtures()
        tests, files = request.get("tests"), request.get("files")
        self._only = None if tests is None else {TestId(test["file"], test["name"]): test for test in tests}
        self._files = None if files is None else set(files)
        self._skip = {TestId(**test) for test in request.get("skip", ())}
        self._results: dict[TestId, Message] = {}
        self._calls: list[Message] = []
        self._outside: set[int] = set()
        self._reached = self._outside
        self._all: set[int] = set()
        self._elsewhere: set[int] = set()
        self._failed = self._finished = False
        self._current = TestId("", "")
        self._steps, self._began, self._waited = 0, 0.0, 0.0
        self._read = _reads().files if self.tracing else set()
        self._runtime = attach(EXCHANGE)
        self._runtime.begin(request["mutants"], self.tracing, request["stepLimit"], request["kind"] == "load")
        self._runtime.announce("")
        self._infection = Infection(self._runtime)
        self._seen_outside = self._infection.sightings
        if request.get("compares"):
            self._runtime.compare = self._infection.see
        if request["kind"] == "trace" and request.get("compares"):
            count_waits(self._note_wait)
        # A baseline has no limits. A control is watched too, and so vouches for the watch.
        if request["kind"] in ("try", "trace") and request["stepLimit"]:
            watch_waits(self._note_hang, request["deadlineMs"], bool(request.get("jumps")))

    @property
    def finished(self) -> bool:
        return self._finished

    @property
    def wants_messages(self) -> bool:
        """Formatting a failure costs more than most tests do, and only one with no mutant is ever shown."""
        return all(number == HARMLESS for number in self.request["mutants"])

    def wants_file(self, file: str) -> bool:
        return (self._files is None or file in self._files) and TestId(file, "") not in self._skip

    def wants(self, test: TestId) -> bool:
        return (self._only is None or test in self._only) and test not in self._skip and self.wants_file(test.file)

    def retests(self) -> list[Message]:
        """The requests for running the first test that failed again, with the mutants off and on."""
        failed = next((test for test, result in self._results.items() if result["status"] == "failed"), None)
        if failed is None or self._results[failed]["cause"] == "timeout":
            return []
        states = (self._only or {}).get(failed, {}).get("retests", [])
        again = {**self.request, "kind": "trace", "tests": [failed._asdict()]}
        return [again if state == "on" else {**again, "mutants": []} for state in states]

    def start(self, test: TestId) -> None:
        self._credit()
        self._take_steps()
        self._reached, self._began, self._waited = set(), _now_ms(), 0.0
        self._infection.turn_to(Sightings())
        self._current, self._results[test] = test, {"id": test._asdict(), "status": "passed"}
        self._runtime.announce(to_json(test._asdict()))

    def end(self, test: TestId) -> None:
        """Each test has the whole step limit to itself."""
        self._credit()
        if self._runtime.runaway:
            self.fail(test, "timeout", "A loop ran away.")
        steps = self._take_steps()
        if self.tracing:
            self._results[test].update(reached=sorted(self._reached), steps=steps, ms=_now_ms() - self._began)
            seen = self._infection.sightings
            self._results[test].update(uninfected=seen.uninfected, nearest=seen.nearest, waitedMs=1000 * self._waited)
        self._infection.turn_to(self._seen_outside)
        self._reached, self._runtime.runaway = self._outside, False

    def end_call(self, call: TestId, observation: Message | None) -> None:
        self.end(call)
        result = self._results.pop(call)
        self._calls.append(
            {"observation": observation if result["status"] == "passed" else None, "reached": result.get("reached", [])}
        )

    def skip(self, test: TestId) -> None:
        if self._results.setdefault(test, {"id": test._asdict(), "status": "passed"})["status"] == "passed":
            self._results[test]["status"] = "skipped"

    def note_examples(self, count: int) -> None:
        result = self._results[self._current]
        result["examples"] = result.get("examples", 0) + count

    def fail(self, test: TestId, cause: str, message: str, gave_up: bool = False) -> None:
        result, runaway = self._results.setdefault(test, {"id": test._asdict()}), self._runtime.runaway
        if result.get("status") != "failed":
            result.update(status="failed", cause="timeout" if runaway else cause, message=message[-MAX_MESSAGE:])
            result.update(runaway=runaway, gaveUp=gave_up)
        self._failed, pattern = True, self.request.get("bailOn")
        self._finished |= bool(self.request.get("bail") or (pattern and re.search(pattern, result["message"])))

    def fail_to_load(self, file: str, message: str) -> None:
        self.fail(TestId(file, ""), "crash", message)

    @contextmanager
    def shared(self) -> Iterator[None]:
        """What is reached in here outlives the running test, as a session's fixture does."""
        self._credit()
        own, self._reached = self._reached, self._outside
        own_sightings = self._infection.sightings
        self._infection.turn_to(self._seen_outside)
        try:
            yield
        finally:
            self._credit()
            self._infection.turn_to(own_sightings)
            self._reached = own

    def reply(self) -> Message:
        self._credit()
        self._take_steps()
        stray = self.stray or ("A loop ran away outside any test." if self._runtime.runaway and not self._failed else None)
        fixtures = self.session_fixtures.worth_sharing()
        return {
            "tests": list(self._results.values()),
            "calls": self._calls,
            "acted": [number for number in self.request["mutants"] if number in self._all],
            "outside": sorted(self._outside),
            "uninfected": self._seen_outside.uninfected,
            "elsewhere": sorted(self._elsewhere),
            "readFiles": sorted(self._read),
            "steps": self._steps,
            **({"stray": stray} if stray else {}),
            **({"sessionFixtures": fixtures} if fixtures else {}),
        }

    def _note_hang(self) -> None:
        self.fail(self._current, "timeout", "The test would wait past the deadline.")

    def _note_wait(self, seconds: float) -> None:
        self._waited += max(float(seconds), 0.0)

    def _take_steps(self) -> int:
        steps, self._runtime.steps = self._runtime.steps, 0
        self._steps += steps
        return steps

    def _credit(self) -> None:
        elsewhere = self._runtime.take_hits_elsewhere()
        reached = self._runtime.take_reached().union(elsewhere)
        self._elsewhere.update(elsewhere)
        self._reached.update(reached)
        self._all.update(reached)
