"""Drives the pages in the system's Chromium. The docs' screenshots use it too."""

import os
import shutil

from playwright.sync_api import expect

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_WATCH_FRAMES = "document.addEventListener('frame', (event) => { window.latest = event.detail; })"

expect.set_options(timeout=20_000)


def find_chromium():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu", *QUIET])


class Tab:
    def __init__(self, browser, url, size=(1300, 720)):
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        self.keyboard, self.mouse, self.errors = page.keyboard, page.mouse, []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.add_init_script(_WATCH_FRAMES)
        page.goto(url)

    @property
    def status(self):
        return self.until("s")

    def until(self, condition):
        """The first status `s` of which a JavaScript expression is true."""
        return self.page.evaluate(
            f"""() => new Promise((resolve, reject) => {{
                const look = (s) => s && ({condition}) && (resolve(s), true);
                const listen = (event) => look(event.detail) && document.removeEventListener('frame', listen);
                if (!look(window.latest)) document.addEventListener('frame', listen);
                setTimeout(() => reject(new Error(JSON.stringify({{...window.latest, policy: 0}}))), 20000);
            }})"""
        )

    def wait_ticks(self, ticks):
        return self.until(f"s.tick >= {self.status['tick'] + ticks}")

    def type_line(self, text):
        count = len(self.status["chat"])
        self.keyboard.press("t")
        self.keyboard.insert_text(text)
        self.keyboard.press("Enter")
        return self.until(f"s.chat.length > {count}")["chat"][-1]

    def capture_mouse(self):
        self.page.click("#view")
        expect(self.page.locator("#hint")).to_be_hidden()

    def click_pixel(self, x, y, button="left"):
        """Of the frame."""
        view = self.page.locator("#view")
        box, width = view.bounding_box(), int(view.get_attribute("width"))
        scale = box["width"] / width
        self.mouse.click(box["x"] + x * scale, box["y"] + y * scale, button=button)

    def pixels(self):
        return self.page.evaluate("() => document.getElementById('view').toDataURL()")
