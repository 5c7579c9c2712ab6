"""One WebSocket, between the server's thread and the game's. Neither side of it can grow without bound."""

import asyncio
import queue
import time
from collections import deque
from contextlib import suppress

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from mattock.web import messages
from mattock.web.messages import Message

MESSAGES_A_SECOND = 500  # a page sends about 100 at most. A program is held to one request at a time instead
_HELLO_SECONDS = 5
_ENDED, _REFUSED = 1000, 1008
_REASON_BYTES = 120  # a close frame has room for no more

Inbox = queue.Queue[tuple["Link", Message | None]]  # None says that the link has closed


class Link:
    """`send` and `close` may be called from any thread, and never wait."""

    def __init__(self, socket: WebSocket, inbox: Inbox) -> None:
        self._socket, self._inbox, self._loop = socket, inbox, asyncio.get_running_loop()
        self._outbox: deque[bytes] = deque(maxlen=4)  # of a client that does not read, the oldest are lost
        self._has_mail, self._is_closing = asyncio.Event(), asyncio.Event()
        self._farewell = _ENDED, ""

    def send(self, packet: bytes) -> None:
        self._outbox.append(packet)
        self._signal(self._has_mail)

    def close(self, reason: str, *, refused: bool = False) -> None:
        self._farewell = _REFUSED if refused else _ENDED, reason
        self._signal(self._is_closing)

    def _signal(self, event: asyncio.Event) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(event.set)

    async def serve(self) -> None:
        await self._socket.accept()
        tasks = [asyncio.create_task(job) for job in (self._read(), self._write(), self._is_closing.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        code, reason = self._farewell
        with suppress(RuntimeError, TimeoutError, WebSocketDisconnect):  # it has gone already
            reason = reason.encode()[:_REASON_BYTES].decode(errors="ignore")
            await asyncio.wait_for(self._socket.close(code, reason), 1)
        await self._post(None)

    async def _read(self) -> None:
        try:
            hello = messages.decode_hello(await asyncio.wait_for(self._receive(), _HELLO_SECONDS))
            await self._post(hello)
            while hello.role == "program":
                await self._post(messages.decode_from_program(await self._receive()))
            allowance, last = float(MESSAGES_A_SECOND), time.monotonic()
            while allowance >= 0:
                await self._post(messages.decode_from_page(await self._receive()))
                now = time.monotonic()
                allowance, last = (
                    min(allowance + (now - last) * MESSAGES_A_SECOND, MESSAGES_A_SECOND) - 1,
                    now,
                )
            self.close(f"More than {MESSAGES_A_SECOND} messages a second", refused=True)
        except TimeoutError:
            self.close(f"No hello within {_HELLO_SECONDS} seconds", refused=True)
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            self.close(f"Malformed message: {error}", refused=True)

    async def _receive(self) -> str | bytes:
        received = await self._socket.receive()
        if received["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return received.get("text") or received.get("bytes") or ""

    async def _post(self, message: Message | None) -> None:
        while self._inbox.full():  # the game is busy, so the client's own buffers must fill
            await asyncio.sleep(0.02)
        self._inbox.put_nowait((self, message))

    async def _write(self) -> None:
        while await self._has_mail.wait():
            self._has_mail.clear()
            while self._outbox:
                await self._socket.send_bytes(self._outbox.popleft())
