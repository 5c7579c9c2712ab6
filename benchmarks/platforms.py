"""Checks that code for other CPUs plays and draws the same, bit for bit, and that it compiles for aarch64.

Run it on x86-64. It compiles every kernel for this CPU, for AVX2 if this one has more, and for neither.
"""

import hashlib
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import llvmlite.binding as llvm

import mattock
from mattock.envs.registry import MMO, SCENARIOS
from mattock.jit import prepare
from mattock.jit.functions import Kernel

GENERIC = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
ARM_TRIPLES = "aarch64-unknown-linux-gnu", "arm64-apple-macosx11.0.0"


def fingerprints() -> dict[str, str]:
    """Of every number and pixel of each golden trajectory, and of large pictures by day and by night."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    import trajectories

    found = {
        name: trajectories.Replay(name, trajectories.read_golden(name)[1]).exact.hexdigest()
        for name in (*SCENARIOS, MMO)
    }
    for biome in "forest", "swamp", "mountains", "ocean":
        world, digest = mattock.World(seed=0, biome=biome), hashlib.sha256()
        for time, weather in (6000, "clear"), (18000, "rain"):
            world.time, world.weather = time, weather
            world.step({"camera": (5, 100)}, ticks=100)
            frame = world.capture((640, 360), camera=world.players[0].chase_camera())
            digest.update(frame.image.tobytes() + frame.depth.tobytes() + frame.labels.tobytes())
        found[f"{biome} at 640×360"] = digest.hexdigest()
    return found


def all_kernels() -> list[Kernel]:
    package, kernels = Path(mattock.__file__).parent, {}
    for path in sorted(package.rglob("*.py")):
        if "\n@kernel\n" in path.read_text():
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            values = vars(importlib.import_module(name)).values()
            kernels |= {value.name: value for value in values if isinstance(value, Kernel)}
    return list(kernels.values())


def compile_for_arm(kernel: Kernel, triple: str) -> int:
    """Hands a kernel's generic LLVM code to the AArch64 back end, and returns the size of the result."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    prepare(kernel, callable_now=True)
    code = str(kernel._compiled.library._get_module_for_linking())
    if "llvm.x86" in code:  # on which LLVM would abort
        raise ValueError(f"{kernel.name} names an x86 instruction")
    machine = llvm.Target.from_triple(triple).create_target_machine(opt=2)
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = triple, str(machine.target_data)
    module.get_function(kernel._compiled.fndesc.llvm_func_name).linkage = "external"
    module.verify()
    sections = llvm.ObjectFileRef.from_data(machine.emit_object(module)).sections()
    if not (size := sum(section.size() for section in sections if section.is_text())):
        raise ValueError(f"{kernel.name} came out empty")
    return size


def report_arm() -> dict[str, str]:
    prepare(*(kernels := all_kernels()))
    sizes = {triple: sum(compile_for_arm(kernel, triple) for kernel in kernels) for triple in ARM_TRIPLES}
    return {triple: f"{len(kernels)} kernels, {size:,} bytes of code" for triple, size in sizes.items()}


def in_a_process(job: str, target: dict[str, str]) -> dict[str, str]:
    """Numba reads its target once, when it is imported."""
    return json.loads(subprocess.check_output([sys.executable, __file__, job], env=os.environ | target))


def main() -> None:
    features = llvm.get_host_cpu_features()
    targets = {"AVX2": AVX2} if features.get("avx512f") else {}
    own, differing = in_a_process("fingerprints", {}), []
    print(f"This CPU: {llvm.get_host_cpu_name()}, with {[x for x in ('avx2', 'avx512f') if features.get(x)]}")
    for name, target in (targets | {"generic": GENERIC}).items():
        others = [key for key, digest in in_a_process("fingerprints", target).items() if digest != own[key]]
        print(f"{name}: {len(own) - len(others)} of {len(own)} are the same, bit for bit", flush=True)
        differing += [f"{key} ({name})" for key in others]
    for triple, result in in_a_process("report_arm", GENERIC).items():
        print(f"{triple}: {result}; compiled, not run")
    if differing:
        sys.exit(f"These differ: {', '.join(differing)}")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps({"fingerprints": fingerprints, "report_arm": report_arm}[sys.argv[1]]()))
    else:
        main()
