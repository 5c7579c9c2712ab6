"""What a page that plays in Luanti gets in place of mattock's screens."""

from collections.abc import Mapping
from typing import Any


class NoScreens:
    """Stands in for `screens.Interface`. Luanti's client draws the HUD, and no menus open."""

    screen = None

    def translate(self, keys: Mapping[str, Any]) -> Mapping[str, Any]:
        return {key: value for key, value in keys.items() if key != "swapHands"}

    def draw(self, frame: Any) -> None:
        pass

    def close(self) -> None:
        pass
