import base64
import io
import os
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsing import Tab, find_chromium, launch
from mmo_episodes import TICKS, Crowded, played
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from processes import start_mattock

import mattock.mmo as nmmo
from mattock.cli import main
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, EventKind, ItemType, Material
from mattock.mmo.render.replay_helper import FileReplayHelper
from mattock.mmo.replay import Replay
from mattock.mmo.scripted.baselines import Sleeper
from mattock.mmo.viewer import serve_replays

RECORDING = Path(__file__).parents[1] / "recording" / "format_1"
SCARLET, YELLOW = (0xF0, 0x38, 0x3C), (0xFF, 0xD8, 0x2A)  # the first two teams


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    with serve_replays([played()[0].save("episode")], "127.0.0.1", 0) as server:
        tab = Tab(browser, server.url)
        expect(tab.page.locator("#tick")).to_have_text(f"Tick 0 of {TICKS}")
        yield tab.page
        tab.page.close()
    assert tab.errors == []


def go_to(page, tick):
    page.fill("#scrubber", str(tick))
    expect(page.locator("#tick")).to_have_text(f"Tick {tick} of {TICKS}")
    return played()[1][tick]


def players_of(scene):
    rows = [dict(zip(ENTITY_COLUMNS, row, strict=True)) for row in scene.entities.tolist()]
    return {row["id"]: row for row in rows if row["id"] > 0}


def board(page):
    address = page.evaluate(
        "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame("
        "() => done(document.getElementById('board').toDataURL()))))"
    )
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))[..., :3]


def on_the_whole_map(page, row, column):
    """The page's coordinates of a tile. The land is tiles 16 to 48, within a margin of 12 pixels."""
    box = page.locator("#board").bounding_box()
    scale = (min(box["width"], box["height"]) - 24) / 33
    return box["x"] + box["width"] / 2 + (column - 32) * scale, box["y"] + box["height"] / 2 + (
        row - 32
    ) * scale


def pointed_at(page, x, y):
    page.mouse.move(x, y)
    board(page)
    return tuple(map(int, re.search(r"at (\d+), (\d+)", page.inner_text("#pointed")).groups()))


def test_it_plays_steps_and_counts_the_survivors(page):
    scenes, setting = played()[1], played()[0].replay.setting
    for key, tick in ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1):
        page.keyboard.press(key)
        expect(page.locator("#tick")).to_have_text(f"Tick {tick} of {TICKS}")
    page.keyboard.press("ArrowDown")
    first_death = next(scene.tick for scene in scenes if len(players_of(scene)) < 24)
    expect(page.locator("#tick")).to_have_text(f"Tick {first_death} of {TICKS}")
    for key in "=====" + " ":
        page.keyboard.press(key)
    expect(page.locator("#speed")).to_have_text("×32")
    expect(page.locator("#tick")).to_have_text(f"Tick {TICKS} of {TICKS}")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")
    living = [setting.teams[id - 1] for id in players_of(scenes[-1])]
    expected = [f"{team}{living.count(team)}/6" for team in dict.fromkeys(setting.teams)]
    expect(page.locator("#teams li")).to_have_text(expected)


def test_the_map_pans_zooms_and_shows_tiles_teams_attacks_and_fog(page):
    scenes = played()[1]
    start = board(page)
    assert (start == SCARLET).all(axis=2).any() and (start == YELLOW).all(axis=2).any()
    page.click("#teams button >> nth=0")
    assert (board(page) == SCARLET).all(axis=2).any() and not (board(page) == YELLOW).all(axis=2).any()
    page.click("#teams button >> nth=0")

    row, column = np.argwhere(scenes[30].tiles != scenes[0].tiles)[0]
    page.mouse.move(*on_the_whole_map(page, row, column))
    for tick in 30, 0:
        material = Material(go_to(page, tick).tiles[row, column]).name.title()
        expect(page.locator("#pointed")).to_contain_text(f"{material} at {row}, {column}")
    np.testing.assert_array_equal(board(page), start)
    go_to(page, next(scene.tick for scene in scenes[5:] if (scene.attacks[:, 2] == 3).any()))
    mage = (0xC8, 0x90, 0xFF)
    assert (
        not (start == mage).all(axis=2).any() and (np.abs(board(page) - np.array(mage)) < 9).all(axis=2).any()
    )
    page.mouse.move(*on_the_whole_map(page, 48, 30))
    expect(page.locator("#pointed")).to_contain_text(re.compile(r"at 48, 30(?!, fog)"))  # before its onset
    go_to(page, TICKS)
    page.mouse.move(*on_the_whole_map(page, 17, 30))
    expect(page.locator("#pointed")).to_contain_text(f"fog {round(float(scenes[TICKS].fog[17]))}")
    assert board(page)[14:40, :, 1].mean() < 0.7 * start[14:40, :, 1].mean()

    here, there = on_the_whole_map(page, 28, 28), on_the_whole_map(page, 28, 36)
    assert pointed_at(page, *here) == (28, 28)
    page.mouse.wheel(0, -240)  # twice the size, about the pointer
    assert pointed_at(page, *here) == (28, 28) and pointed_at(page, *there) == (28, 32)
    page.mouse.down()
    page.mouse.move(*here, steps=3)
    page.mouse.up()
    assert pointed_at(page, *here) == (28, 32)
    page.click("#fit")
    assert pointed_at(page, *there) == (28, 36)
    page.click("#zoom-in")
    assert pointed_at(page, *there) == (30, 34)


def test_the_inspector_follows_an_agent_until_after_their_death(page):
    scenes, setting = played()[1], played()[0].replay.setting
    scene = go_to(page, 15)
    places = scene.entities[:, 2:4].tolist()
    player = next(
        each
        for id, each in players_of(scene).items()
        if id in scene.items[:, 2] and places.count([each["row"], each["col"]]) == 1
    )
    page.mouse.click(*on_the_whole_map(page, player["row"], player["col"]))
    expect(page.locator("#name")).to_have_text(setting.names[player["id"] - 1])
    expect(page.locator("#vitals")).to_have_text("Health{health}Food{food}Water{water}".format(**player))
    expect(page.locator("#skills")).to_contain_text(
        "prospecting{prospecting_level} {prospecting_exp}".format(**player)
    )
    expect(page.locator("#task")).to_have_text(setting.tasks[player["id"] - 1])
    expect(page.locator("#progress")).to_have_text(f"{int(100 * scene.progress[player['id'] - 1])}%")
    titles = [slot.get_attribute("title").split()[0] for slot in page.locator("#items li").all()]
    assert titles == [ItemType(item[1]).name.title() for item in scene.items if item[2] == player["id"]]

    events = np.concatenate([scene.events for scene in scenes])
    kills = events[(events[:, 3] == EventKind.PLAYER_KILL) & (events[:, 8] > 0) & (events[:, 1] > 0)]
    killer, tick, victim = kills[0, [1, 2, 8]].tolist()
    page.select_option("#agents", str(victim))
    centre = on_the_whole_map(page, 32, 32)
    for moment, seen in (15, 15), (tick - 1, tick - 1), (TICKS, tick - 1):
        go_to(page, moment)
        last = players_of(scenes[seen])[victim]
        expect(page.locator("#standing")).to_contain_text("at {row}, {col}".format(**last))
        assert pointed_at(page, *centre) == (last["row"], last["col"])
    expect(page.locator("#fate")).to_have_text(f"Killed by {setting.names[killer - 1]} at tick {tick}")
    page.click(f"#events li:has-text('Hit by {setting.names[killer - 1]}') >> nth=0")
    expect(page.locator("#tick")).to_have_text(f"Tick {tick} of {TICKS}")
    page.keyboard.press("Escape")
    expect(page.locator("#leaders li")).to_have_count(len(players_of(scenes[tick])))


def test_the_inspector_says_what_an_agent_lacked_when_nobody_killed_them(browser):
    env, helper = nmmo.Env(type("Idle", (Crowded,), {"PLAYERS": [Sleeper], "NPC_N": 0})()), FileReplayHelper()
    env.realm.record_replay(helper)
    env.reset(seed=0)
    while 1 in env.agents:
        env.step({})
    with serve_replays([helper.save("idle")], "127.0.0.1", 0) as server:
        page = Tab(browser, server.url).page
        page.select_option("#agents", "1")
        page.fill("#scrubber", str(env.realm.tick))
        expect(page.locator("#fate")).to_have_text(
            f"Died without food, without water at tick {env.realm.tick}"
        )
        page.close()


def test_the_market_lists_offers_and_sales(page):
    scenes = played()[1]
    scene = go_to(page, max(scenes, key=lambda scene: (scene.items[:, -1] > 0).sum()).tick)
    listed = scene.items[scene.items[:, -1] > 0]
    expect(page.locator("#listed")).to_have_text(f"{len(listed)} listed")
    kinds = np.unique(listed[:, [1, 3]], axis=0)
    expect(page.locator("#market .label")).to_have_text(
        [f"{ItemType(a).name.title()} L{b}" for a, b in kinds]
    )
    events = np.concatenate([scene.events for scene in scenes])
    buyer, tick, price = events[events[:, 3] == EventKind.BUY_ITEM][-1, [1, 2, 7]]
    go_to(page, TICKS)
    expect(page.locator("#sales .price").first).to_have_text(f"{price} g")
    page.click("#sales button >> nth=0")
    expect(page.locator("#tick")).to_have_text(f"Tick {tick} of {TICKS}")
    expect(page.locator("#name")).to_have_text(played()[0].replay.setting.names[buyer - 1])


def test_the_command_opens_both_kinds_and_names_stay_text(browser):
    helper, scenes = played()
    markup = "<img src=x><b>bold</b>"
    replay = Replay(
        helper.replay.setting._replace(**dict.fromkeys(("names", "teams", "tasks"), (markup,) * 24))
    )
    replay.append(scenes[0])
    replay.save("all/a.replay")
    Path("all/b.replay").write_bytes(b"mattock replay\n")
    helper.save("all/deeper/c")
    options = {"stdout": subprocess.PIPE, "text": True}
    with start_mattock("replay", "all", RECORDING, "--no-browser", "--port", 0, **options) as command:
        try:
            page = Tab(browser, command.stdout.readline().split()[1]).page
            page.click("#leaders button >> nth=0")
            for id in "name", "task", "teams .label":
                expect(page.locator(f"#{id}")).to_have_text(markup)
            page.select_option("#replays", "b.replay")
            expect(page.locator("#banner")).to_contain_text("cut short")
            page.select_option("#replays", index=2)
            expect(page.locator("#tick")).to_have_text(f"Tick 0 of {TICKS}")
            page.click("#recorded")
            expect(page.locator("#tick")).to_contain_text("Step 0")
            page.close()
        finally:
            command.send_signal(signal.SIGINT)
    assert command.returncode == 0


def test_the_command_says_what_it_cannot_open(capsys):
    Path("empty").mkdir()
    Path("old").mkdir()
    Path("old/run.replay.json").write_text("{}")
    Path("notes.replay").write_text("These are only notes.")
    for path, message in [
        ("empty", "no .replay file"),
        ("old", "Neural MMO's own format"),
        ("notes.replay", "it is not a replay"),
        ("gone", "no folder or file gone"),
    ]:
        assert main(["replay", path, "--no-browser", "--port", "0"]) == 2
        assert message in capsys.readouterr().err
