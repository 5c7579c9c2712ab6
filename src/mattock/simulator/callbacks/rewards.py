"""Pays for rises in the player's statistics."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.simulator.callbacks.callback import (
    MinecraftCallback,
    Observation,
    Sim,
    Transition,
)
from mattock.simulator.inner_env import Info
from mattock.simulator.names import block_name, item_name, mob_name
from mattock.simulator.settings import Entry, fields, listed
from mattock.simulator.statistics import CUSTOM_NAMES


def _custom_name(text: Any) -> str:
    return checks.choice("custom statistic", text, CUSTOM_NAMES)


_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "mine_block": block_name,
    "kill_entity": mob_name,
    **dict.fromkeys(("pickup", "craft_item", "use_item", "break_item"), item_name),
    "custom": _custom_name,
}


class RewardsCallback(MinecraftCallback):
    """Entries are `{event, objects, reward, identity, max_reward_times}`.

    Each pays at most once a step, and those of one identity share a count. The total replaces the reward.
    """

    def __init__(self, reward_cfg: Sequence[Entry]) -> None:
        self.reward_cfg = listed("reward_cfg", reward_cfg)
        self._bounties = [_read_bounty(entry) for entry in self.reward_cfg]
        self._payments: Counter[Any] = Counter()
        self._counts: list[list[float]] = []

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        self._payments.clear()
        self._counts = self._read_counts(info)
        return obs, info

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        earlier, self._counts, reward = self._counts, self._read_counts(info), 0.0
        for bounty, before, now in zip(self._bounties, earlier, self._counts, strict=True):
            rises = accumulate(new - old for old, new in zip(before, now, strict=True))
            if max(rises) > 0 and self._payments[bounty.identity] < bounty.most:
                self._payments[bounty.identity] += 1
                reward += bounty.reward
        return obs, reward, terminated, truncated, info

    def _read_counts(self, info: Info) -> list[list[float]]:
        return [[float(info[each.event].get(name, 0)) for name in each.objects] for each in self._bounties]


class _Bounty(NamedTuple):
    event: str
    objects: list[str]
    reward: float
    identity: Any
    most: float


def _read_bounty(entry: Entry) -> _Bounty:
    event, objects, reward, identity, most = fields(
        "reward_cfg", entry, "event", "objects", "reward", "identity", "max_reward_times"
    )
    if event == "damage_dealt":
        raise InputError("that table stays empty; use the event 'custom' with the object 'damage_dealt'")
    event = checks.choice("reward event", event, _SPELLINGS)
    objects = [_SPELLINGS[event](name) for name in listed("objects", objects, may_be_empty=False)]
    most = most if most == np.inf else checks.number("max_reward_times", most, 0)
    return _Bounty(event, objects, checks.number("reward", reward), identity, most)
