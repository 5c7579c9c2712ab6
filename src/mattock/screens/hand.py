"""The player's own hands and what they hold, in the lower corners of the frame."""

import functools
import math
from typing import Annotated

from PIL import Image

from mattock.content.rules import NO_ITEM, Motion
from mattock.engine.daylight import brightness_at
from mattock.engine.grip import FULL_DRAW
from mattock.engine.state import HOTBAR_SLOTS, OFFHAND_SLOT, Effect, Player, WorldState
from mattock.engine.vitals import effect_level
from mattock.jit import Array, Struct, inline, kernel
from mattock.screens.art import Art
from mattock.screens.solids import Face, Pose, box, moved, paint, slab, turned
from mattock.screens.sprites import FULL, Layer, Sprite, Surface, blend
from mattock.world.camera import DEFAULT_FOV

SWING_TICKS = 6
_TURNS = 3  # an arm is painted at this many angles, and otherwise only shifted
# For each tick of a swing: the angle, and the shift to the right and down, in frame heights.
_SWING_TURN = (1, 2, 2, 1, 1, 0)
_SWING_RIGHT = (-0.08, -0.24, -0.26, -0.16, -0.07, -0.02)
_SWING_DOWN = (-0.06, -0.03, 0.06, 0.1, 0.07, 0.03)
_DARKEST = 70
# From the fist to the shoulder, which is from far to near: corners, and whether it is bare.
_ARM = (
    ((-0.07, -0.07, -0.065), (0.07, 0.06, 0.065), True),
    ((-0.1, -0.045, -0.06), (-0.06, 0.035, -0.01), True),
    ((-0.052, 0.06, -0.05), (0.052, 0.12, 0.05), True),
    ((-0.076, 0.12, -0.072), (0.076, 0.17, 0.072), False),
    ((-0.066, 0.17, -0.062), (0.066, 0.55, 0.062), False),
)


class Hand(Struct):
    """One of the hotbar's slots or the off-hand's, at one angle."""

    layer: Layer  # empty until it is first needed
    item: int


class Hands(Struct):
    painted: Annotated[Array[Hand], (HOTBAR_SLOTS + 1) * _TURNS]
    swung: int  # the tick at which the last swing began
    lacking: int  # the one of `painted` that `find_hands` needs


class Posture(Struct):
    hand: int
    right: float
    down: float


@kernel
def _pose(world: WorldState, player: Player, hands: Hands, slot: int, posture: Posture) -> None:
    item, phase, turn = player.inventory[slot].item, world.core.tick - hands.swung, 0
    posture.right, posture.down = 0.0, 0.0
    if player.grip.ticks and player.grip.slot == slot:
        if world.rules.items[item].shoots:
            drawn = min(player.grip.ticks / FULL_DRAW, 1.0)
            posture.right, posture.down = 0.08 * drawn - 0.42, 0.04 * drawn - 0.16
        else:
            raised = min(player.grip.ticks / 3, 1.0)
            posture.right, posture.down = -0.3 * raised, -0.16 * raised
    elif item != NO_ITEM and player.hunger.meal == item:
        turn, lifted = 1, min(player.hunger.chewed / 4, 1.0)
        posture.right, posture.down = -0.5 * lifted, 0.02 * (world.core.tick // 2 % 2)
    elif slot != OFFHAND_SLOT and 0 <= phase < SWING_TICKS:
        turn, posture.right, posture.down = _SWING_TURN[phase], _SWING_RIGHT[phase], _SWING_DOWN[phase]
    posture.hand = _TURNS * min(slot, HOTBAR_SLOTS) + turn


@kernel
def find_hands(world: WorldState, player: Player, hands: Hands) -> bool:
    """False if `paint_lacking` must be called first."""
    posture = Posture()
    for side in range(2):
        slot = player.selected if side else OFFHAND_SLOT
        _pose(world, player, hands, slot, posture)
        hand, item = hands.painted[posture.hand], player.inventory[slot].item
        if (side or item != NO_ITEM) and (hand.item != item or hand.layer.colours.width == 0):
            hands.lacking = posture.hand
            return False
    return True


@inline
def _light_on(world: WorldState, player: Player) -> int:
    if effect_level(player.vitals, Effect.NIGHT_VISION) > 0:
        return FULL
    at = player.body.position
    level = brightness_at(world, math.floor(at.x), math.floor(at.y + player.eye_height), math.floor(at.z))
    return _DARKEST + (FULL - _DARKEST) * level // 15


@kernel
def draw_hands(frame: Surface, world: WorldState, player: Player, hands: Hands) -> None:
    posture, light = Posture(), _light_on(world, player)
    spread = min(frame.width / frame.height * 9 / 16, 1.0)  # a narrow frame brings the hands together
    for side in range(2):
        slot = player.selected if side else OFFHAND_SLOT
        if side or player.inventory[slot].item != NO_ITEM:
            _pose(world, player, hands, slot, posture)
            outwards = int(frame.height * (spread * posture.right - 0.62 * (1 - spread)))
            x, y = frame.width // 2 + (2 * side - 1) * outwards, frame.height // 2
            blend(frame, hands.painted[posture.hand].layer, x, y + int(frame.height * posture.down), light)


def paint_lacking(art: Art, player: Player, hands: Hands, height: int) -> None:
    slot, turn = divmod(hands.lacking, _TURNS)
    left = slot == HOTBAR_SLOTS
    item = player.inventory[OFFHAND_SLOT if left else slot].item
    hands.painted[hands.lacking] = Hand(_hand(art, item, turn, height, left).layer, item)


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
