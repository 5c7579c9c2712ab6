"""Shows the agent its last action."""

from typing import Self

import numpy as np

from mattock.simulator.actions import BUTTONS, Action
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, TaskSource, Transition
from mattock.simulator.inner_env import Info


class PrevActionCallback(MinecraftCallback):
    """Adds `obs["env_prev_action"]`: the 20 buttons and the camera, all zeros at a reset."""

    def __init__(self) -> None:
        self._last: Action = {}

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        return cls() if task.get("use_prev_action") else None

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        return obs | {"env_prev_action": _copy_of({})}, info

    def before_step(self, sim: Sim, action: Action) -> Action:
        self._last = _copy_of(action)
        return action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        return obs | {"env_prev_action": self._last}, reward, terminated, truncated, info


def _copy_of(action: Action) -> Action:
    buttons = {button: np.array(action.get(button, 0)) for button in BUTTONS}
    return buttons | {"camera": np.array(action.get("camera", (0, 0)), np.float64)}
