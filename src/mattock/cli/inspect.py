from pathlib import Path
from typing import Annotated

import tyro

from mattock.cli.common import Json, Settings, print_json, print_table, split_settings
from mattock.errors import InputError
from mattock.progress import progress_bars


def run(
    policy: str,
    /,
    *,
    out: Annotated[Path | None, tyro.conf.arg(metavar="FILE.html")] = None,
    env: str | None = None,
    target: str = "#logs",
    only: tuple[str, ...] = (),
    episodes: int = 48,
    seed: int = 0,
    settings: Settings,
    json: Json = False,
) -> None:
    """Look inside a policy, and write a report.

    Args:
        policy: A run folder, a checkpoint, a Stable-Baselines3 .zip, or my_file.py:factory.
        out: By default inspection.html, in the run folder if there is one.
        env: A run defaults to the env that it was trained on.
        target: The block, mob or tag to look for.
        only: Make only these analyses, such as steering detectors.
        episodes: For each ablation.
        seed: Of the worlds from which frames are taken.
    """
    out = out or (Path(policy) if Path(policy).is_dir() else Path()) / "inspection.html"
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"--out names an .html file, not {out}")
    out.parent.mkdir(parents=True, exist_ok=True)  # a bad path should fail before the work
    from mattock.interpret import inspect

    with progress_bars() as report:
        options = split_settings(settings)
        inspection = inspect(
            policy,
            env,
            env_options=options,
            target=target,
            only=only,
            episodes=episodes,
            seed=seed,
            report=report,
        )
    inspection.save(out)
    if json:
        print_json(inspection.summary() | {"report": out})
    else:
        print_table(
            ("Analysis", "Verdict", "Finding"),
            [(key, each.verdict, each.sentences[0]) for key, each in inspection.findings.items()],
        )
        print(f"The report is {out}")
