"""Episodes in mattock's own engine."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import load_content
from mattock.content.mod_folders import find_mods
from mattock.engine.batch import Batch, CacheSize, require_memory
from mattock.engine.large_pages import use_large_pages
from mattock.envs.controls import KEYBOARDS, DiscreteActions, KeyboardActions
from mattock.envs.crew import Crew
from mattock.envs.episodes import Episodes, EpisodeSnapshot, Results
from mattock.envs.observations import DRAWN, Observer, bytes_per_seat, layouts
from mattock.envs.referee import Referee
from mattock.envs.scenario import Scenario
from mattock.envs.stepping import DONE, advance_and_draw_worlds, advance_worlds
from mattock.errors import InputError
from mattock.jit import prepare
from mattock.masks import any_of
from mattock.world.backlog import Backlog
from mattock.world.beginning import Settings, begin
from mattock.world.events import Event, events_since
from mattock.world.handlers import Handlers
from mattock.world.world import KERNELS, World, worlds_of


class NativeEpisodes(Episodes):
    observer: Observer
    worlds: tuple[World, ...]

    def __init__(
        self,
        scenario: str | type[Scenario],
        threads: int,
        options: Mapping[str, Any],
        count_worlds: Callable[[int], int],
    ) -> None:
        super().__init__(scenario, options, count_worlds)
        rules, chosen, players, seats = self.scenario, self.options, self.players, self.seats
        size = seats // players
        needed = [str(mod.path) for mod in find_mods(rules.mods)]
        mods = find_mods(dict.fromkeys([*needed, *chosen.mods]))  # one that both name applies once
        self.content = content = load_content(mods, chosen.texture_pack)
        self._settings = Settings(
            rules.terrain,
            rules.biome,
            difficulty=rules.difficulty,
            spawn_mobs=rules.spawn_mobs,
            randomize=chosen.randomize,
        )
        reader = KEYBOARDS.get(chosen.actions, DiscreteActions)
        self.actions = reader(content, rules.actions, chosen.locked, chosen.frame_skip)

        wanted = layouts(content, rules, chosen)
        drawn = not DRAWN.keys().isdisjoint(wanted)
        cache = (
            CacheSize.for_view(chosen.view_distance, chosen.size[1], players)
            if drawn
            else CacheSize.for_players(players)
        )
        # The buffer, the copy that is returned, and the two bounds of the batched space.
        require_memory(size * cache.bytes + seats * 6 * bytes_per_seat(wanted), f"{seats:,} envs")
        prepare(*KERNELS, advance_worlds, *[advance_and_draw_worlds] * drawn)
        self._batch = Batch(content, size, players, cache)
        if self._settings.terrain == "default":  # other terrain leaves most of a cache untouched
            use_large_pages([world.cache for world in self._batch.worlds])
        self._referee = Referee(rules, self._batch)
        self.elapsed = self._referee.elapsed
        self.observer = Observer(wanted, seats, rules, chosen)
        self._crew = Crew(self._batch, self.observer.work, min(threads, size), chosen.size if drawn else None)
        self._handlers = Handlers(mods, self._batch)
        self._mod_infos: dict[int, dict[str, Any]] = {}  # of the last step or reset, by world
        self._backlog = Backlog(self._batch)
        self.worlds = worlds_of(self._batch, self._handlers, self._backlog)
        for index, world in enumerate(self.worlds):
            world.memory = self._referee.memory[index]
        self.dealer = rules._dealer if chosen.split == "train" else None
        self._one_tick = np.ones(size, np.int64)
        self._signals = np.zeros(seats, np.int64)  # the rewards that were not 0, for the dealer

    def reset(self, chosen: NDArray[np.bool_], world_seed: Any = None) -> None:
        world_seed = None if world_seed is None else checks.world_seed(world_seed)
        with self._batch.lock:
            for index in np.flatnonzero(chosen).tolist():
                self.started[index] = False  # stays so if `build` raises
                self._begin(index, self._draw_seed(index) if world_seed is None else world_seed)
                seats = self._seats_of(index)
                self.started[index], self.finished[seats], self.scores[seats] = True, False, 0.0
                self._signals[seats] = 0
            self._batch.records["event_count"] = 0
            self._referee.start_measures(chosen.repeat(self.players))
            self._observe(chosen)

    def _begin(self, index: int, seed: int) -> None:
        begin(self._batch.content, self._batch.worlds[index], seed, self._settings)
        self.limit_pitch(index)
        self._referee.forget(index)
        self._backlog.forget(index)
        with self._handlers.paused():  # `build` may step the world, and the mods have not started
            self.scenario.build(self.worlds[index], np.random.default_rng(seed % 2**64))
        self._mod_infos.pop(index, None)
        if info := self._handlers.start(self.worlds[index]):
            self._mod_infos[index] = info

    def limit_pitch(self, index: int, exempt: Sequence[int] = ()) -> None:
        players = self._batch.players[index]
        players["lowest_pitch"], players["highest_pitch"] = self._pitch_range
        for player in exempt:
            players["lowest_pitch"][player], players["highest_pitch"][player] = -90, 90

    def _observe(self, chosen: NDArray[np.bool_]) -> None:
        self._crew.run(np.where(chosen, 0, DONE), fresh=True)
        self.observer.refresh(self._referee.view())

    def advance(
        self,
        reader: DiscreteActions | KeyboardActions,
        actions: Any,
        most_ticks: int,
        on_tick: Callable[[], object] | None = None,
    ) -> Results:
        referee, limit, over = self._referee, self.options.max_ticks, self.over
        assert limit is not None
        anyone_finished = any_of(self.finished)  # seldom, so the masks are usually skipped
        with self._batch.lock:
            controls = self._batch.controls.reshape(-1)
            reader.write(actions, controls)
            if self.players > 1 and anyone_finished:
                controls[self.finished] = 0
            ticks = to_run = self._one_tick
            if most_ticks > 1:
                ticks = to_run = np.maximum(np.minimum(limit - referee.elapsed, most_ticks), 1)
            if anyone_finished:
                ticks, to_run = np.where(over, 0, ticks), np.where(over, DONE, ticks)
            self._batch.records["event_count"] = 0
            self._backlog.deliver_all(unless=over)
            intervenes = referee.intervenes or bool(self._handlers)  # then the frames must wait
            if on_tick is not None:
                for tick in range(ticks.max()):
                    self._crew.run(np.where(ticks > tick, 1, DONE), observe=False)
                    on_tick()
            elif intervenes:
                self._crew.run(to_run, observe=False)
            referee.elapsed += ticks
            seat_ticks = ticks.repeat(self.players)
            step = referee.view(seat_ticks * ~self.finished if anyone_finished else seat_ticks)
            if referee.intervenes:
                referee.intervene(step, self.worlds, ticks)
            outcomes = self._handlers.run(step.events, self.worlds, ticks) if self._handlers else None
            self._mod_infos = outcomes.infos if outcomes else {}
            self._crew.run(np.minimum(to_run, 0) if on_tick or intervenes else to_run)
            reward, score, terminated = referee.judge(step, outcomes)
            self.observer.refresh(step)
        if any_of(truncated := step.elapsed >= limit):
            truncated &= ~(self.finished | terminated)
            self.finished |= truncated
        self.finished |= terminated
        self.scores += score
        if self.dealer is not None:
            self._signals += reward != 0
            if ended := np.flatnonzero(terminated | truncated).tolist():
                seeds = [self.worlds[seat // self.players].seed for seat in ended]
                self.dealer.record(seeds, self.scores[ended].tolist(), self._signals[ended].tolist())
        return reward, terminated, truncated

    def infos_from_mods(self) -> Mapping[int, dict[str, Any]]:
        infos: dict[int, dict[str, Any]] = {}
        for index, info in self._mod_infos.items():
            infos |= dict.fromkeys(range(self.seats)[self._seats_of(index)], info)
        return infos

    def last_events(self) -> list[Event]:
        return events_since(self.content, self.worlds[0]._state, 0)

    def interface(self, seat: int, size: tuple[int, int]) -> Any:
        from mattock.screens import Interface  # only a person needs its art

        return Interface.fitted(self.worlds[0], seat, size)

    def achievements(self) -> dict[str, NDArray[np.bool_]]:
        return self._referee.achievements()

    def snapshot(self, index: int) -> EpisodeSnapshot:
        stacked = self.options.frame_stack > 1 and "image" in self.observer.buffers
        seats = self._seats_of(index)
        return EpisodeSnapshot(
            scenario=type(self.scenario).__qualname__,
            world=self.worlds[index].snapshot(),
            memory=self._referee.memory[index : index + 1].copy(),
            elapsed=int(self._referee.elapsed[index]),
            kept=tuple(kept[seats].copy() for kept in self._referee.kept.values()),
            scores=self.scores[seats].copy(),
            finished=self.finished[seats].copy(),
            seeds=self.generators[index].bit_generator.state,
            frames=self.observer.buffers["image"][seats].copy() if stacked else None,
        )

    def restore(self, snapshots: Mapping[int, EpisodeSnapshot]) -> None:
        for saved in snapshots.values():
            if not isinstance(saved, EpisodeSnapshot):
                raise InputError(f"expected what an env's snapshot() returns, not a {type(saved).__name__}")
            if (
                saved.scenario != type(self.scenario).__qualname__
                or saved.memory.dtype != self._referee.memory.dtype
                or [kept.shape[1:] for kept in saved.kept]
                != [kept.shape[1:] for kept in self._referee.kept.values()]
            ):
                raise InputError(f"the snapshot is of another scenario, {saved.scenario}")
        with self._batch.lock:
            for index, saved in snapshots.items():
                self.worlds[index].restore(saved.world)
                self.limit_pitch(index)
                seats, self.started[index] = self._seats_of(index), True
                self._referee.memory[index], self._referee.elapsed[index] = saved.memory[0], saved.elapsed
                self.scores[seats], self.finished[seats] = saved.scores, saved.finished
                self._signals[seats] = 0
                for kept, values in zip(self._referee.kept.values(), saved.kept, strict=True):
                    kept[seats] = values
                self.generators[index].bit_generator.state = saved.seeds
            self._observe(np.isin(np.arange(len(self.worlds)), list(snapshots)))
        images = self.observer.buffers.get("image")
        for index, saved in snapshots.items():
            if images is not None and saved.frames is not None and saved.frames.shape[1:] == images.shape[1:]:
                images[self._seats_of(index)] = saved.frames

    def close(self) -> None:
        self.closed = True
        self._crew.close()
