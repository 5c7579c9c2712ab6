import time

import av
import pytest

from mattock.cli import main
from mattock.recording import Recording


def test_it_shows_the_plan_and_the_outcome(capsys):
    assert main(["plan", "wooden_pickaxe"]) == 0
    text = capsys.readouterr().out
    assert "craft 1 wooden_pickaxe: the goal" in text
    assert "Seed 0: done after" in text


def test_the_live_tree_keeps_the_current_step_on_a_short_screen(capsys, monkeypatch):
    for name, value in {"TTY_COMPATIBLE": "1", "FORCE_COLOR": "1", "TERM": "xterm", "LINES": "6"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("mattock.cli.plan._REFRESH_SECONDS", 0)
    assert main(["plan", "diamond", "--max-ticks", "20"]) == 0
    assert "→ mine" in capsys.readouterr().err


def test_the_summary(ask):
    summary = ask("plan stone_pickaxe,stick:5 --episodes 3 --seed 2")
    assert summary["success_rate"] == 1
    assert [each["seed"] for each in summary["episodes"]] == [2, 3, 4]
    assert summary["median_ticks"] == sorted(each["ticks"] for each in summary["episodes"])[1]


def test_running_out_of_time(ask):
    summary = ask("plan diamond --max-ticks 100")
    assert (summary["success_rate"], summary["median_ticks"]) == (0, None)
    assert summary["episodes"][0]["ticks"] == 100
    assert summary["episodes"][0]["stopped_at"]


def test_the_video_and_the_recording_are_of_the_same_episode(ask):
    summary = ask("plan crafting_table --video --record")
    ticks = summary["episodes"][0]["ticks"]
    with av.open(summary["video"]) as container:
        assert container.streams.video[0].frames == pytest.approx(ticks / 8 + 20, abs=1)
    recording = Recording(summary["recordings"][0])
    assert len(recording) == ticks


@pytest.mark.parametrize(
    ("goal", "words"), [("diamnod", "diamond"), ("cake", "cake needs"), ("bedrock", "cannot be mined")]
)
def test_a_goal_that_cannot_be_met_is_refused_at_once(capsys, goal, words):
    started = time.monotonic()
    assert main(["plan", goal]) == 2
    assert words in capsys.readouterr().err
    assert time.monotonic() < started + 10


def test_it_is_a_policy_in_any_env(ask):
    result = ask("eval plan:#logs:3 --env treechop --episodes 2")
    assert min(result["scores"]) >= 3


def test_it_is_the_scripted_player_of_obtain_diamond(ask):
    result = ask("eval scripted --env ObtainDiamond-v0 --episodes 2 --set max_ticks=2500")
    assert min(result["scores"]) >= 1 + 2 + 4 + 4 + 8 + 16  # MineRL's rewards, up to cobblestone
