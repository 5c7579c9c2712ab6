"""Episodes in the real Luanti engine: a server for each world, and a client for each player who sees."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.content import load_content
from mattock.engine.batch import require_memory
from mattock.envs.controls import KEYBOARDS, DiscreteActions
from mattock.envs.episodes import Episodes, Results
from mattock.envs.registry import load_scenario
from mattock.envs.scenario import Scenario
from mattock.errors import InputError
from mattock.luanti.actions import Keys, MinetesterActions, read_keys
from mattock.luanti.no_screens import NoScreens
from mattock.luanti.observations import LuantiObserver
from mattock.luanti.options import LuantiOptions
from mattock.luanti.scenario import LuantiScenario
from mattock.luanti.world import LuantiWorld
from mattock.world import Event

_SERVER_BYTES, _CLIENT_BYTES = 100 * 2**20, 300 * 2**20
_MAP_SEEDS = {"train": 1, "eval": 2}
_ONCE_A_STEP = ("slot", "next_slot", "previous_slot", "next_row", "drop")


def _settled(options: LuantiOptions, rules: LuantiScenario) -> LuantiOptions:
    """With the scenario's choice wherever the options make none."""
    usual = {
        name: getattr(rules, name) for name in ("game", "world_folder", "spawn", "radius", "time_of_day")
    }
    usual["map_seed"] = _MAP_SEEDS[options.split]
    return msgspec.structs.replace(
        options,
        **{name: value for name, value in usual.items() if getattr(options, name) is None},
        mods=(*LuantiOptions(mods=cast(Any, rules.mods)).mods, *options.mods),
        server_settings={**rules.server_settings, **options.server_settings},
    )


def _info_of(told: Any) -> dict[str, Any]:
    """A table's fields become entries of their own, which a vector env can batch."""
    return {"minetest_info": "", **told} if isinstance(told, dict) else {"minetest_info": told}


def _close(worlds: Mapping[int, LuantiWorld]) -> None:
    for world in list(worlds.values()):
        world._engine.close()


class _Together:
    """Engines are other processes, so threads let them all work at once."""

    def __init__(self, size: int) -> None:
        self.pool = ThreadPoolExecutor(size)

    def __call__(self, work: Callable[[int], Any], indices: Sequence[int]) -> None:
        if len(indices) == 1:
            work(indices[0])
            return
        jobs = [self.pool.submit(work, index) for index in indices]
        try:
            wait(jobs)
        finally:
            wait(jobs)  # after Ctrl-C too, so that none is left half way through a request
        for job in jobs:
            job.result()


class LuantiEpisodes(Episodes):
    observer: LuantiObserver
    worlds: list[LuantiWorld]

    def __init__(
        self,
        scenario: str | type[Scenario],
        threads: int,
        options: Mapping[str, Any],
        count_worlds: Callable[[int], int],
    ) -> None:
        usual_actions = cast(LuantiScenario, load_scenario(scenario)).action_set
        super().__init__(scenario, {"actions": usual_actions, **options}, count_worlds)
        rules, size = cast(LuantiScenario, self.scenario), self.seats // self.players
        chosen = _settled(cast(LuantiOptions, self.options), rules)
        if chosen.port and size > 1:
            raise InputError(
                f"{size} worlds cannot share port {chosen.port}; leave it out, or ask for one world"
            )
        clients = self.seats * ("image" in (chosen.observe or ()))
        require_memory(size * _SERVER_BYTES + clients * _CLIENT_BYTES, f"{self.seats:,} envs in Luanti")
        self.content = load_content()  # for the names of keys
        if chosen.actions == "minetester":
            self.actions = MinetesterActions(chosen.size, chosen.locked, chosen.frame_skip)
        else:
            reader = KEYBOARDS.get(chosen.actions, DiscreteActions)
            self.actions = reader(self.content, rules.actions, chosen.locked, chosen.frame_skip)
        self.elapsed = np.zeros(size, np.int64)
        self._free_to_look: list[Sequence[int]] = [()] * size
        self._infos: dict[int, dict[str, Any]] = {}
        self._events: list[Event] = []
        self._for_each = _Together(size)

        worlds: dict[int, LuantiWorld] = {}
        self._stop_engines = weakref.finalize(self, _close, worlds)
        try:
            self._for_each(
                lambda index: worlds.update({index: LuantiWorld(chosen, self.players, rules.dig_pause)}),
                range(size),
            )
        except BaseException:
            self.close()
            raise
        self.worlds = [worlds[index] for index in range(size)]
        self.observer = LuantiObserver(self.worlds, chosen, self._for_each)

    def reset(self, chosen: NDArray[np.bool_], world_seed: Any = None) -> None:
        world_seed = None if world_seed is None else checks.world_seed(world_seed)
        indices = np.flatnonzero(chosen).tolist()
        seeds = {index: self._draw_seed(index) if world_seed is None else world_seed for index in indices}
        self.started[chosen], self._events = False, []  # stays so if anything raises
        self._for_each(lambda index: self.worlds[index]._begin(seeds[index]), indices)
        for index in indices:
            seats, world = self._seats_of(index), self.worlds[index]
            for seat, body in enumerate(world._bodies, seats.start):
                self._infos[seat] = _info_of(body.info)
            self.scenario.build(cast(Any, world), np.random.default_rng(seeds[index] % 2**64))
            self.started[index], self.finished[seats], self.scores[seats] = True, False, 0.0
            self.elapsed[index], self._free_to_look[index] = 0, ()
            self.observer.expire(index, is_first=True)

    def limit_pitch(self, index: int, exempt: Sequence[int] = ()) -> None:
        self._free_to_look[index] = exempt

    def advance(
        self, reader: Any, actions: Any, most_ticks: int, on_tick: Callable[[], object] | None = None
    ) -> Results:
        keys, limit = read_keys(reader, actions, self.seats), self.options.max_ticks
        assert limit is not None
        for seat, row in enumerate(keys):
            if seat % self.players not in self._free_to_look[seat // self.players]:
                row["lowest_pitch"], row["highest_pitch"] = self._pitch_range
        rewards, ended, self._events = np.zeros(self.seats), self.finished.copy(), []
        self._infos = {seat: {"minetest_info": ""} for seat in range(self.seats)}
        ticks_each = 1 if on_tick else most_ticks

        def run(index: int) -> None:
            seats, ticks = self._seats_of(index), min(ticks_each, limit - int(self.elapsed[index]))
            self._run(index, keys[seats], ticks, rewards[seats], ended[seats])

        for _ in range(most_ticks // ticks_each):
            going = [
                index
                for index, elapsed in enumerate(self.elapsed.tolist())
                if elapsed < limit and not all(ended[self._seats_of(index)].tolist())
            ]
            if going:
                self._for_each(run, going)
            if going and on_tick:
                on_tick()
                keys = [{key: value for key, value in row.items() if key not in _ONCE_A_STEP} for row in keys]
        terminated, truncated = ended & ~self.finished, (self.elapsed >= limit).repeat(self.players) & ~ended
        self.scores += rewards
        self.finished = ended | truncated
        return rewards, terminated, truncated

    def _run(
        self, index: int, keys: list[Keys], ticks: int, rewards: NDArray[np.float64], ended: NDArray[np.bool_]
    ) -> None:
        report = self.worlds[index]._engine.change("step", keys=keys, ticks=ticks)
        self.elapsed[index] += report.ticks
        self.observer.expire(index)
        for player, body in enumerate(report.bodies):
            rewards[player] += body.reward
            ended[player] = body.has_ended
            if body.info != "":
                self._infos[index * self.players + player] = _info_of(body.info)
        for kind, agent, name, x, y, z, tick in report.events if index == 0 else ():
            self._events.append(Event(kind, None if agent < 0 else agent, name, 1, (x, y, z), tick))

    def infos_from_mods(self) -> Mapping[int, dict[str, Any]]:
        return self._infos

    def last_events(self) -> list[Event]:
        return list(self._events)

    def interface(self, seat: int, size: tuple[int, int]) -> NoScreens:
        return NoScreens()

    def close(self) -> None:
        self.closed = True
        self._stop_engines()
        self._for_each.pool.shutdown(wait=False)
