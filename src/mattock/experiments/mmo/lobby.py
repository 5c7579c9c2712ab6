"""Plays whole episodes of the competition, with a side in each seat."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mattock.experiments.mmo.contestants import Side
from mattock.mmo import Batch
from mattock.mmo.competition.options import checked_changes
from mattock.mmo.competition.setup import Dealer, DealtGame, competition_config
from mattock.mmo.engine.state import NOTHING
from mattock.mmo.render.replay_helper import FileReplayHelper
from mattock.tasks.curriculum import Curriculum

_HELD_OUT_MAPS = {"TERRAIN_FLIP_SEED": True}


@dataclass(frozen=True)
class Forfeit:
    summary: str
    traceback: str


@dataclass
class Played:
    """Arrays are (worlds, agents)."""

    tasks: NDArray[np.int64]
    progress: NDArray[np.float64]  # the best that each task reached
    rewards: NDArray[np.float64]
    lifetimes: NDArray[np.int64]
    forfeits: dict[int, Forfeit] = field(default_factory=dict)  # of each side that raised


class Lobby:
    def __init__(
        self,
        tasks: Curriculum,
        dealer: Dealer,
        team_size: int,
        changes: Mapping[str, Any],
        worlds: int,
        threads: int | None,
    ) -> None:
        config = competition_config(
            tasks.tasks, dealer, team_size, False, _HELD_OUT_MAPS | checked_changes(changes)
        )
        self.batch = Batch(config, worlds, threads=threads)

    def play(
        self,
        sides: Sequence[Side],
        seating: NDArray[np.int64],
        seed: int,
        *,
        names: Sequence[str],
        replays: Sequence[Path] = (),
        shuffle_tasks: bool = False,
        may_forfeit: bool = False,
        on_tick: Callable[[float], None] = lambda fraction: None,
    ) -> Played:
        """World `w` has the seed `seed + w`. `seating` has each seat's side, or -1 in a spare world.

        The first worlds are saved as `replays`. A side that forfeits stands idle from then on.
        """
        batch, seeds = self.batch, range(seed, seed + len(seating))
        observations, info = batch.reset(seed)
        games = [cast(DealtGame, match.game) for match in batch.worlds]
        progress, paid = np.zeros((2, *batch.shape))
        played = Played(np.stack([game.dealt for game in games]), progress, paid, np.zeros(batch.shape, int))
        told = played.tasks
        if shuffle_tasks:
            told = np.stack(
                [np.random.default_rng(each).permutation(row) for each, row in zip(seeds, told, strict=True)]
            )
        helpers = {
            world: self._record(world, [names[side] for side in seating[world]])
            for world in range(len(replays))
        }

        def ask(index: int, method: Callable[..., Any], *arguments: Any) -> Any:
            try:
                return NOTHING if index in played.forfeits else method(*arguments)
            except (Exception, SystemExit) as error:
                if not may_forfeit:
                    raise
                played.forfeits[index] = Forfeit(
                    " ".join(f"{type(error).__name__}: {error}".split()), traceback.format_exc()
                )
                return NOTHING

        with ExitStack() as ending:
            for index, side in enumerate(sides):
                ending.callback(side.finish)
                ask(index, side.begin, seating == index, told, seeds)
            playing = seating[:, 0] >= 0
            while playing.any():
                acting = info["acting"] & playing[:, None]
                actions = np.full((*batch.shape, len(batch.heads)), NOTHING, np.int32)
                for index, side in enumerate(sides):
                    if (seats := acting & (seating == index)).any():
                        actions[seats] = ask(index, side.act, observations, seats)
                observations, rewards, _, _, info = batch.step(actions)
                played.rewards += rewards * acting
                played.lifetimes += acting
                for world in np.flatnonzero(playing & info["ended"]).tolist():
                    played.progress[world], playing[world] = games[world].outcomes()["max_progress"], False
                    if world in helpers:
                        helpers[world].save(replays[world])
                        batch.worlds[world].realm._replay_helper = None
                on_tick(played.lifetimes.max() / batch.config.HORIZON)
        return played

    def _record(self, world: int, names: Sequence[str]) -> FileReplayHelper:
        """In the replay, all of a side's teams are one, with its name."""
        match = self.batch.worlds[world]
        teams: dict[str, list[int]] = {}
        for agent, player in match.realm.players._everyone.items():
            teams.setdefault(names[agent - 1], []).append(agent)
            player.name = f"{names[agent - 1]} #{agent}"
        usual, match.config.TEAMS = match.config.TEAMS, teams
        helper = match.realm.record_replay(FileReplayHelper())
        helper.reset()
        match.config.TEAMS = usual
        return helper
