"""Positions and angles: absolute, relative (~) and along the line of sight (^)."""

import math
from typing import NamedTuple

from mattock import checks
from mattock.engine.state import WORLD_HEIGHT
from mattock.world.commands.context import Point, Run
from mattock.world.commands.words import Word, Words

Block = tuple[int, int, int]

_FURTHEST = 2 * checks.WORLD_RADIUS


class Coordinate(NamedTuple):
    mark: str  # "~", "^" or nothing
    value: float

    def beside(self, origin: float) -> float:
        return origin + self.value if self.mark else self.value


class Place(NamedTuple):
    word: Word
    coordinates: list[Coordinate]

    def point(self, run: Run) -> Point:
        if self.coordinates[0].mark == "^":
            offset = _local_offset(run, *(each.value for each in self.coordinates))
            point = [origin + step for origin, step in zip(run.anchor, offset, strict=True)]
        else:
            point = [each.beside(origin) for each, origin in zip(self.coordinates, run.position, strict=True)]
        with self.word.blamed():
            return checks.point("the position's", point)

    def block(self, run: Run) -> Block:
        x, y, z = map(math.floor, self.point(run))
        with self.word.blamed():
            return x, checks.integer("a block's y", y, 0, WORLD_HEIGHT - 1), z


def read_place(words: Words, centred: bool = False) -> Place:
    """With `centred`, a whole x or z stands for the middle of that block."""
    first, coordinates = words.peek(), []
    for axis in "xyz":
        word = words.take(f"the {axis} coordinate")
        mark, value = _coordinate(word, f"the {axis} coordinate", "~^")
        is_centred = centred and axis != "y" and not mark and "." not in word.text
        coordinates.append(Coordinate(mark, value + 0.5 * is_centred))
    if len({each.mark == "^" for each in coordinates}) > 1:
        raise words.since(first).error("either all three coordinates start with ^, or none does")
    return Place(words.since(first), coordinates)


def read_optional_place(words: Words, centred: bool = False) -> Place:
    return read_place(words, centred) if words else Place(words.peek(), [Coordinate("~", 0)] * 3)


def read_angle(words: Words, what: str) -> Coordinate:
    return _coordinate(words.take(what), what, "~")


def _coordinate(word: Word, what: str, marks: str) -> Coordinate:
    mark = word.text[0] if word.text[0] in marks else ""
    number = word.part(len(mark))
    return Coordinate(mark, number.number(what, -_FURTHEST, _FURTHEST) if number.text else 0.0)


def _local_offset(run: Run, left: float, up: float, forward: float) -> list[float]:
    yaw, pitch = math.radians(run.yaw), math.radians(run.pitch)
    level = forward * math.cos(pitch) + up * math.sin(pitch)
    offset = (
        left * math.cos(yaw) - level * math.sin(yaw),
        up * math.cos(pitch) - forward * math.sin(pitch),
        left * math.sin(yaw) + level * math.cos(yaw),
    )
    return [round(step, 9) for step in offset]  # cos(90°) is not quite 0, which could pick the wrong block
