"""Behavioural cloning: teaches PPO's network to act as recorded players did.

cloning = Cloning(envs, "demonstrations")
for metrics in cloning.learn(Budget(minutes=2)):
    print(metrics)
policy = NetworkPolicy(cloning.network)
"""

import math
import time
from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor
from torch.nn.functional import one_hot

from mattock.learn.actions import ActionDistribution
from mattock.learn.config import Budget, CloningConfig
from mattock.learn.devices import find_device, has_bfloat16, seeded, upload
from mattock.learn.learner import clip_gradients, episode_metrics, mean_losses
from mattock.learn.networks import ActorCritic, NetworkPolicy
from mattock.learn.recorded import Feed, RecordedSteps
from mattock.learn.stepping import Episode, Stepper
from mattock.recording.clips import Paths

_UPDATES_IN_A_ROUND = 32
_VALIDATION_BATCHES = 4
_MAX_GRADIENT_NORM = 5.0
# A camera that never moved would otherwise narrow its Gaussian without end, and drown the other losses.
_LEAST_LOG_STD = math.log(0.1)


class _Guess(NamedTuple):
    """What the network makes of some recorded steps, beside what happened."""

    distribution: ActionDistribution
    values: Tensor
    actions: Tensor
    returns: Tensor

    @property
    def chosen(self) -> Tensor:
        """(steps, choices, options): 1 for what the demonstrator chose."""
        _, choices, options = self.distribution.log_probabilities.shape
        return one_hot(self.actions[:, :choices].long(), options).float()


class Cloning:
    """Trains `network` on the recordings in `data`. It plays in `envs` only to report a score."""

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        data: Paths,
        config: CloningConfig = CloningConfig(),
        *,
        network: ActorCritic | None = None,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.envs, self.config, self.seed, self.device = envs, config, seed, find_device(device)
        spaces = envs.single_observation_space, envs.single_action_space
        self.data = RecordedSteps(
            data,
            *spaces,
            held_out=config.held_out,
            controller=config.controller,
            seed=seed,
            megabytes=config.buffer_megabytes,
            discount=config.discount,
        )
        self.network = (network or ActorCritic(*spaces, seed=seed)).to(self.device).eval()
        self.optimizer = torch.optim.Adam(self.network.parameters(), config.learning_rate, fused=True)
        self.steps = 0
        self.seconds = 0.0
        self._bfloat16 = has_bfloat16(self.device)
        self._times_chosen = torch.zeros(self.network.actor.padding.shape, device=self.device)

    def learn(self, budget: Budget) -> Generator[dict[str, float], None, None]:
        """Until the budget is spent. Its steps are recorded ones, counted each time that they are drawn."""
        seeds = np.random.SeedSequence([self.seed, self.steps]).generate_state(4).tolist()
        env_seed, action_seed, order_seed, dropout_seed = seeds
        self.data.training.random = np.random.default_rng(order_seed)
        plays = self._plays(env_seed, action_seed)
        while budget.spent(self.steps, self.seconds) < 1:
            started, steps, history = time.perf_counter(), self.steps, list[dict[str, Tensor]]()
            with seeded(dropout_seed + steps, self.device):
                while len(history) < _UPDATES_IN_A_ROUND:
                    spent = budget.spent(steps, self.seconds + time.perf_counter() - started)
                    if history and spent >= 1:
                        break
                    learning_rate = self.config.learning_rate * (1 - spent)
                    taken, losses = self._update(learning_rate)
                    steps += taken
                    history.append(losses)
            metrics = mean_losses(history)
            metrics |= self.validate() | episode_metrics(next(plays))
            seconds = time.perf_counter() - started
            speed, self.steps, self.seconds = (steps - self.steps) / seconds, steps, self.seconds + seconds
            yield {
                "steps": self.steps,
                "seconds": self.seconds,
                "steps_per_second": speed,
                "learning_rate": learning_rate,
                **metrics,
            }

    @torch.no_grad()
    def validate(self, batches: int = _VALIDATION_BATCHES) -> dict[str, float]:
        """On steps drawn from the held-out episodes, if there are any."""
        if self.data.validation is None:
            return {}
        guesses = [self._guess(self.data.validation) for _ in range(batches)]
        likelihoods = torch.cat([guess.distribution.log_probability(guess.actions) for guess in guesses])
        metrics = {"held_out_loss": -likelihoods.mean().item()}
        chosen = torch.cat([guess.chosen for guess in guesses])
        if chosen.shape[1]:
            likeliest = torch.cat([guess.distribution.log_probabilities.argmax(-1) for guess in guesses])
            metrics |= _accuracies(chosen, one_hot(likeliest, chosen.shape[-1]))
        return metrics

    def _update(self, learning_rate: float) -> tuple[int, dict[str, Tensor]]:
        self.network.train()
        try:
            guess = self._guess(self.data.training)
        finally:
            self.network.eval()
        distribution, chosen = guess.distribution, guess.chosen
        loss = -distribution.log_probability(guess.actions).mean()
        extra_weights = chosen * (self._weights(chosen) - 1)
        for_rare_actions = -(extra_weights * distribution.log_probabilities).sum((1, 2)).mean()
        value_loss = 0.5 * (guess.values - guess.returns).square().mean()
        total = loss + for_rare_actions + self.config.value_weight * value_loss

        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.zero_grad()
        total.backward()  # type: ignore[no-untyped-call]
        clip_gradients(self.network, total, _MAX_GRADIENT_NORM)
        self.optimizer.step()
        self.network.actor.log_std.data.clamp_(min=_LEAST_LOG_STD)
        losses = {"loss": loss, "value_loss": value_loss, "entropy": distribution.entropy().mean()}
        return len(chosen), {name: value.detach() for name, value in losses.items()}

    def _weights(self, chosen: Tensor) -> Tensor:
        """For each option of each choice, from how often it has come up. Their mean over steps is 1."""
        self._times_chosen += chosen.sum(0)
        times = self._times_chosen
        weights = times.clamp_min(1) ** -self.config.balance
        return weights * times.sum(-1, keepdim=True) / (times * weights).sum(-1, keepdim=True)

    def _guess(self, feed: Feed) -> _Guess:
        network, config = self.network, self.config
        length = 1 if network.memory is None else config.sequence_length
        width = max(1, config.batch_size // length)
        while not (shown := feed.sample(width, length)).acted.any():
            pass
        flat = shown.map(lambda array: array.reshape(length * width, *array.shape[2:]))
        inputs = [upload(array, self.device) for array in flat.observations]
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bfloat16):
            starts = upload(shown.starts, self.device)
            distribution, values, _ = network.unroll(inputs, network.blank_memory(width), starts)
        acted, actions, returns = (
            upload(each, self.device) for each in (flat.acted, flat.actions, flat.returns)
        )
        return _Guess(distribution.of_rows(acted), values[acted], actions[acted], returns[acted])

    def _plays(self, env_seed: int, action_seed: int) -> Generator[list[Episode], None, None]:
        """Each time, the episodes that end in the next few steps."""
        while not self.config.play_steps:
            yield []
        stepper, policy = Stepper(self.envs, env_seed), NetworkPolicy(self.network)
        state = policy.seeded_state(range(action_seed, action_seed + self.envs.num_envs))
        while True:
            episodes = []
            for _ in range(self.config.play_steps):
                actions, state = policy.act(stepper.observations, state, stepper.starts)
                episodes += stepper.step(actions).episodes
            yield episodes


def _accuracies(chosen: Tensor, likeliest: Tensor) -> dict[str, float]:
    """Both are one-hot, as (steps, choices, options)."""
    hits, times = chosen * likeliest, chosen.sum(0)
    counted = times > 0
    # A keyboard has many keys that nobody touched, and being right about those is no skill.
    if (varies := counted.sum(-1, keepdim=True) > 1).any():
        counted &= varies
    return {
        "held_out_accuracy": hits.sum(-1).prod(-1).mean().item(),
        "held_out_balanced_accuracy": (hits.sum(0)[counted] / times[counted]).mean().item(),
    }
