"""Tasks in a single world, and the measures of what stands there."""

import numpy as np
import pytest

import mattock
from mattock.tasks import Attempt, Blocks, Broke, Built, Elapsed, Give, Has, Mobs, Standing, Task, Total


def attempt_at(success, *scene, world=None, **options):
    task = Task("test", "test", "Try.", scene, success, **options)
    return Attempt(task, world or mattock.World(terrain="flat"))


def is_met(measure, cells, block="cobblestone"):
    attempt = attempt_at(measure)
    for cell in cells:
        attempt.world.set_block(np.add(attempt.world.spawn_point, cell), block)
    attempt.world.step()
    return attempt.check()


RING = [(x, 0, z) for x in (2, 3, 4) for z in (2, 3, 4) if (x, z) != (3, 3)]


@pytest.mark.parametrize(
    ("layers", "cells", "met"),
    [
        (["###"], [(1, 0, 2), (2, 0, 2), (3, 0, 2)], True),
        (["###"], [(2, 1, -3), (2, 1, -2), (2, 1, -1)], True),
        (["###"], [(1, 0, 2), (2, 0, 2), (4, 0, 2)], False),
        (["###"], [(2, 0, 2), (2, 1, 2), (2, 2, 2)], False),
        (["###"], [(6, 0, 0), (7, 0, 0), (8, 0, 0)], True),
        (["###"], [(7, 0, 0), (8, 0, 0), (9, 0, 0)], False),
        (["#", "#", "#"], [(2, 0, 2), (2, 1, 2), (2, 2, 2)], True),
        (["### #.# ###"], RING, True),
        (["### #.# ###"], [*RING, (3, 0, 3)], False),
        (["### #?# ###"], [*RING, (3, 0, 3)], True),
        (["##", ".#"], [(2, 0, 2), (2, 0, 3), (2, 1, 2)], True),
        (["##", ".#"], [(2, 1, 2), (2, 1, 3), (2, 0, 2)], False),
    ],
)
def test_a_shape_counts_turned_any_way_but_not_tipped_over(layers, cells, met):
    assert is_met(Built("cobblestone", *layers), cells) == met


def test_other_blocks_do_not_count():
    assert is_met(Standing("#planks") == 8, RING, "birch_planks")
    assert not is_met(Standing("#planks") | Built("#planks", "##"), RING, "oak_log")


def test_a_survey_follows_a_restore_to_other_blocks_after_as_many_edits():
    attempt = attempt_at(Standing("bricks") >= 1)
    world, beside = attempt.world, np.add(attempt.world.spawn_point, (2, 0, 0))
    empty = world.snapshot()
    world.set_block(beside, "bricks")
    with_bricks = world.snapshot()
    world.restore(empty)
    world.set_block(beside, "cobblestone")
    world.step(ticks=5)
    assert not attempt.check()
    world.restore(with_bricks)
    world.step()
    assert attempt.check()


def test_a_survey_follows_the_spawn_point():
    attempt = attempt_at(Standing("bricks") >= 1)
    world, far = attempt.world, np.add(attempt.world.spawn_point, (30, 0, 0))
    world.set_block(far, "bricks")
    world.step()
    assert not attempt.check()
    world.spawn_point = np.add(far, (2, 0, 0))
    world.step()
    assert attempt.check()


def test_placing_and_breaking_one_block_again_and_again_builds_nothing():
    attempt = attempt_at(Standing("tnt") >= 2, Give("tnt", 16))
    world, player, placed = attempt.world, attempt.world.players[0], 0
    player.teleport(player.position, yaw=0, pitch=40)
    for action in [{"use": 1}, {"attack": 1}, {}] * 5 + [{"use": 1}, {"camera": (0, 90)}]:
        placed += sum(event.kind == "place" for event in world.step(action))
        assert not attempt.check()
    assert placed == 6
    world.step({"use": 1})
    assert attempt.check()


def test_time_counts_from_the_start_of_the_attempt_and_the_last_tick_is_in_time():
    world = mattock.World(terrain="flat")
    world.step(ticks=50)
    for needed, solved in (10, True), (11, False):
        attempt = attempt_at(Elapsed() >= needed, world=world, max_ticks=10)
        for _ in range(12):
            world.step()
            attempt.check()
        assert (attempt.solved, attempt.failed) == (solved, not solved)


def test_asking_twice_counts_a_step_once():
    attempt = attempt_at(Total(Broke()) >= 2)
    attempt.world.set_block(attempt.world.players[0].eye_position, "tnt")
    assert [event.kind for event in attempt.world.step({"attack": 1})].count("break") == 1
    assert not any(attempt.check() for _ in range(3))


def test_a_death_loses_for_good():
    attempt = attempt_at(Has("stick"))
    attempt.world.players[0].health = 0
    attempt.world.step()
    attempt.check()
    attempt.world.players[0].give("stick")
    attempt.world.step({"drop": 1})
    assert (attempt.check(), attempt.failed) == (False, True)


def test_a_scene_clears_what_was_there():
    world = mattock.World(terrain="flat")
    world.players[0].give("oak_planks")
    world.summon("cow", world.spawn_point)
    attempt = Attempt("CRAFT_PLANKS", world)
    assert (world.players[0].inventory.counts(), world.entities()) == ({"oak_log": 1}, [])
    world.step()
    assert not attempt.check()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Attempt("hunt_cows", mattock.World(terrain="flat")), "did you mean 'hunt_cow'"),
        (lambda: Attempt("hunt_cow", None), "needs a mattock.World"),
        (lambda: Built("stone"), "a shape is"),
        (lambda: Built("stone", "## #"), "a shape is"),
        (lambda: Built("stone", "#x"), "a shape is"),
        (lambda: Built("stone", ["#"]), "a shape is"),
        (lambda: Built("stone", "####", reach=1), "does not fit"),
        (lambda: Task("a", "b", "", [], Has("dirt")), "instruction must be"),
        (lambda: Task("a", "b", "C.", Give("dirt"), Has("dirt")), "must be a list"),
        (lambda: attempt_at(True), "must be a measure"),
        (lambda: attempt_at(Has("dirt"), max_ticks=0), "max_ticks"),
        (lambda: attempt_at(Has("dirt"), Blocks("stone", 500)), "no room"),
        (lambda: attempt_at(Has("dirt"), Mobs("cwo")), "did you mean 'cow'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(mattock.InputError, match=message):
        mistake()


def test_an_item_counts_though_no_event_brought_it():
    attempt = attempt_at(Has("stick"))
    attempt.world.step()
    assert not attempt.check()
    attempt.world.command("/give @p stick")
    assert attempt.world.step() == []
    assert attempt.check()


def test_a_number_can_be_divided_by_a_measure():
    assert is_met(4 / Standing("cobblestone") == 0.5, RING)
