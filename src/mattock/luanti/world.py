"""`LuantiWorld` and `LuantiPlayer`: checked Python over a running engine, in Luanti's names and axes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, StateError, unknown_name
from mattock.luanti.camera import Lens
from mattock.luanti.engine import Engine, as_vector
from mattock.luanti.options import LuantiOptions
from mattock.luanti.reports import Body, Cell, Report, Stacks
from mattock.luanti.settings import LOOPBACK

Point = tuple[float, float, float]

_MOST_FILLED = 2**20


class LuantiWorld:
    """An env's `world`. A node's centre has whole coordinates, and z runs north."""

    def __init__(self, options: LuantiOptions, players: int, dig_pause: int | None) -> None:
        self._options, self._dig_pause = options, dig_pause
        self.players = tuple(LuantiPlayer(self, index) for index in range(players))
        self.seed = 0  # of the episode
        self._engine = Engine(options, players, dig_pause)
        facts = self._engine.facts
        self.version, self.node_names = facts.version, self._engine.nodes.names
        self.item_names = tuple(sorted(set(facts.items) - {"", "air", "ignore", "unknown"}))

    def _begin(self, seed: int) -> None:
        engine, restart = self._engine, self._options.restart
        if not engine.answers() or (engine.report and (engine.may_remember if restart is None else restart)):
            engine.close()
            self._engine = Engine(self._options, len(self.players), self._dig_pause)
        self.seed = seed
        self._engine.change("reset", seed=seed % (2**31 - 1))

    def _require_players(self) -> Report:
        if self._engine.report is None:
            raise StateError("the world has no players until the env's reset() has been called")
        return self._engine.report

    @property
    def _bodies(self) -> list[Body]:
        return self._require_players().bodies

    @property
    def address(self) -> tuple[str, int]:
        """Where a person can join, if the env has `guests=True`."""
        return LOOPBACK, self._engine.port

    @property
    def log(self) -> str:
        """All that the server and its mods have printed."""
        return self._engine.log

    @property
    def bounds(self) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
        """The arena's lowest and highest node."""
        low, high = self._engine.facts.low, self._engine.facts.high
        return (low.x, low.y, low.z), (high.x, high.y, high.z)

    def groups(self, node: str) -> frozenset[str]:
        """Such as "tree" or "leaves". A node that can be stood on is also in "walkable"."""
        facts = self._engine.facts.nodes[self._known("node", node, self.node_names)]
        return facts.groups | ({"walkable"} if facts.walkable else set())

    @staticmethod
    def _known(kind: str, name: Any, names: Sequence[str]) -> str:
        if name not in names:
            raise unknown_name(kind, name, [each for each in names if each.endswith(f":{name}")] or names)
        return str(name)

    def _inside(self, name: str, position: Any) -> Point:
        point, (low, high) = checks.point(name, position), self.bounds
        if not all(least - 0.5 <= at < most + 0.5 for least, at, most in zip(low, point, high, strict=True)):
            raise InputError(
                f"{name} {point} is outside the arena, from {low} to {high}; see `radius` and `spawn`"
            )
        return point

    def _cell(self, name: str, position: Any) -> Cell:
        return Cell(*(math.floor(at + 0.5) for at in self._inside(name, position)))

    def block(self, position: Sequence[float]) -> str:
        """The name of the node there."""
        return str(self._engine.ask("node", position=self._cell("position", position)))

    def set_block(self, position: Sequence[float], node: str, param2: int = 0) -> None:
        self.fill(position, position, node, param2)

    def fill(self, corner: Sequence[float], opposite: Sequence[float], node: str, param2: int = 0) -> None:
        """Both corners are included. The next reset undoes it."""
        first, last = self._cell("corner", corner), self._cell("corner", opposite)
        count = math.prod(abs(getattr(first, axis) - getattr(last, axis)) + 1 for axis in "xyz")
        checks.integer("the number of nodes to fill", count, 1, _MOST_FILLED)
        name = self._known("node", node, [each for each in self.node_names if each != "ignore"])
        self._engine.change(
            "fill", first=first, last=last, name=name, param2=checks.integer("param2", param2, 0, 255)
        )

    def render(
        self,
        size: tuple[int, int] = (640, 360),
        *,
        player: int = 0,
        view_distance: float | None = None,
        hud: bool = True,
    ) -> NDArray[np.uint8]:
        """What a player sees. Each new size starts another client, which takes a few seconds."""
        player = checks.integer("player", player, 0, len(self._bodies) - 1)
        far = checks.view_distance(self._options.view_distance if view_distance is None else view_distance)
        lens = Lens(checks.image_size(size), self._options.fov, far, checks.flag("hud", hud))
        return self._engine.frames([player], lens)[0]


class LuantiPlayer:
    def __init__(self, world: LuantiWorld, index: int) -> None:
        self._world, self.index, self.name = world, index, f"player_{index}"

    @property
    def _body(self) -> Body:
        return self._world._bodies[self.index]

    @property
    def position(self) -> Point:
        """Of the feet."""
        return self._body.x, self._body.y, self._body.z

    @property
    def velocity(self) -> Point:
        """In nodes a second."""
        return self._body.speed_x, self._body.speed_y, self._body.speed_z

    @property
    def yaw(self) -> float:
        """In degrees, anticlockwise from north."""
        return self._body.yaw

    @property
    def pitch(self) -> float:
        """In degrees below the horizon."""
        return self._body.pitch

    @property
    def on_ground(self) -> bool:
        return self._body.on_ground

    @property
    def health(self) -> float:
        return self._body.health

    @property
    def selected_slot(self) -> int:
        """Of the hotbar, from 0."""
        return self._body.slot - 1

    @property
    def slots(self) -> Stacks:
        """The item and count in each slot, the hotbar's first. An empty one is ("", 0)."""
        stacks: Stacks = self._ask("inventory", Stacks)
        return stacks

    @property
    def inventory(self) -> Counter[str]:
        return sum((Counter({name: count}) for name, count in self.slots), Counter[str]())

    @property
    def target(self) -> tuple[int, int, int] | None:
        """The node that the player points at, if it is in reach."""
        cell = self._ask("target", Cell | None)
        return cell and (cell.x, cell.y, cell.z)

    def _ask(self, command: str, answer: Any, **arguments: Any) -> Any:
        self._world._require_players()
        return self._world._engine.ask(command, answer, agent=self.index, **arguments)

    def teleport(
        self, position: Sequence[float], yaw: float | None = None, pitch: float | None = None
    ) -> None:
        self._world._engine.change(
            "teleport",
            agent=self.index,
            position=as_vector(self._world._inside("position", position)),
            yaw=checks.number("yaw", self.yaw if yaw is None else yaw),
            pitch=checks.number("pitch", self.pitch if pitch is None else pitch, -90, 90),
        )

    def give(self, item: str, count: int = 1) -> None:
        name = self._world._known("item", item, self._world.item_names)
        left = self._ask("give", int, name=name, count=checks.integer("count", count, 1, 2**21))
        self._world._engine.change("report")
        if left:
            raise InputError(f"{self.name} had no room for {left:,} of the {count:,} {name}")
