"""What the single and the parallel env have in common."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.envs import accounts
from mattock.envs.episodes import Episodes, EpisodeSnapshot
from mattock.world import Event


class OneWorld:
    _episodes: Episodes
    render_mode: str | None

    def last_events(self) -> list[Event]:
        """What happened during the latest step."""
        return accounts.last_events(self._episodes)

    def describe_episode(self) -> dict[str, Any]:
        """The env, options, fps, action names and world seed, as a `Recorder` takes them."""
        return accounts.describe_episode(self._episodes)

    def snapshot(self) -> EpisodeSnapshot:
        self._episodes.require_ready("take a snapshot")
        return self._episodes.snapshot(0)

    def render(self) -> NDArray[np.uint8] | None:
        """The view of the first player. `world.render` gives any other."""
        return self._episodes.render([0])[0] if self.render_mode else None

    def close(self) -> None:
        self._episodes.close()
