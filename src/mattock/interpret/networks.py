"""One way to call any PyTorch policy: observations in, logits and values out, with gradients."""

import copy
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch
from gymnasium import Space, spaces
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.devices import seeded
from mattock.learn.dreamer.imagination import has_trained_actor
from mattock.learn.dreamer.network import DreamerNetwork
from mattock.learn.networks import ActorCritic
from mattock.learn.trained import TrainedPolicy

Tensors: TypeAlias = Tensor | dict[str, Tensor]
Forward: TypeAlias = Callable[[Any, Tensors], tuple[Tensor | None, Tensor | None]]


@dataclass(frozen=True)
class Network:
    module: nn.Module
    forward: Forward  # takes the module, so that it serves its copies too
    rebuild: Callable[[int], nn.Module] | None = None  # from a seed, as training would have begun
    first_seed: int = 0  # the one that it did begin from
    examined: tuple[str, ...] = ("",)  # how the paths of the modules that may be layers begin

    def untrained(self, seed: int) -> "Network":
        if self.rebuild:
            return Network(self.rebuild(seed).eval(), self.forward, examined=self.examined)
        module = copy.deepcopy(self.module)
        with seeded(seed, torch.device("cpu")), torch.no_grad():
            for part in module.modules():
                part._forward_hooks.clear()
                getattr(part, "reset_parameters", lambda: None)()
            for fresh, old in zip(module.parameters(), self.module.parameters(), strict=True):
                if old.numel() > 1 and old.std() > 0 and torch.equal(fresh, old):  # nothing resets it
                    fresh.normal_(0, float(old.std()))
        return Network(module, self.forward, examined=self.examined)


def network_of(name: str, policy: Any, actions: Space[Any]) -> Network:
    module = policy if isinstance(policy, nn.Module) else getattr(policy, "network", None)
    if not isinstance(module, nn.Module):
        raise InputError(
            f"{name} has no PyTorch network to look into. Give a run, a Stable-Baselines3 model, a module, "
            "or a policy that keeps its module as `network`"
        )
    if any(parameter.device.type != "cpu" for parameter in module.parameters()):
        raise InputError(f"{name} must be on the CPU to be inspected; call .cpu() on its network")
    if not all(each.isfinite().all() and each.dtype == torch.float32 for each in module.parameters()):
        raise InputError(f"{name} must have finite weights, of type float32, to be inspected")
    module.eval()
    if isinstance(module, DreamerNetwork):
        return _with_world_model(module, policy, actions)
    if isinstance(module, ActorCritic):
        if not isinstance(policy, TrainedPolicy):
            return Network(module, _forward_ours)
        training = policy.run.config.training
        rebuild = functools.partial(ActorCritic, module.observation_space, actions, training.network)
        return Network(module, _forward_ours, rebuild, training.seed)
    is_sb3 = any(kind.__module__.startswith("stable_baselines3.") for kind in type(module).__mro__)
    return Network(module, _forward_sb3 if is_sb3 else _forward_plain(name, actions))


def _with_world_model(module: DreamerNetwork, policy: Any, actions: Space[Any]) -> Network:
    """Its layers are those on the way from an observation to the actor."""
    examined = ("model.encoders", "model.dynamics.posterior") + ("actor",) * has_trained_actor(policy)
    if not isinstance(policy, TrainedPolicy):
        return Network(module, _forward_ours, examined=examined)
    training, observations = policy.run.config.training, module.observation_space
    rebuild = functools.partial(DreamerNetwork, observations, actions, training.dreamer, training.network)
    return Network(module, _forward_ours, rebuild, training.seed, examined)


def _forward_ours(
    module: ActorCritic | DreamerNetwork, observations: Tensors
) -> tuple[Tensor | None, Tensor]:
    parts = [observations] if isinstance(observations, Tensor) else list(observations.values())
    distribution, values = module(parts)
    is_one_choice = isinstance(module.actor.space, spaces.Discrete)
    return distribution.log_probabilities[:, 0] if is_one_choice else None, values


def _forward_sb3(module: Any, observations: Tensors) -> tuple[Tensor, Tensor]:
    def as_trained(part: Tensor, space: Any) -> Tensor:
        return part if part.shape[1:] == space.shape else part.permute(0, 3, 1, 2)

    space = module.observation_space
    inputs: Tensors
    if isinstance(observations, dict):
        inputs = {key: as_trained(part, space[key]) for key, part in observations.items()}
    else:
        inputs = as_trained(observations, space)
    if hasattr(module, "q_net"):
        action_values = module.q_net(inputs)
        return action_values, action_values.amax(dim=1)
    features = module.extract_features(inputs)
    for_actor, for_critic = features if isinstance(features, tuple) else (features, features)
    logits = module.action_net(module.mlp_extractor.forward_actor(for_actor))
    return logits, module.value_net(module.mlp_extractor.forward_critic(for_critic))[:, 0]


def _forward_plain(name: str, actions: Space[Any]) -> Forward:
    if not isinstance(actions, spaces.Discrete):
        raise InputError(f"{name} is a plain module, so its env must have actions='discrete'")

    def forward(module: nn.Module, observations: Tensors) -> tuple[Tensor, Tensor | None]:
        parts = observations.values() if isinstance(observations, Mapping) else [observations]
        batch = len(next(iter(parts)))
        # Copies, so that `image /= 255` spoils nothing.
        given = (
            {key: part.clone() for key, part in observations.items()}
            if isinstance(observations, Mapping)
            else observations.clone()
        )
        result = module(given)
        logits, values = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
        has_values = values is None or (isinstance(values, Tensor) and values.numel() == batch)
        if getattr(logits, "shape", None) != (batch, actions.n) or not has_values:
            raise InputError(
                f"{name} must return logits of shape (batch, {actions.n}), or those and a value for each"
            )
        return logits, None if values is None else values.reshape(batch)

    return forward
