"""Quick forms of `benchmarks/platforms.py`. The check of the wheel plays whole episodes with generic code."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

SCRIPT = """
import platforms
from jit.test_kernels import mix_lanes, test_vectors_agree_with_numpy, visit_shape
from mattock.jit import avx2

assert not avx2.IN_USE
test_vectors_agree_with_numpy()
for kernel in mix_lanes, visit_shape:
    assert platforms.compile_for_arm(kernel, platforms.ARM_TRIPLES[0]) > 0
"""


def test_generic_vectors_are_right_and_compile_for_aarch64():
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("tests", "benchmarks"))
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "PYTHONPATH": paths}
    subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | generic, check=True)


def test_only_the_module_for_avx2_names_x86_instructions():
    sources = (ROOT / "src").rglob("*.py")
    assert [path.name for path in sources if "llvm.x86" in path.read_text()] == ["avx2.py"]
