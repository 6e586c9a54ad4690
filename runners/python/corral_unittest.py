"""Finds tests as `python -m unittest` does, and runs any part of them on request."""

from __future__ import annotations

import copy
import os
import re
import sys
import traceback
import unittest
from collections.abc import Iterator
from typing import Any, Callable

from corral_properties import gave_up, steady
from corral_recorder import Recorder, Suite, TestId, from_root, unique_id


def _cases_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from _cases_in(test) if isinstance(test, unittest.TestSuite) else (test,)


def _id_of(case: unittest.TestCase) -> TestId:
    module = type(case).__module__
    file = getattr(sys.modules.get(module), "__file__", None) or module
    return TestId(from_root(file), case.id().removeprefix(module + "."))


class Result(unittest.TestResult):
    def __init__(self, recorder: Recorder, ids: dict[int, TestId], cases: list[unittest.TestCase]) -> None:
        super().__init__()
        self._recorder, self._ids, self._cases = recorder, ids, cases

    def startTest(self, test: unittest.TestCase) -> None:
        self._recorder.start(self._ids[id(test)])
        steady(getattr(test, test._testMethodName, None), self._recorder)

    def stopTest(self, test: unittest.TestCase) -> None:
        self._recorder.end(self._ids[id(test)])
        self.shouldStop = self._recorder.finished

    def _tests_of(self, test: unittest.TestCase) -> list[TestId]:
        """A class's or a module's fixture stands for all its tests."""
        own = self._ids.get(id(getattr(test, "test_case", test)))
        owner = re.sub(r"^.*\((.*)\)$", r"\1.", str(test))
        return [own] if own else [self._ids[id(case)] for case in self._cases if case.id().startswith(owner)]

    def _fail(self, test: unittest.TestCase, error: Any) -> None:
        message = "".join(traceback.format_exception(*error)) if self._recorder.wants_messages else ""
        for each in self._tests_of(test):
            self._recorder.fail(
                each, "assertion" if issubclass(error[0], AssertionError) else "crash", message, gave_up(error[1])
            )

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._fail(test, err)

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self._fail(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err is not None:
            self._fail(test, err)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self._recorder.fail(self._ids[id(test)], "assertion", "It passed, but was expected to fail.")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        for each in [] if hasattr(test, "test_case") else self._tests_of(test):
            self._recorder.skip(each)


def suite_of(suite: unittest.TestSuite, recorder: Recorder) -> Suite:
    """Reports the files that failed to load, and returns the way to run the rest."""
    tests: dict[TestId, unittest.TestCase] = {}
    for case in _cases_in(suite):
        error = getattr(case, "_exception", None)
        if error is None:
            tests[unique_id(*_id_of(case), tests)] = case
            continue
        name = case._testMethodName.replace(".", os.sep) + ".py"
        file = from_root(next((path for path in (os.path.join(each, name) for each in sys.path) if os.path.exists(path)), name))
        if recorder.wants_file(file):
            recorder.fail_to_load(file, str(error))

    def run(each: Recorder) -> None:
        chosen = {test: copy.copy(case) for test, case in tests.items() if each.wants(test)}
        cases = list(chosen.values())
        unittest.TestSuite(cases).run(Result(each, {id(case): test for test, case in chosen.items()}, cases))

    return Suite(run)


def collect(args: list[str], recorder: Recorder, collected: Callable[[Suite], None]) -> None:
    class Program(unittest.TestProgram):
        test: unittest.TestSuite

        def runTests(self) -> None:
            pass

    try:
        suite = Program(module=None, argv=["unittest", *args]).test
    except BaseException:
        suite = unittest.TestSuite()
        recorder.fail_to_load("unittest", traceback.format_exc())
    collected(suite_of(suite, recorder))
