"""Proximal policy optimisation (Schulman et al., 2017) for any Gymnasium vector env.

ppo = PPO(envs)
for metrics in ppo.learn(Budget(minutes=2)):
    print(metrics)
policy = NetworkPolicy(ppo.network)
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import psutil
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor, nn

from mattock.errors import InputError, StateError
from mattock.learn.config import Budget, PPOConfig
from mattock.learn.networks import ActorCritic, find_device
from mattock.learn.spaces import bounds, leaf_spaces
from mattock.learn.stepping import Episode, Stepper

__all__ = ["PPO", "estimate_advantages"]


@dataclass(frozen=True)
class Rollout:
    """Experience, with one row for each step of each env."""

    inputs: list[Tensor]
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor
    active: Tensor
    """Rows to learn from. In the others the env ignored the action."""
    episodes: list[Episode]


def estimate_advantages(
    rewards: Tensor,
    values: Tensor,
    final_values: Tensor,
    ended: Tensor,
    active: Tensor,
    discount: float,
    gae_lambda: float,
) -> Tensor:
    """Generalised advantage estimates. Arguments are (steps, envs); `values` has one more step.

    Where an episode `ended`, the next row belongs to another, so `final_values` stands in for it:
    zero after a termination, and the value of the last observation after a truncation.
    """
    next_values = torch.where(ended, final_values, values[1:])
    errors = rewards + discount * next_values - values[:-1]
    advantages = torch.zeros_like(values)
    for step in reversed(range(len(rewards))):
        later = torch.where(ended[step], 0.0, advantages[step + 1])
        advantages[step] = torch.where(active[step], errors[step] + discount * gae_lambda * later, 0.0)
    return advantages[:-1]


class PPO:
    """Trains `network`, by default a new `ActorCritic`, on `envs`."""

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        config: PPOConfig = PPOConfig(),
        *,
        network: ActorCritic | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.envs, self.config, self.seed = envs, config, seed
        self.device = find_device(device)
        _require_memory(envs, config.rollout_steps, self.device)
        network = network or ActorCritic(envs.single_observation_space, envs.single_action_space, seed=seed)
        self.network = network.to(self.device)
        self.optimizer = torch.optim.Adam(network.parameters(), config.learning_rate, eps=1e-5, fused=True)
        self.steps = 0
        self.seconds = 0.0
        self._generator = torch.Generator(self.device)
        self._bfloat16 = config.precision == "bfloat16" or (
            config.precision == "auto" and _has_bfloat16(self.device)
        )

    def learn(self, budget: Budget) -> Iterator[dict[str, float]]:
        """Collect and update until the budget is spent, yielding each round's metrics."""
        # Hashing the seed keeps neighbouring seeds, and a resumed run, from replaying the same worlds.
        env_seed, torch_seed = np.random.SeedSequence([self.seed, self.steps]).generate_state(2).tolist()
        self._generator.manual_seed(torch_seed)
        stepper = Stepper(self.envs, env_seed)

        while (spent := budget.spent(self.steps, self.seconds)) < 1:
            started = time.perf_counter()
            learning_rate = self.config.learning_rate * (1 - spent)
            rollout = self.collect(stepper)
            losses = self.update(rollout, learning_rate)
            seconds = time.perf_counter() - started

            self.steps += len(rollout.actions)
            self.seconds += seconds
            yield {
                "steps": self.steps,
                "seconds": self.seconds,
                "steps_per_second": len(rollout.actions) / seconds,
                "learning_rate": learning_rate,
                **_episode_metrics(rollout.episodes),
                **losses,
            }

    @torch.no_grad()
    def collect(self, stepper: Stepper) -> Rollout:
        """Play `rollout_steps` steps in every env."""
        config, network = self.config, self.network
        shape = (config.rollout_steps, self.envs.num_envs)
        uniform = torch.rand(*shape, network.actor.width, generator=self._generator, device=self.device)
        final_values = torch.zeros(shape, device=self.device)
        inputs, actions, log_probabilities, values, steps = [], [], [], [], []

        def value_of(observations: Any) -> Any:
            return network(network.to_inputs(observations))[1]

        # One context for the whole rollout casts the weights once.
        with self._autocast():
            for index in range(config.rollout_steps):
                inputs.append(network.to_inputs(stepper.observations))
                distribution, value = network(inputs[-1])
                action = distribution.sample(uniform[index])
                step = stepper.step(network.actor.to_env(action))
                if step.last_observations is not None:
                    final_values[index, self._tensor(step.cut_short)] = value_of(step.last_observations)
                actions.append(action)
                log_probabilities.append(distribution.log_probability(action))
                values.append(value)
                steps.append(step)
            values.append(value_of(stepper.observations))

        rewards = self._tensor([step.rewards for step in steps]).float()
        ended = self._tensor([step.ended for step in steps])
        active = self._tensor([step.active for step in steps])
        advantages = estimate_advantages(
            rewards, torch.stack(values), final_values, ended, active, config.discount, config.gae_lambda
        ).flatten()
        return Rollout(
            inputs=[torch.cat(arrays) for arrays in zip(*inputs, strict=True)],
            actions=torch.cat(actions),
            log_probabilities=torch.cat(log_probabilities),
            advantages=advantages,
            returns=advantages + torch.cat(values[:-1]),
            active=active.flatten().nonzero().squeeze(-1),
            episodes=[episode for step in steps for episode in step.episodes],
        )

    def update(self, rollout: Rollout, learning_rate: float) -> dict[str, float]:
        """Take gradient steps on the rollout, and return their mean diagnostics."""
        config, active = self.config, rollout.active
        if len(active) == 0:
            return {}
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate

        # Even shares: masked rows would otherwise leave a tiny, noisy last minibatch.
        minibatches = max(1, round(len(active) / config.minibatch_size))
        history = []
        for _ in range(config.epochs):
            order = torch.randperm(len(active), generator=self._generator, device=self.device)
            for rows in active[order].tensor_split(minibatches):
                loss, diagnostics = self._loss(rollout, rows)
                self.optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                norm = nn.utils.clip_grad_norm_(self.network.parameters(), config.max_gradient_norm)
                if not norm.isfinite():
                    raise StateError(
                        "the gradient is not finite; look for NaN in rewards and observations, "
                        "or lower the learning rate"
                    )
                self.optimizer.step()
                history.append(diagnostics)

        metrics = {name: torch.stack([row[name] for row in history]).mean().item() for name in history[0]}
        unexplained = rollout.advantages[active].var(correction=0)
        variance = rollout.returns[active].var(correction=0).clamp_min(1e-8)
        return metrics | {"explained_variance": (1 - unexplained / variance).item()}

    def _loss(self, rollout: Rollout, rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        config = self.config
        with self._autocast():
            distribution, values = self.network([array.index_select(0, rows) for array in rollout.inputs])

        advantages = rollout.advantages[rows]
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        log_ratio = distribution.log_probability(rollout.actions[rows]) - rollout.log_probabilities[rows]
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip, 1 + config.clip)

        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        value_loss = 0.5 * (values - rollout.returns[rows]).square().mean()
        entropy = distribution.entropy().mean()
        loss = policy_loss + config.value_weight * value_loss - config.entropy_weight * entropy
        diagnostics = {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "kl": (ratio - 1 - log_ratio).mean(),
            "clip_fraction": (ratio != clipped).float().mean(),
        }
        return loss, {name: value.detach() for name, value in diagnostics.items()}

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16)

    def _tensor(self, values: Any) -> Tensor:
        return torch.from_numpy(np.asarray(values)).to(self.device)


def _require_memory(envs: VectorEnv[Any, Any, Any], rollout_steps: int, device: torch.device) -> None:
    """Refuse a rollout that cannot fit, before the system kills the process without a word."""
    observation = sum(bounds(leaf)[0].nbytes for leaf in leaf_spaces(envs.single_observation_space))
    needed = 2 * rollout_steps * envs.num_envs * observation  # Joining the steps copies them.
    free = torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"a rollout would need {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free; "
            "lower rollout_steps, the number of worlds or the size of the image"
        )


def _has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 runs in hardware. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _episode_metrics(episodes: list[Episode]) -> dict[str, float]:
    if not episodes:
        return {}
    return {
        "episodes": len(episodes),
        "score": fmean(episode.score for episode in episodes),
        "reward": fmean(episode.reward for episode in episodes),
        "length": fmean(episode.length for episode in episodes),
    }
