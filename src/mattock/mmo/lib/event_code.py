"""The kinds of event."""

from mattock.mmo.engine.kinds import EventKind as EventCode

__all__ = ["EventCode"]
