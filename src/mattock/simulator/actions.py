"""MineStudio's two action spaces, and the steps between them.

agent      one index for the buttons and one for the camera
factored   an array of 20 buttons, and a bin for each of the camera's axes
env        a key for each button, and the camera in degrees
"""

import functools
import math
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.world.actions import HOTBAR_KEYS

Action = dict[str, Any]

BUTTONS = (
    *("attack", "back", "forward", "jump", "left", "right", "sneak", "sprint", "use", "drop", "inventory"),
    *HOTBAR_KEYS,
)
GAME_BUTTONS = tuple(button for button in BUTTONS if button != "drop")  # MineStudio never sends that one

# The digits of a buttons index, most significant first. A last one says whether the camera moves.
_GROUPS = (
    tuple(HOTBAR_KEYS),
    *(("forward", "back"), ("left", "right"), ("sprint", "sneak")),
    *(("use",), ("drop",), ("attack",), ("jump",)),
)
_OPPOSITES = ("forward", "back"), ("left", "right")
_RADICES = (*(len(group) + 1 for group in _GROUPS), 2)
_INVENTORY_ALONE = math.prod(_RADICES)
_MAX_CAMERA_BINS = 1001


@dataclass
class CameraConfig:
    """How the agent's camera index stands for degrees."""

    camera_binsize: int = 2
    camera_maxval: int = 10
    camera_mu: float = 10.0
    camera_quantization_scheme: str = "mu_law"

    def __post_init__(self) -> None:
        self.camera_quantization_scheme = checks.choice(
            "camera_quantization_scheme", self.camera_quantization_scheme, ("mu_law", "linear")
        )
        for name in "camera_binsize", "camera_maxval", "camera_mu":
            if checks.number(name, getattr(self, name)) <= 0:
                raise InputError(f"{name} must be above 0, not {getattr(self, name)}")
        checks.integer("the number of camera bins", self.n_camera_bins, 1, _MAX_CAMERA_BINS)

    @property
    def n_camera_bins(self) -> int:
        return int(2 * self.camera_maxval // self.camera_binsize + 1)

    @property
    def action_transformer_kwargs(self) -> dict[str, Any]:
        return asdict(self)


class CameraQuantizer:
    """Degrees to bins and back. The order of the operations decides the last bit, so keep it."""

    def __init__(self, config: CameraConfig) -> None:
        self._limit, self._step, self._mu = config.camera_maxval, config.camera_binsize, config.camera_mu
        self._is_linear = config.camera_quantization_scheme == "linear"

    def discretize(self, degrees: ArrayLike) -> NDArray[np.int64]:
        turn = np.clip(_as_array(degrees), -self._limit, self._limit)
        if np.isnan(turn).any():
            raise InputError("the camera's turn must be a number, not NaN")
        if not self._is_linear:
            turn = turn / self._limit
            turn = np.sign(turn) * (np.log(1.0 + self._mu * np.abs(turn)) / np.log(1.0 + self._mu))
            turn = turn * self._limit
        bins: NDArray[np.int64] = np.round((turn + self._limit) / self._step).astype(np.int64)
        return bins

    def undiscretize(self, bins: ArrayLike) -> NDArray[np.float64]:
        turn: NDArray[np.float64] = _as_array(bins) * float(self._step) - self._limit
        if not self._is_linear:
            turn = turn / self._limit
            turn = np.sign(turn) * (1.0 / self._mu) * ((1.0 + self._mu) ** np.abs(turn) - 1.0) * self._limit
        return turn


class ActionMapper:
    """Between the agent's form and the factored one."""

    def __init__(self, n_camera_bins: int) -> None:
        self.n_camera_bins, self._still = n_camera_bins, n_camera_bins // 2

    def space(self) -> spaces.Dict:
        sizes = {"buttons": _INVENTORY_ALONE + 1, "camera": self.n_camera_bins**2}
        return spaces.Dict({key: spaces.MultiDiscrete([size]) for key, size in sizes.items()})

    def no_op(self) -> Action:
        return {"buttons": np.array([0]), "camera": np.array([self._still * (self.n_camera_bins + 1)])}

    def to_factored(self, action: Mapping[str, Any]) -> Action:
        buttons = _indices(action, "buttons", _INVENTORY_ALONE + 1)
        camera = _indices(action, "camera", self.n_camera_bins**2)
        if buttons.shape != camera.shape:
            raise InputError(f"buttons and camera differ in shape: {buttons.shape} and {camera.shape}")
        pressed, turns = _button_table()
        bins = np.empty((*camera.shape, 2), np.int64)
        bins[..., 0], bins[..., 1] = np.divmod(camera, self.n_camera_bins)
        return {"buttons": pressed.take(buttons, 0), "camera": np.where(turns[buttons], bins, self._still)}

    def from_factored(self, action: Mapping[str, Any]) -> Action:
        pressed, bins = _as_array(action["buttons"]) != 0, _as_array(action["camera"])
        held = dict(zip(BUTTONS, np.moveaxis(pressed, -1, 0), strict=True))
        for one, other in _OPPOSITES:
            held[one], held[other] = held[one] & ~held[other], held[other] & ~held[one]
        digits = [np.max([held[key] * at for at, key in enumerate(group, 1)], axis=0) for group in _GROUPS]
        buttons = np.ravel_multi_index([*digits, (bins != self._still).any(-1)], _RADICES)
        camera = bins[..., 0] * self.n_camera_bins + bins[..., 1]
        return {
            "buttons": np.where(held["inventory"], _INVENTORY_ALONE, buttons)[..., None],
            "camera": np.where(held["inventory"], self.no_op()["camera"][0], camera)[..., None],
        }


class ActionTransformer:
    """Between the factored form and the env's."""

    def __init__(self, config: CameraConfig) -> None:
        self.quantizer = CameraQuantizer(config)

    def policy2env(self, action: Mapping[str, Any]) -> Action:
        return _by_name(_as_array(action["buttons"]), self.quantizer.undiscretize(action["camera"]))

    def env2policy(self, action: Mapping[str, Any]) -> Action:
        bins = self.quantizer.discretize(action["camera"])
        if bins.shape[-1:] != (2,):
            raise InputError(f"camera must have a last axis of (pitch, yaw), not the shape {bins.shape}")
        pressed = np.zeros((*bins.shape[:-1], len(BUTTONS)), np.int64)
        for at, button in enumerate(BUTTONS):
            pressed[..., at] = _as_array(action.get(button, 0))
        return {"buttons": pressed, "camera": bins}


class Decoder:
    """From the agent's form to the env's. One action alone, as in every step, is read from tables."""

    def __init__(self, mapper: ActionMapper, transformer: ActionTransformer) -> None:
        self._mapper, self._transformer, self._bins = mapper, transformer, mapper.n_camera_bins
        self._degrees = transformer.quantizer.undiscretize(np.arange(self._bins)).tolist()

    def decode(self, action: Mapping[str, Any]) -> Action:
        buttons = _indices(action, "buttons", _INVENTORY_ALONE + 1)
        camera = _indices(action, "camera", self._bins**2)
        if buttons.shape or camera.shape:
            return self._transformer.policy2env(self._mapper.to_factored(action))
        (pressed, turns), index = _button_table(), buttons.item()
        pitch, yaw = divmod(camera.item(), self._bins) if turns.item(index) else (self._bins // 2,) * 2
        return _by_name(pressed[index].copy(), np.array((self._degrees[pitch], self._degrees[yaw])))


class EnvActionSpace(spaces.Dict):
    def __init__(self) -> None:
        keys: dict[str, spaces.Space[Any]] = {button: spaces.Discrete(2) for button in GAME_BUTTONS}
        keys["camera"] = spaces.Box(-180, 180, (2,), np.float32)
        super().__init__(dict(sorted(keys.items())))

    def no_op(self) -> Action:
        """With the four keys that work but are not in the space."""
        action: Action = dict.fromkeys((*GAME_BUTTONS, "pickItem"), 0)
        action |= {"camera": np.zeros(2, np.float32), "chat": ""}
        action |= {query: np.zeros(6, np.int64) for query in ("mobs", "voxels")}
        return OrderedDict(sorted(action.items()))


def controls_of(action: Mapping[str, Any]) -> Action:
    """What `World.step` takes, from an env action. Its other keys are passed over."""
    try:
        controls: Action = {button: 1 for button in GAME_BUTTONS if action.get(button)}
    except (ValueError, RuntimeError):  # from NumPy and from PyTorch
        raise InputError("each button must be one 0 or 1; step takes one action, not a batch") from None
    turn = _as_array(action.get("camera", (0.0, 0.0))).ravel().tolist()
    if len(turn) != 2:
        hint = '; an action with "buttons" needs action_type="agent"' * ("buttons" in action)
        raise InputError(f"camera must be (pitch change, yaw change), not {action['camera']!r}{hint}")
    controls["camera"] = (
        checks.number("the camera's pitch", turn[0]),
        checks.number("the camera's yaw", turn[1]),
    )
    return controls


def _by_name(pressed: NDArray[Any], camera: NDArray[np.float64]) -> Action:
    action = {button: pressed[..., at] for at, button in enumerate(BUTTONS)}
    action["camera"] = camera
    return action


def _as_array(value: Any) -> NDArray[Any]:
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


def _indices(action: Mapping[str, Any], key: str, count: int) -> NDArray[np.int64]:
    """Without their last axis, if that is of one."""
    if key not in action:
        raise InputError(f'an agent action needs {key!r}; for a key for each button, use action_type="env"')
    indices = _as_array(action[key])
    if indices.dtype.kind not in "iu":
        raise InputError(f"{key} must be a whole number in an agent action, not {action[key]!r}")
    if not (0 <= indices.item() < count if indices.size == 1 else ((indices >= 0) & (indices < count)).all()):
        raise InputError(f"{key} must be from 0 to {count - 1:,}, not {action[key]!r}")
    return indices[..., 0] if indices.shape[-1:] == (1,) else indices


@functools.cache
def _button_table() -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """For each index, the buttons that it holds and whether the camera moves."""
    *digits, turns = np.unravel_index(np.arange(_INVENTORY_ALONE), _RADICES)
    pressed = np.zeros((_INVENTORY_ALONE + 1, len(BUTTONS)), np.int64)
    for group, digit in zip(_GROUPS, digits, strict=True):
        for value, button in enumerate(group, 1):
            pressed[:-1, BUTTONS.index(button)] = digit == value
    pressed[-1, BUTTONS.index("inventory")] = 1
    return pressed, np.append(turns == 1, True)[:, None]
