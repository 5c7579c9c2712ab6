"""Overrides keys of each action."""

from typing import Any

from mattock.simulator.actions import Action
from mattock.simulator.callbacks.callback import MinecraftCallback, Sim


class MaskActionsCallback(MinecraftCallback):
    """`MaskActionsCallback(inventory=0)` keeps the inventory shut."""

    def __init__(self, **action_settings: Any) -> None:
        self.action_settings = action_settings

    def before_step(self, sim: Sim, action: Action) -> Action:
        return action | self.action_settings
