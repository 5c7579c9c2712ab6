"""Measures, and the ways to combine them and to follow them through an episode."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.tasks.seats import Seats

Values = NDArray[Any]


def _operator(
    function: Callable[..., Values], reflected: bool = False
) -> Callable[["Measure", "Measure | float"], "Measure"]:
    def combine(self: "Measure", other: "Measure | float") -> "Measure":
        return _Combined(function, other, self) if reflected else _Combined(function, self, other)

    return combine


class Measure:
    """A number for each seat. Call it with a `Step`, or combine it: `2 * a + b`, `(a >= 3) & ~b`.

    A true condition is 1 and a false one 0, so a goal is a reward as well.
    """

    parts: tuple["Measure", ...] = ()
    _steady = False  # if true, it changes only with an event in its world, so a quiet step can skip it
    _momentary = False  # if true, it is 0 in a step with no event
    _selective = False  # if true, it chooses in which steps its parts are measured

    def measure(self, step: Any) -> Values:
        """`step` is that of the game which the measure is for."""
        raise NotImplementedError

    def __call__(self, step: Seats) -> NDArray[np.float64]:
        if (values := step.results.get(self)) is None:  # once a step, however many expressions share it
            values = step.results[self] = np.asarray(self.measure(step), np.float64)
        return values

    __add__, __radd__ = _operator(np.add), _operator(np.add, reflected=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, reflected=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, reflected=True)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)  # type: ignore[assignment]
    __hash__ = object.__hash__
    __and__, __or__ = _operator(np.logical_and), _operator(np.logical_or)

    def __neg__(self) -> "Measure":
        return _Combined(np.negative, self)

    def __invert__(self) -> "Measure":
        return _Combined(np.logical_not, self)

    def __bool__(self) -> bool:
        raise InputError("a measure has a value only for a step; combine conditions with &, | and ~")


class _Combined(Measure):
    def __init__(self, function: Callable[..., Values], *operands: Measure | float) -> None:
        self._function, self._operands = function, operands
        self.parts = tuple(operand for operand in operands if isinstance(operand, Measure))
        self._steady = all(part._steady for part in self.parts)

    def measure(self, step: Seats) -> Values:
        return self._function(*[each(step) if isinstance(each, Measure) else each for each in self._operands])


class Everyone(Measure):
    """The sum over the players of a world, given to each of them: a team's reward, or "anyone has died"."""

    def __init__(self, inner: Measure) -> None:
        self.parts = (_require_measure(self, inner),)

    def measure(self, step: Seats) -> Values:
        return np.repeat(self.parts[0](step).reshape(-1, step.players).sum(axis=1), step.players)


def _require_measure(outer: Measure, inner: object) -> Measure:
    if not isinstance(inner, Measure):
        raise InputError(f"{type(outer).__name__} takes a measure, not {inner!r}")
    return inner


class Stateful(Measure):
    """Keeps a value for each seat, which snapshots hold too."""

    _blank: Values = np.zeros(())  # gives the type and the shape of one seat's value

    def __init__(self, inner: Measure) -> None:
        self.parts = (_require_measure(self, inner),)

    def _start(self, step: Any) -> Values:
        """What to keep at the beginning of an episode."""
        return self._blank

    def _inner(self, step: Any) -> Values:
        """What it follows."""
        return self.parts[0](step)

    def _advance(self, kept: Values, value: Values) -> tuple[Values, Values]:
        """The result, and what to keep."""
        raise NotImplementedError

    def _kept_in(self, step: Seats) -> Values:
        if self not in step.kept:
            raise InputError(f"{type(self).__name__} keeps state, so it must be an attribute of the scenario")
        return step.kept[self]

    def measure(self, step: Any) -> Values:
        kept = self._kept_in(step)
        result, to_keep = self._advance(kept, self._inner(step))
        if step._all_ran:
            kept[:] = to_keep
        else:  # transposed, as a seat may keep a whole row
            np.copyto(kept.T, to_keep.T, where=step._world_ran)
        return result


class Total(Stateful):
    """The sum over the episode so far."""

    def __init__(self, inner: Measure) -> None:
        super().__init__(inner)
        self._steady = inner._momentary

    def _advance(self, kept: Values, value: Values) -> tuple[Values, Values]:
        total = kept + value
        return total, total


class Change(Stateful):
    """How much a measure grew in this step."""

    def _start(self, step: Seats) -> Values:
        return self._inner(step)

    def _advance(self, kept: Values, value: Values) -> tuple[Values, Values]:
        return value - kept, value


class Once(Stateful):
    """1 in the first step of the episode in which a measure is not 0."""

    def _advance(self, kept: Values, value: Values) -> tuple[Values, Values]:
        return (value != 0) & (kept == 0), (value != 0) | (kept != 0)


def all_measures(values: Iterable[Any], selected: bool = True) -> list[Measure]:
    """The measures in some values and their containers, each once and after its parts.

    Without `selected`, it leaves out the parts of those that are selective.
    """
    found: dict[Measure, None] = {}
    for value in values:
        if isinstance(value, Measure):
            parts = value.parts if selected or not value._selective else ()
            found |= dict.fromkeys([*all_measures(parts, selected), value])
        elif isinstance(value, list | tuple | dict):
            members = value.values() if isinstance(value, dict) else value
            found |= dict.fromkeys(all_measures(members, selected))
    return list(found)


def room_for(measures: Iterable[Measure], seats: int) -> dict[Stateful, Values]:
    """What `Step.kept` holds for these measures."""
    return {
        measure: np.zeros((seats, *measure._blank.shape), measure._blank.dtype)
        for measure in measures
        if isinstance(measure, Stateful)
    }


def start_measures(step: Seats, seats: NDArray[np.bool_]) -> None:
    """Begin an episode in some seats. `step` is one that ran no ticks."""
    for measure, kept in step.kept.items():
        value = np.asarray(measure._start(step))
        kept[seats] = value[seats] if value.ndim == kept.ndim else value
