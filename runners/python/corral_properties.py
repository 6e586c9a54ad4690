"""Makes a Hypothesis test repeatable and countable, and stops it shrinking."""

from __future__ import annotations

import functools
import inspect
import sys
from typing import Any

from corral_recorder import Recorder


def steady(test: Any, recorder: Recorder) -> None:
    """Call it as the test starts. Anything but a Hypothesis test is left alone."""
    test = getattr(test, "__func__", test)
    handle, hypothesis = getattr(test, "hypothesis", None), sys.modules.get("hypothesis")
    if hypothesis is None or not hasattr(handle, "inner_test") or handle is None:
        return
    own = getattr(test, "_hypothesis_internal_use_settings", hypothesis.settings.default)
    # Switched code is slower, so nothing may depend on the clock.
    test._hypothesis_internal_use_settings = hypothesis.settings(
        own,
        phases=[phase for phase in own.phases if phase.name not in ("reuse", "shrink", "explain")],
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=[*own.suppress_health_check, hypothesis.HealthCheck.too_slow],
    )
    if getattr(test, "_hypothesis_internal_use_seed", None) is None:
        test._hypothesis_internal_use_seed = 0

    body = getattr(handle.inner_test, "corral_body", handle.inner_test)
    if inspect.iscoroutinefunction(body):
        return
    recorder.note_examples(0)

    @functools.wraps(body)
    def counted(*args: object, **keywords: object) -> object:
        result = body(*args, **keywords)
        recorder.note_examples(1)
        return result

    vars(counted)["corral_body"] = body
    handle.inner_test = counted


def gave_up(error: BaseException | None) -> bool:
    """Whether Hypothesis stopped because its filters let too little through."""
    kind = type(error).__name__
    return kind == "Unsatisfiable" or (kind == "FailedHealthCheck" and "filter" in str(error))
