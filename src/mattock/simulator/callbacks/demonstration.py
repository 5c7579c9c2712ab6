"""Names a video that shows the task being done."""

import os
from typing import Self

from mattock.content.folders import user_path
from mattock.errors import InputError, unknown_name
from mattock.simulator.callbacks.callback import (
    MinecraftCallback,
    Observation,
    Sim,
    TaskSource,
    Transition,
)
from mattock.simulator.inner_env import Info

FOLDER_VARIABLE = "MATTOCK_REFERENCE_VIDEOS"


class DemonstrationCallback(MinecraftCallback):
    """Each reset draws an .mp4 from anywhere under `folder/task`, for `obs["ref_video_path"]`.

    Nothing is downloaded. Without a `folder`, it is the one in the variable MATTOCK_REFERENCE_VIDEOS.
    """

    def __init__(self, task: str, folder: str | os.PathLike[str] | None = None) -> None:
        if not (folder := folder or os.environ.get(FOLDER_VARIABLE)):
            raise InputError(
                f"reference videos are not downloaded; give their folder, or set {FOLDER_VARIABLE}"
            )
        root = user_path("the folder of reference videos", folder)
        if not root.is_dir():
            raise InputError(f"there is no folder of reference videos at {root}")
        if not (root / task).is_dir():
            raise unknown_name(
                f"task in {root}", task, sorted(each.name for each in root.iterdir() if each.is_dir())
            )
        self.task = task
        self._videos = sorted(str(file) for file in (root / task).rglob("*") if file.suffix.lower() == ".mp4")
        if not self._videos:
            raise InputError(f"there is no .mp4 file under {root / task}")
        self._video = self._videos[0]

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        """Only if there is a folder of videos, since most agents that load a task need none."""
        task = cls.load_data_from_conf(source)
        return (
            cls(task["reference_video"])
            if "reference_video" in task and os.environ.get(FOLDER_VARIABLE)
            else None
        )

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        self._video = self._videos[sim.np_random.integers(len(self._videos))]
        return obs | {"ref_video_path": self._video}, info

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        return obs | {"ref_video_path": self._video}, reward, terminated, truncated, info
