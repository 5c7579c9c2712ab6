import threading
from pathlib import Path

from mattock.cli.common import Host, NoBrowser, Port
from mattock.cli.pages import open_page, stopped_by_signal


def run(
    paths: tuple[Path, ...], /, *, host: Host = "127.0.0.1", port: Port = None, no_browser: NoBrowser = False
) -> None:
    """Look through recordings, or the tile game's replays, in the browser.

    Args:
        paths: Recordings, .replay files, or folders of them.
    """
    from mattock.mmo.viewer import serve_replays

    stopped = threading.Event()
    server = serve_replays(paths, host, port)
    with stopped_by_signal(stopped.set), server:
        open_page(server.url, no_browser)
        while not stopped.wait(0.5):  # Windows delivers no signal during an endless wait
            pass
