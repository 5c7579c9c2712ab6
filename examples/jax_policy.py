"""A policy written in JAX. Its weights are untrained: put your own in `parameters`.

mattock eval examples/jax_policy.py:ConvPolicy --env treechop
mattock video examples/jax_policy.py:ConvPolicy --env treechop
"""

import jax
import jax.numpy as jnp
import numpy as np

CHANNELS = 16


def logits_of(parameters, image):
    pixels = image[None] / 127.5 - 1
    layout = ("NHWC", "HWIO", "NHWC")
    features = jax.lax.conv_general_dilated(pixels, parameters["kernel"], (4, 4), "VALID", None, None, layout)
    return jax.nn.relu(features[0]).mean(axis=(0, 1)) @ parameters["head"]


@jax.jit
def choose(parameters, images, keys):
    def choose_one(image, key):
        key, for_now = jax.random.split(key)
        return jax.random.categorical(for_now, logits_of(parameters, image)), key

    return jax.vmap(choose_one)(images, keys)


class ConvPolicy:
    """Its state is a random key for each slot, so an episode does not depend on the rest of its batch."""

    env_options = {"observe": ["image"]}

    def __init__(self, envs):
        colours, actions = envs.single_observation_space.shape[-1], int(envs.single_action_space.n)
        draw, keys = jax.nn.initializers.he_normal(), jax.random.split(jax.random.key(0))
        self.parameters = {
            "kernel": draw(keys[0], (8, 8, colours, CHANNELS)),
            "head": draw(keys[1], (CHANNELS, actions)),
        }

    def initial_state(self, batch_size):
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds):
        return jnp.stack([jax.random.key(seed) for seed in seeds])

    def act(self, observations, state, reset):
        actions, state = choose(self.parameters, observations, state)
        return np.asarray(actions), state
