"""What tests wait for. Only a fork that runs tests is changed by this, and only in modules that it has already imported."""

from __future__ import annotations

import sys
import time
from functools import update_wrapper
from typing import Any, Callable

from corral_runtime import Runaway, Runtime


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


def _cannot_wake(loop: Any) -> bool:
    if loop._ready or loop._stopping or not all(timer.cancelled() for timer in loop._scheduled):
        return False
    selector = getattr(loop, "_selector", None)
    # The loop always listens on a pipe of its own, for other threads and for signals.
    hears_only_itself = selector is not None and len(selector.get_map()) <= 1 and not getattr(loop, "_signal_handlers", None)
    return hears_only_itself and len(sys._current_frames()) == 1 and not _has_alarm()


def _has_alarm() -> bool:
    """One of the test's own. That of pytest-timeout would only fail the test later."""
    signal = sys.modules["signal"]
    is_timeout = getattr(signal.getsignal(signal.SIGALRM), "__module__", None) == "pytest_timeout"
    return signal.getitimer(signal.ITIMER_REAL)[0] > 0 and not is_timeout


def stop_stuck_loops(runtime: Runtime) -> None:
    """An event loop with nothing pending would wait for ever."""
    loop_class = _loop_class()
    if not loop_class:
        return
    run_once = loop_class._run_once

    def checked_run_once(loop: Any) -> None:
        if _cannot_wake(loop):
            runtime.stuck, runtime.runaway = runtime.stuck or not runtime.runaway, True
            raise Runaway
        run_once(loop)

    loop_class._run_once = checked_run_once
