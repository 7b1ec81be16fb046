"""The names that a Python function mentions, on any of its branches."""

import dis
from functools import cache
from types import CodeType
from typing import NamedTuple

_GLOBAL = ("LOAD_GLOBAL", "STORE_GLOBAL", "DELETE_GLOBAL", "LOAD_NAME")


class Mentions(NamedTuple):
    """Nested functions and comprehensions included.

    Attributes:
        paths: Each global with the attributes that follow it, such as `("np", "random", "rand")`.
        attributes: Those of any object.
        imports: Whether it has an `import` statement.
    """

    paths: set[tuple[str, ...]]
    attributes: set[str]
    imports: bool


@cache
def mentions(code: CodeType) -> Mentions:
    paths: list[list[str]] = []
    attributes, imports, is_in_path = set[str](), False, False
    for instruction in dis.get_instructions(code):
        kind, name = instruction.opname, instruction.argval
        if kind.endswith("_ATTR"):
            attributes.add(name)
        if kind in _GLOBAL:
            paths.append([name])
        elif is_in_path and kind == "LOAD_ATTR":
            paths[-1].append(name)
        elif kind == "MATCH_CLASS":  # its attributes are among the constants
            attributes.add("__dict__")
        imports |= kind == "IMPORT_NAME"
        is_in_path = kind in _GLOBAL or (is_in_path and kind in ("LOAD_ATTR", "EXTENDED_ARG"))
    nested = [mentions(value) for value in code.co_consts if isinstance(value, CodeType)]
    return Mentions(
        {*map(tuple, paths)}.union(*(inner.paths for inner in nested)),
        attributes.union(*(inner.attributes for inner in nested)),
        imports or any(inner.imports for inner in nested),
    )
