"""The hooks that a callback can fill, and `Compose`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.simulator.actions import Action
from mattock.simulator.inner_env import Info
from mattock.simulator.settings import listed
from mattock.simulator.task_files import read_task_file

if TYPE_CHECKING:
    from mattock.simulator.entry import MinecraftSim

Sim: TypeAlias = "MinecraftSim"
Observation = dict[str, Any]
Image = NDArray[np.uint8]
Transition = tuple[Observation, float, bool, bool, Info]
TaskSource = str | os.PathLike[str] | Mapping[str, Any]


class MinecraftCallback:
    """Each hook returns its input unless it is overridden. Callbacks run in the order of their list."""

    @staticmethod
    def load_data_from_conf(source: TaskSource) -> dict[str, Any]:
        return read_task_file(source)

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        """From a task file or its dict; None if that has no key for this callback."""
        return None

    def before_reset(self, sim: Sim, reset_flag: bool) -> bool:
        """True asks for a new world."""
        return reset_flag

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        return obs, info

    def before_step(self, sim: Sim, action: Action) -> Action:
        """The action is in env form, whatever the simulator's `action_type`."""
        return action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        return obs, reward, terminated, truncated, info

    def before_render(self, sim: Sim, image: Image) -> Image:
        return image

    def after_render(self, sim: Sim, image: Image) -> Image:
        return image

    def before_close(self, sim: Sim) -> None:
        pass

    def after_close(self, sim: Sim) -> None:
        pass

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Compose(MinecraftCallback):
    """At each reset, puts `options` of its callbacks to work, drawn at random; -1 is all of them."""

    def __init__(self, callbacks: Sequence[MinecraftCallback], options: int = -1) -> None:
        self.callbacks = checked_callbacks(callbacks)
        self.options = checks.integer("options", options, -1, len(self.callbacks))
        self._active: list[MinecraftCallback] = []

    def before_reset(self, sim: Sim, reset_flag: bool) -> bool:
        self._active = self.callbacks
        if self.options >= 0:
            drawn = sim.np_random.choice(len(self.callbacks), self.options, replace=False)
            self._active = [self.callbacks[index] for index in sorted(drawn)]
        for callback in self._active:
            reset_flag = callback.before_reset(sim, reset_flag)
        return reset_flag

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        for callback in self._active:
            sim.obs, sim.info = obs, info = callback.after_reset(sim, obs, info)
        return obs, info

    def before_step(self, sim: Sim, action: Action) -> Action:
        for callback in self._active:
            action = callback.before_step(sim, action)
        return action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        transition = obs, reward, terminated, truncated, info
        for callback in self._active:
            transition = callback.after_step(sim, *transition)
        return transition

    def before_render(self, sim: Sim, image: Image) -> Image:
        for callback in self._active:
            image = callback.before_render(sim, image)
        return image

    def after_render(self, sim: Sim, image: Image) -> Image:
        for callback in self._active:
            image = callback.after_render(sim, image)
        return image

    def before_close(self, sim: Sim) -> None:
        with ExitStack() as hooks:  # all of them, since one that rests now may have files open
            for callback in reversed(self.callbacks):
                hooks.callback(callback.before_close, sim)

    def after_close(self, sim: Sim) -> None:
        with ExitStack() as hooks:
            for callback in reversed(self.callbacks):
                hooks.callback(callback.after_close, sim)


def checked_callbacks(callbacks: Any) -> list[MinecraftCallback]:
    found = listed("callbacks", callbacks)
    for callback in found:
        if isinstance(callback, type) or not hasattr(callback, "after_step"):
            raise InputError(f"each callback must be an instance of MinecraftCallback, not {callback!r}")
    return found


def look_again(sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
    """After a callback has changed the world. What earlier callbacks added is kept."""
    fresh, info = sim._wrap_obs_info(obs | sim.env.observe(), info)
    return obs | fresh, info
