"""The player's own hands and what they hold, in the lower corners of the frame."""

import functools
import math

from PIL import Image

from mattock.content.rules import NO_ITEM, Motion
from mattock.engine import state
from mattock.engine.daylight import brightness_at
from mattock.engine.state import OFFHAND_SLOT, Effect, WorldState
from mattock.engine.vitals import effect_level
from mattock.jit import kernel
from mattock.screens.art import Art
from mattock.screens.solids import Face, Pose, box, moved, paint, slab, turned
from mattock.screens.sprites import FULL, Sprite, Surface
from mattock.world import Player
from mattock.world.camera import DEFAULT_FOV

_SWING = (1, 2, 2, 1, 1, 0)  # how far the arm is turned in each tick
_SWING_PATH = ((-0.08, -0.06), (-0.24, -0.03), (-0.26, 0.06), (-0.16, 0.1), (-0.07, 0.07), (-0.02, 0.03))
_TO_THE_MOUTH, _AIMING, _GUARDING = (-0.42, -0.02), (-0.3, -0.07), (-0.22, -0.1)  # in frame heights
_DARKEST = 70


@kernel
def _light_on(world: WorldState, player: state.Player) -> int:
    if effect_level(player.vitals, Effect.NIGHT_VISION) > 0:
        return FULL
    at = player.body.position
    level = brightness_at(world, math.floor(at.x), math.floor(at.y + player.eye_height), math.floor(at.z))
    return _DARKEST + (FULL - _DARKEST) * level // 15


KERNELS = (_light_on,)


class Hands:
    def __init__(self, art: Art, player: Player, size: tuple[int, int]) -> None:
        self._art, self._player, self._size = art, player, size
        self._core, self._own = player._world.core, player._state
        self._swung = -len(_SWING)  # the tick at which the last swing began

    def swing(self) -> None:
        """From the coming tick, unless the last one is still under way."""
        if not 0 <= self._core.tick - self._swung + 1 < len(_SWING):
            self._swung = self._core.tick + 1

    def draw(self, frame: Surface) -> None:
        own, (width, height) = self._own, self._size
        light, selected = _light_on(self._player._world, own), own.selected
        for slot, side in (OFFHAND_SLOT, -1), (selected, 1):
            item = own.inventory[slot].item
            if item or slot == selected:
                turn, (right, down) = self._posture(slot, item)
                x, y = width // 2 + side * round(right * height), height // 2 + round(down * height)
                _hand(self._art, item, turn, height, side < 0).draw(frame, x, y, light)

    def _posture(self, slot: int, item: int) -> tuple[int, tuple[float, float]]:
        own, tick = self._own, self._core.tick
        if own.grip.ticks and own.grip.slot == slot:
            if draw := self._player.bow_draw:
                return 0, (_AIMING[0] + 0.08 * draw, _AIMING[1] + 0.04 * draw)
            raised = min(own.grip.ticks / 3, 1)
            return 0, (_GUARDING[0] * raised, _GUARDING[1] * raised)
        if item and own.hunger.meal == item:
            lifted = min(own.hunger.chewed / 4, 1)
            return 1, (_TO_THE_MOUTH[0] * lifted, _TO_THE_MOUTH[1] + 0.02 * (tick // 2 % 2))
        if slot != OFFHAND_SLOT and 0 <= (phase := tick - self._swung) < len(_SWING):
            return _SWING[phase], _SWING_PATH[phase]
        return 0, (0.0, 0.0)


@functools.lru_cache(maxsize=128)
def _hand(art: Art, item: int, turn: int, height: int, left: bool) -> Sprite:
    """From the centre of the frame. It runs on below the frame, so that it can be lifted."""
    coarseness = math.ceil(height / 600)
    rows = height / coarseness
    picture, top = Image.new("RGBA", (math.ceil(1.05 * rows), math.ceil(0.76 * rows))), round(0.15 * rows)
    wrist = moved(0.66, -0.5, -0.95) @ turned(x=-17 * turn, y=6 * turn, z=14 * turn)
    paint(picture, _faces(art, item, wrist), rows / 2 / math.tan(math.radians(DEFAULT_FOV / 2)), (0, top))
    if left:
        return Sprite.of(picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT), coarseness, -picture.width, -top)
    return Sprite.of(picture, coarseness, 0, -top)


def _faces(art: Art, item: int, wrist: Pose) -> list[Face]:
    rules = art.content.rules
    rule, model = rules.items[item], rules.player_model
    parts = [rules.parts[row] for row in range(model.start, model.stop)]
    arm = next((part for part in parts if part.motion == Motion.WORKING_ARM), parts[0])
    reaching = wrist @ turned(x=128, y=-4) @ turned(y=20)
    forearm = box(
        reaching, (-0.07, -0.07, -0.07), (0.07, 0.5, 0.07), [art.texture(face) for face in arm.textures]
    )
    if item == NO_ITEM:
        return [
            face._replace(frame=face.frame + [[0, 0, -0.1], [0, 0, 0.1], [0, 0, 0.05]]) for face in forearm
        ]
    if rule.cube:
        textures = [art.texture(face) for face in rules.blocks[rule.places].textures]
        return forearm + box(
            wrist @ moved(-0.03, 0.11, -0.02) @ turned(x=6, y=8), [-0.135] * 3, [0.135] * 3, textures
        )
    if rule.shields:
        return slab(wrist @ moved(-0.02, 0.08, -0.1) @ turned(y=-18), 0.72, art.icon(item), 5) + forearm
    if rule.tool:
        gripped = wrist @ turned(x=-12, y=-10) @ turned(z=52) @ moved(0.19, 0.19, 0)
        return slab(gripped, 0.6, art.icon(item), 8) + forearm
    side = 0.6 if rule.uses else 0.38
    return slab(wrist @ moved(-0.04, 0.17, -0.04) @ turned(x=-8, y=-12), side, art.icon(item), 6) + forearm
