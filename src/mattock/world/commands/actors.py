"""summon, kill, tp and effect."""

from collections.abc import Callable

from mattock import checks
from mattock.content.inert import inert_names
from mattock.world.actor import EFFECTS, MAX_EFFECT_LEVEL, MAX_EFFECT_TICKS, Actor, kill_all
from mattock.world.camera import angles_towards
from mattock.world.commands.context import Change, Context, Point, Run
from mattock.world.commands.coordinates import read_angle, read_optional_place, read_place
from mattock.world.commands.nbt import Data, read_stack, read_traits, split_data
from mattock.world.commands.selectors import executor, read_optional_selector, read_selector
from mattock.world.commands.words import Words
from mattock.world.player import Player

Angles = tuple[float | None, float | None]  # yaw and pitch

TICKS_PER_SECOND = 20


def summon(context: Context, words: Words) -> Change:
    word, data = split_data(context, words.take("a mob"))
    is_item = word.name == "item"
    name = "item" if is_item else context.content.mob_names[word.look_up(context.content.mob_id)]
    context.uses.append(("things", name))
    place = read_optional_place(words, centred=True)
    if words.peek().text.startswith("{"):
        data = split_data(context, words.take("NBT data"))[1]
    stack = data.take("Item", lambda item: read_stack(context, Data(context, item))) if is_item else None
    if is_item and stack is None:
        raise word.error("an item needs data like {Item:{id:stick,Count:1}}, of at most one stack")
    give_traits, points = read_traits(data), [place.point(run) for run in context.runs]
    context.require_entity_room(word, len(points))

    def change() -> None:
        for point in points:
            if stack is None:
                entity = context.world.summon(name, point)
            else:
                entity = context.world.drop_item(context.content.item_names[stack.item], point, stack.count)
                entity._state.stack = stack
            give_traits(entity)

    return change


def kill(context: Context, words: Words) -> Change:
    victims = list(dict.fromkeys(read_optional_selector(context, words).actors()))
    return lambda: kill_all(victims)


def teleport(context: Context, words: Words) -> Change:
    has_targets = words.peek().text.startswith("@") and len(words) > 1
    targets = read_selector(context, words) if has_targets else executor(context, words)
    arrival = _read_arrival(context, words)
    matches = targets.matches()
    arrivals = {run: arrival(run) for run in dict.fromkeys(run for run, _ in matches)}

    def change() -> None:
        for run, actor in matches:
            point, angles = arrivals[run]
            actor.teleport(point, *angles)

    return change


def _read_arrival(context: Context, words: Words) -> Callable[[Run], tuple[Point, Angles]]:
    if words.peek().text.startswith("@"):
        destination = read_selector(context, words)

        def join(run: Run) -> tuple[Point, Angles]:
            other = destination.one(run)
            with destination.word.blamed():
                return checks.point("its", other.position), (other.yaw, other.pitch)

        return join
    place = read_place(words, centred=True)
    if words.skip("facing"):
        sight = read_sight(context, words)
        return lambda run: (place.point(run), angles_towards(place.point(run), sight(run)))
    if not words:
        return lambda run: (place.point(run), (None, None))
    yaw, pitch = read_angle(words, "the yaw"), read_angle(words, "the pitch")
    return lambda run: (place.point(run), (yaw.beside(run.yaw), min(max(pitch.beside(run.pitch), -90), 90)))


def read_sight(context: Context, words: Words) -> Callable[[Run], Point]:
    if not words.skip("entity"):
        return read_place(words, centred=True).point
    seen = read_selector(context, words)
    if words and words.choice("anchor", ("feet", "eyes")) == "eyes":
        return lambda run: eyes_of(seen.one(run))
    return lambda run: seen.one(run).position


def eyes_of(actor: Actor) -> Point:
    if isinstance(actor, Player):
        return actor.eye_position
    x, y, z = actor.position
    return x, y + 0.85 * actor._state.body.height, z


def effect(context: Context, words: Words) -> Change:
    is_gift = words.choice("action", ("give", "clear")) == "give"
    selector = (read_selector if is_gift else read_optional_selector)(context, words)
    living = [actor for actor in dict.fromkeys(selector.actors()) if actor.max_health]
    name = None
    if is_gift or words:
        word = words.take("an effect")
        name = (
            word.name if word.name in EFFECTS else word.choice("effect", (*EFFECTS, *inert_names("effects")))
        )
        context.uses.append(("effects", name))
        living = living if name in EFFECTS else []
    return _give_effect(living, name, words) if name and is_gift else _clear_effect(living, name)


def _give_effect(actors: list[Actor], name: str, words: Words) -> Change:
    seconds = words.integer("the seconds", 1, MAX_EFFECT_TICKS // TICKS_PER_SECOND, default=30)
    level = words.integer("the amplifier", 0, MAX_EFFECT_LEVEL - 1, default=0) + 1
    if words:
        words.take("whether to hide the particles").flag()  # there are none
    ticks = seconds * (1 if name == "saturation" else TICKS_PER_SECOND)  # Minecraft counts that one in ticks

    def change() -> None:
        for actor in actors:
            actor.add_effect(name, ticks, level)

    return change


def _clear_effect(actors: list[Actor], name: str | None) -> Change:
    def change() -> None:
        for actor in actors:
            actor.clear_effects(name)

    return change
