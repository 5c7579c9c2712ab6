"""The package's version, and its public interface, which docs/api.md describes."""

import ast
import re
import subprocess
import sys
import tomllib

import pytest
from manual import python_of
from public_interface import (
    PAGE,
    PINNED,
    ROOT,
    ROW,
    as_text,
    breakages,
    describe,
    is_public,
    public_modules,
    with_current_names,
)

import mattock
from mattock.loading import load_object

REGENERATE = "run `python tests/public_interface.py`, and commit what it writes"


@pytest.fixture(scope="module")
def described():
    return describe()


def test_what_was_public_still_works(described):
    broken = list(breakages(PINNED.read_text("utf-8").splitlines(), [line for line, _ in described]))
    assert not broken, "\n".join(["Public names must keep working. Restore these, or keep aliases:", *broken])


def test_whatever_is_public_is_pinned_and_listed(described):
    hint = f"What is new must then work for good. Make it private, or {REGENERATE}"
    assert as_text(described).splitlines() == PINNED.read_text("utf-8").splitlines(), hint
    page = PAGE.read_text("utf-8")
    assert page == with_current_names(page), REGENERATE
    assert [row[1] for row in ROW.finditer(page) if "](" not in row[3]] == [], "link each to its page"


@pytest.mark.parametrize(
    ("now", "is_broken"),
    [
        ("f(a, b=..., c=..., *, d=..., e=...)", False),
        ("f(a=..., b=..., d=...)", False),
        ("g(a, b=..., *, d=...)", True),
        ("f", True),
        ("f(a, b=...)", True),
        ("f(a, c=..., b=..., *, d=...)", True),
        ("f(a, *, b=..., d=...)", True),
        ("f(a, /, b=..., *, d=...)", True),
        ("f(a, b, *, d=...)", True),
        ("f(a, b=..., *, d=..., e)", True),
    ],
)
def test_a_change_breaks_only_if_an_old_call_would_fail(now, is_broken):
    assert bool(list(breakages(["f(a, b=..., *, d=...)"], [now, "new()"]))) == is_broken


def names_used_in(code):
    """The dotted names in mattock that the code imports, or reaches from what it imports."""
    nodes, bound = list(ast.walk(ast.parse(code))), {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            bound[alias.asname or alias.name] = full
    chains = [ast.unparse(node).partition(".") for node in nodes if isinstance(node, ast.Attribute)]
    names = {*bound.values(), *(f"{bound[first]}.{rest}" for first, _, rest in chains if first in bound)}
    return {name for name in names if re.fullmatch(r"mattock(\.\w+)+", name)}


def names_mentioned_in(text):
    text = re.sub(r"```lua.*?```", "", text, flags=re.DOTALL)  # where `mattock` is a table of Luanti's
    return {name.replace(":", ".") for name in re.findall(r"(?<![\w/.-])mattock(?:\.\w+)+(?::\w+)?", text)}


def test_the_manual_and_the_examples_use_only_what_is_public():
    used = {path: names_used_in(path.read_text("utf-8")) for path in ROOT.glob("examples/**/*.py")}
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
        used[page] = names_used_in(python_of(page)) | names_mentioned_in(page.read_text("utf-8"))
    private = [f"{path.name}: {name}" for path in used for name in sorted(used[path]) if not is_public(name)]
    assert not private, "\n".join(private)


def test_private_names_are_told_from_public_ones():
    code = "import mattock.mmo as nmmo; from mattock import World, learn; nmmo.config.Small; learn.ppo.PPO"
    used = names_used_in(code + "; World._batch") | names_mentioned_in("`mattock.jit:kernel`, a/mattock.git")
    assert {name for name in used if not is_public(name)} == {
        *("mattock.learn.ppo", "mattock.learn.ppo.PPO", "mattock.World._batch", "mattock.jit.kernel")
    }
    assert "mattock.mmo.config.Small" in used


def test_public_packages_are_reached_from_the_top_and_load_on_first_use():
    assert {name.split(".")[1] for name in public_modules() if "." in name} - {"cli"} <= set(dir(mattock))
    code = "import mattock, sys; mattock.learn.PPOConfig, mattock.experiments; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "torch"} & set(loaded.split())


def test_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert mattock.__version__ == project["version"]


def test_a_users_file_imports_its_sibling(tmp_path):
    (tmp_path / "room_sizes.py").write_text("SIDE = 7")
    (tmp_path / "room.py").write_text("from room_sizes import SIDE")
    assert load_object(f"{tmp_path}/room.py:SIDE") == 7
