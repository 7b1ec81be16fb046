"""A stand-in for one CUDA device, for machines that have none: `pytest -m gpu --stand-in-gpu`.

Its tensors say that they are on `cuda:0`, and compute on the CPU. So torch applies CUDA's rules of
autocast to them, and our code takes its GPU branches. It refuses what CUDA refuses: operations that
mix devices, and any waiting or uploading while a graph is captured. A graph records its operations,
and replays them on the same memory.

It has no streams, kernels, cuDNN or NCCL, and its random numbers are the CPU's. It needs torch's
CUDA build, and changes the whole process for good.
"""

import contextlib
from dataclasses import dataclass, field
from types import SimpleNamespace

import torch
import torch._dynamo  # it lists torch's own functions as it is imported
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves, tree_map_only

aten = torch.ops.aten
GPU, CPU = torch.device("cuda", 0), torch.device("cpu")

COPIES = {aten.copy_, aten._to_copy, aten._has_compatible_shallow_copy_type}
TAKE_HOST_INDICES = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
UNDIVIDED_IN_INFERENCE = {aten.to, aten.type_as, aten.item, aten.is_nonzero}
DEPENDS_ON_VALUES = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


@dataclass
class State:
    recording: list | None = None
    forbids_waiting: bool = False
    backward_passes: list = field(default_factory=list)


state = State()


class OnGpu(torch.Tensor):
    """`numbers` is the CPU tensor behind it."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, numbers):
        # Autograd asks CUDA for the stream of each gradient that it passes on. So those say `meta`,
        # but for the last, which a parameter keeps.
        node = torch._C._current_autograd_node()
        is_passed_on = state.backward_passes and not (node and "AccumulateGrad" in node.name())
        tensor = torch.Tensor._make_wrapper_subclass(
            cls,
            numbers.shape,
            numbers.stride(),
            numbers.storage_offset(),
            dtype=numbers.dtype,
            device="meta" if is_passed_on else GPU,
        )
        tensor.numbers = numbers
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return dispatch(operation, args, kwargs or {})

    def data_ptr(self):
        return self.numbers.data_ptr()

    def tolist(self):
        return self.cpu().tolist()

    def __repr__(self):
        return f"OnGpu({self.numbers})"

    def __format__(self, spec):
        return format(self.detach().cpu(), spec)

    def __reduce_ex__(self, protocol):
        return self.detach().cpu().__reduce_ex__(protocol)


class Everywhere(TorchDispatchMode):
    """Catches the operations that make a tensor on the GPU out of none that is."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation.overloadpacket in UNDIVIDED_IN_INFERENCE:
            with self:
                key = torch._C.DispatchKey.CompositeImplicitAutograd
                return operation._op_dk(key, *args, **kwargs or {})
        return dispatch(operation, args, kwargs or {})


def dispatch(operation, args, kwargs):
    tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
    reads_gpu, device = any(isinstance(x, OnGpu) for x in tensors), kwargs.get("device")
    ends_on_gpu = reads_gpu if device is None else device.type != "cpu"
    if not (reads_gpu or ends_on_gpu):
        return operation(*args, **kwargs)
    if operation.overloadpacket is aten.copy_:
        ends_on_gpu = isinstance(args[0], OnGpu)
    refuse_as_cuda_does(operation, args, kwargs, tensors, ends_on_gpu)

    on_cpu = tree_map_only(OnGpu, lambda x: x.numbers, (args, kwargs))
    if device is not None:
        on_cpu[1]["device"] = CPU
    result = compute(operation, *on_cpu)
    if operation.is_view:
        with torch.inference_mode(args[0].is_inference()):
            return tree_map_only(torch.Tensor, OnGpu, result)
    if state.recording is not None:
        state.recording.append((operation, *on_cpu, result))
    if not ends_on_gpu:
        return result
    changed = {id(x.numbers): x for x in tensors if isinstance(x, OnGpu)}
    changed = changed if operation._schema.is_mutable else {}
    return tree_map_only(
        torch.Tensor, lambda x: changed[id(x)] if id(x) in changed else OnGpu(x), result
    )


def refuse_as_cuda_does(operation, args, kwargs, tensors, ends_on_gpu):
    kind = operation.overloadpacket
    operands = [args[0], *args[2:3]] if kind in TAKE_HOST_INDICES else tensors
    strays = [x for x in operands if isinstance(x, torch.Tensor) and not isinstance(x, OnGpu)]
    is_transfer = kind in COPIES or kwargs.get("device") is not None
    # A single number on the CPU may be read beside GPU tensors.
    is_mixed = any(x.ndim or (x is args[0] and operation._schema.is_mutable) for x in strays)
    if is_mixed and not is_transfer:
        raise RuntimeError(f"Expected all tensors to be on the same device, in {operation}")
    if ends_on_gpu and getattr(kwargs.get("generator"), "device", GPU) == CPU:
        raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")

    if kind is aten.index:
        waits = any(index is not None and index.dtype == torch.bool for index in args[1])
    else:
        waits = not ends_on_gpu or not DEPENDS_ON_VALUES.isdisjoint(operation.tags)
    if waits or (kind in COPIES and strays):
        if state.recording is not None:
            raise RuntimeError(f"operation not permitted when stream is capturing ({operation})")
        if state.forbids_waiting:
            raise RuntimeError("called a synchronizing CUDA operation")


def compute(operation, args, kwargs):
    """On the CPU, which lacks a few of CUDA's operations."""
    kind = operation.overloadpacket
    if kind in (aten._softmax, aten._log_softmax) and args[2]:  # from half to single precision
        return operation(args[0].float(), args[1], False)
    if kind is aten._thnn_fused_lstm_cell:
        return lstm_cell(*args)
    if kind is aten._thnn_fused_lstm_cell_backward_impl:
        return lstm_cell_backward(*args)
    return operation(*args, **kwargs)


def lstm_cell(of_input, of_hidden, memory, *biases):
    totals = of_input + of_hidden + sum(bias for bias in biases if bias is not None)
    i, f, u, o = totals.chunk(4, 1)
    i, f, u, o = gates = i.sigmoid(), f.sigmoid(), u.tanh(), o.sigmoid()
    new_memory = f * memory + i * u
    return o * new_memory.tanh(), new_memory, torch.cat(gates, 1)


def lstm_cell_backward(of_hidden, of_new_memory, memory, new_memory, gates, has_bias):
    (i, f, u, o), squashed = gates.chunk(4, 1), new_memory.tanh()
    dh, dc = (torch.zeros_like(memory) if g is None else g for g in (of_hidden, of_new_memory))
    dc = dc + dh * o * (1 - squashed**2)
    slopes = i * (1 - i), f * (1 - f), 1 - u**2, o * (1 - o)
    of_totals = torch.cat([dc * u, dc * memory, dc * i, dh * squashed], 1) * torch.cat(slopes, 1)
    return of_totals, dc * f, of_totals.sum(0) if has_bias else None


class Stream:
    def __init__(self, device=None):
        pass

    def wait_stream(self, other):
        pass


class Graph:
    def capture_begin(self, *_, **__):
        state.recording = self._operations = []

    def capture_end(self):
        """A real capture computes nothing, so what this one computed is spoiled."""
        state.recording = None
        for operation, args, _, result in self._operations:
            given = {
                x.untyped_storage().data_ptr() for x in tree_leaves(args) if torch.is_tensor(x)
            }
            for x in filter(torch.is_tensor, tree_leaves(result)):
                is_new = x.untyped_storage().data_ptr() not in given
                if is_new and x.is_floating_point() and not operation._schema.is_mutable:
                    x.fill_(torch.nan)

    def replay(self):
        with _disable_current_modes(), torch.no_grad():
            for operation, args, kwargs, result in self._operations:
                fresh = tree_leaves(compute(operation, args, kwargs))
                for memory, numbers in zip(tree_leaves(result), fresh, strict=True):
                    if memory is not None and memory is not numbers:
                        memory.copy_(numbers)


def swap_tensors(a, b):
    """Torch's own refuses a tensor that anything else refers to."""
    a.__class__, b.__class__ = b.__class__, a.__class__
    a.__dict__, b.__dict__ = b.__dict__, a.__dict__
    torch._C._swap_tensor_impl(a, b)


def rewrapped(tensors):
    return tree_map_only(OnGpu, lambda x: OnGpu(x.numbers), tensors)


def install():
    def nothing(*_, **__):
        pass

    def always(value):
        return lambda *_, **__: value

    def forbid_waiting(mode):
        state.forbids_waiting = mode == "error"

    def run_backward(outputs, gradients, *args, real=torch.autograd._engine_run_backward, **kwargs):
        state.backward_passes.append(outputs)
        try:
            found = real(outputs, rewrapped(gradients), *args, **kwargs)
        finally:
            state.backward_passes.pop()
        return rewrapped(found)

    idle = "_lazy_init empty_cache manual_seed_all set_device set_rng_state set_rng_state_all"
    vars(torch.cuda).update(
        dict.fromkeys([*idle.split(), "synchronize", "graph_pool_handle"], nothing),
        is_available=always(True),
        is_bf16_supported=always(True),
        device_count=always(1),
        current_device=always(0),
        get_device_capability=always((7, 0)),
        get_rng_state=always(torch.zeros(1, dtype=torch.uint8)),
        get_rng_state_all=always([]),
        get_sync_debug_mode=always(0),
        set_sync_debug_mode=forbid_waiting,
        is_current_stream_capturing=lambda: state.recording is not None,
        default_generators=[SimpleNamespace(clone_state=nothing, graphsafe_set_state=nothing)],
        Stream=Stream,
        current_stream=Stream,
        stream=always(contextlib.nullcontext()),
        CUDAGraph=Graph,
    )
    torch.Tensor.pin_memory = torch.Tensor.clone
    torch.backends.cudnn.enabled = False
    torch._C._cuda_clearCublasWorkspaces = nothing
    torch._C._ensureCUDADeviceGuardSet()
    torch._C._set_only_lift_cpu_tensors(True)  # so that `torch.tensor` uploads by an operation

    # Autograd leaves CUDA's streams alone if it believes in another kind of accelerator.
    torch.utils.backend_registration._setup_privateuseone_for_python_backend("unused")
    torch.autograd.set_multithreading_enabled(False)
    torch.autograd._engine_run_backward = run_backward

    # A parameter must stay the same object as it moves, though its class changes.
    torch.__future__.set_swap_module_params_on_conversion(True)
    torch.utils.swap_tensors = swap_tensors
    Everywhere().__enter__()
