"""No program is left behind, and a dead or hung one is noticed."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from luanti_engine import BLIND, PLAIN, hold

import mattock
from mattock.cli import main
from mattock.luanti import EngineError

SCRIPT = """
import signal, sys, threading, mattock
signal.signal(signal.SIGINT, signal.default_int_handler)
made = []
maker = threading.Thread(target=lambda: made.append(mattock.make("Luanti-v0", **{options})))
maker.start(), maker.join()  # the engine must outlive the thread that started it
made[0].reset()
print(flush=True)
ending = input()
print(flush=True)
while ending == "step":
    made[0].step({{}})
assert ending == "exit"
"""


def engine_programs(name=""):
    """Those that this process started."""
    family = psutil.Process().children(recursive=True)
    return [
        each
        for each in family
        if is_there(each) and "mattock-luanti-" in each.cwd() and name in " ".join(each.cmdline())
    ]


def is_there(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("ending", "sent", "options"),
    [("raise", None, BLIND), ("step", signal.SIGINT, BLIND), ("wait", signal.SIGKILL, PLAIN)],
    ids=["an exception", "Ctrl-C", "a kill"],
)
def test_nothing_outlives_python(tmp_path, ending, sent, options):
    command = [sys.executable, "-c", SCRIPT.format(options=options | {"max_ticks": 10**9})]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes, env=os.environ | {"TMPDIR": str(tmp_path)}) as python:
        python.stdout.readline()
        children = psutil.Process(python.pid).children(recursive=True)
        assert len(children) == (4 if options is PLAIN else 2) and list(tmp_path.iterdir())
        if ending != "wait":
            print(ending, file=python.stdin, flush=True)
            python.stdout.readline()
        if sent:
            python.send_signal(sent)
    deadline = time.monotonic() + 5
    while any(map(is_there, children)) or list(tmp_path.glob("mattock-*")):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_four_envs_run_at_once_on_loopback_and_close(make):
    envs = make(mattock.make_vec, num_envs=4, **PLAIN, size=(16, 9))
    envs.reset(seed=0)
    images, *_ = envs.step({"MOUSE": [(0, 0), (0, 1), (0, 0), (0, -1)]})
    assert [world.players[0].pitch for world in envs.worlds] == pytest.approx([0, 1.8, 0, -1.8])
    assert images.shape == (4, 9, 16, 3) and images.std(axis=(1, 2, 3)).min() > 10
    programs = engine_programs()
    listening = [
        each.laddr for server in engine_programs("--world") for each in server.net_connections("udp")
    ]
    assert sorted(listening) == sorted(world.address for world in envs.worlds) and len(set(listening)) == 4
    assert {each.laddr.ip for server in engine_programs("--world") for each in server.net_connections()} == {
        "127.0.0.1"
    }
    assert [display.net_connections() for display in engine_programs("Xvfb")] == [[]] * 4
    folders = {Path(each.cwd()) for each in programs}
    envs.close()
    assert len(programs) == 12 and not any(map(is_there, programs)) and not any(map(Path.exists, folders))


@pytest.mark.parametrize(
    ("sent", "message"),
    [(signal.SIGKILL, "killed by SIGKILL"), (signal.SIGSTOP, "did not answer within 5 seconds")],
)
def test_a_dead_or_hung_server_raises_and_the_next_reset_recovers(make, sent, message):
    env = make(**BLIND, timeout=5)
    env.reset(seed=0)
    engine_programs("--world")[0].send_signal(sent)
    time.sleep(0.2)  # for the signal to reach every thread
    started = time.monotonic()
    with pytest.raises(EngineError, match=message):
        env.step({})
    assert time.monotonic() - started < 7 and engine_programs() == []
    with pytest.raises(EngineError, match="call reset"):
        env.step({})
    env.reset(seed=0)
    assert hold(env, 1) == [0]


def test_a_dead_client_raises_and_the_next_reset_recovers(make):
    env = make(**PLAIN)
    first, _ = env.reset(seed=0)
    engine_programs("--go")[0].kill()
    with pytest.raises(EngineError, match="client was killed"):
        env.step({})
    assert abs(env.reset(seed=0)[0].mean() - first.mean()) < 5


def test_the_client_can_serve(make, monkeypatch):
    monkeypatch.setenv("MATTOCK_LUANTI", mattock.luanti.installation.CLIENT.require())
    make(**BLIND).reset(seed=0)
    assert ["--server" in each.cmdline() for each in engine_programs()] == [True]


def test_a_missing_engine_names_the_packages(monkeypatch, capsys):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    packages = "apt install minetest minetest-server xvfb libgl1-mesa-dri"
    with pytest.raises(EngineError, match=packages):
        mattock.make("LuantiTreechop-v0")
    assert main(["doctor", "--json"]) == 0
    parts = {each["part"]: each for each in json.loads(capsys.readouterr().out)["parts"]}
    assert parts["Training"]["works"] and not parts["Luanti client"]["works"]
    assert packages in parts["Virtual display"]["detail"]


def test_the_doctor_tries_the_engine(capsys):
    assert main(["doctor"]) == 0
    assert "drew a frame" in " ".join(capsys.readouterr().out.split())
