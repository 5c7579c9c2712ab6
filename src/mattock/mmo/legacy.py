"""`LegacyEnv`: the `reset` and `step` of Neural MMO 2.0."""

from collections.abc import Mapping
from typing import Any

from mattock.mmo.core.config import Config
from mattock.mmo.core.env import Env, Observations
from mattock.mmo.match import MakeTasks


class LegacyEnv:
    """The rules are still 2.1.2's. As in 2.0, `agents` includes those who have just died."""

    def __init__(self, config: Config | None = None, seed: int | None = None) -> None:
        self.env = Env(config, seed)
        self.agents: list[int] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "env"), name)

    def reset(
        self,
        map_id: int | None = None,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
        make_task_fn: MakeTasks | None = None,
    ) -> Observations:
        observations, _ = self.env.reset(seed, options, map_id, make_task_fn)
        self.agents = list(observations)
        return observations

    def step(
        self, actions: Mapping[int, Any]
    ) -> tuple[Observations, dict[int, float], dict[int, bool], dict[int, dict[str, Any]]]:
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        self.agents = list(observations)
        return (
            observations,
            rewards,
            {agent: terminated[agent] or truncated[agent] for agent in self.agents},
            infos,
        )
