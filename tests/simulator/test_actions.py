"""Expected values are MineStudio's: its formula, and the output of its mapping code."""

from itertools import product

import numpy as np
import pytest
import torch

from mattock import InputError
from mattock.simulator.entry import CameraConfig

MAIN_BUTTONS = "attack back forward jump left right sneak sprint use drop inventory"
HOTBAR = [f"hotbar.{slot}" for slot in range(1, 10)]
BUTTONS = [*MAIN_BUTTONS.split(), *HOTBAR]
GROUPS = {864: HOTBAR, 288: ["forward", "back"], 96: ["left", "right"], 32: ["sprint", "sneak"]}
GROUPS |= {16: ["use"], 8: ["drop"], 4: ["attack"], 2: ["jump"]}
DEGREES = [0, 0.615394, 1.609499, 3.215369, 5.809483, 10]


@pytest.fixture
def sim(make_sim):
    return make_sim(action_type="agent")


def held(action):
    return {button for button in BUTTONS if action[button]}


def test_every_index_follows_the_formula_and_comes_back(sim):
    expected = {8640: {"inventory"}}
    for digits in product(*(list(enumerate([None, *names])) for names in GROUPS.values())):
        index = sum(weight * digit for weight, (digit, _) in zip(GROUPS, digits, strict=True))
        expected[index] = expected[index + 1] = {name for _, name in digits if name}
    indices = np.arange(8641)[:, None]
    cameras = np.where(indices % 2, 61 + indices % 60, 60)
    batch = sim.agent_action_to_env_action({"buttons": indices, "camera": cameras})
    for index in range(8641):
        alone = sim.agent_action_to_env_action({"buttons": indices[index], "camera": cameras[index]})
        assert held(alone) == expected[index] == {button for button in BUTTONS if batch[button][index]}
        assert alone["camera"].tobytes() == batch["camera"][index].tobytes()
    back = sim.env_action_to_agent_action(batch)
    assert np.array_equal(back["buttons"], indices)
    assert np.array_equal(back["camera"], cameras)


@pytest.mark.parametrize(
    ("action", "buttons", "camera"),
    [
        ((0, 0), "", [0, 0]),
        ((1, 0), "", [-10, -10]),
        ((1, 61), "", [0, 0.6154]),
        ((323, 71), "forward sprint jump", [0.6154, 0]),
        ((5000, 17), "hotbar.5 back left drop", [0, 0]),
        ((8639, 120), "hotbar.9 back right sneak use drop attack jump", [10, 10]),
        ((8640, 0), "inventory", [-10, -10]),
    ],
)
@pytest.mark.parametrize("wrap", [int, np.array, lambda x: np.array([x]), lambda x: torch.tensor([x])])
def test_decoding(sim, action, buttons, camera, wrap):
    decoded = sim.agent_action_to_env_action(tuple(map(wrap, action)))
    assert list(decoded) == [*BUTTONS, "camera"]
    assert held(decoded) == set(buttons.split())
    assert decoded["camera"] == pytest.approx(camera, abs=1e-4)
    assert (decoded["camera"].dtype, type(decoded["use"]), decoded["use"].shape) == (float, np.ndarray, ())


@pytest.mark.parametrize(
    ("buttons", "camera", "expected"),
    [
        ("forward attack", [0, 3], (293, 63)),
        ("forward back", [0, 0], (0, 60)),
        ("sprint sneak", [0, 0], (64, 60)),
        ("hotbar.2 hotbar.5", [0, 0], (4320, 60)),
        ("inventory forward", [5, 5], (8640, 60)),
        ("", [-45, 0.2], (1, 5)),
        ("use", [1, -1], (17, 70)),
    ],
)
def test_encoding(sim, buttons, camera, expected):
    action = dict.fromkeys(buttons.split(), np.array([1])) | {"camera": np.array([camera])}
    encoded = sim.env_action_to_agent_action(action)
    assert (encoded["buttons"].tolist(), encoded["camera"].tolist()) == ([[expected[0]]], [[expected[1]]])


def test_the_bins_and_their_edges(sim):
    quantizer, edges = (
        sim.action_transformer.quantizer,
        np.array([0.27098, 1.05314, 2.31662, 4.35766, 7.65473]),
    )
    assert quantizer.undiscretize(np.arange(5, 11)) == pytest.approx(DEGREES, abs=1e-6)
    assert -quantizer.undiscretize(np.arange(5, -1, -1)) == pytest.approx(DEGREES, abs=1e-6)
    assert quantizer.discretize(edges - 1e-4).tolist() == [5, 6, 7, 8, 9]
    assert quantizer.discretize(edges + 1e-4).tolist() == [6, 7, 8, 9, 10]


def test_other_cameras(make_sim):
    fine = make_sim(action_type="agent", camera_config=CameraConfig(camera_binsize=1, camera_mu=20))
    assert fine.action_space["camera"].nvec.tolist() == [441]
    assert fine.noop_action()["camera"].tolist() == [220]
    assert fine.agent_action_to_env_action((1, 440))["camera"] == pytest.approx([10, 10])
    linear = make_sim(camera_config=CameraConfig(camera_quantization_scheme="linear"))
    assert linear.action_transformer.quantizer.discretize([1, 3, -99]).tolist() == [6, 6, 0]  # half to even
    assert linear.agent_action_to_env_action((1, 11 * 6 + 2))["camera"].tolist() == [2, -6]
    with pytest.raises(ValueError, match="did you mean 'mu_law'"):
        CameraConfig(camera_quantization_scheme="mulaw")


def test_the_spaces(sim):
    assert {key: space.nvec.tolist() for key, space in sim.action_space.items()} == {
        "buttons": [8641],
        "camera": [121],
    }
    sim.action_type = "env"
    keys = sorted({*BUTTONS, "camera"} - {"drop"})
    assert list(sim.action_space) == keys
    assert sim.noop_action().keys() == sim.env.action_space.no_op().keys()
    assert sim.noop_action().keys() == {*keys, "chat", "pickItem", "voxels", "mobs"}


@pytest.mark.parametrize(
    ("action", "complaint"),
    [
        ({"buttons": 8641, "camera": 0}, "from 0 to 8,640"),
        ({"buttons": 0, "camera": -1}, "from 0 to 120"),
        ({"buttons": 0.5, "camera": 0}, "whole number"),
        ({"forward": 1}, 'action_type="env"'),
        ({"buttons": np.zeros((3, 1), int), "camera": np.zeros((3, 1), int)}, "not a batch"),
        (None, "must be a dict"),
    ],
)
def test_a_bad_action_is_refused_before_the_tick(sim, action, complaint):
    sim.reset()
    with pytest.raises(InputError, match=complaint):
        sim.step(action)
    assert sim.world.tick == 20
