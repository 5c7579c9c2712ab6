"""Draws from a world's seed how its woods grow, where its trees are randomised."""

from mattock.content.landscape import Choice, Crown
from mattock.engine.cache import WIDEST_CROWN, Tree
from mattock.engine.climate import choose_by_roll, mix
from mattock.engine.hash_layers import GROWTH_LAYER, HABIT_LAYER, WOODLAND_LAYER
from mattock.engine.state import WORLD_HEIGHT
from mattock.jit import Array, Struct, inline, kernel
from mattock.jit.random import Generator, between, hash_position, uniform, unit_interval

_SHORTEST_TRUNK = 3
_CROWNS = len(Crown)


class Woodland(Struct):
    density: float  # these two multiply a biome's chances
    undergrowth: float
    mixing: float  # the share of trees that are any of the biome's species, the rare as often as the common
    bushes: float  # the share of trees that are only leaves


@inline
def _stream(seed: int, layer: int, key: int, random: Generator) -> None:
    random.state = hash_position(seed, key, layer, 0)


@kernel
def draw_woodland(seed: int, woodland: Woodland) -> None:
    random = Generator()
    _stream(seed, WOODLAND_LAYER, 0, random)
    woodland.density = mix(0.5, 2.0, uniform(random))
    woodland.undergrowth = mix(0.25, 6.0, uniform(random) * uniform(random))
    woodland.mixing = uniform(random)
    woodland.bushes = 0.4 * uniform(random) * uniform(random)


@kernel
def choose_species(woodland: Woodland, choices: Array[Choice], bits: int) -> int:
    """A row of `Landscape.species`, or -1."""
    row, random, count = choose_by_roll(choices, unit_interval(bits) / woodland.density), Generator(), 0
    random.state = bits
    if row < 0 or uniform(random) >= woodland.mixing:
        return row
    for choice in choices:
        count += choice.threshold > 0
    return choices[between(random, 0, count - 1)].value


@kernel
def reshape_tree(seed: int, woodland: Woodland, tree: Tree) -> None:
    """The trees of one species in one world share a habit, from which each strays a little."""
    habit, own = Generator(), Generator()
    _stream(seed, HABIT_LAYER, tree.species, habit)
    _stream(seed, GROWTH_LAYER, tree.shape, own)
    if uniform(own) < woodland.bushes:
        tree.trunk, tree.crown, tree.widest = 0, Crown.BROAD, 1
        tree.lowest_leaves, tree.top = tree.y, tree.y + between(own, 0, 1)
        return
    trunk = max(tree.trunk + between(habit, -2, 3) + between(own, -1, 1), _SHORTEST_TRUNK)
    tree.trunk = min(trunk, WORLD_HEIGHT - 2 - tree.y)  # with room for leaves, and snow on those
    tree.top = tree.y + tree.trunk
    layers = between(habit, 3, 6) + between(own, 0, 1)
    tree.lowest_leaves = max(tree.top + 1 - layers, tree.y + min(between(habit, 1, 4), 2))
    crown = between(habit, 0, 2 * _CROWNS - 1)
    if crown < _CROWNS:
        tree.crown = crown
    tree.widest = min(between(habit, 2, WIDEST_CROWN), between(own, 1, 8))
    tree.tapers = uniform(habit) < 0.5
    tree.gaps = max(between(habit, -50, 110), 0)
