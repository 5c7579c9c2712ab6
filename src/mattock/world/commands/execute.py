"""The clauses of `execute`. Each turns the runs so far into those that follow."""

import math
from collections.abc import Callable

from mattock.engine.chunks import get_block
from mattock.world.camera import angles_towards
from mattock.world.commands.actors import eyes_of, read_sight
from mattock.world.commands.context import Context, Run
from mattock.world.commands.coordinates import read_angle, read_place
from mattock.world.commands.nbt import split_data
from mattock.world.commands.selectors import read_selector
from mattock.world.commands.words import Words

_DIMENSIONS = ("overworld", "the_nether", "the_end")
_TESTS = ("block", "entity", "blocks", "data", "predicate", "score")


class InertClause(Exception):
    """The rest of the command is neither read nor run."""


def _as(context: Context, words: Words) -> list[Run]:
    return [run._replace(executor=actor) for run, actor in read_selector(context, words).matches()]


def _at(context: Context, words: Words) -> list[Run]:
    matches = read_selector(context, words).matches()
    return [run._replace(position=actor.position, yaw=actor.yaw, pitch=actor.pitch) for run, actor in matches]


def _positioned(context: Context, words: Words) -> list[Run]:
    if words.skip("as"):
        matches = read_selector(context, words).matches()
        return [run._replace(position=actor.position) for run, actor in matches]
    place = read_place(words, centred=True)
    return [run._replace(position=place.point(run), eye_level=0.0) for run in context.runs]


def _rotated(context: Context, words: Words) -> list[Run]:
    if words.skip("as"):
        matches = read_selector(context, words).matches()
        return [run._replace(yaw=actor.yaw, pitch=actor.pitch) for run, actor in matches]
    yaw, pitch = read_angle(words, "the yaw"), read_angle(words, "the pitch")
    return [run._replace(yaw=yaw.beside(run.yaw), pitch=pitch.beside(run.pitch)) for run in context.runs]


def _facing(context: Context, words: Words) -> list[Run]:
    sight, runs = read_sight(context, words), []
    for run in context.runs:
        yaw, pitch = angles_towards(run.anchor, sight(run))
        runs.append(run._replace(yaw=yaw, pitch=pitch))
    return runs


def _anchored(context: Context, words: Words) -> list[Run]:
    at_eyes = words.choice("anchor", ("feet", "eyes")) == "eyes"
    return [
        run._replace(eye_level=at_eyes * (eyes_of(run.executor)[1] - run.executor.position[1]))
        for run in context.runs
    ]


def _align(context: Context, words: Words) -> list[Run]:
    word, runs = words.take("axes, such as xz"), []
    if len(set(word.text) & set("xyz")) != len(word.text):
        raise word.error("expected axes, such as xz")
    for run in context.runs:
        pairs = zip("xyz", run.position, strict=True)
        x, y, z = (math.floor(value) if axis in word.text else value for axis, value in pairs)
        runs.append(run._replace(position=(x, y, z)))
    return runs


def _in(context: Context, words: Words) -> list[Run]:
    if (dimension := words.choice("dimension", _DIMENSIONS)) == "overworld":
        return context.runs
    raise InertClause(f"execute in {dimension}")


def _those_where(is_wanted: bool, context: Context, words: Words) -> list[Run]:
    if (test := words.choice("test", _TESTS)) == "entity":
        matched = {run for run, _ in read_selector(context, words).matches()}
        return [run for run in context.runs if (run in matched) == is_wanted]
    if test != "block":
        raise InertClause(f"execute if {test}")
    place = read_place(words)
    mask = split_data(context, words.take("a block"))[0].look_up(context.content.state_mask)
    return [run for run in context.runs if mask[get_block(context.state, *place.block(run))] == is_wanted]


def _store(context: Context, words: Words) -> list[Run]:
    raise InertClause("execute store")


CLAUSES: dict[str, Callable[[Context, Words], list[Run]]] = {
    "as": _as,
    "at": _at,
    "positioned": _positioned,
    "rotated": _rotated,
    "facing": _facing,
    "anchored": _anchored,
    "align": _align,
    "in": _in,
    "if": lambda context, words: _those_where(True, context, words),
    "unless": lambda context, words: _those_where(False, context, words),
    "store": _store,
}
