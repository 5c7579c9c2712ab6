"""Hooks, patches, other people's networks, and seeing as the policy does."""

import numpy as np
import pytest
import torch
from hand_built import BARK, Orchard
from PIL import Image

import mattock
from mattock import interpret
from mattock.learn.config import NetworkConfig
from mattock.learn.networks import ActorCritic, NetworkPolicy
from mattock.recording import RecordEpisodes

OWN_NETWORK = """
from torch import nn

class Net(nn.Module):
    def __init__(self, observation_space):
        super().__init__()
        self.first, self.second, self.relu = nn.Conv2d(3, 4, 8, 8), nn.Linear(256, 9), nn.ReLU()

    def forward(self, image):
        return self.relu(self.second(self.relu(self.first(image.permute(0, 3, 1, 2) / 255)).flatten(1)))
"""


def ours(env="treechop", config=None, **options):
    envs = mattock.make_vec(env, **options)
    network = ActorCritic(envs.single_observation_space, envs.single_action_space, config or NetworkConfig())
    return interpret.load(NetworkPolicy(network), env, env_options=options)


def hooks_of(specimen):
    return sum(len(module._forward_hooks) for module in specimen.module.modules())


def test_the_cache_and_outputs_are_the_policys_own():
    specimen, (observations, _) = ours(), mattock.make_vec("treechop", 3).reset(seed=0)
    assert specimen.layers == {
        "conv1": (16, 15, 15),
        "conv2": (32, 6, 6),
        "conv3": (32, 4, 4),
        "dense1": (256,),
    }
    outputs, cache = specimen.run_with_cache(observations)
    chances, values, _ = specimen.policy.appraise(
        observations, specimen.policy.initial_state(3), np.ones(3, bool)
    )
    assert outputs.logits.softmax(1).numpy() == pytest.approx(chances)
    assert outputs.turning.numpy() == pytest.approx(chances[:, 4] - chances[:, 3], abs=1e-7)
    assert specimen.module.critic(cache["dense1"]).detach()[:, 0].numpy() == pytest.approx(values, abs=1e-6)


def test_patching_carries_an_output_from_one_frame_to_another(steerer, sample):
    turning = steerer.run(sample.observations).turning
    leftward, rightward = sample.observations[[turning.argmin()]], sample.observations[[turning.argmax()]]
    _, cache = steerer.run_with_cache(rightward)
    with steerer.patch("conv1", cache["conv1"], units=[BARK]):
        assert steerer.run(leftward).turning.item() == pytest.approx(turning.max().item())
    with steerer.ablate("conv1", BARK):
        outputs, cache = steerer.run_with_cache(leftward)
    assert (
        outputs.turning.item() == pytest.approx(0)
        and not cache["conv1"][:, BARK].any()
        and cache["conv1"].any()
    )


def test_hooks_are_removed_after_an_exception(steerer, sample):
    with pytest.raises(ZeroDivisionError), steerer.ablate("conv1"), steerer.hook("dense1", lambda _: 1 / 0):
        steerer.run_with_cache(sample.observations)
    with pytest.raises(
        mattock.InputError, match="the layers are conv1, dense1, and the modules are colours, step"
    ):
        steerer.run_with_cache(sample.observations, ["conv1", "conv9"])
    assert hooks_of(steerer) == 0


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda net: net.ablate("conv1", 6), "units of conv1 are 0 to 5, not 6"),
        (lambda net: net.run(np.zeros((32, 32, 3), np.uint8)), "`see` makes one"),
        (lambda net: net.see(np.zeros((32, 32, 3))), "not float64"),
        (lambda net: net.see("nowhere.png"), "No such file"),
        (lambda net: net.see(__file__), "cannot read"),
        (lambda net: interpret.visualize_outputs(net, ["turn lfet"]), "did you mean 'turn left'"),
        (lambda net: interpret.inspect(net, target="#log"), "#logs"),
        (lambda net: interpret.inspect(net, only=["miror"]), "did you mean 'mirror'"),
        (lambda net: interpret.load("random", Orchard), "no PyTorch network"),
        (lambda net: interpret.load(net.module), "name the env"),
        (lambda net: interpret.load(torch.nn.Flatten(), Orchard), r"logits of shape \(batch, 7\)"),
    ],
)
def test_a_mistake_is_named(steerer, mistake, message):
    with pytest.raises(mattock.InputError, match=message):
        mistake(steerer)


def test_a_users_encoder_with_one_shared_activation_has_layers_and_gradients(tmp_path):
    (tmp_path / "net.py").write_text(OWN_NETWORK)
    specimen = ours(config=NetworkConfig(source=f"{tmp_path}/net.py:Net", recurrent=True))
    assert specimen.layers == {"conv1": (4, 8, 8), "dense1": (9,)}
    assert interpret.visualize_units(specimen, "conv1", steps=8).shape == (4, 8, 8, 3)
    assert interpret.attribute(specimen, mattock.make_vec("treechop", 2).reset(seed=0)[0], "value").any()


def test_a_stable_baselines_model(tmp_path):
    from stable_baselines3 import PPO

    model = PPO("CnnPolicy", mattock.make("treechop"), n_steps=8, batch_size=8, device="cpu")
    model.save(tmp_path / "model.zip")
    specimen = interpret.load(tmp_path / "model.zip", "treechop")
    observations, _ = mattock.make_vec("treechop", 2).reset(seed=0)
    values = model.policy.predict_values(model.policy.obs_to_tensor(observations)[0])[:, 0]
    assert torch.allclose(specimen.run(observations).values, values, atol=1e-6)
    assert specimen.layers["dense1"] == (512,) and len(interpret.head_alignment(specimen).cosines) == 7


PIPELINE = {"size": (48, 40), "gray": True, "frame_stack": 3, "frame_skip": 2, "max_ticks": 24}


@pytest.mark.parametrize(
    "recorded", [PIPELINE, PIPELINE | {"gray": False, "frame_stack": 1, "frame_skip": 1}]
)
def test_a_recording_is_seen_exactly_as_the_env_would_have_shown_it(tmp_path, recorded):
    env = mattock.make("treechop", **PIPELINE)
    expected = [env.reset(seed=0)[0], *(env.step(1)[0] for _ in range(12))]
    with RecordEpisodes(mattock.make("treechop", **recorded), tmp_path, lossless=True) as other:
        other.reset(seed=0)
        for _ in range(24 // recorded["frame_skip"]):
            other.step(1)
    assert np.array_equal(ours(**PIPELINE).see(tmp_path / "episode_000000"), expected)


def test_a_screenshot_of_any_size_or_mode_is_converted(tmp_path):
    specimen, env = ours(**PIPELINE), mattock.make("treechop", **PIPELINE)
    expected, _ = env.reset(seed=0)
    assert np.array_equal(specimen.see(env.world.render((48, 40), view_distance=32))[0], expected)
    wide = Image.fromarray(env.world.render((640, 360), view_distance=32))
    deep = Image.fromarray(np.asarray(wide.convert("L"), np.uint16) * 257)
    turned = Image.Exif()
    turned[274] = 6  # the orientation
    wide.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=turned, quality=95)
    for name, image in {"alpha.png": wide.convert("RGBA"), "palette.gif": wide, "deep.png": deep}.items():
        image.save(tmp_path / name)
    seen = specimen.see([wide, wide.convert("CMYK"), *tmp_path.iterdir()])
    squeezed = specimen.see(wide.resize((48, 40)))
    errors = np.abs(np.concatenate([seen, squeezed]).astype(int) - expected).mean(axis=(1, 2, 3))
    assert errors[:-1].max() < 0.6 * errors[-1]
