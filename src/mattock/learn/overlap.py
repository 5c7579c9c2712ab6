"""Collects the next rollout in a thread, while the caller learns from this one."""

from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import TypeVar

import torch

from mattock.learn.networks import ActorCritic

T = TypeVar("T")


def collect_ahead(collect: Callable[[ActorCritic], T], network: ActorCritic) -> Generator[T, None, None]:
    """Rollouts by a copy of `network` that is one update behind. Close this before the envs."""
    player, device = deepcopy(network), network.device
    # On the update's stream, each action would queue behind a whole gradient step.
    stream = torch.cuda.Stream(device) if device.type == "cuda" else None  # type: ignore[no-untyped-call]

    def play() -> T:
        if stream is None:
            return collect(player)
        stream.wait_stream(torch.cuda.default_stream(device))  # for the new weights
        with torch.cuda.stream(stream):
            rollout = collect(player)
        stream.synchronize()
        return rollout

    with ThreadPoolExecutor(1, "rollouts") as thread:
        rollout = play()
        while True:
            player.load_state_dict(network.state_dict())
            coming = thread.submit(play)
            yield rollout
            rollout = coming.result()
