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
_TO_THE_MOUTH, _AIMING, _GUARDING = (-0.5, -0.02), (-0.42, -0.16), (-0.3, -0.12)  # in frame heights
_DARKEST = 70
# From the fist to the shoulder, which is from far to near: corners, and whether it is bare.
_ARM = (
    ((-0.07, -0.07, -0.065), (0.07, 0.06, 0.065), True),
    ((-0.1, -0.045, -0.06), (-0.06, 0.035, -0.01), True),
    ((-0.052, 0.06, -0.05), (0.052, 0.12, 0.05), True),
    ((-0.076, 0.12, -0.072), (0.076, 0.17, 0.072), False),
    ((-0.066, 0.17, -0.062), (0.066, 0.55, 0.062), False),
)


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
        self._spread = min(size[0] / size[1] * 9 / 16, 1.0)  # a narrow frame brings the hands closer together
        self._inset = (1 - self._spread) * 0.62 * size[1]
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
                x = width // 2 + side * round(right * height * self._spread - self._inset)
                y = height // 2 + round(down * height)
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
    picture, top = Image.new("RGBA", (math.ceil(1.25 * rows), math.ceil(0.76 * rows))), round(0.15 * rows)
    wrist = moved(0.84, -0.53, -1.0) @ turned(x=-12 * turn, y=4 * turn, z=13 * turn)
    paint(picture, _faces(art, item, wrist), rows / 2 / math.tan(math.radians(DEFAULT_FOV / 2)), (0, top))
    if left:
        return Sprite.of(picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT), coarseness, -picture.width, -top)
    return Sprite.of(picture, coarseness, 0, -top)


def _faces(art: Art, item: int, wrist: Pose) -> list[Face]:
    rules = art.content.rules
    rule, icon = rules.items[item], art.icon(item)
    if item == NO_ITEM:
        return _arm(art, moved(-0.06, 0.08, 0) @ wrist)
    if rule.cube:
        textures = [art.texture(face) for face in rules.blocks[rule.places].textures]
        held = wrist @ moved(-0.05, 0.12, -0.1) @ turned(x=8, y=4)
        return box(held, [-0.135] * 3, [0.135] * 3, textures) + _arm(art, wrist)
    if rule.shields:
        held, side = moved(0.1, -0.04, -0.1) @ turned(y=-24), 0.62
    elif rule.shoots:
        held, side = turned(y=-30, z=40) @ moved(0.11, -0.11, 0), 0.66
    elif rule.tool:
        held, side = turned(x=-12, y=-8, z=48) @ moved(0.15, 0.15, 0), 0.5
    else:
        held, side = moved(-0.03, 0.15, -0.05) @ turned(x=-8, y=-12), 0.36
    return slab(wrist @ held, side, icon, 8) + _arm(art, wrist)


def _arm(art: Art, wrist: Pose) -> list[Face]:
    """A fist and a sleeve, in the colours at the two ends of the arm of the player's model."""
    rules = art.content.rules
    parts = [rules.parts[row] for row in range(rules.player_model.start, rules.player_model.stop)]
    textures = next((part for part in parts if part.motion == Motion.WORKING_ARM), parts[0]).textures
    skin, cloth = [art.texture(textures[2])] * 6, [art.texture(textures[3])] * 6
    pose = wrist @ turned(x=122, y=-2) @ turned(y=8)
    return [face for low, high, bare in _ARM for face in box(pose, low, high, skin if bare else cloth)]
