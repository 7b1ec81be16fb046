"""What differs from one device to another: precision, and random numbers."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor


def has_bfloat16(device: str) -> bool:
    """Without instructions for it, a step takes many times as long as in single precision."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(has for name, has in torch.cpu.get_capabilities().items() if name.endswith("bf16"))


def full_precision(tensor: Tensor) -> AbstractContextManager[object]:
    """Rounding errors would pile up along a tree."""
    device = "cpu" if tensor.is_cpu else tensor.device.type
    is_mixed = not tensor.is_meta and torch.is_autocast_enabled(device)
    return torch.autocast(device, enabled=False) if is_mixed else nullcontext()


def random_state(device: torch.device) -> bytes:
    """It changes whenever torch draws a number, on the CPU or on this device."""
    states = [torch.get_rng_state()]
    if device.type != "cpu":
        states.append(torch.get_device_module(device).get_rng_state(device))
    return torch.cat(states).numpy().tobytes()


def own_random_numbers(device: torch.device) -> AbstractContextManager[object]:
    """What is drawn in this block leaves the caller's stream where it was."""
    return torch.random.fork_rng([device] if device.type == "cuda" else [], device_type="cuda")
