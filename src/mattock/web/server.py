"""Serves one page and its routes from a thread, to those who have the address's token."""

import errno
import ipaddress
import secrets
import socket
import threading
import webbrowser
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mattock import checks
from mattock.errors import InputError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8765
MAX_MESSAGE_BYTES = 16_384
_STATIC = Path(__file__).parent / "static"
_HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    ("Referrer-Policy", "no-referrer"),  # the address holds the token
    ("X-Content-Type-Options", "nosniff"),
]


class Server:
    """It listens from its creation until `close`. `page` is a file of the `static` folder."""

    def __init__(self, page: str, routes: Sequence[BaseRoute], host: str, port: int | None) -> None:
        listener, token = _listen(host, port), secrets.token_hex(16)
        is_everywhere = ipaddress.ip_address(listener.getsockname()[0]).is_unspecified
        name = socket.gethostname() if is_everywhere else host
        self.url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/{token}/"
        inside = [
            Route("/", lambda _: FileResponse(_STATIC / page)),
            Mount("/static", StaticFiles(directory=_STATIC)),
            *routes,
        ]
        config = uvicorn.Config(
            _Gate(Starlette(routes=[Mount(f"/{token}", routes=inside)]), token, {"localhost", name.lower()}),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # frames are compressed already
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            headers=_HEADERS,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _listen(host: str, port: int | None) -> socket.socket:
    number = USUAL_PORT if port is None else checks.integer("port", port, 0, 65_535)
    if not host.strip():
        raise InputError(f"the host is empty; for this computer alone, use {LOOPBACK}")
    try:
        listener = socket.create_server(
            (host, number), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise InputError(f"cannot listen on {host}, port {number}: {error.strerror}") from None
        if port is not None:
            raise InputError(
                f"port {port} is in use; choose another, or leave it out to get a free one"
            ) from None
        return _listen(host, 0)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on its own sockets
    return listener


def open_in_browser(url: str) -> None:
    """In a thread, since some browsers' commands return only when they close."""
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


class _Gate:
    """Keeps out other sites' pages, also under a name that has been pointed at this computer."""

    def __init__(self, app: ASGIApp, token: str, names: Collection[str]) -> None:
        self._app, self._token, self._names = app, token.encode(), names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (objection := self._objection(scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(objection, 403)(scope, receive, send)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, token = headers.get("host", ""), scope["path"].removeprefix("/").partition("/")[0]
        if not self._is_ours(host):
            return "This server does not answer to that name. Use its IP address, or localhost."
        if "origin" in headers and headers["origin"] not in (f"http://{host}", f"https://{host}"):
            return "Pages from elsewhere may not use this server."
        if not secrets.compare_digest(token.encode(errors="replace"), self._token):
            return "Use the whole address that mattock printed. Its token changes at every start."
        return None

    def _is_ours(self, host: str) -> bool:
        """On any port, since a tunnel may change that."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name) is not None
        except ValueError:
            return False
