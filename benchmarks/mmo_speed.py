"""The tile game's `Env`, other sizes of `Batch`, and tasks, by the method of `mattock bench`."""

import tyro

from mattock.experiments.speed.contestants import InProcess, InSubprocess
from mattock.experiments.speed.own_games import mmo_batch
from mattock.experiments.speed.peer_script import nmmo
from mattock.experiments.speed.peers import NMMO, find_peers
from mattock.experiments.speed.rotation import rotate
from mattock.mmo.systems.item import Arrow
from mattock.mmo.task.base_predicates import HarvestItem
from mattock.mmo.task.task_api import OngoingTask, make_same_task
from mattock.progress import progress_bars


def tasks_of(function, **arguments):
    return lambda: make_same_task(function, range(1, 129), arguments, OngoingTask)


def Eating(gs, subject):
    return len(subject.event.EAT_FOOD) / 10


def main(peer: str | None = None, seconds: float = 5) -> None:
    """Time each for at least `seconds`. The ratios are to the first line.

    Args:
        peer: A Python that has nmmo 2.1.2, which is then the first line. See mmo_oracle.py.
    """
    harvest = tasks_of(HarvestItem, item=Arrow, level=1, quantity=100)
    contestants = {}
    if peer:
        if not (found := find_peers([peer]).get(NMMO)):
            raise SystemExit(f"{peer} has no nmmo")
        contestants["Neural MMO, 128 agents"] = InSubprocess(NMMO.package, found.python)
    contestants |= {
        "Env, 128 agents": InProcess(nmmo("mattock.mmo")),
        "Env, 128 agents, copy=False": InProcess(nmmo("mattock.mmo", copy=False)),
        "Env, 1,024 agents": InProcess(nmmo("mattock.mmo", "Large")),
        "Batch, 1 world of 128": InProcess(mmo_batch(worlds=1)),
        "Batch, 2 worlds of 1,024": InProcess(mmo_batch("Large", worlds=2)),
        "Batch, 16 × 128, a built-in predicate": InProcess(mmo_batch(make_task_fn=harvest)),
        "Batch, 16 × 128, a Python predicate": InProcess(mmo_batch(ticks=64, make_task_fn=tasks_of(Eating))),
        "Batch, 64 × 128, 2 threads": InProcess(mmo_batch(worlds=64, threads=2), cores=2),
    }
    with progress_bars() as report:
        tallies = rotate(contestants, seconds, report=report)
    first = next(iter(tallies.values()))
    if first.problem:
        raise SystemExit(f"Neural MMO failed: {first.problem}")
    print(f"{'':40}{'agent-steps/s':>14}{'× first':>8}{'reset, ms':>11}")
    for name, tally in tallies.items():
        rate = tally.steps_per_second
        print(f"{name:40}{rate:14,.0f}{rate / first.steps_per_second:8.1f}{tally.facts['reset_ms']:11.1f}")


if __name__ == "__main__":
    tyro.cli(main)
