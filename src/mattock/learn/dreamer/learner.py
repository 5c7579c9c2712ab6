"""Trains a world model, and an agent inside it, on any Gymnasium vector env.

dreamer = Dreamer(envs)
for metrics in dreamer.learn(Budget(minutes=20)):
    print(metrics)
policy = NetworkPolicy(dreamer.network)
"""

import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.config import Budget
from mattock.learn.devices import find_device, free_bytes, seeded
from mattock.learn.dreamer.behaviour import imagination_loss, replayed_value_loss
from mattock.learn.dreamer.collecting import Collector
from mattock.learn.dreamer.config import DreamerConfig
from mattock.learn.dreamer.model import Batch
from mattock.learn.dreamer.network import DreamerNetwork
from mattock.learn.experience import Replay, Steps
from mattock.learn.learner import clip_gradients, episode_metrics, mean_losses
from mattock.learn.recorded import RecordedSteps
from mattock.learn.spaces import bytes_in
from mattock.learn.stepping import Episode

_UPDATES_IN_A_ROUND = 16
_MOST_STEPS_IN_A_ROUND = 4096
_SLOW_CRITIC_RATE = 0.02
_REPLAYED_VALUE_WEIGHT = 0.3
_MODEL_GRADIENT_NORM, _BEHAVIOUR_GRADIENT_NORM = 200.0, 10.0

Progress: TypeAlias = tuple[int, list[Episode], list[dict[str, Tensor]]]
"""Steps taken, the episodes that ended, and the losses of each update that was made."""


class Dreamer:
    """Trains `network`, by default a new `DreamerNetwork`, on what it plays in `envs`.

    Folders of recordings in `data` fill half of each batch. Unless it `learns_policy`, only the model is
    trained, and then from `data` alone if there is any; a step is then one that is learned from.
    """

    def __init__(
        self,
        envs: VectorEnv[Any, Any, Any],
        config: DreamerConfig = DreamerConfig(),
        *,
        network: DreamerNetwork | None = None,
        data: Sequence[str | Path] = (),
        learns_policy: bool = True,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        self.envs, self.config, self.seed = envs, config, seed
        self.device = find_device(device)
        self._learns_policy, self._plays = learns_policy, learns_policy or not data
        if self._plays:
            self._require_room()
        spaces = envs.single_observation_space, envs.single_action_space
        self.network = network = (network or DreamerNetwork(*spaces, config, seed=seed)).to(self.device)
        self._recorded = RecordedSteps(data, *spaces, seed=seed) if data else None
        self._behaviour = nn.ModuleList([network.actor_layers, network.actor, network.critic])
        groups = [
            {"params": list(network.model.parameters()), "lr": config.learning_rate},
            {"params": list(self._behaviour.parameters()), "lr": config.policy_learning_rate},
        ]
        self.optimizer = torch.optim.Adam(groups, fused=True)
        self.steps = 0
        self.seconds = 0.0

    def learn(self, budget: Budget) -> Generator[dict[str, float], None, None]:
        """Learn until the budget is spent, yielding each round's metrics. The replay starts empty."""
        seeds = np.random.SeedSequence([self.seed, self.steps])  # A resumed run meets new worlds.
        env_seed, torch_seed, replay_seed = seeds.generate_state(3).tolist()
        random = np.random.default_rng(replay_seed)
        if self._recorded is not None:
            self._recorded.training.random = random
        work = self._play(env_seed, random) if self._plays else self._study()
        first_step, has_learned = self.steps, False
        while budget.spent(self.steps, self.seconds) < 1:
            started, steps = time.perf_counter(), 0
            episodes, losses = list[Episode](), list[dict[str, Tensor]]()
            with seeded(torch_seed + self.steps, self.device):
                while (
                    len(losses) < _UPDATES_IN_A_ROUND
                    and steps < _MOST_STEPS_IN_A_ROUND
                    and budget.spent(self.steps + steps, self.seconds + time.perf_counter() - started) < 1
                ) or not steps:
                    taken, ended, updates = next(work)
                    steps += taken
                    episodes += ended
                    losses += updates
                held_out = self._held_out_losses()
            seconds = time.perf_counter() - started
            self.steps += steps
            self.seconds += seconds
            has_learned |= bool(losses)
            yield {
                "steps": self.steps,
                "seconds": self.seconds,
                "steps_per_second": steps / seconds,
                **episode_metrics(episodes),
                **mean_losses(losses),
                **held_out,
            }
        if self.steps > first_step and not has_learned:
            warnings.warn(
                f"nothing was learned: the budget ended after {self.steps - first_step:,} steps, before the "
                f"first update; raise it, or lower --dreamer.warmup-steps from {self.config.warmup_steps:,}",
                stacklevel=2,
            )

    def _update(self, steps: Steps) -> dict[str, Tensor]:
        """One gradient step on these (time, batch) steps, and on dreams that start from them."""
        network, config, batch = self.network, self.config, Batch.of(steps, self.device)
        loss, parts, features = network.model.loss(batch, config)
        if self._learns_policy:
            ongoing = features.detach()[~batch.terminated]
            origins = ongoing[torch.randint(len(ongoing), (config.dreams,), device=self.device)]
            dream_loss, dream_parts = imagination_loss(network, origins, config)
            real_loss = replayed_value_loss(network, batch, features, config)
            loss, parts = loss + dream_loss + _REPLAYED_VALUE_WEIGHT * real_loss, parts | dream_parts

        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        clip_gradients(network.model, loss, _MODEL_GRADIENT_NORM)
        clip_gradients(self._behaviour, loss, _BEHAVIOUR_GRADIENT_NORM)
        self.optimizer.step()
        with torch.no_grad():
            for slow, quick in zip(
                network.slow_critic.parameters(), network.critic.parameters(), strict=True
            ):
                slow.lerp_(quick, _SLOW_CRITIC_RATE)
        return {name: value.detach() for name, value in parts.items()}

    def _play(self, env_seed: int, random: np.random.Generator) -> Iterator[Progress]:
        config, replay = self.config, Replay(self.config.replay_steps, self.envs.num_envs)
        collector, played, owed = Collector(self.envs, self.network, replay, env_seed), 0, 0.0
        while True:
            taken, episodes = collector.step()
            played += taken
            if played > config.warmup_steps and replay.count_runs(config.sequence_length):
                owed += taken * config.train_ratio / (config.sequences * config.sequence_length)
            updates, owed = divmod(owed, 1)
            yield taken, episodes, [self._update(self._draw(replay, random)) for _ in range(int(updates))]

    def _study(self) -> Iterator[Progress]:
        assert self._recorded is not None
        size, length = self.config.sequences, self.config.sequence_length
        while True:
            yield size * length, [], [self._update(self._recorded.training.sample(size, length))]

    def _draw(self, replay: Replay, random: np.random.Generator) -> Steps:
        size, length = self.config.sequences, self.config.sequence_length
        if self._recorded is None:
            return replay.sample(size, length, random)
        played = replay.sample(size // 2, length, random)
        shown = self._recorded.training.sample(size - size // 2, length)
        recorded = Steps(shown.observations, shown.actions, shown.rewards, shown.starts, shown.terminated)
        return played.map(lambda *both: np.concatenate(both, axis=1), recorded)

    @torch.no_grad()
    def _held_out_losses(self) -> dict[str, float]:
        if self._recorded is None or self._recorded.validation is None:
            return {}
        steps = self._recorded.validation.sample(self.config.sequences, self.config.sequence_length)
        parts = self.network.model.loss(Batch.of(steps, self.device), self.config)[1]
        return {f"held_out_{name}": value.item() for name, value in parts.items()}

    def _require_room(self) -> None:
        config, envs = self.config, self.envs
        if config.replay_steps < (least := envs.num_envs * config.sequence_length):
            raise InputError(
                f"replay_steps must hold a run of sequence_length for each env, so at least {least:,}"
            )
        observation = bytes_in(envs.single_observation_space)
        if (needed := config.replay_steps * observation) > (free := free_bytes(torch.device("cpu"))):
            raise InputError(
                f"the replay would need {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free; "
                "lower --dreamer.replay-steps or the size of the image"
            )
