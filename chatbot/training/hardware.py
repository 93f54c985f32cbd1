"""Getting the most from the machine."""

import ctypes
import os
import platform

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def make_accelerator() -> Accelerator:
    """Use bfloat16 where the hardware has it, unless `accelerate launch` says otherwise."""
    if platform.libc_ver()[0] == "glibc":
        # Keep freed memory: handing each step's tensors back to the system halves the speed.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_MMAP_MAX, 0)
    precision = "bf16" if _has_bfloat16() else "no"
    return Accelerator(
        mixed_precision=os.environ.get("ACCELERATE_MIXED_PRECISION", precision),
        # An ablation leaves weights unused, and the processes must not wait for their gradients.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def _has_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("amx_bf16") or capabilities.get("avx512_bf16"))
