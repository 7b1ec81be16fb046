"""An encoder's frozen layers give the same output in every epoch, so they are run once."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

_MOST_BYTES = 2 << 30  # a million pieces of a large encoder. Texts past that are computed anew

type Window = tuple[int, ...]  # the pieces that an encoder reads at once


def layers_of(encoder: Any) -> list[nn.Module]:
    """From the lowest up. An encoder whose layers share their weights has none to name."""
    stacks = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    return [*next((s for s in stacks if len(s) == encoder.config.num_hidden_layers), ())]


class LowerLayers:
    """Keeps what the lowest `count` layers made of each window, for as long as that holds."""

    def __init__(self, encoder: nn.Module, count: int) -> None:
        self._encoder, self._layers = encoder, layers_of(encoder)[:count]
        self._conditions: object = None
        self._returns_tuple = False
        self.forget()
        encoder.register_load_state_dict_post_hook(self.forget)

    def __len__(self) -> int:
        return len(self._layers)

    def forget(self, *_: object) -> None:
        self._states: dict[Window, Tensor] = {}
        self._bytes = 0

    @contextmanager
    def once(self, windows: Sequence[Window], device: torch.device) -> Iterator[None]:
        """Around a training pass of the encoder over `windows`, which are padded on the right."""
        is_mixed = torch.is_autocast_enabled(device.type)
        dtype = torch.get_autocast_dtype(device.type) if is_mixed else None
        # A callback may thaw a layer in the middle of a fit.
        conditions = device, dtype, [weight.requires_grad for weight in self._encoder.parameters()]
        if conditions != self._conditions:
            self._conditions = conditions
            self.forget()
        with ExitStack() as stack:
            if all(window in self._states for window in windows):
                stack.enter_context(self._skipped(windows))
            elif self._layers and torch.is_grad_enabled():
                hook = self._layers[-1].register_forward_hook(
                    lambda _, __, output: self._keep(windows, output, dtype)
                )
                stack.callback(hook.remove)
            yield

    def _keep(self, windows: Sequence[Window], output: Any, dtype: torch.dtype | None) -> Any:
        self._returns_tuple = isinstance(output, tuple)
        states: Tensor = output[0] if self._returns_tuple else output
        if states.requires_grad:  # such as through a position bias that all layers share
            return output
        self._dtype, states = states.dtype, states.to(dtype or states.dtype)
        for window, padded in zip(windows, states, strict=True):
            if window not in self._states and self._bytes < _MOST_BYTES:
                self._states[window] = padded[: len(window)].clone()
                self._bytes += self._states[window].nbytes
        return self._as_output(states)  # rounded now as it will be later

    def _as_output(self, states: Tensor) -> Any:
        states = states.to(self._dtype)
        return (states, None) if self._returns_tuple else states

    @contextmanager
    def _skipped(self, windows: Sequence[Window]) -> Iterator[None]:
        output = self._as_output(pad_sequence([self._states[w] for w in windows], True))
        for layer in self._layers:
            layer.forward = lambda *_, **__: output
        try:
            yield
        finally:
            for layer in self._layers:
                del layer.forward
