"""MineStudio's callbacks, each also in the module where MineStudio has it."""

from mattock.simulator.callbacks.callback import Compose, MinecraftCallback
from mattock.simulator.callbacks.commands import CommandsCallback
from mattock.simulator.callbacks.config import load_callbacks_from_config
from mattock.simulator.callbacks.demonstration import DemonstrationCallback
from mattock.simulator.callbacks.fast_reset import FastResetCallback
from mattock.simulator.callbacks.hard_reset import HardResetCallback
from mattock.simulator.callbacks.init_inventory import InitInventoryCallback
from mattock.simulator.callbacks.judgereset import JudgeResetCallback
from mattock.simulator.callbacks.mask_actions import MaskActionsCallback
from mattock.simulator.callbacks.play import PlayCallback
from mattock.simulator.callbacks.point import PointCallback
from mattock.simulator.callbacks.prev_action import PrevActionCallback
from mattock.simulator.callbacks.record import RecordCallback
from mattock.simulator.callbacks.recording import RecordingCallback
from mattock.simulator.callbacks.reward_gate import GateRewardsCallback
from mattock.simulator.callbacks.rewards import RewardsCallback
from mattock.simulator.callbacks.speed_test import SpeedTestCallback
from mattock.simulator.callbacks.suite_task import SuiteTaskCallback
from mattock.simulator.callbacks.summon_mobs import SummonMobsCallback
from mattock.simulator.callbacks.task import TaskCallback
from mattock.simulator.callbacks.voxels import VoxelsCallback

__all__ = [
    "CommandsCallback",
    "Compose",
    "DemonstrationCallback",
    "FastResetCallback",
    "GateRewardsCallback",
    "HardResetCallback",
    "InitInventoryCallback",
    "JudgeResetCallback",
    "MaskActionsCallback",
    "MinecraftCallback",
    "PlayCallback",
    "PointCallback",
    "PrevActionCallback",
    "RecordCallback",
    "RecordingCallback",
    "RewardsCallback",
    "SpeedTestCallback",
    "SuiteTaskCallback",
    "SummonMobsCallback",
    "TaskCallback",
    "VoxelsCallback",
    "load_callbacks_from_config",
]
