from typing import TYPE_CHECKING, Annotated

import tyro

from mattock.cli.common import Json, Settings, parse_settings, print_json, print_table
from mattock.errors import InputError
from mattock.progress import progress_bars

if TYPE_CHECKING:
    from mattock.experiments.speed.table import Figure, SpeedTable

PeerPythons = Annotated[
    tyro.conf.UseAppendAction[list[str]],
    tyro.conf.arg(metavar="PATH", help="Another Python in which to look for peers; nmmo needs its own 3.10."),
]

_FACTS = {
    "megabytes_a_world": "{megabytes_a_world:.2f} MB a world",
    "mobs_a_world": "{mobs_a_world:.1f} mobs a world",
    "slowest_world": "{slowest_world:,.0f} to {fastest_world:,.0f} by world",
}
_LEAST_QUIET_SHARE = 0.95


def run(
    env: str | None = None,
    /,
    *,
    seconds: float | None = None,
    rows: tuple[str, ...] = (),
    peer_python: PeerPythons,
    worlds: int | None = None,
    threads: int | None = None,
    size: tuple[int, int] | None = None,
    settings: Settings,
    json: Json = False,
) -> None:
    """Measure steps per second: beside the peers that are installed, or of one env.

    Args:
        env: An id from `mattock envs`, mmo, or my_file.py:Scenario. With none, the whole table is run.
        seconds: How long to measure: 10 for an env, or at least 5 for each figure of the table.
        rows: Only these of the table: treechop, survival, no-pixels, simulator, mmo, scaling.
        worlds: For an env, the worlds that are stepped together: 64, 16 of mmo, or 4 in Luanti.
        threads: For an env, the threads that step them: 1.
        size: For an env, the width and height of the image: 64 64.
    """
    if env is None:
        for flag, value in {
            "worlds": worlds,
            "threads": threads,
            "size": size,
            "set": settings or None,
        }.items():
            if value is not None:
                raise InputError(f"--{flag} is for one env, so name it, as in `mattock bench treechop`")
        from mattock.experiments.speed.table import measure_table

        with progress_bars() as report:
            table = measure_table(
                rows, seconds=5 if seconds is None else seconds, peer_pythons=peer_python, report=report
            )
        (print_json if json else _print_speed_table)(table)
        return

    if rows or peer_python:
        raise InputError(f"--rows and --peer-python are for the table, so leave out {env!r}")
    from mattock.experiments.speed.one_env import measure_speed

    options = ({"size": size} if size else {}) | parse_settings(settings, env)
    with progress_bars() as report:
        speed = measure_speed(
            env,
            worlds=worlds,
            threads=1 if threads is None else threads,
            seconds=10 if seconds is None else seconds,
            env_options=options,
            report=report,
        )
    if json:
        print_json(speed)
    else:
        batch = f"worlds {speed.worlds}, threads {speed.threads}"
        print(f"{speed.env}: {speed.steps_per_second:,.0f} steps/s ({batch})")


def _print_speed_table(table: "SpeedTable") -> None:
    core = "pinned to one core" if table.pinned else "one thread, which this system cannot pin"
    print(f"{table.cpu}; {table.vectors or 'no AVX-512, AVX2 or NEON'}; {core}\n")
    print_table(("Work", "Steps/s", ""), [_cells(figure) for figure in table.figures if not figure.problem])
    notes = [f"{figure.name} {figure.problem}" for figure in table.figures if figure.problem]
    if (share := min(figure.cpu_share or 1 for figure in table.figures)) < _LEAST_QUIET_SHARE:
        notes.append(
            f"The core was busy: mattock had as little as {share:.0%} of it, so its figures are low."
        )
    if notes:
        print("", *notes, sep="\n")


def _cells(figure: "Figure") -> tuple[str, str, str]:
    ratios = [f"{ratio:.{2 if ratio < 10 else 1}f}× {name}" for name, ratio in figure.ratios.items()]
    facts = [text.format(**figure.facts) for key, text in _FACTS.items() if key in figure.facts]
    name = figure.name if figure.version is None else f"  {figure.name} {figure.version}"
    return name, f"{figure.steps_per_second:9,.0f}", ", ".join(ratios + facts)
