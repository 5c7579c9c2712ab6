import pytest
from cursor import Cursor
from scenes import GROUND, quiet_world

from mattock.screens import Interface


class Desk(Cursor):
    """A player who looks at the spot where a station can be put."""

    spot = (0, GROUND, 2)

    def __init__(self, world=None, **options):
        self.world = world or quiet_world()
        self.player, self.gui = self.world.players[0], Interface(self.world, **options)
        self.inventory = self.player.inventory
        self.player.teleport((0.5, GROUND, 0.5), yaw=0, pitch=35)
        super().__init__(lambda action: self.world.step(self.gui.translate(action)))

    def hold(self, *stacks):
        for slot, stack in enumerate(stacks):
            self.inventory[slot] = stack

    def visit(self, block):
        self.world.set_block(self.spot, block)
        self.open("use")

    def events(self, *kinds):
        found = [event for events in self.results for event in events if event.kind in kinds]
        return [(event.kind, event.object, event.count) for event in found]


@pytest.fixture
def make_desk():
    return Desk


@pytest.fixture
def desk():
    return Desk()
