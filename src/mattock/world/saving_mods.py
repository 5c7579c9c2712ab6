"""Finds the mods of a saved world again, without letting the file choose what code runs."""

from collections.abc import Sequence
from pathlib import Path

from mattock.content.mod_folders import Mod, find_mods
from mattock.errors import FormatError, InputError
from mattock.world.saving_file import SavedMod


def reopen_mods(saved: Sequence[SavedMod], given: Sequence[Mod]) -> tuple[Mod, ...]:
    """The saved ones in their order, and then any others that the caller gave."""
    if len({mod.name for mod in saved}) < len(saved):
        raise FormatError("it lists a mod twice")
    unused = {mod.name: mod for mod in given}
    mods = [unused.pop(mod.name) if mod.name in unused else _at_its_old_place(mod) for mod in saved]
    return (*mods, *unused.values())


def _at_its_old_place(saved: SavedMod) -> Mod:
    needs, remedy = f"it needs the mod {saved.name!r}", "World.load(path, mods=[...])"
    path = Path(saved.path)
    if not path.is_absolute() or path.drive.startswith("\\\\"):  # merely looking would call another machine
        raise InputError(f"{needs}, which was at {saved.path!r}; give its folder in {remedy}")
    try:
        (mod,) = find_mods(path)
    except InputError as error:
        raise InputError(f"{needs}, which is missing ({error}); give its folder in {remedy}") from None
    if mod.name != saved.name:
        raise InputError(f"{needs}, but {path} now holds {mod.name!r}; give its folder in {remedy}")
    if mod.script:
        raise InputError(
            f"{needs}, which has Python, and a file cannot ask for code to be run; "
            f"if you trust {mod.script}, give its folder in {remedy}"
        )
    return mod
