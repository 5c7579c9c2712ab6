"""Minecraft's overworld biomes, of 1.16 and of 1.12, under whichever of ours is most like them."""

_ALIKE = {
    "ocean": "deep_ocean frozen_ocean cold_ocean lukewarm_ocean warm_ocean deep_frozen_ocean deep_cold_ocean "
    "deep_lukewarm_ocean deep_warm_ocean",
    "beach": "beaches snowy_beach cold_beach stone_shore stone_beach mushroom_field_shore",
    "swamp": "swampland swamp_hills",
    "river": "frozen_river",
    "mountains": "extreme_hills extreme_hills_with_trees smaller_extreme_hills mountain_edge "
    "wooded_mountains gravelly_mountains modified_gravelly_mountains",
    "snowy": "snowy_tundra snowy_mountains ice_flats ice_mountains ice_spikes taiga_cold snowy_taiga "
    "snowy_taiga_hills snowy_taiga_mountains",
    "taiga": "taiga_hills taiga_mountains redwood_taiga giant_tree_taiga giant_tree_taiga_hills "
    "giant_spruce_taiga giant_spruce_taiga_hills",
    "desert": "desert_hills desert_lakes mesa badlands badlands_plateau eroded_badlands "
    "wooded_badlands_plateau modified_badlands_plateau modified_wooded_badlands_plateau",
    "birch_forest": "birch_forest_hills tall_birch_forest tall_birch_hills",
    "forest": "forest_hills wooded_hills flower_forest roofed_forest dark_forest dark_forest_hills jungle "
    "jungle_hills jungle_edge modified_jungle modified_jungle_edge bamboo_jungle bamboo_jungle_hills",
    "plains": "sunflower_plains mushroom_island mushroom_fields savanna savanna_plateau shattered_savanna "
    "shattered_savanna_plateau",
}
BIOME_ALIASES = {alias: ours for ours, aliases in _ALIKE.items() for alias in aliases.split()}
