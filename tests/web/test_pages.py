"""The pages, used in a real browser."""

import base64
import io
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from processes import start_mattock

import mattock
from mattock.recording import Recording
from mattock.web.replays import serve_replays


def save_flat_world():
    world = mattock.World(terrain="flat")
    world.players[0].teleport((0.5, 4, 0.5), yaw=0, pitch=0)
    world.save("flat.world")
    return "flat.world"


def image_of(address):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB"))


def test_walk_dig_craft_record_and_replay(visit):
    arguments = "play", save_flat_world(), "--no-browser", "--port", 0, "--size", 640, 360
    with start_mattock(*arguments, stdout=subprocess.PIPE, text=True) as command:
        try:
            tab = visit(command.stdout.readline().split()[1])
            tab.type_line("/setblock 0 5 3 oak_log")
            tab.type_line("/give @s iron_axe")
            tab.keyboard.press("r")
            tab.capture_mouse()
            tab.keyboard.down("w")
            tab.until("s.facts[0][1] == '0  4  2'")
            tab.keyboard.up("w")
            tab.mouse.down()
            tab.until("s.events.some((event) => event.kind == 'break')")
            tab.mouse.up()
            tab.keyboard.down("w")
            tab.until("s.events.some((event) => event.kind == 'pick_up')")
            tab.keyboard.up("w")
            tab.keyboard.press("c")
            tab.keyboard.press("e")
            tab.until("s.screen == 'inventory'")
            for slot in (266, 247), (338, 123), (394, 133), (284, 247):  # quicker than the ticks
                tab.click_pixel(*slot)
            tab.keyboard.press("Escape")
            tab.until("!s.screen")
            expect(tab.page.locator("#events")).to_contain_text("craft oak planks ×4")
            expect(tab.page.locator("#recording")).to_be_visible()
        finally:
            command.send_signal(signal.SIGINT)
        assert command.wait(20) == 0
        assert "episode_000000" in command.stdout.read()
    expect(tab.page.locator("#banner")).to_have_text("The game has ended.")

    recording = Recording("recordings/episode_000000")
    assert recording.complete and set(recording.controllers) == {"human"}
    assert recording.frame(0).shape == (360, 640, 3) and recording.observation(0).shape == (64, 64, 3)
    steps = {event.kind: step for step, events in enumerate(recording.events) for event in events}
    assert recording.actions["attack"][[steps["break"], steps["craft"]]].all()
    assert recording.actions["forward"][: steps["break"]].any()

    with serve_replays(["recordings"], "127.0.0.1", 0) as server:
        page = (tab := visit(server.url)).page
        total = len(recording)
        expect(page.locator("#tick")).to_have_text(f"Step 0 of {total}")
        tab.keyboard.press("ArrowDown")
        expect(page.locator("#tick")).to_have_text(f"Step {steps['break'] + 1} of {total}")
        expect(page.locator("#events")).to_contain_text("break oak log")
        tab.keyboard.press("ArrowLeft")
        expect(page.locator("#events")).to_be_empty()
        expect(page.locator("#action")).to_contain_text("attack")
        page.locator("#scrubber").fill(str(steps["craft"]))
        expect(page.locator("#tick")).to_have_text(f"Step {steps['craft']} of {total}")
        shown = image_of(tab.pixels()).astype(int)
        assert (
            np.abs(shown - recording.frame(steps["craft"])).mean()
            < 4
            < np.abs(shown - recording.frame(0)).mean()
        )
        for key in "=", "Space":
            tab.keyboard.press(key)
        expect(page.locator("#speed")).to_have_text("×2")
        expect(page.locator("#tick")).to_have_text(f"Step {total} of {total}")


def test_the_mouse_turns_the_head_and_the_help_opens(play, visit):
    hosted = play(save_flat_world())
    tab, player = visit(hosted.url), hosted.session.game.world.players[0]
    tab.capture_mouse()
    tab.page.dispatch_event("#view", "mousemove", {"movementX": 200, "movementY": 100})
    tab.keyboard.press("5")
    tab.until("s.slot == 4")
    assert (player.yaw, player.pitch) == pytest.approx((30, 15))
    tab.keyboard.press("h")
    expect(tab.page.locator("#help")).to_be_visible()
    tab.keyboard.press("h")
    expect(tab.page.locator("#help")).to_be_hidden()


def test_two_pages_see_each_other_and_a_third_watches(play, visit):
    url = play(save_flat_world(), players=2).url
    first = visit(url)
    assert first.status["you"]["seat"] == 0
    second = visit(url)
    assert second.status["you"]["seat"] == 1
    second.type_line("/tp @s 0.5 4 -20")
    first.type_line("/gamerule doDaylightCycle false")
    first.wait_ticks(2)
    alone = image_of(first.pixels()).astype(int)
    second.type_line("/tp @s 0.5 4 3.5 180 0")
    first.wait_ticks(3)
    changed = np.abs(image_of(first.pixels()) - alone).max(axis=2) > 40
    assert changed[90:130, 150:170].mean() > 0.5 and changed[90:130, :100].mean() < 0.02
    assert np.abs(image_of(second.pixels()) - alone)[90:130, 150:170].mean() > 20

    markup = "<img src=x onerror=alert(1)>"
    second.page.fill("#name", "<b>Bee</b>")
    second.keyboard.press("Enter")
    second.type_line(markup)
    expect(first.page.locator("#chat li.chat")).to_have_text(f"<b>Bee</b>{markup}")
    expect(first.page.locator("#seats")).to_contain_text("<b>Bee</b>")
    assert first.page.locator("#chat img, #chat b b, #seats span b").count() == 0
    assert "did you mean" in first.type_line("/give @s torhc")["text"]

    third = visit(url)
    third.page.click("#seats button:nth-child(2)")
    expect(third.page.locator("#role")).to_have_text("Watching <b>Bee</b>")
    second.page.reload()
    assert second.status["you"] == {"name": "<b>Bee</b>", "seat": 1, "following": 1, "from_behind": False}


def test_a_policy_hands_over_to_the_keyboard(play, visit):
    mattock.train("treechop", "run", mattock.Budget(steps=1), threads=1)
    hosted = play(None, ["run"])
    tab, game = visit(hosted.url), hosted.session.game
    tab.until("s.tick > 0")
    tab.keyboard.down("s")
    tab.keyboard.press("r")
    tab.until("s.recording > 5")
    tab.keyboard.press("l")
    expect(tab.page.locator("#role")).to_have_text("You are in control")
    tab.until("s.action.includes('back')")
    tab.wait_ticks(8)
    tab.keyboard.press("p")
    panel = tab.until("s.paused")["policy"]

    expect(tab.page.locator("#clock")).to_have_text("Paused")
    expect(tab.page.locator("#choices li")).to_have_count(7)
    seen = image_of(tab.page.get_attribute("#inputs img", "src"))
    assert (seen == game.observations[0]).all()
    network = mattock.load_policy("run").network
    distribution, value = network(network.to_inputs(seen[None]))
    chances = distribution.log_probabilities.exp()[0, 0].tolist()
    assert [chance for _, chance, _ in panel["actions"]] == pytest.approx(chances)
    expect(tab.page.locator("#value")).to_have_text(f"{value.item():.2f}")

    for key in "l..r":
        tab.keyboard.press(key)
        tab.page.wait_for_timeout(200)
    tab.until("s.recording === null")
    recording = Recording("recordings/episode_000000")
    assert re.fullmatch("a+h+aa", "".join(name[0] for name in recording.controllers))
    assert (recording.actions["back"] == (recording.controllers == "human")).all()


def test_pause_step_speed_save_and_rewind(play, visit):
    hosted = play(save_flat_world(), lockstep=True)
    tab, world = visit(hosted.url), hosted.session.game.world
    tab.type_line("/setblock 3 4 3 gold_block")
    tab.keyboard.press("p")
    tick = tab.until("s.paused")["tick"]
    tab.keyboard.press(".")
    tab.until(f"s.tick == {tick + 1}")
    tab.keyboard.press("k")
    path = Path(tab.until("s.controls.includes('return')")["chat"][-1]["text"].partition(" as ")[2])
    assert mattock.World.load(path).block((3, 4, 3)) == "gold_block" and world.tick == tick + 1

    for key in "===p":
        tab.keyboard.press(key)
    assert tab.wait_ticks(130)["speed"] == 8
    tab.keyboard.press("p")
    later = tab.until("s.paused")["tick"]
    tab.type_line("/setblock 3 4 3 air")
    tab.keyboard.press("z")
    assert 100 <= later - tab.until(f"s.tick < {later}")["tick"] <= 120
    assert world.block((3, 4, 3)) == "gold_block"
    tab.page.click("text=Back to the save")
    tab.until(f"s.tick == {tick + 1}")
    tab.page.click("text=New episode")
    tab.until("s.tick == 0")
    assert world.block((3, 4, 3)) == "air"


def test_a_replay_follows_any_player_and_needs_no_pixels(visit):
    mattock.record_episodes(
        "random", "some", "duel", env_options={"max_ticks": 40}, view_size=None, lossless=True
    )
    mattock.record_episodes(
        "random", "some", "treechop", env_options={"max_ticks": 8, "observe": "state"}, view_size=None
    )
    with serve_replays(["some"], "127.0.0.1", 0) as server:
        page = (tab := visit(server.url)).page
        expect(page.locator("#tick")).to_contain_text("Step 0")
        page.locator("#scrubber").fill("3")
        page.click("text=player_1")
        expected = Recording("some/episode_000000", "player_1").picture(3)
        for _ in range(100):
            if is_shown := np.array_equal(image_of(tab.pixels()), expected):
                break
            page.wait_for_timeout(50)
        assert is_shown
        page.select_option("#recordings", "episode_000001")
        expect(page.locator("#banner")).to_have_text("This was recorded without pixels.")
        expect(page.locator("#inputs")).to_contain_text("state")


def test_a_click_on_the_picture_returns_from_following_another(play, visit):
    tab = visit(play(save_flat_world(), players=2).url)
    tab.page.click("#seats button:nth-child(2)")
    expect(tab.page.locator("#role")).to_have_text("Watching Empty")
    tab.capture_mouse()
    expect(tab.page.locator("#role")).to_have_text("You are in control")


def test_nothing_hides_the_slots_or_the_goal_and_the_help_fits_the_game(play, visit):
    tab = visit(play(save_flat_world()).url)
    page = tab.page
    tab.type_line("hello")
    expect(page.locator("#chat li")).to_be_visible()
    tab.keyboard.press("e")
    tab.until("s.screen")
    assert page.locator("#chat li").is_hidden()
    tab.keyboard.press("h")
    expect(page.locator("#help >> text=Rewind")).to_be_visible()
    expect(page.locator("#help >> text=Take over")).to_be_hidden()
    page.set_viewport_size({"width": 600, "height": 700})
    assert page.locator("#goal").evaluate("(goal) => goal.scrollWidth <= goal.clientWidth")


def test_the_declarative_agent_plays_and_shows_its_goal_tree(play, visit):
    tab = visit(play("ObtainDiamond-v0", ["plan:diamond"]).url)
    expect(tab.page.locator("#thoughts li").first).to_contain_text("diamond_ore")
    expect(tab.page.locator("#thoughts .current")).to_contain_text("log")
    tab.until("s.action.includes('forward') || s.action.includes('attack')")


def test_the_goal_tree_scrolls_to_the_current_step(play, visit):
    tab = visit(play("ObtainDiamond-v0", ["plan:diamond"]).url)
    expect(tab.page.locator("#thoughts .current")).to_contain_text("log")
    tab.page.set_viewport_size({"width": 1300, "height": 900})
    assert tab.page.evaluate("document.getElementById('thoughts').scrollTop") > 0
    expect(tab.page.locator("#thoughts .current")).to_be_in_viewport()
