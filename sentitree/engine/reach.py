"""Everything that a model's code can read, found without running it.

From a function, the search goes to the globals that it names and the variables that it closes over.
From an object, it goes to each attribute that any code on the way mentions. It stops at values that
cannot change, at tensors, and at libraries that only compute. Whatever else it meets, such as a
generator of random numbers, a file or a clock, is an obstacle.
"""

import re
import types
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sentitree.engine.bytecode import mentions
from sentitree.engine.dropout import dropout
from sentitree.engine.obstacle import Obstacle

MISSING = object()

_MOST_VALUES = 5000
_CONSTANTS = (
    *(int, float, complex, str, bytes, range, slice, Enum, types.NoneType, types.EllipsisType),
    *(np.number, np.bool_, np.ufunc, torch.dtype, torch.device, torch.memory_format, torch.finfo),
)
_COLLECTIONS = (list, dict, set, tuple, frozenset)
_TRANSPARENT = {object, *_COLLECTIONS, OrderedDict, defaultdict, types.SimpleNamespace}
_PLAIN_BASES = {nn.Module, *nn.Parameter.__mro__, *_COLLECTIONS}  # they read no attribute of ours
# Their functions depend on their arguments alone, or on torch's random numbers, which a rehearsal
# notices. `torch.random`, `torch.utils` and the like are left out on purpose.
_PURE_MODULES = re.compile(
    r"builtins|math|_?operator|itertools|_?functools|typing|abc|collections(\.abc)?|einops\b.*|torch"
    r"|torch\.(_C|_VF|_jit_internal|_ops|_tensor|amp|autograd|distributions|functional|linalg|nn"
    r"|overrides|special|utils\.checkpoint)\b.*"
)
_IMPURE_BUILTINS = {"print", "open", "input", "breakpoint", "eval", "exec", "globals", "__import__"}
_ANY_ATTRIBUTE = {
    *("getattr", "hasattr", "setattr", "delattr", "vars", "__dict__", "__getattribute__"),
    *("attrgetter", "methodcaller"),
}
_CALLED_BY_TORCH = {"forward", "backward", "setup_context", "_compiled_call_impl"}
_CONSTRUCTORS = {"__new__", "__init__", "__post_init__"}
_NEVER_CALLED = {*_CONSTRUCTORS, "__init_subclass__", "__repr__", "__str__", "__del__"}
_NEVER_CALLED |= {"__reduce__", "__getstate__", "__setstate__", "__annotate_func__"}
_MEMBERS = ("_modules", "_parameters", "_buffers")
_HOOKS = ("_forward_hooks", "_forward_pre_hooks", "_backward_hooks", "_backward_pre_hooks")
_BOOKKEEPING = vars(nn.Module()).keys() - {"training"}


def _is_pure(module: str | None) -> bool:
    return bool(_PURE_MODULES.fullmatch(module or ""))


def _has_hidden_state(cls: type) -> bool:
    """Only a class with a native constructor can hold more than its attributes."""
    constructors = (vars(base).get("__new__") for base in cls.__mro__ if base not in _TRANSPARENT)
    return any(isinstance(new, types.BuiltinFunctionType) for new in constructors)


class Reach:
    """Of a network's `recursion` with this head.

    Attributes:
        readers: Each returns the value of a variable or an attribute, or `MISSING`.
        collections: Those that can change, and of which every item counts.
        holders: The dictionaries, classes and closures that the readers read from.
        tensors: In the order in which they were found.
        obstacle: The first that was met, where the search ended.
    """

    def __init__(self, network: nn.Module, head: Callable[..., Tensor], settings: object) -> None:
        self.readers: list[Callable[[], object]] = []
        self.collections: list[Any] = []
        self.holders: dict[int, Any] = {}
        self.tensors: list[Tensor] = []
        self.obstacle = ""
        self._seen: dict[int, object] = {}
        self._read: set[tuple[int, str]] = set()
        self._waiting: deque[tuple[object, str]] = deque()
        self._objects: list[tuple[object, str]] = []
        self._names: set[str] = set()
        try:
            self._search(network, head, settings)
        except Obstacle as obstacle:
            self.obstacle = str(obstacle)

    def _search(self, network: nn.Module, head: Callable[..., Tensor], settings: object) -> None:
        self._refuse_hooks(getattr(nn.modules.module, f"_global{name}") for name in _HOOKS)
        # The network's own attributes come first, and apart. Its parts cannot get at them, whatever
        # names they happen to mention.
        self._names.add("recursion")
        self._waiting += [(head, "the loss"), (settings, "a setting of the loss")]
        self._objects.append((network, ""))
        parts: list[tuple[object, str]] = []

        def visit_all_but_parts(value: object, name: str) -> None:
            if isinstance(value, nn.Module):
                parts.append((value, name))
            else:
                self._visit(value, name)

        self._exhaust(visit_all_but_parts)
        self._objects = [(value, name) for value, name in self._objects if value is not network]
        self._names |= _CALLED_BY_TORCH
        self._waiting += parts
        self._exhaust(self._visit)
        if "grad" in self._names:
            raise Obstacle("it reads a tensor's grad")

    def _exhaust(self, visit: Callable[[Any, str], None]) -> None:
        """New code may mention further attributes of objects that were met before."""
        while True:
            while self._waiting:
                visit(*self._waiting.popleft())
            for value, name in self._objects:
                self._attributes(value, name)
            if not self._waiting:
                return

    def _visit(self, value: Any, name: str) -> None:
        if value is MISSING or isinstance(value, _CONSTANTS) or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if len(self._seen) + len(self._waiting) > _MOST_VALUES:
            raise Obstacle(f"it can read too many values to watch, such as {name}")
        if isinstance(value, Tensor):
            self._tensor(value, name)
        elif isinstance(value, types.FunctionType):
            self._function(value)
        elif (inner := _wrapped(value)) is not None:
            self._waiting += [(part, name) for part in inner]
        elif not self._object(value, name):
            raise Obstacle(f"it uses {name}, which the engine cannot watch")

    def _tensor(self, tensor: Tensor, name: str) -> None:
        self.tensors.append(tensor)
        self.readers.append(lambda: bool(tensor._backward_hooks))
        if tensor._backward_hooks:
            raise Obstacle(f"{name} has a hook")
        if vars(tensor):
            self._objects.append((tensor, name))

    def _function(self, function: types.FunctionType) -> None:
        code, namespace = function.__code__, function.__globals__
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closure = {name: cell for name, cell in cells if name != "__class__"}
        if function is dropout or _is_pure(namespace.get("__name__")):
            # It may be a decorator's wrapper around a function that is not.
            self._waiting += [(vars(function).get("__wrapped__"), code.co_qualname)]
            return
        paths, attributes, imports = mentions(code)
        if imports:
            raise Obstacle(f"{code.co_qualname} imports a module")
        self._names |= attributes | {path[0] for path in paths} & _ANY_ATTRIBUTE
        if vars(function):
            self._objects.append((function, code.co_qualname))
        for defaults in (function.__defaults__, function.__kwdefaults__):
            self._waiting.append((defaults, f"a default argument of {code.co_qualname}"))
        for name, cell in closure.items():
            self._follow(cell, partial(getattr, cell, "cell_contents"), name)
        for path in sorted(paths):
            self._global(namespace, path)

    def _global(self, namespace: dict[str, Any], path: tuple[str, ...]) -> None:
        """Through any modules on the path, to the first value that is none."""
        if path[0] in _IMPURE_BUILTINS and path[0] not in namespace:
            raise Obstacle(f"it calls {path[0]}")
        for depth, key in enumerate(path, 1):
            reader = partial(namespace.get, key, MISSING)
            if depth == len(path) or not isinstance(module := reader(), types.ModuleType):
                self._follow(namespace, reader, ".".join(path[:depth]), key)
                return
            self._follow(namespace, reader, None, key)
            getattr(module, path[depth], None)  # a package may import its parts on demand
            namespace = vars(module)

    def _object(self, value: Any, name: str) -> bool:
        """Whether it can be watched."""
        if isinstance(value, types.ModuleType):
            return _is_pure(value.__name__)
        if isinstance(value, types.BuiltinFunctionType):
            return _is_pure(value.__module__) and value.__name__ not in _IMPURE_BUILTINS
        if isinstance(value, type):
            if _is_pure(value.__module__) or issubclass(value, np.number):
                return True
            self._objects.append((value, name))
            return issubclass(value, torch.autograd.Function) or not _has_hidden_state(value)
        if isinstance(value, _COLLECTIONS):
            self._items(value, name)
        elif _has_hidden_state(type(value)) or not hasattr(value, "__dict__"):
            return type(value) is object
        if isinstance(value, nn.Module):
            self._refuse_hooks(vars(value)[hooks] for hooks in _HOOKS)
            for members in (vars(value)[kind] for kind in _MEMBERS):
                self._items(members, name)
        if type(value) not in _COLLECTIONS:
            self._objects.append((value, name))
        return True

    def _items(self, collection: Any, name: str) -> None:
        if len(collection) > _MOST_VALUES:
            raise Obstacle(f"{name} is too long to watch")
        if not isinstance(collection, tuple | frozenset):
            self.collections.append(collection)
        self._waiting += [(item, name) for item in collection]
        if isinstance(collection, defaultdict):
            self._waiting.append((collection.default_factory, name))
        if isinstance(collection, dict):
            self._waiting += [(item, f"{name}.{key}") for key, item in collection.items()]

    def _attributes(self, value: Any, name: str) -> None:
        """Those that are mentioned, of the object itself and of its classes."""
        prefix = f"{name}." if name else ""
        wants_all = not self._names.isdisjoint(_ANY_ATTRIBUTE)
        is_class = isinstance(value, type)
        if not is_class and hasattr(value, "__dict__"):
            self._own_attributes(value, prefix, wants_all)
        is_constructed = is_class and not _is_layer(value)
        for cls in value.__mro__ if is_class else type(value).__mro__:
            if _is_pure(cls.__module__) or cls in _TRANSPARENT:
                continue
            self._follow(cls, partial(len, vars(cls)), None)
            for key, member in [*vars(cls).items()]:
                if self._is_wanted(key, member, wants_all, is_constructed):
                    self._follow(cls, partial(vars(cls).get, key, MISSING), prefix + key, key)

    def _own_attributes(self, value: Any, prefix: str, wants_all: bool) -> None:
        # A library's code is not searched, so it may read any of its object's attributes.
        bases = (cls for cls in type(value).__mro__ if cls not in _PLAIN_BASES)
        wants_all = wants_all or any(_is_pure(cls.__module__) for cls in bases)
        own, skipped = vars(value), _BOOKKEEPING if isinstance(value, nn.Module) else ()
        self._follow(own, partial(len, own), None)
        for key in [key for key in own if key not in skipped]:
            if key in self._names or (wants_all and not key.startswith("__")):
                self._follow(own, partial(own.get, key, MISSING), prefix + key, key)
        if not prefix:  # the network, of whose parts only those that are mentioned count
            for members in (own[kind] for kind in _MEMBERS):
                for key in sorted(self._names & members.keys()):
                    self._follow(members, partial(members.get, key, MISSING), key, key)

    def _is_wanted(self, key: str, member: object, wants_all: bool, is_constructed: bool) -> bool:
        if not key.startswith("__"):
            return key in self._names or (wants_all and key != "_abc_impl")
        is_method = isinstance(member, types.FunctionType | staticmethod)
        return is_method and (key not in _NEVER_CALLED or (is_constructed and key in _CONSTRUCTORS))

    def _follow(
        self, holder: Any, reader: Callable[[], object], name: str | None, key: str = ""
    ) -> None:
        """Watch what the `reader` reads and, if it has a `name`, search that too."""
        if (id(holder), key) not in self._read:
            self._read.add((id(holder), key))
            self.holders[id(holder)] = holder
            self.readers.append(reader)
        if name is not None and (id(holder), f"{key}.") not in self._read:
            self._read.add((id(holder), f"{key}."))
            self._waiting.append((reader(), name))

    def _refuse_hooks(self, tables: Iterable[Mapping[int, object]]) -> None:
        for table in tables:
            self.readers.append(partial(len, table))
            if table:
                raise Obstacle("a module has hooks")


def _is_layer(cls: type) -> bool:
    """Such a class is named for the sake of `super` or `isinstance`."""
    return issubclass(cls, nn.Module)


def _wrapped(value: object) -> tuple[object, ...] | None:
    """The parts of a callable or a descriptor that only passes calls on."""
    match value:
        case types.MethodType():
            return value.__func__, value.__self__
        case types.BuiltinFunctionType() if not isinstance(value.__self__, types.ModuleType | None):
            return (value.__self__,)
        case types.MethodDescriptorType() | types.WrapperDescriptorType():
            return (value.__objclass__,)
        case staticmethod() | classmethod():
            return (value.__func__,)
        case property():
            return value.fget, value.fset
        case partial():
            return value.func, value.args, value.keywords
    return None
