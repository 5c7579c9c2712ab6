"""Neural MMO's game, spaces and task API, on a compiled core: `import mattock.mmo as nmmo`."""

from mattock.mmo.batch import Batch
from mattock.mmo.core import action, agent, config
from mattock.mmo.core.action import Action
from mattock.mmo.core.agent import Agent, Scripted
from mattock.mmo.core.env import Env
from mattock.mmo.core.terrain import MapGenerator, Terrain
from mattock.mmo.judging import TaskError
from mattock.mmo.legacy import LegacyEnv
from mattock.mmo.lib import material, spawn

__all__ = [
    "Action",
    "Agent",
    "Batch",
    "Env",
    "LegacyEnv",
    "MapGenerator",
    "Scripted",
    "TaskError",
    "Terrain",
    "action",
    "agent",
    "config",
    "material",
    "spawn",
]
__version__ = "2.1.2"  # of the game that this is, for scripts that ask
