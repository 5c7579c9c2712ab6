"""Lets a person play the simulator in the browser."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mattock.errors import InputError
from mattock.simulator.actions import Action
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, Transition
from mattock.simulator.inner_env import Info
from mattock.simulator.settings import listed

DrawCall = Callable[..., Info]

_LEAST_STEP_SECONDS = 1 / 25
_ROLES = "human", "agent"


class PlayCallback(MinecraftCallback):
    """`step(None)` takes the action of whoever is in control, and "human" or "agent" chooses who that is.

    `agent_generator()` builds a policy with `get_action(obs, memory, input_shape="*")`. Each of
    `extra_draw_call` takes and returns an `info` whose "pov" it may draw on; only the page shows that.
    """

    def __init__(
        self,
        agent_generator: Callable[[], Any] | None = None,
        extra_draw_call: Sequence[DrawCall] | None = None,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        open_browser: bool = True,
    ) -> None:
        from mattock.web.console import Console  # only here, as it needs the web extra

        self._draw_calls = listed("extra_draw_call", extra_draw_call or ())
        self.agent, self.switch = agent_generator() if agent_generator else None, "human"
        self._memory: Any = None
        self._action: Action = {}
        self._step_times: deque[float] = deque(maxlen=20)
        self._steps, self._is_stopped, self._wants_commands = 0, False, False
        self._console = Console(host, port, open_browser)
        self.url = self._console.url

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        if self.agent is not None:
            sim.callback_messages.add("L switches between you and the agent.")
        self._memory, self._action, self._steps, self._is_stopped = None, {}, 0, False
        self._console.forget_episode()
        self._show(sim, info)
        return obs, info

    def before_step(self, sim: Sim, action: Any) -> Action:
        if isinstance(action, str):
            if action not in _ROLES or (action == "agent" and self.agent is None):
                choices = "'human' or 'agent'" if self.agent else "'human', as there is no agent_generator"
                raise InputError(f"a step takes an action, None, or {choices}; not {action!r}")
            self.switch = action
        due = self._step_times[-1] + _LEAST_STEP_SECONDS if self._step_times else 0
        is_persons = self.switch == "human" and not isinstance(action, Mapping)
        for control in self._console.wait(until=due, for_a_player=is_persons):
            self._is_stopped |= control == "stop"
            self._wants_commands |= control == "command_mode"
            if control == "hand_over":
                self._hand_over()
        self._step_times.append(time.monotonic())
        keys = self._console.keys(sim.env.interface)
        if not isinstance(action, Mapping):
            action = sim.env.noop_action() | (keys if self.switch == "human" else self._ask_agent(sim))
            action["camera"] = np.asarray(action["camera"], np.float32)
        self._action = dict(action)
        if line := self._console.next_line():
            self._action["chat"] = line
        return self._action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        self._steps += 1
        info |= {"taken_action": self._action, "switch": self.switch}
        self._console.note(reward, sim.env.events)
        self._show(sim, info)
        if self._wants_commands:
            self._wants_commands = False
            prompt = "\n".join(["Command mode: press a key.", *sorted(sim.callback_messages)])
            if key := self._console.ask("key", prompt).key:
                info[key] = not info.get(key, False)
                if key == "L":
                    self._hand_over()
                    info["switch"] = self.switch
        return obs, reward, terminated or self._is_stopped, truncated, info

    def after_close(self, sim: Sim) -> None:
        self._console.close()

    def ask_for_point(self, sim: Sim) -> tuple[int, int] | None:
        """Wait until the person clicks a pixel of the frame, or gives up."""
        if (place := self._console.ask("point", "Click a point, or press Esc.").point) is None:
            return None
        x, y = (min(int(part * side), side - 1) for part, side in zip(place, sim.render_size, strict=True))
        return x, y

    def _hand_over(self) -> None:
        if self.agent is not None:
            self.switch = _ROLES[self.switch == "human"]

    def _ask_agent(self, sim: Sim) -> Action:
        assert self.agent is not None
        action, self._memory = self.agent.get_action(sim.obs, self._memory, input_shape="*")
        return sim.agent_action_to_env_action(action) if "buttons" in action else dict(action)

    def _show(self, sim: Sim, info: Info) -> None:
        drawn = info | {"pov": info["pov"].copy()}
        for call in self._draw_calls:
            drawn = call(drawn)
        times, place = self._step_times, info["player_pos"]
        facts = [
            ("Position", "  ".join(f"{place[axis]:.1f}" for axis in "xyz")),
            ("Steps a second", f"{(len(times) - 1) / (times[-1] - times[0]):.0f}" if len(times) > 1 else "0"),
            *((str(name), str(text)) for name, text in info.get("message", {}).items()),
        ]
        task = sim.obs.get("task")
        self._console.show(
            drawn["pov"],
            self._action,
            self.switch,
            can_hand_over=self.agent is not None,
            title="MinecraftSim",
            goal=str(task.get("text", "")) if isinstance(task, Mapping) else "",
            tick=self._steps,
            facts=facts,
            screen=sim.env.interface.screen,
            slot=sim.world.players[0].selected_slot,
            degrees_per_pixel=0.1,
        )
