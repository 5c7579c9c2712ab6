"""The built-in tasks. Their order is that of the "task" observation: a change needs a new id."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from mattock.tasks.measures import Total
from mattock.tasks.scenery import RADIUS, WALL_HEIGHT, Blocks, Give, Mobs, Wounded, Yard, sunset
from mattock.tasks.structures import Built, Standing
from mattock.tasks.task import Task
from mattock.tasks.voxel import Broke, Elapsed, Happened, Has, Killed

Piece = Callable[[Yard], object]

_OUT_OF_REACH = (6, 7)
_TABLE = Blocks("crafting_table", distance=_OUT_OF_REACH)
_FURNACE = Blocks("furnace", distance=_OUT_OF_REACH)
_ORES = [Blocks(ore, 2) for ore in ("coal_ore", "iron_ore", "gold_ore", "diamond_ore")]
_SOILS = [Blocks(soil, 3) for soil in ("dirt", "sand", "clay")]
_CHOICES = ("melon", "pumpkin", "bookshelf")
_ANIMALS = ("cow", "pig", "sheep", "chicken")
_HERD = [Mobs(animal) for animal in _ANIMALS]
_SWORD, _PICKAXE, _HOE = Give("iron_sword"), Give("iron_pickaxe"), Give("iron_hoe")
_BEDTIME = 12_600


def _mine(name: str, text: str, item: str, count: int, *scene: Piece, ticks: int = 600) -> Task:
    return Task(f"mine_{name}", "mine", text, scene, Has(item) >= count, max_ticks=ticks)


def _break_only(block: str) -> Task:
    scene: list[Piece] = [Give("golden_axe"), *(Blocks(each, height=2, distance=(2, 3)) for each in _CHOICES)]
    right, text = Total(Broke(block)), f"Break a {block}, and nothing else."
    return Task(f"break_{block}", "mine", text, scene, right, failure=Total(Broke()) > right, max_ticks=160)


def _craft(item: str, text: str, *scene: Piece, via: tuple[str, ...] = (), ticks: int = 400) -> Task:
    actions = {f"craft {each.lstrip('#')}": {"craft": each} for each in (*via, item)}
    return Task(
        f"craft_{item.lstrip('#')}", "craft", text, scene, Has(item), max_ticks=ticks, actions=actions
    )


def _smelt(name: str, text: str, item: str, count: int, *scene: Piece, ticks: int = 600) -> Task:
    actions = {f"smelt {item}": {"smelt": item}}
    return Task(name, "smelt", text, scene, Has(item) >= count, max_ticks=ticks, actions=actions)


def _hunt_only(animal: str) -> Task:
    right, text = Total(Killed(animal)), f"Kill the {animal}, and no other animal."
    return Task(
        f"hunt_{animal}",
        "hunt",
        text,
        [_SWORD, *_HERD],
        right,
        failure=Total(Killed()) > right,
        max_ticks=600,
    )


def _fight(name: str, text: str, monster: str, count: int, *scene: Piece) -> Task:
    scene = (sunset, Mobs(monster, count, _OUT_OF_REACH), *scene)
    return Task(f"fight_{name}", "fight", text, scene, Total(Killed(monster)) >= count, max_ticks=600)


def _build(name: str, text: str, *layers: str) -> Task:
    scene, built = [Give("cobblestone", 32)], Built("cobblestone", *layers)
    return Task(f"build_{name}", "build", text, scene, built, max_ticks=1200)


def _survive(name: str, text: str, seconds: int, *scene: Piece) -> Task:
    text, ticks = f"{text} Stay alive for {seconds} seconds.", 20 * seconds
    return Task(f"survive_{name}", "survive", text, scene, Elapsed() >= ticks, max_ticks=ticks)


def _armor(yard: Yard) -> None:
    for slot, piece in {"head": "helmet", "chest": "chestplate", "legs": "leggings", "feet": "boots"}.items():
        yard.player.inventory[slot] = f"iron_{piece}"


def _strength(yard: Yard) -> None:
    yard.player.add_effect("strength", ticks=600)  # two blows then do; a third rarely lands in time


def _famine(yard: Yard) -> None:
    yard.world.difficulty, yard.player.food = "hard", 0  # on no other does hunger kill


def _flood(yard: Yard) -> None:
    yard.world.fill(yard.at(-RADIUS, 0, -RADIUS), yard.at(RADIUS, WALL_HEIGHT - 1, RADIUS), "water")


def _hot_floor(yard: Yard) -> None:
    west, north, east, south = yard.rng.integers(1, 4, 4).tolist()
    yard.world.fill(yard.at(-west, -1, -north), yard.at(east, -1, south), "magma_block")


def _burial(yard: Yard) -> None:
    yard.world.fill(yard.at(-1, 0, -1), yard.at(1, 1, 1), "stone")


def _dusk(yard: Yard) -> None:
    yard.world.time = _BEDTIME


def _plot(yard: Yard) -> None:
    x, y, z = yard.spot(3, 6)
    yard.world.fill((x - 1, y - 1, z - 1), (x + 1, y - 1, z + 1), "dirt")


_TASKS = (
    _mine("log", "Get a log with your bare hands.", "#logs", 1, Blocks("oak_log", 2, 3)),
    _mine("dirt", "Dig up two blocks of dirt.", "dirt", 2, Give("iron_shovel"), *_SOILS),
    _mine("sand", "Dig up two blocks of sand.", "sand", 2, Give("iron_shovel"), *_SOILS),
    _mine(
        "stone", "Mine three cobblestone.", "cobblestone", 3, Give("wooden_pickaxe"), Blocks("stone", 3, 2)
    ),
    _mine("coal", "Mine a lump of coal.", "coal", 1, _PICKAXE, *_ORES),
    _mine("iron", "Mine two blocks of iron ore.", "iron_ore", 2, _PICKAXE, *_ORES),
    _mine(
        "diamond",
        "Mine a diamond. Only one of your pickaxes is hard enough.",
        "diamond",
        1,
        Give("wooden_pickaxe"),
        _PICKAXE,
        *_ORES,
    ),
    _mine(
        "obsidian", "Mine a block of obsidian.", "obsidian", 1, Give("diamond_pickaxe"), Blocks("obsidian")
    ),
    *map(_break_only, _CHOICES),
    _craft("#planks", "Make planks from your log.", Give("oak_log")),
    _craft("stick", "Make sticks from your log.", Give("birch_log"), via=("#planks",)),
    _craft("crafting_table", "Fell a log and make a crafting table.", Blocks("oak_log", 2, 3), ticks=600),
    _craft("torch", "Mine coal and make torches.", _PICKAXE, Give("stick"), *_ORES, ticks=600),
    _craft("wooden_pickaxe", "Make a wooden pickaxe from your logs.", Give("oak_log", 3), ticks=600),
    _craft(
        "stone_sword", "Make a stone sword at the table.", Give("cobblestone", 2), Give("oak_log"), _TABLE
    ),
    _craft("furnace", "Make a furnace at the table.", Give("cobblestone", 8), _TABLE),
    _craft("chest", "Make a chest at the table.", Give("spruce_log", 2), _TABLE),
    _craft("bread", "Bake bread at the table.", Give("wheat", 3), _TABLE),
    _craft(
        "iron_pickaxe", "Make an iron pickaxe at the table.", Give("iron_ingot", 3), Give("oak_log"), _TABLE
    ),
    _smelt("smelt_iron", "Smelt an iron ingot.", "iron_ingot", 1, Give("iron_ore"), Give("coal"), _FURNACE),
    _smelt(
        "smelt_glass",
        "Melt sand into two glass.",
        "glass",
        2,
        Give("sand", 2),
        Give("coal"),
        _FURNACE,
        ticks=800,
    ),
    _smelt(
        "smelt_charcoal",
        "Burn a log to charcoal.",
        "charcoal",
        1,
        Give("oak_log"),
        Give("stick", 2),
        _FURNACE,
    ),
    _smelt(
        "smelt_beef",
        "Put down your furnace and cook the beef.",
        "cooked_beef",
        1,
        *(Give("furnace"), Give("beef"), Give("coal")),
    ),
    _smelt(
        "smelt_gold",
        "Mine gold ore and coal, and smelt a gold ingot.",
        "gold_ingot",
        1,
        _PICKAXE,
        _FURNACE,
        *_ORES,
        ticks=1200,
    ),
    *map(_hunt_only, _ANIMALS),
    Task("hunt_wool", "hunt", "Get wool from an animal.", [_SWORD, *_HERD], Has("#wool"), max_ticks=600),
    Task(
        "hunt_herd", "hunt", "Kill all four animals.", [_SWORD, *_HERD], Total(Killed()) >= 4, max_ticks=1200
    ),
    Task(
        "hunt_with_bow",
        "hunt",
        "Draw your bow fully and hit the cow.",
        [Give("bow"), Give("arrow", 8), Mobs("cow", distance=_OUT_OF_REACH)],
        Happened("hit", "cow") >= 6,  # a blow with the bow itself does 1
    ),
    _fight("shambler", "Kill the shambler.", "shambler", 1, _SWORD),
    _fight("slinger", "Kill the slinger.", "slinger", 1, _SWORD),
    _fight("skitter", "Kill the skitter.", "skitter", 1, _SWORD),
    _fight("puffcap", "Kill the puffcap before it bursts.", "puffcap", 1, Give("diamond_sword"), _strength),
    _fight("crowd", "Kill all three shamblers.", "shambler", 3, _SWORD, _armor),
    _fight("unarmed", "Kill the shambler with your fists.", "shambler", 1, _armor),
    Task(
        "fight_with_shield",
        "fight",
        "Stop three of the slinger's arrows with your shield.",
        [sunset, Give("shield"), Mobs("slinger", distance=_OUT_OF_REACH)],
        Total(Happened("block") > 0) >= 3,
    ),
    _build("row", "Lay four blocks in a straight row.", "####"),
    _build("tower", "Build a tower four blocks high.", "#", "#", "#", "#"),
    _build("wall", "Build a wall three blocks long and two high.", "###", "###"),
    _build("floor", "Lay a floor of three blocks by three.", "### ### ###"),
    _build("ring", "Lay a square ring of eight blocks, with the middle empty.", "### #.# ###"),
    _build("steps", "Build two steps: one block, beside a stack of two.", "##", ".#"),
    Task(
        "build_lights",
        "build",
        "Put up four torches.",
        [sunset, Give("torch", 8)],
        Standing("torch") + Standing("wall_torch") >= 4,
    ),
    _survive("hunger", "You are starving, and have bread.", 15, _famine, Wounded(2), Give("bread")),
    _survive("flood", "You are under water.", 20, _flood, Wounded(4)),
    _survive("heat", "The floor burns.", 10, _hot_floor, Wounded(8)),
    _survive("burial", "You are buried, and have a pickaxe.", 15, _burial, Give("wooden_pickaxe")),
    _survive(
        "shamblers",
        "Shamblers are coming, and you have only blocks.",
        20,
        *(sunset, Give("cobblestone", 16), Mobs("shambler", 2, _OUT_OF_REACH)),
    ),
    Task(
        "survive_night",
        "survive",
        "Night falls. Sleep until morning.",
        [_dusk, Give("white_bed")],
        Happened("wake"),
    ),
    Task("farm_wool", "farm", "Shear the sheep.", [Give("shears"), *_HERD], Total(Happened("shear"))),
    Task("farm_milk", "farm", "Milk the cow.", [Give("bucket"), *_HERD], Has("milk_bucket")),
    Task("farm_soil", "farm", "Till three blocks of soil.", [_HOE, _plot], Standing("farmland") >= 3),
    Task(
        "farm_wheat",
        "farm",
        "Till the soil, sow wheat, ripen it with bone meal and harvest it.",
        [_HOE, Give("wheat_seeds", 4), Give("bone_meal", 16), _plot],
        Has("wheat"),
        max_ticks=1200,
    ),
)

SUITE: Mapping[str, Task] = MappingProxyType({task.name: task for task in _TASKS})
