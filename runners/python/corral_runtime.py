"""What switched code calls, as builtins. A test's child process loads this file by itself."""

from __future__ import annotations

import builtins
import os
import sys
from types import FrameType
from typing import Callable, cast

SABOTAGE = -1
NO_LIMIT = 1 << 60


class Runaway(BaseException):
    """Not an Exception, so that the looping code does not catch it."""


class Runtime:
    def __init__(self, exchange: str) -> None:
        self._state = os.open(os.path.join(exchange, "state"), os.O_RDWR)
        self._current = os.open(os.path.join(exchange, "current"), os.O_RDWR)
        self._hits = os.open(os.path.join(exchange, "hits"), os.O_RDWR | os.O_APPEND)
        self._hits_read = 0
        #: Switched code calls `reach` only for a number that is true here.
        self.watched = [False]
        #: The shadows of each switched file.
        self.tables: list[str] = []
        #: The number of each twin, and then those of its mutants.
        self._twins: list[list[int]] = []
        self._is_loading = False
        self._reached: set[int] = set()
        # Without a runner in this process, what is reached goes to the `hits` file.
        self._detached = True
        tracing, step_limit, *mutants = map(int, _pread(self._state, 1 << 16, 0).partition(b"\n")[0].split())
        self._arm(mutants, tracing == 1, step_limit)
        os.register_at_fork(after_in_child=self._detach)

    def _arm(self, mutants: list[int], tracing: bool, step_limit: int) -> None:
        self._mutants, self._tracing, self._limit = set(mutants), tracing, step_limit or NO_LIMIT
        self.steps, self.runaway = 0, False
        #: Set for a baseline. It says whether a watch is worth another look.
        self.compare: Callable[[int, FrameType], bool] | None = None
        self._reached = set()
        self._fill(1, len(self.watched))

    def _detach(self) -> None:
        self.take_reached()
        self._detached, self.compare = True, None

    def watch(self, end: int, table: str, twins: list[list[int]]) -> None:
        """A switched file starts here. Its numbers are all below `end`."""
        self._twins += twins
        self._fill(len(self.watched), end)
        self.tables.append(table)

    def see(self, number: int) -> None:
        if not (self.compare and self.compare(number, _frame(1))):
            self.watched[number] = False

    def _fill(self, start: int, end: int) -> None:
        self.watched[start:] = [self._tracing or SABOTAGE in self._mutants] * (end - start)
        for number in self._mutants:
            if start <= number < end:
                self.watched[number] = True
        # What a load makes, such as a closure, must be ready for the mutants of every later run.
        for twin in self._twins:
            if self._is_loading or not self._mutants.isdisjoint(twin):
                self.watched[twin[0]] = True

    def step(self, number: int) -> None:
        self.steps += 1
        if self.watched[number]:
            self.reach(number)
        if self.steps > self._limit:
            self.runaway = True
            raise Runaway

    def reach(self, number: int) -> bool:
        if number not in self._reached:
            if SABOTAGE in self._mutants:
                raise RuntimeError("Corral planted this failure")
            self._reached.add(number)
            self.watched[number] = number in self._mutants
            if self._detached:
                _write(self._hits, b"%d\n" % number)
        return number in self._mutants

    def begin(self, mutants: list[int], tracing: bool, step_limit: int, is_loading: bool = False) -> None:
        self._is_loading = is_loading
        self._arm(mutants, tracing, step_limit)
        self._detached = False
        self._hits_read = _fstat(self._hits).st_size
        _pwrite(self._state, " ".join(map(str, [int(tracing), step_limit, *mutants])).encode() + b"\n", 0)

    def announce(self, line: str) -> None:
        _pwrite(self._current, line.encode() + b"\n", 0)

    def take_reached(self) -> set[int]:
        """What was reached in this process since the last call."""
        reached, self._reached = self._reached, set()
        for number in list(reached):
            self.watched[number] = True
        return reached

    def take_hits_elsewhere(self) -> list[int]:
        """What other processes reached since the last call."""
        size = _fstat(self._hits).st_size
        text = _pread(self._hits, size - self._hits_read, self._hits_read) if size > self._hits_read else b""
        self._hits_read = size
        return [int(number) for number in text.split()]


# Tests may mock these in the os module.
_write, _pwrite, _pread, _fstat = os.write, os.pwrite, os.pread, os.fstat
_frame = sys._getframe


def attach(exchange: str) -> Runtime:
    if not hasattr(builtins, "__corral__"):
        runtime = Runtime(exchange)
        vars(builtins).update(
            __corral__=runtime.reach,
            __corral_on__=runtime.watched,
            __corral_step__=runtime.step,
            __corral_watch__=runtime.watch,
            __corral_see__=runtime.see,
        )
    return cast(Runtime, vars(builtins)["__corral__"].__self__)
