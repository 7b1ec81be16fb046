"""Learning rates and penalties by part of the model, and schedules."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, ReduceLROnPlateau

from sentitree.errors import SentitreeError
from sentitree.models.description import class_path, find_class

# A config may name these and still be used with a cell or leaves that lack them.
_BUILT_IN_PARTS = {
    "leaves",
    "cell",
    "tensor",
    "leaf_layer",
    "table",
    "pairs",
    "encoder",
    "projection",
}


def trained_parts(network: nn.Module) -> set[str]:
    names = (name for name, parameter in network.named_parameters() if parameter.requires_grad)
    return {part for name in names for part in name.split(".") if not part.isdigit()}


def by_part(
    network: nn.Module, values: Mapping[str, float], option: str
) -> dict[nn.Parameter, float | None]:
    """Each trained parameter's value: that of the last part of its name that has one."""
    paths = {parameter: name.split(".") for name, parameter in network.named_parameters()}
    known = trained_parts(network)
    if unknown := sorted(set(values) - known - _BUILT_IN_PARTS):
        parts = ", ".join(sorted(known))
        raise SentitreeError(f"--model.{option} names {unknown[0]!r}, but the parts are {parts}")
    return {
        parameter: next((values[part] for part in reversed(path) if part in values), None)
        for parameter, path in paths.items()
        if parameter.requires_grad
    }


def parameter_groups(
    rates: Mapping[nn.Parameter, float | None], usual: float | None
) -> list[dict[str, Any]]:
    groups: dict[float | None, list[nn.Parameter]] = {}
    for parameter, rate in rates.items():
        groups.setdefault(rate, []).append(parameter)
    return [
        {"params": parameters}
        | ({} if (lr := usual if rate is None else rate) is None else {"lr": lr})
        for rate, parameters in groups.items()
    ]


class Penalty:
    """`l2 / 2 * |weight|²` for each matrix that has an `l2`. Its gradient bypasses autograd."""

    def __init__(self, l2: Mapping[nn.Parameter, float | None]) -> None:
        self.strengths = {
            weight: value for weight, value in l2.items() if value and weight.ndim > 1
        }

    def value(self) -> Tensor | float:
        return sum(l2 / 2 * weight.detach().square().sum() for weight, l2 in self.strengths.items())

    def add_gradient(self) -> None:
        for weight, l2 in self.strengths.items():
            if weight.grad is not None:
                weight.grad.add_(weight.detach(), alpha=l2)


def describe_optimizer(optimizer: Optimizer) -> dict[str, Any]:
    """As a config names it, with those of its arguments that JSON can hold."""
    cls, accepted = type(optimizer), inspect.signature(type(optimizer)).parameters
    plain = (int, float, str, tuple, list, type(None))
    arguments = {
        k: v for k, v in optimizer.defaults.items() if k in accepted and isinstance(v, plain)
    }
    return {"class_path": class_path(cls), "init_args": arguments}


def rebuild_optimizer(description: Mapping[str, Any]) -> Callable[..., Optimizer]:
    cls = find_class(description["class_path"])
    if not (isinstance(cls, type) and issubclass(cls, Optimizer)):
        raise SentitreeError(f"{description['class_path']} is not an optimiser")
    return partial(cls, **description["init_args"])


def clip_norm(optimizer: Optimizer, limit: float) -> None:
    """`clip_grad_norm_`, which itself refuses sparse gradients."""
    gradients = []
    for weight in (weight for group in optimizer.param_groups for weight in group["params"]):
        if weight.grad is not None and weight.grad.is_sparse:
            weight.grad = weight.grad.coalesce()
            gradients.append(weight.grad.values())
        elif weight.grad is not None:
            gradients.append(weight.grad)
    scale = (limit / (nn.utils.get_total_norm(gradients) + 1e-6)).clamp(max=1)
    for gradient in gradients:
        gradient *= scale


def rise_and_fall(optimizer: Optimizer, warmup: float, total: float) -> LRScheduler:
    """The rate rises linearly over the share `warmup` of `total` steps, then falls to zero."""
    if not 0 < total < float("inf"):
        raise SentitreeError("--model.warmup needs a fixed number of epochs or steps")
    rise = max(1, warmup * total)
    return LambdaLR(optimizer, lambda step: max(0, min((step + 1) / rise, (total - step) / total)))


def schedule(scheduler: Any, interval: str) -> dict[str, Any]:
    """As Lightning wants it. One that watches a metric can act only once an epoch."""
    if isinstance(scheduler, ReduceLROnPlateau):
        monitor = getattr(
            scheduler, "monitor", "val/loss" if scheduler.mode == "min" else "val/score"
        )
        return {"scheduler": scheduler, "interval": "epoch", "monitor": monitor}
    return {"scheduler": scheduler, "interval": interval}
