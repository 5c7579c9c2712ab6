"""Makes every analysis of a policy that applies to it, and words the results."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mattock import checks
from mattock.envs.scenario import Scenario
from mattock.errors import InputError
from mattock.interpret.report import behaviour, insides, vacuum, world_model
from mattock.interpret.report.parts import Finding, Inspection, Question
from mattock.interpret.report.study import Study
from mattock.interpret.samples import TREES, target_names
from mattock.interpret.specimen import NotApplicable, Specimen, load
from mattock.learn.trained import TrainedPolicy
from mattock.progress import Report, silent

_ANALYSES: dict[str, tuple[Callable[[Study], Finding], str, str]] = {
    "fidelity": (
        world_model.fidelity,
        "Do its dreams come true?",
        "The model sees 5 frames of a real episode, and then only its actions. The error is the root mean "
        "square over pixels. The mean frame is that of the other worlds, and shuffled actions come from "
        "other steps and clips.",
    ),
    "state": (
        world_model.state,
        "What does its state know?",
        "Ridge regression from the recurrent memory, and from the discrete latents, to what the engine "
        "knows. Each model follows the same real episodes from their start.",
    ),
    "steering": (
        behaviour.steering,
        "Does it turn towards {a_thing}?",
        "One {thing} stands on an empty plain, and only the camera's yaw changes.",
    ),
    "looks": (
        behaviour.changed_looks,
        "Does that survive night and other textures?",
        "The same scenes, with another light or other blocks.",
    ),
    "mirror": (
        behaviour.mirror,
        "Does a mirror image reverse its turning?",
        "Each real frame is mirrored, and left and right are swapped among the actions.",
    ),
    "detectors": (
        insides.detectors,
        "Does any unit detect {a_thing}?",
        "Each unit is correlated with the renderer's labels in its own patch of the frame. Units are chosen "
        "on half "
        "of the worlds and scored on the rest. A detector scores 0.5 or more, with its whole interval above "
        "the best "
        "unit of every untrained network.",
    ),
    "census": (
        insides.census,
        "What do the other units follow?",
        "Each is counted under the thing that it correlates with most, either way, if that is by 0.5 or "
        "more.",
    ),
    "probes": (
        insides.probes,
        "Does it know where the nearest {thing} is?",
        "Ridge regression from each layer to the bearing and the log distance of the nearest one in view.",
    ),
    "circuit": (
        insides.circuit,
        "Which units do the steering?",
        "In the staged scenes, each of a layer's 16 likeliest units in turn is given its activations from "
        "the same view with no {thing}.",
    ),
    "gradient": (
        insides.unit_gradient,
        "Does the best {thing} unit steer the right way?",
        "The gradient of the turning preference with respect to that unit, on held-out frames, from Captum.",
    ),
    "ablation": (
        behaviour.ablation,
        "Does it need its best {thing} units to score?",
        "Whole episodes with the top eighth of a convolution held at its mean, against random sets of the "
        "other units.",
    ),
    "attributions": (
        insides.attributions,
        "Which pixels does it use?",
        "Captum's integrated gradients, from a blank frame of the mean colour.",
    ),
    "heads": (
        vacuum.heads,
        "Do the actor and the critic read the same features?",
        "The cosine of each action's weights with the critic's, against 2,000 shuffles of the critic's.",
    ),
    "filters": (
        vacuum.filters,
        "What has the first layer learned?",
        "A filter counts if a flat colour, or an edge, has twice the share of it that any untrained filter "
        "gives them.",
    ),
    "ascent": (
        vacuum.ascent,
        "What excites it most?",
        "Gradient ascent on the image, from gray.",
    ),
}
_OF_A_WORLD_MODEL = "fidelity", "state"
_OF_AN_ACTOR = "steering", "looks", "mirror", "circuit", "gradient", "ablation", "attributions", "heads"


def inspect(
    policy: Any,
    env: str | type[Scenario] | None = None,
    *,
    env_options: Mapping[str, Any] | None = None,
    target: str = TREES,
    only: Sequence[str] | None = None,
    episodes: int = 48,
    seed: int = 0,
    report: Report = silent,
) -> Inspection:
    """`policy` is a `Specimen`, or what `load` takes. `target` is the block, mob or tag to look for."""
    keys = [
        checks.choice("analysis", key, _ANALYSES) for key in ([only] if isinstance(only, str) else only or ())
    ]
    episodes, seed = checks.integer("episodes", episodes, 8, 10_000), checks.env_seed(seed)
    if isinstance(policy, Specimen) and (env or env_options):
        raise InputError("a specimen has its env already; give `env` and `env_options` to `load`")
    specimen = policy if isinstance(policy, Specimen) else load(policy, env, env_options=env_options)
    target_names(specimen, target)
    keys = keys or [key for key in _ANALYSES if specimen._has_world_model or key not in _OF_A_WORLD_MODEL]
    study, findings, questions = Study(specimen, target, episodes, seed), {}, {}
    for done, key in enumerate(keys):
        report("Inspecting", done / len(keys), key)
        analyse, *texts = _ANALYSES[key]
        questions[key] = Question(*(text.format(thing=study.thing, a_thing=study.a_thing) for text in texts))
        try:
            if key in _OF_AN_ACTOR and not specimen._has_trained_actor:
                raise NotApplicable("the run trained a world model, and no actor")
            findings[key] = analyse(study)
        except NotApplicable as reason:
            findings[key] = Finding("skipped", [f"Skipped: {reason}."])
    report("Inspecting", 1, "")
    return Inspection(
        specimen.name, specimen.env, target, _facts(specimen) | {"Seed": str(seed)}, findings, questions
    )


def _facts(specimen: Specimen) -> dict[str, str]:
    example = specimen._setting.example
    parts = example if isinstance(example, dict) else {specimen.options.observe[0]: example}
    facts = {
        "Env": specimen.env,
        "Sees": ", ".join(f"{name} {'×'.join(map(str, part.shape[1:]))}" for name, part in parts.items()),
        "Layers": ", ".join(f"{name} {'×'.join(map(str, shape))}" for name, shape in specimen.layers.items()),
        "Weights": f"{sum(each.numel() for each in specimen.module.parameters()):,}",
    }
    anatomy = specimen._anatomy
    read = {anatomy.actor, anatomy.critic, *(each.source for each in anatomy.layers.values())}
    unread = [
        path or "the module's own weights"
        for path, part in specimen.module.named_modules()
        if part not in read and any(each.ndim > 1 for each in part.parameters(recurse=False))
    ]
    if specimen._has_world_model:
        memory, latents = specimen._require_world_model().model.dynamics.widths
        facts["State"] = f"{memory:,} units of memory, and {latents:,} classes of discrete latents"
        facts["Memory"] = "Blank, except in dreams, in probes of the state and in whole episodes"
        facts["Gradients"] = "Estimates, since they pass straight through the discrete latents"
    elif unread:
        facts["Not examined"] = ", ".join(unread[:8]) + " and more" * (len(unread) > 8)
    if isinstance(specimen.policy, TrainedPolicy):
        facts["Trained for"] = f"{specimen.policy.steps:,} steps"
    if getattr(specimen.module, "memory", None) is not None:
        facts["Memory"] = "Blank, except in whole episodes"
    return facts
