"""`Interface`: one player's HUD and screens."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.world import World


class Interface:
    def __init__(
        self, world: World, player: int = 0, size: tuple[int, int] = (640, 360), scale: int = 1
    ) -> None:
        self._world, self._size, self._was_pressed = world, size, False
        self.screen: str | None = None
        self.cursor = size[0] / 2, size[1] / 2

    def translate(self, action: Mapping[str, Any]) -> dict[str, Any]:
        pressed = bool(action.get("inventory", 0))
        if pressed and not self._was_pressed:
            self.screen = None if self.screen else "inventory"
        self._was_pressed = pressed
        return {} if self.screen else {key: value for key, value in action.items() if key != "inventory"}

    def draw(self, image: NDArray[np.uint8]) -> None:
        x, y = self._size[0] // 2, self._size[1] // 2
        image[y, x - 4 : x + 5] = image[y - 4 : y + 5, x] = 255

    def point_at(self, x: float, y: float) -> None:
        self.cursor = x, y

    def close(self) -> None:
        self.screen = None
