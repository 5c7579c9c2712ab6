"""Options and output that several verbs share."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import msgspec
import tyro
from rich.console import Console
from rich.table import Table

from mattock.errors import InputError
from mattock.learn.config import Budget, TrainConfig
from mattock.llm import ModelConfig

Json = Annotated[bool, tyro.conf.arg(help="Print one JSON object and nothing else.")]
Threads = Annotated[int | None, tyro.conf.arg(help="Threads to use; by default, one a core.")]
Device = Annotated[str, tyro.conf.arg(help="Where the network runs: cpu, cuda, cuda:N or mps.")]
Ray = Annotated[
    str | None,
    tyro.conf.arg(
        metavar="[ADDRESS]", help="Spread the work over a Ray cluster; with no address, a new one here."
    ),
]
OwnNetwork = Annotated[
    str | None,
    tyro.conf.arg(
        name="network", metavar="FILE.py:NET", help="Your own PyTorch module in place of the encoders."
    ),
]
Host = Annotated[
    str, tyro.conf.arg(help="The address to listen on. Any other than this computer's opens it to others.")
]
Port = Annotated[int | None, tyro.conf.arg(help="By default 8765, or any free one if that is taken.")]
NoBrowser = Annotated[bool, tyro.conf.arg(help="Print the address without opening it.")]
ModelOptions = Annotated[ModelConfig, tyro.conf.arg(name="")]
Recurrent = Annotated[bool, tyro.conf.arg(help="Give the network a memory.")]
Settings = Annotated[
    tyro.conf.UseAppendAction[list[str]],
    tyro.conf.arg(
        name="set",
        metavar="OPTION=VALUE",
        help="An env option, such as size=84,84 or gray=true. `mattock envs` lists them.",
    ),
]


def parse_settings(settings: Iterable[str], env: str | None = None) -> dict[str, Any]:
    """Env options, checked."""
    from mattock.envs.options import parse_options

    checked = parse_options(given := split_settings(settings), env)
    return {name: getattr(checked, name) for name in given}


def split_settings(settings: Iterable[str]) -> dict[str, Any]:
    """From `name=value`. A value is JSON, a bare word, or several of those between commas."""
    given = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes OPTION=VALUE, such as frame_skip=4, not {setting!r}")
        given[name.replace("-", "_")] = _parse_value(text)
    return given


def parse_budget(steps: float | None, minutes: float | None) -> Budget | None:
    if steps is not None and not float(steps).is_integer():
        raise InputError(f"steps must be a whole number, not {steps}")
    return (
        None if steps is None and minutes is None else Budget(None if steps is None else int(steps), minutes)
    )


def with_network(config: TrainConfig, source: str | None, recurrent: bool) -> TrainConfig:
    given = config.network
    network = replace(given, source=source or given.source, recurrent=recurrent or given.recurrent)
    return replace(config, network=network)


def _parse_value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        if "," in text:
            return [_parse_value(part) for part in text.split(",")]
        return {"True": True, "False": False, "None": None}.get(text, text)


def print_json(value: object) -> None:
    print(msgspec.json.encode(value, enc_hook=str).decode())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False).print(table)


def format_score(score: float, standard_error: float | None) -> str:
    return f"{score:.2f}" if standard_error is None else f"{score:.2f} ± {standard_error:.2f}"
