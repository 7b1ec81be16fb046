"""Which files are training, dev and test data."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from sentitree.errors import SentitreeError
from sentitree.readers.formats import KIND_OF_SUFFIX, suffix_of

SPLIT_OF = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
    "test": "test",
}
_SUFFIXES = ("", ".txt", ".ptb", ".mrg", ".tree", ".trees", ".train", ".valid", *KIND_OF_SUFFIX)
_HUB_FOLDERS = ("ptb", "data")


def expanded(paths: str | Path | Sequence[str]) -> list[Path]:
    """Each path, or all that match it as a pattern."""
    found = []
    for given in [paths] if isinstance(paths, str | Path) else paths:
        path = Path(given).expanduser()
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
        if not matches:
            raise SentitreeError(f"{path}: no such file or folder")
        found += matches
    return found


def split_files(paths: str | Path | Sequence[str]) -> dict[str, list[Path]]:
    """Files, or folders of texts, go by their names. Those that name no split are training data."""
    found: dict[str, list[Path]] = {}
    given = expanded(paths)
    if len(given) == 1:
        return _of_folder(given[0]) if given[0].is_dir() else {"train": given}
    for path in given:
        found.setdefault(_split_of(path) or "train", []).append(path)
    return found


def _of_folder(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in _usable(folder):
        if split := _split_of(path):
            inside = _usable(path) if path.is_dir() else []
            has_shards = inside and all(suffix_of(file) in KIND_OF_SUFFIX for file in inside)
            found.setdefault(split, []).extend(inside if has_shards else [path])
    for split, paths in found.items():
        # Only numbered shards add up. Otherwise they are likely the same rows in two forms.
        if len({re.sub(r"\d+", "", path.name) for path in paths}) > 1:
            raise SentitreeError(
                f"{folder}: both {paths[0].name} and {paths[-1].name} are {split} data"
            )
    if found:
        return found
    if within := [folder / name for name in _HUB_FOLDERS if (folder / name).is_dir()]:
        return _of_folder(within[0])
    if not any(path.is_dir() for path in _usable(folder)):
        raise SentitreeError(
            f"{folder}: has no files named train, dev or test, and no folder for each class; "
            f"to read several files, pass a pattern such as '{folder}/*.csv'"
        )
    return {"train": [folder]}


def _usable(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$")))
    return [path for path in paths if path.is_dir() or suffix_of(path) in (*_SUFFIXES, ".test")]


def _split_of(path: Path) -> str | None:
    splits = {SPLIT_OF.get(part) for part in re.split(r"[-_. ]", path.name.lower())} - {None}
    return splits.pop() if len(splits) == 1 else None
