"""Draws what is not a block: players, entities and the cracks of digging."""

import math
from typing import Annotated

from mattock.content.rules import CRACK_STAGES, NO_ITEM, Attack, Coat, ItemRule, Motion, Part, Range
from mattock.engine.chunks import get_block, rule_at
from mattock.engine.geometry import block_position
from mattock.engine.inventory import held_stack
from mattock.engine.light import light_at
from mattock.engine.mobs import STRIKE_PAUSE
from mattock.engine.state import PLAYER_HEIGHT, Body, Entity, EntityKind, Player, Vitals, WorldState
from mattock.jit import Array, Struct, inline, kernel, u16
from mattock.render.canvas import FLUSHED, FULL_SHADE, Canvas
from mattock.render.projection import visible_depth
from mattock.render.quads import Pose, draw_box, draw_quad, rotate

_ITEM_LABEL, _PLAYER_LABEL, _ARROW_LABEL, _FIRST_MOB_LABEL = range(4)  # as in `FIGURE_LABELS`
_CRACK_GAP = 0.003
_RAISED_ARM = -1.4


class _Textures(Struct):
    faces: Annotated[Array[u16], 6]


@kernel
def _place(world: WorldState, canvas: Canvas, body: Body, label: int, pose: Pose) -> bool:
    """Fill in the pose of a body, unless it cannot be seen."""
    eye, margin = canvas.lens.eye, body.width / 2 + 1.2
    x, y, z = body.position.x - eye[0], body.position.y - eye[1], body.position.z - eye[2]
    if x * x + y * y + z * z > (canvas.lens.far + 3) ** 2:
        return False
    if (
        visible_depth(
            canvas, (x - margin, y - 0.3, z - margin), (x + margin, y + body.height + 0.6, z + margin)
        )
        == math.inf
    ):
        return False
    block_x, block_y, block_z = block_position(body, 0.7 * body.height)
    pose.x, pose.y, pose.z, pose.yaw = x, y, z, math.radians(body.yaw)
    pose.surface = world.rules.first_figure_label + label << 16 | light_at(world, block_x, block_y, block_z)
    return True


@inline
def _move_part(part: Part, body: Body, chop: float, pose: Pose) -> None:
    pace = min(9 * math.sqrt(body.velocity.x**2 + body.velocity.z**2), 1.0)
    swing = 0.8 * pace * math.sin(2.6 * body.stride)
    if part.motion == Motion.HEAD:
        pose.tilt = math.radians(body.pitch)
    elif part.motion == Motion.WORKING_ARM and chop:
        pose.tilt = chop
    elif part.motion == Motion.SCUTTLE or part.motion == Motion.COUNTER_SCUTTLE:
        pose.twist = 0.5 * swing if part.motion == Motion.SCUTTLE else -0.5 * swing
    elif part.motion != Motion.FIXED:
        pose.tilt = -swing if part.motion == Motion.COUNTER_STRIDE else swing


@kernel
def _draw_held(world: WorldState, canvas: Canvas, arm: Pose, hand_y: float, item: ItemRule) -> None:
    """An icon has its handle at the bottom left, so that diagonal points forward from the hand."""
    if item.cube:
        low, high = (-0.12, hand_y - 0.14, 0.04), (0.12, hand_y + 0.1, 0.28)
        draw_box(world.rules, canvas, arm, low, high, world.rules.blocks[item.places].textures)
        return
    size = 0.48 if item.uses else 0.28
    x, y, z = rotate(arm, 0.0, hand_y + 0.06 + size, 0.6 * size)
    across, down = rotate(arm, 0.0, -size, size), rotate(arm, 0.0, -size, -size)
    corner, paint = (arm.x + x, arm.y + y, arm.z + z), item.icon << 16 | FULL_SHADE << 10
    draw_quad(world.rules, canvas, corner, across, down, arm.surface, paint)


@kernel
def _draw_model(
    world: WorldState,
    canvas: Canvas,
    body: Body,
    whole: Pose,
    model: Range,
    chop: float,
    held: int,
    shorn: bool,
) -> None:
    for part in world.rules.parts[model.start : model.stop]:
        if part.coat == (Coat.UNSHORN if shorn else Coat.SHORN):
            continue
        pose, pivot = Pose(), part.pivot
        x, y, z = rotate(whole, pivot[0], pivot[1], pivot[2])
        pose.x, pose.y, pose.z, pose.yaw = whole.x + x, whole.y + y, whole.z + z, whole.yaw
        pose.surface, pose.flush = whole.surface, whole.flush
        if whole.tilt:  # lying still
            pose.tilt = whole.tilt
        else:
            _move_part(part, body, chop, pose)
        low = part.low[0] - pivot[0], part.low[1] - pivot[1], part.low[2] - pivot[2]
        high = part.high[0] - pivot[0], part.high[1] - pivot[1], part.high[2] - pivot[2]
        draw_box(world.rules, canvas, pose, low, high, part.textures)
        if held != NO_ITEM and part.motion == Motion.WORKING_ARM:
            _draw_held(world, canvas, pose, low[1], world.rules.items[held])


@inline
def _show_harm(vitals: Vitals, flashing: bool, pose: Pose) -> None:
    pose.flush = FLUSHED * (vitals.immunity > 0 or flashing)
    if vitals.burning or flashing:
        pose.surface |= 0xF0  # its own glow


@kernel
def _draw_mob(world: WorldState, canvas: Canvas, mob: Entity) -> None:
    pose, rule, mind = Pose(), world.rules.mobs[mob.species], mob.mind
    if _place(world, canvas, mob.body, _FIRST_MOB_LABEL + mob.species, pose):
        _show_harm(mob.vitals, mind.fuse & 4 != 0, pose)
        chop = -1.5 * (mind.reload > 0) if rule.attack == Attack.ARROW else -2.0 * mind.reload / STRIKE_PAUSE
        _draw_model(world, canvas, mob.body, pose, rule.model, chop, NO_ITEM, mob.shorn)


@kernel
def _draw_missile(world: WorldState, canvas: Canvas, entity: Entity) -> None:
    pose, block = Pose(), world.rules.blocks[entity.block]
    if not _place(world, canvas, entity.body, _ARROW_LABEL, pose):
        return
    if entity.kind == EntityKind.ARROW:
        _draw_model(world, canvas, entity.body, pose, world.rules.arrow_model, 0.0, NO_ITEM, False)
    else:
        pose.surface = block.block << 16 | pose.surface & 0xFF
        _show_harm(entity.vitals, entity.mind.fuse & 4 != 0, pose)
        draw_box(world.rules, canvas, pose, (-0.49, 0.0, -0.49), (0.49, 0.98, 0.49), block.textures)


@kernel
def _lay_down(world: WorldState, player: Player, pose: Pose) -> None:
    """On the back, along the bed."""
    bed = player.rest.bed
    pose.yaw, pose.tilt = math.pi / 2 * rule_at(world, bed.x, bed.y, bed.z).facing.value, -math.pi / 2
    x, y, z = rotate(pose, 0.0, -0.65 * PLAYER_HEIGHT, 0.14)
    pose.x, pose.y, pose.z = pose.x + x, pose.y + y, pose.z + z


@kernel
def _draw_player(world: WorldState, canvas: Canvas, player: Player) -> None:
    pose = Pose()
    if _place(world, canvas, player.body, _PLAYER_LABEL, pose):
        _show_harm(player.vitals, False, pose)
        if player.rest.asleep:
            _lay_down(world, player, pose)
            _draw_model(world, canvas, player.body, pose, world.rules.player_model, 0.0, NO_ITEM, False)
            return
        pose.y -= (PLAYER_HEIGHT - player.body.height) / 2
        chop = player.swinging * (
            0.45 * math.sin(world.core.tick * math.pi / 3) - 1.3 + math.radians(player.body.pitch) / 2
        )
        held = held_stack(player).item
        if player.grip.ticks:
            chop, held = _RAISED_ARM + math.radians(player.body.pitch) / 2, player.grip.item
        _draw_model(world, canvas, player.body, pose, world.rules.player_model, chop, held, False)


@kernel
def _draw_item(world: WorldState, canvas: Canvas, entity: Entity) -> None:
    pose, item = Pose(), world.rules.items[entity.stack.item]
    if not _place(world, canvas, entity.body, _ITEM_LABEL, pose):
        return
    pose.yaw += entity.age * 0.05
    pose.y += 0.1 + 0.06 * math.sin(entity.age * 0.1)
    if item.cube:
        textures = world.rules.blocks[item.places].textures
        draw_box(world.rules, canvas, pose, (-0.125, 0.0, -0.125), (0.125, 0.25, 0.125), textures)
        return
    x, _, z = rotate(pose, 0.5, 0.0, 0.0)
    corner, paint = (pose.x - x / 2, pose.y + 0.45, pose.z - z / 2), item.icon << 16 | FULL_SHADE << 10
    draw_quad(world.rules, canvas, corner, (x, 0.0, z), (0.0, -0.5, 0.0), pose.surface, paint)


@kernel
def _draw_cracks(world: WorldState, canvas: Canvas, player: Player) -> None:
    digging, pose, textures, eye = player.digging, Pose(), _Textures(), canvas.lens.eye
    if get_block(world, digging.cell.x, digging.cell.y, digging.cell.z) != digging.state:
        return  # changed since this player last dug
    rule = world.rules.blocks[digging.state]
    for face in range(6):
        textures.faces[face] = world.rules.first_crack + min(
            int(digging.progress * CRACK_STAGES), CRACK_STAGES - 1
        )
    pose.x, pose.y, pose.z = digging.cell.x - eye[0], digging.cell.y - eye[1], digging.cell.z - eye[2]
    pose.surface = rule.block << 16 | 12  # cracks are dark in any light
    low, high = rule.outline.low, rule.outline.high
    outer_low = low[0] / 16 - _CRACK_GAP, low[1] / 16 - _CRACK_GAP, low[2] / 16 - _CRACK_GAP
    outer_high = high[0] / 16 + _CRACK_GAP, high[1] / 16 + _CRACK_GAP, high[2] / 16 + _CRACK_GAP
    draw_box(world.rules, canvas, pose, outer_low, outer_high, textures.faces)


@kernel
def draw_figures(world: WorldState, canvas: Canvas, viewer: int) -> None:
    for player in world.players:
        if player.digging.progress > 0:
            _draw_cracks(world, canvas, player)
        if player.index != viewer:
            _draw_player(world, canvas, player)
    for entity in world.entities[: world.core.entity_count]:
        if entity.kind == EntityKind.ITEM:
            _draw_item(world, canvas, entity)
        elif entity.kind == EntityKind.MOB:
            _draw_mob(world, canvas, entity)
        else:
            _draw_missile(world, canvas, entity)
