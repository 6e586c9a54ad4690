"""Describes what a watched test could assert on, as lines in the exchange folder's `sightings`."""

from __future__ import annotations

import enum
import functools
import inspect
import os
import sys
import types
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Callable, TypeVar

from corral_calls import OPAQUE, describe, describe_error
from corral_recorder import EXCHANGE, ROOT, Message, to_json

MAX_DEPTH, MAX_ITEMS, MAX_VALUES, MAX_TEXT, GETTER_DEPTH = 5, 30, 400, 20_000, 1
THROWN, MARK = -2, -3

Result = TypeVar("Result")
Entry = tuple[str, Callable[[], object]]

_open, _write, _close = os.open, os.write, os.close
_getters: list[str] = []


def _attributes(value: object, names: Iterable[str]) -> list[Entry]:
    return [(f".{name}", functools.partial(getattr, value, name)) for name in names]


def _is_own(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return file.startswith(ROOT) and "site-packages" not in file


def _calls_of(mock: Any) -> list[Entry]:
    entries = _attributes(mock, ["call_count"])
    for index, call in enumerate(mock.call_args_list[:3]):
        entries += [(f".call_args_list[{index}]{key}", read) for key, read in _attributes(call, ["args", "kwargs"])]
    children = [name for name, child in mock._mock_children.items() if hasattr(child, "_mock_children")]
    return entries + _attributes(mock, [name for name in children if not name.startswith("_")])


def _parts_of_response(response: Any) -> list[Entry]:
    is_json = "json" in response.headers.get("content-type", "")
    entries = _attributes(response, ["status_code", "headers"])
    if is_json and hasattr(response, "json"):
        return entries + ([(".json()", response.json)] if callable(response.json) else _attributes(response, ["json"]))
    return entries + _attributes(response, [name for name in ("data", "text", "content") if hasattr(response, name)][:1])


class Look:
    """One look at one subject. It calls no mock, and looks into no library's objects but the few that it knows."""

    def __init__(self) -> None:
        self._left = MAX_VALUES

    def at(self, read: Callable[[], object], depth: int = 0) -> Message:
        try:
            value = read()
            self._left -= 1
            if value is None or type(value) in (str, bytes, bool, int, float):
                return OPAQUE if isinstance(value, (str, bytes)) and len(value) > MAX_TEXT else describe(value)
            return OPAQUE if depth > MAX_DEPTH or self._left < 0 else self._inside(value, depth)
        except Exception:
            return OPAQUE

    def _inside(self, value: Any, depth: int) -> Message:
        def every(tag: str, entries: list[Entry]) -> Message:
            return {"t": tag, "v": [[key, self.at(read, depth + 1)] for key, read in entries[:MAX_ITEMS]]}

        kind = type(value)
        if "_mock_children" in getattr(value, "__dict__", {}):
            return every("mock", _calls_of(value))
        if kind in (list, tuple) and len(value) <= MAX_ITEMS:
            return {
                "t": kind.__name__,
                "v": [self.at(functools.partial(value.__getitem__, n), depth + 1) for n in range(len(value))],
            }
        if isinstance(value, (str, int)) and not isinstance(value, enum.Flag):
            return describe(str.__str__(value) if isinstance(value, str) else int(value))
        if isinstance(value, Mapping) or kind.__name__.endswith("Headers") or kind.__name__ == "Row":
            keys = [key for key in value.keys() if type(key) is str]  # noqa: SIM118
            is_literal = kind is dict and len(keys) == len(value) <= MAX_ITEMS
            return every("record" if is_literal else "lookup", [(key, functools.partial(value.__getitem__, key)) for key in keys])
        if kind.__name__ in ("ExceptionInfo", "_AssertRaisesContext"):
            return every("instance", _attributes(value, ["value" if hasattr(value, "value") else "exception"]))
        if kind.__name__ == "StringIO":
            return every("instance", [(".getvalue()", value.getvalue)])
        if kind.__name__ == "Result" and hasattr(value, "exit_code"):
            return every("instance", _attributes(value, ["exit_code", "output"]))
        if "Response" in kind.__name__ and hasattr(value, "status_code"):
            return every("instance", _parts_of_response(value))
        if isinstance(value, enum.Enum):
            return every("instance", _attributes(value, ["name"]))
        if not (_is_own(kind) or kind is types.SimpleNamespace):
            return OPAQUE
        inherited = [each for own in kind.__mro__ if _is_own(own) for each in vars(own).items()]
        computed = [name for name, each in inherited if isinstance(each, (property, types.MemberDescriptorType))]
        names = dict.fromkeys([*getattr(value, "_fields", ()), *getattr(value, "__dict__", {}), *computed])
        methods = [name for name in _getters if depth <= GETTER_DEPTH and inspect.isfunction(getattr(kind, name, None))]
        called: list[Entry] = [(f".{name}()", getattr(value, name)) for name in methods]
        return every("instance", called + _attributes(value, [name for name in names if not name.startswith("_")]))


def _report(experiment: int, step: int, subject: int, value: Message) -> None:
    file = _open(os.path.join(EXCHANGE, "sightings"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    _write(file, f"{experiment} {step} {subject} {to_json(value)}\n".encode())
    _close(file)


def look(experiment: int, step: int, subjects: list[Callable[[], object]]) -> None:
    _report(experiment, step, MARK, OPAQUE)
    for index, read in enumerate(subjects):
        _report(experiment, step, index, Look().at(read))


def see(experiment: int, step: int, subject: int, result: Result) -> Result:
    _report(experiment, step, subject, Look().at(lambda: result))
    return result


class Watch(suppress):
    """Keeps an error from the framework, which takes long to word one."""

    def __init__(self, experiment: int, getters: list[str]) -> None:
        super().__init__(Exception)
        self._experiment = experiment
        _getters[:] = getters
        look(experiment, -1, [])

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, trace: types.TracebackType | None) -> bool:
        if error:
            _report(self._experiment, -1, THROWN, OPAQUE if isinstance(error, AssertionError) else describe_error(error))
        return super().__exit__(kind, error, trace)


def watch(experiment: int, getters: list[str]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(test: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(test)
        def watched(*args: object, **keywords: object) -> None:
            with Watch(experiment, getters):
                test(*args, **keywords)

        @functools.wraps(test)
        async def awaited(*args: object, **keywords: object) -> None:
            with Watch(experiment, getters):
                await test(*args, **keywords)

        return awaited if inspect.iscoroutinefunction(test) else watched

    return decorate
