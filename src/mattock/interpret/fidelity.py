"""How true are a world model's dreams? Imagined frames against the real ones, under the same actions."""

import math
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.envs.registry import engine_of, make_vec
from mattock.errors import InputError
from mattock.experiments.checked_policy import act
from mattock.experiments.intervals import Estimate
from mattock.interpret.resampling import Floats, estimate, resampled, sums_by_world
from mattock.interpret.samples import joined, pictures_of
from mattock.interpret.specimen import NotApplicable, Specimen, count_of, rows_of
from mattock.learn.dreamer.imagination import Imagination
from mattock.policy import RandomPolicy, starting_state

MODEL, LAST_FRAME, MEAN_FRAME, SHUFFLED = "model", "last_frame", "mean_frame", "shuffled_actions"
CONTROLS = LAST_FRAME, MEAN_FRAME, SHUFFLED

_LEAST_LEAD = 0.01  # of a control's error
_CLIPS, _SHOWN_CLIPS = 4, 3
_MOST_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Fidelity:
    """Errors are root mean squares over pixels, from 0 to 255, for the "model" and for each control."""

    actions: str  # "own" or "random"
    context: int
    worlds: int
    clips: int
    errors: dict[str, Estimate]  # over all imagined steps
    by_step: dict[str, list[Estimate]]
    leads: dict[str, Estimate]  # each control's error less the model's, on the same worlds
    # A clip from each of the first worlds, as (clips, steps, height, width, 3), from the last seen frame on.
    real: NDArray[np.uint8] = field(repr=False)
    imagined: NDArray[np.uint8] = field(repr=False)

    @property
    def horizon(self) -> int:
        return len(self.by_step[MODEL])

    @property
    def beaten(self) -> list[str]:
        """The controls that it leads by 1% of their error, over the whole interval."""
        return [name for name in CONTROLS if self.leads[name].low > _LEAST_LEAD * self.errors[name].value]

    @property
    def is_faithful(self) -> bool:
        return len(self.beaten) == len(CONTROLS)


class _Play(NamedTuple):
    """Row `step * seats + seat` has an observation, and the action that was then taken."""

    observations: Any
    actions: Any
    starts: NDArray[np.bool_]  # (steps, seats)
    players: int


def measure_fidelity(
    specimen: Specimen,
    actions: str | None = None,
    *,
    worlds: int = 64,
    context: int = 5,
    horizon: int = 15,
    dreams: int = 1,
    seed: int = 0,
) -> Fidelity:
    """Episodes in unseen worlds are cut into clips. The model sees `context` frames, and imagines `horizon`.

    `actions` are the policy's "own" or "random"; by default its own, unless the run trained none. Several
    `dreams` of a clip are averaged, which leaves out the error that comes from drawing just one future.
    """
    network = specimen._require_world_model()
    specimen._require_image()
    usual = "own" if specimen._has_trained_actor else "random"
    actions = checks.choice("actions", actions or usual, ("own", "random"))
    context, horizon = (
        checks.integer("context", context, 1, 1000),
        checks.integer("horizon", horizon, 1, 1000),
    )
    dreams = checks.integer("dreams", dreams, 1, 1000)
    play = _play(specimen, actions, checks.integer("worlds", worlds, 4, 1024), context + horizon, seed)
    rows, is_real = _cut_into_clips(play.starts, context, horizon)
    world_of = rows[:, 0] % play.starts.shape[1] // play.players
    if len(np.unique(world_of)) < 4:
        raise NotApplicable(f"its episodes end within the {context} frames that the model is shown")
    # A step that few worlds reach would have no sound interval.
    horizon = int(((sums_by_world(world_of, is_real) > 0).mean(axis=0) >= 0.5).sum())
    rows, is_real = rows[:, : context + horizon], is_real[:, :horizon]

    def dream(action_rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        total = sum(dream_once(action_rows, seed + draw).astype(np.float32) for draw in range(dreams))
        return np.asarray(np.rint(total / dreams), np.uint8)

    def dream_once(action_rows: NDArray[np.intp], draw: int) -> NDArray[np.uint8]:
        imagination = Imagination(network, rows_of(play.observations, rows[:, 0]), draw)
        for before, now in zip(rows.T[: context - 1], rows.T[1:context], strict=True):
            imagination.watch(rows_of(play.actions, before), rows_of(play.observations, now))
        frames = [pictures_of(specimen, imagination.observations())]
        for step in action_rows.T:
            imagination.imagine(rows_of(play.actions, step))
            frames.append(pictures_of(specimen, imagination.observations()))
        return np.stack(frames, axis=1)

    taken = rows[:, context - 1 : -1]
    shuffled = taken.copy()
    shuffled[is_real] = np.random.default_rng(0).permutation(taken[is_real])
    real, imagined = pictures_of(specimen, play.observations)[rows[:, context - 1 :]], dream(taken)
    guesses: dict[str, NDArray[Any]] = {
        MODEL: imagined[:, 1:],
        LAST_FRAME: real[:, :1],
        MEAN_FRAME: _mean_of_other_worlds(real[:, 1:], is_real, world_of)[:, None],
        SHUFFLED: dream(shuffled)[:, 1:],
    }
    squares = {
        name: sums_by_world(world_of, _mean_squares(guess, real[:, 1:]) * is_real)
        for name, guess in guesses.items()
    }
    counts = sums_by_world(world_of, is_real)

    def lead(control: Floats, model: Floats, count: Floats) -> Floats:
        return _root_mean(control, count) - _root_mean(model, count)

    totals, total_counts = {name: each.sum(axis=1) for name, each in squares.items()}, counts.sum(axis=1)
    whole = np.flatnonzero(is_real[:, -1])
    shown = whole[np.unique(world_of[whole], return_index=True)[1][:_SHOWN_CLIPS]]
    return Fidelity(
        actions,
        context,
        len(counts),
        len(rows),
        {name: estimate(_root_mean, each, total_counts) for name, each in totals.items()},
        {
            name: [Estimate(*ends) for ends in np.transpose(resampled(_root_mean, each, counts)).tolist()]
            for name, each in squares.items()
        },
        {name: estimate(lead, totals[name], totals[MODEL], total_counts) for name in CONTROLS},
        real[shown],
        imagined[shown],
    )


def _play(specimen: Specimen, actions: str, worlds: int, clip_length: int, seed: int) -> _Play:
    entrant, options, example = specimen._setting.entrant, specimen.options, specimen._setting.example
    if not (engine := engine_of(entrant.scenario)).is_native:
        worlds = min(worlds, engine.usual_worlds)
    parts = example.values() if isinstance(example, dict) else [example]
    clip_bytes = sum(part.nbytes for part in parts) / count_of(example) * clip_length * options.players
    if 4 * clip_bytes > 8 * _MOST_BYTES:
        raise InputError(f"clips of {clip_length:,} of these observations take too much memory; shorten them")
    worlds = max(min(worlds // options.players, math.floor(_MOST_BYTES / clip_bytes)), 4)
    steps = clip_length * max(min(math.floor(_MOST_BYTES / (worlds * clip_bytes)), _CLIPS), 1)
    seen, taken, starts = [], [], []
    settings: dict[str, Any] = entrant.env_options | {"copy": True, "autoreset_mode": "same_step"}
    with closing(make_vec(entrant.scenario, worlds=worlds, **settings)) as envs:
        seeds = [checks.env_seed(seed) * worlds + index for index in range(worlds)]
        policy = specimen.policy if actions == "own" else RandomPolicy(envs)
        state = starting_state(policy, seeds, envs.players)
        (observations, _), is_first = envs.reset(seed=seeds), np.ones(envs.num_envs, np.bool_)
        was_playing = is_first
        for _ in range(steps):
            chosen, state = act(policy, observations, state, is_first)
            seen.append(observations)
            taken.append(chosen)
            starts.append(is_first)
            observations, _, terminated, truncated, info = envs.step(chosen)
            # A player who is out waits for the rest of their world, and begins anew when it does.
            is_first, was_playing = terminated | truncated | ~was_playing, info.get("active", was_playing)
    return _Play(joined(seen), joined(taken), np.array(starts), envs.players)


def _cut_into_clips(
    starts: NDArray[np.bool_], context: int, horizon: int
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The rows of each clip, and which of its imagined steps are still within its episode."""
    (steps, seats), offsets, clips = starts.shape, np.arange(context + horizon), []
    for seat in range(seats):
        firsts = np.flatnonzero(starts[:, seat]).tolist()
        for first, end in zip(firsts, [*firsts[1:], steps], strict=True):
            clips += [(seat, start, end) for start in range(first, end - context, len(offsets))]
    seat_of, start_of, end_of = np.array(clips, np.intp).reshape(-1, 3).T[..., None]
    times = start_of + offsets
    return np.minimum(times, end_of - 1) * seats + seat_of, (times < end_of)[:, context:]


def _mean_of_other_worlds(
    frames: NDArray[np.uint8], is_real: NDArray[np.bool_], world_of: NDArray[np.intp]
) -> Floats:
    """For each clip."""
    totals = np.array([clip[kept].sum(axis=0) for clip, kept in zip(frames, is_real, strict=True)])
    sums, counts = sums_by_world(world_of, totals), sums_by_world(world_of, is_real.sum(axis=1))
    means = (sums.sum(axis=0) - sums) / (counts.sum() - counts)[:, None, None, None]
    return np.asarray(means[np.unique(world_of, return_inverse=True)[1]])


def _mean_squares(guesses: NDArray[Any], real: NDArray[np.uint8]) -> Floats:
    """A clip at a time, to bound the memory."""
    pairs = zip(guesses, real, strict=True)
    return np.array(
        [np.square(guess.astype(np.float32) - clip).mean(axis=(1, 2, 3)) for guess, clip in pairs]
    )


def _root_mean(squares: Floats, counts: Floats) -> Floats:
    return np.asarray(np.sqrt(squares / np.maximum(counts, 1)))
