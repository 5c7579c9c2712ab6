"""What differs between the CPU, CUDA and Apple's MPS."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import psutil
import torch
from numpy.typing import NDArray
from torch import Tensor

from mattock.errors import InputError


def find_device(name: str) -> torch.device:
    """The PyTorch device of this name, if this computer has it."""
    kind, _, index = name.partition(":")
    if name == "mps" and not torch.backends.mps.is_available():
        raise InputError(f"there is no 'mps': PyTorch {torch.__version__} finds no Apple GPU; use cpu")
    if name in ("cpu", "mps"):
        return torch.device(name)
    if kind != "cuda" or not (index or "0").isdecimal():
        raise InputError(f"unknown device {name!r}; choose cpu, cuda, cuda:N or mps")
    if int(index or 0) >= torch.cuda.device_count():
        found = torch.cuda.device_count()
        raise InputError(f"there is no {name!r}: PyTorch {torch.__version__} finds {found} GPUs; use cpu")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is known to run in hardware. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def free_bytes(device: torch.device) -> int:
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """A copy on the device, as bool, uint8, int32 or float32. The array may be overwritten at once."""
    dtype: Any = array.dtype
    if dtype not in (np.uint8, np.bool_):
        dtype = np.int32 if np.can_cast(dtype, np.int32) else np.float32  # MPS has no float64.
    if device.type != "cuda":
        return torch.from_numpy(np.array(array, dtype)).to(device)
    # PyTorch keeps a pool of pinned buffers, and reuses one only once the copy from it is over.
    pinned = torch.empty(array.shape, dtype=getattr(torch, np.dtype(dtype).name), pin_memory=True)
    pinned.numpy()[...] = array
    return pinned.to(device, non_blocking=True)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seeds PyTorch's global generators, which new layers and dropout draw from, and then restores them."""
    on_cpu = device.type == "cpu"
    with torch.random.fork_rng([]) if on_cpu else torch.random.fork_rng([device], device_type=device.type):
        (torch.default_generator if on_cpu else torch).manual_seed(seed)
        yield
