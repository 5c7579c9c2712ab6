"""`on` and `every`, and running a mod's script to learn what it hooks."""

import hashlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from mattock import checks
from mattock.content.folders import reading
from mattock.content.mod_folders import Mod
from mattock.errors import InputError
from mattock.world.events import EVENT_KINDS

Handler = TypeVar("Handler", bound=Callable[..., object])

START, TIMER = "start", "timer"


class ModError(RuntimeError):
    """A mod's Python raised the error that is this one's `__cause__`.

    It is no `MattockError`, which the command line would print without the traceback.
    """


class Hook(NamedTuple):
    handler: Callable[..., object]
    kind: str  # of an event, or START or TIMER
    thing: str | None = None
    period: int = 0


_found: ContextVar[list[Hook]] = ContextVar("hooks")
_loading = threading.RLock()


def on(kind: str, thing: str | None = None) -> Callable[[Handler], Handler]:
    """Call `handler(game, event)` for each event of a kind, or only for an object such as "#logs".

    With the kind "start", call `handler(game)` in each new world or episode.
    """
    if callable(kind):
        raise InputError('on needs the kind of event, as in @on("break")')
    kind = checks.choice("event kind", kind, (*EVENT_KINDS, START))
    if kind == START and thing is not None:
        raise InputError(f'"start" has no object, but got {thing!r}')
    return _hooking(kind, thing, 0)


def every(ticks: int) -> Callable[[Handler], Handler]:
    """Call `handler(game)` once for each multiple of `ticks` that the world's tick reaches."""
    return _hooking(TIMER, None, checks.integer("ticks", ticks, 1, 2**62))


def _hooking(kind: str, thing: str | None, period: int) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        _check_handler(handler, ("game",) if kind in (START, TIMER) else ("game", "event"))
        _found.get([]).append(Hook(handler, kind, thing, period))  # a plain import hooks nothing
        return handler

    return decorate


def _check_handler(handler: Callable[..., object], arguments: tuple[str, ...]) -> None:
    """Now, since a rare event may first call it hours into a run."""
    if inspect.iscoroutinefunction(handler) or inspect.isgeneratorfunction(handler):
        raise InputError(f"{name_of(handler)} must be a plain function, without async or yield")
    try:
        with suppress(ValueError):  # a compiled callable may have no signature
            inspect.signature(handler, follow_wrapped=False).bind(*arguments)
    except TypeError:
        raise InputError(f"{name_of(handler)} must take ({', '.join(arguments)})") from None


def load_hooks(mod: Mod) -> list[Hook]:
    """Runs the script afresh, so that edits show and no two batches share its globals."""
    hooks: list[Hook] = []
    if mod.script is None:
        return hooks
    with reading(mod.script):
        source = mod.script.read_bytes()
    name = f"mattock_mod_{hashlib.sha256(bytes(mod.path)).hexdigest()[:12]}"
    module = ModuleType(name)  # a package, for `from . import helper`
    module.__file__, module.__package__, module.__path__ = str(mod.script), name, [str(mod.path)]
    with _loading:
        for stale in [key for key in list(sys.modules) if key.startswith(f"{name}.")]:
            del sys.modules[stale]
        sys.modules[name], token = module, _found.set(hooks)
        try:
            exec(compile(source, mod.script, "exec", dont_inherit=True), vars(module))
        except InputError as error:
            raise InputError(f"the mod {mod.name!r}: {_place(mod, error)}: {error}") from error
        except Exception as error:
            raise failure(mod, "while loading", error) from error
        finally:
            _found.reset(token)
    return hooks


def failure(mod: Mod, doing: str, error: Exception) -> ModError:
    return ModError(
        f"the mod {mod.name!r} failed {doing} ({_place(mod, error)}): {type(error).__name__}: {error}"
    )


def name_of(handler: Any) -> str:
    return str(getattr(handler, "__name__", handler))


def _place(mod: Mod, error: Exception) -> str:
    lines = [
        each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(mod.script)
    ]
    return f"{mod.script}, line {lines[-1]}" if lines else str(mod.script)
