"""The table of `mattock bench`: mattock beside the peers that are installed, on one core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from mattock import checks
from mattock.experiments.speed import own_games
from mattock.experiments.speed.contestants import Contestant, InProcess, InSubprocess
from mattock.experiments.speed.peer_script import Game
from mattock.experiments.speed.peers import CRAFTAX, CRAFTER, NMMO, VIZDOOM, Installation, Peer, find_peers
from mattock.experiments.speed.rotation import Tally, require_duration, rotate
from mattock.jit.compiler import vector_instructions
from mattock.processor import CAN_PIN, cpu_name
from mattock.progress import Report, silent


class Row(NamedTuple):
    ours: Mapping[str, Callable[[], Contestant]]
    peers: tuple[Peer, ...] = ()
    yardstick: str | None = None  # one of ours, with which the others are compared


@dataclass(frozen=True)
class Figure:
    row: str
    name: str
    version: str | None = None  # None for ours, and for a peer that is not installed
    problem: str | None = None  # why there is no speed
    steps_per_second: float | None = None
    steps: int = 0
    seconds: float = 0.0
    ratios: dict[str, float] = field(default_factory=dict)  # to other figures, by their names
    cpu_share: float | None = None  # of the wall time of our turns; well under 1 if the core was shared
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SpeedTable:
    cpu: str
    vectors: str | None
    pinned: bool
    figures: list[Figure]


def _here(game: Callable[..., Game], **options: Any) -> Callable[[], Contestant]:
    return lambda: InProcess(game(**options))


def _weighed(**options: Any) -> Callable[[], Contestant]:
    return partial(InSubprocess, f"{own_games.__name__}:weighed_treechop", options=options)


_NO_PIXELS = ("blocks", "state", "mobs", "inventory")
ROWS = {
    "treechop": Row(
        {
            "Treechop, 64×64": _here(own_games.treechop),
            "Treechop, 160×120": _here(own_games.treechop, worlds=16, size=(160, 120)),
        },
        (VIZDOOM,),
    ),
    "survival": Row({"Survival, 64×64": _here(own_games.survival, ticks=3000)}, (CRAFTAX, CRAFTER)),
    "no-pixels": Row({"Survival, no pixels": _here(own_games.survival, ticks=9000, observe=_NO_PIXELS)}),
    "simulator": Row({"MinecraftSim": _here(own_games.simulator)}),
    "mmo": Row({"Tile game, batched": _here(own_games.mmo_batch)}, (NMMO,)),
    "scaling": Row(
        {"64 worlds": _weighed(worlds=64), "1,024 worlds": _weighed(worlds=1024)}, yardstick="64 worlds"
    ),
}


def measure_table(
    rows: Sequence[str] = (), *, seconds: float = 5, peer_pythons: Sequence[str] = (), report: Report = silent
) -> SpeedTable:
    """All rows, unless some are named. Each figure is timed for at least `seconds`."""
    require_duration(seconds)
    chosen = dict.fromkeys(checks.choice("row", row, ROWS) for row in rows or ROWS)
    installed = find_peers(peer_pythons)
    figures = [figure for row in chosen for figure in _measure_row(row, installed, seconds, report)]
    return SpeedTable(cpu_name(), vector_instructions(), CAN_PIN, figures)


def _measure_row(
    key: str, installed: Mapping[Peer, Installation], seconds: float, report: Report
) -> list[Figure]:
    row = ROWS[key]
    contestants = {name: enter() for name, enter in row.ours.items()}
    for peer in row.peers:
        if peer in installed:
            contestants[peer.name] = InSubprocess(peer.package, installed[peer].python)
    tallies = rotate(contestants, seconds, key, report)
    rates = {name: tally.steps_per_second for name, tally in tallies.items() if not tally.problem}
    rivals = [name for name in rates if name not in row.ours or name == row.yardstick]

    figures = []
    for name in row.ours:
        tally, extras = tallies[name], dict[str, Any]()
        if name in rates:
            extras["ratios"] = {rival: rates[name] / rates[rival] for rival in rivals if rival != name}
            extras["cpu_share"] = tally.cpu_seconds / tally.wall_seconds
        figures.append(_figure(key, name, tally, **extras))
    for peer in row.peers:
        figures.append(
            _figure(key, peer.name, tallies[peer.name], version=installed[peer].version)
            if peer in installed
            else Figure(key, peer.name, problem=f"is not installed: {peer.to_install}")
        )
    return figures


def _figure(row: str, name: str, tally: Tally, **extras: Any) -> Figure:
    if tally.problem:
        return Figure(row, name, problem=f"failed: {tally.problem}", **extras)
    measured = {"steps_per_second": tally.steps_per_second, "facts": tally.facts, **extras}
    return Figure(row, name, steps=tally.steps, seconds=tally.seconds, **measured)
