"""Records a policy's episodes, with no page."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mattock import checks
from mattock.envs import accounts
from mattock.envs.observations import narrowed
from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.experiments.lineup import observed_by, policy_in
from mattock.experiments.policies import Entrant, PolicySource, source_of
from mattock.learn.runs import Run
from mattock.policy import Policy, starting_state
from mattock.progress import Report, silent
from mattock.recording import Recorder
from mattock.recording.layout import rows_of
from mattock.recording.shelf import Shelf


def record_episodes(
    policy: PolicySource | Run,
    folder: str | os.PathLike[str],
    env: str | type[Scenario] | None = None,
    *,
    env_options: Mapping[str, Any] | None = None,
    episodes: int = 1,
    seed: int = 0,
    view_size: tuple[int, int] | None = (640, 360),
    lossless: bool = False,
    report: Report = silent,
) -> list[Path]:
    """The episodes that `evaluate` plays from this `seed`, each to a new recording in `folder`.

    With a `view_size`, each step also keeps the frame that a person would see. Unless `observe` is given,
    the env's usual observations are kept beside those that the policy asks for, for a pupil to learn from.
    """
    episodes, seed = checks.integer("episodes", episodes, 1, 2**31), checks.env_seed(seed)
    entrant, paths = Entrant.find(source_of(policy), env, env_options), []
    observed = kept = observed_by(entrant)
    if "observe" not in (env_options or {}):
        usual = {**entrant.env_options, "observe": entrant.scenario.training_options.get("observe")}
        kept = tuple(dict.fromkeys((*observed, *observed_by(replace(entrant, env_options=usual)))))
    filmed = replace(entrant, env_options=entrant.env_options | {"observe": kept})
    with closing(filmed.make_envs(1, threads=1)) as envs:
        player, onlooker, shelf = policy_in(envs, entrant), _Onlooker(envs, view_size), Shelf(folder)
        for episode in range(episodes):
            report("Recording", episode / episodes, f"{episode} of {episodes} episodes")
            observations, info = envs.reset(seed=[seed + episode])
            header: dict[str, Any] = accounts.describe_episode(envs._episodes) | {
                "env": entrant.env,
                "seed": seed + episode,
            }
            header["metadata"]["policy"] = entrant.source
            spaces = envs.single_observation_space, envs.single_action_space
            with shelf.new_recorder(*spaces, lossless=lossless, **header) as recorder:
                for seat in range(envs.players):
                    recorder.start(rows_of(observations, seat), **onlooker.notes(seat, info))
                _play(envs, player, observed, seed + episode, observations, recorder, onlooker)
            paths.append(recorder.path)
    report("Recording", 1, str(shelf.folder))
    return paths


class _Onlooker:
    def __init__(self, envs: VoxelVectorEnv, size: tuple[int, int] | None) -> None:
        self._world, self._size = envs.worlds[0], size
        self._interfaces = [envs._episodes.interface(seat, size) for seat in range(envs.players) if size]

    def notes(self, seat: int, info: Mapping[str, Any]) -> dict[str, Any]:
        view = None
        if self._size:
            view = self._world.render(self._size, player=seat)
            self._interfaces[seat].draw(view)
        return {"player": f"player_{seat}", "view": view, "info": {"score": float(info["score"][seat])}}


def _play(
    envs: VoxelVectorEnv,
    policy: Policy,
    observed: Sequence[str],
    seed: int,
    observations: Any,
    recorder: Recorder,
    onlooker: _Onlooker,
) -> None:
    state, playing = starting_state(policy, [seed], envs.players), np.ones(envs.players, np.bool_)
    is_first = playing.copy()
    while playing.any():
        actions, state = policy.act(narrowed(observations, observed), state, is_first)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        events = accounts.last_events(envs._episodes)
        for seat in np.flatnonzero(playing).tolist():
            action = (
                {key: each[seat] for key, each in actions.items()}
                if isinstance(actions, Mapping)
                else actions[seat]
            )
            results = rewards[seat], terminated[seat], truncated[seat]
            recorder.step(
                action, rows_of(observations, seat), *results, events=events, **onlooker.notes(seat, info)
            )
        playing, is_first = playing & ~(terminated | truncated), np.zeros_like(playing)
