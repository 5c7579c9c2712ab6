"""What can go wrong in the engine, as opposed to in a call."""

from mattock.errors import MattockError


class EngineError(MattockError, RuntimeError):
    """The engine is missing, has died or does not answer. The next reset starts it afresh."""


class LuaError(EngineError):
    """A mod raised an error, at this `file` and `line`."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file, self.line = file, line
