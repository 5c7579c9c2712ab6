"""Findings about a world model: how true its dreams are, and what its state holds."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from mattock.interpret.fidelity import (
    CONTROLS,
    LAST_FRAME,
    MEAN_FRAME,
    MODEL,
    SHUFFLED,
    Fidelity,
    measure_fidelity,
)
from mattock.interpret.latents import PARTS, probe_state
from mattock.interpret.report.parts import Figure, Finding, Picture, judged, listed, with_interval
from mattock.interpret.report.pictures import BLUE, GRAY, ORANGE, chart, draw_estimates, tile
from mattock.interpret.report.study import Study

_NAMES = {
    MODEL: "the model",
    LAST_FRAME: "the last seen frame",
    MEAN_FRAME: "the mean frame",
    SHUFFLED: "the model with shuffled actions",
}
_LINES = {MODEL: (BLUE, "-"), LAST_FRAME: (ORANGE, "-"), MEAN_FRAME: (GRAY, "-"), SHUFFLED: (BLUE, "--")}
_PLAYS = {"own": "its own actions", "random": "random actions"}
_STRIP_STEPS = 8


def fidelity(study: Study) -> Finding:
    results = [result := measure_fidelity(study.specimen, seed=study.seed)]
    if result.actions == "own":  # A policy that mostly stands still asks little of a model.
        results.append(measure_fidelity(study.specimen, "random", seed=study.seed))
    # A flat gray can beat a stale frame, so that alone counts for nothing.
    verdict = judged(result.is_faithful, bool({MEAN_FRAME, SHUFFLED} & {*result.beaten}))
    verdict = "in part" if len(result.beaten) == 2 and MEAN_FRAME in result.beaten else verdict
    sentences = [
        f"Its {result.horizon} imagined frames {_comparison(result)}.",
        f"Under {_PLAYS[result.actions]} their error is {with_interval(result.errors[MODEL], 1)}, over "
        f"{result.clips} clips from {result.worlds} unseen worlds.",
        *(f"Under {_PLAYS[each.actions]} they {_comparison(each)}." for each in results[1:]),
    ]
    table = [["Guess"]] + [[name.capitalize()] for name in _NAMES.values()]
    for each in results:
        table[0] += [f"Error under {_PLAYS[each.actions]}", "The model's lead"]
        for row, name in zip(table[1:], _NAMES, strict=True):
            lead = with_interval(each.leads[name], 1) if name in CONTROLS else ""
            row += [with_interval(each.errors[name], 1), lead]
    measures = _measures(result) | {f"under_{each.actions}_actions": _measures(each) for each in results[1:]}
    return Finding(verdict, sentences, measures, [_strip(result), Figure("", _curves(results))], table)


def _comparison(result: Fidelity) -> str:
    won = [_NAMES[name] for name in result.beaten]
    lost = [_NAMES[name] for name in CONTROLS if name not in result.beaten]
    parts = [f"beat {listed(won)}"] * bool(won) + [f"do not clearly beat {' or '.join(lost)}"] * bool(lost)
    return ", but ".join(parts)


def _measures(result: Fidelity) -> dict[str, Any]:
    names = "actions", "context", "horizon", "worlds", "clips", "errors", "leads", "beaten", "by_step"
    return {name: getattr(result, name) for name in names}


def _strip(result: Fidelity) -> Figure:
    steps = np.unique(np.linspace(0, result.horizon, _STRIP_STEPS + 1).round().astype(int)).tolist()
    tiles = []
    for real, imagined in zip(result.real, result.imagined, strict=True):
        tiles += [tile(real[step], f"real +{step}" if step else "last seen") for step in steps]
        tiles += [tile(imagined[step], f"dream +{step}" if step else "redrawn") for step in steps]
    return Figure("Real frames over imagined ones, in the first clips of the first worlds", tiles, len(steps))


def _curves(results: list[Fidelity]) -> list[Picture]:
    charts: list[Picture] = []
    with chart(charts, len(results), height=3, sharey=True) as panels:
        for axes, result in zip(panels, results, strict=True):
            for name, estimates in result.by_step.items():
                values, lows, highs = zip(
                    *((each.value, each.low, each.high) for each in estimates), strict=True
                )
                steps, (colour, style) = range(1, result.horizon + 1), _LINES[name]
                axes.fill_between(steps, lows, highs, color=colour, alpha=0.12, linewidth=0)
                axes.plot(steps, values, style, color=colour, label=_NAMES[name])
            axes.set(xlabel="steps since the last seen frame", title=f"under {_PLAYS[result.actions]}")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        panels[0].set(ylabel="pixel error, out of 255", ylim=(0, None))
        legend = panels[0].get_legend_handles_labels()
        panels[0].figure.legend(*legend, loc="outside lower center", ncols=len(_NAMES))
    return charts


def state(study: Study) -> Finding:
    results = probe_state(study.specimen, study.target, seed=study.seed)
    words = {
        "bearing": f"the nearest {study.thing}'s bearing",
        "distance": f"the nearest {study.thing}'s distance",
        "pitch": "the pitch",
        "aiming": f"whether it aims at {study.a_thing}",
        "speed": "its speed",
        "digging": "how far it has dug",
    }
    learned = [name for name, parts in results.items() if any(each.is_learned for each in parts.values())]
    is_hinted = any(
        each.score.low > max(*each.controls, 0) for parts in results.values() for each in parts.values()
    )
    verdict = "in part" if 0 < len(learned) < len(results) else judged(bool(learned), is_hinted)
    sentences = [
        f"Its state tells more than an untrained model's about {listed([words[name] for name in learned])}."
        if learned
        else f"There is {'weak evidence' if is_hinted else 'no sign'} that its state tells more than an "
        "untrained model's."
    ]
    if learned and (others := [words[name] for name in results if name not in learned]):
        sentences.append(f"It does not clearly do so for {listed(others)}.")
    if left_out := [text for name, text in words.items() if name not in results]:
        sentences.append(f"These episodes show too little to probe for {listed(left_out)}.")

    charts: list[Picture] = []
    with chart(charts, len(PARTS), height=0.9 + 0.35 * len(results), sharex=True, sharey=True) as panels:
        for axes, part in zip(panels, PARTS, strict=True):
            scores = {name: parts[part].score for name, parts in results.items()}
            draw_estimates(axes, scores, [parts[part].controls for parts in results.values()])
            axes.set(title=part, xlabel="R² on held-out worlds")
        axes.set_xlim(min(axes.get_xlim()[0], 0), 1)
    table = [["Quantity", *(text for part in PARTS for text in (f"R² from the {part}", "Best untrained"))]]
    for name, parts in results.items():
        cells = ((with_interval(each.score), f"{max(each.controls):z.2f}") for each in parts.values())
        table.append([name, *(cell for pair in cells for cell in pair)])
    return Finding(verdict, sentences, results, [Figure("Gray ticks are untrained models", charts)], table)
