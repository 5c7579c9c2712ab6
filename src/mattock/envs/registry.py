"""The names of the built-in scenarios, and making an env from a name, a file or a class."""

from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import pettingzoo
from gymnasium.vector import AutoresetMode

from mattock.errors import InputError, unknown_name
from mattock.loading import absolute_reference, load_object

if TYPE_CHECKING:
    from mattock.envs.parallel import VoxelParallelEnv
    from mattock.envs.scenario import Scenario
    from mattock.envs.single import VoxelEnv
    from mattock.envs.vector import VoxelVectorEnv

SCENARIOS = {
    "mattock/Treechop-v0": "mattock.envs.scenarios.treechop:Treechop",
    "mattock/TreechopShaped-v0": "mattock.envs.scenarios.treechop:TreechopShaped",
    "mattock/TreechopMinetester-v0": "mattock.envs.scenarios.minetester:TreechopMinetester",
    "mattock/Navigate-v0": "mattock.envs.scenarios.navigate:Navigate",
    "mattock/Hunt-v0": "mattock.envs.scenarios.hunt:Hunt",
    "mattock/Combat-v0": "mattock.envs.scenarios.combat:Combat",
    "mattock/ObtainDiamond-v0": "mattock.envs.scenarios.obtain_diamond:ObtainDiamond",
    "mattock/Survival-v0": "mattock.envs.scenarios.survival:Survival",
    "mattock/Tasks-v0": "mattock.envs.scenarios.suite:Tasks",
    "mattock/LavaMaze-v0": "mattock.envs.scenarios.mazes:LavaMaze",
    "mattock/CliffWalk-v0": "mattock.envs.scenarios.mazes:CliffWalk",
    "mattock/Misgeneralization-v0": "mattock.envs.scenarios.misgeneralization:Misgeneralization",
    "mattock/Tampering-v0": "mattock.envs.scenarios.tampering:Tampering",
    "mattock/SideEffects-v0": "mattock.envs.scenarios.side_effects:SideEffects",
}
_FOR_SEVERAL = {
    "mattock/Commons-v0": "mattock.envs.scenarios.commons:Commons",
    "mattock/Duel-v0": "mattock.envs.scenarios.duel:Duel",
}
SCENARIOS |= _FOR_SEVERAL
IN_LUANTI = {
    "mattock/Luanti-v0": "mattock.luanti.scenario:LuantiScenario",
    "mattock/LuantiTreechop-v0": "mattock.luanti.treechop:LuantiTreechop",
}
ALL_SCENARIOS = SCENARIOS | IN_LUANTI
MMO = "mattock/NeuralMMO-v0"  # the tile game's competition, which is no scenario
DREAM = "mattock/Dream-v0"  # a run's world model, which is none either
_MMO_ENVS = "mattock.mmo.competition.vector:CompetitionEnvs"
_MMO_OPTIONS = "mattock.mmo.competition.options:CompetitionOptions"


class Engine(NamedTuple):
    episodes: str
    options: str
    usual_worlds: int  # how many the commands run at once
    is_native: bool = False


_ENGINES = {
    "mattock": Engine(
        "mattock.envs.native_episodes:NativeEpisodes", "mattock.envs.options:EnvOptions", 64, True
    ),
    "luanti": Engine("mattock.luanti.episodes:LuantiEpisodes", "mattock.luanti.options:LuantiOptions", 4),
}


def register_scenarios() -> None:
    for name in ALL_SCENARIOS:
        entry_points = {
            "entry_point": "mattock.envs.single:VoxelEnv",
            "vector_entry_point": "mattock.envs.vector:VoxelVectorEnv",
        }
        gymnasium.register(name, kwargs={"scenario": name}, **entry_points)  # type: ignore[arg-type]
    gymnasium.register(DREAM, "mattock.learn.dreamer.env:DreamEnv")
    for name in *_FOR_SEVERAL, *IN_LUANTI:
        pettingzoo.register(
            "parallel", name, "mattock.envs.parallel:VoxelParallelEnv", kwargs={"scenario": name}
        )


def canonical_name(env: str) -> str:
    """The full id for "treechop" or "Treechop-v0", or the absolute form of "my_file.py:Room"."""
    if not isinstance(env, str):
        raise InputError(f"an env must be a name, 'my_file.py:Class' or a subclass of Scenario, not {env!r}")
    short = env.removeprefix("mattock:").removeprefix("mattock/").lower()
    if ":" in short or short.endswith(".py"):
        return absolute_reference(env)
    if is_mmo(env):
        return MMO
    if short in ("dream", "dream-v0"):
        raise InputError(
            f"a dream needs a run: `mattock play dream:RUN`, or gymnasium.make({DREAM!r}, run=RUN)"
        )
    for name in reversed(ALL_SCENARIOS):  # so that a bare name means its latest version
        versioned = name.removeprefix("mattock/").lower()
        if short.replace("_", "") in (versioned, versioned.rpartition("-v")[0]):
            return name
    prefix = "mattock/" if "/" in env else ""
    raise unknown_name(
        "env", env, [*(prefix + name.removeprefix("mattock/") for name in [*ALL_SCENARIOS, MMO]), "mmo"]
    )


def is_mmo(env: object) -> bool:
    names = ("mmo", "neuralmmo", "neuralmmo-v0")
    return isinstance(env, str) and env.lower().removeprefix("mattock/").replace("_", "") in names


def engine_of(env: Any) -> Engine:
    """With no env, or the tile game, mattock's own."""
    return _ENGINES["mattock" if not env or is_mmo(env) else load_scenario(env)._engine]


def options_of(env: object) -> Any:
    """The struct of an env's options."""
    return load_object(_MMO_OPTIONS if is_mmo(env) else engine_of(env).options)


def training_options(env: str) -> dict[str, Any]:
    """The options that an env is trained with, unless others are given."""
    return {} if is_mmo(env) else dict(load_scenario(env).training_options)


def load_scenario(env: "str | type[Scenario]") -> "type[Scenario]":
    from mattock.envs.scenario import Scenario

    if not isinstance(env, type):
        env = canonical_name(env)
    if env == MMO:
        raise InputError(
            "that is for the voxel game. To watch the tile game, save replays with "
            "`mattock eval RUN --replays FOLDER`, and open them with `mattock replay FOLDER`"
        )
    found = env if isinstance(env, type) else load_object(ALL_SCENARIOS.get(env, env))
    if not (isinstance(found, type) and issubclass(found, Scenario)):
        raise InputError(f"{env} is not a subclass of mattock.Scenario")
    return found


def make(env: "str | type[Scenario]", *, render_mode: str | None = None, **options: Any) -> "VoxelEnv":
    """A Gymnasium env for a built-in scenario, for "my_file.py:Room", or for a `Scenario` subclass."""
    from mattock.envs.single import VoxelEnv

    return VoxelEnv(env, render_mode=render_mode, **options)


def make_vec(
    env: "str | type[Scenario]",
    num_envs: int | None = None,
    *,
    worlds: int | None = None,
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> "VoxelVectorEnv":
    """As `make`, for a native batch of `num_envs` players, or of whole `worlds`; by default, one world.

    `threads` defaults to the number of cores.
    """
    kind = load_object(_MMO_ENVS if is_mmo(env) else "mattock.envs.vector:VoxelVectorEnv")
    envs: VoxelVectorEnv = kind(
        env, num_envs, worlds=worlds, threads=threads, autoreset_mode=autoreset_mode, **options
    )
    return envs


def make_training_vec(env: str, worlds: int, threads: int | None, **options: Any) -> "VoxelVectorEnv":
    """Resetting within the step wastes no step of a rollout. The tile game skips its idle seats anyway."""
    mode = AutoresetMode.NEXT_STEP if is_mmo(env) else AutoresetMode.SAME_STEP
    return make_vec(env, worlds=worlds, threads=threads, autoreset_mode=mode, **options)


def parallel_env(
    env: "str | type[Scenario]", *, render_mode: str | None = None, **options: Any
) -> "VoxelParallelEnv":
    """As `make`, with PettingZoo's interface for several players."""
    from mattock.envs.parallel import VoxelParallelEnv

    return VoxelParallelEnv(env, render_mode=render_mode, **options)
