"""What tests wait for. Only a fork that runs tests is changed by this, and only in modules that it has already imported."""

from __future__ import annotations

import os
import sys
import time
from _socket import SO_ACCEPTCONN, SOL_SOCKET
from _socket import socket as _socket
from _thread import get_ident
from contextlib import suppress
from functools import update_wrapper
from typing import Any, Callable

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


def _cannot_wake(loop: Any, deadline: float) -> bool:
    """Whether nothing can happen in the loop before the run's deadline."""
    if loop._ready or loop._stopping or not _is_stock(loop) or loop._signal_handlers:
        return False
    selector = loop._selector
    seconds_left = deadline - _CLOCK[0]()
    if any(timer.when() - loop.time() < seconds_left for timer in loop._scheduled if not timer.cancelled()):
        return False
    # The loop always listens on a pair of sockets of its own, for other threads.
    others = [key.fd for key in selector.get_map().values() if key.fd != loop._ssock.fileno()]
    if has_children() or _has_alarm() or not _only_hear_each_other(others) or not _others_are_idle():
        return False
    return not selector.select(SETTLING_SECONDS) and _others_are_idle() and not loop._ready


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
    signal = sys.modules["signal"]
    is_timeout = getattr(signal.getsignal(signal.SIGALRM), "__module__", None) == "pytest_timeout"
    return signal.getitimer(signal.ITIMER_REAL)[0] > 0 and not is_timeout


def stop_hung_loops(on_hang: Callable[[], None], deadline_ms: float) -> None:
    """An event loop with nothing pending would only wait to be killed."""
    loop_class = _loop_class()
    if not loop_class or not hasattr(os, "waitid"):
        return
    run_once, deadline = loop_class._run_once, _CLOCK[0]() + deadline_ms / 1000

    def checked_run_once(loop: Any) -> None:
        if _cannot_wake(loop, deadline):
            on_hang()
            raise Runaway
        run_once(loop)

    loop_class._run_once = checked_run_once
