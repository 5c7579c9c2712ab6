"""Scores several methods, each over its seeds, on the same unseen worlds."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mattock import checks
from mattock.cluster import ray_cluster
from mattock.envs.registry import canonical_name, is_mmo
from mattock.errors import InputError
from mattock.experiments.curves import Curve, combine_curves, draw_curves, draw_scores
from mattock.experiments.evaluation import Evaluation, evaluate
from mattock.experiments.intervals import Estimate, estimate_score
from mattock.experiments.methods import find_methods, task_options
from mattock.experiments.policies import Entrant, PolicySource, name_of
from mattock.files import write_csv
from mattock.progress import Report, silent

_ENOUGH_SEEDS = 10  # docs/compare.md gives the coverage with fewer
_PICTURE_SUFFIXES = (".png", ".pdf")


@dataclass(frozen=True)
class MethodResult:
    name: str
    evaluations: dict[int | None, Evaluation]
    """By training seed. A baseline has one, under None."""
    score: Estimate
    curve: Curve = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def seeds(self) -> list[int]:
        return [seed for seed in self.evaluations if seed is not None]

    @property
    def seed_scores(self) -> list[float]:
        return [self.evaluations[seed].score for seed in self.seeds]

    @property
    def interval_over(self) -> str:
        return "seeds and worlds" if len(self.seeds) > 1 else "worlds only"


@dataclass(frozen=True)
class Comparison:
    env: str
    episodes: int
    methods: list[MethodResult]
    baselines: list[MethodResult]

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the numbers."""
        notes = []
        for method in self.methods:
            notes += [
                f"{method.name}: {seed} {why}, and is left out" for seed, why in method.left_out.items()
            ]
            if len(method.seeds) == 1:
                notes.append(f"{method.name}: with one seed, the interval covers worlds only, not training")
        if any(1 < len(method.seeds) < _ENOUGH_SEEDS for method in self.methods):
            notes.append(f"With under {_ENOUGH_SEEDS} seeds, bootstrap intervals tend to be too narrow")
        if is_mmo(self.env):
            notes.append(
                "The curves are on the tasks that each run drew, so compare runs by the scores alone"
            )
        return notes

    def summary(self) -> dict[str, Any]:
        def describe(result: MethodResult) -> dict[str, Any]:
            return {
                "name": result.name,
                **_columns(result.score),
                "interval_over": result.interval_over,
                "seeds": result.seeds,
                "seed_scores": result.seed_scores,
                "left_out": result.left_out,
            }

        return {
            "env": self.env,
            "episodes": self.episodes,
            "methods": [describe(method) for method in self.methods],
            "baselines": [describe(baseline) for baseline in self.baselines],
            "notes": self.notes,
        }

    def write(self, folder: str | Path) -> None:
        """Write the three tables and the two figures, replacing any of the same names."""
        self._write_tables(Path(folder))
        title, results = Path(self.env).name.removeprefix("mattock/"), [*self.methods, *self.baselines]
        curves = {method.name: method.curve for method in self.methods}
        levels = {baseline.name: baseline.score.value for baseline in self.baselines}
        levels = {} if is_mmo(self.env) else levels  # a held-out score is not on the scale of those curves
        scores = {result.name: (result.score, result.seed_scores) for result in results}
        for suffix in _PICTURE_SUFFIXES:
            draw_curves(curves, Path(folder, f"curves{suffix}"), title, levels)
            draw_scores(scores, Path(folder, f"scores{suffix}"), title, self.episodes)

    def _write_tables(self, folder: Path) -> None:
        results = [*self.methods, *self.baselines]
        summary = [
            {
                "method": result.name,
                **_columns(result.score),
                "interval_over": result.interval_over,
                "seeds": len(result.seeds),
                "episodes": self.episodes,
                "env": self.env,
                "left_out": "; ".join(f"{seed} {why}" for seed, why in result.left_out.items()),
            }
            for result in results
        ]
        episodes = [
            {"method": result.name, "training_seed": seed, **row}
            for result in results
            for seed, evaluation in result.evaluations.items()
            for row in evaluation.rows()
        ]
        curves = [
            {"method": method.name, "steps": steps, **_columns(score)}
            for method in self.methods
            for steps, score in method.curve.items()
        ]
        write_csv(folder / "summary.csv", summary)
        write_csv(folder / "episodes.csv", episodes)
        write_csv(folder / "curves.csv", curves)


def compare(
    runs: Sequence[str | Path],
    out: str | Path | None = None,
    *,
    episodes: int = 100,
    baselines: Sequence[str] = (),
    others: Mapping[str, Sequence[PolicySource]] | None = None,
    env: str | None = None,
    ray: str | None = None,
    report: Report = silent,
) -> Comparison:
    """Each of `runs` is one method: a run folder, or a folder of runs named seed-0, seed-1 and so on.

    `others` are methods from other trainers: a name, with a policy for each seed. Without `runs`, they
    need `env`. `baselines` are policies that no training made. With `out`, tables and figures go there.
    """
    for name, given in ("runs", runs), ("baselines", baselines):
        if isinstance(given, str | Path):
            raise InputError(f"{name} must be a list, such as [{str(given)!r}]")
    others = dict(others or {})
    if not runs and not (others and env):
        raise InputError("name at least one run folder to compare, or other methods and their env")
    episodes = checks.integer("episodes", episodes, 2, 10**9)  # One would give an interval of no width.
    baselines = list(dict.fromkeys(baselines))
    methods = find_methods([Path(run) for run in runs], taken=[*baselines, *others]) if runs else []
    if methods and env and canonical_name(env) != methods[0].runs[0].config.env:
        raise InputError(f"{runs[0]} was trained on {methods[0].runs[0].config.env}, not on {env}")
    env = methods[0].runs[0].config.env if methods else canonical_name(env or "")
    task = task_options(methods[0].runs[0]) if methods else {}
    # Mistakes show now, not after the evaluations.
    for baseline in baselines:
        _find(baseline, env, task)
    for name, policies in others.items():
        _check_other(name, policies, env, task, baselines)
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)

    def play(policy: PolicySource, stage: str, **options: Any) -> Evaluation:
        def show(_: str, fraction: float, detail: str) -> None:
            report(stage, fraction, detail)

        return evaluate(policy, episodes=episodes, ray=ray, report=show, **options)

    trained = []
    with nullcontext() if ray is None else ray_cluster(ray):  # Joined once, not for each seed.
        for method in methods:
            evaluations: dict[int | None, Evaluation] = {}
            for run in method.runs:
                seed = run.config.training.seed
                evaluations[seed] = play(run.checkpoints()[-1].absolute(), f"{method.name}, seed {seed}")
            score, curve = _score(*evaluations.values()), combine_curves(method.runs)
            trained.append(MethodResult(method.name, evaluations, score, curve, method.left_out))
        for name, policies in others.items():
            evaluations = {
                seed: play(policy, f"{name}, seed {seed}", env=env, env_options=task)
                for seed, policy in enumerate(policies)
            }
            trained.append(MethodResult(name, evaluations, _score(*evaluations.values())))
        played = {name: play(name, name, env=env, env_options=task) for name in baselines}
    fixed = [MethodResult(name, {None: each}, _score(each)) for name, each in played.items()]
    comparison = Comparison(env, episodes, trained, fixed)
    if out is not None:
        comparison.write(out)
    return comparison


def _check_other(
    name: str, policies: Sequence[PolicySource], env: str, task: dict[str, Any], baselines: Sequence[str]
) -> None:
    if isinstance(policies, str | Path) or not policies or len(set(policies)) < len(policies):
        raise InputError(f"the method {name!r} needs a list with a different policy for each seed")
    if name in baselines:
        raise InputError(f"{name!r} names both a method and a baseline")
    for policy in policies:
        if (home := _find(policy, env, task)) not in (None, env):
            raise InputError(
                f"{name_of(policy)} was trained on {home}, but scores on {env} do not compare with that"
            )


def _find(policy: PolicySource, env: str, task: dict[str, Any]) -> str | None:
    """Raises if it cannot play. Returns the env that it was trained on, if any."""
    if not is_mmo(env):
        return getattr(Entrant.find(policy, env, task).factory, "env", None)
    from mattock.experiments.mmo.contestants import Contestant

    Contestant.find(policy)
    return None


def _score(*evaluations: Evaluation) -> Estimate:
    return estimate_score([[episode.score for episode in each.episodes] for each in evaluations])


def _columns(score: Estimate) -> dict[str, float]:
    return {"iqm": score.value, "low": score.low, "high": score.high}
