"""Notices a test that reads a source file as text, as `inspect.getsource` does. Switched text would mislead it."""

from __future__ import annotations

import os
import sys
from types import FrameType

PASS_READS_ON = ("codecs", "inspect", "io", "linecache", "pathlib", "pkgutil", "tokenize")


class Reads:
    def __init__(self, root: str) -> None:
        self.files: set[str] = set()
        self._root = root
        sys.addaudithook(self._see)

    def _is_own(self, path: str) -> bool:
        return path.startswith(self._root) and "-packages/" not in path

    def _see(self, event: str, args: tuple[object, ...]) -> None:
        path = args[0] if event == "open" else None
        if not isinstance(path, (str, os.PathLike)) or not str(path).endswith(".py"):
            return
        frame: FrameType | None = sys._getframe(1)
        while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in PASS_READS_ON:
            # `inspect.stack` reads the lines of every frame, though its callers want only the frames.
            frame = None if frame.f_code.co_name == "getframeinfo" else frame.f_back
        if frame and self._is_own(frame.f_code.co_filename):
            self.files.add(os.path.relpath(os.path.abspath(str(path)), self._root))
