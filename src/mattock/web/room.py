"""Who is there, who sits where, and what has been said. It knows no game, and runs in the game's thread."""

import itertools
import queue
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket

from mattock.web.keyboard import Keyboard
from mattock.web.links import Inbox, Link
from mattock.web.messages import Control, Follow, Hello, Keys, Message, Rename, Say, Seen
from mattock.web.pictures import packet

MAX_VISITORS = 128
_UNSEEN_FRAMES = 3  # a page that is this far behind is sent no more
_CHAT_LINES = 20


@dataclass(eq=False)
class Visitor:
    name: str
    is_program: bool
    link: Link | None = None  # None while a page is away, as in a reload
    seat: int | None = None
    following: int = 0
    from_behind: bool = False
    keyboard: Keyboard = field(default_factory=Keyboard)
    # Each of these stands for what a frame showed.
    shown: object = None  # the last that was sent
    unseen: deque[object] = field(default_factory=deque)
    seen: object = None

    @property
    def wants_frame(self) -> bool:
        return self.link is not None and not self.is_program and len(self.unseen) < _UNSEEN_FRAMES

    def show(self, status: dict[str, Any], picture: bytes, moment: object) -> None:
        if self.link:
            self.link.send(packet(status, picture))
            self.unseen.append(moment)
            self.shown = moment


class Room:
    def __init__(self, seats: int) -> None:
        self.seats: list[Visitor | None] = [None] * seats
        self.chat: deque[dict[str, Any]] = deque(maxlen=_CHAT_LINES)
        self.changes = 0  # counts whatever pages should be told of
        self.route = WebSocketRoute("/socket", self._connect)
        self._inbox: Inbox = queue.Queue(maxsize=1024)
        self._by_identity: dict[str, Visitor] = {}
        self._by_link: dict[Link, Visitor] = {}
        self._numbers = itertools.count(1)

    @property
    def present(self) -> list[Visitor]:
        return list(self._by_link.values())

    def receive(self, seconds: float) -> Iterator[tuple[Visitor, Message]]:
        """Wait this long for a message, take all that have come, and yield those that concern the game."""
        for count in range(max(self._inbox.qsize(), 1)):
            try:
                link, message = self._inbox.get(timeout=0 if count else max(seconds, 0))
            except queue.Empty:
                return
            if isinstance(message, Hello):
                self._admit(link, message)
            if (visitor := self._by_link.get(link)) is None:
                continue
            if message is None:
                self._part(visitor)
            elif not self._handle(visitor, message):
                yield visitor, message

    def say(self, text: str, kind: str = "notice", name: str = "") -> None:
        number = self.chat[-1]["number"] + 1 if self.chat else 0
        self.chat.append({"number": number, "kind": kind, "name": name, "text": text})
        self.changes += 1

    def dismiss(self, visitor: Visitor, reason: str, *, refused: bool = False) -> None:
        if visitor.link:
            visitor.link.close(reason, refused=refused)
            self._part(visitor)

    def close(self) -> None:
        for visitor in self.present:
            self.dismiss(visitor, "The game has ended")
        for visitor, _ in self.receive(0):  # makes room for the links' last words
            self.dismiss(visitor, "The game has ended")

    def status(self, visitor: Visitor) -> dict[str, Any]:
        return {
            "you": {key: getattr(visitor, key) for key in ("name", "seat", "following", "from_behind")},
            "spectators": [each.name for each in self.present if each.seat is None],
            "chat": list(self.chat),
        }

    async def _connect(self, socket: WebSocket) -> None:
        await Link(socket, self._inbox).serve()

    def _admit(self, link: Link, hello: Hello) -> None:
        is_program = hello.role == "program"
        if (known := self._by_identity.get(hello.identity)) and known.link:
            self.dismiss(known, "This player has been opened in another tab")
        if len(self._by_link) >= MAX_VISITORS:
            link.close(f"There are {MAX_VISITORS} connections already", refused=True)
            return
        visitor = self._by_identity.get(hello.identity) or Visitor("", is_program)
        visitor.name = hello.name.strip() or visitor.name
        visitor.name = visitor.name or f"{'Agent' if is_program else 'Guest'} {next(self._numbers)}"
        visitor.is_program, visitor.link = is_program, link
        if hello.role == "spectator":
            self._stand(visitor)
        elif not self._sit(visitor, hello.seat) and is_program:
            wanted = "No seat is free" if hello.seat is None else f"Seat {hello.seat} is not free"
            link.close(f"{wanted}; the game has {len(self.seats)}", refused=True)
            return
        self._by_identity[hello.identity] = self._by_link[link] = visitor
        self.changes += 1

    def _part(self, visitor: Visitor) -> None:
        assert visitor.link
        del self._by_link[visitor.link]
        visitor.link = visitor.shown = visitor.seen = None
        visitor.keyboard, visitor.unseen = Keyboard(), deque()
        if visitor.is_program:
            self._stand(visitor)
        kept = self._by_identity.items()
        self._by_identity = {identity: each for identity, each in kept if each.link or each.seat is not None}
        self.changes += 1

    def _sit(self, visitor: Visitor, wanted: int | None = None) -> bool:
        """The seat of someone who is away is taken only if there is no other."""
        empty = [seat for seat, sitter in enumerate(self.seats) if sitter is None]
        left = [seat for seat, sitter in enumerate(self.seats) if sitter and not sitter.link]
        choices = [seat for seat in empty + left if wanted in (None, seat)]
        if visitor.seat is None and choices:
            if earlier := self.seats[choices[0]]:
                self._stand(earlier)
            self.seats[choices[0]] = visitor
            visitor.seat = visitor.following = choices[0]
        return visitor.seat is not None

    def _stand(self, visitor: Visitor) -> None:
        if visitor.seat is not None:
            self.seats[visitor.seat], visitor.seat = None, None

    def _handle(self, visitor: Visitor, message: Message) -> bool:
        match message:
            case Keys():
                visitor.keyboard.add(message)
                return True
            case Seen():
                visitor.seen = visitor.unseen.popleft() if visitor.unseen else visitor.seen
                return True
            case Say(text) if not text.lstrip().startswith("/"):
                if text.strip():
                    self.say(text, "chat", visitor.name)
            case Rename(name):
                visitor.name = name.strip() or visitor.name
            case Follow(seat, from_behind):
                visitor.following, visitor.from_behind = min(seat, len(self.seats) - 1), from_behind
            case Control("sit"):
                if not self._sit(visitor, visitor.following) and not self._sit(visitor):
                    self.say("No seat is free.")
                visitor.keyboard.skip()
            case Control("stand"):
                self._stand(visitor)
            case _:
                return False
        self.changes += 1
        return True
