"""The device and the number format that torch trains in."""

import functools
import logging
import os
import re
import warnings

import torch

from pairsift.core.errors import PairsiftError

log = logging.getLogger(__name__)


@functools.cache
def device() -> torch.device:
    """What `PAIRSIFT_DEVICE` names, or else the first GPU. The processor stands in for a GPU that does not work."""
    asked = os.environ.get("PAIRSIFT_DEVICE", "").strip().lower() or "auto"
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", asked):
        raise PairsiftError(f"PAIRSIFT_DEVICE must be auto, cpu, cuda or one GPU such as cuda:1, and is {asked!r}.")
    if asked == "cpu":
        return torch.device("cpu")

    gpu = torch.device("cuda" if asked == "auto" else asked)
    with warnings.catch_warnings(record=True) as complaints:  # torch only warns of a driver that is too old
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            fault = _fault_in(gpu)
        elif complaints:
            fault = str(complaints[0].message)
        elif asked == "auto":
            return torch.device("cpu")
        else:
            fault = "it finds none" if torch.backends.cuda.is_built() else "it was built without CUDA"
    if fault is None:
        return gpu
    cause = re.split(r"\n|\. ", fault.strip())[0]
    log.warning("Using the processor, since torch cannot use the GPU (%s). PAIRSIFT_DEVICE=cpu skips it.", cause)
    return torch.device("cpu")


def _fault_in(gpu: torch.device) -> str | None:
    """Why a GPU cannot train, if it cannot. torch lists GPUs that it has no kernels for, or whose memory is taken."""
    try:
        _take_small_step(gpu)
        if gpu.index is not None:
            torch.cuda.set_device(gpu)
    except Exception as error:  # CUDA's faults come as several unrelated types
        return str(error) or type(error).__name__
    return None


def _take_small_step(target: torch.device) -> None:
    """Run cuBLAS and cuDNN, forwards and backwards, without disturbing a seeded fit."""
    with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
        lstm = torch.nn.LSTM(8, 8).to(target)
        states, _ = lstm(torch.ones(8, 8, device=target))
        loss = (states @ states).sum()
        loss.backward()
        loss.item()  # waits for the device, whose errors come late


def precision() -> torch.dtype:
    """bfloat16 where the hardware has instructions for it; emulated, it is slower than float32."""
    if os.environ.get("PAIRSIFT_PRECISION") == "float32":
        return torch.float32
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def needs_few_shapes() -> bool:
    """Whether each new shape of batch has a cost: a GPU records a step for it, and bfloat16 builds kernels for it."""
    return device().type == "cuda" or precision() == torch.bfloat16


def tokens_per_batch() -> int:
    """For passes without gradients: enough to fill a GPU, or few enough to stay in the cores' caches."""
    return 16_384 if device().type == "cuda" else 1024 * min(torch.get_num_threads(), 8)


def autocast() -> torch.autocast:
    """Mixed precision for a network whose weights stay in float32."""
    return torch.autocast(device().type, torch.bfloat16, enabled=precision() == torch.bfloat16)
