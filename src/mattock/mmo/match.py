"""One world's episodes: its map, its game, its tasks and its scripted players. `Env` and `Batch` step it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.mmo.atlas import Atlas
from mattock.mmo.buffers import Results, read_only, write_into
from mattock.mmo.core.agent import Scripted
from mattock.mmo.core.config import Config
from mattock.mmo.core.game_api import AgentTraining, DefaultGame, Game
from mattock.mmo.core.observation import Observation
from mattock.mmo.core.realm import Realm
from mattock.mmo.judging import Judge
from mattock.mmo.spaces import Layout
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.task_api import Task

MakeTasks = Callable[[], list[Task]]


def checked_config(config: Any) -> Config:
    if not isinstance(config, Config):
        example = f"{config.__name__}()" if isinstance(config, type) else "config.Default()"
        raise InputError(f"config must be an instance, such as {example}, not {config!r}")
    return config


class _Observations(Mapping[int, Observation]):
    """The living players' observations as objects, each made when it is asked for."""

    def __init__(self, match: "Match") -> None:
        self._match, self._made = match, dict[int, Observation]()

    def __len__(self) -> int:
        return len(self._match.realm.players)

    def __iter__(self) -> Iterator[int]:
        return iter(self._match.realm.players)

    def __getitem__(self, agent: int) -> Observation:
        if agent not in self._made:
            match, realm = self._match, self._match.realm
            beings, items, voices = match._filled[realm.players[agent].ent_id - 1].item()
            rows = {
                "Entity": beings,
                "Inventory": items,
                "Communication": voices,
                "Market": realm._state.market.count,
            }
            self._made[agent] = Observation(match.config, agent, realm.tick, match._tables, rows)
        return self._made[agent]


class Match:
    def __init__(
        self, config: Config, layout: Layout, results: Results, world: int, seed: int | None
    ) -> None:
        self.config, self._layout = config, layout
        config.env_initialized = True
        self._np_random = np.random.default_rng(None if seed is None else checks.env_seed(seed))
        self._output, self._requests = results.output_of(world), results.requests[world]
        self._rewards, self._filled = results.rewards[world], results.filled[world]
        self._alive, self._died = results.alive[world], results.died[world]
        self.realm = Realm(config, layout, self._output, self._requests)
        self._atlas = Atlas(config)
        self._blank_embedding = read_only(np.zeros(layout.embedding_size, np.float16))
        self.default_game: Game = DefaultGame(self)
        self.game_packs = self._make_games()
        self.game: Game = self.default_game
        self.tasks: list[Task] = []
        self.agent_task_map: dict[int, list[Task]] = {}
        self._scripts: dict[int, Scripted] = {}
        self._own_tasks: list[Task] | None = None
        self._views: tuple[Any, int, _Observations, GameState] | None = None

    def _make_games(self) -> list[Game]:
        config = self.config
        if not config.GAME_PACKS:
            has_curriculum = config.CURRICULUM is not None or config.CURRICULUM_FILE_PATH is not None
            return [AgentTraining(self)] if has_curriculum else []
        games = []
        for pack in config.GAME_PACKS:
            kind, weight = checks.parts("each of GAME_PACKS", pack, "game class, weight")
            if not (isinstance(kind, type) and issubclass(kind, Game)):
                raise InputError(f"GAME_PACKS must pair subclasses of Game with weights, not {kind!r}")
            games.append(kind(self, weight))
        if not any(game.sampling_weight for game in games):
            raise InputError("some game in GAME_PACKS needs a weight above 0")
        return games

    def seed(self, seed: int | None = None) -> None:
        if seed is not None:
            self._np_random = np.random.default_rng(checks.env_seed(seed))

    def _use_tables(self, tables: dict[str, NDArray[Any]]) -> None:
        write_into(self._output, tables)
        self._tables = tables

    def _begin(
        self, map_id: int | None = None, make_task_fn: MakeTasks | None = None, game: Game | None = None
    ) -> None:
        """Set up an episode, short of observing it."""
        random = self._np_random
        self._atlas.follow(self.config)
        self.map_id = int(random.integers(self._atlas.count)) + 1 if map_id is None else map_id
        map_dict = self._atlas.open(self.map_id)
        if game is not None and (not isinstance(game, Game) or game.realm is not self.realm):
            raise InputError(
                f"game must be a Game that was made for this env, as in TeamBattle(env), not {game!r}"
            )
        tasks = None
        if make_task_fn is not None:
            game, tasks = self.default_game, make_task_fn()
            if tasks is None:
                raise InputError("make_task_fn must return a list of Task")
        elif game is None and self.game_packs:
            weights = np.array([each.sampling_weight for each in self.game_packs])
            game = self.game_packs[random.choice(len(weights), p=weights / weights.sum())]
        elif game is None:
            game, tasks = self.default_game, self._own_tasks
        game.reset(random, map_dict, tasks)
        if not self.realm.players._everyone:
            raise InputError(f"the game {game.name} must call realm.players.spawn() after a custom_spawn")
        self._judge = Judge(self.realm, game.tasks, game.assign_dead_reward)
        self._check_embeddings(game.tasks)
        self.game, self.tasks, self.realm._game_name = game, game.tasks, game.name
        if game is self.default_game:
            self._own_tasks = game.tasks
        self.agent_task_map = {
            agent: [self.tasks[place] for place in places] for agent, places in self._judge.places.items()
        }
        players = self.realm.players._everyone.items()
        self._scripts = {
            agent: player.agent for agent, player in players if isinstance(player.agent, Scripted)
        }
        for script in self._scripts.values():
            script.set_rng(random)
        self._rewards[:] = 0

    def _check_embeddings(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            if task.embedding is None:
                task.set_embedding(self._blank_embedding)
            elif task.embedding.shape != self._blank_embedding.shape:
                raise InputError(
                    f"the embedding of {task.spec_name or task} has the shape {task.embedding.shape}, "
                    f"but TASK_EMBED_DIM is {self._layout.embedding_size}"
                )

    def _task_embeddings(self) -> list[NDArray[np.float16]]:
        """Of each player's first task."""
        tasks, blank = self.agent_task_map, self._blank_embedding
        return [
            tasks[agent][0].embedding if agent in tasks else blank for agent in self.realm.players._everyone
        ]

    def _current_views(self) -> tuple[Any, int, _Observations, GameState]:
        state = self.realm._state
        if self._views is None or self._views[0] is not state or self._views[1] != state.tick:
            observations = _Observations(self)
            self._views = (state, state.tick, observations, GameState(self.realm, observations))
        return self._views

    @property
    def obs(self) -> Mapping[int, Observation]:
        return self._current_views()[2]

    @property
    def game_state(self) -> GameState:
        return self._current_views()[3]

    def _ask_scripts(self) -> dict[int, Any]:
        observations, alive = self.obs, self._alive.tolist()
        return {
            agent: script(observations[agent]) or {}
            for agent, script in self._scripts.items()
            if alive[agent - 1]
        }

    def _referee(self) -> None:
        """Give the game its turn, between a tick and its observations."""
        players = self.realm.players
        dead = players.dead_this_tick
        terminated = dict.fromkeys(players, False)
        if dead:
            terminated = dict(sorted((terminated | dict.fromkeys(dead, True)).items()))
        self.game.update(terminated, dead, self.realm.npcs.dead_this_tick)
        self._views = None

    def _conclude(self) -> None:
        """What is left to do once the engine has observed and judged."""
        if self.realm.tick and self._judge.needs_python:
            self._judge.judge_in_python(self.game_state, self._rewards, self._alive, self._died)
        if (helper := self.realm._replay_helper) is not None:
            (helper.update if self.realm.tick else helper.reset)()
