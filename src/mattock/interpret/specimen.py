"""`Specimen`: a policy's network, with the env that it plays in, ready to be run, hooked and altered."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from torch import Tensor, nn

from mattock.envs.registry import engine_of, is_mmo
from mattock.envs.scenario import Scenario
from mattock.errors import InputError, unknown_name
from mattock.experiments.policies import Entrant, home_of, name_of
from mattock.interpret.layers import Layer, dissect
from mattock.interpret.networks import Network, Tensors, network_of
from mattock.interpret.seeing import images_of
from mattock.learn.dreamer.imagination import has_trained_actor
from mattock.learn.dreamer.network import DreamerNetwork
from mattock.loading import require_arguments
from mattock.policy import Policy

_EXAMPLES = 5  # an unlikely size for any other axis
_AT_ONCE = 256


class NotApplicable(InputError):
    """An analysis cannot be made of this policy. The message says why."""


class Outputs(NamedTuple):
    """Each has a row for each observation, or is None if the policy has no such thing."""

    logits: Tensor | None
    values: Tensor | None
    turning: Tensor | None  # the probability of turning right, less that of turning left


def load(
    policy: Any, env: str | type[Scenario] | None = None, *, env_options: Mapping[str, Any] | None = None
) -> "Specimen":
    """From a run, a checkpoint, a Stable-Baselines3 .zip, `my_file.py:factory`, a policy, or a module.

    A module takes a batch of observations as tensors, with images as floats from 0 to 255 and channels last.
    It returns the logits of the actions, or those and the values.
    """
    name = name_of(policy)
    if is_mmo(env or home_of(policy)):
        raise InputError(f"{name} plays the tile game, and only policies of the voxel game can be inspected")
    source: Any = (lambda _: policy) if isinstance(policy, nn.Module) else policy
    if source is not policy and env is None:
        raise InputError(f"name the env that {name} plays in, such as 'Treechop-v0'")
    entrant = Entrant.find(source, env, env_options)
    with closing(entrant.make_envs(1, threads=1)) as envs:
        require_arguments(name, entrant.factory, "must take the envs as its one argument", envs)
        built = entrant.factory(envs)
        network = network_of(name, built, envs.single_action_space)
        first = rows_of(envs.reset(seed=0)[0], [0] * _EXAMPLES)
    setting = Setting(entrant, envs.options, envs.scenario, envs.single_action_space, envs.content, first)
    return Specimen(name, network, setting, built if isinstance(built, Policy) else None)


class Setting(NamedTuple):
    entrant: Entrant
    options: Any  # every option of the env
    scenario: Scenario
    action_space: spaces.Space[Any]
    content: Any
    example: Any  # a batch of first observations


def rows_of(observations: Any, rows: Any) -> Any:
    if isinstance(observations, Mapping):
        return {key: part[rows] for key, part in observations.items()}
    return observations[rows]


def count_of(observations: Any) -> int:
    return len(next(iter(observations.values())) if isinstance(observations, Mapping) else observations)


class Specimen:
    """Made by `load`. A recurrent network is run with nothing remembered, except in whole episodes."""

    def __init__(self, name: str, network: Network, setting: Setting, policy: Policy | None = None) -> None:
        self.name, self.module, self._network, self._setting = name, network.module, network, setting
        self.policy: Policy = policy or _Sampler(self)
        self.env, self.options = setting.entrant.env, setting.options
        is_discrete = isinstance(setting.action_space, spaces.Discrete)
        self._keys = dict(setting.scenario.actions) if is_discrete else {}
        self.action_names = tuple(self._keys)
        self._turns = torch.tensor(
            [np.sign(keys.get("camera", (0, 0))[1]) for keys in self._keys.values()]
        ).float()
        self._anatomy = dissect(
            self.module,
            lambda: self.run(setting.example),
            _EXAMPLES,
            len(self._keys) or None,
            network.examined,
        )

    @property
    def layers(self) -> dict[str, tuple[int, ...]]:
        """Each hidden layer's shape, after its activation function. A module's path names a layer too."""
        return {name: layer.shape for name, layer in self._anatomy.layers.items()}

    def _layer(self, name: str) -> Layer:
        known = self._anatomy.layers | self._anatomy.modules
        if name not in known:
            named, paths = ", ".join(self._anatomy.layers), ", ".join(self._anatomy.modules)
            raise InputError(f"unknown layer {name!r}; the layers are {named}, and the modules are {paths}")
        return known[name]

    def untrained(self, seed: int = 0) -> "Specimen":
        """The same architecture with fresh weights: the control for any claim about what was learned."""
        seed += 2**31  # not one that a network is likely to have begun from; PyTorch keeps only 32 bits
        return Specimen(f"{self.name}, untrained", self._network.untrained(seed), self._setting)

    def _at_the_start(self) -> "Specimen | None":
        """As it was before training, if it is from a run."""
        network = self._network
        return network.rebuild and Specimen(self.name, network.untrained(network.first_seed), self._setting)

    def see(self, source: Any) -> Any:
        """A batch of observations from a picture, a file, a recording, or a list of those.

        Any part of an observation other than the image is that of an episode's start.
        """
        self._require_image()
        return self._with_images(images_of(source, self.options))

    def run(self, observations: Any) -> Outputs:
        """Gradients flow, unless they are switched off."""
        logits, values = self._network.forward(self.module, self._tensors(observations))
        if logits is None or not self._turns.min() < 0 < self._turns.max():
            return Outputs(logits, values, None)
        return Outputs(logits, values, logits.softmax(1) @ self._turns)

    def run_with_cache(
        self, observations: Any, layers: Sequence[str] | None = None
    ) -> tuple[Outputs, dict[str, Tensor]]:
        """Also the activations of these layers, or of all. Neither carries a gradient."""
        cache: dict[str, Tensor] = {}

        def keep(name: str, values: Tensor) -> None:
            cache[name] = values.clone()

        with ExitStack() as hooks, torch.no_grad():
            for name in self.layers if layers is None else [layers] if isinstance(layers, str) else layers:
                hooks.enter_context(self.hook(name, functools.partial(keep, name)))
            return self.run(observations), cache

    @contextmanager
    def hook(self, layer: str, function: Callable[[Tensor], Tensor | None]) -> Iterator[None]:
        """Within the block, `function` sees the layer's activations, and what it returns replaces them."""
        with self._layer(layer).module.register_forward_hook(lambda _, __, output: function(output)):
            yield

    def ablate(
        self, layer: str, units: int | Sequence[int] | None = None, to: Any = 0.0
    ) -> AbstractContextManager[None]:
        """Within the block, these units (by default all) are `to`: a number, or one activation."""
        return self.patch(layer, to, units)

    def patch(
        self, layer: str, activations: Any, units: int | Sequence[int] | None = None
    ) -> AbstractContextManager[None]:
        """Within the block, these units (by default all) take their values from another run's cache."""
        found, given = self._layer(layer), torch.as_tensor(activations)
        chosen = torch.zeros(found.units, dtype=torch.bool)
        chosen[self._units(layer, units)] = True
        mask = chosen[:, None, None] if found.is_map else chosen

        def replace(values: Tensor) -> Tensor:
            if given.ndim and given.shape not in (values.shape, values.shape[1:], (1, *values.shape[1:])):
                raise InputError(
                    f"{layer} has shape {tuple(values.shape)} here, and the patch {tuple(given.shape)}"
                )
            return torch.where(mask, given.to(values.dtype), values)

        return self.hook(layer, replace)

    def _units(self, layer: str, units: int | Sequence[int] | None) -> list[int]:
        count = self._layer(layer).units
        listed = list(range(count)) if units is None else np.atleast_1d(units).tolist()
        for unit in listed:
            if type(unit) is not int or not 0 <= unit < count:
                raise InputError(f"the units of {layer} are 0 to {count - 1}, not {unit!r}")
        return listed

    def _tensors(self, observations: Any) -> Tensors:
        def tensor(part: Any, like: NDArray[Any], name: str) -> Tensor:
            value = part if isinstance(part, Tensor) else torch.from_numpy(np.array(part))
            if value.shape[1:] != like.shape[1:]:
                raise InputError(
                    f"{name} must be a batch of shape {like.shape[1:]} arrays, not {tuple(value.shape)}; "
                    "`see` makes one from pictures"
                )
            return value.float() if like.dtype == np.uint8 or like.dtype.kind == "f" else value.long()

        example = self._setting.example
        if not isinstance(example, dict):
            return tensor(observations, example, "observations")
        if not isinstance(observations, Mapping) or example.keys() - observations.keys():
            raise InputError(f"observations must be a dict with {', '.join(example)}")
        return {key: tensor(observations[key], like, key) for key, like in example.items()}

    # What follows serves the analyses.

    def _activations(
        self, observations: Any, layers: Sequence[str] | None = None
    ) -> tuple[Outputs, dict[str, Tensor]]:
        """`run_with_cache`, a part of a large batch at a time."""
        starts = range(0, count_of(observations), _AT_ONCE)
        runs = [self.run_with_cache(rows_of(observations, slice(at, at + _AT_ONCE)), layers) for at in starts]
        joined = (
            None if parts[0] is None else torch.cat(parts)
            for parts in zip(*(run for run, _ in runs), strict=True)
        )
        return Outputs(*joined), {name: torch.cat([cache[name] for _, cache in runs]) for name in runs[0][1]}

    def _images_in(self, observations: Any) -> Any:
        self._require_image()
        return observations["image"] if isinstance(observations, Mapping) else observations

    def _with_images(self, images: Any, others: Any = None) -> Any:
        """`others` has the rest of each observation."""
        example = self._setting.example
        if not isinstance(example, dict):
            return images
        return {**(others or rows_of(example, [0] * len(images))), "image": images}

    @property
    def _has_world_model(self) -> bool:
        return isinstance(self.module, DreamerNetwork)

    @property
    def _has_trained_actor(self) -> bool:
        return has_trained_actor(self.policy)

    def _require_world_model(self) -> DreamerNetwork:
        if not isinstance(self.module, DreamerNetwork):
            raise NotApplicable(
                "the policy has no world model; --algo dreamer and --algo world-model train one"
            )
        return self.module

    def _require_image(self) -> None:
        if "image" not in self.options.observe:
            raise NotApplicable("the policy sees no image")

    def _require_ground_truth(self) -> None:
        self._require_image()
        if not engine_of(self._setting.entrant.scenario).is_native:
            raise NotApplicable("Luanti does not say what each pixel shows; name one of mattock's own envs")

    def _require_gradients(self) -> None:
        images = self._images_in(self._tensors(self._setting.example)).requires_grad_()
        with torch.enable_grad():
            outputs = [each for each in self.run(self._with_images(images)) if each is not None]
            total = torch.stack([each.sum() for each in outputs]).sum()
        if not total.requires_grad or torch.autograd.grad(total, images, allow_unused=True)[0] is None:
            raise NotApplicable("no gradient reaches the image, as under torch.no_grad")

    def _require(self, output: str) -> None:
        """One of the `Outputs`."""
        if getattr(self.run_with_cache(self._setting.example, ())[0], output) is None:
            is_keys = not self.action_names and output != "values"
            missing = {
                "logits": "logits",
                "values": "value",
                "turning": "actions that turn it left and right",
            }
            raise NotApplicable(
                "the policy's actions are not one list" if is_keys else f"the policy has no {missing[output]}"
            )

    def _objective(self, name: str) -> Callable[[Any], Tensor]:
        """Log odds, which do not flatten out as probabilities do."""
        if name == "value":
            self._require("values")
            return lambda outputs: outputs.values
        sides = {"right": (self._turns > 0, self._turns < 0), "left": (self._turns < 0, self._turns > 0)}
        self._require("turning" if name in sides else "logits")
        if name not in (*sides, *self.action_names):
            raise unknown_name("output", name, ["value", *sides, *self.action_names])
        chosen = torch.tensor([action == name for action in self.action_names])
        favoured, others = sides.get(name) or (chosen, ~chosen)
        return lambda outputs: (
            outputs.logits[:, favoured].logsumexp(1) - outputs.logits[:, others].logsumexp(1)
        )


class _Sampler:
    """Plays a bare module."""

    def __init__(self, specimen: Specimen) -> None:
        self._specimen = specimen

    def initial_state(self, batch_size: int) -> list[np.random.Generator]:
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds: Sequence[int]) -> list[np.random.Generator]:
        return [np.random.default_rng(seed) for seed in seeds]

    def act(
        self, observations: Any, state: list[np.random.Generator], reset: NDArray[np.bool_]
    ) -> tuple[Any, Any]:
        if reset.all():
            self._specimen._require("logits")
        logits = np.asarray(self._specimen.run_with_cache(observations, ())[0].logits)
        return (logits + [generator.gumbel(size=logits.shape[1]) for generator in state]).argmax(
            axis=1
        ), state
