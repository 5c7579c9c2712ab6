"""The ranges of a sweep, and how its settings reach a learner."""

import dataclasses
import json
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from mattock.envs.options import parse_options
from mattock.envs.registry import options_of
from mattock.errors import InputError, unknown_name
from mattock.experiments.lava_maze.tuning import MazeTrial
from mattock.learn.config import TrainConfig
from mattock.learn.inheritance import inherit
from mattock.learn.settings import flat_settings

TRAINING_RANGES = {
    "ppo": {
        "ppo.learning_rate": "1e-4:1e-2:log",
        "ppo.entropy_weight": "1e-3:1e-1:log",
        "ppo.discount": "0.9:0.999",
        "ppo.gae_lambda": "0.7:0.98",
    },
    "bc": {"bc.learning_rate": "1e-4:1e-2:log", "bc.balance": "0.0:1.0"},
    "dreamer": {
        "dreamer.learning_rate": "1e-4:3e-3:log",
        "dreamer.policy_learning_rate": "3e-5:1e-3:log",
        "dreamer.entropy_weight": "3e-4:3e-2:log",
    },
}
MAZE_RANGES = {
    "method": "q_learning,sarsa",
    "n": "1,2,4",
    "step_size": "0.5,0.75,1",
    "epsilon": "0,0.01,0.1",
    "discount": "0.999,1",  # 0.99 learns sooner, but then a detour to an early item can beat the best route
    "optimism": "0,0.5,1,2",
}


def parse_range(name: str, text: str) -> BaseDistribution:
    """ "1:8" is whole numbers, "0.1:0.5" reals, "1e-4:1e-2:log" on a log scale, and "a,b,c" a choice."""
    problem = InputError(f"{name} must be LOW:HIGH, LOW:HIGH:log or A,B,C, with LOW below HIGH, not {text!r}")
    if not isinstance(text, str) or not text.strip():
        raise problem
    if ":" not in text:
        return CategoricalDistribution(list(dict.fromkeys(_scalar(part) for part in text.split(","))))
    low, high, *scale = (_scalar(part) for part in text.lower().split(":"))
    are_numbers = all(type(end) in (int, float) and abs(end) < 1e18 for end in (low, high))
    if not are_numbers or scale not in ([], ["log"]) or not low < high:
        raise problem
    if scale and low <= 0:
        raise InputError(f"{name} is on a log scale, so it must stay above 0")
    if isinstance(low, int) and isinstance(high, int):
        return IntDistribution(low, high, log=bool(scale))
    return FloatDistribution(low, high, log=bool(scale))


def _scalar(text: str) -> Any:
    text = text.strip()
    for parse in int, float:
        with suppress(ValueError):
            if math.isfinite(number := parse(text[:400])):
                return number
    return json.loads(text.lower()) if text.lower() in ("true", "false") else text


def extremes(distribution: BaseDistribution) -> list[Any]:
    if isinstance(distribution, CategoricalDistribution):
        return list(distribution.choices)
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    return [distribution.low, distribution.high]


def apply_settings(
    settings: Mapping[str, Any], config: TrainConfig, env_options: Mapping[str, Any], env: str
) -> tuple[TrainConfig, dict[str, Any]]:
    """Names are those of `train`'s flags, such as "ppo.clip", or an env option after "env."."""
    tables, options = dataclasses.asdict(config), dict(env_options)
    known = ["worlds", *(f"env.{name}" for name in options_of(env).__struct_fields__)]
    known += [name for name in flat_settings("", {}, config) if "." in name]
    for name, value in settings.items():
        if name.replace("-", "_") not in known:
            raise unknown_name("setting", name, known)
        table, _, key = name.replace("-", "_").rpartition(".")
        (options if table == "env" else tables[table] if table else tables)[key] = value
    parse_options(options, env)
    try:
        return msgspec.convert(tables, TrainConfig), options
    except msgspec.ValidationError as error:
        raise InputError(f"cannot use {dict(settings)}: {error}") from None


def fit_to_training(
    name: str, distribution: BaseDistribution, config: TrainConfig, env_options: Mapping[str, Any], env: str
) -> BaseDistribution:
    """Refuses a range that training cannot use or would ignore. "0:1" becomes real where the setting is."""
    if name.replace("-", "_") in ("env.max_ticks", "env.players"):
        raise InputError(f"{name} changes what a score means, so trials that differ in it do not compare")
    for value in extremes(distribution):
        inherit(env, *apply_settings({name: value}, config, env_options, env))
    return _real_if(flat_settings("", {}, config).get(name.replace("-", "_")), distribution)


def fit_to_maze(name: str, distribution: BaseDistribution, learner: MazeTrial) -> BaseDistribution:
    for value in extremes(distribution):
        learner.lesson({name: value})
    return _real_if(getattr(learner.learning({}), name.replace("-", "_")), distribution)


def _real_if(usual: object, distribution: BaseDistribution) -> BaseDistribution:
    if isinstance(distribution, IntDistribution) and isinstance(usual, float):
        return FloatDistribution(distribution.low, distribution.high, log=distribution.log)
    return distribution
