"""An episode in which everything follows from the step's number, so that a slip by one step shows."""

import numpy as np
from gymnasium import spaces

from mattock.recording import Recorder

OBSERVATIONS = spaces.Dict(
    image=spaces.Box(0, 255, (33, 40, 3), np.uint8), state=spaces.Box(-np.inf, np.inf, (2,))
)
ACTIONS = spaces.Dict(camera=spaces.Box(-1e6, 1e6, (2,)), jump=spaces.Discrete(2))


def observation(k):
    rows, columns, colours = np.indices((33, 40, 3))
    image = (rows * 3 + columns * colours + k * 7) % 256
    return {"image": image.astype(np.uint8), "state": np.float32([k, -k])}


def add_step(recorder, k, **more):
    details = {
        "events": [{"kind": "break", "actor": 0, "object": "oak_log", "tick": k}] * (k % 5 == 0),
        "controller": "human" if k % 20 >= 12 else "agent",
        "info": {"score": k + 1},
    }
    recorder.step({"camera": [k, 0.5], "jump": k % 2}, observation(k + 1), k / 4, **details | more)


def record(path, steps, **options):
    with Recorder(path, OBSERVATIONS, ACTIONS, **{"lossless": True} | options) as recorder:
        recorder.start(observation(0), info={"score": 0})
        for k in range(steps):
            add_step(recorder, k)
    return path


def check(recording):
    steps, seen = range(len(recording)), recording.observations()
    for name in "image", "state":
        np.testing.assert_array_equal(seen[name], [observation(k)[name] for k in range(len(steps) + 1)])
    assert recording.actions["camera"].tolist() == [[k, 0.5] for k in steps]
    assert recording.actions["jump"].tolist() == [k % 2 for k in steps]
    assert recording.rewards.tolist() == [k / 4 for k in steps]
    assert recording.controllers.tolist() == ["human" if k % 20 >= 12 else "agent" for k in steps]
    assert [[event.tick for event in step] for step in recording.events] == [
        [k] * (k % 5 == 0) for k in steps
    ]
    assert recording.infos == [{"score": k} for k in range(len(steps) + 1)]
