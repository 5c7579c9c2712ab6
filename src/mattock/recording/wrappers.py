"""Wrappers that record every episode of an env."""

import copy
import itertools
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol, SupportsFloat, runtime_checkable

import gymnasium
from gymnasium import Space, spaces
from pettingzoo.utils import BaseParallelWrapper

from mattock.errors import InputError
from mattock.recording.recorder import Recorder
from mattock.recording.shelf import Shelf
from mattock.stored_spaces import describe_space


@runtime_checkable
class Recordable(Protocol):
    """What an env can tell a recording beyond its spaces. It is optional."""

    def last_events(self) -> Sequence[Any]:
        """The events of the latest step."""

    def describe_episode(self) -> dict[str, Any]:
        """Any of a `Recorder`'s `env`, `options`, `fps`, `action_names` and `metadata`."""


class RecordEpisodes(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Records each episode of any Gymnasium env to a new numbered folder in `folder`.

    `render` also keeps what `env.render()` shows. Set `controller` whenever someone else takes over.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        folder: str | os.PathLike[str],
        *,
        lossless: bool = False,
        render: bool = False,
        info_keys: Collection[str] = ("score",),
        controller: str = "agent",
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            folder=str(folder),
            lossless=lossless,
            render=render,
            info_keys=info_keys,
            controller=controller,
        )
        gymnasium.Wrapper.__init__(self, env)
        if render and env.render_mode != "rgb_array":
            raise InputError("render=True needs an env that was made with render_mode='rgb_array'")
        self.controller, self._renders = controller, render
        self._spaces = {"player_0": (env.observation_space, env.action_space)}
        self._episodes = _Episodes(env, folder, self._spaces, lossless, info_keys)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._episodes.end()
        observation, info = self.env.reset(seed=seed, options=options)
        own_actions = self.env.action_space == self.env.unwrapped.action_space
        self._episodes.begin(seed, own_actions)
        self._episodes.join("player_0", observation, info, self._view())
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        chosen = copy.deepcopy(action)  # some envs rewrite it
        result = self.env.step(action)
        events = self._episodes.last_events()
        self._episodes.step("player_0", chosen, *result, events, self.controller, self._view())
        if result[2] or result[3]:
            self._episodes.end()
        return result

    def _view(self) -> Any:
        return self.env.render() if self._renders else None

    def close(self) -> None:
        try:
            self._episodes.end()
        finally:
            super().close()


class RecordParallelEpisodes(BaseParallelWrapper):  # type: ignore[misc]
    """As `RecordEpisodes`, for a PettingZoo parallel env. `controllers` has a name for each agent."""

    def __init__(
        self,
        env: Any,
        folder: str | os.PathLike[str],
        *,
        lossless: bool = False,
        info_keys: Collection[str] = ("score",),
    ) -> None:
        super().__init__(env)
        self.controllers: dict[Any, str] = dict.fromkeys(env.possible_agents, "agent")
        self._spaces = {
            str(agent): (env.observation_space(agent), env.action_space(agent))
            for agent in env.possible_agents
        }
        self._episodes = _Episodes(env, folder, self._spaces, lossless, info_keys)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        self._episodes.end()
        observations, infos = self.env.reset(seed=seed, options=options)
        own_actions = all(
            self.env.action_space(agent) == self.env.unwrapped.action_space(agent)
            for agent in self.env.agents
        )
        self._episodes.begin(seed, own_actions)
        for agent in self.env.agents:
            self._episodes.join(str(agent), observations[agent], infos.get(agent, {}))
        return observations, infos

    def step(self, actions: dict[Any, Any]) -> tuple[Any, Any, Any, Any, Any]:
        acting, chosen = list(self.env.agents), copy.deepcopy(actions)
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        events = self._episodes.last_events()
        for agent in acting:
            result = (
                observations[agent],
                rewards[agent],
                terminated[agent],
                truncated[agent],
                infos.get(agent, {}),
            )
            self._episodes.step(
                str(agent), chosen[agent], *result, events, self.controllers.get(agent, "agent")
            )
        for agent in self.env.agents:
            if agent not in acting:
                self._episodes.join(str(agent), observations[agent], infos.get(agent, {}))
        if not self.env.agents:
            self._episodes.end()
        return observations, rewards, terminated, truncated, infos

    def close(self) -> None:
        try:
            self._episodes.end()
        finally:
            self.env.close()


class _Episodes:
    """An episode gets its folder at its first step, so that a spare reset leaves nothing behind."""

    def __init__(
        self,
        env: Any,
        folder: str | os.PathLike[str],
        player_spaces: Mapping[str, tuple[Space[Any], Space[Any]]],
        lossless: bool,
        info_keys: Collection[str],
    ) -> None:
        self._env, self._spaces = env, player_spaces
        self._source = env.unwrapped if isinstance(env.unwrapped, Recordable) else None
        self._lossless, self._info_keys = lossless, [info_keys] if isinstance(info_keys, str) else info_keys
        for space in itertools.chain(*player_spaces.values()):
            describe_space(space)
        self._shelf = Shelf(folder)
        self._recorder: Recorder | None = None
        self._description: dict[str, Any] = {}
        self._waiting: list[dict[str, Any]] = []

    def begin(self, seed: int | None, own_actions: bool) -> None:
        spec, metadata = getattr(self._env.unwrapped, "spec", None), self._env.metadata
        self._description = {
            "env": spec.id if spec else metadata.get("name", type(self._env.unwrapped).__name__),
            "options": spec.kwargs if spec else {},
            "fps": metadata.get("render_fps") or 20,
            **(self._source.describe_episode() if self._source else {}),
            "seed": seed,
            "lossless": self._lossless,
        }
        if not own_actions:
            self._description["action_names"] = None

    def join(self, player: str, observation: Any, info: Mapping[str, Any], view: Any = None) -> None:
        first = copy.deepcopy({"observation": observation, "info": self._kept(info), "view": view})
        self._waiting.append(first | {"player": player, "spaces": self._spaces[player]})
        if self._recorder is not None:
            self._recorder.start(**self._waiting.pop())

    def last_events(self) -> Sequence[Any]:
        return self._source.last_events() if self._source else ()

    def step(
        self,
        player: str,
        action: Any,
        observation: Any,
        reward: Any,
        terminated: bool,
        truncated: bool,
        info: Mapping[str, Any],
        events: Sequence[Any],
        controller: str,
        view: Any = None,
    ) -> None:
        info, space = self._kept(info), self._spaces[player][1]
        if isinstance(space, spaces.Dict) and isinstance(action, Mapping) and action.keys() - space.keys():
            # The env took these keys though its space lacks them, as MineRL's does "chat".
            info["action"] = {key: action[key] for key in action if key not in space.spaces}
            action = {key: action[key] for key in action if key in space.spaces}
        try:
            if self._waiting:
                self._recorder = self._shelf.new_recorder(*self._waiting[0]["spaces"], **self._description)
                while self._waiting:
                    self._recorder.start(**self._waiting.pop(0))
            if self._recorder is not None:
                details = {"events": events, "controller": controller, "view": view, "info": info}
                self._recorder.step(
                    action, observation, reward, terminated, truncated, player=player, **details
                )
        except BaseException:  # the env has moved on, so later steps would not line up
            self.end()
            raise

    def _kept(self, info: Mapping[str, Any]) -> dict[str, Any]:
        return {key: info[key] for key in self._info_keys if key in info}

    def end(self) -> None:
        recorder, self._recorder, self._waiting = self._recorder, None, []
        if recorder is not None:
            recorder.close()
