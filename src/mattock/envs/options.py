"""The options that every env takes."""

from collections.abc import Mapping
from typing import Any, ClassVar

import msgspec

from mattock import checks
from mattock.content.folders import user_path
from mattock.content.mod_folders import find_mods
from mattock.envs.registry import options_of
from mattock.errors import InputError, unknown_name
from mattock.world.beginning import RANDOMIZABLE

OBSERVATIONS = (
    "image",
    "depth",
    "labels",
    "state",
    "blocks",
    "inventory",
    "mobs",
    "drops",
    "players",
    "task",
    "index",
)

# What an agent sees and does, as opposed to where. These go with a policy from one engine to another.
INTERFACE_OPTIONS = frozenset(
    ("size", "view_distance", "fov", "frame_skip", "frame_stack", "gray", "locked", "actions", "observe")
)


class EnvOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    _ACTION_SETS: ClassVar[tuple[str, ...]] = ("discrete", "keyboard", "full")
    _OBSERVATIONS: ClassVar[tuple[str, ...]] = OBSERVATIONS

    size: tuple[int, int] = (64, 64)  # width, height
    view_distance: float = 32
    fov: float = 70
    frame_skip: int = 1  # ticks in a step
    frame_stack: int = 1
    gray: bool = False
    locked: dict[str, Any] = {}  # keys that are held whatever the action, such as {"attack": 1}
    actions: str = "discrete"  # or "keyboard", or "full"
    observe: tuple[str, ...] | None = None  # None takes the scenario's choice
    players: int | None = None  # in each world; None takes the scenario's number
    world_pool: int | None = None  # train on this many worlds instead of fresh ones
    split: str = "train"  # "eval" draws from seeds that "train" never does
    max_ticks: int | None = None
    mods: tuple[str, ...] = ()  # folders
    texture_pack: str | None = None
    randomize: tuple[str, ...] = ()  # what each episode draws afresh; True stands for all of RANDOMIZABLE
    scenario_options: dict[str, Any] = {}  # passed to the scenario's constructor
    copy: bool = True  # False returns views that the next step overwrites

    def __post_init__(self) -> None:
        for name, value in self._checked().items():
            msgspec.structs.force_setattr(self, name, value)

    def _checked(self) -> dict[str, Any]:
        if not isinstance(self.locked, Mapping):
            raise InputError(f"locked must be a dict such as {{'attack': 1}}, not {self.locked!r}")
        if not isinstance(self.scenario_options, Mapping):
            raise InputError(f"scenario_options must be a dict, not {self.scenario_options!r}")
        checked = {
            # Absolute, so that a run or a pickle finds them from any folder.
            "mods": self._checked_mods(),
            "texture_pack": None
            if self.texture_pack is None
            else str(user_path("a texture pack", self.texture_pack)),
            "randomize": _randomized(self.randomize),
            "scenario_options": dict(self.scenario_options),
            "size": checks.image_size(self.size),
            "view_distance": checks.view_distance(self.view_distance),
            "fov": checks.field_of_view(self.fov),
            "frame_skip": checks.integer("frame_skip", self.frame_skip, 1, 1000),
            "frame_stack": checks.integer("frame_stack", self.frame_stack, 1, 64),
            "gray": checks.flag("gray", self.gray),
            "locked": dict(self.locked),
            "actions": checks.choice("actions", self.actions, self._ACTION_SETS),
            "split": checks.choice("split", self.split, ("train", "eval")),
            "copy": checks.flag("copy", self.copy),
        }
        for name in "players", "world_pool", "max_ticks":
            if getattr(self, name) is not None:
                checked[name] = checks.integer(name, getattr(self, name), 1, 2**62)
        if self.observe is not None:
            names = [self.observe] if isinstance(self.observe, str) else self.observe
            if not isinstance(names, list | tuple) or not names:
                raise InputError(f"observe must list some of {', '.join(self._OBSERVATIONS)}, not {names!r}")
            checked["observe"] = tuple(
                dict.fromkeys(checks.choice("observation", name, self._OBSERVATIONS) for name in names)
            )
        return checked

    def _checked_mods(self) -> tuple[str, ...]:
        return tuple(str(mod.path) for mod in find_mods(self.mods))


def _randomized(given: Any) -> tuple[str, ...]:
    """In one order, so that two ways to ask for the same compare equal."""
    if isinstance(given, bool):
        return RANDOMIZABLE if given else ()
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple | set | frozenset):
        raise InputError(f"randomize must be True, False or some of {', '.join(RANDOMIZABLE)}, not {given!r}")
    chosen = {checks.choice("thing to randomize", name, RANDOMIZABLE) for name in names}
    return tuple(name for name in RANDOMIZABLE if name in chosen)


def parse_options(options: Mapping[str, Any], env: object = None) -> EnvOptions:
    """The tile game and Luanti have options of their own."""
    kind: type[EnvOptions] = options_of(env)
    for name in options:
        if name not in kind.__struct_fields__:
            raise unknown_name("env option", name, kind.__struct_fields__)
    return kind(**options)


def reset_option(options: Mapping[str, Any] | None, name: str, valid: tuple[str, ...]) -> Any:
    """One of the `options` of a reset, or None."""
    for key in options or ():
        if key not in valid:
            raise unknown_name("reset option", key, valid)
    return (options or {}).get(name)


def portable_options(given: Mapping[str, Any] | None, env: object = None) -> dict[str, Any]:
    """Only those given, checked and with absolute paths, for a process that may be in another folder."""
    checked = parse_options(given or {}, env)
    return {name: getattr(checked, name) for name in given or ()}
