"""A batch of episodes of one scenario. The single, vector and parallel envs are thin faces over it.

A seat is one player of one world. Actions, observations and rewards have a row for each seat.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import msgspec
import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from mattock import checks
from mattock.content import Content
from mattock.engine.batch import Snapshot, require_memory
from mattock.envs.options import parse_options
from mattock.envs.registry import canonical_name, engine_of, load_scenario
from mattock.envs.scenario import FIRST_EVAL_SEED, Scenario
from mattock.errors import InputError, StateError
from mattock.loading import load_object
from mattock.masks import all_of
from mattock.tasks.dealer import Dealer
from mattock.world import Event
from mattock.world.world import MAX_PLAYERS

_LEAST_BYTES_A_WORLD = 2**18

Results = tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]  # reward, terminated, truncated


@dataclass(frozen=True, eq=False)
class EpisodeSnapshot:
    """One episode at one moment: its world, the scenario's memory, the frame stack and the seeds to come."""

    scenario: str
    world: Snapshot
    memory: NDArray[np.void]
    kept: tuple[NDArray[Any], ...]
    elapsed: int
    scores: NDArray[np.float64]
    finished: NDArray[np.bool_]
    seeds: Mapping[str, Any]
    frames: NDArray[np.uint8] | None


class Observations(Protocol):
    space: Space[Any]

    def read(self, index: int | slice, copy: bool) -> Any: ...


def draw_eval_seed(generator: np.random.Generator) -> int:
    return FIRST_EVAL_SEED + int(generator.integers(FIRST_EVAL_SEED))


def players_in(scenario: Scenario, asked: int | None) -> int:
    name, usual = (
        type(scenario).__name__,
        checks.integer("a scenario's players", scenario.players, 1, MAX_PLAYERS),
    )
    if asked is None or asked == usual:
        return usual
    if usual == 1 and engine_of(type(scenario)).is_native:
        raise InputError(
            f"{name} is for one player; a subclass with players = {asked} can set the scene for more"
        )
    return checks.integer(f"the players of {name}", asked, 1, min(scenario.max_players, MAX_PLAYERS))


def open_episodes(
    scenario: str | type[Scenario],
    threads: int,
    options: Mapping[str, Any],
    count_worlds: Callable[[int], int],
) -> "Episodes":
    """In the scenario's engine. `count_worlds` is told how many players each world has."""
    episodes: Episodes = load_object(engine_of(scenario).episodes)(scenario, threads, options, count_worlds)
    return episodes


class Episodes(ABC):
    """What does not depend on the engine: seats, seeds and scores."""

    content: Content
    actions: Any  # has the action `space`, and is the usual reader for `advance`
    observer: Observations
    worlds: Sequence[Any]
    elapsed: NDArray[np.int64]  # the ticks of each world's episode

    def __init__(
        self, scenario: str | type[Scenario], options: Mapping[str, Any], count_worlds: Callable[[int], int]
    ) -> None:
        given = parse_options(options, scenario)
        self.source = scenario if isinstance(scenario, type) else canonical_name(scenario)
        self.scenario = rules = load_scenario(self.source)(**given.scenario_options)
        self.is_native = engine_of(self.source).is_native
        self.players = players = players_in(rules, given.players)
        vars(rules)["players"] = players  # so that its methods can read the number
        size = count_worlds(players)
        self.seats = seats = size * players
        observe, max_ticks = given.observe or rules.observe, given.max_ticks or rules.max_ticks
        self.options = msgspec.structs.replace(given, observe=observe, max_ticks=max_ticks, players=players)
        self._pitch_range = [-90.0, 90.0]
        if given.actions == "discrete":
            limits = checks.parts("pitch_range", rules.pitch_range, "lowest, highest")
            self._pitch_range = [checks.number("pitch_range", limit, -90, 90) for limit in limits]
        require_memory(size * _LEAST_BYTES_A_WORLD, f"{seats:,} envs")
        self.generators = [np.random.default_rng() for _ in range(size)]
        self.started = np.zeros(size, np.bool_)
        self.scores, self.finished = np.zeros(seats), np.zeros(seats, np.bool_)
        self.dealer: Dealer | None = None
        self.closed = False

    @property
    def over(self) -> NDArray[np.bool_]:
        """The worlds in which every player has finished."""
        return (
            self.finished.copy()
            if self.players == 1
            else np.asarray(self.finished.reshape(-1, self.players).all(axis=1))
        )

    def _seats_of(self, index: int) -> slice:
        return slice(index * self.players, (index + 1) * self.players)

    def require_ready(self, what: str, started: bool = True) -> None:
        if self.closed:
            raise StateError(f"cannot {what}: the env has been closed")
        if started and not all_of(self.started):
            raise StateError(f"cannot {what} before reset() has been called")

    def _draw_seed(self, index: int) -> int:
        if self.options.split == "eval":
            return draw_eval_seed(self.generators[index])
        seed = int(self.generators[index].integers(self.options.world_pool or FIRST_EVAL_SEED))
        return seed if self.dealer is None else self.dealer.deal(seed, self.generators[index])

    @abstractmethod
    def reset(self, chosen: NDArray[np.bool_], world_seed: Any = None) -> None:
        """Begin afresh in the chosen worlds."""

    def step(self, actions: Any, on_tick: Callable[[], object] | None = None) -> Results:
        """A finished player stands still, with all three results zero."""
        return self.advance(self.actions, actions, self.options.frame_skip, on_tick)

    @abstractmethod
    def advance(
        self, reader: Any, actions: Any, most_ticks: int, on_tick: Callable[[], object] | None = None
    ) -> Results:
        """A step of another length, or with another kind of action, than the options say."""

    @abstractmethod
    def limit_pitch(self, index: int, exempt: Sequence[int] = ()) -> None:
        """Hold a world's players to the scenario's range, but for the `exempt`."""

    @abstractmethod
    def infos_from_mods(self) -> Mapping[int, dict[str, Any]]:
        """Of the last step or reset, by seat."""

    @abstractmethod
    def last_events(self) -> list[Event]:
        """Of the first world's latest step."""

    @abstractmethod
    def interface(self, seat: int, size: tuple[int, int]) -> Any:
        """What a person in the first world plays through, with the methods of `screens.Interface`."""

    @abstractmethod
    def close(self) -> None: ...

    def achievements(self) -> dict[str, NDArray[np.bool_]]:
        return {}

    def seat_info(self, seat: int) -> dict[str, Any]:
        info = self.infos_from_mods().get(seat, {}) | {"score": float(self.scores[seat])}
        if achievements := self.achievements():
            info["achievements"] = {name: bool(met[seat]) for name, met in achievements.items()}
        return info

    def snapshot(self, index: int) -> EpisodeSnapshot:
        raise StateError("only mattock's own engine has snapshots, so no other env can be copied mid-episode")

    def restore(self, snapshots: Mapping[int, EpisodeSnapshot]) -> None:
        raise StateError("only mattock's own engine has snapshots")

    def snapshots(self) -> dict[int, EpisodeSnapshot]:
        return {index: self.snapshot(index) for index in np.flatnonzero(self.started).tolist()}

    def render(self, seats: Sequence[int]) -> tuple[NDArray[np.uint8], ...]:
        self.require_ready("render")
        return tuple(
            self.worlds[seat // self.players].render(
                player=seat % self.players, view_distance=self.options.view_distance
            )
            for seat in seats
        )
