"""Asks for the blocks around the player on each step."""

from collections.abc import Sequence

from mattock.simulator.actions import Action
from mattock.simulator.callbacks.callback import MinecraftCallback, Sim
from mattock.simulator.queries import read_box


class VoxelsCallback(MinecraftCallback):
    """Fills `info["voxels"]` for the box `[x0, x1, y0, y1, z0, z1]`, whose upper bounds are left out."""

    def __init__(self, voxels_ins: Sequence[int] = (-7, 7, -7, 7, -7, 7)) -> None:
        read_box("voxels", voxels_ins)
        self.voxels_ins = list(voxels_ins)

    def before_step(self, sim: Sim, action: Action) -> Action:
        return action | {"voxels": self.voxels_ins}
