"""Plans and builds the trees that a world starts with."""

from mattock.content.landscape import Climate, Crown, Landscape, Trait
from mattock.content.rules import AIR
from mattock.engine.cache import TREE_CELLS, WIDEST_CROWN, Column, Tree
from mattock.engine.caves import may_be_cave, natural_roof
from mattock.engine.climate import SEA_LEVEL, choose_biome, choose_by_roll, choose_soil
from mattock.engine.hash_layers import TREE_LAYER
from mattock.engine.state import WorldState
from mattock.engine.survey import Survey, climate_at
from mattock.engine.woodland import Woodland, choose_species, draw_woodland, reshape_tree
from mattock.jit import Array, inline, kernel, u16
from mattock.jit.random import hash_position, unit_interval

_STEEPEST = 0.9  # on more of a slope, the ground could cut leaves off from their trunk


@kernel
def plan_trees(world: WorldState, column: Column, survey: Survey) -> int:
    """List the trees that reach into a chunk, and return the height of their highest block."""
    landscape, seed, climate, top = world.landscape, world.core.seed, Climate(), 0
    woodland, is_varied = Woodland(), world.core.randomized.trees
    if is_varied:
        draw_woodland(seed, woodland)
    for cell in range(TREE_CELLS**2):
        x, z = 4 * (cell % TREE_CELLS - 1), 4 * (cell // TREE_CELLS - 1)
        shape = hash_position(seed, 16 * column.x + x, TREE_LAYER, 16 * column.z + z)
        x, z = x + (shape & 15) % 3, z + (shape >> 4 & 15) % 3  # never 3, so trunks do not touch
        if min(x, z) < -WIDEST_CROWN or max(x, z) > 15 + WIDEST_CROWN:
            continue
        climate_at(survey, x, z, climate)
        biome, ground = landscape.biomes[choose_biome(landscape, climate)], int(climate.traits[Trait.HEIGHT])
        if is_varied:
            row = choose_species(woodland, biome.trees, shape)
        else:
            row = choose_by_roll(biome.trees, unit_interval(shape))
        if row < 0 or ground < SEA_LEVEL or climate.traits[Trait.SLOPE] > _STEEPEST:
            continue
        if landscape.soils[choose_soil(landscape, biome, climate)].barren:
            continue
        roofless = natural_roof(ground, climate.traits[Trait.OPENING]) > ground
        if roofless and may_be_cave(seed, 16 * column.x + x, ground, 16 * column.z + z):
            continue
        tree, species = column.trees[column.tree_count], landscape.species[row]
        column.tree_count += 1
        tree.x, tree.y, tree.z, tree.species, tree.shape = x, ground + 1, z, row, shape >> 16
        tree.trunk = species.shortest + (shape >> 8 & 255) % (species.tallest - species.shortest + 1)
        tree.top, tree.crown = tree.y + tree.trunk, species.crown
        tree.lowest_leaves = tree.y + 2 if species.crown == Crown.CONE else tree.top - 3
        tree.widest, tree.tapers, tree.gaps = WIDEST_CROWN, False, 0
        if is_varied:
            reshape_tree(seed, woodland, tree)
        top = max(top, tree.top + (species.cover != AIR))
    return top


@inline
def _crown_radius(tree: Tree, depth: int) -> int:
    """Of the layer `depth` blocks under the topmost leaves."""
    if tree.crown == Crown.CONE:  # in tiers
        return min(depth, max(min(1 + depth // 3, tree.widest) - (depth & 1 == 0), 1))
    widest = min(tree.widest, 1 + tree.top - depth - tree.lowest_leaves) if tree.tapers else tree.widest
    return min(1 + (depth >> 1) + (tree.crown == Crown.BROAD), widest)


@kernel
def _fill_crown(tree: Tree, block: int, bottom: int, states: Array[u16]) -> None:
    top = tree.top
    for y in range(max(tree.lowest_leaves, bottom), min(top, bottom + 15) + 1):
        radius = _crown_radius(tree, top - y)
        for z in range(max(tree.z - radius, 0), min(tree.z + radius, 15) + 1):
            for x in range(max(tree.x - radius, 0), min(tree.x + radius, 15) + 1):
                dx, dz = abs(x - tree.x), abs(z - tree.z)
                if tree.crown == Crown.CONE and 2 * (dx + dz) > 3 * radius:
                    continue
                corner = 4 * (top - y) + 2 * (x > tree.x) + (z > tree.z)
                if dx + dz == 2 * radius > 0 and (y == top or tree.shape >> (corner & 31) & 1):
                    continue
                on_rim = tree.gaps > 0 and max(dx, dz) == radius > 1
                if on_rim and hash_position(tree.shape, x - tree.x, y, z - tree.z) & 255 < tree.gaps:
                    continue
                at = (y - bottom) << 8 | z << 4 | x
                if states[at] == AIR:
                    states[at] = block


@kernel
def build_trees(landscape: Landscape, column: Column, bottom: int, states: Array[u16]) -> None:
    for tree in column.trees[: column.tree_count]:
        species = landscape.species[tree.species]
        _fill_crown(tree, species.leaves, bottom, states)
        if 0 <= tree.x < 16 and 0 <= tree.z < 16:
            for y in range(max(tree.y - 1, bottom), min(tree.y + tree.trunk, bottom + 16)):
                block = landscape.dirt if y < tree.y else species.log
                states[(y - bottom) << 8 | tree.z << 4 | tree.x] = block
    for tree in column.trees[: column.tree_count]:
        species = landscape.species[tree.species]
        if species.cover != AIR:  # the same crown, a block higher, shows only on top of the leaves
            _fill_crown(tree, species.cover, bottom - 1, states)
