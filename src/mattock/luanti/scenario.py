"""`LuantiScenario`: a task in the real engine. Lua mods say what is rewarded."""

from collections.abc import Mapping
from typing import Any, ClassVar

from mattock.envs.scenario import WALKING_ACTIONS, Scenario
from mattock.errors import InputError

_NATIVE_ONLY = (
    *("terrain", "biome", "difficulty", "spawn_mobs", "reward", "score", "terminated", "achievements"),
    *("variants", "memory", "subscribe", "timer", "on_event", "on_timer", "task_size"),
)


class LuantiScenario(Scenario):
    """Your own game, world and Lua mods, in the real Luanti engine.

    A subclass may set these attributes, those for actions, observations and length, and `build`.
    """

    _engine = "luanti"
    _paths = ("mods", "world_folder")

    game: ClassVar[str | None] = None  # by default the world's, or else Minetest Game
    world_folder: ClassVar[str | None] = None  # relative to the class's file, as `mods` are
    spawn: ClassVar[tuple[float, float, float] | None] = None
    radius: ClassVar[int] = 64
    time_of_day: ClassVar[float] = 0.5
    server_settings: ClassVar[Mapping[str, Any]] = {}
    dig_pause: ClassVar[int | None] = None  # ticks after a node breaks; by default, the client's own rule
    action_set: ClassVar[str] = "minetester"  # the default for the env's `actions`

    max_players = 16
    actions: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        **WALKING_ACTIONS,
        "dig": {"attack": 1},
        "place": {"use": 1},
    }
    training_options = {"actions": "discrete", "frame_skip": 4}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in vars(cls).keys() & _NATIVE_ONLY:
            raise InputError(
                f"{cls.__name__}.{name} is for mattock's own engine. In Luanti, a Lua mod sets the rules, "
                "with REWARD, TERMINAL and INFO"
            )
