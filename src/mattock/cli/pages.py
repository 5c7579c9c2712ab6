"""What the verbs that serve a page share."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def open_page(url: str, no_browser: bool) -> None:
    from mattock.web.server import open_in_browser

    print(f"Open {url}\nCtrl-C ends it.", flush=True)
    if not no_browser:
        open_in_browser(url)


@contextmanager
def stopped_by_signal(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C or SIGTERM asks for an orderly end. A second one does not wait."""

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def on_signal(*_: object) -> None:
        restore()
        stop()

    usual = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()
