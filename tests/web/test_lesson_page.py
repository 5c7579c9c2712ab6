import json
import signal
import subprocess
from pathlib import Path

from playwright.sync_api import expect
from processes import start_mattock

from mattock.web.pictures import show_observation


def test_watching_a_maze_being_learned(browser):
    arguments = "maze", "--size", 5, "--items", 1, "--watch", "--no-browser", "--port", 0, "--no-pictures"
    with start_mattock(*arguments, stdout=subprocess.PIPE, text=True) as command, browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        try:
            page.goto(next(line for line in command.stdout if line.startswith("Open")).split()[1])
            expect(page.locator("#phase")).to_have_text("Learning", timeout=60_000)
            actions = page.locator("#facts dd").nth(2)
            expect(actions).not_to_have_text("0")

            page.keyboard.press("Space")
            expect(page.locator("#pause")).to_have_attribute("aria-pressed", "true")
            before = actions.inner_text()
            page.wait_for_timeout(700)
            assert actions.inner_text() == before

            for button in "#pause", *["#faster"] * 6:
                page.click(button)
            expect(page.locator("#phase")).to_have_text("Converged: it solves the maze", timeout=60_000)
            summary = json.loads(Path("runs/maze-1/summary.json").read_text())
            expect(page.locator("#so-far")).to_have_text(f"This one: {summary['optimal_return']}")
            assert page.evaluate("document.getElementById('map').naturalWidth") > 400
        finally:
            command.send_signal(signal.SIGINT)
        assert command.wait(30) == 0
        expect(page.locator("#banner")).to_have_text("The server has stopped.")
    assert errors == []


def test_a_bare_index_is_not_called_an_image():
    assert [(shown["name"], shown["text"]) for shown in show_observation(59)] == [("index", "59")]
