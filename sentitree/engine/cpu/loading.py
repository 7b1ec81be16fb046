"""Has Numba compile the kernels, unless the cache holds them."""

import hashlib
import logging
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numba
from numba.core import event

from sentitree.system import caching
from sentitree.system.overrides import overridden

log = logging.getLogger(__name__)

_HERE = Path(__file__).parent
_SOURCES = [
    *(
        _HERE / f"{name}.py"
        for name in ("arguments", "forest", "kernels", "lanes", "layout", "program")
    ),
    *(_HERE.parents[1] / "trees" / f"{name}.py" for name in ("batch", "tree")),
]


class Kernels(NamedTuple):
    trees: Callable[..., None]
    parents: Callable[..., None]
    pack: Callable[..., None]
    unpack: Callable[..., None]
    adagrad: Callable[..., None]


class _Notice(event.Listener):
    has_compiled = False

    def on_start(self, _: object) -> None:
        if not self.has_compiled:
            log.info("Compiling the CPU kernels, once for this installation")
        self.has_compiled = True

    def on_end(self, _: object) -> None:
        pass


def cache_name() -> str:
    """Numba watches only the file of each cached function, and none of its own settings. It files
    its work under the source's path, so each installation has an entry of its own."""
    settings = _HERE, sys.version, numba.__version__, bool(vars(numba.config)["BOUNDSCHECK"])
    content = b"".join([repr(settings).encode(), *map(Path.read_bytes, _SOURCES)])
    return f"kernels-{hashlib.sha256(content).hexdigest()[:16]}"


@cache
def kernels() -> Kernels:
    """Numba would run whatever its files hold, so it gets a checked copy in a folder of its own."""
    name, notice = cache_name(), _Notice()
    with caching.locked(name), tempfile.TemporaryDirectory() as scratch:
        for file, content in caching.read(name).items():
            Path(scratch, file).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, file).write_bytes(content)
        with (
            overridden(vars(numba.config), CACHE_DIR=scratch),
            event.install_listener("numba:run_pass", notice),
        ):
            from sentitree.engine.cpu.forest import parents, trees
            from sentitree.engine.cpu.kernels import adagrad, pack, unpack
        if notice.has_compiled:
            files = (path for path in Path(scratch).rglob("*") if path.is_file())
            caching.write(name, {p.relative_to(scratch).as_posix(): p.read_bytes() for p in files})
    return Kernels(trees, parents, pack, unpack, adagrad)
