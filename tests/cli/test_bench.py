import itertools
import os
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from mattock import processor
from mattock.cli import main
from mattock.experiments.speed import contestants, own_games, peers, table
from mattock.experiments.speed.contestants import InProcess, InSubprocess
from mattock.experiments.speed.peer_script import Turn
from mattock.experiments.speed.rotation import rotate

CRAFTER = """
import sys, time, types
assert "mattock" not in sys.modules
print("a peer may print")

class Env:
    action_space = types.SimpleNamespace(n=3)

    def __init__(self, size, seed):
        self.episodes = 0

    def reset(self):
        self.left, self.episodes, start = 10, self.episodes + 1, time.process_time()
        while time.process_time() - start < 0.02:
            pass

    def step(self, action):
        self.left -= 1
        {fault}
        return None, 0, self.left == 0, None
"""
WITH_A_CHILD = """
import subprocess, sys, psutil

BUSY = '''
from time import process_time
while input():
    start = process_time()
    while process_time() - start < 0.1:
        pass
    print()
'''

def game():
    child = subprocess.Popen([sys.executable, "-uc", BUSY], stdin=-1, stdout=-1, bufsize=0)
    cores = getattr(psutil.Process(), "cpu_affinity", lambda: [0])()
    while True:
        child.stdin.write(b"go\\n")
        child.stdout.readline()
        yield 1, 0.0, 1.0, {"child": child.pid, "cores": cores}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A small Survival row, and stand-ins for its peers."""
    small = table._here(own_games.survival, ticks=5, worlds=2, size=(16, 16))
    row = table.Row({"Survival": small}, (peers.CRAFTAX, peers.CRAFTER, peers.NMMO))
    monkeypatch.setitem(table.ROWS, "survival", row)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def install(craftax="raise SystemExit('no JAX here')", fault="pass"):
        (tmp_path / "jax.py").write_text(craftax)
        (tmp_path / "craftax.py").touch()
        (tmp_path / "crafter.py").write_text(CRAFTER.format(fault=fault))

    return install


def test_the_table_has_ratios_and_outlives_a_broken_peer(install, ask, capsys):
    install()
    ours, craftax, crafter, nmmo = ask("bench --rows survival --seconds 0.05")["figures"]
    assert ours["steps"] % (2 * 5) == crafter["steps"] % 10 == 0
    assert min(ours["seconds"], crafter["seconds"]) >= 0.05
    assert 100 < crafter["steps_per_second"] <= 10 / 0.02  # its resets are counted
    assert ours["ratios"] == {
        "Crafter": pytest.approx(ours["steps_per_second"] / crafter["steps_per_second"])
    }
    assert (craftax["problem"], craftax["steps_per_second"]) == ("failed: no JAX here", None)
    assert "pip install nmmo==2.1.2" in nmmo["problem"]

    assert main(["bench", "--rows", "survival", "--seconds", "0.01"]) == 0
    printed = capsys.readouterr().out
    for words in processor.cpu_name(), "× Crafter", "Craftax-Classic failed", "Neural MMO is not installed":
        assert words in printed


def test_a_peer_that_dies_half_way_gets_no_figure(install, ask):
    install(fault="self.episodes < 3 or __import__('os')._exit(7)")
    ours, _, crafter, _ = ask("bench --rows survival --seconds 0.05")["figures"]
    assert (crafter["problem"], crafter["steps_per_second"]) == ("failed: it exited with status 7", None)
    assert ours["steps_per_second"] > 0 and ours["ratios"] == {}


def test_a_peer_that_hangs_is_given_up(install, monkeypatch):
    install(craftax="__import__('time').sleep(60)")
    monkeypatch.setattr(contestants, "_PATIENCE", 0.3)
    assert "no answer" in rotate({"slow": InSubprocess("craftax", sys.executable)}, 1)["slow"].problem


@pytest.mark.skipif(os.name == "nt", reason="the launcher is a shell script")
def test_a_peer_is_found_in_another_python(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/nmmo.py").touch()
    launcher = tmp_path / "python"
    launcher.write_text(f"#!/bin/sh\nPYTHONPATH='{tmp_path}/site' exec '{sys.executable}' \"$@\"")
    launcher.chmod(0o755)
    assert peers.NMMO not in peers.find_peers()
    assert peers.find_peers(["./python"])[peers.NMMO].python == str(launcher)


def test_a_subprocess_is_pinned_and_charged_for_its_children(tmp_path, monkeypatch):
    (tmp_path / "parent.py").write_text(WITH_A_CHILD)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    cores = psutil.Process().cpu_affinity() if processor.CAN_PIN else [0]
    with closing(InSubprocess("parent:game", sys.executable)) as peer:
        peer.start()
        turn = peer.take_turn()
        child = psutil.Process(turn.facts["child"])
    assert turn.seconds == pytest.approx(0.1, abs=0.04)
    assert turn.facts["cores"] == [max(cores)]
    assert not processor.CAN_PIN or psutil.Process().cpu_affinity() == cores
    assert not psutil.wait_procs([child], timeout=0.5)[1] or child.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("can_pin", {False, processor.CAN_PIN})
def test_turns_are_spread_evenly_and_end_with_a_round(can_pin, monkeypatch):
    monkeypatch.setattr(processor, "CAN_PIN", can_pin)
    order = []

    def game(name, turns):
        yield Turn(999, 999)
        for turn in itertools.cycle(range(1, turns + 1)):
            order.append(name)
            yield Turn(10, 1.0, turn / turns)

    tallies = rotate(
        {name: InProcess(game(name, turns)) for name, turns in [("a", 1), ("b", 3), ("c", 16)]}, 4
    )
    assert [tally.steps for tally in tallies.values()] == [40, 60, 160]
    assert "c" * 5 not in "".join(order).replace("b", "")


def test_treechop_looks_around_the_horizon_and_ends_on_fresh_seeds():
    with closing(own_games._open("treechop", 2, size=(16, 16), max_ticks=60)) as envs:
        actions = own_games.level_actions(envs.scenario)
        assert len(actions) == 5
        envs.reset(seed=0)
        for action in np.repeat(actions, 3):
            envs.step([action, action])
            assert envs.worlds[0].players[0].pitch == 0
        game = own_games.whole_episodes(envs, actions)
        next(game)
        seeds, turns = {world.seed for world in envs.worlds}, [next(game)]
        while turns[-1].done < 1:
            turns.append(next(game))
        assert sum(turn.steps for turn in turns) == 120
        assert seeds.isdisjoint(world.seed for world in envs.worlds)


def test_half_the_worlds_of_survival_stay_at_night():
    with closing(own_games._open(own_games.HalfAtNight, 4, observe="state")) as envs:
        envs.reset(seed=0)
        envs.reset(options={"reset_mask": np.array([False, True, True, False])})
        assert [world.time > 13_000 for world in envs.worlds] == [True, False, True, False]


def test_the_other_rows_count_whole_rounds():
    games = {
        "simulator": own_games.simulator(worlds=2, steps=3),
        "mmo": own_games.mmo_batch("Small", worlds=2, ticks=3),
        "scaling": own_games.weighed_treechop(worlds=2, size=(16, 16), max_ticks=3),
    }
    tallies = rotate({name: InProcess(game) for name, game in games.items()}, 1e-9)
    assert [tally.steps for tally in tallies.values()] == [6, 6 * 64, 6]
    assert "megabytes_a_world" in tallies["scaling"].facts


def test_the_tile_game_counts_the_steps_of_its_agents(ask):
    speed = ask('bench mmo --worlds 1 --seconds 1e-9 --set config={"PLAYER_N":16}')
    assert (speed["env"], speed["steps"]) == ("mattock/NeuralMMO-v0", 16)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("--rows treechip", "did you mean 'treechop'"),
        ("--peer-python nowhere/python", "nowhere/python"),
        ("--worlds 8", "mattock bench treechop"),
        ("treechop --rows mmo", "for the table"),
        ("mmo --size 8 8", "size"),
    ],
)
def test_a_mistake_is_named(command, message, capsys):
    assert main(["bench", *command.split()]) == 2
    assert message in capsys.readouterr().err
