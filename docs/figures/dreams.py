"""Remakes the pictures of dreams.md from a run with a world model: python docs/figures/dreams.py RUN

It prints the figures that the page quotes, and writes nothing in the run.
"""

import io
import sys
import tempfile
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from mattock import interpret
from mattock.experiments.dream_hosting import host_dream
from mattock.experiments.dream_video import record_dream

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from browsing import Tab, launch

IMAGES = Path(__file__).parents[1] / "images"


def save(picture, name):
    Image.open(io.BytesIO(picture)).save(IMAGES / f"dreams_{name}.webp", quality=72, method=6)


def photograph_report(browser, run):
    inspection = interpret.inspect(run, only=["fidelity", "state"])
    print("Trained for", inspection.facts["Trained for"])
    page = browser.new_page(viewport={"width": 920, "height": 640})
    with tempfile.TemporaryDirectory() as folder:
        inspection.save(Path(folder, "report.html"))
        page.goto(Path(folder, "report.html").as_uri())
        for name, figure in zip(("strip", "fidelity", "state"), page.locator("figure").all(), strict=True):
            save(figure.screenshot(), name)
    for finding in inspection.findings.values():
        print(f"\n{finding.verdict}:", *finding.sentences, end="\n\n")
        heading, *rows = finding.table
        print(f"| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
        print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def photograph_play(browser, run):
    with host_dream(run, port=0) as (url, session):
        thread = threading.Thread(target=session.run)
        thread.start()
        try:
            tab = Tab(browser, url, size=(1200, 620))
            tab.until("s.step == 0")
            tab.page.click("#view")
            tab.keyboard.down("w")
            tab.until("s.step >= 3")
            save(tab.page.screenshot(), "play")
        finally:
            session.stop()
            thread.join()


if __name__ == "__main__":
    run = Path(sys.argv[1])
    record_dream(run, IMAGES / "dreams_video.webp", seconds=12, size=(320, 320))
    with sync_playwright() as playwright:
        browser = launch(playwright)
        photograph_play(browser, run)
        photograph_report(browser, run)
    averaged = interpret.measure_fidelity(interpret.load(run), dreams=8)
    print("\nThe mean of 8 dreams:", averaged.errors["model"], averaged.leads)
