"""Findings about what the policy does."""

import numpy as np

from mattock.interpret.ablation import ablate_in_episodes
from mattock.interpret.report.parts import Figure, Finding, Picture, judged, listed, with_interval
from mattock.interpret.report.pictures import BLUE, GRAY, chart, draw_estimates, tile
from mattock.interpret.report.study import Study
from mattock.interpret.resampling import resampled
from mattock.interpret.samples import TREES, pictures_of, target_names
from mattock.interpret.specimen import NotApplicable, rows_of
from mattock.interpret.staging import LEAST_STEERING, LOOKS, LOOKS_OF_ANY_TARGET, TargetSweep, sweep_target
from mattock.interpret.symmetry import mirror_test

_FAINT = 0.02  # a probability too small to build a claim on
_SURVIVES = 0.5  # of the usual steering
_LEAST_LOSS = 0.1  # of the score


def _sweep_chart(sweeps: list[TargetSweep], thing: str, columns: int) -> list[Picture]:
    pictures: list[Picture] = []
    rows = -(-len(sweeps) // columns)
    with chart(pictures, columns, rows, 0.8 + 1.7 * rows, sharex=True, sharey=True) as panels:
        for axes, sweep in zip(panels, sweeps, strict=False):
            mean, low, high = resampled(np.divide, sweep.turning, np.ones_like(sweep.turning))
            axes.axhline(0, color=GRAY, linewidth=0.6)
            axes.fill_between(sweep.bearings, low, high, color=BLUE, alpha=0.2, linewidth=0)
            axes.plot(sweep.bearings, mean, color=BLUE)
            axes.set(ylim=(-1, 1), title=sweep.look if len(sweeps) > 1 else "")
        panels[0].figure.supxlabel(f"bearing of the {thing}, in degrees to the right", fontsize=9)
        panels[0].figure.supylabel("P(right) - P(left)", fontsize=9)
    return pictures


def steering(study: Study) -> Finding:
    sweep, thing = study.sweep, study.thing
    measured = sweep.steering
    verdict = judged(sweep.steers, measured.low > max(_FAINT, sweep.chance))
    answer = {
        "found": f"It turns towards {study.a_thing}.",
        "weak": f"It may lean towards {study.a_thing}, but the evidence is weak.",
        "not found": f"It turns away from {study.a_thing}."
        if measured.high < -max(LEAST_STEERING, sweep.chance)
        else f"There is no sign that it turns towards {study.a_thing}.",
    }[verdict]
    staged = target_names(study.specimen, study.target)[0]
    places = np.linspace(0, len(sweep.bearings) - 1, 8).round().astype(int)
    frames = pictures_of(study.specimen, sweep.observations, places)
    tiles = [tile(frame, f"{sweep.turning[0, at]:+z.2f}") for frame, at in zip(frames, places, strict=True)]
    return Finding(
        verdict,
        [
            answer,
            "The probability of turning towards it, less that of turning away, is "
            f"{with_interval(measured)}.",
            f"Untrained networks reach {max(map(abs, sweep.controls)):.2f} either way.",
        ],
        {
            "steering": measured,
            "controls": sweep.controls,
            "bearings": sweep.bearings.tolist(),
            "turning": sweep.turning.mean(0).tolist(),
        },
        [
            Figure(f"One scene of {staged}, with the turning preference for each frame", tiles, len(tiles)),
            Figure(f"The mean of {len(sweep.turning)} scenes", _sweep_chart([sweep], thing, 1)),
        ],
    )


def changed_looks(study: Study) -> Finding:
    usual, names = study.sweep, LOOKS if study.target == TREES else LOOKS_OF_ANY_TARGET
    sweeps = [
        usual if name == "usual" else sweep_target(study.specimen, study.target, name, controls=1)
        for name in names
    ]
    measures = {sweep.look: sweep.steering for sweep in sweeps}
    needed = max(_SURVIVES * usual.steering.value, _FAINT)
    others = {look: each for look, each in measures.items() if look != "usual"}
    kept = [look for look, each in others.items() if each.low >= needed]
    lost = [look for look, each in others.items() if each.high < needed]
    unclear = [look for look in others if look not in kept + lost]
    if not usual.steers:
        verdict, sentences = (
            judged(False, False),
            ["It does not clearly steer in the usual scene, so there is nothing to survive."],
        )
    else:
        verdict = "in part" if 0 < len(kept) < len(others) else judged(bool(kept), bool(unclear))
        sentences = [f"At least half of its steering survives {len(kept)} of {len(others)} changes of look."]
        sentences += [f"It survives with {listed(kept)}."] * bool(kept) + [
            f"Over half is lost with {listed(lost)}."
        ] * bool(lost)
        sentences += [f"The evidence is too weak to say for {listed(unclear)}."] * bool(unclear)
    tiles = [tile(pictures_of(study.specimen, sweep.observations, [3])[0], sweep.look) for sweep in sweeps]
    charts = _sweep_chart(sweeps, study.thing, min(len(sweeps), 3))
    table = [["Look", "Steering"], *([look, with_interval(each)] for look, each in measures.items())]
    return Finding(
        verdict,
        sentences,
        measures,
        [Figure("As the network sees them", tiles, 6), Figure("", charts)],
        table,
    )


def mirror(study: Study) -> Finding:
    specimen = study.specimen
    specimen._require_image()
    test = mirror_test(specimen, study.sample)
    spread = float(test.turning.std())
    is_clear = spread >= LEAST_STEERING and test.correlation.high < -0.1
    verdict = judged(is_clear, spread > _FAINT and test.correlation.high < 0)
    verdict = "in part" if is_clear and test.correlation.value > -0.7 else verdict
    answer = {
        "found": "A mirror image reverses its turning.",
        "in part": "A mirror image tends to reverse its turning, but often does not.",
        "weak": "A mirror image may reverse its turning, but the evidence is weak.",
        "not found": "There is no sign that a mirror image reverses its turning.",
    }[verdict]
    sentences = [
        answer,
        f"Over real frames the two preferences correlate by {with_interval(test.correlation)}, where a "
        "symmetric policy has -1.",
    ]
    if test.unrelated_distance <= _FAINT:
        sentences.append("Its actions hardly depend on the frame at all, so that says little.")
    else:
        sentences.append(
            f"It is {'not' if test.asymmetry.low > 0.1 * test.unrelated_distance else 'nearly'} symmetric: "
            f"{with_interval(test.asymmetry)} of its probability would have to move, against "
            f"{test.unrelated_distance:.2f} between unrelated frames."
        )
    if test.bias.low > _FAINT or test.bias.high < -_FAINT:
        sentences.append(
            f"It leans {'right' if test.bias.value > 0 else 'left'}: the mean preference is "
            f"{with_interval(test.bias)}."
        )

    frames = pictures_of(specimen, rows_of(study.sample.observations, study.shown))
    tiles = [
        tile(frame, f"{test.turning[row]:+z.2f}") for frame, row in zip(frames, study.shown, strict=True)
    ]
    tiles += [
        tile(frame[:, ::-1], f"{test.mirrored[row]:+z.2f}")
        for frame, row in zip(frames, study.shown, strict=True)
    ]
    charts: list[Picture] = []
    with chart(charts, height=3.2) as [axes]:
        axes.plot((-1, 1), (1, -1), color=GRAY, linewidth=0.8, linestyle="--")
        axes.scatter(test.turning, test.mirrored, s=5, color=BLUE, alpha=0.3, linewidths=0, rasterized=True)
        axes.set(xlabel="turning preference", ylabel="for the mirror image", aspect="equal")
    measures = {
        "correlation": test.correlation,
        "asymmetry": test.asymmetry,
        "unrelated_distance": test.unrelated_distance,
        "bias": test.bias,
    }
    figures = [
        Figure(
            "Real frames over their mirror images, with the turning preference for each", tiles, len(frames)
        ),
        Figure("Every frame. A symmetric policy would lie on the dashed line", charts),
    ]
    return Finding(verdict, sentences, measures, figures)


def ablation(study: Study) -> Finding:
    scores = study.best_map
    if len(scores.ranking) < 2:
        raise NotApplicable(f"{scores.layer} has no other units to compare with")
    units = scores.ranking[: max(len(scores.ranking) // 8, 1)]
    result = ablate_in_episodes(study.specimen, study.sample, scores.layer, units, episodes=study.episodes)
    is_large = result.extra_loss.value >= _LEAST_LOSS * abs(result.intact.value) > 0
    verdict = judged(is_large and result.extra_loss.low > 0, is_large)
    which = f"its {len(units)} best {study.thing} unit{'s' * (len(units) > 1)} in {scores.layer}"
    answer = {
        "found": f"It does worse without {which} than without as many others.",
        "weak": f"It may do worse without {which} than without as many others, but the evidence is weak.",
        "not found": f"There is no sign that it needs {which} more than any others.",
    }[verdict]
    sentences = [
        answer,
        f"The score goes from {with_interval(result.intact, 1)} to {with_interval(result.ablated, 1)} "
        "without "
        f"{listed(list(map(str, result.units)))}, and to {with_interval(result.random, 1)} without random "
        "ones.",
        f"The difference is {with_interval(result.extra_loss, 1)}, over {result.episodes} episodes of up to "
        f"{result.ticks:,} ticks.",
    ]
    sentences += ["None of them is a detector."] * (not scores.detectors)
    charts: list[Picture] = []
    with chart(charts, height=1.7) as [axes]:
        rows = {
            "intact": result.intact,
            "without the top units": result.ablated,
            "without random units": result.random,
        }
        draw_estimates(axes, rows, [(), (), result.draws])
        axes.set_xlabel("score")
    return Finding(
        verdict, sentences, vars(result), [Figure("Gray ticks are the single draws of random units", charts)]
    )
