import re
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "rllib_commons.py"


def test_rllib_updates_a_shared_policy_on_whole_episodes():
    options = "--iterations 2 --steps 20 --players 2 --max-ticks 32 --runners 1"
    command = [sys.executable, EXAMPLE, *options.split()]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=600).stdout
    first, second = re.findall(r"(\d+) steps: \d+\.\d+ pumpkins a player, entropy (\d\.\d+)", printed)
    assert (first[0], second[0]) == ("20", "40")
    assert first[1] != second[1]
