"""Games: how an episode is set up, which tasks it has, and who wins it."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.mmo.curricula.configured import curriculum_of
from mattock.mmo.entity.entity import Entity, Player
from mattock.mmo.lib.team_helper import TeamLoader, Teams, require_teams
from mattock.mmo.lib.utils import embed_digest
from mattock.mmo.task.base_predicates import ProtectLeader, TickGE
from mattock.mmo.task.task_api import Task, nmmo_default_task
from mattock.mmo.task.task_spec import TaskSpec, make_task_from_spec

if TYPE_CHECKING:
    from mattock.mmo.match import Match

__all__ = [
    "GAME_MODE",
    "AgentTraining",
    "DefaultGame",
    "Game",
    "ProtectTheKing",
    "TeamBattle",
    "TeamGameTemplate",
    "TeamTraining",
    "team_survival_task",
]

GAME_MODE = ["agent_training", "team_training", "team_battle"]
_REMEMBERED_EPISODES = 100


class Game(ABC):
    """Subclass it and override its hooks. Having winners does not end an episode: check `is_over`."""

    game_mode: str | None = None
    assign_dead_reward = True  # -1 in the tick of death, in place of the tasks' rewards

    def __init__(self, env: "Match", sampling_weight: float | None = None) -> None:
        self.config, self.realm, self._np_random = env.config, env.realm, env._np_random
        self.sampling_weight = (
            1.0 if sampling_weight is None else checks.number("a game's weight", sampling_weight, 0)
        )
        self.tasks: list[Task] = []
        self.history: deque[dict[str, Any]] = deque(maxlen=_REMEMBERED_EPISODES)
        self._next_tasks: list[Task] | None = None
        self._winners: list[int] | None = None
        self._game_done = False
        if not self.is_compatible():
            raise InputError(f"the game {self.name} is not compatible with the config")

    @abstractmethod
    def is_compatible(self) -> bool: ...

    @abstractmethod
    def _define_tasks(self) -> list[Task]: ...

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def winners(self) -> list[int] | None:
        return self._winners

    @property
    def winning_score(self) -> float:
        return 1.0 if self._winners else 0.0

    @property
    def is_over(self) -> bool:
        return self.winners is not None or self.realm.num_players == 0 or self.realm.is_at_horizon

    def set_next_tasks(self, tasks: list[Task]) -> None:
        self._next_tasks = tasks

    def reset(
        self, np_random: np.random.Generator, map_dict: Mapping[str, Any], tasks: list[Task] | None = None
    ) -> None:
        self._np_random = np_random
        self._set_config()
        self._set_realm(map_dict)
        if tasks is None and self._next_tasks is not None:
            tasks, self._next_tasks = self._next_tasks, None
        self.tasks = self._define_tasks() if tasks is None else tasks
        self._post_setup()
        self._reset_stats()

    def _set_config(self) -> None:
        """The place for `config.set_for_episode` and `config.toggle_systems`, after `config.reset()`."""
        self.config.reset()

    def _set_realm(self, map_dict: Mapping[str, Any]) -> None:
        self.realm.reset(self._np_random, map_dict)

    def _post_setup(self) -> None:  # noqa: B027
        """Called once the players and the tasks exist."""

    def _reset_stats(self) -> None:
        self._winners, self._game_done = None, False
        self.history.append({"result": False, "winners": None, "winning_score": None})

    def update(
        self, terminated: dict[int, bool], dead_players: Mapping[int, Player], dead_npcs: Mapping[int, Entity]
    ) -> None:
        """Called after each tick, before the observations and the rewards."""
        self._process_dead_players(terminated, dead_players)
        self._process_dead_npcs(dead_npcs)
        self._winners = self._check_winners(terminated)
        if self._winners and not self._game_done:
            self._game_done = True
            outcome = {
                "winners": self._winners,
                "winning_score": self.winning_score,
                "winning_tick": self.realm.tick,
            }
            self.history[-1].update(outcome | self.get_episode_stats(), result=True)

    def _process_dead_players(self, terminated: dict[int, bool], dead_players: Mapping[int, Player]) -> None:  # noqa: B027
        """Called with those who died in this tick."""

    def _process_dead_npcs(self, dead_npcs: Mapping[int, Entity]) -> None:
        self.realm.npcs.replace_dead()

    def _check_winners(self, terminated: dict[int, bool]) -> list[int] | None:
        """The last one alive, the last ones to die, or all who reach the horizon."""
        if self.realm.num_players == 0:
            return list(terminated)
        is_decided = self.realm.num_players == 1 or self.realm.is_at_horizon
        return list(self.realm.players) if is_decided else None

    def get_episode_stats(self) -> dict[str, float]:
        """Of those who have died."""
        dead = [player for player in self.realm.players._everyone.values() if not player.alive]
        farthest = self.config.PLAYER_N * self.config.MAP_SIZE // 2
        return {
            "total_agent_steps": sum(player.time_alive for player in dead),
            "norm_progress_to_center": sum(player.history.exploration for player in dead) / farthest,
        }

    def _who_completed_task(self) -> list[int] | None:
        return [agent for task in self.tasks if task.completed for agent in task.assignee] or None

    def _specs_for(self, reward_to: str, tag: str | None = None) -> list[TaskSpec]:
        curriculum = curriculum_of(self.config, self.name)
        specs = [spec for spec in curriculum if spec.reward_to == reward_to and (not tag or tag in spec.tags)]
        if not any(spec.sampling_weight > 0 for spec in specs):
            raise InputError(f"{self.name} needs a spec with reward_to={reward_to!r} and a weight above 0")
        return specs

    def _sample(self, specs: Sequence[TaskSpec], count: int) -> list[TaskSpec]:
        weights = np.array([spec.sampling_weight for spec in specs], float)
        return [
            specs[place]
            for place in self._np_random.choice(len(specs), count, p=weights / weights.sum()).tolist()
        ]


class DefaultGame(Game):
    """Everyone's task is to last until the horizon."""

    game_mode = "agent_training"

    def is_compatible(self) -> bool:
        return True

    def _define_tasks(self) -> list[Task]:
        return nmmo_default_task(self.config.POSSIBLE_AGENTS)


class AgentTraining(Game):
    """Each agent draws a task of its own from the curriculum."""

    game_mode = "agent_training"

    @property
    def winning_score(self) -> float:
        return 0.0

    def is_compatible(self) -> bool:
        return bool(self._specs_for("agent"))

    def _define_tasks(self) -> list[Task]:
        return make_task_from_spec(
            self.config.POSSIBLE_AGENTS, self._sample(self._specs_for("agent"), self.config.PLAYER_N)
        )


class TeamGameTemplate(Game):
    """Each team starts together, on one tile of the edge."""

    def is_compatible(self) -> bool:
        return bool(self.teams)

    @property
    def teams(self) -> Teams:
        return require_teams(self.config, self.name)

    def _set_realm(self, map_dict: Mapping[str, Any]) -> None:
        self.realm.reset(self._np_random, map_dict, custom_spawn=True)
        self.realm.players.spawn(TeamLoader(self.config, self._np_random))
        self.realm.npcs.default_spawn()

    def _post_setup(self) -> None:
        for team, members in self.teams.items():
            tag = f"Team{team:02d}" if isinstance(team, int) else team
            for place, agent in enumerate(members):
                self.realm.players[agent].name = f"{tag}_{agent if place else 'leader'}"

    def _get_cand_team_tasks(self, num_tasks: int, tags: str | None = None) -> list[TaskSpec]:
        return self._sample(self._specs_for("team", tags), num_tasks)


class TeamTraining(TeamGameTemplate):
    """Each team draws one task from the curriculum, and shares its rewards."""

    game_mode = "team_training"

    def is_compatible(self) -> bool:
        return super().is_compatible() and bool(self._specs_for("team"))

    def _define_tasks(self) -> list[Task]:
        return make_task_from_spec(self.teams, self._get_cand_team_tasks(len(self.teams)))


def team_survival_task(num_tick: int, embedding: Any = None) -> TaskSpec:
    return TaskSpec(TickGE, {"num_tick": num_tick}, reward_to="team", embedding=embedding)


class TeamBattle(TeamGameTemplate):
    """The last team alive wins, or else all that reach the horizon."""

    game_mode = "team_battle"

    def __init__(self, env: "Match", sampling_weight: float | None = None) -> None:
        super().__init__(env, sampling_weight)
        # By name, so that an edit to a predicate's source changes nothing that a trained policy sees.
        self.task_embedding = embed_digest("TickGE", self.config.TASK_EMBED_DIM)

    def is_compatible(self) -> bool:
        if not self.config.are_systems_enabled(["COMBAT"]):
            raise InputError(f"{self.name} needs the COMBAT system")
        return super().is_compatible()

    def _define_tasks(self) -> list[Task]:
        spec = team_survival_task(self.config.HORIZON, self.task_embedding)
        return make_task_from_spec(self.teams, [spec] * len(self.teams))

    def _check_remaining_teams(self) -> dict[Any, list[int]]:
        alive = set(self.realm.players)
        return {
            team: [agent for agent in members if agent in alive]
            for team, members in self.config.TEAMS.items()
            if not alive.isdisjoint(members)
        }

    def _check_winners(self, terminated: dict[int, bool]) -> list[int] | None:
        remaining = self._check_remaining_teams()
        if len(remaining) == 1 or self.realm.is_at_horizon:
            return [agent for team in remaining for agent in self.config.TEAMS[team]] or None
        return self._who_completed_task()


class ProtectTheKing(TeamBattle):
    """A team dies with its leader."""

    def __init__(self, env: "Match", sampling_weight: float | None = None) -> None:
        super().__init__(env, sampling_weight)
        self.task_embedding = embed_digest("ProtectLeader", self.config.TASK_EMBED_DIM)

    def _define_tasks(self) -> list[Task]:
        leaders = {"target_protect": "my_team_leader", "target_destroy": "all_foe_leaders"}
        spec = TaskSpec(ProtectLeader, leaders, reward_to="team", embedding=self.task_embedding)
        return make_task_from_spec(self.teams, [spec] * len(self.teams))

    def update(
        self, terminated: dict[int, bool], dead_players: Mapping[int, Player], dead_npcs: Mapping[int, Entity]
    ) -> None:
        if dead_players:
            teams = self.config.TEAMS.values()
            self.realm.players.eliminate(agent for team in teams if team[0] in dead_players for agent in team)
            dead_players = self.realm.players.dead_this_tick
            terminated.update(dict.fromkeys(dead_players, True))
        super().update(terminated, dead_players, dead_npcs)
