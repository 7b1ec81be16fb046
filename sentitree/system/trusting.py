"""Importing the code that a user vouches for."""

import importlib

from sentitree.errors import SentitreeError


def trust(module: str) -> str:
    """A stored model may use the classes of any module that has been imported."""
    try:
        importlib.import_module(module)
    except (ImportError, ValueError) as error:
        raise SentitreeError(f"cannot import {module}: {error}") from error
    return module
