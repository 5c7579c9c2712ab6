"""One person inside a world model, with the real world beside it under the same actions."""

import functools
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from mattock.envs.controls import batch_of_keys
from mattock.envs.frames import newest_in_rgb
from mattock.envs.vector import VoxelVectorEnv
from mattock.web.choosing import NearestAction, keys_in
from mattock.web.clocks import Clock
from mattock.web.messages import Control
from mattock.web.pictures import encode, show_action
from mattock.web.room import Room

_LONGEST_WAIT = 0.1


class Dream(Protocol):
    """A Gymnasium env that renders, and whose reset also resets `reality`."""

    reality: VoxelVectorEnv

    def reset(self, *, seed: int) -> tuple[Any, dict[str, Any]]: ...
    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]: ...
    def render(self) -> Any: ...


class DreamSession:
    """Time stands still until the first key of each dream, since a dream is at its best at the start."""

    def __init__(self, dream: Dream, name: str, seed: int) -> None:
        self.room, self._clock, self._is_running = Room(1), Clock(), True
        self._dream, self._reality, self._name = dream, dream.reality, name
        self._frame_skip = self._reality.options.frame_skip
        self._begin(seed)

    def run(self) -> None:
        """Until `stop`."""
        try:
            while self._is_running:
                is_stopped = self._is_stopped()
                patience = _LONGEST_WAIT if is_stopped else min(self._clock.seconds_left, _LONGEST_WAIT)
                for visitor, message in self.room.receive(patience):
                    if visitor.is_program:
                        self.room.dismiss(visitor, "A program can step a DreamEnv itself", refused=True)
                    elif isinstance(message, Control) and visitor.seat is not None:
                        self._control(message.what)
                if not self._is_stopped() and self._clock.seconds_left <= 0:
                    self._clock.count_tick()
                    self._advance()
                self._show()
        finally:
            self.room.close()

    def stop(self) -> None:
        """From any thread, or from a signal handler."""
        self._is_running = False

    def _is_stopped(self) -> bool:
        player = self.room.seats[0]
        return self._clock.is_stopped or bool(self._ending) or not (player and player.link)

    def _control(self, what: str) -> None:
        if what == "pause":
            self._clock.toggle()
        elif what == "restart":
            self._begin(self._seed + 1)
        elif what == "rewind":
            self._begin(self._seed)
        if player := self.room.seats[0]:
            player.keyboard.skip()
        self.room.changes += 1

    def _begin(self, seed: int) -> None:
        space = self._reality.single_action_space
        self._choose: Callable[[Any], Any]
        if isinstance(space, spaces.Dict):
            self._choose, self._names = functools.partial(keys_in, space), list[str]()
        else:
            table = self._reality.scenario.actions
            self._choose, self._names = NearestAction(table), list(table)
        self._real_observation = self._dream.reset(seed=seed)[1]["real_observation"]
        self._seed, self._steps, self._ending, self._is_reality_over = seed, 0, "", False
        self._predicted, self._real, self._chance = 0.0, 0.0, 1.0
        self._rewards: deque[float] = deque(maxlen=100)
        self._action: list[str] = []
        self._clock.speed = 1 / self._frame_skip  # one of its ticks is a decision

    def _keys(self) -> dict[str, Any]:
        """All that was pressed in the ticks of one decision, and the whole of the turn."""
        player, pressed, turn = self.room.seats[0], set[str](), np.zeros(2)
        assert player
        for _ in range(self._frame_skip):
            keys = player.keyboard.action()
            turn += keys.pop("camera", 0)
            pressed.update(keys)
        return {**dict.fromkeys(pressed, 1), **({"camera": turn} if turn.any() else {})}

    def _advance(self) -> None:
        keys = self._keys()
        if not (keys or self._steps) or (action := self._choose(keys)) is None:
            return
        _, reward, terminated, truncated, info = self._dream.step(action)
        self._steps, self._action = self._steps + 1, show_action(action, self._names)
        self._predicted, self._chance = info["predicted_return"], info["chance_to_go_on"]
        self._rewards.append(round(reward, 4))
        if terminated or truncated:
            self._ending = "The model thinks that the episode is over." if terminated else "Time is up."
        if not self._is_reality_over:
            self._step_reality(action)
        self.room.changes += 1

    def _step_reality(self, action: Any) -> None:
        """Any other players press nothing, or take the first action."""
        others = self._reality.players - 1
        batch = (
            batch_of_keys([action, *[{}] * others]) if isinstance(action, dict) else [action, *[0] * others]
        )
        observations, rewards, terminated, truncated, _ = self._reality.step(batch)
        self._real_observation = _image_in(observations)[0]
        self._real += float(rewards[0])
        self._is_reality_over = bool(terminated[0] or truncated[0])

    def _show(self) -> None:
        moment = self.room.changes
        for visitor in self.room.present:
            if visitor.wants_frame and visitor.shown != moment:
                visitor.show(self._status() | {"driving": visitor.seat is not None}, self._picture(), moment)

    def _picture(self) -> bytes:
        real = newest_in_rgb(_image_in(self._real_observation), self._reality.options.gray)
        return encode(np.hstack([self._dream.render(), np.zeros_like(real[:, :1]), real]), exact=True)

    def _status(self) -> dict[str, Any]:
        return {
            "title": self._name,
            "seed": str(self._seed),  # which may not fit a JavaScript number
            "step": self._steps,
            "paused": self._clock.is_paused,
            "ending": self._ending,
            "predicted": self._predicted,
            "rewards": list(self._rewards),
            "chance_to_go_on": self._chance,
            "real": self._real,
            "is_reality_over": self._is_reality_over,
            "actions": self._names,
            "action": self._action,
        }


def _image_in(observation: Any) -> Any:
    return observation["image"] if isinstance(observation, dict) else observation
