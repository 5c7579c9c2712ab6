"""The actor and the critic learn from rollouts that the model imagines."""

from typing import NamedTuple

import torch
from torch import Tensor

from mattock.learn.dreamer.config import DreamerConfig
from mattock.learn.dreamer.model import Batch
from mattock.learn.dreamer.network import DreamerNetwork

_RANGE_RATE = 0.01  # of the running range of returns
_LEAST_RANGE = 1.0  # Small returns are not scaled up, or noise would drown the entropy bonus.


class Rollouts(NamedTuple):
    """Imagined steps, as (time, batch). There is one state more than there are actions."""

    features: Tensor
    actions: Tensor
    rewards: Tensor
    """That followed each action."""
    goes_on: Tensor
    """The chance that the episode has not ended after each action, given that it had not before."""


@torch.no_grad()
def imagine_rollouts(network: DreamerNetwork, features: Tensor, steps: int) -> Rollouts:
    """The actor plays inside the model, from these features on. It draws on PyTorch's global generator."""
    model, count = network.model, len(features)
    uniforms = torch.rand(steps, count, network.actor.width, device=features.device)
    state, visited, actions = model.dynamics.state_of(features), [features], []
    for uniform, noise in zip(uniforms, model.dynamics.noise(steps, count), strict=True):
        actions.append(network.choose(visited[-1]).sample(uniform))
        state = model.imagine(state, actions[-1], noise)
        visited.append(state.features())
    features = torch.stack(visited)
    return Rollouts(
        features,
        torch.stack(actions),
        model.reward.predict(features[1:]),
        model.chance_to_go_on(features[1:]),
    )


def lambda_returns(rewards: Tensor, discounts: Tensor, next_values: Tensor, trust: Tensor) -> Tensor:
    """All are (time, batch). `trust` is the share of each next value that the return from there replaces."""
    returns = [next_values[-1]]
    for step in reversed(range(len(rewards))):
        returns.append(rewards[step] + discounts[step] * next_values[step].lerp(returns[-1], trust[step]))
    return torch.stack(returns[:0:-1])


def imagination_loss(
    network: DreamerNetwork, features: Tensor, config: DreamerConfig
) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss of the actor and the critic on rollouts from these features, and its parts."""
    dreams, critic = imagine_rollouts(network, features.detach(), config.horizon), network.critic
    before = dreams.features[:-1]
    over_bins = critic(dreams.features)
    with torch.no_grad():
        values, discounts = critic.mean(over_bins), config.discount * dreams.goes_on
        trust = torch.full_like(discounts, config.return_lambda)
        returns = lambda_returns(dreams.rewards, discounts, values[1:], trust)
        weights = torch.cat([torch.ones_like(discounts[:1]), discounts[:-1]]).cumprod(0)
        low, high = returns.quantile(returns.new_tensor([0.05, 0.95]))
        network.return_range.lerp_(high - low, _RANGE_RATE)
        advantages = (returns - values[:-1]) / network.return_range.clamp_min(_LEAST_RANGE)
        slow_values = network.slow_critic.predict(before)

    distribution = network.choose(before.flatten(0, 1))
    log_probabilities = distribution.log_probability(dreams.actions.flatten(0, 1)).view_as(returns)
    entropies = distribution.entropy().view_as(returns)
    policy_loss = -(weights * (log_probabilities * advantages + config.entropy_weight * entropies)).mean()
    value_loss = (
        weights * (critic.loss(over_bins[:-1], returns) + critic.loss(over_bins[:-1], slow_values))
    ).mean()
    parts = {
        "policy_loss": policy_loss,
        "value_loss": value_loss,
        "entropy": entropies.mean(),
        "imagined_reward": dreams.rewards.mean(),
    }
    return policy_loss + value_loss, parts


def replayed_value_loss(
    network: DreamerNetwork, batch: Batch, features: Tensor, config: DreamerConfig
) -> Tensor:
    """The critic also learns from real rewards. That reaches the model, which must keep what values need."""
    over_bins = network.critic(features)
    with torch.no_grad():
        is_step = ~batch.starts[1:]  # An episode's last observation leads nowhere.
        goes_further = torch.cat([is_step[1:], torch.zeros_like(is_step[:1])])
        returns = lambda_returns(
            batch.rewards[1:],
            config.discount * ~batch.terminated[1:],
            network.critic.mean(over_bins[1:]),
            config.return_lambda * goes_further,
        )
    return (is_step * network.critic.loss(over_bins[:-1], returns)).mean()
