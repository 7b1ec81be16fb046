"""Modules that remember their arguments, so that a saved model can be rebuilt from JSON."""

import functools
import importlib
import inspect
import os
import sys
from typing import Any

from torch import nn

from sentitree.errors import SentitreeError


class Component(nn.Module):
    """A module whose constructor takes JSON values and other components."""

    init_args: dict[str, Any]

    def __init_subclass__(cls) -> None:
        if "__init__" not in cls.__dict__:
            return
        construct = cls.__init__

        @functools.wraps(construct)
        def recording(self: Component, *args: Any, **kwargs: Any) -> None:
            construct(self, *args, **kwargs)
            # A subclass returns last, so its arguments are the ones that stay.
            bound = inspect.signature(construct).bind(self, *args, **kwargs)
            bound.apply_defaults()
            self.init_args = {}
            for name, value in list(bound.arguments.items())[1:]:
                spread = bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD
                self.init_args |= value if spread else {name: value}

        cls.__init__ = recording  # type: ignore[method-assign,assignment]


def describe(value: Any) -> Any:
    """A component as `class_path` and `init_args`."""
    if not isinstance(value, Component):
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    cls = type(value)
    # Built-in classes go by their public name, so that saved models outlive a move between files.
    module = __package__ if cls.__module__.startswith(f"{__package__}.") else cls.__module__
    return {
        "class_path": f"{module}.{cls.__qualname__}",
        "init_args": {name: describe(argument) for name, argument in value.init_args.items()},
    }


def find_class(path: str) -> Any:
    """A stored file may come from anyone, so it gets to import nothing but sentitree."""
    module, _, name = path.rpartition(".")
    if module.partition(".")[0] != "sentitree" and module not in sys.modules:
        raise SentitreeError(
            f"the model uses {path}; if you trust that code, pass --trust {module}, or in Python "
            "import it first"
        )
    try:
        return vars(importlib.import_module(module))[name]
    except (ImportError, KeyError) as error:
        raise SentitreeError(f"the model uses {path}, which does not exist") from error


def rebuild(description: Any) -> Any:
    """The inverse of `describe`. It calls nothing but the constructors of components."""
    if not (isinstance(description, dict) and "class_path" in description):
        return description
    cls = find_class(path := description["class_path"])
    if not (isinstance(cls, type) and issubclass(cls, Component)):
        raise SentitreeError(f"the model names {path}, which is not a model component")
    return cls(**{name: rebuild(value) for name, value in description["init_args"].items()})
