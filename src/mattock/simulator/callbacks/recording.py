"""Records episodes in mattock's own format."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mattock import checks
from mattock.content.folders import user_path
from mattock.errors import unknown_name
from mattock.recording import Recorder
from mattock.recording.shelf import Shelf
from mattock.simulator.actions import Action, controls_of
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, Transition
from mattock.simulator.inner_env import Info
from mattock.simulator.settings import listed
from mattock.world import Event


class RecordingCallback(MinecraftCallback):
    """Streams each episode to a new folder in `path`, for `mattock.recording.Recording` to read.

    It keeps the observed image, the env action that the game was given, the events, the task and
    `info_keys`; with `pov`, the full frame too. The controller is `info["switch"]`, or else "agent".
    Put it last in the list, so that it sees the final reward.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        lossless: bool = False,
        pov: bool = False,
        info_keys: Sequence[str] = ("player_pos", "health", "food_level", "is_gui_open"),
    ) -> None:
        self._lossless, self._pov = checks.flag("lossless", lossless), checks.flag("pov", pov)
        self._info_keys = listed("info_keys", info_keys)
        self._shelf = Shelf(user_path("the folder for recordings", path))
        self._events: list[Event] = []  # since the last step that was recorded
        self._recorder: Recorder | None = None

    def before_reset(self, sim: Sim, reset_flag: bool) -> bool:
        self._finish()
        return reset_flag

    def before_step(self, sim: Sim, action: Action) -> Action:
        if self._recorder is None:  # only now, when every callback has set its part of the scene
            for key in self._info_keys:
                if key not in sim.info:
                    raise unknown_name("key of info", key, sim.info)
            recorder = self._create(sim)
            recorder.start({"image": sim.obs["image"]}, **self._beside(sim.info))
            self._recorder = recorder
            self._events.clear()
            if self._events.extend not in sim.env.listeners:
                sim.env.listeners.append(self._events.extend)
        return action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        recorder, self._recorder = self._recorder, None  # one that fails is given up
        if recorder is not None:
            outcome = {"image": obs["image"]}, reward, terminated, truncated
            action, controller = controls_of(sim._action), info.get("switch", "agent")
            recorder.step(action, *outcome, events=self._events, controller=controller, **self._beside(info))
            self._events.clear()
            self._recorder = recorder
        if terminated or truncated:
            self._finish()
        return obs, reward, terminated, truncated, info

    def before_close(self, sim: Sim) -> None:
        self._finish()

    def _create(self, sim: Sim) -> Recorder:
        spaces = sim.observation_space, sim.env.action_space
        metadata: dict[str, Any] = {"world_seed": sim.world.seed}
        if isinstance(task := sim.obs.get("task"), Mapping):
            metadata |= {"task": task.get("name"), "goal": task.get("text", "")}
        return self._shelf.new_recorder(
            *spaces, lossless=self._lossless, env="MinecraftSim", metadata=metadata
        )

    def _beside(self, info: Info) -> dict[str, Any]:
        return {
            "view": info["pov"] if self._pov else None,
            "info": {key: info[key] for key in self._info_keys},
        }

    def _finish(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder is not None:
            recorder.close()
