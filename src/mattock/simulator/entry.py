"""`MinecraftSim`: MineStudio's environment, with its callbacks. Run this module to check an installation."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.render.resizing import resize
from mattock.simulator.actions import Action, ActionMapper, ActionTransformer, CameraConfig, Decoder
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Transition, checked_callbacks
from mattock.simulator.callbacks.speed_test import SpeedTestCallback
from mattock.simulator.inner_env import Info, InnerEnv
from mattock.simulator.settings import Entry
from mattock.world import World

__all__ = ["CameraConfig", "MinecraftSim", "check_engine", "download_engine"]

_ACTION_TYPES = "agent", "env"
_MAX_EMPTY_FRAMES = 100_000


class MinecraftSim(gymnasium.Env[Observation, Any]):
    """One player in a world of the default terrain. A step is a tick, and sizes are `(width, height)`.

    `seed` is the first world's, and also fixes the later worlds and all that the callbacks draw.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}
    render_mode = "rgb_array"

    def __init__(
        self,
        action_type: str = "agent",
        obs_size: tuple[int, int] = (224, 224),
        render_size: tuple[int, int] = (640, 360),
        seed: int | None = 0,
        inventory: Mapping[int, Entry] | None = None,
        preferred_spawn_biome: str | None = None,
        num_empty_frames: int = 20,
        callbacks: Sequence[MinecraftCallback] | None = None,
        camera_config: CameraConfig | None = None,
        *,
        view_distance: float = 64,
        **kwargs: Any,
    ) -> None:
        camera_config = CameraConfig() if camera_config is None else camera_config
        if not isinstance(camera_config, CameraConfig):
            raise InputError(f"camera_config must be a CameraConfig, not {camera_config!r}")
        self.action_type = action_type
        self.obs_size, self.render_size = checks.image_size(obs_size), checks.image_size(render_size)
        self.num_empty_frames = checks.integer("num_empty_frames", num_empty_frames, 0, _MAX_EMPTY_FRAMES)
        self.callbacks = checked_callbacks(callbacks or [])
        self.callback_messages: set[str] = set()
        self.action_mapper = ActionMapper(camera_config.n_camera_bins)
        self.action_transformer = ActionTransformer(camera_config)
        self._decoder = Decoder(self.action_mapper, self.action_transformer)
        self.env = InnerEnv(
            self.render_size, view_distance, inventory or {}, preferred_spawn_biome, lambda: self.np_random
        )
        self.observation_space = spaces.Dict(image=spaces.Box(0, 255, (*self.obs_size[::-1], 3), np.uint8))
        self._action_spaces = {"agent": self.action_mapper.space(), "env": self.env.action_space}
        self.obs: Observation = {}
        self.info: Info = {}
        self.options: dict[str, Any] = {}
        self._action: Action = {}  # of the last step, once every callback has had its say
        self.already_reset = self._is_closed = False
        self._sow(seed)

    @property
    def world(self) -> World:
        """The same object across resets."""
        return self.env.world

    @property
    def action_type(self) -> str:
        """Either "agent" or "env". It may be changed at any time."""
        return self._action_type

    @action_type.setter
    def action_type(self, action_type: str) -> None:
        self._action_type = checks.choice("action_type", action_type, _ACTION_TYPES)

    @property
    def action_space(self) -> spaces.Dict:  # type: ignore[override]
        return self._action_spaces[self._action_type]

    def noop_action(self) -> Action:
        return self.action_mapper.no_op() if self._action_type == "agent" else self.env.noop_action()

    def agent_action_to_env_action(self, action: Mapping[str, Any] | tuple[Any, Any]) -> Action:
        if not isinstance(action, Mapping):
            buttons, camera = checks.parts("an agent action", action, "buttons, camera")
            action = {"buttons": buttons, "camera": camera}
        return self._decoder.decode(action)

    def env_action_to_agent_action(self, action: Mapping[str, Any]) -> Action:
        return self.action_mapper.from_factored(self.action_transformer.env2policy(action))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """With a `seed`, all goes on as in a new simulator of that seed. Callbacks can read `sim.options`."""
        if seed is not None:
            self._sow(seed)
        self.options, self._is_closed, is_hard = dict(options or {}), False, True
        self.env.listeners.clear()
        for callback in self.callbacks:
            is_hard = callback.before_reset(self, is_hard)
        if is_hard or not self.already_reset:
            self.env.begin()
            self.already_reset = True
        self.env.idle(self.num_empty_frames)
        self.obs, self.info = obs, info = self._wrap_obs_info(self.env.observe(), {})
        for callback in self.callbacks:
            self.obs, self.info = obs, info = callback.after_reset(self, obs, info)
        return obs, info

    def step(self, action: Any) -> Transition:
        self.env.require_running()
        action = self._in_env_form(action)
        for callback in self.callbacks:
            action = callback.before_step(self, action)
        raw_obs, reward, terminated, raw_info = self.env.step(action)
        self._action = action
        self.obs, self.info = obs, info = self._wrap_obs_info(raw_obs, raw_info)
        truncated = terminated
        for callback in self.callbacks:
            obs, reward, terminated, truncated, info = callback.after_step(
                self, obs, reward, terminated, truncated, info
            )
            self.obs, self.info = obs, info
        return obs, reward, terminated, truncated, info

    def render(self) -> NDArray[np.uint8]:
        """The last observation's image, after the render hooks."""
        self.env.require_running()
        image: NDArray[np.uint8] = self.obs["image"].copy()
        for callback in self.callbacks:
            image = callback.before_render(self, image)
        for callback in self.callbacks:
            image = callback.after_render(self, image)
        return image

    def close(self) -> None:
        """Every hook runs, even if an earlier one fails, so that each recording is finished."""
        if self._is_closed:
            return
        self._is_closed, self.already_reset = True, False
        with ExitStack() as hooks:  # last in, first out
            for callback in reversed(self.callbacks):
                hooks.callback(callback.after_close, self)
            hooks.callback(self.env.close)
            for callback in reversed(self.callbacks):
                hooks.callback(callback.before_close, self)

    def _sow(self, seed: int | None) -> None:
        self.env.seed(seed)
        super().reset(seed=None if seed is None else int(seed) % 2**64)
        self.seed, self.already_reset = seed, False

    def _in_env_form(self, action: Any) -> Any:
        """A copy, since callbacks write to it. What is no action is left for a callback to replace."""
        if self._action_type == "env" or action is None or isinstance(action, str):
            return dict(action) if isinstance(action, Mapping) else action
        converted = self.agent_action_to_env_action(action)
        if isinstance(action, Mapping):
            converted = {key: value for key, value in action.items() if key != "buttons"} | converted
        return converted

    def _wrap_obs_info(self, obs: Observation, info: Info) -> tuple[Observation, Info]:
        """Merge what `sim.env` returned into `sim.info`. Users' callbacks call this, so it is public too."""
        self.info = {**self.info, **info, **obs}
        self.info.pop("image", None)  # it would stay there, out of date, for good
        return {"image": resize(self.info["pov"], self.obs_size)}, self.info.copy()


def check_engine(skip_confirmation: bool = False) -> None:
    """Does nothing: the engine is part of the package."""


def download_engine() -> None:
    """Does nothing: the engine is part of the package."""


def _try_out() -> None:
    with closing(MinecraftSim("env", callbacks=[SpeedTestCallback(50)])) as sim:
        sim.reset()
        for _ in range(100):
            sim.step(sim.action_space.sample())


if __name__ == "__main__":
    _try_out()
