"""`Interface`: one player's HUD and screens, between whoever acts and the world."""

from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.engine.aiming import Hit
from mattock.engine.state import OFFHAND_SLOT
from mattock.errors import InputError
from mattock.jit import prepare
from mattock.screens import hud, screen, sprites
from mattock.screens.art import art_for
from mattock.screens.hud import Hud
from mattock.screens.panels import Panels
from mattock.screens.screen import Screen, find_station_used
from mattock.screens.slots import swap_hands
from mattock.screens.sprites import point_at_image, surface_over
from mattock.world import World
from mattock.world.actions import BUTTONS, HOTBAR_KEYS, parse_action, parse_turn

DEGREES_PER_PIXEL = 0.15
MAX_SCALE = 8
_OWN_KEYS = ("inventory", "ESC", "swapHands")  # which the world never gets
_CLICKS = ("attack", "use")
_SWAPS = {key: slot - 1 for key, slot in HOTBAR_KEYS.items()} | {"swapHands": OFFHAND_SLOT}
_WATCHED_IN_PLAY = (*_OWN_KEYS, *_CLICKS, "drop")
_WATCHED_ON_SCREEN = tuple(dict.fromkeys([*_OWN_KEYS, *BUTTONS, *HOTBAR_KEYS]))
_TAKEN_BY_SCREEN = frozenset([*_WATCHED_ON_SCREEN, "camera"])
_SLOT_KEYS = (*_CLICKS, *_SWAPS, "drop")


class Interface:
    """Pass each action through `translate` before the world steps, and each frame through `draw`.

    `size` is the frame's `(width, height)`. The HUD and the screens are drawn `scale` times their usual size.
    """

    def __init__(
        self, world: World, player: int = 0, size: tuple[int, int] = (640, 360), scale: int = 1
    ) -> None:
        if not isinstance(world, World):
            raise InputError(f"world must be a mattock.World, not {world!r}")
        self._world, self._lock = world, world._batch.lock
        self._player = world.players[checks.integer("player", player, 0, len(world.players) - 1)]
        self._size, self._scale = checks.image_size(size), checks.integer("scale", scale, 1, MAX_SCALE)
        prepare(*screen.KERNELS, *sprites.KERNELS, *hud.KERNELS)
        art = art_for(world._batch.content, self._scale)
        self._centre = self._size[0] // 2, self._size[1] // 2
        self._hud, self._panels, self._hit = Hud(art, self._player), Panels(art, self._centre), Hit()
        self._shape = self._size[1], self._size[0], 3
        self._spare = np.empty(self._shape, np.uint8)  # for an image that is not contiguous
        self._frame = surface_over(self._spare)
        self._open: Screen | None = None
        self._cursor: tuple[float, float] = float(self._centre[0]), float(self._centre[1])
        self._down: set[str] = set()  # in the last action
        self._spent: set[str] = set()  # still down since a screen had them, so they must not dig or place

    @classmethod
    def fitted(cls, world: World, player: int, size: tuple[int, int]) -> Self:
        """At the scale that suits a person who looks at frames of this size."""
        width, height = checks.image_size(size)
        return cls(world, player, size, min(max(min(width // 480, height // 270), 1), MAX_SCALE))

    @property
    def screen(self) -> str | None:
        """The one that is open: "inventory", "crafting_table", "furnace" or "chest"."""
        return shown.layout.name if (shown := self._shown()) else None

    @property
    def cursor(self) -> tuple[float, float]:
        """In pixels of the frame. It returns to the centre whenever a screen opens."""
        return self._cursor

    @property
    def carried(self) -> tuple[str, int] | None:
        """The item on the cursor, and its count."""
        stack = shown.slots.carried if (shown := self._shown()) else None
        return (self._world.item_names[stack.item], stack.count) if stack and stack.count else None

    def point_at(self, x: float, y: float) -> None:
        """Put the cursor at a pixel, or as near to it as the frame allows."""
        (width, height), x, y = self._size, checks.number("x", x), checks.number("y", y)
        self._cursor = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)

    def turn_towards(self, across: float, down: float) -> tuple[float, float]:
        """The `camera` of an action that takes the cursor to a place, given as fractions of the frame."""
        (width, height), (x, y), degrees = self._size, self._cursor, DEGREES_PER_PIXEL / self._scale
        return (down * height - y) * degrees, (across * width - x) * degrees

    def close(self) -> None:
        """What is in the grid and on the cursor returns to the bag. What does not fit is thrown."""
        with self._lock:
            if shown := self._shown():
                shown.close()
            self._open = None

    def translate(self, action: Mapping[str, Any]) -> dict[str, Any]:
        """Do what an action does to the screens, and return what is left of it for `World.step`."""
        if type(action) is not dict and not isinstance(action, Mapping):
            raise InputError(f"an action must be a dict such as {{'inventory': 1}}, not {action!r}")
        with self._lock:
            shown = self._shown()
            return self._work(shown, action) if shown else self._play(action)

    def draw(self, image: NDArray[np.uint8]) -> None:
        """Over a frame from the player's eyes, in place."""
        if not isinstance(image, np.ndarray) or image.shape != self._shape or image.dtype.char != "B":
            found = f"{image.dtype} {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
            raise InputError(f"the image must be a uint8 array of shape {self._shape}, not {found}")
        with self._lock:
            try:
                point_at_image(self._frame, image)
            except TypeError:
                if not image.flags.writeable:
                    raise InputError("the image is read-only; draw on a copy") from None
                self._spare[:] = image
                self.draw(self._spare)
                image[:] = self._spare
                return
            shown = self._shown()
            self._hud.draw(self._frame, not shown)
            if shown:
                self._panels.draw(self._frame, shown, self._cursor, self._pointed())

    def _shown(self) -> Screen | None:
        if self._open:
            with self._lock:
                if not self._open.stays_open():
                    self._open = None
        return self._open

    def _pointed(self) -> tuple[float, float]:
        """The cursor, as a `Layout` measures."""
        (x, y), (centre_x, centre_y) = self._cursor, self._centre
        return (x - centre_x) / self._scale, (y - centre_y) / self._scale

    def _play(self, action: Mapping[str, Any]) -> dict[str, Any]:
        down, rest = _keys_down(action, _WATCHED_IN_PLAY), dict(action)
        for key in _OWN_KEYS:
            rest.pop(key, None)
        for key in (spent := self._spent & down):
            rest.pop(key, None)
        pressed, attacks, uses = down - self._down, "attack" in down - spent, "use" in down - spent
        if "inventory" in pressed:
            return self._show(None, action, rest)
        if uses and not attacks and not _keys_down(action, ("sneak",)):
            own = self._player._state
            if find_station_used(self._world._state, own, *_turn(action), "use" in pressed, self._hit):
                return self._show(self._hit, action, rest)
        self._down, self._spent = down, spent
        if "swapHands" in pressed:
            swap_hands(self._player._state.inventory, self._player.selected_slot)
        if attacks or uses:
            self._hud.swing()
        return rest

    def _show(self, station: Hit | None, action: Mapping[str, Any], rest: dict[str, Any]) -> dict[str, Any]:
        parse_action(self._world._batch.content, rest)  # so that a bad action does nothing
        self._down = self._spent = _keys_down(action, _WATCHED_ON_SCREEN)
        self._open = Screen(self._world, self._player, station)
        self.point_at(*self._centre)
        return {key: value for key, value in rest.items() if key not in BUTTONS}

    def _work(self, shown: Screen, action: Mapping[str, Any]) -> dict[str, Any]:
        down, (pitch, yaw) = _keys_down(action, _WATCHED_ON_SCREEN), _turn(action)
        if rest := {key: value for key, value in action.items() if key not in _TAKEN_BY_SCREEN}:
            parse_action(self._world._batch.content, rest)  # so that a bad action does nothing
        pressed, self._down, self._spent = down - self._down, down, down
        if pitch or yaw:
            x, y = self._cursor
            self.point_at(
                x + yaw / DEGREES_PER_PIXEL * self._scale, y + pitch / DEGREES_PER_PIXEL * self._scale
            )
        if "inventory" in pressed or "ESC" in pressed:
            self.close()
        elif not pressed.isdisjoint(_SLOT_KEYS):
            self._press(shown, [key for key in _SLOT_KEYS if key in pressed], "sneak" in down)
        return rest

    def _press(self, shown: Screen, keys: list[str], sneaking: bool) -> None:
        slot = shown.layout.slot_at(*self._pointed())
        if slot is None and (shown.layout.covers(*self._pointed()) or not shown.slots.carried.count):
            return
        with shown.working() as slots:
            for key in keys:
                if slot is None:
                    if key in _CLICKS:
                        slots.click_outside(right=key == "use")
                elif key in _SWAPS:
                    slots.swap_with(slot, _SWAPS[key])
                elif key == "drop":
                    slots.drop_one(slot)
                elif sneaking:
                    slots.send_across(slot)
                else:
                    slots.click(slot, right=key == "use")


def _keys_down(action: Mapping[str, Any], keys: Collection[str]) -> set[str]:
    down = set()
    for key in keys:
        value = action.get(key, 0)
        if type(value) is np.ndarray and value.size == 1:
            value = value.item()  # comparing arrays is slow
        if type(value) is not int or not 0 <= value <= 1:
            value = checks.flag(key, value)
        if value:
            down.add(key)
    return down


def _turn(action: Mapping[str, Any]) -> tuple[float, float]:
    return parse_turn(action.get("camera", (0, 0)))
