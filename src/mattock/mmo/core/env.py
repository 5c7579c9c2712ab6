"""`Env`: the game as a PettingZoo parallel env, with Neural MMO 2.1.2's observations and actions."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.jit import prepare
from mattock.mmo.buffers import Results, read_only
from mattock.mmo.core.config import Config, Default
from mattock.mmo.core.game_api import Game
from mattock.mmo.engine.batch import OBSERVE, TICK, run_stages
from mattock.mmo.entity.entity import Player
from mattock.mmo.match import MakeTasks, Match, checked_config
from mattock.mmo.memory import make_room_for_events
from mattock.mmo.requests import as_requests
from mattock.mmo.spaces import Layout

__all__ = ["Env"]

Observations = dict[int, dict[str, Any]]


class Env(Match, ParallelEnv):  # type: ignore[misc]
    """Agents are the ids from 1 to PLAYER_N.

    Each step's observations are new arrays, which can be kept. With `copy=False` the next step overwrites
    them, as in Neural MMO, which is about twice as quick.
    """

    metadata = {"name": "neural-mmo", "render_modes": ["rgb_array"], "render_fps": 8}

    def __init__(
        self,
        config: Config | None = None,
        seed: int | None = None,
        render_mode: str | None = None,
        copy: bool = True,
    ) -> None:
        config = Default() if config is None else checked_config(config)
        self.render_mode = checks.choice("render_mode", render_mode or "rgb_array", ["rgb_array"])
        layout = Layout(config)
        prepare(run_stages)
        super().__init__(config, layout, Results(1, layout.players), 0, seed)
        self._atlas.open(1)  # so that a fault in the maps shows now
        self.possible_agents: list[int] = config.POSSIBLE_AGENTS
        self.agents: list[int] = []
        self._no_market = read_only(np.zeros(layout.tables.get("Market", 0), np.int16))
        self._copy, self._needs_reset = checks.flag("copy", copy), True
        self._diorama: Any = None
        self.curriculum_file_path, self._first_seed = config.CURRICULUM_FILE_PATH, seed

    def __reduce__(self) -> tuple[Any, ...]:
        if self.realm.players or self.tasks:
            raise StateError("an env can be copied or pickled only before its first reset")
        return type(self), (self.config, self._first_seed), {"_copy": self._copy}

    def observation_space(self, agent: int) -> spaces.Dict:
        return self._layout.observation_space

    def action_space(self, agent: int) -> spaces.Dict:
        return self._layout.action_space

    def reset(
        self,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
        map_id: int | None = None,
        make_task_fn: MakeTasks | None = None,
        game: Game | None = None,
    ) -> tuple[Observations, dict[int, dict[str, Any]]]:
        """The last three may also come in `options`. With no task source, the last tasks restart."""
        self.seed(seed)
        given = {"map_id": map_id, "make_task_fn": make_task_fn, "game": game}
        self._needs_reset, self._diorama = True, None
        self._begin(**{key: (options or {}).get(key, value) for key, value in given.items()})
        self._embeddings = [
            read_only(each) if each.flags.writeable else each for each in self._task_embeddings()
        ]
        self._observe()
        self._needs_reset, self.agents = False, list(self.possible_agents)
        self._views_of_tables = {} if self._copy else self._describe(self.agents)
        tasks = self.agent_task_map
        return self._observations(self.agents), {
            agent: {"task": tasks[agent][0].name} if agent in tasks else {} for agent in self.agents
        }

    def step(
        self, actions: Mapping[int, Any]
    ) -> tuple[Observations, dict[int, float], dict[int, bool], dict[int, bool], dict[int, dict[str, Any]]]:
        """Agents act in the order of `actions`. Results are for the living and the newly dead."""
        if self._needs_reset:
            raise StateError("call reset before step")
        state = self.realm._state
        if state.tick + 1 >= self._layout.max_horizon:
            raise StateError(
                f"the episode ended at tick {state.rules.horizon}, and cannot go past MAX_HORIZON"
            )
        self._submit(actions)
        make_room_for_events(state)
        self._needs_reset = True  # should a game or a task raise half way
        run_stages(state, TICK)
        self._referee()
        self._observe()
        self._needs_reset = False

        current = np.flatnonzero(self._alive | self._died)
        agents, is_late = (current + 1).tolist(), state.tick >= state.rules.horizon
        self.agents = [] if is_late else (np.flatnonzero(self._alive) + 1).tolist()
        rewards, terminated, truncated = (
            dict(zip(agents, each[current].tolist(), strict=True))
            for each in (self._rewards, self._died, self._alive & is_late)
        )
        return self._observations(agents), rewards, terminated, truncated, self._judge.infos(agents)

    def _submit(self, actions: Mapping[int, Any]) -> None:
        if not isinstance(actions, Mapping):
            raise InputError(f"actions must be a dict by agent id, not {type(actions).__name__}")
        living = set((np.flatnonzero(self._alive) + 1).tolist())
        chosen = dict(actions)
        for other in chosen.keys() - living:
            if not isinstance(other, int | np.integer):
                raise InputError(f"agent ids are whole numbers from 1, not {other!r}")
            del chosen[other]
        if self._scripts:
            chosen |= self._ask_scripts()
        requests, state = as_requests(chosen), self.realm._state
        turns = state.turns.array[: len(chosen)]
        turns[:], state.turn_count = list(chosen), len(chosen)
        self._requests[turns - 1] = requests

    def _observe(self) -> None:
        if self._copy or self.realm.tick == 0:
            self._use_tables(self._layout.new_tables())
        else:
            for table in self._tables.values():  # a wrapper may have written anywhere
                table.fill(0)
        run_stages(self.realm._state, OBSERVE)
        self._conclude()

    def _observations(self, agents: list[int]) -> Observations:
        if self._copy:
            observations = self._describe(agents)
        else:
            views, now = self._views_of_tables, {"CurrentTick": self.realm.tick}
            observations = {agent: views[agent] | now for agent in agents}
        blanks = {"CurrentTick": 0, "Task": self._blank_embedding, "Market": self._no_market}
        for index in np.flatnonzero(self._died).tolist():
            last = observations[index + 1]
            last.update({key: blank for key, blank in blanks.items() if key in last})
        return observations

    def _describe(self, agents: list[int]) -> Observations:
        """Built a column at a time, since this is most of what a step costs."""
        indices, tables = [agent - 1 for agent in agents], self._tables

        def rows(array: NDArray[Any]) -> list[Any]:
            return list(array) if len(agents) == len(array) else [array[index] for index in indices]

        columns: dict[str, Iterable[Any]] = {"CurrentTick": repeat(self.realm.tick), "AgentId": agents}
        columns["Task"] = [self._embeddings[index] for index in indices]
        for key in self._layout.tables:
            columns[key] = repeat(read_only(tables[key])) if key == "Market" else rows(tables[key])
        if self._layout.has_masks:
            verbs = []
            for heads in self._layout.verbs.values():
                first, last = heads[0].argument, heads[-1].argument
                masks = [rows(tables["Masks"][:, head.mask]) for head in heads]
                if len(heads) == 1:
                    verbs.append([{first: mask} for mask in masks[0]])
                else:
                    verbs.append([{first: one, last: other} for one, other in zip(*masks, strict=True)])
            columns["ActionTargets"] = map(
                dict, map(zip, repeat(self._layout.verbs), zip(*verbs, strict=True))
            )
        each = map(dict, map(zip, repeat(columns), zip(*columns.values(), strict=False)))
        return dict(zip(agents, each, strict=True))

    @property
    def dead_this_tick(self) -> dict[int, Player]:
        return self.realm.players.dead_this_tick

    def render(self, size: tuple[int, int] = (640, 360), follow: int | None = None) -> NDArray[np.uint8]:
        """The world in 3D, as RGB: all of it, or from behind the agent whose id is `follow`."""
        from mattock.mmo.diorama import Diorama

        self._diorama = self._diorama or Diorama(self.realm.setting())
        return self._diorama.draw(self.realm.scene(), size, follow)  # type: ignore[no-any-return]
