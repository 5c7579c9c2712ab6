"""Records episodes in MineStudio's files."""

import os
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageDraw

from mattock import checks
from mattock.simulator.actions import BUTTONS, Action
from mattock.simulator.callbacks.callback import Image, MinecraftCallback, Observation, Sim, Transition
from mattock.simulator.episode_files import ACTIONS, FRAMES, INFOS, EpisodeFiles, EpisodeFolder
from mattock.simulator.inner_env import Info


class RecordCallback(MinecraftCallback):
    """Streams `episode_N.mp4`, with the first N that is free, and the files that the flags ask for.

    Entry k of `episode_N_action.json` led to frame k. `info["R"]` turns recording on and off.
    """

    def __init__(
        self,
        record_path: str | os.PathLike[str],
        fps: float = 20,
        frame_type: str = "pov",
        recording: bool = True,
        show_actions: bool = False,
        record_actions: bool = False,
        record_infos: bool = False,
        record_origin_observation: bool = False,
        **kwargs: Any,
    ) -> None:
        self.fps = checks.number("fps", fps, 0.01, 1000)
        self.frame_type = checks.choice("frame_type", frame_type, ("pov", "obs"))
        self.recording, self.show_actions = bool(recording), show_actions
        wanted = {ACTIONS: record_actions, INFOS: record_infos, FRAMES: record_origin_observation}
        self._extras = [ending for ending, is_wanted in wanted.items() if is_wanted]
        self._folder = EpisodeFolder(record_path, first=int(self.recording))
        self.record_path = self._folder.path
        self._episode: EpisodeFiles | None = None
        self._action: Action = {}

    def before_reset(self, sim: Sim, reset_flag: bool) -> bool:
        self._finish()
        return reset_flag

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        sim.callback_messages.add("R starts and stops recording.")
        if self.recording:
            self._record(obs, info)
        return obs, info

    def before_step(self, sim: Sim, action: Action) -> Action:
        self._action = dict(action or {})
        return action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        self.recording = bool(info.get("R", self.recording))
        if self.recording:
            self._record(obs, info)
        else:
            self._finish()
        status = f"Recording: {f'On, {len(self._episode)} frames' if self._episode else 'Off'}"
        info["message"] = {**info.get("message", {}), "RecordCallback": status}
        return obs, reward, terminated, truncated, info

    def before_close(self, sim: Sim) -> None:
        self._finish()

    def _record(self, obs: Observation, info: Info) -> None:
        episode, self._episode, action = self._episode, None, self._action  # one that fails is given up
        if episode is None:
            episode, action = self._folder.claim(lambda stem: EpisodeFiles(stem, self.fps, self._extras)), {}
        frame = obs["image"]
        if self.frame_type == "pov":
            info = info.copy()
            frame = info.pop("pov")
        picture = _captioned(frame, action) if self.show_actions else frame
        episode.add(picture, {ACTIONS: action, INFOS: info, FRAMES: frame})
        self._episode = episode

    def _finish(self) -> None:
        episode, self._episode = self._episode, None
        if episode is not None:
            episode.close()


def _captioned(frame: Image, action: Action) -> Image:
    lines = [button for button in BUTTONS if action.get(button)]
    if "camera" in action:
        lines.insert(0, "camera " + " ".join(f"{turn:+.2f}" for turn in np.ravel(action["camera"])))
    picture = PIL.Image.fromarray(frame)
    PIL.ImageDraw.Draw(picture).text((6, 4), "\n".join(lines), "white", stroke_width=1, stroke_fill="black")
    return np.asarray(picture)
