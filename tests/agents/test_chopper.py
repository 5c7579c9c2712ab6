import numpy as np

import mattock
from mattock.agents.chopper import Chopper


def test_the_scripted_chopper_chops_on_every_world():
    envs = mattock.make_vec("treechop", 6, split="eval", **Chopper.env_options)
    policy = mattock.load_policy("scripted", envs)
    observations, state = envs.reset(seed=0)[0], policy.initial_state(6)
    for step in range(250):
        actions, state = policy.act(observations, state, np.full(6, step == 0))
        observations, _, _, truncated, info = envs.step(actions)
    assert truncated.all()
    assert info["score"].min() >= 15 and info["score"].mean() >= 22
