"""Takes the screenshots of docs/play.md: python docs/figures/pages.py RUN, with a run on Treechop."""

import io
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from browsing import Tab, launch
from processes import start_mattock


@contextmanager
def serving(*arguments):
    with start_mattock(*arguments, "--no-browser", stdout=subprocess.PIPE, text=True) as command:
        try:
            yield command.stdout.readline().split()[1]
        finally:
            command.send_signal(signal.SIGINT)
            command.communicate()


def shoot(tab, name):
    tab.page.wait_for_timeout(300)
    picture = Image.open(io.BytesIO(tab.page.screenshot()))
    picture.save(Path(__file__).parents[1] / "images" / f"{name}.webp", quality=88)
    assert not tab.errors, tab.errors


with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
    browser = launch(playwright)
    together = "--policy", sys.argv[1], "--players", 2, "--size", 960, 540, "--seed", 5
    with serving("play", *together, "--lockstep", "--record", "--out", folder) as url:
        tab = Tab(browser, url, (1300, 800))
        tab.until("s.tick > 150")
        tab.keyboard.press("l")
        tab.wait_ticks(50)
        tab.keyboard.press("l")
        tab.until("s.tick > 400 && s.policy.actions.every(([, chance]) => chance < 0.7)")
        tab.keyboard.press("p")
        shoot(tab, "play")
        tab.keyboard.press("p")
        tab.wait_ticks(100)
    with serving("replay", folder) as url:
        tab = Tab(browser, url, (1300, 800))
        tab.page.wait_for_selector("#tick")
        tab.page.fill("#scrubber", "230")
        shoot(tab, "replay")
