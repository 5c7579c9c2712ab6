"""Looks inside a PyTorch policy, and tests what it finds against what the engine knows."""

from mattock.interpret.ablation import Ablation, ablate_in_episodes
from mattock.interpret.fidelity import Fidelity, measure_fidelity
from mattock.interpret.gradients import attribute, turning_gradient
from mattock.interpret.latents import probe_state
from mattock.interpret.probes import Probe, probe_layers
from mattock.interpret.report import inspect
from mattock.interpret.report.parts import Finding, Inspection
from mattock.interpret.samples import Sample, collect_sample
from mattock.interpret.specimen import NotApplicable, Outputs, Specimen, load
from mattock.interpret.staging import TargetSweep, steering_shares, sweep_target
from mattock.interpret.symmetry import MirrorTest, mirror_test
from mattock.interpret.units import UnitScores, score_units
from mattock.interpret.visualizing import visualize_outputs, visualize_units
from mattock.interpret.weights import HeadAlignment, first_filters, head_alignment

__all__ = [
    "Ablation",
    "Fidelity",
    "Finding",
    "HeadAlignment",
    "Inspection",
    "MirrorTest",
    "NotApplicable",
    "Outputs",
    "Probe",
    "Sample",
    "Specimen",
    "TargetSweep",
    "UnitScores",
    "ablate_in_episodes",
    "attribute",
    "collect_sample",
    "first_filters",
    "head_alignment",
    "inspect",
    "load",
    "measure_fidelity",
    "mirror_test",
    "probe_layers",
    "probe_state",
    "score_units",
    "steering_shares",
    "sweep_target",
    "turning_gradient",
    "visualize_outputs",
    "visualize_units",
]
