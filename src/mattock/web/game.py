"""One world of a scenario, a tick at a time, in which people and agents each act at their own pace."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from gymnasium import Space, spaces

from mattock.engine.state import Controls
from mattock.envs import accounts
from mattock.envs.controls import KEYBOARDS, batch_of_keys
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.recording.layout import rows_of
from mattock.recording.pixels import Pixels
from mattock.screens import Interface
from mattock.world import Event
from mattock.world.actions import HOP_KEYS, HOTBAR_KEYS, VERBS

HUMAN, AGENT, NOBODY = "human", "agent", "nobody"
_ONCE_A_STEP = frozenset((*HOTBAR_KEYS, *HOP_KEYS, *VERBS, "drop"))


class Move(NamedTuple):
    keys: Mapping[str, Any] = {}  # of `Game.keys_space`
    controller: str = NOBODY


class Game:
    """`envs` has one world, and the options that agents play with. They decide every `frame_skip` ticks."""

    def __init__(self, envs: VoxelVectorEnv, name: str, size: tuple[int, int], view_distance: float) -> None:
        self.envs, self.name, self.size, self._view_distance = envs, name, size, view_distance
        self._episodes, self.world, self.seats = envs._episodes, envs.worlds[0], envs.players
        self.options, table = envs.options, envs.scenario.actions
        self.is_native = self._episodes.is_native  # only our own engine has snapshots and commands
        if self.options.actions not in ("discrete", *KEYBOARDS):
            raise InputError(f"play needs actions='discrete' or 'keyboard', not {self.options.actions!r}")
        self.action_names = list(table) if self.options.actions == "discrete" else None
        self._key_set = "full" if self.options.actions == "full" else "keyboard"
        self._keyboard = KEYBOARDS[self._key_set](envs.content, {**table, "": self.options.locked}, {}, 1)
        self._table = [self._keyboard.numbered(keys) for keys in table.values()]
        self._locked = self._keyboard.numbered(self.options.locked)
        assert isinstance(self._keyboard.space, spaces.Dict)
        screen_keys = {key: spaces.Discrete(2) for key in ("inventory", "swapHands")}
        self.keys_space = spaces.Dict({**self._keyboard.space, **screen_keys})
        self.interfaces: list[Interface] = [
            self._episodes.interface(seat, size) for seat in range(self.seats)
        ]
        self._frames: deque[Pixels] = deque(maxlen=self.options.frame_stack)
        self._views: dict[tuple[int, bool], Pixels] = {}
        self.seed: int | None = None  # of the episode, if it was given one
        self.observations: Any = None  # of the last decision, batched as the envs' are
        self._settle()

    @property
    def elapsed(self) -> int:
        return int(self._episodes.elapsed[0])

    @property
    def is_deciding(self) -> bool:
        return self.elapsed % self.options.frame_skip == 0

    @property
    def finished(self) -> list[bool]:
        return list(self._episodes.finished)

    @property
    def scores(self) -> list[float]:
        return list(map(float, self._episodes.scores))

    def info(self, seat: int) -> dict[str, Any]:
        return self._episodes.seat_info(seat)

    def reset(self, seed: int | None = None, world_seed: int | None = None) -> None:
        self.envs.reset(seed=seed, options={"world_seed": world_seed})
        self.seed = seed
        self._settle()

    def snapshot(self) -> Any:
        return self.envs.snapshot(0)

    def restore(self, snapshot: Any) -> None:
        self.envs.restore(snapshot)
        self._settle()

    def command(self, text: str, seat: int) -> list[Event]:
        if not self.is_native:
            raise InputError("Luanti takes no commands from here")
        self._views.clear()
        return self.world.command(text, seat)

    def close_screens(self) -> None:
        self._views.clear()
        for interface in self.interfaces:
            interface.close()

    def keys_of(self, action: Any) -> dict[str, Any]:
        """An agent's action, checked, as the keys of each tick that it lasts."""
        is_keys = isinstance(action, Mapping) and self.action_names is None
        batch = batch_of_keys([action]) if is_keys else [action]
        self._episodes.actions.write(batch, np.zeros(1, Controls.dtype))
        keys = (dict(action) if is_keys else self._table[action]) | self._locked
        if "camera" in keys:
            keys["camera"] = tuple(float(turn) / self.options.frame_skip for turn in keys["camera"])
        return keys

    def agent_move(self, keys: Mapping[str, Any]) -> Move:
        spent = () if self.is_deciding else _ONCE_A_STEP
        return Move({key: value for key, value in keys.items() if key not in spent}, AGENT)

    def tick(self, moves: Sequence[Move]) -> None:
        people = [seat for seat, move in enumerate(moves) if move.controller == HUMAN]
        self._episodes.limit_pitch(0, exempt=people)
        keys = [self._through_screens(seat, move) for seat, move in enumerate(moves)]
        results = self._episodes.advance(self._keyboard, batch_of_keys(keys), 1)
        self.rewards, self.terminated, self.truncated = (each.tolist() for each in results)
        self.moves, self.events = list(moves), accounts.last_events(self._episodes)
        self._views.clear()
        if self.is_deciding or all(self.finished):
            self._observe()

    def _through_screens(self, seat: int, move: Move) -> Mapping[str, Any]:
        """An agent's keys go straight to the world, as they do in an env."""
        interface = self.interfaces[seat]
        if move.controller == HUMAN and not self._episodes.finished[seat]:
            return interface.translate(move.keys)
        interface.close()  # one that nobody can close would keep the history from taking snapshots
        if move.controller == AGENT:
            interface.translate({"attack": move.keys.get("attack", 0)})  # swings the arm
        return move.keys if move.controller == AGENT else {}

    def _settle(self) -> None:
        self.moves, self.rewards = [Move()] * self.seats, [0.0] * self.seats
        self.terminated = self.truncated = [False] * self.seats
        self.events = []
        self._views.clear()
        self._frames.clear()
        self._observe()

    def _observe(self) -> None:
        """The env has stacked the last ticks' frames, and an agent wants those of its last decisions."""
        glances = self._glances()
        if (newest := _image_in(glances)) is not None:
            self._frames.extend([newest] * (1 if self._frames else self.options.frame_stack))
            glances = _with_image(glances, np.concatenate(self._frames, axis=-1))
        self.observations = glances

    def _glances(self) -> Any:
        observations = self._episodes.observer.read(slice(None), copy=True)
        if (stack := _image_in(observations)) is None:
            return observations
        return _with_image(observations, stack[..., -(1 if self.options.gray else 3) :])

    def glances(self) -> list[Any]:
        """Each seat's observation at this very tick, with one frame in place of a stack."""
        glances = self._glances()
        return [rows_of(glances, seat) for seat in range(self.seats)]

    @property
    def glance_space(self) -> Space[Any]:
        space = self.envs.single_observation_space
        parts = dict(space) if isinstance(space, spaces.Dict) else space
        if _image_in(parts) is None:
            return space
        parts = _with_image(parts, spaces.Box(0, 255, self._frames[0].shape[1:], np.uint8))
        return spaces.Dict(parts) if isinstance(parts, dict) else parts

    def describe(self) -> dict[str, Any]:
        """For a `Recorder` of every tick's keys and glances."""
        by_tick = {"actions": self._key_set, "frame_skip": 1, "frame_stack": 1, "locked": {}}
        return {
            "env": self.name,
            "options": msgspec.structs.asdict(self.options) | by_tick,
            "seed": self.seed,
            "metadata": accounts.describe_episode(self._episodes)["metadata"] | {"first_tick": self.elapsed},
        }

    @property
    def goal(self) -> str:
        return self.envs.scenario.describe_goal(self.world)

    def view(self, seat: int, from_behind: bool = False) -> Pixels:
        from_behind &= self.is_native
        if (seat, from_behind) not in self._views:
            where = {"camera": self.world.players[seat].chase_camera()} if from_behind else {}
            frame = self.world.render(self.size, player=seat, view_distance=self._view_distance, **where)
            if not from_behind or self.interfaces[seat].screen:
                self.interfaces[seat].draw(frame)
            self._views[seat, from_behind] = frame
        return self._views[seat, from_behind]

    def facts(self, seat: int) -> list[tuple[str, str]]:
        player, info = self.world.players[seat], self.info(seat)
        (x, y, z), target = player.position, player.target
        facts = [
            ("Position", f"{math.floor(x)}  {math.floor(y)}  {math.floor(z)}"),
            ("Aiming at", self.world.block(target) if target else "nothing"),
        ]
        if getattr(self.options, "guests", False):
            facts.append(("Luanti server", "{}:{}".format(*self._episodes.worlds[0].address)))
        if goals := info.pop("achievements", None):
            facts.append(("Achievements", f"{sum(goals.values())} of {len(goals)}"))
        return (
            facts
            + [(str(key), f"{value}"[:60]) for key, value in info.items() if key != "score" and value != ""][
                :8
            ]
        )


def _image_in(observations: Any) -> Any:
    """Of observations or of their space. A bare one is an image or an index."""
    if isinstance(observations, dict):
        return observations.get("image")
    return observations if len(observations.shape) >= 3 else None


def _with_image(observations: Any, image: Any) -> Any:
    return observations | {"image": image} if isinstance(observations, dict) else image
