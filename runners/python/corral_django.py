"""Lets Django's own test command set itself and its test database up, then runs any part of the suite on request."""

from __future__ import annotations

import importlib
import os
import runpy
import sys
import traceback
import unittest
from typing import Callable

from corral_recorder import NO_TESTS, Recorder, Suite
from corral_unittest import suite_of

MANAGE = "manage.py"


def _disconnect() -> None:
    """Each fork opens connections of its own, and finds the data put back. Django leaves open one to a database in memory."""
    for connection in importlib.import_module("django.db").connections.all():
        is_private = connection.vendor == "sqlite" or "CORRAL_PRIVATE_DATA" in os.environ
        if connection.connection is not None and not is_private:
            raise RuntimeError(f"The database {connection.alias} is not private, so each fork would meet what the last one left.")
        connection.close()
        if hasattr(connection, "close_pool"):
            connection.close_pool()


def collect(args: list[str], recorder: Recorder, collected: Callable[[Suite], None]) -> None:
    def run_suite(_runner: object, suite: unittest.TestSuite, **_options: object) -> None:
        _disconnect()
        collected(suite_of(suite, recorder))

    sys.argv[:] = [MANAGE, "test", *args]
    problem = "Django ran its tests in a way of its own."
    try:
        importlib.import_module("django.test.runner").DiscoverRunner.run_suite = run_suite
        if "CORRAL_DJANGO_ADMIN" in os.environ:
            runpy.run_module("django", run_name="__main__")
        else:
            runpy.run_path(MANAGE, run_name="__main__")
    except BaseException:
        problem = traceback.format_exc()
    recorder.fail_to_load(MANAGE, problem)
    collected(NO_TESTS)
