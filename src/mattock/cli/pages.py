"""What the verbs that serve a page share."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ECHO_SECONDS = 1  # a wrapper such as `timeout` delivers one signal twice


def open_page(url: str, no_browser: bool) -> None:
    from mattock.web.server import open_in_browser

    print(f"Open {url}\nCtrl-C ends it.", flush=True)
    if not no_browser:
        open_in_browser(url)


@contextmanager
def stopped_by_signal(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C, SIGTERM or hang-up asks for an orderly end. A later one does not wait."""

    first_at: float | None = None

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def on_signal(number: int, _: object) -> None:
        nonlocal first_at
        if first_at is None:
            first_at = time.monotonic()
            stop()
        elif time.monotonic() - first_at > _ECHO_SECONDS:
            restore()
            signal.raise_signal(number)

    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    usual = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield
    finally:
        restore()
