"""Plays a fixed list of episodes on worlds that training never sees."""

import functools
import math
import statistics
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from mattock.envs.options import portable_options
from mattock.envs.registry import MMO, engine_of, is_mmo
from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError, StateError, unknown_name
from mattock.experiments.checked_policy import act
from mattock.experiments.jobs import Failure, open_workers
from mattock.experiments.policies import PLAN, Entrant, PolicySource, home_of, source_of
from mattock.learn.runs import Run
from mattock.loading import absolute_reference
from mattock.policy import Policy, starting_state
from mattock.progress import Report, silent


@dataclass(frozen=True)
class EpisodeResult:
    """With several players, `score` and `reward` are their means, and an achievement is anyone's."""

    seed: int
    score: float
    reward: float
    steps: int
    achievements: Mapping[str, bool] = field(default_factory=dict, hash=False)
    player_scores: tuple[float, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)  # of its variant, such as its task


@dataclass(frozen=True)
class Evaluation:
    policy: str
    env: str
    episodes: list[EpisodeResult]

    @property
    def score(self) -> float:
        """The mean of the true score, which leaves out any shaping of the reward."""
        return statistics.fmean(episode.score for episode in self.episodes)

    @property
    def standard_error(self) -> float | None:
        scores = [episode.score for episode in self.episodes]
        return statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None

    @property
    def success_rates(self) -> dict[str, float]:
        """For each of the scenario's achievements, the percentage of episodes that unlocked it."""
        return {
            name: 100 * statistics.fmean(episode.achievements[name] for episode in self.episodes)
            for name in self.episodes[0].achievements
        }

    @property
    def achievement_score(self) -> float | None:
        """Crafter's score, from 0 to 100: a geometric mean of the success rates, which favours breadth."""
        rates = self.success_rates.values()
        return min(math.expm1(statistics.fmean(map(math.log1p, rates))), 100.0) if rates else None

    def by(self, label: str) -> dict[str, "Evaluation"]:
        """The episodes apart for each value of a label, such as "task" or "category"."""
        if label not in self.episodes[0].labels:
            raise unknown_name("label", label, self.episodes[0].labels)
        groups: dict[str, Evaluation] = {}
        for episode in self.episodes:
            group = groups.setdefault(episode.labels[label], Evaluation(self.policy, self.env, []))
            group.episodes.append(episode)
        return groups

    def rows(self) -> list[dict[str, Any]]:
        """One for each episode, with a column for each label, achievement and, among several, player."""
        return [
            {"seed": episode.seed, **episode.labels}
            | {"score": episode.score, "reward": episode.reward, "steps": episode.steps}
            | {f"score_{player}": score for player, score in enumerate(episode.player_scores)}
            | {f"achieved_{name}": int(met) for name, met in episode.achievements.items()}
            for episode in self.episodes
        ]

    def summary(self) -> dict[str, Any]:
        achievements = {"achievement_score": self.achievement_score, "success_rates": self.success_rates}
        by_player = [episode.player_scores for episode in self.episodes]
        return {
            "policy": self.policy,
            "env": self.env,
            "episodes": len(self.episodes),
            "seed": self.episodes[0].seed,
            "score": self.score,
            "standard_error": self.standard_error,
            "reward": statistics.fmean(episode.reward for episode in self.episodes),
            "steps": statistics.fmean(episode.steps for episode in self.episodes),
            "scores": [episode.score for episode in self.episodes],
            **({"player_scores": by_player} if len(by_player[0]) > 1 else {}),
            **(achievements if self.success_rates else {}),
            **{f"by_{label}": self._summary_by(label) for label in self.episodes[0].labels},
        }

    def _summary_by(self, label: str) -> dict[str, dict[str, Any]]:
        return {
            name: {
                "episodes": len(group.episodes),
                "score": group.score,
                "standard_error": group.standard_error,
            }
            for name, group in self.by(label).items()
        }


def evaluate(
    policy: PolicySource | Run,
    env: str | type[Scenario] | None = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    env_options: Mapping[str, Any] | None = None,
    worlds: int | None = None,
    threads: int | None = None,
    ray: str | None = None,
    replays: str | Path | None = None,
    report: Report = silent,
) -> Evaluation:
    """Play exactly `episodes` episodes, each to its end. Episode i has seed `seed + i`.

    Taking the first episodes to finish would favour short ones, so each slot plays one episode a round.
    With a `ray` address, the rounds are spread over that cluster.
    By default there are 100 episodes, or 32 of the tile game, which can save them in the folder `replays`.
    """
    policy = source_of(policy)
    in_tile_game = is_mmo(env or home_of(policy))
    episodes = (32 if in_tile_game else 100) if episodes is None else episodes
    for name, value, least in (("episodes", episodes, 1), ("worlds", worlds, 1), ("seed", seed, 0)):
        if value is not None and value < least:
            raise InputError(f"{name} must be at least {least}, not {value}")
    if in_tile_game:
        from mattock.experiments.mmo.heldout import evaluate_held_out

        if ray is not None:
            raise InputError("the tile game is scored on this computer alone, so leave out --ray")
        folder = None if replays is None else Path(replays)
        worlds = worlds or engine_of(MMO).usual_worlds
        return evaluate_held_out(policy, episodes, seed, env_options or {}, worlds, threads, folder, report)
    if replays is not None:
        raise InputError("replays are for the tile game; `mattock record` saves episodes of the voxel game")
    entrant = Entrant.find(policy, env, env_options)
    rounds = math.ceil(episodes / (worlds or engine_of(entrant.scenario).usual_worlds))
    worlds = math.ceil(episodes / rounds)  # Even rounds leave the fewest slots idle in the last.
    stage = f"Evaluating {Path(entrant.source).name}"

    results: list[EpisodeResult] = []

    def show(finished: int) -> None:
        if (done := len(results) + finished) < episodes:
            report(stage, done / episodes, f"{done} of {episodes} episodes")

    batches = [range(seed, seed + episodes)[first : first + worlds] for first in range(0, episodes, worlds)]
    if ray is None:
        with closing(entrant.make_envs(worlds, threads)) as envs, one_torch_thread():
            player = entrant.make_policy(envs)
            for seeds in batches:
                results += play_round(envs, player, seeds, show)
    else:
        request = (
            _portable(policy),
            entrant.env if isinstance(env, str | None) else env,
            portable_options(env_options, entrant.scenario),
        )
        with open_workers(rounds, ray, threads) as workers:
            play = functools.partial(_play_elsewhere, *request, worlds, workers.threads)
            for pending in [workers.submit(functools.partial(play, seeds)) for seeds in batches]:
                if isinstance(played := pending.result(), Failure):
                    raise StateError(f"on the cluster: {played.traceback or played.summary}")
                results += played
                show(0)
    evaluation = Evaluation(entrant.source, entrant.env, results)
    report(stage, 1, f"score {evaluation.score:.2f}")
    return evaluation


def _portable(policy: PolicySource) -> PolicySource:
    """For a worker, which is in another folder."""
    if not isinstance(policy, str | Path) or policy in ("random", "scripted") or str(policy).startswith(PLAN):
        return policy
    return Path(policy).absolute() if Path(policy).exists() else absolute_reference(str(policy))


def _play_elsewhere(
    policy: PolicySource,
    env: str | type[Scenario],
    options: Mapping[str, Any],
    worlds: int,
    threads: int,
    seeds: range,
) -> list[EpisodeResult]:
    entrant = Entrant.find(policy, env, options)
    with closing(entrant.make_envs(worlds, threads)) as envs, one_torch_thread():
        return play_round(envs, entrant.make_policy(envs), seeds, lambda _: None)


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Sums that are split over threads round differently, and one changed action changes an episode."""
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def play_round(
    envs: VectorEnv[Any, Any, Any], policy: Policy, seeds: Sequence[int], on_step: Callable[[int], None]
) -> list[EpisodeResult]:
    """One episode for each seed, in envs that reset on the next step. `on_step` hears how many are over."""
    players, count = getattr(envs.unwrapped, "players", 1), len(seeds)
    padded = [*seeds, *[seeds[-1]] * (envs.num_envs // players - count)]
    playing = np.arange(envs.num_envs) < count * players
    scores, rewards, steps = np.zeros(envs.num_envs), np.zeros(envs.num_envs), np.zeros(envs.num_envs, int)
    achievements: list[dict[str, bool]] = [{} for _ in seeds]
    for reward, ended, info in _play(envs, policy, padded):
        rewards += np.where(playing, reward, 0)
        steps += playing
        scores = np.where(playing, info.get("score", rewards), scores)
        for seat in np.flatnonzero(playing & ended):
            reported, unlocked = info.get("achievements", {}), achievements[seat // players]
            for name in (name for name in reported if f"_{name}" in reported):
                unlocked[name] = unlocked.get(name, False) or bool(reported[name][seat])
        playing &= ~ended
        on_step(count - int(playing.reshape(-1, players).any(axis=1).sum()))
        if not playing.any():
            break
    variants = _variants(envs) or [{}]
    by_world = (each.reshape(-1, players).tolist() for each in (scores, rewards, steps))
    return [
        EpisodeResult(
            seed,
            statistics.fmean(score),
            statistics.fmean(reward),
            max(length),
            unlocked,
            tuple(score) * (players > 1),
            variants[seed % len(variants)],
        )
        for seed, unlocked, score, reward, length in zip(seeds, achievements, *by_world, strict=False)
    ]


def _variants(envs: VectorEnv[Any, Any, Any]) -> Sequence[Mapping[str, str]]:
    return envs.unwrapped.scenario.variants if isinstance(envs.unwrapped, VoxelVectorEnv) else ()


def _begin(envs: VectorEnv[Any, Any, Any], seeds: list[int]) -> Any:
    """The first observations. Consecutive seeds take the scenario's variants in turn."""
    observations, _ = envs.reset(seed=seeds)  # type: ignore[arg-type]
    if isinstance(native := envs.unwrapped, VoxelVectorEnv) and (count := len(_variants(envs))):
        drawn = [world.seed - world.seed % count for world in native.worlds]
        dealt = [first + seed % count for first, seed in zip(drawn, seeds, strict=True)]
        observations, _ = envs.reset(options={"world_seed": dealt})
    return observations


def _play(
    envs: VectorEnv[Any, Any, Any], policy: Policy, seeds: list[int]
) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    """Step for ever, yielding the rewards, where episodes ended, and info."""
    observations = _begin(envs, seeds)
    state = starting_state(policy, seeds, envs.num_envs // len(seeds))
    reset, ended = np.ones(envs.num_envs, bool), np.zeros(envs.num_envs, bool)
    while True:
        actions, state = act(policy, observations, state, reset)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        # The step after an episode's last is the one that returns the next episode's first observation.
        reset, ended = ended, terminated | truncated
        yield rewards, ended, info
