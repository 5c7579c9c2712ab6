"""The errors that a user's mistake raises. The command line prints them as one line."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 20


class MattockError(Exception):
    """Base of every error that names a cause which the user can fix."""


class InputError(MattockError, ValueError):
    """An argument has the wrong name, type, shape or range."""


class StateError(MattockError, RuntimeError):
    """A call came at the wrong time, such as a step before a reset."""


class FormatError(MattockError, ValueError):
    """A stored file is damaged, or was written by a newer release."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """An error for a name that is not among `valid`, with the nearest one that is."""
    names = list(valid)
    in_another_case = [each for each in names if each != name and str(each).lower() == str(name).lower()]
    cutoff = 0.6 if len(names) <= _MOST_LISTED else 0.5
    if nearest := in_another_case or get_close_matches(str(name), names, n=1, cutoff=cutoff):
        return InputError(f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?")
    listed = ", ".join(names[:_MOST_LISTED]) + (
        f" and {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
    )
    return InputError(f"unknown {kind} {name!r}; choose from {listed}")
