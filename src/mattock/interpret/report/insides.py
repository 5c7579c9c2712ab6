"""Findings about the units: what they respond to, and what they do."""

import numpy as np
import torch

from mattock.interpret.gradients import attribute, turning_gradient
from mattock.interpret.probes import probe_layers
from mattock.interpret.report.parts import Figure, Finding, Picture, judged, listed, with_interval
from mattock.interpret.report.pictures import chart, draw_estimates, overlay, signed_tile, tile
from mattock.interpret.report.study import Study
from mattock.interpret.resampling import estimate, estimate_mean_of_frames, sums_by_world
from mattock.interpret.samples import pictures_of
from mattock.interpret.specimen import NotApplicable, rows_of
from mattock.interpret.staging import LEAST_SHARE, LEAST_STEERING, steering_shares
from mattock.interpret.units import LEAST_CORRELATION, footprints

_GRADIENT_FRAMES = 384
_ATTRIBUTED_FRAMES = 96


def detectors(study: Study) -> Finding:
    scores = study.scores
    found = {layer: each.detectors for layer, each in scores.items() if each.detectors}
    firsts = {layer: each.score(each.ranking[0]) for layer, each in scores.items()}
    is_map = {name: study.specimen._layer(name).is_map for name in scores}
    layer = max(scores, key=lambda name: (name in found, is_map[name], scores[name].promise))
    best, count = scores[layer], sum(map(len, found.values()))
    verdict = judged(bool(found), firsts[layer].value > max(best.controls) + 0.05)
    answer = {
        "found": f"{count} unit{'s' * (count > 1)} in {listed(list(found))} detect{'s' * (count == 1)} "
        f"{study.a_thing}.",
        "weak": f"A unit responds to {study.a_thing} more than untrained ones do, but the evidence for a "
        "detector "
        "is weak.",
        "not found": f"No unit detects {study.a_thing} better than those of an untrained network.",
    }[verdict]
    unit = (found.get(layer) or best.ranking)[0]
    sentences = [
        answer,
        f"Unit {unit} of {layer} correlates with {study.target} by {with_interval(best.score(unit))}. The "
        "best units of "
        f"{len(best.controls)} untrained networks reach {min(best.controls):.2f} to {max(best.controls):.2f} "
        "there.",
    ]
    charts: list[Picture] = []
    with chart(charts, height=0.7 + 0.35 * len(scores)) as [axes]:
        named = {f"{name}, unit {scores[name].ranking[0]}": each for name, each in firsts.items()}
        draw_estimates(axes, named, [each.controls for each in scores.values()])
        axes.set(
            xlabel=f"correlation with {study.target} on held-out worlds", xlim=(min(axes.get_xlim()[0], 0), 1)
        )
    figures = [
        Figure("The best unit of each layer. Gray ticks are the best of each untrained network", charts),
        *_activation_maps(study),
    ]
    measures = {
        name: {
            "best_unit": each.ranking[0],
            "correlation": firsts[name],
            "controls": each.controls,
            "detectors": each.detectors,
        }
        for name, each in scores.items()
    }
    return Finding(verdict, sentences, measures, figures)


def _activation_maps(study: Study) -> list[Figure]:
    specimen, observations = study.specimen, rows_of(study.sample.observations, study.shown)
    frames, (_, cache) = pictures_of(specimen, observations), specimen.run_with_cache(observations)
    tiles = [tile(frame, "frame") for frame in frames]
    tiles += [
        overlay(frame, 1.0 * truth, study.target)
        for frame, truth in zip(frames, study.sample.target_pixels[study.shown], strict=True)
    ]
    for layer, scores in study.scores.items():
        if specimen._layer(layer).is_map:
            rows, columns = (
                side**4 / (side**4).sum(0).clamp_min(1e-30) for side in footprints(specimen, layer)
            )
            maps = (rows.T @ cache[layer][:, scores.ranking[0]] @ columns).double().numpy()
            maps -= maps.min()
            caption = f"{layer}, unit {scores.ranking[0]}"
            tiles += [
                overlay(frame, each, caption, maps.max()) for frame, each in zip(frames, maps, strict=True)
            ]
    return [
        Figure(
            "Held-out frames, the engine's labels, and the activation of each convolution's best unit",
            tiles,
            len(frames),
        )
    ]


def census(study: Study) -> Finding:
    counts: dict[str, dict[str, int]] = {}
    for layer, scores in study.scores.items():
        strengths = np.abs(scores.correlations)
        kinds = np.where(strengths.max(1) >= LEAST_CORRELATION, strengths.argmax(1), len(scores.concepts))
        kinds[strengths.max(1) == 0] = len(scores.concepts) + 1
        names = (*scores.concepts, "none of these", "silent")
        counts[layer] = dict(zip(names, np.bincount(kinds, minlength=len(names)).tolist(), strict=True))
    totals = {name: sum(each[name] for each in counts.values()) for name in names}
    commonest, units = max(names[:-2], key=totals.__getitem__), sum(totals.values())
    sentences = [
        f"Of {units:,} units, {totals['none of these']:,} follow none of these things and "
        f"{totals['silent']:,} never vary.",
        f"The commonest match is {commonest}, with {totals[commonest]:,}."
        if totals[commonest]
        else "No unit follows any of them.",
    ]
    table = [
        ["Layer", *(name.replace("_", " ") for name in names)],
        *([layer, *map(str, each.values())] for layer, each in counts.items()),
    ]
    return Finding("shown", sentences, counts, table=table)


def probes(study: Study) -> Finding:
    study.specimen._require_ground_truth()
    if not (results := probe_layers(study.specimen, study.sample)):
        raise NotApplicable("the network has no hidden convolution or dense layer")
    sentences, learned, hinted = [], [], False
    for name in "bearing", "distance":
        layer = max(
            results, key=lambda each: (results[each][name].is_learned, results[each][name].score.value)
        )
        probe = results[layer][name]
        learned += [name] * probe.is_learned
        hinted |= probe.score.low > max(*probe.controls, 0)
        sentences.append(
            f"For the {name}, R² is {with_interval(probe.score)} in {layer}, and at most "
            f"{max(probe.controls):.2f} untrained."
        )
    verdict = "in part" if len(learned) == 1 else judged(bool(learned), hinted)
    easier = "is easier to read off than from untrained networks"
    answer = {
        "found": f"The place of the nearest {study.thing} {easier}.",
        "in part": f"Only the {listed(learned)} of the nearest {study.thing} {easier}.",
        "weak": f"The evidence is weak that the place of the nearest {study.thing} {easier}.",
        "not found": f"There is no sign that the place of the nearest {study.thing} {easier}.",
    }[verdict]
    charts: list[Picture] = []
    with chart(charts, 2, height=0.9 + 0.35 * len(results), sharex=True, sharey=True) as panels:
        for axes, name in zip(panels, ("bearing", "distance"), strict=True):
            draw_estimates(
                axes,
                {layer: each[name].score for layer, each in results.items()},
                [each[name].controls for each in results.values()],
            )
            axes.set(title=name, xlabel="R² on held-out worlds")
        axes.set_xlim(min(axes.get_xlim()[0], 0), 1)
    return Finding(
        verdict, [answer, *sentences], results, [Figure("Gray ticks are untrained networks", charts)]
    )


def circuit(study: Study) -> Finding:
    shares = steering_shares(study.specimen, study.sweep)
    needed = {
        layer: [unit for unit, share in each.items() if share >= LEAST_SHARE]
        for layer, each in shares.items()
    }
    needed = {layer: units for layer, units in needed.items() if units}
    measures = {
        "circuit": needed,
        "shares": {
            layer: {str(unit): share for unit, share in each.items()} for layer, each in shares.items()
        },
    }
    if not shares:
        return Finding("not found", ["It does not clearly steer, so there is no circuit to find."], measures)
    layer, unit, most = max(
        ((layer, *next(iter(each.items()))) for layer, each in shares.items()), key=lambda row: row[2]
    )
    named = "; ".join(f"{listed(list(map(str, units)))} of {name}" for name, units in needed.items())
    sentences = [
        f"These units each carry at least {LEAST_SHARE:.0%} of its steering: {named}."
        if needed
        else "No one unit carries much of its steering.",
        f"Hiding the {study.thing} from unit {unit} of {layer} takes away the most, {most:.0%}.",
    ]
    table = [["Layer", "The units that carry most"]]
    table += [
        [name, ", ".join(f"{unit} ({share:.0%})" for unit, share in list(each.items())[:5])]
        for name, each in shares.items()
    ]
    return Finding(judged(bool(needed), False), sentences, measures, table=table)


def unit_gradient(study: Study) -> Finding:
    specimen, sample = study.specimen, study.sample
    specimen._require("turning")
    layer, unit = study.best_map.layer, study.best_map.ranking[0]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(sample.held_out))[:_GRADIENT_FRAMES]
    observations = rows_of(sample.observations, rows)
    maps = turning_gradient(specimen, observations, layer)[:, unit]
    if (half := maps.shape[2] // 2) == 0:
        raise NotApplicable(f"{layer} has no left and right")
    spread = float(specimen._activations(observations, [layer])[1][layer][:, unit].std())
    effects = spread * (maps[:, :, -half:].sum((1, 2)) - maps[:, :, :half].sum((1, 2))) / 2
    effect = estimate_mean_of_frames(sample.worlds[rows], effects)
    is_detector = unit in study.best_map.detectors
    verdict = judged(is_detector and effect.low >= LEAST_STEERING / 2, is_detector and effect.low > 0.01)
    which = f"unit {unit} of {layer}, the best match for {study.a_thing},"
    answer = {
        "found": f"It turns towards the side on which {which} is active.",
        "weak": f"It leans towards the side on which {which} is active, but the evidence is weak.",
        "not found": f"There is no sign that it turns towards the side on which {which} is active.",
    }[verdict]
    if not is_detector:
        answer = f"Its best match for {study.a_thing}, unit {unit} of {layer}, is no detector."
    detail = (
        "One standard deviation more on one half of the map moves the preference that way by "
        f"{with_interval(effect)}, to first order."
    )
    figure = Figure(
        "The mean gradient over the unit's map. Orange turns it right, and blue left",
        [signed_tile(maps.mean(0))],
        5,
    )
    return Finding(verdict, [answer, detail], {"layer": layer, "unit": unit, "effect": effect}, [figure])


def attributions(study: Study) -> Finding:
    specimen = study.specimen
    specimen._require_image()
    example = specimen.run_with_cache(specimen._setting.example, ())[0]
    outputs = {"turning right": "right"} if example.turning is not None else {}
    outputs |= {"value": "value"} if example.values is not None else {}
    if not outputs:
        raise NotApplicable("the policy has neither a turning preference nor a value")
    sample, shown = study.sample, len(study.shown)
    rows = np.concatenate(
        [
            study.shown,
            np.random.default_rng(0).permutation(np.flatnonzero(sample.held_out))[:_ATTRIBUTED_FRAMES],
        ]
    )
    frames = pictures_of(specimen, sample.observations, study.shown)
    tiles, sentences, measures = [tile(frame, "frame") for frame in frames], [], {}
    for title, output in outputs.items():
        maps = attribute(specimen, rows_of(sample.observations, rows), output)
        smooth = torch.nn.functional.avg_pool2d(torch.from_numpy(maps[:shown]), 3, 1, 1).numpy()
        tiles += [
            overlay(frame, each, title, np.percentile(np.abs(each), 99))
            for frame, each in zip(frames, smooth, strict=True)
        ]
        try:
            truth = sample.target_pixels[rows[shown:]]
        except NotApplicable:
            continue
        sizes, worlds = np.abs(maps[shown:]), sample.worlds[rows[shown:]]
        sums = (sums_by_world(worlds, each.sum((1, 2))) for each in (sizes * truth, sizes))
        share = estimate(lambda part, whole: part / np.maximum(whole, 1e-30), *sums)
        measures[output] = {"share_on_target": share, "area_of_target": float(truth.mean())}
        sentences.append(
            f"For {title}, {study.target} gets {share.value:.0%} ({share.low:.0%} to {share.high:.0%}) of "
            f"the attribution and covers {truth.mean():.0%} of the pixels."
        )
    figure = Figure("Orange raises the output, and blue lowers it", tiles, shown)
    return Finding(
        "shown", sentences or ["These maps show which pixels move its outputs."], measures, [figure]
    )
