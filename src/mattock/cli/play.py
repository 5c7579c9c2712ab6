import functools
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import tyro

from mattock.cli.common import Host, NoBrowser, Port, Settings, split_settings
from mattock.cli.pages import open_page, stopped_by_signal
from mattock.errors import InputError

_DREAM = "dream:"
_TIMEOUT, _RECORDINGS = 10, Path("recordings")


def run(
    source: str | None = None,
    /,
    *,
    policy: Annotated[tyro.conf.UseAppendAction[list[str]], tyro.conf.arg(metavar="POLICY")],
    players: int | None = None,
    lockstep: bool = False,
    timeout: float = _TIMEOUT,
    record: bool = False,
    out: Path = _RECORDINGS,
    lossless: bool = False,
    seed: int = 0,
    size: tuple[int, int] | None = None,
    view_distance: float | None = None,
    settings: Settings,
    host: Host = "127.0.0.1",
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Play in the browser, alone, with others or beside an agent.

    Args:
        source: An env, a task file, a saved world, or dream:RUN to walk inside a run's world model.
            By default, the policy's env or else free play.
        policy: Plays every seat that nobody else drives. Several are dealt to the seats in turn.
        players: The number of seats.
        lockstep: Wait for every player at each tick, instead of ticking 20 times a second.
        timeout: Seconds after which a player who holds up lockstep is dropped.
        record: Record from the first tick.
        out: The folder for recordings and saved worlds.
        lossless: Record the exact pixels.
        seed: Of the first episode.
        size: Of the frames; by default 960 540, or 640 360 with several seats or in Luanti.
        view_distance: Of the frames, in blocks; by default 64, or the env's own in Luanti.
    """
    if source and source.startswith(_DREAM):
        given = {
            "--policy": bool(policy),
            "--players": players is not None,
            "--lockstep": lockstep,
            "--timeout": timeout != _TIMEOUT,
            "--record": record,
            "--out": out != _RECORDINGS,
            "--lossless": lossless,
            "--size": size is not None,
            "--view-distance": view_distance is not None,
        }
        if refused := [option for option, is_given in given.items() if is_given]:
            raise InputError(
                f"leave out {', '.join(refused)}: a dream is for one person, at the model's own size and "
                "pace, and is not recorded"
            )
        options = {"env_options": split_settings(settings), "seed": seed, "address": host, "port": port}
        _play_dream(source.removeprefix(_DREAM), no_browser, options)
        return
    from mattock.experiments import hosting

    with (
        ExitStack() as last,
        hosting.host(
            source,
            policy,
            players=players,
            env_options=split_settings(settings),
            seed=seed,
            size=size,
            view_distance=view_distance,
            lockstep=lockstep,
            timeout=timeout,
            out=out,
            lossless=lossless,
            address=host,
            port=port,
            announce=functools.partial(print, flush=True),
        ) as (url, session),
    ):
        last.enter_context(stopped_by_signal(session.stop))  # so it lasts while the server closes
        if record:
            session.tape.toggle()
        open_page(url, no_browser)
        session.run()


def _play_dream(run: str, no_browser: bool, options: dict[str, Any]) -> None:
    if not run:
        raise InputError("name the run to dream with, such as dream:runs/treechop")
    from mattock.experiments.dream_hosting import host_dream

    with ExitStack() as last, host_dream(Path(run).expanduser(), **options) as (url, session):
        last.enter_context(stopped_by_signal(session.stop))
        open_page(url, no_browser)
        session.run()
