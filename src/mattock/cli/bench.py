from mattock.cli.common import Json, Settings, parse_settings, print_json
from mattock.envs.registry import is_mmo
from mattock.errors import InputError
from mattock.progress import progress_bars


def run(
    env: str = "Treechop-v0",
    /,
    *,
    worlds: int | None = None,
    threads: int = 1,
    size: tuple[int, int] = (64, 64),
    seconds: float = 10,
    settings: Settings,
    json: Json = False,
) -> None:
    """Measure an env's steps per second, with random actions and resets counted.

    Args:
        env: An id from `mattock envs`, or my_file.py:Scenario.
        worlds: Worlds that are stepped together: 64, or 4 in Luanti.
        threads: Threads that step them.
        size: Width and height of the image.
        seconds: How long to measure.
    """
    from mattock.experiments.speed import measure_speed

    if is_mmo(env):
        raise InputError(
            "bench is for the voxel game; in the clone, benchmarks/mmo_speed.py times the tile game"
        )
    options = {"size": size, **parse_settings(settings, env)}
    with progress_bars() as report:
        speed = measure_speed(
            env, worlds=worlds, threads=threads, seconds=seconds, env_options=options, report=report
        )
    if json:
        print_json(speed)
    else:
        print(
            f"{speed.env}: {speed.steps_per_second:,.0f} steps/s (worlds {speed.worlds}, threads {threads})"
        )
