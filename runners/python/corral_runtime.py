"""What switched code calls, as the builtin `__corral__`. A test's child process loads this file by itself."""

from __future__ import annotations

import builtins
import os
from typing import cast

LOOP_TICK = 0
SABOTAGE = -1


class Runaway(BaseException):
    """Not an Exception, so that the looping code does not catch it."""


class Runtime:
    def __init__(self, exchange: str) -> None:
        self._state = os.open(os.path.join(exchange, "state"), os.O_RDWR)
        self._current = os.open(os.path.join(exchange, "current"), os.O_RDWR)
        self._hits = os.open(os.path.join(exchange, "hits"), os.O_RDWR | os.O_APPEND)
        self._hits_read = 0
        mutant, tracing, step_limit = map(int, os.pread(self._state, 64, 0).split())
        self._mutant, self._tracing, self._step_limit = mutant, tracing == 1, step_limit
        self._counts: dict[int, int] = {}
        self.hit = self.runaway = False
        self.steps = 0
        # Without a runner in this process, hits go to the `hits` file.
        self._detached = True
        os.register_at_fork(after_in_child=self._detach)

    def _detach(self) -> None:
        self._detached, self._counts = True, {}

    def reach(self, number: int) -> bool:
        self.steps += 1
        if number == LOOP_TICK:
            if self.steps > self._step_limit > 0:
                self.runaway = True
                raise Runaway
            return False
        if self._tracing or (self._detached and number == self._mutant):
            count = self._counts.get(number, 0)
            self._counts[number] = count + 1
            if self._detached and count == 0:
                _write(self._hits, b"%d\n" % number)
        if number == self._mutant:
            self.hit = True
            return True
        if self._mutant == SABOTAGE:
            raise RuntimeError("Corral planted this failure")
        return False

    def begin(self, mutant: int, tracing: bool, step_limit: int) -> None:
        self._mutant, self._tracing, self._step_limit = mutant, tracing, step_limit
        self._detached = self.hit = self.runaway = False
        self._counts, self.steps = {}, 0
        self._hits_read = _fstat(self._hits).st_size
        _pwrite(self._state, (b"%d %d %d" % (mutant, tracing, step_limit)).ljust(48), 0)

    def announce(self, test: str) -> None:
        _pwrite(self._current, test.encode(errors="replace") + b"\n", 0)

    def take_counts(self) -> dict[int, int]:
        """What was reached in this process since the last call."""
        counts, self._counts = self._counts, {}
        return counts

    def take_hits_elsewhere(self) -> list[int]:
        """What other processes reached since the last call."""
        size = _fstat(self._hits).st_size
        text = _pread(self._hits, size - self._hits_read, self._hits_read) if size > self._hits_read else b""
        self._hits_read = size
        return [int(number) for number in text.split()]


# Tests may mock these in the os module.
_write, _pwrite, _pread, _fstat = os.write, os.pwrite, os.pread, os.fstat


def attach(exchange: str) -> Runtime:
    if not hasattr(builtins, "__corral__"):
        vars(builtins)["__corral__"] = Runtime(exchange).reach
    return cast(Runtime, vars(builtins)["__corral__"].__self__)
