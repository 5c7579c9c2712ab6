"""Block properties, and how their combinations are numbered and named."""

import itertools
import math
from typing import NamedTuple

from mattock.errors import InputError

State = dict[str, str]

SIDES = ("south", "west", "north", "east")  # in the order of `Facing`
FLAG = ("false", "true")


class Choice(NamedTuple):
    """A property. The position of a value is the number that kernels see, and the first is the default."""

    name: str
    values: tuple[str, ...]
    field: str = ""  # of `BlockRule`, where it differs from the name


AXIS = Choice("axis", ("y", "x", "z"))
FACING = Choice("facing", SIDES)
LIT = Choice("lit", FLAG)
OPEN = Choice("open", FLAG)
PLACED = Choice("placed", FLAG)
TALL_HALF = Choice("half", ("lower", "upper"), "upper")
FLIPPED_HALF = Choice("half", ("bottom", "top"), "top")
SLAB_TYPE = Choice("type", ("bottom", "top", "double"), "top")
LINKS = tuple(Choice(side, FLAG) for side in SIDES)
WALL_LINKS = tuple(Choice(side, ("none", "low")) for side in SIDES)


def counted(name: str, first: int, last: int) -> Choice:
    return Choice(name, tuple(map(str, range(first, last + 1))))


class BlockStates:
    """The consecutive states of one block."""

    def __init__(self, name: str, first: int, choices: list[Choice]) -> None:
        self.name, self.first = name, first
        self.choices = {choice.name: choice for choice in sorted(choices)}
        values = [choice.values for choice in self.choices.values()]
        self.states = [dict(zip(self.choices, row, strict=True)) for row in itertools.product(*values)]
        self.strides = {key: math.prod(map(len, values[at + 1 :])) for at, key in enumerate(self.choices)}

    def names(self) -> list[str]:
        if not self.choices:
            return [self.name]
        return [f"{self.name}[{','.join(map('='.join, state.items()))}]" for state in self.states]

    def matching(self, wanted: State) -> list[int]:
        """The states that have these values, the most default first."""
        for key, value in wanted.items():
            if key not in self.choices:
                known = f"it has {', '.join(self.choices)}" if self.choices else "it has none"
                raise InputError(f"{self.name} has no property {key!r}; {known}")
            if value not in (values := self.choices[key].values):
                raise InputError(f"{key} of {self.name} cannot be {value!r}; choose from {', '.join(values)}")
        return [self.first + at for at, state in enumerate(self.states) if wanted.items() <= state.items()]


def parse_properties(text: str) -> State:
    """Read "axis=x, placed=true"."""
    wanted: State = {}
    for pair in text.split(",") if text.strip() else ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"expected property=value, such as axis=x, but got {pair.strip()!r}")
        if key in wanted:
            raise InputError(f"the property {key!r} is given twice")
        wanted[key] = value
    return wanted
