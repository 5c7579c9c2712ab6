"""Heights that no block has. Each keeps one use of `hash_position` apart from the others."""

TREE_LAYER = -1
PLANT_LAYER = -2
CAVE_LAYER = -3
HABIT_LAYER = -4
GROWTH_LAYER = -5
WORLD_DYE_LAYER = -6
TEXTURE_DYE_LAYER = -7
LIGHT_LAYER = -8
ZOOM_LAYER = -9
WOODLAND_LAYER = -10
FIRST_ORE_LAYER = -16  # and all below it
