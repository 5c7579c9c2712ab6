"""The Gymnasium vector face of a batch of episodes."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from mattock import checks
from mattock.envs.episodes import EpisodeSnapshot, open_episodes
from mattock.envs.options import parse_options, reset_option
from mattock.envs.scenario import Scenario
from mattock.errors import InputError, StateError
from mattock.jit.compiler import available_cores
from mattock.masks import any_of
from mattock.world import World

_RESET_OPTIONS = ("reset_mask", "world_seed")
_MODES = {name.lower(): mode for mode in AutoresetMode for name in (mode.value, mode.name)}


def _count_worlds(num_envs: int | None, worlds: int | None, players: int) -> int:
    if num_envs is None:
        return 1 if worlds is None else checks.integer("worlds", worlds, 1, 2**31 - 1)
    if worlds is not None:
        raise InputError("give either num_envs or worlds, not both")
    if (num_envs := checks.integer("num_envs", num_envs, 1, 2**31 - 1)) % players:
        raise InputError(
            f"each world has {players} players, so num_envs must be a multiple of that, not {num_envs}"
        )
    return num_envs // players


def _widen(batched: dict[str, Any], info: dict[str, Any]) -> None:
    """Gymnasium takes an array's type from the first env, so after a 0 it would store 0.5 as 0."""
    for key in batched.keys() & info.keys():
        so_far, value = batched[key], info[key]
        if isinstance(so_far, dict) and isinstance(value, dict):
            _widen(so_far, value)
        elif isinstance(so_far, np.ndarray):
            is_number = isinstance(value, int | float | np.number | np.ndarray)
            batched[key] = so_far.astype(np.result_type(so_far, value) if is_number else object, copy=False)


class VoxelVectorEnv(VectorEnv[Any, Any, Any]):
    """Many worlds in one process, stepped by `threads` threads. Takes the options of `EnvOptions`.

    Each of the `num_envs` is a seat: with 4 players, envs 0 to 3 share the first world.
    """

    def __init__(
        self,
        scenario: str | type[Scenario],
        num_envs: int | None = None,
        *,
        worlds: int | None = None,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            autoreset_mode = _MODES[checks.choice("autoreset_mode", autoreset_mode, _MODES)]
        self.autoreset_mode = autoreset_mode
        self.threads = available_cores() if threads is None else checks.integer("threads", threads, 1, 1024)
        self.render_mode = render_mode and checks.choice("render_mode", render_mode, ["rgb_array"])
        if max_episode_steps is not None:  # how `gymnasium.make_vec` passes on a time limit
            steps = checks.integer("max_episode_steps", max_episode_steps, 1, 2**40)
            options["max_ticks"] = steps * parse_options(options, scenario).frame_skip
        self._episodes = episodes = open_episodes(
            scenario, self.threads, options, functools.partial(_count_worlds, num_envs, worlds)
        )
        self.num_envs, self.players, self.content = episodes.seats, episodes.players, episodes.content
        self.scenario, self.options = episodes.scenario, episodes.options
        self.worlds: Sequence[World] = episodes.worlds
        self._everyone = np.ones(self.num_envs, np.bool_)
        self._achievement_masks = [f"_{name}" for name in episodes.achievements()]  # as Gymnasium names them
        if episodes.dealer is not None:
            self.task_stats = episodes.dealer.task_stats
        frame_rate = max(round(20 / self.options.frame_skip), 1)
        self.metadata = {
            "autoreset_mode": autoreset_mode,
            "render_modes": ["rgb_array"],
            "render_fps": frame_rate,
        }
        self.single_observation_space, self.single_action_space = (
            episodes.observer.space,
            episodes.actions.space,
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """World i gets `seed + i`. With `options={"reset_mask": mask}`, only those envs are reset."""
        mask, world_seed = (reset_option(options, name, _RESET_OPTIONS) for name in _RESET_OPTIONS)
        self._episodes.require_ready("reset", started=False)
        chosen = np.ones(self.num_envs, np.bool_) if mask is None else np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(
                f"reset_mask must be {self.num_envs} booleans, not {chosen.dtype} of shape {chosen.shape}"
            )
        chosen = self._whole_worlds(chosen)
        if not (chosen | self._episodes.started).all():
            raise StateError("the first reset() must include every env")
        for index, each in enumerate(self._seeds(seed)):
            if each is not None and chosen[index]:
                self._episodes.generators[index] = np.random.default_rng(each)
        if isinstance(world_seed, list | tuple | np.ndarray) and np.ndim(world_seed):
            self._reset_each(chosen, list(world_seed))
        else:
            self._episodes.reset(chosen, world_seed)
        return self._observations(), self._info(chosen.repeat(self.players))

    def _reset_each(self, chosen: NDArray[np.bool_], world_seeds: Sequence[Any]) -> None:
        if len(world_seeds) != len(chosen):
            raise InputError(f"expected one world_seed, or {len(chosen)}, but got {len(world_seeds)}")
        for index, seed in enumerate([checks.world_seed(seed) for seed in world_seeds]):
            if chosen[index]:
                self._episodes.reset(np.arange(len(chosen)) == index, seed)

    def _whole_worlds(self, seats: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A finished player waits for the rest of their world."""
        named, finished = seats.reshape(-1, self.players), self._episodes.finished.reshape(-1, self.players)
        whole = np.asarray(named.any(axis=1) & (named | finished).all(axis=1))
        if (named & ~finished)[~whole].any():
            raise InputError("reset_mask must name all the players of a world who are still playing, or none")
        return whole

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return []
        if np.ndim(seed) == 0:
            super().reset(seed=checks.env_seed(seed))
            return [int(seed) + index for index in range(len(self.worlds))]
        if len(seed) == self.num_envs:
            seed = seed[:: self.players]
        if len(seed) != len(self.worlds):
            raise InputError(f"expected one seed, or {self.num_envs}, but got {len(seed)}")
        return [None if each is None else checks.env_seed(each) for each in seed]

    def step(
        self, actions: Any, on_tick: Callable[[], object] | None = None
    ) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """`on_tick` is called after each tick of the step, to film it at full rate. It changes no result."""
        episodes = self._episodes
        episodes.require_ready("step")
        waiting = episodes.over
        if self.autoreset_mode is AutoresetMode.DISABLED and any_of(waiting):
            raise StateError(
                f"env {waiting.argmax() * self.players} has finished: "
                "call reset(options={'reset_mask': mask}) first"
            )
        reward, terminated, truncated = episodes.step(actions, on_tick)
        final: dict[str, Any] = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and any_of(ended := terminated | truncated):
            waiting = episodes.over
            final = {"final_obs": np.full(self.num_envs, None, object), "_final_obs": ended.copy()}
            final |= {"final_info": self._info(ended), "_final_info": ended.copy()}
            for index in np.flatnonzero(ended).tolist():
                final["final_obs"][index] = episodes.observer.read(index, copy=True)
        if any_of(waiting):
            episodes.reset(waiting)
        return self._observations(), reward, terminated, truncated, self._info() | final

    def snapshot(self, index: int) -> EpisodeSnapshot:
        """Of one of the `worlds`."""
        self._episodes.require_ready("take a snapshot")
        return self._episodes.snapshot(checks.integer("index", index, 0, len(self.worlds) - 1))

    def restore(self, snapshot: EpisodeSnapshot, indices: int | Iterable[int] | None = None) -> Any:
        """Carry on from a snapshot in some worlds, or in all, and return the observations of all."""
        self._episodes.require_ready("restore", started=False)
        if not isinstance(indices, Iterable):
            indices = range(len(self.worlds)) if indices is None else [indices]
        last = len(self.worlds) - 1
        self._episodes.restore({checks.integer("index", index, 0, last): snapshot for index in indices})
        return self._observations()

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        return self._episodes.render(range(self.num_envs)) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._episodes.close()

    def _observations(self) -> Any:
        return self._episodes.observer.read(slice(None), self.options.copy)

    def _info(self, only: NDArray[np.bool_] | None = None) -> dict[str, Any]:
        info: dict[str, Any] = {}
        chosen = (self._everyone if only is None else only).copy()
        scores, achievements = self._episodes.scores.copy(), self._episodes.achievements()
        if only is not None:
            scores[~only], achievements = 0.0, {name: met & only for name, met in achievements.items()}
        for seat, from_mods in self._episodes.infos_from_mods().items():
            if chosen[seat]:
                _widen(info, from_mods)
                info = self._add_info(info, from_mods, seat)
        info |= {"score": scores, "_score": chosen}
        if self.players > 1:
            info |= {"active": ~self._episodes.finished, "_active": self._everyone.copy()}
        if achievements:
            achievements |= dict.fromkeys(self._achievement_masks, chosen)
            info |= {"achievements": achievements, "_achievements": chosen}
        return info

    def __getstate__(self) -> tuple[Any, ...]:
        options = msgspec.structs.asdict(self.options) | {"render_mode": self.render_mode}
        options |= {"num_envs": self.num_envs, "threads": self.threads, "autoreset_mode": self.autoreset_mode}
        return self._episodes.source, options, self.spec, self._episodes.snapshots()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, options, self.spec, snapshots = state
        VoxelVectorEnv.__init__(self, source, **options)
        if snapshots:
            self._episodes.restore(snapshots)
