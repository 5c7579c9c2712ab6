"""Proximal policy optimisation (Schulman et al., 2017) for any Gymnasium vector env.

ppo = PPO(envs)
for metrics in ppo.learn(Budget(minutes=2)):
    print(metrics)
policy = NetworkPolicy(ppo.network)
"""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import compress
from statistics import fmean
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor

from mattock.errors import InputError
from mattock.learn.actions import ActionDistribution
from mattock.learn.anchor import Anchor
from mattock.learn.config import Budget, PPOConfig
from mattock.learn.devices import find_device, free_bytes, has_bfloat16, seeded, upload
from mattock.learn.learner import clip_gradients, episode_metrics, mean_losses
from mattock.learn.networks import ActorCritic, as_rows
from mattock.learn.opponents import LEARNER, Opponents
from mattock.learn.overlap import collect_ahead
from mattock.learn.spaces import bytes_in
from mattock.learn.stepping import Episode, Stepper
from mattock.learn.team import Team


@dataclass(frozen=True)
class Rollout:
    """Experience, with one row for each step of each env."""

    inputs: list[Tensor]
    """Only the `active` rows, as most of a crowded world may be dead."""
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor
    active: Tensor
    """Rows to learn from. In the others the env ignored the action, or an opponent took it."""
    memory: Tensor
    """What the network remembered in each env before the first step."""
    starts: Tensor
    """(steps, envs): where it forgot, because an episode began."""
    episodes: list[Episode]
    anchored: ActionDistribution | None = None
    """How the anchor would have acted in the `active` rows."""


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
    """Trains `network`, by default a new `ActorCritic`, on `envs`.

    With an `anchor`, which is never trained, the loss has a penalty of KL(anchor || network).
    """

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        config: PPOConfig = PPOConfig(),
        *,
        network: ActorCritic | None = None,
        anchor: ActorCritic | None = None,
        seed: int = 0,
        device: str = "cpu",
        _team: Team | None = None,
    ) -> None:
        self.envs, self.config, self.seed, self.team = envs, config, seed, _team or Team()
        self.device = find_device(device)
        self._overlap = config.overlap == "on" or (config.overlap == "auto" and self.device.type == "cuda")
        self._bfloat16 = config.precision == "bfloat16" or (
            config.precision == "auto" and has_bfloat16(self.device)
        )
        self._require_memory()
        network = network or ActorCritic(envs.single_observation_space, envs.single_action_space, seed=seed)
        self.network = network.to(self.device).eval()  # Only gradient steps run in training mode.
        self.team.copy_from_first([*network.parameters(), *network.buffers()])
        self.optimizer = torch.optim.Adam(
            network.parameters(), config.learning_rate, eps=config.adam_epsilon, fused=True
        )
        self.steps = 0
        self.seconds = 0.0
        self._memory = network.blank_memory(envs.num_envs)
        self.anchor = None if anchor is None else Anchor(anchor.to(self.device), envs.num_envs)
        self._opponents = Opponents(envs, config)
        self._for_minibatches = torch.Generator()
        # Two threads would draw from one generator in no fixed order.
        self._for_actions = torch.Generator() if self._overlap else self._for_minibatches

    def learn(self, budget: Budget) -> Generator[dict[str, float], None, None]:
        """Collect and update until the budget is spent, yielding each round's metrics."""
        # Hashing keeps neighbouring seeds, other workers and a resumed run from replaying the same worlds.
        worker = [self.team.rank] if self.team.rank else []
        seeds = np.random.SeedSequence([self.seed, self.steps], spawn_key=worker)
        env_seed, minibatch_seed, action_seed, dropout_seed = seeds.generate_state(4).tolist()
        self._for_actions.manual_seed(action_seed)
        self._for_minibatches.manual_seed(minibatch_seed)
        self._opponents.random = np.random.default_rng(action_seed)

        with closing(self._rollouts(Stepper(self.envs, env_seed))) as rollouts:
            while (spent := budget.spent(self.steps, self.seconds)) < 1:
                started = time.perf_counter()
                fall = spent if self.config.schedule == "linear" else 0
                learning_rate = self.config.learning_rate * (1 - fall)
                rollout = next(rollouts)
                with seeded(dropout_seed + self.steps, self.device):
                    losses = self._update(rollout, learning_rate)

                # Workers share one count and one clock, so they agree on the rate and on when to stop.
                own = self._steps_in(rollout), time.perf_counter() - started, rollout.episodes, losses
                steps, seconds, episodes, all_losses = zip(*self.team.gather(own), strict=True)
                self.steps += sum(steps)
                self.seconds += max(seconds)
                yield {
                    "steps": self.steps,
                    "seconds": self.seconds,
                    "steps_per_second": sum(steps) / max(seconds),
                    "learning_rate": learning_rate,
                    **episode_metrics([episode for each in episodes for episode in each]),
                    **{name: fmean(each[name] for each in all_losses) for name in losses},
                }

    def _steps_in(self, rollout: Rollout) -> int:
        """Among several players, the dead and the opponents take none."""
        return len(rollout.active if getattr(self.envs.unwrapped, "players", 1) > 1 else rollout.actions)

    def _rollouts(self, stepper: Stepper) -> Generator[Rollout, None, None]:
        if self._overlap:
            yield from collect_ahead(partial(self._collect, stepper), self.network)
        else:
            while True:
                yield self._collect(stepper)

    @torch.no_grad()
    def _collect(self, stepper: Stepper, player: ActorCritic | None = None) -> Rollout:
        """Play `rollout_steps` steps in every env, with the network or with a copy of it."""
        config, network = self.config, player or self.network
        shape = (config.rollout_steps, self.envs.num_envs)
        uniform = torch.rand(*shape, network.actor.width, generator=self._for_actions).to(self.device)
        actions, learning = torch.zeros_like(uniform), np.zeros(shape, bool)
        log_probabilities, final_values = torch.zeros(2, *shape, device=self.device)
        values = torch.zeros(shape[0] + 1, shape[1], device=self.device)
        memory = first_memory = self._memory
        inputs, starts, steps, episodes, opponents = [], [], [], list[Episode](), self._opponents
        opponents.refresh(network)

        # One context for the whole rollout casts the weights once.
        with self._autocast():
            for index in range(config.rollout_steps):
                starts.append(stepper.starts)
                opponents.deal(stepper.starts & stepper.active)
                learning[index] = stepper.active & (opponents.drivers == LEARNER)
                if learning[index].any():
                    rows = as_rows(learning[index])
                    inputs.append(network.to_inputs(stepper.observations, rows))
                    distribution, values[index, rows], memory = network.step(
                        inputs[-1], memory, stepper.starts, rows
                    )
                    actions[index, rows] = action = distribution.sample(uniform[index, rows])
                    log_probabilities[index, rows] = distribution.log_probability(action)
                    if self.anchor:
                        self.anchor.watch(inputs[-1], stepper.starts, rows)
                for opponent, rows in opponents.seats(stepper.active):
                    seen = opponent.to_inputs(stepper.observations, rows)
                    distribution, _, memory = opponent.step(seen, memory, stepper.starts, rows)
                    actions[index, rows] = distribution.sample(uniform[index, rows])
                step = stepper.step(network.actor.to_env(actions[index]))
                if step.last_observations is not None:
                    seen, goes_on = network.to_inputs(step.last_observations), np.zeros(shape[1], bool)
                    rows = np.flatnonzero(step.cut_short)
                    final_values[index, rows] = network.step(seen, memory, goes_on, rows)[1]
                episodes += compress(step.episodes, learning[index][step.ended])
                steps.append(step)
            if stepper.active.any():
                rows = as_rows(stepper.active)
                seen = network.to_inputs(stepper.observations, rows)
                values[-1, rows] = network.step(seen, memory, stepper.starts, rows)[1]
        self._memory = memory

        rewards = self._tensor([step.rewards for step in steps]).float()
        ended, active = self._tensor([step.ended for step in steps]), self._tensor(learning)
        advantages = estimate_advantages(
            rewards, values, final_values, ended, active, config.discount, config.gae_lambda
        ).flatten()
        return Rollout(
            inputs=[torch.cat(arrays) for arrays in zip(*inputs, strict=True)],
            actions=actions.flatten(0, 1),
            log_probabilities=log_probabilities.flatten(),
            advantages=advantages,
            returns=advantages + values[:-1].flatten(),
            active=active.flatten().nonzero().squeeze(-1),
            memory=first_memory,
            starts=self._tensor(starts),
            episodes=episodes,
            anchored=self.anchor.take_notes() if self.anchor else None,
        )

    def _update(self, rollout: Rollout, learning_rate: float) -> dict[str, float]:
        """Take gradient steps on the rollout, and return their mean diagnostics."""
        config, active = self.config, rollout.active
        # A minibatch is a set of rows, or for a recurrent network a set of envs, with all their steps.
        items = active if self.network.memory is None else torch.unique(active % self.envs.num_envs)
        # Even shares: masked rows would otherwise leave a tiny, noisy last minibatch.
        wanted = max(1, round(len(active) / config.minibatch_size))
        minibatches = min(self.team.gather(min(wanted, len(items))))
        if minibatches == 0:
            return {}
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate

        history = []
        self.network.train()
        try:
            for _ in range(config.epochs):
                order = torch.randperm(len(items), generator=self._for_minibatches).to(self.device)
                for minibatch in items[order].tensor_split(minibatches):
                    loss, diagnostics = self._loss(rollout, *self._replay(rollout, minibatch))
                    self._descend(loss)
                    history.append(diagnostics)
        finally:
            self.network.eval()
        self.team.copy_from_first(self.network.buffers())  # such as BatchNorm's statistics

        metrics = mean_losses(history)
        unexplained = rollout.advantages[active].var(correction=0)
        variance = rollout.returns[active].var(correction=0).clamp_min(1e-8)
        return metrics | {"explained_variance": (1 - unexplained / variance).item()}

    def _replay(self, rollout: Rollout, minibatch: Tensor) -> tuple[Tensor, ActionDistribution, Tensor]:
        """The minibatch's active rows, with their distributions and values as they are now."""
        rows, present = minibatch, None
        if self.network.memory is not None:
            grid = torch.arange(len(rollout.actions), device=self.device).view(rollout.starts.shape)
            present = torch.isin(grid[:, minibatch].flatten(), rollout.active)
            rows = grid[:, minibatch].flatten()[present]
        places = torch.searchsorted(rollout.active, rows)
        inputs = [array.index_select(0, places) for array in rollout.inputs]
        with self._autocast():
            if present is None:
                distribution, values = self.network(inputs)
            else:
                memory, starts = rollout.memory[minibatch], rollout.starts[:, minibatch]
                distribution, values, _ = self.network.unroll(inputs, memory, starts, present)
        return rows, distribution, values

    def _loss(
        self, rollout: Rollout, rows: Tensor, distribution: ActionDistribution, values: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        config = self.config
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
        if rollout.anchored is not None:
            anchored = rollout.anchored.of_rows(torch.searchsorted(rollout.active, rows))
            weight = config.init_kl_weight * 0.5 ** (self.steps / config.init_kl_half_life)
            diagnostics["init_kl"] = anchored.divergence_from(distribution).mean()
            diagnostics["init_kl_weight"] = torch.tensor(weight)
            loss = loss + weight * diagnostics["init_kl"]
        return loss, {name: value.detach() for name, value in diagnostics.items()}

    def _descend(self, loss: Tensor) -> None:
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self.team.average_gradients(self.network)
        clip_gradients(self.network, loss, self.config.max_gradient_norm)
        self.optimizer.step()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16)

    def _tensor(self, values: Any) -> Tensor:
        return upload(np.asarray(values), self.device)

    def _require_memory(self) -> None:
        """Refuse a rollout that cannot fit, before the system kills the process without a word."""
        observation = bytes_in(self.envs.single_observation_space)
        copies = 3 if self._overlap else 2  # Joining the steps copies them.
        needed = copies * self.config.rollout_steps * self.envs.num_envs * observation
        if needed > (free := free_bytes(self.device)):
            raise InputError(
                f"a rollout would need {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free; "
                "lower rollout_steps, the number of worlds or the size of the image"
            )
