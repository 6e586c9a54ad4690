"""A clock that can jump ahead. It replaces the readings of the `time` module, in a fork that runs tests."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_SECONDS = ("time", "monotonic", "perf_counter")
_NANOSECONDS = tuple(f"{name}_ns" for name in _SECONDS)
_STANDARD_LIBRARY = os.path.dirname(os.__file__)


class _Reading:
    """Like a builtin, and unlike a function, it does not become a method in a class that holds it."""

    def __init__(self, name: str, clock: Clock) -> None:
        self.__name__, self._read, self._clock = name, getattr(time, name), clock

    def __call__(self) -> float:
        ahead = self._clock.seconds_ahead
        reading: float = self._read() + (round(ahead * 1e9) if self.__name__ in _NANOSECONDS else ahead)
        return reading


class Clock:
    def __init__(self) -> None:
        self.seconds_ahead = 0.0
        for name in (*_SECONDS, *_NANOSECONDS):
            setattr(time, name, _Reading(name, self))


def _is_framework(path: str) -> bool:
    is_standard = path.startswith(_STANDARD_LIBRARY) and "-packages" not in path
    return is_standard or "/_pytest/" in path or os.path.basename(path).startswith("corral_")


@contextmanager
def noting_real_clocks() -> Iterator[list[str]]:
    """Gives the names of the readings that cannot jump: `datetime.now`, and any that a module imported by name."""
    names: list[str] = []

    def see(frame: FrameType, event: str, called: object) -> None:
        name = getattr(called, "__name__", "") if event == "c_call" else ""
        if name in ("now", "utcnow", *_SECONDS, *_NANOSECONDS) and not _is_framework(frame.f_code.co_filename):
            names.append(name)

    sys.setprofile(see)
    try:
        yield names
    finally:
        sys.setprofile(None)
