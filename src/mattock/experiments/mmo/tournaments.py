"""Rates entries by matches of 16 teams of 8, among those of similar rating."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, MattockError
from mattock.experiments.evaluation import one_torch_thread
from mattock.experiments.mmo.contestants import Contestant, Side
from mattock.experiments.mmo.entries import find_entries
from mattock.experiments.mmo.heldout import weigh
from mattock.experiments.mmo.lobby import Forfeit, Lobby
from mattock.experiments.mmo.ratings import Ratings, Standing
from mattock.files import write_atomically, write_csv
from mattock.mmo.curricula import load_curriculum
from mattock.progress import Report, silent
from mattock.tasks.curriculum import Curriculum

TEAM_SIZE = 8
_MOST = 10**6


@dataclass
class Tournament:
    leaderboard: list[Standing] = field(default_factory=list)
    matches: list[dict[str, Any]] = field(default_factory=list)  # a row for each entry in each match
    replays: list[Path] = field(default_factory=list)
    failures: dict[str, Forfeit] = field(default_factory=dict)  # the last of each entry that had any

    def _write(self, out: Path) -> None:
        ranked = [{"rank": rank, **asdict(each)} for rank, each in enumerate(self.leaderboard, start=1)]
        write_csv(out / "leaderboard.csv", ranked)
        write_csv(out / "matches.csv", self.matches)
        if self.failures:
            texts = [f"{name}\n{forfeit.traceback}" for name, forfeit in self.failures.items()]
            write_atomically(out / "forfeits.txt", "\n".join(texts).encode())


class _Absent(Side):
    """Stands in for an entry that could not be built, and so forfeits every match."""

    def __init__(self, error: BaseException) -> None:
        self._error, self._traceback = error, error.__traceback__

    def begin(self, *_: Any, **__: Any) -> Any:
        raise self._error.with_traceback(self._traceback)

    def act(self, *_: Any, **__: Any) -> Any:
        return self.begin()


def _join(name: str, entry: Contestant, lobby: Lobby, tasks: Curriculum) -> Side:
    try:
        return entry.join(lobby.batch, tasks)
    except MattockError as error:
        raise InputError(f"{name} cannot play: {error}") from None
    except (Exception, SystemExit) as error:
        return _Absent(error)


def tournament(
    folder: str | Path,
    out: str | Path | None = None,
    *,
    add: Sequence[str] | None = None,
    matches: int = 20,
    lobby_size: int = 16,
    replays: int = 3,
    seed: int = 0,
    config: Mapping[str, Any] | None = None,
    threads: int | None = None,
    report: Report = silent,
) -> Tournament:
    """Play the runs, checkpoints, .bot and .py files in `folder`, or one run's checkpoints, in matches.

    `add` names other entries, by default "scripted" and "random". A lobby has up to `lobby_size` entries,
    which share its teams. Each team gets the same 8 held-out tasks, and an entry's result is their mean
    progress. The tables and the last `replays` go to `out`, in place of an earlier tournament's.
    """
    checks.integer("matches", matches, 1, _MOST)
    checks.integer("lobby_size", lobby_size, 2, _MOST)
    first_replay = matches - checks.integer("replays", replays, 0, _MOST)
    out, entries = Path(folder, "tournament") if out is None else Path(out), find_entries(Path(folder), add)
    tasks, random = load_curriculum("heldout"), np.random.default_rng(checks.env_seed(seed))
    odds = weigh(tasks)[1] / 100

    def deal(agents: int, random: np.random.Generator) -> NDArray[np.int64]:
        return np.resize(random.choice(len(tasks), TEAM_SIZE, p=odds), agents)

    lobby = Lobby(tasks, deal, TEAM_SIZE, {} if config is None else config, 1, threads)
    teams = checks.integer("the number of teams", lobby.batch.shape[1] // TEAM_SIZE, 2, _MOST)
    names, ratings, result = list(entries), Ratings(list(entries), random), Tournament()
    with closing(lobby.batch), one_torch_thread():
        sides = [_join(name, entry, lobby, tasks) for name, entry in entries.items()]
        out.mkdir(parents=True, exist_ok=True)
        for stale in [*out.glob("match_[0-9]*.replay"), *out.glob("forfeits.txt")]:
            stale.unlink()
        for number in range(matches):
            report("Playing", number / matches, f"{number} of {matches} matches")
            chosen = ratings.lobby(min(lobby_size, teams))
            by_team = random.permutation(np.resize(random.permutation(len(chosen)), teams))
            seating, lobby_names = np.repeat(by_team, TEAM_SIZE)[None], [names[entry] for entry in chosen]
            files = [out / f"match_{number:04}.replay"] * (number >= first_replay)
            try:
                playing = [sides[entry] for entry in chosen]
                played = lobby.play(
                    playing, seating, seed + number, names=lobby_names, replays=files, may_forfeit=True
                )
            except KeyboardInterrupt as interrupt:
                if number:
                    interrupt.add_note(f"the leaderboard after {number} of {matches} matches is in {out}")
                raise
            rows = []
            for place, name in enumerate(lobby_names):
                seats, forfeit = seating == place, played.forfeits.get(place)
                score = None if forfeit else 100 * float(played.progress[seats].mean())
                row = {"match": number, "name": name, "teams": int(seats.sum()) // TEAM_SIZE, "score": score}
                rows.append(
                    row
                    | {
                        "lifetime": float(played.lifetimes[seats].mean()),
                        "forfeit": forfeit and forfeit.summary,
                    }
                )
            ratings.record(chosen, [row["score"] for row in rows])  # type: ignore[misc]
            result.matches += [
                row | {"rating": ratings.ratings[entry].mu} for entry, row in zip(chosen, rows, strict=True)
            ]
            result.failures |= {lobby_names[place]: forfeit for place, forfeit in played.forfeits.items()}
            result.replays, result.leaderboard = result.replays + files, ratings.leaderboard()
            result._write(out)  # after each match, so that an interrupt loses one at most
    report("Playing", 1, f"{matches} matches")
    return result
