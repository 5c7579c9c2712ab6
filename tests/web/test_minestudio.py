"""MineStudio's PlayCallback, command mode and PointCallback, through the page."""

import functools
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import mattock
from mattock.simulator import MinecraftSim
from mattock.simulator.callbacks import PlayCallback, PointCallback, RecordCallback
from mattock.simulator.utils.gui import PointDrawCall


class Jumper:
    def get_action(self, obs, memory, input_shape):
        assert obs["image"].shape == (224, 224, 3) and input_shape == "*"
        return {"buttons": np.array([2]), "camera": np.array([60])}, memory


def test_a_script_is_played_through_the_page(visit):
    play = PlayCallback(functools.partial(Jumper), [PointDrawCall], port=0, open_browser=False)
    sim = MinecraftSim("env", callbacks=[play, RecordCallback("output", recording=False), PointCallback()])
    infos = [sim.reset()[1]]

    def script():
        with sim:
            for _ in range(2000):
                *_, terminated, _, info = sim.step(None)
                infos.append(info | {"pov": None})
                if terminated:
                    return

    def command(key):
        tab.keyboard.press("Escape")
        expect(tab.page.locator("#banner")).to_contain_text("R starts and stops recording")
        tab.keyboard.press(key)
        tab.until("s.asking != 'key'")

    thread = threading.Thread(
        target=script, daemon=True
    )  # it waits for the page, even if the test has failed
    thread.start()
    tab = visit(play.url)
    tab.until("s.tick > 0")
    tab.keyboard.down("w")
    tab.until("s.action.includes('forward')")
    tab.keyboard.up("w")
    tab.type_line("/give @s diamond 3")
    command("r")
    expect(tab.page.locator("#facts")).to_contain_text("Recording: On")
    command("p")
    tab.until("s.asking == 'point'")
    tab.click_pixel(100.5, 200.5)
    tab.until("!s.asking")
    command("l")
    tab.until("s.action.includes('jump')")
    tab.keyboard.press("Control+c")
    thread.join(20)

    last = infos[-1]
    assert last["inventory"][0] == {"type": "diamond", "quantity": 3} and last["R"] and not last["P"]
    assert last["point"] == pytest.approx((100, 200), abs=1)
    assert {(info["switch"], int(info["taken_action"]["jump"])) for info in (infos[1], last)} == {
        ("human", 0),
        ("agent", 1),
    }
    assert (
        any(info["taken_action"]["forward"] for info in infos[1:])
        and len(list(Path("output").glob("*.mp4"))) == 1
    )


def test_an_action_passes_through_at_no_more_than_25_a_second():
    with MinecraftSim("env", callbacks=[PlayCallback(port=0, open_browser=False)]) as sim:
        sim.reset()
        start = time.monotonic()
        assert all(sim.step({"jump": 1})[4]["taken_action"] == {"jump": 1} for _ in range(6))
        assert time.monotonic() - start >= 0.2
        with pytest.raises(mattock.InputError, match="no agent_generator"):
            sim.step("agent")
    with (
        MinecraftSim(callbacks=[PointCallback()]) as sim,
        pytest.raises(mattock.InputError, match="PlayCallback"),
    ):
        sim.reset()
