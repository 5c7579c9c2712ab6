"""Puts a game, its policies and a server together, for `mattock play`."""

import dataclasses
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mattock import checks
from mattock.envs.registry import canonical_name, engine_of, load_scenario, make_vec
from mattock.errors import InputError
from mattock.experiments import lineup, stages
from mattock.experiments.policies import Entrant, PolicySource
from mattock.web.game import Game
from mattock.web.pilot import Pilot
from mattock.web.server import LOOPBACK, Server
from mattock.web.session import Session
from mattock.world.world import MAX_PLAYERS

_SIZE_ALONE, _SIZE_TOGETHER = (960, 540), (640, 360)
_VIEW_DISTANCE = 64


class Hosted(NamedTuple):
    url: str
    session: Session


@contextmanager
def host(
    source: str | None = None,
    policies: Sequence[PolicySource] = (),
    *,
    players: int | None = None,
    env_options: Mapping[str, Any] | None = None,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    view_distance: float | None = None,
    lockstep: bool = False,
    timeout: float = 10,
    out: Path = Path("recordings"),
    lossless: bool = False,
    address: str = LOOPBACK,
    port: int | None = None,
    announce: Callable[[str], None] = print,
) -> Iterator[Hosted]:
    """`source` is an env, a task file or a saved world. With none, it is the policy's env, or free play."""
    given, seed = dict(env_options or {}), checks.env_seed(seed)
    timeout = checks.number("timeout", timeout, 0.1, 86_400)
    view_distance = None if view_distance is None else checks.view_distance(view_distance)
    players = given.pop("players", None) if players is None else players
    players = None if players is None else checks.integer("players", players, 1, MAX_PLAYERS)
    scene = _scene_of(source, given)
    entrants = _entrants(policies, None if scene else source, given)
    if not entrants and not source:
        scene = stages.free_play()
    rules = entrants[0].scenario if entrants else stages.Sandbox if scene else load_scenario(str(source))
    options = lineup.shared_options(entrants) if entrants else {"actions": "discrete", **given}
    if scene:
        name, scenario = Path(source or "Free play").name, stages.set_in(scene, rules, players)
        options |= {"max_ticks": given.get("max_ticks"), "players": None, **scene.options}
    else:
        name = entrants[0].env if entrants else canonical_name(str(source))
        scenario, options["players"] = stages.with_guests(rules, players), players or options.get("players")
    with closing(make_vec(scenario, worlds=1, threads=1, **options)) as envs:
        if len(entrants) > envs.players:
            raise InputError(f"{len(entrants)} policies need as many seats: add --players {len(entrants)}")
        is_native = engine_of(scenario).is_native  # Luanti draws far more slowly
        size = checks.image_size(size or (_SIZE_ALONE if envs.players == 1 and is_native else _SIZE_TOGETHER))
        game = Game(
            envs, name, size, view_distance or (_VIEW_DISTANCE if is_native else envs.options.view_distance)
        )
        game.reset(seed, seed if scene else None)
        pilots = [
            Pilot(Path(each.source).name, lineup.policy_in(envs, each), lineup.observed_by(each), game)
            for each in entrants
        ]
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(1)  # its idle threads would spin on the cores that the pages need
        session = Session(
            game, pilots, lockstep=lockstep, timeout=timeout, folder=out, lossless=lossless, announce=announce
        )
        game.view(0)  # so that nothing is compiled while a page waits
        with Server("play.html", [session.room.route], address, port) as server:
            yield Hosted(server.url, session)


def _scene_of(source: str | None, options: Mapping[str, Any]) -> stages.Scene | None:
    path = Path(source or "").expanduser()
    if path.suffix.lower() in (".yaml", ".yml"):
        return stages.task_file(path)
    if path.suffix.lower() == ".world" or (path.is_file() and path.suffix != ".py"):
        return stages.saved_world(path, options.get("mods"), options.get("texture_pack"))
    if source and (path / "config.json").is_file():
        raise InputError(f"{source} is a run; to play with it: mattock play --policy {source}")
    return None


def _entrants(policies: Sequence[PolicySource], env: str | None, options: Mapping[str, Any]) -> list[Entrant]:
    """With no env, they play in the first trained one's, or else with the sandbox's actions."""
    trained = [policy for policy in policies if isinstance(policy, str | Path) and Path(policy).exists()]
    if env := env or (Entrant.find(trained[0], None, options).env if trained else None):
        return [Entrant.find(policy, env, options) for policy in policies]
    entrants = [Entrant.find(policy, stages.Sandbox, options) for policy in policies]
    return [dataclasses.replace(entrant, env="Free play") for entrant in entrants]
