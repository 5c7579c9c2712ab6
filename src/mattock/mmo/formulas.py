"""Turns predicates into programs for the engine, by calling them on a stand-in for the game's state.

A built-in predicate is arithmetic over `gs.quantity(...)`. The real state answers with numbers, and the
stand-in with a `Formula`, whose arithmetic writes itself down. So each predicate is written once.
"""

import dis
import functools
import inspect
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.core.config import Config
from mattock.mmo.engine.goals import Op
from mattock.mmo.engine.state import Term
from mattock.mmo.lib.material import Material
from mattock.mmo.systems.item import Item
from mattock.mmo.systems.skill import Skill

F = TypeVar("F", bound=Callable[..., Any])
TermRow = tuple[int, int, int, int, int, int, int, float]  # as the engine's `Term`
Pattern = tuple[int, int]
_THE_SUBJECT = -1
_TRACEABLE: set[Callable[..., Any]] = set()
_UNTRACEABLE = ("IS_OP", "STORE_ATTR", "STORE_GLOBAL", "STORE_SUBSCR", "STORE_DEREF", "DELETE_", "IMPORT_")


def _operator(op: Op, reflected: bool = False) -> Callable[["Formula", Any], "Formula"]:
    return lambda self, other: combine(op, other, self) if reflected else combine(op, self, other)


class Formula:
    __slots__ = ("arguments", "members", "op", "operands", "others", "value")
    __array_ufunc__ = None

    def __init__(
        self,
        op: Op,
        operands: Sequence["Formula"] = (),
        arguments: Sequence[int] = (),
        members: Sequence[int] = (),
        others: Sequence[int] = (),
        value: float = 0.0,
    ) -> None:
        self.op, self.operands, self.arguments = op, operands, arguments
        self.members, self.others, self.value = members, others, value

    __add__, __radd__ = _operator(Op.ADD), _operator(Op.ADD, reflected=True)
    __sub__, __rsub__ = _operator(Op.SUBTRACT), _operator(Op.SUBTRACT, reflected=True)
    __mul__, __rmul__ = _operator(Op.MULTIPLY), _operator(Op.MULTIPLY, reflected=True)

    def __truediv__(self, divisor: float) -> "Formula":
        """Not by a formula, since the engine would not raise if that came to 0."""
        if not divisor:
            raise ZeroDivisionError("division by zero")
        return combine(Op.DIVIDE, self, divisor)

    def __bool__(self, *_: object) -> NoReturn:
        raise TypeError("a formula has no value yet, so a predicate that branches on one must run in Python")

    __eq__ = __ne__ = __bool__
    __hash__ = None  # type: ignore[assignment]


def combine(op: Op, *operands: Any) -> Formula:
    return Formula(op, [as_formula(each) for each in operands])


def as_formula(value: Any) -> Formula:
    if isinstance(value, Formula):
        return value
    if not math.isfinite(value):
        raise ValueError("only Python reports what comes of a number that is not finite")
    return Formula(Op.CONSTANT, value=float(value))


def _either_way(op: Op, on_numbers: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        return combine(op, *operands) if Formula in map(type, operands) else on_numbers(*operands)

    return apply


least, most = _either_way(Op.LEAST, min), _either_way(Op.MOST, max)
ratio, at_least = _either_way(Op.DIVIDE, operator.truediv), _either_way(Op.AT_LEAST, operator.ge)
choose = _either_way(Op.CHOOSE, lambda condition, chosen, otherwise: chosen if condition else otherwise)


class StandIn:
    """All of `gs` that a compiled predicate can use."""

    def __init__(self, config: Config) -> None:
        self.config, self.current_tick = config, Formula(Op.TICK)

    def quantity(
        self, op: Op, members: Sequence[int], *arguments: int, others: Sequence[int] = ()
    ) -> Formula:
        if op <= Op.TICK:
            raise ValueError(f"{op!r} is not a quantity")
        return Formula(op, (), arguments, members, others)


class Program:
    """The terms and the lists of ids of all of a realm's compiled tasks.

    A formula is written down once, as a pattern. Each task that uses it gets a copy, with its own subject.
    """

    def __init__(self) -> None:
        self.ids: list[int] = []
        self._patterns: list[TermRow] = []
        self._copies: list[tuple[int, int, int]] = []  # a pattern's start and length, and the subject's start

    def add_ids(self, ids: Sequence[int]) -> int:
        self.ids += ids
        return len(self.ids) - len(ids)

    def add_pattern(self, formula: Formula, subject: Sequence[int]) -> Pattern:
        """The last of its terms is the result."""
        first, places = len(self._patterns), dict[int, int]()
        waiting = [formula]
        while waiting:  # a stack of its own, as a sum of many predicates is too deep for Python's
            node = waiting[-1]
            if unplaced := [each for each in node.operands if id(each) not in places]:
                waiting += unplaced
                continue
            if id(waiting.pop()) in places:
                continue
            arguments = (self.add_ids(node.others), len(node.others)) if node.others else node.arguments
            one, two, three, *_ = *(places[id(each)] for each in node.operands), *arguments, 0, 0, 0
            members = _THE_SUBJECT if node.members is subject else self.add_ids(node.members)
            places[id(node)] = len(self._patterns) - first
            self._patterns.append((node.op, one, two, three, members, len(node.members), 0, node.value))
        return first, len(self._patterns) - first

    def add_copy(self, pattern: Pattern, subject: Sequence[int]) -> None:
        self._copies.append((*pattern, self.add_ids(subject)))

    def link(self) -> tuple[NDArray[np.void], NDArray[np.int64], NDArray[np.int64]]:
        """The terms of all the copies, where each copy starts, and its length."""
        sources, lengths, subjects = np.array(self._copies, np.int64).reshape(-1, 3).T
        starts = np.cumsum(lengths) - lengths
        places = np.arange(lengths.sum()) + np.repeat(sources - starts, lengths)
        terms = np.array(self._patterns, Term.dtype).take(places)
        np.copyto(
            terms["first_member"],
            np.repeat(subjects, lengths),
            "unsafe",
            terms["first_member"] == _THE_SUBJECT,
        )
        return terms, starts, lengths


def traceable(function: F) -> F:
    """Marks a function as the same with formulas as with numbers."""
    _TRACEABLE.add(function)
    return function


def is_built_in(function: Callable[..., Any]) -> bool:
    return function in _TRACEABLE


def is_traceable(function: Callable[..., Any], arguments: Iterable[Any]) -> bool:
    """A user's function is, if it can neither change anything nor read anything that changes."""
    return function in _TRACEABLE or (all(map(_is_constant, arguments)) and _is_pure(function, ()))


@functools.lru_cache(maxsize=4096)
def _globals_read_by(code: CodeType) -> frozenset[str] | None:
    """None if the code could do more than read."""
    instructions = list(dis.get_instructions(code))
    is_nested = any(isinstance(constant, CodeType) for constant in code.co_consts)
    if (
        is_nested
        or code.co_exceptiontable
        or any(each.opname.startswith(_UNTRACEABLE) for each in instructions)
    ):
        return None
    return frozenset(each.argval for each in instructions if each.opname == "LOAD_GLOBAL")


def _is_pure(function: FunctionType | Callable[..., Any], callers: tuple[Any, ...]) -> bool:
    if function in _TRACEABLE:
        return True
    if not isinstance(function, FunctionType) or function in callers:
        return False
    names = _globals_read_by(function.__code__)
    if names is None or not names <= function.__globals__.keys():  # such as `print`
        return False
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    used = [function.__globals__[name] for name in names]
    used += inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else ()
    return all(map(_is_constant, defaults)) and all(
        _is_pure(each, (*callers, function)) if isinstance(each, FunctionType) else _is_vocabulary(each)
        for each in used
    )


def _is_vocabulary(value: Any) -> bool:
    """Items, skills and materials, tables of them, and the modules that hold them and the predicates."""
    if isinstance(value, ModuleType):
        return value.__name__.startswith("mattock.mmo.")
    if isinstance(value, dict | tuple):
        return len(value) > 0 and all(
            map(_is_vocabulary, value.values() if isinstance(value, dict) else value)
        )
    return isinstance(value, type) and issubclass(value, (Item, Skill, Material))


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return (
        value is None or isinstance(value, (str, Real)) or (isinstance(value, type) and _is_vocabulary(value))
    )
