"""Finds the fixtures of a session that can be set up once, before the fork of each run."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from corral_waits import has_children

#: Below this, setting them up in each run costs no more than a fork does.
WORTH_SECONDS = 0.02
_LEAVES_PROCESS = re.compile(
    r"os\.(mkdir|remove|rename|link|symlink|chmod|truncate|system|fork|posix_spawn)|(socket|subprocess|tempfile|mmap)\."
)
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# Tests may mock any of these.
_CLOCK, _listdir, _open, _fstat = [time.perf_counter], os.listdir, open, os.fstat


def _bytes_written() -> int:
    """Less what was printed or logged into the files in which pytest captures the output."""
    with _open("/proc/self/io") as file:
        written = sum(int(line.split()[1]) for line in file if line.startswith("wchar"))
    captured = {stats.st_ino: stats.st_size for stats in map(_fstat, (1, 2))}
    return written - sum(captured.values())


def _outside_state() -> object:
    """Changes when the process writes anything, or keeps a new descriptor, thread or child. Without /proc it always does."""
    try:
        return _bytes_written(), sorted(_listdir("/proc/self/fd")), len(_listdir("/proc/self/task")), has_children()
    except OSError:
        return object()


class SessionFixtures:
    """Lists them in order, up to the first whose effects a fork would share with other forks, such as a file or a connection."""

    def __init__(self) -> None:
        self._in_memory: list[dict[str, Any]] = []
        self._seconds = 0.0
        self._depth = 0
        self._has_left_process = False
        self._is_hooked = False

    def worth_sharing(self) -> list[dict[str, Any]]:
        return self._in_memory if self._seconds >= WORTH_SECONDS else []

    @contextmanager
    def watch(self, name: str, test: dict[str, str]) -> Iterator[None]:
        if not self._is_hooked:
            sys.addaudithook(self._hear)
            self._is_hooked = True
        before, began = _outside_state(), _CLOCK[0]()
        skipped_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            sys.dont_write_bytecode = skipped_bytecode
        self._has_left_process |= _outside_state() != before
        if not self._has_left_process:
            self._in_memory.append({"name": name, "test": test})
            self._seconds += _CLOCK[0]() - began

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if self._depth > 0 and (_LEAVES_PROCESS.match(event) or (event == "open" and args[2] & _WRITES)):
            self._has_left_process = True
