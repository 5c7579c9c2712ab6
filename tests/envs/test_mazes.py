import gymnasium
import numpy as np
import pytest

import mattock
from mattock.mazes import MazeDesign

NORTH, EAST, SOUTH, WEST, CRAFT = range(5)


def maze_env(drawing, crafting="known", **options):
    env = mattock.make("lavamaze", scenario_options={"drawing": drawing, "crafting": crafting}, **options)
    env.reset(seed=0)
    return env


def play(env, *actions):
    """The rewards, and whether the episode has ended."""
    results = [env.step(action) for action in actions]
    return [reward for _, reward, *_ in results], results[-1][2]


def test_the_cliff_has_gymnasiums_transitions():
    ours, theirs = mattock.make("cliffwalk"), gymnasium.make("CliffWalking-v1").unwrapped
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    start, _ = ours.reset(seed=0)
    assert start == theirs.reset(seed=0)[0]
    saved, unexplored = {start: ours.snapshot()}, [start]
    while unexplored:
        state = unexplored.pop()
        for action in range(4):
            ours.restore(saved[state])
            following, reward, has_ended, *_ = ours.step(action)
            assert [(1.0, following, reward, has_ended)] == theirs.P[state][action]
            if following not in saved and not has_ended:
                saved[following] = ours.snapshot()
                unexplored.append(following)
    assert len(saved) == 37


def test_the_cliff_is_as_deadly_every_time():
    env = mattock.make("cliffwalk")
    env.reset(seed=0)
    assert play(env, *[EAST] * 300) == ([-100] * 300, False)


@pytest.mark.parametrize("way", [NORTH, EAST, WEST])
def test_the_engines_lava_kills(way):
    env = maze_env("S~\n.E")
    assert play(env, way) == ([-101], True)
    assert [(event.kind, event.object) for event in env.last_events()] == [("hurt", "lava"), ("die", "lava")]


def test_a_wall_costs_an_action():
    observation, reward, has_ended, *_ = maze_env("S#\n.E").step(EAST)
    assert (observation, reward, has_ended) == (0, -1, False)


@pytest.mark.parametrize("frame_skip", [1, 4])
def test_items_are_picked_up_in_their_own_cells_and_crafted(frame_skip):
    env = maze_env("S.**.E\nrewards: 20, 100", frame_skip=frame_skip)
    inventory = env.world.players[0].inventory
    assert play(env, EAST, EAST, CRAFT, EAST) == ([-1, 19, -1, 99], False)
    assert (inventory.count("iron_ingot"), inventory.count("flint")) == (1, 1)
    assert play(env, CRAFT, WEST, EAST, EAST, EAST) == ([-1, -1, -1, -1, 99], True)
    assert (inventory.count("flint"), inventory.count("flint_and_steel")) == (0, 1)


def test_the_exit_pays_only_for_everything():
    assert play(maze_env("*SE"), EAST) == ([-1], True)
    assert play(maze_env("*SE"), WEST, EAST, EAST) == ([49, -1, -1], True)
    assert play(maze_env("*SE", "none"), WEST, EAST, EAST) == ([49, -1, 99], True)
    assert play(maze_env("***SE\n~~~*~"), WEST, WEST, WEST, CRAFT, *[EAST] * 4)[0][-1] == -1


def test_the_key_opens_a_gate():
    env = maze_env("*SE", "key")
    for _ in range(2):
        assert play(env, EAST, WEST, EAST, EAST) == ([-1, 49, -1, -1], False)
        assert play(env, CRAFT, EAST) == ([-1, 99], True)
        env.reset()


@pytest.mark.parametrize("items", [1, 2, 3, 32])
def test_exactly_one_recipe_is_there_to_discover(items):
    env = maze_env("S" + "*" * items + "E", "discover")
    play(env, *[EAST] * items)
    holding, crafted = env.snapshot(), []
    for action in range(CRAFT, env.action_space.n):
        env.restore(holding)
        env.step(action)
        crafted += [event.object for event in env.last_events()]
    assert env.action_space.n == 9 and crafted == [env.scenario.puzzle.target]
    assert env.scenario.puzzle.target.replace("_", " ") not in env.scenario.describe_goal(env.world)


def test_the_state_is_the_place_and_the_inventory():
    envs = mattock.make_vec("lavamaze", 8, scenario_options={"size": 4, "items": 4, "lava": 0})
    envs.reset(seed=0)
    puzzle, stages = envs.scenario.puzzle, set()
    for actions in np.random.default_rng(0).choice(5, (400, 8), p=[0.15, 0.3, 0.3, 0.15, 0.1]):
        for index, world in zip(envs.step(actions)[0], envs.worlds, strict=True):
            (row, column), stage = puzzle.state_of(index)
            assert world.players[0].position == (column + 0.5, 4, row + 0.5)
            assert sorted(puzzle.held(stage)) == sorted(
                stack[0] for stack in world.players[0].inventory if stack
            )
            stages.add(stage)
    assert len(stages) > 2


def test_pixels_and_keys_are_options():
    env = maze_env("S.*E", observe=("image", "index"), actions="keyboard")
    first, second = env.reset()[0], env.step({"moveeast": 1})[0]
    assert (first["index"], second["index"]) == (0, 1) and (first["image"] != second["image"]).any()
    assert "moveeast" not in mattock.make("treechop", actions="keyboard").action_space.keys()  # noqa: SIM118


def test_a_design_a_drawing_and_a_file_give_the_same_maze(tmp_path):
    maze = MazeDesign(size=7, seed=3).generate()
    (tmp_path / "maze.txt").write_text(str(maze))
    for options in {"size": 7, "seed": 3}, {"drawing": str(maze)}, {"file": tmp_path / "maze.txt"}:
        assert mattock.make("lavamaze", scenario_options=options).scenario.puzzle.maze == maze
    with pytest.raises(mattock.InputError, match="only one"):
        mattock.make("lavamaze", scenario_options={"size": 7, "drawing": str(maze)})
    with pytest.raises(mattock.InputError, match="did you mean 'branching'"):
        mattock.make("lavamaze", scenario_options={"branches": 1})


def test_the_scripted_player_takes_the_edge_of_the_cliff():
    assert mattock.evaluate("scripted", "cliffwalk", episodes=2).score == -13


def test_an_index_is_checked():
    class Wrong(mattock.Scenario):
        terrain, observe, index_count = "flat", ("index",), 3

        def observe_index(self, step):
            return np.full(step.size, 3)

    with pytest.raises(mattock.InputError, match="integers from 0 to 2"):
        mattock.make(Wrong).reset()
    with pytest.raises(mattock.InputError, match="index_count is 0"):
        mattock.make("treechop", observe="index")


def test_each_episode_has_its_own_seed_though_the_scene_is_reused():
    env = mattock.make("cliffwalk")
    for seed in 5, 6:
        env.reset(options={"world_seed": seed})
        assert env.world.seed == env.describe_episode()["metadata"]["world_seed"] == seed
