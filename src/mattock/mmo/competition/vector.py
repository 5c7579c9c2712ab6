"""The competition as a Gymnasium vector env, with a seat for each agent of each world."""

from typing import Any, cast

import msgspec
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from mattock.envs.options import parse_options
from mattock.errors import InputError
from mattock.mmo.batch import Batch
from mattock.mmo.competition.interpreter import Interpreter
from mattock.mmo.competition.options import CompetitionOptions
from mattock.mmo.competition.rewards import load_reward
from mattock.mmo.competition.setup import DealtGame, competition_config
from mattock.mmo.curricula import load_curriculum
from mattock.tasks.samplers import TaskOutcome, make_sampler
from mattock.tasks.task_stats import TaskStats

_TRAINING = {"RESOURCE_RESILIENT_POPULATION": 0.2}  # some live longer, and so see more of the game


class CompetitionEnvs(VectorEnv[Any, Any, Any]):
    """`info["active"]` is false for the dead, whose observations are stale. Its arrays are reused.

    `info["score"]` is the best progress of an agent's task, in percent, in the step that ends its episode.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        env: str,
        num_envs: int | None = None,
        *,
        worlds: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if num_envs is not None or AutoresetMode(autoreset_mode) != AutoresetMode.NEXT_STEP:
            raise InputError("the tile game takes a number of `worlds`, and resets on the next step")
        given = cast(CompetitionOptions, parse_options(options, env))
        if given.config.get("TERRAIN_FLIP_SEED"):
            raise InputError(
                "TERRAIN_FLIP_SEED gives the maps that are held out for scoring, so training cannot use it"
            )
        curriculum = load_curriculum(given.curriculum)
        if given.encoder not in (None, curriculum.encoder):
            curriculum = load_curriculum(curriculum, given.encoder)
        self.curriculum = curriculum
        assert curriculum.embeddings is not None
        self.options = msgspec.structs.replace(given, encoder=curriculum.encoder)
        self._sampler, self.task_stats = make_sampler(given.sampler, curriculum), TaskStats(curriculum.names)
        config = competition_config(
            curriculum.tasks, self._sampler.sample, given.team_size, True, _TRAINING | given.config
        )
        survivors = min(given.survivors, config.PLAYER_N - 1)
        reward = load_reward(given.reward)
        self.batch = Batch(
            config, 1 if worlds is None else worlds, threads=threads, reward=reward, survivors=survivors
        )
        (worlds, self.players), self.threads = self.batch.shape, self.batch.threads
        self.interpreter = Interpreter(given.features, config, worlds, curriculum.embeddings)

        self.num_envs = worlds * self.players
        self.teams = np.arange(self.num_envs) // given.team_size
        self.learning = np.ones(self.num_envs, bool)  # the sampler hears only of these seats
        self.single_observation_space = self.interpreter.observation_space
        self.single_action_space = self.interpreter.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _game(self, world: int) -> DealtGame:
        return cast(DealtGame, self.batch.worlds[world].game)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The first episodes differ in length, or all worlds would keep in step for ever."""
        worlds, horizon = self.batch.shape[0], self.batch.config.HORIZON
        for world, match in enumerate(self.batch.worlds):
            cast(DealtGame, match.game_packs[0]).next_horizon = -(-horizon * (world + 1) // worlds)
        observations, info = self.batch.reset(seed)
        return self._observe(observations, info, info["acting"]), {"active": info["acting"].reshape(-1)}

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.batch.step(
            self.interpreter.actions(actions)
        )
        scores = np.zeros(self.batch.shape)
        for world in np.flatnonzero((terminated | truncated).any(axis=1)).tolist():
            scores[world] = 100 * self._game(world).outcomes()["max_progress"]
        for world in np.flatnonzero(info["ended"]).tolist():
            self._record(world)
        report = {"active": info["acting"].reshape(-1), "score": scores.reshape(-1)}
        described = self._observe(observations, info, info["acting"] | truncated)
        return described, rewards.reshape(-1), terminated.reshape(-1), truncated.reshape(-1), report

    def _observe(self, observations: dict[str, Any], info: dict[str, Any], needed: NDArray[np.bool_]) -> Any:
        for world in np.flatnonzero(info["first"]).tolist():
            self.interpreter.begin(world, self._game(world).dealt)
        return self.interpreter.observe(observations, needed)

    def _record(self, world: int) -> None:
        game, counted = self._game(world), self.learning.reshape(self.batch.shape)[world]
        goals = game.outcomes()[counted]
        columns = (
            game.dealt[counted],
            goals["max_progress"],
            goals["completed"],
            goals["gains"] + goals["losses"],
        )
        outcomes = list(map(TaskOutcome, *(column.tolist() for column in columns)))
        self._sampler.record(outcomes)
        self.task_stats.record(outcomes)

    def close_extras(self, **_: Any) -> None:
        self.batch.close()
