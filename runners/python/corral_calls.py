"""Makes the calls of a witness search, and describes what each did as data."""

from __future__ import annotations

import asyncio
import contextlib
import dis
import importlib
import inspect
import io
import itertools
import os
import sys
import warnings
from typing import Any

from corral_recorder import ROOT, Message, Recorder, TestId

MAX_DEPTH, MAX_ITEMS = 4, 40
PATIENCE_SECONDS = 0.2
OPAQUE: Message = {"t": "opaque"}


def make(value: Message) -> object:
    kind, held = value["t"], value.get("v", "")
    if kind in ("list", "tuple"):
        return (list if kind == "list" else tuple)(map(make, held))
    if kind == "record":
        return {key: make(each) for key, each in held}
    if kind == "bytes":
        return held.encode("latin-1")
    return int(held) if kind == "int" else float(held) if kind == "float" else value.get("v")


def describe(value: Any, depth: int = 0) -> Message:
    kind = type(value)
    if value is None:
        return {"t": "null"}
    if kind in (str, bool):
        return {"t": "string" if kind is str else "boolean", "v": value}
    if kind is bytes:
        return {"t": "bytes", "v": value.decode("latin-1")}
    if kind in (int, float):
        return {"t": kind.__name__, "v": repr(value).replace("inf", "Infinity").replace("nan", "NaN")}
    if depth > MAX_DEPTH or callable(value):
        return OPAQUE
    if kind in (list, tuple) and len(value) <= MAX_ITEMS:
        return {"t": kind.__name__, "v": [describe(each, depth + 1) for each in value]}
    if kind is dict and len(value) <= MAX_ITEMS and all(type(key) is str for key in value):
        return {"t": "record", "v": [[key, describe(each, depth + 1)] for key, each in value.items()]}
    fields = getattr(value, "__dict__", {})
    public = [[f".{name}", describe(each, depth + 1)] for name, each in fields.items() if not name.startswith("_")]
    return {"t": "instance", "v": public[:MAX_ITEMS]}


def describe_error(error: BaseException) -> Message:
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    code = frame.tb_frame.f_code if frame else None
    is_raised = bool(frame and code and dis.opname[code.co_code[frame.tb_lasti]] == "RAISE_VARARGS")
    is_own = is_raised and code is not None and code.co_filename.startswith(ROOT) and "site-packages" not in code.co_filename
    kind = type(error)
    return {"t": "error", "name": kind.__name__, "module": kind.__module__, "message": str(error), "native": not is_own}


def import_file(file: str) -> object:
    folder, name = os.path.split(os.path.join(ROOT, file.removesuffix(".py").removesuffix("/__init__")))
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    if folder not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(name)


def take_step(owner: object, step: Message) -> tuple[Any, list[object]]:
    """After an argument that is left out, the rest go by name, as in the written test."""
    member = getattr(owner, step["name"])
    if "args" not in step:
        return member, []
    values = [value and make(value) for value in step["args"]]
    positional, named = [], {}
    for index, (name, given) in enumerate(zip(step["names"], step["args"])):
        if given and (name.startswith("*") or None in step["args"][:index]):
            named[name.lstrip("*")] = values[index]
        elif given:
            positional.append(values[index])
    return member(*positional, **named), values


def observe(steps: list[Message], module: object) -> Message | None:
    flags = {"awaited": False, "drained": False}
    owner, is_last = module, False
    try:
        for index, step in enumerate(steps):
            is_last = index == len(steps) - 1
            result, values = take_step(owner, step)
            owner = result if index == 0 else owner
        if inspect.iscoroutine(result):
            flags["awaited"] = True
            result = asyncio.run(asyncio.wait_for(result, PATIENCE_SECONDS))
        elif inspect.isgenerator(result):
            flags["drained"] = True
            result = list(itertools.islice(result, MAX_ITEMS + 1))
        after = [describe(each) for each in values]
        changed = after != [describe(each and make(each)) for each in steps[-1].get("args", [])]
        return {**flags, "result": describe(result), **({"args": after} if changed else {})}
    except Exception as error:
        # An error while building the receiver is not the last step's doing.
        return {**flags, "threw": True, "result": {**describe_error(error), **({} if is_last else {"native": True})}}
    except BaseException:
        return None


def make_calls(recorder: Recorder) -> None:
    calls = recorder.request["calls"]
    modules = {}
    for file in {call["file"] for call in calls}:
        with contextlib.suppress(Exception):
            modules[file] = import_file(file)
    # A suite may turn warnings into errors, so a call that warns is of no use.
    with warnings.catch_warnings(record=True) as warned, contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("always")
        for index, call in enumerate(calls):
            recorder.start(TestId("", str(index)))
            observation = observe(call["steps"], modules.get(call["file"]))
            recorder.end_call(TestId("", str(index)), None if warned else observation)
            warned.clear()
