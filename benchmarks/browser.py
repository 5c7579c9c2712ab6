"""Frames a second and the delay from a key to its frame, with the server and Chromium on this computer.

It drives Chromium itself, since Playwright would copy every frame to two more processes on the same cores.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import tyro
from websockets.sync.client import connect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import QUIET, find_chromium
from processes import start_mattock

# In the page, so that the driver's own delays are left out. A frame counts once the browser has painted it.
PLAYER = """async (seconds) => {
    const key = (kind, code) => dispatchEvent(new KeyboardEvent(kind, { code }));
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
    const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const next = () => new Promise((resolve) => document.addEventListener('frame', resolve, { once: true }));
    await sleep(2000).then(next);
    const [ticks, delays, start] = [new Set(), [], performance.now()];
    document.addEventListener('frame', (event) => ticks.add(event.detail.tick));
    for (const code of ['KeyW', 'Space']) key('keydown', code);
    for (let isDown = true; performance.now() - start < 1000 * seconds; isDown = !isDown) {
        await sleep(100 + 100 * Math.random());
        key(Math.random() < 0.3 ? 'keydown' : 'keyup', 'ArrowRight');
        const pressed = performance.now();
        key(isDown ? 'keydown' : 'keyup', 'KeyA');
        while ((await next()).detail.action.includes('left') !== isDown);
        await painted();
        delays.push(performance.now() - pressed);
    }
    return { rate: ticks.size / (performance.now() - start) * 1000, delays };
}"""


def call(address: str, method: str, **arguments: Any) -> Any:
    with connect(address, proxy=None) as devtools:
        devtools.send(json.dumps({"id": 0, "method": method, "params": arguments}))
        return json.loads(devtools.recv())["result"]


def start_chromium(stack: ExitStack) -> str:
    """The address of its DevTools."""
    profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--remote-debugging-port=0", *QUIET]
    flags += [f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0), "about:blank"]
    browser = stack.enter_context(subprocess.Popen([find_chromium(), *flags], stderr=subprocess.DEVNULL))
    stack.callback(browser.terminate)
    time.sleep(3)
    port, path = (profile / "DevToolsActivePort").read_text().split()
    return f"ws://127.0.0.1:{port}{path}"


def play(devtools: str, url: str, size: tuple[int, int], seconds: float) -> Any:
    window = {"newWindow": True, "width": size[0] + 340, "height": size[1] + 300}
    target = call(devtools, "Target.createTarget", url=url, **window)["targetId"]
    time.sleep(3)
    page, script = f"{devtools.partition('/browser/')[0]}/page/{target}", f"({PLAYER})({seconds})"
    answer = call(page, "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
    return answer["result"]["value"]


def measure(players: int, size: tuple[int, int], seconds: float) -> None:
    arguments = "play", "--players", players, "--size", *size, "--no-browser", "--port", 0
    with ExitStack() as stack, ThreadPoolExecutor(players) as pool:
        server = stack.enter_context(start_mattock(*arguments, stdout=subprocess.PIPE, text=True))
        stack.callback(server.send_signal, signal.SIGINT)
        url, devtools = server.stdout.readline().split()[1], start_chromium(stack)
        results = list(pool.map(lambda _: play(devtools, url, size, seconds), range(players)))
    delays = np.concatenate([result["delays"] for result in results])
    rate, (median, slow) = min(result["rate"] for result in results), np.percentile(delays, (50, 95))
    print(
        f"{players} at {size[0]}×{size[1]}: {rate:.1f} frames/s in the slowest page; key to frame "
        f"{median:.0f} ms, 95th percentile {slow:.0f} ms, of {len(delays)} presses"
    )


def main(seconds: float = 30) -> None:
    """Each player walks, jumps and turns through free play, in a page of their own."""
    measure(1, (960, 540), seconds)
    measure(4, (640, 360), seconds)


if __name__ == "__main__":
    tyro.cli(main)
