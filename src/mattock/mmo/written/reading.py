"""Turns a batch's arrays into the plain dicts that a bot reads. It adds nothing that a player cannot see."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.jit import Pool, i16, i32
from mattock.jit.simd import LANES
from mattock.mmo.competition.routes import BOARDS, SIDE, UNREACHED, VISION
from mattock.mmo.core import action
from mattock.mmo.core.config import Config
from mattock.mmo.curricula.stored_arguments import store_argument
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, IMPASSABLE, ITEM_COLUMNS, Direction
from mattock.mmo.task.task_spec import TaskSpec
from mattock.mmo.written.interface import (
    DIRECTIONS,
    ITEMS,
    KINDS,
    PLACES,
    SKILLS,
    STYLES,
    Item,
    Observation,
    Other,
)
from mattock.mmo.written.walks import measure_walks

_BEING = [
    ENTITY_COLUMNS.index(name)
    for name in (
        *("id", "npc_type", "row", "col", "health", "food", "water", "gold", "attacker_id"),
        *(f"{skill}_level" for skill in SKILLS),
    )
]
_FIRST_LEVEL = len(_BEING) - len(SKILLS)
_ITEM = [
    ITEM_COLUMNS.index(name) for name in ("id", "type_id", "level", "quantity", "equipped", "listed_price")
]
_NEXT_TILES = [
    (VISION + down) * SIDE + VISION + across
    for down, across in (move.delta for move in action.Direction.edges)  # type: ignore[attr-defined]
]


class Reader:
    def __init__(self, config: Config, tasks: Sequence[TaskSpec]) -> None:
        if config.PLAYER_VISION_RADIUS != VISION:
            raise InputError(f"a bot needs PLAYER_VISION_RADIUS={VISION}")
        self._middle, self._tasks = config.MAP_SIZE // 2, list(map(_task_as_dict, tasks))
        self._teammates = {agent: set(members) for members in config.TEAMS.values() for agent in members}
        self._boards = np.zeros(BOARDS * LANES, np.int32)

    def market(self, observations: Mapping[str, Any], world: int) -> list[Item]:
        return _items(observations["Market"][world][None])[0] if "Market" in observations else []

    def read(
        self, observations: Mapping[str, Any], world: int, seats: NDArray[np.intp], tasks: NDArray[np.int64]
    ) -> list[Observation]:
        """Their markets are left empty, so that the one which they share is sent only once."""
        tiles, tick = observations["Tile"][world, seats], int(observations["CurrentTick"][world])
        is_open = IMPASSABLE >> tiles[:, _NEXT_TILES, 2].astype(int) & 1 == 0
        has_items = "Inventory" in observations
        bags = _items(observations["Inventory"][world, seats]) if has_items else [[] for _ in seats]
        everyone = _filled(observations["Entity"][world, seats], _BEING)
        moves, lengths = self._walks(tiles)
        result = []
        for place, (seat, beings) in enumerate(zip(seats.tolist(), everyone, strict=True)):
            own = next(each for each in beings if each[0] == seat + 1)
            _, _, row, col, health, food, water, gold, attacker, *levels = own
            others = [self._other(each, own) for each in beings if each is not own]
            result.append(
                Observation(
                    tick=tick,
                    row=row,
                    col=col,
                    health=health,
                    food=food,
                    water=water,
                    gold=gold,
                    levels=dict(zip(SKILLS, levels, strict=True)),
                    attacker=attacker or None,
                    toward=dict(zip(PLACES, moves[place], strict=True)),
                    steps_to=dict(zip(PLACES, lengths[place], strict=True)),
                    open_moves=[move for move, can in zip(DIRECTIONS, is_open[place], strict=True) if can],
                    others=sorted(others, key=lambda other: other["distance"]),
                    inventory=bags[place],
                    market=[],
                    task=self._tasks[tasks[seat]],
                )
            )
        return result

    def _other(self, being: list[int], own: list[int]) -> Other:
        identity, kind, row, col, health = being[:5]
        return {
            "id": identity,
            "kind": KINDS[kind],
            "level": max(being[_FIRST_LEVEL : _FIRST_LEVEL + len(STYLES)]),
            "health": health,
            "distance": max(abs(row - own[2]), abs(col - own[3])),
            "row": row,
            "col": col,
            "is_teammate": identity in self._teammates[own[0]],
        }

    def _walks(self, tiles: NDArray[np.int16]) -> tuple[list[list[str | None]], list[list[int]]]:
        """For each player and place, the first move and the length."""
        after = np.empty((len(tiles), len(DIRECTIONS), len(PLACES)), np.int32)
        windows, boards = Pool.over(np.ascontiguousarray(tiles), i16), Pool.over(self._boards, i32)
        measure_walks(windows, tiles.shape[-1], self._middle, boards, Pool.over(after, i32))
        after[:, : Direction.STAY] += 1
        lengths = after.min(axis=1).clip(max=UNREACHED)
        moves = np.where(lengths < UNREACHED, after.argmin(axis=1), len(DIRECTIONS))
        return np.array([*DIRECTIONS, None], object)[moves].tolist(), lengths.tolist()


def _filled(tables: NDArray[np.int16], columns: list[int]) -> list[list[list[int]]]:
    """The rows of each table that are in use."""
    is_used = tables[..., 0] != 0
    rows, ends = tables[is_used][:, columns].tolist(), is_used.sum(axis=1).cumsum().tolist()
    return [rows[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _items(tables: NDArray[np.int16]) -> list[list[Item]]:
    return [
        [
            Item(id=identity, name=ITEMS[kind], level=level, quantity=count, equipped=bool(worn), price=price)
            for identity, kind, level, count, worn, price in rows
        ]
        for rows in _filled(tables, _ITEM)
    ]


def _task_as_dict(spec: TaskSpec) -> dict[str, Any]:
    """With items and skills spelled as in the rest of the observation."""
    task: dict[str, Any] = {"predicate": getattr(spec.eval_fn, "__name__", spec.name)}
    for name, value in spec.eval_fn_kwargs.items():
        try:
            is_class = isinstance(value, type)
            task[name] = value.__name__.lower() if is_class else store_argument(name, value, True)
        except InputError:  # an argument of a user's predicate, which is not plain data
            task[name] = None
    return task
