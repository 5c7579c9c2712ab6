"""A batch of episodes of one scenario. The single and the vector env are thin faces over it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import load_content
from mattock.engine.batch import Batch, CacheSize, Snapshot, require_memory
from mattock.engine.senses import count_items, describe_players
from mattock.envs.controls import DiscreteActions, KeyboardActions
from mattock.envs.crew import Crew
from mattock.envs.observations import DRAWN, Observer, bytes_per_world, layouts
from mattock.envs.options import parse_options
from mattock.envs.referee import Referee
from mattock.envs.registry import canonical_name, load_scenario
from mattock.envs.scenario import Scenario
from mattock.envs.stepping import DONE, advance_and_draw_worlds, advance_worlds
from mattock.errors import InputError, StateError
from mattock.jit import prepare
from mattock.world.beginning import Settings, begin
from mattock.world.world import KERNELS, worlds_of

_FIRST_EVAL_SEED = 2**62  # training draws its worlds from below, evaluation from here up


@dataclass(frozen=True, eq=False)
class EpisodeSnapshot:
    """One episode at one moment: its world, the scenario's memory, the frame stack and the seeds to come."""

    scenario: str
    world: Snapshot
    memory: NDArray[np.void]
    elapsed: int
    score: float
    finished: bool
    seeds: Mapping[str, Any]
    frames: NDArray[np.uint8] | None


class Episodes:
    def __init__(
        self, scenario: str | type[Scenario], size: int, threads: int, options: Mapping[str, Any]
    ) -> None:
        given, content = parse_options(options), load_content()
        self.source = scenario if isinstance(scenario, type) else canonical_name(scenario)
        self.scenario = rules = load_scenario(self.source)()
        observe, max_ticks = given.observe or rules.observe, given.max_ticks or rules.max_ticks
        self.options = chosen = msgspec.structs.replace(given, observe=observe, max_ticks=max_ticks)
        self._settings = Settings(
            rules.terrain, rules.biome, difficulty=rules.difficulty, spawn_mobs=rules.spawn_mobs
        )
        self.actions: DiscreteActions | KeyboardActions
        if chosen.actions == "keyboard":
            self.actions, pitch_range = (
                KeyboardActions(content, rules.actions, chosen.locked, chosen.frame_skip),
                (-90.0, 90.0),
            )
        else:
            self.actions = DiscreteActions(content, rules.actions, chosen.locked, chosen.frame_skip)
            pitch_range = checks.parts("pitch_range", rules.pitch_range, "lowest, highest")
        self._pitch_range = [checks.number("pitch_range", limit, -90, 90) for limit in pitch_range]

        wanted = layouts(content, rules, chosen)
        drawn = not DRAWN.keys().isdisjoint(wanted)
        cache = (
            CacheSize.for_view(chosen.view_distance, chosen.size[1], 1) if drawn else CacheSize.for_players(1)
        )
        # The buffer, the copy that is returned, and the two bounds of the batched space.
        require_memory(size * (cache.bytes + 6 * bytes_per_world(wanted)), f"{size:,} envs")
        prepare(*KERNELS, advance_worlds, describe_players, count_items, *[advance_and_draw_worlds] * drawn)
        self._batch = Batch(content, size, 1, cache)
        self._referee = Referee(rules, self._batch)
        self.observer = Observer(wanted, size, rules, chosen)
        self._crew = Crew(self._batch, self.observer.work, min(threads, size), chosen.size if drawn else None)
        self.worlds = worlds_of(self._batch)
        for index, world in enumerate(self.worlds):
            world.memory = self._referee.memory[index]
        self.generators = [np.random.default_rng() for _ in range(size)]
        self.scores = np.zeros(size)
        self.started, self.finished = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
        self.closed = False

    def require_ready(self, what: str, started: bool = True) -> None:
        if self.closed:
            raise StateError(f"cannot {what}: the env has been closed")
        if started and not self.started.all():
            raise StateError(f"cannot {what} before reset() has been called")

    def reset(self, chosen: NDArray[np.bool_], world_seed: int | None = None) -> None:
        with self._batch.lock:
            for index in np.flatnonzero(chosen).tolist():
                self.started[index] = False  # stays so if `build` raises
                self._begin(index, self._draw_seed(index) if world_seed is None else world_seed)
                self.started[index], self.finished[index], self.scores[index] = True, False, 0.0
            self._batch.records["event_count"] = 0
            self._referee.start_measures(chosen)
            self._observe(chosen)

    def _draw_seed(self, index: int) -> int:
        if self.options.split == "eval":
            return _FIRST_EVAL_SEED + int(self.generators[index].integers(_FIRST_EVAL_SEED))
        return int(self.generators[index].integers(self.options.world_pool or _FIRST_EVAL_SEED))

    def _begin(self, index: int, seed: int) -> None:
        state = self._batch.worlds[index]
        begin(self._batch.content, state, seed, self._settings)
        state.players[0].lowest_pitch, state.players[0].highest_pitch = self._pitch_range
        self._referee.forget(index)
        self.scenario.build(self.worlds[index], np.random.default_rng(seed % 2**64))

    def _observe(self, chosen: NDArray[np.bool_]) -> None:
        self._crew.run(np.where(chosen, 0, DONE), fresh=True)
        self.observer.refresh(self._referee.view())

    def step(
        self, actions: Any, on_tick: Callable[[], object] | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        """Reward, terminated and truncated. Finished episodes stand still, with all three zero."""
        referee, limit = self._referee, self.options.max_ticks
        assert limit is not None
        with self._batch.lock:
            self.actions.write(actions, self._batch.controls[:, 0])
            ticks = np.minimum(limit - referee.elapsed, self.options.frame_skip).clip(1) * ~self.finished
            self._batch.records["event_count"] = 0
            step, to_run = referee.view(ticks), np.where(self.finished, DONE, ticks)
            if on_tick is not None:
                for tick in range(ticks.max()):
                    self._crew.run(np.where(ticks > tick, 1, DONE), observe=False)
                    on_tick()
            elif referee.subscribed:
                self._crew.run(to_run, observe=False)
            referee.elapsed += ticks
            if referee.subscribed:
                referee.deliver_events(step, self.worlds)
            self._crew.run(np.minimum(to_run, 0) if on_tick or referee.subscribed else to_run)
            reward, score, terminated = referee.judge(step)
            self.observer.refresh(step)
        truncated = (referee.elapsed >= limit) & ~self.finished & ~terminated
        self.scores += score
        self.finished |= terminated | truncated
        return reward, terminated, truncated

    def achievements(self, chosen: NDArray[np.bool_]) -> dict[str, NDArray[np.bool_]]:
        return self._referee.achievements(chosen)

    def snapshot(self, index: int) -> EpisodeSnapshot:
        stacked = self.options.frame_stack > 1 and "image" in self.observer.buffers
        return EpisodeSnapshot(
            scenario=type(self.scenario).__qualname__,
            world=self.worlds[index].snapshot(),
            memory=self._referee.memory[index : index + 1].copy(),
            elapsed=int(self._referee.elapsed[index]),
            score=float(self.scores[index]),
            finished=bool(self.finished[index]),
            seeds=self.generators[index].bit_generator.state,
            frames=self.observer.buffers["image"][index].copy() if stacked else None,
        )

    def restore(self, snapshots: Mapping[int, EpisodeSnapshot]) -> None:
        for saved in snapshots.values():
            if not isinstance(saved, EpisodeSnapshot):
                raise InputError(f"expected what an env's snapshot() returns, not a {type(saved).__name__}")
            if (
                saved.scenario != type(self.scenario).__qualname__
                or saved.memory.dtype != self._referee.memory.dtype
            ):
                raise InputError(f"the snapshot is of another scenario, {saved.scenario}")
        with self._batch.lock:
            for index, saved in snapshots.items():
                self.worlds[index].restore(saved.world)
                player = self._batch.worlds[index].players[0]
                player.lowest_pitch, player.highest_pitch = self._pitch_range
                self._referee.memory[index], self._referee.elapsed[index] = saved.memory[0], saved.elapsed
                self.scores[index], self.started[index], self.finished[index] = (
                    saved.score,
                    True,
                    saved.finished,
                )
                self.generators[index].bit_generator.state = saved.seeds
            self._observe(np.isin(np.arange(len(self.worlds)), list(snapshots)))
        images = self.observer.buffers.get("image")
        for index, saved in snapshots.items():
            if images is not None and saved.frames is not None and saved.frames.shape == images.shape[1:]:
                images[index] = saved.frames

    def snapshots(self) -> dict[int, EpisodeSnapshot]:
        return {index: self.snapshot(index) for index in np.flatnonzero(self.started).tolist()}

    def render(self, indices: Sequence[int]) -> tuple[NDArray[np.uint8], ...]:
        self.require_ready("render")
        return tuple(self.worlds[index].render(view_distance=self.options.view_distance) for index in indices)

    def close(self) -> None:
        self.closed = True
        self._crew.close()
