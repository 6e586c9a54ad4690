"""What tests wait for. Only a fork that runs tests is changed by this, and only in modules that it has already imported."""

from __future__ import annotations

import math
import os
import signal
import sys
import time
from _socket import SO_ACCEPTCONN, SOL_SOCKET
from _socket import socket as _socket
from _thread import get_ident
from contextlib import suppress
from functools import cache, update_wrapper
from typing import Any, Callable

from corral_clock import Clock
from corral_runtime import Runaway

#: Bytes may be on their way from one socket to another.
SETTLING_SECONDS = 0.02
# In a list, where no tool that freezes time looks for it.
_CLOCK = [time.perf_counter]


def _loop_class() -> Any:
    return getattr(sys.modules.get("asyncio.base_events"), "BaseEventLoop", None)


def count_waits(note: Callable[[float], None]) -> None:
    """Tells of each sleep, and of each timer of an event loop that fires, in seconds. These are the same on any machine."""
    sleep, loop_class = time.sleep, _loop_class()

    class CountedSleep:
        """Like the builtin, and unlike a function, it does not become a method in a class that holds it."""

        def __call__(self, seconds: float) -> None:
            sleep(seconds)
            note(seconds)

    vars(time)["sleep"] = update_wrapper(CountedSleep(), sleep)
    if not loop_class:
        return
    call_later = loop_class.call_later

    def counted_call_later(loop: Any, delay: float, callback: Any, *args: Any, **keywords: Any) -> Any:
        handle = call_later(loop, delay, callback, *args, **keywords)

        def fire(*given: Any) -> None:
            note(delay)
            callback(*given)

        handle._callback = fire
        return handle

    loop_class.call_later = counted_call_later


def _seconds_to_next_timer(loop: Any) -> float:
    due = min((timer.when() for timer in loop._scheduled if not timer.cancelled()), default=math.inf)
    return float(due - loop.time())


def _only_timers_are_pending(loop: Any) -> bool:
    selector = loop._selector
    # The loop always listens on a pair of sockets of its own, for other threads.
    others = [key.fd for key in selector.get_map().values() if key.fd != loop._ssock.fileno()]
    if has_children() or _has_alarm() or not _only_hear_each_other(others) or not _others_are_idle():
        return False
    return not selector.select(SETTLING_SECONDS if others else 0) and _others_are_idle() and not loop._ready


def _is_stock(loop: Any) -> bool:
    """A loop on a pretended clock skips ahead to its timers."""
    if type(loop).__module__ != "asyncio.unix_events" or "time" in vars(loop):
        return False
    return type(loop._selector).__module__ == "selectors" and "select" not in vars(loop._selector)


def _others_are_idle() -> bool:
    """The threads of an executor that wait for work may be there, and no others."""
    tops = [frame for thread, frame in sys._current_frames().items() if thread != get_ident()]
    return all(each.f_code.co_name == "_worker" and "work_item" not in each.f_locals for each in tops)


def has_children() -> bool:
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return False


def _only_hear_each_other(descriptors: list[int]) -> bool:
    names, peers = [], []
    try:
        for descriptor in descriptors:
            each = _socket(fileno=descriptor)
            try:
                names.append(each.getsockname())
                if not each.getsockopt(SOL_SOCKET, SO_ACCEPTCONN):
                    peers.append(each.getpeername())
            finally:
                each.detach()
    except OSError:
        return False
    return all(peer and peer in names for peer in peers)


def _has_alarm() -> bool:
    """One of the test's own. That of pytest-timeout would only fail the test later."""
    is_timeout = getattr(signal.getsignal(signal.SIGALRM), "__module__", None) == "pytest_timeout"
    return signal.getitimer(signal.ITIMER_REAL)[0] > 0 and not is_timeout


class _Waits:
    """Skips waits during which nothing else can happen, and stops those that would last past the deadline."""

    def __init__(self, jumps: bool) -> None:
        self.on_hang: Callable[[], None] = lambda: None
        self._deadline = math.inf
        self._clock = Clock() if jumps else None
        if jumps:
            self._watch_sleep()
        if loop_class := _loop_class():
            self._watch_loops(loop_class)

    def allow(self, seconds: float) -> None:
        self._deadline = self._now() + seconds

    def _now(self) -> float:
        return _CLOCK[0]() + (self._clock.seconds_ahead if self._clock else 0)

    def _skip(self, seconds: float) -> None:
        if self._now() + seconds > self._deadline:
            self.on_hang()
            raise Runaway
        if self._clock:
            self._clock.seconds_ahead += seconds

    def _watch_sleep(self) -> None:
        sleep, skip = time.sleep, self._skip

        class SkippedSleep:
            def __call__(self, seconds: float) -> None:
                is_alone = _others_are_idle() and not has_children() and not _has_alarm()
                if is_alone and isinstance(seconds, (int, float)) and seconds > 0:
                    skip(seconds)
                else:
                    sleep(seconds)

        vars(time)["sleep"] = update_wrapper(SkippedSleep(), sleep)

    def _watch_loops(self, loop_class: Any) -> None:
        run_once = loop_class._run_once

        def watched_run_once(loop: Any) -> None:
            if not (loop._ready or loop._stopping) and _is_stock(loop) and not loop._signal_handlers:
                seconds = _seconds_to_next_timer(loop)
                shortest = SETTLING_SECONDS if self._clock else self._deadline - self._now()
                if seconds > shortest and _only_timers_are_pending(loop):
                    self._skip(max(0, _seconds_to_next_timer(loop)))
            run_once(loop)

        loop_class._run_once = watched_run_once


_waits_of_process = cache(_Waits)


def watch_waits(on_hang: Callable[[], None], deadline_ms: float, jumps: bool) -> None:
    """A test that would wait past the deadline is stopped at once. With `jumps`, shorter waits take no time either."""
    if hasattr(os, "waitid"):
        waits = _waits_of_process(jumps)
        waits.on_hang = on_hang
        waits.allow(deadline_ms / 1000)
