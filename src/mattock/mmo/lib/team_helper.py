"""Teams: who is on which, and where they start."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.mmo.lib.spawn import Position, SequentialLoader, get_edge_tiles

if TYPE_CHECKING:
    from mattock.mmo.core.config import Config

__all__ = ["TeamHelper", "TeamLoader", "make_teams", "spawn_team_together"]

Teams = Mapping[Any, Sequence[int]]
TARGETS = (
    *("left_team", "left_team_leader", "right_team", "right_team_leader"),
    *("my_team_leader", "all_foes", "all_foe_leaders"),
)


def make_teams(config: "Config", num_teams: int) -> dict[int, list[int]]:
    """Of consecutive ids. The last team takes the remainder."""
    size = config.PLAYER_N // checks.integer("num_teams", num_teams, 1, config.PLAYER_N)
    teams = {team: list(range(team * size + 1, (team + 1) * size + 1)) for team in range(num_teams)}
    teams[num_teams - 1] += range(num_teams * size + 1, config.PLAYER_N + 1)
    return teams


def require_teams(config: "Config", needed_by: str) -> Teams:
    teams: Teams = config.TEAMS
    if not isinstance(teams, Mapping):
        raise InputError(
            f"{needed_by} needs TEAMS, such as team_helper.make_teams(config, 16), not {teams!r}"
        )
    members = sorted(member for team in teams.values() for member in team)
    if members != config.POSSIBLE_AGENTS or not all(len(team) for team in teams.values()):
        raise InputError(
            f"{needed_by} needs TEAMS to hold each id from 1 to PLAYER_N ({config.PLAYER_N}) once, "
            "and no empty team"
        )
    return teams


class TeamHelper:
    """A team's first member leads it. The team on its left is the next, and on its right the one before."""

    def __init__(self, teams: Teams, np_random: np.random.Generator | None = None) -> None:
        self.teams, self.num_teams, self.team_list = teams, len(teams), list(teams)
        self.team_size = {team: len(members) for team, members in teams.items()}
        self.team_and_position_for_agent = {
            member: (team, place) for team, members in teams.items() for place, member in enumerate(members)
        }
        self._places = {team: place for place, team in enumerate(teams)}

    def agent_position(self, agent_id: int) -> int:
        return self.team_and_position_for_agent[agent_id][1]

    def agent_id(self, team_id: Any, position: int) -> int:
        return self.teams[team_id][position]

    def is_agent_in_team(self, agent_id: int, team_id: Any) -> bool:
        return agent_id in self.teams[team_id]

    def get_team_idx(self, agent_id: int) -> int:
        return self._places[self.team_and_position_for_agent[agent_id][0]]

    def get_target_agent(self, team_id: Any, target: str) -> Any:
        """The id or ids that one of TARGETS means to this team."""
        if target not in TARGETS:
            raise unknown_name("target", target, TARGETS)
        if target.startswith("all"):
            foes = [members for team, members in self.teams.items() if team != team_id]
            return [each for members in foes for each in (members if target == "all_foes" else members[:1])]
        turn = {"left": 1, "my": 0, "right": -1}[target.partition("_")[0]]
        members = self.teams[self.team_list[(self._places[team_id] + turn) % self.num_teams]]
        return members[0] if target.endswith("leader") else members


def spawn_team_together(config: "Config", num_teams: int) -> list[list[Position]]:
    """Places evenly spaced along each side, as many on each; so there may be up to three to spare."""
    tiles, per_side = get_edge_tiles(config), -(-num_teams // 4)
    side = len(tiles) // 4
    return [
        [tiles[first + side * (place + 1) // (per_side + 1)]]
        for first in range(0, len(tiles), side)
        for place in range(per_side)
    ]


class TeamLoader(SequentialLoader):
    """Each team gets one entry of `candidate_spawn_pos` at random: a tile, or a list to spread over."""

    def __init__(
        self, config: "Config", np_random: np.random.Generator, candidate_spawn_pos: Any = None
    ) -> None:
        self.team_helper = TeamHelper(require_teams(config, "TeamLoader"))
        places = candidate_spawn_pos or spawn_team_together(config, self.team_helper.num_teams)
        if len(places) < self.team_helper.num_teams:
            raise InputError(f"{self.team_helper.num_teams} teams cannot start in {len(places)} places")
        camps = [list(place) if isinstance(place, list) else [place] for place in places]
        for camp in [camps, *camps]:
            np_random.shuffle(camp)
        super().__init__(config, np_random, camps)

    def get_spawn_position(self, agent_id: int) -> Position:
        camp = self.candidate_spawn_pos[self.team_helper.get_team_idx(agent_id)]
        return camp[self.team_helper.agent_position(agent_id) % len(camp)]  # type: ignore[no-any-return]
