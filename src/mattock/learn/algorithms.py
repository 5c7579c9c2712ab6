"""From a run's config to its network and its learner."""

from typing import TYPE_CHECKING, Any

from gymnasium.vector import VectorEnv

from mattock.learn.cloning import Cloning
from mattock.learn.config import WITH_WORLD_MODEL
from mattock.learn.learner import Learner
from mattock.learn.networks import ActorCritic
from mattock.learn.ppo import PPO
from mattock.learn.runs import RunConfig
from mattock.learn.team import Team

if TYPE_CHECKING:
    from mattock.learn.dreamer.network import DreamerNetwork


def new_network(config: RunConfig) -> "ActorCritic | DreamerNetwork":
    return _new_world_model(config) if config.training.algo in WITH_WORLD_MODEL else _new_actor_critic(config)


def new_learner(config: RunConfig, envs: VectorEnv[Any, Any, Any], device: str, team: Team) -> Learner:
    """Untrained. A checkpoint brings the weights to start from."""
    training = config.training
    if training.algo in WITH_WORLD_MODEL:
        from mattock.learn.dreamer.learner import Dreamer

        return Dreamer(
            envs,
            training.dreamer,
            network=_new_world_model(config),
            data=training.data,
            learns_policy=training.algo == "dreamer",
            seed=training.seed,
            device=device,
        )
    network = _new_actor_critic(config)
    if training.algo == "bc":
        return Cloning(envs, training.data, training.bc, network=network, seed=training.seed, device=device)
    anchor = None if training.init is None else _new_actor_critic(config)
    return PPO(
        envs, training.ppo, network=network, anchor=anchor, seed=training.seed, device=device, _team=team
    )


def _new_actor_critic(config: RunConfig) -> ActorCritic:
    return ActorCritic(*config.spaces(), config.training.network, config.training.seed)


def _new_world_model(config: RunConfig) -> "DreamerNetwork":
    from mattock.learn.dreamer.network import DreamerNetwork

    training = config.training
    return DreamerNetwork(*config.spaces(), training.dreamer, training.network, training.seed)
