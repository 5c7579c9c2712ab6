"""The Gymnasium face of one episode: a batch of one."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import msgspec
import numpy as np

from mattock import checks
from mattock.envs.episodes import EpisodeSnapshot, open_episodes
from mattock.envs.one_world import OneWorld
from mattock.envs.options import reset_option
from mattock.envs.scenario import Scenario
from mattock.errors import InputError, StateError

_ONLY = np.ones(1, np.bool_)


def _one_world(players: int) -> int:
    if players > 1:
        raise InputError(f"this env has {players} players, so use mattock.parallel_env or make_vec")
    return 1


class VoxelEnv(OneWorld, gymnasium.Env[Any, Any]):
    """Takes the options of `EnvOptions`. `reset(options={"world_seed": n})` plays one particular world."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}

    def __init__(
        self, scenario: str | type[Scenario], render_mode: str | None = None, **options: Any
    ) -> None:
        self.render_mode = render_mode and checks.choice(
            "render_mode", render_mode, self.metadata["render_modes"]
        )
        self._episodes = episodes = open_episodes(scenario, 1, options, _one_world)
        self.scenario, self.options, self.world = episodes.scenario, episodes.options, episodes.worlds[0]
        self.observation_space, self.action_space = episodes.observer.space, episodes.actions.space
        self.metadata = self.metadata | {"render_fps": max(round(20 / self.options.frame_skip), 1)}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._episodes.require_ready("reset", started=False)
        world_seed = reset_option(options, "world_seed", ("world_seed",))
        super().reset(seed=None if seed is None else checks.env_seed(seed))
        self._episodes.generators[0] = self.np_random
        self._episodes.reset(_ONLY, world_seed)
        return self._observation(), self._episodes.seat_info(0)

    def step(
        self, action: Any, on_tick: Callable[[], object] | None = None
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._episodes.require_ready("step")
        if self._episodes.finished[0]:
            raise StateError("cannot step: the episode is over, so call reset()")
        is_keys = isinstance(action, Mapping) and self.options.actions != "discrete"
        actions = {key: [value] for key, value in action.items()} if is_keys else [action]
        reward, terminated, truncated = self._episodes.step(actions, on_tick)
        return (
            self._observation(),
            float(reward[0]),
            bool(terminated[0]),
            bool(truncated[0]),
            self._episodes.seat_info(0),
        )

    def restore(self, snapshot: EpisodeSnapshot) -> Any:
        """Carry on from a snapshot of this or any other env of the scenario, and return the observation."""
        self._episodes.require_ready("restore", started=False)
        self._episodes.generators[0] = self.np_random
        self._episodes.restore({0: snapshot})
        return self._observation()

    def _observation(self) -> Any:
        return self._episodes.observer.read(0, self.options.copy)

    def __getstate__(self) -> tuple[Any, ...]:
        options = msgspec.structs.asdict(self.options) | {"render_mode": self.render_mode}
        return self._episodes.source, options, self.spec, self._episodes.snapshots()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, options, self.spec, snapshots = state
        VoxelEnv.__init__(self, source, **options)
        if snapshots:
            self.restore(snapshots[0])
