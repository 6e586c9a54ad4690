"""A pytest plugin that hands the run loop over to Corral once the tests are collected."""

from __future__ import annotations

import importlib
import os
from collections.abc import Generator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, Callable

import pytest
from _pytest.config import default_plugins
from corral_properties import gave_up, steady
from corral_recorder import EXCHANGE, NO_TESTS, Message, Recorder, Suite, TestId, from_root, unique_id

# Imported here once, rather than in every fork.
for _name in (*(f"_pytest.{plugin}" for plugin in default_plugins), "pdb", "unittest.mock", "importlib.metadata"):
    with suppress(ImportError):
        importlib.import_module(_name)


def _cause_of(error: BaseException | None, phase: str) -> str:
    if phase != "call":
        return "crash"
    if isinstance(error, pytest.fail.Exception) and str(error).startswith("Timeout"):
        return "timeout"
    objects = (
        error is None or isinstance(error, (AssertionError, pytest.fail.Exception)) or "DocTestFailure" in type(error).__name__
    )
    return "assertion" if objects else "crash"


def _say_nothing(*_args: object, **_keywords: object) -> str:
    return ""


def _finish(session: pytest.Session) -> None:
    session.config.hook.pytest_sessionfinish(session=session, exitstatus=pytest.ExitCode.OK)
    session.config._ensure_unconfigure()
    if session.exitstatus != pytest.ExitCode.OK:
        raise RuntimeError("A hook failed the session.")


def _set_up(session: Any, tests: dict[TestId, Any], fixtures: list[Message]) -> None:
    """pytest keeps the error of a fixture that fails, and raises it in each test that needs that fixture."""
    for fixture in fixtures:
        with suppress(BaseException):
            item = tests[TestId(**fixture["test"])]
            session._setupstate.setup(session)
            item._request.getfixturevalue(fixture["name"])
            item._initrequest()


def _tear_down(session: Any, kept: object) -> None:
    with suppress(BaseException):
        session._setupstate.teardown_exact(kept)


def _drop_unread_log(config: pytest.Config) -> None:
    """pytest writes each log record to the null device, so a fixture that logs, as Faker's does, would seem to write a file."""
    handler = getattr(config.pluginmanager.get_plugin("logging-plugin"), "log_file_handler", None)
    if getattr(handler, "baseFilename", None) == os.devnull:
        vars(handler).update(emit=_say_nothing)


class Plugin:
    def __init__(self, recorder: Recorder, collected: Callable[[Suite], None]) -> None:
        self.recorder, self._collected = recorder, collected
        self._test = TestId("", "")
        self._error: BaseException | None = None
        self._root = Path()

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._root = session.config.rootpath

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        unwanted = (
            collection_path.is_file()
            and collection_path.name != "__init__.py"
            and not self.recorder.wants_file(from_root(collection_path))
        )
        return unwanted or None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        file = from_root(self._root / report.nodeid.partition("::")[0])
        if report.failed and (self.recorder.wants_file(file) or os.path.isdir(self._root / report.nodeid)):
            self.recorder.fail_to_load(file, report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        # Progress output and the cache of failures take a fifth of a quick test's time.
        for name in ("terminalreporter", "lfplugin", "nfplugin"):
            for hook in (session.config.hook.pytest_runtest_logstart, session.config.hook.pytest_runtest_logreport):
                with suppress(ValueError):
                    hook._remove_plugin(session.config.pluginmanager.get_plugin(name))
        _drop_unread_log(session.config)
        tests: dict[TestId, pytest.Item] = {}
        files = {path: from_root(path) for path in {item.path for item in session.items}}
        for item in session.items:
            tests[unique_id(files[item.path], item.nodeid.partition("::")[2] or item.name, tests)] = item
        run, set_up = partial(self._run, session, tests), partial(_set_up, session, tests)
        self._collected(Suite(run, partial(_finish, session), set_up, partial(_tear_down, session, None)))

    def _run(self, session: pytest.Session, tests: dict[TestId, pytest.Item], recorder: Recorder) -> None:
        self.recorder = recorder
        chosen = [(test, item) for test, item in tests.items() if recorder.wants(test)]
        # pytest tears down what the next test does not share. With the session itself as the next, its fixtures stay.
        last = session if recorder.request.get("tests") and recorder.request["bail"] else None
        for (self._test, item), following in zip(chosen, [*(each for _, each in chosen[1:]), last]):
            if not recorder.wants_messages:
                vars(item).update(repr_failure=_say_nothing, _repr_failure_py=_say_nothing)
            recorder.start(self._test)
            if isinstance(item, pytest.Function):
                steady(item.obj, recorder)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            recorder.end(self._test)
            if recorder.finished:
                _tear_down(session, session)
                return

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, None]:
        recorder = self.recorder
        is_watched = fixturedef.scope == "session" and recorder.tracing and bool(self._test.name)
        watch = recorder.session_fixtures.watch(fixturedef.argname, self._test._asdict()) if is_watched else nullcontext()
        with nullcontext() if fixturedef.scope == "function" else recorder.shared(), watch:
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, object, None]:
        yield
        self._error = call.excinfo.value if call.excinfo else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.recorder.fail(self._test, _cause_of(self._error, str(report.when)), report.longreprtext, gave_up(self._error))
        elif report.skipped and not hasattr(report, "wasxfail") and type(report) is pytest.TestReport:
            self.recorder.skip(self._test)


def collect(args: list[str], recorder: Recorder, collected: Callable[[Suite], None]) -> None:
    own = [
        "-qq",
        "--tb=short",
        "--maxfail=0",
        "--continue-on-collection-errors",
        # Code may rename a temporary file into `tmp_path`, so the two must be on one file system.
        f"--basetemp={os.path.join(os.environ.get('TMPDIR', '/tmp'), 'pytest-of-corral')}",
    ]
    if not recorder.wants_messages:
        own.append("--tb=no")
    log = os.path.join(EXCHANGE, "pytest.log")
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    pytest.main([*args, *own], plugins=[Plugin(recorder, collected)])
    # pytest returns only if it never reached its run loop, as when a conftest.py cannot be imported.
    recorder.fail_to_load("conftest.py", Path(log).read_text(errors="replace"))
    collected(NO_TESTS)
