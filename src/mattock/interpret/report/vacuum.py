"""Findings that need no frames: the weights, and the images that gradient ascent finds."""

import numpy as np

from mattock.interpret.report.parts import Figure, Finding, Picture, judged
from mattock.interpret.report.pictures import BLUE, GRAY, ORANGE, chart, tile
from mattock.interpret.report.study import Study
from mattock.interpret.resampling import Floats
from mattock.interpret.specimen import NotApplicable
from mattock.interpret.visualizing import visualize_outputs, visualize_units
from mattock.interpret.weights import filter_makeup, first_filters, head_alignment

_MOST_FILTERS, _MOST_UNITS, _MOST_LAYERS, _MOST_ACTIONS = 64, 8, 6, 13


def _filter_tiles(weights: Floats) -> list[Picture]:
    scaled = (127.5 + 127 * each / max(np.abs(each).max(), 1e-12) for each in weights[:_MOST_FILTERS])
    return [tile(np.broadcast_to(each, (*each.shape[:2], 3)), str(unit)) for unit, each in enumerate(scaled)]


def filters(study: Study) -> Finding:
    weights = first_filters(study.specimen)
    makeup = filter_makeup(weights)
    blank = np.concatenate(
        [filter_makeup(first_filters(study.specimen.untrained(seed))) for seed in range(8)]
    )
    flat, edges = (makeup > np.minimum(2 * blank.max(0), (1 + blank.max(0)) / 2)).sum(0).tolist()
    sentences = [
        f"Of {len(weights)} filters, {flat} clearly respond to a flat colour or brightness, and {edges} to "
        "an edge.",
        f"Those two make up {makeup[:, 0].mean():.0%} and {makeup[:, 1].mean():.0%} of a filter on average, "
        f"against {blank[:, 0].mean():.0%} and {blank[:, 1].mean():.0%} untrained.",
    ]
    figures = [Figure("The weights. Gray is zero", _filter_tiles(weights), 16)]
    if start := study.specimen._at_the_start():
        figures.append(
            Figure("What training added to them", _filter_tiles(weights - first_filters(start)), 16)
        )
    measures = {"flat": flat, "edges": edges, "makeup": makeup.tolist()}
    return Finding(judged(flat + edges > 0, False), sentences, measures, figures)


def heads(study: Study) -> Finding:
    result = head_alignment(study.specimen)
    usual = float(result.baseline.mean())
    verdict = judged(result.p_value < 0.001 and result.strength > 2 * usual, result.p_value < 0.01)
    answer = {
        "found": "The actor and the critic read the same features.",
        "weak": "The actor and the critic may read the same features, but the evidence is weak.",
        "not found": "The actor's weights are no more aligned with the critic's than chance would have them.",
    }[verdict]
    closest = max(result.cosines, key=lambda name: abs(result.cosines[name]))
    sentences = [
        answer,
        f"The root mean square of their cosines is {result.strength:.2f}, against {usual:.2f} for shuffled "
        f"weights (p = {result.p_value:.2g}).",
        f"The largest is {result.cosines[closest]:+.2f}, for “{closest}”.",
    ]
    charts: list[Picture] = []
    with chart(charts, 2, height=max(2.2, 0.6 + 0.17 * len(result.cosines))) as [left, right]:
        left.barh(list(result.cosines), list(result.cosines.values()), color=BLUE)
        left.set(xlabel="cosine with the critic's weights")
        left.invert_yaxis()
        right.hist(result.baseline, 40, color=GRAY, label="shuffled")
        right.axvline(result.strength, color=ORANGE, label="measured")
        right.set(xlabel="root mean square of the cosines", yticks=[])
        right.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    measures = {
        "cosines": result.cosines,
        "strength": result.strength,
        "shuffled": usual,
        "p_value": result.p_value,
    }
    return Finding(verdict, sentences, measures, [Figure("", charts)])


def ascent(study: Study) -> Finding:
    specimen = study.specimen
    specimen._require_image()
    example = specimen.run_with_cache(specimen._setting.example, ())[0]
    outputs = {"value": "high value"} if example.values is not None else {}
    outputs |= {"left": "prefers left", "right": "prefers right"} if example.turning is not None else {}
    outputs |= {name: name for name in specimen.action_names[:_MOST_ACTIONS] if name not in outputs}
    figures = []
    if outputs and specimen._has_trained_actor:
        images = visualize_outputs(specimen, list(outputs))
        figures.append(Figure("The outputs", list(map(tile, images, outputs.values())), 5))
    for layer in list(specimen.layers)[:_MOST_LAYERS]:
        try:
            units, order = study.scores[layer].ranking, f", those that best match {study.a_thing} first"
        except NotApplicable:
            units, order = tuple(range(specimen._layer(layer).units)), ""
        images = visualize_units(specimen, layer, units[:_MOST_UNITS])
        if images.size:  # a layer may read only other parts of the observation
            figures.append(
                Figure(f"Units of {layer}{order}", list(map(tile, images, map(str, units))), _MOST_UNITS)
            )
    return Finding(
        "shown", ["These images suggest what to test, and prove nothing by themselves."], figures=figures
    )
