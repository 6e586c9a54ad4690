"""In a baseline, works out each mutant's value beside the original's, and keeps which mutants made no difference."""

from __future__ import annotations

import ast
import functools
import math
import sys
import warnings
from binascii import a2b_base64
from inspect import CO_OPTIMIZED
from json import loads
from types import FrameType
from typing import Any

from corral_runtime import Runtime
from corral_terms import PRIMITIVES, Evaluation, is_data, kind_of, require, truth

#: A watch that one test passes more often than this is given up, since comparing is slow.
MOST_LOOKS = 64
FAILED = object()


class Sightings:
    """What the watches saw during one test, or outside any."""

    def __init__(self) -> None:
        self.differs: dict[int, bool] = {}
        self._operands: dict[int, tuple[float, float]] = {}

    def note_operands(self, mutant: int, left: float, right: float) -> None:
        known = self._operands.get(mutant)
        if not known or abs(left - right) < abs(known[0] - known[1]):
            self._operands[mutant] = left, right

    @property
    def uninfected(self) -> list[int]:
        return [number for number, differs in self.differs.items() if not differs]

    @property
    def nearest(self) -> list[list[float]]:
        return [[number, *operands] for number, operands in self._operands.items()]


@functools.cache
def _parsed(text: str) -> ast.expr:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(f"({text}\n)", mode="eval").body


def _comparisons_in(node: ast.AST) -> list[ast.Compare]:
    return sorted(
        (each for each in ast.walk(node) if isinstance(each, ast.Compare)), key=lambda each: (each.lineno, each.col_offset)
    )


def _attempt(evaluation: Evaluation, text: str, is_condition: bool) -> object:
    try:
        value = evaluation.of(_parsed(text))
        return truth(value) if is_condition else value
    except Exception:
        return FAILED


def _agree(ours: object, theirs: object, made: list[object]) -> bool:
    def is_own(value: object) -> bool:
        if type(value) is tuple:
            return all(map(is_own, value))
        if type(value) is list and any(value is each for each in made):
            return all(map(is_own, value))
        return kind_of(value) in PRIMITIVES

    try:
        return ours is not FAILED and (
            ours is theirs or (is_data([ours, theirs]) and is_own((ours, theirs)) and repr(ours) == repr(theirs))
        )
    except RecursionError:
        return False


def _is_number(value: Any) -> bool:
    return (type(value) is int and value.bit_length() < 53) or (type(value) is float and math.isfinite(value))


class Infection:
    def __init__(self, runtime: Runtime) -> None:
        self.sightings = Sightings()
        self._runtime = runtime
        self._watches: dict[str, Any] = {}
        self._looks: dict[int, int] = {}

    def turn_to(self, sightings: Sightings) -> None:
        self.sightings, looks, self._looks = sightings, self._looks, {}
        for number in list(looks):
            self._runtime.watched[number] = True

    def see(self, number: int, frame: FrameType) -> bool:
        """Whether the watch is worth another look."""
        if str(number) not in self._watches:
            for table in self._runtime.tables:
                self._watches.update(loads(a2b_base64(table)))
        watch, differs = self._watches[str(number)], self.sightings.differs
        looks = self._looks[number] = self._looks.get(number, 0) + 1
        # A debugger or a tracer may write a frame's variables back.
        if looks >= MOST_LOOKS or sys.gettrace() or sys.getprofile():
            differs.update({each["number"]: True for each in watch["mutants"]})
            return False
        variables = frame.f_locals
        try:
            for each in watch["mutants"]:
                if not differs.get(each["number"]):
                    differs[each["number"]] = self._differs(each, watch["originals"][each["original"]], frame, variables)
        finally:
            # Before Python 3.13 this is a copy that the frame keeps, and it would keep the values alive.
            if frame.f_code.co_flags & CO_OPTIMIZED and sys.version_info < (3, 13):
                variables.clear()
        return not all(differs[each["number"]] for each in watch["mutants"])

    def _differs(self, mutant: dict[str, Any], original: str, frame: FrameType, variables: Any) -> bool:
        code = frame.f_code

        def look_up(name: str) -> object:
            # A class body's namespace may be any mapping, and what it takes from a function around it is not there.
            require(code.co_flags & CO_OPTIMIZED or type(variables) is dict)
            if name in variables or name in code.co_varnames + code.co_cellvars + code.co_freevars:
                return variables[name]
            return frame.f_globals[name] if name in frame.f_globals else frame.f_builtins[name]

        def note(node: ast.Compare, left: Any, right: Any) -> None:
            if _is_number(left) and _is_number(right) and _comparisons_in(_parsed(original)).index(node) == mutant["comparison"]:
                self.sightings.note_operands(mutant["number"], left, right)

        evaluation = Evaluation(look_up)
        evaluation.on_comparison = note if "comparison" in mutant else None
        ours = _attempt(evaluation, original, mutant["isCondition"])
        evaluation.on_comparison = None
        theirs = FAILED if ours is FAILED else _attempt(evaluation, mutant["mutated"], mutant["isCondition"])
        return not _agree(ours, theirs, evaluation.made)
