"""`Scenario`: what a task is. The built-in ones use nothing that yours cannot."""

import inspect
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from mattock.content.mod_folders import ModPaths
from mattock.errors import InputError, unknown_name
from mattock.tasks import Achievements, Measure, Step
from mattock.tasks.dealer import Dealer
from mattock.world import Event, World
from mattock.world.world import MAX_PLAYERS

Rule = Callable[..., ArrayLike]  # a measure from `mattock.tasks`, or a method that takes a `Step`

FIRST_EVAL_SEED = 2**62  # training draws its worlds from below, evaluation from here up

WALKING_ACTIONS: Mapping[str, Mapping[str, Any]] = {
    "nothing": {},
    "forward": {"forward": 1},
    "jump forward": {"forward": 1, "jump": 1},
    "turn left": {"camera": (0, -15)},
    "turn right": {"camera": (0, 15)},
    "look up": {"camera": (-15, 0)},
    "look down": {"camera": (15, 0)},
}


def _beside(folder: Path, mods: Any) -> Any:
    """So that a scenario finds its mods wherever it is run from. What is no path is refused later."""
    if isinstance(mods, list | tuple):
        return [_beside(folder, mod) for mod in mods]
    return folder / Path(mods).expanduser() if isinstance(mods, str | os.PathLike) and mods else mods


class Scenario:
    """Subclass it, set the scene in `build`, and say what is rewarded.

    One instance serves a whole batch, so what differs between worlds belongs in `memory`, not in `self`.
    """

    _engine: ClassVar[str] = "mattock"
    _paths: ClassVar[tuple[str, ...]] = ("mods",)  # the attributes that are relative to the class's file

    terrain: ClassVar[str] = "default"
    biome: ClassVar[str | None] = None
    difficulty: ClassVar[str] = "normal"
    spawn_mobs: ClassVar[bool] = False
    mods: ClassVar[ModPaths] = ()  # relative to the class's file; the env's own come after them
    max_ticks: ClassVar[int] = 1000
    players: ClassVar[int] = 1  # in each world; if several, the env's `players` option can change it
    max_players: ClassVar[int] = MAX_PLAYERS

    actions: ClassVar[Mapping[str, Mapping[str, Any]]] = WALKING_ACTIONS
    pitch_range: ClassVar[tuple[float, float]] = (-90, 90)  # with the discrete actions
    observe: ClassVar[tuple[str, ...]] = ("image",)
    task_size: ClassVar[int] = 0  # the length of the vector from `observe_task`
    index_count: int = 0  # how many values `observe_index` can give

    # Each gives one value for each seat, after every step. An episode's score is the sum of `score`.
    reward: ClassVar[Rule | None] = None
    score: ClassVar[Rule | None] = None  # the reward, unless that is shaped
    terminated: ClassVar[Rule | None] = None
    achievements: ClassVar[Achievements | None] = None  # reported in `info`, and by evaluations

    # The kinds of episode, each as labels like {"task": "dig"}. A world's seed modulo their number picks one.
    variants: Sequence[Mapping[str, str]] = ()
    _dealer: Dealer | None = None  # chooses among them in training, in place of an even draw

    # Names with their values at a reset. `world.memory[name]` is one world's, `step.memory[name]` all.
    memory: ClassVar[Mapping[str, ArrayLike]] = {}
    subscribe: ClassVar[tuple[str, ...]] = ()  # the kinds of event for which `on_event` is called
    timer: ClassVar[int | None] = None  # the ticks between two calls of `on_timer`

    reference_policy: ClassVar[Any] = None  # what `scripted` means: a factory, or "module:factory"
    training_options: ClassVar[Mapping[str, Any]] = {}  # the env options that the commands start from

    def __init__(self, **options: Any) -> None:
        """The env's `scenario_options`. Each replaces the class attribute of the same name."""
        for name, value in options.items():
            if name.startswith("_") or not hasattr(self, name):
                raise unknown_name("scenario option", name, [key for key in dir(self) if key[0] != "_"])
            setattr(self, name, value)

    def __init_subclass__(cls) -> None:
        if file := getattr(sys.modules.get(cls.__module__), "__file__", None):
            for name in vars(cls).keys() & cls._paths:
                setattr(cls, name, _beside(Path(file).absolute().parent, vars(cls)[name]))
        known = [name for name in vars(Scenario) if name[0] != "_"]
        for name, value in vars(cls).items():
            if name not in known and name[0] != "_" and (meant := get_close_matches(name, known, 1, 0.88)):
                message = f"mattock does not read {cls.__name__}.{name}; did you mean {meant[0]!r}?"
                warnings.warn(message, stacklevel=2)
            if isinstance(value, type) and issubclass(value, Measure):
                raise InputError(
                    f"{cls.__name__}.{name} must be a measure, not its class: {value.__name__}()"
                )

    def build(self, world: World, rng: np.random.Generator) -> None:
        """Set the scene at a reset. `rng` follows from the world's seed, so a seed fixes the scene."""

    def is_held_out(self, world: World) -> bool:
        """Whether the world is of the "eval" split, so that `build` can set a test unlike the training."""
        return world.seed >= FIRST_EVAL_SEED

    def on_event(self, world: World, event: Event) -> None:
        """Respond to an event of a subscribed kind, before the step's reward and frame are made."""

    def on_timer(self, world: World, rng: np.random.Generator) -> None:
        """Let time work on a world. `rng` follows from its seed and the time."""

    def describe_goal(self, world: World) -> str:
        """What a person who plays is told. By default, the first line of the class's docstring."""
        described = [kind for kind in type(self).__mro__ if kind not in Scenario.__mro__ and kind.__doc__]
        return (inspect.getdoc(described[0]) or "").partition("\n")[0] if described else ""

    def observe_task(self, step: Step) -> ArrayLike:
        """The "task" observation: `task_size` numbers for each seat."""
        return np.zeros((step.size, self.task_size))

    def observe_index(self, step: Step) -> ArrayLike:
        """The "index" observation, for tabular learners: the number of each seat's state."""
        return np.zeros(step.size, np.int64)
