"""Objects that remember their arguments, so that they can be rebuilt from JSON."""

import importlib
import inspect
import os
import sys
from contextlib import suppress
from typing import Any, Self

from torch import nn

from sentitree.errors import SentitreeError


class Configurable:
    """Remembers the class and the arguments that it was made with."""

    made_as: type

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """jsonargparse would look up an inherited field's quoted type in the wrong module."""
        super().__init_subclass__(**kwargs)
        with suppress(NameError):
            cls.__annotations__ = inspect.get_annotations(cls, eval_str=True)

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        instance = super().__new__(cls)
        vars(instance).update(made_as=cls, _call=(args, kwargs))
        return instance

    @property
    def init_args(self) -> dict[str, Any]:
        """With the defaults of those that were not given."""
        args, kwargs = vars(self)["_call"]
        bound = inspect.signature(type(self).__init__).bind(self, *args, **kwargs)
        bound.apply_defaults()
        found: dict[str, Any] = {}
        for name, value in list(bound.arguments.items())[1:]:
            kind = bound.signature.parameters[name].kind
            if kind is not inspect.Parameter.VAR_POSITIONAL or value:
                found |= value if kind is inspect.Parameter.VAR_KEYWORD else {name: value}
        return found


class Component(Configurable, nn.Module):
    """A module whose constructor takes JSON values and other components."""


def class_path(cls: type) -> str:
    """Built-in classes go by their public name, so that saved models outlive a move of theirs."""
    package = ".".join(cls.__module__.split(".")[:2])
    is_ours = package.startswith("sentitree.") and cls.__name__ in vars(sys.modules[package])
    return f"{package if is_ours else cls.__module__}.{cls.__qualname__}"


def describe(value: Any) -> Any:
    """A component as `class_path` and `init_args`."""
    if not isinstance(value, Component):
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    return {
        "class_path": class_path(type(value)),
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
