"""What Treechop's options, mods and a second thread cost, by the method of `mattock bench`."""

from pathlib import Path

import tyro

from mattock.experiments.speed.contestants import InProcess
from mattock.experiments.speed.own_games import treechop
from mattock.experiments.speed.rotation import rotate
from mattock.progress import progress_bars

MODS = Path(__file__).parents[1] / "examples" / "mods"
VARIANTS = {
    "Treechop, 64×64": {},
    "Two threads": {"threads": 2},
    "As a user's scenario": {"env": f"{Path(__file__).with_name('user_treechop.py')}:MyTreechop"},
    "With a new ore": {"mods": MODS / "emberite"},
    "With the reward handler": {"mods": MODS / "tree_reward"},
    "TreechopShaped": {"env": "TreechopShaped-v0"},
    "Gray, 4 frames stacked": {"gray": True, "frame_stack": 4},
    "With depth, labels and state": {"observe": ("image", "depth", "labels", "state")},
}


def main(seconds: float = 10) -> None:
    """Time each for at least `seconds`, in whole episodes."""
    contestants = {
        name: InProcess(treechop(**options), cores=options.get("threads", 1))
        for name, options in VARIANTS.items()
    }
    with progress_bars() as report:
        tallies = rotate(contestants, seconds, report=report)
    plain = tallies["Treechop, 64×64"].steps_per_second
    for name, tally in tallies.items():
        print(f"{name:30} {tally.steps_per_second:9,.0f} steps/s  {tally.steps_per_second / plain:5.2f}×")


if __name__ == "__main__":
    tyro.cli(main)
