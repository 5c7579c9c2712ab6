"""The oracle: one ray for each pixel, in 64-bit floats, sharing no code with the rasteriser."""

import math

import numba
import numpy as np
from scenes import block_states, flood_light, quiet_world

import mattock
from mattock.content import load_content
from mattock.content.rules import Fluid, Layer

FACE_SHADES = np.array([21, 21, 17, 31, 26, 26]) / 31
PLANT_SHADE, PLANT_INSET = 28 / 31, 0.08
TORCH_TINT, MOON_TINT = np.array([1.0, 0.88, 0.68]), np.array([0.72, 0.8, 1.0])
HIT = np.dtype(
    [("depth", float), ("shade", float)]
    + [(name, int) for name in ("label", "texture", "row", "column", "sky", "glow")]
)
compiled = numba.njit(cache=True, boundscheck=True, error_model="numpy")


class RayCaster:
    """A copy of the blocks within `reach` of a column. Players and items are not drawn."""

    def __init__(self, world, x, z, reach):
        reach += 16  # for the light
        self.world, self.low = world, np.array([x - reach, -1, z - reach])
        states = block_states(world, self.low, (x + reach, 256, z + reach))
        self.states = np.ascontiguousarray(states[:, : np.flatnonzero(states.any(axis=(0, 2))).max() + 17])
        self.sky, self.glow = flood_light(self.states)
        rules = load_content().rules
        self.rules = rules.blocks.array
        self.boxes = np.stack([rules.boxes.array["low"], rules.boxes.array["high"]], axis=1) / 16
        self.drawn = rules.cutouts.array.reshape(-1, 16, 1) >> np.arange(16) & 1
        self.texels = rules.texels.array.view(np.uint8).reshape(-1, 4, 16, 16, 4)[..., :3]

    def capture(self, size, camera, far):
        focal = size[1] / 2 / math.tan(math.radians(camera.fov) / 2)
        rays = _rays(size, camera, focal)
        solid, water = hits = np.zeros((2, len(rays)), HIT)
        hits["depth"] = 1e9
        tables = _tables(self.rules, self.boxes, self.drawn)
        eye = camera.position - self.low
        _cast(self.states, self.sky, self.glow, tables, eye, rays, float(far), focal / 5, solid, water)

        sky, submerged = self._sky(size, camera, far)
        length = np.linalg.norm(rays, axis=1)
        fog_end = min(far, 22) if submerged else far
        fog_start = (-0.35 if submerged else 0.55) * fog_end

        def fogged(hit):
            fog = np.clip((hit["depth"] * length - fog_start) / (fog_end - fog_start), 0, 1)
            return _mix(self._colours(hit, focal), sky, fog)

        seen = solid["depth"] * length < far
        wet = (water["depth"] < solid["depth"]) & (water["depth"] * length < far)
        opacity = np.where(seen, np.minimum(0.5 + 0.08 * (solid["depth"] - water["depth"]) * length, 1), 1)
        image = _mix(fogged(solid), fogged(water), opacity * wet).round().astype(np.uint8)
        depth = np.select([wet, seen], [water["depth"], solid["depth"]], far)
        labels = np.select([wet, seen], [water["label"], solid["label"]], 0)
        shape = size[::-1]
        return mattock.Frame(image.reshape(*shape, 3), depth.reshape(shape), labels.reshape(shape))

    def _colours(self, hit, focal):
        day = np.clip(0.65 + 2.5 * math.sin(2 * math.pi * self.world.time / 24000), 0, 1)
        mip = np.clip(np.floor(np.log2(hit["depth"] * 16 * 1.3 / focal)), 0, 3).astype(int)
        sky = _brightness(hit["sky"] * (0.34 + 0.66 * day))[:, None] * (MOON_TINT + (1 - MOON_TINT) * day)
        glow = (np.minimum(_brightness(hit["glow"] + 1) - 0.05, 1) * (hit["glow"] > 0))[:, None] * TORCH_TINT
        texels = self.texels[hit["texture"], mip, hit["row"], hit["column"]]
        return texels * np.maximum(sky, glow) * hit["shade"][:, None]

    def _sky(self, size, camera, far):
        void, (x, y, z) = quiet_world("void"), camera.position
        void.players[0].teleport((x + 500, 0, z))
        if self.world.tick:  # clouds drift
            void.step(ticks=self.world.tick)
        void.time = self.world.time
        submerged = self.world.block((x, y, z)) == self.world.block((x, y + 0.125, z)) == "water"
        if submerged:
            void.fill((x, y, z), (x, y + 1, z), "water")
        return void.render(size, camera=camera, view_distance=far).reshape(-1, 3), submerged


def differing(frame, expected):
    """A mask of the pixels that are wrong in colour, label or depth."""
    colour = np.abs(frame.image.astype(int) - expected.image).max(axis=2) > 2
    depth = ~(np.abs(frame.depth - expected.depth) <= 0.001 * expected.depth)
    return colour | depth | (frame.labels != expected.labels)


def _mix(colours, others, share):
    return colours + (others - colours) * share[:, None]


def _brightness(level):
    return 0.05 + 0.95 * (level / 15) / (1.7 - 0.7 * level / 15)


def _rays(size, camera, focal):
    yaw, pitch = math.radians(camera.yaw), math.radians(camera.pitch)
    forward = np.array([-math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)])
    right = np.array([-math.cos(yaw), 0, -math.sin(yaw)])
    across, down = np.meshgrid(*((np.arange(side) + 0.5 - side / 2) / focal for side in size))
    rays = forward + across.reshape(-1, 1) * right + down.reshape(-1, 1) * np.cross(forward, right)
    return np.where(rays == 0, 1e-30, rays)


def _tables(rules, boxes, drawn):
    plain = [(name, int) for name in ("block", "layer", "cube", "opaque", "emission", "fluid")]
    flat = np.zeros(len(rules), [*plain, ("level", int), ("first", int), ("end", int), ("textures", int, 6)])
    for name in (*dict(plain), "textures"):
        flat[name] = rules[name]
    flat["level"] = rules["level"]["value"]
    flat["first"], flat["end"] = rules["boxes"]["start"], rules["boxes"]["stop"]
    return flat, boxes, drawn, load_content().block_state("water")


@compiled
def _state(states, x, y, z):
    inside = 0 <= x < states.shape[0] and 0 <= y < states.shape[1] and 0 <= z < states.shape[2]
    return np.int64(states[x, y, z]) if inside else 0


@compiled
def _opaque(states, rules, cell):
    return rules[_state(states, cell[0], cell[1], cell[2])].opaque


@compiled
def _enter(box, origin, ray):
    """The depth and the face at which a ray enters a box from outside; a face of -1 if it does not."""
    entry, leaving, face = 0.0, math.inf, -1
    for axis in range(3):
        a, b = (box[0, axis] - origin[axis]) / ray[axis], (box[1, axis] - origin[axis]) / ray[axis]
        if min(a, b) > entry:
            entry, face = min(a, b), 2 * axis + (ray[axis] < 0)
        leaving = min(leaving, max(a, b))
    return entry, face if entry <= leaving else -1


@compiled
def _fluid_top(states, rules, fluid, cell):
    x, y, z = cell
    rule = rules[_state(states, x, y, z)]
    if rule.fluid != fluid:
        return 0.0
    return 1.0 if rules[_state(states, x, y + 1, z)].fluid == fluid else (14 - rule.level % 8 * 12 // 7) / 16


@compiled
def _corner_shade(states, rules, front, u_axis, v_axis, u, v):
    shadow = 0.0
    for du in (-1, 1):
        for dv in (-1, 1):
            a, b = front.copy(), front.copy()
            a[u_axis] += du
            b[v_axis] += dv
            c = a + b - front
            sides = _opaque(states, rules, a) + _opaque(states, rules, b)
            count = 3 if sides == 2 else sides + _opaque(states, rules, c)
            shadow += count * (u if du > 0 else 1 - u) * (v if dv > 0 else 1 - v)
    return 1 - 0.17 * shadow


@compiled
def _sixteenth(fraction):
    return min(max(int(16 * fraction), 0), 15)


@compiled
def _keep(hit, depth, rule, texture, row, column, shade, sky, glow, lit):
    hit.depth, hit.label, hit.shade = depth, rule.block, shade
    hit.texture, hit.row, hit.column = texture, row, column
    hit.sky, hit.glow = sky[lit[0], lit[1], lit[2]], max(glow[lit[0], lit[1], lit[2]], rule.emission)


@compiled
def _try_box(states, sky, glow, tables, cell, rule, box, is_fluid, origin, ray, hole_depth, hit):
    rules, _, drawn, _ = tables
    depth, face = _enter(box, origin, ray)
    if face < 0 or depth >= hit.depth:
        return
    axis, point, front = face // 2, origin + ray * depth, cell.copy()
    front[axis] += 1 if face % 2 else -1
    other, flush = rules[_state(states, front[0], front[1], front[2])], box[face % 2, axis] == face % 2
    if flush and other.opaque:
        return
    if rule.cube and rule.layer != Layer.FOLIAGE and other.cube and other.block == rule.block:
        return
    same_fluid = is_fluid and other.fluid == rule.fluid
    if same_fluid and (axis == 1 or point[1] < _fluid_top(states, rules, rule.fluid, front)):
        return
    u_axis, v_axis = (2, 1) if axis == 0 else (0, 2) if axis == 1 else (0, 1)
    u, v, texture, shade = point[u_axis], point[v_axis], rule.textures[face], FACE_SHADES[face]
    row, column = _sixteenth(v if axis == 1 else 1 - v), _sixteenth(u)
    has_holes = rule.layer == Layer.CUTOUT or (rule.layer == Layer.FOLIAGE and depth < hole_depth)
    if has_holes and not drawn[texture, row, column]:
        return
    if rule.layer == Layer.WATER:
        row, column, shade = _sixteenth((point[1] + point[2]) % 1), _sixteenth(point[0]), 1.0
    elif rule.cube and rule.layer != Layer.FOLIAGE:
        shade *= _corner_shade(states, rules, front, u_axis, v_axis, u, v)
    _keep(hit, depth, rule, texture, row, column, shade, sky, glow, front if flush else cell)


@compiled
def _try_plant(sky, glow, drawn, cell, rule, origin, ray, hit):
    for sign in (1, -1):  # the planes x = z and x = 1 - z
        depth = (sign * (origin[2] - 0.5) - (origin[0] - 0.5)) / (ray[0] - sign * ray[2])
        u, v = (origin[0] + ray[0] * depth - PLANT_INSET) / (1 - 2 * PLANT_INSET), origin[1] + ray[1] * depth
        if 0 < depth < hit.depth and 0 <= u <= 1 and 0 <= v <= 1:
            texture, row, column = rule.textures[0], _sixteenth(1 - v), _sixteenth(u)
            if drawn[texture, row, column]:
                _keep(hit, depth, rule, texture, row, column, PLANT_SHADE, sky, glow, cell)


@compiled
def _cast(states, sky, glow, tables, eye, rays, far, hole_depth, solids, waters):
    rules, boxes, drawn, water_state = tables
    for pixel in range(len(rays)):
        ray, solid = rays[pixel], solids[pixel]
        cell, depth, end = np.floor(eye).astype(np.int64), 0.0, far / math.sqrt((ray * ray).sum())
        while depth < min(end, solid.depth):
            state = _state(states, cell[0], cell[1], cell[2])
            if state:
                rule, origin = rules[state], eye - cell
                if rule.fluid != Fluid.NONE:
                    top = _fluid_top(states, rules, rule.fluid, cell)
                    box, is_water = np.array(((0.0, 0.0, 0.0), (1.0, top, 1.0))), rule.fluid == Fluid.WATER
                    fluid, hit = (rules[water_state], waters[pixel]) if is_water else (rule, solid)
                    _try_box(states, sky, glow, tables, cell, fluid, box, True, origin, ray, hole_depth, hit)
                if rule.layer == Layer.CROSS:
                    _try_plant(sky, glow, drawn, cell, rule, origin, ray, solid)
                for box in boxes[rule.first : rule.end]:
                    _try_box(
                        states, sky, glow, tables, cell, rule, box, False, origin, ray, hole_depth, solid
                    )
            depth, crossed = math.inf, 0
            for axis in range(3):
                leaving = (cell[axis] + (ray[axis] > 0) - eye[axis]) / ray[axis]
                if leaving < depth:
                    depth, crossed = leaving, axis
            cell[crossed] += 1 if ray[crossed] > 0 else -1
