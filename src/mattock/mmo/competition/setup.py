"""The competition's config, and a game in which someone else deals the tasks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.mmo.core import config as presets
from mattock.mmo.core.game_api import Game, TeamGameTemplate
from mattock.mmo.lib.team_helper import make_teams
from mattock.mmo.task.task_api import Task
from mattock.mmo.task.task_spec import TaskSpec, make_task_from_spec

Dealer = Callable[[int, np.random.Generator], Any]
"""From a count to that many indices of tasks."""

_OURS = ("GAME_PACKS", "TEAMS", "CURRICULUM", "CURRICULUM_FILE_PATH", "TASK_EMBED_DIM", "PLAYERS")


class Competition(presets.Default):
    """As the published baselines have it."""

    COMMUNICATION_SYSTEM_ENABLED = False
    NPC_N = 256
    MAP_N = 256
    TASK_EMBED_DIM = 1  # each policy has embeddings of its own, which it looks up by a task's index


class DealtGame(TeamGameTemplate):
    """Teams of one start apart, as agents do in any game. `dealt` has the index of each agent's task."""

    specs: Sequence[TaskSpec]
    dealer: Dealer
    by_team: bool  # or else each member gets a task of their own
    dealt: NDArray[np.int64]
    next_horizon: int | None = None

    def _set_config(self) -> None:
        super()._set_config()
        if self.next_horizon is not None:
            self.config.set_for_episode("HORIZON", self.next_horizon)
        self.next_horizon = None

    def _set_realm(self, map_dict: Mapping[str, Any]) -> None:
        is_solo = len(self.config.TEAMS) == self.config.PLAYER_N
        (Game._set_realm if is_solo else TeamGameTemplate._set_realm)(self, map_dict)

    def _post_setup(self) -> None:
        if len(self.config.TEAMS) < self.config.PLAYER_N:
            super()._post_setup()

    def _define_tasks(self) -> list[Task]:
        teams = (
            self.config.TEAMS if self.by_team else {agent: [agent] for agent in self.config.POSSIBLE_AGENTS}
        )
        drawn = np.asarray(type(self).dealer(len(teams), self._np_random))
        self.dealt = np.repeat(drawn, [len(members) for members in teams.values()])
        return make_task_from_spec(teams, [self.specs[index] for index in drawn.tolist()])

    def outcomes(self) -> NDArray[np.void]:
        """Of each agent's task so far: `max_progress`, `completed`, and how many `gains` and `losses`."""
        state = self.realm._state
        goals: NDArray[np.void] = state.goals.array[state.beings.array["first_goal"][1 : len(self.dealt) + 1]]
        return goals


def competition_config(
    specs: Sequence[TaskSpec], dealer: Dealer, team_size: int, by_team: bool, changes: Mapping[str, Any]
) -> presets.Config:
    if taken := [key for key in changes if key in _OURS]:
        raise InputError(f"the competition sets {taken[0]} itself")
    config = Competition(**changes)
    if not isinstance(config.PLAYER_N, int) or config.PLAYER_N % team_size:
        raise InputError(f"PLAYER_N ({config.PLAYER_N}) must be a multiple of the team size ({team_size})")
    members = {"specs": [replace(spec, embedding=None) for spec in specs], "by_team": by_team}
    game = type("Competition", (DealtGame,), members | {"dealer": staticmethod(dealer)})
    config.override(TEAMS=make_teams(config, config.PLAYER_N // team_size), GAME_PACKS=[(game, 1)])
    return config
