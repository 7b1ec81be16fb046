"""Noticing, at every step and in microseconds, that a network's modules have been changed."""

from collections.abc import Hashable
from itertools import chain
from typing import Any

from torch import nn


class Watch:
    """Over all of a network but its leaves, as it is now.

    Attributes:
        weights: Those that are trained.
        version: Equal for two watches only if the same compiled code suits both.
    """

    def __init__(self, network: nn.Module) -> None:
        parts = (child for name, child in network.named_children() if name != "leaves")
        modules = [module for part in parts for module in part.modules()]
        inner = [(name, value) for m in modules for name, value in vars(m).items()]
        hooks = [v for name, v in inner if name.endswith(("ward_hooks", "ward_pre_hooks"))]
        tables = [v for name, v in inner if isinstance(v, dict) and v and "hook" not in name]
        own = [vars(network), vars(network)["_modules"]]
        self._tables: list[dict[str, Any]] = [*own, *map(vars, modules), *hooks, *tables]
        self._lists = [value for _, value in inner if isinstance(value, list)]
        self._parameters = list({p: None for m in modules for p in m.parameters(recurse=False)})
        self._values = self._current_values()  # held, so that no other object gets one's id
        self.has_hooks = any(hooks)
        self.weights = [weight for weight in self._parameters if weight.requires_grad]
        self.version = self.current_version()

    def current_version(self) -> Hashable:
        weights = [(weight.data_ptr(), weight.requires_grad) for weight in self._parameters]
        return *map(id, self._current_values()), *weights

    def _current_values(self) -> list[object]:
        return list(chain(*map(dict.values, self._tables), *self._lists))
