"""The user's cache folder. It is never needed and never trusted: an entry that cannot be written is
done without, and one that is damaged counts as missing."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from sentitree.system.files import replacing


def _path(name: str, suffix: str = ".zip") -> Path:
    return user_cache_path("sentitree") / f"{name}{suffix}"


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Parallel fits take turns here, so that the first fills an entry and the others read it."""
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(_path(name, ".lock")))
        yield


def read(name: str) -> dict[str, bytes]:
    """The files of an entry. It is a zip archive for the sake of their checksums."""
    try:
        with zipfile.ZipFile(_path(name)) as archive:
            files = {file: archive.read(file) for file in archive.namelist()}
            return files if archive.comment == _listing(files) else {}
    except Exception:  # noqa: BLE001 (zipfile raises many kinds, by where the damage is)
        return {}


def write(name: str, files: Mapping[str, bytes]) -> None:
    with (
        suppress(OSError),
        replacing(_path(name)) as stream,
        zipfile.ZipFile(stream, "w") as archive,
    ):
        archive.comment = _listing(files)
        for file, content in files.items():
            archive.writestr(file, content)


def entries(folder: str) -> list[str]:
    """The names of those that were written as `folder/...`."""
    return [f"{folder}/{path.stem}" for path in sorted(_path(folder, "").glob("*.zip"))]


def _listing(files: Mapping[str, bytes]) -> bytes:
    """An archive's own list of files has no checksum, and could lose some unnoticed."""
    return str(len(files)).encode()
