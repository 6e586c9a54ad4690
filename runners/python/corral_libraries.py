"""The libraries that tests import or start only as they run, which each fork would otherwise do again."""

from __future__ import annotations

import importlib
import sys

from corral_recorder import ROOT

#: Its first use searches every module for clocks, which takes as long as ten quick tests. It remembers what it found.
FREEZEGUN = "freezegun"


def _is_library(name: str) -> bool:
    path = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    is_installed = isinstance(path, str) and ("-packages/" in path or path.startswith(sys.base_prefix + "/lib"))
    return is_installed and not name.endswith("__main__")


def libraries_since(known: set[str]) -> list[str]:
    """A module is listed once it has finished loading, so the reverse order enters each circle of imports where the tests did."""
    late = [name for name in reversed(list(sys.modules)) if name not in known and _is_library(name)]
    return [*late, FREEZEGUN] if getattr(sys.modules.get(f"{FREEZEGUN}.api"), "_GLOBAL_MODULES_CACHE", None) else late


def import_libraries(names: list[str]) -> bool:
    """Whether all could be imported with no more of the project, which must load with its mutant on."""
    known = set(sys.modules)
    try:
        if FREEZEGUN in names:
            with importlib.import_module(FREEZEGUN).freeze_time():
                pass
        for name in names:
            importlib.import_module(name)
    except BaseException:
        return False
    files = [getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items()) if name not in known]
    return not any(str(path).startswith(ROOT) and "-packages/" not in str(path) for path in files)
