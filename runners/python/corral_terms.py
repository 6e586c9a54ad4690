"""Works out an expression with no effect on the program. It gives up wherever the program's own code could run."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping
from types import MemberDescriptorType, ModuleType
from typing import Any, Callable, cast

LONGEST_SEARCHED = 10_000
MOST_ITEMS = 200
MOST_BITS = 4096
MISSING = object()

# By their ids, since a metaclass may define what equality and hashing mean.
NUMBERS = {id(each) for each in (int, float, bool)}
TEXTS = {id(str), id(bytes)}
PRIMITIVES = {*NUMBERS, *TEXTS, id(type(None))}
SEQUENCES = {id(list), id(tuple), *TEXTS}
COLLECTIONS = {id(each) for each in (list, tuple, set, frozenset, dict)}

Binary = Callable[[Any, Any], Any]
ARITHMETIC: dict[type, Binary] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.RShift: operator.rshift,
}
COMPARISONS: dict[type, Binary] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
SIGNS: dict[type, Callable[[Any], Any]] = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
FUNCTIONS = {id(each) for each in (abs, bool, float, int, max, min, round, str)}
_len, _isinstance = len, isinstance


class Doubt(Exception):
    pass


def require(is_sure: object) -> None:
    if not is_sure:
        raise Doubt


def kind_of(value: object) -> int:
    return id(type(value))


def is_data(value: Any) -> bool:
    """Whether it is a small primitive, or a short collection of nothing else."""
    kind = kind_of(value)
    if kind in COLLECTIONS:
        items = [*value, *value.values()] if type(value) is dict and _len(value) <= MOST_ITEMS else value
        return _len(value) <= MOST_ITEMS and all(map(is_data, items))
    if kind in TEXTS:
        return _len(value) <= LONGEST_SEARCHED
    return kind in PRIMITIVES and (type(value) is not int or value.bit_length() <= MOST_BITS)


def has_plain_keys(value: Any) -> bool:
    return type(value) is dict and _len(value) <= MOST_ITEMS and all(map(is_data, value))


def in_class(kind: type, name: str) -> Any:
    for each in type.__dict__["__mro__"].__get__(kind):
        found = type.__dict__["__dict__"].__get__(each).get(name, MISSING)
        if found is not MISSING:
            return found
    return MISSING


def inherits(value: object, name: str, base: type = object) -> bool:
    return in_class(type(value), name) is in_class(base, name)


def truth(value: object) -> bool:
    require(
        kind_of(value) in PRIMITIVES
        or kind_of(value) in COLLECTIONS
        or inherits(value, "__bool__")
        and inherits(value, "__len__")
    )
    return bool(value)


def attribute(holder: object, name: str) -> object:
    base = type if inherits(holder, "__getattribute__", type) else ModuleType if type(holder) is ModuleType else object
    require(inherits(holder, "__getattribute__", base))
    for found in in_class(type(holder), name), in_class(cast(type, holder), name) if base is type else MISSING:
        require(type(found) is MemberDescriptorType or in_class(type(found), "__get__") is MISSING)
    # Unlike `getattr`, this never falls back on `__getattr__`.
    return (type if base is type else object).__getattribute__(holder, name)


def compare(test: ast.cmpop, left: Any, right: Any) -> bool:
    if _isinstance(test, (ast.Is, ast.IsNot)):
        # Whether two equal numbers or texts are one object is the compiler's choice.
        require(any(each is None or type(each) is bool or not is_data(each) for each in (left, right)))
        return (left is right) == _isinstance(test, ast.Is)
    if _isinstance(test, (ast.In, ast.NotIn)):
        require(is_data(left) and (is_data(right) or has_plain_keys(right)))
    else:
        require(is_data(left) and is_data(right))
    return bool(COMPARISONS[type(test)](left, right))


def is_instance(value: object, kinds: Any) -> bool:
    require(
        inherits(value, "__class__")
        and (kind_of(value) in PRIMITIVES or kind_of(value) in COLLECTIONS or inherits(value, "__getattribute__"))
    )
    require(all(type(each) is type for each in (kinds if type(kinds) is tuple else [kinds])))
    return _isinstance(value, kinds)


class Evaluation:
    def __init__(self, look_up: Callable[[str], object]) -> None:
        self._look_up = look_up
        #: The lists that it made itself, which nothing else can hold.
        self.made: list[object] = []
        self.on_comparison: Callable[[ast.Compare, object, object], None] | None = None

    def of(self, node: ast.AST | None) -> Any:
        return None if node is None else HANDLERS[type(node)](self, node)

    def truth_of(self, node: ast.expr) -> bool:
        return truth(self.of(node))

    def _name(self, node: ast.Name) -> object:
        return self._look_up(unmangled(node.id))

    def _attribute(self, node: ast.Attribute) -> object:
        return attribute(self.of(node.value), unmangled(node.attr))

    def _logic(self, node: ast.BoolOp) -> object:
        for each in node.values[:-1]:
            value = self.of(each)
            if truth(value) == _isinstance(node.op, ast.Or):
                return value
        return self.of(node.values[-1])

    def _unary(self, node: ast.UnaryOp) -> object:
        value = self.of(node.operand)
        if _isinstance(node.op, ast.Not):
            return not truth(value)
        require(type(value) is int or type(value) is float)
        return SIGNS[type(node.op)](value)

    def _binary(self, node: ast.BinOp) -> object:
        left, right = self.of(node.left), self.of(node.right)
        kinds = {kind_of(left), kind_of(right)}
        require(is_data(left) and is_data(right) and (kinds <= NUMBERS or kinds <= TEXTS and _isinstance(node.op, ast.Add)))
        return ARITHMETIC[type(node.op)](left, right)

    def _compare(self, node: ast.Compare) -> bool:
        left = self.of(node.left)
        for test, operand in zip(node.ops, node.comparators):
            right = self.of(operand)
            if self.on_comparison:
                self.on_comparison(node, left, right)
            if not compare(test, left, right):
                return False
            left = right
        return True

    def _subscript(self, node: ast.Subscript) -> object:
        whole, part = self.of(node.value), node.slice
        if isinstance(part, ast.Slice):
            bounds = [self.of(each) for each in (part.lower, part.upper, part.step)]
            require(kind_of(whole) in SEQUENCES and is_data(whole) and is_data(bounds))
            return self._new(whole[slice(*bounds)])
        key = self.of(part)
        require(is_data(key) and (kind_of(whole) in SEQUENCES or has_plain_keys(whole)))
        return whole[key]

    def _call(self, node: ast.Call) -> object:
        require(not node.keywords)
        args = [self.of(each) for each in node.args]
        if isinstance(node.func, ast.Attribute):
            receiver, name = self.of(node.func.value), node.func.attr
            if name == "get":
                require(has_plain_keys(receiver) and is_data(args[0]))
                return receiver.get(*args)
            require(kind_of(receiver) in TEXTS and is_data([receiver, args]))
            return self._new(getattr(receiver, name)(*args))
        callee = self.of(node.func)
        if callee is _isinstance:
            return is_instance(*args)
        if callee is _len:
            require(kind_of(args[0]) in TEXTS or kind_of(args[0]) in COLLECTIONS)
        else:
            require(id(callee) in FUNCTIONS and is_data(args))
        return callee(*args)

    def _new(self, value: object) -> object:
        self.made.append(value)
        return value


def unmangled(name: str) -> str:
    require(not name.startswith("__") or name.endswith("__"))
    return name


HANDLERS: Mapping[type, Callable[[Evaluation, Any], object]] = {
    ast.Constant: lambda _, node: node.value,
    ast.Tuple: lambda self, node: tuple(map(self.of, node.elts)),
    ast.IfExp: lambda self, node: self.of(node.body if self.truth_of(node.test) else node.orelse),
    ast.Name: Evaluation._name,
    ast.Attribute: Evaluation._attribute,
    ast.BoolOp: Evaluation._logic,
    ast.UnaryOp: Evaluation._unary,
    ast.BinOp: Evaluation._binary,
    ast.Compare: Evaluation._compare,
    ast.Subscript: Evaluation._subscript,
    ast.Call: Evaluation._call,
}
