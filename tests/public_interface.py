"""Finds what is public. Run it to rewrite public_interface.txt, and the names in docs/api.md."""

import ast
import contextlib
import dataclasses
import enum
import functools
import importlib
import inspect
import io
import re
from pathlib import Path

import gymnasium

from mattock import cli
from mattock.envs.registry import ALL_SCENARIOS, MMO, options_of
from mattock.loading import load_object

ROOT = Path(__file__).absolute().parent.parent
PINNED, PAGE = ROOT / "tests/public_interface.txt", ROOT / "docs/api.md"
HEADING = "# What must keep working, as docs/api.md explains. Written by `python tests/public_interface.py`."
ROW = re.compile(r"^\| `(mattock[\w.]*)` \| (.*?) \| (.*?) \|$", re.MULTILINE)

# Their `__all__` serves only the rest of the package.
PRIVATE = ("mattock.jit", "mattock.world")
ENGINE_TABLES = ("mattock.content.Content.rules", "mattock.content.Content.landscape")
# Users are handed these, and never name their classes.
HANDED_OUT = {
    "mattock.make()": "mattock.envs.single:VoxelEnv",
    "mattock.make_vec()": "mattock.envs.vector:VoxelVectorEnv",
    "mattock.parallel_env()": "mattock.envs.parallel:VoxelParallelEnv",
    "mattock.connect()": "mattock.web.client:RemoteEnv",
    "mattock.Player.inventory": "mattock.world.inventory:Inventory",
}
FOREIGN_BASES = {"Env", "Module", "ParallelEnv", "RuntimeError", "ValueError", "VecEnv", "VectorEnv"}
# Only mattock makes these, so their constructors may change.
MADE_BY_MATTOCK = {
    *("mattock.Entity", "mattock.Player", "mattock.Snapshot", "mattock.agents.Skills"),
    *("mattock.content.Content", "mattock.interpret.Specimen", "mattock.learn.Run", "mattock.tasks.Step"),
    *("mattock.luanti.LuantiPlayer", "mattock.luanti.LuantiWorld", "mattock.mods.Game", "mattock.mods.Mod"),
    *("mattock.mmo.entity.Entity", "mattock.mmo.entity.Player", "mattock.mmo.replay.Replay"),
    "mattock.mmo.task.GameState",
}
OPAQUE = {"mattock.Snapshot"}  # only for handing back


@functools.cache
def sources():
    return {path: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("src/mattock/**/*.py"))}


@functools.cache
def public_modules():
    paths = [path for path, text in sources().items() if re.search(r"^__all__\b", text, re.MULTILINE)]
    names = [".".join(path.relative_to(ROOT / "src").with_suffix("").parts) for path in paths]
    names = sorted(name.removesuffix(".__init__") for name in names)
    return {
        name: importlib.import_module(name)
        for name in names
        if not any(f"{name}.".startswith(f"{private}.") for private in PRIVATE)
    }


def is_public(dotted):
    """Whether a name such as mattock.learn.PPO.learn is reached through public modules and names alone."""
    modules, (path, *rest) = public_modules(), dotted.split(".")
    while rest:
        name = rest.pop(0)
        if name in getattr(modules.get(path), "__all__", ()):
            if not inspect.ismodule(value := getattr(modules[path], name)):
                return not any(part.startswith("_") for part in rest)
            path = value.__name__
        else:
            path = f"{path}.{name}"
    return any(f"{module}.".startswith(f"{path}.") for module in modules) or dotted == "mattock.__version__"


def parameters_of(function, is_method=False):
    """Without annotations, and without the values of defaults."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[is_method:]
    except ValueError:  # it is built in, as an exception's constructor is
        return ""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in parameters
        if not each.name.startswith("_")
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def _members(name, kind, homes):
    """Each line, and whether it is news: a public base class has its own."""
    bases = [base for base in kind.__mro__[1:] if id(base) in homes]
    inherited = {each for base in bases for each in (*dir(base), *inspect.get_annotations(base))}
    for base in kind.__mro__[1:]:
        if base in bases or base.__name__ in FOREIGN_BASES:
            is_news = not any(base in other.__mro__[1:] for other in bases)
            yield f"{name} extends {homes.get(id(base), base.__name__)}", is_news
    members = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("mattock."):
            members |= dict.fromkeys(inspect.get_annotations(base)) | dict(vars(base))
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "__match_args__")
    fields = inspect.signature(kind).parameters if is_record and name not in MADE_BY_MATTOCK else ()
    for key, value in sorted(members.items()):
        if not key.startswith("_") and f"{name}.{key}" not in ENGINE_TABLES:
            function = getattr(value, "__func__", value)
            is_method = not isinstance(value, staticmethod)
            call = parameters_of(function, is_method) if inspect.isfunction(function) else ""
            yield f"{name}.{key}{call}", key not in inherited and key not in fields


def _python():
    values = {
        f"{module}.{name}": getattr(public, name)
        for module, public in public_modules().items()
        for name in sorted(public.__all__)
    }
    homes = {id(values[name]): name for name in sorted(values, key=lambda name: (-name.count("."), name))}
    for name, value in values.items():
        is_home, is_class = homes[id(value)] == name, inspect.isclass(value)
        is_called = (is_class or inspect.isroutine(value)) and homes[id(value)] not in MADE_BY_MATTOCK
        is_called &= not (getattr(value, "_is_protocol", False) or isinstance(value, enum.EnumType))
        yield name + (parameters_of(value) if is_called else ""), True
        if is_class and name not in OPAQUE:
            yield from ((line, is_news and is_home) for line, is_news in _members(name, value, homes))
    for name, reference in HANDED_OUT.items():
        yield from _members(name, load_object(reference), homes)


def _commands():
    for verb in *cli._VERBS, *cli._SECOND_WORDS:
        with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.suppress(SystemExit):
            cli.main([*verb.split(), "--help"])
        text = re.sub(r"\x1b\[[0-9;]*m", "", shown.getvalue())
        yield f"command: mattock {verb}"
        for flag in sorted(set(re.findall(r"^[│ ] (--\w[\w.-]*)", text, re.MULTILINE))):
            yield f"command: mattock {verb} {flag}"


def _envs():
    ids = {*ALL_SCENARIOS, MMO, *(name for name in gymnasium.registry if name.startswith("mattock/"))}
    yield from (f"env: {name}" for name in sorted(ids))
    for name in "mattock/Treechop-v0", "mattock/Luanti-v0", MMO:  # one for each engine
        yield from (f"option: {name} {option}" for option in sorted(options_of(name).__struct_fields__))


def _routes():
    found = (re.findall(r'(?:Route|Mount)\(\s*"(/[^"]*)"', text) for text in sources().values())
    return [f"route: {route}" for route in sorted({route for routes in found for route in routes})]


def describe():
    """A line for each public thing, and whether the pinned file needs it or can leave it implied."""
    return [*_python(), *((line, True) for line in (*_commands(), *_envs(), *_routes()))]


def as_text(described):
    return "".join(f"{line}\n" for line in (HEADING, *(line for line, is_news in described if is_news)))


def _by_name(lines):
    calls = (re.fullmatch(r"(.*?)(\([^()]*\))?", line) for line in lines if not line.startswith("#"))
    return {call[1]: call[2] for call in calls}


def _accepts_old_calls(before, now):
    def read(parameters):
        found = ast.parse(f"def f{parameters}: pass").body[0].args
        placed = [each.arg for each in found.posonlyargs + found.args]
        named = {each.arg for each in found.args + found.kwonlyargs}
        unset = [
            each.arg for each, usual in zip(found.kwonlyargs, found.kw_defaults, strict=True) if not usual
        ]
        return found, placed, named, {*placed[: len(placed) - len(found.defaults)], *unset}

    (old, old_placed, old_named, old_required), (new, placed, named, required) = read(before), read(now)
    keeps_the_rest = (new.vararg or not old.vararg) and (new.kwarg or not old.kwarg)
    keeps_places = placed[: len(old_placed)] == old_placed and not (old.vararg and placed != old_placed)
    return keeps_the_rest and keeps_places and named >= old_named and required <= old_required


def breakages(pinned, lines):
    """What worked according to the `pinned` lines, and does not according to these."""
    current = _by_name(lines)
    for name, before in _by_name(pinned).items():
        if name not in current:
            yield f"{name} is gone"
        elif before and not (current[name] and _accepts_old_calls(before, current[name])):
            yield f"{name}{before} has become {name}{current[name] or ''}"


def with_current_names(page):
    """The table's rows keep their links. That of a new module has none."""
    rows = list(ROW.finditer(page))
    links = {row[1]: row[3] for row in rows}
    table = [
        f"| `{name}` | {' '.join(f'`{each}`' for each in module.__all__)} | {links.get(name, '')} |"
        for name, module in public_modules().items()
    ]
    return page[: rows[0].start()] + "\n".join(table) + page[rows[-1].end() :]


if __name__ == "__main__":
    described = describe()
    for breakage in breakages(PINNED.read_text("utf-8").splitlines(), [line for line, _ in described]):
        print(f"This breaks a promise: {breakage}")
    PINNED.write_text(as_text(described), "utf-8")
    PAGE.write_text(with_current_names(PAGE.read_text("utf-8")), "utf-8")
