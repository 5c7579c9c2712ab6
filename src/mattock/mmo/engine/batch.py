"""Runs many realms in one call. Threads take them from a shared counter."""

from typing import Annotated

from mattock.jit import REFERENCE, Pool, Struct, kernel
from mattock.jit.simd import fetch_and_add
from mattock.mmo.engine.goals import judge
from mattock.mmo.engine.observing import observe
from mattock.mmo.engine.population import replace_dead_npcs
from mattock.mmo.engine.state import Realm
from mattock.mmo.engine.tick import run_tick

TICK, RESTOCK, OBSERVE = 1, 2, 4


class Job(Struct):
    realm: Annotated[Realm, REFERENCE]


class Work(Struct):
    jobs: Pool[Job]
    stages: Pool[int]  # for each realm, which of TICK, RESTOCK and OBSERVE to run
    taken: Pool[int]


@kernel
def run_stages(realm: Realm, stages: int) -> None:
    """Games and scripts get their turn between the stages."""
    if stages & TICK:
        run_tick(realm)
    if stages & RESTOCK:
        replace_dead_npcs(realm)
    if stages & OBSERVE:
        observe(realm)
        if realm.tick:
            judge(realm)
    summary = realm.output.summary[0]
    summary.tick, summary.survivors, summary.deaths = realm.tick, realm.survivors, realm.deaths
    summary.event_room = len(realm.events) - realm.event_count


@kernel
def run_work(work: Work) -> None:
    index = fetch_and_add(work.taken, 0, 1)
    while index < len(work.jobs):
        run_stages(work.jobs[index].realm, work.stages[index])
        index = fetch_and_add(work.taken, 0, 1)
