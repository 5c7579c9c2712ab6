"""The PettingZoo face of one world with several players."""

import copy
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from gymnasium import Space
from pettingzoo import ParallelEnv

from mattock import checks
from mattock.envs.controls import batch_of_keys
from mattock.envs.episodes import EpisodeSnapshot, open_episodes
from mattock.envs.one_world import OneWorld
from mattock.envs.options import parse_options
from mattock.envs.scenario import Scenario
from mattock.errors import InputError, StateError, unknown_name

ByAgent = dict[str, Any]


class VoxelParallelEnv(OneWorld, ParallelEnv):  # type: ignore[misc]
    """Takes the options of `EnvOptions`. The agents are "player_0", "player_1" and so on."""

    metadata = {"name": "mattock", "render_modes": ["rgb_array"], "is_parallelizable": True}

    def __init__(
        self,
        scenario: str | type[Scenario],
        render_mode: str | None = None,
        max_cycles: int | None = None,
        **options: Any,
    ) -> None:
        self.render_mode = render_mode and checks.choice("render_mode", render_mode, ["rgb_array"])
        if max_cycles is not None:
            options["max_ticks"] = (
                checks.integer("max_cycles", max_cycles, 1, 2**40)
                * parse_options(options, scenario).frame_skip
            )
        self._episodes = episodes = open_episodes(scenario, 1, options, lambda _: 1)
        self.scenario, self.options, self.world = episodes.scenario, episodes.options, episodes.worlds[0]
        self.metadata = self.metadata | {"name": type(self.scenario).__name__}
        self.possible_agents = [f"player_{index}" for index in range(episodes.players)]
        self.agents: list[str] = []
        self.observation_spaces = dict.fromkeys(self.possible_agents, episodes.observer.space)
        # A copy each, so that each can be seeded on its own.
        self.action_spaces: dict[str, Space[Any]] = {
            agent: copy.deepcopy(episodes.actions.space) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[checks.choice("agent", agent, self.possible_agents)]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[checks.choice("agent", agent, self.possible_agents)]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """`options={"world_seed": n}` plays one particular world. PettingZoo has other keys ignored."""
        self._episodes.require_ready("reset", started=False)
        if seed is not None:
            self._episodes.generators[0] = np.random.default_rng(checks.env_seed(seed))
        self._episodes.reset(np.ones(1, np.bool_), (options or {}).get("world_seed"))
        seats = self._seat_agents()
        return self._observations(seats), self._infos(seats)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Takes an action for each of the `agents`. One for an agent that has finished is ignored."""
        self._episodes.require_ready("step")
        if not (seats := self._seat_agents()):
            raise StateError("cannot step: the episode is over, so call reset()")
        results = self._episodes.step(self._batch_of(actions))
        rewards, terminated, truncated = (
            {agent: each[seat].item() for agent, seat in seats.items()} for each in results
        )
        self._seat_agents()
        return self._observations(seats), rewards, terminated, truncated, self._infos(seats)

    def _batch_of(self, actions: Any) -> Any:
        if not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict such as {{'player_0': 1, ...}}, not {actions!r}")
        for agent in actions.keys() - self.possible_agents:
            raise unknown_name("agent", agent, self.possible_agents)
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise InputError(f"there is no action for {', '.join(missing)}")
        if self.options.actions == "discrete":
            return [actions[agent] if agent in self.agents else 0 for agent in self.possible_agents]
        keys: list[Any] = [actions[agent] if agent in self.agents else {} for agent in self.possible_agents]
        if not all(isinstance(each, Mapping) for each in keys):
            raise InputError(
                f"with actions={self.options.actions!r}, each agent's action must be a dict of keys"
            )
        return batch_of_keys(keys)

    def _seat_agents(self) -> dict[str, int]:
        """Bring `agents` up to date, and return their seats."""
        seats = {
            self.possible_agents[seat]: seat for seat in np.flatnonzero(~self._episodes.finished).tolist()
        }
        self.agents = list(seats)
        return seats

    def _observations(self, seats: Mapping[str, int]) -> ByAgent:
        return {agent: self._episodes.observer.read(seat, self.options.copy) for agent, seat in seats.items()}

    def _infos(self, seats: Mapping[str, int]) -> ByAgent:
        return {agent: self._episodes.seat_info(seat) for agent, seat in seats.items()}

    def restore(self, snapshot: EpisodeSnapshot) -> ByAgent:
        """Carry on from a snapshot, and return the observations."""
        self._episodes.require_ready("restore", started=False)
        self._episodes.restore({0: snapshot})
        return self._observations(self._seat_agents())

    def __getstate__(self) -> tuple[Any, ...]:
        options = msgspec.structs.asdict(self.options) | {"render_mode": self.render_mode}
        return self._episodes.source, options, self._episodes.snapshots()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, options, snapshots = state
        VoxelParallelEnv.__init__(self, source, **options)
        if snapshots:
            self.restore(snapshots[0])
