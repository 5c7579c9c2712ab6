"""The `mattock` command. Each verb is a module with a `run` function, whose signature is its options.

A verb imports the library inside `run`, so that `--help` waits for neither Numba nor PyTorch.
"""

import io
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr
from functools import wraps
from importlib import import_module
from importlib.metadata import version
from inspect import BoundArguments, getdoc, signature
from types import FunctionType
from typing import Annotated, Any

import tyro

from mattock.errors import InputError, MattockError, unknown_name
from mattock.extras import extra_with, how_to_add
from mattock.learn.config import TrainConfig, default_config
from mattock.learn.presets import find_preset

__all__ = ["main"]

_VERBS = (
    *("demo", "envs", "train", "eval", "video", "play", "record", "replay"),
    *("maze", "plan", "explore", "inspect", "curriculum", "compare", "tournament", "bot"),
    *("sweep", "bench", "check", "doctor"),
)
_SECOND_WORDS = {"curriculum evolve": "evolve"}  # commands of two words, and their modules
_BARE_FLAGS = {"--ray": "local", "--wandb": "mattock"}  # what each means without a value
_BAD_PATHS = (FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError)
_STYLE = (tyro.conf.DisallowNone, tyro.conf.FlagCreatePairsOff, tyro.conf.PositionalMetavarFromFieldName)
_NO_HINT = tyro.conf.arg(help_behavior_hint="")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for a user's mistake, 130 after Ctrl-C."""
    verb, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if arguments and f"{verb} {arguments[0]}" in _SECOND_WORDS:
        verb = f"{verb} {arguments.pop(0)}"
    try:
        if verb in ("-h", "--help", "help"):
            print(_overview())
        elif verb == "--version":
            print(f"mattock {version('mattock')}")
        else:
            command = _command(verb)
            parsed = _parse(_as_shown(command), verb, _with_bare_flags_filled(arguments))
            if (usual := _usual_config(parsed.arguments)) != TrainConfig():
                parsed = _parse(_as_shown(command, config=usual), verb, _with_bare_flags_filled(arguments))
            return command(*parsed.args, **parsed.kwargs) or 0
    except (MattockError, *_BAD_PATHS) as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if not (extra := extra_with(package)):
            raise
        return _fail(f"{verb} needs {package}; {how_to_add(extra)}")
    except KeyboardInterrupt as interrupt:
        print(": ".join(["mattock: interrupted", *getattr(interrupt, "__notes__", [])]), file=sys.stderr)
        return 130
    return 0


def _command(verb: str) -> Callable[..., int | None]:
    if verb not in (*_VERBS, *_SECOND_WORDS):
        raise unknown_name("command", verb, _VERBS)
    command: Callable[..., int | None] = import_module(f"{__name__}.{_SECOND_WORDS.get(verb, verb)}").run
    return command


def _overview() -> str:
    verbs = [f"  {verb:<10} {(getdoc(_command(verb)) or ' ').splitlines()[0]}" for verb in _VERBS]
    head = ["usage: mattock COMMAND [OPTIONS]", "", "Voxel worlds for agent research.", ""]
    return "\n".join([*head, *verbs, "", "`mattock COMMAND --help` lists a command's options."])


def _with_bare_flags_filled(arguments: list[str]) -> list[str]:
    followers = [*arguments[1:], "-"]
    return [
        f"{argument}={_BARE_FLAGS[argument]}"
        if argument in _BARE_FLAGS and follower.startswith("-")
        else argument
        for argument, follower in zip(arguments, followers, strict=False)
    ]


def _usual_config(arguments: Mapping[str, Any]) -> TrainConfig:
    """What the training flags change: the preset's settings, or else the env's."""
    if "config" not in arguments:
        return TrainConfig()
    env, algo = arguments.get("env"), arguments["config"].algo
    if (preset := arguments.get("preset")) is not None:
        return find_preset(preset).config_for(algo)
    return default_config(env, algo) if env and env.lower() != "maze" else TrainConfig()


def _as_shown(command: Any, **defaults: Any) -> Callable[..., int | None]:
    """The same command with other defaults, and with no "(default: None)" in its help."""
    twin = FunctionType(command.__code__, command.__globals__, argdefs=command.__defaults__)
    twin.__doc__, twin.__kwdefaults__ = command.__doc__, (command.__kwdefaults__ or {}) | defaults
    for name, each in signature(command).parameters.items():
        is_empty = each.default is None or each.default is False or each.default == ()
        twin.__annotations__[name] = Annotated[each.annotation, _NO_HINT] if is_empty else each.annotation
    return twin


def _parse(command: Callable[..., int | None], verb: str, arguments: list[str]) -> BoundArguments:
    @wraps(command)
    def bind(*args: Any, **kwargs: Any) -> BoundArguments:
        return signature(command).bind(*args, **kwargs)

    try:
        with redirect_stderr(io.StringIO()) as complaint:
            return tyro.cli(bind, prog=f"mattock {verb}", args=arguments, config=_STYLE)
    except BrokenPipeError:  # help was piped to `head`; the flush at exit would fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(0) from None
    except SystemExit as stop:
        if not stop.code:
            raise
        message = " ".join(_unbox(complaint.getvalue()).split())
        if typo := re.match(r"Unrecognized options?: (--[\w.-]+).*?Perhaps you meant: (--[\w.-]+)", message):
            message = f"unknown option {typo[1]!r}; did you mean {typo[2]!r}?"
        raise InputError(message) from None


def _unbox(complaint: str) -> str:
    """The sentences in tyro's error box, without its title and frame, which may be Unicode or ASCII."""
    _title, *lines = re.sub(r"\x1b\[[0-9;]*m|[│╰╯]", "", complaint).strip().splitlines()
    parts = re.split(r"[─-]{4,}", " ".join(lines))
    return ". ".join(part.strip(" .") for part in parts if part.strip())


def _fail(message: str) -> int:
    print(f"mattock: {' '.join(message.split())}", file=sys.stderr)
    return 2
