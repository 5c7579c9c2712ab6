"""Who is let in, and what a bad client can and cannot do."""

import http.client
import json
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from processes import start_mattock
from raw_page import RawPage
from websockets.exceptions import ConnectionClosed, InvalidStatus

import mattock
from mattock.cli import main
from mattock.recording import Recording
from mattock.web.replays import serve_replays


def get(url, path=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=20)
    connection.request("GET", parts.path if path is None else path, headers=headers)
    return connection.getresponse().status


def test_it_needs_the_token_and_its_own_host_and_origin(play):
    url = play().url
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1" and len(parts.path) > 32 and play().url[-33:] != url[-33:]
    assert get(url) == get(url, Host="localhost:9000", Origin="http://localhost:9000") == 200
    for path in "/", "/static/play.js", "/socket", parts.path[:-2] + "/", "/%C3%A9/":
        assert get(url, path) == 403
    for host in "other.invalid", "127.0.0.1.other.invalid", "[":
        assert get(url, Host=host) == 403
    for origin in "http://other.invalid", "null", f"http://127.0.0.1:{parts.port + 1}":
        assert get(url, Origin=origin) == 403
        with pytest.raises(InvalidStatus, match="403"):
            RawPage(url, origin=origin)
    with pytest.raises(InvalidStatus, match="403"):
        RawPage(f"http://{parts.netloc}/")


def test_a_replay_serves_only_what_it_was_given():
    given, other = mattock.record_episodes(
        "random", "all", "treechop", env_options={"max_ticks": 8}, episodes=2
    )
    with serve_replays([given], "127.0.0.1", 0) as server:
        assert get(server.url + "recordings/0/0") == get(server.url + "recordings/0/0/2") == 200
        for path in (
            *("recordings/1/0", "recordings/0/0/3", "recordings/-1/0", "static/../server.py"),
            *("static/%2e%2e/server.py", f"recordings/{other}", f"static/{other}/recording.json"),
        ):
            assert get(server.url + path) == 404, path
        (given / "player_0/view.h264").write_bytes(b"damaged")
        assert get(server.url + "recordings/0/0/0") == get(server.url + "recordings/0/1") == 422


def test_a_bad_message_closes_that_connection_alone(play):
    url = play("commons", players=2, size=(64, 64)).url
    keys = json.dumps({"type": "keys"})
    faults = [
        (["{"], "Malformed"),
        ([b"\xff\x00"], "Malformed"),
        (["[" * 16_000], "Malformed"),
        (['{"type": "keys", "held": ["fly"]}'], "unknown key"),
        (['{"type": "keys", "turn": [1e999, 0]}'], "Malformed"),
        (['{"type": "say", "text": "\\ud800"}'], "Malformed"),
        (['{"type": "act", "action": 1}'], "Malformed"),
        (['{"type": "hello", "identity": "x", "role": "player"}'], "Malformed"),
        ([json.dumps({"type": "rename", "name": "x" * 25})], "Malformed"),
        (["x" * 20_000], "1009"),
        ([keys] * 5000, "messages a second"),
    ]
    with RawPage(url) as good:
        for messages, reason in faults:
            with RawPage(url) as bad:
                with suppress(ConnectionClosed):
                    for message in messages:
                        bad.socket.send(message)
                with pytest.raises(ConnectionClosed, match=reason):
                    for _ in range(10):
                        bad.receive()
            tick = good.until()["tick"]
            good.until(lambda status, tick=tick: status["tick"] > tick)


def test_a_program_may_ask_only_one_thing_at_a_time(play):
    with RawPage(play("commons", lockstep=True).url, "program") as program:
        program.send("reset")
        for _ in range(2):
            program.send("act", action=0)
        with pytest.raises(ConnectionClosed, match="before the reply"):
            for _ in range(3):
                program.socket.recv(20)


def test_a_stalled_page_gets_three_frames_and_holds_nobody_up(play):
    hosted = play("commons", players=2, size=(64, 64))
    with RawPage(hosted.url) as stalled:
        stalled.send("keys", held=["forward"])
        with RawPage(hosted.url) as lively:
            lively.until(lambda status: status["tick"] > 30)
            assert hosted.session.game.moves[0].keys == {"forward": 1}
            assert max(stalled.receive()["tick"] for _ in range(3)) < 10
            with pytest.raises(TimeoutError):
                stalled.receive(0.3)
            stalled.send("seen")
            assert stalled.receive()["tick"] > 30
            stalled.socket.socket.shutdown(socket.SHUT_RDWR)  # with no goodbye
            status = lively.until(lambda status: "away" in status["seats"][0]["name"])
            lively.until(lambda later: later["tick"] > status["tick"] + 1)
            assert hosted.session.game.moves[0].keys == {}


def test_in_lockstep_a_stalled_page_is_dropped_and_can_return(play):
    url = play("commons", players=2, lockstep=True, timeout=1.5, size=(64, 64)).url
    with RawPage(url) as stalled:
        assert stalled.receive()["banner"] == "Waiting for 1 more player"
        with RawPage(url) as lively:
            start = time.monotonic()
            assert lively.until(lambda status: status["banner"] == "Waiting for Guest 1")["tick"] == 0
            lively.until(lambda status: status["tick"] > 2)
            assert time.monotonic() - start > 1.4
            with pytest.raises(ConnectionClosed, match="Dropped"):
                stalled.until(lambda _: False)
            with RawPage(url, identity=stalled.identity) as returned:
                assert returned.until()["you"]["seat"] == 0


def test_a_folder_that_cannot_be_written_stops_the_recording_and_not_the_game(play):
    Path("file").touch()
    with RawPage(play(out=Path("file/inside"), size=(64, 64)).url) as page:
        for count, what in enumerate(["record", "save"], 1):
            page.send("control", what=what)
            status = page.until(lambda status, count=count: len(status["chat"]) == count)
            assert status["chat"][-1]["kind"] == "error" and "inside" in status["chat"][-1]["text"]
        assert page.until(lambda later: later["tick"] > status["tick"])["recording"] is None


def test_a_task_file_sets_the_scene(play):
    Path("task.YAML").write_bytes(
        b"\xef\xbb\xbftext: Shear it.\r\ntime_limit: 50\r\ncustom_init_commands:\r\n- /give @s shears\r\n"
        b"summon_mobs: [{name: sheep, number: 2, range_x: [1, 2], range_z: [1, 2]}]\r\n"
    )
    hosted = play("task.YAML", players=2, seed=4)
    with RawPage(hosted.url) as page:
        status, world = page.until(), hosted.session.game.world
    assert (status["goal"], status["limit"], world.seed) == ("Shear it.", 50, 4)
    assert [player.held_item for player in world.players] == ["shears"] * 2 and len(
        world.entities("sheep")
    ) >= 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("play treechop --port {port}", "is in use"),
        ("play treechpo", "did you mean"),
        ("play gone.yaml", "gone.yaml"),
        ("play gone.world", "gone.world"),
        ("play treechop --players 0", "players"),
        ("play --players 0", "players"),
        ("play treechop --size 0 0", "width"),
        ("play treechop --policy random --policy random", "--players 2"),
        ("replay .", "no recording"),
        ("replay gone", "no folder"),
        ("record random", "--env"),
    ],
)
def test_mistakes_get_one_line(arguments, complaint, capsys, monkeypatch):
    monkeypatch.setattr("mattock.web.server.open_in_browser", pytest.fail)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(arguments.format(port=taken.getsockname()[1]).split()) == 2
    assert complaint in capsys.readouterr().err


def test_a_seed_out_of_range_closes_that_connection_alone(play):
    url = play("treechop", size=(64, 64)).url
    for seed in -1, 2**200:
        with RawPage(url, "program") as program:
            program.socket.recv(20)
            program.send("reset", seed=seed)
            with pytest.raises(ConnectionClosed, match="Malformed"):
                program.socket.recv(20)


def test_a_screen_that_was_left_open_does_not_spoil_rewinding(play):
    url = play("commons", players=2, size=(64, 64)).url
    with RawPage(url) as stayer:
        stayer.until()
        with RawPage(url) as leaver:
            leaver.send("keys", held=["inventory"])
            left = leaver.until(lambda status: status["screen"])["tick"]
        for what in "faster", "faster", "faster":
            stayer.send("control", what=what)
        stayer.until(lambda status: status["tick"] > left + 200)
        stayer.send("control", what="pause")
        later = stayer.until(lambda status: status["paused"])["tick"]
        stayer.send("control", what="rewind")
        assert 100 <= later - stayer.until(lambda status: status["tick"] < later)["tick"] <= 120


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no hang-up")
def test_a_hang_up_finishes_the_recording_even_if_it_comes_twice():
    arguments = "play", "--record", "--no-browser", "--port", 0, "--size", 64, 64
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with start_mattock(*arguments, stdout=subprocess.PIPE, text=True) as command:
        signal.signal(signal.SIGHUP, usual)
        try:
            with RawPage(command.stdout.readline().split()[1]) as page:
                page.until(lambda status: status["recording"])
        finally:
            for _ in range(2):
                command.send_signal(signal.SIGHUP)
                time.sleep(0.01)
        assert command.wait(20) == 0
    assert Recording("recordings/episode_000000").complete
