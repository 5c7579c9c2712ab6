"""The agent as a `Policy`, for evaluations, recordings and the browser."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.agents.declarative.agent import DeclarativeAgent
from mattock.agents.declarative.goals import Goal, Hints, read_goal
from mattock.agents.declarative.knowledge import knowledge_of
from mattock.envs.controls import FullActions, batch_of_keys
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.policy import Appraisal

Agents = list[DeclarativeAgent | None]


@dataclass(frozen=True)
class Planning:
    """A policy factory. Its agents sense their worlds themselves, so the observations go unused."""

    goal: Goal
    xray: str = "none"
    replan: bool = True
    hints: Hints = Hints()

    env_options: ClassVar[Mapping[str, Any]] = {"actions": "full", "frame_skip": 1}

    def __str__(self) -> str:
        counts = self.goal.items() if isinstance(self.goal, Mapping) else ()
        return "plan:" + (",".join(f"{name}:{count}" for name, count in counts) or str(self.goal))

    def __call__(self, envs: VectorEnv[Any, Any, Any]) -> "_Planners":
        if not isinstance(native := envs.unwrapped, VoxelVectorEnv):
            raise InputError("the declarative agent plays only in mattock's voxel envs")
        for name, value in self.env_options.items():
            if getattr(native.options, name) != value:
                raise InputError(f"the declarative agent needs {name}={value!r}")
        read_goal(knowledge_of(native.content), self.goal)
        return _Planners(self, native)


DIAMOND = Planning("diamond")


class _Planners:
    def __init__(self, planning: Planning, envs: VoxelVectorEnv) -> None:
        self._planning, self._envs = planning, envs
        self._keyboard = FullActions(envs.content, {}, {}, 1)

    def initial_state(self, batch_size: int) -> Agents:
        if batch_size != self._envs.num_envs:
            raise InputError(f"this policy is for a batch of {self._envs.num_envs}, not {batch_size}")
        return [None] * batch_size

    def act(self, observations: Any, state: Agents, reset: NDArray[np.bool_]) -> tuple[Any, Agents]:
        agents = [
            self._new_agent(seat) if reset[seat] or not agent else agent for seat, agent in enumerate(state)
        ]
        keys = batch_of_keys([self._keyboard.numbered(agent.act()) for agent in agents])
        return {key: np.array(values) for key, values in keys.items()}, list(agents)

    def appraise(self, observations: Any, state: Agents, reset: NDArray[np.bool_]) -> Appraisal:
        return Appraisal(None, None, [agent.explain() if agent else [] for agent in state])

    def _new_agent(self, seat: int) -> DeclarativeAgent:
        (world, player), planning = divmod(seat, self._envs.players), self._planning
        return DeclarativeAgent(
            self._envs.worlds[world],
            planning.goal,
            player=player,
            xray=planning.xray,
            replan=planning.replan,
            hints=planning.hints,
        )
