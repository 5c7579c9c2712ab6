"""Lets the person who plays mark a pixel."""

from mattock.errors import InputError
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, Transition
from mattock.simulator.callbacks.play import PlayCallback
from mattock.simulator.inner_env import Info


class PointCallback(MinecraftCallback):
    """After P in command mode, the pixel that is clicked goes to `info["point"]`, as `(x, y)`."""

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        self._play(sim)
        sim.callback_messages.add("P marks a point.")
        return obs, info

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        if info.get("P"):
            info["P"] = False
            if (point := self._play(sim).ask_for_point(sim)) is not None:
                info["point"] = point
        return obs, reward, terminated, truncated, info

    @staticmethod
    def _play(sim: Sim) -> PlayCallback:
        for callback in sim.callbacks:
            if isinstance(callback, PlayCallback):
                return callback
        raise InputError("PointCallback needs a PlayCallback before it in the list")
