"""Where Neural MMO 2.0 kept `EventCode`."""

from mattock.mmo.lib.event_code import EventCode

__all__ = ["EventCode"]
