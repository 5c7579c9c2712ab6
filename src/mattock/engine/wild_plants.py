"""Plans and builds the plants that a world starts with."""

from mattock.content.landscape import Landscape, Plant, Site
from mattock.engine.cache import WIDEST_CROWN, Column
from mattock.engine.caves import Hollows
from mattock.engine.climate import SEA_LEVEL, choose_by_roll
from mattock.engine.hash_layers import PLANT_LAYER
from mattock.engine.state import WorldState
from mattock.engine.survey import Survey, ground_beside
from mattock.engine.woodland import Woodland, draw_woodland
from mattock.jit import Array, inline, kernel, u16
from mattock.jit.random import hash_position, unit_interval
from mattock.jit.simd import bits, load_ints, lowest_bit


@inline
def _foot(plant: Plant, ground: int) -> int:
    return (SEA_LEVEL if plant.site == Site.AFLOAT else ground) + 1


@kernel
def _fitting_height(plant: Plant, column: Column, survey: Survey, at: int, height: int) -> int:
    """How much of a plant's height can grow in a column."""
    ground = column.ground[at]
    lowest, highest = ground_beside(survey, at)
    if plant.site == Site.BED:
        return max(min(height, SEA_LEVEL - 1 - ground), 0)
    if plant.site == Site.AFLOAT:
        return height * (ground < SEA_LEVEL)
    if plant.site == Site.SHORE:
        return height * (ground == SEA_LEVEL and lowest < SEA_LEVEL)
    # The section that holds a tall plant's top may not know whether a cave has taken its ground.
    if ground < SEA_LEVEL or (height > 1 and column.roofs[at] > ground):
        return 0
    on_dark_square = (at ^ at >> 4) & 1  # no two of which touch
    return height * (plant.site == Site.LAND or (highest <= ground and on_dark_square == 1))


@kernel
def _make_way_for_trees(column: Column) -> None:
    for tree in column.trees[: column.tree_count]:
        leaves = tree.lowest_leaves
        for z in range(max(tree.z - WIDEST_CROWN, 0), min(tree.z + WIDEST_CROWN, 15) + 1):
            for x in range(max(tree.x - WIDEST_CROWN, 0), min(tree.x + WIDEST_CROWN, 15) + 1):
                at = z << 4 | x
                if column.ground[at] + column.plant_heights[at] >= leaves or (x == tree.x and z == tree.z):
                    column.plant_heights[at] = 0


@kernel
def plan_plants(world: WorldState, column: Column, survey: Survey) -> int:
    """Call it after the trees and the cave roofs are planned. Returns a height that no plant passes."""
    landscape, woodland, top, scarcity = world.landscape, Woodland(), 0, 1.0
    if world.core.randomized.trees:
        draw_woodland(world.core.seed, woodland)
        scarcity = 1 / woodland.undergrowth
    for at in range(256):
        x, z = 16 * column.x + (at & 15), 16 * column.z + (at >> 4)
        random = hash_position(world.core.seed, x, PLANT_LAYER, z)
        row = choose_by_roll(landscape.biomes[column.biomes[at]].plants, scarcity * unit_interval(random))
        column.plant_heights[at] = 0
        if row >= 0 and not landscape.soils[column.soils[at]].barren:
            plant = landscape.plants[row]
            height = plant.shortest + (random & 255) % (plant.tallest - plant.shortest + 1)
            height = _fitting_height(plant, column, survey, at, height)
            column.plants[at], column.plant_heights[at] = row, height
            top = max(top, _foot(plant, column.ground[at]) + height - 1)
    _make_way_for_trees(column)
    return top


@kernel
def build_plants(
    landscape: Landscape, column: Column, hollows: Hollows, bottom: int, states: Array[u16]
) -> None:
    for z in range(16):
        left = bits(load_ints(column.plant_heights, z << 4) > 0)
        while left:
            x, left = lowest_bit(left), left & left - 1
            at = z << 4 | x
            plant = landscape.plants[column.plants[at]]
            foot = _foot(plant, column.ground[at]) - bottom
            if 0 <= foot < 16 and hollows.rows[foot << 4 | z] >> x & 1:
                continue
            top = foot + column.plant_heights[at] - 1
            for y in range(max(foot, 0), min(top, 15) + 1):
                states[y << 8 | at] = plant.top if y == top else plant.block
