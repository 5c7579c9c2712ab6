"""Whose fault it is decides what happens: the server's stops a run, and the model's is a failed try."""

from mattock.errors import MattockError


class ModelError(MattockError):
    """The server cannot be used: a wrong key or name, or no answer after several tries."""


class BudgetSpent(MattockError):
    """The run has used its tokens."""


class BadReply(MattockError):
    """The model gave no usable reply, though it was told what was wrong."""


class CodeError(MattockError):
    """Generated code raised, or passed a limit."""
