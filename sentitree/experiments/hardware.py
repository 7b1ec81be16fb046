"""Which device, how many threads and what precision suit a fit. All go by sizes, not by timing, so
that the same seed gives the same result."""

import logging
import os
from typing import Any

import torch
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.accelerators import CUDAAccelerator

from sentitree.engine import has_bfloat16, set_threads
from sentitree.errors import SentitreeError
from sentitree.models import Network, WordTable

log = logging.getLogger(__name__)

# Multiplications for each node, times the trees in a batch. Below the first, a CPU has finished a
# step before a GPU's host has issued one. Below the second, torch's threads mostly wait.
_WORK_FOR_A_GPU = 2_000_000
_WORK_FOR_TORCHS_THREADS = 100_000_000


def cores() -> int:
    """Those that this process may use. GPU images with Python 3.12 can count only the machine's."""
    return getattr(os, "process_cpu_count", os.cpu_count)() or 1


def worker_environments(jobs: int | None, fits: int, spread: bool = True) -> list[dict[str, str]]:
    """For each worker of a sweep or a search, its share of the cores and, if `spread`, one GPU."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = (
        list(map(str, range(torch.cuda.device_count()))) if visible is None else visible.split(",")
    )
    gpus = [gpu.strip() for gpu in gpus if gpu.strip() not in ("", "-1")] if spread else []
    jobs = max(1, min(fits, jobs or (len(gpus) if gpus[1:] else min(4, cores()))))
    return [
        {"OMP_NUM_THREADS": str(_share_of_cores(jobs))}
        | ({"CUDA_VISIBLE_DEVICES": gpus[index % len(gpus)]} if gpus else {})
        for index in range(jobs)
    ]


def _share_of_cores(processes: int) -> int:
    return max(1, min(cores() // processes, int(os.environ.get("OMP_NUM_THREADS", cores()))))


def _work(network: Network, batch_size: int) -> int:
    tables = {p for m in network.modules() if isinstance(m, WordTable) for p in m.parameters()}
    return batch_size * sum(p.numel() for p in network.parameters() if p not in tables)


def faster_device(network: Network, batch_size: int, devices: object) -> str:
    """Whoever asks for several devices, or for a certain one, means GPUs if there are any."""
    if not torch.cuda.is_available():
        return "cpu"
    is_large = devices != 1 or _work(network, batch_size) >= _WORK_FOR_A_GPU
    if not is_large:
        log.info(
            "Using the CPU, which is the faster for this size; or pass --trainer.accelerator gpu"
        )
    return "cuda" if is_large else "cpu"


def allowed_device(accelerator: object, devices: Any) -> torch.device:
    """For large work that precedes the trainer: this process's GPU, if the options give it one."""
    wants_gpu = accelerator in ("auto", "gpu", "cuda") or isinstance(accelerator, CUDAAccelerator)
    if not (wants_gpu and torch.cuda.is_available()):
        return torch.device("cpu")
    try:
        gpus = CUDAAccelerator.parse_devices(-1 if devices == "auto" else devices) or [0]
    except MisconfigurationException as error:
        raise SentitreeError(str(error)) from error
    return torch.device("cuda", gpus[int(os.environ.get("LOCAL_RANK", "0")) % len(gpus)])


def fastest_precision(accelerator: object) -> str:
    device = "cuda" if accelerator != "cpu" and torch.cuda.is_available() else "cpu"
    return "bf16-mixed" if has_bfloat16(device) else "32-true"


def use_threads(count: int | None, network: Network, batch_size: int, processes: int) -> None:
    """By default this process's share of the cores, of which compiled code takes what helps."""
    count = count or _share_of_cores(processes)
    set_threads(count, _work(network, batch_size) >= _WORK_FOR_TORCHS_THREADS)
