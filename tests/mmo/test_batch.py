import numpy as np
import pytest
from mmo_setups import MIDDLE, small, staged

import mattock.mmo as nmmo
from mattock import InputError, StateError
from mattock.mmo import material
from mattock.mmo.core.game_api import TeamBattle
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.measures import Column, Happened, TaskReward
from mattock.mmo.systems import item
from mattock.mmo.task.base_predicates import StayAlive, TickGE
from mattock.mmo.task.task_api import make_same_task
from mattock.mmo.task.task_spec import TaskSpec
from mattock.tasks import Change, Has, Once

HERE, BESIDE = (MIDDLE, MIDDLE), (MIDDLE, MIDDLE + 1)


def idle(batch):
    return np.full((*batch.shape, len(batch.heads)), -1)


def test_what_agents_share_is_there_once():
    specs = [TaskSpec(StayAlive, embedding=[1, 2, 3, 4]), TaskSpec(TickGE, embedding=[5, 6, 7, 8])]
    batch = nmmo.Batch(small(CURRICULUM=specs), worlds=3)
    for seed in range(2):
        observations, _ = batch.reset(seed)
        expected = [[task.embedding for task in world.tasks] for world in batch.worlds]
        assert (batch.embeddings[observations["Task"]] == expected).all() and len(batch.embeddings) == 2
    assert observations["Market"].shape == (3, 384, 16) and observations["Entity"].shape == (3, 16, 100, 31)
    with pytest.raises(ValueError, match="read-only"):
        observations["Entity"][0] = 1


def test_sampled_actions_are_allowed_and_uniform():
    batch = nmmo.Batch(staged([HERE] * 500, {BESIDE: material.Stone}), seed=0)
    masks = batch.reset()[0]["ActionTargets"]
    actions = batch.sample_actions()
    for head, chosen in zip(batch.heads, actions.T, strict=True):
        assert np.take_along_axis(masks[head.verb][head.argument][0], chosen, axis=1).all()
        if head.verb == "Move":
            assert np.bincount(chosen[:, 0]) == pytest.approx([125, 125, 0, 125, 125], abs=30)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64])
def test_integers_of_any_width(dtype):
    batch = nmmo.Batch(staged([HERE, HERE], systems=["Terrain"]))
    batch.reset()
    batch.step(np.array([[[2], [np.iinfo(dtype).max]]], dtype))
    assert [player.pos for player in batch.worlds[0].realm.players.values()] == [BESIDE, HERE]


def test_mistakes():
    batch = nmmo.Batch(small(), worlds=2)
    with pytest.raises(StateError, match="reset"):
        batch.step(idle(batch))
    batch.reset()
    for wrong in idle(batch)[0], idle(batch).astype(float), {1: {}}:
        with pytest.raises(InputError, match=r"integers of shape \(2, 16, 13\)"):
            batch.step(wrong)
    with pytest.raises(InputError, match="worlds must be from 1 to 65,536"):
        nmmo.Batch(small(), worlds=10**9)
    with pytest.raises(InputError, match="Has measures the voxel game"):
        nmmo.Batch(small(), reward=Has("stick") + TaskReward())


def test_an_episode_is_cut_when_few_survive():
    batch = nmmo.Batch(staged([HERE, BESIDE], {(MIDDLE, MIDDLE + 2): material.Water}), survivors=1)
    batch.reset()
    steps = [batch.step(idle(batch))[2:] for _ in range(26)]
    (terminated, truncated, info), after = steps[24], steps[25][2]
    assert terminated.tolist() == [[True, False]] and truncated.tolist() == [[False, True]]
    assert info["ended"].all() and not info["acting"].any() and after["first"].all() and after["acting"].all()
    assert batch.worlds[0].game.history[-2]["winners"] == [2]


def test_a_battle_ends_with_its_winners():
    keys = {"PLAYER_N": 3, "TEAMS": {0: [1], 1: [2, 3]}, "GAME_PACKS": [(TeamBattle, 1)], "NPC_N": 0}
    batch = nmmo.Batch(small(["Combat"], DEATH_FOG_ONSET=0, DEATH_FOG_FINAL_SIZE=15, **keys), seed=0)
    observations, info = batch.reset()
    actions, (row, col, _) = idle(batch), observations["Tile"][0, 1, 112]
    actions[0, 1, -1] = 1 if row == 16 else 0 if row == 48 else 2 if col == 16 else 3
    while not info["ended"][0]:
        info = batch.step(actions)[4]
    assert batch.worlds[0].game.winners == [2, 3] and batch.worlds[0].realm.tick < 20


def test_scripts_and_python_predicates_run_in_a_batch():
    class Northward(nmmo.Scripted):
        def __call__(self, obs):
            return {"Move": {"Direction": 0}}

    def Northing(gs, subject):
        return (MIDDLE - subject.row[0]) / 8

    config = staged([HERE, HERE], PLAYERS=[Northward, nmmo.Agent])
    batch = nmmo.Batch(config, worlds=2, make_task_fn=lambda: make_same_task(Northing, [1, 2]))
    batch.reset()
    assert batch.step(idle(batch))[1].tolist() == [[0.125, 0]] * 2


def test_measures_shape_the_reward_and_start_again_with_each_episode():
    reward = TaskReward() + 10 * Once(Happened("harvest_item", item.Potion)) + 100 * Change(Column("water"))
    batch = nmmo.Batch(
        staged([HERE, BESIDE], {HERE: material.Herb}, PROFESSION_HERB_RESPAWN=1, HORIZON=2), 2, reward=reward
    )
    batch.reset()
    rewards = [batch.step(idle(batch))[1][1].tolist() for _ in range(4)]
    assert rewards == [[-489.5, -499.5], [-499.5, -499.5], [0, 0], [-489.5, -499.5]]
    assert batch.events[["world", "kind", "actor", "object", "count", "row"]].tolist() == [
        (world, EventCode.HARVEST_ITEM, 1, 17, 1, MIDDLE) for world in range(2)
    ]


def test_worlds_share_no_task_and_do_not_reset_alone():
    tasks = make_same_task(StayAlive, [1])
    with pytest.raises(InputError, match="make new ones at each call"):
        nmmo.Batch(small(), worlds=2, make_task_fn=lambda: tasks).reset()
    batch = nmmo.Batch(small())
    batch.reset()
    batch.worlds[0]._begin()
    with pytest.raises(StateError, match="reset by itself"):
        batch.step(idle(batch))
