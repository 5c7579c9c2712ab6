"""The tools must find what was built into a network, and nothing in one that has learned nothing."""

import copy

import numpy as np
import pytest
import torch
from hand_built import BARK, IDLE_BARK, ON_THE_LEFT, ON_THE_RIGHT, SKY, Orchard, Steerer

import mattock
from mattock import interpret
from mattock.interpret.probes import fit_probes
from mattock.interpret.units import footprints
from mattock.learn.networks import ActorCritic, NetworkPolicy


def altered(change):
    network = Steerer()
    change(network)
    return interpret.load(network, Orchard)


def test_exactly_the_bark_units_are_detectors(steerer, sample):
    scores = interpret.score_units(steerer, sample)["conv1"]
    assert sorted(scores.detectors) == [BARK, IDLE_BARK] and scores.score(BARK).low > 0.95
    assert scores.concepts[scores.correlations[SKY].argmax()] == "sky"


def test_exactly_the_wired_units_are_the_circuit(steerer):
    finding = interpret.inspect(steerer, only="circuit").findings["circuit"]
    circuit = {layer: sorted(units) for layer, units in finding.measures["circuit"].items()}
    assert (finding.verdict, circuit) == ("found", {"conv1": [BARK], "dense1": [ON_THE_LEFT, ON_THE_RIGHT]})
    assert finding.measures["shares"]["conv1"][str(IDLE_BARK)] == pytest.approx(0, abs=1e-6)


def test_the_sweep_follows_the_tree_and_only_its_bark(steerer):
    sweep = interpret.sweep_target(steerer)
    outer = np.abs(sweep.bearings) > 15
    assert (sweep.turning[:, outer] * np.sign(sweep.bearings[outer]) > 0.8).all()
    assert interpret.sweep_target(steerer, look="swapped").steering.high < 0.02


def test_a_policy_that_flees_trees_is_said_to():
    def cross_wires(network):
        network.actor.weight[[3, 4]] = network.actor.weight[[4, 3]]

    finding = interpret.inspect(altered(cross_wires), only="steering").findings["steering"]
    assert (finding.verdict, finding.sentences[0]) == ("not found", "It turns away from a tree.")


def test_the_mirror_tells_a_symmetric_policy_from_a_one_eyed_one(steerer, sample):
    test = interpret.mirror_test(steerer, sample)
    assert test.correlation.high < -0.999 and test.asymmetry.high < 1e-4 and abs(test.bias.value) < 1e-4
    test = interpret.mirror_test(altered(lambda network: network.actor.weight[3].zero_()), sample)
    assert test.asymmetry.low > 0.05 and test.bias.low > 0.05


def test_the_gradient_has_the_shape_of_the_wiring(steerer, sample):
    gradient = interpret.turning_gradient(steerer, sample.observations[:64], "conv1").mean(0)
    assert (gradient[BARK, 14:18, :14] < 0).all() and (gradient[BARK, 14:18, 18:] > 0).all()
    assert not gradient[BARK, :14].any() and not gradient[IDLE_BARK].any()


def test_attributions_lie_on_the_pixels_that_are_read(steerer, sample):
    maps = interpret.attribute(steerer, sample.observations[:32], "value")
    assert np.abs(maps[:, 14:18, 15:17]).sum() == pytest.approx(np.abs(maps).sum()) and maps.sum() > 1


def test_ascent_paints_bark_where_the_wiring_looks(steerer):
    left, right = interpret.visualize_outputs(steerer, ["left", "right"]).astype(int)
    for image, side, other in (left, slice(2, 12), slice(20, 30)), (right, slice(20, 30), slice(2, 12)):
        redness = image[15:17, :, 0] - image[15:17, :, 1]
        assert redness[:, side].min() > 0 > redness[:, other].max()
    sky, bark = interpret.visualize_units(steerer, "conv1", [SKY, BARK]).astype(int)[:, 0, 0]
    assert sky[2] > sky[0] + 30 and bark[0] > bark[1] + 30
    assert interpret.first_filters(steerer)[BARK, 0, 0].tolist() == [600, -600, 0]


def test_episodes_need_the_wired_detector_and_not_the_idle_one(steerer, sample):
    wired, idle = (
        interpret.ablate_in_episodes(steerer, sample, "conv1", unit, episodes=24, draws=1)
        for unit in (BARK, IDLE_BARK)
    )
    assert wired.extra_loss.low > 0 and wired.ablated.high < wired.intact.low
    assert idle.ablated == idle.intact


def test_the_heads_alignment_is_the_cosine_of_their_weights(steerer):
    expected = (30 * 6 / 7) / np.linalg.norm([4 / 7, 30 * 6 / 7, 4 / 7])
    assert interpret.head_alignment(steerer).cosines["forward"] == pytest.approx(expected)


def test_the_ground_truth_is_where_a_tree_was_put():
    class OneTree(Orchard):
        actions, max_ticks = {"left": {"camera": (0, 0)}}, 10_000

        def build(self, world, rng):
            world.fill((-3, 4, 6), (-3, 8, 6), "oak_log")  # 6 ahead, and 3 to the right
            world.players[0].teleport((0.5, 4, 0.5), yaw=0)

    still = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(96 * 64 * 3, 1))
    specimen = interpret.load(still, OneTree, env_options={"size": (96, 64)})
    bearings, distances = interpret.collect_sample(specimen, worlds=8, frames=10).nearest
    assert bearings == pytest.approx(np.degrees(np.arctan2(3, 6)), abs=1.5)
    assert distances == pytest.approx(np.hypot(2.5, 5.5), abs=0.1)


def test_a_probe_reads_what_is_there_and_does_not_learn_worlds_by_heart():
    rng, worlds = np.random.default_rng(0), np.arange(400) // 10
    of_the_world, features = rng.normal(size=(40, 300))[worlds], rng.normal(size=(400, 5))
    targets = np.stack([features[:, 0] - 2 * features[:, 3], rng.normal(size=40)[worlds]], axis=1)
    for given, least, most in (features, 0.99, 0.05), (of_the_world, -1, 0.2):
        there, absent = fit_probes(torch.from_numpy(given), targets, worlds, worlds % 2 == 0)
        assert there.value > least and absent.value < most


@pytest.fixture(scope="module")
def untrained():
    envs = mattock.make_vec("treechop")
    network = ActorCritic(envs.single_observation_space, envs.single_action_space, seed=3)
    return interpret.load(NetworkPolicy(network), "treechop", env_options={"max_ticks": 200})


def test_a_units_patch_is_its_receptive_field(untrained):
    """Kernels of 8 and 4 with strides of 4 and 2 see 20 pixels, every 8."""
    rows, columns = footprints(untrained, "conv2")
    assert (
        np.flatnonzero(rows[2] > 1e-9).tolist()
        == np.flatnonzero(columns[2] > 1e-9).tolist()
        == [*range(16, 36)]
    )


def test_nothing_is_claimed_of_an_untrained_network(untrained):
    before = copy.deepcopy(untrained.module.state_dict())
    claims = ["steering", "looks", "mirror", "detectors", "probes", "circuit", "gradient", "ablation"]
    claims += ["heads", "filters"]
    findings = interpret.inspect(untrained, only=claims, episodes=8).findings
    assert {key: finding.verdict for key, finding in findings.items()} == dict.fromkeys(claims, "not found")
    assert all(torch.equal(before[key], weights) for key, weights in untrained.module.state_dict().items())


class Wild(torch.nn.Sequential):
    """It is given unscaled pixels, so that even untrained it has strong opinions."""

    def __init__(self):
        super().__init__(
            torch.nn.Conv2d(3, 8, 8, 4), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(392, 7)
        )

    def forward(self, image):
        return super().forward(image.permute(0, 3, 1, 2))


def test_weights_that_steer_by_luck_are_not_said_to_steer():
    sweeps = []
    for seed in range(12):
        torch.manual_seed(seed)
        sweeps.append(interpret.sweep_target(interpret.load(Wild(), Orchard)))
    assert any(sweep.steering.low > 0.1 for sweep in sweeps) and not any(sweep.steers for sweep in sweeps)


def test_small_filters_built_by_hand_are_told_apart():
    network = Wild()
    network[0], network[3] = torch.nn.Conv2d(3, 8, 3, 8), torch.nn.Linear(128, 7)
    network[0].weight.data[:3], network[0].weight.data[3:5] = 1, torch.tensor([1.0, 0, -1])
    measures = interpret.inspect(network, Orchard, only="filters").findings["filters"].measures
    assert (measures["flat"], measures["edges"]) == (3, 2)


def test_a_frozen_encoder_skips_only_what_needs_gradients():
    class Frozen(Steerer):
        forward = torch.no_grad()(Steerer.forward)

    findings = interpret.inspect(
        Frozen(), Orchard, only=["steering", "circuit", "attributions", "ascent"]
    ).findings
    assert [each.verdict for each in findings.values()] == ["found", "skipped", "skipped", "skipped"]
    assert "torch.no_grad" in findings["ascent"].sentences[0]


def test_a_control_shares_no_weight_or_hook_with_its_original():
    network = Steerer()
    network.bare = torch.nn.Parameter(torch.randn(9))
    specimen = interpret.load(network, Orchard)
    with specimen.ablate("conv1"):
        blank = specimen.untrained()
    assert blank.run_with_cache(blank.see(np.zeros((8, 8), np.uint8)))[1]["conv1"].any()
    assert not any(map(torch.equal, blank.module.parameters(), network.parameters()))
