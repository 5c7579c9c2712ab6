"""`Predicate`: a function of the game's state with its subject and arguments filled in, and its operators."""

import functools
import inspect
import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from numbers import Real
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar

from mattock.errors import InputError
from mattock.mmo.formulas import Formula, StandIn, as_formula, is_built_in, is_traceable, least, most
from mattock.mmo.task.base_predicates import norm
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.group import Group, union

if TYPE_CHECKING:
    from mattock.mmo.task.task_api import Task

__all__ = [
    "ADD",
    "AND",
    "MUL",
    "NOT",
    "OR",
    "SUB",
    "InvalidPredicateDefinition",
    "Predicate",
    "make_predicate",
]

_PLAIN = frozenset({int, float, str, type})


class InvalidPredicateDefinition(InputError):
    """A predicate's parameters or operands are wrong."""


def arg_to_string(arg: Any) -> str:
    return arg.__name__ if isinstance(arg, type | FunctionType) else "Any" if arg is None else str(arg)


def compose_name(kind: str, *args: Any, **kwargs: Any) -> str:
    parts = [kind, *map(arg_to_string, args), *(f"{key}:{arg_to_string(arg)}" for key, arg in kwargs.items())]
    return f"({'_'.join(parts).replace(' ', '')})"


def as_progress(value: Any) -> float:
    number = float(value)
    if number != number:
        raise ValueError("the progress is NaN")
    return max(min(number, 1.0), 0.0)


class Predicate(ABC):
    """Call it with `gs`. Combine it with `&` (least), `|` (most), `~`, and `+`, `-` and `*`, which clip."""

    def __init__(self, subject: Group, *args: Any, **kwargs: Any) -> None:
        if not isinstance(subject, Group):
            raise InvalidPredicateDefinition(f"a predicate's subject must be a Group, not {subject!r}")
        self._subject, self._args, self._kwargs = subject, args, kwargs
        self._groups = [each for each in (subject, *args, *kwargs.values()) if isinstance(each, Group)]

    def __call__(self, gs: GameState) -> float:
        for group in self._groups:
            group.update(gs)
        return as_progress(self._evaluate(gs))

    @abstractmethod
    def _evaluate(self, gs: GameState) -> Any: ...

    def _formula(self, stand_in: StandIn) -> Formula | None:
        """What the engine can compute in its place, if anything."""
        return None

    def _pattern_key(self) -> Hashable | None:
        """The same for predicates whose formulas differ only in the subject's ids, or else None."""
        return None

    @functools.cached_property
    def name(self) -> str:
        return compose_name(type(self).__name__, *self._args, **self._kwargs)

    def __str__(self) -> str:
        return self.name

    def get_source_code(self) -> str:
        return inspect.getsource(self._evaluate).strip()

    def get_signature(self) -> list[str]:
        return []

    @property
    def subject(self) -> Group:
        return self._subject

    @property
    def args(self) -> tuple[Any, ...]:
        return self._args

    @property
    def kwargs(self) -> dict[str, Any]:
        return self._kwargs

    def create_task(
        self, task_cls: "type[Task] | None" = None, assignee: Iterable[int] | int | None = None, **kwargs: Any
    ) -> "Task":
        """For the subject, unless an `assignee` is given."""
        from mattock.mmo.task.task_api import Task

        return (task_cls or Task)(
            eval_fn=self, assignee=self._subject.agents if assignee is None else assignee, **kwargs
        )

    def __and__(self, other: "Predicate | float") -> "Predicate":
        return AND(self, other)

    def __or__(self, other: "Predicate | float") -> "Predicate":
        return OR(self, other)

    def __invert__(self) -> "Predicate":
        return NOT(self)

    def __add__(self, other: "Predicate | float") -> "Predicate":
        return ADD(self, other)

    def __sub__(self, other: "Predicate | float") -> "Predicate":
        return SUB(self, other)

    def __rsub__(self, other: float) -> "Predicate":
        return SUB(other, self)

    def __mul__(self, other: "Predicate | float") -> "Predicate":
        return MUL(self, other)

    __radd__, __rmul__ = __add__, __mul__


class FunctionPredicate(Predicate):
    function: ClassVar[Callable[..., Any]]

    def __init__(self, subject: Group, *args: Any, **kwargs: Any) -> None:
        super().__init__(subject, *args, **kwargs)
        self._args = (subject, *args)

    def _evaluate(self, gs: GameState) -> Any:
        return type(self).function(gs, *self._args, **self._kwargs)

    def _formula(self, stand_in: StandIn) -> Formula | None:
        function = type(self).function
        arguments = (each for each in (*self._args, *self._kwargs.values()) if not isinstance(each, Group))
        if type(self).__bases__ != (FunctionPredicate,) or not is_traceable(function, arguments):
            return None
        for group in self._groups:
            group._view = None  # so that a look at an earlier episode fails
        try:
            return as_formula(function(stand_in, *self._args, **self._kwargs))
        except Exception:  # it needs the real state, or is at fault: either shows when Python runs it
            return None

    def _pattern_key(self) -> Hashable | None:
        kind, kwargs = type(self), self._kwargs
        if (
            len(self._args) > 1
            or not is_built_in(kind.function)
            or not _PLAIN.issuperset(map(type, kwargs.values()))
        ):
            return None
        return kind, len(self._subject.agents), *kwargs.items()

    def get_source_code(self) -> str:
        return inspect.getsource(type(self).function).strip()

    def get_signature(self) -> list[str]:
        return list(inspect.signature(type(self).function).parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return _remake, (type(self).function, self._args, self._kwargs)


def _remake(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Predicate:
    return make_predicate(function)(*args, **kwargs)


@functools.lru_cache(maxsize=4096)
def make_predicate(fn: Callable[..., Any]) -> type[Predicate]:
    """A class for a function of `gs` and `subject`. Build it from a `Group` and the other arguments."""
    name = getattr(fn, "__name__", type(fn).__name__)
    if not callable(fn) or list(inspect.signature(fn).parameters)[:2] != ["gs", "subject"]:
        raise InvalidPredicateDefinition(
            f"{name} must be a function whose first parameters are gs and subject"
        )
    return type(name, (FunctionPredicate,), {"function": fn})


class PredicateOperator(Predicate):
    """Its subject is the union of its operands', unless one is given."""

    join: ClassVar[Callable[[Any, Any], Any]]
    operand_count: ClassVar[int | None] = None

    def __init__(self, *predicates: Predicate | float, subject: Group | None = None) -> None:
        self._parts = [each for each in predicates if isinstance(each, Predicate)]
        are_sound = all(
            isinstance(each, Predicate) or (isinstance(each, Real) and math.isfinite(each))
            for each in predicates
        )
        if not (self._parts and are_sound) or self.operand_count not in (None, len(predicates)):
            raise InvalidPredicateDefinition(f"{type(self).__name__} cannot combine {predicates!r}")
        super().__init__(
            union(*(each.subject for each in self._parts)) if subject is None else subject, *predicates
        )

    def _combine(self, values: list[Any]) -> Any:
        return norm(functools.reduce(type(self).join, values))

    def _evaluate(self, gs: GameState) -> Any:
        return self._combine([each(gs) if isinstance(each, Predicate) else each for each in self._args])

    def _formula(self, stand_in: StandIn) -> Formula | None:
        if type(self).__module__ != __name__:
            return None
        values = []
        for each in self._args:
            if isinstance(each, Predicate) and (formula := each._formula(stand_in)) is None:
                return None
            values.append(norm(formula) if isinstance(each, Predicate) else each)
        return as_formula(self._combine(values))

    def get_source_code(self) -> str:
        return "\n\n".join(each.get_source_code() for each in self._parts)

    @property
    def args(self) -> tuple[Any, ...]:
        return ()


class AND(PredicateOperator):
    join = least


class OR(PredicateOperator):
    join = most


class ADD(PredicateOperator):
    join = operator.add


class SUB(PredicateOperator):
    join, operand_count = operator.sub, 2


class MUL(PredicateOperator):
    join = operator.mul


class NOT(PredicateOperator):
    operand_count = 1

    def _combine(self, values: list[Any]) -> Any:
        return 1.0 - values[0]
