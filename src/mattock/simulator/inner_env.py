"""`sim.env`: the game without the callbacks, stepped with env actions."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from mattock import checks
from mattock.engine.state import BAG_SLOTS, HOTBAR_SLOTS, PLAYER_SLOTS
from mattock.errors import InputError, StateError
from mattock.jit import as_numpy
from mattock.screens import Interface
from mattock.simulator.actions import Action, EnvActionSpace, controls_of
from mattock.simulator.names import biome_name
from mattock.simulator.queries import Box, mobs_in, read_box, voxels_in
from mattock.simulator.settings import Entry, fields, stack_of
from mattock.simulator.statistics import Statistics
from mattock.simulator.status import Status
from mattock.simulator.task_files import run_commands
from mattock.world import Event, Player, World
from mattock.world.beginning import Settings, begin

Info = dict[str, Any]


class InnerEnv:
    """`step` and `execute_cmd` return `(raw_obs, reward, done, raw_info)`, as in MineStudio.

    They draw a frame each. `run` and `idle` draw none, and `observe` looks once they are done.
    """

    def __init__(
        self,
        size: tuple[int, int],
        view_distance: float,
        inventory: Mapping[int, Entry],
        biome: str | None,
        generator: Callable[[], np.random.Generator],
    ) -> None:
        self._size, self._view_distance = checks.image_size(size), checks.view_distance(view_distance)
        if not isinstance(inventory, Mapping):
            raise InputError(
                f"inventory must be like {{0: {{'type': 'dirt', 'quantity': 10}}}}, not {inventory!r}"
            )
        self._belongings = {
            checks.integer("a slot", slot, 0, PLAYER_SLOTS - 1): stack_of(
                *fields("inventory", entry, "type", "quantity")
            )
            for slot, entry in inventory.items()
        }
        self._settings = Settings(biome=None if biome is None else biome_name(biome))
        self._generator, self._is_running = generator, False
        self._next_seed: int | None = None
        self.action_space = EnvActionSpace()
        self.world = World(terrain="void")  # until the first reset
        self.interface = Interface(self.world, size=self._size)
        self.events: list[Event] = []  # of the last `step`, `run` or `idle`
        # Until the next reset, each gets the events of every tick and command, whichever callback caused it.
        self.listeners: list[Callable[[list[Event]], object]] = []
        self._status, self._statistics = Status(self.world), Statistics(self.world)

    def seed(self, seed: int | None = None) -> None:
        """For the next new world only. Those after it get seeds from the simulator's generator."""
        self._next_seed = None if seed is None else checks.world_seed(seed)

    def noop_action(self) -> Action:
        return self.action_space.no_op()

    def reset(self) -> Info:
        self.begin()
        return self.observe()

    def step(self, action: Mapping[str, Any]) -> tuple[Info, float, bool, Info]:
        if not isinstance(action, Mapping):
            raise InputError(f"an action must be a dict such as {{'forward': 1}}, not {action!r}")
        controls, chat = controls_of(action), str(action.get("chat") or "").strip()
        voxels, mobs = read_box("voxels", action.get("voxels")), read_box("mobs", action.get("mobs"))
        self._start_events()
        if chat.startswith("/"):
            self._command(chat)
        if action.get("pickItem") and not self.interface.screen:
            _pick_target(self.world, self.world.players[0])
        self._tick(controls)
        return self._outcome(voxels, mobs)

    def execute_cmd(self, command: str) -> tuple[Info, float, bool, Info]:
        """One tick that carries a command. A bad one gives a warning."""
        self.run([command])
        return self._outcome()

    def close(self) -> None:
        self._is_running = False

    def begin(self) -> None:
        """Start a new world, in the same `World` object."""
        world, seed = self.world, self._next_seed
        seed = int(self._generator().integers(2**63)) if seed is None else seed
        self._next_seed, self._is_running, self.events = None, False, []
        with world._batch.lock:
            begin(world._batch.content, world._state, seed, self._settings)
            world._backlog.forget(0)
        for slot, stack in self._belongings.items():
            world.players[0].inventory[slot] = stack
        self.interface, self._statistics = Interface(world, size=self._size), Statistics(world)
        self._is_running = True

    def run(self, commands: Iterable[str], source: str = "") -> None:
        """A tick for each."""
        self._start_events()
        for command in commands:
            self._command(command, source)
            self._tick({})

    def idle(self, ticks: int) -> None:
        self._start_events()
        for _ in range(ticks):
            self._tick({})

    def observe(self, voxels: Box | None = None, mobs: Box | None = None) -> Info:
        """The frame, and every other key of `info`."""
        frame = self.world.render(self._size, view_distance=self._view_distance)
        self.interface.draw(frame)
        is_open = self.interface.screen is not None
        return {
            "pov": frame,
            **self._status.report(),
            **self._statistics.report(),
            "isGuiOpen": is_open,
            "is_gui_open": is_open,
            "voxels": voxels_in(self.world, voxels),
            "mobs": mobs_in(self.world, mobs),
        }

    def _outcome(self, voxels: Box | None = None, mobs: Box | None = None) -> tuple[Info, float, bool, Info]:
        observation = self.observe(voxels, mobs)
        return observation, 0.0, False, observation.copy()

    def require_running(self) -> None:
        if not self._is_running:
            raise StateError("call reset() first: the simulator has not been reset, or has been closed")

    def _start_events(self) -> None:
        self.require_running()
        self.events = []

    def _command(self, command: str, source: str = "") -> None:
        events = run_commands(self.world, [command], source)
        self._statistics.count_events(events)
        self._tell(events)

    def _tick(self, controls: Action) -> None:
        screen = self.interface.screen
        controls = self.interface.translate(controls)
        if self.interface.screen != screen:
            self._statistics.count_opening(self.interface.screen)
        before = self._statistics.stance(controls)
        events = self.world.step(controls)
        self._statistics.count_tick(before, events)
        self._tell(events)

    def _tell(self, events: list[Event]) -> None:
        self.events += events
        for listener in self.listeners:
            listener(events)


def _pick_target(world: World, player: Player) -> None:
    """Take in hand the block that is aimed at, if the player carries any."""
    carried = [stack and stack[0] for stack in player.inventory][:BAG_SLOTS]
    if (target := player.target) is None or (block := world.block(target)) not in carried:
        return
    if (slot := carried.index(block)) < HOTBAR_SLOTS:
        player.selected_slot = slot
        return
    if None in carried[:HOTBAR_SLOTS]:
        player.selected_slot = carried.index(None)
    slots = as_numpy(player._state.inventory)
    slots[[slot, player.selected_slot]] = slots[[player.selected_slot, slot]]
