"""Changing another's settings for a while."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any


@contextmanager
def overridden(settings: MutableMapping[str, Any], **values: Any) -> Iterator[None]:
    before = {name: settings[name] for name in values if name in settings}
    settings.update(values)
    try:
        yield
    finally:
        for name in values:
            del settings[name]
        settings.update(before)
