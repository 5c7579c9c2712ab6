"""Rates entries by matches of 16 teams of 8, among those of similar rating."""

import statistics
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openskill.models import PlackettLuce

from mattock import checks
from mattock.experiments.evaluation import one_torch_thread
from mattock.experiments.mmo.entries import find_entries
from mattock.experiments.mmo.heldout import weigh
from mattock.experiments.mmo.lobby import Lobby
from mattock.files import write_atomically, write_csv
from mattock.mmo.curricula import load_curriculum
from mattock.progress import Report, silent

__all__ = ["Standing", "Tournament", "tournament"]

TEAM_SIZE = 8
_FORFEIT = -1.0  # below any score


@dataclass(frozen=True)
class Standing:
    name: str
    rating: float  # OpenSkill's estimate of its skill. All begin at 25
    deviation: float  # of that estimate
    matches: int
    score: float | None  # its mean progress in percent, which depends on whom it met
    forfeits: int


@dataclass(frozen=True)
class Tournament:
    leaderboard: list[Standing]  # by the rating less three deviations
    matches: list[dict[str, Any]]  # a row for each entry in each match
    replays: list[Path]
    failures: dict[str, str]  # the last traceback of each entry that forfeited


@dataclass
class _Record:
    rating: Any
    scores: list[float] = field(default_factory=list)  # of the matches that it did not forfeit
    matches: int = 0

    def standing(self, name: str) -> Standing:
        score = statistics.fmean(self.scores) if self.scores else None
        return Standing(
            name, self.rating.mu, self.rating.sigma, self.matches, score, self.matches - len(self.scores)
        )


def match_by_rating(
    ratings: Sequence[Any], matches: Sequence[int], size: int, random: np.random.Generator
) -> list[int]:
    """One who has played least, and those nearest in rating. Each rating is drawn from its uncertainty."""
    anchor = int(np.argmin(np.array(matches) + random.random(len(matches))))
    drawn = random.normal([each.mu for each in ratings], [each.sigma for each in ratings])
    gaps = np.abs(drawn - drawn[anchor])
    return [int(each) for each in np.argsort(gaps, kind="stable")[:size]]


def tournament(
    folder: str | Path,
    out: str | Path | None = None,
    *,
    add: Sequence[str] = ("scripted", "random"),
    matches: int = 20,
    lobby_size: int = 16,
    replays: int = 3,
    seed: int = 0,
    config: Mapping[str, Any] | None = None,
    threads: int | None = None,
    report: Report = silent,
) -> Tournament:
    """Play the runs, checkpoints and .py files in `folder`, or one run's checkpoints, against each other.

    A lobby has up to `lobby_size` entries, which share its teams. Each team gets the same 8 held-out tasks,
    and an entry's result is their mean progress. The tables and the last `replays` go to `out`.
    """
    matches, replays = (
        checks.integer("matches", matches, 1, 10**6),
        checks.integer("replays", replays, 0, 10**6),
    )
    lobby_size, random = (
        checks.integer("lobby_size", lobby_size, 2, 10**6),
        np.random.default_rng(checks.env_seed(seed)),
    )
    out, entries = Path(folder, "tournament") if out is None else Path(out), find_entries(Path(folder), add)
    tasks, model, names = load_curriculum("heldout"), PlackettLuce(), list(entries)
    odds = weigh(tasks)[1] / 100

    def deal(agents: int, random: np.random.Generator) -> NDArray[np.int64]:
        return np.resize(random.choice(len(tasks), TEAM_SIZE, p=odds), agents)

    lobby = Lobby(tasks, deal, TEAM_SIZE, config or {}, 1, threads)
    teams = checks.integer("the number of teams", lobby.batch.shape[1] // TEAM_SIZE, 2, 10**6)
    records = [_Record(model.rating()) for _ in names]
    result = Tournament([], [], [], {})
    with closing(lobby.batch), one_torch_thread():
        sides = [
            entry.join(lobby.batch, tasks) for entry in entries.values()
        ]  # refuses those of other spaces
        out.mkdir(parents=True, exist_ok=True)
        for number in range(matches):
            report("Playing", number / matches, f"{number} of {matches} matches")
            played_so_far = [record.matches for record in records]
            chosen = match_by_rating(
                [each.rating for each in records], played_so_far, min(lobby_size, teams), random
            )
            by_team = random.permutation(np.resize(random.permutation(len(chosen)), teams))
            seating = np.repeat(by_team, TEAM_SIZE)[None]
            files = [out / f"match_{number:04}.replay"] if number >= matches - replays else []
            lobby_names = [names[entry] for entry in chosen]
            played = lobby.play(
                [sides[entry] for entry in chosen],
                seating,
                seed + number,
                names=lobby_names,
                replays=files,
                may_forfeit=True,
            )
            scores = [
                _FORFEIT
                if place in played.forfeits
                else 100 * float(played.progress[seating == place].mean())
                for place in range(len(chosen))
            ]
            ratings = model.rate([[records[entry].rating] for entry in chosen], scores=scores)
            for place, (entry, score, [rating]) in enumerate(zip(chosen, scores, ratings, strict=True)):
                record, forfeit = records[entry], played.forfeits.get(place)
                record.rating, record.matches = rating, record.matches + 1
                record.scores += [] if forfeit else [score]
                result.failures.update({names[entry]: forfeit} if forfeit else {})
                row = {"match": number, "name": names[entry], "teams": int((by_team == place).sum())}
                row |= {
                    "score": None if forfeit else score,
                    "lifetime": float(played.lifetimes[seating == place].mean()),
                }
                result.matches.append(
                    row | {"rating": rating.mu, "forfeit": forfeit and forfeit.splitlines()[-1]}
                )
            result.replays.extend(files)
            standings = (record.standing(name) for name, record in zip(names, records, strict=True))
            result.leaderboard[:] = sorted(standings, key=lambda each: 3 * each.deviation - each.rating)
            _write(result, out)  # after each match, so that an interrupt loses one at most
    report("Playing", 1, f"{matches} matches")
    return result


def _write(result: Tournament, out: Path) -> None:
    ranked = [{"rank": rank, **asdict(standing)} for rank, standing in enumerate(result.leaderboard, start=1)]
    write_csv(out / "leaderboard.csv", ranked)
    write_csv(out / "matches.csv", result.matches)
    if result.failures:
        write_atomically(
            out / "forfeits.txt",
            "\n".join(f"{name}\n{text}" for name, text in result.failures.items()).encode(),
        )
    else:
        (out / "forfeits.txt").unlink(missing_ok=True)
